"""The event stream."""

import asyncio
import json

from gofer_common.events import STREAM


def messages(reply):
    """Each message's id and data."""
    fields = {}
    for line in reply.iter_lines():
        if line:
            name, _, fields[name] = line.partition(": ")
        elif "data" in fields:
            yield fields.pop("id", None), json.loads(fields.pop("data"))


def read(api, run, after=None):
    headers = {"last-event-id": str(after)} if after else {}
    reply = api.get(f"/v1/runs/{run.id}/events", headers=headers)
    assert reply.headers["content-type"].startswith("text/event-stream")
    return list(messages(reply))


async def test_a_stream_resumes_after_any_event(api, seed):
    run, other = await seed.run(output={"n": 1}), await seed.run()
    ids = [await seed.event(run, "thought", text="first")]
    await seed.event(other, "thought", text="another run's")
    ids += [await seed.event(run, "action", text="second")]
    ids += [await seed.event(run, "status", status="completed")]

    whole = read(api, run)

    assert [int(event_id) for event_id, _ in whole] == ids
    assert [event["text"] for _, event in whole[:2]] == ["first", "second"]
    assert whole[2][1]["run"] == api.get(f"/v1/runs/{run.id}").json()
    assert read(api, run, after=ids[0]) == whole[1:]
    assert read(api, run, after=ids[1]) == whole[2:]
    for beyond in (ids[2], 2**62):
        assert [event for _, event in read(api, run, after=beyond)] == [whole[2][1]]


async def test_a_final_runs_stream_ends_with_the_run_though_events_were_lost(api, seed):
    run = await seed.run("failed")
    assert [event["run"]["status"] for _, event in read(api, run)] == ["failed"]
    for number in range(300):
        await seed.event(run, "action", text=str(number))
    *actions, (_, final) = read(api, run)
    assert [event["text"] for _, event in actions] == [str(number) for number in range(300)]
    assert (final["type"], final["status"]) == ("status", "failed")


async def test_an_open_stream_relays_events_and_notices_an_unannounced_end(api, seed):
    run = await seed.run("running")
    with api.stream("GET", f"/v1/runs/{run.id}/events") as reply:
        events = messages(reply)
        await seed.event(run, "thought", text="line one\nline two")
        assert next(events)[1]["text"] == "line one\nline two"
        await seed.finish(run)
        assert [event["run"]["status"] for _, event in events] == ["failed"]


async def test_a_bad_event_id_is_refused(api, seed):
    run = await seed.run()
    reply = api.get(f"/v1/runs/{run.id}/events", headers={"last-event-id": "soon"})
    assert (reply.status_code, reply.json()["detail"][0]["loc"]) == (
        422,
        ["header", "last-event-id"],
    )


async def test_a_client_that_leaves_leaves_no_subscription(api, seed):
    run = await seed.run("running")
    for _ in range(20):
        await seed.event(run, "thought", text="busy")
    for number in range(40):
        with api.stream("GET", f"/v1/runs/{run.id}/events") as reply:
            if number % 2:
                next(messages(reply))

    async def subscribed():
        consumers = await seed.platform.bus.connection.jetstream().consumers_info(STREAM)
        return [c for c in consumers if c.push_bound and run.id in c.config.filter_subject]

    async with asyncio.timeout(30):
        while await subscribed():  # noqa: ASYNC110 - NATS announces nothing to wait on
            await asyncio.sleep(0.05)


async def test_an_attempts_failure_doesnt_end_the_stream(api, seed):
    run = await seed.run("failed", retry_pending=True, finished_at=None)
    await seed.event(run, "status", status="failed")
    with api.stream("GET", f"/v1/runs/{run.id}/events") as reply:
        events = messages(reply)
        assert "run" not in next(events)[1]
        await seed.event(run, "thought", text="again")
        await seed.finish(run)
        await seed.event(run, "status", status="failed")
        assert [event["type"] for _, event in events] == ["thought", "status"]
    assert ["run" in event for _, event in read(api, run)] == [False, False, True]
