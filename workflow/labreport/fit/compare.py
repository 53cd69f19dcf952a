"""Did the condition change the parameters? The subject, not the point, is the unit."""

import math
from collections.abc import Callable
from functools import cache
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from scipy.special import ndtri

from labreport.fit.estimate import (
    Estimate,
    by_subject,
    finite,
    propagated,
    sample_mean,
    symmetric,
    t_probability,
)
from labreport.fit.series import FittedSeries
from labreport.ingest.headers import tags_in
from labreport.models.model import Model, Quantity
from labreport.result import Comparison, Parameter
from labreport.wording import folded

MAX_CONDITIONS = 12
TINY = 1e-9  # a p-value too small for scipy's integral, at which Bonferroni's bound is as good
WELCH, PAIRED, FITS, LONE = "Welch t-test", "paired t-test", "t-test of the two fits", "pooled t-test"
UNTREATED = ("baseline", "rest", "before", "pre")  # the reference, where no condition is a control

Subjects = dict[str | int, list[Estimate]]  # each subject's runs under one condition
ReadOff = Callable[[FittedSeries], tuple[Parameter, ...]]


class Compared(NamedTuple):
    rows: tuple[Comparison, ...] = ()
    conditions: int = 0
    unpaired: int = 0  # subjects left out of a paired test
    failed: int = 0  # series that lack a value


def conditions(fitted: list[FittedSeries]) -> dict[str, list[int]]:
    """The series of each condition. The control comes first, and the rest keep the file's order."""
    groups: dict[str, list[int]] = {}
    for s, one in enumerate(fitted):
        groups.setdefault(one.series.condition, []).append(s)
    order = sorted(
        groups, key=lambda name: (not name, "control" not in tags_in(name), folded(name) not in UNTREATED)
    )
    return {name: groups[name] for name in order}


def compare(
    model: Model, fitted: list[FittedSeries], confidence: float, read_off: ReadOff | None = None
) -> Compared:
    """Every free parameter and derived quantity, the headline first, between every two conditions.

    `read_off` gives a response's measures, which are compared in place of its parameters.
    """
    named = [name for name in conditions(fitted) if name]
    if not 2 <= len(named) <= MAX_CONDITIONS:
        return Compared(conditions=len(named))
    found, units = _shared(fitted, read_off)
    declared = {quantity.name: quantity for quantity in model.quantities}
    rows, unpaired = [], 0
    for name in sorted(units, key=lambda name: name != model.headline):
        quantity = declared.get(name, Quantity(name, name))
        groups = {each: runs for each in named if (runs := _runs(fitted, found, each, quantity))}
        for first, second in combinations(groups, 2):
            start, difference, test = _difference(groups[first], groups[second], quantity)
            difference, p = _judged(difference, quantity, len(named), confidence)
            if test == PAIRED:
                unpaired = max(unpaired, len(groups[first].keys() ^ groups[second].keys()))
            rows.append(
                Comparison(
                    parameter=name,
                    unit=units[name],
                    first=first,
                    second=second,
                    first_mean=start,
                    second_mean=start + difference.value,
                    difference=difference.value,
                    uncertainty=finite(difference.error),
                    ci_low=finite(difference.low),
                    ci_high=finite(difference.high),
                    p_value=finite(p),
                    test=test,
                )
            )
    failed = sum(not each or not each.keys() >= units.keys() for each in found)
    return Compared(tuple(rows), len(named), unpaired, failed)


def _shared(
    fitted: list[FittedSeries], read_off: ReadOff | None
) -> tuple[list[dict[str, Estimate]], dict[str, str]]:
    """Each series' known values, and the units of the quantities that all the fits have.

    Where one series has a half-life and another a doubling time, neither is compared.
    """
    found: list[dict[str, Estimate]] = [{} for _ in fitted]
    units = []
    for own, one in zip(found, fitted, strict=True):
        if one.solved:
            free = [p for p in one.solved.estimates.parameters + one.solved.estimates.derived if not p.fixed]
            free = [*one.solved.estimates.derived, *read_off(one)] if read_off else free
            units.append({p.name: p.unit for p in free})
            for p in free:
                if p.value is not None:
                    own[p.name] = Estimate(p.value, p.uncertainty or math.nan, one.solved.noise.dof)
    return found, {
        name: unit
        for each in units[:1]
        for name, unit in each.items()
        if all(name in other for other in units)
    }


def _runs(
    fitted: list[FittedSeries], found: list[dict[str, Estimate]], condition: str, quantity: Quantity
) -> Subjects:
    members = [
        s for s, one in enumerate(fitted) if one.series.condition == condition and quantity.name in found[s]
    ]
    estimates = aligned(quantity, [found[s][quantity.name] for s in members])
    return by_subject(estimates, [fitted[s].series.subject or s for s in members])


def aligned(quantity: Quantity, estimates: list[Estimate]) -> list[Estimate]:
    """Those that have a value, with angles moved by whole turns to lie together."""
    estimates = [estimate for estimate in estimates if math.isfinite(estimate.value)]
    if len(estimates) < 2 or not quantity.cycle:
        return estimates
    values = quantity.aligned([estimate.value for estimate in estimates])
    return [estimate._replace(value=value) for estimate, value in zip(estimates, values, strict=True)]


def _difference(first: Subjects, second: Subjects, quantity: Quantity) -> tuple[float, Estimate, str]:
    """The mean of the first, the second less that, and the test that the design calls for."""
    a, b = ({key: fmean(run.value for run in runs) for key, runs in each.items()} for each in (first, second))
    shared = [subject for subject in a if subject in b]
    if len(shared) >= max(2, min(len(a), len(b)) / 2):
        changes = quantity.aligned([b[subject] - a[subject] for subject in shared])
        return fmean(a[subject] for subject in shared), sample_mean(changes), PAIRED
    start = fmean(a.values())
    value = fmean(b.values()) - start
    if len(a) == len(b) == 1:
        parts = [_of_subject(runs) for runs in (*first.values(), *second.values())]
        known = all(part.error >= 0 for part in parts)
        return start, Estimate(value, *propagated(parts if known else ())), FITS
    means = [sample_mean(list(group.values())) for group in (a, b) if len(group) > 1]
    if len(means) == 1:
        return start, Estimate(value, means[0].error * math.sqrt(len(a) + len(b)), means[0].dof), LONE
    return start, Estimate(value, *propagated(means)), WELCH


def _of_subject(runs: list[Estimate]) -> Estimate:
    return sample_mean([run.value for run in runs]) if len(runs) > 1 else runs[0]


def _judged(
    difference: Estimate, quantity: Quantity, conditions: int, confidence: float
) -> tuple[Estimate, float]:
    """With its interval and p-value, both holding for all pairs of conditions together."""
    value, error, dof, _, _ = difference
    value = math.remainder(value, quantity.cycle) if quantity.cycle else value
    if not error > 0:
        return Estimate(value), math.nan
    p = t_probability(value / error, dof)
    if conditions > 2:
        p, confidence = _joint_p(p, conditions), _each_confidence(confidence, conditions)
    return symmetric(value, error, dof, confidence), p


def _joint_p(p: float, conditions: int) -> float:
    """The chance that any pair has a p-value so small.

    This is Tukey's correction, from the range of normal values, applied to each pair's own p-value. With
    few subjects it holds its level where the studentized range does not, since the pairs share no variance.
    """
    from scipy.stats import studentized_range

    if p < TINY:
        return p * math.comb(conditions, 2)
    return float(studentized_range.sf(-math.sqrt(2) * ndtri(p / 2), conditions, math.inf))


@cache
def _each_confidence(confidence: float, conditions: int) -> float:
    from scipy.stats import studentized_range

    return math.erf(studentized_range.ppf(confidence, conditions, math.inf) / 2)
