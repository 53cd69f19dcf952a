"""An exponential or a power on the axes that make it straight."""

import numpy as np

from labreport.analysis import Analysis
from labreport.figures.contents import label_of
from labreport.figures.panel import Panel, Rectangle, joined
from labreport.figures.points import MarkedPoints
from labreport.figures.scale import log_scale, scale_for
from labreport.figures.svg import ACCENT, Sheet


def draw_logarithmic(
    sheet: Sheet, area: Rectangle, letter: str, analysis: Analysis, points: MarkedPoints
) -> None:
    fitted = [{p.name: p.value or 0.0 for p in one.parameters} for one in analysis.series]
    baselines = np.array([each.get("baseline", 0.0) for each in fitted])
    signs = np.sign([each.get("amplitude", each.get("coefficient", 0.0)) for each in fitted])
    power = analysis.model == "power"

    def straightened(x: np.ndarray, y: np.ndarray, s: np.ndarray | int) -> np.ndarray:
        both = np.column_stack([np.log10(x) if power else x, np.log10(signs[s] * (y - baselines[s]))])
        return np.where(np.isfinite(both).all(axis=1)[:, None], both, np.nan)

    across, up = straightened(points.x, np.where(points.used, points.y, np.nan), points.owner).T
    x, y = analysis.data.x, analysis.data.y
    label = f"{y.symbol} − baseline" if baselines.any() else y.symbol
    label = f"|{label}|" if (signs < 0).any() else label
    along = (
        log_scale(across, label_of(x, True), x.unit)
        if power
        else scale_for(across, label_of(x, True), x.unit, 4)
    )
    height = log_scale(up, label, y.unit)
    panel = Panel(sheet, area, along, height, f"({letter}) {height.heading}, logarithmic")
    lines = [straightened(trace.curve[:, 0], trace.curve[:, 1], s) for s, trace in enumerate(analysis.traces)]
    panel.line(joined(lines), ACCENT, 0.7)
    points.draw(panel, across, up)
    panel.frame()
