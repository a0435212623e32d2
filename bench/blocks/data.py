"""Cases for the blocks that work on files and values, and for those that steer a run."""

from __future__ import annotations

import re
from typing import Any

from tests.support import documents as made
from tests.support.agents import block
from tests.support.desk import answer, open_pause

from .. import documents
from .world import Case, World, case, prose, records

_BRANCH = {"branch_conditions": [{"criteria": {"expression": "{{ current_index >= 0 }}"}}]}


@case("CSV rows", 10, 100_000)
def file_url_parser(world: World, count: int) -> Case:
    file = world.upload("rows.csv", lambda path: documents.write_csv(path, count))
    return Case({"file_url": file}, f"{count - 1:07}")


@case("pages", 1, 300)
def pdf_parser(world: World, count: int) -> Case:
    file = world.upload("pages.pdf", lambda path: documents.write_pdf(path, count))
    return Case({"file_url": file}, "thirty days")


@case("pages", 1, 300)
def pdf_fill(world: World, count: int) -> Case:
    content = made.joined(made.form(), *[made.pdf(*[prose(1)] * (count - 1))] * (count > 1))
    fields = {"file_url": world.upload("form.pdf", lambda path: path.write_bytes(content))}
    fields |= {"prompt": "The name is Ada Byron."}
    return Case(fields, "form_filled.pdf", lambda _: {"fields": {"f1": "Ada Byron"}})


@case("pages, cut in twos", 2, 200)
def split_pdf(world: World, count: int) -> Case:
    def brain(view: Any) -> Any:
        pages = [int(number) for number in re.findall(r"\[Page (\d+)]", view.text)]
        if '"notes"' in view.system:
            return {"notes": ["Terms"] * len(pages)}
        return {"documents": [{"name": f"P{n}", "ranges": [[n, n + 1]]} for n in pages[::2]]}

    file = world.upload("bundle.pdf", lambda path: documents.write_pdf(path, count))
    return Case({"file_url": file, "prompt": "Cut every two pages."}, f"P{count - 1}.pdf", brain)


@case("rows, as xlsx", 10, 100_000)
def data_export(world: World, count: int) -> Case:
    fields = {"data": "{{ get_output.body }}", "format": "xlsx"}
    return Case(fields, str(count), before=world.fetching(records(count)))


@case("rows read", 10, 100_000)
def code(world: World, count: int) -> Case:
    fields = {"code": "count = len(get.body)"}
    return Case(fields, str(count), before=world.fetching(records(count)))


@case("kB of prompt", 1, 100)
def text_prompt(world: World, size: int) -> Case:
    fields = {"prompt": "When do the goods arrive? {{ get_output.body.text }}"}
    before = world.fetching({"text": prose(size)})
    return Case(fields, "Soon", lambda _: {"answer": "Soon"}, before)


@case("rows read", 10, 100_000)
def conditional(world: World, count: int) -> Case:
    branch = {"criteria": {"expression": f"{{{{ get_output.body | length == {count} }}}}"}}
    return Case({"branch_conditions": [branch]}, before=world.fetching(records(count)))


@case("passes", 1, 200)
def for_loop(_world: World, count: int) -> Case:
    items = {"loop_variable_reference": f"{{{{ range({count}) | list }}}}"}
    return Case(items | {"loop_blocks": [block("conditional", "each", **_BRANCH)]})


@case("passes", 1, 200)
def while_loop(_world: World, count: int) -> Case:
    condition = {"expression": f"{{{{ current_index < {count} }}}}"}
    return Case({"condition": condition, "loop_blocks": [block("conditional", "each", **_BRANCH)]})


@case("seconds", 0, 1)
def wait(_world: World, seconds: int) -> Case:
    return Case({"wait_sec": seconds})


@case("rows read", 10, 100_000)
def terminate(world: World, count: int) -> Case:
    fields = {"reason": "There are {{ get_output.body | length }} rows."}
    return Case(fields, before=world.fetching(records(count)), status="terminated")


@case("rows passed on", 10, 10_000)
def workflow_trigger(world: World, count: int) -> Case:
    rows = {"parameter_type": "workflow", "key": "rows", "workflow_parameter_type": "json"}
    child = world.agents.save([block("code", "count", code="count = len(rows)")], [rows])
    fields = {"workflow_permanent_id": child, "payload": {"rows": "{{ get_output.body }}"}}
    return Case(fields, f'"count": {count}', before=world.fetching(records(count)))


@case("kB of instructions, approved at once", 1, 20)
def human_interaction(world: World, size: int) -> Case:
    def approve(run_id: str) -> None:
        answer(world.agents.http, run_id, open_pause(world.agents.http, run_id), "yes")

    return Case({"instructions": prose(size)}, "approved", meanwhile=approve)
