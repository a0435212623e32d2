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
    "gofer_common.values",
    "gofer_common.certainty",
    "gofer_common.quotes",
    "gofer_common.places",
    "gofer_common.chromium",
)
_LEFT_OUT = ("gofer_", "pydantic")  # only JsonValue comes from pydantic, for annotations


@cache
def library() -> tuple[str, str]:
    """The imports, and the rest."""
    plain: set[str] = set()
    named: defaultdict[str, set[str]] = defaultdict(set)
    sections = []
    for module in _MODULES:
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
    return "\n".join([*lines, "", "JsonValue = Any"]), "\n\n\n".join(sections)
