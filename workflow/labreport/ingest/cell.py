"""What one cell holds: a number in any usual spelling, a clock time, a gap, or text."""

import contextlib
import datetime
import math
import re
import unicodedata
from functools import lru_cache

import numpy as np
from msgspec import Struct

from labreport import units
from labreport.ingest import vocabulary

Cell = str | float

# From NUMBER on, a cell has a value. A MEASURE is a number with a unit or an uncertainty.
EMPTY, TEXT, MISSING, UNDETECTED, NUMBER, MEASURE, CLOCK = range(7)

WITH_UNIT = re.compile(r"(-?\d{1,15}(?:\.\d+)?) ?(m?s|[cm]?m)")
GROUPING = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
UNIT = re.compile(r"(?!(?:st|nd|rd|th|e|E)$)[^\s\d,;:?][^\s,;:?]{0,11}")
DATE = r"(?P<date>\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2}(?:\d\d)?)"
CLOCK_TIME = re.compile(
    rf"(?:{DATE}(?:,? +|t))?(?P<fields>\d{{1,4}}(?::\d\d?){{1,3}}(?:[.,]\d+)?)"
    r" ?(?:(?P<half>[ap])\.? ?m\.?|h|uhr|min|s)? ?(?:z|utc|(?P<zone>[-+]\d\d):?(?P<zone_minutes>\d\d))?"
)
SPELLED_TIME = re.compile(
    r"(?:(\d+) ?(?:h|hrs?) ?)?(?:(\d+) ?(?:m|mins?|['′]|(?<=[h ]\d\d)$) ?)?"
    r"(?:(\d+(?:[.,]\d+)?) ?(?:s|sec|\"|′′|''))?"
)
LONGEST_VALUE = 60  # characters in a cell that is not just text


class Reading(Struct, frozen=True):
    kind: int
    value: float = math.nan
    unit: str = ""  # for a clock time, the unit of its first field if the cell settles that
    error: float | None = None
    fields: tuple[float, ...] = ()  # the parts of a clock time
    date: str = ""


def column_number(letters: str) -> int:
    """1 for A, 27 for AA."""
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def text_of(cell: Cell) -> str:
    return " ".join(cell.split()) if isinstance(cell, str) else f"{cell:.15g}"


@lru_cache(maxsize=4096)
def read_cell(cell: Cell) -> Reading:
    """A lone comma or point is taken as a decimal mark: `grid` has removed those that group thousands."""
    if not isinstance(cell, str):
        return Reading(NUMBER, cell) if math.isfinite(cell) else Reading(MISSING)
    if simple := WITH_UNIT.fullmatch(cell):  # the general parser is ten times slower
        return Reading(MEASURE, float(simple[1]), units.standard(simple[2]))
    if ":" in cell and len(cell) <= LONGEST_VALUE and (clock := _clock(cell)):  # likewise
        return clock
    text = " ".join(cell.replace("\u200b", "").replace("\ufeff", "").split())
    if not text or len(text) > LONGEST_VALUE:
        return Reading(TEXT if text else EMPTY)
    if not text.isascii():
        # NFKC would also lower the 3 of 10³.
        text = "".join(c if c in units.RAISED + "µº" else unicodedata.normalize("NFKC", c) for c in text)
        text = re.sub(r"^[–‐]\s?(?=\d)", "-", text)
    lower = text.lower()
    # A lone x is more often a column's name than a gap.
    if lower != "x" and vocabulary.MISSING.fullmatch(lower):
        return Reading(MISSING)
    if vocabulary.UNDETECTED.fullmatch(lower):
        return Reading(UNDETECTED)
    return _clock(lower) or _measure(text) or Reading(TEXT)


def _measure(text: str) -> Reading | None:
    text = GROUPING.sub("", re.sub(r"""^'|^="(.*)"$""", r"\1", text))
    # Accountants write a negative number in brackets, and students a doubtful one.
    parsed = None if text.startswith("(") and "±" not in text else units.parse_measurement(text)
    if parsed is None or (parsed[2] and not UNIT.fullmatch(parsed[2])):
        return None
    value, error, unit = parsed
    return Reading(MEASURE if unit or error is not None else NUMBER, value, unit, error)


def _clock(text: str) -> Reading | None:
    if match := CLOCK_TIME.fullmatch(text):
        fields = [float(field.replace(",", ".")) for field in match["fields"].split(":")]
        if match["half"]:
            fields[0] = fields[0] % 12 + 12 * (match["half"] == "p")
        if match["zone"] and match["date"]:
            fields[0] -= int(match["zone"])
            fields[1] -= int(match["zone"][0] + match["zone_minutes"])
        unit = "h" if match["half"] or match["date"] else ""
        return Reading(CLOCK, _in_order(fields), unit, fields=tuple(fields), date=match["date"] or "")
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return Reading(CLOCK, 0.0, "h", fields=(0.0, 0.0), date=text)
    match = SPELLED_TIME.fullmatch(text)
    if match and sum(map(bool, match.groups())) > 1:
        fields = [float((field or "0").replace(",", ".")) for field in match.groups()]
        return Reading(CLOCK, _in_order(fields), "h", fields=tuple(fields))
    return None


def _in_order(fields: list[float]) -> float:
    """A number that sorts as the clock time does. What its fields count is settled later, by column."""
    return sum(field / 60**place for place, field in enumerate(fields))


def day_numbers(dates: list[str]) -> dict[str, int] | None:
    """Each date as a count of days. Of day first and month first, the order that keeps them closest."""
    choices = []
    for order in ((2, 1, 0), (2, 0, 1)):
        with contextlib.suppress(ValueError):
            days = {}
            for date in dict.fromkeys(dates):
                parts = [int(part) for part in re.split(r"\D", date)]
                year, month, day = parts if parts[0] > 99 else (parts[place] for place in order)
                days[date] = datetime.date(year + 2000 * (year < 100), month, day).toordinal()
            choices.append(days)
    return min(choices, key=lambda days: max(days.values()) - min(days.values()), default=None)


def _plain_number(cell: Cell) -> float:
    if not isinstance(cell, str):
        return cell
    if cell[-1:].isdigit() and "_" not in cell:
        try:
            return float(cell.replace(",", ".").replace("−", "-"))
        except ValueError:
            pass
    return math.nan


def read_cells(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The kind and the value of each cell. Plain numbers, the bulk of a large file, take a short cut."""
    flat = cells.ravel()
    kinds = np.full(flat.size, EMPTY, np.uint8)
    values = np.full(flat.size, np.nan)
    filled = np.flatnonzero(flat != "")
    kinds[filled] = NUMBER
    values[filled] = np.fromiter(map(_plain_number, flat[filled].tolist()), float, filled.size)
    rest = filled[~np.isfinite(values[filled])]
    readings = list(map(read_cell, flat[rest].tolist()))
    kinds[rest] = [reading.kind for reading in readings]
    values[rest] = [reading.value for reading in readings]
    return kinds.reshape(cells.shape), values.reshape(cells.shape)
