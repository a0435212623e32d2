"""Writes how a script reads its output, and confirms its evidence."""

from collections.abc import Callable
from typing import Any

from gofer_api.script.code import Code, call, literal
from gofer_api.script.texts import Texts
from gofer_common.contracts.actions import Collect
from gofer_common.contracts.listing import Column
from gofer_common.contracts.routine import Extractor, Finish, ListReading, Rule, Uses
from gofer_common.errors import InvalidError
from gofer_common.page_text.lists import assemble

Text = Callable[[str], Code | str]


def ending(finish: Finish, signs_in: bool, tables: dict[int, str], texts: Texts) -> list[str]:
    """`tables` names the variables of the lists that steps gathered, counted from the last."""
    if finish.acted:  # each step has checked its own effect
        return ["return None"]
    lines = [call("run.arrive", finish.page, *finish.other_pages).text]
    if finish.extractor:
        lines.append(f"output = {_output(finish.extractor, finish.uses, tables, texts)}")
    confirm = call(
        "run.confirm",
        quotes=[texts.plain(quote, finish.uses) for quote in finish.quotes],
        files=finish.files,
        url=finish.url,
        fresh=finish.fresh,
        any_quote=signs_in,
    )
    return [*lines, confirm.text, f"return {'output' if finish.extractor else None}"]


def row_rule(rule: Rule, text: Text, headers: list[str]) -> Code:
    where = {heading: text(cell) for heading, cell in rule.where.items()}
    end = "max" if rule.max is not None else "min"
    return call("RowRule", end, rule.column, where=where, headers=headers)


def gathering(source: Collect, uses: Uses, texts: Texts) -> Code:
    title = texts.plain(source.text, uses)
    headings = [each for each in source.headings if _is_heading(Column(name=each))]
    options = {"title": title, "limit": source.limit, "one_page": not source.pages}
    return call("read_table", Code("run"), headings, **options)


def _output(extractor: Extractor, uses: Uses, tables: dict[int, str], texts: Texts) -> Code:
    def text(given: str) -> Code | str:
        return texts.plain(given, uses)

    where = {heading: text(cell) for heading, cell in extractor.where.items()}
    row = row_rule(extractor.rule, text, []) if extractor.rule else call("RowRule", where=where)
    parts: list[tuple[list[str], Any]] = []
    for name, field in extractor.fields.items():
        options = {"formats": field.formats, "like": literal(field.shape)}
        value = call("run.read", name, text(field.label), **options, row=field.in_row and row)
        parts.append(([name] if field.path is None else field.path, value))
    for each in extractor.lists:
        known = tables.get(each.gathered)
        table = Code(known) if known else gathering(each.source, uses, texts)
        parts.append((each.path, _items(table, each, text)))
    return literal(assemble(parts))


def _items(table: Code, reading: ListReading, text: Text) -> Code:
    for column in [f.column for f in reading.fields] + [c.column for c in reading.where]:
        if not _is_heading(column):
            raise InvalidError(
                "A script reads a list only from the cells under a table's headings, and this "
                f'routine reads "{column.name}" from cards, links or sections.'
            )
    fields = [
        call(
            "item_field",
            field.path,
            field.column.name,
            formats=field.formats,
            like=literal(field.shapes),
            blank=field.blank is not None and literal(field.blank),
        )
        for field in reading.fields
    ]
    where = [(each.column.name, each.test, text(each.value)) for each in reading.where]
    return call("items_of", table, *fields, where=where, limit=text(reading.limit or ""))


def _is_heading(column: Column) -> bool:
    return not (column.kind or column.name == "section" or column.name.endswith(" link"))
