"""Types, retries, waiting and files, in both clients."""

import json
import pickle
import subprocess
import sys
from datetime import date
from decimal import Decimal
from io import BytesIO
from pathlib import Path

import httpx
import pytest
from pydantic import BaseModel

from gofer import (
    AsyncGofer,
    Gofer,
    InvalidError,
    NotFoundError,
    Operator,
    RateLimitError,
    RunError,
    ServerError,
    UnreachableError,
    WaitTimeoutError,
)
from tests.api.seeding import agent_file
from tests.support.model import done
from tests.support.site import Response


class Line(BaseModel):
    item: str
    amount: Decimal


class Invoice(BaseModel):
    due: date
    line: Line


async def test_a_model_goes_in_and_comes_back(stack, api, site, model):
    site["/"] = "<dl><dt>Due<dd>2027-03-01<dt>Item<dd>Tape<dt>Amount<dd>12.5</dl>"
    data = {"due": "2027-03-01", "line": {"item": "Tape", "amount": 12.5}}
    labels = {"due": "Due", "line": {"item": "Item", "amount": "Amount"}}
    model.brain = lambda view: done("Tape", changed=False, data=data, labels=labels)
    expected = Invoice(due=date(2027, 3, 1), line=Line(item="Tape", amount="12.5"))

    async with AsyncGofer(stack.base_url, api.headers["x-api-key"]) as client:
        queued = await client.run_task("Read the invoice", url=site.url, schema=Invoice)
        with pytest.raises(RunError, match="is still queued"):
            queued.result  # noqa: B018
        assert (await client.wait(queued)).result == expected
        again = await client.run_task("Read the invoice", url=site.url, schema=Invoice, wait=True)
        assert (again.mode, again.result) == ("replay", expected)
        assert (await client.get_run(again.run_id, schema=Invoice)).result == expected
        assert [run.run_id async for run in client.iterate_runs()] == [again.run_id, queued.run_id]


def test_a_run_whose_reply_was_lost_starts_once(stack, api, client):
    class Losing(httpx.HTTPTransport):
        lost = False

        def handle_request(self, request):
            response = super().handle_request(request)
            if self.lost:
                return response
            self.lost = True
            response.read()
            raise httpx.ReadError("lost")

    agent = client.agents.create(agent_file())
    with httpx.Client(transport=Losing(verify=False)) as http:
        unlucky = Gofer(stack.base_url, api.headers["x-api-key"], http=http)
        run = unlucky.run_agent(agent.agent_id)
        assert [each.run_id for each in client.list_runs()] == [run.run_id]

        http._transport.lost = False  # this has no key, so it may not be sent again
        with pytest.raises(UnreachableError):
            unlucky.folders.create("Bills")
        assert len(client.folders.list()) == 1


def test_retries_follow_retry_after(site, monkeypatch):
    def answers(*replies):
        left = list(replies)
        site["POST /v1/api_keys/x"] = lambda _: left.pop(0)
        pauses.clear()
        return Gofer(site.url, "key").request("POST", "/api_keys/x")

    def busy(status, after=None):
        headers = {"Retry-After": after} if after else {}
        return Response(json.dumps({"detail": "Busy."}), status, headers)

    pauses = []
    monkeypatch.setattr("gofer.sync.transport.time.sleep", pauses.append)
    past = "Wed, 21 Oct 2015 07:28:00 GMT"
    assert answers(busy(429, "7"), busy(503, "2"), busy(429, past), Response("[1]")) == [1]
    assert pauses == [7, 2, 0]
    with pytest.raises(RateLimitError) as limited:
        answers(busy(429, "3600"))
    assert (limited.value.retry_after_s, pauses) == (3600, [])
    with pytest.raises(RateLimitError):
        answers(*[busy(429)] * 4)
    with pytest.raises(ServerError, match="Busy"):  # it may have been carried out
        answers(busy(503))
    assert pauses == []


async def test_waiting_can_time_out_and_a_failure_has_no_result(client, seed):
    run = await seed.run("running")
    with pytest.raises(WaitTimeoutError, match="is still running") as late:
        client.wait(run.id, timeout_s=0.6)
    assert pickle.loads(pickle.dumps(late.value)).run.run_id == run.id
    await seed.finish(run)
    with pytest.raises(RunError, match="ended as failed"):
        client.wait(run.id, timeout_s=0).result  # noqa: B018


async def test_files(client, seed, tmp_path):
    run = await seed.run()
    await seed.artifact(run, "download", "a.pdf", b"%PDF")
    target = tmp_path / "a.pdf"
    client.download(client.get_run(run.id).downloaded_files[0], target)
    with pytest.raises(NotFoundError):
        client.download("a_1", target)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a.pdf", b"%PDF")]
    client.download(client.upload(target).rpartition("/")[2], copy := BytesIO())
    assert copy.getvalue() == b"%PDF"
    with pytest.raises(InvalidError, match="not an id"):
        client.get_run("..")


def test_the_smaller_resources_read_their_replies(stack, client, monkeypatch):
    folder = client.folders.create("Bills")
    assert client.folders.update(folder.folder_id, title="Paid").title == "Paid"
    agent_id = client.agents.create(agent_file()).agent_id
    client.agents.tag(agent_id, ["team:red"])
    client.tags.rename("team", "red", "blue")
    assert [tag.value for tag in client.agents.tags(agent_id) + client.tags.values()] == [
        "blue"
    ] * 2
    run = client.run_agent(agent_id, wait=True, max_minutes=5, metadata={"batch": "7"})
    listed = client.agents.runs(agent_id, since=run.created_at)
    assert [each.workflow_run_id for each in listed] == [run.run_id]
    assert client.retry(run.run_id, wait=True).status == "completed"
    assert sum(day.runs for day in client.usage()) == 2
    assert client.agents.import_curl("curl https://a.example").block["method"] == "GET"
    assert client.copilot.get(client.copilot.start().conversation_id).status == "idle"
    key = client.keys.create("CI")
    assert key.api_key not in repr(key) and len(client.keys.list()) == 2
    member = client.members.invite(f"{folder.folder_id}@example.com", "viewer").member
    assert client.members.set_role(member.member_id, "editor").role == "editor"

    monkeypatch.setenv("GOFER_HOME", str(stack.home))
    for name in ("GOFER_BASE_URL", "GOFER_OPERATOR_KEY"):
        monkeypatch.delenv(name, raising=False)
    with Operator() as operator:
        name = operator.create_organization(folder.folder_id).name
        caps = operator.set_budget(name, "day", max_cost_usd=2)
        assert [cap.limit for cap in caps if (cap.scope, cap.measure) == ("day", "cost_usd")] == [2]


def test_it_imports_nothing_of_the_server():
    code = "import sys, gofer; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in loaded if name.startswith(("gofer_", "playwright", "sqla"))] == []


@pytest.mark.slow
def test_a_type_checker_sees_both_clients(tmp_path):
    (tmp_path / "use.py").write_text("""
from typing import Any, assert_type
from pydantic import BaseModel
from gofer import AsyncGofer, Gofer

class Invoice(BaseModel): ...

async def use(a: AsyncGofer, s: Gofer) -> None:
    assert_type(s.wait(s.run_task("", schema=list[Invoice])).result, list[Invoice])
    assert_type((await a.run_task("", schema=Invoice, wait=True)).result, Invoice)
    assert_type(s.get_run("", schema=Invoice).result, Invoice)
    assert_type(s.run_task("", schema={"a": 1}).result, Any)
    s.run_task("", webhook="")  # type: ignore[call-arg]
""")
    mypy = [Path(sys.executable).with_name("mypy"), "--strict", "use.py"]
    result = subprocess.run(mypy, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
