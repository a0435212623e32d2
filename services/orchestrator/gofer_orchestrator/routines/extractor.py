"""Record extractors: learned from the model's answer, and kept only if they reproduce it."""

from dataclasses import dataclass

from pydantic import JsonValue

from gofer_common import values
from gofer_common.contracts import browser
from gofer_common.contracts.routine import Extractor, Reading, Rule
from gofer_orchestrator.browser import Browser


class UnreadableError(Exception):
    """The page doesn't give a field for certain. The message says which, and why."""


@dataclass(frozen=True)
class Record:
    data: dict[str, JsonValue]
    shown: dict[str, str]  # each field as the page writes it


async def learn(
    page: Browser, data: JsonValue, labels: dict[str, str], rule: Rule | None
) -> tuple[Extractor, Record]:
    if not isinstance(data, dict) or not data:
        raise UnreadableError("the output is not one record")
    if unlabelled := data.keys() - labels.keys():
        raise UnreadableError(f'the field "{min(unlabelled)}" stands beside no label')
    readings = await page.call(browser.READ, labels=[labels[name] for name in data], rule=rule)
    fields, shown = {}, {}
    for name, value in data.items():
        label = labels[name]
        in_row = _cell(readings, label) is not None
        text = shown[name] = _shown(readings, label, in_row)
        formats = [
            format_name
            for format_name, convert in values.FORMATS.items()
            if value is not None and not isinstance(value, bool) and convert(text) == value
        ]
        if not formats:
            raise UnreadableError(f'the field "{name}" is not what stands beside "{label}"')
        formats = ["text"] if "text" in formats else formats
        fields[name] = Reading(
            label=label, in_row=in_row, formats=formats, shape=values.shape(text)
        )
    by_row = any(reading.in_row for reading in fields.values())
    return Extractor(fields=fields, rule=rule if by_row else None), Record(data, shown)


async def extract(page: Browser, extractor: Extractor) -> Record:
    labels = [reading.label for reading in extractor.fields.values()]
    readings = await page.call(browser.READ, labels=labels, rule=extractor.rule)
    record = Record({}, {})
    for name, reading in extractor.fields.items():
        text = record.shown[name] = _shown(readings, reading.label, reading.in_row)
        converted = [
            values.FORMATS[each](text) for each in reading.formats if each in values.FORMATS
        ]
        fitting = [value for value in converted if value is not None]
        if values.shape(text) != reading.shape or not fitting:
            raise UnreadableError(f'"{reading.label}" shows "{text}", a new kind of value')
        if any(value != fitting[0] for value in fitting):
            raise UnreadableError(f'"{reading.label}" shows "{text}", which reads in two ways')
        record.data[name] = fitting[0]
    return record


def _cell(readings: browser.Readings, label: str) -> str | None:
    cells = [
        text for heading, text in readings.row.items() if heading.casefold() == label.casefold()
    ]
    return next(iter(cells), None)


def _shown(readings: browser.Readings, label: str, in_row: bool) -> str:
    found = [_cell(readings, label)] if in_row else readings.beside[label]
    if len(found) > 1:
        raise UnreadableError(f'{len(found)} different values stand beside "{label}"')
    if not found or found[0] is None:
        raise UnreadableError(f'nothing stands beside "{label}"')
    return found[0]
