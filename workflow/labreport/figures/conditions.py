"""A compared parameter by condition: a point for each subject, and bars at the means that were subtracted."""

from itertools import pairwise
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from labreport.analysis import Analysis
from labreport.figures.contents import Contents
from labreport.figures.panel import Panel, Rectangle, joined
from labreport.figures.scale import Scale, scale_for
from labreport.figures.svg import INK, RULE, Sheet
from labreport.models.model import Quantity
from labreport.result import Comparison
from labreport.rounding import number

BAR = 0.3  # its reach to either side, of the step between conditions


def _values(analysis: Analysis, name: str) -> list[dict[str | int, float]]:
    """For each condition, each subject's value. Angles are moved by whole turns to lie together."""
    known = [
        (one.condition, read.subject or s, value)
        for s, (one, read) in enumerate(zip(analysis.series, analysis.data.series, strict=True))
        if (value := {p.name: p.value for p in (*one.derived, *one.parameters, *one.measures)}.get(name))
        is not None
    ]
    together = Quantity(name, name, cycle=analysis.cycles.get(name, 0)).aligned([row[2] for row in known])
    runs: dict[str, dict[str | int, list[float]]] = {each.name: {} for each in analysis.conditions}
    for (condition, subject, _), value in zip(known, together, strict=True):
        runs.get(condition, {}).setdefault(subject, []).append(value)
    return [{subject: fmean(own) for subject, own in each.items()} for each in runs.values()]


def _means(row: Comparison, first: dict[str | int, float], cycle: float) -> tuple[float, float]:
    start, end = row.first_mean or 0.0, row.second_mean or 0.0
    turns = cycle * round((fmean(first.values()) - start) / cycle) if cycle else 0
    return start + turns, end + turns


def _scale(values: list[float], name: str, unit: str, cycle: float) -> Scale:
    scale = scale_for(np.array(values), name, unit, 4)
    if cycle and cycle == round(cycle):  # such angles are given within one turn from zero
        return replace(scale, labels=[number(round(tick, 9) % cycle, 6) for tick in scale.ticks])
    return scale


def draw_compared(
    sheet: Sheet, area: Rectangle, letter: str, name: str, analysis: Analysis, shown: Contents
) -> None:
    names, cycle = [each.name for each in analysis.conditions], analysis.cycles.get(name, 0)
    values = _values(analysis, name)
    rows = {(row.first, row.second): row for row in analysis.comparisons if row.parameter == name}
    # The golden ratio spreads the subjects sideways evenly, and the same way each time.
    subjects = dict.fromkeys(subject for each in values for subject in each)
    crowded = any(len(each) > 1 for each in values)
    aside = {subject: ((i * 0.618 + 0.5) % 1 - 0.5) * 0.36 * crowded for i, subject in enumerate(subjects)}
    bars, joins, unpaired = [], [], set()
    for at, pair in enumerate(pairwise(names)):
        if (row := rows.get(pair)) is None:
            continue
        first, second = values[at : at + 2]
        start, end = _means(row, first, cycle)
        # Each half of a bar is the mean that was compared with the neighbour on that side.
        bars += [[(at - BAR * (at == 0), start), (at + BAR, start)]]
        bars += [[(at + 1 - BAR, end), (at + 1 + BAR * (pair[1] == names[-1]), end)]]
        if row.is_paired:
            joins += [
                [(at + aside[s], first[s]), (at + 1 + aside[s], second[s])] for s in first if s in second
            ]
            unpaired |= first.keys() ^ second.keys()

    every = [value for each in values for value in each.values()] + [bar[0][1] for bar in bars]
    x = Scale(-0.6, len(names) - 0.4, list(range(len(names))), [shown.numerals.get(n, n) for n in names], "")
    y = _scale(every, name, shown.compared[name], cycle)
    panel = Panel(sheet, area, x, y, f"({letter}) {y.heading}")
    panel.line(joined(joins), RULE, 0.5)
    for at, each in enumerate(values):
        group = shown.groups[min(at, len(shown.groups) - 1)]
        places = panel.place([at + aside[subject] for subject in each], list(each.values()))
        alone = np.array([subject in unpaired for subject in each], bool)
        sheet.markers(places[~alone], group.colour, 3.4, group.shape)
        sheet.markers(places[alone], group.colour, 3.4, group.shape, hollow=True)
    panel.line(joined(bars), INK, 1)
    panel.frame()
