"""The sound ways to an answer through a straight line, as the experiment's declaration gives them."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from labreport import rounding, units
from labreport.analysis import Analysis
from labreport.answers.points import NEAR, Sample, Value, line, mean_and_error, through_origin
from labreport.answers.quantities import RESULT, SLOPE, worked
from labreport.answers.written import COARSEST
from labreport.dataset import Dataset
from labreport.errors import UserError
from labreport.experiments.schema import Alternative
from labreport.fit.line import weighted_slope
from labreport.models.calculation import calculation
from labreport.models.formula import CONSTANTS, FUNCTIONS, names_in, replaced


def rounded(slope: float) -> dict[str, float]:
    """The slope as a student may have copied it down, before working on with it."""
    if not np.isfinite(slope) or not slope:
        return {}
    lead = rounding.exponent(slope)
    places = {"two decimals": 2, "three digits": 2 - lead} | ({"two digits": 1 - lead} if lead < 0 else {})
    copies = {f", with the slope rounded to {words},": round(slope, place) for words, place in places.items()}
    return {step: copy for step, copy in copies.items() if abs(copy - slope) <= COARSEST * abs(slope)}


def slopes(x: np.ndarray, y: np.ndarray, axes: tuple[str, str], unit: str, origin: bool) -> list[Value]:
    """Of y on x, then of x on y and inverted; each as it is, and rounded."""
    found = []
    for turned, (u, v), (across, up) in ((False, (x, y), axes), (True, (y, x), axes[::-1])):
        slope, error = through_origin(u, v) if origin else line(u, v)[:2]
        way = f"a line of {up} against {across}" + " through the origin" * origin
        for step, copy in {"": slope, **rounded(slope)}.items():
            value = 1 / copy if turned else copy
            found.append(Value(SLOPE, way, value, error * abs(value / slope), unit, step, turned))
    return found


def by_lines(sample: Sample, analysis: Analysis) -> Iterator[Value]:
    """The way that is most like the report's own comes first."""
    dataset, experiment = analysis.data, analysis.data.declaration
    own = list(_own_slopes(sample, analysis))
    results = list(_results(experiment.result, own, dataset)) if experiment.result else []
    if results:
        yield from (*results, *_as_plotted(own))
    else:
        yield from (slope for slope in own if slope.turned or not slope.step)
    if experiment.is_open:  # nothing says which way up the answer is wanted
        yield from (_inverse(slope)._replace(quantity="inverse of the slope") for slope in own)
    fit = results[0] if results else analysis.series[sample.series].headline
    for found in _other_ways(sample, dataset):
        scale = units.factor(found.unit, fit.unit)
        if found.quantity == SLOPE or (
            scale and fit.value and abs(found.value * scale / fit.value - 1) <= NEAR
        ):
            yield found


def _own_slopes(sample: Sample, analysis: Analysis) -> Iterator[Value]:
    x, y, dataset = sample.x, sample.y, analysis.data
    unit, inverted = units.per(dataset.y.unit, dataset.x.unit), analysis.noisy == "x"
    both = slopes(x, y, (dataset.x.symbol, dataset.y.symbol), unit, False)
    plain = [one._replace(way="the textbook fit") for one in both if not one.turned]
    turned = [one for one in both if one.turned]
    if analysis.model == "proportional":
        yield Value(SLOPE, "a line through the origin", *through_origin(x, y), unit)
    if sample.errors is not None and (sample.errors > 0).all():
        slope = np.float64(weighted_slope(*((y, x) if inverted else (x, y)), sample.errors)[0])
        yield plain[0]._replace(way="the weighted fit", value=1 / slope if inverted else slope)
    yield from turned + plain if inverted else plain + turned * (not dataset.declaration.plain)
    error = plain[0].error
    if any(one.code == "lap-times" and one.config != "times: running" for one in analysis.findings):
        yield Value(SLOPE, "the distance over the total of the laps", y[-1] / x[-1], error, unit)
    if analysis.headline.quantity.startswith("mean ") and dataset.declaration.shape == "motion":
        yield Value(SLOPE, "the whole distance over its time", (y[-1] - y[0]) / (x[-1] - x[0]), error, unit)


def _other_ways(sample: Sample, dataset: Dataset) -> Iterator[Value]:
    experiment = dataset.declaration
    # If each row gives the result, the theory has no intercept.
    proportional = any(not other.x for other in experiment.also)
    if proportional:
        unit = units.per(dataset.y.unit, dataset.x.unit)
        forced = slopes(sample.x, sample.y, (dataset.x.symbol, dataset.y.symbol), unit, True)
        yield from (*_results(experiment.result, forced, dataset), *_as_plotted(forced))
    for other in experiment.also:
        with suppress(UserError):  # the file's units do not go together in it
            yield from _alternative(other, sample, dataset, proportional)


def _inverse(slope: Value) -> Value:
    value = 1 / np.float64(slope.value)
    return slope._replace(value=value, error=slope.error * value**2, unit=units.product((slope.unit, -1)))


def _as_plotted(found: list[Value]) -> list[Value]:
    """The slopes themselves, for a student who hands in that step."""
    return [_inverse(slope) if slope.turned else slope for slope in found if not slope.step]


def _results(formula: str, found: list[Value], dataset: Dataset) -> Iterator[Value]:
    for slope in found:
        if result := worked(formula, {SLOPE: slope}, dataset):
            yield Value(RESULT, slope.way, *result, slope.step)


def _alternative(other: Alternative, sample: Sample, dataset: Dataset, proportional: bool) -> Iterator[Value]:
    shown = dataset.declaration.shown
    if not other.x:
        if rows := _column(other.result, sample, dataset):
            way = f"the mean of {shown(other.result)} over the rows"
            yield Value(RESULT, way, *mean_and_error(rows[0]), rows[1])
        return
    if (x := _column(other.x, sample, dataset)) and (y := _column(other.y, sample, dataset)):
        for origin in (False, True)[: 1 + proportional]:
            found = slopes(x[0], y[0], (shown(other.x), shown(other.y)), units.per(y[1], x[1]), origin)
            yield from _results(other.result, found, dataset)
            yield from _as_plotted(found)


def _column(formula: str, sample: Sample, dataset: Dataset) -> tuple[np.ndarray, str] | None:
    """A formula of the experiment's columns for each row, and its unit. None if the file lacks one."""
    for _ in dataset.steps:
        formula = replaced(formula, {name: f"({step})" for name, step in dataset.steps.items()})
    known = {name: each.unit for name, each in dataset.constants.items()}
    known |= {name: dataset.columns[name].unit for name in sample.readings}
    if not set(names_in(formula)) <= {*known, *FUNCTIONS, *CONSTANTS}:
        return None
    found = calculation(formula, known)
    values = found.at({name: each.value for name, each in dataset.constants.items()} | sample.readings)[0]
    return np.broadcast_to(values, sample.x.shape), found.unit
