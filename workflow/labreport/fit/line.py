"""Straight lines: plain, weighted, inverted and York's. All sums are centred, so timestamps work as x."""

import math

import numpy as np

from labreport import units
from labreport.dataset import Dataset
from labreport.fit.estimate import Estimate, as_parameter, fieller, finite, symmetric, t_probability
from labreport.fit.fitted import Estimates, Fit, Noise, Points, round_off
from labreport.fit.problem import Problem
from labreport.result import Textbook


def weighted_slope(
    u: np.ndarray, v: np.ndarray, sigma: np.ndarray | None = None
) -> tuple[float, float, float]:
    """The least-squares slope of v on u, and the centre (u, v) that the line passes through."""
    weight = np.ones(len(u)) if sigma is None else (sigma.min() / sigma) ** 2
    weight /= weight.sum()
    centre_u, centre_v = u[0] + weight @ (u - u[0]), v[0] + weight @ (v - v[0])
    du = u - centre_u
    return (weight * du) @ (v - centre_v) / ((weight * du) @ du), centre_u, centre_v


def textbook(x: np.ndarray, y: np.ndarray) -> Textbook:
    """The plain least-squares line of y on x.

    scipy's linregress takes its errors from 1 − r², which loses their digits when the points fit closely.
    """
    n = len(x)
    slope = slope_se = intercept = r = ssr = np.float64("nan")
    if n > 1 and x.min() < x.max():
        slope, centre_x, centre_y = map(np.float64, weighted_slope(x, y))
        dx, dy = x - centre_x, y - centre_y
        intercept, r = centre_y - slope * centre_x, np.clip(slope * dx.std() / dy.std(), -1, 1)
        ssr = n * np.var(dy - slope * dx) * (n > 2)
        slope_se = np.sqrt(ssr / (n - 2) / (dx @ dx))
    return Textbook(
        slope=finite(slope),
        slope_se=finite(slope_se),
        intercept=finite(intercept),
        intercept_se=finite(slope_se * np.sqrt(x @ x / n)),
        r=finite(r),
        r_squared=finite(r * r),
        p_value=finite(t_probability(slope / slope_se, n - 2)),
        mse=finite(ssr / n),
        ssr=finite(ssr),
        sum_x=float(x.sum()),
        sum_y=float(y.sum()),
        sum_xx=float(x @ x),
        sum_xy=float(x @ y),
    )


def _york(points: Points, u_error: np.ndarray, v_error: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The slope, each point's error along v, and the adjusted u (York et al. 2004, Am. J. Phys. 72, 367)."""
    slope = weighted_slope(points.u, points.v)[0]
    for step in range(200):
        sigma = np.hypot(v_error, slope * u_error)
        _, centre_u, centre_v = weighted_slope(points.u, points.v, sigma)
        du, dv = points.u - centre_u, points.v - centre_v
        beta = (du * v_error**2 + slope * dv * u_error**2) / sigma**2
        previous, slope = slope, (beta / sigma**2) @ dv / ((beta / sigma**2) @ du)
        if not abs(slope - previous) > 1e-14 * abs(slope):
            break
        if step > 20:  # on weakly correlated data the iteration can swing between two values
            slope = (slope + previous) / 2
    return slope, sigma, centre_u + beta


def fit_line(points: Points, dataset: Dataset, inverted: bool) -> Fit | Problem:
    """The line of v on u, or why there is none."""
    if (n := len(points.u)) < 2:
        return Problem("too-few-points", values=(n,))
    if points.u[0] == points.u[-1]:
        return Problem("identical-x", values=(points.u[0], n))
    adjusted = points.u
    if points.u_error is not None and points.v_error is not None:
        slope, sigma, adjusted = _york(points, points.u_error, points.v_error)
        _, centre_u, centre_v = weighted_slope(points.u, points.v, sigma)
    else:
        sigma = np.ones(n) if points.v_error is None else points.v_error
        slope, centre_u, centre_v = weighted_slope(points.u, points.v, sigma)
    if abs(slope) * (points.u[-1] - points.u[0]) < 1e-15 * np.abs(points.v).max():
        slope = np.float64(0)
    weight = 1 / sigma
    level_error = 1 / np.sqrt(weight @ weight)
    pivot = centre_u + (weight * level_error) ** 2 @ (adjusted - centre_u)
    arm = (adjusted - pivot) * weight
    slope_error = 1 / np.sqrt(arm @ arm)
    if not math.isfinite(slope + level_error) or not 0 < slope_error < math.inf:
        return Problem("no-convergence")
    level = centre_v + slope * (pivot - centre_u)
    miss = (points.v - centre_v) - slope * (points.u - centre_u)

    def curve(u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        gradient = np.column_stack((np.full(len(u), level_error), (u - pivot) * slope_error))
        return level + slope * (u - pivot), gradient

    def estimates(noise: Noise, confidence: float, _profile: bool) -> Estimates:
        scales = np.array([level_error, slope_error])
        covariance = noise.covariance * scales * scales[:, None]
        describe = _inverse if inverted else _direct
        intercept, rate, both = describe(pivot, level, slope, covariance, noise.dof, confidence)
        parameters = (
            as_parameter("intercept", dataset.y.unit, intercept),
            as_parameter("slope", units.per(dataset.y.unit, dataset.x.unit), rate),
        )
        return Estimates(headline=rate, parameters=parameters, covariance=both)

    return Fit(
        points=points,
        curve=curve,
        estimates=estimates,
        sigma=sigma,
        stated=points.v_error is not None,
        residual=miss * weight,
        miss=miss,
        level=points.v - miss,
        basis=np.column_stack((weight * level_error, arm * slope_error)),
        pull=np.array([0.0, slope_error]),
        round_off=round_off(points, slope, sigma),
    )


def _direct(
    pivot: float, level: float, slope: float, covariance: np.ndarray, dof: float, confidence: float
) -> tuple[Estimate, Estimate, np.ndarray]:
    """The intercept and slope of v = level + slope·(u − pivot), and their covariance."""
    jacobian = np.array([[1, -pivot], [0, 1]])
    both = jacobian @ covariance @ jacobian.T
    errors = np.sqrt(both.diagonal())
    intercept = symmetric(level - slope * pivot, errors[0], dof, confidence)
    return intercept, symmetric(slope, errors[1], dof, confidence), both


def _inverse(
    pivot: float, level: float, slope: float, covariance: np.ndarray, dof: float, confidence: float
) -> tuple[Estimate, Estimate, np.ndarray]:
    """The same for that line solved for u. The intervals are Fieller's, which are exact."""
    jacobian = np.array([[-1 / slope, level / slope**2], [0, -1 / slope**2]])
    both = jacobian @ covariance @ jacobian.T
    intercept = symmetric(pivot - level / slope, np.sqrt(both[0, 0]), dof, confidence)
    rate = symmetric(slope, np.sqrt(covariance[1, 1]), dof, confidence).reciprocal()
    if math.isinf(rate.high - rate.low):
        unbounded = {"low": -math.inf, "high": math.inf}
        return intercept._replace(**unbounded), rate._replace(**unbounded), both
    (var_level, mixed), (_, var_slope) = covariance.tolist()

    def band(u: float) -> tuple[float, float]:
        arm = u - pivot
        return level + slope * arm, abs(var_level + arm * (2 * mixed + arm * var_slope)) ** 0.5

    return fieller(band, intercept, confidence, math.inf), rate, both
