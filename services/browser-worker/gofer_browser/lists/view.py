"""What a page shows of a list at one moment, and how such views add up to the list."""

from pydantic import BaseModel


class Slot(BaseModel):
    heading: str | None = None  # only in a table
    kind: str = ""
    marks: list[str] = []


class Row(BaseModel):
    at: int  # pixels from the top of what scrolls
    index: int  # from 1, if the page numbers its rows
    cells: list[tuple[str, str, str]]  # slot, text, and the label that stands before it

    @property
    def texts(self) -> list[str]:
        return [text for _, text, _ in self.cells]


class View(BaseModel):
    key: str
    kind: str
    score: float
    title: str
    slots: dict[str, Slot]
    rows: list[Row]
    uneven: int  # rows that don't line up with the headings
    columns: int  # as a grid declares them
    total: int | None
    pages: int | None
    place: str  # such as "11-20 of 57"
    extent: int
    busy: bool
    ways: dict[str, str]  # next, previous, more or doubt -> the name of its control

    @property
    def texts(self) -> list[list[str]]:
        return [row.texts for row in self.rows]


class Sheet:
    """The rows of one page. Equal rows are told apart by their number or their place."""

    def __init__(self) -> None:
        self.torn = False  # a view didn't join up with those before it
        self._placed: list[Row] = []
        self._numbered: dict[int, Row] = {}

    @property
    def rows(self) -> list[Row]:
        numbered = (row for _, row in sorted(self._numbered.items()))
        return self._placed or [row for row in numbered if any(row.texts)]

    @property
    def has_gaps(self) -> bool:
        numbers = self._numbered.keys()
        return self.torn or bool(numbers and max(numbers) - min(numbers) >= len(self.rows))

    def add(self, rows: list[Row]) -> None:
        if rows and not self._placed and _are_numbered(rows):
            for row in rows:  # pinned and unloaded columns make a row come in pieces
                known = self._numbered.setdefault(row.index, row)
                cells = {cell[0]: cell for cell in (*known.cells, *row.cells)}
                known.cells = list(cells.values()) if _is_of_grid(row) else row.cells
        elif rows:
            start = self._start_of(rows)
            self.torn |= start is None or bool(self._numbered)
            start = len(self._placed) if start is None else start
            self._placed[start : start + len(rows)] = rows

    def _start_of(self, rows: list[Row]) -> int | None:
        known, first = self._placed, rows[0]
        if not known:
            return 0
        for start in sorted(range(len(known)), key=lambda n: abs(known[n].at - first.at)):
            pairs = zip(known[start:], rows, strict=False)
            if abs(known[start].at - first.at) <= 1:  # in its old place, a value may have ticked
                if any({*old.texts} & {*new.texts} for old, new in pairs):
                    return start
            elif known[start].texts == first.texts and all(a.texts == b.texts for a, b in pairs):
                return start
        return None


def _is_of_grid(row: Row) -> bool:
    return all(slot[:1].isalnum() for slot, _, _ in row.cells)


def _are_numbered(rows: list[Row]) -> bool:
    """Groups may each number their items from 1."""
    places = {(row.index, row.at) for row in rows}
    return all(row.index for row in rows) and len(places) == len({row.index for row in rows})
