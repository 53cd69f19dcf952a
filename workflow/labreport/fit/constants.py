"""The uncertainty of a constant. It moves all points and all series alike, so it is added last."""

import math

from msgspec.structs import replace

from labreport.fit.combine import Combined, combine
from labreport.fit.estimate import t_quantile
from labreport.fit.plan import Plan
from labreport.fit.series import fit_all
from labreport.worked import worked_out

NUDGE = 0.01  # of the constant's error: small enough for first order, and large enough for the solver


def uncertain(plan: Plan) -> list[str]:
    return [name for name, constant in plan.dataset.constants.items() if constant.error]


def with_constants(plan: Plan, combined: Combined) -> Combined:
    value, error, _, low, high = combined.estimate
    if not uncertain(plan) or not error > 0:
        return combined
    shift = math.hypot(*((_nudged(plan, name) - value) / NUDGE for name in uncertain(plan)))
    reach = t_quantile(plan.settings.confidence, math.inf) * shift
    low, high = value - math.hypot(value - low, reach), value + math.hypot(high - value, reach)
    wider = combined.estimate._replace(error=math.hypot(error, shift), low=low, high=high)
    names = {"quantity": combined.headline.quantity, "symbol": combined.headline.symbol}
    return combined._replace(estimate=wider, headline=replace(plan.headline(wider), **names))


def _nudged(plan: Plan, name: str) -> float:
    constants = plan.dataset.constants
    moved = constants[name]._replace(value=constants[name].value + NUDGE * (constants[name].error or 0))
    plan = replace(plan, dataset=worked_out(replace(plan.dataset, constants=constants | {name: moved})))
    return combine(plan, fit_all(plan)).estimate.value
