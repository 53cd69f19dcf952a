"""The sound ways to a curve's parameters: fitting it, straightening it, or solving it for each row."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.optimize import leastsq

from labreport.analysis import Analysis
from labreport.answers.lines import slopes
from labreport.answers.points import NEAR, Sample, Value, line, mean_and_error
from labreport.answers.quantities import RESULT, SLOPE, worked
from labreport.models.catalogue import ACCELERATION, MODELS
from labreport.models.evaluate import evaluate
from labreport.models.formula import parse

Solution = tuple[str, str, np.ndarray, np.ndarray]  # the way, what was rounded, the parameters, their errors
MOST_ROWS = 30  # that anyone solves one by one
EXACT = 1e-6  # as a share: what is left of a bend, or of a miss, when there is none
SCALES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "{}": np.positive,
    "{}²": np.square,
    "√{}": np.sqrt,
    "1/{}": np.reciprocal,
    "1/{}²": lambda values: values**-2.0,
    "ln {}": lambda values: np.log(np.abs(values)),
}
# Nobody transforms both axes, but for the logarithms or the reciprocals of both.
PLOTS = [(a, b) for a in SCALES for b in SCALES if "{}" in (a, b) or a == b in ("ln {}", "1/{}")]


class Curve:
    """The report's model for one series, as a function of its free parameters."""

    def __init__(self, analysis: Analysis, s: int, zero: str = "") -> None:
        parameters = analysis.series[s].parameters
        self.steps = parse(analysis.expression, tuple(p.name for p in parameters), ("wrap",))
        self.origin = analysis.origin
        self.values = np.array([0 if p.name == zero else p.value for p in parameters], dtype=float)
        self.free = [i for i, p in enumerate(parameters) if not p.fixed and p.name != zero]

    def __call__(self, x: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.broadcast_to(evaluate(self.steps, values[None], x - self.origin, ())[0][0], x.shape)

    def solve(self, misses: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The parameters with the least sum of squared misses, and their errors. NaN if there are none."""
        values, errors = self.values.copy(), np.full(len(self.values), np.nan)

        def at(free: np.ndarray) -> np.ndarray:
            values[self.free] = free
            return misses(values)

        first = misses(values)
        if not 0 < len(self.free) <= len(first) or not np.isfinite(first).all():
            return errors, errors
        best, inverse, *_, status = leastsq(at, values[self.free], full_output=True)
        left = at(best)
        if inverse is None or status > 4:
            return errors, errors
        errors[self.free] = np.sqrt(np.diag(inverse) * (left @ left) / np.float64(len(left) - len(best)))
        return values, errors


def by_curves(sample: Sample, analysis: Analysis) -> Iterator[Value]:
    """The model's own fit comes first."""
    curve = Curve(analysis, sample.series)
    stated = sample.errors is not None and analysis.noisy == "y" and (sample.errors > 0).all()
    sigma = sample.errors if stated and sample.errors is not None else np.ones(len(sample.x))
    fit = curve.solve(lambda values: (curve(sample.x, values) - sample.y) / sigma)
    own = {one.quantity: one for one in _quantities(("the fit", "", *fit), analysis, sample.series)}
    yield from own.values()
    for solution in _other_ways(sample, analysis):
        if isinstance(solution, Value):
            yield solution
            continue
        for found in _quantities(solution, analysis, sample.series):
            if found.quantity in own and abs(found.value / own[found.quantity].value - 1) <= NEAR:
                yield found


def _other_ways(sample: Sample, analysis: Analysis) -> Iterator[Solution | Value]:
    x, y = sample.x, sample.y
    curve = Curve(analysis, sample.series, zero="baseline")
    if sample.errors is not None or any(p.name == "baseline" for p in analysis.series[0].parameters):
        yield "a plain fit with no baseline", "", *curve.solve(lambda values: curve(x, values) - y)
    if len(curve.free) == 1 and len(x) <= MOST_ROWS:
        rows = np.array([curve.solve(partial(_miss, curve, *row))[0] for row in zip(x, y, strict=True)])
        means, errors = np.transpose([mean_and_error(column) for column in rows.T])
        yield "the mean over the rows", "", means, errors
    if len(curve.free) <= 2:
        for across, up in PLOTS:
            yield from _straightened(curve, sample, across, up, analysis)


def _miss(curve: Curve, x: float, y: float, values: np.ndarray) -> np.ndarray:
    return curve(np.array([x]), values) - y


def _straightened(
    curve: Curve, sample: Sample, across: str, up: str, analysis: Analysis
) -> Iterator[Solution | Value]:
    """If the curve is straight on those scales: the parameters that give the slope of the student's line."""
    u, v = SCALES[across](sample.x), SCALES[up](sample.y)
    kept = np.isfinite(u + v) & ((np.sign(sample.y) == np.sign(np.median(sample.y))) | ("ln" not in up))
    x, u, v = sample.x[kept], u[kept], v[kept]

    def drawn(values: np.ndarray) -> tuple[float, float, float]:
        return line(u, SCALES[up](curve(x, values)))

    slope, bend, intercept = drawn(curve.values)
    if not bend < EXACT * abs(slope):
        return
    axes = across.format(analysis.data.x.symbol), up.format(analysis.data.y.symbol)
    found = slopes(u, v, axes, "", False)
    if len(curve.free) == 1 and abs(intercept) < EXACT * abs(slope) * np.ptp(u):
        found += slopes(u, v, axes, "", True)
    yield found[0]

    def misses(target: float, values: np.ndarray) -> np.ndarray:
        own, _, level = drawn(values)
        off = (level + own * u.mean() - v.mean()) / np.ptp(v)
        return np.array([own / target - 1, off][: len(curve.free)])

    exact = curve.solve(partial(misses, found[0].value))[0]
    errors = np.abs(curve.solve(partial(misses, found[0].value + found[0].error))[0] - exact)
    for one in found:
        values = curve.solve(partial(misses, one.value))[0]
        if np.abs(misses(one.value, values)).max(initial=0) < EXACT:
            yield one.way, one.step, values, errors


def _quantities(solution: Solution, analysis: Analysis, s: int) -> Iterator[Value]:
    """The parameters, what the model derives from them, and the experiment's result."""
    way, step, values, errors = solution
    series, dataset = analysis.series[s], analysis.data
    found = {
        p.name: Value(p.name, way, value, error, p.unit, step)
        for p, value, error in zip(series.parameters, values, errors, strict=True)
    }
    yield from (found[p.name] for p in series.parameters if not p.fixed)
    model = ACCELERATION if analysis.model == ACCELERATION.name else MODELS.get(analysis.model)
    for each in model.derived if model else ():
        source = found[each.source]
        value = each.factor * source.value**each.power
        unit = each.unit(dataset.x.unit, dataset.y.unit)
        yield Value(each.name, way, value, abs(value * source.error / source.value), unit, step)
    formula = dataset.declaration.result.rpartition("=")[2].strip()
    if formula not in ("", SLOPE, *found) and (result := worked(formula, found, dataset)):
        yield Value(RESULT, way, *result, step)
