"""A number with its standard error and interval, and the mean of several."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from labreport.result import Parameter

ROUND_OFF = 1e-13  # values that differ by this share of their size do not scatter
STEPS = np.geomspace(0.25, 1e7, 50)  # outwards from a root, in standard errors


class Estimate(NamedTuple):
    """NaN stands for what the data cannot give, and an infinite end for an unbounded interval."""

    value: float = math.nan
    error: float = math.nan
    dof: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def times(self, factor: float) -> "Estimate":
        value, error, dof, low, high = self
        low, high = (low, high) if factor > 0 else (high, low)
        return Estimate(value * factor, error * abs(factor), dof, low * factor, high * factor)

    def reciprocal(self) -> "Estimate":
        """An end that is open, or on the other side of zero, leaves the reciprocal open."""
        value, error, dof, low, high = self
        if not value:
            return Estimate()
        ends = ((high, -math.inf), (low, math.inf))
        low, high = (1 / end if 0 < end / value < math.inf else open_end for end, open_end in ends)
        return (
            Estimate(1 / value, error / value / value, dof, low, high) if error > 0 else Estimate(1 / value)
        )


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def as_parameter(name: str, unit: str, estimate: Estimate, fixed: bool = False) -> Parameter:
    value, error, _, low, high = map(finite, estimate)
    return Parameter(
        name=name, value=value, uncertainty=error, unit=unit, ci_low=low, ci_high=high, fixed=fixed
    )


@lru_cache(maxsize=256)
def t_quantile(confidence: float, dof: float) -> float:
    """How many standard errors a two-sided interval reaches to each side."""
    return float(special.stdtrit(min(dof, 1e12), (1 + confidence) / 2))


def t_probability(t: float, dof: float) -> float:
    """The two-sided p-value."""
    return 2 * float(special.stdtr(min(dof, 1e12), -abs(t)))


def symmetric(value: float, error: float, dof: float, confidence: float) -> Estimate:
    """The Student-t interval."""
    if not (0 < error < math.inf and math.isfinite(value)):
        return Estimate(float(value))
    reach = t_quantile(confidence, dof) * error
    return Estimate(float(value), float(error), dof, float(value - reach), float(value + reach))


def crossing(excess: Callable[[float], float], steps: Iterable[float], precision: float = 1e-12) -> float:
    """Where a function that is below zero at 0 first rises above it along these steps; infinite if never."""
    from scipy.optimize import brentq

    near = 0.0
    for far in steps:
        if excess(far) > 0:
            try:
                return brentq(excess, near, far, xtol=precision * abs(far), disp=False)
            except ValueError:  # round-off hides the change of sign, or the function has no value on the way
                return near
        near = far
    return math.copysign(math.inf, near)


def fieller(
    band: Callable[[float], tuple[float, float]], root: Estimate, confidence: float, span: float
) -> Estimate:
    """A root of a curve, with the interval that ends where the curve's band leaves zero (Fieller, 1954).

    `band` gives the curve and its standard error. The curve changes little over a small part of `span`.
    """
    if not 0 < root.error < math.inf:
        return Estimate(root.value)
    t = t_quantile(confidence, root.dof)

    def excess(distance: float) -> float:
        value, error = band(root.value + distance)
        return abs(value) - t * error

    low, high = (root.value + crossing(excess, side * min(root.error, span) * STEPS) for side in (-1, 1))
    return root._replace(low=low, high=high)


def propagated(estimates: Sequence[Estimate]) -> tuple[float, float]:
    """The error of a sum, and its Welch–Satterthwaite degrees of freedom (GUM G.4.1)."""
    known = [estimate for estimate in estimates if estimate.error > 0]
    if not known:
        return math.nan, math.nan
    error = math.hypot(*(estimate.error for estimate in known))
    return error, 1 / max(sum((each.error / error) ** 4 / each.dof for each in known), 1e-12)


def sample_mean(values: Sequence[float]) -> Estimate:
    """The mean of two or more values, with the standard error from their scatter."""
    k = len(values)
    mean = math.fsum(value / k for value in values)
    error = math.hypot(*(value - mean for value in values)) / math.sqrt(k * (k - 1))
    return Estimate(mean, error if error > ROUND_OFF * abs(mean) else 0.0, k - 1)


def by_subject(
    estimates: Sequence[Estimate], subjects: Sequence[str | int]
) -> dict[str | int, list[Estimate]]:
    repeats: dict[str | int, list[Estimate]] = {}
    for subject, estimate in zip(subjects, estimates, strict=True):
        repeats.setdefault(subject, []).append(estimate)
    return repeats


def mean_of(estimates: Sequence[Estimate], confidence: float, subjects: Sequence[str] = ()) -> Estimate:
    """The plain mean, with the wider of two intervals: from the scatter between, and the errors within.

    Estimates that `subjects` names alike are not independent, so they are averaged first.
    """
    if any(subjects):
        repeats = by_subject(estimates, [subject or i for i, subject in enumerate(subjects)])
        estimates = [mean_of(own, confidence) for own in repeats.values()]
    estimates = [estimate for estimate in estimates if math.isfinite(estimate.value)]
    k = len(estimates)
    if k < 2:
        return estimates[0] if k else Estimate()
    mean, scatter, *_ = sample_mean([estimate.value for estimate in estimates])
    error, dof = propagated(estimates)
    candidates = [symmetric(mean, scatter, k - 1, confidence), symmetric(mean, error / k, dof, confidence)]
    candidates = [candidate for candidate in candidates if candidate.error > 0]
    if not candidates:
        return Estimate(mean)
    widest = max(candidates, key=lambda candidate: candidate.high)
    return widest._replace(error=max(candidate.error for candidate in candidates))
