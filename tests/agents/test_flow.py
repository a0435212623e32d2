"""Order, branches, loops and failure handling, seen from what the site receives."""

import pytest

from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.desk import JSON
from tests.support.site import Response


def loop(*blocks, over="items", label="each", **fields):
    return block(
        "for_loop", label, loop_variable_reference=over, loop_blocks=list(blocks), **fields
    )


def when(label, expression, then, otherwise=None, **fields):
    branches = [{"criteria": {"expression": expression}, "next_block_label": then}]
    branches.append({"is_default": True, "next_block_label": otherwise})
    return block("conditional", label, branch_conditions=branches, **fields)


ITEMS = [parameter("items", "json")]


@pytest.mark.parametrize(("total", "notes"), [(150, ["big", "after"]), (5, ["small", "after"])])
def test_one_branch_runs_and_the_branches_rejoin(api, desk, total, notes):
    blocks = [
        when("size", "{{ total > 100 }}", "big", "small", next_block_label="after"),
        *(desk.note(name, name) for name in ("big", "small", "after")),
    ]
    agents.complete(api, agents.save(api, blocks, [parameter("total", "integer")]), total=total)
    assert desk.notes == notes


def test_a_condition_that_errors_takes_no_branch(api, desk):
    blocks = [
        when("size", "{{ items.totl > 1 }}", "a", "b"),
        desk.note("a", "a"),
        desk.note("b", "b"),
    ]
    result = agents.run(api, agents.save(api, blocks, ITEMS), items={"total": 3})
    assert result["status"] == "failed"
    assert "totl" in result["failure_reason"]
    assert desk.notes == []


def test_nested_loops_see_their_own_items_and_report_in_order(api, desk):
    inner = loop(
        desk.note("say", "{{ current_value }}{{ current_index }}"),
        over="current_value",
        label="inner",
    )
    result = agents.complete(api, agents.save(api, [loop(inner)], ITEMS), items=[["a", "b"], ["c"]])
    assert desk.notes == ["a0", "b1", "c0"]
    first, second = result["output"]["each_output"]
    assert second[0]["loop_value"] == ["c"]
    assert [each[0]["output_value"]["body"]["item"] for each in first[0]["output_value"]] == [
        "a0",
        "b1",
    ]


def test_an_output_from_an_earlier_item_is_never_mistaken_for_this_ones(api, desk):
    body = [
        when("only_a", "{{ current_value == 'a' }}", "first", next_block_label="second"),
        desk.note("first", "{{ current_value }}"),
        desk.note("second", "saw {{ first_output.body.item }}"),
    ]
    result = agents.run(api, agents.save(api, [loop(*body)], ITEMS), items=["a", "b"])
    assert desk.notes == ["a", "saw a"]
    assert "Block second at index 1" in result["failure_reason"]


def test_a_while_loop_sees_its_last_pass(api, site, desk):
    site["/page"] = lambda r: Response(f'{{"next": {(int(r.query["n"]) + 2) % 6}}}', headers=JSON)
    fetch = block(
        "http_request",
        "fetch",
        url=site.url + "/page?n={{ fetch.body.next if current_index else 0 }}",
    )
    condition = {"expression": "{{ current_index == 0 or fetch_output.body.next }}"}
    agents.complete(
        api,
        agents.save(api, [block("while_loop", "pages", condition=condition, loop_blocks=[fetch])]),
    )
    assert [request.query["n"] for request in site.requests] == ["0", "2", "4"]


@pytest.mark.parametrize("parallel", [1, 3])
@pytest.mark.parametrize(
    ("on_block", "on_loop", "status", "notes"),
    [
        ({"continue_on_failure": True}, {}, "completed", {"a", "b", "c", "end"}),
        ({"next_loop_on_failure": True}, {}, "completed", {"a", "c", "end"}),
        ({}, {"next_loop_on_failure": True}, "completed", {"a", "c", "end"}),
        ({}, {"continue_on_failure": True}, "completed", {"a", "end"}),
        ({}, {}, "failed", {"a"}),
    ],
)
def test_failure_handling_in_a_loop(api, desk, on_block, on_loop, status, notes, parallel):
    desk.broken = {"b"}
    body = (
        desk.check("check", "{{ current_value }}", **on_block),
        desk.note("say", "{{ current_value }}!"),
    )
    blocks = [loop(*body, max_parallel=parallel, **on_loop), desk.note("end", "end")]
    result = agents.run(api, agents.save(api, blocks, ITEMS), items=["a", "b", "c"])
    # An item that is under way when another fails still finishes.
    assert (result["status"], {note.rstrip("!") for note in desk.notes}) == (
        status,
        notes | ({"c"} if parallel > 1 else set()),
    )


def test_terminate_ends_the_run_from_any_depth_and_finally_still_runs(api, desk):
    end = block("terminate", "end", reason="No {{ current_value }}", error_code="NOPE")
    blocks = [
        loop(end, next_loop_on_failure=True, continue_on_failure=True),
        desk.note("never", "never"),
    ]
    agent = agents.save(
        api, [*blocks, desk.note("last", "last")], ITEMS, finally_block_label="last"
    )
    result = agents.run(api, agent, items=["a", "b"])
    assert (result["status"], result["failure_reason"]) == ("terminated", "No a")
    assert [error["error_code"] for error in result["errors"]] == ["NOPE"]
    assert desk.notes == ["last"]


def test_finally_can_fail_a_good_run(api, desk):
    desk.broken = {"x"}
    agent = agents.save(
        api, [desk.note("a", "a"), desk.check("last", "x")], finally_block_label="last"
    )
    assert agents.run(api, agent)["status"] == "failed"


def test_empty_and_oversized_lists(api):
    body = block("wait", "idle", wait_sec=0)
    strict, lenient = (
        agents.save(api, [loop(body, complete_if_empty=x)], ITEMS) for x in (False, True)
    )
    assert agents.run(api, strict, items=[])["status"] == "terminated"
    assert agents.complete(api, lenient, items=[])["output"]["each_output"] == []
    assert "the limit is 1,000" in agents.run(api, lenient, items=[0] * 1001)["failure_reason"]


def test_a_long_loop_goes_on_across_histories(api):
    agent = agents.save(api, [loop(block("wait", "idle", wait_sec=0))], ITEMS)
    output = agents.complete(api, agent, items=list(range(250)))["output"]["each_output"]
    assert [each[0]["loop_value"] for each in output] == list(range(250))


def test_a_large_output_passes_between_blocks(api, site, desk):
    site["/big"] = Response('{"blob": "' + "x" * 20_000_000 + '"}', headers=JSON)
    blocks = [
        block("http_request", "big", url=f"{site.url}/big"),
        desk.note("size", "{{ big_output.body.blob | length }}"),
    ]
    agents.complete(api, agents.save(api, blocks))
    assert desk.notes == ["20000000"]


def test_the_older_context_parameters(api, desk):
    contexts = [
        {"parameter_type": "context", "key": key, "source_parameter_key": source}
        for key, source in (("rows", "items"), ("code", "rows"))
    ]
    each = block(
        "for_loop",
        "each",
        loop_over_parameter_key="rows",
        loop_blocks=[desk.note("say", "{{ code }}")],
    )
    agents.complete(
        api, agents.save(api, [each], ITEMS + contexts), items={"rows": [{"code": "a"}, "b"]}
    )
    assert desk.notes == ["a", "b"]


def test_a_triggered_agent_gets_its_inputs_and_returns_its_outputs(api, desk):
    child = agents.save(api, [desk.note("say", "{{ word }}")], [parameter("word")])
    trigger = block(
        "workflow_trigger", "call", workflow_permanent_id=child, payload={"word": "{{ word }}!"}
    )
    after = desk.note("after", "got {{ call_output.outputs.say_output.body.item }}")
    parent = agents.save(api, [trigger, after], [parameter("word")])
    agents.complete(api, parent, word="hi")
    assert desk.notes == ["hi!", "got hi!"]
    desk.broken = {"no!"}
    assert "ended as failed" in agents.run(api, parent, word="no")["failure_reason"]


def test_an_agent_that_triggers_itself_stops_at_the_depth_limit(api):
    again = block("workflow_trigger", "again", workflow_permanent_id="{{ workflow_permanent_id }}")
    assert "at most 10 deep" in agents.run(api, agents.save(api, [again]))["failure_reason"]


def test_sequential_runs_take_turns_in_order(api, desk):
    blocks = [
        desk.note("a", "{{ n }} in"),
        block("wait", "idle", wait_sec=0.2),
        desk.note("b", "{{ n }} out"),
    ]
    agent = agents.save(api, blocks, [parameter("n")], run_sequentially=True)
    for run_id in [agents.start(api, agent, n=n) for n in "123"]:
        assert runs.wait(api, run_id)["status"] == "completed"
    assert desk.notes == [f"{n} {way}" for n in "123" for way in ("in", "out")]


def test_only_a_sequential_loop_has_a_previous_item(api):
    add = block(
        "code", "add", code="total = current_value + (add_output.total if current_index else 0)"
    )
    one, many = (agents.save(api, [loop(add, over="[1, 2, 3]", max_parallel=n)]) for n in (1, 3))
    assert agents.complete(api, one)["output"]["add_output"] == {"total": 6}
    assert "side by side" in agents.run(api, many)["failure_reason"]
