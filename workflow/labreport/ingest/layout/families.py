"""Columns that are one variable between them: those that a setting lists, or that have like names."""

import re
from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from labreport.ingest.headers import LONGEST_NAME, Header
from labreport.ingest.layout.labels import named_by, required
from labreport.ingest.layout.table import COLUMN_ORDER, Column, Table, numbered
from labreport.ingest.layout.transposed import across
from labreport.ingest.lexicon import words_of
from labreport.ingest.vocabulary import COUNTERS, OCCASIONS, SUMMARIES
from labreport.settings import ReadSettings
from labreport.spacing import counts_up
from labreport.units import LENGTH, TIME
from labreport.wording import folded

NOT_SAMPLES = {"run", "subject", "other", "error", "delta", "date", *SUMMARIES}


def as_listed(table: Table, settings: ReadSettings) -> Table | None:
    """Turned, if x or y lists a column for each of the stations or samples that the settings give."""
    key = "x" if settings.x else "y"
    if not settings.gives_an_axis or bool(settings.x) == bool(settings.y):
        return None
    everything, setting = list(table.columns), getattr(settings, key)
    if len(named_by(everything, setting)) < 2:
        return None
    columns = required(everything, key, setting)
    if not _run_across(columns, [c for c in everything if c not in columns], settings):
        return None
    role = "sample" if key == "y" and settings.x_values else "station"
    return replace(_turned(table, columns, np.arange(len(columns)) + 1.0, role, settings), listed_in=key)


def _run_across(columns: list[Column], others: list[Column], settings: ReadSettings) -> bool:
    """Whether each row is a trial, and not each column: by the counts, the labels or the numbers."""
    given = settings.stations or settings.x_values
    if given and len(given) != len(columns):
        return False
    for column in (column for column in others if column.is_numeric and column.header.axial):
        distinct = np.unique(column.values[np.isfinite(column.values)])
        if len(distinct) == len(given) if given else column.role in COUNTERS:
            return False
    values = np.array([column.values for column in columns])
    values = values[:, np.isfinite(values).any(axis=0)]
    if (given and len(given) != values.shape[1]) or any(
        column.role in ("run", "subject") for column in others
    ):
        return True
    if all(column.header.tags & {"run", "subject"} for column in columns):
        return False
    # Readings differ more from station to station than from trial to trial.
    return _typical_step(values) > _typical_step(values.T)


def _typical_step(values: np.ndarray) -> float:
    steps = np.abs(np.diff(values, axis=0))
    return float(np.nanmedian(steps)) if np.isfinite(steps).any() else 0.0


def _turned(table: Table, columns: list[Column], at: np.ndarray, role: str, settings: ReadSettings) -> Table:
    places = np.array([column.places[0] - (1, 0) for column in columns])
    axis = replace(numbered(Header(role=role), at, COLUMN_ORDER), places=places)
    first = max((column.header for column in columns), key=lambda header: bool(header.unit))
    shared = frozenset.intersection(*(column.header.tags for column in columns))
    body = replace(first, role=first.role if first.measured else "", tags=shared - COUNTERS.keys())
    converted = {column: _with_own_unit(column, first.unit) for column in columns}
    table = replace(table, columns=tuple(converted.get(column, column) for column in table.columns))
    return across(table, list(converted.values()), axis, body, settings)


def _with_own_unit(column: Column, unit: str) -> Column:
    """A row has one unit, so a column in another one states it in its cells."""
    if column.header.unit in ("", unit):
        return column
    cells = column.cells.copy()
    given = np.isfinite(column.values)
    cells[given] = [f"{value:.15g} {column.header.unit}" for value in column.values[given]]
    return column.holding(cells)


def with_family(table: Table, settings: ReadSettings) -> Table:
    """With the other way to read a table of named rows, and of columns like C0, C1 and C2."""
    named = not table.columns[0].is_numeric or any(
        column.role == "subject" and not (column.header.run and column.is_numeric) for column in table.columns
    )
    if not named or settings.x or settings.y or settings.columns:
        return table
    found = max(_families(table.columns), key=_merit, default=None)
    if found is None:
        return table
    columns, at = [found[index] for index in sorted(found)], np.array(sorted(found), float)
    if not all(re.search(r"\d", column.header.name) for column in columns):
        at = np.arange(len(columns)) + 1.0
    role = "station" if "station" in columns[0].header.tags else "sample" if counts_up(at) else TIME
    return replace(table, turned=_turned(table, columns, at, role, settings), family=tuple(columns))


def _families(columns: tuple[Column, ...]) -> list[dict[int, Column]]:
    """The sets of columns whose names differ only in a number, a letter or a word such as "before"."""
    found: dict[tuple[str, ...], dict[int, Column]] = defaultdict(dict)
    for column in (c for c in columns if c.is_numeric and not c.header.tags & NOT_SAMPLES):
        words = words_of(column.header.name[:LONGEST_NAME])
        for at, word in enumerate(words):
            for kind, index in _as_index(word):
                found[(*map(folded, words[:at]), kind, *map(folded, words[at + 1 :]))].setdefault(
                    index, column
                )
    return [
        each
        for key, each in found.items()
        if len(each) > 1 and ("<letter>" not in key or sorted(each) == list(range(len(each))))
    ]


def _as_index(word: str) -> list[tuple[str, int]]:
    if word.isdecimal():
        return [("<number>", int(word))]
    if folded(word) in OCCASIONS:
        return [("<word>", OCCASIONS[folded(word)])]
    return [("<letter>", ord(word.upper()) - ord("A"))] if re.fullmatch("[A-Za-z]", word) else []


def _merit(family: dict[int, Column]) -> tuple[bool, int]:
    header = next(iter(family.values())).header
    return header.role != TIME and (header.measured or "concentration" in header.tags), len(family)


def are_axes(columns: list[Column]) -> bool:
    """Whether two names differ only in an x, a y or a z, as those of a sensor's directions do."""
    letters: dict[str, set[str]] = defaultdict(set)
    for name in (column.header.name[:LONGEST_NAME].lower() for column in columns):
        for letter in re.finditer("[xyz]", name):
            letters[f"{name[: letter.start()]}*{name[letter.end() :]}"].add(letter[0])
    return any(len(each) > 1 for each in letters.values())


def with_coordinates(columns: list[Column]) -> list[Column]:
    """Beside y-clock, x-clock is where a thing is, whatever the thing is called."""
    names = {column.header.name.lower() for column in columns}

    def placed(header: Header) -> Header:
        thing = header.name[1:]
        if header.role != TIME or header.unit or not {f"{axis}{thing.lower()}" for axis in "xy"} <= names:
            return header
        role = LENGTH if header.symbol == "x" else ""
        return replace(header, role=role, tags=frozenset(), run=thing.strip(" _-"), plain=False)

    return [replace(c, header=placed(c.header)) if c.header.symbol in ("x", "y") else c for c in columns]
