"""What the field reports of a response. Each is read off a subject's own samples, with no model.

The areas are those of Pruessner et al., Psychoneuroendocrinology 28, 916 (2003).
"""

import math

import numpy as np

from labreport import units
from labreport.dataset import Dataset, Series
from labreport.fit.estimate import Estimate, as_parameter
from labreport.result import Parameter

FAR_ABOVE = 40  # times the responder's increase: such a baseline is not of the fluid that it was set for


def mean_by_x(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, which = np.unique(x, return_inverse=True)
    return distinct, np.bincount(which, y) / np.bincount(which)


def measures(dataset: Dataset, series: Series, used: np.ndarray) -> tuple[Parameter, ...]:
    if dataset.declaration.shape != "response" or not used.any():
        return ()
    t, level = mean_by_x(series.x[used], series.y[used])
    time, unit, top = dataset.x.unit, dataset.y.unit, int(level.argmax())
    area, per_time = float(np.trapezoid(level, t)), units.product((unit, 1), (time, 1))
    found = (
        ("baseline", unit, level[0]),
        ("peak", unit, level[top]),
        ("time of peak", time, t[top]),
        ("increase", unit, level[top] - level[0]),
        (
            "recovery rate",
            units.per(unit, time),
            (level[-1] - level[top]) / (t[-1] - t[top]) if t[top] < t[-1] else math.nan,
        ),
        ("AUC from ground", per_time, area),
        ("AUC from baseline", per_time, area - level[0] * (t[-1] - t[0])),
        ("responder", "", _responds(dataset, level[0], level[top] - level[0])),
    )
    return tuple(as_parameter(name, unit, Estimate(float(value))) for name, unit, value in found)


def _responds(dataset: Dataset, baseline: float, increase: float) -> float:
    """1 or 0, or NaN if the threshold cannot be applied."""
    experiment = dataset.declaration
    least, _, unit = units.parse_measurement(experiment.responder) or (math.nan, None, "")
    least *= units.factor(unit, dataset.y.unit, experiment.molar_mass) or math.nan
    return (
        float(increase >= least * (1 - 1e-9))
        if baseline < FAR_ABOVE * least and not dataset.y.assumed
        else math.nan
    )
