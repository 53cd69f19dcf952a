"""The `predict` setting: y at a chosen x, and x at a chosen y.

Read backwards, an interval is where the band crosses the chosen level (Fieller's construction).
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from labreport.fit.combine import conditions
from labreport.fit.estimate import Estimate, crossing, fieller, finite, mean_of, symmetric
from labreport.fit.fitted import errors_at
from labreport.fit.linear import with_further_bend
from labreport.fit.noise import Pattern, assess
from labreport.fit.plan import Plan
from labreport.fit.series import FittedSeries, Solved
from labreport.result import Prediction
from labreport.settings import Settings

MOST_CROSSINGS = 4
OUTWARD = np.geomspace(1e-3, 1e6, 200)  # in spans of the data


class Predicted(NamedTuple):
    true: Estimate = Estimate()
    new: Estimate = Estimate()  # of one new measurement
    inside: bool = False
    unknown: tuple[float, float] = (0, 0)  # how much further down and up a bend lets the interval reach


Reader = Callable[[Solved, float, float], list[Predicted]]


def _requests(settings: Settings) -> list[tuple[Literal["x", "y"], float]]:
    asked: dict[Literal["x", "y"], float | tuple[float, ...]]
    asked = settings.predict if isinstance(settings.predict, dict) else {"x": settings.predict}
    return [
        (axis, float(at)) for axis, values in asked.items() for at in np.ravel(values) if math.isfinite(at)
    ]


def _forward(solved: Solved, at: float, confidence: float) -> list[Predicted]:
    fit, noise = solved.fit, solved.noise
    value, of_curve, of_point = (float(each[0]) for each in errors_at(fit, noise, np.array([at])))
    true, new = (symmetric(value, error, noise.dof, confidence) for error in (of_curve, of_point))
    return [Predicted(true, new, fit.points.u[0] <= at <= fit.points.u[-1])] if math.isfinite(value) else []


def _backward(solved: Solved, level: float, confidence: float) -> list[Predicted]:
    """Each crossing within the data or, with none there, the nearest one outside."""
    fit, noise = solved.fit, solved.noise
    low, high = fit.points.u[0], fit.points.u[-1]
    span = high - low
    grid = np.concatenate((low - span * OUTWARD[::-1], np.linspace(low, high, 400), high + span * OUTWARD))
    gap = fit.curve(grid)[0] - level
    before, after = gap[:-1], gap[1:]
    # Touching counts only on the way through: a curve that settles on the level never reaches it.
    through = (before * after < 0) | ((before == 0) & (after * np.roll(before, 1) < 0))
    places = np.flatnonzero(through)
    distance = np.maximum(low - grid[places + 1], grid[places] - high)
    places = (
        places[distance <= 0][:MOST_CROSSINGS] if (distance <= 0).any() else places[distance.argsort()[:1]]
    )

    def around(root: float, which: int, slope: float) -> Estimate:
        """By the band of the curve (1), or that of a new measurement (2)."""

        def band(u: float) -> tuple[float, float]:
            found = errors_at(fit, noise, np.array([u]))
            return found[0][0] - level, found[which][0]

        return fieller(band, Estimate(root, band(root)[1] / np.abs(slope), noise.dof), confidence, span)

    def root_after(i: int) -> float:
        def past(step: float) -> float:
            return (fit.curve(grid[[i]] + step)[0][0] - level) * np.sign(gap[i + 1])

        return min(grid[i] + crossing(past, [grid[i + 1] - grid[i]]), grid[i + 1])

    answers = []
    for i in places:
        root = float(root_after(i))
        near = root + 1e-5 * span * np.array([-1, 1])
        slope = float(np.diff(fit.curve(near)[0])[0] / (near[1] - near[0]))
        # Across a pole the sign changes too, but by a leap.
        if abs(slope) * 1e-7 * span < abs(gap[i + 1] - gap[i]):
            inside = low - 1e-9 * span <= root <= high + 1e-9 * span
            answers.append(Predicted(around(root, 1, slope), around(root, 2, slope), inside))
    return answers


def _pooled(answers: list[Predicted], confidence: float, subjects: list[str]) -> Predicted:
    """The mean over series. A new measurement is one of a new series, so it scatters as they do too."""
    true, k = mean_of([answer.true for answer in answers], confidence, subjects), len(answers)
    between = float(np.var([answer.true.value for answer in answers], ddof=1))
    within = [answer.new.error**2 - answer.true.error**2 for answer in answers if answer.true.error > 0]
    error = math.sqrt(between + true.error**2 + max(sum(within) / max(len(within), 1), 0))
    new = symmetric(true.value, error, min(true.dof, k - 1), confidence)
    if 2 * sum(answer.inside for answer in answers) > k:
        return Predicted(true, new, inside=True)
    # A bend that each series allows is one that they may all share.
    below, above = np.mean([answer.unknown for answer in answers], axis=0)
    true, new = (each._replace(low=each.low - below, high=each.high + above) for each in (true, new))
    return Predicted(true, new)


def _allowing_a_bend(read: Reader, solved: Solved, at: float, confidence: float) -> list[Predicted]:
    """Outside the data, an interval also takes in those of a curve with one more term, or is not given."""
    answers, fit = read(solved, at, confidence), solved.fit
    if all(answer.inside for answer in answers) or not solved.noise.scale > 0:
        return answers
    bent = next(
        (
            bent
            for degree in range(2, len(fit.pull) + 3)
            if (bent := with_further_bend(fit, degree)).dof < fit.dof
        ),
        fit,
    )
    noise = assess(bent, Pattern(solved.noise.spread, correlation=solved.noise.correlation))
    others = read(solved._replace(fit=bent, noise=noise), at, confidence) if noise.scale > 0 else []
    other = min(others, key=lambda each: abs(each.true.value - answers[0].true.value), default=Predicted())

    def hull(own: Estimate, wider: Estimate) -> Estimate:
        return own._replace(
            low=float(np.minimum(own.low, wider.low)), high=float(np.maximum(own.high, wider.high))
        )

    own, true = answers[0].true, hull(answers[0].true, other.true)
    return [
        Predicted(true, hull(answers[0].new, other.new), False, (own.low - true.low, true.high - own.high))
    ]


def _of_condition(
    name: str, fitted: list[FittedSeries], read: Reader, at: float, confidence: float
) -> tuple[str, list[Predicted]]:
    each = [
        (_allowing_a_bend(read, one.solved, at, confidence), one.series.subject)
        for one in fitted
        if one.solved
    ]
    reached = [answers for answers, _ in each if answers]
    if not reached:
        return name, [Predicted()] * bool(each)
    if len(reached) < len(each):
        name = f"{name} {len(reached)} of {len(each)} that get there".strip()
    if len(reached) == 1:
        return name, reached[0]
    subjects = [subject for answers, subject in each if answers]
    return name, [_pooled(list(nth), confidence, subjects) for nth in zip(*reached, strict=False)]


def predictions(plan: Plan, fitted: list[FittedSeries]) -> tuple[Prediction, ...]:
    confidence, found = plan.settings.confidence, []
    for given, at in _requests(plan.settings):
        read = _forward if (given == "x") != plan.inverted else _backward
        for condition, members in conditions(fitted).items():
            name, answers = _of_condition(condition, [fitted[s] for s in members], read, at, confidence)
            found += [
                Prediction(
                    given=given,
                    at=at,
                    series=name,
                    value=finite(true.value),
                    uncertainty=finite(true.error),
                    ci_low=finite(true.low),
                    ci_high=finite(true.high),
                    pi_low=finite(new.low),
                    pi_high=finite(new.high),
                    kind="interpolation" if inside else "extrapolation",
                )
                for true, new, inside, _ in answers
            ]
    return tuple(found)


def reach(plan: Plan, found: tuple[Prediction, ...]) -> list[float]:
    """The values of u at which there are predictions."""
    return [p.at if (p.given == "x") != plan.inverted else p.value for p in found if p.value is not None]
