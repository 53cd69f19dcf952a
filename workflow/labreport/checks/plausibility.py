"""Checks on the size of the result: against what is possible, and against `expected`."""

import math
import statistics

import numpy as np
from scipy import special

from labreport import rounding, units
from labreport.checks.case import Case, Outcomes, check, row
from labreport.fit.estimate import Estimate, t_quantile
from labreport.fit.plan import Plan
from labreport.result import Finding, Headline
from labreport.wording import listed

DISAGREES = 0.99  # outside this interval a difference matters; outside the report's own it is noted
UNIT_STEPS = (10, 60, 100, 1000, 3600, 1e6)
NEAR_A_STEP = 1.25


def _measured(case: Case, what: str) -> tuple[list[float], str, str]:
    """Each series' size, as far as it can be judged; its unit; and what it is called."""
    plan, mended = case.plan, case.mended.values()
    if what == "result" and plan.is_declared:
        found = [one.estimates.headline for one in mended]
        sizes = [each.value for each in found if not each.low <= 0 <= each.high]
        return [abs(size) if plan.moving else size for size in sizes], plan.own_unit, plan.name
    if what == "level" and plan.noisy == "y":
        return [float(np.abs(one.fit.level).mean()) for one in mended], plan.dataset.y.unit, what
    spans = [float(np.ptp(one.series.x)) for one in case.fitted if what == "span" and plan.dataset.x.assumed]
    return spans, plan.dataset.x.unit, "duration"


@check(order=30)
def unit_slip(case: Case) -> Outcomes:
    dataset = case.plan.dataset
    for limits in dataset.declaration.plausible:
        sizes, unit, noun = _measured(case, limits.of)
        size = statistics.median_high([size for size in sizes if size and math.isfinite(size)] or [math.nan])
        standard = size * (units.factor(unit, limits.unit, dataset.declaration.molar_mass) or math.nan)
        if standard < limits.low or standard > limits.high:
            side, hint = ("small", limits.too_low) if standard < limits.low else ("large", limits.too_high)
            read = listed(
                axis.unit for axis in dataset.columns.values() or (dataset.x, dataset.y) if axis.unit
            )
            yield Finding(
                code="implausible-size",
                title="Check the units",
                message=f"The {noun} is about {rounding.with_unit(rounding.number(size, 2), unit)}, "
                f"which is too {side} for this experiment. The file was read in {read}"
                f"{f': perhaps {hint}' * bool(hint)}. Put the right unit in the header.",
                hint="Or set x_unit or y_unit.",
            )


def expected_of(plan: Plan) -> Headline | None:
    """`expected` in the headline's unit. Without a unit of its own, it is taken to be in that one."""
    parsed = None if plan.settings.expected is None else units.parse_measurement(plan.settings.expected)
    if parsed is None:
        return None
    value, error, unit = parsed
    factor = units.factor(unit, plan.unit, plan.experiment.molar_mass) if unit else 1.0
    if factor is None or not math.isfinite(value):
        return None
    return Headline(
        quantity=plan.name,
        symbol=plan.symbol,
        value=value * factor,
        uncertainty=error * factor if error else None,
        unit=plan.unit,
    )


def _reach(found: Estimate, target: float, error: float, level: float, confidence: float) -> float:
    """How far the result may be from the target, in the target's direction, at this level."""
    half = found.high - found.value if target > found.value else found.value - found.low
    dof = found.dof if found.dof > 0 else math.inf
    own = half * t_quantile(level, dof) / t_quantile(confidence, dof) if found.error > 0 else 0.0
    return math.hypot(own, error * special.ndtri((1 + level) / 2))


def _advice(value: float, target: float, matters: bool) -> str:
    ratio = abs(value / target) if target and value else 1.0
    for step in UNIT_STEPS:
        if 1 / NEAR_A_STEP < max(ratio, 1 / ratio) / step < NEAR_A_STEP:
            return f"That is a factor of about {step:,.0f}, so check the units."
    return (
        "Look for an error common to all the points." if matters else "Chance alone does that now and then."
    )


@check(order=80)
def agreement(case: Case) -> Outcomes:
    plan, expected = case.plan, expected_of(case.plan)
    if plan.settings.expected is None:
        return
    if expected is None or expected.value is None:
        yield Finding(
            code="bad-expected",
            title="The expected value cannot be used",
            message=f"The setting expected: {plan.settings.expected} is not a number in a unit that "
            f"converts to {plan.unit or 'that of the result, which has none'}, so the result was not "
            "compared with it.",
            for_grader=True,
        )
        return
    found, confidence = case.combined.estimate.times(plan.factor), plan.settings.confidence
    target, error = expected.value, expected.uncertainty or 0.0
    if plan.quantity.cycle and math.isfinite(found.value):
        target = found.value + math.remainder(target - found.value, plan.quantity.cycle * plan.factor)
    doubt = math.hypot(found.error if found.error > 0 else 0, error)
    gap = abs(found.value - target)
    distance = gap / doubt if doubt else math.nan
    flagged = distance > 0 and gap > _reach(found, target, error, confidence, confidence)
    yield row(case, "Expected value", distance, flagged, f"{rounding.number(distance, 2)} SE away")
    if not flagged:
        return
    matters = gap > _reach(found, target, error, DISAGREES, confidence)
    yield Finding(
        code="expected-mismatch",
        title="The result differs from the expected value",
        message=f"The result, {plan.amount(case.combined.estimate)}, is {rounding.number(distance, 2)} "
        f"standard errors {'above' if found.value > target else 'below'} the expected "
        f"{rounding.measurement(expected.value, error, plan.unit)}. {_advice(found.value, target, matters)}",
        matters=matters,
    )
