"""MiniWoB++: each episode has a loopback server of its own, which hears the page's reward."""

import json
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

from gofer_cli.client import documents
from gofer_cli.eval.suite import Case, Ended, Suite, Verdict
from gofer_cli.failure import Failure, Invalid
from gofer_cli.stack.ports import HOST

GOAL = (
    "Do what the instruction at the top of the page says. You have one try: the page will say "
    "that your answer was submitted, but not whether it was right."
)
_METHOD = (
    "One episode a task, with the episode timer lifted. A task passes if its page's raw reward is "
    'above 0. The agent never sees the reward, so "completed" is false if no answer was '
    "submitted, and a submitted answer that earned nothing is a wrong answer."
)
_PAGE = "/miniwob/task.html"  # a task's name would be a hint


def suite(task_list: Path, seed: int | None) -> Suite:
    spec = find_spec("miniwob")  # not imported: only its pages are needed
    if not (spec and spec.origin):
        raise Failure("MiniWoB++ is not installed. Install Gofer's extra `miniwob`.")
    root = Path(spec.origin).with_name("html")
    names = documents.read_text(task_list, "The task list").lower().replace(",", " ").split()
    known = {page.stem for page in (root / "miniwob").glob("*.html")}
    if unknown := [name for name in names if name not in known]:
        raise Invalid(f"{task_list}: MiniWoB++ has no task {', '.join(unknown[:10])[:300]}.")
    if not names:
        raise Invalid(f"The task list {task_list} is empty.")
    tasks = {name: partial(_case, root, name, seed) for name in names}
    return Suite("MiniWoB++", _METHOD, tasks)


@contextmanager
def _case(root: Path, name: str, seed: int | None) -> Iterator[Case]:
    with _Episode(root, name, secrets.randbelow(2**31) if seed is None else seed) as episode:
        threading.Thread(target=episode.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield Case(GOAL, f"http://{HOST}:{episode.server_port}{_PAGE}", episode.verdict)
        finally:
            episode.shutdown()


class _Episode(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, root: Path, name: str, seed: int) -> None:
        super().__init__((HOST, 0), partial(_Handler, directory=str(root)))
        self.page = (root / "miniwob" / f"{name}.html").read_bytes()
        harness = Path(__file__).with_name("episode.js").read_bytes()
        self.core = (root / "core/core.js").read_bytes() + b"\nconst SEED = %d;" % seed + harness
        self.seed = seed
        self.instruction: str | None = None  # once the episode has begun
        self.reward: float | None = None

    def verdict(self, _: Ended) -> Verdict:
        problem = f"Seed {self.seed}: {self.instruction or '(the episode did not begin)'}"
        if self.reward is None:
            return Verdict(passed=False, reason=f"No answer was submitted. {problem}", reward=0)
        reason = f"Raw reward {self.reward:.3g}. {problem}"
        return Verdict(passed=self.reward > 0, reason=reason, reward=self.reward, accepted=True)


class _Handler(SimpleHTTPRequestHandler):
    server: _Episode

    def do_GET(self) -> None:
        episode = self.server
        path, _, query = self.path.partition("?")
        if path == "/begin":
            episode.instruction = episode.instruction or unquote(query)
            self._send(b"")
        elif path == _PAGE and episode.reward is not None:
            self._send(b"<p>Your answer was submitted.")
        elif path == _PAGE and episode.instruction is not None:
            self._send(b"<p>The page was left before an answer was given. There is no second try.")
        elif path == _PAGE:
            self._send(episode.page)
        elif path == "/core/core.js":
            self._send(episode.core, "text/javascript")
        elif path.endswith((".html", "/")):
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            super().do_GET()

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/end" and self.server.reward is None:
            self.server.reward = float(json.loads(body or "0") or 0)  # NaN arrives as null
        self._send(b"")

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for results."""

    def _send(self, body: bytes, kind: str = "text/html") -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
