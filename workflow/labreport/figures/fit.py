"""The first figure: the data and the fit, then the residuals, then any small panels."""

import numpy as np
from msgspec.structs import replace

from labreport import typeface
from labreport.analysis import Analysis
from labreport.figures.conditions import draw_compared
from labreport.figures.contents import Contents, SeriesGroup, label_of
from labreport.figures.diagnostics import PANEL_OF, draw_residuals
from labreport.figures.logarithmic import draw_logarithmic
from labreport.figures.panel import Panel, Rectangle, joined, spread_out
from labreport.figures.points import MarkedPoints
from labreport.figures.scale import Scale, scale_for
from labreport.figures.svg import ACCENT, FLAG, GREY, LABEL_SIZE, LEADING, RULE, TICK_SIZE, WIDTH, Sheet
from labreport.fit.measures import mean_by_x

HEIGHT, RESIDUALS, SMALL, ROW = 170, 82, 88, 12
GRID_INSET, GRID_FOOT, GRID_GAP = 42, 27, 7
CONFIDENCE, PREDICTION, BEYOND = "#b9cfe6", "#e7eef6", "#f0f0f0"
CROWD = "#8fb2d6"  # many lines in the accent colour would hide their points


def draw_fit(analysis: Analysis, points: MarkedPoints, grid: bool = False) -> Sheet:
    """Without `grid`, all the series share one panel, however many they are."""
    shown = points.contents._replace(grid=grid and points.contents.grid)
    legend = _legend(shown.groups if len(shown.groups) > 1 and not points.contents.grid else [])
    notes = [
        f.title
        for f in analysis.findings
        if f.matters and not (f.points or f.for_grader or f.code in PANEL_OF)
    ]
    small = SMALL * ((len(shown.compared) + shown.logarithmic + 1) // 2)
    below = small + RESIDUALS * shown.residuals
    _, rows, title, tall = _grid(shown.groups)
    top = below + (rows * (title + tall) + GRID_FOOT if shown.grid else HEIGHT)
    sheet = Sheet(top + ROW * (bool(notes) + (legend[-1][2] + 1 if legend else 0)))
    for group, across, row, line in legend:
        up = sheet.height - ROW * row - 8
        if group:
            sheet.markers([across, up + 2.6], group.colour, 4.2, group.shape)
        sheet.text(across + 6, up, line)
    sheet.text(WIDTH - 4, top + 3, "; ".join(notes), align=1, colour=FLAG)

    if shown.grid:
        panel = _draw_grid(sheet, below, top, analysis, points, shown)
    else:
        margin = TICK_SIZE * max(map(typeface.width, shown.tags)) + 13 if shown.tags else 0
        panel = sheet.plot = Panel(
            sheet, (0, below, WIDTH - margin, top), *_scales(analysis, points, shown, 7, 6)
        )
        _draw_data(panel, analysis, points, shown, None)
        _draw_tags(panel, analysis, shown)
    if shown.residuals:
        draw_residuals(panel, small, below - 1, analysis, points, not shown.grid)
    _draw_small(sheet, small, analysis, points, shown)
    return sheet


def _draw_small(sheet: Sheet, top: float, analysis: Analysis, points: MarkedPoints, shown: Contents) -> None:
    names = [""] * shown.logarithmic + list(shown.compared)
    for at, (letter, name) in enumerate(zip("abcd", names, strict=False)):
        left, up = at % 2 * (WIDTH / 2 + 4), top - at // 2 * SMALL
        area: Rectangle = (left, up - SMALL, left + WIDTH / 2 - 4 if names[1:] else WIDTH, up - 3)
        if name:
            draw_compared(sheet, area, letter, name, analysis, shown)
        else:
            draw_logarithmic(sheet, area, letter, analysis, points)


def _grid(groups: list[SeriesGroup]) -> tuple[int, int, float, float]:
    """Its columns and rows, and the heights of a title and of a panel."""
    columns = 3 if len(groups) == 9 else 4 if len(groups) <= 16 else 5
    rows, room = -(-len(groups) // columns), (WIDTH - GRID_INSET) / columns - GRID_GAP - 2
    lines = max(len(typeface.wrapped(group.label, room / LABEL_SIZE)) for group in groups)
    return columns, rows, 7 + LEADING * lines, max(36, 130 // rows)


def _draw_grid(
    sheet: Sheet, bottom: float, top: float, analysis: Analysis, points: MarkedPoints, shown: Contents
) -> Panel:
    """A panel for each group, all to one scale. The first is returned."""
    (columns, _, title, tall), (x, y) = _grid(shown.groups), _scales(analysis, points, shown, 3, 4)
    wide, panels = (WIDTH - GRID_INSET) / columns, []
    # The other lines, faintly, to compare with. Curves would be too many nodes.
    others = joined([trace.curve for trace in analysis.traces if analysis.shape == "line"])
    for at, group in enumerate(shown.groups):
        left, up = GRID_INSET + at % columns * wide, top - at // columns * (title + tall) - title
        own_x, own_y = (
            replace(scale, heading="", labels=[label * outer for label in scale.labels])
            for scale, outer in ((x, at + columns >= len(shown.groups)), (y, at % columns == 0))
        )
        panel = Panel(
            sheet, (left, up - tall, left + wide - GRID_GAP, up), own_x, own_y, group.label or " ", bare=True
        )
        panel.line(others, "#d9d9d9", 0.4)
        _draw_data(panel, analysis, points, shown, group)
        panels.append(panel)
    sheet.text((WIDTH + GRID_INSET) / 2, bottom + 5, x.heading, align=0.5)
    sheet.text(
        8, (bottom + GRID_FOOT + top) / 2, y.heading, align=0.5, room=top - bottom - GRID_FOOT, upright=True
    )
    return panels[0]


def _draw_data(
    panel: Panel, analysis: Analysis, points: MarkedPoints, shown: Contents, only: SeriesGroup | None
) -> None:
    _draw_bands(panel, analysis, points.x[points.used])
    for group in [only] if only else shown.groups:
        if analysis.shows_means:
            _draw_mean(panel, analysis, group)
        else:
            _draw_curves(
                panel, analysis, group, plain=bool(only) or len(shown.groups) == 1 or points.contents.grid
            )
    if shown.errors == "drawn":
        panel.line(_error_bars(analysis, only), GREY, 0.6)
    points.draw(panel, points.x, points.y, only, faint=analysis.shows_means)
    if len(points.x) > 400 and len(analysis.traces) == 1:
        panel.line(analysis.traces[0].curve, CONFIDENCE, 0.8)  # so many points hide the line under them
    points.annotate(panel, only)
    panel.sheet.markers(panel.place(*_predicted(analysis, only).T), ACCENT, 5, "D", hollow=True)
    panel.frame()


def _draw_tags(panel: Panel, analysis: Analysis, shown: Contents) -> None:
    """In the margin, each with its group's marker and a thread to the end of its curve."""
    curves = {s: trace.curve for s, trace in enumerate(analysis.traces) if shown.tags and len(trace.curve)}
    if not curves:
        return
    box, ends = panel.box, np.array([curve[curve[:, 0].argmax()] for curve in curves.values()])
    ends = np.clip(panel.place(ends[:, 0], ends[:, 1]), box.min, box.max)
    places = np.column_stack([np.full(len(ends), box.x1 + 10), spread_out(ends[:, 1], box.y0, box.y1 - 2)])
    panel.sheet.line(joined(list(np.stack([ends, places], axis=1))), RULE, 0.4)
    for group in shown.groups:
        panel.sheet.markers(places[np.isin(list(curves), group.series)], group.colour, 3.2, group.shape)
    for s, (across, up) in zip(curves, places.tolist(), strict=True):
        panel.sheet.text(across + 4, up - 2.6, shown.tags[s], size=TICK_SIZE)


def _predicted(analysis: Analysis, only: SeriesGroup | None) -> np.ndarray:
    own = [analysis.series[s] for s in only.series] if only else analysis.series
    names = {"", *(one.name for one in own), *(one.condition for one in own)}
    reached = [p for p in analysis.predictions if p.value is not None and (not only or p.series in names)]
    return np.array([(p.at, p.value) if p.given == "x" else (p.value, p.at) for p in reached]).reshape(-1, 2)


def _scales(
    analysis: Analysis, points: MarkedPoints, shown: Contents, x_bins: int, y_bins: int
) -> tuple[Scale, Scale]:
    """Makes room for the bands, but not so much that wide ones would squeeze the points."""
    wild = points.wild()
    bars = [_error_bars(analysis, None)] if shown.errors == "drawn" and not wild.any() else []
    extent = np.vstack([np.column_stack([points.x, points.y])[~wild], *bars, _predicted(analysis, None)])
    low, high = np.nanmin(extent, axis=0), np.nanmax(extent, axis=0)
    bands = np.vstack([trace.prediction_band.reshape(-1, 2) for trace in analysis.traces])
    across, up = np.vstack([extent, np.clip(bands, low - (high - low) / 6, high + (high - low) / 6)]).T
    x, y = analysis.data.x, analysis.data.y
    return scale_for(across, label_of(x), x.unit, x_bins), scale_for(up, label_of(y), y.unit, y_bins)


def _draw_bands(panel: Panel, analysis: Analysis, measured: np.ndarray) -> None:
    x, y = panel.x, panel.y
    if len(measured) and any(prediction.kind == "extrapolation" for prediction in analysis.predictions):
        for inner, outer in ((measured.min(), x.low), (measured.max(), x.high)):
            panel.area([(inner, y.low), (outer, y.low), (outer, y.high), (inner, y.high)], BEYOND)
    for trace in analysis.traces:
        panel.area(trace.prediction_band, PREDICTION)
        panel.area(trace.confidence_band, CONFIDENCE)


def _draw_curves(panel: Panel, analysis: Analysis, group: SeriesGroup, plain: bool) -> None:
    count = len(group.series) if plain else len(analysis.traces)
    colour, width = (CROWD, 0.25) if count > 18 else (ACCENT, 0.7 if count > 1 else 1.1)
    curves = joined([analysis.traces[s].curve for s in group.series])
    panel.line(curves, colour if plain else group.colour, width)


def _draw_mean(panel: Panel, analysis: Analysis, group: SeriesGroup) -> None:
    """With its standard error. Samples at slightly different times are taken in turn."""
    pairs = [(analysis.data.series[s], analysis.traces[s].used) for s in group.series]
    members = [(one.x[used], one.y[used]) for one, used in pairs]
    x, y = (np.concatenate(each) for each in zip(*members, strict=True))
    shared = len(np.unique(x)) <= 2 * max(len(times) for times, _ in members)
    places = x if shared else np.concatenate([np.argsort(np.argsort(times)) for times, _ in members])
    x, mean, square = (mean_by_x(places, values)[1] for values in (x, y, y**2))
    error = np.sqrt(np.maximum(square - mean**2, 0) / (np.unique(places, return_counts=True)[1] - 1))
    panel.line(np.column_stack([x, mean]), group.colour, 1.1)
    bars = joined([[(at, m - e), (at, m + e)] for at, m, e in zip(x, mean, error, strict=True)])
    panel.line(bars, group.colour, 0.9)
    panel.sheet.markers(panel.place(x, mean), group.colour, 3.4 if panel.small else 4.6, group.shape)


def _error_bars(analysis: Analysis, only: SeriesGroup | None) -> np.ndarray:
    bars = []
    for series in [analysis.data.series[s] for s in only.series] if only else analysis.data.series:
        centres = np.column_stack([series.x, series.y])
        for errors, direction in ((series.x_error, (1, 0)), (series.y_error, (0, 1))):
            if errors is not None:
                reach = np.outer(errors, direction)
                bars += list(np.stack([centres - reach, centres + reach], axis=1))
    return joined(bars)


def _legend(groups: list[SeriesGroup]) -> list[tuple[SeriesGroup | None, float, int, str]]:
    """Each line of text with its place, in rows above the plot. A name's first line has its marker."""
    entries: list[tuple[SeriesGroup | None, float, int, str]] = []
    across, row = float(WIDTH), -1
    for group in groups:
        for at, line in enumerate(typeface.wrapped(group.label, (WIDTH - 14) / LABEL_SIZE)):
            # Text in another font has no known width, so it has a row to itself.
            length = typeface.width(line) * LABEL_SIZE + 20 if typeface.covers(line) else WIDTH
            if at or across + length > WIDTH + 14:
                across, row = 6, row + 1
            entries.append((None if at else group, across, row, line))
            across += length
    return entries
