"""The editor's controls, as a person finds them."""

from playwright.sync_api import expect


def card(page, label):
    return page.locator(f'[data-label="{label}"]')


def field(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def add(page, where, search):
    press(page, f"Add a block {where}")
    page.get_by_label("Search blocks").fill(search)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)


def choose(page, label, action):
    press(page, f"Actions for {label}")
    page.get_by_role("menuitem", name=action).click()


def show(page, view):
    page.get_by_role("radiogroup", name="View").get_by_text(view).click()


def write_yaml(page, text):
    field(page, "The agent as YAML").press("Control+a")
    page.keyboard.press("Backspace")
    page.keyboard.insert_text(text)


def save(page, api, version):
    """The definition that was stored."""
    press(page, "Save")
    expect(page.get_by_text(f"Saved as version {version}.")).to_be_visible()
    agent_id = page.url.rpartition("/")[2]
    return api.get(f"/v1/agents/{agent_id}/definition").json()["workflow_definition"]


def expect_run(page, status):
    pane = page.get_by_role("region", name="Run", exact=True)
    expect(pane.get_by_role("status").first).to_have_text(status)
