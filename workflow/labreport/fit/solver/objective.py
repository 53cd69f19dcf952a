"""The sum of squares of one model and series, and its nearest minimum."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.linalg import norm

from labreport.models.evaluate import evaluate
from labreport.models.formula import linear_parameters
from labreport.models.model import Model

EPSILON = float(np.finfo(float).eps)
SINGULAR = 1e-13  # a direction this much weaker than the strongest is lost in round-off
WORK = 2e8  # arithmetic steps times points that one search may spend: a few seconds
TRACE = 1e4  # residuals within so many round-offs are the computer's


class Effort(NamedTuple):
    tolerance: float  # the share of the SSR that is not worth another step
    steps: int


ROUGH, FINE = Effort(1e-5, 30), Effort(EPSILON, 1000)


class Objective:
    """A model's weighted residuals for one series. It counts its work, so that no search runs on for long."""

    def __init__(self, model: Model, x: np.ndarray, y: np.ndarray, weight: np.ndarray) -> None:
        self.steps, self.x, self.y, self.weight = model.steps, x - model.origin, y, weight
        bounds = [model.bounds.get(name, (-math.inf, math.inf)) for name in model.names]
        self.low, self.high = np.array(bounds, dtype=float).T
        self.round_off = 4 * EPSILON * float(norm(y * weight))
        self.evaluations_left = max(WORK / ((len(x) + 1000) * (len(self.steps) + len(bounds))), 60)

    def at(self, values: np.ndarray, by: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The weighted residuals, and the weighted curve's Jacobian."""
        self.evaluations_left -= 1
        curve, jacobian = evaluate(self.steps, values, self.x, by)
        return (self.y - curve) * self.weight, jacobian * self.weight[:, None]

    def allows(self, values: np.ndarray) -> bool:
        return bool(((self.low <= values) & (values <= self.high)).all())


class Minimum(NamedTuple):
    values: np.ndarray
    ssr: float  # infinite where the formula has no value
    converged: bool


def column_norms(matrix: np.ndarray) -> np.ndarray:
    """Infinite for a column that is empty or overflows, so that dividing by it removes the column."""
    norms = np.sqrt(np.einsum("...ij,...ij->...j", matrix, matrix))
    norms[~(norms > 0)] = np.inf
    return norms


def decompose(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis of what the columns span beyond round-off, and `root`: matrix @ root is it."""
    scale = column_norms(matrix)
    u, s, vt = np.linalg.svd(np.where(scale < np.inf, matrix / scale, 0.0), full_matrices=False)
    rank = np.count_nonzero(s > SINGULAR * s[:1])
    return u[:, :rank], vt[:rank].T / s[:rank] / scale[:, None]


def _project(
    objective: Objective, values: np.ndarray, moving: list[int], linear: list[int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values with the linear ones at their best, the residuals, and Kaufman's (1975) Jacobian."""
    if not linear:
        return values, *objective.at(values, moving)
    values = values.copy()
    values[linear] = 0.0
    rest, columns = objective.at(values, linear)
    basis, root = decompose(columns)
    values[linear] = root @ (rest @ basis)
    if not objective.allows(values) and 0 < (size := norm(rest)) < math.inf:
        from scipy.optimize import lsq_linear

        lengths, low, high = column_norms(columns), objective.low[linear], objective.high[linear]
        scale = np.nan_to_num(lengths, posinf=1.0) / size
        found = lsq_linear(columns / lengths, rest / size, (low * scale, high * scale), "bvls", EPSILON)
        values[linear] = np.choose(found.active_mask.astype(int) + 1, (low, found.x / scale, high))
        basis = decompose(columns[:, found.active_mask == 0])[0]
    residual, jacobian = objective.at(values, moving)
    projected = jacobian - basis @ (basis.T @ jacobian)
    projected[:, column_norms(projected) < SINGULAR * column_norms(jacobian)] = 0.0
    return values, residual, projected


def _gain(residual: np.ndarray, jacobian: np.ndarray) -> float:
    """By how much a Gauss–Newton step would lower the SSR."""
    return float(norm(residual @ decompose(jacobian)[0]) ** 2) if jacobian.size else 0.0


def minimise(
    objective: Objective, start: np.ndarray, free: tuple[int, ...], effort: Effort = FINE, plain: bool = False
) -> Minimum:
    """The nearest minimum. Unless `plain`, linear parameters are solved by algebra at each step."""
    linear = [] if plain else list(linear_parameters(objective.steps, free))
    moving = [i for i in free if i not in linear]
    # scipy's tolerances are not free of scale, so it sees each value as a multiple of its start, and
    # residuals in round-offs.
    unit, grain = np.where(start, abs(start), 1.0)[moving], objective.round_off or 1.0
    low, high = objective.low[moving], objective.high[moving]

    @lru_cache(maxsize=1)
    def at(*multiples: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        values = start.copy()
        values[moving] = np.clip(unit * multiples, low, high)
        values, residual, jacobian = _project(objective, values, moving, linear)
        usable = math.isfinite((residual @ residual + np.vdot(jacobian, jacobian)) / grain**2)
        return values, residual if usable else np.full(len(residual), np.inf), jacobian

    values, residual, jacobian = at(*start[moving] / unit)
    if math.isinf(ssr := float(residual @ residual)):
        return Minimum(values, ssr, False)
    if _gain(residual, jacobian) <= effort.tolerance * ssr + objective.round_off**2:
        return Minimum(values, ssr, True)
    from scipy.optimize import least_squares

    descend = partial(
        least_squares,
        lambda multiples: at(*multiples)[1] / grain,
        start[moving] / unit,
        lambda multiples: at(*multiples)[2] * (-unit / grain),
        x_scale="jac",
        ftol=effort.tolerance,
        xtol=EPSILON,
        max_nfev=int(np.clip(objective.evaluations_left / 4, 1, effort.steps)),
    )
    # The default method reaches farthest, but only dogbox lands exactly on a bound.
    found = descend()
    if ((unit * found.x <= low) | (unit * found.x >= high)).any():
        found = descend(bounds=(low / unit, high / unit), method="dogbox")
    values, residual, jacobian = at(*found.x)
    values[moving] = np.choose(found.active_mask.astype(int) + 1, (low, values[moving], high))
    ssr = float(residual @ residual)
    # scipy also stops where no step helps. That is a minimum if what is left is within one standard error.
    allowed = ssr / len(residual) + (TRACE * objective.round_off) ** 2
    return Minimum(
        values, ssr, found.success and _gain(residual, jacobian[:, found.active_mask == 0]) <= allowed
    )
