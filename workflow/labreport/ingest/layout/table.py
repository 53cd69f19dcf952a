"""A table as the later stages see it, whatever file and layout it came from."""

from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from labreport.dataset import LeftOut, column_letters
from labreport.ingest.cell import NUMBER, TEXT, read_cells
from labreport.ingest.headers import Header
from labreport.ingest.lexicon import Lexicon
from labreport.wording import quoted, sentence

ROW_ORDER = "the order of the rows"  # the `where` of station or sample numbers that the file leaves unwritten
COLUMN_ORDER = "the order of the columns"
WORDS_PER_NUMBER = 4  # the most in a column of numbers that is named as a quantity


class Column(Struct, frozen=True, kw_only=True, eq=False, dict=True):
    """The cells under one name. Where a table runs across the page, they are a row of the sheet."""

    header: Header
    cells: np.ndarray
    kinds: np.ndarray
    values: np.ndarray
    places: np.ndarray  # (row, column) of each cell, as in Series.x_cells
    doubtful: np.ndarray | None = None
    where: str  # "column B", "row 4"; no two columns of a table have the same

    @property
    def role(self) -> str:
        return self.header.role

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.kinds >= NUMBER))

    @cached_property
    def is_numeric(self) -> bool:
        words = int(np.count_nonzero(self.kinds == TEXT))
        return self.count > 0 and self.count * (WORDS_PER_NUMBER if self.header.measured else 1) >= words

    @property
    def title(self) -> str:
        """How a sentence names it."""
        return quoted(self.header.text) if self.header.text else self.where

    @property
    def made(self) -> bool:
        """Whether it only counts the rows, and so says nothing of which of them are empty."""
        return self.where == ROW_ORDER

    @property
    def varies(self) -> bool:
        return self.count < 2 or bool(np.nanmax(self.values) > np.nanmin(self.values))

    def holding(self, cells: np.ndarray) -> "Column":
        kinds, values = read_cells(cells)
        return replace(self, cells=cells, kinds=kinds, values=values)

    def left_out(self, reason: str) -> LeftOut:
        return LeftOut(sentence(self.where), reason)


class Table(Struct, frozen=True, kw_only=True, eq=False):
    columns: tuple[Column, ...]
    lexicon: Lexicon
    sheet: str = ""
    where: str = ""  # "Rows 3–12"
    caption: str = ""  # the line above it
    context: tuple[str, ...] = ()  # the sheet's other lines, which may name the lab or the units
    across: bool = False  # the first column is a row of the sheet that holds the stations or times
    left_out: tuple[LeftOut, ...] = ()
    remarks: tuple[str, ...] = ()
    # Of a table that runs across:
    aside: tuple[Column, ...] = ()  # the sheet's columns of numbers that are at no station or time
    listed_in: str = ""  # the setting, x or y, that lists the sheet's columns
    # Of one that runs down: the same with a family of its columns as the samples. The matcher chooses.
    turned: "Table | None" = None
    family: tuple[Column, ...] = ()

    def omitted(self, reason: str) -> LeftOut:
        return on_sheet(LeftOut(self.where, reason), self.sheet)


def on_sheet(entry: LeftOut, sheet: str) -> LeftOut:
    return LeftOut(f"{entry.where} of {quoted(sheet)}", entry.reason) if sheet else entry


def numbered(header: Header, values: np.ndarray, where: str, rows: np.ndarray | None = None) -> Column:
    """A column of numbers that have no cells."""
    rows = np.arange(1, len(values) + 1) if rows is None else rows
    return Column(
        header=header,
        cells=values,
        kinds=np.where(np.isfinite(values), NUMBER, 0).astype(np.uint8),
        values=np.where(np.isfinite(values), values, np.nan),
        places=np.column_stack([rows, np.zeros_like(rows)]),
        where=where,
    )


def filled(column: Column) -> Column:
    """With each number repeated down its block, if the column has one at the head of every block of rows."""
    written = np.flatnonzero(column.kinds)
    steps = np.diff(written, append=len(column.kinds))
    if len(written) < 2 or written[0] or steps.min() < 2 or column.count < len(written):
        return column
    rows = np.repeat(written, steps)
    return replace(column, cells=column.cells[rows], kinds=column.kinds[rows], values=column.values[rows])


def both(one: Column, two: Column) -> tuple[np.ndarray, np.ndarray]:
    """Their numbers in the rows where each has one."""
    rows = np.isfinite(one.values) & np.isfinite(two.values)
    return one.values[rows], two.values[rows]


def column_title(index: int) -> str:
    return f"column {column_letters(index + 1)}"


def rows_title(first: int, last: int) -> str:
    return f"Row {first}" if first == last else f"Rows {first}–{last}"
