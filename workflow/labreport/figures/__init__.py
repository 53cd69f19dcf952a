"""From an analysis to its two figures, as SVG."""

import numpy as np

from labreport.analysis import Analysis
from labreport.figures.diagnostics import draw_diagnostics
from labreport.figures.fit import draw_fit
from labreport.figures.points import MarkedPoints
from labreport.figures.svg import GREY, Sheet


def draw(analysis: Analysis) -> dict[str, bytes]:
    if analysis.traces:
        points = MarkedPoints(analysis)
        with np.errstate(all="ignore"):
            sheets = {
                "fit": draw_fit(analysis, points, grid=True),
                "diagnostics": draw_diagnostics(analysis, points),
            }
    else:
        empty = Sheet(20)
        empty.text(0, 7, "No figure: the report says why.", colour=GREY)
        sheets = {"fit": empty, "diagnostics": empty}
    return {name: sheet.svg() for name, sheet in sheets.items()}
