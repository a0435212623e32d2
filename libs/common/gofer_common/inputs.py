"""An agent's inputs, as people send them. What could be read in two ways is refused."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches

from pydantic import JsonValue

from gofer_common import json_input
from gofer_common.contracts.agent import InputParameter, InputType, Parameter
from gofer_common.errors import InvalidError
from gofer_common.places import origin

_EXACT = 2**53  # beyond it, a float has already lost digits
_INTEGER = re.compile(r"([+-]?[0-9]{1,300})(?:\.00?)?")  # not 1.000, a thousand to many
_FLOAT = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?", re.IGNORECASE)
_BOOLEANS = dict.fromkeys(("true", "yes", "y", "on", "1"), True)
_BOOLEANS |= dict.fromkeys(("false", "no", "n", "off", "0"), False)
_MOST_SUGGESTED = 20


def resolve(
    parameters: Sequence[Parameter], given: Mapping[str, JsonValue]
) -> tuple[dict[str, JsonValue], dict[str, str]]:
    """The value of each good input, and what is wrong with each of the others."""
    declared = {each.key: each for each in parameters if isinstance(each, InputParameter)}
    values: dict[str, JsonValue] = {}
    faults: dict[str, str] = {}
    for key, parameter in declared.items():
        try:
            values[key] = _value(parameter, given.get(key))
        except InvalidError as error:
            faults[key] = str(error)
    unknown = [key for key, value in given.items() if key not in declared and value is not None]
    for number, key in enumerate(unknown):
        near = number < _MOST_SUGGESTED and get_close_matches(key[:100], declared, 1)
        hint = f" Did you mean {near[0]}?" if near else ""
        faults[key[:100]] = f"the agent has no such input.{hint}"
    return values, faults


def coerce(kind: InputType, value: JsonValue) -> JsonValue:
    """An error never quotes the value, which may be a secret."""
    return _COERCIONS[kind](value)


def _value(parameter: InputParameter, given: JsonValue) -> JsonValue:
    kind = parameter.workflow_parameter_type
    # Exports write "no default" as an empty string, whatever the type.
    default = parameter.default_value
    default = None if default == "" and kind != "string" else default
    value = default if given is None else given
    if kind == "credential_id" and value in (None, ""):
        return None
    if value is None:
        raise InvalidError(f"it is missing. Give a value of type {kind}.")
    return coerce(kind, value)


def _string(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _integer(value: JsonValue) -> int:
    if isinstance(value, str) and (match := _INTEGER.fullmatch(value.strip())):
        return int(match[1])
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT:
        return int(value)
    if isinstance(value, int) and not isinstance(value, bool):
        return value
    raise InvalidError("it must be a whole number with no separators, such as 1000.")


def _float(value: JsonValue) -> float:
    text = _string(value).strip()
    if not (_FLOAT.fullmatch(text) and math.isfinite(number := float(text))):
        raise InvalidError("it must be a number with no separator but a point, such as 1000.5.")
    if (whole := _INTEGER.fullmatch(text)) and int(whole[1]) != number:
        raise InvalidError("it has more digits than a float holds. Use an integer or string input.")
    return number


def _boolean(value: JsonValue) -> bool:
    if (truth := _BOOLEANS.get(_string(value).strip().lower())) is None:
        raise InvalidError("it must be true or false.")
    return truth


def _json(value: JsonValue) -> JsonValue:
    return json_input.parse(value, "it") if isinstance(value, str) else value


def _file_url(value: JsonValue) -> str:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = json_input.parse(value, "it")
    if isinstance(value, dict):
        value = value.get("s3uri") or value.get("s3_uri") or value.get("url")
    if isinstance(value, str) and ((url := value.strip()).startswith("s3://") or origin(url)):
        return url
    raise InvalidError("it must be an http(s):// address, or an s3_uri that upload_file returned.")


def _credential_id(value: JsonValue) -> str:
    if not isinstance(value, str):
        raise InvalidError("it must be the id of a credential.")
    return value.strip()


_COERCIONS: dict[InputType, Callable[[JsonValue], JsonValue]] = {
    "string": _string,
    "integer": _integer,
    "float": _float,
    "boolean": _boolean,
    "json": _json,
    "file_url": _file_url,
    "credential_id": _credential_id,
}
