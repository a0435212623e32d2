"""The Python in docs/sdk.md and docs/mcp.md, run as it is written, on a site of the test's."""

import re
from pathlib import Path

import pytest

from tests.support.model import done
from tests.support.site import attachment

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def run_page(stack, api, site, model, tmp_path, monkeypatch):
    site["/"] = "<dl><dt>Number<dd>A-17<dt>Due<dd>2031-03-01</dl><a href=/a.pdf>Invoice</a>"
    site["/a.pdf"] = attachment("a.pdf", "%PDF")
    read = done("A-17", changed=False, data={"number": "A-17", "due": "2031-03-01"})
    model.brain = lambda view: [view.do("download", "Invoice")] if "Download" in view.text else read
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GOFER_BASE_URL", stack.base_url)
    monkeypatch.setenv("GOFER_API_KEY", api.headers["x-api-key"])

    def run(name):
        names = {"__name__": __name__}
        for code in re.findall(r"```python\n(.*?)```", (DOCS / name).read_text(), re.S):
            exec(code.replace("https://portal.example.com", site.url), names)
        return names

    return run


def test_the_sdk_page(run_page, site, tmp_path, capsys):
    names = run_page("sdk.md")
    assert capsys.readouterr().out.startswith("2031\n")
    assert (tmp_path / "invoice-0.pdf").read_bytes() == b"%PDF"

    names["gofer"].webhooks.send(names["run"].run_id, f"{site.url}/hook")
    [request] = site.received("/hook")
    names["receive"](request.body, request.headers)
    assert capsys.readouterr().out.endswith(" completed\n")


def test_the_mcp_page(run_page, site, capsys):
    run_page("mcp.md")
    assert 'Downloaded "a.pdf"' in capsys.readouterr().out
    assert len(site.received("/a.pdf", "GET")) == 1
