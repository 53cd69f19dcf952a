"""One headline from several series.

It is their mean. A mean over unlike conditions would describe none of them, so with two conditions
the headline is their difference, and with more it is the mean of the first, the control.
"""

import math
from typing import NamedTuple

from msgspec.structs import replace

from labreport.fit.compare import Compared, aligned, compare, conditions
from labreport.fit.estimate import Estimate, mean_of
from labreport.fit.measures import measures
from labreport.fit.plan import Plan
from labreport.fit.series import FittedSeries
from labreport.result import Headline


class Combined(NamedTuple):
    estimate: Estimate
    headline: Headline
    compared: Compared = Compared()
    is_difference: bool = False


def _mean(plan: Plan, fitted: list[FittedSeries]) -> Estimate:
    known = [one for one in fitted if math.isfinite(one.headline.value)]
    estimates = aligned(plan.quantity, [one.headline for one in known])
    return mean_of(estimates, plan.settings.confidence, [one.series.subject for one in known])


def combine(plan: Plan, fitted: list[FittedSeries]) -> Combined:
    groups = conditions(fitted)
    named = [condition for condition in groups if condition]
    if len(named) < 2:
        mean = _mean(plan, fitted)
        return Combined(mean, plan.headline(mean))
    read_off = (lambda one: measures(plan.dataset, one.series, one.used)) if plan.choice.shapes else None
    compared = compare(plan.model, fitted, plan.settings.confidence, read_off)
    own = next((each for each in compared.rows if each.parameter == plan.quantity.name), None)
    if len(named) == 2 and own:
        numbers = own.difference, own.uncertainty, None, own.ci_low, own.ci_high
        difference = Estimate(*(math.nan if number is None else number for number in numbers))
        name = f"difference in {plan.name} ({own.second} − {own.first})"
        headline = replace(plan.headline(difference), quantity=name, symbol=f"Δ{plan.symbol}")
        return Combined(difference, headline, compared, True)
    mean = _mean(plan, [fitted[s] for s in groups[named[0]]])
    return Combined(mean, replace(plan.headline(mean), quantity=f"{plan.name} ({named[0]})"), compared)
