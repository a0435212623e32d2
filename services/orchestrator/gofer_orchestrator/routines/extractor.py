"""Record extractors: learned from the model's answer, and kept only if they reproduce it."""

from dataclasses import dataclass

from pydantic import JsonValue

from gofer_common import values
from gofer_common.certainty import UndecidedError, converted
from gofer_common.contracts import browser
from gofer_common.contracts.routine import Extractor, Reading, Rule
from gofer_orchestrator.browser import Browser


@dataclass(frozen=True)
class Record:
    data: dict[str, JsonValue]
    shown: dict[str, str]  # each field as the page writes it


async def learn(
    page: Browser, data: JsonValue, labels: dict[str, str], rule: Rule | None
) -> tuple[Extractor, Record]:
    if not isinstance(data, dict) or not data:
        raise UndecidedError("the output is not one record")
    if unlabelled := data.keys() - labels.keys():
        raise UndecidedError(f'the field "{min(unlabelled)}" stands beside no label')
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
            raise UndecidedError(f'the field "{name}" is not what stands beside "{label}"')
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
        record.data[name] = converted(reading.label, text, reading.formats, reading.shape)
    return record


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
