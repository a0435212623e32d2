# Generated from gofer/aio/transport.py by `make sdk`. Do not edit.
"""HTTP to one Gofer: retries, pages, and every failure as a GoferError."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from typing import Any, Self, TypeVar

import httpx

from gofer import wire
from gofer.errors import GoferError, InvalidError, UnreachableError
from gofer.models.base import Model

M = TypeVar("M", bound=Model)

TIMEOUT_S = 60  # an idle event stream sends a keep-alive every 15 s
RETRIES = 3
_PAGE_SIZE = 100


class Transport:
    def __init__(
        self,
        base_url: str,
        prefix: str,
        key: tuple[str, str],
        timeout_s: float,
        retries: int,
        http: httpx.Client | None,
    ) -> None:
        try:
            url = httpx.URL(base_url)
        except httpx.InvalidURL as error:
            raise GoferError(f"{base_url!r} is not a valid address: {error}") from None
        if url.scheme not in ("http", "https"):
            raise GoferError(f"{base_url!r} must start with http:// or https://.")
        if not (key[1].strip().isascii() and key[1].strip().isprintable()):
            raise GoferError("The key holds characters that no key has. Copy it again.")
        self.base_url, self.timeout_s = base_url, timeout_s
        self.headers = {key[0]: key[1].strip()}
        self._root, self._retries = base_url + prefix, retries
        self._borrowed = http is not None
        self._http = http or httpx.Client(
            trust_env=not wire.is_loopback(url.host),  # a proxy can't reach this machine's loopback
            verify=url.scheme == "https",  # certificates are slow to load, and http needs none
            limits=httpx.Limits(max_connections=None),  # each wait holds one
        )

    def close(self) -> None:
        if not self._borrowed:
            self._http.close()

    @contextmanager
    def stream(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        response = self._send(method, path, whole=False, **options)
        try:
            with closing(response):
                yield response
        except httpx.HTTPError as error:
            raise self._unreachable(error) from error

    def request(self, method: str, path: str, **options: Any) -> Any:
        """The reply's JSON. `options` are httpx's, and `retries`."""
        response = self._send(method, path, whole=True, **options)
        try:
            return json.loads(response.content) if response.content else None
        except ValueError:
            raise GoferError(f"{self.base_url} did not answer with JSON. Is it Gofer?") from None

    def each(self, model: type[M], path: str, **filters: Any) -> Iterator[M]:
        """The items of a list, a page at a time. The first field of `model` is its id."""
        id_field, seen = next(iter(model.model_fields)), set()
        for page in count(1):
            params = {"page": page, "page_size": _PAGE_SIZE, **filters}
            items = self.request("GET", path, params=params)
            for item in items:
                if item[id_field] not in seen:  # a new item pushes older ones onto the next page
                    seen.add(item[id_field])
                    yield model(**item)
            if len(items) < _PAGE_SIZE:
                return

    def every(self, model: type[M], path: str, **filters: Any) -> list[M]:
        return list(self.each(model, path, **filters))

    def _send(
        self, method: str, path: str, whole: bool, retries: int | None = None, **options: Any
    ) -> httpx.Response:
        options["headers"] = self.headers | options.get("headers", {})
        options.setdefault("timeout", self.timeout_s)
        try:
            request = self._http.build_request(method, self._root + path, **wire.encoded(options))
        except UnicodeEncodeError:
            raise InvalidError("The request holds text that is not valid Unicode.", 422) from None
        for retried in range(self._retries if retries is None else retries):
            try:
                return self._send_once(request, whole)
            except GoferError as error:
                if (pause_s := wire.pause_s(error, request, retried)) is None:
                    raise
            time.sleep(pause_s)
        return self._send_once(request, whole)

    def _send_once(self, request: httpx.Request, whole: bool) -> httpx.Response:
        try:
            response = self._http.send(request, stream=not whole, follow_redirects=False)
            if response.is_success:
                return response
            response.read()
        except httpx.HTTPError as error:
            raise self._unreachable(error) from error
        raise wire.error_of(response)

    def _unreachable(self, error: httpx.HTTPError) -> UnreachableError:
        cause = str(error) or type(error).__name__
        return UnreachableError(f"Gofer at {self.base_url} doesn't answer: {cause}")


class Resource:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport


class Connection(Resource):
    @property
    def base_url(self) -> str:
        return self._transport.base_url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def request(self, method: str, path: str, json: Any = None, **params: Any) -> Any:
        """Any route's JSON, with this client's key, retries and errors. Leave out the prefix."""
        return self._transport.request(method, path, json=json, params=params)
