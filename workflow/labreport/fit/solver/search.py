"""The best fit: from the user's starting values, or from the best few of a model's own guesses."""

import numpy as np

from labreport.fit.solver.objective import ROUGH, TRACE, Minimum, Objective, column_norms, minimise
from labreport.models.formula import linear_parameters
from labreport.models.model import Model

SAMPLE = 400  # guesses are screened on at most so many points
TRIES = 3
CLOSE = 2  # a guess is followed up if its SSR is within this factor of the best guess's
SAME = 1e-5  # SSRs that differ by this share are those of one minimum
TIE = 9  # two fits are about equally good if their SSRs differ by fewer variances than this


def search(
    model: Model, x: np.ndarray, y: np.ndarray, weight: np.ndarray, quick: bool = False
) -> list[Minimum]:
    """The fit to report, then any others that were found to be about as good.

    A `quick` search, for a rival, follows up one guess and finds the SSR to about five digits.
    """
    objective, free = Objective(model, x, y, weight), model.free
    given = model.start | model.fixed
    start = np.clip([given.get(name, 0.0) for name in model.names], objective.low, objective.high)
    if len(linear_parameters(objective.steps, free)) == len(free):
        return [minimise(objective, start, free)]
    if model.guess is None:
        # A plain descent keeps each parameter in the role that its start gave it. The other reaches farther.
        plain, other = minimise(objective, start, free, plain=True), minimise(objective, start, free)
        as_good = plain.ssr <= other.ssr * (1 + SAME) + (TRACE * objective.round_off) ** 2
        return [minimise(objective, plain.values, free) if as_good else other]

    order = np.argsort(x, kind="stable")
    grid = _grid(model, objective, start, objective.x[order], y[order])
    some = order[_sample(y[order])]
    screen = Objective(model, x[some], y[some], weight[some]) if len(x) > SAMPLE else objective
    guesses = _promising(screen, grid, free)
    if quick:
        return [minimise(objective, guesses[0], free, ROUGH)]
    rough = [minimise(screen, values, free, ROUGH) for values in guesses]
    fine = [minimise(objective, found.values, free) for found in _tied(rough, len(screen.x) - len(free))]
    tied = [
        found._replace(values=_conventional(model, objective, found.values))
        for found in _tied(fine, len(x) - len(free))
    ]
    if model.positive:
        index = model.names.index(model.positive)
        tied.sort(key=lambda found: not (found.converged and found.values[index] > 0))
    return tied


def _tied(minima: list[Minimum], dof: int) -> list[Minimum]:
    """The best minimum and those about as good, each once."""
    kept: list[Minimum] = []
    for found in sorted(minima, key=lambda minimum: minimum.ssr):
        if not kept or kept[-1].ssr * (1 + SAME) < found.ssr < kept[0].ssr * (1 + TIE / max(dof, 1)):
            kept.append(found)
    return kept


def _sample(y: np.ndarray) -> np.ndarray:
    """Indices spread by the golden ratio, which no periodic signal keeps step with, and the two extremes."""
    if len(y) <= SAMPLE:
        return np.arange(len(y))
    spread = (np.arange(SAMPLE) * 0.6180339887498949 % 1 * len(y)).astype(int)
    return np.append(spread, [y.argmin(), y.argmax()])


def _grid(model: Model, objective: Objective, start: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Every combination of the guesses: the first guessed parameter, the others, and the values."""
    assert model.guess
    axes = {}
    for name, guesses in model.guess(x, y).items():
        index = model.names.index(name)
        low, high = objective.low[index], objective.high[index]
        if name in model.start or name in model.fixed:
            axes[index] = start[index : index + 1]
        elif name in model.bounds:
            between = np.linspace(low, high, 25 if np.isfinite(high - low) else 0)
            axes[index] = np.unique(np.clip([*guesses, *between], low, high))
        else:
            axes[index] = np.array(guesses)
    meshes = np.meshgrid(*axes.values(), indexing="ij")
    grid = np.tile(start, (len(meshes[0]), meshes[0][0].size, 1))
    for index, mesh in zip(axes, meshes, strict=True):
        grid[..., index] = mesh.reshape(grid.shape[:2])
    return grid


def _promising(objective: Objective, grid: np.ndarray, free: tuple[int, ...]) -> np.ndarray:
    """The best few guesses from different rows and columns of the grid, with their linear parameters."""
    values = grid.reshape(-1, grid.shape[-1])
    linear = list(linear_parameters(objective.steps, free))
    values[:, linear] = 0.0
    residual, columns = objective.at(values, linear)
    if linear:
        scale = column_norms(columns)
        scaled = columns.swapaxes(1, 2) / scale[..., None]
        normal = scaled @ scaled.swapaxes(1, 2) + 1e-12 * np.eye(len(linear))
        best = np.linalg.solve(normal, scaled @ residual[..., None])[..., 0] / scale
        values[:, linear] = np.clip(best, objective.low[linear], objective.high[linear])
        residual = residual - (columns @ values[:, linear, None])[..., 0]
    ssr = np.einsum("ij,ij->i", residual, residual).reshape(grid.shape[:2])
    ssr[np.isnan(ssr)] = np.inf
    lowest = ssr.min(axis=1)
    rows = np.argsort(lowest, kind="stable")[:TRIES]
    rows = rows[lowest[rows] <= CLOSE * lowest[rows[0]]]
    chosen = rows * ssr.shape[1] + ssr[rows].argmin(axis=1)
    # The best guess may be so sharp that it falls between the points, where no descent can start.
    columns_best = ssr.min(axis=0)
    for column in np.argsort(columns_best, kind="stable")[1:TRIES]:
        if columns_best[column] <= CLOSE * lowest[rows[0]]:
            chosen = np.append(chosen, ssr[:, column].argmin() * ssr.shape[1] + column)
    if linear:
        # A peak and a wide dip opposite it can look alike on a coarse grid, so both are followed up.
        signs = np.sign(values[:, linear[0]])
        opposite = np.where(signs == signs[chosen[0]], np.inf, ssr.ravel())
        if opposite.min() <= max(CLOSE * lowest[rows[0]], 0.3 * np.median(ssr)):
            chosen = np.append(chosen, opposite.argmin())
    return values[list(dict.fromkeys(chosen.tolist()))]


def _conventional(model: Model, objective: Objective, values: np.ndarray) -> np.ndarray:
    """The same curve with a positive width or amplitude, unless `fixed` or `bounds` forbid it."""
    if model.conventional is None or not np.isfinite(values).all():
        return values
    named = model.conventional(dict(zip(model.names, values.tolist(), strict=True)), objective.x.min())
    tidy = np.array([named[name] for name in model.names])
    keeps_fixed = all(named[name] == value for name, value in model.fixed.items())
    return tidy if keeps_fixed and objective.allows(tidy) else values
