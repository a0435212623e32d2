"""A routine in words, a line for each step, so that people can read and compare versions."""

import json

from gofer_common.contracts.routine import Finish, LiveStep, Routine, Step, Target


def lines(routine: Routine) -> list[str]:
    said = [f"only for {name} = {_shown(value)}" for name, value in routine.task.fixed.items()]
    for detour in routine.detours:
        when = "if it asks to sign in" if detour.signs_in else "if it is in the way"
        said += [f"{when}: {_step(step)}" for step in detour.steps]
    said += [f"model: {s.live}" if isinstance(s, LiveStep) else _step(s) for s in routine.steps]
    return said + (
        _finish(routine.finish) if routine.finish else [f"model: {routine.live_because}"]
    )


def _step(step: Step) -> str:
    values = step.action.model_dump(exclude={"do"}, exclude_defaults=True)
    effects = [name for name, has in step.effect if has]
    words = [
        f"on {step.page}",
        step.action.do,
        step.target and _target(step.target),
        *(f"{name}={_shown(value)}" for name, value in values.items()),
        *(f"({name} as {' or '.join(formats)})" for name, formats in step.uses.items()),
        effects and f"-> {', '.join(effects)}",
    ]
    return " ".join(word for word in words if isinstance(word, str))


def _target(target: Target) -> str:
    rest = target.model_dump(exclude={"role", "name"}, exclude_defaults=True)
    details = "".join(f" {name}={_shown(value)}" for name, value in rest.items())
    return f"{target.role} {_shown(target.name)}{details}"


def _finish(finish: Finish) -> list[str]:
    read = finish.extractor and _shown(finish.extractor.model_dump(exclude_defaults=True))
    return [
        *([f"end on {' or '.join([finish.page, *finish.other_pages])}"] if finish.page else []),
        *(f"expect {_shown(quote)}" for quote in finish.quotes),
        *(f"expect a {extension} file" for extension in finish.files),
        *([f"read {read}"] if read else []),
    ]


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
