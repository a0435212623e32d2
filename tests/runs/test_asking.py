import json
import re
import uuid

import pytest

from tests.support import runs
from tests.support.mail import mailpit
from tests.support.model import done
from tests.support.stack import wait_for

GOAL = "Submit the claim for Ada"


@pytest.fixture
def claim(site, model):
    site["/"] = """<form method=post action=/send><label>Name <input name=name></label>
        <label>Policy <input name=policy required></label><button>Send</button></form>"""
    site["POST /send"] = "Claim received"
    site["POST /hook"] = "ok"

    def brain(view):
        if "received" in view.page:
            return done("Claim received")
        if answer := re.search("The person answered: (.*)", view.history):
            return [
                view.do("fill", "Policy", text=answer[1], source="page"),
                view.do("click", "Send"),
            ]
        return [view.do("fill", "Name", text="Ada"), {"do": "ask", "question": "Which policy?"}]

    model.brain = brain


def paused(api, run_id):
    return wait_for(lambda: api.get(f"/v1/runs/{run_id}").json()["pauses"], "the question")[0]


def test_a_run_asks_notifies_and_goes_on_in_the_same_page(stack, api, site, claim):
    title = uuid.uuid4().hex
    ask = {"recipients": ["desk@example.com"], "webhook_url": f"{site.url}/hook"}
    run_id = runs.start(api, GOAL, site.url, ask_person=ask, title=title)
    pause = paused(api, run_id)
    hook = json.loads(wait_for(lambda: site.received("/hook"), "the webhook")[0].body)
    assert (hook["status"], hook["pauses"][0]["question"]) == ("paused", "Which policy?")
    assert "Which policy?" in mailpit(stack, title)[0].get_body().get_content()
    assert api.get(pause["live_url"]).status_code == 200
    assert "Open its browser" in api.get(pause["url"]).text

    api.post(pause["url"], data={"answer": "yes", "comment": "P-7731"})
    result = runs.wait(api, run_id)
    assert (result["status"], result["learned_routine_id"]) == ("completed", None)
    assert site.posted("/send") == [{"name": "Ada", "policy": "P-7731"}]
    assert len(site.received("/", "GET")) == len(site.received("/hook")) == 1


@pytest.mark.parametrize(
    ("ask", "status"), [(None, "terminated"), ({"timeout_seconds": 1}, "timed_out")]
)
def test_with_no_answer_it_stops_and_says_what_it_needed(api, site, claim, ask, status):
    result = runs.run(api, GOAL, site.url, ask_person=ask)
    assert (result["status"], result["failure_category"]) == (status, "needs_person")
    assert "Which policy?" in result["failure_reason"]
    assert not site.received("/send")


def test_a_made_up_value_is_never_entered(api, site, model, claim):
    model.brain = lambda v: [v.do("fill", "Policy", text="P-0001"), v.do("click", "Send")]
    model.validator = lambda view: {
        "met": "P-0001" not in view.text,
        "reason": "No policy is given.",
    }
    result = runs.run(api, GOAL, site.url)
    assert result["failure_category"] == "missing_data"
    assert not site.received("/send")


def test_a_captcha_is_not_touched_even_if_the_model_tries(api, site, model):
    site["/"] = """<label><input type=checkbox onchange="fetch('/human')">I'm not a robot</label>"""
    model.brain = lambda v: (
        [{"do": "ask", "question": "A CAPTCHA."}]
        if "FAILED" in v.history
        else [v.do("check", "I'm not a robot")]
    )
    assert runs.run(api, "Enter", site.url)["failure_category"] == "needs_person"
    assert not site.received("/human", "GET")
