"""Every point of a dataset in one set of arrays, and how each is marked."""

from typing import NamedTuple

import numpy as np

from labreport.analysis import Analysis
from labreport.dataset import cell_name
from labreport.figures.panel import Panel
from labreport.figures.svg import ACCENT, FLAG, INK, TICK_SIZE

# Shapes and lightness tell the groups apart without colour.
STYLES = ((INK, "o"), (ACCENT, "s"), ("#8c8c8c", "^"), ("#74a3d4", "D"), ("#4d4d4d", "v"), ("#123457", "P"))
MOST_RINGS, MOST_LABELS = 60, 4


class SeriesGroup(NamedTuple):
    name: str
    series: list[int]
    colour: str
    shape: str


def groups(analysis: Analysis) -> list[SeriesGroup]:
    """The conditions, or else the series, if they are few enough to tell apart."""
    series = analysis.data.series
    for names in (
        [one.condition for one in series],
        [one.name for one in series] * (not analysis.shows_means),
    ):
        distinct = list(dict.fromkeys(names))
        if 1 < len(distinct) <= len(STYLES):
            members = [[i for i, other in enumerate(names) if other == name] for name in distinct]
            return [
                SeriesGroup(name, indices, *style)
                for name, indices, style in zip(distinct, members, STYLES, strict=False)
            ]
    return [SeriesGroup("", list(range(len(series))), *STYLES[0])]


class MarkedPoints:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        series, traces = analysis.data.series, analysis.traces
        self.groups = groups(analysis)
        self.x = np.concatenate([one.x for one in series])
        self.y = np.concatenate([one.y for one in series])
        self.used = np.concatenate([trace.used for trace in traces]).astype(bool)
        lengths = [len(one.x) for one in series]
        self._owner = np.repeat(np.arange(len(series)), lengths)
        starts = np.cumsum([0, *lengths])
        marked = list(dict.fromkeys(point for finding in analysis.findings for point in finding.points))
        marked = marked[:MOST_RINGS]
        self.rings = [starts[s] + i for s, i in marked]
        cells = [(series[s].x_cells if analysis.noisy == "x" else series[s].y_cells)[i] for s, i in marked]
        self._labels = [cell_name(*cell) for cell in cells] if len(cells) <= MOST_LABELS else []

    def column(self, name: str) -> np.ndarray:
        """A field of the traces, with NaN for the points that are out of the fit."""
        return np.where(self.used, np.concatenate([getattr(t, name) for t in self.analysis.traces]), np.nan)

    def draw(self, panel: Panel, x: np.ndarray, y: np.ndarray, faint: bool = False) -> None:
        """The points in the fit, and a ring on each that a finding names."""
        places = panel.place(x, y)
        size = float(np.clip(7.5 * len(x) ** -0.2, 1.5, 4.2)) * (0.45 if faint else 0.8 if panel.small else 1)
        for group in self.groups:
            shown = self.used & np.isin(self._owner, group.series) if len(self.groups) > 1 else self.used
            panel.sheet.markers(places[shown], group.colour, round(size, 1), group.shape)
        panel.sheet.markers(places[self.rings], FLAG, 7 if panel.small else 9, hollow=True)
        if not panel.small:
            for (across, up), label in zip(places[self.rings].tolist(), self._labels, strict=False):
                inward = -1 if across > panel.box.x1 - 40 else 1
                panel.sheet.text(
                    across + 7 * inward, up - 2.6, label, align=inward < 0, size=TICK_SIZE, colour=FLAG
                )
