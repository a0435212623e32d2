from playwright.sync_api import sync_playwright

from gofer_common.chromium import find_chromium


def test_the_docs_page_shows_the_routes_with_no_other_host(stack):
    elsewhere = []

    def refuse(route):
        elsewhere.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium(False)).new_page()
        page.route(lambda url: not url.startswith(f"{stack.base_url}/"), refuse)
        page.goto(f"{stack.base_url}/docs")
        page.get_by_role("link", name="/v1/run/tasks", exact=True).wait_for()
    assert elsewhere == []
