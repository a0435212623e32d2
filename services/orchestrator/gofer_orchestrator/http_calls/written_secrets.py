"""Finds the secrets that an author wrote into a request, by the names that they stand under."""

import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, unquote_plus

from gofer_common import sealed
from gofer_orchestrator import templates

Conceal = Callable[[str, str], str]  # from a secret's name and value to its placeholder

_SECRET_NAME = re.compile(
    r"(authorization|cookie|(api|access|auth|private|subscription)keys?|pwd)$"
    r"|(secret|passw(or)?d|passphrase|token)(?!s?(type|count|limit|id|ur[li]|name|iz|ary))"
)
_MAYBE_SECRET_NAME = re.compile(r"keys?$")
# A secret is replaced wherever a response repeats it, so ordinary data must not pass for one.
_COUNT_NAME = re.compile(r"tokens$")
_PLAIN_WORDS = re.compile(r"[A-Za-z_ ]{0,15}|\d{1,7}")
_SCHEME = re.compile(r"\s*(?:(?:bearer|basic|token|bot|apikey|api-key) +)?", re.I)
_TAG = r"\{[{%#](?:[^{}]|\{[^{}]*\})*\}\}?"
_TAG_OR_TOKEN = re.compile(rf"{_TAG}|{sealed.PLACEHOLDER.pattern}|(?P<token>[\w.+/~-]{{8,}})")
_PAIR = re.compile(rf"{_TAG}|(?<![^?&])(?P<name>[^?&=#{{]+)=(?P<value>(?:{_TAG}|[^&#])*)")
_USER = re.compile(r"\s*(?:\w+://)?(?P<user>[^/?#:@]*)(?::(?P<password>[^/?#]*))?@")
_JSON_PAIR = re.compile(rf'"(?P<name>[\w .$\[\]-]+)"\s*:\s*"(?P<value>(?:{_TAG}|[^"\\]|\\.)*+)"')
_JSON_TEXT = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_JSON_LIST = re.compile(rf'"(?P<name>[\w .$\[\]-]+)"\s*:\s*\[(?:[\s,]*+{_JSON_TEXT.pattern})++')
_JSON_PIN = re.compile(r'"(?P<name>[^"]*passw(?:or)?d)"\s*:\s*(?P<value>-?\d++)(?![.e])', re.I)


def is_secret(name: str, value: str) -> bool:
    letters = re.sub(r"[^a-z]", "", name.lower())
    if _SECRET_NAME.search(letters) and not _COUNT_NAME.search(letters):
        return True
    maybe = _MAYBE_SECRET_NAME.search(letters) or _COUNT_NAME.search(letters)
    return bool(maybe) and not _PLAIN_WORDS.fullmatch(value)


def _hidden(name: str, text: str, conceal: Conceal, decode: Callable[[str], str] = str) -> str:
    if not is_secret(name, text):
        return text
    if templates.is_template(text) or sealed.PLACEHOLDER.search(text):
        # Of the author's own text around a value, only what looks like a token is one.
        return _TAG_OR_TOKEN.sub(
            lambda found: (
                conceal(name, decode(found[0]))
                if re.search(r"\d", found["token"] or "")
                else found[0]
            ),
            text,
        )
    return conceal(name, decode(text)) if text.strip() else text


def in_headers(headers: dict[str, str], conceal: Conceal) -> dict[str, str]:
    def hidden(name: str, value: str) -> str:
        scheme = _SCHEME.match(value)
        assert scheme
        return scheme[0] + _hidden(name, value[scheme.end() :].strip(), conceal)

    return {k: hidden(k, v) if is_secret(k, v) else v for k, v in headers.items()}


def in_url(url: str, conceal: Conceal) -> str:
    if (user := _USER.match(url)) and not sealed.PLACEHOLDER.search(user[0]):
        part = "password" if user["password"] else "user"  # a name alone is a token
        secret = _hidden("password", user[part], conceal, unquote)
        url = url[: user.start(part)] + secret + url[user.end(part) :]
    return _in_pairs(url, _PAIR, conceal, unquote_plus)


def in_body(body: Any, conceal: Conceal) -> Any:
    if not isinstance(body, str):
        return _in_json("", body, conceal)
    if re.match(r"[\w.%\[\]-]+=", body):
        return _in_pairs(body.rstrip(), _PAIR, conceal, unquote_plus)
    if body.startswith("{{"):  # it is sent as text, so a placeholder may stand without quotes
        body = _in_pairs(body, _JSON_PIN, conceal, str)
    body = _JSON_LIST.sub(lambda found: _in_list(found, conceal), body)
    return _in_pairs(body, _JSON_PAIR, conceal, _json_unescaped)


def _in_list(found: re.Match[str], conceal: Conceal) -> str:
    name, members = found["name"], found.string[found.end("name") + 1 : found.end()]
    return f'"{name}"' + _JSON_TEXT.sub(
        lambda text: f'"{_hidden(name, text[1], conceal, _json_unescaped)}"', members
    )


def _json_unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"'))
    except ValueError:  # the body is then no JSON, and is sent as the text that it is
        return text


def _in_pairs(
    text: str, pairs: re.Pattern[str], conceal: Conceal, decode: Callable[[str], str]
) -> str:
    def hidden(pair: re.Match[str]) -> str:
        if not pair["name"]:
            return pair[0]
        secret = _hidden(pair["name"], pair["value"], conceal, decode)
        return (
            text[pair.start() : pair.start("value")] + secret + text[pair.end("value") : pair.end()]
        )

    return pairs.sub(hidden, text)


def _in_json(name: str, value: Any, conceal: Conceal) -> Any:
    if isinstance(value, dict):
        return {key: _in_json(key, member, conceal) for key, member in value.items()}
    if isinstance(value, list):
        return [_in_json(name, member, conceal) for member in value]
    if type(value) is int and re.search(r"passw(or)?d$", name, re.I):  # YAML's `password: 123456`
        return conceal(name, str(value))
    return _hidden(name, value, conceal) if isinstance(value, str) else value
