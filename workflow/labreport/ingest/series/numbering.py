"""Numbers that stand for others: station numbers for positions, and sample numbers for times."""

import numpy as np
from msgspec.structs import replace

from labreport import units
from labreport.ingest.columns.matcher import Match
from labreport.ingest.columns.notes import stated_lengths, stated_spacing
from labreport.ingest.columns.stand_ins import counts_laps
from labreport.ingest.layout.table import Column
from labreport.ingest.refusal import Unreadable
from labreport.ingest.series.values import Numbers
from labreport.result import Finding
from labreport.rounding import number, with_unit
from labreport.settings import ReadSettings
from labreport.spacing import counts_up
from labreport.wording import listed, quoted

FEWEST_NOTED = 3  # lengths in a line that lists the stations. Two may be a ramp's height and length


def _in_order(
    values: np.ndarray, given: tuple[float, ...], key: str, what: str, column: Column
) -> np.ndarray:
    """The given numbers in place of the distinct values, lowest first."""
    present = np.isfinite(values)
    distinct, rank = np.unique(values[present], return_inverse=True)
    if len(distinct) < len(given) and counts_up(column.values) and distinct[-1] - distinct[0] < len(given):
        rank = (values[present] - distinct[0]).astype(int)  # a number that was skipped keeps its place
        if rank.max() != len(given) - 1:
            rank = rank[:0]
    elif len(distinct) != len(given):
        rank = rank[:0]
    if len(rank) != present.sum():
        found = f"This lab expects {len(given)} {what}, but {column.title} has {len(distinct)}."
        message, hint = f"{found} Check that none is missing or extra.", f"The setting {key} lists them."
        raise Unreadable("wrong-count", f"Wrong number of {what}", message, hint=hint)
    replaced = np.full(len(values), np.nan)
    replaced[present] = np.array(given)[rank]
    return replaced


def sample_times(x: Column, numbers: Numbers, rows: np.ndarray, settings: ReadSettings) -> Numbers:
    """The setting x_values in place of the file's own sample numbers or times."""
    values = numbers.values
    if x.made:  # each series starts again
        values = np.full(len(values), np.nan)
        values[rows] = np.arange(len(rows))
    replaced = _in_order(values, settings.x_values or (), "x_values", "samples", x)
    return replace(numbers, values=replaced, clock="")


def station_positions(
    match: Match, name: str, column: Column, numbers: Numbers, kept: np.ndarray, settings: ReadSettings
) -> tuple[Numbers, str, Finding | None]:
    """The numbers of a variable that declares a `step`, and what is to be said or asked of them."""
    numbered, values = match.assignment.found[name].numbered, np.where(kept, numbers.values, np.nan)
    if given := settings.stations or (settings.x_values if numbered else None):
        placed = replace(numbers, values=_in_order(values, given, "stations", "stations", column))
        return placed, "The positions of the stations are those that the course gives.", None
    if not numbered:
        return replace(numbers, values=numbers.values * _station_numbers(match, column)), "", None
    steps = np.diff(np.unique(numbers.values[np.isfinite(numbers.values)]))
    own_places = settings.spacing is None and not (steps.size and steps.min() == 1)  # 5, 10, 15
    if own_places or (numbers.unit and not settings.y_unit):
        return numbers, "", None
    unit = match.experiment.unit(name)
    dimension = units.dimension(unit) or units.LENGTH
    noted = stated_lengths(match.table, dimension)
    told = None if settings.spacing is None else _spacing(settings.spacing, dimension)
    if not told and (by_note := _as_noted(replace(numbers, values=values), noted, column)):
        return by_note, "The positions of the stations are those in the line that lists them.", None
    if not (stated := told or stated_spacing(match.table, dimension)):
        return _assumed_spacing(numbers, match.experiment.columns[name].step or 1, unit, noted)
    size, own = stated
    remark = f"The stations are {with_unit(number(size), own or numbers.unit or unit)} apart."
    return replace(numbers, values=numbers.values * size, unit=own or numbers.unit), remark, None


def _as_noted(numbers: Numbers, noted: list[tuple[list[float], str]], column: Column) -> Numbers | None:
    """With the positions of the one line that has a length for each station, in rising order."""
    count = len(np.unique(numbers.values[np.isfinite(numbers.values)]))
    fitting = [(sizes, unit) for sizes, unit in noted if len(sizes) == count and (np.diff(sizes) > 0).all()]
    if len(fitting) != 1 or count < FEWEST_NOTED:
        return None
    sizes, unit = fitting[0]
    return replace(
        numbers, values=_in_order(numbers.values, tuple(sizes), "stations", "stations", column), unit=unit
    )


def _assumed_spacing(
    numbers: Numbers, step: float, unit: str, noted: list[tuple[list[float], str]]
) -> tuple[Numbers, str, Finding | None]:
    shown = with_unit(number(step), numbers.unit or unit)
    remark = f"The stations are taken to be {shown} apart: write their positions if they are not."
    lengths = listed([with_unit(number(size), own) for sizes, own in noted for size in sizes], 6)
    message = (
        f"The stations are taken to be {shown} apart, but a note in the file speaks of {lengths}. Write each "
        "station’s position in the table."
    )
    question = Finding(
        code="which-spacing",
        title="Where are the stations?",
        message=message,
        hint="The setting spacing or stations gives them.",
    )
    return replace(numbers, values=numbers.values * step), remark, question if noted else None


def _station_numbers(match: Match, column: Column) -> np.ndarray | float:
    """The same distance beside every station is the distance between them, so their numbers multiply it."""
    counters = [c for c in match.spare if c.is_numeric and (c.role == "station" or counts_laps(c))]
    return counters[0].values if len(counters) == 1 and not column.varies else 1


def _spacing(setting: float | str, dimension: str) -> tuple[float, str]:
    size, _, unit = units.parse_measurement(setting) or (0, None, "")
    unit = units.spelled(unit, dimension)
    if size <= 0 or (unit and units.dimension(unit) != dimension):
        message = (
            f"The setting spacing is {quoted(str(setting))}. It must be a length above zero, such as 0.5 m."
        )
        raise Unreadable("bad-spacing", "Spacing not usable", message)
    return size, unit
