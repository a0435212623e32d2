import io
import socket
import threading

import av
import pytest

from tests.support import runs
from tests.support.model import done, stop
from tests.support.site import Response
from tests.support.stack import wait_for

TOTAL = {"type": "object", "properties": {"total": {"type": "number"}}, "required": ["total"]}


def test_a_form_of_twelve_fields_takes_two_calls_and_is_recorded(api, site, model, form):
    result = runs.complete(api, form.goal, site.url)
    assert form.posts == [form.values]
    assert len(model.views) == result["usage"]["model_calls"] == 2
    assert model.views[0].texts[:2] == model.views[1].texts[:2]
    assert result["evidence"] == [{"kind": "text", "value": "Received as case 7001", "fresh": True}]

    *acted, ending = runs.actions(api, result["run_id"])
    assert [action["committed"] for action in acted] == [False] * 13 + [True]
    assert ending["action_type"] == "complete"
    assert {api.get(action["screenshot_url"]).content[:2] for action in acted} == {b"\xff\xd8"}
    with av.open(io.BytesIO(api.get(result["recording_url"]).content)) as video:
        frames = list(video.decode())
    assert len(frames) > 1
    assert frames[-1].width == 1280


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("I would click Send.", "not one valid JSON object"),
        ('{"actions":[{"do":"click","ref":"13"', "not one valid JSON object"),
        ([{"do": "click", "ref": "13"}, {"do": "click", "ref": "999"}], 'the ref "999"'),
        ([{"do": "teleport"}], "teleport"),
        (done("Apply", data={"total": "many"}), "breaks the schema"),
    ],
)
def test_a_useless_reply_gets_two_repairs_and_is_never_acted_on(
    api, site, model, form, reply, fault
):
    model.brain = lambda view: reply
    result = runs.run(api, form.goal, site.url, data_extraction_schema=TOTAL)
    assert (result["status"], result["failure_category"]) == ("failed", "model_reply")
    assert fault in result["failure_reason"]
    assert [fault in view.text for view in model.views] == [False, True, True]
    assert not form.posts


def test_a_repaired_or_fenced_reply_is_used(api, site, model):
    site["/"] = "Total 12.50"
    fenced = (
        '```json\n{"do":"done","evidence":"Total 12.50","changed":false,"data":{"total":12.5}}\n```'
    )
    model.brain = lambda view: fenced if "not used" in view.text else done("Total", data={})
    result = runs.complete(api, "Read the total", site.url, data_extraction_schema=TOTAL)
    assert result["output"] == {"total": 12.5}


@pytest.mark.parametrize(
    ("answer", "quote", "why"),
    [
        ("<h1>Apply</h1>", "Thank you", "neither on the page"),
        ("<h1>Apply</h1>", "Apply", "there before the last submit"),
        ("Your form<p class=alert-danger>Bad VAT number", "Your form", "Bad VAT number"),
        (Response("Your form", 500), "Your form", "HTTP 500"),
        ("Get receipt.pdf", "receipt.pdf", "nor a downloaded file"),
    ],
)
def test_a_success_that_code_cannot_confirm_fails(api, site, model, form, answer, quote, why):
    site["POST /send"] = answer
    model.brain = lambda view: done(quote) if view.history.count("(submitted)") else form.fill(view)
    result = runs.run(api, form.goal, site.url)
    assert (result["status"], result["failure_category"]) == ("failed", "unverified")
    assert why in result["failure_reason"]
    assert result["learned_routine_id"] is None


def test_a_typed_value_is_refused_as_evidence_with_the_reason(api, site, model):
    site["/"] = "<input aria-label=Total>"
    model.brain = lambda v: (
        done("14.99") if "14.99" in v.page else [v.do("fill", "Total", text="14.99")]
    )
    result = runs.run(api, "Enter 14.99 as the total", site.url)
    assert "a field's value is no evidence" in result["failure_reason"]


def test_idle_evidence_goes_to_the_validator(api, site, model, form):
    model.brain = lambda view: done("Apply")
    model.validator = lambda view: {"met": False, "reason": "The form was never sent."}
    assert "never sent" in runs.run(api, form.goal, site.url)["failure_reason"]


def test_the_same_submit_is_not_sent_twice(api, site, model):
    site["/"] = """<form onsubmit="fetch('/pay', {method: 'POST'}); return false">
        <input aria-label=Sum value=5><button>Pay</button></form>"""
    site["POST /pay"] = "ok"
    model.brain = lambda v: [
        v.do("press", "Sum", keys="Enter") if "Pay" in v.history else v.do("click", "Pay")
    ]
    result = runs.run(api, "Pay", site.url)
    assert result["failure_category"] == "stuck"
    assert len(site.received("/pay")) == 1


def test_error_codes_are_mapped_on_a_stop_and_on_a_failure(api, site, model):
    site["/"] = "Account locked"
    codes = {"LOCKED": "The account is locked"}
    model.brain = lambda view: stop("It is locked.", code="LOCKED")
    stopped = runs.run(api, "Pay", site.url, error_code_mapping=codes)
    assert (stopped["status"], stopped["errors"][0]["error_code"]) == ("terminated", "LOCKED")

    errors = {
        "errors": [{"error_code": code, "reasoning": "So it says."} for code in ("LOCKED", "X")]
    }
    model.brain = lambda view: errors if "has failed" in view.system else [{"do": "look"}]
    failed = runs.run(api, "Pay", site.url, error_code_mapping=codes, max_steps=2)
    assert (failed["failure_category"], failed["step_count"]) == ("max_steps", 2)
    assert [error["error_code"] for error in failed["errors"]] == ["LOCKED"]


def test_a_dead_url_names_the_cause(api, site, model):
    with socket.socket() as unlistened:
        unlistened.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unlistened.getsockname()[1]}"
        closed = runs.run(api, "Look", f"http://{place}/")
    assert f"Nothing answers at {place} (connection refused)" in closed["failure_reason"]
    assert "HTTP 404" in runs.run(api, "Look", f"{site.url}/gone")["failure_reason"]
    assert not model.views


def test_a_missing_model_names_the_setting(api, site):
    result = runs.run(api, "Look", site.url)
    assert (result["status"], result["failure_category"]) == ("failed", "model")
    assert "GOFER_MODEL" in result["failure_reason"]


def test_cancel_interrupts_a_model_call_and_nothing_more_is_done(api, site, model, form):
    release = threading.Event()
    model.brain = lambda view: release.wait(60) and form.fill(view)
    run_id = runs.start(api, form.goal, site.url)
    wait_for(lambda: model.views, "the model call")
    api.post(f"/v1/runs/{run_id}/cancel")
    result = runs.wait(api, run_id)
    release.set()
    assert result["status"] == "canceled"
    assert result["recording_url"]
    assert not form.posts


def test_a_webhook_is_retried_until_it_is_taken(api, site, form):
    site["POST /hook"] = lambda _: Response(status=200 if len(site.received("/hook")) > 1 else 503)
    run_id = runs.complete(api, form.goal, site.url, webhook_url=f"{site.url}/hook")["run_id"]
    wait_for(lambda: len(site.received("/hook")) == 2, "the second attempt")
    assert run_id.encode() in site.received("/hook")[1].body


def test_background_requests_do_not_hide_the_proof(api, site, model, form):
    site["POST /send"] = """Received<div style="height:3000px"></div>
        <script>onscroll = () => fetch("/track", {method: "POST"})</script>"""

    def brain(view):
        if "Received" not in view.page:
            return form.fill(view)
        return done("Received") if "scroll" in view.history else [{"do": "scroll"}]

    model.brain = brain
    runs.complete(api, form.goal, site.url)
    assert site.received("/track")


def test_a_field_that_saves_itself_silently_goes_to_the_validator(api, site, model):
    site["/"] = (
        "<label><input type=checkbox onchange=\"fetch('/on', {method: 'PUT'})\">News</label>"
    )
    site["PUT /on"] = "ok"
    model.brain = lambda v: done("News") if "(submitted)" in v.history else [v.do("check", "News")]
    runs.complete(api, "Turn on the news", site.url)
    assert len(site.received("/on", "PUT")) == 1
    assert '"met"' in model.views[-1].system


def test_the_name_of_an_uploaded_file_is_evidence(api, site, model):
    site["/"] = """<form method=post action=/up enctype=multipart/form-data>
        <input type=file name=f aria-label=File><button>Attach</button></form>"""
    site["POST /up"] = "Attached: <a href=#>quote.csv</a>"

    def brain(view):
        if "Attached" in view.page:
            return done("quote.csv")
        return [view.do("upload", "File", files=["quote.csv"]), view.do("click", "Attach")]

    model.brain = brain
    stored = api.post("/v1/upload_file", files={"file": ("quote.csv", b"a,b")}).json()["s3_uri"]
    runs.complete(api, "Attach quote.csv", site.url, files=[stored])
    assert b"a,b" in site.received("/up")[0].body
