"""Tables whose header holds the stations or sample times. They are turned, so that every table runs down."""

import numpy as np
from msgspec.structs import replace

from labreport.ingest.cell import TEXT
from labreport.ingest.cells.grid import Grid
from labreport.ingest.headers import Header, parse_header
from labreport.ingest.layout.labels import labels_of, matching, names_in, subject_columns
from labreport.ingest.layout.marks import Mark, parse_mark
from labreport.ingest.layout.table import Column, Table
from labreport.ingest.lexicon import Lexicon
from labreport.ingest.refusal import check_series
from labreport.ingest.vocabulary import IDENTIFIERS, QUANTITIES, SUMMARIES
from labreport.settings import ReadSettings
from labreport.spacing import counts_up
from labreport.units import CONCENTRATION, LENGTH, TIME

MOST_SUMMARY_ROWS = 20
PARTS = ("cells", "kinds", "values", "places", "doubtful")


def turned(table: Table, grid: Grid, row: int, settings: ReadSettings) -> Table | None:
    """The table with its rows as columns, or None if its header, in this row of the grid, is only names."""
    marks = {
        column: mark
        for column in table.columns
        if (mark := parse_mark(grid.text(row, column.places[0, 1] - 1), grid.lexicon))
        if column.is_numeric or not column.kinds.any()
    }
    if len({mark.value for mark in marks.values()}) < 2:
        return None
    others = [column for column in table.columns if column not in marks and column.kinds.any()]
    corner = [column for column in others if column.places[0, 1] < next(iter(marks)).places[0, 1]]
    told = names_in(settings.y, *settings.columns.values())
    if _numbers_trials(marks, others, corner) or any(matching([*marks], name) for name in told):
        return None
    check_series(len(table.columns[0].cells) - MOST_SUMMARY_ROWS)
    chosen = [c for name in names_in(settings.series, settings.condition) for c in matching(others, name)]
    labels = [c for c in others if c in chosen or c.role in IDENTIFIERS or (c in corner and _is_label(c))]
    axis, body = _axis(marks, corner, grid, row)
    rows = _rows(list(marks), _row_headers(table, labels, body, settings))
    rows = [row for row in rows if row.kinds.any()]
    left_out = [
        column.left_out(f"{column.title} gives no station or time")
        for column in others
        if column.is_numeric and column not in labels
    ]
    return replace(table, columns=(axis, *rows), across=True, left_out=tuple(left_out))


def _is_label(column: Column) -> bool:
    counter = column.role == "index" or not column.header.text
    return counter or not (column.is_numeric or column.role in ("note", "date"))


def turned_pairs(table: Table, settings: ReadSettings) -> Table | None:
    """The same for a header such as "Subject, time_1, y_1, time_2, y_2", with a series in each row."""
    labels = [column for column in table.columns if column.role in IDENTIFIERS and not column.header.run]
    if not any(column.role in ("run", "subject") for column in labels) or settings.x or settings.y:
        return None
    numbered = [c for c in table.columns if c.header.measured and c.header.run.isdigit() and c.count]
    times = [column for column in numbered if column.role == TIME]
    other = next((column.role for column in numbered if column.role != TIME), None)
    measured = [column for column in numbered if column.role == other]
    if len(times) < 2 or [c.header.run for c in times] != [c.header.run for c in measured]:
        return None
    names = _row_headers(table, labels, Header(), settings)
    if len({(name.run, name.condition) for name in names}) < len(names):
        return None
    check_series(len(names) - MOST_SUMMARY_ROWS)
    columns = []
    for part in (times, measured):
        first = part[0].header
        headers = [
            replace(name, role=first.role, unit=first.unit, tags=name.tags | first.tags | {"run"})
            for name in names
        ]
        columns.append(_rows(part, headers, f" (columns like {part[0].title})"))
    return replace(
        table, columns=tuple(column for pair in zip(*columns, strict=True) for column in pair), across=True
    )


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
    side = next((column.header for column in reversed(corner) if column.role not in IDENTIFIERS), Header())
    role = next((mark.role for mark in marks.values() if mark.role), "")
    if not role and side.axial and side.role != CONCENTRATION:  # which is measured, and never preset
        role = side.role
    elif not role and top.role in (TIME, LENGTH) and not around.text:
        role = top.role
    hints = [head for head in (around, top, side) if head.measured and head.role != role]
    if not role and any(column.role == "subject" for column in corner):  # T0, T1 and T2 are samples
        hints = [head for head in hints if head.role != TIME]
    speakers = [head for head in (side, top, around) if head.role == role or (head is side and not head.role)]
    own = max(speakers, key=lambda head: bool(head.unit), default=Header())
    indices = [column.places[0, 1] - 1 for column in marks]
    column = Column(
        header=own,
        cells=grid.cells[row, indices],
        kinds=grid.kinds[row, indices],
        values=grid.values[row, indices],
        places=np.array([(row + 1, index + 1) for index in indices]),
        doubtful=grid.doubtful[row, indices],
        where=f"row {row + 1}",
    )
    header = replace(own, role=role, run="", tags=own.tags - SUMMARIES.keys())
    if not own.unit and (own is not side or (role and not side.role)):
        header = Header(role=role)
    body = max(hints, key=lambda head: bool(head.unit), default=Header())
    return from_marks(column, list(marks.values()), header), body


def _row_headers(table: Table, labels: list[Column], body: Header, settings: ReadSettings) -> list[Header]:
    """A header for each row, from the labels at its left."""
    conditions = [column for name in names_in(settings.condition) for column in matching(labels, name)]
    roles = ("condition", "group") if any(column.role == "subject" for column in labels) else ("condition",)
    conditions = conditions or [column for column in labels if column.role in roles]
    named = [column for name in names_in(settings.series) for column in matching(labels, name)]
    who = subject_columns([column for column in labels if column not in conditions], named)
    written = {column: labels_of(column, fill=len(labels) > 1) for column in labels}
    headers: list[Header] = []
    for at in range(len(table.columns[0].cells)):
        texts = {column: written[column][at] for column in labels if written[column][at]}
        if headers and not texts:  # a label holds for the rows below it
            headers.append(replace(headers[-1], text="", name="", run="", subject=""))
            continue
        header = _row_header(
            {column: text for column, text in texts.items() if column not in conditions},
            body,
            who,
            table.lexicon,
        )
        condition = "/".join(texts[column] for column in conditions if column in texts)
        tags = header.tags | {"condition"} if condition else header.tags
        headers.append(replace(header, condition=condition, tags=tags))
    return headers


def _label_header(column: Column, text: str, lexicon: Lexicon) -> Header:
    head = parse_header(text, lexicon)
    summary = bool(head.tags & SUMMARIES.keys()) and text.isupper() <= (column.role != "subject")
    worked = len(text) > 3 and (
        head.role == "other" or (head.role not in (TIME, LENGTH) and head.tags & QUANTITIES.keys())
    )
    if column.role in IDENTIFIERS and not (head.unit or summary or worked):
        return Header(text=text, name=text, tags=head.tags & {"control"})  # a name, though it be T1 or S2
    return head


def _row_header(texts: dict[Column, str], body: Header, who: list[Column], lexicon: Lexicon) -> Header:
    heads = [_label_header(column, text, lexicon) for column, text in texts.items()]
    quantity = next((h.role for h in heads if h.measured or (h.role == "other" and h.plain)), "")
    return Header(
        text=" ".join(head.text for head in heads),
        name=" ".join(head.name for head in heads),
        role=quantity or body.role or "run",
        symbol=heads[0].symbol if len(heads) == 1 else "",
        stem=heads[0].stem if len(heads) == 1 else "",
        above=body.text,
        unit=next((head.unit for head in heads if head.unit), body.unit),
        run="/".join(filter(None, (head.run if head.measured else head.name for head in heads))),
        tags=body.tags.union(*(head.tags for head in heads), (column.role for column in texts)),
        plain=all(head.plain for head in heads),
        clock=next((head.clock for head in heads if head.clock), body.clock),
        subject="/".join(
            head.text
            for column, head in zip(texts, heads, strict=True)
            if column in who and not head.tags & SUMMARIES.keys()
        ),
    )
