"""Each block of the grid to a Table of named columns."""

import re

import numpy as np
from msgspec.structs import replace

from labreport.ingest.cell import EMPTY, MEASURE, NUMBER, TEXT, text_of
from labreport.ingest.cells.grid import Grid
from labreport.ingest.headers import Header, known_unit, tags_in
from labreport.ingest.layout.blocks import Block, find_blocks
from labreport.ingest.layout.families import as_listed, with_coordinates, with_family
from labreport.ingest.layout.header_rows import name_columns
from labreport.ingest.layout.marks import Mark, parse_mark
from labreport.ingest.layout.table import Column, Table, both, column_title, filled, rows_title
from labreport.ingest.layout.transposed import from_marks, turned, turned_pairs
from labreport.ingest.refusal import MAX_SERIES
from labreport.ingest.vocabulary import COUNTERS, IDENTIFIERS
from labreport.settings import ReadSettings
from labreport.spacing import middle, on_a_grid
from labreport.units import TIME

MOST_CONTEXT = 60  # lines
MOST_LABELS = 2000  # different ones in a column
LABELLED = 0.6  # the share of a column's cells that must be labels such as "Station 3"
ALIKE = 0.4  # how far trials may differ, as a share of their size
LINE_CELLS, LINE_LENGTH = 20, 300  # how much is read of a line outside the table
LONGEST_SECTION = 3  # words in a line such as "Trial 2"


def find_tables(grid: Grid, settings: ReadSettings) -> list[Table]:
    outside = grid.kinds != EMPTY
    whole, grid = grid, grid.within(settings.cells) if settings.cells else grid
    tables = []
    before: tuple[Block, list[Header]] | None = None
    for block in find_blocks(grid):
        headers, header_rows = name_columns(grid, block)
        if not header_rows and (wide := _labelled_rows(grid, block)):
            block = wide
            headers, header_rows = name_columns(grid, block)
        titles = [row for row in block.above if row not in header_rows]
        caption = _line(grid.cells[titles[-1], block.columns]) if titles else ""
        if before and header_rows and _is_remark(grid, block, headers, *before):
            remark = _line(grid.cells[header_rows[0], block.columns])
            headers, caption = before[1], remark if tags_in(remark) & IDENTIFIERS.keys() else ""
        before = block, headers
        counts = (block.of(grid.kinds) >= NUMBER).sum(axis=1)
        if header_rows or counts.max() > 1:  # otherwise it is a form, such as "Group, 7"
            rows = np.concatenate([header_rows, block.rows[counts > 0]]).astype(int)
            named = [
                c for c, head in zip(block.columns, headers, strict=True) if head.text or not header_rows
            ]
            outside[rows[:, None], named] = False
        tables.append(make_table(grid, block, headers, next(iter(header_rows), None), settings, caption))
    lines = np.flatnonzero(outside.any(axis=1))
    lines = np.union1d(lines[:MOST_CONTEXT], lines[-MOST_CONTEXT:])
    context = tuple(_line(whole.cells[row, outside[row]]) for row in lines)
    return [replace(table, context=context) for table in tables]


def _is_remark(grid: Grid, block: Block, headers: list[Header], above: Block, theirs: list[Header]) -> bool:
    """Whether what looks like a header is a comment with a comma in it, and the table above goes on."""
    if block.columns != above.columns or block.axis_row is not None or above.axis_row is not None:
        return False
    if any(head.unit or (head.plain and (head.symbol or head.axial)) for head in headers):
        return False
    if not (sum(head.axial for head in theirs) > 1 or headers[0].text.startswith("#")):
        return False
    ours, earlier = block.of(grid.values), above.of(grid.values)
    if (np.isfinite(ours).any(axis=0) != np.isfinite(earlier).any(axis=0)).any():
        return False
    return any(on_a_grid(column) for column in np.vstack([earlier, ours]).T) and len(ours) > 1


def _line(cells: np.ndarray) -> str:
    return " ".join(filter(None, map(text_of, cells[:LINE_CELLS])))[:LINE_LENGTH]


def make_table(
    grid: Grid,
    block: Block,
    headers: list[Header],
    header_row: int | None,
    settings: ReadSettings,
    caption: str = "",
) -> Table:
    rows = block.rows
    corner = rows[:, None] * (1, 0) + 1  # the places of column A
    columns = [
        Column(
            header=header,
            cells=grid.cells[rows, index],
            kinds=grid.kinds[rows, index],
            values=grid.values[rows, index],
            places=corner + np.array([0, index]),
            doubtful=grid.doubtful[rows, index],
            where=column_title(index),
        )
        for index, header in zip(block.columns, headers, strict=True)
        if header.text or grid.kinds[rows, index].any()
    ]
    where = rows_title(rows[0] + 1, rows[-1] + 1)
    table = Table(
        columns=tuple(columns), lexicon=grid.lexicon, sheet=grid.sheet, where=where, caption=caption
    )
    if listed := as_listed(table, settings):
        return listed
    if header_row is not None and (
        across := turned_pairs(table, settings) or turned(table, grid, header_row, settings)
    ):
        return across
    columns = _filled_down([_by_its_cells(grid, c) for c in _with_unit_columns(with_coordinates(columns))])
    table = replace(table, columns=(*_with_spanning_names(columns), *_sections(grid, columns, caption)))
    return with_family(table, settings)


def _labelled_rows(grid: Grid, block: Block) -> Block | None:
    """Rows of numbers with a name at the left of each, and none on top: the first row is the axis."""
    kinds = block.of(grid.kinds)
    wide = (kinds >= NUMBER).sum(axis=1) > 2
    if not 2 <= wide.sum() <= MAX_SERIES or (kinds[wide, 0] != TEXT).any():
        return None
    labels = grid.cells[block.rows[wide], block.columns[0]].tolist()
    if len(set(labels)) < len(labels) or any(map(str.isdigit, grid.header(labels[0]).run)):
        return None
    return replace(block, rows=block.rows[wide][1:], axis_row=int(block.rows[wide][0]))


def _by_its_cells(grid: Grid, column: Column) -> Column:
    """What the cells add to the name: a unit that tells the quantity, or labels such as "Station 3"."""
    header, measures = column.header, column.cells[column.kinds == MEASURE]
    if header.role in ("", "run", "subject") and header.plain and 2 * len(measures) > column.count:
        mark = parse_mark(measures[0], grid.lexicon)
        return replace(column, header=replace(header, role=mark.role)) if mark and mark.role else column
    worded = np.count_nonzero(column.kinds == TEXT) > column.count
    return _from_labels(grid, column) if worded and (header.axial or header.role in ("", "index")) else column


def _from_labels(grid: Grid, column: Column) -> Column:
    header, texts = column.header, list(map(text_of, column.cells))
    marks = {text: parse_mark(text, grid.lexicon) for text in list(dict.fromkeys(texts))[:MOST_LABELS]}
    if header.role in COUNTERS and all(re.fullmatch("[A-Z]?", text) for text in marks):
        marks = {text: Mark(ord(text) - ord("@"), "", "", Header()) for text in marks if text}
    found = [mark for text in texts if (mark := marks.get(text))]
    if len(found) < max(2, LABELLED * np.count_nonzero(column.kinds)) or not (found[0].role or header.axial):
        return column
    role, values = found[0].role or header.role, {mark.value for mark in found}
    if role == TIME and not (found[0].role or header.unit) and max(values) <= len(values):
        role = "sample"  # T1, T2, T3
    return from_marks(column, [marks.get(text) for text in texts], replace(header, role=role))


def _with_spanning_names(columns: list[Column]) -> list[Column]:
    """A merged cell names its first column only. The unnamed ones beside it, if alike, are further trials."""
    named = list(columns)
    for at in range(1, len(named)):
        left, column = named[at - 1], named[at]
        if not column.header.text and not column.role and left.header.measured:
            ours, theirs = both(column, left)
            beside = (column.places[0] - left.places[0]).tolist() == [0, 1]
            alike = middle(np.abs(ours - theirs)) < ALIKE * middle(np.abs(theirs))
            if beside and alike and len(ours) >= max(2, left.count / 2):
                named[at] = replace(
                    column, header=replace(left.header, text="", above=left.header.text, run="")
                )
    return named


def _with_unit_columns(columns: list[Column]) -> list[Column]:
    """Numbers whose unit stands in the next cell, as if it stood in theirs."""
    joined = list(columns)
    for at in range(1, len(columns)):
        left, column = columns[at - 1], columns[at]
        if column.is_numeric or (column.header.text and column.role != "unit"):
            continue
        rows = np.flatnonzero((left.kinds == NUMBER) & (column.kinds == TEXT))
        if rows.size and (column.role == "unit" or all(map(known_unit, column.cells[rows]))):
            cells = left.cells.copy()
            cells[rows] = [f"{text_of(cells[row])} {column.cells[row]}" for row in rows]
            joined[at - 1] = left.holding(cells)
    return joined


def _filled_down(columns: list[Column]) -> list[Column]:
    """A value that is written once, at the left of a block of rows, holds for them all."""
    full = next((at for at, column in enumerate(columns) if column.count == len(column.kinds)), 0)
    return [*map(filled, columns[:full]), *columns[full:]]


def _sections(grid: Grid, columns: list[Column], caption: str) -> list[Column]:
    """Lines such as "Trial 2" between the rows of a table, as a column that names the series."""
    kinds = np.array([column.kinds for column in columns])
    if TEXT not in kinds:
        return []
    alone = np.flatnonzero(((kinds != EMPTY).sum(axis=0) == 1) & (kinds == TEXT).any(axis=0))
    cells, role = np.full(kinds.shape[1], "", object), ""
    for at in alone[:MOST_LABELS]:
        column = columns[int(np.argmax(kinds[:, at]))]
        head = grid.header(column.cells[at])
        if (
            column.is_numeric
            and head.role in IDENTIFIERS
            and head.run
            and len(head.name.split()) <= LONGEST_SECTION
        ):
            cells[at], role = head.name.strip("-=# "), head.role
    if not role:
        return []
    cells[0] = cells[0] or (caption.strip("-=#: ") if grid.header(caption).role in IDENTIFIERS else "First")
    return [replace(columns[0], header=Header(role=role), where="the lines between the rows").holding(cells)]
