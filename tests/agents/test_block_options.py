"""Options of browser blocks that no larger job exercises."""

import time
from io import BytesIO

import pytest
from pypdf import PdfReader

from tests.support import agents
from tests.support.agents import block, parameter
from tests.support.model import done, stop
from tests.support.site import attachment
from tests.support.two_factor import totp

SEED = "JBSWY3DPEHPK3PXP"
pytestmark = pytest.mark.slow


def test_a_download_completes_a_task_with_no_further_call(api, site, model):
    site["/"], site["/a.pdf"] = "<a href=/a.pdf>Invoice</a>", attachment("a.pdf", "%PDF")
    model.brain = lambda view: [view.do("click", "Invoice")]
    fields = {"complete_on_download": True, "download_suffix": "fund_{{ original_filename }}"}
    fetch = block("navigation", "get", url=site.url, navigation_goal="Get the invoice", **fields)

    result = agents.complete(api, agents.save(api, [fetch]))

    assert [file["filename"] for file in result["downloaded_files"]] == ["fund_a.pdf"]
    assert len(model.views) == 1


@pytest.mark.parametrize("stamped", [True, False])
def test_a_printed_page_has_its_address_only_when_asked(api, site, stamped):
    site["/"] = "Statement"
    printing = block("print_page", "print", include_timestamp=stamped, landscape=True)
    result = agents.complete(
        api, agents.save(api, [block("goto_url", "open", url=site.url), printing])
    )

    [page] = PdfReader(BytesIO(api.get(result["downloaded_files"][0]["url"]).content)).pages

    assert (str(site.port) in page.extract_text()) == stamped
    assert page.mediabox.width > page.mediabox.height


def test_code_types_a_one_time_code(api, site):
    site["/"] = "<form method=post action=/code><input id=otp name=otp><button>Go"
    site["POST /code"] = "Welcome"
    login = {"username": "ada", "password": "a-password", "totp": SEED}
    stored = api.post(
        "/v1/credentials", json={"name": "a", "credential_type": "password", "credential": login}
    )
    code = 'await page.fill("#otp", await login.otp())\nawait page.click("button")'
    blocks = [
        block("goto_url", "open", url=site.url),
        block("code", "enter", code=code, parameter_keys=["login"]),
    ]
    step = int(time.time() // 30)

    agent = agents.save(api, blocks, [parameter("login", "credential_id")])
    agents.complete(api, agent, login=stored.json()["credential_id"])

    [sent] = site.posted("/code")
    assert sent["otp"] in [totp(SEED, step + ahead) for ahead in range(4)]


def buy(site, **criteria):
    site["POST /"] = "Thanks. Status: on hold"
    return block("navigation", "buy", url=site.url, navigation_goal="Buy the lamp", **criteria)


def buyer(view):
    if "Thanks" in view.page:
        return done("Thanks")
    return stop("Too dear.") if "Price 90" in view.page else [view.do("click", "Buy")]


def test_a_confirmation_is_not_enough_where_the_author_says_what_done_means(api, site, model):
    site["/"], model.brain = "<form method=post><button>Buy</button></form>", buyer
    model.validator = lambda view: {"met": "done when: it is approved" not in view.text}
    agent = agents.save(api, [buy(site, complete_criterion="it is approved")])
    assert agents.run(api, agent)["failure_category"] == "unverified"


def test_a_replay_sends_nothing_before_its_terminate_criterion_is_judged(api, site, model):
    model.brain = buyer
    agent = agents.save(api, [buy(site, terminate_criterion="it costs over 50")])
    for price, status in ((40, "completed"), (90, "terminated")):
        site["/"] = f"<p>Price {price}<form method=post><button>Buy</button></form>"
        assert agents.run(api, agent)["status"] == status
    assert len(site.received("/")) == 1
