"""Turns curl's options into the fields of an HTTP Request block."""

import base64
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, quote_plus

from gofer_api.curl import options, words
from gofer_api.escaping import as_text, escaped
from gofer_common.downloads import DOWNLOADS
from gofer_common.errors import InvalidError
from gofer_common.http_headers import HEADER_NAME
from gofer_common.places import origin

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_AS_HEADER = {"user-agent": "User-Agent", "referer": "Referer"}
_PASSWORD = re.compile(r"passw(or)?d$", re.I)
_TEMPLATE_START = re.compile(r"\{(?=[{%#])")


def from_command(command: str) -> tuple[dict[str, Any], list[str]]:
    """The block, without a label, and what could not be carried over."""
    request = _Request()
    for name, value in options.read(words.split(command, request.warnings), request.warnings):
        request.take(name, value)
    return request.block(), list(dict.fromkeys(request.warnings))


@dataclass
class _Request:
    warnings: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    urls: list[str] = field(default_factory=list)
    headers: dict[str, tuple[str, str]] = field(default_factory=dict)  # by lower-case name
    data: list[str] = field(default_factory=list)
    form: dict[str, list[str]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)

    def take(self, name: str, value: str) -> None:
        if name == "url":
            self.urls.append(value)
        elif name in options.DATA:
            self.settings[name] = ""
            self._take_data(name, value)
        elif name in ("form", "form-string"):
            self._take_field(value, may_name_file=name == "form")
        elif (name == "header" and value.startswith("@")) or (
            name == "cookie" and "=" not in value
        ):
            self._skip_file(name)
        elif name == "header":
            self._take_header(value)
        elif name == "cookie":
            self._take_header(f"Cookie: {value}")
        else:
            self.settings[name] = value

    def _skip_file(self, option: str) -> None:
        self.warnings.append(f"--{option} names a local file, which was not read. Add its content.")

    def _take_header(self, line: str) -> None:
        name, colon, value = line.partition(":")
        name, value = name.strip() if colon else name.removesuffix(";"), value.strip()
        if not HEADER_NAME.fullmatch(name):
            self.warnings.append("A header with no valid name was left out.")
        elif value or not colon:  # to curl, `Name:` is no header and `Name;` an empty one
            if earlier := self.headers.get(name.lower()):
                value = earlier[1] + ("; " if name.lower() == "cookie" else ", ") + value
            self.headers[name.lower()] = name, value

    def _take_data(self, option: str, value: str) -> None:
        if option == "data-urlencode":
            name, equals, content = value.partition("=")
            if not equals and "@" in value:
                return self._skip_file(option)
            value = f"{name}=" * bool(name and equals) + quote_plus(content if equals else value)
        elif option != "data-raw" and value.startswith("@"):
            return self._skip_file(option)
        return self.data.append(value)

    def _take_field(self, pair: str, may_name_file: bool) -> None:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InvalidError("The value of --form must be name=value.")
        if may_name_file:
            value = re.sub(r";\s*(type|filename)=.*", "", value, flags=re.S)
            if value.startswith("<"):
                return self._skip_file("form")
            if value.startswith("@"):
                self.files[name] = DOWNLOADS + re.split(r"[/\\]", value[1:].strip('"'))[-1]
                return self.warnings.append(
                    f"The field {name[:50]} names a local file, which was not read. In `files` it "
                    "is now the run's file of that name."
                )
            if quoted := re.fullmatch(r'"(.*)"', value, re.S):
                value = re.sub(r'\\([\\"])', r"\1", quoted[1])
        return self.form.setdefault(name, []).append(value)

    def block(self) -> dict[str, Any]:
        given, url = self.settings, self._url()
        has_data, has_form = any(name in given for name in options.DATA), self.form or self.files
        data = ("" if "json" in given else "&").join(self.data)
        if has_data and has_form:
            raise InvalidError("The command has both --data and --form, which curl refuses.")
        body: Any = None
        is_json = False
        if has_data and "get" in given:
            url += ("&" if "?" in url else "?") + data
        elif has_form:
            self.headers["content-type"] = "Content-Type", "multipart/form-data"
            body = {name: all_ if len(all_) > 1 else all_[0] for name, all_ in self.form.items()}
        elif has_data:
            kind = "json" if "json" in given else "x-www-form-urlencoded"
            self._default("Content-Type", f"application/{kind}")
            body, is_json = data, "json" in self.headers["content-type"][1].lower()
        self._add_implied_headers()
        method = given.get("request") or (
            "HEAD" if "head" in given else "GET" if body is None else "POST"
        )
        if method.upper() not in _METHODS:
            raise InvalidError(f"The method {method[:30]} is not one of {', '.join(_METHODS)}.")
        return {
            "block_type": "http_request",
            "method": method.upper(),
            "url": _TEMPLATE_START.sub(lambda found: quote(found[0]), url),
            "headers": {name: as_text(value) for name, value in self.headers.values()},
            "body": _json_body(body) if is_json else as_text(body),
            "files": {name: as_text(file) for name, file in self.files.items()},
            **self._timeout(),
        }

    def _url(self) -> str:
        # The value of an unknown option passes for an address, so one with a scheme comes first.
        url = next((each for each in self.urls if "://" in each), next(iter(self.urls), ""))
        if len(self.urls) > 1:
            self.warnings.append("Only one address was used; other loose words were left out.")
        if "globoff" not in self.settings:
            url = re.sub(r"\\([\[\]{}])", r"\1", url)
        url = (url if "://" in url else f"http://{url}").partition("#")[0]
        if not origin(url):
            raise InvalidError("The command has no http:// or https:// address.")
        return url

    def _default(self, name: str, value: str) -> None:
        self.headers.setdefault(name.lower(), (name, value))

    def _add_implied_headers(self) -> None:
        given = self.settings
        for option in _AS_HEADER.keys() & given.keys():
            self._default(_AS_HEADER[option], given[option])
        if "json" in given:
            self._default("Accept", "application/json")
        if "oauth2-bearer" in given:
            self._default("Authorization", f"Bearer {given['oauth2-bearer']}")
        if login := given.get("user"):
            if ":" not in login:
                login += ":"
                self.warnings.append("--user has no password, so an empty one is sent.")
            self._default("Authorization", f"Basic {base64.b64encode(login.encode()).decode()}")

    def _timeout(self) -> dict[str, float]:
        if (seconds := self.settings.get("max-time")) is None:
            return {}
        with suppress(ValueError):
            if 1 <= float(seconds) <= 300:
                return {"timeout": float(seconds)}
        self.warnings.append("--max-time was left out: a block waits from 1 to 300 seconds.")
        return {}


def _json_body(text: str) -> Any:
    """An object is easier to edit than its text, which is kept if an object would change it."""
    with suppress(ValueError, RecursionError):
        value = json.loads(
            text, parse_float=_same_number, parse_int=_same_number, object_pairs_hook=_same_object
        )
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
        if value and isinstance(value, dict | list) and text.count("[") + text.count("{") < 100:
            return as_text(value)
    if not text.lstrip().startswith(("{", "[")) or text in ("{}", "[]"):
        return as_text(text)
    # The block would parse and rewrite text that starts as JSON does.
    return "{{ '' }}" + escaped(text)


def _same_number(written: str) -> Any:
    number = json.loads(written)
    if repr(number) != written or abs(number) > 2**53:
        raise ValueError(written)
    return number


def _same_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    # In an object, a sealed password is always text.
    has_pin = any(type(v) is int and _PASSWORD.search(name) for name, v in pairs)
    if has_pin or len(members) < len(pairs):
        raise ValueError(members.keys())
    return members
