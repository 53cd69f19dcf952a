"""x and y from a file's own readings, by the experiment's formulas. Errors go through them to first order."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from labreport import units
from labreport.dataset import Axis, Dataset, Series


def worked_out(dataset: Dataset) -> Dataset:
    """With every series' x and y made anew from its readings and the constants. They may not be finite."""
    return replace(dataset, series=tuple(_series(dataset, series) for series in dataset.series))


def _series(dataset: Dataset, series: Series) -> Series:
    parts: dict[str, np.ndarray | None] = {}
    for key, axis in (("x", dataset.x), ("y", dataset.y)):
        if axis.calculation:
            values, slopes = _at(dataset, axis, {name: each.values for name, each in series.readings.items()})
            parts |= {
                key: values,
                f"{key}_error": _error(series, axis, slopes),
                f"{key}_spread": _spread(dataset, axis, slopes),
            }
    return replace(series, **parts)


def _at(
    dataset: Dataset, axis: Axis, readings: Mapping[str, np.ndarray]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The axis' values, and their derivative by each column in the file's own unit."""
    assert axis.calculation
    values: dict[str, np.ndarray | float] = {name: each.value for name, each in dataset.constants.items()}
    scales = {}
    for name, unit in axis.calculation.inputs:
        if name in readings:
            found = units.conversion(dataset.columns[name].unit, unit, dataset.declaration.molar_mass)
            scales[name], shift = found or (np.nan, 0)
            values[name] = readings[name] * scales[name] + shift
    result, slopes = axis.calculation.at(values)
    return result, {name: slopes[name] * scale for name, scale in scales.items()}


def _error(series: Series, axis: Axis, slopes: dict[str, np.ndarray]) -> np.ndarray | None:
    """Without that of the measured column, the others would be only a small part of the error."""
    if series.readings[axis.source].errors is None:
        return None
    stated = {name: errors for name in slopes if (errors := series.readings[name].errors) is not None}
    total = np.sqrt(sum((slopes[name] * errors) ** 2 for name, errors in stated.items()))
    return np.where(np.all([errors > 0 for errors in stated.values()], axis=0), total, np.nan)


def _spread(dataset: Dataset, axis: Axis, slopes: dict[str, np.ndarray]) -> np.ndarray | None:
    """How the formula stretches an even scatter in the one measured column, if not alike at every point."""
    measured = [name for name in slopes if not dataset.declaration.columns[name].exact]
    spread = np.abs(slopes[axis.source])
    uneven = (
        len(measured) == 1 and spread.size and spread.min() > 0 and spread.max() > spread.min() * (1 + 1e-9)
    )
    return spread / np.sqrt(np.mean(spread**2)) if uneven else None


def retyped(dataset: Dataset, series: Series, axis: Axis, point: int, values: np.ndarray) -> np.ndarray:
    """Where a point would lie on an axis, were the student's own cell to hold each of these values."""
    if not axis.calculation:
        return values
    readings = {name: each.values[[point]] for name, each in series.readings.items()}
    return _at(dataset, axis, readings | {axis.source: values})[0]
