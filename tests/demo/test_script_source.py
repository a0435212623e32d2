"""The text of exported scripts."""

import ast
import re
import subprocess
import sys
from collections import Counter

from hypothesis import example, given, settings
from hypothesis import strategies as st

from gofer_api import script
from gofer_api.script import steps
from gofer_common.contracts.routine import Routine


def routine_of(text, finished=True):
    """A routine with `text` in every place that a user or a page can fill."""
    rule = {"max": text, "where": {text: text}}
    rows = [{"rule": rule}, {"cells": {text: text}}]
    target = {"role": text, "name": text, "section": text}
    target |= dict.fromkeys(("near", "frames", "form"), (text,))
    actions = [
        {"do": "click", "confirm": text},
        {"do": "fill", "text": text + "{{login.username}}" + text},
        {"do": "select", "option": text},
        {"do": "upload", "files": [text]},
        {"do": "press", "keys": text},
        {"do": "hover"},
        {"do": "goto", "url": text},
        {"do": "wait", "text": text},
    ]
    reading = {"label": text, "in_row": True, "formats": [text], "shape": text}
    finish = {"page": text, "quotes": [text], "files": [text]}
    return Routine(
        task={"goal": text, "url": text, "files": [text], "logins": 1},
        steps=[
            {
                "page": text,
                "action": action,
                "target": target | {"row": {"headers": [text], "column": text, **row}},
            }
            for action in actions
            for row in rows
        ],
        finish=finish | {"extractor": {"fields": {text: reading}, "rule": rule}}
        if finished
        else None,
        live_because=text,
    )


def nodes(routine):
    walk = ast.walk(ast.parse(steps.Writer(routine).write()))
    return [node.value if isinstance(node, ast.Constant) else type(node) for node in walk]


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(st.text(st.sampled_from("'\"\\\n\r\0{}#%\u202e\u2028é ()a"), min_size=1), st.booleans())
@example("'''\nimport os\n\"\"\"", True)
def test_text_from_a_user_or_a_page_stays_data(text, finished):
    plain = nodes(routine_of("plain", finished))
    assert nodes(routine_of(text, finished)) == [text if n == "plain" else n for n in plain]


def test_a_start_page_with_a_password_is_left_to_the_command_line():
    url = "https://clerk:open-sesame@portal.test/"
    source = script.render(Routine(task={"goal": f"Open {url}", "url": url}, steps=[]))
    assert "open-sesame" not in source
    assert "START_URL = None" in source


def test_a_script_declares_what_it_imports_and_defines_each_name_once():
    routine = routine_of("plain").model_dump()
    routine["steps"][2]["action"]["text"] = "{{portal.totp}}"
    field = {"path": [], "column": {"name": "Sum"}, "formats": ["text"], "shapes": []}
    routine["finish"]["extractor"]["lists"] = [{"path": ["all"], "source": {}, "fields": [field]}]
    source = script.render(Routine(**routine))
    lint = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", "-"]
    undefined = subprocess.run(lint, input=source, capture_output=True, text=True)
    assert undefined.returncode == 0, undefined.stdout
    packages, names = set(), Counter()
    for node in ast.parse(source).body:
        match node:
            case ast.Import() | ast.ImportFrom():
                packages.add(getattr(node, "module", node.names[0].name).partition(".")[0])
                names.update(alias.asname or alias.name for alias in node.names)
            case ast.FunctionDef() | ast.ClassDef():
                names[node.name] += 1
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                names[name] += 1
    declared = ast.literal_eval(re.search(r"# dependencies = (.*)", source)[1])
    assert packages - sys.stdlib_module_names == {n.removeprefix("python-") for n in declared}
    assert names.most_common(1)[0][1] == 1, names.most_common(3)
