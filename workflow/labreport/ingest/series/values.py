"""A column's numbers in one unit, with the errors that its cells state."""

from collections import Counter

import numpy as np
from msgspec import Struct

from labreport import units
from labreport.dataset import cell_name
from labreport.experiments.schema import Variable
from labreport.ingest.cell import CLOCK, MEASURE, read_cell, text_of
from labreport.ingest.layout.table import Column
from labreport.ingest.refusal import Unreadable
from labreport.ingest.series.clocks import Pace, clock_times, holds_clock_times, hours_of_day
from labreport.settings import ReadSettings
from labreport.wording import quoted

PACES: dict[str, Pace] = {"ms": "stopwatch", "s": "stopwatch", "min": "day", "h": "day"}
LARGEST = 1e250  # leaves room to change a number's unit


class Numbers(Struct, frozen=True, kw_only=True, eq=False):
    values: np.ndarray  # NaN where a cell gives no number
    unit: str  # "" if none is named
    errors: np.ndarray | None = None  # from cells such as "1.25 ± 0.02"
    clock: str = ""  # for clock times, the unit of their first field
    dated: bool = False


def numbers_in(
    column: Column, variable: Variable, given: str | None, molar_mass: float | None, settings: ReadSettings
) -> Numbers:
    """`given` is the unit from the settings, which outranks the header's."""
    if column.doubtful is not None and column.doubtful.any():
        raise _doubtful_mark(column, int(np.argmax(column.doubtful)))
    declared = units.standard(variable.unit or "")
    dimension, pace = units.dimension(declared), PACES.get(declared, "any")
    unit = units.spelled(given or column.header.unit, dimension)
    clocks = column.kinds == CLOCK
    if clocks.any() and holds_clock_times(column):
        times, unit, first, dated = clock_times(column, unit, pace, settings)
        return Numbers(values=times, unit=unit, clock=first, dated=dated)
    values = np.where(clocks | (np.abs(column.values) > LARGEST), np.nan, column.values)
    if MEASURE in column.kinds:
        return _with_own_units(column, values, unit, dimension, molar_mass)
    bare = pace == "day" and column.role == units.TIME and unit in ("", "h") and not given
    if bare and (hours := hours_of_day(values)) is not None:
        return Numbers(values=hours, unit="h", clock="h")
    return Numbers(values=values, unit=unit)


def _with_own_units(
    column: Column, values: np.ndarray, unit: str, dimension: str, molar_mass: float | None
) -> Numbers:
    """Cells such as "25 cm" or "1.25 ± 0.02". With no unit in the header, the commonest one holds."""
    measures = np.flatnonzero(column.kinds == MEASURE)
    readings = [read_cell(cell) for cell in column.cells[measures].tolist()]
    own = [units.spelled(reading.unit, dimension) for reading in readings]
    for candidate, count in Counter(filter(None, own)).most_common():
        fitting = units.is_spelled(candidate) and dimension in ("", units.dimension(candidate))
        unit = unit or candidate * (fitting or 2 * count > column.count)
    scales = np.array([(units.factor(name, unit, molar_mass) or np.nan) if name else 1.0 for name in own])
    values[measures] *= scales
    errors = np.full(len(values), np.nan)
    errors[measures] = np.array([reading.error for reading in readings], float) * scales
    return Numbers(values=values, unit=unit, errors=errors if np.isfinite(errors).any() else None)


def _doubtful_mark(column: Column, at: int) -> Unreadable:
    text, value = text_of(column.cells[at]), column.values[at]
    mark, other = ",." if "," in text else ".,"
    message = (
        f"Cell {cell_name(*column.places[at])} holds {quoted(text)}, which may mean {value:g} or "
        f"{1000 * value:g}, and the rest of the file does not settle it. Save it as .xlsx, or write the "
        "numbers with a decimal point and no mark between thousands."
    )
    return Unreadable(
        "decimal-mark",
        "Decimal mark or thousands?",
        message,
        f'decimal: "{mark}"',
        hint=f'For the second reading, decimal: "{other}".',
    )
