"""The sets of points that a student may have worked with, and what one way of working gives for one."""

from typing import NamedTuple

import numpy as np

from labreport.analysis import Analysis
from labreport.fit.line import textbook

# A way that assumes more than the fit does, such as no intercept, is sound while it stays this near the fit.
NEAR = 0.25


class Sample(NamedTuple):
    """Points of one series, or of several as one."""

    x: np.ndarray
    y: np.ndarray
    readings: dict[str, np.ndarray]
    errors: np.ndarray | None  # the stated ones of the noisy variable
    series: int  # the first that it comes from


class Value(NamedTuple):
    quantity: str
    way: str  # the subject of "... gives 1.49 m/s"
    value: float
    error: float
    unit: str
    step: str = ""  # what was rounded on the way
    turned: bool = False  # it is the inverse of the slope that was fitted


def line(x: np.ndarray, y: np.ndarray) -> tuple[float, float, float]:
    """The textbook slope, its standard error and the intercept, from the points that are finite."""
    finite = np.isfinite(x + y)
    book = textbook(x[finite], y[finite]) if finite.any() else None
    slope, error, intercept = np.array(
        [book.slope, book.slope_se, book.intercept] if book else [None] * 3, dtype=float
    )
    return slope, error, intercept


def through_origin(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    slope = x @ y / (x @ x)
    return slope, np.sqrt(np.sum((y - slope * x) ** 2) / (len(x) - 1) / (x @ x))


def mean_and_error(values: np.ndarray) -> tuple[float, float]:
    """Of the finite ones."""
    values = values[np.isfinite(values)]
    if len(values) < 2:
        return (values[0] if len(values) else np.nan), np.nan
    return values.mean(), values.std(ddof=1) / np.sqrt(len(values))


def flagged(analysis: Analysis) -> list[np.ndarray]:
    """For each series, which points a finding doubts."""
    masks = [np.zeros(len(series.x), bool) for series in analysis.data.series]
    for finding in analysis.findings:
        for s, point in finding.points if finding.code == "suspect-point" else ():
            masks[s][point] = True
    return masks


def point_sets(analysis: Analysis) -> dict[str, list[Sample]]:
    """A sample of each series, under the words that tell the set. The most trustworthy set comes first."""
    used, doubted = [trace.used for trace in analysis.traces], flagged(analysis)
    clean = [own & ~out for own, out in zip(used, doubted, strict=True)]
    offered = [
        ("", used),
        (" with no point left out", [np.ones_like(own) for own in used]),
        (" without the flagged points", clean),
        (" with all but the flagged points", [~out for out in doubted]),
        (" with the flagged points", [own | out for own, out in zip(used, doubted, strict=True)]),
    ]
    distinct: dict[bytes, tuple[str, list[np.ndarray]]] = {}
    for words, masks in offered:
        distinct.setdefault(np.concatenate(masks).tobytes(), (words, masks))
    return {
        words: [_sample(analysis, s, mask) for s, mask in enumerate(masks) if mask.sum() > 1]
        for words, masks in (distinct[np.concatenate(clean).tobytes()], *distinct.values())
    }


def _sample(analysis: Analysis, s: int, mask: np.ndarray) -> Sample:
    series = analysis.data.series[s]
    errors = series.x_error if analysis.noisy == "x" else series.y_error
    readings = {name: each.values[mask] for name, each in series.readings.items()}
    return Sample(series.x[mask], series.y[mask], readings, None if errors is None else errors[mask], s)


def merged(samples: list[Sample]) -> dict[str, Sample]:
    """Several series as one: pooled and, if they are equally long, averaged point by point."""
    ways: dict = {" through all points together": np.concatenate} if samples[1:] else {}
    if ways and len({len(sample.x) for sample in samples}) == 1:
        ways[" through the means"] = lambda columns: np.mean(columns, axis=0)
    shared = [name for name in samples[0].readings if all(name in one.readings for one in samples)]
    return {
        words: Sample(
            join([one.x for one in samples]),
            join([one.y for one in samples]),
            {name: join([one.readings[name] for one in samples]) for name in shared},
            None,
            samples[0].series,
        )
        for words, join in ways.items()
    }
