"""Reading runs."""

import hashlib
from datetime import timedelta

from gofer import Gofer
from gofer_common.tables import JournalEntry, ModelCall


async def test_a_run_shows_its_result_files_and_spending(api, anonymous, seed):
    run = await seed.run(output={"total": 12.5})
    evidence = [{"kind": "text", "value": "Paid", "fresh": True}]
    await seed.block(run, evidence=evidence, steps=2, mode="mixed", routine_id="rt_1")
    for from_cache in (False, False, True):
        spent = {"input_tokens": 100, "output_tokens": 10, "cost_usd": 0.1}
        await seed.row(ModelCall, run, purpose="step", model="m", from_cache=from_cache, **spent)
    await seed.artifact(run, "download", "invoice.pdf", b"%PDF")
    await seed.artifact(run, "recording", "recording.mp4", b"video")
    await seed.artifact(run, "screenshot_final", "final.jpg", b"last")
    first = await seed.artifact(run, "screenshot_action", "1.jpg", b"first")
    await seed.platform.db.add(type(first)(**first.model_dump() | {"id": f"{first.id}0"}))

    view = api.get(f"/v1/runs/{run.id}").json()

    assert (view["output"], view["evidence"]) == ({"total": 12.5}, evidence)
    assert (view["mode"], view["routine_id"], view["step_count"]) == ("mixed", "rt_1", 2)
    assert view["usage"] == {
        "model_calls": 2,
        "input_tokens": 200,
        "cached_input_tokens": 0,
        "output_tokens": 20,
        "cost_usd": 0.2,
    }
    [file] = view["downloaded_files"]
    assert (file["filename"], file["file_size"]) == ("invoice.pdf", 4)
    assert file["checksum"] == hashlib.sha256(b"%PDF").hexdigest()
    links = [file["url"], view["recording_url"], *view["screenshot_urls"]]
    assert [anonymous.get(url).content for url in links] == [b"%PDF", b"video", b"last", b"first"]


async def test_a_cost_is_unknown_if_any_calls_is(api, seed):
    run = await seed.run()
    for cost in (0.1, None):
        await seed.row(ModelCall, run, purpose="step", model="m", cost_usd=cost)
    assert api.get(f"/v1/runs/{run.id}").json()["usage"]["cost_usd"] is None


async def test_a_bare_number_or_boolean_is_wrapped(api, seed):
    for output, shown in [(0, {"value": 0}), (False, {"value": False}), ("7", "7"), (None, None)]:
        run = await seed.run(output=output)
        assert api.get(f"/v1/runs/{run.id}").json()["output"] == shown


async def test_runs_are_listed_newest_first_filtered_and_paged(api, seed):
    a = await seed.run(title="100% of invoices")
    b = await seed.run("failed", title="Orders", run_type="task_v1")
    c = await seed.run("canceled", request={"prompt": "Go", "url": "https://shop.test/"})

    def listed(**params):
        return [item["run_id"] for item in api.get("/v1/runs", params=params).json()]

    assert listed() == [c.id, b.id, a.id]
    assert listed(page=2, page_size=2) == [a.id]
    assert listed(status=["failed", "completed"]) == [b.id, a.id]
    assert listed(run_type="task_v1") == listed(search_key="ORDER") == [b.id]
    assert listed(search_key="%") == listed(search_key=a.id) == [a.id]
    assert listed(search_key="shop.test") == [c.id]


async def test_the_timeline_lists_actions_in_order(api, anonymous, seed):
    run = await seed.run()
    block = await seed.block(run, output=3)

    async def entry(position, kind, **fields):
        place = {"block_run_id": block.id, "epoch": 1, "step": 1, "position": position}
        return await seed.row(JournalEntry, run, kind=kind, summary=f"{kind}!", **place, **fields)

    await entry(3, "done", state="done")
    click = await entry(2, "click", state="done", committed=True, replayed=True)
    await entry(1, "fill", state="failed", outcome={"error": "It is read-only."})
    await seed.artifact(run, "screenshot_action", "2.jpg", b"picture", action_id=click.id)

    [item] = api.get(f"/v1/runs/{run.id}/timeline").json()

    assert (item["type"], item["block"]["output"]) == ("block", {"value": 3})
    actions = item["block"]["actions"]
    assert [(a["action_type"], a["status"], a["summary"], a["error"]) for a in actions] == [
        ("input_text", "failed", "fill!", "It is read-only."),
        ("click", "completed", "click!", None),
        ("complete", "completed", "done!", None),
    ]
    assert [a["committed"] and a["replayed"] for a in actions] == [False, True, False]
    assert anonymous.get(actions[1]["screenshot_url"]).content == b"picture"


async def test_canceling_a_final_run_changes_nothing(api, seed):
    run = await seed.run()
    before = api.get(f"/v1/runs/{run.id}").json()
    assert api.post(f"/v1/runs/{run.id}/cancel").json() == before
    bulk = api.post("/v1/runs/cancel", json={"run_ids": [run.id, "tsk_1"]}).json()
    assert bulk == {"cancelled": [], "failed": [run.id, "tsk_1"]}


async def test_steps_are_counted_for_a_block_that_was_cut_short(api, seed):
    run = await seed.run("canceled")
    earlier = {"label": "old", "kept": True, "created_at": run.created_at - timedelta(hours=1)}
    await seed.block(run, columns=earlier, steps=9)
    await seed.block(run, columns={"label": "wait"}, failure_reason="A page said \0.")
    await seed.action(run, await seed.block(run, columns={"label": "done"}, steps=2, mode="live"))
    cut_short = await seed.block(run, columns={"result": None})
    for step in (1, 2, 3):
        await seed.action(run, cut_short, step, step=step, state="started")

    view = api.get(f"/v1/runs/{run.id}").json()

    assert (view["step_count"], view["mode"]) == (5, "live")
    last = api.get(f"/v1/runs/{run.id}/timeline").json()[-1]["block"]
    assert {action["status"] for action in last["actions"]} == {"pending"}


async def test_the_timeline_nests_each_loops_blocks(api, seed):
    run = await seed.run()
    for label, loop_label, path, superseded in [
        ("outer", None, "", True),
        ("inner", "outer", "0000", True),
        ("outer", None, "", False),
        ("inner", "outer", "0001", False),
        ("inner", "outer", "0000", False),
        ("leaf", "inner", "00010012", False),
        ("leaf", "inner", "00000000", False),
        ("last", None, "", False),
    ]:
        row = {"label": label, "loop_label": loop_label, "path": path, "superseded": superseded}
        await seed.block(run, columns=row)

    def shape(items):
        return [(i["block"]["label"], i["block"]["iteration"], shape(i["children"])) for i in items]

    timeline = api.get(f"/v1/runs/{run.id}/timeline").json()

    second = [("inner", [0], [("leaf", [0, 0], [])]), ("inner", [1], [("leaf", [1, 12], [])])]
    assert shape(timeline) == [
        ("outer", [], [("inner", [0], [])]),
        ("outer", [], second),
        ("last", [], []),
    ]
    assert [item["block"]["superseded"] for item in timeline] == [True, False, False]


async def test_a_large_output_is_read_whole_but_the_timeline_points_to_it(stack, api, seed):
    large = [{"row": number, "text": "é\u2028\n" * 20} for number in range(10_000)]
    run = await seed.run(output=large)
    await seed.block(run, large)
    outputs = [large] + [f"{number}{'x' * 120_000}" for number in range(40)]
    for number, output in enumerate(outputs[1:]):
        await seed.block(run, output, {"label": f"block{number}"})

    with Gofer(stack.base_url, api.headers["x-api-key"]) as client:
        assert client.get_run(run.id).output == client.wait(run.id).output == large
        blocks = [item.block for item in client.timeline(run.id)]
        assert client.block_output(run.id, blocks[0].workflow_run_block_id) == large

    assert [bool(blocks[at].output_url) for at in (0, 1, -1)] == [True, False, True]
    assert [block.output or api.get(block.output_url).json() for block in blocks] == outputs


async def test_a_search_ignores_the_case_of_any_alphabet(api, seed):
    run = await seed.run(request={"prompt": "Read", "parameters": {"firm": "Émile Straße\0"}})
    found = api.get("/v1/runs", params={"search_key": "émile STRASSE"}).json()
    assert [each["run_id"] for each in found] == [run.id]
