"""The agents in examples/, unchanged."""

import re
from pathlib import Path

from tests.support import agents, runs
from tests.support.desk import answer, open_pause
from tests.support.model import done
from tests.support.site import attachment, redirect

EXAMPLES = Path(__file__).parents[2] / "examples"


def save(api, name):
    response = api.post("/v1/agents", json={"yaml_definition": (EXAMPLES / name).read_text()})
    assert response.is_success, response.text
    assert not response.json()["warnings"]
    return response.json()["workflow_permanent_id"]


def test_page_through_table(api, site, model):
    def table(request):
        page = int(request.query.get("page", 0))
        rows = "".join(f"<tr><td>Part {page * 2 + n}<td>ok" for n in range(2))
        more = f"<a href=/?page={page + 1}>Next</a>" if page < 2 else ""
        return f"<table><tr><th>Name<th>State{rows}</table>{more}"

    def brain(view):
        if "next page." in view.history and "Every row" not in view.history:
            return [view.do("click", "Next", repeatable=True)]
        rows = [{"name": name} for name in re.findall(r"Part \d", view.page)]
        return done(rows[0]["name"], data={"rows": rows, "has_next_page": "Next" in view.page})

    site["/"], model.brain = table, brain
    result = agents.complete(api, save(api, "page_through_table.yaml"), table_url=site.url)
    names = [
        row["name"] for page in result["output"]["extracted_information"] for row in page["rows"]
    ]
    assert names == [f"Part {n}" for n in range(6)]
    assert len(model.views) == 4  # three pages read, and one page turn learned


def test_bulk_download(api, site, model):
    numbers = [f"N-{n}" for n in range(101, 106)]
    rows = "".join(f"<tr><td>{n}<td><a href=/pdf?n={n}>PDF</a>" for n in numbers)

    def private(answer):
        return lambda r: answer(r) if r.headers.get("cookie") == "id=1" else redirect("/")

    site["/"] = "<form method=post><input aria-label=Password name=p type=password><button>Sign in"
    site["POST /"] = redirect("/list", **{"Set-Cookie": "id=1"})
    site["/list"] = private(lambda _: f"<h1>Invoices</h1><table><tr><th>No<th>File{rows}</table>")
    site["/pdf"] = private(lambda r: attachment("file.pdf", f"%PDF {r.query['n']}".encode()))

    def brain(view):
        if wanted := re.search(r"Download invoice (\S+)\.", view.history):
            return [view.do("download", "PDF", row=wanted[1])]
        if "number of each" in view.history:
            return done("Invoices", data=[{"number": n} for n in re.findall(r"N-\d+", view.page)])
        if "Invoices" in view.page:
            return done("Invoices", changed=False)
        return [
            view.do("fill", "Password", text="{{login.password}}"),
            view.do("click", "Sign in", repeatable=True),
        ]

    model.brain = brain
    secret = {
        "name": "portal",
        "credential_type": "password",
        "credential": {"username": "u", "password": "sesame"},
    }
    login = api.post("/v1/credentials", json=secret).json()["credential_id"]
    result = agents.complete(api, save(api, "bulk_download.yaml"), portal_url=site.url, login=login)
    files = {file["filename"]: api.get(file["url"]).content for file in result["downloaded_files"]}
    assert files == {f"{n}.pdf": f"%PDF {n}".encode() for n in numbers}
    assert site.posted("/") == [{"p": "sesame"}]


def test_approve_before_submit(api, site, model):
    site["/"] = (
        "<form method=post><input aria-label=To name=to><input aria-label=Sum name=sum><button>Pay"
    )
    site["POST /"] = "Paid. Reference: R-4711"

    def brain(view):
        if "Paid" in view.page:
            return done("Paid", data={"reference": "R-4711"})
        if asked := re.search(r"payment of (\S+) to (.*)\. Don", view.history):
            return [view.do("fill", "To", text=asked[2]), view.do("fill", "Sum", text=asked[1])]
        return [view.do("click", "Pay")]

    model.brain = brain
    agent = save(api, "approve_before_submit.yaml")
    run_id = agents.start(api, agent, form_url=site.url, payee="Birch Labs", amount="120.5")
    pause = open_pause(api, run_id)
    assert (pause["question"], site.posted("/")) == ("Pay 120.5 to Birch Labs?", [])
    answer(api, run_id, pause, "yes")
    assert runs.wait(api, run_id)["output"]["extracted_information"] == [{"reference": "R-4711"}]
    assert site.posted("/") == [{"to": "Birch Labs", "sum": "120.5"}]
