import json
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from tests.support.model import done, stop
from tests.support.site import attachment
from tests.support.stack import GOFER, wait_for


def test_a_task_is_watched_saved_and_then_replayed(gofer, site, model, tmp_path):
    site["/"] = '<dl><dt>Supplier</dt><dd>Acme</dd></dl><a href="/invoice">Invoice</a>'
    site["/invoice"] = attachment("invoice.pdf", b"%PDF-1")
    model.brain = lambda view: (
        done("invoice.pdf", data={"supplier": "Acme"}, labels={"supplier": "Supplier"})
        if "invoice.pdf" in view.text
        else [view.do("download", "Invoice")]
    )
    (tmp_path / "schema.json").write_text('{"supplier": "string"}')
    task = ("run", "Download the invoice", "--url", site.url)

    live = gofer(*task, "--schema", "schema.json")

    assert live.returncode == 0, live.stderr
    [folder] = (tmp_path / "gofer-out").iterdir()
    assert (folder / "invoice.pdf").read_bytes() == b"%PDF-1"
    assert json.loads((folder / "output.json").read_text()) == {"supplier": "Acme"}
    assert '✓ download link "Invoice"' in live.stderr
    assert '"supplier": "Acme"' in live.stdout
    assert f"gofer-out/{folder.name}/invoice.pdf" in live.stdout
    assert f"live, {len(model.views)} model calls" in live.stdout

    again = (*task, "--schema", '{"supplier": "string"}', "--out", folder, "--json")
    run = json.loads(gofer(*again).stdout)

    assert (run["mode"], run["usage"]["model_calls"]) == ("replay", 0)
    assert run["saved"]["downloads"] == [str(folder / "invoice (2).pdf")]
    assert Path(run["saved"]["recordings"][0]).stat().st_size > 0
    assert json.loads(gofer(*again, "--no-replay").stdout)["mode"] == "live"


def test_a_login_and_a_file_reach_the_site(gofer, site, model, tmp_path):
    site["/"] = """<form method="post" action="/apply" enctype="multipart/form-data">
        <label>Password <input type="password" name="password"></label>
        <label>CV <input type="file" name="cv"></label><button>Apply</button></form>"""
    site["POST /apply"] = "Application received"
    model.brain = lambda view: (
        done("Application received")
        if "received" in view.page
        else [
            view.do("fill", "Password", text="{{login.password}}"),
            view.do("upload", "CV", files=["cv.txt"]),
            view.do("click", "Apply"),
        ]
    )
    (tmp_path / "cv.txt").write_text("Ten years of it")
    gofer("credentials", "add", "jobs", "--username", "ada", input=" correct horse \r\n")

    result = gofer("run", "Apply", "--url", site.url, "--credential", "jobs", "--file", "cv.txt")

    assert result.returncode == 0, result.stderr
    [request] = site.received("/apply")
    assert b"\r\n correct horse \r\n" in request.body
    assert b"Ten years of it" in request.body
    assert "horse" not in result.stdout + result.stderr


def test_a_run_that_doesnt_complete_exits_1_with_the_reason(gofer, site, model):
    site["/"] = "Closed for the winter"
    model.brain = lambda view: stop("The shop is closed.")
    result = gofer("run", "Buy", "--url", site.url, "--json")
    assert result.returncode == 1
    assert result.stderr.endswith("error: The shop is closed.\n")
    assert json.loads(result.stdout)["status"] == "terminated"


def test_ctrl_c_cancels_the_run(stack, api, site, model, tmp_path):
    site["/"] = "<button>Buy</button>"
    over = threading.Event()
    model.brain = lambda view: over.wait(60) and stop("Too late.")
    with subprocess.Popen(
        [GOFER, "run", "Buy", "--url", site.url, "--json"],
        env=stack.environment({"GOFER_API_KEY": api.headers["x-api-key"]}),
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_for(lambda: model.views, "the model's first request")
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=60)
    over.set()

    assert (process.returncode, json.loads(output)["status"]) == (1, "canceled")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--schema", '{"a": '], "not valid JSON"),
        (["--schema", "shema.json"], "shema.json can't be read"),
        (["--schema", '{"type": "objekt"}'], "'objekt' is not one of"),
        (["--credential", "bank"], "no credential 'bank'"),
        (["--out", "taken/results"], "taken is not a folder"),
    ],
)
def test_bad_options_start_no_run(gofer, api, tmp_path, options, named):
    (tmp_path / "taken").touch()
    result = gofer("run", "Go", *options)
    assert (result.returncode, result.stdout) == (3, "")
    assert result.stderr.startswith("error: ")
    assert named in result.stderr
    assert api.get("/v1/runs").json() == []
