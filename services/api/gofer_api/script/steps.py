"""Writes a routine's own part of its script. Text from a user or a page goes in only by `repr`."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from gofer_common.contracts import actions
from gofer_common.contracts.routine import Finish, LiveStep, Routine, Rule, Step, Target
from gofer_common.errors import InvalidError
from gofer_common.placeholders import ANY_FIELD, MASKED, ONE_TIME, PLACEHOLDER
from gofer_common.places import origin

_WIDTH = 100
_INDENT = "    "
_PLACEHOLDER = re.compile(rf"\{{\{{\s*(login(?:[2-9]|[1-9]\d+)?)\.({ANY_FIELD})\s*\}}\}}")


@dataclass(frozen=True)
class _Code:
    """An expression, where a value would be quoted."""

    text: str

    def __repr__(self) -> str:
        return self.text


def write(routine: Routine) -> str:
    environment: dict[str, str] = {}  # each variable -> the password that it replaces, if any
    body = []
    sign_ins = [step for each in routine.detours if each.signs_in for step in each.steps]
    for number, step in enumerate([*sign_ins, *routine.steps], 1):
        if isinstance(step, LiveStep) or step.uses:
            raise InvalidError(f"Step {number} needs the model or an input, which a script lacks.")
        if any(it in ONE_TIME for _, it in PLACEHOLDER.findall(step.action.model_dump_json())):
            raise InvalidError(
                f"Step {number} needs a one-time code or link, which a script has no way to get."
            )
        effect = step.effect
        opening = _call(
            "run.step",
            number,
            on=_Code(repr(step.page)),
            navigates=effect.navigates,
            sends=effect.commits,
            downloads=max(effect.downloads, int(step.action.do == "download")),
        )
        body += [f"with {opening}:", _indented(repr(_action(step, environment)))]
    extractor = routine.finish and routine.finish.extractor
    if extractor and not extractor.is_flat_record:
        body.append(f"raise {_call('NeedsModel', 'a script reads only a flat record')}")
    elif routine.finish:
        body += _finish(routine.finish)
    else:
        body.append(f"raise {_call('NeedsModel', routine.live_because or 'the routine ends here')}")

    task = routine.task
    # A start page with a password in it is asked for on the command line.
    url_password = origin(task.url or "") and urlsplit(task.url or "").password
    goal = task.goal
    for password in filter(
        None, [*environment.values(), url_password, unquote(url_password or "")]
    ):
        goal = goal.replace(password, "(hidden)")
    return "\n".join(
        [
            f"GOAL = {goal!r}",
            f"START_URL = {None if url_password else task.url or ''!r}",
            f"ENVIRONMENT = {list(environment)!r}",
            f"FILES = {task.files!r}",
            "\n\ndef routine(run: Run) -> JsonValue:",
            *map(_indented, body),
        ]
    )


def _action(step: Step, environment: dict[str, str]) -> _Code:
    element = step.target and _find(step.target)
    match action := step.action:
        case actions.Click():
            return _call("run.click", element, double=action.double, confirm=action.confirm)
        case actions.Fill():
            concealed = step.target is not None and step.target.role == "password"
            text, secret = _typed(action.text, concealed, environment)
            return _call("run.fill_secret" if secret else "run.fill", element, text)
        case actions.Select():
            options = [action.option] if isinstance(action.option, str) else action.option
            return _call(
                "run.select", element, *(_typed(o, False, environment)[0] for o in options)
            )
        case actions.Check():
            return _call("run.check" if action.on else "run.uncheck", element)
        case actions.Upload():
            return _call("run.upload", element, *action.files)
        case actions.Download():
            return _call("run.download", element)
        case actions.Press():
            return _call("run.press", action.keys, element=element)
        case actions.Hover():
            return _call(f"{element}.hover")
        case actions.Scroll():
            return _call("run.scroll", action.to, element=element)
        case actions.Goto():
            return _call("run.goto", action.url)
        case actions.Back():
            return _call("run.page.go_back")
        case actions.Tab():
            return _call("run.close_tab" if action.close else "run.switch_tab", action.number)
        case actions.Wait():
            return _call("run.wait", text=action.text)
    return _Code(f"raise {_call('NeedsModel', f'a script has no way to {action.do}')}")


def _typed(text: str, concealed: bool, environment: dict[str, str]) -> tuple[_Code, bool]:
    """What to type, and whether it is secret. A password that the goal spelled out is one too."""
    if concealed and text and not _PLACEHOLDER.search(text):
        known = {password: name for name, password in environment.items() if password}
        name = known.get(text, f"PASSWORD{len(known) + 1 if known else ''}")
        environment[name] = text
        return _Code(f"os.environ[{name!r}]"), True
    pieces, position, secret = [], 0, False
    for match in _PLACEHOLDER.finditer(text):
        name = f"{match[1]}_{match[2]}".upper()
        environment[name] = ""
        pieces += [repr(text[position : match.start()]), f"os.environ[{name!r}]"]
        position, secret = match.end(), secret or match[2] in MASKED
    pieces.append(repr(text[position:]))
    return _Code(" + ".join(piece for piece in pieces if piece != "''") or "''"), secret


def _find(target: Target) -> _Code:
    row = target.row
    return _call(
        "run.find",
        target.role,
        target.name,
        section=target.section,
        near=target.near,
        column=row and row.column,
        row=row and (_rule(row.rule, row.headers) if row.rule else _Code(repr(row.cells))),
        frames=target.frames,
        form=None if target.form is None else _Code(repr(target.form)),
    )


def _rule(rule: Rule, headers: list[str]) -> _Code:
    extreme = "max" if rule.max is not None else "min"
    return _call("RowRule", extreme, rule.column, where=rule.where, headers=headers)


def _finish(finish: Finish) -> list[str]:
    lines, output = [], None
    if extractor := finish.extractor:
        row = extractor.rule and _rule(extractor.rule, [])
        fields = [
            f"{name!r}: "
            + _call(
                "run.read",
                name,
                reading.label,
                formats=reading.formats,
                like=_Code(repr(reading.shape)),
                row=row if reading.in_row else None,
            ).text
            for name, reading in extractor.fields.items()
        ]
        lines += ["output = {", *(_indented(f"{field},") for field in fields), "}"]
        output = _Code("output")
    confirm = _call(
        "run.confirm",
        on=_Code(repr(finish.page)),
        quotes=finish.quotes,
        files=finish.files,
        url=finish.url,
        fresh=finish.fresh,
    )
    return [*lines, confirm.text, f"return {output}"]


def _call(function: str, *arguments: object, **options: object) -> _Code:
    """Options that are empty or false are the function's defaults, and are left out."""
    parts = [*map(repr, arguments), *(f"{k}={v!r}" for k, v in options.items() if v)]
    line = f"{function}({', '.join(parts)})"
    if not parts or ("\n" not in line and len(line) <= _WIDTH - 3 * len(_INDENT)):
        return _Code(line)
    return _Code("\n".join([f"{function}(", *(_indented(f"{part},") for part in parts), ")"]))


def _indented(code: str) -> str:
    return _INDENT + code.replace("\n", f"\n{_INDENT}")
