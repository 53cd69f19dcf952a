"""Errors that points or series share. Averaging does not reduce them, so they are allowed for last."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from labreport.fit import response
from labreport.fit.combine import Combined, combine
from labreport.fit.compare import conditions
from labreport.fit.estimate import Estimate, finite, t_quantile
from labreport.fit.fitted import Fit, Points
from labreport.fit.measures import mean_by_x
from labreport.fit.noise import Pattern, assess
from labreport.fit.plan import Plan
from labreport.fit.series import FittedSeries, fit_all
from labreport.result import ConditionResult
from labreport.worked import worked_out

NUDGE = 0.01  # of a constant's error: small enough for first order, and large enough for the solver
REPEATED = 1.5  # points at each place, on average


class Shared(NamedTuple):
    combined: Combined
    by_means: bool = False  # the means at each place gave the wider interval


def uncertain(plan: Plan) -> list[str]:
    return [name for name, constant in plan.dataset.constants.items() if constant.error]


def with_shared_errors(plan: Plan, fitted: list[FittedSeries]) -> Shared:
    combined = combine(plan, fitted)
    if not (own := combined.estimate).error > 0:
        return Shared(combined)
    found = own if combined.is_difference else _wider(own, _of_means(plan, fitted))
    shifts = [(_nudged(plan, name, fitted) - own.value) / NUDGE for name in uncertain(plan)]
    if shift := math.hypot(*shifts, _of_the_peak(plan, fitted, own.value)):
        reach = t_quantile(plan.settings.confidence, math.inf) * shift
        low, high = (
            own.value + side * math.hypot(end - own.value, reach)
            for side, end in ((-1, found.low), (1, found.high))
        )
        found = found._replace(error=math.hypot(found.error, shift), low=low, high=high)
    names = {"quantity": combined.headline.quantity, "symbol": combined.headline.symbol}
    wider = combined._replace(estimate=found, headline=replace(plan.headline(found), **names))
    return Shared(_tabled(plan, wider) if combined.is_difference else wider, found != own and not shift)


def _tabled(plan: Plan, combined: Combined) -> Combined:
    """With the headline's row among the comparisons as wide as the headline."""
    error, low, high = map(finite, (combined.estimate.error, combined.estimate.low, combined.estimate.high))
    rows = tuple(
        replace(row, uncertainty=error, ci_low=low, ci_high=high)
        if row.parameter == plan.quantity.name
        else row
        for row in combined.compared.rows
    )
    return combined._replace(compared=combined.compared._replace(rows=rows))


def each_condition(plan: Plan, fitted: list[FittedSeries]) -> tuple[ConditionResult, ...]:
    """What each would give alone, if there are several."""
    groups = {name: [fitted[s] for s in members] for name, members in conditions(fitted).items() if name}
    return tuple(
        ConditionResult(name=name, series=len(own), headline=with_shared_errors(plan, own).combined.headline)
        for name, own in groups.items()
        if len(groups) > 1
    )


def _wider(own: Estimate, other: Estimate) -> Estimate:
    if not other.high - other.low > own.high - own.low:
        return own
    moved = own.value - other.value
    return Estimate(own.value, max(own.error, other.error), other.dof, other.low + moved, other.high + moved)


def fit_of_means(plan: Plan, fits: list[Fit]) -> Fit | None:
    """The fit through the means at each place, where there are repeats.

    Its scatter shows what is wrong alike at one place: a timer's own lag, or what befell one sample.
    """
    alone = any(fit.stated or fit.points.summed for fit in fits) or plan.experiment.timed == "clock"
    if alone or not plan.straight or not fits:
        return None
    u = np.concatenate([fit.points.u for fit in fits])
    places, misses = mean_by_x(u, np.concatenate([fit.miss for fit in fits]))
    if len(u) < REPEATED * len(places):
        return None
    # The mean curve and the mean residual, so that a missing reading of a slow roll is no error.
    level = np.mean([fit.curve(places)[0] for fit in fits], axis=0)
    spreads = [np.interp(places, f.points.u, f.points.spread) for f in fits if f.points.spread is not None]
    spread = np.mean(spreads, axis=0) if spreads else None
    means = plan.fit(
        Points(np.arange(len(places)), places, level + misses, None, None, spread, fits[0].points.series)
    )
    return means if isinstance(means, Fit) and means.dof >= 2 else None


def _of_means(plan: Plan, fitted: list[FittedSeries]) -> Estimate:
    members = next(iter(conditions(fitted).values()))
    if (means := fit_of_means(plan, [one.fit for s in members if (one := fitted[s].solved)])) is None:
        return Estimate()
    pattern = Pattern(means.points.spread, known=means.points.spread)
    return means.estimates(assess(means, pattern), plan.settings.confidence, False).headline


def _nudged(plan: Plan, name: str, fitted: list[FittedSeries]) -> float:
    constants = plan.dataset.constants
    moved = constants[name]._replace(value=constants[name].value + NUDGE * (constants[name].error or 0))
    plan = replace(plan, dataset=worked_out(replace(plan.dataset, constants=constants | {name: moved})))
    kept = conditions(fitted)
    return combine(plan, [one for one in fit_all(plan) if one.series.condition in kept]).estimate.value


def _of_the_peak(plan: Plan, fitted: list[FittedSeries], rate: float) -> float:
    """Subjects share the doubt about when their peak was. One subject's own error has it already."""
    if not plan.choice.shapes or len(fitted) < 2:
        return 0.0
    ends = (
        np.log(response.quantiles(response.PEAK, shapes, response.ONE_ERROR))
        for shapes in {id(each): each for each in plan.choice.shapes}.values()
    )
    return abs(rate) * max(high - low for low, high in ends) / 2
