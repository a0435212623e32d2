import pytest

from tests.sessions.conftest import PASSWORD
from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.stack import wait_for


def visit(api, portal, **fields):
    return runs.complete(api, "Get in", portal.url, disable_cache=True, **fields)


def test_a_tasks_profile_skips_the_sign_in_and_still_hides_its_password(api, portal, model, stack):
    first = visit(api, portal, credential_ids=[portal.login()])
    body = {"name": "portal", "workflow_run_id": first["run_id"]}
    profile_id = api.post("/v1/browser_profiles", json=body).json()["browser_profile_id"]
    portal.requests.clear()

    second = visit(api, portal, browser_profile_id=profile_id)

    assert second["browser_profile_id"] == profile_id
    assert not portal.received("/login")
    assert portal.received("/seen", "GET")[0].query == {"idb": "5", "local": "true"}
    assert "Last used: (a secret)" in model.views[-1].page
    assert not any(PASSWORD in view.text for view in model.views)
    assert api.post("/v1/browser_profiles", json=body).status_code == 409
    with stack.client(stack.new_org()) as other:
        task = {"prompt": "Look", "browser_profile_id": profile_id}
        assert other.post("/v1/run/tasks", json=task).status_code == 422
        assert other.post("/v1/browser_profiles", json=body).status_code == 404
    assert api.delete(f"/v1/browser_profiles/{profile_id}").status_code == 204
    assert api.get(f"/v1/browser_profiles/{profile_id}").status_code == 404


def persisting_agent(api, portal, **fields):
    goal = {"navigation_goal": "Get in {{then}}", "parameter_keys": ["login"], "url": portal.url}
    inputs = [parameter("login", "credential_id"), parameter("then", default_value="now")]
    return agents.save(api, [block("navigation", "enter", **goal)], inputs, **fields)


def run(api, agent_id, **inputs):
    body = {"agent_id": agent_id, "parameters": inputs, "disable_cache": True}
    return runs.wait(api, api.post("/v1/run/agents", json=body).json()["run_id"])


@pytest.mark.slow
def test_an_agent_keeps_its_last_good_sign_in_for_each_account(api, portal):
    agent_id = persisting_agent(api, portal, persist_browser_session=True)
    ada, bob = portal.login("ada"), portal.login("bob")

    def sign_ins():
        return [form["user"] for form in portal.posted("/login")]

    assert run(api, agent_id, login=ada)["status"] == "completed"
    assert run(api, agent_id, login=ada, then="then leave")["status"] == "completed"
    assert portal.received("/logout", "GET")
    assert run(api, agent_id, login=ada)["status"] == "completed"
    assert sign_ins() == ["ada"]

    assert run(api, agent_id, login=bob, then="then fail")["status"] != "completed"
    run(api, agent_id, login=bob)
    assert sign_ins() == ["ada", "bob", "bob"]

    assert api.post(f"/v1/agents/{agent_id}/browser_session/reset_profile").is_success
    run(api, agent_id, login=ada)
    assert sign_ins() == ["ada", "bob", "bob", "ada"]


@pytest.mark.slow
def test_parallel_runs_leave_a_whole_profile_for_each_key(api, portal):
    keyed = {"persist_browser_session": True, "browser_profile_key": "{{then}}"}
    agent_id, ada = persisting_agent(api, portal, **keyed), portal.login()
    started = [agents.start(api, agent_id, login=ada) for _ in range(4)]
    results = [runs.wait(api, run_id) for run_id in started]
    assert {result["status"] for result in results} == {"completed"}
    portal.requests.clear()

    again = run(api, agent_id, login=ada)
    assert {result["browser_profile_id"] for result in results} == {again["browser_profile_id"]}
    assert not portal.received("/login")
    assert portal.received("/seen", "GET")[0].query == {"idb": "5", "local": "true"}
    run(api, agent_id, login=ada, then="elsewhere")
    assert len(portal.received("/login")) == 1


@pytest.mark.slow
def test_an_agent_reuses_its_browser_until_it_is_reset(api, portal):
    agent_id, ada = persisting_agent(api, portal, reuse_browser_session=True), portal.login()
    started = [agents.start(api, agent_id, login=ada) for _ in range(3)]
    results = [runs.wait(api, run_id) for run_id in started]
    assert {result["status"] for result in results} == {"completed"}
    [session_id] = {result["browser_session_id"] for result in results}
    assert len(portal.received("/login")) == 1

    assert api.post(f"/v1/agents/{agent_id}/browser_session/reset_profile").is_success
    assert api.get(f"/v1/browser_sessions/{session_id}").json()["status"] == "completed"


@pytest.mark.slow
def test_a_profile_keeps_the_databases_of_a_site_that_was_not_visited(api, site, open_session):
    site["/"] = """<script>const opening = indexedDB.open("app", 1);
      opening.onupgradeneeded = () => (opening.result.createObjectStore("keys"), fetch("/new"));
      opening.onsuccess = () => fetch("/open")</script>"""

    def save(name, session):
        body = {"name": name, "browser_session_id": session["browser_session_id"]}
        return api.post("/v1/browser_profiles", json=body).json()["browser_profile_id"]

    session = open_session(url=site.url)
    wait_for(lambda: site.received("/open", "GET") and site.received("/new", "GET"), "a database")
    copy = save("copy", open_session(browser_profile_id=save("original", session)))
    site.requests.clear()
    open_session(url=site.url, browser_profile_id=copy)
    wait_for(lambda: site.received("/open", "GET"), "the database")
    assert not site.received("/new", "GET")
