"""Tables whose header holds the stations or sample times. They are turned, so that every table runs down."""

import re

import numpy as np
from msgspec.structs import replace

from labreport.ingest.cell import TEXT
from labreport.ingest.cells.grid import Grid
from labreport.ingest.headers import Header
from labreport.ingest.layout.labels import named_by
from labreport.ingest.layout.marks import Mark, parse_mark
from labreport.ingest.layout.row_names import row_headers
from labreport.ingest.layout.table import Column, Table, filled
from labreport.ingest.lexicon import words_of
from labreport.ingest.refusal import check_series
from labreport.ingest.vocabulary import BASELINE, IDENTIFIERS, SUMMARIES
from labreport.settings import ReadSettings
from labreport.spacing import counts_up
from labreport.units import CONCENTRATION, LENGTH, TIME
from labreport.wording import folded

MOST_SUMMARY_ROWS = 20
PARTS = ("cells", "kinds", "values", "places", "doubtful")
COUNTED_ON = re.compile(r"(?i)\+ ?\d|after|post")


def turned(table: Table, grid: Grid, row: int, settings: ReadSettings) -> Table | None:
    """The table with its rows as columns, or None if its header, in this row of the grid, is only names."""
    named = named_by(list(table.columns), settings.x, settings.y, *settings.columns.values())
    told = [column for column in named if column.is_numeric]
    marks = _marks(table, grid, row)
    if len({mark.value for mark in marks.values()}) < 2:
        return None
    others = [column for column in table.columns if column not in marks and column.kinds.any()]
    corner = _left_of(next(iter(marks)), others)
    if _numbers_trials(marks, others, corner):
        return None
    listed_in = ("x" if settings.x else "y") if told else ""
    one_list = bool(settings.x) != bool(settings.y) and len(told) > 1 and set(told) <= marks.keys()
    if told and not one_list:
        return None
    marks = {column: marks[column] for column in told or marks}
    start = [] if told else _baseline(others, list(marks), grid, row)
    marks = {column: replace(next(iter(marks.values())), value=0.0) for column in start} | marks
    axis, body = _axis(marks, [column for column in corner if column not in start], grid, row)
    remarks = tuple(f"{c.title} is taken as time 0, since the other times count on from it." for c in start)
    return replace(across(table, list(marks), axis, body, settings), remarks=remarks, listed_in=listed_in)


def _marks(table: Table, grid: Grid, row: int) -> dict[Column, Mark]:
    return {
        column: mark
        for column in table.columns
        if (mark := parse_mark(grid.text(row, column.places[0, 1] - 1), grid.lexicon))
        if column.is_numeric or not column.kinds.any()
    }


def across(table: Table, columns: list[Column], axis: Column, body: Header, settings: ReadSettings) -> Table:
    """With a series in each row of these columns. `body` says what they hold."""
    check_series(len(columns[0].cells) - MOST_SUMMARY_ROWS)
    others = [column for column in table.columns if column not in columns and column.kinds.any()]
    chosen = named_by(others, settings.series, settings.condition)
    chosen += filter(_is_label, _left_of(columns[0], others))
    labels = [column for column in others if column in chosen or column.role in IDENTIFIERS]
    rows = [row for row in _rows(columns, row_headers(table, labels, body, settings)) if row.kinds.any()]
    aside = tuple(column for column in others if column.is_numeric and column not in labels)
    left_out = tuple(column.left_out(f"{column.title} gives no station or time") for column in aside)
    return replace(table, columns=(axis, *rows), across=True, aside=aside, left_out=left_out)


def _left_of(first: Column, columns: list[Column]) -> list[Column]:
    return [column for column in columns if column.places[0, 1] < first.places[0, 1]]


def _is_label(column: Column) -> bool:
    counter = column.role == "index" or not column.header.text
    return counter or not (column.is_numeric or column.role in ("note", "date"))


def _is_baseline(text: str) -> bool:
    return any(folded(word) in BASELINE for word in words_of(text))


def _baseline(others: list[Column], timed: list[Column], grid: Grid, row: int) -> list[Column]:
    """The column beside "+20 min" and "+40 min", if it is the baseline from which they count."""
    found = [column for column in others if column.is_numeric and _is_baseline(column.header.name)]
    texts = [grid.text(row, column.places[0, 1] - 1) for column in timed]
    marks = [parse_mark(text, grid.lexicon) for text in texts if COUNTED_ON.search(text)]
    later = [mark for mark in marks if mark and mark.value > 0 and mark.role in (TIME, "")]
    return found if len(found) == 1 and len(later) == len(timed) else []


def turned_pairs(table: Table, settings: ReadSettings) -> Table | None:
    """The same for a header such as "Subject, time_1, y_1, time_2, y_2", with a series in each row."""
    times, measured = _pairs(table)
    if len(times) < 2 or settings.x or settings.y:
        return None
    labels = [column for column in table.columns if column.role in IDENTIFIERS and not column.header.run]
    names = row_headers(table, labels, Header(), settings)
    if not (_name_each_row(labels, names) or _is_preset(times) or _is_preset(measured)):
        return None
    check_series(len(names) - MOST_SUMMARY_ROWS)
    pairs = zip(_rows_like(times, names), _rows_like(measured, names), strict=True)
    return replace(table, columns=tuple(column for pair in pairs for column in pair), across=True)


def _pairs(table: Table) -> tuple[list[Column], list[Column]]:
    """The numbered times and the columns of another quantity, if they have the same numbers."""
    numbered = [c for c in table.columns if c.header.measured and c.header.run.isdigit() and c.count]
    times = [column for column in numbered if column.role == TIME]
    other = next((column.role for column in numbered if column.role != TIME), None)
    measured = [column for column in numbered if column.role == other]
    return (
        (times, measured) if [c.header.run for c in times] == [c.header.run for c in measured] else ([], [])
    )


def _name_each_row(labels: list[Column], names: list[Header]) -> bool:
    distinct = len({(name.run, name.condition) for name in names}) == len(names)
    return distinct and any(column.role in ("run", "subject") for column in labels)


def _is_preset(columns: list[Column]) -> bool:
    """Whether each column holds one station or time, the same in every row."""
    return not any(column.varies and column.count > 1 for column in columns)


def _rows_like(columns: list[Column], names: list[Header]) -> list[Column]:
    first = columns[0].header
    headers = [
        replace(name, role=first.role, unit=first.unit, tags=name.tags | first.tags | {"run"})
        for name in names
    ]
    return _rows(columns, headers, f" (columns like {columns[0].title})")


def _rows(columns: list[Column], headers: list[Header], which: str = "") -> list[Column]:
    stacks = {part: np.stack([getattr(column, part) for column in columns], axis=1) for part in PARTS}
    return [
        Column(
            header=header,
            where=f"row {stacks['places'][at, 0, 0]}{which}",
            **{p: stacks[p][at] for p in PARTS},
        )
        for at, header in enumerate(headers)
    ]


def _numbers_trials(marks: dict[Column, Mark], others: list[Column], corner: list[Column]) -> bool:
    """Whether the numbers in the header only count trials or subjects, as in "Position, T1, T2"."""
    roles = {mark.role for mark in marks.values()}
    if LENGTH not in roles and any(c.header.measured and filled(c) is not c for c in corner):
        return True  # a quantity that is set once for each block of trials is the x
    if roles != {""} and "sample" not in roles:
        return False
    if any(column.is_numeric and column.header.axial for column in others):
        return True
    if roles != {""} or any(column.role in IDENTIFIERS for column in corner):
        return False
    if not corner:
        return any(mark.body.text for mark in marks.values())
    left = corner[-1]
    return left.is_numeric and left.role != "index" and bool(left.header.text or not counts_up(left.values))


def from_marks(column: Column, marks: list[Mark | None], header: Header) -> Column:
    """The column with each label as a number. Ranges that follow on, 0–1 and 1–2, are intervals."""
    found = [mark for mark in marks if mark]
    origin = found[0].start or 0.0
    if len(found) > 1 and found[1].start == found[0].value:
        header, origin = replace(header, tags=header.tags | {"interval"}), 0.0
    cells = column.cells.copy()
    for at, mark in enumerate(marks):
        if mark and column.kinds[at] == TEXT:
            cells[at] = f"{mark.value - origin:.12g} {mark.unit}"
    return replace(column, header=header).holding(cells)


def _axis(marks: dict[Column, Mark], corner: list[Column], grid: Grid, row: int) -> tuple[Column, Header]:
    """The header row as a column, and what the header says of the numbers under it.

    The words around a number, a name that spans the columns, and the corner may each speak of either.
    """
    top, around = next((column.header, mark.body) for column, mark in marks.items())
    # Beside a column of subjects, one of days names its own cells, and not the header's.
    own = [column for column in corner if column.role not in IDENTIFIERS]
    side = own[-1].header if own and (len(own) == len(corner) or own[-1].header.unit != "d") else Header()
    role = next((mark.role for mark in marks.values() if mark.role), "") or _role_of_numbers(
        top, around, side
    )
    hints = [head for head in (around, top, side) if head.measured and head.role != role]
    if not role and any(column.role == "subject" for column in corner):  # T0, T1 and T2 are samples
        hints = [head for head in hints if head.role != TIME]
    indices = [column.places[0, 1] - 1 for column in marks]
    column = Column(
        header=Header(),
        cells=grid.cells[row, indices],
        kinds=grid.kinds[row, indices],
        values=grid.values[row, indices],
        places=np.array([(row + 1, index + 1) for index in indices]),
        doubtful=grid.doubtful[row, indices],
        where=f"row {row + 1}",
    )
    body = max(hints, key=lambda head: bool(head.unit), default=Header())
    return from_marks(column, list(marks.values()), _axis_header(role, top, around, side)), body


def _role_of_numbers(top: Header, around: Header, side: Header) -> str:
    if side.axial and side.role != CONCENTRATION:  # which is measured, and never preset
        return side.role
    return top.role if top.role in (TIME, LENGTH) and not around.text else ""


def _axis_header(role: str, top: Header, around: Header, side: Header) -> Header:
    speakers = [head for head in (side, top, around) if head.role == role or (head is side and not head.role)]
    own = max(speakers, key=lambda head: bool(head.unit), default=Header())
    if not own.unit and (own is not side or (role and not side.role)):
        return Header(role=role)
    return replace(own, role=role, run="", tags=own.tags - SUMMARIES.keys())
