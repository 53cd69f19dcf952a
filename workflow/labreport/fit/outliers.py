"""Points that lie too far from the rest, found on the linearised fit by deleting one at a time."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from labreport.fit.estimate import t_probability
from labreport.fit.fitted import Fit

MOST = 30
STILL_FAR = 0.05  # the p-value at which a point stays out once the other outliers are gone
LOOK_AHEAD = 3  # deletions tried past the last significant one, since outliers mask each other


class Prior(NamedTuple):
    """What the other series say of one point's variance, and how many degrees of freedom that is worth."""

    variance: float = 0.0
    dof: float = 0.0


class Rest(NamedTuple):
    """The linearised fit without some points. The arrays still cover every point."""

    out: tuple[int, ...]
    residual: np.ndarray
    leverage: np.ndarray  # for a point that is out, the variance of the fit there
    ssr: float
    dof: int

    @property
    def keep(self) -> np.ndarray:
        keep = np.ones(len(self.residual), bool)
        keep[list(self.out)] = False
        return keep

    def chance(self, i: int, floor: float, prior: Prior) -> float:
        """The Bonferroni p-value of a point that is out."""
        square = self.residual[i] ** 2 / (1 + self.leverage[i])
        return probability(square, self.ssr, self.dof, floor, prior) * len(self.residual)


def priors(fits: list[Fit | None]) -> list[Prior]:
    """For each series, the variance of the others, worth less the more they differ (after Smyth, 2004)."""
    known = [i for i, fit in enumerate(fits) if fit is not None and not fit.exact]
    found, others = [Prior()] * len(fits), len(known) - 1
    if others < 1:
        return found
    ssr, dof = np.array([(fit.ssr, fit.dof) for fit in fits if fit is not None and not fit.exact]).T
    logs = np.log(ssr / 2) - special.digamma(dof / 2)
    chance = special.polygamma(1, dof / 2).mean()
    mean = (logs.sum() - logs) / others
    seen = (logs @ logs - logs**2 - others * mean**2) / max(others - 1, 1)
    # Series are never taken to be more alike than to 30% in their scatter.
    between = np.maximum(seen - chance, 0) + 0.4
    worth = 2 / (between + (between + chance) / others)
    for i, variance, dof in zip(known, np.exp(mean).tolist(), worth.tolist(), strict=True):
        found[i] = Prior(variance, dof)
    return found


def resolution(values: np.ndarray) -> float:
    """The step to which readings were rounded, or 0."""
    levels = np.unique(values)
    if 1 < len(levels) <= len(values) * 2 / 3:
        return float(np.diff(levels).min())
    sample = levels[:: len(levels) // 50 + 1]
    scaled = sample * 10.0 ** np.arange(10)[:, None]
    whole = (np.abs(scaled - np.rint(scaled)) <= 1e-13 * np.abs(scaled)).all(axis=1)
    return 10.0 ** -int(whole.argmax()) if whole.any() else 0.0


def rounding_error(fit: Fit) -> float:
    """Half a rounding step, in units of sigma. No scatter is taken to be smaller when judging a point."""
    u, v = fit.points.u, fit.points.v
    step = resolution(v)
    if step and len(np.unique(v)) > len(v) * 2 / 3 and u[-1] > u[0]:
        # Whole numbers of metres are the stations' places, not rounded readings: the times show it.
        step = min(step, resolution(u) * float(np.ptp(v) / (u[-1] - u[0])))
    return max(step / 2 / float(np.median(fit.sigma)), 4 * fit.round_off)


def without(basis: np.ndarray, residual: np.ndarray, out: tuple[int, ...]) -> Rest:
    keep = np.ones(len(residual), bool)
    keep[list(out)] = False
    inverse = np.linalg.pinv(basis[keep], rcond=1e-12)
    residual = residual - basis @ (inverse @ residual[keep])
    leverage = ((basis @ (inverse @ inverse.T)) * basis).sum(axis=1)
    return Rest(
        out, residual, leverage, float(residual[keep] @ residual[keep]), int(keep.sum()) - basis.shape[1]
    )


def probability(square: float, ssr: float, dof: int, floor: float, prior: Prior) -> float:
    """The p-value of a squared deviation, against the scatter of the other points or of all series."""
    if not square > 0:
        return 1.0
    p = t_probability(math.sqrt(square / max(ssr / dof, floor**2, 1e-300)), dof)
    if prior.dof:
        pooled = max((ssr + prior.dof * prior.variance) / (dof + prior.dof), floor**2, 1e-300)
        p = 1.5 * min(p, t_probability(math.sqrt(square / pooled), dof + prior.dof))
    return p


def _shrunk(
    fit: Fit, residual: np.ndarray, freedom: np.ndarray, ssr: float, dof: int, alpha: float, prior: Prior
) -> int | None:
    """A value that is a tenth of what it should be. Where the level is low, that is only a modest miss.

    The repair has no free parameter, so a likelihood ratio above 1/alpha is as rare as alpha in clean data.
    """
    shift = 9 * fit.points.v / fit.sigma
    change = shift * (2 * residual + shift * freedom)
    i = int(change.argmin())
    if not change[i] < 0:
        return None
    before = ssr + prior.dof * prior.variance
    after = max(before + change[i], 1e-9 * before)
    # The factor 10 is the change of variable. Points whose level is near zero could all seem shrunk.
    log_ratio = math.log(10) + (dof + prior.dof) / 2 * math.log(before / after)
    low = np.count_nonzero((shift / 9 - residual) ** 2 < 16 * after / (dof + prior.dof))
    return i if log_ratio > math.log(max(int(low), 1) / alpha) else None


def search(
    fit: Fit, basis: np.ndarray, residual: np.ndarray, alpha: float, floor: float, prior: Prior
) -> tuple[tuple[int, ...], float]:
    """The outliers, and the smallest Bonferroni p-value.

    This is Rosner's (1983) generalised ESD procedure on deleted residuals: every point removed up to
    the last significant one is an outlier, unless it fits once the others are gone.
    """
    n, p = basis.shape
    first_residual, residual = residual, residual.copy()
    freedom, kept = 1 - (basis * basis).sum(axis=1), np.ones(n)
    reaches: list[np.ndarray] = []
    removed: list[int] = []
    found, smallest, ssr = 0, 1.0, float(residual @ residual)
    for step in range(min(MOST, max(1, min((n - p - 1) // 2, n // 3)))):
        if step >= found + LOOK_AHEAD:
            break
        squares = kept * residual * residual / np.where(freedom > 1e-12, freedom, np.inf)
        i = int(squares.argmax())
        if not squares[i] > 0:
            break
        shrunk = None
        if step == found and ssr > (n - p) * floor**2:
            shrunk = _shrunk(
                fit, kept * residual, np.where(kept, freedom, 1), ssr, n - p - step, alpha, prior
            )
        i = i if shrunk is None or not squares[shrunk] > 0 else shrunk
        # The point's column of the hat matrix, once the earlier points are gone.
        reach = basis @ basis[i]
        for earlier in reaches:
            reach += earlier * earlier[i]
        root = math.sqrt(freedom[i])
        reach /= root
        residual += reach * (residual[i] / root)
        freedom -= reach * reach
        reaches.append(reach)
        kept[i] = 0
        removed.append(i)
        ssr = float((kept * residual) @ residual)
        # Trimming makes the rest look tighter than it is, so each further point needs more evidence.
        tries = (n - step) * 3 ** (step - found + bool(step))
        adjusted = tries * probability(float(squares[i]), ssr, n - p - step - 1, floor, prior)
        smallest = min(smallest, adjusted)
        if adjusted < alpha or i == shrunk:
            found = step + 1
    if found < 2:
        return tuple(removed[:found]), smallest
    rest = without(basis, first_residual, tuple(removed[:found]))
    far = [i for i in rest.out[:-1] if rest.chance(i, floor, prior) < STILL_FAR]
    return (*far, rest.out[-1]), smallest
