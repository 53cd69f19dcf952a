"""Each compared parameter by condition: a point for each subject, and a bar at their mean."""

import numpy as np

from labreport.analysis import Analysis
from labreport.figures.panel import Panel, joined
from labreport.figures.points import STYLES, SeriesGroup
from labreport.figures.scale import Scale, scale_for
from labreport.figures.svg import INK, WIDTH, Sheet

ROW_HEIGHT, MOST_PANELS = 92, 4


def compared(analysis: Analysis) -> dict[str, str]:
    """The parameters to plot, with their units."""
    units = {comparison.parameter: comparison.unit for comparison in analysis.comparisons}
    return dict(list(units.items())[:MOST_PANELS])


def conditions_height(panels: int) -> int:
    return ROW_HEIGHT * ((panels + 1) // 2)


def draw_conditions(sheet: Sheet, analysis: Analysis, groups: list[SeriesGroup]) -> None:
    parameters = compared(analysis)
    conditions = list(dict.fromkeys(series.condition for series in analysis.series))
    styles = {group.name: (group.colour, group.shape) for group in groups}
    position = np.array([conditions.index(series.condition) for series in analysis.series])
    x = Scale(-0.6, len(conditions) - 0.4, list(range(len(conditions))), conditions, "")
    # The golden ratio spreads the points sideways evenly, and the same way each time.
    spread = ((np.arange(len(position)) * 0.618 + 0.5) % 1 - 0.5) * 0.36 * (len(position) > len(conditions))
    fitted = [{p.name: p.value for p in (*s.derived, *s.parameters, *s.measures)} for s in analysis.series]
    for i, (name, unit) in enumerate(parameters.items()):
        values = np.array([by_name.get(name) for by_name in fitted], float)
        left, top = i % 2 * (WIDTH / 2 + 4), conditions_height(len(parameters)) - i // 2 * ROW_HEIGHT - 4
        right = left + WIDTH / 2 - 4 if len(parameters) > 1 else WIDTH
        panel = Panel(
            sheet, left, top - ROW_HEIGHT - 6, right, top, x, scale_for(values, name, unit, 4), small=True
        )
        means = []
        for at, condition in enumerate(conditions):
            members = (position == at) & np.isfinite(values)
            colour, shape = styles.get(condition, STYLES[0])
            sheet.markers(panel.place(position + spread, values)[members], colour, 3.4, shape)
            if members.any():
                means.append(panel.place([at - 0.3, at + 0.3], [values[members].mean()] * 2))
        sheet.line(joined(means), INK, 1)
        panel.frame("abcd"[i])
