"""Tell apart what can spoil one series' fit: stray points, a bend, a slip in the bookkeeping, or the noise.

Each imitates the others. A stray end point looks like a bend, a bend like correlation, and the
wide end of unequal scatter like stray points. So they are judged together, here, and the checks
only put the outcome into words.
"""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from labreport.fit import outliers
from labreport.fit.fitted import Fit, Points
from labreport.fit.noise import Pattern, correlation_of, pattern_of, spread_of, widened, with_bend
from labreport.fit.outliers import Prior, Rest, without

# The share of clean datasets that each test may flag. Several series share it.
STRAY = 0.01
BEND = 0.012
MIX_UP = 0.005
PRICE = 12  # what a term or a point set aside must save, in deviance
SIMPLE = 0.7  # the part of BEND that is spent on a simple bend


class Bend(NamedTuple):
    """The smooth shape that a fit has missed."""

    p: float = math.nan
    columns: np.ndarray | None = None  # orthonormal, and orthogonal to the fit's basis
    z: float = 0.0  # a line's simple bend as a normal deviate: positive if v is above it at the ends


class MixUp(NamedTuple):
    kind: Literal["swapped", "skipped"]  # two neighbouring rows, or a station
    at: int  # the first point affected


class Screen(NamedTuple):
    strays: tuple[int, ...] = ()  # places in the fit's points
    stray_p: float = math.nan
    mix_up: MixUp | None = None


def extra_terms(fit: Fit, count: int) -> np.ndarray:
    """Up to so many smooth shapes that the model cannot take. For a line: u², then u³ as well."""
    u, (n, p) = fit.points.u, fit.basis.shape
    if not u[-1] > u[0]:
        return np.empty((n, 0))
    angle = np.arccos((u - u[0]) / (u[-1] - u[0]) * 2 - 1)  # u is in order, so this is within ±1
    shapes = np.cos(angle[:, None] * np.arange(p + count)) / fit.sigma[:, None]  # Chebyshev polynomials
    size = np.vdot(shapes, shapes)
    shapes -= fit.basis @ (fit.basis.T @ shapes)
    strength, mixtures = np.linalg.eigh(shapes.T @ shapes)
    seen = (strength > 1e-12 * size).nonzero()[0][-count:]
    return shapes @ (mixtures[:, seen] / np.sqrt(strength[seen]))


def _needed(fit: Fit, columns: np.ndarray) -> float:
    """The p-value of an F test of extra terms. It allows for the noise that is left once they are fitted."""
    count, sizes = columns.shape[1], fit.residual @ columns
    left, dof = fit.residual - columns @ sizes, float(fit.dof - count)
    variance = max(left @ left / dof, fit.round_off**2)
    p = float(special.fdtrc(count, dof, sizes @ sizes / count / variance))
    if p > 0.05:
        return p
    variance = max(variance, outliers.rounding_error(fit) ** 2 / 3)
    if left.any():
        basis = np.column_stack((fit.basis, columns))
        pattern = pattern_of(basis, left, fit)
        # What the terms leave of a peak is smooth too, but a bend that dwarfs it is no chance drift.
        if left @ left < fit.ssr / 3:
            pattern = pattern._replace(correlation=0.0)
        _, covariance, dof = widened(basis, left, pattern)
        variance = max(variance, covariance.diagonal()[-count:].mean())
    return float(special.fdtrc(count, dof, sizes @ sizes / count / variance))


def bend_of(fit: Fit) -> Bend:
    """A simple bend or, if that is clearer, one with a second term: a lopsided peak or an S."""
    if fit.exact or fit.dof < 2 or not (one := extra_terms(fit, 1)).size:
        return Bend()
    p = _needed(fit, one)
    z = math.copysign(special.ndtri(max(p, 1e-15) / 2), (fit.residual @ one)[0] * (one[0, 0] + one[-1, 0]))
    if fit.dof < 5 or (two := extra_terms(fit, 2)).shape[1] < 2:
        return Bend(p, one, z)
    p, double_p = p / SIMPLE, _needed(fit, two) / (1 - SIMPLE)
    return Bend(double_p, two, z) if double_p < min(p, 0.05) else Bend(min(p, 1.0), one, z)


def noise_pattern(fit: Fit, bend: Bend) -> Pattern:
    """The pattern of the residuals, apart from any bend."""
    columns = bend.columns if bend.p < BEND else None
    basis, residual = with_bend(fit, columns)
    if fit.exact or residual @ residual <= len(residual) * fit.round_off**2:
        return Pattern()
    return pattern_of(basis, residual, fit)._replace(bend=columns)


def _stands_out(fit: Fit, basis: np.ndarray, rest: Rest, alpha: float, floor: float) -> tuple[int, ...]:
    """Those strays that neither unequal scatter, nor a smooth wander of the residuals, explains."""
    keep, residual = rest.keep, rest.residual
    out = list(rest.out)
    if not rest.ssr > rest.dof * floor**2:
        return rest.out
    own = np.linalg.qr(basis[keep])[0]
    spread, _ = spread_of(own, residual[keep], fit.level[keep], fit.points.take(keep).spread)
    if spread is not None:
        order = np.argsort(fit.level[keep])
        local = np.interp(fit.level, fit.level[keep][order], spread[order])
        weighted = without(basis / local[:, None], residual / local, rest.out)
        out = [i for i in out if weighted.chance(i, 0, Prior()) < alpha or local[i] < 1]
    if correlation_of(own, residual[keep])[1] < 0.001:
        # A spike leaves its neighbours behind. The crest of a wave takes them along.
        def is_spike(i: int) -> bool:
            near = np.delete(residual[max(i - 2, 0) : i + 3], min(i, 2))
            return abs(residual[i] - np.median(near)) > 0.6 * abs(residual[i])

        out = list(filter(is_spike, out))
    if out and rest.dof > 2:
        # A stray point stays as far off when the curve is given more freedom. A misfit shrinks.
        freer = np.column_stack((fit.basis, extra_terms(fit, basis.shape[1] - fit.basis.shape[1] + 1)))
        left = without(freer, fit.residual, rest.out)
        if basis is not fit.basis or left.ssr < rest.ssr / 4:
            out = [i for i in out if left.residual[i] / residual[i] > 0.7]
    return tuple(out)


def _mix_up(fit: Fit, alpha: float, stations: bool) -> tuple[MixUp | None, float]:
    """Two rows swapped or a station skipped, with the SSR that is left. Both have a known size."""
    u, residual, basis = fit.points.u, fit.residual, fit.basis
    if (
        fit.dof < 4
        or fit.solution is not None
        or fit.sigma.min() < fit.sigma.max()
        or not (u[1:] > u[:-1]).all()
    ):
        return None, math.inf
    gaps = (fit.level[1:] - fit.level[:-1]) / fit.sigma[0]
    # For each place: the residuals' component along the slip, its squared length, and its size.
    trials = {
        "swapped": (residual[:-1] - residual[1:], 2 - ((basis[1:] - basis[:-1]) ** 2).sum(axis=1), gaps)
    }
    if stations:
        length = np.arange(1, len(u)) - (basis.cumsum(axis=0)[:-1] ** 2).sum(axis=1)
        length[[0, -1]] = math.inf  # one point alone is a stray
        trials["skipped"] = (-residual.cumsum()[:-1], length, gaps)
    best, least = None, math.inf
    for kind, (along, length, size) in trials.items():
        gain = along**2 / length * (np.abs(along / length / size - 1) < 0.4)
        at = int(gain.argmax())
        left = max(fit.ssr - gain[at], 0.0)
        p = outliers.probability(gain[at], left, fit.dof - 1, fit.round_off, Prior()) / 2
        if p * (len(gaps) - 2) < alpha and left < least:
            best, least = MixUp("swapped", at) if kind == "swapped" else MixUp("skipped", at + 1), left
    return best, least


def _bends_without(fit: Fit, basis: np.ndarray, out: tuple[int, ...]) -> bool:
    """Whether the extra terms in `basis` are needed once these points are gone."""
    plain, bent = without(fit.basis, fit.residual, out), without(basis, fit.residual, out)
    count = plain.dof - bent.dof
    return bool(
        special.fdtrc(count, bent.dof, np.divide(plain.ssr - bent.ssr, bent.ssr) * bent.dof / count)
        < BEND * SIMPLE
    )


def _strays_about(
    fit: Fit, columns: np.ndarray | None, alpha: float, prior: Prior
) -> tuple[Rest | None, float]:
    """The fit, with these further columns, without its strays if it has any; and their p-value."""
    basis, residual = with_bend(fit, columns)
    found, p = outliers.search(fit, basis, residual, alpha, fit.round_off, prior)
    if found:  # the rounding is worked out only when it could matter
        floor = outliers.rounding_error(fit)
        found, p = outliers.search(fit, basis, residual, alpha, floor, prior)
        found = found and _stands_out(fit, basis, without(basis, residual, found), alpha, floor)
    return (without(basis, residual, found) if found else None), p


def _bend_wins(fit: Fit, basis: np.ndarray, rest: Rest | None, out: tuple[int, ...], ssr: float) -> bool:
    """Whether a bend, with the strays `out` and this SSR, is a better account than the strays of `rest`."""
    if not (out or rest) or not _bends_without(fit, basis, out):
        return False
    if not rest:
        return True
    # Each term and each point set aside must earn its place, as in an information criterion.
    spared = len(rest.out) - len(out)
    saved = spared - (basis.shape[1] - fit.basis.shape[1])
    return ssr < rest.ssr * math.exp(PRICE * saved / rest.dof) or (
        spared >= 0 and _bends_without(fit, basis, rest.out)
    )


def screen(fit: Fit, bend: Bend, prior: Prior, series: int, stations: bool) -> Screen:
    if fit.exact or fit.dof < 2:
        return Screen()
    alpha, bent_ssr = STRAY / series, math.inf
    rest, p = _strays_about(fit, None, alpha, prior)
    if bend.columns is not None and bend.columns.shape[1] <= fit.dof - 2:
        basis, left = with_bend(fit, bend.columns)
        bent, bent_p = _strays_about(fit, bend.columns, alpha, prior)
        out, bent_ssr = (bent.out, bent.ssr) if bent else ((), float(left @ left))
        if _bend_wins(fit, basis, rest, out, bent_ssr):
            rest, p = bent, bent_p
    mix_up, ssr = _mix_up(fit, MIX_UP / series, stations)
    # A mix-up is one explanation, so it may leave more scatter than several separate strays would.
    if mix_up and (ssr < min(3 * bent_ssr, rest.ssr * len(rest.out) ** 2) if rest else ssr < bent_ssr):
        return Screen((), min(p, alpha), mix_up)
    return Screen(tuple(sorted(rest.out)) if rest else (), p)


def spike_in(points: Points) -> int | None:
    """The point farthest from the run of its neighbours, if it is far. It needs no model.

    A curve can chase a wild point so closely that the residuals hide it.
    """
    v = points.v
    if len(v) < 8:
        return None
    padded = np.concatenate((v[2:0:-1], v, v[-2:-4:-1]))
    off = np.abs(v - np.sort(padded[np.arange(len(v))[:, None] + np.arange(5)])[:, 2])
    i = int(off.argmax())
    return i if off[i] > np.ptp(np.delete(v, i)) / 2 else None
