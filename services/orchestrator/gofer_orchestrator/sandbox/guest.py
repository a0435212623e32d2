"""Runs inside the sandbox, with the standard library alone, and talks JSON lines to the host.

Nothing here is trusted: the worker checks each page call again.
"""

from __future__ import annotations

import builtins
import io
import json
import os
import re
import resource
import sys

TYPE_CHECKING = False  # importing `typing` would take longer than most code runs
if TYPE_CHECKING:
    from typing import Any

FILENAME = "<code>"
_TOP_LEVEL_AWAIT = 0x2000
_PRINTED_CHARS = 4000


class Host:
    def __init__(self) -> None:
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self.downloads: list[str] = []
        self.api: dict[str, list[str]] = {}
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)

    def receive(self) -> Any:
        return json.loads(self._in.readline() or os._exit(0))

    def send(self, message: object) -> None:
        self._out.write(json.dumps(message, default=as_json).encode() + b"\n")
        self._out.flush()

    def call(self, chain: list[dict[str, Any]]) -> Any:
        self.send({"call": chain})
        reply = self.receive()
        self.downloads += reply["downloads"]
        if error := reply["error"]:
            raise (TimeoutError if error.startswith("Timeout") else RuntimeError)(error)
        return reply["value"]


class Output(dict[str, "Any"]):
    """A block's output, whose data can be reached directly or under `extracted_information`.

    A field of the data wins over the block's own field of that name, such as `status`.
    """

    def __getitem__(self, key: str) -> Any:
        data = super().get("extracted_information", self)
        if data is not self and isinstance(data, dict) and key in data:
            return data[key]
        if key in ("output", "extracted_information") and not super().__contains__(key):
            return data
        return super().__getitem__(key)

    def __contains__(self, key: object) -> bool:
        data = super().get("extracted_information")
        return super().__contains__(key) or (isinstance(data, dict) and key in data)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401 - this is `get`


class Fields(Output):
    """A credential or a block's output. Its fields, and those of its data, are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no field {name!r}") from None


class Code(str):
    """A one-time code's placeholder. Taken apart, its letters would be typed as the code."""

    def __getitem__(self, _: Any = None) -> Any:
        raise TypeError("fill the whole code into its first box: that fills the others too")

    __iter__ = __getitem__


class Credential(Fields):
    async def otp(self) -> str:
        return Code(self["totp"])


class Proxy:
    """The page, or a locator: the calls that lead to it."""

    def __init__(self, host: Host, chain: list[dict[str, Any]]) -> None:
        self._host, self._chain = host, chain

    def __getattr__(self, name: str) -> Any:
        host, chain = self._host, self._chain

        def longer(args: Any = None, kwargs: Any = None) -> list[dict[str, Any]]:
            return [*chain, {"name": name, "args": args, "keywords": kwargs or {}}]

        async def call(*args: Any, **kwargs: Any) -> Any:
            value = host.call(longer(args, kwargs))
            return self.locator(args[0]).first if name == "wait_for_selector" else value

        if name == "url":
            return host.call(longer())
        if name in host.api["properties"]:
            return Proxy(host, longer())
        if name in host.api["finders"]:
            return lambda *args, **kwargs: Proxy(host, longer(args, kwargs))
        if name in host.api["calls"]:
            return call
        raise AttributeError(f"a Code block's page has no {name!r}")

    async def all(self) -> list[Proxy]:
        return [self.nth(index) for index in range(await self.count())]

    async def query_selector_all(self, selector: str) -> list[Proxy]:
        found: list[Proxy] = await self.locator(selector).all()
        return found

    async def query_selector(self, selector: str) -> Proxy | None:
        return next(iter(await self.query_selector_all(selector)), None)

    def expect_download(self, **_: Any) -> Expectation:
        return Expectation(self, download=True)

    def expect_navigation(self, **_: Any) -> Expectation:
        return Expectation(self, download=False)


class Expectation:
    """Each call already waits for its navigation and its download, so this only reports them."""

    def __init__(self, page: Proxy, download: bool) -> None:
        self._page, self._download = page, download
        self._before = len(page._host.downloads)

    async def __aenter__(self) -> Expectation:
        return self

    async def __aexit__(self, error: object, *_: object) -> None:
        for _attempt in range(60):
            if error or not self._download or self._page._host.downloads[self._before :]:
                return
            await self._page.wait_for_timeout(500)
        raise TimeoutError("no download started")

    @property
    async def value(self) -> Download | None:
        names = self._page._host.downloads[self._before :]
        return Download(names[0]) if names else None


class Download:
    def __init__(self, name: str) -> None:
        self.suggested_filename = name

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"a download has no {name!r}: it is already among the run's files")


class Tail(io.TextIOBase):
    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-_PRINTED_CHARS:]
        return len(text)


def as_json(value: Any) -> Any:
    if isinstance(value, Proxy):
        return {"$chain": value._chain}
    if isinstance(value, re.Pattern):
        return {"$regex": value.pattern, "flags": value.flags}
    return as_data(value)


def as_data(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if type(value).__module__ == "datetime" and hasattr(value, "isoformat"):
        return value.isoformat()
    if type(value).__name__ in ("Decimal", "UUID"):
        return str(value)
    raise TypeError(f"a {type(value).__name__} is not JSON")


def outputs(scope: dict[str, Any], only_read: list[str]) -> dict[str, Any]:
    """The variables that the code has set. Modules, functions and other objects are left out."""
    found = {}
    for name, value in scope.items():
        if not name.startswith("_") and name not in only_read:
            try:
                found[name] = json.loads(json.dumps(value, default=as_data))
            except (TypeError, ValueError):
                continue
    return found


def explain(error: BaseException, source: str) -> str:
    """A traceback through the user's lines alone."""
    import traceback

    lines = source.splitlines()
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == FILENAME]
    places = [f"  line {f.lineno}: {lines[(f.lineno or 1) - 1].strip()}" for f in frames[-10:]]
    what = "".join(traceback.format_exception_only(error)).strip()
    if isinstance(error, MemoryError):
        what += ": the code reached its memory limit"
    return "\n".join([what[:2000], *places])


def lay_out(files: dict[str, str]) -> None:
    from pathlib import Path  # slow to import, and most code has no files

    for path, text in files.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text, newline="")
    sys.path.append(str(Path.cwd()))


def main() -> None:
    host = Host()
    host.send({"ready": True})
    job = host.receive()
    host.api = job["api"]
    for name, limit in job["limits"].items():
        resource.setrlimit(getattr(resource, name), (limit, limit))
    given = job.pop("globals")
    for name, placeholders in job["fields"].items():
        given[name] = Credential(placeholders) if placeholders else Fields(given[name])
    given["page"] = Proxy(host, [])
    scope = {"__name__": "__main__", "__builtins__": builtins, **given}
    printed = sys.stdout = sys.stderr = Tail()
    try:
        if job["files"]:
            lay_out(job["files"])
        if waiting := eval(compile(job["code"], FILENAME, "exec", _TOP_LEVEL_AWAIT), scope):
            import asyncio

            asyncio.run(waiting)
        host.send({"output": outputs(scope, job["only_read"]), "printed": printed.text})
    except BaseException as error:
        scope.clear()  # frees memory to report a MemoryError with
        host.send({"error": explain(error, job["code"]), "printed": printed.text})
    os._exit(0)


if __name__ == "__main__":
    main()
