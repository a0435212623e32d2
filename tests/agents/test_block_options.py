"""Options of browser blocks that no larger job exercises."""

import time
from io import BytesIO

import pytest
from pypdf import PdfReader

from tests.support import agents
from tests.support.agents import block, parameter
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
