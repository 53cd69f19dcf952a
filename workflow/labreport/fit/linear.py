"""A fit of v to given functions of u, for curves that need no search."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from labreport.fit.fitted import Estimates, Fit, Noise, Points, round_off

Design = Callable[[np.ndarray], np.ndarray]  # a column for each function
# From the fit itself, how its points scatter, and the confidence.
Describe = Callable[[Fit, Noise, float], Estimates]


def fit_linear(points: Points, design: Design, sigma: np.ndarray, describe: Describe) -> Fit:
    """Its `pull` is that of the mean slope from the first point to the last."""
    basis, strengths, turn = np.linalg.svd(design(points.u) / sigma[:, None], full_matrices=False)
    seen = strengths > 1e-10 * strengths[0]
    basis, root = basis[:, seen], turn[seen].T / strengths[seen]
    sizes = points.v / sigma @ basis

    def curve(u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        gradient = design(u) @ root
        return gradient @ sizes, gradient

    level, gradient = curve(points.u)
    fit: Fit = Fit(
        points=points,
        curve=curve,
        estimates=lambda noise, confidence, _: describe(fit, noise, confidence),
        sigma=sigma,
        stated=points.v_error is not None,
        residual=(points.v - level) / sigma,
        miss=points.v - level,
        level=level,
        basis=basis,
        pull=(gradient[-1] - gradient[0]) / np.ptp(points.u),
        round_off=100 * round_off(points, 0, sigma),
    )
    return fit


def with_further_bend(fit: Fit, degree: int) -> Fit:
    """The linearised fit with one more term, a power of u."""
    u = fit.points.u

    def design(at: np.ndarray) -> np.ndarray:
        return np.column_stack((fit.curve(at)[1], ((at - u.mean()) / np.ptp(u)) ** degree))

    left = Points(fit.points.index, u, fit.residual * fit.sigma, None, fit.points.v_error)
    extra = fit_linear(left, design, fit.sigma, lambda _, noise, level: fit.estimates(noise, level, False))

    def curve(at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        added, gradient = extra.curve(at)
        return fit.curve(at)[0] + added, gradient

    return replace(extra, points=fit.points, curve=curve, level=fit.level + extra.level)
