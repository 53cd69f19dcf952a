"""Where the tables are in a grid, among titles, comments, empty rows and notes in the margin."""

from itertools import pairwise

import numpy as np
from msgspec import Struct

from labreport.ingest.cell import CLOCK, EMPTY, MEASURE, NUMBER, TEXT, read_cell
from labreport.ingest.cells.grid import Grid
from labreport.ingest.headers import Header, is_unit, known_unit
from labreport.ingest.layout.marks import parse_mark
from labreport.ingest.refusal import MAX_SERIES, check_series, too_large
from labreport.ingest.vocabulary import IDENTIFIERS, SUMMARIES
from labreport.units import TIME

MOST_HEADER_ROWS = 4
SAMPLED = 50  # cells of a row or a column
WIDEST_SPACED = 100  # columns of a table that empty ones may space out
NAMED = 0.6  # the share of a row's numbers that have a name above them, if it is data and no header


class Block(Struct, frozen=True, kw_only=True, eq=False):
    """A table's place in the grid, counted from 0."""

    above: list[int]  # the rows that may name its columns, top first
    rows: np.ndarray  # its rows that are not empty
    columns: list[int]
    axis_row: int | None = None  # a header made of numbers: the stations or sample times

    def of(self, matrix: np.ndarray) -> np.ndarray:
        return matrix[self.rows[:, None], self.columns]


def find_blocks(grid: Grid) -> list[Block]:
    """In reading order. Tables that stand side by side are apart only if each is whole by itself."""
    height, width = grid.kinds.shape
    if height > 1 < width and (grid.kinds[0] == TEXT).all() and (grid.kinds[1:] == NUMBER).all():
        return [Block(above=[0], rows=np.arange(1, height), columns=list(range(width)))]  # the usual file
    busy = np.flatnonzero(((grid.kinds >= NUMBER) | (grid.kinds == TEXT)).any(axis=0))
    bands = [band.tolist() for band in np.split(busy, np.flatnonzero(np.diff(busy) > 1) + 1) if band.size]
    check_series(len(bands) // 2)
    merged: list[tuple[list[int], list[Block]]] = []
    for band in bands:
        blocks = _stacked(grid, band)
        if merged and _continues(grid, merged[-1][1], blocks, band):
            band = merged.pop()[0] + band
            blocks = _stacked(grid, band)
        merged.append((band, blocks))
    found = [block for _, blocks in merged for block in blocks]
    return sorted(found, key=lambda block: (block.rows[0], block.columns[0]))


def _continues(grid: Grid, left: list[Block], right: list[Block], band: list[int]) -> bool:
    """Whether an empty column only spaces out one table."""
    if not left:
        return False
    one = max(left, key=lambda block: len(block.rows))
    if not right:  # a column of labels, or of notes
        return bool((grid.kinds[one.rows[:, None], band] == TEXT).any(axis=1).all())
    two = max(right, key=lambda block: len(block.rows))
    if one.rows[0] != two.rows[0] or len(one.columns) > WIDEST_SPACED:
        return False
    ours, theirs = _numeric_headers(grid, one), _numeric_headers(grid, two)
    if min(len(ours), len(theirs)) < 2:
        return True
    repeats = {head.name for head in ours} & {head.name for head in theirs}
    whole = repeats or len({head.role for head in theirs if head.axial}) > 1 or two.axis_row is not None
    return bool(two.above) and not whole


def _numeric_headers(grid: Grid, block: Block) -> list[Header]:
    numeric = [c for c in block.columns if (grid.kinds[block.rows[:SAMPLED], c] >= NUMBER).any()]
    return [grid.header(grid.text(block.above[-1], c) if block.above else "") for c in numeric]


def _stacked(grid: Grid, columns: list[int]) -> list[Block]:
    """The tables in a band of columns. Here and below, rows are counted among those that are not empty."""
    filled = np.flatnonzero((grid.kinds[:, columns] != EMPTY).any(axis=1))
    kinds = grid.kinds[filled[:, None], columns]
    if not (kinds >= NUMBER).any():
        return []
    heads = _header_rows(grid, filled, columns, kinds)
    is_data = (kinds >= NUMBER).any(axis=1) & ~heads
    data = np.flatnonzero(is_data)
    headed = np.diff(np.cumsum(heads)[data], prepend=-1) > 0
    axis_rows = _axis_rows(grid, filled, columns, kinds, is_data, headed)
    starts = sorted({*data[headed].tolist(), *axis_rows})
    _check_count(len(starts))
    blocks = []
    for start, end in pairwise([*starts, len(filled)]):
        last = data[np.searchsorted(data, end) - 1]
        while last + 1 < end and filled[last + 1] == filled[last] + 1 and TEXT not in kinds[last + 1]:
            last += 1  # rows with nothing but "missed" or "<0.5"
        top = start
        while top > 0 and not is_data[top - 1] and start - top <= MOST_HEADER_ROWS:
            top -= 1
        rows = filled[start + (start in axis_rows) : last + 1]
        axis_row = int(filled[start]) if start in axis_rows else None
        if rows.size:
            blocks.append(
                Block(above=filled[top:start].tolist(), rows=rows, columns=columns, axis_row=axis_row)
            )
    return blocks


def _header_rows(grid: Grid, filled: np.ndarray, columns: list[int], kinds: np.ndarray) -> np.ndarray:
    """The rows whose words stand over the next row's numbers, and are not remarks in place of numbers."""
    numbers, texts = kinds >= NUMBER, kinds == TEXT
    counts = numbers.sum(axis=1)
    with_numbers = np.flatnonzero(counts)
    following = np.searchsorted(with_numbers, np.arange(len(filled)), side="right")
    below = np.vstack([numbers[with_numbers], np.zeros(len(columns), bool)])[following]
    naming, continuing = (texts & below).sum(axis=1), (numbers & below).sum(axis=1)
    candidates = np.flatnonzero((naming > (counts > 0)) & (naming >= continuing / 2)).tolist()
    heads = np.zeros(len(filled), bool)
    for row in candidates[: 2 * MOST_HEADER_ROWS * MAX_SERIES]:
        over = np.flatnonzero(texts[row] & below[row])[:SAMPLED]
        names = [grid.header(grid.cells[filled[row], columns[column]]) for column in over]
        known = sum(bool(h.role or h.unit or h.symbol or h.tags & SUMMARIES.keys()) for h in names)
        apart = row == 0 or filled[row] > filled[row - 1] + 1 or counts[row - 1] < naming[row]
        if row == with_numbers[0] + 1 and _are_units_of(kinds[row - 1], names):
            continue
        if naming[row] == 1:  # the name of a lone column, rather than a caption or a comment
            heads[row] = below[row].sum() == 1 and apart
        elif counts[row] and row and (heads[row - 1] or not apart):  # "2, late, late"
            heads[row] = known >= 2 and not (numbers[row] & numbers[row - 1]).any()
        else:
            heads[row] = known >= 2 or (apart and naming[row] >= continuing[row])
    return heads


def _are_units_of(kinds_above: np.ndarray, names: list[Header]) -> bool:
    """Whether a row only gives units under a header such as "20 min, 40 min"."""
    return int(np.sum(kinds_above == MEASURE)) > 1 and all(is_unit(name.text) for name in names)


def _axis_rows(
    grid: Grid,
    filled: np.ndarray,
    columns: list[int],
    kinds: np.ndarray,
    is_data: np.ndarray,
    headed: np.ndarray,
) -> set[int]:
    """Headers made of numbers. One opens a table, follows a gap, widens the table, or has units."""
    data = np.flatnonzero(is_data)
    numbers = kinds >= NUMBER
    counts, measured = numbers.sum(axis=1), (kinds == MEASURE).any(axis=1)
    after_gap = np.diff(filled, prepend=-2)[data] > 1
    opens = headed | after_gap | ~is_data[data - 1] | (counts[data] > counts[data - 1])
    opens |= measured[data] & ~measured[data - 1]
    found: set[int] = set()
    label, start, named = None, -1, False
    for at in np.flatnonzero(opens[:-1])[: 4 * MAX_SERIES].tolist():
        row = int(data[at])
        if headed[at]:
            above = slice(max(row - MOST_HEADER_ROWS, 0), row)
            names = ((kinds[above][~is_data[above]] == TEXT) & numbers[row]).sum(axis=1)
            label, start, named = None, at, bool((names >= max(2, NAMED * counts[row])).any())
        if counts[row] < 2 or (
            named and (headed[at] or not after_gap[at] or counts[row] == counts[data[at - 1]])
        ):
            continue
        own = _axis_label(grid, filled[row], filled[data[at + 1]], columns)
        if own is not None and (label is None or (own == label and at > start + 1)):
            found.add(row)
            label, start, named = own, at, False
    return found


def _check_count(tables: int) -> None:
    if tables > 2 * MAX_SERIES:
        raise too_large(f"The file has at least {tables:,} separate tables", f"{MAX_SERIES:,} series")


def _axis_label(grid: Grid, row: int, next_row: int, columns: list[int]) -> str | None:
    """If a row's numbers are the names of columns, what stands in its corner."""
    numeric = [c for c in columns if grid.kinds[row, c] >= NUMBER]
    marks = [parse_mark(grid.text(row, c), grid.lexicon) for c in numeric[:SAMPLED]]
    under = [read_cell(grid.cells[next_row, c]) for c in numeric[:SAMPLED]]
    measures = [mark for mark in marks if mark and mark.unit]
    alike = len(measures) == len(marks) and len({mark.role for mark in measures}) == 1
    if alike and measures[0].unit not in {known_unit(reading.unit) for reading in under}:
        return measures[0].unit
    clocks = len(numeric) > 2 and (grid.kinds[row, numeric] == CLOCK).all()
    if clocks and CLOCK not in {reading.kind for reading in under}:
        return TIME
    return _corner_label(
        grid, row, next_row, [c for c in columns if c < numeric[0]], grid.values[row, numeric]
    )


def _corner_label(grid: Grid, row: int, next_row: int, corner: list[int], values: np.ndarray) -> str | None:
    steps = np.diff(values)
    in_order = bool((steps > 0).all() or (steps < 0).all())
    for column in corner:
        text = grid.text(row, column)
        head = grid.header(text)
        if (
            grid.kinds[row, column] != TEXT
            or text == grid.text(next_row, column)
            or head.tags & SUMMARIES.keys()
        ):
            continue
        is_axis = head.axial and not any(map(str.isdigit, head.run))
        if is_axis or (head.role in IDENTIFIERS and not head.run and in_order):
            return head.role
    empty = corner and not grid.kinds[row, corner].any() and grid.kinds[next_row, corner].any()
    return "" if empty and in_order and len(values) > 2 else None
