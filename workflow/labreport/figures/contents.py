"""What the first figure holds. The drawing, its caption and the tables' keys all go by this."""

from typing import NamedTuple

import numpy as np

from labreport import typeface
from labreport.analysis import Analysis
from labreport.dataset import Axis
from labreport.figures.svg import ACCENT, INK, TICK_SIZE, WIDTH

# Shapes and lightness tell the groups apart without colour. More groups than styles get a panel each.
STYLES = ((INK, "o"), (ACCENT, "s"), ("#8c8c8c", "^"), ("#74a3d4", "D"), ("#4d4d4d", "v"), ("#123457", "P"))
MOST_PANELS, MOST_TAGS, MOST_BELOW, MOST_ERROR_BARS = 30, 18, 4, 200
LONGEST_TAG, LONGEST_LABEL = 5.5, 9  # ems
VISIBLE = 0.012  # of the data's range: a shorter error bar is hidden by its point
NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")


class SeriesGroup(NamedTuple):
    label: str
    series: list[int]
    colour: str
    shape: str


class Contents(NamedTuple):
    groups: list[SeriesGroup]  # the conditions, or else the series
    grid: bool  # each group has its own panel
    tags: list[str]  # at the end of each series' curve, where a group has several
    numbered: bool  # a series goes by its row of the table, since its name cannot be shown
    numerals: dict[str, str]  # which the conditions go by, likewise
    errors: str  # "drawn", "too small" or "too many", if any are stated
    residuals: bool
    logarithmic: bool
    compared: dict[str, str]  # the parameters that are plotted by condition, with their units
    unpaired: bool  # a paired comparison leaves out a subject


def contents(analysis: Analysis) -> Contents:
    logarithmic = analysis.model in ("exponential", "power") and any(len(t.curve) for t in analysis.traces)
    units = {comparison.parameter: comparison.unit for comparison in analysis.comparisons}
    compared = dict(list(units.items())[: MOST_BELOW - logarithmic])
    numerals = _numerals(analysis, len(compared) + logarithmic)
    names = [one.name for one in analysis.series]
    numbered = any(map(typeface.is_shaped, names))
    groups = _groups(analysis, numerals, numbered)
    grid, tags = len(groups) > len(STYLES), []
    if len(groups) < len(names) <= MOST_TAGS and not grid and not analysis.shows_means:
        tags = [one.name.removesuffix(f" ({one.condition})") for one in analysis.series]
        numbered = numbered or max(map(typeface.width, tags)) > LONGEST_TAG
        tags = [str(s + 1) for s in range(len(tags))] if numbered else tags
    return Contents(
        groups=groups,
        grid=grid,
        tags=tags,
        numbered=numbered,
        numerals=numerals,
        errors=_errors(analysis),
        residuals=any(np.isfinite(trace.standardized).any() for trace in analysis.traces),
        logarithmic=logarithmic,
        compared=compared,
        unpaired=any(row.is_paired for row in analysis.comparisons) and _has_unpaired(analysis),
    )


def label_of(axis: Axis, brief: bool = False) -> str:
    """Its symbol stands for a label that a figure cannot set, or a small panel cannot hold."""
    too_long = brief and typeface.width(axis.label) > LONGEST_LABEL
    return axis.symbol if too_long or typeface.is_shaped(axis.label) else axis.label


def _has_unpaired(analysis: Analysis) -> bool:
    taken = {(one.subject, one.condition) for one in analysis.data.series}
    return len(taken) < len(analysis.conditions) * len({subject for subject, _ in taken})


def _numerals(analysis: Analysis, panels: int) -> dict[str, str]:
    names = [each.name for each in analysis.conditions]
    room = (WIDTH / min(panels or 1, 2) - 40) / (len(names) + 0.2) / TICK_SIZE - 0.4
    cramped = analysis.comparisons and any(typeface.width(name) > room for name in names)
    if not cramped and not any(map(typeface.is_shaped, names)):
        return {}
    return {
        name: NUMERALS[at] if len(names) <= len(NUMERALS) else f"#{at + 1}" for at, name in enumerate(names)
    }


def _groups(analysis: Analysis, numerals: dict[str, str], numbered: bool) -> list[SeriesGroup]:
    series = analysis.series
    if analysis.conditions:
        names = dict.fromkeys([*(each.name for each in analysis.conditions), *(s.condition for s in series)])
        found = [
            (
                _keyed(numerals.get(name, ""), name),
                [s for s, one in enumerate(series) if one.condition == name],
            )
            for name in names
        ]
    else:
        found = [(_keyed(str(s + 1) * numbered, one.name), [s]) for s, one in enumerate(series)]
    if not 1 < len(found) <= MOST_PANELS or (analysis.shows_means and not analysis.conditions):
        found = [("", list(range(len(series))))]
    styles = STYLES if len(found) <= len(STYLES) else STYLES[:1] * len(found)
    return [SeriesGroup(*group, *style) for group, style in zip(found, styles, strict=False)]


def _keyed(key: str, name: str) -> str:
    return key if typeface.is_shaped(name) else f"{key}: {name}" if key else name


def _errors(analysis: Analysis) -> str:
    every, shares = analysis.data.series, []
    for key in "xy":
        stated = [errors for one in every if (errors := getattr(one, f"{key}_error")) is not None]
        if stated:
            span = np.ptp(np.concatenate([getattr(one, key) for one in every]))
            shares.append(np.nan_to_num(np.concatenate(stated)).max(initial=0) >= VISIBLE * span)
    if not shares:
        return ""
    return (
        "too many"
        if sum(len(one.x) for one in every) > MOST_ERROR_BARS
        else "drawn"
        if any(shares)
        else "too small"
    )
