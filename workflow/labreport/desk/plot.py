"""The report's own figure, and where its points are, so that they can be clicked."""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from labreport.analysis import Analysis
from labreport.dataset import cell_name
from labreport.figures.fit import draw_fit
from labreport.figures.points import MarkedPoints
from labreport.figures.scale import Scale
from labreport.figures.svg import WIDTH
from labreport.rounding import number, with_unit

FOOT = 26  # points below the axes, for their ticks and heading
MOST_TARGETS = 1_500  # beyond this many points, only those that a finding names can be clicked


class Target(NamedTuple):
    place: str  # "0.4": the series and the point
    x: float
    left: float
    top: float
    used: bool
    flagged: bool
    label: str


class Plot(NamedTuple):
    svg: Markup
    width: float
    height: float
    box: tuple[float, float, float, float]  # the axes' left, top, width and height
    x: Scale
    targets: list[Target]


@np.errstate(all="ignore")
def plot_of(analysis: Analysis) -> Plot | None:
    if not analysis.traces:
        return None
    sheet = draw_fit(analysis, points := MarkedPoints(analysis))
    box, data = sheet.plot.box, analysis.data
    flagged = {point for finding in analysis.findings for point in finding.points}
    targets = []
    for s, (series, trace) in enumerate(zip(data.series, analysis.traces, strict=True)):
        places = np.clip(sheet.plot.place(series.x, series.y), box.min, box.max)
        cells = series.x_cells if analysis.noisy == "x" else series.y_cells
        few = len(points.x) <= MOST_TARGETS
        for i in range(len(places)) if few else sorted(i for at, i in flagged if at == s)[:MOST_TARGETS]:
            x, y = with_unit(number(series.x[i]), data.x.unit), with_unit(number(series.y[i]), data.y.unit)
            label = f"{cell_name(*cells[i])}: {x}, {y}" + (
                f" ({trace.reasons[i]})" if i in trace.reasons else ""
            )
            left, top = round(places[i, 0], 1), round(sheet.height - places[i, 1], 1)
            targets.append(
                Target(
                    f"{s}.{i}", float(series.x[i]), left, top, bool(trace.used[i]), (s, i) in flagged, label
                )
            )
    axes = box.x0, sheet.height - box.y1, box.width, box.height
    targets.sort(key=lambda target: target.left)
    sheet.height = min(sheet.height, round(sheet.height - box.y0 + FOOT))  # the rest is in the report
    return Plot(Markup(sheet.svg().decode()), WIDTH, sheet.height, axes, sheet.plot.x, targets)
