"""Times at stations of a ball whose speed changes evenly. They give its mean velocity and acceleration."""

import math

import numpy as np

from labreport import units
from labreport.dataset import Dataset
from labreport.fit.estimate import as_parameter, symmetric
from labreport.fit.fitted import Estimates, Fit, Noise, Points
from labreport.fit.line import fit_line
from labreport.fit.linear import fit_linear
from labreport.fit.problem import Problem

RATIOS = np.geomspace(0.05, 20, 121)  # of the last speed to the first


def fit_accelerating(points: Points, dataset: Dataset, ratio: float | None) -> Fit | Problem:
    """u is the position and v the time. The parameters are those of the line through the curve's two ends.

    The curve is linearised about a `ratio` of speeds, so that no stray point twists it. None is from rest.
    """
    line = fit_line(points, dataset, True)
    if isinstance(line, Problem) or len(np.unique(points.u)) < 3:
        return line

    def describe(fit: Fit, noise: Noise, confidence: float) -> Estimates:
        return _motion(fit, noise, confidence, dataset)

    def design(u: np.ndarray) -> np.ndarray:
        if ratio is None:
            return np.column_stack((np.ones(len(u)), np.sqrt(np.abs(u))))
        share = _share(points, u, ratio)
        return np.column_stack((np.ones(len(u)), share, _share(points, u, 1.01 * ratio) - share))

    return fit_linear(points, design, line.sigma, describe)


def _share(points: Points, u: np.ndarray, ratio: np.ndarray | float) -> np.ndarray:
    """Of the whole time, that taken to get to u. The speed squared changes evenly with the distance."""
    way = (u - points.u[0]) / np.ptp(points.u)
    return way * (1 + ratio) / (1 + np.sqrt(np.maximum(1 + (ratio**2 - 1) * way, 0)))


def best_ratio(points: Points) -> float:
    shapes = _share(points, points.u, RATIOS[:, None])
    shapes -= shapes.mean(axis=1, keepdims=True)
    return float(RATIOS[np.argmax((shapes @ points.v) ** 2 / (shapes**2).sum(axis=1))])


def _motion(fit: Fit, noise: Noise, confidence: float, dataset: Dataset) -> Estimates:
    """From the fitted times at the first, the middle and the last place. Their errors are of first order."""
    places = np.linspace(fit.points.u[0], fit.points.u[-1], 3)
    times, gradient = fit.curve(places)
    covariance, half = gradient @ noise.covariance @ gradient.T, places[1] - places[0]

    def quantities(t: np.ndarray) -> np.ndarray:
        pace = (t[2] - t[0]) / (2 * half)
        acceleration = 2 * (half / (t[2] - t[1]) - half / (t[1] - t[0])) / (t[2] - t[0])
        return np.array([places[0] - t[0] / pace, 1 / pace, pace, acceleration])

    nudge = 1e-6 * abs(times[2] - times[0]) or math.nan
    values = quantities(times)
    slopes = np.array([quantities(times + nudge * each) - values for each in np.eye(3)]).T / nudge
    both = slopes @ covariance @ slopes.T
    intercept, _, pace, acceleration = (
        symmetric(value, error, noise.dof, confidence)
        for value, error in zip(values, np.sqrt(both.diagonal()), strict=True)
    )
    x_unit, y_unit, velocity = dataset.x.unit, dataset.y.unit, pace.reciprocal()
    return Estimates(
        headline=velocity,
        parameters=(
            as_parameter("intercept", y_unit, intercept),
            as_parameter("slope", units.per(y_unit, x_unit), velocity),
        ),
        derived=(as_parameter("acceleration", units.per(y_unit, x_unit, 2), acceleration),),
        covariance=both[:2, :2],
    )
