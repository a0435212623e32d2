import base64
import json
import os
import subprocess
import time
import uuid
from types import SimpleNamespace

import pytest

from gofer_common import seeds
from gofer_common.contracts.outside import OnePassword
from gofer_common.errors import RefusedError
from gofer_vault.outside import onepassword
from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.model import done
from tests.support.outside_vaults import Server
from tests.support.portal import Portal
from tests.support.stack import Stack

SEED = "JBSWY3DPEHPK3PXP"
AWS_SECRET = {"parameter_type": "aws_secret", "key": "token", "aws_key": "prod/token"}
AZURE_LOGIN = {"parameter_type": "azure_vault_credential", "key": "login", "vault_name": "shop"}
AZURE_LOGIN |= {"username_key": "user", "password_key": "pass", "totp_secret_key": "seed"}


@pytest.fixture
def server():
    server = Server()
    yield server
    server.close()


def connect(api, connection):
    reply = api.post("/v1/vaults", json=connection)
    assert reply.is_success, reply.text


def sending(api, site, parameters, **body):
    site["POST /in"] = lambda request: request.body.decode()
    send = block("http_request", "send", method="POST", url=f"{site.url}/in", body=body)
    return agents.save(api, [send], parameters)


def sent(site):
    return [json.loads(request.body) for request in site.received("/in")]


def test_an_aws_secret_is_for_its_own_organization_and_is_never_shown(stack, api, site, server):
    connection = server.as_aws({"prod/token": "outside-value"})
    connect(api, connection)
    agent = sending(api, site, [AWS_SECRET], token="{{ token }}")

    run = agents.complete(api, agent)

    assert sent(site) == [{"token": "outside-value"}]
    assert len(server.requests) == 1
    shown = (
        json.dumps(run) + api.get("/v1/vaults").text + (stack.home / "logs/gofer.log").read_text()
    )
    assert "outside-value" not in shown and "aws-key-secret" not in shown
    assert api.get("/v1/credentials").json() == []
    connect(api, connection | {"access_key_id": "AKIAOTHER"})
    assert "UnrecognizedClient" in agents.run(api, agent)["failure_reason"]
    with stack.client(stack.new_org()) as stranger:
        theirs = agents.run(stranger, sending(stranger, site, [AWS_SECRET], token="{{ token }}"))
    assert "gofer vault connect aws" in theirs["failure_reason"]


def test_data_cannot_choose_an_item_that_has_no_website(api, site, server):
    connect(api, server.as_aws({"prod/token": "outside-value"}))
    send = block("http_request", "send", method="POST", url=site.url, body={"t": "{{ token }}"})
    loop = block("for_loop", "each", loop_over_parameter_key="names", loop_blocks=[send])
    by_item = AWS_SECRET | {"aws_key": "{{ current_value }}"}
    agent = agents.save(api, [loop], [parameter("names", "json"), by_item])
    assert "lists no origins" in agents.run(api, agent, names=["prod/token"])["failure_reason"]
    assert site.requests == []


def test_a_login_in_azure(api, site, server):
    connection = server.as_azure({"user": "ada", "pass": " 007 ", "seed": SEED})
    connect(api, connection)
    agent = sending(api, site, [AZURE_LOGIN], u="{{ login.username }}", p="{{ login.password }}")
    agents.complete(api, agent)
    assert sent(site) == [{"u": "ada", "p": " 007 "}]
    connect(api, connection | {"client_secret": "wrong"})
    assert "client_secret" in agents.run(api, agent)["failure_reason"]


@pytest.mark.slow
def test_a_browser_types_an_outside_login_and_its_code(api, site, server, model):
    connect(api, server.as_azure({"user": "ada", "pass": "azure-password", "seed": SEED}))
    fields = ("username", "password", "totp")
    inputs = "".join(f"<input name={name} aria-label={name}>" for name in fields)
    site["/"] = f"<form method=post action=/in>{inputs}<button>Go</button></form>"
    site["POST /in"] = "Welcome back"

    def brain(view):
        if "Welcome back" in view.page:
            return done("Welcome back")
        assert "{{login.totp}}" in view.text
        typing = [view.do("fill", name, text=f"{{{{login.{name}}}}}") for name in fields]
        return [*typing, view.do("click", "Go")]

    model.brain = brain
    enter = block(
        "navigation", "enter", url=site.url, navigation_goal="Sign in", parameter_keys=["login"]
    )
    first_step = int(time.time()) // 30

    agents.complete(api, agents.save(api, [enter], [AZURE_LOGIN]))

    [form] = site.posted("/in")
    assert (form["username"], form["password"]) == ("ada", "azure-password")
    assert form["totp"] in map(
        seeds.parse(SEED).code, range(first_step, int(time.time()) // 30 + 1)
    )
    assert not any("azure-password" in view.text for view in model.views)


async def test_1password_items_and_tokens():
    from onepassword.types import ItemField

    kinds = {"username": ("Text", "ada"), "password": ("Concealed", "pw"), "x": ("Totp", SEED)}
    fields = [
        ItemField(id=id, title="", fieldType=kind, value=value)
        for id, (kind, value) in kinds.items()
    ]
    item = onepassword.as_item(SimpleNamespace(title="Shop", fields=fields, websites=[]))
    assert item.fields == {"username": "ada", "password": "pw", "totp": SEED}
    elsewhere = base64.urlsafe_b64encode(b'{"signInAddress": "my.1password.com.invalid"}').decode()
    with pytest.raises(RefusedError, match="not 1Password's"):
        await onepassword.fetch(OnePassword(token=f"ops_{elsewhere}"), None, None)


@pytest.mark.slow
def test_bitwarden_through_its_own_command(tmp_path, site, server):
    quiet = ("--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts")
    subprocess.run(
        ["npm", "install", *quiet, "--prefix", tmp_path, "@bitwarden/cli@2026.6.0"], check=True
    )

    def item(kind, name, **parts):
        return {"id": str(uuid.uuid4()), "type": kind, "name": name, **parts}

    def login(name, url):
        fields = {"username": name, "password": f"{name}-password", "totp": SEED}
        return item(1, name, login=fields | {"uris": [{"uri": url}]})

    items = [
        login("shop", f"{site.url}/login"),
        login("bank", "bank.example"),
        item(3, "Visa", card={"number": "4242424242424242", "code": "012", "expMonth": "3"}),
        item(
            4,
            "Me",
            identity={"ssn": "078-05-1120"},
            fields=[{"name": "Pin code", "value": "00912", "type": 1}],
        ),
    ]
    by_url = {"parameter_type": "bitwarden_login_credential", "key": "login"}
    me = {"parameter_type": "bitwarden_sensitive_information", "key": "me"}
    me |= {"bitwarden_identity_key": "Me", "bitwarden_identity_fields": ["ssn", "pin_code"]}
    parameters = [parameter("url"), by_url | {"url_parameter_key": "url"}, me]
    parameters += [
        {
            "parameter_type": "bitwarden_credit_card_data",
            "key": "card",
            "bitwarden_item_id": items[2]["id"],
        }
    ]
    path = {"PATH": f"{tmp_path}/node_modules/.bin:{os.environ['PATH']}"}
    with Stack(tmp_path / "home", path) as stack, stack.client(stack.api_key) as api:
        piped = json.dumps(server.as_bitwarden(items))
        assert stack.gofer("vault", "connect", "bitwarden", input=piped).returncode == 0
        body = {"p": "{{ login.password }}", "ssn": "{{ me.ssn }}", "pin": "{{ me.pin_code }}"}
        body |= {"card": "{{ card.card_number }} {{ card.card_cvv }} {{ card.card_exp_month }}"}
        agent = sending(api, site, parameters, **body)

        agents.complete(api, agent, url=site.url)
        refused = agents.run(api, agent, url="https://bank.example")

        assert sent(site) == [
            {
                "p": "shop-password",
                "ssn": "078-05-1120",
                "pin": "00912",
                "card": "4242424242424242 012 03",
            }
        ]
        assert "only to https://bank.example" in refused["failure_reason"]
        assert "bw-master-password" not in stack.gofer("vault", "list").stdout
        assert stack.gofer("vault", "disconnect", "bitwarden").returncode == 0
        assert "gofer vault connect" in agents.run(api, agent, url=site.url)["failure_reason"]


def test_the_login_route_takes_an_outside_login(api, site, server, model):
    connect(api, server.as_azure({"user": "ada", "pass": "azure-password"}))
    portal = Portal(site, ada="azure-password")
    model.brain = portal.brain
    login = {"credential_type": "azure_vault", "url": site.url, "azure_vault_name": "shop"}
    login |= {"azure_vault_username_key": "user", "azure_vault_password_key": "pass"}
    started = api.post("/v1/run/tasks/login", json=login).json()
    assert runs.wait(api, started["run_id"])["status"] == "completed"
    assert portal.tries == [("ada", "azure-password")]
