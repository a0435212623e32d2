"""A reader's world: a site, some files and a model that knows the manual's tasks."""

import pytest

from tests.support import documents
from tests.support.agents import block, parameter
from tests.support.google import answer
from tests.support.model import done
from tests.support.site import attachment

_PAGE = """<h1>Portal</h1><dl><dt>Number<dd>A-17<dt>Due<dd>2031-03-01<dt>Total<dd>12.5
<dt>Status<dd>Open</dl><a href=/a.pdf>Invoice</a><table><tr><td class=amount>12.5</table>"""
_FACTS = {"number": "A-17", "due": "2031-03-01", "total": 12.5, "status": "Open"}
_FACTS |= {"heading": "Portal"}


def _browse(view):
    if "Download" in view.history and "Downloaded" not in view.history:
        return [view.do("download", "Invoice")]
    data = {name: value for name, value in _FACTS.items() if f'"{name}"' in view.history}
    return done("A-17", changed=False, **({"data": data} if data else {}))


def _think(view):
    if "<page>" in view.text:
        return _browse(view)
    if "Plus plan" in view.text:
        return {"fields": {"f1": "Ada", "zip": "00501", "agree": True, "plan": "Plus"}}
    if "Leave out the cover" in view.text:
        return {"documents": [{"name": "A-17", "ranges": [[2, 2]]}], "left_out": [[1, 1]]}
    if '"lines"' in view.text + view.system:
        return {"answer": {"number": "A-17", "total": 12.5, "lines": []}}
    return {"answer": "The first", "matches": [1], "errors": []}


@pytest.fixture
def portal(site, model):
    site["/"] = site["/orders"] = site["/orders/7"] = _PAGE
    site["/a.pdf"] = attachment("a.pdf", "%PDF")
    site["/invoice.pdf"] = attachment("invoice.pdf", documents.pdf("Cover", "A-17 total 12.5"))
    site["/form.pdf"] = attachment("form.pdf", documents.form())
    site["/accounts.csv"] = attachment("accounts.csv", "Account,Portal\nA,B\n")
    site["POST /orders"] = "Noted"
    site["POST /tokens"] = answer({"data": {"token": "a-long-token"}})
    model.brain = _think
    return site


def agent_file(title, *inputs, blocks=None):
    """An agent that the manual names and doesn't show. An input is `key:type[:default]`."""
    nothing = block("conditional", "pass", branch_conditions=[{"is_default": True}])
    parts = ([*each.split(":"), None] for each in inputs)
    parameters = [parameter(key, kind, default_value=default) for key, kind, default, *_ in parts]
    definition = {"parameters": parameters, "blocks": blocks or [nothing]}
    return {"title": title, "workflow_definition": definition}
