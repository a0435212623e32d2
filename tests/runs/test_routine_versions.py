import json

import pytest
from websockets.sync.client import connect

from tests.support import runs
from tests.support.portal import Portal
from tests.support.stack import wait_for


@pytest.mark.slow
def test_versions_are_compared_pinned_and_rolled_back(api, site, model, form):
    def run():
        return runs.complete(api, form.goal, site.url)

    def statuses():
        return [v["status"] for v in api.get(f"/v1/routines/{first}/versions").json()]

    first = run()["learned_routine_id"]
    assert api.post(f"/v1/routines/{first}/pin").json()["pinned"]
    site["/"] = site.routes["GET /"].replace("<button>Send", "<button>Submit")
    model.brain = lambda v: form.brain(v) if "Received" in v.page else [v.do("click", "Submit")]
    second = run()["learned_routine_id"]
    assert statuses() == ["held", "active"]

    changed = [
        each for each in api.get(f"/v1/routines/{second}/diff").json()["lines"] if each[0] != " "
    ]
    assert [each.partition(" near=")[0] for each in changed] == [
        '-on / click button "Send"',
        '+on / click button "Submit"',
    ]
    assert api.post(f"/v1/routines/{second}/approve").json()["pinned"]
    assert (run()["routine_id"], statuses()) == (second, ["active", "superseded"])
    assert api.post(f"/v1/routines/{second}/rollback").json()["routine_id"] == first
    assert api.post(f"/v1/routines/{first}/rollback").status_code == 409
    assert form.posts == [form.values] * 3


def test_what_a_person_shows_replays_with_its_password_as_a_credential(api, site, model):
    portal = Portal(site, ada="first secret")

    def at(top):
        return f'style="position:absolute;left:0;top:{top}px;width:200px;height:30px"'

    site["/login"] = f"""<form method=post action=/login><input type=hidden name=next value=/home>
        <input name=user aria-label=User {at(0)}>
        <input type=password name=password aria-label=Password {at(40)}>
        <button {at(80)}>Go</button>"""
    site["/home"] = portal.guarded(
        lambda _: (
            f"""<form method=post action=/read><input name=meter aria-label=Meter {at(0)}>
        <input type=checkbox name=final aria-label=Final {at(40)}>
        <button {at(80)}>Report</button>"""
        )
    )
    site["POST /read"] = lambda _: f"Reading saved as no. {7000 + len(site.received('/read'))}"
    session = api.post("/v1/browser_sessions", json={"url": site.url}).json()
    teaching = f"/v1/browser_sessions/{session['browser_session_id']}/teaching"
    goal = "Report 4711 as the final reading"
    assert api.post(teaching, json={"goal": goal}).is_success

    def click(top):
        return {"type": "mouse", "action": "click", "x": 100, "y": top + 15}

    def keys(*names):
        return [{"type": "key", "key": name} for name in names]

    socket_url = str(api.base_url.copy_with(scheme="ws", path=teaching.replace("teaching", "live")))
    with connect(
        socket_url,
        additional_headers={"x-api-key": api.headers["x-api-key"]},
        proxy=None,
        max_queue=None,
    ) as view:
        for event in [
            {"type": "take_over"},
            *(click(0), *keys(*"ada", "Tab", *"first"), {"type": "paste", "text": " secret"}),
            *(*keys("Enter"), click(0), *keys(*"4711"), click(40), click(80)),
        ]:
            view.send(json.dumps(event))
        wait_for(lambda: site.received("/read"), "the reading")
        assert api.post(f"{teaching}/save", json={"evidence": "Refused"}).status_code == 422
        taught = api.post(f"{teaching}/save", json={"evidence": "Reading saved"}).json()
    assert api.delete(teaching).is_success
    assert api.post(f"{teaching}/save", json={}).status_code == 409
    api.post(teaching.replace("teaching", "close"))
    assert "secret" not in api.get(f"/v1/routines/{taught['routine']['routine_id']}").text

    result = runs.complete(api, goal, site.url, credential_ids=taught["credential_ids"])
    assert (result["mode"], model.views) == ("replay", [])
    assert portal.tries == [("ada", "first secret")] * 2
    assert site.posted("/read") == [{"meter": "4711", "final": "on"}] * 2
