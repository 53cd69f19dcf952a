"""Counts, whose variance is their mean: a dozen of them seldom show that, so it is taken as known."""

import numpy as np
from msgspec.structs import replace

from labreport.fit.fitted import Fit

UNITS = ("", "Hz", "1/s", "counts", "count", "spikes", "spikes/s", "cps", "cpm")
POISSON = (0.15, 5.0)  # variances over the mean, within which whole numbers may be counts
LEAST_MEAN = 1.0


def as_counts(fit: Fit, unit: str) -> Fit:
    points = fit.points
    if fit.stated or fit.exact or unit not in UNITS or points.v.min() < 0 or (points.v % 1).any():
        return fit
    mean = np.maximum(fit.level, LEAST_MEAN)
    if not POISSON[0] < np.sum(fit.miss**2 / mean) / fit.dof < POISSON[1]:
        return fit
    return replace(fit, points=replace(points, spread=np.sqrt(mean / mean.mean())))
