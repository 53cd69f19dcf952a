"""The records that lines and curves share, so that checks, bands and predictions are written once.

A fit explains a response v by a regressor u. These are y and x, except for a straight line whose
x carries the error: that is fitted the other way round, and is `inverted`.
"""

import math
from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, replace

from labreport.fit.estimate import Estimate
from labreport.fit.problem import Problem
from labreport.fit.solver.solve import Solution
from labreport.result import Parameter


class Points(Struct, frozen=True, eq=False):
    """The points of a series that enter a fit, in order of u."""

    index: np.ndarray  # where each stands in the series
    u: np.ndarray
    v: np.ndarray
    u_error: np.ndarray | None
    v_error: np.ndarray | None
    spread: np.ndarray | None = None  # in proportion to the scatter of v, where a formula has made it uneven
    series: int = 0  # its place in the dataset
    summed: bool = False  # v is a running total of separate readings
    serial: bool = False  # they were measured one after another, and so may err together

    def take(self, which: np.ndarray) -> "Points":
        arrays = {name: value[which] for name, value in asdict(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **arrays)


class Noise(Struct, frozen=True, kw_only=True, eq=False):
    """How the points scatter about a fit. It is measured in units of the fit's `sigma`."""

    scale: float  # the standard deviation of one point; NaN when the data cannot give it
    plain_scale: float  # the same as least squares takes it, with no pattern allowed for
    covariance: np.ndarray  # of the errors' components along the columns of the fit's `basis`
    dof: float
    spread: np.ndarray | None = None  # each point's scatter over the typical one, where it is unequal
    spread_p: float = math.nan  # NaN when there are too few points to tell
    correlation: float = 0.0  # between neighbours, where it widened the interval
    correlation_p: float = math.nan

    walks: bool = False  # the errors add up from point to point
    chi_squared_p: float = math.nan
    contradicted: bool = False  # the stated errors are too small, by χ²

    @property
    def widened(self) -> bool:
        return self.walks or self.spread is not None or self.correlation > 0 or self.scale > self.plain_scale


class Estimates(Struct, frozen=True, kw_only=True, eq=False):
    headline: Estimate  # in the dataset's units
    parameters: tuple[Parameter, ...]
    derived: tuple[Parameter, ...] = ()
    covariance: np.ndarray  # of the parameters
    profiled: tuple[str, ...] = ()  # the parameters whose interval is the profile interval
    problems: tuple[Problem, ...] = ()


class Fit(Struct, frozen=True, kw_only=True, eq=False):
    """A model fitted to one series, and linearised about the solution."""

    points: Points
    # v at any u, and its gradient with respect to the components along `basis`, one row for each u.
    curve: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
    estimates: Callable[[Noise, float, bool], Estimates]  # at a confidence, with profile intervals or not
    sigma: np.ndarray  # each point's error along v: as stated, or else only relative to the others
    stated: bool
    residual: np.ndarray  # (v − curve) / sigma
    miss: np.ndarray  # the residual along the noisy variable, in its unit
    level: np.ndarray  # the fitted value of the noisy variable
    basis: np.ndarray  # orthonormal columns that span the weighted Jacobian
    pull: np.ndarray  # the headline's gradient with respect to the components along `basis`
    round_off: float  # residuals smaller than this are the computer's, not the experiment's
    solution: Solution | None = None  # the solver's own record, for every model but the free line

    @property
    def dof(self) -> int:
        return self.basis.shape[0] - self.basis.shape[1]

    @property
    def leverage(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self.basis, self.basis)

    @property
    def ssr(self) -> float:
        return float(self.residual @ self.residual)

    @property
    def exact(self) -> bool:
        return self.dof == 0 or self.ssr <= len(self.residual) * self.round_off**2


def round_off(points: Points, slope: float | np.ndarray, sigma: np.ndarray) -> float:
    """The size of a residual that floating point alone would leave."""
    return 1e-15 * float(((np.abs(points.v) + np.abs(slope * points.u)) / sigma).max())


def errors_at(fit: Fit, noise: Noise, u: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The curve at u, its standard error, and that of one new measurement there."""
    value, gradient = fit.curve(u)
    of_curve = np.sqrt(((gradient @ noise.covariance) * gradient).sum(axis=1))
    scatter = fit.sigma if noise.spread is None else fit.sigma * noise.spread
    return value, of_curve, np.hypot(of_curve, noise.scale * np.interp(u, fit.points.u, scatter))
