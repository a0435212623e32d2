"""What a provider receives, and what is recorded of its reply."""

import asyncio
import base64
import logging

import pytest
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from sqlalchemy import update

from gofer_common.contracts.llm import Part
from gofer_common.errors import InvalidError, ModelError, NotFoundError, SupersededError
from gofer_common.tables import Run, now
from gofer_llm.messages import NO_PICTURE
from tests.llm.provider import CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Fail, Hang, Say
from tests.support.scratch import add_org, add_run

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
PICTURE = base64.b64encode(PNG).decode()


async def with_picture(rig, org_id=None, filename="page.png"):
    org_id = org_id or rig.run.org_id
    artifact = await rig.platform.store.put(org_id, None, "screenshot_llm", filename, PNG)
    await rig.platform.db.add(artifact)
    return Part(role="user", text="Look.", image_id=artifact.id)


@pytest.mark.parametrize("name", ["local-model", "some-lab/model-7b", "claude-sonnet-5-5"])
async def test_a_bare_name_with_an_address_is_an_openai_compatible_server(rig, name):
    await rig.configure(GOFER_MODEL=name, GOFER_MODEL_BASE_URL=f"{rig.provider.url}/v1")
    rig.provider.script = [Say('{"ü": 1}')]
    completion = await rig.ask(
        Part(role="system", text="Reply in JSON.", stable=True), Part(role="user", text="Hi")
    )
    assert (completion.text, completion.model, completion.cut_off) == ('{"ü": 1}', name, False)
    [request] = rig.provider.received
    assert request.path == "/v1/chat/completions"
    assert request.body == {
        "model": name,
        "messages": [
            {"role": "system", "content": "Reply in JSON."},
            {"role": "user", "content": "Hi"},
        ],
        "response_format": {"type": "json_object"},
    }


async def test_usage_and_cost_go_to_a_row_and_a_span(rig, model):
    spans = InMemorySpanExporter()
    rig.platform.telemetry._provider.add_span_processor(SimpleSpanProcessor(spans))
    await rig.ask()
    import litellm

    price = litellm.model_cost[model.partition("/")[2]]
    cost = (
        (INPUT_TOKENS - CACHED_TOKENS) * price["input_cost_per_token"]
        + CACHED_TOKENS * price["cache_read_input_token_cost"]
        + OUTPUT_TOKENS * price["output_cost_per_token"]
    )
    [row] = await rig.rows()
    assert (row.model, row.purpose, row.cost_usd) == (model, "step", pytest.approx(cost))
    tokens = (row.input_tokens, row.cached_input_tokens, row.output_tokens)
    assert tokens == (INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS)
    [span] = spans.get_finished_spans()
    assert span.attributes["gen_ai.usage.input_tokens"] == INPUT_TOKENS
    assert span.attributes["gofer.cost_usd"] == row.cost_usd


async def test_an_unlisted_model_has_no_cost(rig):
    await rig.ask()
    assert [row.cost_usd for row in await rig.rows()] == [None]


async def test_odd_replies_reach_the_caller(rig, model):
    rig.provider.script = [Say('{"a', cut_off=True), Say(None), Say("half \ud83d")]
    replies = [await rig.ask() for _ in range(3)]
    expected = [('{"a', True), ("", False), ("half ?", False)]
    assert [(reply.text, reply.cut_off) for reply in replies] == expected
    assert not any(request.body.get("stream") for request in rig.provider.received)


async def test_only_claude_gets_cache_marks_and_at_most_four(rig, model):
    system = Part(role="system", text="Rules.", stable=True)
    await rig.ask(system, Part(role="user", text="Page."))
    await rig.ask(system, *[Part(role="user", text=f"{n}", stable=True) for n in range(5)])
    first, second = rig.provider.received
    if model.startswith("anthropic/"):
        assert first.body["system"][0]["cache_control"] == {"type": "ephemeral"}
        assert [request.text.count("cache_control") for request in (first, second)] == [1, 4]
    else:
        assert "cache_control" not in first.text + second.text


async def test_json_mode_is_asked_for_until_a_server_rejects_it(rig):
    rig.provider.script = [Say(), Fail(400, "'response_format.type' must be 'text'"), Say()]
    await rig.ask(json_object=False)
    await rig.ask()
    await rig.ask()
    asked = ["response_format" in request.body for request in rig.provider.received]
    assert asked == [False, True, False, False]


async def test_turns_are_joined_for_a_server_that_wants_them_to_alternate(rig):
    rig.provider.script = [Fail(400, "Conversation roles must alternate user/assistant"), Say()]
    for _ in range(2):
        await rig.ask(Part(role="user", text="Task."), Part(role="user", text="Page."))
    assert [len(request.body["messages"]) for request in rig.provider.received] == [2, 1, 1]
    [joined] = rig.provider.received[-1].body["messages"]
    assert [block["text"] for block in joined["content"]] == ["Task.", "Page."]


async def test_a_picture_is_read_from_the_store(rig, model):
    await rig.ask(await with_picture(rig))
    assert PICTURE in rig.provider.received[0].text


async def test_only_the_organizations_own_pictures_are_sent(rig):
    with pytest.raises(NotFoundError, match="no picture"):
        await rig.ask(await with_picture(rig, org_id=await add_org(rig.platform)))
    with pytest.raises(InvalidError, match=r"a\.pdf can't be shown"):
        await rig.ask(await with_picture(rig, filename="a.pdf"))
    assert rig.provider.received == []


async def test_a_model_with_no_vision_gets_a_note(rig):
    await rig.configure(GOFER_MODEL="deepseek/deepseek-v4-pro")
    await rig.ask(await with_picture(rig))
    [request] = rig.provider.received
    assert request.body["messages"][0]["content"] == f"Look.\n{NO_PICTURE}"


@pytest.mark.parametrize(
    "rejection", [Fail(400, "content must be a string"), Fail(500, "image input is not supported")]
)
async def test_a_server_that_rejects_pictures_is_asked_again_with_a_note(rig, rejection):
    rig.provider.script = [rejection, Say()]
    await rig.ask(await with_picture(rig))
    sent = [(PICTURE in r.text, NO_PICTURE in r.text) for r in rig.provider.received]
    assert sent == [(True, False), (False, True)]


@pytest.mark.parametrize("column", ["cancel_requested_at", "finished_at"])
async def test_a_call_stops_with_its_run(rig, model, column):
    rig.provider.script = [Hang()]
    asking = asyncio.create_task(rig.ask())
    assert await asyncio.to_thread(rig.provider.arrived.wait, 60)
    await rig.platform.db.execute(update(Run).where(Run.id == rig.run.id).values({column: now()}))
    with pytest.raises(SupersededError):
        await asking
    assert await asyncio.to_thread(rig.provider.hung_up.wait, 30)
    with pytest.raises(SupersededError):
        await rig.ask()
    assert len(rig.provider.received) == 1


async def test_a_call_cant_be_billed_to_another_organizations_run(rig):
    other = await add_run(rig.platform)
    with pytest.raises(NotFoundError, match="no run"):
        await rig.ask(run=other.model_copy(update={"org_id": rig.run.org_id}))
    assert rig.provider.received == []


async def test_no_prompt_reply_or_key_is_logged_or_printed(rig, model, caplog, capfd, recwarn):
    caplog.set_level(logging.DEBUG)
    await rig.configure(GOFER_MODEL_API_KEY="confidential-key")
    rig.provider.script = [Say("confidential reply"), Fail(400, "bad confidential prompt")]
    await rig.ask(Part(role="user", text="confidential prompt"))
    with pytest.raises(ModelError):
        await rig.ask(Part(role="user", text="confidential prompt"))
    assert "confidential" not in caplog.text + "".join(str(w.message) for w in recwarn)
    assert capfd.readouterr() == ("", "")
