"""Fit a model to one series by weighted least squares."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from labreport.fit.problem import Problem
from labreport.fit.solver.objective import TRACE, Minimum, Objective, column_norms, decompose
from labreport.fit.solver.search import search
from labreport.models.evaluate import evaluate
from labreport.models.formula import linear_parameters
from labreport.models.model import Model

SEEN = 1 - 1e-8  # the share of a parameter's own direction that the data must see to determine it
FALSE_ALARM = 0.05
OTHER_VALLEY = 6  # standard errors


class Form(NamedTuple):
    """The fitted curve as it is computed: the formula in (x - origin)/scale, with these values.

    For a polynomial they are not the reported coefficients, whose terms can cancel to nothing.
    """

    values: np.ndarray
    root: np.ndarray  # root @ root.T is their unscaled covariance
    origin: float
    scale: float = 1.0


class Solution(Struct, frozen=True, kw_only=True, eq=False):
    """The best curve, even if some of its parameters are not determined."""

    model: Model
    x: np.ndarray
    y: np.ndarray
    weight: np.ndarray  # 1/sigma
    values: np.ndarray  # in step with model.parameters, fixed ones too
    residual: np.ndarray  # weighted
    # Orthonormal columns that span the weighted Jacobian. A change dy moves the values by
    # root @ basis.T @ (weight * dy), which is all that a sandwich or AR(1) covariance needs.
    basis: np.ndarray
    root: np.ndarray  # a row per parameter: zero if fixed, NaN if it has no uncertainty (see problems)
    form: Form
    problems: tuple[Problem, ...] = ()

    @property
    def ssr(self) -> float:
        return float(self.residual @ self.residual)

    @property
    def dof(self) -> int:
        return self.basis.shape[0] - self.basis.shape[1]

    def curve(self, x: np.ndarray) -> np.ndarray:
        """The fitted curve at any x; NaN or infinite where the formula has no value."""
        return self._at(x, ())[0]

    def slope(self, x: np.ndarray) -> np.ndarray:
        return self._at(x, (-1,))[1][..., 0] / self.form.scale

    def sensitivity(self, x: np.ndarray) -> np.ndarray:
        """To the curve at each x what `root` is to the values."""
        return self._at(x, tuple(range(len(self.values))))[1] @ self.form.root

    def _at(self, x: np.ndarray, by: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        values, _, origin, scale = self.form
        return evaluate(self.model.steps, values, (x - origin) / scale, by)


def solve(model: Model, x: np.ndarray, y: np.ndarray, sigma: np.ndarray | None = None) -> Solution | Problem:
    """Never raises on bad data, but the caller silences numpy. Start, bounds and fixed are in the model."""
    if (distinct := len(np.unique(x))) < max(len(model.free), 1):
        return Problem("too-few-points", values=(distinct,))
    model, weight = model.anchored(x.min(), x.max()), np.ones(len(x)) if sigma is None else 1 / sigma
    objective = Objective(model, x, y, weight)
    if model.degree is not None and not model.fixed:
        solution = _polynomial(model, x, y, weight)
        if solution and objective.allows(solution.values):
            return solution
    found, *others = search(model, x, y, weight)
    if math.isinf(found.ssr):
        values = np.array([(model.start | model.fixed).get(name, 0.5) for name in model.names])
        return Problem("model-undefined", values=(x[abs(objective.at(values, ())[0]).argmax()],))
    if not found.converged:
        return Problem("no-convergence")
    exact = math.sqrt(found.ssr) < TRACE * objective.round_off
    solution = _linearised(
        model, objective, x, _cleared(model, objective, found.values) if exact else found.values
    )
    if exact or not solution.dof or np.isnan(solution.values).any():
        return solution
    doubt = _chance(solution) or _second_fit(solution, others)
    return replace(solution, problems=(*solution.problems, doubt)) if doubt else solution


def _polynomial(model: Model, x: np.ndarray, y: np.ndarray, weight: np.ndarray) -> Solution | None:
    """Solved in x centred and scaled to ±1, then expanded in powers of x itself."""
    size = len(model.parameters)
    centre, half = (x.max() + x.min()) / 2, (x.max() - x.min()) / 2 or 1.0
    powers = np.vander((x - centre) / half, size, increasing=True)
    basis, root = decompose(powers * weight[:, None])
    if basis.shape[1] < size:
        return None
    values = root @ (y * weight @ basis)
    values += root @ ((y - powers @ values) * weight @ basis)  # one step of refinement
    expansion = np.zeros((size, size))
    for k in range(size):
        expansion[: k + 1, k] = np.polynomial.polynomial.polypow((-centre / half, 1 / half), k)
    return Solution(
        model=model,
        x=x,
        y=y,
        weight=weight,
        values=expansion @ values,
        residual=(y - powers @ values) * weight,
        basis=basis,
        root=expansion @ root,
        form=Form(values, root, float(centre), float(half)),
    )


def _cleared(model: Model, objective: Objective, values: np.ndarray) -> np.ndarray:
    """On flat data an amplitude is round-off, and the shape that it multiplies must not seem determined."""
    values, linear = values.copy(), list(linear_parameters(objective.steps, model.free))
    effect = abs(values[linear]) * column_norms(objective.at(values, linear)[1])
    values[linear] = np.where(effect < TRACE * objective.round_off, 0.0, values[linear])
    return values


def _linearised(model: Model, objective: Objective, x: np.ndarray, values: np.ndarray) -> Solution:
    free = list(model.free)
    residual, jacobian = objective.at(values, free)
    basis, free_root = decompose(jacobian)
    curve_root = np.zeros((len(values), basis.shape[1]))
    curve_root[free] = free_root
    # The rows of the scaled root, made orthonormal, hold the directions that the data can see.
    directions = np.linalg.qr(np.nan_to_num(free_root * column_norms(jacobian)[:, None]))[0]
    seen = (directions**2).sum(axis=1)
    lost = [i for i, share in zip(free, seen, strict=True) if not share >= SEEN]
    pinned = [i for i in free if not objective.low[i] < values[i] < objective.high[i]]
    problems = [Problem("at-bound", (model.names[i],), (values[i],)) for i in pinned]
    if lost:
        problems.append(Problem("inseparable-parameters", tuple(model.names[i] for i in lost)))
    root, reported = curve_root.copy(), values.copy()
    root[lost + pinned] = reported[lost] = np.nan
    return Solution(
        model=model,
        x=x,
        y=objective.y,
        weight=objective.weight,
        values=reported,
        residual=residual,
        basis=basis,
        root=root,
        form=Form(values, curve_root, model.origin),
        problems=tuple(problems),
    )


def _chance(solution: Solution) -> Problem | None:
    """The false-alarm probability of a periodogram's peak (Zechmeister and Kürster, 2009)."""
    model, y, weight, n = solution.model, solution.y, solution.weight, len(solution.y)
    if not model.scanned or model.scanned in model.fixed | model.start | model.bounds:
        return None
    flat = np.sum(((y - np.average(y, weights=weight**2)) * weight) ** 2)
    chance = n * (solution.ssr / flat) ** ((n - 3) / 2)
    return Problem("no-signal", (model.scanned,)) if chance > FALSE_ALARM else None


def _second_fit(solution: Solution, others: list[Minimum]) -> Problem | None:
    """A fit about as good, but far outside the uncertainties, which describe one valley only."""
    model, values = solution.model, solution.values
    errors = np.linalg.norm(solution.form.root, axis=1) * math.sqrt(solution.ssr / solution.dof)
    for other, i in product(others, sorted(model.free, key=lambda i: i != model.headline_index)):
        first, second = model.parameters[i].aligned([values[i], other.values[i]])
        if other.converged and abs(first - second) > OTHER_VALLEY * errors[i]:
            if model.positive and values[j := model.names.index(model.positive)] > 0 > other.values[j]:
                return Problem("dip-fits-too", (model.positive,))
            return Problem("two-fits", (model.names[i],), (values[i], other.values[i]))
    return None
