"""A file's raw cells, and the other files of its lab that have the same headers."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from labreport.analysis import Analysis
from labreport.course import DATA, MAX_FILE_BYTES, is_followed
from labreport.dataset import column_letters
from labreport.desk.queue import Item
from labreport.desk.state import Desk, Keys
from labreport.experiments.schema import Experiment
from labreport.ingest.cell import NUMBER, Cell, read_cells, text_of
from labreport.ingest.cells.grid import as_cells
from labreport.ingest.formats.sources import open_bytes
from labreport.ingest.layout.labels import names_in
from labreport.ingest.refusal import Unreadable
from labreport.settings import ReadSettings
from labreport.wording import folded

MOST_ROWS, MOST_COLUMNS = 150, 52  # that are shown
# What may be copied to files with the same headers. A student's constants are that student's own.
READING = [key for key in ReadSettings.names() if key not in ("model", "constants")]
Sheets = dict[str, Sequence[Sequence[Cell]]]


class RawGrid(NamedTuple):
    sheets: list[str]
    letters: list[str]
    rows: list[list[str]]
    size: tuple[int, int]  # of the whole sheet
    read: dict[tuple[int, int], str]  # "x" or "y", for each cell that the result is made from


class Role(NamedTuple):
    field: str
    label: str
    letters: list[str]


class Shape(NamedTuple):
    header_row: int
    headers: tuple[str, ...]
    height: int


def _sheets(path: Path) -> Sheets:
    try:
        return open_bytes(path.read_bytes(), ()).sheets if path.stat().st_size <= MAX_FILE_BYTES else {}
    except (Unreadable, OSError):
        return {}


def _chosen(sheets: Sheets, wanted: tuple[str, ...]) -> str:
    return next((name for name in sheets if folded(name) in map(folded, wanted)), next(iter(sheets)))


def _path(desk: Desk, folder: str) -> Path | None:
    path = desk.course / DATA / desk.keys.datasets[folder]
    return path if is_followed(desk.course / DATA, path) and not desk.has_failed(folder) else None


def raw_grid(desk: Desk, folder: str, analysis: Analysis) -> RawGrid | None:
    if not (path := _path(desk, folder)) or not (sheets := _sheets(path)):
        return None
    wanted = (*names_in(desk.keys.settings[folder].sheet), *(one.sheet for one in analysis.data.series[:1]))
    rows = sheets[name := _chosen(sheets, wanted)]
    width = max(map(len, rows), default=0)
    shown = as_cells([row[:MOST_COLUMNS] for row in rows[:MOST_ROWS]])
    read = {
        (row, column): key
        for series in analysis.data.series
        if series.sheet in ("", name)
        for key, cells in (("x", series.x_cells), ("y", series.y_cells))
        for row, column in cells[cells[:, 0] <= MOST_ROWS].tolist()
    }
    letters = [column_letters(at + 1) for at in range(shown.shape[1])]
    return RawGrid([*sheets], letters, [[*map(text_of, row)] for row in shown], (len(rows), width), read)


def roles(experiment: Experiment, now: Keys, grid: RawGrid) -> list[Role]:
    """What a column can be, and the columns that the settings give that meaning."""

    def letters(named: str | Sequence[str] | None) -> list[str]:
        given = [named] if isinstance(named, str) else named or ()
        names = {folded(name) for name in given if name not in grid.letters}
        return [
            letter
            for at, letter in enumerate(grid.letters)
            if letter in given or any(folded(row[at]) in names for row in grid.rows)
        ]

    if experiment.plain:
        own = [Role(key, experiment.label(getattr(experiment, key)), letters(now.get(key))) for key in "xy"]
    else:
        columns = now.get("columns", {})
        own = [Role(f"column:{n}", experiment.label(n), letters(columns.get(n))) for n in experiment.columns]
    return [*own, Role("series", experiment.series.capitalize(), letters(now.get("series")))]


@lru_cache(maxsize=10_000)
def _shape(path: Path, version: str, sheet: tuple[str, ...]) -> Shape | None:
    """The header is the last row of two or more texts above the first row that holds two numbers."""
    if not (sheets := _sheets(path)):
        return None
    rows = sheets[_chosen(sheets, sheet)]
    cells = as_cells(rows[:MOST_ROWS])
    is_number = (read_cells(cells)[0] >= NUMBER) if cells.size else np.zeros((0, 0), bool)
    found = None
    for at, row in enumerate(cells):
        texts = tuple(folded(text_of(cell)) for cell in row)
        if is_number[at].sum() > 1 and (found or at):
            break
        if sum(bool(text) and not number for text, number in zip(texts, is_number[at], strict=True)) > 1:
            found = Shape(at, texts, len(rows))
    return found


def same_reading(desk: Desk, folder: str, queue: list[Item]) -> dict[str, Keys]:
    """The decisions of the files with these headers, if they were read like this one.

    Those that a grader has reviewed, or has told how to read, are left alone.
    """
    reading = {key: value for key, value in desk.decided(folder).items() if key in READING}
    sheet = tuple(names_in(desk.keys.settings[folder].sheet))

    def shape(other: str) -> Shape | None:
        return (
            _shape(path, desk.keys.wanted("ingest", other), sheet) if (path := _path(desk, other)) else None
        )

    if not reading or not (own := shape(folder)):
        return {}
    decisions = {}
    for other in (item.folder for item in queue if not (item.result and item.result.reviewed)):
        if other != folder and (theirs := shape(other)) and theirs[:2] == own[:2]:
            decided = desk.decided(other)
            if decided.keys().isdisjoint(READING) and other not in desk.keys.lapsed:
                decisions[other] = decided | reading
                if reading.get("cells"):
                    decisions[other]["cells"] = _lengthened(reading["cells"], theirs.height - own.height)
    return decisions


def _lengthened(block: str, rows: int) -> str:
    """So that the block ends as far above the end of a longer or shorter file."""
    return re.sub(r"\d+$", lambda last: str(max(int(last[0]) + rows, 1)), block)
