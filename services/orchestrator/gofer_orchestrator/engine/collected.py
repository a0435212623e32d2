"""The lists that a run has gathered: what the model sees of them, and the data that it declares."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, JsonValue

from gofer_common import data_schema
from gofer_common.contracts.listing import Column, Listing
from gofer_common.contracts.routine import Condition, ItemField, ListReading, Test
from gofer_common.packing import unpack
from gofer_common.page_text import lists, quotes
from gofer_common.page_text.certainty import UndecidedError
from gofer_common.tables import JournalEntry
from gofer_orchestrator.engine import demands
from gofer_orchestrator.engine.job import Job, Workbench
from gofer_orchestrator.journal import outcome_of
from gofer_orchestrator.model import FaultyReplyError

_FIRST, _LAST = 5, 2
_FEW_VALUES = 8
_ROWS_TRIED = 200
_CELL_CHARS = 300
_FOUND_CHARS = 12_000
_READ_CHARS = 200_000

_HOW = """\
Don't write a gathered list out. Where it belongs in done's data, put \
{"$each":{"<field>":"<column>",...},"like":[<one of its items, as the data should have it>]} \
and code builds it. Optional: "where":{"<column>":"<cell>" or \
{"not"|"has"|">"|">="|"<"|"<=":value}}, "limit":N, "list":<number>. \
find and read also show its other items.
"""
_IF_PARTIAL = """\
A PARTIAL list fails the task. You may collect again, with the ref of the control that turns its \
pages, or with "pages":false if the task wants only this page or no such control exists.
"""


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _as_tests(value: object) -> object:
    return value if isinstance(value, dict) else {"is": value}


class Each(BaseModel, coerce_numbers_to_str=True):
    columns: JsonValue = Field(alias="$each")
    like: Annotated[list[JsonValue], BeforeValidator(_as_list)] = []
    where: dict[str, Annotated[dict[Test, str], BeforeValidator(_as_tests)]] = {}
    limit: int | None = Field(default=None, ge=1)
    number: int | None = Field(default=None, alias="list", ge=1)


@dataclass
class Built:
    """The data of a "done", with each declared list in it."""

    data: JsonValue = None
    written: JsonValue = None  # without the lists that code built, which need no tracing
    readings: list[ListReading] = field(default_factory=list)
    counts: list[str] = field(default_factory=list)  # as evidence
    partial: str | None = None  # why a list in it is not whole
    selective: bool = False  # the model chose to take less than was there


async def listing_of(bench: Workbench, entry: JournalEntry) -> Listing:
    value = outcome_of(entry).value
    assert isinstance(value, dict)
    packed = value["listing"]
    assert isinstance(packed, dict)
    return Listing.model_validate(await unpack(bench.ctx.platform.store, packed))


def gatherings(bench: Workbench) -> list[JournalEntry]:
    return [e for e in bench.journal.entries if e.kind == "collect" and e.state == "done"]


def counted(items: list[JsonValue], listing: Listing) -> str:
    return f"{len(items)} of the {len(listing.rows)} items gathered"


class Collected:
    def __init__(self, bench: Workbench, seen: list[str]) -> None:
        self.listings: list[Listing] = []
        self._bench = bench
        self._seen = seen

    async def load(self) -> None:
        """From the journal, so those of a replay or an earlier try count too."""
        for entry in gatherings(self._bench)[len(self.listings) :]:
            self.listings.append(listing := await listing_of(self._bench, entry))
            self._seen.append(_text(listing))

    @property
    def guidance(self) -> str:
        return _HOW + _IF_PARTIAL * bool(self.listings[-1].partial) + "\n" if self.listings else ""

    def shown(self, find: str, whole: bool) -> str:
        """The lines that follow the page's own."""
        numbered = enumerate(self.listings, 1)
        return "".join(f"\n{sample(n, each, find, whole)}" for n, each in numbered)

    def pages_seen(self) -> list[str]:
        """What was seen, without the gathered lists."""
        gathered = set(map(_text, self.listings))
        return [text for text in self._seen if text not in gathered]

    def has(self, quote: str) -> bool:
        return any(quotes.occurrences(quote, _text(each)) for each in self.listings)

    def build(self, data: JsonValue, job: Job) -> Built:
        built, parts = Built(), []
        for path, value in lists.leaves(data):
            if isinstance(value, dict) and value:
                parts.append((path, self._items(path, Each.model_validate(value), built)))
            else:
                parts.append((path, value))
        built.data = lists.assemble(parts)
        declared = [reading.path for reading in built.readings]
        built.written = lists.assemble([part for part in parts if part[0] not in declared])
        if built.readings and data_schema.violations(job.data_schema, built.data):
            self._allow_empty_text(built)
        if self.listings and not built.readings:
            last, lengths = self.listings[-1], [len(v) for _, v in parts if isinstance(v, list)]
            built.selective = bool(last.partial) or len(last.rows) not in lengths
            if lengths and max(lengths) <= len(last.rows) and not demands.counts(job.goal):
                built.partial = last.partial
        return built

    def _items(self, path: lists.Keys, each: Each, built: Built) -> JsonValue:
        number = each.number or len(self.listings)
        if not 0 < number <= len(self.listings):
            raise FaultyReplyError('"$each" needs a list that collect has gathered')
        listing = self.listings[number - 1]
        reading = ListReading.model_construct(
            path=path,
            source=listing.source,
            gathered=len(self.listings) - number + 1,
            fields=[],
            limit=str(each.limit) if each.limit else None,
        )
        try:
            reading.where = [
                Condition(column=_column(listing, name), test=test, value=value)
                for name, tests in each.where.items()
                for test, value in tests.items()
            ]
            reading.fields = _fields(listing, each)
            items = _built(listing, reading)
        except UndecidedError as error:
            advice = 'if a format is in doubt, add the item with that cell to "like"'
            raise FaultyReplyError(f'"$each" can\'t be applied: {error}; {advice}') from None
        built.readings.append(reading)
        built.counts.append(counted(items, listing))
        built.partial = built.partial or lists.shortfall(listing, reading, len(items))
        built.selective |= bool(each.limit or listing.capped or listing.goes_on or not items)
        return items

    def _allow_empty_text(self, built: Built) -> None:
        """Where the schema takes no null for an empty cell."""
        parts = {tuple(path): value for path, value in lists.leaves(built.data)}
        for reading in built.readings:
            for each in (each for each in reading.fields if each.formats == ["text"]):
                each.blank = ""
            parts[tuple(reading.path)] = _built(self.listings[-reading.gathered], reading)
        built.data = lists.assemble([(list(path), value) for path, value in parts.items()])


def _column(listing: Listing, name: JsonValue) -> Column:
    if not isinstance(name, str):
        raise UndecidedError("each field must name a column")
    return listing.columns[lists.named(listing, name)]


def _built(listing: Listing, reading: ListReading) -> list[JsonValue]:
    place_of = listing.columns.index
    return lists.build(lists.kept_rows(listing, reading, place_of), reading.fields, place_of)


def _fields(listing: Listing, each: Each) -> list[ItemField]:
    """Their formats are those that give the model's own examples from a row."""
    columns = {tuple(path): _column(listing, name) for path, name in lists.leaves(each.columns)}
    places = {path: listing.columns.index(column) for path, column in columns.items()}
    if listing.rows and not each.like:
        raise UndecidedError('"like" must give one of its items')
    examples: dict[tuple[str, ...], list[tuple[str, JsonValue]]] = {path: [] for path in columns}
    for item in each.like if listing.rows else []:
        given = {tuple(path): value for path, value in lists.leaves(item)}
        row = _row_like(listing, places, given)
        for path, place in places.items():
            text, value = row[place], given.get(path)
            examples[path].append((text, text if _is_clipped(text, value) else value))
    fields = []
    for path, column in columns.items():
        cells = [row[places[path]] for row in listing.rows]
        found = lists.field_of(list(path), column, examples[path], cells)
        if found is None:
            raise UndecidedError(f'the items of "like" write "{column.name}" in different ways')
        fields.append(found)
    return fields


def _row_like(
    listing: Listing, places: dict[tuple[str, ...], int], item: dict[tuple[str, ...], JsonValue]
) -> list[str]:
    def gives(text: str, value: JsonValue) -> bool:
        example = [(text, value)]
        return _is_clipped(text, value) or bool(lists.field_of([], listing.columns[0], example, []))

    # Trying formats is slow, so the rows that share a cell with it go first.
    texts = {value for value in item.values() if isinstance(value, str)}
    ranked = sorted(listing.rows, key=lambda row: -len(texts.intersection(row)))
    for row in ranked[:_ROWS_TRIED]:
        if all(gives(row[place], item.get(path)) for path, place in places.items()):
            return row
    likeliest = _line([ranked[0][place] for place in places.values()])
    raise UndecidedError(f'no row gives the item of "like"; its columns hold such as {likeliest}')


def _is_clipped(text: str, value: JsonValue) -> bool:
    start = text[:_CELL_CHARS]
    return len(text) > _CELL_CHARS and isinstance(value, str) and value.startswith(start)


def _text(listing: Listing) -> str:
    return "\n".join([f"{len(listing.rows)} items", *(" | ".join(row) for row in listing.rows)])


def _line(row: list[str]) -> str:
    return " | ".join(t if len(t) <= _CELL_CHARS else f"{t[:_CELL_CHARS]}…" for t in row)


def sample(number: int, listing: Listing, find: str, whole: bool) -> str:
    rows = listing.rows
    state = f"PARTIAL: {listing.partial}" if listing.partial else "complete"
    state = "only the first" if listing.capped else "this page only" if listing.goes_on else state
    lines = [f"(gathered list {number}: {len(rows)} items, {state})"]
    lines.append(_line([column.name for column in listing.columns]))
    if find or whole or len(rows) <= 2 * _FIRST + _LAST:
        found = [_line(row) for row in rows if find.casefold() in " | ".join(row).casefold()]
        room = _FOUND_CHARS if find else _READ_CHARS
        shown = [line for line in found if (room := room - len(line)) > 0]
        rest = len(found) - len(shown)
        return "\n".join([*lines, *shown, *([f"(… {rest} more)"] if rest else [])])
    lines += [*map(_line, rows[:_FIRST]), "…", *map(_line, rows[-_LAST:])]
    for place, column in enumerate(listing.columns):
        if len(cells := dict.fromkeys(row[place] for row in rows)) <= _FEW_VALUES:
            lines.append(f"({column.name} is always one of: {_line(list(cells))})")
    return "\n".join(lines)
