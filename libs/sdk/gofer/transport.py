"""HTTP to one Gofer: finding it, and turning every failure into a GoferError."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from gofer.errors import GoferError
from gofer.models import Fault

_TIMEOUT_S = 60  # an idle event stream sends a keep-alive every 15 s
_PAGE_SIZE = 100


class Transport:
    def __init__(self, base_url: str | None, api_key: str | None) -> None:
        self.base_url, api_key = _find(base_url, api_key)
        try:
            url = httpx.URL(self.base_url)
        except httpx.InvalidURL as error:
            raise GoferError(f"{self.base_url!r} is not a valid address: {error}") from None
        self._client = httpx.Client(
            base_url=f"{self.base_url}/v1",
            headers={b"x-api-key": api_key.strip().encode()},
            timeout=_TIMEOUT_S,
            trust_env=not _is_loopback(url.host),  # a proxy can't reach this machine's loopback
            verify=url.scheme == "https",  # certificates are slow to load, and http needs none
        )

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def stream(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._client.stream(method, path, **options) as response:
                if not response.is_success:
                    response.read()
                    raise GoferError(_message(response), response.status_code, _faults(response))
                yield response
        except httpx.HTTPError as error:
            raise GoferError(f"Gofer at {self.base_url} doesn't answer: {error}") from error
        except UnicodeEncodeError:
            raise GoferError("The request holds text that is not valid Unicode.", 422) from None

    def request(self, method: str, path: str, **options: Any) -> Any:
        with self.stream(method, path, **options) as response:
            body = response.read()
        try:
            return json.loads(body) if body else None
        except ValueError:
            raise GoferError(f"{self.base_url} did not answer with JSON. Is it Gofer?") from None

    def pages(self, path: str, **filters: Any) -> Iterator[Any]:
        """Every item of a list."""
        for page in count(1):
            params = {"page": page, "page_size": _PAGE_SIZE, **filters}
            items = self.request("GET", path, params=params)
            yield from items
            if len(items) < _PAGE_SIZE:
                return


def segment(name: str) -> str:
    """An id, as one part of a path."""
    return quote(name, safe="")


def _find(base_url: str | None, api_key: str | None) -> tuple[str, str]:
    base_url = (base_url or os.environ.get("GOFER_BASE_URL", "")).rstrip("/")
    api_key = api_key or os.environ.get("GOFER_API_KEY")
    if base_url and api_key:
        return base_url, api_key
    file = Path(os.environ.get("GOFER_HOME") or "~/.gofer").expanduser() / "client.json"
    try:
        local = json.loads(file.read_bytes())
        local_url, local_key = local["base_url"], local["api_key"]
    except (OSError, ValueError, KeyError):
        raise GoferError(
            f"No Gofer was found: {file} can't be read. Run `gofer up`, or set GOFER_BASE_URL and "
            "GOFER_API_KEY."
        ) from None
    if base_url not in ("", local_url):  # the local key is never sent to another server
        raise GoferError(f"No API key was given for {base_url}. Set GOFER_API_KEY.")
    return local_url, api_key or local_key


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _faults(response: httpx.Response) -> list[Fault]:
    with suppress(ValueError, LookupError, TypeError):
        return [
            Fault(place=f["place"], line=f["line"], message=f["msg"], suggestion=f["suggestion"])
            for f in response.json()["detail"]
        ]
    return []


def _message(response: httpx.Response) -> str:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        body = response.json()
        detail = body.get("detail") or body["error"]
        if isinstance(detail, str):
            return detail
        return "; ".join(
            f"{'.'.join(map(str, f['loc'][1:] or f['loc']))}: {f['msg']}" for f in detail
        )
    return f"{response.url} answered {response.status_code} {response.reason_phrase}."
