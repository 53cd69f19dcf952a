"""Fit each series, screen it, and fit it again without the points that look wrong."""

import math
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from labreport.dataset import Series
from labreport.fit import outliers
from labreport.fit.estimate import Estimate, as_parameter, finite
from labreport.fit.exclusions import left_out, points_of
from labreport.fit.fitted import Estimates, Fit, Noise, Points
from labreport.fit.line import textbook
from labreport.fit.measures import measures
from labreport.fit.noise import Pattern, agreed, assess
from labreport.fit.plan import Plan
from labreport.fit.problem import Problem
from labreport.fit.screen import STRAY, Bend, MixUp, Screen, bend_of, noise_pattern, screen, spike_in
from labreport.result import Goodness, SeriesResult


class Solved(NamedTuple):
    fit: Fit
    bend: Bend
    noise: Noise
    estimates: Estimates


class FittedSeries(Struct, frozen=True, kw_only=True, eq=False):
    series: Series
    reasons: dict[int, str]  # why each unused point is out
    used: np.ndarray
    points: Points
    solved: Solved | None = None  # what is reported
    failure: Problem | None = None
    screen: Screen = Screen()
    # Without the stray points, or with the mix-up undone. One typo should not fail every other check too.
    mended: Solved | None = None

    @property
    def headline(self) -> Estimate:
        return self.solved.estimates.headline if self.solved else Estimate()


def _solved(plan: Plan, fit: Fit, bend: Bend, pattern: Pattern) -> Solved:
    noise = assess(fit, pattern)
    return Solved(fit, bend, noise, fit.estimates(noise, plan.settings.confidence, True))


def refit(plan: Plan, points: Points) -> Solved | Problem:
    fit = plan.fit(points)
    if isinstance(fit, Problem):
        return fit
    bend = bend_of(fit)
    return _solved(plan, fit, bend, noise_pattern(fit, bend))


def fit_all(plan: Plan) -> list[FittedSeries]:
    fitted, fits = [], {}
    for s, series in enumerate(plan.dataset.series):
        reasons = dict(sorted((plan.choice.out_of(s) | left_out(series, plan.settings)).items()))
        used = np.ones(len(series.x), bool)
        used[list(reasons)] = False
        points = points_of(series, used, plan.inverted, plan.noisy)
        points = replace(points, series=s, serial=plan.experiment.shape == "response")
        outcome = plan.fit(points)
        if isinstance(outcome, Fit):
            fits[s] = outcome, bend_of(outcome)
        failure = outcome if isinstance(outcome, Problem) else None
        fitted.append(FittedSeries(series=series, reasons=reasons, used=used, points=points, failure=failure))
    patterns = agreed([noise_pattern(fit, bend) for fit, bend in fits.values()])
    for (s, (fit, bend)), pattern in zip(fits.items(), patterns, strict=True):
        solved = _solved(plan, fit, bend, pattern)
        fitted[s] = replace(fitted[s], solved=solved, mended=solved)
    return fitted


def _undone(points: Points, mix_up: MixUp) -> Points:
    u, v, at = points.u.copy(), points.v.copy(), mix_up.at
    if mix_up.kind == "swapped":
        v[[at, at + 1]] = v[[at + 1, at]]
    else:
        u[at:] += u[at] - u[at - 1]
    return replace(points, u=u, v=v)


def _hidden_stray(plan: Plan, one: FittedSeries, alpha: float) -> Screen | None:
    """A wild point that has dragged a curve to itself, or kept it from settling."""
    i = spike_in(one.points)
    rest = None if i is None else plan.fit(one.points.take(np.arange(len(one.points.u)) != i))
    if i is None or not isinstance(rest, Fit) or rest.dof < 2:
        return None
    value, gradient = rest.curve(one.points.u[[i]])
    sigma = np.interp(one.points.u[i], rest.points.u, rest.sigma)
    square = float((one.points.v[i] - value[0]) ** 2 / (sigma**2 + gradient[0] @ gradient[0]))
    if one.solved:
        square = min(square, one.solved.fit.ssr - rest.ssr)
    floor = outliers.rounding_error(rest)
    p = outliers.probability(square, rest.ssr, rest.dof, floor, outliers.Prior()) * len(one.used)
    return Screen((i,), p) if p < alpha / 10 else None


def _screened(plan: Plan, one: FittedSeries, prior: outliers.Prior) -> FittedSeries:
    count, found = len(plan.dataset.series), Screen()
    if one.solved:
        found = screen(one.solved.fit, one.solved.bend, prior, count, plan.at_stations)
    if plan.model.degree is None and plan.shape == "curve":
        hidden = _hidden_stray(plan, one, STRAY / count)
        found = hidden if hidden and hidden.strays[0] not in found.strays else found
    if found.mix_up:
        points = _undone(one.points, found.mix_up)
    elif found.strays:
        points = one.points.take(np.delete(np.arange(len(one.points.u)), found.strays))
    else:
        return replace(one, screen=found)
    mended = refit(plan, points)
    if isinstance(mended, Problem):
        return one
    # A bound holds the result whatever the points do, and their misses are then the bound's doing.
    if _at_bound(mended) and mended.estimates.headline.value == one.headline.value:
        return replace(one, screen=Screen())
    return replace(one, screen=found, mended=mended)


def _at_bound(solved: Solved) -> bool:
    return any(problem.code == "at-bound" for problem in solved.estimates.problems)


def fit_and_screen(plan: Plan) -> tuple[Plan, list[FittedSeries]]:
    """The fits, and the plan that they followed."""
    fitted = fit_all(plan)
    if plan.noisy == "x" and not plan.straight and any(one.failure for one in fitted):
        # A curve that turns or lies flat gives no x for some y, so its residuals can only be along y.
        other = replace(plan, noisy="y")
        refitted = fit_all(other)
        if any(after.solved and not before.solved for before, after in zip(fitted, refitted, strict=True)):
            plan, fitted = other, refitted
    if plan.choice.shapes:  # a response's few points lie where they like, but for slips, which are out
        return plan, fitted
    priors = outliers.priors([one.solved.fit if one.solved else None for one in fitted])
    return plan, [_screened(plan, one, prior) for one, prior in zip(fitted, priors, strict=True)]


def _sums_of_squares(fit: Fit) -> tuple[float, float]:
    """Of the noisy variable about the fit and about its mean, weighted by any stated errors."""
    measured = fit.level + fit.miss
    weight = fit.sigma**-2.0 if fit.stated else np.ones(len(measured))
    measured = measured - measured[0]
    about_mean = measured - weight @ measured / weight.sum()
    return float(weight @ fit.miss**2), float(weight @ about_mean**2)


def r_squared(fits: list[Fit]) -> float | None:
    """The share of the variation within series that the fits explain."""
    left, total = np.reshape([_sums_of_squares(fit) for fit in fits], (-1, 2)).sum(axis=0)
    return finite(1 - left / total)


def _goodness(solved: Solved | None) -> Goodness:
    if solved is None:
        return Goodness(dof=0, ssr=None, mse=None, r_squared=None)
    fit = solved.fit
    ssr = 0.0 if fit.exact else float(fit.miss @ fit.miss)
    return Goodness(
        dof=fit.dof,
        ssr=finite(ssr),
        mse=finite(ssr / len(fit.miss)),
        r_squared=r_squared([fit]),
        chi_squared=finite(fit.ssr) if fit.stated else None,
        chi_squared_p=finite(solved.noise.chi_squared_p),
    )


def _tabled(solved: Solved, confidence: float) -> Estimates:
    """The estimates with the standard errors of plain least squares, which any other program reproduces.

    Their intervals, like the headline, still allow for the pattern of the noise.
    """
    fit, _, noise, found = solved
    if not noise.widened:
        return found
    covariance = noise.plain_scale**2 * np.eye(len(noise.covariance))
    plain = fit.estimates(replace(noise, covariance=covariance), confidence, False)
    parameters, derived = (
        tuple(replace(a, uncertainty=a.uncertainty and b.uncertainty) for a, b in zip(*pair, strict=True))
        for pair in ((found.parameters, plain.parameters), (found.derived, plain.derived))
    )
    return replace(found, parameters=parameters, derived=derived, covariance=plain.covariance)


def series_result(plan: Plan, one: FittedSeries) -> SeriesResult:
    if one.solved:
        found = _tabled(one.solved, plan.settings.confidence)
    else:
        units, fixed = (plan.dataset.x.unit, plan.dataset.y.unit), plan.model.fixed
        parameters, derived = (
            tuple(
                as_parameter(q.name, q.unit(*units), Estimate(fixed.get(q.name, math.nan)), q.name in fixed)
                for q in quantities
            )
            for quantities in (plan.model.parameters, plan.model.derived)
        )
        found = Estimates(headline=Estimate(), parameters=parameters, derived=derived, covariance=np.empty(0))
    return SeriesResult(
        name=one.series.name,
        condition=one.series.condition,
        n=len(one.points.u),
        headline=plan.headline(found.headline),
        parameters=found.parameters,
        derived=found.derived,
        covariance=tuple(tuple(map(finite, row)) for row in found.covariance.tolist()),
        measures=measures(plan.dataset, one.series, one.used),
        goodness=_goodness(one.solved),
        textbook=textbook(one.series.x[one.used], one.series.y[one.used]),
    )
