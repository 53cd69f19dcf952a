"""The usual slips: what graders and students are told of each, and the slope that it gives."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


def _slope(x: np.ndarray, y: np.ndarray) -> float:
    return np.cov(x, y)[0, 1] / x.var(ddof=1)


def _mean_ratio(x: np.ndarray, y: np.ndarray) -> float:
    return np.sum(y[x != 0] / x[x != 0]) / np.count_nonzero(x)


class Slip(NamedTuple):
    label: str
    cause: str = ""  # completes "You would get your number by ..."
    advice: str = ""
    slope: Callable[[np.ndarray, np.ndarray], float] | None = None


SLIPS = {
    "axes-swapped": Slip(
        "axes swapped",
        "swapping the axes",
        "Put {x} along the bottom and {y} up the side.",
        lambda x, y: _slope(y, x),
    ),
    "through-origin": Slip(
        "line forced through the origin",
        "forcing the line through the origin",
        "Let the fit find the intercept too.",
        lambda x, y: x @ y / (x @ x),
    ),
    "end-points": Slip(
        "first and last points only",
        "using only the first and last points",
        "Fit a line through all the points.",
        lambda x, y: (y[-1] - y[0]) / (x[-1] - x[0]),
    ),
    "last-point": Slip(
        "last point only",
        "dividing the last {y} by the last {x}",
        "That works only if {y} is 0 when {x} is 0. Use the slope of the line.",
        lambda x, y: y[-1] / x[-1],
    ),
    "mean-ratio": Slip(
        "mean of the ratios",
        "averaging {y}/{x} over the points",
        "That works only if {y} is 0 when {x} is 0. Use the slope of the line.",
        _mean_ratio,
    ),
    "sums-without-n": Slip(
        "sums without N",
        "leaving N out of the sums",
        "The slope is (N·Σ{x}{y} − Σ{x}·Σ{y}) / (N·Σ{x}² − (Σ{x})²).",
        lambda x, y: (x @ y - x.sum() * y.sum()) / (x @ x - x.sum() ** 2),
    ),
    "mean-of-steps": Slip(
        "mean of the steps",
        "averaging Δ{y}/Δ{x} from each point to the next",
        "Fit a line through all the points.",
        lambda x, y: _mean_ratio(np.diff(x), np.diff(y)),
    ),
    "intercept": Slip(
        "intercept for slope",
        "taking the intercept for the slope",
        "The slope is the number that multiplies {x}.",
        lambda x, y: y.mean() - _slope(x, y) * x.mean(),
    ),
    "sign": Slip(
        "wrong sign", "changing the sign", "See whether {y} rises or falls.", lambda x, y: -_slope(x, y)
    ),
    "conditions-mixed": Slip(
        "mean across conditions",
        "averaging over unlike conditions",
        "That describes none of them: give each its own result, or their difference.",
    ),
    "other-quantity": Slip("another quantity"),
    "unit": Slip("wrong unit"),
    "rounding": Slip("last digit off"),
}
