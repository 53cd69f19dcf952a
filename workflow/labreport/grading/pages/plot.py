"""The geometry of a lab's plot: every result with its interval, in one panel for each section.

Across, positions are in percent, so the plot takes the page's width and its text keeps its size.
Down, they are in pixels. All the marks of a kind make one path, so that 3,000 results draw at once.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from statistics import median_high
from typing import NamedTuple

from labreport import rounding
from labreport.ticks import round_ticks

# A result further than this many spreads from the typical one is drawn at the edge.
FENCE = 6
ROW, SHORTEST, PAD = 7, 14, 7
HEIGHT = 360  # shared among the sections


class PlottedResult(NamedTuple):
    value: float
    low: float
    high: float
    flagged: bool
    doubtful: bool
    uncertainty: float
    dataset: str


class Marks(NamedTuple):
    intervals: str
    dots: str


class SectionStrip(NamedTuple):
    section: str
    height: int
    dot: float  # its diameter
    fine: Marks
    flagged: Marks
    # Each result that is off the scale: the edge (0 or 100), the height, and whether it is flagged.
    beyond: list[tuple[int, float, bool]]
    places: list[tuple[float, float, str]]  # across and down, of each dataset's mark


class Plot(NamedTuple):
    ticks: list[tuple[float, str]]
    typical: float
    expected: list[tuple[float, ...]]  # its low end, middle and high end
    panels: list[SectionStrip]


def draw(
    sections: Mapping[str, Sequence[PlottedResult]],
    typical: float,
    spread: float | None,
    expected: list[tuple[float, float]],
) -> Plot:
    bands = [(value - error, value, value + error) for value, error in expected]
    shown = _near([point for points in sections.values() for point in points], typical, spread)
    low, high = _limits([typical, *shown, *chain(*bands)], typical)

    def across(value: float) -> float:
        return round(min(max(100 * (value - low) / (high - low), 0), 100), 2)

    room = HEIGHT // len(sections)
    return Plot(
        ticks=[(across(tick), label) for tick, label in _ticks(low, high)],
        typical=across(typical),
        expected=[tuple(map(across, band)) for band in bands],
        panels=[_panel(section, sorted(points), across, room) for section, points in sections.items()],
    )


def _near(points: list[PlottedResult], typical: float, spread: float | None) -> list[float]:
    """The ends of the intervals that the axis must show. One that is unusually wide is cut short."""
    width = median_high([p.high - p.low for p in points if math.isfinite(p.high - p.low)] or [0])
    fence = FENCE * max(spread, width / 2) if spread is not None else math.inf
    near = [point for point in points if abs(point.value - typical) <= fence]
    return [end for p in near for end in (max(p.low, p.value - width), min(p.high, p.value + width))]


def _limits(ends: list[float], typical: float) -> tuple[float, float]:
    margin = max(0.04 * (max(ends) - min(ends)), 1e-9 * abs(typical)) if max(ends) > min(ends) else 0
    margin = margin or 0.1 * abs(typical) or 1
    return min(ends) - margin, max(ends) + margin


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Round numbers, few enough for a phone."""
    ticks, decimals = round_ticks(low, high, 6.5)
    if -4 < decimals < 5:
        return [(tick, rounding.fixed(tick, decimals)) for tick in ticks]
    return [(tick, rounding.number(tick, 12)) for tick in ticks][:: 1 + (len(ticks) > 3)]


def _panel(
    section: str, points: Sequence[PlottedResult], across: Callable[[float], float], room: int
) -> SectionStrip:
    height = max(min(ROW * (len(points) - 1), room), SHORTEST)
    intervals: tuple[list[str], list[str]] = [], []
    dots: tuple[list[str], list[str]] = [], []
    beyond, places = [], []
    for rank, point in enumerate(points):
        down = round(PAD + height * (rank / (len(points) - 1) if len(points) > 1 else 0.5), 1)
        intervals[point.flagged].append(f"M{across(point.low):g} {down:g}H{across(point.high):g}")
        if (middle := across(point.value)) in (0, 100):
            beyond.append((int(middle), down, point.flagged))
        else:
            dots[point.flagged].append(f"M{middle:g} {down:g}h.001")
        places.append((middle, down, point.dataset))
    fine, flagged = (Marks("".join(intervals[kind]), "".join(dots[kind])) for kind in (0, 1))
    return SectionStrip(
        section, height + 2 * PAD, 5 if 3 * len(points) <= height else 3.5, fine, flagged, beyond, places
    )
