"""No server gives out a secret, so each is found among the stored ones by name, or asked for."""

import json
import shlex
from typing import Any, TypeGuard

from gofer import Credential
from gofer_cli.moving.haul import Item, Json, blocks_in, objects
from gofer_common import sealed

_OPTIONS = {"password": "--username {}", "secret": "--secret", "credit_card": "--card BRAND"}
_SEALED_ELSEWHERE = ("skyvern_enc:", "gofer-secret:")


class Credentials:
    def __init__(self, stored: list[Credential], theirs: dict[str, Json]) -> None:
        self._stored, self._theirs = stored, theirs

    def stored_id(self, old_id: str) -> str | None:
        """Only the same account: a namesake with another username is someone else."""
        theirs = self._theirs.get(old_id, {})
        username = (theirs.get("credential") or {}).get("username")
        found = [each for each in self._stored if each.credential_id == old_id] or [
            each
            for each in self._namesakes(self._name(old_id))
            if username in (None, each.credential.username)
        ]
        return found[0].credential_id if len(found) == 1 else None

    def how_to_add(self, old_id: str, kind: str = "password") -> str:
        theirs = self._theirs.get(old_id, {})
        shown = theirs.get("credential") or {}
        options = _OPTIONS.get(theirs.get("credential_type", kind), "")
        options = options.format(shlex.quote(shown.get("username") or "NAME"))
        options += " --totp" * (shown.get("totp_type") == "authenticator")
        return f"`gofer credentials add {shlex.quote(self._name(old_id))} {options} --origin URL`"

    def adapt(self, item: Item, definition: Json) -> None:
        parameters = objects(definition.get("parameters"))
        for parameter in parameters:
            if parameter.get("parameter_type") == "credential":
                for field in parameter.keys() & {"credential_ids", "fallback_credential_ids"}:
                    if isinstance(pool := parameter[field], list):
                        parameter[field] = [self._reference(item, each) for each in pool]
                parameter["credential_id"] = self._reference(item, parameter.get("credential_id"))
            elif parameter.get("workflow_parameter_type") == "credential_id":
                self._adapt_default(item, parameter)
        added: list[Json] = []
        keys = [each.get("key") for each in parameters]

        def declared(name: str) -> str:
            key = f"imported_secret_{len(added) + 1}"
            while key in keys:
                key += "_"
            reference = self._reference(item, name, "secret")
            added.append({"parameter_type": "credential", "key": key, "credential_id": reference})
            return key

        def unsealed(value: Any, name: str) -> Any:
            if isinstance(value, dict):
                return {key: unsealed(each, f"{name} {key}") for key, each in value.items()}
            if isinstance(value, list):
                return [unsealed(each, f"{name} {n}") for n, each in enumerate(value, 1)]
            if not (isinstance(value, str) and any(mark in value for mark in _SEALED_ELSEWHERE)):
                return value
            if value.strip().startswith(_SEALED_ELSEWHERE[0]):
                return f"{{{{ {declared(name[-200:])}.secret_value }}}}"
            return sealed.PLACEHOLDER.sub(
                lambda found: f"{{{{ {declared(f'{name[-170:]} {found[1]}')}.secret_value }}}}",
                value,
            )

        for block in blocks_in(definition.get("blocks")):
            for field, value in block.items():
                if field.endswith("credential_id") and _is_literal(value) and value not in keys:
                    block[field] = declared(value)
                elif field not in ("loop_blocks", "parameters", "code"):
                    block[field] = unsealed(value, f"{item.title}: {block.get('label')} {field}")
        if added and isinstance(given := definition.get("parameters") or [], list):
            definition["parameters"] = [*given, *added]

    def _adapt_default(self, item: Item, parameter: Json) -> None:
        if _is_literal(old_id := parameter.get("default_value")):
            parameter["default_value"] = self.stored_id(old_id)
            if not parameter["default_value"]:
                item.note(
                    f"The input {parameter.get('key')} lost its default, a credential. Give one to "
                    "each run, or enter it again and import with --update: "
                    + self.how_to_add(old_id)
                )

    def _reference(self, item: Item, old_id: Any, kind: str = "password") -> Any:
        """Its id, or else a template for its name, so that the agent works once it is added."""
        if not _is_literal(old_id):
            return old_id
        if found := self.stored_id(old_id):
            return found
        item.note(f"Enter a credential again: {self.how_to_add(old_id, kind)}")
        return f"{{{{ {json.dumps(self._name(old_id), ensure_ascii=False)} }}}}"

    def _name(self, old_id: str) -> str:
        """Their name for it, unless that could also mean another account."""
        theirs = self._theirs.get(old_id, {})
        name = str(theirs.get("name") or old_id).strip()
        username = (theirs.get("credential") or {}).get("username")
        shared = sum(_folded(each.get("name")) == _folded(name) for each in self._theirs.values())
        taken = any(username not in (None, c.credential.username) for c in self._namesakes(name))
        return f"{name[:150]} ({old_id})" if shared > 1 or taken else name

    def _namesakes(self, name: str) -> list[Credential]:
        return [each for each in self._stored if _folded(each.name) == _folded(name)]


def _folded(name: object) -> str:
    return str(name).strip().casefold()


def _is_literal(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and bool(value.strip()) and "{" not in value
