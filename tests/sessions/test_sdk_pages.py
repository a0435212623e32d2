"""Page actions in the SDK and the CLI, beside ordinary Playwright calls."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from pydantic import BaseModel

from gofer import ActionError, AsyncGofer, Gofer, RunError
from tests.support.model import done, stop

SHOP = """<h1>Shop</h1><p>Price: <b>4.50</b></p>
<form method=post action=/buy onsubmit="return confirm('Sure?')">
<label>Item <input name=item></label><label>Coupon <input name=coupon></label><button>Buy"""


class Offer(BaseModel):
    price: float


def shopper(view):
    if "Condition 1" in view.text:
        return {"verdicts": [{"holds": "Bought" in view.page}]}
    if "Meant:" in view.text:
        return {"ref": view.ref("Coupon")}
    if "The price" in view.text:
        return done("Price: 4.50", data={"price": 4.5}, labels={"price": "Price"})
    if "Enter the item" in view.text:
        return [view.do("fill", "Item", text="tea", source="data.item")]
    if "Buy it" in view.text:
        return done("Bought") if "Bought" in view.page else [view.do("click", "Buy", confirm=True)]
    return stop("There is no such thing.")


@pytest.fixture
def keys(stack, api, site, model):
    site["/"], site["POST /buy"], model.brain = SHOP, "Bought", shopper
    return stack.base_url, api.headers["x-api-key"]


def test_a_script_mixes_playwright_and_steps_and_then_needs_no_model(keys, site, model):
    def buy(page, item):
        page.goto(site.url)
        assert page.extract("The price", Offer) == Offer(price=4.5)
        page.locate("the coupon").fill("SAVE")
        page.act("Enter the item", {"item": item})
        page.agent.run_task("Buy it")
        assert page.url == f"{site.url}/buy"
        expect(page.locator("body")).to_have_text("Bought")
        assert page.validate("It was bought")

    with Gofer(*keys) as gofer:
        with gofer.pages.open() as page:
            buy(page, "tea")
            model.views.clear()
            buy(page.sibling(page.context.new_page()), "coffee")
        assert gofer.sessions.get(page.session_id).status == "completed"

    assert [view.text for view in model.views] == []
    assert site.posted("/buy") == [{"item": item, "coupon": "SAVE"} for item in ("tea", "coffee")]
    assert len(site.received("/", "GET")) == 2


@pytest.mark.slow
async def test_the_async_page_and_its_errors(keys, site, open_session):
    session_id = open_session()["browser_session_id"]
    async with AsyncGofer(*keys) as gofer:
        async with gofer.pages.open(site.url, session_id=session_id) as page:
            assert await page.extract("The price") == {"price": 4.5}
            with pytest.raises(ActionError, match="no such thing") as raised:
                await page.act("Fly")
            with pytest.raises(RunError, match="no such thing"):
                await page.agent.run_task("Fly")
            await page.act("Buy it")
            assert await page.inner_text("body") == "Bought"
        assert (await gofer.get_run(raised.value.run_id)).status == "terminated"
        assert (await gofer.sessions.get(session_id)).status == "running"


@pytest.mark.slow
def test_the_cli_steps_through_a_session(stack, keys, site, open_session):
    session_id = open_session(url=site.url)["browser_session_id"]

    def gofer(command, prompt):
        return stack.gofer("sessions", command, session_id, prompt, env={"GOFER_API_KEY": keys[1]})

    assert json.loads(gofer("extract", "The price").stdout) == {"price": 4.5}
    assert gofer("validate", "It was bought").returncode == 1
    assert gofer("act", "Buy it").returncode == 0
    assert gofer("validate", "It was bought").stdout == "true\n"
    assert len(site.posted("/buy")) == 1


def test_importing_the_sdk_leaves_playwright_out():
    check = "import gofer, sys; sys.exit('playwright' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.slow
def test_the_manuals_script(keys, site, monkeypatch):
    monkeypatch.setenv("GOFER_BASE_URL", keys[0])
    monkeypatch.setenv("GOFER_API_KEY", keys[1])
    manual = (Path(__file__).parents[2] / "docs/page-actions.md").read_text()
    [code] = re.findall(r"```python\n(.*?)```", manual, re.S)
    exec(code.replace("https://shop.example", site.url), {"__name__": __name__})
    assert site.posted("/buy") == [{"item": "tea", "coupon": "SAVE"}]
