"""The first figure: the data, the fit and its bands, and below them any comparison of conditions."""

from itertools import cycle

import numpy as np

from labreport import typeface
from labreport.analysis import Analysis
from labreport.figures.conditions import compared, conditions_height, draw_conditions
from labreport.figures.diagnostics import PANEL_OF
from labreport.figures.panel import Panel, joined
from labreport.figures.points import STYLES, MarkedPoints
from labreport.figures.scale import Scale, scale_for
from labreport.figures.svg import ACCENT, FLAG, GREY, LABEL_SIZE, WIDTH, Sheet
from labreport.fit.measures import mean_by_x

HEIGHT, ROW = 190, 12
CONFIDENCE, PREDICTION, BEYOND = "#b9cfe6", "#e7eef6", "#f0f0f0"
CROWD = "#8fb2d6"  # many lines in the accent colour would hide their points
CROWDED = 80  # points
MOST_ERROR_BARS = 200


def draw_fit(analysis: Analysis, points: MarkedPoints) -> Sheet:
    legend = _legend_rows(points)
    notes = [f.title for f in analysis.findings if f.matters and not f.points and f.code not in PANEL_OF]
    below = conditions_height(len(compared(analysis)))
    sheet = Sheet(below + HEIGHT + ROW * (len(legend) + bool(notes)))
    _draw_legend(sheet, legend, points)
    if notes:
        sheet.text(WIDTH - 4, below + HEIGHT + 3, "; ".join(notes), align=1, colour=FLAG)

    bars = _error_bars(analysis) if len(points.x) <= MOST_ERROR_BARS else np.empty((0, 2))
    predicted = _predicted(analysis)
    x, y = _scales(analysis, np.vstack([np.column_stack([points.x, points.y]), bars, predicted]))
    panel = Panel(sheet, 0, below, WIDTH, below + HEIGHT, x, y, small=False)
    _draw_bands(panel, analysis, points.x[points.used])
    (_draw_means if analysis.shows_means else _draw_curves)(panel, analysis, points)
    panel.line(bars[:, 0], bars[:, 1], GREY, 0.6)
    points.draw(panel, points.x, points.y, faint=analysis.shows_means)
    if len(points.x) > 400 and len(analysis.traces) == 1:
        # So many points hide the line, so it goes over them too.
        curve = analysis.traces[0].curve
        panel.line(curve[:, 0], curve[:, 1], CONFIDENCE, 0.8)
    sheet.markers(
        panel.place(points.x, points.y)[~points.used],
        GREY,
        4.5 if len(points.x) < CROWDED else 2.2,
        "x",
        hollow=True,
    )
    sheet.markers(panel.place(predicted[:, 0], predicted[:, 1]), ACCENT, 5, "D", hollow=True)
    panel.frame()
    draw_conditions(sheet, analysis, points.groups)
    return sheet


def _predicted(analysis: Analysis) -> np.ndarray:
    reached = [prediction for prediction in analysis.predictions if prediction.value is not None]
    return np.array([(p.at, p.value) if p.given == "x" else (p.value, p.at) for p in reached]).reshape(-1, 2)


def _scales(analysis: Analysis, extent: np.ndarray) -> tuple[Scale, Scale]:
    """Makes room for the bands, but not so much that wide ones would squeeze the points."""
    low, high = np.nanmin(extent, axis=0), np.nanmax(extent, axis=0)
    bands = np.vstack([trace.prediction_band.reshape(-1, 2) for trace in analysis.traces])
    across, up = np.vstack([extent, np.clip(bands, low - (high - low) / 6, high + (high - low) / 6)]).T
    x, y = analysis.data.x, analysis.data.y
    return scale_for(across, x.label, x.unit, 7), scale_for(up, y.label, y.unit, 6)


def _draw_bands(panel: Panel, analysis: Analysis, measured: np.ndarray) -> None:
    x, y = panel.x, panel.y
    if len(measured) and any(prediction.kind == "extrapolation" for prediction in analysis.predictions):
        for inner, outer in ((measured.min(), x.low), (measured.max(), x.high)):
            panel.area([(inner, y.low), (outer, y.low), (outer, y.high), (inner, y.high)], BEYOND)
    for trace in analysis.traces:
        panel.area(trace.prediction_band, PREDICTION)
        panel.area(trace.confidence_band, CONFIDENCE)


def _draw_curves(panel: Panel, analysis: Analysis, points: MarkedPoints) -> None:
    count = len(analysis.traces)
    colour, width = (CROWD, 0.25) if count > 12 else (ACCENT, 0.7 if count > 1 else 1.1)
    for group in points.groups:
        curves = joined([analysis.traces[i].curve for i in group.series])
        panel.line(curves[:, 0], curves[:, 1], group.colour if len(points.groups) > 1 else colour, width)


def _draw_means(panel: Panel, analysis: Analysis, points: MarkedPoints) -> None:
    """Each condition's mean and its standard error. Samples at slightly different times are taken in turn."""
    conditions = list(dict.fromkeys(series.condition for series in analysis.data.series))
    for condition, (colour, shape) in zip(conditions, cycle(STYLES), strict=False):
        members = [
            (one.x[trace.used], one.y[trace.used])
            for one, trace in zip(analysis.data.series, analysis.traces, strict=True)
            if one.condition == condition
        ]
        x, y = (np.concatenate(each) for each in zip(*members, strict=True))
        shared = len(np.unique(x)) <= 2 * max(len(times) for times, _ in members)
        places = x if shared else np.concatenate([np.argsort(np.argsort(times)) for times, _ in members])
        x, mean, square = (mean_by_x(places, values)[1] for values in (x, y, y**2))
        error = np.sqrt(np.maximum(square - mean**2, 0) / (np.unique(places, return_counts=True)[1] - 1))
        panel.line(x, mean, colour, 1.1)
        bars = joined([[(at, m - e), (at, m + e)] for at, m, e in zip(x, mean, error, strict=True)])
        panel.line(bars[:, 0], bars[:, 1], colour, 0.9)
        panel.sheet.markers(panel.place(x, mean), colour, 4.6, shape)


def _error_bars(analysis: Analysis) -> np.ndarray:
    bars = []
    for series in analysis.data.series:
        centres = np.column_stack([series.x, series.y])
        for errors, direction in ((series.x_error, (1, 0)), (series.y_error, (0, 1))):
            if errors is not None:
                reach = np.outer(errors, direction)
                bars += list(np.stack([centres - reach, centres + reach], axis=1))
    return joined(bars) if bars else np.empty((0, 2))


def _legend_rows(points: MarkedPoints) -> list[list[int]]:
    """The groups, in rows above the plot, where they cover no data."""
    rows: list[list[int]] = []
    filled = float(WIDTH)
    for i, group in enumerate(points.groups if len(points.groups) > 1 else ()):
        length = _entry_length(group.name)
        if filled + length > WIDTH:
            rows.append([])
            filled = 24
        rows[-1].append(i)
        filled += length
    return rows


def _entry_length(name: str) -> float:
    return min(typeface.width(name) * LABEL_SIZE, 135) + 20


def _draw_legend(sheet: Sheet, rows: list[list[int]], points: MarkedPoints) -> None:
    for number, row in enumerate(rows):
        across, up = 28.0, sheet.height - ROW * number - 8
        for group in (points.groups[i] for i in row):
            sheet.markers([across, up + 2.6], group.colour, 4.2, group.shape)
            sheet.text(across + 6, up, group.name, room=135)
            across += _entry_length(group.name)
