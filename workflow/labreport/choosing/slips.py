"""Readings with a slipped decimal point, which are left out."""

import numpy as np
from msgspec.structs import replace

from labreport.checks.causes import cause_of
from labreport.checks.phrases import written
from labreport.fit.choice import SLIP, Choice
from labreport.fit.plan import Plan
from labreport.fit.series import FittedSeries

LEAP, NEAR = 4.5, 2.2  # ratios to the neighbours: before the repair and after it


def choose(plan: Plan, fitted: list[FittedSeries]) -> Choice | None:
    if plan.settings.points == "all":
        return None
    found = {
        (s, i): slip
        for s, one in enumerate(fitted)
        for i, slip in (_off_the_fit(plan, one) or _off_its_neighbours(plan, one)).items()
    }
    out = {s: plan.choice.out_of(s) | {i: SLIP for t, i in found if t == s} for s in range(len(fitted))}
    return replace(plan.choice, out=out, slips=found) if found else None


def _off_the_fit(plan: Plan, one: FittedSeries) -> dict[int, tuple[str, str]]:
    causes = {i: cause_of(plan, one, one.mended, i) for i in one.screen.strays if one.mended}
    return {
        int(one.points.index[i]): ("x" if (cause.axis == "u") != plan.inverted else "y", cause.detail)
        for i, cause in causes.items()
        if cause and cause.slip == "decimal"
    }


def _off_its_neighbours(plan: Plan, one: FittedSeries) -> dict[int, tuple[str, str]]:
    """A response is far from any line, but no hormone changes tenfold and back between samples."""
    v = one.points.v
    if plan.experiment.shape != "response" or len(v) < 4 or v.min() <= 0:
        return {}
    ratios = v / np.array([np.r_[v[1], v[:-1]], np.r_[v[1:], v[-2]]])
    return {
        int(one.points.index[i]): ("y", written(plan.dataset.y, v[i] * factor))
        for factor, lone in ((0.1, ratios.min(axis=0) > LEAP), (10.0, ratios.max(axis=0) < 1 / LEAP))
        for i in np.flatnonzero(lone & (np.abs(np.log(ratios * factor).mean(axis=0)) < np.log(NEAR)))
        if 0 < i < len(v) - 1 or np.abs(np.log(v[i] * factor / np.median(np.delete(v, i)))) < np.log(NEAR)
    }
