"""The geometry of a lab's plot: every result with its interval, in one panel for each section.

Across, positions are in percent, so the plot takes the page's width and its text keeps its size.
Down, they are in pixels. All the marks of a kind make one path, so that 3,000 results draw at once.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from labreport import rounding
from labreport.ticks import round_ticks

# A result further than this many spreads from the typical one is drawn at the edge.
FENCE = 6
ROW, SHORTEST, PAD = 7, 14, 7
HEIGHT = 360  # shared among the sections


class Point(NamedTuple):
    value: float
    low: float
    high: float
    flagged: bool
    doubtful: bool


class Marks(NamedTuple):
    intervals: str
    dots: str


class Panel(NamedTuple):
    section: str
    height: int
    dot: float  # its diameter
    fine: Marks
    flagged: Marks
    # Each result that is off the scale: the edge (0 or 100), the height, and whether it is flagged.
    beyond: list[tuple[int, float, bool]]


class Plot(NamedTuple):
    ticks: list[tuple[float, str]]
    typical: float
    expected: list[tuple[float, float, float]]  # its low end, middle and high end
    panels: list[Panel]


def draw(
    sections: Mapping[str, Sequence[Point]],
    typical: float,
    spread: float | None,
    expected: Sequence[tuple[float, float | None]],
) -> Plot:
    low, high = _limits(
        [point for points in sections.values() for point in points], typical, spread, expected
    )

    def across(value: float) -> float:
        return round(min(max(100 * (value - low) / (high - low), 0), 100), 2)

    bands = [
        (across(value - (error or 0)), across(value), across(value + (error or 0)))
        for value, error in expected
    ]
    panels = [
        _panel(section, sorted(points), across, HEIGHT // len(sections))
        for section, points in sections.items()
    ]
    return Plot([(across(tick), label) for tick, label in _ticks(low, high)], across(typical), bands, panels)


def _limits(
    points: list[Point], typical: float, spread: float | None, expected: Sequence[tuple[float, float | None]]
) -> tuple[float, float]:
    widths = sorted(point.high - point.low for point in points if math.isfinite(point.high - point.low))
    width = widths[len(widths) // 2] if widths else 0
    fence = FENCE * max(spread, width / 2) if spread is not None else math.inf
    near = [point for point in points if abs(point.value - typical) <= fence]
    ends = [typical]
    ends += [end for p in near for end in (max(p.low, p.value - width), min(p.high, p.value + width))]
    ends += [value + side * (error or 0) for value, error in expected for side in (-1, 1)]
    margin = max(0.04 * (max(ends) - min(ends)), 1e-9 * abs(typical)) if max(ends) > min(ends) else 0
    margin = margin or 0.1 * abs(typical) or 1
    return min(ends) - margin, max(ends) + margin


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Round numbers, few enough for a phone."""
    ticks, decimals = round_ticks(low, high, 6.5)
    if -4 < decimals < 5:
        return [(tick, rounding.fixed(tick, decimals)) for tick in ticks]
    return [(tick, rounding.number(tick, 12)) for tick in ticks][:: 1 + (len(ticks) > 3)]


def _panel(section: str, points: Sequence[Point], across: Callable[[float], float], room: int) -> Panel:
    height = max(min(ROW * (len(points) - 1), room), SHORTEST)
    intervals: tuple[list[str], list[str]] = [], []
    dots: tuple[list[str], list[str]] = [], []
    beyond = []
    for rank, point in enumerate(points):
        down = round(PAD + height * (rank / (len(points) - 1) if len(points) > 1 else 0.5), 1)
        intervals[point.flagged].append(f"M{across(point.low):g} {down:g}H{across(point.high):g}")
        if (middle := across(point.value)) in (0, 100):
            beyond.append((int(middle), down, point.flagged))
        else:
            dots[point.flagged].append(f"M{middle:g} {down:g}h.001")
    fine, flagged = (Marks("".join(intervals[kind]), "".join(dots[kind])) for kind in (0, 1))
    return Panel(section, height + 2 * PAD, 5 if 3 * len(points) <= height else 3.5, fine, flagged, beyond)
