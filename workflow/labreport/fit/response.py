"""A level that rises to a peak and recovers, from a few samples.

The peak may lie between them, and they say little of the curve's shape or their own scatter. So every
shape on a grid is fitted, and the results are averaged by how likely each is: Bayesian model averaging, with
a weak prior.
"""

import math
from typing import NamedTuple

import numpy as np

from labreport import units
from labreport.dataset import Dataset
from labreport.fit.estimate import Estimate, as_parameter
from labreport.fit.fitted import Estimates, Fit, Noise, Points
from labreport.fit.linear import fit_linear
from labreport.fit.problem import Problem
from labreport.models.catalogue import RESPONSE

# Each shape: the time of the peak as a share of the span, and the sharpness of the rise and of the recovery.
PEAK, RISE, FALL = (
    each.ravel()
    for each in np.meshgrid(np.geomspace(0.03, 0.95, 48), [1, 2, 6, 18], [1, 2.5, 7, 18], indexing="ij")
)
RARE = 0.15  # the weight of the sharpest rise, or recovery, beside each of the others
USUALNESS = np.where(RISE.max() > RISE, 1, RARE) * np.where(FALL.max() > FALL, 1, RARE)
# An assay's usual scatter as a share of the level, and how many samples that belief is worth.
SCATTER, SCATTER_WORTH = 0.11, 2
# Means and spreads, as shares of the series' typical level: the baseline, the increase to the peak,
# and the level that it recovers towards, less the baseline. A line's are its start and its whole change.
PRIOR = np.array([[1, 0.5, 0], [1, 0.6, 0.25]])
LINE_PRIOR = np.array([[1, 0], [1, 0.8]])
PEAK_SPREAD = 0.6  # of the log of the peak's time, about the usual one
LONGEST_RISE = 1.3  # times the usual time of the peak
VAGUE = 2.5  # times those spreads, for estimates, which the prior's sizes must not pull
ONE_ERROR = [0.1587, 0.8413]  # the quantiles one standard error from the middle
WIDEST = 1000  # the most by which an assay's scatter changes with the level
NEGLIGIBLE = 1e-3
MOST_POINTS = 100  # more are averaged in blocks


class Posterior(NamedTuple):
    """One row for each shape."""

    evidence: np.ndarray  # the log of the marginal likelihood
    values: np.ndarray
    covariance: np.ndarray
    dof: float


def usual_peak(dataset: Dataset) -> float:
    """In the file's unit of time, or 0 if it is not known in that."""
    usual, _, unit = units.parse_measurement(dataset.declaration.peak) or (0, None, "")
    return usual * (units.factor(unit, dataset.x.unit) or 0)


def _design(points: Points, times: np.ndarray, usual: float, which: int | slice) -> np.ndarray:
    """A rise takes only so long: before a later peak, the level waits at its baseline."""
    peak, rise, fall = (each[which, None] for each in (PEAK * np.ptp(points.u), RISE, FALL))
    u = np.maximum(1 + (times - points.u[0] - peak) / np.minimum(peak, LONGEST_RISE * usual or np.inf), 0)
    hump = (u * np.exp(1 - u)) ** np.where(u < 1, rise, fall)
    return np.stack((np.ones_like(u), hump, (u > 1) * (1 - hump)), axis=-1)


def _sigma(points: Points) -> np.ndarray:
    """Stated, or else in proportion to the level, as an assay's is."""
    size = np.abs(points.v)
    return (
        SCATTER * np.maximum(size, max(np.median(size) / 2, size.max() / WIDEST) or 1)
        if points.v_error is None
        else points.v_error
    )


def posterior(points: Points, usual: float, line: bool = False, vague: float = 1) -> Posterior:
    """Of a linear model with a normal prior, and a scatter that is itself uncertain."""
    starts = np.arange(0, len(points.u), math.ceil(len(points.u) / MOST_POINTS))
    sizes = np.diff(starts, append=len(points.u))
    u, v, sigma = (np.add.reduceat(each, starts) / sizes for each in (points.u, points.v, _sigma(points)))
    share, sigma = (u - points.u[0]) / np.ptp(points.u), sigma / np.sqrt(sizes)
    design = np.vander(share, 2, True)[None] if line else _design(points, u, usual, slice(None))
    mean, spread = (LINE_PRIOR if line else PRIOR) * (np.abs(v).mean() or 1)
    if not line:
        spread = spread * [vague, vague, 1]
    scaled = design * spread / sigma[:, None]
    left = (v - design @ mean) / sigma
    precision = scaled.swapaxes(1, 2) @ scaled + np.eye(len(mean))
    inverse, pull = np.linalg.inv(precision), (scaled * left[..., None]).sum(axis=1)
    shift = (inverse @ pull[..., None])[..., 0]
    squares = SCATTER_WORTH + (left**2).sum(axis=1) - (shift * pull).sum(axis=1)
    dof = SCATTER_WORTH + len(u) - 2 * (vague > 1)
    evidence = -(np.linalg.slogdet(precision)[1] + dof * np.log(squares)) / 2
    return Posterior(
        evidence,
        mean + shift * spread,
        inverse * np.outer(spread, spread) * (squares / dof)[:, None, None],
        dof,
    )


def log_prior(span: float, usual_peak: float | None) -> np.ndarray:
    """Of each shape. It sums to less than one where the samples would miss a usual peak."""
    step, shapes = math.log(PEAK[-1] / PEAK[0]) / (len(set(PEAK)) - 1), USUALNESS.sum() / len(set(PEAK))
    z = np.log(PEAK * span / (usual_peak or span / 2)) / PEAK_SPREAD
    return -(z**2) / 2 + np.log(USUALNESS * step / (PEAK_SPREAD * math.sqrt(2 * math.pi) * shapes))


def rates(found: Posterior, span: float) -> np.ndarray:
    """For each shape, the mean rate from the first sample to the peak."""
    return found.values[:, 1] / (PEAK * span)


def quantiles(values: np.ndarray, weights: np.ndarray, shares: list[float]) -> np.ndarray:
    order = np.argsort(values, kind="stable")
    return np.interp(shares, (weights[order].cumsum() - weights[order] / 2) / weights.sum(), values[order])


def _averaged(
    values: np.ndarray, variances: np.ndarray, shapes: np.ndarray, dof: float, confidence: float
) -> Estimate:
    """The mixture's median and central interval. A very early peak has a rate too large to average."""
    likely = shapes > NEGLIGIBLE * shapes.max()
    nodes = np.linspace(-5, 5, 41)
    density = (1 + nodes**2 / dof) ** (-(dof + 1) / 2)
    spread = values[likely, None] + np.sqrt(variances[likely, None]) * nodes
    shares = [0.5, *ONE_ERROR, (1 - confidence) / 2, (1 + confidence) / 2]
    value, below, above, low, high = quantiles(
        spread.ravel(), np.outer(shapes[likely], density).ravel(), shares
    ).tolist()
    return Estimate(value, (above - below) / 2, dof, low, high)


def fit_response(points: Points, shapes: np.ndarray, dataset: Dataset) -> Fit | Problem:
    """`shapes` holds the weights, which a condition's series share. The curve is the likeliest shape's."""
    if (distinct := len(np.unique(points.u))) < 3:
        return Problem("too-few-points", values=(distinct,))
    usual, span = usual_peak(dataset), float(np.ptp(points.u))
    found = posterior(points, usual, vague=VAGUE)
    best = int(np.argmax(shapes * (np.abs(np.log(PEAK / quantiles(PEAK, shapes, [0.5]))) < 0.06)))

    def describe(_: Fit, __: Noise, confidence: float) -> Estimates:
        (baseline, increase, _), covariance = found.values.T, found.covariance
        parts = (
            (baseline, covariance[:, 0, 0]),
            (baseline + increase, covariance[:, :2, :2].sum(axis=(1, 2))),
            (PEAK * span, (PEAK * span / 40) ** 2),
            (rates(found, span), covariance[:, 1, 1] / (PEAK * span) ** 2),
        )
        estimates = [_averaged(values, spread, shapes, found.dof, confidence) for values, spread in parts]
        *parameters, rate = (
            as_parameter(each.name, each.unit(dataset.x.unit, dataset.y.unit), estimate)
            for each, estimate in zip(RESPONSE.quantities, estimates, strict=True)
        )
        return Estimates(
            headline=estimates[-1], parameters=tuple(parameters), derived=(rate,), covariance=np.empty(0)
        )

    def design(u: np.ndarray) -> np.ndarray:
        return _design(points, u, usual, best)

    return fit_linear(points, design, _sigma(points), describe)
