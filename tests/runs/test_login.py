import pytest

from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.portal import Portal

LOGIN = [parameter("login", "credential_id")]
FETCH = block("file_download", "fetch", navigation_goal="Get the newest bill")


@pytest.fixture
def portal(site, model):
    portal = Portal(site, ada="first secret", bob="second secret")
    model.brain = portal.brain
    return portal


def bill(api, result):
    return api.get(result["downloaded_files"][0]["url"]).text


def test_a_login_replays_for_another_account_and_is_skipped_when_signed_in(api, portal, model):
    agent = agents.save(api, [portal.login(), FETCH], LOGIN, persist_browser_session=True)
    ada, bob = (portal.credential(api, user) for user in ("ada", "bob"))
    assert bill(api, agents.complete(api, agent, login=ada)) == "%PDF ada"
    model.reset()
    assert bill(api, agents.complete(api, agent, login=bob)) == "%PDF bob"
    last = agents.complete(api, agent, login=ada)
    assert (bill(api, last), last["savings"]["model_calls"]) == ("%PDF ada", 4)
    assert [user for user, _ in portal.tries] == ["ada", "bob"]
    assert not model.views


@pytest.mark.parametrize("refusal", ["<p class=error>Wrong password.</p>", ""])
def test_a_wrong_password_is_sent_once_whatever_retries_are_set(api, portal, refusal):
    portal.refusal = refusal
    policy = {"retry_on": [{"status": "failed"}], "max_retries": 2}
    agent = agents.save(api, [portal.login(max_retries=2)], LOGIN, retry_policy=policy)
    result = agents.run(api, agent, login=portal.credential(api, "ada", "stale"))
    assert result["failure_category"] == "login_rejected"
    assert portal.tries == [("ada", "stale")]


def test_a_fallback_credential_follows_a_refusal(api, portal):
    ids = [portal.credential(api, "ada", "stale"), portal.credential(api, "bob")]
    login = {"parameter_type": "credential", "key": "login", "credential_id": ids[0]}
    agent = agents.save(
        api, [portal.login(), FETCH], [login | {"fallback_credential_ids": ids[1:]}]
    )
    assert bill(api, agents.complete(api, agent)) == "%PDF bob"
    assert [user for user, _ in portal.tries] == ["ada", "bob"]


@pytest.mark.parametrize("by_address", [False, True])
def test_a_session_that_expires_in_mid_run_is_signed_in_again(api, site, portal, by_address):
    site["POST /expire"] = lambda _: portal.sessions.clear() or "ok"
    expire = block("http_request", "expire", method="POST", url=f"{site.url}/expire")
    goto = [block("goto_url", "bills", url=f"{site.url}/bills")] * by_address
    agent = agents.save(api, [portal.login(), expire, *goto, FETCH], LOGIN)
    assert bill(api, agents.complete(api, agent, login=portal.credential(api, "ada"))) == "%PDF ada"
    assert len(portal.tries) == 2


def test_each_account_of_a_loop_gets_its_own_sign_in_and_its_own_bill(api, site, portal):
    ids = {user: portal.credential(api, user, origins=[site.url]) for user in portal.passwords}
    login = {"parameter_type": "credential", "key": "login", "credential_id": "{{ current_value }}"}
    fetch = FETCH | {"download_suffix": "{{ current_index }}"}
    loop = block(
        "for_loop", "each", loop_over_parameter_key="users", loop_blocks=[portal.login(), fetch]
    )
    agent = agents.save(api, [loop], [login, parameter("users", "json")])
    files = agents.complete(api, agent, users=[ids[u] for u in ("ada", "bob", "bob", "ada")])[
        "downloaded_files"
    ]
    assert [api.get(file["url"]).text[5:] for file in files] == ["ada", "bob", "bob", "ada"]
    assert [user for user, _ in portal.tries] == ["ada", "bob", "ada"]


def test_a_login_is_not_complete_while_the_page_asks_for_a_password(api, portal, model):
    model.brain = lambda view: [{"do": "done", "evidence": ["Sign in"]}]
    agent = agents.save(api, [portal.login()], LOGIN)
    result = agents.run(api, agent, login=portal.credential(api, "ada"))
    assert "still asks for a password" in result["failure_reason"]


def test_the_helper_routes_sign_a_session_in_and_download_from_it(api, site, portal):
    session = api.post("/v1/browser_sessions", json={}).json()["browser_session_id"]
    login = {"credential_type": "skyvern", "url": site.url, "browser_session_id": session}
    assert "needs credential_id" in api.post("/v1/run/tasks/login", json=login).json()["detail"]
    login["credential_id"] = portal.credential(api, "bob")
    started = api.post("/v1/run/tasks/login", json=login).json()
    assert runs.wait(api, started["run_id"])["status"] == "completed"
    wanted = {
        "navigation_goal": "Get the bill",
        "browser_session_id": session,
        "download_suffix": "b",
    }
    result = runs.wait(api, api.post("/v1/run/tasks/download_files", json=wanted).json()["run_id"])
    assert (bill(api, result), result["downloaded_files"][0]["filename"]) == ("%PDF bob", "b.pdf")
    api.post(f"/v1/browser_sessions/{session}/close")


def test_downloading_the_same_file_again_and_again_is_stuck(api, site, portal):
    login = portal.credential(api, "ada")
    result = runs.run(api, "Get the newest bill", site.url, credential_ids=[login])
    assert result["failure_category"] == "stuck"
