"""Every model but the free straight line: the solver's solution as a Fit."""

from functools import partial

import numpy as np
from msgspec.structs import replace

from labreport.dataset import Dataset
from labreport.fit.fitted import Fit, Points, round_off
from labreport.fit.problem import Problem
from labreport.fit.solver.estimates import estimates
from labreport.fit.solver.solve import Solution, solve
from labreport.models.model import Model


def _adjusted(
    solution: Solution, points: Points, x_error: np.ndarray, y_error: np.ndarray
) -> Solution | None:
    """The fit that moves each point along x too, by repeated linearisation (Deming's adjustment).

    None if it does not settle, or if x alone is noisy and the curve turns, so that no x fits some y.
    """
    x, y, foot = points.u, points.v, points.u
    for step in range(40):
        slope = solution.slope(foot)
        if not (y_error.all() or (slope > 0).all() or (slope < 0).all()):
            return None
        sigma = np.hypot(y_error, slope * x_error)
        shift = slope * (x_error / sigma) ** 2 * (y - solution.curve(foot) - slope * (x - foot))
        if step and np.abs(x + shift - foot).max() <= 1e-5 * np.abs(shift).max() + 1e-14 * np.abs(x).max():
            return solution
        foot = x + shift
        slope = solution.slope(foot)
        sigma = np.hypot(y_error, slope * x_error)
        if not ((sigma > 0) & (sigma < np.inf)).all():
            return None
        model = solution.model
        if not solution.problems:
            model = replace(model, start={model.names[i]: float(solution.values[i]) for i in model.free})
        moved = solve(model, foot, y - slope * (x - foot), sigma)
        if isinstance(moved, Problem):
            return None
        solution = moved
    return None


def fit_curve(points: Points, model: Model, dataset: Dataset, noisy: str) -> Fit | Problem:
    """The fit of y on x, or why there is none."""
    n = len(points.u)
    solution = solve(model, points.u, points.v, points.v_error)
    if isinstance(solution, Problem):
        return solution
    if noisy == "x" or points.u_error is not None:
        x_error = np.ones(n) if points.u_error is None else points.u_error
        moved = _adjusted(
            solution, points, x_error, np.zeros(n) if points.v_error is None else points.v_error
        )
        if moved is None:
            return Problem("no-convergence-in-x")
        solution = moved
    sigma, residual = 1 / solution.weight, solution.residual
    slope = solution.slope(solution.x)
    miss = -residual * sigma / slope if noisy == "x" else points.v - solution.curve(points.u)
    headline = model.quantities[model.headline_index]
    return Fit(
        points=points,
        curve=lambda x: (solution.curve(x), solution.sensitivity(x)),
        estimates=partial(estimates, solution, (dataset.x.unit, dataset.y.unit)),
        sigma=sigma,
        stated=points.u_error is not None or points.v_error is not None,
        residual=residual,
        miss=miss,
        level=(points.u if noisy == "x" else points.v) - miss,
        basis=solution.basis,
        pull=solution.root[model.names.index(headline.source or headline.name)],
        # An iterative search stops a little short of the last digit.
        round_off=round_off(points, np.nan_to_num(slope, posinf=0, neginf=0), sigma)
        + 1e-14 * float(np.abs(points.v / sigma).max()),
        solution=solution,
    )
