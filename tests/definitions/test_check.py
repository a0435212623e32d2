import copy
import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer_common.contracts.agent import Agent
from gofer_orchestrator.blocks import BLOCKS
from gofer_orchestrator.definitions import reference
from gofer_orchestrator.definitions.check import check
from gofer_orchestrator.definitions.schema import json_schema
from gofer_orchestrator.program import Program
from tests.support.agents import block, parameter

ROOT = Path(__file__).parents[2]
TRIGGER = {"workflow_permanent_id": "wpid_1"}


def agent(*blocks, parameters=(), definition=None, **fields):
    inner = {"parameters": list(parameters), "blocks": list(blocks), **(definition or {})}
    return {"title": "T", "workflow_definition": inner, **fields}


def ask(label, prompt="Hi", **fields):
    return block("text_prompt", label, prompt=prompt, **fields)


def each(label, *blocks, over="[1]", **fields):
    return block("for_loop", label, loop_variable_reference=over, loop_blocks=[*blocks], **fields)


def fork(label, yes, no, **fields):
    first = {"criteria": {"expression": "{{ 1 }}"}, "next_block_label": yes}
    other = {"is_default": True} | ({"next_block_label": no} if no else {})
    return block("conditional", label, branch_conditions=[first, other], **fields)


def said(found):
    return [
        f"{one.place.removeprefix('workflow_definition.')}: {one.message} {one.suggestion}"
        for one in found
    ]


def saved(source):
    checked = check(source)
    assert said(checked.faults) == []
    return checked


def one_fault(source):
    checked = check(source)
    assert checked.agent is None
    [fault] = said(checked.faults)
    return fault


def as_yaml(blocks, parameters="[]"):
    return f"title: T\nworkflow_definition:\n  parameters: {parameters}\n  blocks:\n{blocks}"


FULL = agent(
    block("goto_url", "open", url="https://a.test/{{ city }}", next_block_label="read"),
    block(
        "extraction",
        "read",
        data_extraction_goal="Rows",
        data_schema={"rows": {"type": "array", "items": {"type": "string"}}},
        parameter_keys=["city", "login"],
        next_block_label="which",
    ),
    fork("which", "rows", None, next_block_label="poll"),
    each("rows", ask("sum", "{{ current_value }}"), over="read_output.rows"),
    block(
        "while_loop",
        "poll",
        condition={"expression": "{{ current_index == 0 or call.body.more }}"},
        loop_blocks=[block("http_request", "call", url="https://b.test", body={"a": "{{ row }}"})],
    ),
    block("code", "last", code="x = await page.title()"),
    parameters=[
        parameter("city", default_value="Oslo"),
        {"parameter_type": "credential", "key": "login", "credential_id": "cred_1"},
        {"parameter_type": "context", "key": "row", "source_parameter_key": "read_output"},
    ],
    definition={
        "finally_block_label": "last",
        "retry_policy": {"retry_on": [{"status": "failed"}]},
    },
)


@pytest.mark.parametrize("write", [dict, json.dumps, yaml.safe_dump])
def test_blocks_are_stored_as_given_and_can_be_saved_again(write):
    checked = saved(write(FULL))
    assert checked.agent.workflow_definition.blocks == FULL["workflow_definition"]["blocks"]
    assert (checked.warnings, checked.credential_ids) == ([], ["cred_1"])
    assert saved(checked.agent.model_dump(mode="json")).agent == checked.agent


def test_every_fault_is_reported_at_once_with_its_line():
    text = as_yaml(
        """\
    - block_type: navigation
      label: a
      navigaton_goal: Find {{ ctiy }}
      next_block_label: nowhere
    - block_type: extration
      label: b
    - block_type: wait
      label: c
      wait_sec: 9999
      wait_sec: 1
""",
        "[{parameter_type: workflow, key: city, workflow_parameter_type: string}]",
    )
    faults = [(f.line, f.place.partition("blocks")[2], f.suggestion) for f in check(text).faults]
    assert faults == [
        (7, "[0].navigaton_goal", "Did you mean navigation_goal?"),
        (7, "[0].navigaton_goal", "Did you mean city?"),
        (8, "[0].next_block_label", "The blocks here are a, b, c."),
        (9, "[1].block_type", "Did you mean extraction?"),
        (14, "[2].wait_sec", "Remove one of them."),
        (14, "[2].wait_sec", "wait_sec: Seconds."),
    ]


def test_json_has_lines_too():
    text = json.dumps(agent(ask("a", "😀 {{ x }}")), indent="\t")
    [fault] = check(text).faults
    assert '"prompt"' in text.split("\n")[fault.line - 1]
    [fault] = check('{"title": "a",\n"title": "b",\n"workflow_definition": {"blocks": []}}').faults
    assert (fault.line, fault.message) == (2, "title is given twice: it is on line 1 too.")


def nested(depth):
    return each(f"l{depth}", nested(depth - 1)) if depth else ask("a")


@pytest.mark.parametrize(
    ("earlier", "fields", "opens"),
    [
        ("file_url_parser", {"file_url": "https://a.test/a.csv"}, False),
        ("pdf_parser", {"file_url": "https://a.test/a.pdf"}, False),
        ("pdf_fill", {"file_url": "https://a.test/a.pdf", "prompt": "Ada"}, False),
        ("split_pdf", {"file_url": "https://a.test/a.pdf", "prompt": "By firm"}, False),
        ("workflow_trigger", TRIGGER, False),
        ("workflow_trigger", TRIGGER | {"use_parent_browser_session": True}, True),
        ("goto_url", {"url": "https://a.test"}, True),
        ("navigation", {"url": "https://a.test", "navigation_goal": "Look"}, True),
        ("code", {"code": "await page.goto('https://a.test')"}, True),
    ],
)
def test_a_validation_needs_a_block_that_can_open_its_page(earlier, fields, opens):
    blocks = block(earlier, "a", **fields), block("validation", "b", complete_criterion="x")
    faults = said(check(agent(*blocks)).faults)
    assert ["first browser block" in fault for fault in faults] == ([] if opens else [True])


def context(key, source):
    return {"parameter_type": "context", "key": key, "source_parameter_key": source}


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        (agent(ask("a", "{{ current_value }}")), "only inside a for_loop"),
        (agent(ask("a", "{{ b_output }}"), ask("b")), "b can't have run before"),
        (agent(ask("a", "{{ a }}")), "a can't have run before"),
        (agent(fork("c", "x", "y"), ask("x"), ask("y", "{{ x_output }}")), "x can't have run"),
        (agent(each("l", ask("a", "{{ l_output }}"))), "l can't have run before"),
        (agent(each("l", ask("a", "{{ b }}"), ask("b"), max_parallel=2)), "b can't have run"),
        (agent(ask("a"), each("l", ask("b"), over="a_outptu.x")), "Did you mean a_output?"),
        (agent(each("l", ask("b"), over="rows[0")), "The template is not valid"),
        (agent(each("l", ask("b"), over=None, loop_over_parameter_key="x")), "no variable x"),
        (agent(each("l", ask("b"), over=None)), "give a loop_variable_reference"),
        (agent(each("l")), "loop_blocks should have at least 1 item"),
        (agent(ask("a", "{{ original_filename }}")), "no variable original_filename"),
        (agent(ask("a", "{% if %}")), "blocks[0].prompt: The template is not valid"),
        (agent(ask("a", error_code_mapping={"E": "{{ x }}"})), "error_code_mapping.E: There is no"),
        (agent(ask("a", parameter_keys=["cty"]), parameters=[parameter("city")]), "mean city?"),
        (agent(ask("a", json_schema={"type": "strng"})), "json_schema: The schema is not valid"),
        (agent(ask("a", continueOnFailure=True)), "Did you mean continue_on_failure?"),
        (agent(block("goto_url", "a", ulr="https://a.test")), "Did you mean url?"),
        (agent(block("goto_url", "a", url="")), "url is missing"),
        (agent(block("goto_url", "a", url="ftp://a.test")), "url is no web address"),
        (agent(block("goto_url", "a", url="sit"), parameters=[parameter("site")]), "mean site?"),
        (agent(block("print_page", "a", format="letter")), "Did you mean Letter?"),
        (agent(block("code", "a", code="x = 1\nif x")), "not valid Python, on its line 2"),
        (agent(block("task_v2", "a", prompt="x", engine="ui-tar")), "Did you mean ui-tars?"),
        (agent(block("validation", "a", complete_criterion="x")), "first browser block"),
        (agent(ask("a", next_block_label="b"), ask("b", next_block_label="a")), "a -> b -> a"),
        (agent(ask("a"), fork("c", "x", None), ask("x")), "which is first: a, c"),
        (agent(fork("c", "xx", None), ask("xxx")), "branch_conditions[0].next_block_label: There"),
        (agent(ask("a", next_block_label="b"), each("l", ask("b"))), "into or out of a loop"),
        (agent(ask("a"), each("l", ask("a"))), "a is also the label at"),
        (agent(ask("my block")), "Use my_block."),
        (agent(ask("a"), parameters=[parameter("a_output")]), "a_output is the output of"),
        (agent(parameters=[parameter("current_date")]), "already has a meaning"),
        (agent(parameters=[parameter("n", "integer", default_value="1,5")]), "is no integer"),
        (agent(parameters=[parameter("c", "credential_id", default_value="x")]), "with cred_"),
        (agent(parameters=[{"parameter_type": "azure_secret", "key": "k"}]), "not available yet"),
        (agent(ask("a"), parameters=[context("k", "a")]), "Did you mean a_output?"),
        (agent(parameters=[context("k", "k")]), "cycle: k -> k"),
        (agent(ask("a"), definition={"finally_block_label": "z"}), "There is no block z"),
        (agent(each("l", ask("z")), definition={"finally_block_label": "z"}), "inside a loop"),
        (
            agent(
                ask("z", next_block_label="a"), ask("a"), definition={"finally_block_label": "z"}
            ),
            "can lead to no other",
        ),
        (
            agent(fork("c", "z", None), ask("z"), definition={"finally_block_label": "z"}),
            "A branch can't lead to the finally block",
        ),
        (agent(definition={"browser_settings": {"timezone_id": "Europe/Olso"}}), "Europe/Oslo?"),
        (agent(definition={"workflow_system_prompt": "{{ x }}"}), "no variable x"),
        (agent(sequential_key="{{ x }}"), "sequential_key: There is no variable x"),
        (agent(browser_profile_key="{{ x }}"), "browser_profile_key: There is no variable x"),
        (agent(pin_saved_session_ip=True), "pin_saved_session_ip is not available yet"),
        (agent(extra_http_headers={"Host": "b"}), "the browser sets the header Host itself"),
        (agent(max_elapsed_time_minutes=481), "less than or equal to 480"),
        (agent(nested(11)), "Loops are nested more than 10 deep"),
        (agent(*(ask(f"a{n}") for n in range(501))), "at most 500 blocks"),
        (agent(description="x" * 500_000), "limit of 500,000 bytes"),
        ([ask("a")], "Wrap it"),
        ({"title": "T", "blocks": []}, "belongs under workflow_definition"),
        ("", "holds no agent"),
        ("title: a\n---\ntitle: b", "more than one document"),
        ("title: {{ x }}", "in quotes"),
        ("title: {{ x }}/y", "starts with {{ in quotes"),
        ("title: !!python/object:os.system x", "tags are not read"),
        ("```yaml\ntitle: a\n```", "Remove the lines with ```"),
        ("a:\n\tb: 1", "not tabs"),
        ("title:\xa0a\nb: 1", "no-break spaces"),
        ('{\n// note\n"title": "a"}', "Remove the comment"),
        ("title: &a [*a]", "names no anchor"),
        ('title: "\\0"', "NUL"),
        ('{"title": "a",}', "not valid JSON"),
        ("a: " + "[" * 99 + "]" * 99, "more than 64 levels"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "with its aliases written out",
        ),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_one_slip_is_one_fault(source, fault):
    assert fault in one_fault(source)


@pytest.mark.parametrize(
    "source",
    [
        agent(
            each("l", ask("a", "{{ b }}{{ a }}{{ current_index }}"), ask("b")), ask("c", "{{ b }}")
        ),
        agent(
            fork("c", "x", "y", next_block_label="z"), ask("x"), ask("y"), ask("z", "{{ x ~ y }}")
        ),
        agent(ask("z", "{{ a }}"), ask("a"), definition={"finally_block_label": "z"}),
        agent(each("l", ask("a"), over="the links of the top {{ 5 }} posts")),
        agent(block("action", "a", navigation_goal="x", download_suffix="{{ original_filename }}")),
        agent(ask("a", "{{ c_real_password }}"), parameters=[parameter("c", "credential_id")]),
        agent(ask("a", json_schema={"type": "{{ t }}"}), parameters=[parameter("t")]),
        agent(block("goto_url", "a", url="site"), parameters=[parameter("site")]),
        agent(block("validation", "a", complete_criterion="x", without_page_information=True)),
        agent(proxy_location="RESIDENTIAL", persist_browser_session=False, extra_http_headers={}),
        agent(ask("a", model=None, llm_key="", max_retries=0, url=None), webhook_callback_url=""),
        agent(nested(10)),
    ],
)
def test_saves_without_a_word(source):
    assert said(saved(source).warnings) == []


def test_unknown_keys_save_with_a_warning():
    checked = saved(
        agent(
            ask("a", "{{ x | default(1) }}", colour="red", url="https://a.test"),
            block("task_v2", "b", prompt="x", totp_identifier="me"),
            block("human_interaction", "c", recipients=["a@a.test"]),
            folder_id="fld_1",
            owner="me",
        )
    )
    assert {warning.place.rpartition(".")[2] for warning in checked.warnings} == {
        *("prompt", "colour", "url", "owner")
    }
    assert checked.agent.workflow_definition.blocks[0] == ask("a", "{{ x | default(1) }}")
    assert checked.extras == {"folder_id": "fld_1", "owner": "me"}


def test_the_shape_of_a_reply_is_read_as_the_file_that_it_came_from():
    stamps = {"workflow_id": "w_1", "created_at": "2025-01-01", "modified_at": "2025-01-01"}
    output = {"parameter_type": "output", "key": "a_output", "output_parameter_id": "o", **stamps}
    rows = parameter("rows", "json", workflow_parameter_id="p", **stamps)
    inner = ask("a", output_parameter=output, parameters=[rows], disable_cache=False)
    reply = agent(
        block("for_loop", "l", loop_over=rows, loop_blocks=[inner]),
        parameters=[rows, output, {"parameter_type": "context", "key": "id", "source": rows}],
        version=3,
        organization_id="o_1",
        **stamps,
    )
    inner = ask("a", parameter_keys=["rows"])
    written = agent(
        block("for_loop", "l", loop_over_parameter_key="rows", loop_blocks=[inner]),
        parameters=[parameter("rows", "json"), context("id", "rows")],
    )
    assert (saved(reply).agent, saved(reply).warnings) == (saved(written).agent, [])


def test_yaml_keeps_what_was_written():
    checked = saved(
        "\ufeff"
        + as_yaml(
            """\
    - &call
      block_type: http_request
      label: no
      url: https://a.test
      continue_on_failure: yes
      headers: {X-Version: 1.10, on: true}
      body: {day: 2024-01-31, at: 12:30, zip: 01234, country: NO, n: -1.5, id: 1e5, none: ~}
    - {<<: *call, label: on}
""",
            "[{key: v, workflow_parameter_type: string, default_value: 1.10}]",
        ).replace("\n", "\r\n")
    )
    first, second = checked.agent.workflow_definition.blocks
    assert (first["label"], first["continue_on_failure"]) == ("no", True)
    assert first["headers"] == {"X-Version": "1.10", "on": "true"}
    assert list(first["body"].values()) == ["2024-01-31", "12:30", "01234", "NO", -1.5, "1e5", None]
    assert second == first | {"label": "on"}
    assert checked.agent.workflow_definition.parameters[0].default_value == "1.10"


def test_an_import_repairs_names_and_what_refers_to_them():
    def source(key, first, second, output):
        return agent(
            ask(first, f"my-key {{{{ {key} ~ 'my-key' ~ 2 }}}}", next_block_label=second),
            each(second, ask("get_rows", parameter_keys=[key]), over=f"{first}_output.rows"),
            ask("z", f"{{% if {output} %}}x{{% endif %}}"),
            parameters=[parameter(key)],
        )

    checked = saved(yaml.safe_dump(source("my-key", "get rows", "2", "2_output")))
    assert checked.agent == saved(source("my_key", "get_rows_", "_2", "_2_output")).agent
    assert len(checked.warnings) == 3


def test_written_urls_are_those_whose_host_no_value_can_choose():
    urls = [
        *(
            "a.test/in",
            "https://me:pw@b.test/x/{{ v }}?key=k",
            "https://c.test:8{{ v }}",
            "{{ v }}",
        ),
        *("https://{{ v }}.no.test", "https://no.test{{ v | safe }}", "https://no.{{ v }}", "v"),
        "{{ v }}?next=https://no.test",
    ]
    checked = saved(
        agent(
            *(block("goto_url", f"u{n}", url=url) for n, url in enumerate(urls)),
            block("task_v2", "t", prompt="See https://d.test/a, not https://no.test{{ v }}."),
            block("code", "c", code="await page.goto('https://e.test')"),
            block("http_request", "h", url="https://f.test", body={"a": "https://no.test"}),
            parameters=[parameter("v", default_value="https://g.test/")],
        )
    )
    assert sorted(checked.written_urls) == [
        *("https://a.test/in", "https://b.test/x/", "https://c.test:8", "https://d.test/a"),
        *("https://e.test", "https://f.test", "https://g.test/"),
    ]


@pytest.mark.parametrize(
    "fields",
    [
        'url: "htp://me:hunter22@a.test"',
        "url: a.test, headers: {Authorization: [hunter22]}",
        "url: a.test, headers: {Authorization: *hunter22}",
        "url: a.test, headers: {Authorization: !hunter22 }",
        'url: a.test, headers: {Authorization: "hunter22}',
        "url: a.test, headers: {Authorization hunter22: x}",
        'url: a.test, headers: {Authorization: "x{% hunter22"}',
        'url: a.test, body: {password: "x{{hunter22}}y{{"}',
        'url: "a.test/?token=x{%hunter22"',
        "url: a.test, headrs: {Authorization: hunter22}",
    ],
)
def test_no_fault_quotes_a_secret(fields):
    checked = check(as_yaml(f"    - {{block_type: http_request, label: a, {fields}}}"))
    assert checked.faults
    assert "hunter22" not in checked.model_dump_json()


def places(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, member in members:
        yield (*path, key)
        if isinstance(member, dict | list):
            yield from places(member, (*path, key))


ODD = [None, "", "a b", "{{", "read", "last", 0, -1.5, True, [], [[]], [None], {}, {"key": {}}]


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.sampled_from(list(places(FULL))), st.sampled_from(ODD), st.booleans())
def test_any_damage_gives_faults_or_an_agent_that_can_run(path, value, as_text):
    parent = damaged = copy.deepcopy(FULL)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    checked = check(json.dumps(damaged) if as_text else damaged)
    assert bool(checked.faults) != bool(checked.agent)
    if checked.agent:
        stored = Agent.model_validate_json(checked.agent.model_dump_json())
        assert len(Program(stored.workflow_definition).blocks) == 8


def test_the_json_schema_tells_good_files_from_bad():
    jsonschema.Draft202012Validator.check_schema(json_schema())
    validator = jsonschema.Draft202012Validator(json_schema())
    for good in (FULL, agent(ask("a", continue_on_failure=None, model=None))):
        validator.validate(good)
    [error] = validator.iter_errors(agent(each("l", block("wait", "w", wait_sec=-1))))
    assert error.json_path.endswith("blocks[0].loop_blocks[0].wait_sec")
    assert not validator.is_valid(agent(block("wiat", "w")))


def test_the_page_of_blocks_is_up_to_date():
    assert (ROOT / "docs/blocks.md").read_text() == reference.page(), "Run `make docs`."
    for kind in BLOCKS.values():
        fields = kind.model_fields
        assert [name for name in fields if not fields[name].description] == ["block_type"]
