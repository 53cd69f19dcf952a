"""A sheet of cells with their values, once it is settled whether 1,250 means 1.25 or 1250."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from labreport.ingest.cell import (
    EMPTY,
    MEASURE,
    NUMBER,
    TEXT,
    Cell,
    column_number,
    read_cell,
    read_cells,
    text_of,
)
from labreport.ingest.headers import Header, known_unit, parse_header
from labreport.ingest.lexicon import Lexicon
from labreport.ingest.refusal import Unreadable
from labreport.wording import listed, quoted

OTHER_MARK = {",": ".", ".": ","}
_START, _END = r"^ *[-+−]?", r"(?: ?[^\d\n.,:eE/-][^\n]{0,20})?$"
THOUSAND = 1000


class Patterns(NamedTuple):
    """Numbers in which a mark may be either thing, must be a decimal mark, and must group thousands."""

    either: re.Pattern[str]
    decimal: re.Pattern[str]
    grouping: re.Pattern[str]


def _patterns(mark: str) -> Patterns:
    this, other = re.escape(mark), re.escape(OTHER_MARK[mark])
    either = rf"[1-9]\d{{0,2}}{this}\d{{3}}"
    decimal = rf"(?!{either}(?![\deE]))[\d{other} \xa0\u202f]*{this}\d+(?:[eE][-+−]?\d+)?"
    grouping = rf"{either}(?:(?:{this}\d{{3}})+|(?:{this}\d{{3}})*{other}\d+)"
    return Patterns(*(re.compile(_START + body + _END, re.M) for body in (either, decimal, grouping)))


PATTERNS = {mark: _patterns(mark) for mark in OTHER_MARK}


class Grid(Struct, frozen=True, kw_only=True, eq=False):
    cells: np.ndarray  # text, or floats from a workbook
    kinds: np.ndarray
    values: np.ndarray
    doubtful: np.ndarray  # the cells whose mark nothing in the sheet explains
    lexicon: Lexicon
    sheet: str = ""

    def text(self, row: int, column: int) -> str:
        return text_of(self.cells[row, column])

    def header(self, text: str) -> Header:
        return parse_header(text, self.lexicon)

    def within(self, block: str) -> "Grid":
        """With only the cells of a block such as A3:F20."""
        corners = re.findall(r"([A-Z]+)\$?(\d+)", block.upper())
        top, bottom = sorted(int(row) for _, row in corners)
        left, right = sorted(column_number(letters) for letters, _ in corners)
        return self.without([np.s_[: top - 1, :], np.s_[bottom:, :], np.s_[:, : left - 1], np.s_[:, right:]])

    def without(self, places: Sequence[tuple[int | slice, slice]]) -> "Grid":
        cells, kinds, values = self.cells.copy(), self.kinds.copy(), self.values.copy()
        for place in places:
            cells[place], kinds[place], values[place] = "", EMPTY, np.nan
        return replace(self, cells=cells, kinds=kinds, values=values)


def as_cells(rows: Sequence[Sequence[Cell]]) -> np.ndarray:
    width = max(map(len, rows), default=0)
    cells = np.empty((len(rows), width), object)
    if cells.size:
        cells[:] = [row if len(row) == width else [*row, *[""] * (width - len(row))] for row in rows]
    return cells


def make_grid(
    cells: np.ndarray, lexicon: Lexicon, decimal: str | None, *, sheet: str = "", semicolons: bool = False
) -> Grid:
    kinds, values = read_cells(cells)
    names = _numbered_names(cells, kinds)
    kinds[names], values[names] = TEXT, np.nan
    cells, doubtful, numbers = cells.copy(), np.zeros(cells.shape, bool), kinds >= NUMBER
    texts = {
        int(column): "\n".join(
            [cell for cell in cells[numbers[:, column], column].tolist() if type(cell) is str]
        )
        for column in np.flatnonzero(numbers.any(axis=0))
    }
    whole = "\n".join(texts.values())
    decimals = {mark for mark in PATTERNS if mark in whole and PATTERNS[mark].decimal.search(whole)}
    settled = decimal or ("." if decimals == {"."} else None)
    for mark in (mark for mark in PATTERNS if mark in whole and mark != settled):
        open_cells = _open_cells(cells, numbers, texts, mark, told=bool(decimal))
        verdicts = {
            column: bool(decimal or PATTERNS[mark].grouping.search(texts[column]))
            or _groups(values[:, column], rows)
            for column, rows in open_cells.items()
        }
        sheet_wide = _groups_in_sheet(mark, whole, decimals, set(verdicts.values()), semicolons)
        for column, rows in open_cells.items():
            groups = sheet_wide if verdicts[column] is None else verdicts[column]
            doubtful[rows, column] = groups is None
            if groups:
                cells[rows, column] = [cell.replace(mark, "", 1) for cell in cells[rows, column]]
                values[rows, column] = read_cells(cells[rows, column])[1]
    return Grid(cells=cells, kinds=kinds, values=values, doubtful=doubtful, lexicon=lexicon, sheet=sheet)


def _numbered_names(cells: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Cells such as "1 Time" and "10T" that head plain numbers, in a row that has no other numbers."""
    numbers = kinds >= NUMBER
    names = (kinds == MEASURE) & ~(kinds == NUMBER).any(axis=1, keepdims=True)
    names[1:] &= ~numbers[:-1]
    names[:-1] &= (kinds[1:] == NUMBER) | ((kinds[1:] == TEXT) & np.roll(kinds == NUMBER, -2, axis=0)[:-1])
    names[-1:] = False
    units = [read_cell(cell).unit for cell in cells[names]]
    names[names] = [unit[:1].isalpha() and not known_unit(unit) for unit in units]
    return names & (names == numbers).all(axis=1, keepdims=True)


def _open_cells(
    cells: np.ndarray, numbers: np.ndarray, texts: dict[int, str], mark: str, told: bool
) -> dict[int, np.ndarray]:
    """For each column that does not itself show the mark to be decimal, the rows where it may be either."""
    either, decimal, _ = PATTERNS[mark]
    return {
        column: numbers[:, column]
        & [type(cell) is str and bool(either.match(cell)) for cell in cells[:, column]]
        for column, text in texts.items()
        if mark in text and (told or not decimal.search(text)) and either.search(text)
    }


def _groups_in_sheet(
    mark: str, whole: str, decimals: set[str], verdicts: set[bool | None], semicolons: bool
) -> bool | None:
    """Whether the mark groups thousands, going by the other columns."""
    if mark in decimals:
        return False
    if True in verdicts or PATTERNS[mark].grouping.search(whole):
        return True
    # Programs separate with semicolons because the comma is their decimal mark.
    return False if False in verdicts or (not decimals and (mark == "." or semicolons)) else None


def _groups(values: np.ndarray, either: np.ndarray) -> bool | None:
    """Whether the mark groups thousands, going by the size of the column's other numbers, if it has any."""
    others = np.abs(values[~either & np.isfinite(values) & (values != 0)])
    if not others.size or not either.any():
        return None
    if others.max() >= THOUSAND:  # written without a mark, so this column does not group
        return False
    # Beside 650, the cell 1,300 is 1300; beside 0,65 or 2 it is 1.3. The divide is at √1000.
    return bool(np.median(others) > THOUSAND**0.5 * np.abs(values[either]).min())


def no_numbers(grids: list[Grid], block: str | None = None) -> Unreadable:
    if block:
        message = f"This lab expects the table in {block}, but there are no numbers there. Use its template."
        return Unreadable(
            "no-numbers", "No numbers found", message, hint="The setting cells gives that block."
        )
    first = next((row for grid in grids for row in grid.cells[(grid.kinds != EMPTY).any(axis=1)][:1]), ())
    found = listed([quoted(text) for text in map(text_of, first) if text], 6)
    message = (
        f"The file begins with {found}, but has no rows of numbers."
        if found
        else "The file has no cells with anything in them."
    )
    advice = "It needs a row that names each column and its unit, and one number in each cell below."
    return Unreadable("no-numbers", "No numbers found", f"{message} {advice}")
