"""The slip of hand that would explain a stray point."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from labreport.checks.phrases import place, written
from labreport.fit.estimate import t_quantile
from labreport.fit.fitted import errors_at
from labreport.fit.noise import with_bend
from labreport.fit.plan import Plan
from labreport.fit.series import FittedSeries, Solved
from labreport.spacing import unevenness
from labreport.worked import retyped

MISSING_CODES = (-99, -999, -9999, 999, 9999)
FAR_FETCHED = 4.0  # the doubt of a slip so flexible that it must fit closely
# In errors of a point. Among readings of both signs, one that is nearly zero needs no slip to explain it.
CLEAR_OF_ZERO, CLEAR_OF_CROSSING = 3, 10
# For each slip: the words that complete "... would explain it", and the reason in an `exclude` entry.
SLIPS = {
    "decimal": ("A slipped decimal point ({})", "slipped decimal point"),
    "sign": ("A wrong sign ({})", "wrong sign"),
    "digits": ("Two swapped digits ({})", "swapped digits"),
    "swap": ("A swap with {}", "swapped rows"),
    "skip": ("A skipped station (if this is really {})", "skipped station"),
    "missing": ("A code for a missing value", "code for a missing value"),
}


class Cause(NamedTuple):
    slip: str  # a key of SLIPS
    detail: str  # the repaired reading, or the other cell
    axis: str  # of the cell at fault: "u" or "v"
    u: float  # the point as it would be
    v: float
    doubt: float  # added to the repaired point's miss, in standard errors, to prefer the likelier slip


def _retyped(value: float, column: np.ndarray) -> Iterator[tuple[str, float, float]]:
    for power in (1, -1, 2, -2, 3, -3):
        yield "decimal", float(f"{value * 10.0**power:.12g}"), (abs(power) - 1) / 2
    yield "sign", -value, 2.0
    text = f"{value:.8g}"
    if "e" not in text:
        # A spreadsheet drops the zero that ends 4.30, which shows if other readings have more digits.
        if (np.abs(column.round(len(text.partition(".")[2])) - column) > 1e-9 * np.abs(column)).any():
            text += "0" if "." in text else ".0"
        digits = [i for i, character in enumerate(text) if character.isdigit()]
        for i, j in pairwise(digits):
            swapped = text[:i] + text[j] + text[i + 1 : j] + text[i] + text[j + 1 :]
            yield "digits", float(swapped), FAR_FETCHED


def _repairs(plan: Plan, one: FittedSeries, i: int, key: str) -> Iterator[tuple[str, str, float, float]]:
    """Each slip in the student's cell: its code, the repaired reading, that on the axis, and its doubt."""
    dataset, at = plan.dataset, int(one.points.index[i])
    axis, values = dataset.own(one.series, key)
    slips, typed, doubts = zip(*_retyped(float(values[at]), values), strict=True)
    placed = retyped(dataset, one.series, getattr(dataset, key), at, np.array(typed)).tolist()
    return zip(slips, (written(axis, value) for value in typed), placed, doubts, strict=True)


def _candidates(plan: Plan, one: FittedSeries, mended: Solved, i: int) -> Iterator[Cause]:
    points, (u_key, v_key) = one.points, "yx" if plan.inverted else "xy"
    u, v = float(points.u[i]), float(points.v[i])
    for slip, text, value, doubt in _repairs(plan, one, i, v_key):
        yield Cause(slip, text, "v", u, value, doubt)
    # On a line through the origin, ten times v looks just like a tenth of u. But u was set in even steps.
    others, uneven = np.delete(points.u, i), unevenness(np.unique(points.u))[1]
    for slip, text, value, doubt in _repairs(plan, one, i, u_key):
        if unevenness(np.unique(np.append(others, value)))[1] < uneven - 1e-6:
            yield Cause(slip, text, "u", value, v, doubt - 2)
    for j in one.screen.strays:
        if j != i and abs(points.v[j] - mended.fit.curve(points.u[[i]])[0][0]) < abs(points.v[j] - v) / 3:
            other = place(one.series, v_key, points.index[j])
            yield Cause("swap", other, "swap", float(points.u[j]), v, -1.0)
    if plan.at_stations and i in (0, len(points.u) - 1):
        station = u + (1 if i else -1) * float(np.median(np.diff(points.u)))
        yield Cause("skip", written(plan.axes[0], station), "v", station, v, FAR_FETCHED)


def expected_at(plan: Plan, mended: Solved, u: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Where the other points put v, the error of a measurement there, and its degrees of freedom."""
    fit, noise = mended.fit, mended.noise
    value, _, error = errors_at(fit, noise, u)
    if not (plan.straight and mended.bend.p < 0.05 and mended.bend.columns is not None):
        return value, np.fmax(error, noise.plain_scale * np.median(fit.sigma)), noise.dof
    # The others bend, so they speak through a polynomial.
    terms = mended.bend.columns.shape[1]
    left = with_bend(fit, mended.bend.columns)[1]
    own, asked = (
        np.vander((each - fit.points.u[0]) / np.ptp(fit.points.u), 2 + terms) for each in (fit.points.u, u)
    )
    bend = asked @ np.linalg.lstsq(own, (fit.residual - left) * fit.sigma)[0]
    return value + bend, error * np.sqrt(left @ left / (fit.dof - terms)) / noise.scale, fit.dof - terms


def cause_of(plan: Plan, one: FittedSeries, mended: Solved, i: int) -> Cause | None:
    """The likeliest slip whose repair brings the point among the others."""
    if plan.dataset.own(one.series, "x" if plan.inverted else "y")[1][one.points.index[i]] in MISSING_CODES:
        return Cause("missing", "", "v", float(one.points.u[i]), np.nan, 0.0)
    causes = list(_candidates(plan, one, mended, i))
    u = np.array([one.points.u[i], *(cause.u for cause in causes)])
    v = np.array([one.points.v[i], *(cause.v for cause in causes)])
    expected, error, dof = expected_at(plan, mended, u)
    gap = np.abs(v - expected)
    misses = gap / np.fmax(error, gap[0] / 1000)
    # With few points t allows almost any miss, but a reader would not call 0.1 near 14.
    near = np.fmax(4 * error, np.abs(expected) / 2)
    # Where the fit is near zero, a tenth of anything would fit.
    others = np.delete(one.points.v, i)
    margin = CLEAR_OF_CROSSING if others.min() < 0 < others.max() else CLEAR_OF_ZERO
    clear = abs(expected[0]) > margin * error[0] or not error[0] > 0
    ranked = [
        (miss + cause.doubt, cause)
        for cause, miss, left, most in zip(causes, misses[1:].tolist(), gap[1:], near[1:], strict=True)
        if left < min(gap[0] / 2, most)
        and miss <= t_quantile(0.9999 if cause.doubt < FAR_FETCHED else 0.95, max(dof, 2))
        and (clear or cause.axis != "v")
    ]
    return min(ranked)[1] if ranked else None
