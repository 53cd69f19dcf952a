"""What was left out of a table, in a list short enough to read."""

import re
from collections.abc import Iterable

from msgspec import Struct

from labreport.dataset import LeftOut, cell_name
from labreport.ingest.cell import EMPTY, MISSING, NUMBER, TEXT, UNDETECTED, text_of
from labreport.ingest.layout.table import Column, on_sheet, rows_title
from labreport.ingest.vocabulary import OCCASIONS
from labreport.result import Finding
from labreport.wording import folded, listed, quoted

MOST_LISTED = 40
TROUBLES = {
    "detection-limit": (
        "Beyond the detection limit",
        "A limit is not a value, so the fit leaves out {}. Losing only the lowest or the highest values can "
        "make a change look smaller than it is.",
    ),
    "unread-cell": (
        "Check {}",
        "The fit leaves out {}, which could not be read. Write one number in each cell, in its column’s "
        "unit, and any remark in the next column.",
    ),
}
MOST_APART = 3  # entries with one reason


class Omission(Struct, frozen=True):
    row: int
    column: int  # 0 if the whole row is meant
    reason: str
    trouble: str = ""  # the code of a finding, if the cell may have been meant as a point
    cell: str = ""
    text: str = ""


def omission(column: Column, at: int, label: str, whole_row: bool, among_points: bool) -> Omission:
    """Why a cell gives no number."""
    kind, text = column.kinds[at], text_of(column.cells[at])
    row, index = map(int, column.places[at])
    trouble = ""
    if kind == UNDETECTED:
        above = text[0] in ">≥"
        reason, trouble = (
            f"{quoted(text)} is {'above the range' if above else 'below the detection limit'}",
            "detection-limit",
        )
    elif kind == EMPTY or (kind == MISSING and not isinstance(column.cells[at], str)):
        reason = f"no {label}"
    else:
        reason = (
            f"{quoted(text)} {'is not a number' if kind in (TEXT, MISSING) else 'cannot be the ' + label}"
        )
        meant = re.search(r"(?<![^\W\d])\d", text) or folded(text) in OCCASIONS
        if kind >= NUMBER or (kind == TEXT and among_points and meant):
            trouble = "unread-cell"
    return Omission(row, 0 if whole_row else index, reason, trouble, cell_name(row, index), text)


def merged(omissions: Iterable[Omission], sheet: str) -> list[LeftOut]:
    """Neighbours with the same reason become one entry, and so do many scattered ones."""
    by_reason: dict[str, list[list[Omission]]] = {}
    for item in sorted(dict.fromkeys(omissions), key=lambda item: (item.column, item.row)):
        runs = by_reason.setdefault(item.reason, [])
        if runs and (runs[-1][-1].column, runs[-1][-1].row + 1) == (item.column, item.row):
            runs[-1].append(item)
        else:
            runs.append([item])
    entries = []
    for reason, runs in by_reason.items():
        if len(runs) > MOST_APART:
            items = sorted((item for run in runs for item in run), key=lambda item: (item.row, item.column))
            names = [cell_name(item.row, item.column).removeprefix("row ") for item in items]
            entries.append(
                (items[0].row, f"{'Cells' if items[0].column else 'Rows'} {listed(names, 20)}", reason)
            )
        else:
            entries += [(run[0].row, _where(run[0], run[-1]), reason) for run in runs]
    entries.sort(key=lambda entry: entry[0])
    if len(entries) > MOST_LISTED:
        rest = entries[MOST_LISTED - 1 :]
        entries[MOST_LISTED - 1 :] = [
            (0, f"{len(rest):,} more places from row {rest[0][0]} on", "no usable number")
        ]
    return [on_sheet(LeftOut(where, reason), sheet) for _, where, reason in entries]


def _where(first: Omission, last: Omission) -> str:
    if not first.column:
        return rows_title(first.row, last.row)
    name = cell_name(first.row, first.column)
    return f"Cell {name}" if first is last else f"Cells {name}–{cell_name(last.row, last.column)}"


def troubles(omissions: list[tuple[str, Omission]]) -> list[Finding]:
    """A finding for the cells, each given with its sheet, that were left out though they say something."""
    findings = []
    for code, (title, message) in TROUBLES.items():
        items = list(
            dict.fromkeys((sheet, it.cell, it.text) for sheet, it in omissions if it.trouble == code)
        )
        if items:
            cells = [
                f"{quoted(text)} in {cell}{sheet and ' of ' + quoted(sheet)}" for sheet, cell, text in items
            ]
            first = items[0][1] if items[0][1].startswith("row") else f"cell {items[0][1]}"
            findings.append(
                Finding(code=code, title=title.format(first), message=message.format(listed(cells, 4)))
            )
    return findings
