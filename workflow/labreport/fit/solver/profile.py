"""Profile intervals: how far each parameter can go, the others following, before the fit is clearly worse.

See Bates and Watts, Nonlinear Regression Analysis and Its Applications (1988), section 6.1.
"""

import math
from functools import cache

import numpy as np

from labreport.fit.estimate import crossing
from labreport.fit.solver.objective import ROUGH, Objective, minimise
from labreport.fit.solver.solve import Solution

# Distances are in half-widths of the linearised interval.
ADEQUATE = 0.05  # that interval stands if both ends are right to this
SURELY_ADEQUATE = 0.04  # as they are if the rise at both is right to this share
MISLEADING = 0.25  # a rise that is off by this share shows that the linearised model is no guide
PRECISION = 1e-3
NEAREST, FARTHEST = 1e-12, 1000
STEEPEST = 10  # a rise is cut off here, since it is infinite where the formula has no value


def profile_ends(solution: Solution, objective: Objective, index: int, reach: float) -> np.ndarray:
    """The two values of a parameter at which the SSR has risen by `reach` squared; infinite if never."""
    best, root = solution.form.values, solution.form.root
    others = tuple(i for i in solution.model.free if i != index)
    move = reach * root @ root[index] / np.linalg.norm(root[index])
    sides, inside = np.array([-1.0, 1.0]), {0.0: best}

    def excess(distance: float, start: np.ndarray) -> tuple[float, np.ndarray]:
        """The rise over the one that is sought, less 1, with the other parameters refitted from `start`."""
        start = start.copy()
        start[index] = best[index] + distance * move[index]
        found = minimise(objective, np.clip(start, objective.low, objective.high), others, ROUGH)
        return min(math.sqrt(max(found.ssr - solution.ssr, 0)) / reach, STEEPEST) - 1, found.values

    misses = np.abs([excess(side, best + side * move)[0] for side in sides])
    if misses.max() < SURELY_ADEQUATE:
        return best[index] + move[index] * sides
    guide = move * (misses.max() < MISLEADING)

    @cache
    def walked(distance: float) -> float:
        """Each refit starts from the last one inside the interval, and so stays in the same valley."""
        if not distance or objective.evaluations_left < 0:
            return -1.0
        last = max((each for each in inside if 0 <= each / distance < 1), key=abs)
        over, values = excess(distance, inside[last] + (distance - last) * guide)
        if over < 0:
            inside[distance] = values
        return over

    # Where the half-width dwarfs the value, a step of its size would pass over everything of interest.
    first = 1.0 if guide.any() else np.clip(abs(best[index] / move[index]) / 2 or 0.5, NEAREST, 0.5)
    steps = first * 2.0 ** np.arange(math.log2(FARTHEST / first))
    distances = np.array([crossing(walked, side * steps, PRECISION) for side in sides])
    ends = best[index] + move[index] * (sides if abs(distances - sides).max() <= ADEQUATE else distances)
    return np.clip(ends, objective.low[index], objective.high[index])
