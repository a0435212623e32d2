import base64

import pytest

from tests.support import runs

PASS = {"main.py": "pass"}


def files(texts):
    return [
        {"path": path, "content": base64.b64encode(text.encode()).decode()}
        for path, text in texts.items()
    ]


def test_a_script_is_saved_deployed_listed_and_run_on_a_page(api, site):
    site["/"], site["POST /"] = "<form method=post><input name=sum><button>Go</button>", "Thanks"
    first = api.post("/v1/scripts", json={"files": files(PASS)}).json()
    path = f"/v1/scripts/{first['script_id']}"
    main = f"""from lib import prices\r
await page.goto("{site.url}")\r
await page.fill("input", str(prices.total("prices.csv")))\r
await page.click("button")\r
"""
    texts = {
        "main.py": main,
        "lib/__init__.py": "",
        "lib/prices.py": "total = lambda name: sum(map(int, open(name)))",
        "prices.csv": "3\r\n4\r\n",
    }
    second = api.post(f"{path}/deploy", json={"files": files(texts | {"main.py": "\ufeff" + main})})
    assert second.is_success, second.text
    assert (second.json()["version"], second.json()["file_count"]) == (2, 4)
    assert second.json()["file_tree"]["lib"]["children"]["__init__.py"]["size"] == 0
    assert {each["path"]: each["content"] for each in api.get(path).json()["files"]} == texts
    [listed] = [s for s in api.get("/v1/scripts").json() if s["script_id"] == first["script_id"]]
    assert listed["version"] == 2

    result = runs.wait(api, api.post(f"{path}/run").json()["run_id"])
    assert result["status"] == "completed", result["failure_reason"]
    assert site.posted("/") == [{"sum": "7"}]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (files({"main.py": "import skyvern"}), "imports skyvern"),
        (files({"other.py": "pass"}), "needs a main.py"),
        (files({"main.py": "def"}), "not valid Python"),
        (files(PASS | {"../up.py": ""}), "is no path"),
        (files(PASS | {"a": "", "a/b": ""}), "both a file and a folder"),
        (files(PASS) * 2, "same path"),
        ([{"path": "main.py", "content": "print(1)"}], "set encoding to utf-8"),
    ],
)
def test_a_script_that_cannot_run_is_refused_with_the_cause(api, given, cause):
    response = api.post("/v1/scripts", json={"files": given})
    assert response.status_code == 422 and cause in response.text
