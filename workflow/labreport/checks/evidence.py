"""Checks on how well the data support a result at all."""

import math
from statistics import fmean, stdev

import numpy as np
from scipy import special

from labreport import rounding
from labreport.checks.case import NOTE, Case, Outcomes, check, row
from labreport.checks.phrases import place, reading, written
from labreport.fit.compare import aligned, conditions
from labreport.fit.estimate import mean_of, t_probability
from labreport.fit.screen import BEND
from labreport.fit.series import Solved, refit
from labreport.fit.shared import each_condition
from labreport.result import Finding
from labreport.wording import sentence

ONE_POINT = 4  # how many times the standard error must grow without a point
UNLIKE_ROLLS = 0.25  # a spread of velocities, over their mean, that no repeated roll has


@check(order=50, of_residuals=True)
def no_scatter(case: Case) -> Outcomes:
    plan = case.plan
    exact = {
        s: one.fit for s, one in case.solved.items() if one.fit.exact and not one.estimates.headline.error > 0
    }
    matters = not case.combined.estimate.error > 0
    if few := [s for s, fit in exact.items() if fit.dof == 0]:
        n = len(exact[few[0]].sigma)
        yield Finding(
            code="no-uncertainty",
            title="Too few points for an uncertainty",
            message=f"With only {rounding.count(n, 'point')}{plan.within(few)}, the {plan.shape} fits "
            "exactly whatever the errors are, so its uncertainty cannot be estimated. Take more "
            "measurements, or state their errors.",
            matters=matters,
        )
    if flat := [s for s, fit in exact.items() if fit.dof and not np.ptp(fit.points.v)]:
        axis = plan.axes[1]
        effect = (
            f"no {plan.name} can be found"
            if plan.inverted
            else "there is no change and no scatter to give an uncertainty"
        )
        yield Finding(
            code="flat-line",
            title=f"{axis.label} never changes",
            message=f"Every point{plan.within(flat)} has the same {axis.symbol}"
            + f", {written(axis, exact[flat[0]].points.v[0])}" * (len(flat) == 1)
            + f", so {effect}. Check the instrument, and that the right column was read.",
        )
    if perfect := [s for s, fit in exact.items() if fit.dof and s not in flat]:
        yield Finding(
            code="perfect-fit",
            title="The points fit perfectly",
            message=f"The points{plan.within(perfect)} lie exactly on the {plan.shape}, so their scatter "
            "gives no uncertainty. Check that they are readings and not calculated values, and record "
            "every digit.",
            matters=matters,
        )


@check(order=60, of_residuals=True)
def one_point(case: Case) -> Outcomes:
    plan, growths = case.plan, {}
    for s, one in case.mended.items():
        fit = one.fit
        # The headline's variance without each point, over that with all.
        growth = 1 + (fit.basis @ fit.pull) ** 2 / (fit.pull @ fit.pull) / np.maximum(1 - fit.leverage, 1e-12)
        if fit.dof >= 2 and (most := float(growth.max())) > 0:
            growths[s] = math.sqrt(most), int(growth.argmax()), one
    resting = [
        s
        for s, (growth, _, one) in growths.items()
        if growth > ONE_POINT and one.fit.dof >= 2 + (not plan.straight) and not plan.choice.speed
    ]
    leverage = max((one.fit.leverage.max() for _, _, one in growths.values()), default=math.nan)
    yield row(case, "Rests on one point", leverage, bool(resting), f"leverage {leverage:.2f}")
    if not resting:
        return
    resting.sort(key=lambda s: -growths[s][0])
    s = resting[0]
    _, i, one = growths[s]
    points, axis = one.fit.points, plan.axes[0]
    rest = refit(plan, points.take(np.arange(len(points.u)) != i))
    effect = f"no {plan.name} could be found"
    if isinstance(rest, Solved) and math.isfinite(rest.estimates.headline.value):
        effect = (
            f"{plan.symbol} = {plan.amount(rest.estimates.headline)} instead of "
            f"{plan.amount(one.estimates.headline)}"
        )
    where = place(case.fitted[s].series, "y" if plan.inverted else "x", points.index[i])
    yield Finding(
        code="one-point-fit",
        title="The fit rests on one point",
        message=f"The point at {reading(axis, points.u[i])} ({where}){plan.within([s])} decides the "
        f"{plan.name}, and no other point can confirm it. Without it, {effect}. Check that value, and "
        "measure more points near it.",
        points=tuple((s, int(growths[s][2].fit.points.index[growths[s][1]])) for s in resting),
        cells=(where,),
    )


def _includes_zero(case: Case) -> Outcomes:
    plan, (value, error, _, low, high) = case.plan, case.combined.estimate
    x, y = plan.dataset.x.symbol, plan.dataset.y.symbol
    each = [one.estimates.headline for one in case.mended.values()]
    mended = mean_of(each, plan.settings.confidence)
    if any(one.solved is not one.mended for one in case.fitted) and mended.low * mended.high > 0:
        return  # the suspect point hides the trend, and its finding says so
    if math.isinf(high - low):
        if plan.inverted:
            yield Finding(
                code="unbounded-interval",
                title=f"The {plan.name} has no upper limit",
                message=f"The values of {x} scatter too much to show that they change with {y}. So the "
                f"{plan.level} interval is unbounded: the {plan.name} could be very large, in either "
                f"direction, and the ± understates the doubt. Measure over a wider range of {y}.",
            )
    elif len(each) > 1 and all(one.low * value > 0 and one.high * value > 0 for one in each):
        nouns = rounding.count(len(each), plan.experiment.series)
        yield Finding(
            code="few-series",
            title="The mean is only loosely known",
            message=f"Each {plan.experiment.series} shows a trend, but {nouns} that differ this much say "
            "little about the next one, so the interval of their mean is wide. More of them would narrow "
            "it.",
            matters=False,
        )
    # A rise and a fall cancel, which the curvature finding says.
    elif not any(one.bend.p * len(each) < BEND for one in case.mended.values()):
        span = rounding.interval(low * plan.factor, high * plan.factor, error * plan.factor, plan.unit)
        yield Finding(
            code="no-trend",
            title="No trend can be detected",
            message=f"The {plan.level} interval of the {plan.name}, {span}, includes zero, so these data do "
            f"not show that {y} changes steadily with {x}. More measurements would narrow it.",
            # Zero is a fair answer for a rate, but a roll that goes nowhere has gone wrong.
            matters=plan.moving or bool(plan.experiment.result),
        )


def _another_has_a_trend(case: Case) -> bool:
    """The headline is then the control's, in which no trend is just what is hoped for."""
    others = [each.headline for each in each_condition(case.plan, case.fitted)[1:]]
    flat = case.combined.estimate.low <= 0 <= case.combined.estimate.high
    return flat and any((each.ci_low or 0) * (each.ci_high or 0) > 0 for each in others)


@check(order=70)
def trend(case: Case) -> Outcomes:
    plan, (value, error, dof, low, high) = case.plan, case.combined.estimate
    if (
        not plan.is_declared
        or (plan.shape != "line" and not plan.choice.speed)
        or case.combined.is_difference
        or _another_has_a_trend(case)
    ):
        return
    if plan.result and math.isinf(high - low):
        message = (
            f"The points scatter too much to fix the line, so the {plan.level} interval of the {plan.name} "
            f"is open, and the ± understates the doubt. Widen the range of {plan.axes[0].symbol}."
        )
        yield Finding(code="unbounded-interval", title=f"The {plan.name} is not pinned down", message=message)
        return
    yield row(case, "Trend", t_probability(value / error, dof) if error > 0 else math.nan, low <= 0 <= high)
    if low <= 0 <= high:
        yield from _includes_zero(case)
    elif plan.inverted and math.isnan(value) and any(not one.fit.exact for one in case.solved.values()):
        x, y = plan.dataset.x.symbol, plan.dataset.y.symbol
        message = f"On average {x} does not change with {y}, so no {plan.name} can be found."
        yield Finding(code="no-trend", title="No trend can be detected", message=message)
    elif plan.moving and value < 0 and not math.isinf(high - low):
        yield Finding(
            code="backwards",
            title="The motion is backwards",
            message=f"The position falls as time passes, so the {plan.name} is negative. The speed is "
            f"{plan.amount(case.combined.estimate.times(-1))}.",
            matters=False,
        )


@check(order=130, of_residuals=True)
def series_differ(case: Case) -> Outcomes:
    """Welch's one-way test, within each condition: series are meant to differ between conditions."""
    plan, tests = case.plan, []
    for members in conditions(case.fitted).values():
        found = [one.estimates.headline for s in members if (one := case.fitted[s].mended)]
        found = aligned(plan.quantity, [estimate for estimate in found if estimate.error > 0])
        if (k := len(found)) < 2:
            continue
        value, error, dof = np.array(found).T[:3]
        if plan.inverted:  # it is the slope of x on y that is normally distributed
            value, error = 1 / value, error / value**2
        weight = error**-2.0
        share = weight / weight.sum()
        doubt = ((1 - share) ** 2 / dof).sum() / (k * k - 1)
        f = weight @ (value - share @ value) ** 2 / (k - 1) / (1 + 2 * (k - 2) * doubt)
        # With few points in each, the smallest errors are flukes, which Welch's weights would trust.
        pooled = value.var(ddof=1) / (error**2).mean()
        p = max(
            special.fdtrc(k - 1, min(1 / (3 * doubt), 1e9), f),
            special.fdtrc(k - 1, min(dof.sum(), 1e9), pooled),
        )
        tests.append((float(p), found, case.fitted[members[0]].series.condition))
    if not tests:
        return
    p, found, condition = min(tests, key=lambda test: test[0])
    p = min(p * len(tests), 1.0)
    nouns = rounding.count(2, plan.experiment.series)[2:]
    yield row(case, f"{sentence(nouns)} agree", p, p < 2 * NOTE)
    if p < 2 * NOTE:
        values = [estimate.value for estimate in found]
        doubt = fmean(estimate.error for estimate in found) * plan.factor
        span = rounding.interval(min(values) * plan.factor, max(values) * plan.factor, doubt, plan.unit)
        unlike = (plan.moving or bool(plan.experiment.result)) and stdev(values) > UNLIKE_ROLLS * abs(
            fmean(values)
        )
        advice = (
            " They differ so much that their mean may say little: check that they are repeats of one "
            f"{plan.experiment.series}."
        )
        yield Finding(
            code="series-differ",
            title=f"The {nouns} differ",
            message=f"The {nouns}{f' of {condition}' * bool(condition)} differ by more than their own "
            f"errors: the {plan.name} runs from {span}. The uncertainty includes this.{advice * unlike}",
            matters=unlike and p < NOTE,
        )
