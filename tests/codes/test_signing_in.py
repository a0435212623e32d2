"""Each kind of second factor, through a whole run."""

import hmac
import imaplib
import json
import re
import time
from functools import partial

import pytest
from sqlmodel import select

from gofer_common.platform import connect
from gofer_common.tables import JournalEntry, PushedCode, Run
from tests.blocks.test_email_inbox import message
from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.mail import IMAP_PASSWORD as MAIL_PASSWORD
from tests.support.mail import pymap
from tests.support.site import Response
from tests.support.stack import Stack, wait_for
from tests.support.two_factor import PASSWORD, Portal, add_login, brain, new_seed, push

SIX = "<input maxlength=1 size=1 name=d{} aria-label='Digit {}'>"
SIX = "".join(SIX.format(n, n) for n in range(1, 7))
ADVANCES = """<script>for (const box of document.forms[0]) box.oninput = () => {
  if ([...box.form].every((each) => each.value)) box.form.submit();
  else if (box.value) box.nextElementSibling.focus();
}</script>"""
# No maxlength, and it takes only keys.
KEYS_ONLY = "".join(f"<input style='width:2em' name=d{n}>" for n in range(6))
KEYS_ONLY += """<button>Verify</button><script>document.forms[0].onkeydown = (event) => {
  event.preventDefault();
  event.target.value = event.key;
  setTimeout(() => event.target.nextElementSibling.focus());
}</script>"""


@pytest.fixture(autouse=True)
def signs_in(model):
    model.brain = brain


@pytest.mark.parametrize(
    "boxes",
    [
        SIX + ADVANCES,
        pytest.param(f"{SIX}<button>Verify</button>", marks=pytest.mark.slow),
        pytest.param(KEYS_ONLY, marks=pytest.mark.slow),
    ],
    ids=["submits", "plain", "keys"],
)
def test_an_authenticators_code_fills_six_boxes_live_and_on_replay(api, site, model, boxes):
    seed = new_seed()
    portal = Portal(site, seed=seed, period=3, boxes=boxes)
    login = add_login(api, totp=f"otpauth://totp/Portal:ada?secret={seed.lower()}&period=3")

    runs.complete(api, "Sign in", site.url, credential_ids=[login])
    asked = len(model.views)
    runs.complete(api, "Sign in", site.url, credential_ids=[login])

    assert (len(portal.accepted), portal.refused, len(model.views)) == (2, [], asked)
    assert "{{login.totp}}" in model.views[0].text
    assert "magic_link" not in model.views[0].text
    assert portal.accepted[0] not in "".join(view.text for view in model.views)


async def test_runs_on_one_account_each_get_their_own_pushed_code(api, stack, site, model):
    number = f"+1 (555) 01{site.port}"
    text = "Order 48213377 of 2031: your code is {}. Help: 800-555-0100"
    portal = Portal(site, lambda code: push(api, f"155501{site.port}", text.format(code)))
    login = add_login(api, totp_identifier=number)
    push(api, number, "000000")  # from before any sign-in

    started = [runs.start(api, "Sign in", site.url, credential_ids=[login]) for _ in range(3)]

    assert [runs.wait(api, each)["status"] for each in started] == ["completed"] * 3
    assert (portal.accepted, portal.refused) == (portal.sent, [])
    assert len(portal.sent) == 3
    stored = "".join(view.text for view in model.views)
    async with connect(stack.settings, "test") as platform:
        for table in (JournalEntry, PushedCode, Run):
            stored += str([row.model_dump() for row in await platform.db.all(select(table))])
    assert not [code for code in portal.sent if re.search(rf"(?<![\w.=]){code}\b", stored)]


def test_a_magic_link_is_opened_and_stays_secret(api, site, model):
    email = """<p>Hello</p><a href="{0}/unsubscribe?u=A81729381">Unsubscribe</a>
        <a href="{0}/magic?from=mail&amp;token=link-token-{1}">Sign in</a><p>© 2031"""
    name = f"ada{site.port}@example.test"
    portal = Portal(site, lambda code: push(api, name.upper(), email.format(site.url, code)))
    model.brain = partial(brain, by_link=True)

    results = [runs.complete(api, "Sign in", site.url, totp_identifier=name) for _ in range(2)]

    assert portal.accepted == [f"link-token-{code}" for code in portal.sent]
    assert len(portal.accepted) == 2
    timelines = [api.get(f"/v1/runs/{each['run_id']}/timeline").text for each in results]
    assert "link-token" not in str([results, timelines, [view.text for view in model.views]])


def test_the_runs_totp_url_reaches_a_block_and_is_signed(api, site, new_site):
    portal, source = Portal(site, lambda code: None), new_site()
    source["POST /code"] = lambda _: (
        Response(json.dumps({"verification_code": f"Your code is {portal.sent[-1]}."}))
        if len(source.requests) > 1
        else Response(status=404)
    )
    agent = agents.save(api, [block("navigation", "enter", url=site.url, navigation_goal="Go in")])

    body = {"agent_id": agent, "totp_url": f"{source.url}/code"}
    result = runs.wait(api, api.post("/v1/run/agents", json=body).json()["run_id"])

    assert (result["status"], len(portal.accepted)) == ("completed", 1), result["failure_reason"]
    asked = source.requests[-1]
    named = {"workflow_run_id": result["run_id"], "workflow_permanent_id": agent}
    signature = hmac.digest(api.headers["x-api-key"].encode(), asked.body, "sha256").hex()
    assert (json.loads(asked.body), asked.headers["x-skyvern-signature"]) == (named, signature)


@pytest.mark.slow
def test_a_code_is_read_from_an_inbox(api, site):
    with pymap("--no-tls") as port:

        def deliver(subject, body, age_s=0):
            with imaplib.IMAP4("127.0.0.1", port) as client:
                client.login("ada", MAIL_PASSWORD)
                raw = message(subject, body=body, subtype="html")
                client.append("INBOX", None, time.time() - age_s, raw)

        def send(code):
            deliver("Sign in", f"<p>Enter this code:</p><h1>{code}</h1><p>© 2031 Portal")
            deliver("Shipped", "<p>Order 771234 is on its way.")

        deliver("Sign in", "<p>Your code is 111111", age_s=60)
        portal = Portal(site, send)
        mailbox = add_login(api, password=MAIL_PASSWORD)
        inbox = {"credential_id": mailbox, "host": "127.0.0.1", "port": port}
        login = add_login(api, totp_inbox=inbox)
        for _ in range(2):
            runs.complete(api, "Sign in", site.url, credential_ids=[login])

    assert (portal.accepted, portal.refused) == (portal.sent, [])


@pytest.mark.slow
def test_a_cancel_ends_the_wait_and_frees_the_account(api, site):
    name = f"ada{site.port}@example.test"
    portal = Portal(site, lambda code: len(portal.sent) > 1 and push(api, name, code))
    login = add_login(api, totp_identifier=name)
    first = runs.start(api, "Sign in", site.url, credential_ids=[login])
    wait_for(lambda: len(runs.actions(api, first)) > 4, "the wait for a code")
    second = runs.start(api, "Sign in", site.url, credential_ids=[login])

    api.post(f"/v1/runs/{first}/cancel")

    assert [runs.wait(api, each)["status"] for each in (first, second)] == ["canceled", "completed"]
    assert portal.accepted == portal.sent[1:]


@pytest.mark.slow
def test_a_code_that_never_comes_fails_the_run_and_says_so(tmp_path, site, model_server):
    Portal(site)
    env = {"GOFER_MODEL": "scripted", "GOFER_MODEL_BASE_URL": model_server.url}
    with Stack(tmp_path, env | {"GOFER_CODE_WAIT_S": "1"}) as own, own.client(own.api_key) as api:
        result = runs.run(api, "Sign in", site.url, totp_identifier="ada")
    assert result["status"] == "failed"
    assert "Waited 1 s in vain for a code from a push for ada." in result["failure_reason"]


def test_a_plain_code_fills_split_boxes_too(api, site, model):
    site["/"] = f"<form method=post action=/verify>{SIX}<button>Verify</button></form>"
    site["POST /verify"] = "Welcome back"
    model.brain = lambda view: (
        brain(view)
        if "Welcome" in view.page
        else [view.do("fill", "Digit 1", text="048291"), view.do("click", "Verify")]
    )
    runs.complete(api, "Enter the code 048291", site.url)
    assert [list(sent.values()) for sent in site.posted("/verify")] == [list("048291")]


def test_a_code_block_signs_in(api, site):
    seed = new_seed()
    portal = Portal(site, seed=seed, period=3, boxes=SIX + ADVANCES)
    code = f"""
await page.goto("{site.url}")
await page.fill("[name=user]", cred.username)
await page.fill("[name=password]", cred.password)
await page.click("button")
await page.fill("[name=d1]", await cred.otp())
shown = await page.inner_text("p")
"""
    blocks = [block("code", "enter", code=code, parameter_keys=["cred"])]
    agent = agents.save(api, blocks, [parameter("cred", "credential_id")])
    login = add_login(api, [site.url], totp=f"otpauth://totp/a?secret={seed}&period=3")

    output = agents.complete(api, agent, cred=login)["output"]["enter_output"]

    assert site.posted("/login") == [{"user": "ada", "password": PASSWORD}]
    assert (len(portal.accepted), output) == (1, {"shown": "You gave {{cred.totp}}"})
