"""Checks on the scatter: against stated errors, from one point to the next, along the fit, and in shape."""

import math

import numpy as np
from scipy import special

from labreport import rounding
from labreport.checks.case import NOTE, Case, Outcomes, check, p_text, row, smallest
from labreport.checks.phrases import reading
from labreport.fit.exclusions import usable
from labreport.fit.noise import STRICT, evened
from labreport.fit.outliers import rounding_error
from labreport.fit.screen import BEND
from labreport.fit.series import Solved
from labreport.result import Finding

FEWEST_FOR_NORMALITY = 6  # degrees of freedom
MOST_FOR_NORMALITY = 5000  # points, beyond which scipy's p-value does not hold
NEARLY_NORMAL = 0.985  # Shapiro and Wilk's W: a long series shows harmless flaws
LOPSIDED = 0.8  # skewness
TOO_GOOD = 0.995  # the probability of χ² above which stated errors look too large
FAR_TOO_SMALL = 1.2  # the scatter over the stated errors
WANDERING = 0.9  # a correlation so high that the residuals are a curve of their own


def _widening(one: Solved) -> str:
    pull, noise = one.fit.pull, one.noise
    ratio = np.sqrt(pull @ noise.covariance @ pull / (pull @ pull)) / noise.plain_scale
    if not ratio > 1.05:
        return "The uncertainty allows for this."
    return f"The uncertainty allows for this, and is {rounding.number(ratio, 2)} times the textbook one."


def _misshapen(one: Solved) -> bool:
    """Whether a bend or a slow swing, which has its own finding, is what spoils the residuals."""
    return one.bend.p < BEND or one.noise.correlation > 0.7


def _coarse(one: Solved) -> bool:
    """Whether the readings are rounded so coarsely that the residuals show little else."""
    return rounding_error(one.fit) > one.noise.plain_scale / 4


def _unused_errors(case: Case) -> Outcomes:
    plan = case.plan
    other = "y" if plan.noisy == "x" else "x"
    noisy, exact = (getattr(plan.dataset, axis).symbol for axis in (plan.noisy, other))
    broken, alone = [], []
    for s, one in enumerate(case.fitted):
        own, across = (getattr(one.series, f"{axis}_error") for axis in (plan.noisy, other))
        if any(e is not None and not usable(e[one.used]) for e in (own, across)):
            broken.append(s)
        elif across is not None and one.points.v_error is None and one.points.u_error is None:
            alone.append(s)
    if broken:
        yield Finding(
            code="unusable-errors",
            title="Some stated errors are missing",
            message=f"Some stated errors{plan.within(broken)} are zero, negative or missing, so the others "
            "in that column could not be used as weights. Give every point an error above zero.",
        )
    elif alone:
        yield Finding(
            code="unused-errors",
            title=f"No errors are stated for {noisy}",
            message=f"Errors are stated for {exact} but not for {noisy}, which scatters. So the uncertainty "
            "comes from the scatter, which includes both.",
            matters=False,
        )


@check(order=90)
def stated_errors(case: Case) -> Outcomes:
    yield from _unused_errors(case)
    stated = {s: one for s, one in case.solved.items() if one.fit.stated}
    if not stated:
        return
    chi_squared, dof = (
        sum(one.fit.ssr for one in stated.values()),
        sum(one.fit.dof for one in stated.values()),
    )
    p = float(special.chdtrc(dof, chi_squared)) if dof else math.nan
    # Readings rounded to about their stated error can fall exactly on the line.
    large = [s for s, one in stated.items() if one.noise.chi_squared_p >= TOO_GOOD and not one.fit.exact]
    small = [s for s, one in stated.items() if one.noise.contradicted]
    statistic = f"χ²/dof = {rounding.number(chi_squared / max(dof, 1), 3)}"
    yield row(case, "Stated errors", p, bool(small or large), statistic)
    if small or large:
        yield _misjudged(case, small or large, smallest(one.noise.chi_squared_p for one in stated.values()))


def _misjudged(case: Case, which: list[int], least_p: float) -> Finding:
    solved = case.solved
    worst = max((solved[s] for s in which), key=lambda one: abs(math.log(one.fit.ssr / one.fit.dof)))
    size, p = math.sqrt(worst.fit.ssr / worst.fit.dof), worst.noise.chi_squared_p
    follows = "follows the scatter instead" if size > 1 else "still follows the stated errors"
    return Finding(
        code="stated-errors",
        title=f"The stated errors look too {'small' if size > 1 else 'large'}",
        message=f"The scatter{case.plan.within(which)} is {'up to ' * (len(which) > 1 and size > 1)}"
        f"{rounding.number(size, 2)} times what the stated errors allow (χ²/dof = "
        f"{rounding.number(size**2, 3)}, {p_text(min(p, 1 - p))}). The uncertainty {follows}. "
        "Think again about how the errors were estimated.",
        matters=least_p < NOTE and size > FAR_TOO_SMALL,
    )


@check(order=100, of_residuals=True)
def serial_correlation(case: Case) -> Outcomes:
    plan, mended = case.plan, case.mended
    p = smallest(one.noise.correlation_p for one in mended.values())
    which = [s for s, one in mended.items() if one.noise.correlation and one.noise.correlation_p < 0.05]
    flagged = p < 2 * NOTE and bool(which)
    yield row(case, "Serial correlation", p, flagged)
    if not flagged:
        return
    worst = max((mended[s] for s in which), key=lambda one: one.noise.correlation)
    correlation = min(worst.noise.correlation, 0.99)
    # The line does not describe data whose slow swings rival their trend. A bend has its own finding.
    repeats = 2 * len(np.unique(worst.fit.points.u)) <= len(worst.fit.miss)
    wanders = (
        worst.noise.correlation >= min(WANDERING, 1 - 2 / len(worst.fit.miss))
        and np.ptp(worst.fit.miss) > np.ptp(worst.fit.level) / 10
        and not (worst.bend.p < BEND or _coarse(worst) or plan.choice.track or repeats)
    )
    effect = _widening(worst) if len(case.fitted) == 1 else "Their uncertainties allow for this."
    advice = f" Swings this long suggest that one {plan.shape} is the wrong model for the whole range."
    yield Finding(
        code="serial-correlation",
        title="Neighbouring points err together",
        message=f"The points{plan.within(which)} stay on one side of the {plan.shape} in runs (correlation "
        f"{'up to ' * (len(which) > 1)}{correlation:.2f}), so they count as fewer independent measurements. "
        f"{effect}{advice * bool(wanders)}",
        matters=bool(wanders),
    )


@check(order=110, of_residuals=True)
def unequal_scatter(case: Case) -> Outcomes:
    plan, mended = case.plan, case.mended
    p = smallest(
        min(2 * one.noise.spread_p, 1.0) if one.noise.spread_p >= 0 else math.nan for one in mended.values()
    )
    spreads = {s: one.noise.spread for s, one in mended.items() if one.noise.spread is not None}
    flagged = p < NOTE and bool(spreads)
    yield row(case, "Equal scatter", p, flagged)
    if not flagged:
        return
    s = min(spreads, key=lambda s: mended[s].noise.spread_p)
    if _misshapen(mended[s]) or _coarse(mended[s]):
        return
    spread, u = spreads[s], mended[s].fit.points.u
    wide, narrow = (reading(plan.axes[0], u[i]) for i in (spread.argmax(), spread.argmin()))
    ratio = spread.max() / spread.min()
    size = "over 10" if ratio > 11 else f"about {rounding.number(ratio, 2)}"
    yield Finding(
        code="unequal-scatter",
        title="The scatter is uneven",
        message=f"The scatter{plan.within([s])} is {size} times as large near {wide} as near {narrow}. "
        f"{_widening(mended[s])} A column with each point’s error would give a sharper result.",
        hint=f"The setting {plan.noisy}_error names or gives the errors.",
        matters=False,
    )


def _shapiro_wilk(one: Solved) -> tuple[float, float, np.ndarray]:
    """The p-value, W, and the residuals that were tested."""
    from scipy.stats import shapiro

    spread = one.noise.spread if one.noise.spread_p < STRICT else None
    values = evened(one.fit.basis, one.fit.residual, spread)[1]
    values = values / (values.std() or 1.0)
    # Evenly spaced ranks keep the shape of a series that is too long for the test.
    step = math.ceil(len(values) / MOST_FOR_NORMALITY)
    statistic, p = shapiro(np.sort(values)[step // 2 :: step])
    return float(p), float(statistic), values


@check(order=120, of_residuals=True)
def normality(case: Case) -> Outcomes:
    name, mended = "Normal residuals", case.mended
    tests = {
        s: _shapiro_wilk(one)
        for s, one in mended.items()
        if one.fit.dof >= FEWEST_FOR_NORMALITY and not one.fit.exact and np.ptp(one.fit.residual) > 0
    }
    p = smallest(p for p, _, _ in tests.values())
    if not p < NOTE:
        yield row(case, name, p, False)
        return
    s = min(tests, key=lambda s: tests[s][0])
    _, statistic, values = tests[s]
    excuse = "only rounding" if _coarse(mended[s]) else "nearly normal" * (statistic > NEARLY_NORMAL)
    yield row(case, name, p, not excuse, excuse)
    if not excuse and not _misshapen(mended[s]):
        z = values - values.mean()
        shape = "have long tails" if (z**4).mean() > 3 else "fall in clumps"
        shape = "are lopsided" if abs((z**3).mean()) > LOPSIDED else shape
        yield Finding(
            code="non-normal",
            title="The scatter is not bell-shaped",
            message=f"The residuals{case.plan.within([s])} {shape}. That changes the result little, but "
            "trust the prediction band less. Look for readings that were taken in different ways.",
            matters=False,
        )
