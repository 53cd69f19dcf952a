"""A ball that is timed at stations: a typed origin, and whether its speed changes."""

from typing import Literal

import numpy as np
from msgspec.structs import replace
from scipy import special

from labreport.checks.curvature import bend_probability
from labreport.dataset import Dataset
from labreport.experiments.stations import is_a_drop
from labreport.fit.accelerating import best_ratio
from labreport.fit.choice import ORIGIN, Choice
from labreport.fit.fitted import Fit
from labreport.fit.plan import Plan
from labreport.fit.screen import BEND
from labreport.fit.series import FittedSeries

FEWEST_LEFT = 2  # points beside the origin
# A start from rest is taken if a line explains no more than chance would, at this p-value, and if the times
# are close enough to it to tell: it may leave this share of their variance.
AS_GOOD, CLOSE = 0.03, 0.1
LIKELIER = 4  # times the squares that the line leaves


def without_origin(dataset: Dataset) -> Choice:
    """Nobody timed the start: its 0 has none of the lag that every other reading has."""
    by_hand = dataset.declaration.timed == "stations" or dataset.declaration.tracked
    origins = [np.flatnonzero((series.x == 0) & (series.y == 0)) for series in dataset.series if by_hand]
    return Choice(
        out={
            s: dict.fromkeys(found.tolist(), ORIGIN)
            for s, found in enumerate(origins)
            if found.size and len(dataset.series[s].x) - found.size >= FEWEST_LEFT
        }
    )


def choose(plan: Plan, fitted: list[FittedSeries]) -> Choice | None:
    solved = [one.mended for one in fitted if one.mended]
    if not plan.at_stations or not plan.experiment.plain or plan.settings.model or not solved:
        return None
    bends = bend_probability(plan, solved) < BEND
    from_rest = _starts_from_rest([one.fit for one in solved], bends)
    x_unit, y_unit = plan.dataset.x.unit, plan.dataset.y.unit
    from_rest = from_rest or all(is_a_drop(one.series, x_unit, y_unit) for one in fitted)
    if not bends and not from_rest:
        return None
    ratios = {
        s: best_ratio(one.mended.fit.points) for s, one in enumerate(fitted) if one.mended and not from_rest
    }
    speed: Literal["changing", "from rest"] = "from rest" if from_rest else "changing"
    return replace(plan.choice, speed=speed, ratios=ratios, quantity=f"mean {plan.name}")


def _starts_from_rest(fits: list[Fit], bends: bool) -> bool:
    """Whether t in proportion to √x does as well as the line, with its further parameter, or as any bend."""
    squares, spare, dof, whole = np.zeros(4)
    for fit in fits:
        u, v = fit.points.u, fit.points.v / fit.sigma
        if u[0] < 0 or fit.dof < 1 or fit.exact or fit.points.summed:
            return False
        root = np.sqrt(u) / fit.sigma
        other = np.column_stack((fit.basis, root)) if bends and fit.dof > 1 else fit.basis
        squares += np.sum((v - root * (root @ v) / (root @ root)) ** 2)
        spare += np.sum((v - other @ np.linalg.lstsq(other, v)[0]) ** 2)
        dof, whole = dof + len(u) - other.shape[1], whole + len(u) * v.var()
    extra = sum(len(fit.sigma) - 1 for fit in fits) - dof
    as_good = special.fdtrc(extra, dof, max(squares - spare, 0) / extra / (spare / dof)) > AS_GOOD
    return bool(as_good and squares < CLOSE * whole and (bends or squares < LIKELIER * spare))
