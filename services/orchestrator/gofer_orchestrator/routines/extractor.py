"""Extractors: learned from the model's answer, and kept only if they reproduce it."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import JsonValue

from gofer_common.contracts import browser
from gofer_common.contracts.actions import Collect
from gofer_common.contracts.listing import Listing
from gofer_common.contracts.routine import Extractor, ItemField, ListReading, Reading, Uses
from gofer_common.page_text import lists, quotes, values
from gofer_common.page_text.certainty import UndecidedError, converted
from gofer_common.page_text.writing import SLOT
from gofer_orchestrator.engine import collected, demands
from gofer_orchestrator.engine.executor import execute
from gofer_orchestrator.engine.job import Job, Workbench
from gofer_orchestrator.engine.reply import Done
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.routines import binding

NO_ITEMS = "its list had no item to learn from"


@dataclass(frozen=True)
class Record:
    data: JsonValue
    shown: dict[str, str]  # each field outside a list, as the page writes it
    evidence: list[str]


async def learn(bench: Workbench, done: Done) -> tuple[Extractor, Uses, Record]:
    """Raises UndecidedError."""
    declared = {tuple(each.path): each for each in done.built.readings}
    extractor = Extractor(fields={}, rule=done.rule, where={} if done.rule else done.where)
    listings, fields = [], {}
    for path, value in lists.leaves(done.data):
        if reading := declared.get(tuple(path)):
            listing = await collected.listing_of(
                bench, collected.gatherings(bench)[-reading.gathered]
            )
            listings.append((reading, listing))
        elif not isinstance(value, list):
            fields[".".join(path)] = path, value
    for path, value in lists.leaves(done.data):
        if isinstance(value, list) and tuple(path) not in declared:
            listings.append(await _learn_list(bench, path, value, done.labels))
    extractor.lists = [reading for reading, _ in listings]
    if unlabelled := fields.keys() - done.labels.keys():
        raise UndecidedError(f'the field "{min(unlabelled) or "value"}" stands beside no label')
    readings = await _read(bench, extractor, [done.labels[name] for name in fields])
    for name, (path, value) in fields.items():
        label = done.labels[name]
        in_row = _cell(readings, label) is not None
        text = _shown(readings, label, in_row)
        if not (formats := lists.formats_giving(text, value)):
            raise UndecidedError(f'the field "{name}" is not what stands beside "{label}"')
        extractor.fields[name] = Reading(
            label=label,
            in_row=in_row,
            formats=formats,
            shape=values.shape(text),
            path=None if path == [name] else path,
        )
    if not any(reading.in_row for reading in extractor.fields.values()):
        if extractor.where and fields:  # or a table of one row would answer for any row
            raise UndecidedError("the cells that it names single out no row")
        extractor.rule, extractor.where = None, {}
    record = await _record(extractor, readings, [listing for _, listing in listings])
    if record.data != done.data:
        raise UndecidedError("the page doesn't give the model's answer by any rule")
    uses: Uses = {}
    return _generalized(extractor, bench.job, done, uses), uses, record


async def extract(bench: Workbench, extractor: Extractor, uses: Uses) -> Record:
    job, steps = bench.job, collected.gatherings(bench)
    extractor = _rewritten(extractor, lambda text: binding.fill(text, uses, job.inputs, job.today))
    listings = []
    for reading in extractor.lists:
        if 0 < reading.gathered <= len(steps):
            listings.append(await collected.listing_of(bench, steps[-reading.gathered]))
        else:
            listings.append(await _gather(bench, reading.source, replayed=True))
    labels = [each.label for each in extractor.fields.values()]
    readings = await _read(bench, extractor, labels, patient=True)
    return await _record(extractor, readings, listings)


async def _read(
    bench: Workbench, extractor: Extractor, labels: list[str], patient: bool = False
) -> browser.Readings:
    if not labels:
        return browser.Readings(beside={})
    return await bench.browser.call(
        browser.READ, labels=labels, rule=extractor.rule, where=extractor.where, patient=patient
    )


async def _gather(bench: Workbench, source: Collect, replayed: bool = False) -> Listing:
    entry = await execute(bench.journal, bench.browser, source, "", replayed=replayed)
    if error := outcome_of(entry).error:
        raise UndecidedError(error)
    return await collected.listing_of(bench, entry)


async def _record(extractor: Extractor, readings: browser.Readings, found: list[Listing]) -> Record:
    parts: list[tuple[lists.Keys, JsonValue]] = []
    shown, evidence = {}, []
    for name, reading in extractor.fields.items():
        text = shown[name] = _shown(readings, reading.label, reading.in_row)
        value = converted(reading.label, text, reading.formats, reading.shape)
        parts.append(([name] if reading.path is None else reading.path, value))
        evidence.append(f"{reading.label}: {text}")
    for each, listing in zip(extractor.lists, found, strict=True):
        items = await asyncio.to_thread(lists.replay, listing, each)
        parts.append((each.path, items))
        evidence.append(collected.counted(items, listing))
    return Record(lists.assemble(parts), shown, evidence)


async def _learn_list(
    bench: Workbench, path: lists.Keys, items: list[JsonValue], labels: dict[str, str]
) -> tuple[ListReading, Listing]:
    """One that the model wrote out must be the whole of a list on the page."""
    rows = [{tuple(keys): value for keys, value in lists.leaves(item)} for item in items]
    if not rows:
        raise UndecidedError(NO_ITEMS)
    if any(row.keys() != rows[0].keys() for row in rows):
        raise UndecidedError("its list has items of several kinds")
    if demands.counts(bench.job.goal):
        raise UndecidedError("the task asks for only some items of the list")
    texts = [value for value in rows[0].values() if isinstance(value, str)]
    hint = max(texts, key=lambda text: (values.kind(text) == "text", "://" not in text), default="")
    listing = await _gather(bench, Collect(text=hint, pages=False, limit=len(rows)))
    if listing.partial or listing.capped or listing.goes_on or len(listing.rows) != len(rows):
        raise UndecidedError("its list is not the whole of a list on the page")
    for place in range(len(listing.columns)):
        cell, *others = {row[place] for row in listing.rows}
        if not others and quotes.occurrences(cell, bench.job.goal):
            raise UndecidedError(f'the task may want only the items with "{cell}"')
    fields = []
    for keys in rows[0]:
        label = labels.get(".".join([*path, *keys])) or labels.get(".".join(keys))
        fields.append(_field(listing, list(keys), [row[keys] for row in rows], label))
    source = listing.source.model_copy(update={"pages": True, "limit": None})
    return ListReading(path=path, source=source, fields=fields), listing


def _field(
    listing: Listing, path: list[str], given: list[JsonValue], label: str | None
) -> ItemField:
    found = []
    for place, column in enumerate(listing.columns):
        cells = [row[place] for row in listing.rows]
        if field := lists.field_of(path, column, list(zip(cells, given, strict=True)), cells):
            found.append(field)
    if label and any(column.name.casefold() == label.casefold() for column in listing.columns):
        found = [field for field in found if field.column.name.casefold() == label.casefold()]
    elif all(value in (None, "") for value in given):
        found = []
    if len(found) != 1:
        raise UndecidedError(f'the field "{".".join(path)}" is not one column of the list')
    return found[0]


def _generalized(extractor: Extractor, job: Job, done: Done, uses: Uses) -> Extractor:
    """With a slot wherever an input stands, declared or not."""
    given = job.inputs | job.values_of(done.inputs)

    def with_slots(text: str) -> str:
        if SLOT.search(text):
            raise UndecidedError("its text holds ${...}")
        found = {n: v for n, v in given.items() if binding.with_slots(text, {n: v}, {}) != text}
        declared = {name: value for name, value in found.items() if name in done.inputs}
        if quotes.occurrences(text, job.skeleton) and not declared:
            return text
        chosen = declared or found
        if len(set(chosen.values())) < len(chosen):
            raise UndecidedError(f'several inputs may have given "{text}"')
        return binding.with_slots(text, chosen, uses)

    general = _rewritten(extractor, with_slots)
    if set(done.inputs) - job.inputs.keys() - uses.keys():
        raise UndecidedError("it isn't known how it follows from the date")
    cells = [*general.where.values(), *(c.value for each in general.lists for c in each.where)]
    for digits in re.findall(r"\d{3,}", SLOT.sub(" ", " ".join(cells))):
        if digits not in re.sub(r"\D", "", job.skeleton):
            raise UndecidedError("its filter holds a number that the task doesn't give")
    return general


def _rewritten(extractor: Extractor, change: Callable[[str], str]) -> Extractor:
    """`change` is given each text that an input may stand in."""
    extractor = extractor.model_copy(deep=True)
    for reading in extractor.fields.values():
        reading.label = change(reading.label)
    for cells in (extractor.where, extractor.rule.where if extractor.rule else {}):
        cells.update({heading: change(text) for heading, text in cells.items()})
    for each in extractor.lists:
        each.source.text = change(each.source.text)
        each.limit = each.limit and change(each.limit)
        for condition in each.where:
            condition.value = change(condition.value)
    return extractor


def _cell(readings: browser.Readings, label: str) -> str | None:
    cells = [
        text for heading, text in readings.row.items() if heading.casefold() == label.casefold()
    ]
    return next(iter(cells), None)


def _shown(readings: browser.Readings, label: str, in_row: bool) -> str:
    found = [_cell(readings, label)] if in_row else readings.beside[label]
    if len(found) > 1:
        raise UndecidedError(f'{len(found)} different values stand beside "{label}"')
    if not found or found[0] is None:
        raise UndecidedError(f'nothing stands beside "{label}"')
    return found[0]
