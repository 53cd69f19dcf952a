"""A track cut into pieces of rest, steady motion and uniform acceleration, by optimal partitioning.

See Jackson et al., IEEE Signal Processing Letters 12, 105 (2005).
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial
from scipy import ndimage

from labreport.fit.outliers import resolution
from labreport.spacing import middle

MOST_CUTS = 140  # places at which a track may be cut
# Real sensors and real motion wander by about this share of the travel, however many points there are.
WANDER, USUAL_POINTS = 0.003, 100
FEWEST_POINTS = (1, 4, 6)  # in a piece of each degree
PENALTY = 2.0  # for each parameter, in units of ln(points)
ECHO_WINDOW, FEWEST_FOR_ECHOES = 7, 30
MOVED = 8  # standard deviations of the noise


class Piece(NamedTuple):
    start: int
    stop: int  # one past its last point
    duration: float
    travel: float  # the length of its path
    velocity: float  # in its middle
    acceleration: float

    @property
    def ends(self) -> tuple[float, float]:
        """The velocity at each."""
        change = self.acceleration * self.duration / 2
        return self.velocity - change, self.velocity + change


def noise_of(x: np.ndarray) -> float:
    """One reading's scatter, from third differences, which neither a line nor a parabola has."""
    third = np.abs(np.diff(x, 3))
    return max(
        middle(third) / (0.6745 * math.sqrt(20)), resolution(x) / math.sqrt(12), 1e-9 * float(np.ptp(x))
    )


def echoes(x: np.ndarray) -> np.ndarray:
    """Which readings leap away from their neighbours and back, farther than the motion could take them."""
    if len(x) <= FEWEST_FOR_ECHOES:
        return np.zeros(len(x), bool)
    smooth = ndimage.median_filter(x, ECHO_WINDOW, mode="nearest")
    step = ndimage.median_filter(np.abs(np.diff(x, prepend=x[0])), 2 * ECHO_WINDOW + 1, mode="mirror")
    return np.abs(x - smooth) > np.maximum(4 * step + MOVED * noise_of(x), np.ptp(smooth) / 20)


def piece(t: np.ndarray, x: np.ndarray, start: int, stop: int, degree: int = 2) -> Piece:
    own, duration = slice(start, stop), float(t[stop - 1] - t[start])
    if stop - start <= degree + 1 or not degree:
        return Piece(start, stop, duration, 0.0, 0.0, 0.0)
    curve = Polynomial.fit(t[own], x[own], degree)
    travel = float(np.abs(np.diff(curve.linspace(21)[1])).sum())
    centre = t[start] + duration / 2
    return Piece(start, stop, duration, travel, float(curve.deriv()(centre)), float(curve.deriv(2)(centre)))


def cut(t: np.ndarray, x: np.ndarray, noise: float, most_degree: int = 2) -> list[Piece]:
    """`t` rises. A piece that can spare them gives up the points next to a cut, which could be either's."""
    n, span = len(t), float(np.ptp(x))
    places = _places(x)
    variance = noise**2 + (WANDER * span) ** 2 * max(n / USUAL_POINTS, 1)
    squares = _squares((t - t[0]) / (t[-1] - t[0]) * 2 - 1, (x - x.mean()) / span, places)[: most_degree + 1]
    penalties = PENALTY * math.log(max(min(n, USUAL_POINTS), 20)) * (np.arange(len(squares)) + 2)
    costs = squares * span**2 / variance + penalties[:, None, None]
    cost, degrees = costs.min(axis=0), costs.argmin(axis=0)
    best, before = np.zeros(len(places)), np.zeros(len(places), int)
    for end in range(1, len(places)):
        totals = best[:end] + cost[:end, end]
        before[end] = totals.argmin()
        best[end] = totals[before[end]]
    chosen = [len(places) - 1]
    while chosen[0]:
        chosen.insert(0, int(before[chosen[0]]))
    slack = np.diff(places)
    return [
        piece(
            t,
            x,
            places[a] + inner * slack[a] * (a > 0),
            places[b] - inner * slack[b - 1] * (b < len(slack)),
            degrees[a, b],
        )
        for a, b in pairwise(chosen)
        for inner in [b - a > 7]
    ]


def _places(x: np.ndarray) -> np.ndarray:
    """Half are spread over the points, and half over the path, so that a short motion has its share."""
    if len(x) <= MOST_CUTS:
        return np.arange(len(x) + 1)
    knots = np.linspace(0, len(x) - 1, 4 * MOST_CUTS).astype(int)
    smooth = ndimage.uniform_filter1d(x, max(len(x) // len(knots), 3), mode="nearest")[knots]
    path = np.cumsum(np.abs(np.diff(smooth, prepend=smooth[0])))
    progress = path / (path[-1] or 1) + knots / knots[-1]
    return np.unique(
        [0, len(x), *np.interp(np.linspace(0, progress[-1], MOST_CUTS)[:-1], progress, knots).astype(int)]
    )


def _squares(t: np.ndarray, x: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For each degree, and from each place to each later one, the squares that a polynomial leaves."""
    terms = np.array([t**0, t, t**2, t**3, t**4, x, x * t, x * t**2, x**2])
    totals = np.concatenate(
        (np.zeros((len(terms), 1)), np.add.reduceat(terms, places[:-1], axis=1).cumsum(axis=1)), axis=1
    )
    n, t1, t2, t3, t4, x0, x1, x2, xx = totals[:, None, :] - totals[:, :, None]
    # About each piece's own mean time, in polynomials that are orthogonal on its points.
    m = t1 / n
    c2, c3, c4 = t2 - m * t1, t3 - 3 * m * t2 + 2 * m**2 * t1, t4 - 4 * m * t3 + 6 * m**2 * t2 - 3 * m**3 * t1
    linear = x1 - m * x0
    square = x2 - 2 * m * x1 + m**2 * x0 - c2 / n * x0 - c3 / c2 * linear
    left = xx - np.cumsum([x0**2 / n, linear**2 / c2, square**2 / (c4 - c2**2 / n - c3**2 / c2)], axis=0)
    enough = n >= np.array(FEWEST_POINTS)[:, None, None]
    return np.where(enough & np.isfinite(left), np.maximum(left, 0), np.inf)
