"""Writes a routine's own part of its script."""

from urllib.parse import unquote, urlsplit

from gofer_api.script import output
from gofer_api.script.code import Code, block, call, literal
from gofer_api.script.texts import Texts
from gofer_common.contracts import actions
from gofer_common.contracts.routine import Detour, LiveStep, Routine, Step
from gofer_common.errors import InvalidError
from gofer_common.page_text.writing import for_address
from gofer_common.places import origin


class Writer:
    def __init__(self, routine: Routine) -> None:
        self.extras: set[str] = set()  # the parts of `bundle` that only some scripts need
        self._routine = routine
        self._texts = Texts(routine.task.inputs)

    def write(self) -> str:
        routine, texts = self._routine, self._texts
        functions, body = [], []
        for number, detour in enumerate(routine.detours, 1):
            name = f"{'sign_in' if detour.signs_in else 'dismiss'}_{number}"
            lines = [self._step(f"{n} of {name}", s) for n, s in enumerate(detour.steps, 1)]
            functions.append(block(f"def {name}(run: Run) -> None", lines))
            body.append(self._detour(name, detour))
        body += self._main()
        seeds = [name for name in texts.environment if name.endswith("_TOTP")]
        body[:0] = [f"{call('seed_in', name)}  # checked before anything is sent" for name in seeds]
        functions.append(block("def routine(run: Run) -> JsonValue", body))
        self.extras |= {"codes"} if seeds else set()

        task = routine.task
        # A start page with a password in it is asked for on the command line.
        url_password = origin(task.url or "") and urlsplit(task.url or "").password
        hidden = [*texts.environment.values(), url_password, unquote(url_password or "")]
        goal = task.goal
        for password in filter(None, hidden):
            goal = goal.replace(password, "(hidden)")
        fixed = {
            name: value for name, value in task.fixed.items() if value not in hidden or not value
        }
        constants = [
            f"GOAL = {goal!r}",
            f"START_URL = {None if url_password else task.url or ''!r}",
            f"INPUTS = {literal(dict.fromkeys(sorted(texts.inputs)) | fixed)}"
            + "  # one with a value holds for no other" * bool(fixed),
            f"ENVIRONMENT = {list(texts.environment)!r}",
            f"FILES = {task.files!r}",
        ]
        return "\n\n\n".join(["\n".join(constants), *functions])

    def _main(self) -> list[str]:
        routine, finish = self._routine, self._routine.finish
        readings = finish.extractor.lists if finish and finish.extractor else []
        self.extras |= {"tables"} if readings else set()
        collecting = [
            number
            for number, step in enumerate(routine.steps, 1)
            if isinstance(step, Step) and step.action.do == "collect"
        ]
        tables = {n: f"table_{number}" for n, number in enumerate(reversed(collecting), 1)}
        read = {tables.get(reading.gathered) for reading in readings}
        body: list[str] = []
        for number, step in enumerate(routine.steps, 1):
            if isinstance(step, LiveStep):
                return [*body, f"raise {call('NeedsModel', step.live)}"]
            if not isinstance(step.action, actions.Collect):
                body.append(self._step(number, step))
            elif f"table_{number}" in read:
                source = output.gathering(step.action, step.uses, self._texts)
                body.append(self._step(number, step, f"table_{number} = {source}"))
        if finish is None:
            why = routine.live_because or "the routine ends here"
            return [*body, f"raise {call('NeedsModel', why)}"]
        return body + output.ending(finish, routine.task.kind == "login", tables, self._texts)

    def _detour(self, name: str, detour: Detour) -> str:
        first = detour.steps[0]
        cue = first.target and Code(f"lambda: {self._find(first, 'run.look_for')}")
        page = literal(first.page)
        return call("run.sometimes", Code(name), on=page, when=cue, signs_in=detour.signs_in).text

    def _step(self, number: int | str, step: Step, line: str = "") -> str:
        opening = call(
            "run.step",
            number,
            on=literal(step.page),
            navigates=step.effect.navigates,
            sends=step.effect.commits,
            downloads=max(step.effect.downloads, int(step.action.do == "download")),
        )
        return block(f"with {opening}", [line or self._action(step).text])

    def _action(self, step: Step) -> Code:
        texts, uses = self._texts, step.uses
        element = step.target and self._find(step)
        match action := step.action:
            case actions.Click():
                confirm = action.confirm
                answer = texts.plain(confirm, uses) if isinstance(confirm, str) else confirm
                return call("run.click", element, double=action.double, confirm=answer)
            case actions.Fill():
                concealed = step.target is not None and step.target.role == "password"
                text, secret = texts.typed(action.text, uses, concealed)
                return call("run.fill_secret" if secret else "run.fill", element, text)
            case actions.Select():
                options = [action.option] if isinstance(action.option, str) else action.option
                return call("run.select", element, *(texts.typed(o, uses)[0] for o in options))
            case actions.SetDate():
                return call("run.set_date", element, texts.plain(action.date, uses))
            case actions.Check():
                if flag := next((name for name in uses if uses[name] == ["flag"]), None):
                    wanted = Code(f"{texts.input(flag, ['flag'])} == 'on'")
                    return call("run.check", element, on=wanted)
                return call("run.check" if action.on else "run.uncheck", element)
            case actions.Upload():
                return call("run.upload", element, *(texts.plain(n, uses) for n in action.files))
            case actions.Download():
                return call("run.download", element)
            case actions.Press():
                return call("run.press", action.keys, element=element)
            case actions.Hover():
                return call(f"{element}.hover")
            case actions.Scroll():
                return call("run.scroll", action.to, element=element)
            case actions.Goto():
                url, secret = texts.typed(action.url, for_address(action.url, uses))
                if secret:
                    raise InvalidError("This routine opens a secret address, which a script can't.")
                return call("run.goto", url)
            case actions.Back():
                return call("run.page.go_back")
            case actions.Tab():
                return call("run.close_tab" if action.close else "run.switch_tab", action.number)
            case actions.Wait():
                return call("run.wait", text=texts.plain(action.text, uses))
        raise InvalidError(f"This routine has a step that a script can't do: {action.do}.")

    def _find(self, step: Step, function: str = "run.find") -> Code:
        target, slots = step.target, []
        assert target

        def named(text: str) -> Code | str:
            slots.append(written := self._texts.plain(text, step.uses, "run.naming"))
            return written

        row, cells = target.row, None
        if row and row.rule:
            cells = output.row_rule(row.rule, named, row.headers)
        elif row:
            cells = literal({heading: named(text) for heading, text in row.cells.items()})
        name, section, near = named(target.name), named(target.section), [*map(named, target.near)]
        return call(
            function,
            target.role,
            name,
            section=section,
            near=near,
            notice=target.notice,
            column=row and row.column,
            row=cells,
            exact=target.exact or any(isinstance(each, Code) for each in slots),
            frames=target.frames,
            form=None if target.form is None else literal(target.form),
        )
