"""A loopback provider that speaks OpenAI's and Anthropic's wire formats."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from select import select

INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 800, 50


@dataclass
class Received:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return json.dumps(vars(self))


@dataclass
class Say:
    text: str | None = "{}"
    cut_off: bool = False


@dataclass
class Fail:
    status: int
    message: str = "No."
    headers: dict = field(default_factory=lambda: {"retry-after": "0"})


@dataclass
class Raw:
    body: str


class Hang:
    """Never answers."""


class Provider:
    """Gives the replies in `script` in turn, and then the last one for good."""

    def __init__(self):
        self.script = [Say()]
        self.received = []
        self.arrived = threading.Event()
        self.hung_up = threading.Event()
        provider = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                provider._answer(self)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, http):
        body = json.loads(http.rfile.read(int(http.headers["content-length"])))
        reply = self.script[min(len(self.received), len(self.script) - 1)]
        headers = {name.lower(): value for name, value in http.headers.items()}
        self.received.append(Received(http.path, headers, body))
        self.arrived.set()
        if isinstance(reply, Hang):
            if select([http.connection], [], [], 60)[0]:
                self.hung_up.set()
            return
        status, headers = (reply.status, reply.headers) if isinstance(reply, Fail) else (200, {})
        wire = _anthropic if http.path.endswith("/messages") else _openai
        model = body.get("model")
        payload = reply.body if isinstance(reply, Raw) else json.dumps(wire(reply, model))
        http.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            http.send_header(name, value)
        http.end_headers()
        http.wfile.write(payload.encode())


def _openai(reply, model):
    if isinstance(reply, Fail):
        return {"error": {"message": reply.message, "type": "error"}}
    message = {"role": "assistant", "content": reply.text}
    finish_reason = "length" if reply.cut_off else "stop"
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _anthropic(reply, model):
    if isinstance(reply, Fail):
        return {"type": "error", "error": {"type": "error", "message": reply.message}}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": reply.text}] if reply.text else [],
        "stop_reason": "max_tokens" if reply.cut_off else "end_turn",
        "usage": {
            "input_tokens": INPUT_TOKENS - CACHED_TOKENS,
            "cache_read_input_tokens": CACHED_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
        },
    }
