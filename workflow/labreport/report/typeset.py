"""Sets a table as lines of padded text, for print.

WeasyPrint spends as long on a table cell as on a whole line, so a table of 30 rows set this way takes
a fifth of the time. A table that lines cannot set truly is a real one, as all are in the HTML report.
"""

import re
from itertools import chain, zip_longest

from labreport.report.tables import Table
from labreport.typeface import covers, width

LEAST_GUTTER = 1.0  # ems
MOST_SINGLE_ROWS, PIECE = 9, 28
# Spaces that do not collapse, from wide to narrow: em, figure, no-break, thin and hair.
SPACES = [(space, width(space)) for space in "\u2003\u2007\u00a0\u2009\u200a"]


def is_settable(table: Table, ems: float) -> bool:
    """Whether every cell fits whole, and in letters whose widths and order are known."""
    return _fits([*_stacked(table.header), *table.rows], ems) and covers(
        "".join(chain(table.header, *table.rows))
    )


def _stacked(header: list[str]) -> list[list[str]]:
    """With the units on a line of their own."""
    names = [re.split(r" (?=\(.*\)$)", name, maxsplit=1) for name in header]
    return [list(line) for line in zip_longest(*names, fillvalue="")]


def _fits(rows: list[list[str]], ems: float) -> bool:
    return sum(_widths(rows)) + LEAST_GUTTER * (len(rows[0]) - 1) <= ems


def blocks(table: Table, ems: float) -> list[tuple[str, str]]:
    """The header and the rows of each piece that stays on one page, in lines at most so wide."""
    header, rows, align = [table.header], table.rows, table.align
    stacked = _stacked(table.header)
    if MOST_SINGLE_ROWS < len(rows) <= 2 * PIECE and _fits([*stacked, *rows], ems / 2 - LEAST_GUTTER):
        half = (len(rows) + 1) // 2  # two halves, side by side
        pairs = zip_longest(rows[:half], rows[half:], fillvalue=[""] * len(align))
        header = [[*line, "", *line] for line in stacked]
        rows, align = [[*left, "", *right] for left, right in pairs], f"{align}l{align}"
    elif not _fits([*header, *rows], ems):
        header = stacked
    widths = _widths([*header, *rows])
    gutter = max((ems - sum(widths)) / max(len(widths) - 1, 1), LEAST_GUTTER)

    def lines(part: list[list[str]]) -> str:
        return "\n".join(_line(row, widths, align, gutter) for row in part)

    starts = range(0, max(len(rows) - 4, 1), PIECE)  # a last few rows stay with the piece before
    return [(lines(header), lines(rows[start:end])) for start, end in zip_longest(starts, starts[1:])]


def _widths(rows: list[list[str]]) -> list[float]:
    return [max(map(width, column)) for column in zip(*rows, strict=True)]


def _line(cells: list[str], widths: list[float], align: str, gutter: float) -> str:
    text, filled, start = "", 0.0, 0.0
    for cell, room, side in zip(cells, widths, align, strict=True):
        target = start + (room - width(cell) if side == "r" else 0)
        for space, advance in SPACES:
            repeats = max(0, int((target - filled + SPACES[-1][1] / 2) / advance))
            text += space * repeats
            filled += advance * repeats
        text += cell
        filled += width(cell)
        start += room + gutter
    return text.rstrip()
