"""Whether a level rises and falls, and if so which shapes its condition's samples allow."""

import math

import numpy as np
from msgspec.structs import replace
from scipy import special

from labreport.fit import response
from labreport.fit.choice import Choice
from labreport.fit.combine import conditions
from labreport.fit.fitted import Points
from labreport.fit.measures import mean_by_x
from labreport.fit.plan import Plan
from labreport.fit.series import FittedSeries
from labreport.models.catalogue import RESPONSE

FEWEST_TIMES = 3
ODDS = 4.0  # for a response against a line, beyond which it is one
RISEN, RECOVERED = 0.12, 0.12  # the least rise, of the baseline, and the least fall, of that rise
WORTH = 0.65  # subjects peak at different times, so n of them fix the common shape only as n to this power


def choose(plan: Plan, fitted: list[FittedSeries]) -> Choice | None:
    if plan.experiment.shape != "response" or plan.settings.model or plan.noisy == "x" or not plan.straight:
        return None
    judged = {
        condition: _judged(plan, points)
        for condition, members in conditions(fitted).items()
        if (
            points := [
                one.points for s in members if len(np.unique((one := fitted[s]).points.u)) >= FEWEST_TIMES
            ]
        )
    }
    responding = {condition: shapes for condition, shapes in judged.items() if shapes is not None}
    if not responding:
        return None
    # A condition without a peak of its own, such as a control, is measured at the others' peak.
    common = np.mean(list(responding.values()), axis=0)
    shapes = tuple(responding.get(one.series.condition, common) for one in fitted)
    return replace(plan.choice, model=RESPONSE, shapes=shapes, quantity=RESPONSE.headline)


def _judged(plan: Plan, subjects: list[Points]) -> np.ndarray | None:
    """The weight of each shape, or None if this condition does not rise and fall."""
    if not _peaks_inside(subjects):
        return None
    usual = response.usual_peak(plan.dataset)
    span, start = np.median([(np.ptp(points.u), points.u[0]) for points in subjects], axis=0)
    # Samples before time 0 were taken before the stimulus.
    prior = response.log_prior(span, usual and usual + max(-start, 0))
    found = [response.posterior(points, usual) for points in subjects]
    baseline, increase, _ = np.mean([each.values for each in found], axis=0).T
    prior[increase <= 0] = -np.inf  # a dip fits those whose level only falls, and is no response
    lines = sum(response.posterior(points, usual, line=True).evidence[0] for points in subjects)
    if not special.logsumexp(sum(each.evidence for each in found) + prior) - lines > math.log(ODDS):
        return None
    # Now that there is a response, its usual size must not pull on its shape.
    evidence = sum(response.posterior(points, usual, vague=response.VAGUE).evidence for points in subjects)
    shapes = special.softmax(len(subjects) ** (WORTH - 1) * evidence + prior)
    return shapes if shapes @ increase > RISEN * abs(shapes @ baseline) else None


def _peaks_inside(subjects: list[Points]) -> bool:
    """Whether the mean level, as it was sampled, rises and then falls."""
    shares = np.concatenate([(points.u - points.u[0]) / np.ptp(points.u) for points in subjects])
    places = max(len(np.unique(points.u)) for points in subjects)
    if len(np.unique(shares)) > 2 * min(places, 10):  # uneven or many times are taken in tenths of the span
        shares = np.round(shares * min(places - 1, 10))
    level = mean_by_x(shares, np.concatenate([points.v for points in subjects]))[1]
    rise = level.max() - level[0]
    return bool(rise > RISEN * abs(level[0]) and level.max() - level[-1] > RECOVERED * rise)
