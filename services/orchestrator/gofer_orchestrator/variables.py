"""The names that a block's templates and code can use. Only those that it names are loaded."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pydantic import JsonValue
from sqlmodel import col

from gofer_common import data_schema, placeholders, sealed
from gofer_common.contracts.agent import (
    AwsSecretParameter,
    BitwardenFieldsParameter,
    ContextParameter,
    CredentialParameter,
    InputParameter,
    OutsideParameter,
)
from gofer_common.db import owned
from gofer_common.egress import check_url
from gofer_common.errors import InvalidError
from gofer_common.tables import BlockRun, now
from gofer_orchestrator import outputs, templates
from gofer_orchestrator.logins import choose, locate
from gofer_orchestrator.sandbox.guest import Output

if TYPE_CHECKING:
    from gofer_orchestrator.context import Context

RUN_NAMES = (
    *("current_date", "workflow_run_id", "workflow_id", "workflow_permanent_id", "workflow_title"),
    *("workflow_run_outputs", "workflow_run_summary", "browser_session_id"),
)
ITEM_NAMES = ("current_value", "current_item")
REAL_SECRET = re.compile(r"(\w+)_real_(username|password)")


class Login(dict[str, str]):
    """A credential as templates see it: placeholders, resolved only where they are used."""

    def __missing__(self, key: str) -> str:
        if key == "secret_value":  # what a secret credential calls its one field
            return self["password"]
        if key not in placeholders.FIELDS:
            raise KeyError(key)
        return re.sub(r"username(?=(\}\})?$)", key, self["username"])


class Variables:
    def __init__(self, ctx: "Context") -> None:
        self.logins: dict[str, str] = {}  # those that this block has named: key -> credential id
        self._ctx = ctx
        self._parameters = {each.key: each for each in ctx.definition.parameters}
        self._loops = list(ctx.placed.loops)
        self._indexes = outputs.indexes_of(ctx.row.path)
        self._order = ctx.placed.order
        self._naming = False

    def enter(self, index: int) -> None:
        """See things as the start of this loop block's own iteration does."""
        self._loops.append(self._ctx.row.label)
        self._indexes.append(index)

    async def render(
        self, source: str, *, logins: bool = False, extra: dict[str, Any] | None = None
    ) -> str:
        """With `logins`, credentials are written as the browser's placeholders."""
        if self._ctx.spec.is_task:
            return source
        values = await self.load(templates.names(source), logins)
        return templates.render(source, values | (extra or {}))

    def by_key(self, source: str) -> str:
        """In the older form, an input's key alone means its value."""
        return f"{{{{ {source} }}}}" if source in self._parameters else source

    async def render_url(self, source: str) -> str:
        if not self._ctx.spec.is_task:
            source = self.by_key(source)
            source = templates.render_url(source, await self.load(templates.names(source)))
        return check_url(source if "://" in source else f"https://{source}")

    async def render_json(self, source: JsonValue) -> Any:
        if self._ctx.spec.is_task:
            return source
        return templates.render_json(source, await self.load(templates.json_names(source)))

    async def render_schema(self, source: JsonValue) -> JsonValue:
        if source is None or self._ctx.spec.is_task:  # the api has normalized a task's
            return source
        return data_schema.normalize(await self.render_json(source))

    async def credential_id(self, source: str) -> str | None:
        """From a field that holds an id, or a credential parameter's key or template."""
        named = re.search(r"cred_\d{22}", await self.render(self.by_key(source)))
        return named[0] if named else None

    async def evaluate(self, expression: str) -> Any:
        names = templates.names(f"{{{{ {expression} }}}}")
        return templates.evaluate(expression, await self.load(names))

    async def listed_inputs(self) -> dict[str, Any]:
        """The values of the block's `parameter_keys`, but for credentials and files."""
        listed = await self.load(self._ctx.placed.block.parameter_keys)
        apart = self.file_inputs() | self.logins
        return {k: v for k, v in listed.items() if not isinstance(v, Login) and k not in apart}

    def file_inputs(self) -> dict[str, str]:
        """The files among the block's `parameter_keys`."""
        return {
            key: str(self._ctx.spec.inputs[key])
            for key in self._ctx.placed.block.parameter_keys
            if isinstance(parameter := self._parameters.get(key), InputParameter)
            and parameter.workflow_parameter_type == "file_url"
        }

    def not_ahead(self, names: Iterable[str]) -> list[str]:
        """Without the bare labels of this block and later ones, which may be just words."""
        blocks = self._ctx.program.blocks
        ahead = {label for label, placed in blocks.items() if placed.order >= self._order}
        own_body = {label for label in ahead if self._ctx.row.label in blocks[label].loops}
        return [name for name in names if name not in ahead - own_body]

    async def mentioned_in(self, text: str) -> dict[str, Any]:
        """What plain language refers to: the names in it, the block's inputs, the loop's item."""
        words = re.findall(r"\w+", re.sub(r"\{\{.*?\}\}", "", text))
        named = await self.load([*self.not_ahead(words), "current_value"])
        return {k: v for k, v in named.items() if not isinstance(v, Login)} | (
            await self.listed_inputs()
        )

    async def load(self, names: Iterable[str], logins: bool = False) -> dict[str, Any]:
        """A name that has no value here is left out, so that using it is an error."""
        values = {}
        for name in dict.fromkeys(names):
            try:
                values[name] = await self._value(name, logins)
            except _UnsetError:
                continue
        return values

    async def _value(self, name: str, logins: bool = False) -> Any:
        ctx = self._ctx
        match self._parameters.get(name):
            case CredentialParameter() as credential:
                chosen = await choose(ctx.platform.db, ctx.run, credential, self._credential_name)
                return self._login(name, chosen, logins)
            case InputParameter(workflow_parameter_type="credential_id"):
                given = ctx.spec.inputs.get(name)
                return self._login(name, str(given), logins) if given else None
            case AwsSecretParameter(is_platform_mail=True):
                raise _UnsetError
            case OutsideParameter() as outside:
                return await self._from_outside(outside, logins)
            case InputParameter():
                return ctx.spec.inputs[name]
            case ContextParameter() as parameter:
                return await self._from_source(parameter)
        for label in (name, name.removesuffix("_output")):
            if label in ctx.program.blocks:
                return await self._output(label)
        if name == "current_index" and self._indexes:
            return self._indexes[-1]
        if name in ITEM_NAMES:
            return await self._item()
        if (real := REAL_SECRET.fullmatch(name)) and real[1] in self._parameters:
            return (await self._value(real[1], logins))[real[2]]
        if name in RUN_NAMES:
            return await self._of_run(name)
        raise _UnsetError

    async def _from_outside(self, parameter: OutsideParameter, for_browser: bool) -> Login | str:
        place = {}
        for name, text in parameter.place.items():
            may_be_key = name in ("url_parameter_key", "bitwarden_identity_key")
            place[name] = await self._credential_name(self.by_key(text) if may_be_key else text)

        async def login(key: str, **more: str) -> Login:
            found = await locate(self._ctx.platform, self._ctx.run, parameter, place | more)
            return self._login(key, found, for_browser)

        if isinstance(parameter, BitwardenFieldsParameter):
            fields = Login()
            for field in parameter.bitwarden_identity_fields:
                key = re.sub(r"\W", "_", f"{parameter.key}_{field}")
                fields[field] = (await login(key, field=field))["password"]
            return fields
        whole = await login(parameter.key)
        return whole["password"] if parameter.kind == "secret" else whole

    async def _credential_name(self, source: str) -> str:
        if self._naming:
            raise InvalidError("A credential's name can't be made from another credential.")
        self._naming = True
        try:
            return await self.render(source)
        finally:
            self._naming = False

    def _login(self, key: str, credential_id: str, for_browser: bool) -> Login:
        self.logins[key] = credential_id
        return Login(
            (
                field,
                f"{{{{{key}.{field}}}}}"
                if for_browser
                else sealed.placeholder(credential_id, field),
            )
            for field in ("username", "password")
        )

    async def _output(self, label: str) -> Any:
        """From this iteration, never a stale one. A block not yet reached gives the last pass's."""
        ctx = self._ctx
        target = ctx.program.blocks[label]
        shared = sum(mine == its for mine, its in zip(self._loops, target.loops, strict=False))
        indexes = self._indexes[:shared]
        if shared and target.order >= self._order:
            loop = ctx.program.blocks[self._loops[shared - 1]].block
            if getattr(loop, "max_parallel", 1) > 1:
                raise InvalidError(
                    f"{label} hasn't run yet for this item, and the items of {loop.label} run side "
                    "by side, so there is no previous one to read. Set max_parallel to 1."
                )
            indexes[-1] -= 1
        if indexes and indexes[-1] < 0:
            raise _UnsetError
        query = outputs.rows(ctx.row.org_id, ctx.row.run_id, outputs.path_of(indexes))
        row = await ctx.platform.db.first(
            query.where(BlockRun.label == label, BlockRun.status != "running").order_by(
                col(BlockRun.path).desc()
            )
        )
        if row is None and ctx.spec.trial and not target.loops:
            earlier = owned(BlockRun, ctx.row.org_id).where(
                col(BlockRun.run_id).in_(ctx.spec.trial.outputs_of)
            )
            row = await ctx.platform.db.first(
                earlier.where(BlockRun.label == label, BlockRun.status == "completed").order_by(
                    col(BlockRun.created_at).desc()
                )
            )
        if row is None:
            raise _UnsetError
        value = await ctx.unpack(row.output)
        return Output(value) if isinstance(value, dict) else value

    async def _item(self, looping_over: str | None = None) -> Any:
        """The item of the innermost loop over a list, or of the one over that list."""
        ctx = self._ctx
        for depth, label in reversed(list(enumerate(self._loops))):
            over = getattr(ctx.program.blocks[label].block, "expression", False)
            if over is not False and looping_over in (None, over):
                items = await ctx.memo_of(label, outputs.path_of(self._indexes[:depth]))
                return items[self._indexes[depth]]
        raise _UnsetError

    async def _from_source(self, parameter: ContextParameter) -> Any:
        try:
            source = await self._item(looping_over=parameter.source_parameter_key)
            if not isinstance(source, dict):
                return source
        except _UnsetError:
            source = await self._value(parameter.source_parameter_key)
        try:
            return source[parameter.key]
        except (KeyError, TypeError):
            raise InvalidError(
                f"{parameter.source_parameter_key} has no field {parameter.key}."
            ) from None

    async def _of_run(self, name: str) -> Any:
        ctx = self._ctx
        if name == "browser_session_id":
            return await ctx.session_id()
        if name in ("workflow_run_outputs", "workflow_run_summary"):
            so_far = await outputs.of_run(ctx.platform, ctx.run.org_id, ctx.run.id)
            summary = {"workflow_run_id": ctx.run.id, "title": ctx.run.title, "output": so_far}
            return so_far if name == "workflow_run_outputs" else summary
        return {
            "current_date": now().date().isoformat(),
            "workflow_run_id": ctx.run.id,
            "workflow_id": ctx.run.agent_version_id,
            "workflow_permanent_id": ctx.run.agent_id,
            "workflow_title": ctx.spec.agent.title,
        }[name]


class _UnsetError(Exception):
    pass
