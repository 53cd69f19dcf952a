"""Every point of a dataset in one set of arrays, and how each is marked."""

import numpy as np

from labreport.analysis import Analysis
from labreport.figures.contents import SeriesGroup, contents
from labreport.figures.panel import Panel, spread_out
from labreport.figures.svg import FLAG, GREY, TICK_SIZE

MOST_RINGS, MOST_LABELS = 60, 4
CROWDED = 80  # points
NEAR = 90  # labels closer than this, side to side, could touch


class MarkedPoints:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.contents = analysis, contents(analysis)
        self.groups = self.contents.groups
        series, traces = analysis.data.series, analysis.traces
        self.x = np.concatenate([one.x for one in series])
        self.y = np.concatenate([one.y for one in series])
        self.used = np.concatenate([trace.used for trace in traces]).astype(bool)
        lengths = [len(one.x) for one in series]
        self.owner = np.repeat(np.arange(len(series)), lengths)
        starts = np.cumsum([0, *lengths])
        self._cells = {starts[s] + i: cell for (s, i), cell in analysis.flagged(MOST_RINGS).items()}
        self.rings = list(self._cells)[:MOST_RINGS]

    def column(self, name: str) -> np.ndarray:
        """A field of the traces, with NaN for the points that are out of the fit."""
        return np.where(self.used, np.concatenate([getattr(t, name) for t in self.analysis.traces]), np.nan)

    def wild(self) -> np.ndarray:
        """Which points are out of the fit, flagged, and so far off that the rest would shrink to a dot."""
        found = np.zeros(len(self.x), bool)
        for values in (self.x, self.y) if self.used.any() else ():
            low, high = values[self.used].min(), values[self.used].max()
            found[self.rings] |= np.abs(values[self.rings] - (low + high) / 2) > high - low
        return found & ~self.used

    def draw(
        self, panel: Panel, x: np.ndarray, y: np.ndarray, only: SeriesGroup | None = None, faint: bool = False
    ) -> None:
        """The points in the fit, and a ring on each that a finding names."""
        places = panel.place(x, y)
        size = float(np.clip(7.5 * len(x) ** -0.2, 1.5, 4.2)) * (0.45 if faint else 0.8 if panel.small else 1)
        # With a panel for each group, they all look alike, and one path draws them.
        alike = not only and len({(group.colour, group.shape) for group in self.groups}) == 1
        for group in [only] if only else self.groups[:1] if alike else self.groups:
            shown = self.used if alike else self.used & np.isin(self.owner, group.series)
            panel.sheet.markers(places[shown], group.colour, round(size, 1), group.shape)
        rings = [at for at in self._rings(only) if self.used[at]]
        panel.sheet.markers(places[rings], FLAG, 7 if panel.small else 9, hollow=True)

    def annotate(self, panel: Panel, only: SeriesGroup | None) -> None:
        """Crosses the points that are out of the fit, and names the cells that findings speak of."""
        true = panel.place(self.x, self.y)
        low, high = panel.box.get_points()
        places, beyond = np.clip(true, low + 5, high - 5), np.any((true < low) | (true > high), axis=1)
        places[~beyond] = true[~beyond]
        out = ~self.used & (np.isin(self.owner, only.series) if only else True)
        panel.sheet.markers(places[out], GREY, 4.5 if len(places) < CROWDED else 2.2, "x", hollow=True)
        rings = self._rings(only)
        panel.sheet.markers(places[[at for at in rings if out[at]]], FLAG, 9, hollow=True)
        labels = {self._cells[at]: at for at in rings}  # series may share a cell
        if 0 < len(labels) <= MOST_LABELS:
            texts = [cell + ", off scale" * bool(beyond[at]) for cell, at in labels.items()]
            _label(panel, places[list(labels.values())], texts)

    def _rings(self, only: SeriesGroup | None) -> list[int]:
        return [at for at in self.rings if not only or self.owner[at] in only.series]


def _label(panel: Panel, places: np.ndarray, texts: list[str]) -> None:
    box, heights = panel.box, places[:, 1]
    if np.diff(np.sort(places[:, 0])).min(initial=NEAR) < NEAR:
        heights = spread_out(heights, box.y0 + 4, box.y1 - 4)
    for across, up, text in zip(places[:, 0].tolist(), heights.tolist(), texts, strict=True):
        inward = -1 if across > box.x0 + 0.6 * box.width else 1
        panel.sheet.text(across + 7 * inward, up - 2.6, text, align=inward < 0, size=TICK_SIZE, colour=FLAG)
