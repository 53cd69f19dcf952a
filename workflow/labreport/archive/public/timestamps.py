"""Plain numbers that tell the date, as a logger's Unix time does. The reader deals with clocks."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from labreport import units
from labreport.dataset import Axis, Dataset, Series
from labreport.ingest.headers import tags_in
from labreport.ingest.series.axes import SOME_UNIT
from labreport.ingest.series.saved import columns_of, numbers_of
from labreport.worked import worked_out

# From about 1990 to 2100: Unix time in s, ms, µs and ns, a date as 20270104, and the Julian day.
CALENDARS = (*((6e8 * 1000**n, 4.2e9 * 1000**n) for n in range(4)), (1.99e7, 2.11e7), (2.447e6, 2.489e6))
SPREADSHEET_DAYS = (32_000, 74_000)  # also an ordinary number of milliseconds, so only for days
TIMED_SETTINGS = ("range", "predict", "start", "bounds", "fixed")  # which may hold time stamps too
NAMELESS = ("x", "y", "t")


def from_first(dataset: Dataset) -> tuple[Dataset, list[tuple[float, float, float]]]:
    """With time stamps counted from the earliest. And each calendar's bounds, and that earliest."""
    stamps: dict[tuple[float, float], dict[str, float]] = {}
    for name, axis in columns_of(dataset).items():
        values = np.concatenate([numbers_of(series, name).values for series in dataset.series])
        for low, high in _calendars(axis):
            # A typed zero or a slipped digit does not stop the others from being dates.
            if 2 * (dated := values[(low < values) & (values < high)]).size > values.size:
                stamps.setdefault((low, high), {})[name] = float(dated.min())
    shifts = [(*calendar, min(firsts.values())) for calendar, firsts in stamps.items()]
    for shift, names in zip(shifts, stamps.values(), strict=True):
        for name in names:
            dataset = replace(dataset, series=tuple(_shifted(one, name, *shift) for one in dataset.series))
    return worked_out(dataset) if shifts else dataset, shifts


def _calendars(axis: Axis) -> tuple[tuple[float, float], ...]:
    bare = axis.assumed or axis.unit in ("", SOME_UNIT)
    timed = units.dimension(axis.unit) == units.TIME or bool(tags_in(axis.label) & {"time", "date"})
    if timed and (bare or axis.unit == "d"):
        return (*CALENDARS, SPREADSHEET_DAYS)
    return CALENDARS if timed or (bare and axis.label in NAMELESS) else ()


def _shifted(series: Series, name: str, low: float, high: float, first: float) -> Series:
    old = numbers_of(series, name)
    values = old.values - first * ((low < old.values) & (old.values < high))
    if name in series.readings:
        return replace(series, readings=series.readings | {name: replace(old, values=values)})
    return replace(series, **{name[0]: values})


def moved(setting: Any, shifts: list[tuple[float, float, float]]) -> Any:
    """A setting whose time stamps are counted as the data's are."""
    if isinstance(setting, dict):
        return {key: moved(each, shifts) for key, each in setting.items()}
    if isinstance(setting, list | tuple):
        return [moved(each, shifts) for each in setting]
    if isinstance(setting, float):
        return setting - sum(first for low, high, first in shifts if low < setting < high)
    return setting
