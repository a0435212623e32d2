"""Driving a session step by step, under the guards of a run."""

import re

import pytest

from gofer import ConflictError, Gofer, InvalidError, NotFoundError
from tests.support.model import done
from tests.support.portal import Portal

PASSWORD = "correct-horse-9"


class Driver:
    def __init__(self, client, url):
        self.sessions = client.sessions
        self.id = client.sessions.create(url=url).browser_session_id

    def look(self):
        self.sight = self.sessions.observe(self.id)
        return self.sight

    def do(self, kind, name=None, **fields):
        ref = name and re.search(rf'\[(\w+)\] \w+ "{name}"', self.sight.text)[1]
        action = {"do": kind, "ref": ref, **fields}
        self.sight = self.sessions.act(self.id, self.sight.observation_id, action)
        return self.sight.results[0]


@pytest.fixture
def drive(client):
    drivers = []
    yield lambda url: drivers.append(Driver(client, url)) or drivers[-1]
    for driver in drivers:
        client.sessions.close(driver.id)


def test_the_guards_of_a_run_hold(stack, api, client, drive, site, new_site):
    other = new_site()
    other["/"] = "<label>Password <input type=password></label>"
    site["/"] = f"""<form method=post action=/order target=reply><button>Order</button></form>
        <iframe name=reply></iframe><a href={other.url}>Partner</a>
        <label>Secret <input oninput="echo.innerText = this.value"></label><p id=echo>"""
    site["POST /order"] = "Thanks"
    login = client.credentials.create("ada", "ada", PASSWORD, [site.url])
    driver = drive(site.url)
    run = client.sessions.drive(driver.id, credential_ids=[login.credential_id])
    first = driver.look()
    assert "{{login.password}}" in first.offers[0]

    driver.do("fill", "Secret", text="{{login.password}}")
    assert driver.sight.text.splitlines()[-1] == "{{login.password}}"  # the page shows it

    assert driver.do("click", "Order").committed
    assert "already sent" in driver.do("click", "Order").error
    with pytest.raises(ConflictError, match="not the latest observation"):
        client.sessions.act(driver.id, first.observation_id, {"do": "click", "ref": "1"})
    assert len(site.received("/order")) == 1
    assert driver.do("click", "Order", again=True).committed
    assert len(site.received("/order")) == 2

    assert "was not opened" in driver.do("goto", url=f"{other.url}/?leak=1").error
    assert other.requests == []
    driver.do("click", "Partner")
    assert "was not typed" in driver.do("fill", "Password", text="{{login.password}}").error

    for action, cause in [
        ({"do": "page", "chain": [{"name": "content"}]}, '"do" must be one of'),
        ({"do": "click", "ref": "1", "txt": ""}, "no field 'txt'"),
        ({"do": "fill", "ref": "1"}, "fill text: Field required"),
        ({"do": "back", "again": "perhaps"}, "back again: "),
        ({"do": "click", "ref": "99"}, 'no ref "99"'),
    ]:
        with pytest.raises(InvalidError, match=cause):
            client.sessions.act(driver.id, driver.sight.observation_id, {"do": "back"}, action)
    assert driver.look().url.startswith(other.url)
    with Gofer(stack.base_url, stack.new_org()) as stranger, pytest.raises(NotFoundError):
        stranger.sessions.observe(driver.id)

    client.sessions.release(driver.id)
    assert client.get_run(run).result == {"ended": "released"}
    timeline = api.get(f"/v1/runs/{run.run_id}/timeline").text
    assert ("Order" in timeline, PASSWORD in timeline) == (True, False)
    assert driver.look().offers == []


def test_it_gives_way_to_a_task_and_goes_on_after(api, client, drive, site, model):
    portal = Portal(site, ada=PASSWORD)
    driver = drive(site.url)
    client.sessions.drive(driver.id, credential_ids=[portal.credential(api, "ada")])
    before = driver.look()

    model.brain = lambda view: done("Sign in", changed=False)
    task = client.run_task("Read the heading", browser_session_id=driver.id, wait=True)
    assert task.status == "completed"
    assert client.get_run(before.run_id).result == {"ended": "gave_way"}

    with pytest.raises(ConflictError, match="Observe the page"):
        driver.do("click", "Sign in")
    assert driver.look().offers == before.offers
    assert portal.tries == []


def test_terms_that_are_replaced_at_once_never_apply(api, client, drive, site):
    portal = Portal(site, ada=PASSWORD)
    driver = drive(site.url)
    for _ in range(3):
        client.sessions.drive(driver.id, credential_ids=[portal.credential(api, "ada")])
    last = client.sessions.drive(driver.id)
    assert (driver.look().run_id, driver.sight.offers) == (last.run_id, [])


def test_a_password_that_was_turned_down_is_not_sent_again(api, client, drive, site):
    portal = Portal(site, ada=PASSWORD)
    driver = drive(site.url)
    client.sessions.drive(driver.id, credential_ids=[portal.credential(api, "ada", "outdated-1")])
    driver.look()
    driver.do("fill", "User", text="{{login.username}}")
    driver.do("fill", "Password", text="{{login.password}}")
    driver.do("click", "Sign in")
    assert "turned down" in driver.do("fill", "Password", text="{{login.password}}").error
    assert portal.tries == [("ada", "outdated-1")]


@pytest.mark.slow
def test_from_the_command_line(stack, api, drive, site):
    site["/"] = "<form method=post action=/order><button>Order</button></form>"
    site["POST /order"] = "Thanks"
    env, session_id = {"GOFER_API_KEY": api.headers["x-api-key"]}, drive(site.url).id
    assert '[1] button "Order"' in stack.gofer("sessions", "drive", session_id, env=env).stdout
    shown = stack.gofer("sessions", "observe", session_id, env=env).stdout
    seen = re.search(r"observation: (\w+)", shown)[1]
    acted = stack.gofer("sessions", "step", session_id, seen, '{"do":"click","ref":1}', env=env)
    assert (acted.returncode, "Thanks" in acted.stdout) == (0, True)
    assert len(site.received("/order")) == 1
