"""Compiles a template for Jinja's sandbox, with each of its operations checked and metered."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from jinja2 import Template, TemplateSyntaxError, meta, nodes, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment, safe_range
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

from gofer_common.errors import InvalidError
from gofer_orchestrator.spelling import nearest
from gofer_orchestrator.templates import data, operations
from gofer_orchestrator.templates.budget import budget
from gofer_orchestrator.templates.data import Piece
from gofer_orchestrator.templates.filters import FILTERS, TESTS, TOLERANT

MAX_SOURCE_CHARACTERS = 100_000
MAX_TOKENS = 10_000

_OUTPUT = "<output>"  # no template can write this name
_STATEMENTS = (nodes.Output, nodes.If, nodes.For, nodes.Assign, nodes.With)
_FUNCTIONS: dict[str, Any] = {
    "range": lambda *args: list(operations.sequence(tuple(safe_range(*args)))),
    "dict": lambda **fields: _built(fields),
    "namespace": lambda **fields: Namespace(fields),
}


@pass_context
def _emit(context: Context, value: Any, is_literal: bool) -> None:
    budget().step(1)
    context[_OUTPUT].append(Piece(value, is_literal))


def _checked(value: Any, owner: str) -> Any:
    budget().tick()
    return data.defined(value, owner)


def _built(value: Any) -> Any:
    members = (*value, *value.values()) if isinstance(value, dict) else value
    operations.weigh_arguments(members, {})
    return budget().made(value)


_HOOKS: dict[str, Any] = {
    "emit": _emit,
    "checked": _checked,
    "all_checked": lambda items: [data.defined(item) for item in items],
    "built": _built,
    "made": lambda value: budget().made(value),
    "joined": lambda parts: budget().made(operations.join(parts)),
    "looped": lambda items: budget().paced(operations.sequence(items)),
    "method": operations.call_method,
    "function": lambda name, /, *args, **kwargs: budget().made(_FUNCTIONS[name](*args, **kwargs)),
}


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(operations.OPERATORS)

    def getattr(self, obj: Any, attribute: str) -> Any:
        return data.field(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        return data.field(obj, argument)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        return budget().made(operations.OPERATORS[operator](left, right))

    def call_filter(self, name: str, *args: Any, **kwargs: Any) -> Any:
        """`map` takes a filter's name as a value, which must not reach a hook."""
        return super().call_filter(_known("filter", name, FILTERS), *args, **kwargs)


# Not optimized: that would work out constant expressions while compiling, with no budget.
ENVIRONMENT = _Sandbox(undefined=data.Missing, keep_trailing_newline=True, optimized=False)
ENVIRONMENT.globals = {}
ENVIRONMENT.filters = FILTERS | {f"gofer.{name}": hook for name, hook in _HOOKS.items()}
ENVIRONMENT.tests = dict(TESTS)


def _known(what: str, name: str, known: Mapping[str, Any]) -> str:
    if name not in known:
        meant = nearest(str(name), known)
        hint = f" Did you mean {meant}?" if meant else ""
        raise InvalidError(f"Templates have no {what} {str(name)[:100]}.{hint}")
    return name


def _hook(name: str, node: nodes.Node, *constants: Any) -> nodes.Filter:
    arguments = [nodes.Const(each) for each in constants]
    return nodes.Filter(node, f"gofer.{name}", arguments, [], None, None, lineno=node.lineno)


def _written(node: nodes.Node) -> str:
    """Such as `orders_output.rows[0]`, for an error."""
    match node:
        case nodes.Name():
            return node.name
        case nodes.Getattr():
            return f"{_written(node.node)}.{node.attr}"
        case nodes.Getitem(arg=nodes.Const(value=key)):
            return f"{_written(node.node)}[{key!r}]"
        case nodes.Getitem():
            return f"{_written(node.node)}[…]"
    return "(…)"


class _Rewriter(NodeTransformer):
    """`tolerated` says that the node's value goes to `default` or `is defined`."""

    def __init__(self) -> None:
        self.tolerated: set[str] = set()

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if isinstance(node, nodes.Stmt) and not isinstance(node, _STATEMENTS):
            raise InvalidError("The only tags of a template are if, for, set x = …, with and raw.")
        if getattr(node, "dyn_args", None) or getattr(node, "dyn_kwargs", None):
            raise InvalidError("A template can't pass arguments with * or **.")
        budget().tick()
        return super().generic_visit(node)

    def visit_Output(self, node: nodes.Output) -> list[nodes.Node]:
        emitted = [
            _hook("emit", nodes.Const(child.data, lineno=child.lineno), True)
            if isinstance(child, nodes.TemplateData)
            else _hook("emit", self.visit(child), False)
            for child in node.nodes
        ]
        return [nodes.ExprStmt(each, lineno=each.lineno) for each in emitted]

    def visit_For(self, node: nodes.For) -> nodes.Node:
        self.generic_visit(node)
        node.iter, node.recursive = _hook("looped", node.iter), False
        return node

    def visit_Name(self, node: nodes.Name, tolerated: bool = False) -> nodes.Node:
        if node.name == "self":  # Jinja's own name for the template
            raise InvalidError("self is undefined in a template.")
        if tolerated:
            self.tolerated.add(node.name)
        return node if tolerated or node.ctx != "load" else _hook("checked", node, "")

    def visit_Getattr(self, node: nodes.Getattr, tolerated: bool = False) -> nodes.Node:
        owner = _written(node.node)
        node.node = self._operand(node.node, tolerated)
        return node if tolerated else _hook("checked", node, owner)

    def visit_Getitem(self, node: nodes.Getitem, tolerated: bool = False) -> nodes.Node:
        if isinstance(node.arg, nodes.Slice):
            return _hook("made", self.generic_visit(node))
        node.arg = self.visit(node.arg)
        return self.visit_Getattr(node, tolerated)  # type: ignore[arg-type]

    def visit_Filter(self, node: nodes.Filter, tolerated: bool = False) -> nodes.Node:
        self._apply(node, _known("filter", node.name, FILTERS))
        if tolerated:
            return node
        return _hook("all_checked", node) if node.name == "map" else _hook("checked", node, "")

    def visit_Test(self, node: nodes.Test) -> nodes.Node:
        self._apply(node, _known("test", node.name, TESTS))
        return node

    def _apply(self, node: nodes.Filter | nodes.Test, name: str) -> None:
        operand, node.node = node.node, nodes.Const(None)
        assert operand
        if name in ("map", "select", "reject") and isinstance(operand, nodes.Filter) and node.args:
            name = getattr(node.args[0], "value", name)  # as in `map(…) | select("defined")`
        self.generic_visit(node)
        node.node = self._operand(operand, name in TOLERANT)

    def _operand(self, node: nodes.Expr, tolerated: bool) -> Any:
        may_be_missing = isinstance(node, nodes.Name | nodes.Getattr | nodes.Getitem | nodes.Filter)
        return self.visit(node, tolerated) if may_be_missing else self.visit(node)

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        callee, node.node = node.node, nodes.Const(None)
        self.generic_visit(node)
        if isinstance(callee, nodes.Getattr):
            call = _hook("method", self.visit(callee.node), callee.attr)
        else:
            name = _known("function", _written(callee), _FUNCTIONS)
            call = _hook("function", nodes.Const(name, lineno=node.lineno))
        call.args += node.args
        call.kwargs += node.kwargs  # type: ignore[arg-type]
        return call

    def visit_CondExpr(self, node: nodes.CondExpr) -> nodes.Node:
        node.expr2 = node.expr2 or nodes.Const("")
        return self.generic_visit(node)

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        return _hook("joined", self.generic_visit(nodes.List(node.nodes, lineno=node.lineno)))

    def visit_List(self, node: nodes.Node) -> nodes.Node:
        self.generic_visit(node)
        return node if getattr(node, "ctx", "load") != "load" else _hook("built", node)

    visit_Dict = visit_Tuple = visit_List


@dataclass(frozen=True)
class Compiled:
    template: Template
    names: tuple[str, ...]
    optional_names: frozenset[str]  # somewhere given to `default` or `is defined`

    def run(self, values: Mapping[str, Any]) -> list[Piece]:
        pieces: list[Piece] = []
        context = self.template.new_context({**values, _OUTPUT: pieces})
        list(self.template.root_render_func(context))
        return pieces


def tokens(source: str) -> list[tuple[int, str, str]]:
    if len(source) > MAX_SOURCE_CHARACTERS:
        raise InvalidError(f"The template is longer than {MAX_SOURCE_CHARACTERS:,} characters.")
    found = list(islice(ENVIRONMENT.lex(source), MAX_TOKENS + 1))
    if len(found) > MAX_TOKENS:
        raise InvalidError(f"The template has more than {MAX_TOKENS:,} names and symbols.")
    return found


@lru_cache(maxsize=1024)
def compiled(source: str) -> Compiled:
    rewriter = _Rewriter()
    try:
        tokens(source)
        tree = rewriter.visit(ENVIRONMENT.parse(source))
        tree.set_environment(ENVIRONMENT)
        names = tuple(sorted(meta.find_undeclared_variables(tree)))
        return Compiled(ENVIRONMENT.from_string(tree), names, frozenset(rewriter.tolerated))
    except TemplateSyntaxError as error:
        where = f" on its line {error.lineno}" if "\n" in source.strip() else ""
        cause = (error.message or "").rstrip(".")[:300]
        raise InvalidError(f"The template is not valid{where}: {cause}.") from None
    except SyntaxError as error:  # Python's own limits on nesting
        raise InvalidError(f"The template is not valid: {error.msg}.") from None
