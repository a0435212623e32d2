import asyncio
import uuid

import pytest

from gofer_common import bus
from gofer_common.bus import MAX_MESSAGE_BYTES, Message, Method, Request
from gofer_common.errors import InvalidError, RefusedError, UnavailableError
from gofer_common.platform import connect
from gofer_common.telemetry import traceparent


class Ask(Request):
    org_id: str = "o_1"
    text: str = ""


class Said(Message):
    text: str


@pytest.fixture
def method():
    return Method(f"test{uuid.uuid4().hex}", "say", Ask, Said)


def saying(text):
    async def handler(_):
        return Said(text=text)

    return handler


def raising(error):
    async def handler(_):
        raise error

    return handler


async def test_requests_are_handled_at_the_same_time(platform, method):
    everyone = asyncio.Barrier(20)

    async def echo(request):
        await everyone.wait()
        return Said(text=request.text)

    await platform.bus.serve(method, echo)
    texts = [f"ü{number}" for number in range(20)]
    replies = await asyncio.gather(*(platform.bus.call(method, Ask(text=t)) for t in texts))
    assert [reply.text for reply in replies] == texts


async def test_an_owner_gets_its_own_requests_until_it_leaves(platform, method):
    leave = await platform.bus.serve(method, saying("first"), owner="w1")
    await platform.bus.serve(method, saying("second"), owner="w2")
    assert (await platform.bus.call(method, Ask(), owner="w1")).text == "first"
    await leave()
    with pytest.raises(UnavailableError, match="is taking requests"):
        await platform.bus.call(method, Ask(), owner="w1")
    assert (await platform.bus.call(method, Ask(), owner="w2")).text == "second"


@pytest.mark.parametrize("words", ["Nein.\r\nü", "x" * 2 * MAX_MESSAGE_BYTES], ids=len)
async def test_an_error_keeps_its_type_and_words(platform, method, words):
    await platform.bus.serve(method, raising(RefusedError(words)))
    with pytest.raises(RefusedError) as error:
        await platform.bus.call(method, Ask())
    assert str(error.value)[:1000] == words[:1000]


async def test_an_unexpected_errors_words_reach_neither_caller_nor_log(platform, method, caplog):
    await platform.bus.serve(method, raising(KeyError("hunter2")))
    with pytest.raises(UnavailableError, match="KeyError") as error:
        await platform.bus.call(method, Ask())
    assert "KeyError" in caplog.text
    assert "hunter2" not in str(error.value) + caplog.text


async def test_a_message_past_the_limit_is_refused_in_either_direction(platform, method):
    await platform.bus.serve(method, saying("x" * MAX_MESSAGE_BYTES))
    with pytest.raises(InvalidError, match=r"The request .* the limit is 1,000,000"):
        await platform.bus.call(method, Ask(text="x" * MAX_MESSAGE_BYTES))
    with pytest.raises(InvalidError, match=r"The reply .* the limit is 1,000,000"):
        await platform.bus.call(method, Ask(text="x" * (MAX_MESSAGE_BYTES - 100)))


async def test_a_caller_hears_of_a_silent_or_stopping_service(platform, method, monkeypatch):
    monkeypatch.setattr(bus, "_DRAIN_S", 0.1)
    arrived = asyncio.Queue()

    async def hang(request):
        arrived.put_nowait(request)
        await asyncio.Event().wait()

    async with connect(platform.settings, "other") as other:
        await other.bus.serve(method, hang)
        with pytest.raises(UnavailableError, match="is silent"):
            await platform.bus.call(method, Ask(), timeout_s=0.05)
        waiting = asyncio.create_task(platform.bus.call(method, Ask()))
        await arrived.get(), await arrived.get()
    with pytest.raises(UnavailableError, match="stopped"):
        await waiting


async def test_a_caller_waits_only_while_the_handler_says_that_it_works(
    platform, method, monkeypatch
):
    async def slow(request):
        await asyncio.sleep(1.5)
        return Said(text="done")

    await platform.bus.serve(method, slow)
    monkeypatch.setattr(bus, "_SILENCE_S", 1)
    with pytest.raises(UnavailableError, match="is silent"):
        await platform.bus.call(method, Ask())
    monkeypatch.setattr(bus, "_WORKING_S", 0.05)
    assert await platform.bus.call(method, Ask()) == Said(text="done")


async def test_the_handler_continues_the_callers_trace(platform, method):
    async def tell_trace(_):
        return Said(text=traceparent())

    await platform.bus.serve(method, tell_trace)
    with platform.telemetry.span("caller") as span:
        reply = await platform.bus.call(method, Ask())
    assert f"{span.get_span_context().trace_id:032x}" in reply.text
