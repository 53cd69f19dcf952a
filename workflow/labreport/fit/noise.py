"""How the points scatter about a fit, which decides every uncertainty.

The estimate is always that of least squares. Its covariance is the textbook one unless a lenient
test finds unequal scatter or serial correlation, and then it is the exact covariance of that same
estimate under the pattern found, and never smaller for the headline. Scatter may widen stated errors,
and never narrows them.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from labreport.fit.fitted import Fit, Noise

FEWEST_FOR_SPREAD = 6  # degrees of freedom
FEWEST_FOR_CORRELATION = 8
# The levels of the pretests, set by benchmarks/coverage.py: lenient enough to catch what would
# spoil an interval, strict enough to leave that of clean data alone.
LENIENT = 0.15
LENIENT_SPREAD = 0.1
STRICT = 0.01
LONG = 50  # a shorter series shows less of its correlation, and its test is stricter in proportion
CONTRADICTED = 0.05  # the probability of χ² below which the scatter overrules stated errors
# The scatter at the top of the curve over that at the bottom. The first is the textbook's.
RATIOS = np.array([1, 1 / 30, 1 / 8, 1 / 3, 1 / 1.5, 1.2, 1.5, 2, 3, 5, 10, 25, 100])
# A short series of samples can hardly show a correlation. A hint of one is allowed for, up to
# n / (n + CAUTION), which widens clean intervals by less than 15% on average.
SHORT, HINT, PLAIN, CAUTION = range(6, 21), 0.2, 0.001, 11
WALK_ODDS = 8  # beforehand. A walk that is missed costs far more than one that is imagined
BLOCKS = 50
ENOUGH = 10_000  # points to judge the spread by


class Pattern(NamedTuple):
    """What the residuals show. A p-value is one-sided, and NaN when there are too few points."""

    spread: np.ndarray | None = None
    spread_p: float = math.nan
    correlation: float = 0.0
    correlation_p: float = math.nan
    hinted: bool = False  # the correlation is only a precaution, and costs no degrees of freedom
    bend: np.ndarray | None = None  # columns beside the basis for a shape that the model misses
    known: np.ndarray | None = None  # the spread before any test: see Points
    walks: float = 0.0  # the chance that the errors add up from point to point, as on separate watches


def _deviances(basis: np.ndarray, residual: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """For each row of spreads, −2 log of the restricted likelihood."""
    n, p = basis.shape
    columns = np.column_stack((basis, residual))
    gram = (spreads**-2 @ (columns[:, :, None] * columns[:, None, :]).reshape(n, -1)).reshape(
        -1, p + 1, p + 1
    )
    of_basis = np.linalg.slogdet(gram[:, :p, :p])[1]
    log_ssr = np.linalg.slogdet(gram)[1] - of_basis
    return (n - p) * log_ssr + of_basis + 2 * np.log(spreads).sum(axis=1)


def spread_of(
    basis: np.ndarray, residual: np.ndarray, level: np.ndarray, known: np.ndarray | None
) -> tuple[np.ndarray | None, float]:
    """The known spread, times any further one that is linear in the fitted level; and its p-value."""
    n, p = basis.shape
    low, high = level.min(), level.max()
    if n - p < FEWEST_FOR_SPREAD:
        return known, math.nan
    basis, residual = evened(basis, residual, known)
    height = (level - low) / (high - low) if high > low else np.linspace(0, 1, n)
    if abs(low) > abs(high):
        height = 1 - height
    some = slice(None, None, n // ENOUGH + 1)
    deviance = _deviances(basis[some], residual[some], 1 + (RATIOS[:, None] - 1) * height[some])
    best = int(deviance.argmin())
    p_value = float(special.ndtr(-np.sqrt(deviance[0] - deviance[best])))
    # Scatter often grows with the level and seldom shrinks.
    if not p_value < (LENIENT_SPREAD if RATIOS[best] > 1 else STRICT):
        return known, p_value
    spread = (1 + (RATIOS[best] - 1) * height) * (1 if known is None else known)
    return spread / np.sqrt(spread @ spread / n), p_value


def _durbin_watson(basis: np.ndarray, residual: np.ndarray) -> tuple[float, float]:
    """The test's p-value, and the lag-1 correlation corrected for the fit.

    The p-value is from the beta distribution with the exact mean and variance (Durbin and Watson, 1971).
    """
    n, p = basis.shape
    steps, basis_steps = residual[1:] - residual[:-1], basis[1:] - basis[:-1]
    statistic = float(steps @ steps / (residual @ residual))
    inner = basis_steps.T @ basis_steps
    bends = basis_steps[1:] - basis_steps[:-1]
    outer = np.vdot(bends, bends) + basis_steps[0] @ basis_steps[0] + basis_steps[-1] @ basis_steps[-1]
    mean = (2 * (n - 1) - inner.trace()) / (n - p)
    squares = 2 * (3 * n - 4) - 2 * outer + np.vdot(inner, inner)
    variance = 2 * (squares - (n - p) * mean**2) / ((n - p) * (n - p + 2))
    total = mean * (4 - mean) / variance - 1
    p_value = float(special.betainc(total * mean / 4, total * (1 - mean / 4), statistic / 4))
    # Fitting p parameters hides about (p + 3)/n of a correlation, beyond the shift of the mean.
    return p_value, float((mean - statistic) / 2 * n / max(n - p - 3, 1))


def correlation_of(basis: np.ndarray, residual: np.ndarray) -> tuple[float, float]:
    """The AR(1) correlation to allow for (0 if none), and its p-value."""
    n, p = basis.shape
    if n - p < FEWEST_FOR_CORRELATION:
        return 0.0, math.nan
    p_value, correlation = _durbin_watson(basis, residual)
    if not p_value < LENIENT * min(n / LONG, 1):
        correlation = 0.0
    if n >= 4 * BLOCKS and p < BLOCKS / 4:
        # In a long track a slow drift hides under the sensor's noise. The means of blocks show it.
        size = n // BLOCKS
        means = residual[: size * BLOCKS].reshape(BLOCKS, size).mean(axis=1)
        coarse = np.linalg.qr(basis[: size * BLOCKS].reshape(BLOCKS, size, p).mean(axis=1))[0]
        slow_p, slow = _durbin_watson(coarse, means)
        slow = min(slow, 0.96) if slow_p < (LENIENT if correlation else STRICT) else 0.0
        excess = size * (means @ means / (BLOCKS - p)) / (residual @ residual / (n - p))
        excess_p = float(
            special.chdtrc(BLOCKS - p, excess * (BLOCKS - p) * (1 - min(correlation, 1)) / (1 + correlation))
        )
        if slow or excess_p < STRICT:
            inflation = excess * (1 + slow) / (1 - slow)
            correlation = max(correlation, (inflation - 1) / (inflation + 1))
            p_value = min(p_value, 3 * slow_p, 3 * excess_p)
    return min(correlation, 1 - 2 / n), p_value


def evened(
    basis: np.ndarray, residual: np.ndarray, spread: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The basis and residuals of the fit weighted by the spread, whose scatter is equal."""
    if spread is None:
        return basis, residual
    basis, residual = np.linalg.qr(basis / spread[:, None])[0], residual / spread
    return basis, residual - basis @ (residual @ basis)


def pattern_of(basis: np.ndarray, residual: np.ndarray, fit: Fit) -> Pattern:
    if fit.points.summed:
        return Pattern(walks=_walks(basis, residual))
    spread, spread_p = spread_of(basis, residual, fit.level, fit.points.spread)
    even, (n, p) = evened(basis, residual, spread), basis.shape
    pattern = Pattern(spread, spread_p, *correlation_of(*even), known=fit.points.spread)
    if fit.points.serial and n in SHORT and n - p > 3 and not pattern.correlation_p < PLAIN:
        p_value, correlation = _durbin_watson(*even)
        correlation = min(correlation, n / (n + CAUTION)) if p_value < HINT else 0.0
        return pattern._replace(correlation=correlation, correlation_p=p_value, hinted=True)
    return pattern


def _laps(basis: np.ndarray, residual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.diff(basis, axis=0, prepend=0), np.diff(residual, prepend=0)


def _walks(basis: np.ndarray, residual: np.ndarray) -> float:
    """Against independent errors in the totals, which one watch's lap key gives."""
    even = np.ones((1, len(residual)))
    lead = _deviances(basis, residual, even)[0] - _deviances(*_laps(basis, residual), even)[0]
    return float(special.expit(lead / 2 + math.log(WALK_ODDS)))


def agreed(patterns: list[Pattern]) -> list[Pattern]:
    """Drop the patterns that chance gives among several series, unless together they show one."""
    if len(patterns) < 2:
        return patterns

    def level(p_values: list[float]) -> float:
        logs = np.log([max(p, 1e-3) for p in p_values if p >= 0])
        shared = len(logs) and special.chdtrc(2 * len(logs), -2 * logs.sum()) < 0.05  # Fisher's method
        return 1.0 if shared else 0.05 / len(p_values)

    spread_level = level([2 * pattern.spread_p for pattern in patterns])
    correlation_level = level([pattern.correlation_p for pattern in patterns])
    return [
        pattern._replace(
            spread=pattern.spread if pattern.spread_p < spread_level else pattern.known,
            correlation=pattern.correlation if pattern.correlation_p < correlation_level else 0.0,
        )
        for pattern in patterns
    ]


def _correlated(columns: np.ndarray, correlation: float) -> np.ndarray:
    """columnsᵀ R columns for the AR(1) correlation matrix R, in n log n steps."""
    if not correlation:
        return columns.T @ columns
    past, lag = columns.copy(), 1
    while lag < len(columns) and correlation**lag > 1e-9:
        past[lag:] += correlation**lag * past[:-lag]
        lag *= 2
    half = columns.T @ past
    return half + half.T - columns.T @ columns


def widened(basis: np.ndarray, residual: np.ndarray, pattern: Pattern) -> tuple[float, np.ndarray, float]:
    """One point's variance, the covariance along the basis and its degrees of freedom, under a pattern."""
    n, p = basis.shape
    if pattern.walks:
        steps, laps = _laps(basis, residual)
        variance = float(np.sum((laps - steps @ np.linalg.lstsq(steps, laps)[0]) ** 2) / (n - p))
        later = basis[::-1].cumsum(axis=0)  # how each lap's error reaches the fit
        alone = residual @ residual / (n - p) * np.eye(p)
        return variance, pattern.walks * variance * later.T @ later + (1 - pattern.walks) * alone, n - p
    own, residual = evened(basis, residual, pattern.spread)
    columns = basis if pattern.spread is None else basis * pattern.spread[:, None]
    dof = n - p - (pattern.spread is not pattern.known)
    rho = pattern.correlation
    variance = float(residual @ residual / (n - _correlated(own, rho).trace()))
    # There are fewer independent points. That the correlation is itself an estimate halves them again.
    effective = max(dof * (1 - rho) / (1 + rho) / 2, min(dof, 2)) if rho and not pattern.hinted else dof
    return variance, variance * _correlated(columns, rho), effective


def with_bend(fit: Fit, columns: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The basis and the residuals of the fit with these further orthonormal columns."""
    if columns is None:
        return fit.basis, fit.residual
    return np.column_stack((fit.basis, columns)), fit.residual - columns @ (fit.residual @ columns)


def _under(fit: Fit, pattern: Pattern) -> tuple[float, np.ndarray, float]:
    """As `widened`, for a fit. A bend is the same every time, so only what it leaves is noise."""
    size = fit.basis.shape[1]
    variance, covariance, dof = widened(*with_bend(fit, pattern.bend), pattern)
    return variance, covariance[:size, :size], dof


def _of_headline(fit: Fit, covariance: np.ndarray) -> float:
    """The variance of one point that would give the headline the same error, were there no pattern."""
    return fit.pull @ covariance @ fit.pull / (fit.pull @ fit.pull)


def _accepted(fit: Fit, scatter: float, pattern: Pattern) -> tuple[float, Pattern]:
    """The least variance of one point whose stated error χ² accepts, and the pattern that may widen it."""
    if fit.points.u_error is not None and fit.points.v_error is not None:
        return 1.0, pattern._replace(spread=None)  # York's published error is the unscaled one
    least = float(np.fmax(scatter, 1))
    widens = pattern.spread is not None and _of_headline(fit, _under(fit, pattern)[1]) > least
    return least, pattern if widens else pattern._replace(spread=None)


def assess(fit: Fit, pattern: Pattern) -> Noise:
    scatter = math.nan if fit.exact else fit.ssr / fit.dof
    chi_squared_p = float(special.chdtrc(fit.dof, fit.ssr)) if fit.stated and fit.dof else math.nan
    contradicted = not fit.exact and chi_squared_p < CONTRADICTED
    accepted = fit.stated and not contradicted
    plain, least, dof = scatter, scatter, float(fit.dof)
    if accepted:
        (least, pattern), plain, dof = _accepted(fit, scatter, pattern), 1.0, math.inf
    variance, covariance = least, least * np.eye(fit.basis.shape[1])
    if pattern.spread is not None or pattern.correlation or pattern.walks:
        variance, covariance, fewer = _under(fit, pattern)
        covariance *= max(1, least / _of_headline(fit, covariance))
        dof = dof if accepted and not pattern.correlation else fewer
        variance = max(variance, least) if accepted or pattern.bend is not None else variance
    return Noise(
        scale=math.sqrt(variance),
        plain_scale=math.sqrt(plain),
        covariance=covariance,
        dof=dof,
        spread=pattern.spread,
        spread_p=pattern.spread_p,
        correlation=pattern.correlation,
        correlation_p=pattern.correlation_p,
        walks=pattern.walks > 0,
        chi_squared_p=chi_squared_p,
        contradicted=contradicted,
    )
