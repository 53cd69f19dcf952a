"""Which points of a series enter the fit: the `exclude` and `range` settings."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from labreport import rounding
from labreport.dataset import Series, cell_name
from labreport.fit.fitted import Points
from labreport.settings import Exclusion, Settings

LARGEST = 1e50  # beyond this or its inverse, the powers in a fit would leave the range of a float


def computable(series: Series) -> bool:
    sizes = (np.abs(values).max(initial=0) for values in (series.x, series.y))
    return all(size == 0 or 1 / LARGEST < size < LARGEST for size in sizes)


def matches(exclusion: Exclusion, series: Series) -> np.ndarray:
    """Which points match every key that the entry gives. An entry with no key matches none."""
    row, cell, name = exclusion.row, exclusion.cell, exclusion.series
    hit = np.full(len(series.x), (row, cell, name) != (None, None, None))
    if name is not None:
        hit &= str(name).strip().casefold() in {
            series.name.casefold(),
            series.sheet.casefold(),
            series.subject.casefold(),
        } - {""}
    if row is not None:
        hit &= (series.x_cells[:, 0] == row) | (series.y_cells[:, 0] == row)
    if cell is not None:
        wanted = cell.strip().upper().replace("$", "")
        digits = wanted.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        in_cell = np.zeros(len(hit), bool)
        every = (series.x_cells, series.y_cells, *(each.cells for each in series.readings.values()))
        for cells in every if digits.isdecimal() and len(digits) < 10 else ():
            for i in np.flatnonzero(cells[:, 0] == int(digits)):
                in_cell[i] |= cell_name(*cells[i]) == wanted
        hit &= in_cell
    return hit


def matched(entries: Sequence[Exclusion], series: Series) -> dict[Exclusion, list[int]]:
    """The points of each entry that may have some here. Of an entry for each of 500 series, few have."""
    rows = {None, *series.x_cells[:, 0].tolist(), *series.y_cells[:, 0].tolist()} if entries else ()
    return {entry: np.flatnonzero(matches(entry, series)).tolist() for entry in entries if entry.row in rows}


def only(series: Series, i: int, every: Sequence[Series], noisy: str) -> dict[str, Any]:
    """The keys of the simplest entry that matches this point and no other."""
    cells = [series.x_cells[i], series.y_cells[i]][:: 1 if noisy == "x" else -1]
    keys: list[dict[str, Any]] = [{"row": int(cells[0][0])}]
    keys += [{"cell": cell_name(*cell)} for cell in cells if cell[1]]
    keys += [each | {"series": series.name} for each in keys]

    def is_unique(each: dict[str, Any]) -> bool:
        exclusion = Exclusion(**each)
        counts = accumulate(int(matches(exclusion, other).sum()) for other in every)
        return all(count <= 1 for count in counts)

    return next(filter(is_unique, keys), keys[-1])


def kept(series: Series, settings: Settings) -> set[int]:
    return {i for hit in matched(settings.keep, series).values() for i in hit}


def left_out(series: Series, settings: Settings) -> dict[int, str]:
    """The reason for each point that the settings keep out of the fit."""
    reasons: dict[int, str] = {}
    if settings.range is not None:
        low, high = settings.range
        outside = (series.x < (-np.inf if low is None else low)) | (
            series.x > (np.inf if high is None else high)
        )
        reasons = dict.fromkeys(
            np.flatnonzero(outside).tolist(), f"outside the range {range_text(low, high)}"
        )
    for exclusion, hit in matched(settings.exclude, series).items():
        reasons |= dict.fromkeys(hit, exclusion.reason or "excluded on request")
    return dict(sorted(reasons.items()))


def range_text(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return f"from {rounding.number(low, 12)}" if high is None else f"up to {rounding.number(high, 12)}"
    return f"{rounding.number(low, 12)} to {rounding.number(high, 12)}"


def usable(errors: np.ndarray | None) -> bool:
    return errors is not None and bool(np.all((errors > 1 / LARGEST) & (errors < LARGEST)))


def points_of(series: Series, used: np.ndarray, inverted: bool, noisy: str) -> Points:
    """The used points in order of the regressor, whatever the order of the file."""
    u, v = (series.y, series.x) if inverted else (series.x, series.y)
    index = np.flatnonzero(used)
    if not (u[index[1:]] > u[index[:-1]]).all():
        # Repeats at one u are put in a fixed scrambled order: sorted, they would look correlated.
        index = index[np.lexsort((v[index], u[index]))]
        index = index[np.random.default_rng(0).permutation(len(index))]
        index = index[np.argsort(u[index], kind="stable")]
    errors = [None if each is None else each[index] for each in (series.x_error, series.y_error)]
    x_error, y_error = (each if usable(each) else None for each in errors)
    if (x_error if noisy == "x" else y_error) is None:
        # The larger error is not stated, so only the scatter can give the uncertainty.
        x_error = y_error = None
    spread = series.x_spread if inverted else series.y_spread if noisy == "y" else None
    spread = None if spread is None or x_error is not None or y_error is not None else spread[index]
    u_error, v_error = (y_error, x_error) if inverted else (x_error, y_error)
    return Points(index, u[index], v[index], u_error, v_error, spread, summed=series.summed and inverted)
