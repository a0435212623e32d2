"""The code that every script carries: whole modules, joined into one namespace."""

import ast
import inspect
from collections import defaultdict
from functools import cache
from importlib import import_module

# They import each other's names with `from`, and no two define the same name.
_MODULES = (
    "gofer_api.script.parts.page_script",
    "gofer_api.script.parts.tabs",
    "gofer_api.script.parts.locating",
    "gofer_api.script.parts.actions",
    "gofer_api.script.parts.run",
    "gofer_api.script.parts.command",
    "gofer_common.page_text.values",
    "gofer_common.page_text.certainty",
    "gofer_common.page_text.writing",
    "gofer_common.page_text.date_layouts",
    "gofer_common.page_text.quotes",
    "gofer_common.places",
    "gofer_common.chromium",
)
# What only some scripts need: the modules, and what stands in for the classes that they import.
_EXTRAS = {
    "codes": (("gofer_api.script.parts.codes", "gofer_common.seeds"), "InvalidError = ValueError"),
    "tables": (
        ("gofer_api.script.parts.tables", "gofer_common.page_text.lists"),
        "Collect = Column = Condition = ItemField = ListReading = Listing = types.SimpleNamespace"
        "\nTest = str",
    ),
}
_LEFT_OUT = ("gofer_", "pydantic")  # only JsonValue comes from pydantic, for annotations


@cache
def library(extras: frozenset[str]) -> tuple[str, str]:
    """The imports, and the rest."""
    plain = {"types"} if "tables" in extras else set()
    chosen = [_EXTRAS[name] for name in sorted(extras)]
    named: defaultdict[str, set[str]] = defaultdict(set)
    sections = []
    for module in (*_MODULES, *(module for modules, _ in chosen for module in modules)):
        source = inspect.getsource(import_module(module))
        tree = ast.parse(source)
        imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        for node in imports:
            if isinstance(node, ast.Import):
                plain.update(map(ast.unparse, node.names))
            elif node.module and not node.module.startswith(_LEFT_OUT):
                named[node.module].update(map(ast.unparse, node.names))
        code = "\n".join(source.split("\n")[[tree.body[0], *imports][-1].end_lineno :]).strip()
        title = str(ast.get_docstring(tree)).partition("\n")[0]
        sections.append(f"# --- {title}\n\n{code}")
    lines = [f"import {name}" for name in sorted(plain)]
    lines += [f"from {each} import {', '.join(sorted(named[each]))}" for each in sorted(named)]
    lines += ["", "JsonValue = Any", *(stand_in for _, stand_in in chosen)]
    return "\n".join(lines), "\n\n\n".join(sections)
