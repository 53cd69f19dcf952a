"""An experiment's result, which is a formula of the fitted parameters and its constants."""

import math
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from labreport.fit.estimate import Estimate, as_parameter, symmetric
from labreport.fit.fitted import Estimates, Fit, Noise
from labreport.models.calculation import Calculation
from labreport.result import Parameter

STEPS = np.linspace(0, 1, 33)


def with_result(fit: Fit, name: str, formula: Calculation, constants: Mapping[str, float]) -> Fit:
    """The fit with that result as its headline, and as the last of its derived quantities."""

    def estimates(noise: Noise, confidence: float, profile: bool) -> Estimates:
        found = fit.estimates(noise, confidence, profile)
        estimate = _estimate(formula, constants, found, noise.dof, confidence)
        return replace(
            found, headline=estimate, derived=(*found.derived, as_parameter(name, formula.unit, estimate))
        )

    return replace(fit, estimates=estimates)


def _estimate(
    formula: Calculation, constants: Mapping[str, float], found: Estimates, dof: float, confidence: float
) -> Estimate:
    """The error is of first order. A formula of one parameter takes its interval, transformed."""
    values = {**constants, **{p.name: math.nan if p.value is None else p.value for p in found.parameters}}
    (value,), slopes = formula.at(values)
    used = [i for i, p in enumerate(found.parameters) if p.name in slopes and not p.fixed]
    gradient = np.array([slopes[found.parameters[i].name][0] for i in used])
    estimate = symmetric(
        value, np.sqrt(gradient @ found.covariance[np.ix_(used, used)] @ gradient), dof, confidence
    )
    if len(used) != 1 or not estimate.error > 0:
        return estimate
    parameter, sign = found.parameters[used[0]], int(np.sign(gradient[0]))
    ends = (parameter.ci_low, parameter.ci_high)[::sign]
    low, high = (_end(formula, values, parameter, end, side) for end, side in zip(ends, (-1, 1), strict=True))
    return estimate._replace(low=low, high=high)


def _end(
    formula: Calculation, values: Mapping[str, float], parameter: Parameter, end: float | None, side: int
) -> float:
    """It is open if the formula turns or leaps on the way there, as 1/slope does at zero."""
    if end is None or parameter.value is None:
        return side * math.inf
    path = formula.at({**values, parameter.name: parameter.value + (end - parameter.value) * STEPS})[0]
    return float(path[-1]) if (side * np.diff(path) >= 0).all() else side * math.inf
