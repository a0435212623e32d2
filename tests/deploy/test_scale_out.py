"""Two of each service, as processes of their own."""

import json
import re
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
import yaml

from gofer_cli.hosting import SERVICES
from gofer_common import temporal
from tests.deploy.conftest import DEPLOY
from tests.sessions.conftest import Live
from tests.support import agents, runs
from tests.support.agents import parameter
from tests.support.desk import Desk
from tests.support.model import done
from tests.support.site import Site, free_port
from tests.support.split import SplitStack
from tests.support.stack import wait_for

ALERTS = DEPLOY / "monitoring/alerts.yaml"
PANELS = json.loads((DEPLOY / "monitoring/dashboard.json").read_text())["panels"]
QUERIES = [target["expr"] for panel in PANELS for target in panel["targets"]]
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
SLOTS = 2


@pytest.fixture(scope="module")
def split(tmp_path_factory, model_server):
    env = {
        "GOFER_MODEL": "scripted",
        "GOFER_MODEL_BASE_URL": model_server.url,
        "GOFER_MODEL_API_KEY": "the-models-key",
        "GOFER_MAX_SESSIONS": str(SLOTS),
    }
    with SplitStack(tmp_path_factory.mktemp("pairs") / "home", env, replicas=2) as stack:
        yield stack


@pytest.fixture(scope="module")
def apis(split):
    """One organization's client for each api."""
    key = split.new_org()
    with split.client(key) as first, split.client(key) as second:
        second.base_url = split.replicas["api"][1].url
        yield first, second


def ordering_agent(api, desk):
    blocks = [desk.enter(), desk.order("{{ item }}"), desk.note("note", "{{ item }}")]
    desk.site["POST /hook"] = ""
    return agents.save(
        api, blocks, [parameter("item")], webhook_callback_url=f"{desk.site.url}/hook"
    )


@pytest.fixture(scope="module")
def crowd(split, apis, model_server):
    """One more run than there are browsers, held at the site until the last is seen waiting."""
    desk, release = Desk(Site()), threading.Event()
    model_server.reset()
    model_server.brain, desk.on_order = desk.brain, lambda _: release.wait(120)
    agent, items = ordering_agent(apis[0], desk), [f"item{n}" for n in range(2 * SLOTS + 1)]
    started = [agents.start(apis[n % 2], agent, item=item) for n, item in enumerate(items)]
    workers, orchestrators = split.replicas["browser-worker"], split.replicas["orchestrator"]

    def is_full():
        held = [each.metric("gofer_browser_sessions", kind="run") for each in workers]
        waiting = [each.metric("gofer_browser_waiters") for each in orchestrators]
        return (held, waiting) == ([SLOTS, SLOTS], [1, 1])

    try:
        wait_for(is_full, "two full workers, and a run that waits", 120)
    finally:
        release.set()
    results = [runs.wait(apis[(n + 1) % 2], run_id) for n, run_id in enumerate(started)]
    wait_for(lambda: len(desk.site.received("/hook")) == len(items), "the webhooks")
    yield desk, items, results
    desk.site.close()


@pytest.mark.slow
def test_work_spreads_and_each_order_arrives_once(split, crowd):
    desk, items, results = crowd
    assert [each["failure_reason"] for each in results] == [None] * len(items)
    assert sorted(desk.orders) == sorted(desk.notes) == items
    for worker in split.replicas["browser-worker"]:
        assert worker.metric("gofer_bus_request_seconds_count", method="browser.act") > 0
    orchestrators = split.replicas["orchestrator"]
    assert sum(each.metric("gofer_runs_total", status="completed") for each in orchestrators) == 5
    wait_for(lambda: not any(o.metric("gofer_browser_waiters") for o in orchestrators), "nobody")


def test_each_service_logs_the_run_and_no_secret(split, crowd):
    results = crowd[2]
    traces = {each["run_id"]: each["trace_id"] for each in results}
    for name, replicas in split.replicas.items():
        lines = [line for replica in replicas for line in replica.lines()]
        about = [line for line in lines if line.get("run_id") in traces]
        assert about, name
        for line in about:
            assert (line["service"], line["trace_id"]) == (name, traces[line["run_id"]])
            assert line["org_id"].startswith("o_")
        assert not [line for line in lines if line["level"] == "error"]
        assert "the-models-key" not in str(lines)


def test_the_dashboard_and_the_alerts_name_only_what_is_exported(split, apis, crowd):
    apis[0].get("/v1/no/such/tsk_1")
    apis[0].request("PROPFIND", "/v1/runs")
    samples = [sample for replica in split.everyone for sample in replica.samples()]
    samples = [sample for sample in samples if sample.name.startswith("gofer_")]
    labels = {}
    for sample in samples:
        labels.setdefault(sample.name, set()).update(sample.labels)
    for query in (*QUERIES, *(rule["expr"] for rule in RULES)):
        grouped = set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query))))
        for name, chosen in re.findall(r"\b(gofer_\w+)(\{.*?\})?", query):
            assert grouped | set(re.findall(r"(\w+)!?=", chosen)) <= labels[name], query
    values = {value for sample in samples for value in sample.labels.values()}
    assert {"/v1/runs/{run_id}/events", "live", "unknown_action", "OTHER"} <= values
    assert not [value for value in values if re.search(r"_\d", value)], "an id is in a label"


async def test_runs_are_found_in_temporal_by_organization_and_agent(split, crowd):
    results, client = crowd[2], await temporal.connect(split.settings)

    async def found(query):
        return {each.id async for each in client.list_workflows(query)}

    of_agent = await found(f"GoferAgent = '{results[0]['workflow_permanent_id']}'")
    assert {each.split("/")[1] for each in of_agent} == {each["run_id"] for each in results}
    assert await found(f"GoferOrganization = '{min(of_agent).split('/')[0]}'") >= of_agent
    assert await found("GoferOrganization = 'o_other'") == set()


def test_a_sessions_commands_reach_its_owner_through_either_api(split, apis, site, model_server):
    model_server.reset()
    model_server.brain = lambda view: (
        done("Sent") if "Sent" in view.page else [view.do("click", "Send")]
    )
    site["/"] = lambda request: (
        f"<form method=post action=/sent><input type=hidden name=n value={request.query['n']}>"
        "<button>Send"
    )
    site["POST /sent"] = "Sent"
    # One more than a worker keeps, so that both hold some.
    urls = [f"{site.url}/?n={n}" for n in range(SLOTS + 1)]
    opened = [apis[0].post("/v1/browser_sessions", json={"url": url}) for url in urls]
    sessions = [each.raise_for_status().json() for each in opened]
    for worker in split.replicas["browser-worker"]:
        assert worker.metric("gofer_browser_sessions", kind="kept") > 0
    for n, session in enumerate(sessions):
        api, session_id = apis[n % 2], session["browser_session_id"]
        with Live(session["app_url"].replace(split.base_url, split.replicas["api"][1].url)) as live:
            live.take_over()
        runs.complete(api, f"Send form {n}", browser_session_id=session_id)
        api.post(f"/v1/browser_sessions/{session_id}/close").raise_for_status()
    assert [form["n"] for form in site.posted("/sent")] == ["0", "1", "2"]


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_a_rolling_restart_fails_no_run(split, apis, desk, model_server):
    model_server.reset()
    model_server.brain = desk.brain
    answer_note = desk.site.routes["POST /note"]
    # A slow site, so that there is nearly always a submit under way.
    desk.on_order = lambda _: time.sleep(1)
    desk.site["POST /note"] = lambda request: time.sleep(1) or answer_note(request)
    agent, rolled = ordering_agent(apis[0], desk), threading.Event()
    in_rotation, routing = list(apis), threading.Lock()

    def call(work):
        """As a load balancer does, it leaves out an api that is about to stop."""
        with routing:
            return work(in_rotation[0])

    def keep_ordering(lane):
        results = {}
        while not rolled.is_set():
            item = f"item{lane}-{len(results)}"
            path = f"/v1/runs/{call(lambda api, item=item: agents.start(api, agent, item=item))}"

            def ended(path=path):
                time.sleep(0.3)
                run = call(lambda api: api.get(path).raise_for_status().json())
                return (run["finished_at"] or run["pauses"]) and run

            results[item] = wait_for(ended, item, 180)
        return results

    with ThreadPoolExecutor() as pool:
        lanes = [pool.submit(keep_ordering, lane) for lane in range(3)]
        try:
            for name in SERVICES:
                for index, replica in enumerate(split.replicas[name]):
                    placed = len(desk.notes)
                    wait_for(lambda placed=placed: len(desk.notes) > placed, "an order", 120)
                    if name == "api":
                        with routing:
                            in_rotation[:] = [apis[1 - index]]
                    assert replica.stop() == 0, replica.log.read_text()
                    replica.start()
        finally:
            rolled.set()
    results = {item: run for lane in lanes for item, run in lane.result().items()}
    assert [run for run in results.values() if run["status"] != "completed"] == []
    assert Counter(desk.orders) == Counter(desk.notes) == Counter(list(results))

    def hooked():
        return {json.loads(each.body)["run_id"] for each in desk.site.received("/hook")}

    wait_for(lambda: hooked() == {run["run_id"] for run in results.values()}, "every webhook")
    print(f"{len(results)} runs")


@pytest.mark.slow
def test_prometheus_scrapes_the_services_and_takes_every_query(split, crowd, tools, tmp_path):
    targets = [f"127.0.0.1:{replica.monitor_port}" for replica in split.everyone]
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(ALERTS)],
        "scrape_configs": [{"job_name": "gofer", "static_configs": [{"targets": targets}]}],
    }
    (tmp_path / "prometheus.yml").write_text(json.dumps(config))
    address = f"127.0.0.1:{free_port()}"
    command = [tools / "prometheus", f"--web.listen-address={address}"]

    def ask(path, **query):
        with suppress(httpx.TransportError):
            reply = httpx.get(f"http://{address}/api/v1/{path}", params=query, trust_env=False)
            return reply.status_code != 503 and reply.raise_for_status().json()["data"]

    def has_result(query):
        return (ask("query", query=query) or {}).get("result")

    with subprocess.Popen(command, cwd=tmp_path, env={}) as prometheus:
        try:
            wait_for(lambda: has_result("sum(up) == 10"), "the scrapes")
            wait_for(lambda: has_result("gofer:browser_demand"), "the autoscaler's figure")
            for query in QUERIES:
                assert ask("query", query=query.replace("$__rate_interval", "1m"))
            rules = ask("rules")["groups"][0]["rules"]
            assert [rule["health"] for rule in rules] == ["ok"] * len(RULES)
            wait_for(lambda: not ask("alerts")["alerts"], "no alert on a sound deployment")
        finally:
            prometheus.kill()
