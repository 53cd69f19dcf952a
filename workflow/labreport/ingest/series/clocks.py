"""Stopwatch readings and times of day, as plain numbers."""

from typing import Literal

import numpy as np

from labreport import units
from labreport.dataset import cell_name
from labreport.ingest.cell import CLOCK, MEASURE, NUMBER, day_numbers, read_cell, text_of
from labreport.ingest.layout.table import Column
from labreport.ingest.refusal import Unreadable
from labreport.settings import ReadSettings
from labreport.spacing import middle
from labreport.wording import quoted

# What the experiment times with: a stopwatch if it declares seconds, and the time of day if minutes or hours.
Pace = Literal["stopwatch", "day", "any"]
HOUR, DAY = 3600.0, 86400.0
SECONDS = {"h": HOUR, "min": 60.0, "s": 1.0}
# The seconds in each field of a clock time, by the unit of the first. Hundredths follow the seconds.
FIELDS = {"h": (HOUR, 60, 1, 0.01), "min": (60, 1, 0.01, 0), "s": (1, 0.01, 0, 0)}
WORDS = {"h": "hours", "min": "minutes", "s": "seconds"}
EARLIEST = 5  # o'clock; a series that starts with a smaller number counts from its own zero
SLOWEST_STEP = 30  # seconds between stopwatch readings; beyond it, one field may have been taken for another
LARGEST_BESIDE_CLOCKS = 1000  # a larger plain number shows that the column is not one of times
FEWEST_OF_DAY = 3  # plain numbers that can show themselves to be times of day
MANY_MINUTES = 10  # different ones, all under 60, that are not chance
TO_THE_MINUTE = 2e-3  # how near a share of a day is to a whole minute
EARLIEST_DATE = 30_000  # a spreadsheet's day number, in 1982
SHORT_SPAN = 600  # seconds, below which clock times are given in seconds
LONGEST_SAMPLING = 180  # minutes from one sample to the next, if 3:45 is to be hours and minutes
# How far a clock goes back when it starts again, and forward when the rows run back over midnight.
HOUR_TURN, NOON_TURN, MIDNIGHT_BACK = 0.8 * HOUR, 7 * HOUR, 20 * HOUR


def holds_clock_times(column: Column) -> bool:
    """A stopwatch goes from 58.3 to 1:02.4, but a lone date among numbers is a spreadsheet's mangling."""
    clocks = column.cells[column.kinds == CLOCK]
    if 2 * len(clocks) > column.count:
        return True
    dated = any(read_cell(cell).date for cell in clocks)
    return (
        column.role != units.LENGTH
        and not dated
        and bool(np.nanmax(np.abs(column.values)) < LARGEST_BESIDE_CLOCKS)
    )


def hours_of_day(values: np.ndarray) -> np.ndarray | None:
    """Times of day typed as 8.30 or 0830, or saved as a spreadsheet's share of a day. Otherwise None."""
    known = values[np.isfinite(values)]
    distinct = np.unique(known)
    if len(distinct) < FEWEST_OF_DAY or distinct[0] < 0:
        return None
    for hundred in (100, 1):
        hours, minutes = np.divmod((distinct * hundred).round(6), 100)
        if known[0] * hundred >= 100 * EARLIEST and hours[-1] < 24 and not (minutes % 1).any():
            seen = set(minutes.tolist()) - {0}
            # Quarters of an hour, or many numbers in several hours of which none ends in 60 to 99.
            gapped = np.ptp(hours) > 0 and (len(seen) >= MANY_MINUTES or seen == {10, 20, 30, 40, 50})
            if seen and max(seen) < 60 and (seen <= {15, 30, 45} or gapped):
                hours, minutes = np.divmod((values * hundred).round(6), 100)
                return hours + minutes / 60
    # Whole minutes of a day, which would be endless decimals of a minute as hours.
    of_day, of_hour = (
        np.abs(distinct * n - (distinct * n).round()).max() < TO_THE_MINUTE for n in (1440, 60)
    )
    endless = (distinct != distinct.round(5)).any()
    shares = known[0] >= EARLIEST / 24 and (
        distinct[-1] < 1 or distinct[0] > EARLIEST_DATE
    )  # or with their dates
    return (values * 1440).round() / 60 if of_day and endless and shares and not of_hour else None


def clock_times(
    column: Column, unit: str, pace: Pace, settings: ReadSettings
) -> tuple[np.ndarray, str, str, bool]:
    """The times, their unit, the unit of a time's first field, and whether they have dates."""
    rows = np.flatnonzero(column.kinds == CLOCK)
    readings = [read_cell(cell) for cell in column.cells[rows].tolist()]
    fields = np.array([(*reading.fields, 0, 0)[:4] for reading in readings], float)
    lengths = np.array([len(reading.fields) for reading in readings])
    unsettled = np.array([not reading.unit for reading in readings])
    first = "h"
    if unsettled.any():
        length = lengths[unsettled].max()
        longest = fields[unsettled & (lengths == length), :length]
        first = settings.clock or _first_field(longest, column.header.clock, unit, pace) or ""
        if not first:
            raise _unclear(column, ("min", "s") if pace == "stopwatch" and length == 2 else ("h", "min"))
    seconds = np.where(unsettled, fields @ FIELDS[first], fields @ FIELDS["h"])
    if first == "h" and pace == "stopwatch" and lengths.max() > 2:  # 59:58 beside 1:00:04 has no hours
        seconds = np.where(unsettled & (lengths == 2), fields @ FIELDS["min"], seconds)
    dates = [reading.date for reading in readings]
    if days := day_numbers(dates) if all(dates) else None:
        seconds += DAY * (np.array([days[date] for date in dates]) - days[dates[0]])
    values = _beside_clocks(column, as_seconds=first != "h" or pace == "stopwatch")
    values[rows] = seconds
    if unit not in SECONDS or (pace == "stopwatch" and not settings.x_unit):
        unit = "s" if pace == "stopwatch" or (pace == "any" and np.ptp(seconds) < SHORT_SPAN) else first
    return values / SECONDS[unit], unit, first, bool(days)


def _beside_clocks(column: Column, as_seconds: bool) -> np.ndarray:
    """The other cells' seconds. Beside times of day a plain number may be anything, unless it is zero."""
    values = np.where(
        (column.kinds == NUMBER) & (np.abs(column.values) < (DAY if as_seconds else 1e-9)),
        column.values,
        np.nan,
    )
    for row in np.flatnonzero(column.kinds == MEASURE):
        reading = read_cell(column.cells[row])
        values[row] = reading.value * SECONDS.get(units.standard(reading.unit), np.nan)
    return values


def _first_field(fields: np.ndarray, stated: str, unit: str, pace: Pace) -> str | None:
    """Whether 3:45 starts with hours, minutes or seconds. `stated` is from a header such as mm:ss."""
    length, last = fields.shape[1], fields[:, -1]
    if length == 4 or (last % 1).any():
        return "min" if length == 2 else "h"
    if last.max() >= 60:  # hundredths
        return "s" if length == 2 else "min"
    if stated:
        return stated
    step = middle(np.abs(np.diff(fields @ (60.0 ** np.arange(length))[::-1])))  # in the last field's unit
    if length == 3:
        # A spreadsheet takes a typed 0:03 for three minutes, and a stopwatch may show 3.45 s as 0:03:45.
        of_day = fields[0, 0] > 0 and last.any()
        return "h" if pace != "stopwatch" or step <= SLOWEST_STEP or of_day else None
    if pace == "stopwatch":
        return "min" if step <= SLOWEST_STEP else None
    # 9:00, 9:06 are times of day; 0:00, 6:00 under "Time (min)" are not.
    return _hours_or_minutes(step, 0 < fields[0, 0] != step / 60 and fields[:, 0].max() < 24, unit, pace)


def _hours_or_minutes(step: float, of_day: bool, unit: str, pace: Pace) -> str | None:
    if unit in ("min", "s") and (step >= 60 or (pace == "any" and not of_day)):
        return "min"
    if unit == "h" or (pace == "day" and (step < LONGEST_SAMPLING or of_day)) or (unit == "min" and of_day):
        return "h"
    return None


def _unclear(column: Column, choices: tuple[str, str]) -> Unreadable:
    at = int(np.flatnonzero(column.kinds == CLOCK)[:2][-1])
    one, other = choices
    message = (
        f"Cell {cell_name(*column.places[at])} holds {quoted(text_of(column.cells[at]))}, and nothing says "
        f"whether its first part counts {WORDS[one]} or {WORDS[other]}. "
        "Write the times as plain numbers, with their unit in the header."
    )
    return Unreadable(
        "clock-format", "Which clock format?", message, f"clock: {other}", hint=f"Or clock: {one}."
    )


def elapsed(times: np.ndarray, unit: str, first: str, dated: bool) -> tuple[np.ndarray, bool]:
    """One series' clock times, past midnight too, and whether they are now counted from the first."""
    if not first:
        return times, False
    seconds = times * SECONDS[unit]
    steps = np.diff(seconds, prepend=seconds[0])
    if dated or seconds.max() > DAY:
        turns = np.zeros(len(steps))
    elif first != "h":  # a display of minutes and seconds starts again each hour
        turns = HOUR * ((steps < -HOUR_TURN) & (seconds.max() < HOUR))
    elif seconds.min() >= HOUR and seconds.max() < 13 * HOUR:  # a twelve-hour clock
        turns = DAY / 2 * (steps < -NOON_TURN)
    else:
        turns = DAY * ((steps < -DAY / 2).astype(float) - (steps > MIDNIGHT_BACK))
    of_day = dated or (first == "h" and bool(seconds[0] >= HOUR))
    # Rounded, so that 09:06 less 09:00 is 0.1 h to the last digit.
    return (seconds + np.cumsum(turns) - seconds[0] * of_day).round(6) / SECONDS[unit], of_day
