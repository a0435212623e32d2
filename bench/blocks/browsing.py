"""Cases for the blocks that use the browser. The model answers each run: none is a replay."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from tests.support.agents import block
from tests.support.model import done
from tests.support.site import attachment, redirect

from .world import Block, Case, World, case, records

_ROWS = ("table rows on the page", 10, 2000)
_GOAL = "Enter the name Ada, and save"


def _page(world: World, count: int, top: str = "") -> str:
    rows = "".join("<tr><td>{id}<td>{name}<td>{due}".format_map(each) for each in records(count))
    return world.serve(f"<h1>Firms</h1>{top}<table><tr><th>Id<th>Name<th>Due{rows}</table>")


def _form(world: World, count: int, fields: str, then: str) -> Block:
    after = _page(world, count, then)
    world.site[f"POST /save/{len(world.site.routes)}"] = redirect(after)
    action = f"/save/{len(world.site.routes) - 1}"
    form = f"<form method=post action={action}>{fields}<button>Save</button></form>"
    return {"url": _page(world, count, form), "disable_cache": True}


def _saving(view: Any) -> Any:
    saved = "It is saved" in view.page
    if "sub_goals" in view.system:
        return {"memory": "", "sub_goals": [] if saved else ["the name is saved"]}
    if saved:
        return done("It is saved", changed=True)
    return [view.do("fill", "Name", text="Ada"), view.do("click", "Save")]


def _opening(world: World, count: int) -> list[Block]:
    return [block("goto_url", "open", url=_page(world, count))]


@case(*_ROWS, "task", "action")
def navigation(world: World, count: int) -> Case:
    form = _form(world, count, "<label>Name <input name=name></label>", "<p>It is saved")
    return Case(form | {"navigation_goal": _GOAL}, brain=_saving)


@case(*_ROWS)
def task_v2(world: World, count: int) -> Case:
    made: Case = navigation(world, count)
    return replace(made, fields={"url": made.fields["url"], "prompt": _GOAL, "disable_cache": True})


@case(*_ROWS)
def login(world: World, count: int) -> Case:
    def brain(view: Any) -> Any:
        if "Sign out" in view.page:
            return done("Sign out")
        return [
            view.do("fill", "User", text="{{login.username}}"),
            view.do("fill", "Password", text="{{login.password}}"),
            view.do("click", "Save"),
        ]

    fields = "<label>User <input></label><label>Password <input type=password name=word></label>"
    form = _form(world, count, fields, "<a href=/out>Sign out</a>")
    stored = world.credential("password", username="clerk", password="correct-horse")
    parameter = {"parameter_type": "credential", "key": "login", "credential_id": stored}
    return Case(form | {"parameter_keys": ["login"]}, brain=brain, parameters=[parameter])


@case(*_ROWS)
def extraction(world: World, count: int) -> Case:
    def brain(view: Any) -> Any:
        return done("Firms", source="page", changed=False, data=re.findall(r"R\d+", view.page))

    fields = {"url": _page(world, count), "disable_cache": True}
    schema = {"type": "array", "items": {"type": "string"}}
    fields |= {"data_extraction_goal": "List every id", "data_schema": schema}
    return Case(fields, f'"R{count - 1}"', brain)


@case(*_ROWS)
def goto_url(world: World, count: int) -> Case:
    return Case({"url": _page(world, count)})


@case(*_ROWS)
def print_page(world: World, count: int) -> Case:
    return Case({}, "it.pdf", before=_opening(world, count))


@case(*_ROWS)
def validation(world: World, count: int) -> Case:
    def brain(view: Any) -> Any:
        return {"verdicts": [{"holds": "Firms" in view.text}]}

    return Case({"complete_criterion": "Firms are listed"}, "", brain, _opening(world, count))


@case("kB", 1, 50_000)
def file_download(world: World, size: int) -> Case:
    link = f"<a href={world.serve(attachment('a.bin', b'x' * 1000 * size))}>Statement</a>"
    fields = {"url": _page(world, 10, link), "navigation_goal": "Download the statement"}
    fields |= {"disable_cache": True}
    return Case(fields, "a.bin", lambda view: [view.do("download", "Statement")])
