import re
import uuid

from playwright.sync_api import expect


def test_the_api_serves_the_studio_beside_its_routes(api):
    as_page = {"accept": "text/html"}
    index = api.get("/agents/new", headers=as_page)
    assert "default-src 'none'; script-src 'self';" in index.headers["content-security-policy"]
    script = api.get(re.search(r'src="(/assets/.+?\.js)"', index.text)[1])
    assert script.headers["content-encoding"] == "gzip"
    assert "immutable" in script.headers["cache-control"]
    for path in ("/v1/nothing", "/assets/nothing.js", "/assets/..%2Findex.html"):
        missing = api.get(path, headers=as_page)
        assert (missing.status_code, missing.json()) == (404, {"detail": "Not Found"})


def test_an_invited_member_chooses_a_password_and_signs_in_with_it(api, open_studio, axe):
    email = f"{uuid.uuid4().hex}@example.com"
    link = api.post("/v1/members", json={"email": email}).json()["link"]
    page = open_studio(role=None)
    page.goto(link)
    page.get_by_label("New password").fill("a long password")
    page.get_by_role("button", name="Set password").click()
    page.get_by_role("button", name=email).click()
    page.get_by_role("menuitem", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in to Gofer")).to_be_visible()

    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("used or expired")
    axe(page)
    page.goto("/somewhere")
    page.get_by_label("Email").fill(email)
    expect(page.get_by_role("navigation")).to_have_count(0)
    page.get_by_label("Password", exact=True).fill("a long password")
    page.keyboard.press("Enter")
    expect(page.get_by_role("navigation")).to_contain_text(email)
    assert page.url.endswith("/somewhere")
    axe(page)
