"""What each setting may hold. No error quotes a value that could be a misplaced key."""

import difflib
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError, model_validator

from gofer_common import mail_addresses, mail_servers
from gofer_common.config_names import MODEL_KEY_NAMES, NAMES, SECRET_NAMES, URL_NAMES
from gofer_common.errors import InvalidError
from gofer_common.places import origin

MAX_CHARACTERS = 100_000
MAX_TIMEOUT_S = 24 * 3600
_WORD = re.compile(r"[!-~]+")


def _model_name(text: str) -> str:
    if not _WORD.fullmatch(text) or "://" in text:
        raise ValueError("must be a LiteLLM model name, such as anthropic/claude-sonnet-5-5")
    return text


def _base_url(text: str) -> str:
    if not (_WORD.fullmatch(text) and origin(text)):
        raise ValueError("must be an http:// or https:// address, such as http://localhost:8080/v1")
    if "@" in urlsplit(text).netloc:
        raise ValueError("must hold no user name or password; set GOFER_MODEL_API_KEY instead")
    return text


def _key_name(text: str) -> str:
    if text not in MODEL_KEY_NAMES:
        raise ValueError(f"must be the name of a key setting ({', '.join(MODEL_KEY_NAMES)})")
    return text


def _key(text: str) -> None:
    if not _WORD.fullmatch(text):
        raise ValueError("must be one word of printable ASCII; check what was pasted")


def _timeout(text: str) -> None:
    with suppress(ValueError):
        if 0 < float(text) <= MAX_TIMEOUT_S:
            return
    raise ValueError(f"must be a number of seconds above 0, at most {MAX_TIMEOUT_S}")


class RouteEntry(BaseModel, extra="forbid", frozen=True):
    """One model of a route. A plain string gives only its name."""

    model: Annotated[str, AfterValidator(_model_name)]
    base_url: Annotated[str, AfterValidator(_base_url)] | None = None
    key: Annotated[str, AfterValidator(_key_name)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"model": value} if isinstance(value, str) else value


_ROUTES = TypeAdapter(dict[str, Annotated[list[RouteEntry], Field(min_length=1)]])


def parse_routes(text: str) -> dict[str, list[RouteEntry]]:
    try:
        return _ROUTES.validate_json(text)
    except ValidationError as error:
        faults = "; ".join(
            f"{'.'.join(map(str, fault['loc'])) or 'the value'}: "
            + fault["msg"].removeprefix("Value error, ")
            for fault in error.errors()
        )
        example = '{"fast": ["openai/gpt-6-luna"]}'
        raise ValueError(f"must be JSON such as {example} ({faults})") from None


def _allow_hosts(text: str) -> None:
    from gofer_common.egress import parse_allow_hosts  # egress imports `config`

    parse_allow_hosts(text)


def _proxies(text: str) -> None:
    from gofer_common.egress import upstream  # egress imports `config`

    upstream.parse(text)


def _sender(text: str) -> None:
    try:
        mail_addresses.parse_one(text, "it")
    except InvalidError:  # whose message quotes the value
        raise ValueError("must be one email address, such as Gofer <gofer@example.com>") from None


_CHECKS: dict[str, Callable[[str], object]] = {
    "GOFER_MODEL": _model_name,
    "GOFER_MODEL_BASE_URL": _base_url,
    "GOFER_MODEL_TIMEOUT": _timeout,
    "GOFER_MODEL_ROUTES": parse_routes,
    "GOFER_ALLOW_HOSTS": _allow_hosts,
    **dict.fromkeys(URL_NAMES, _base_url),
    **dict.fromkeys(SECRET_NAMES, _key),
    "GOFER_SMTP_URL": mail_servers.from_url,
    "GOFER_SMTP_FROM": _sender,
    "GOFER_PROXIES": _proxies,
}


def check(values: dict[str, str]) -> None:
    """Raise one InvalidError that names every fault. An empty value unsets, so it always passes."""
    if faults := [fault for name, value in values.items() if (fault := _fault(name, value))]:
        raise InvalidError(" ".join(faults))


def _fault(name: str, value: str) -> str | None:
    if name not in NAMES:
        near = difflib.get_close_matches(name[:100].upper(), NAMES, n=1)
        hint = f"Did you mean {near[0]}?" if near else f"The settings are {', '.join(NAMES)}."
        return f"There is no setting {name[:100]!r}. {hint}"
    if len(value) > MAX_CHARACTERS:
        return f"{name} is longer than {MAX_CHARACTERS:,} characters."
    try:
        if value:
            _CHECKS[name](value)
    except ValueError as error:
        return f"{name} {error}."
    except InvalidError as error:
        return str(error)
    return None
