"""Every number that counts as right: each sound way, over each set of points and of series."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from labreport import units
from labreport.analysis import Analysis
from labreport.answers.curves import by_curves
from labreport.answers.lines import by_lines
from labreport.answers.points import Sample, Value, line, mean_and_error, merged, point_sets
from labreport.answers.quantities import SLOPE, STRAIGHT, in_unit, names
from labreport.fit.estimate import t_quantile
from labreport.fit.measures import mean_by_x
from labreport.ingest.cells.answer import meaning

MOST_ALONE = 5  # among more series, one would match almost any answer by chance
MOST_REFITTED = 12  # series. Nobody straightens more curves than this by hand
DIFFERENCE = "difference"
# How far an answer may be from a value, in standard errors: from the result; from another way's value,
# which allows for rounded columns and π = 3.14.
AGREES, WORKED = 1.0, 0.5
# A flagged point or a poorer way widens the error. It counts up to this many times the result's.
WIDENED = 2.0


class Method(NamedTuple):
    """One right way to get an answer from the data."""

    quantity: str
    name: str  # the subject of "... gives 1.49 m/s"
    value: float
    error: float
    unit: str
    scope: str = ""  # a condition, or DIFFERENCE
    reach: float = 0.0  # how far an answer may be from the value, beyond its own rounding
    spreads: tuple[float, ...] = ()  # what else is a fair ±


def conditions(analysis: Analysis) -> dict[str, list[int]]:
    """The series that may be averaged together."""
    groups: dict[str, list[int]] = {each.name: [] for each in analysis.conditions}
    for s, series in enumerate(analysis.series):
        groups.setdefault(series.condition, []).append(s)
    groups = {name: members for name, members in groups.items() if members}
    return groups if len(groups.keys() - {""}) > 1 else {"": list(range(len(analysis.series)))}


def sound_methods(analysis: Analysis) -> list[Method]:
    """Of each quantity, the one to show as the result comes first."""
    known, headline = names(analysis), analysis.headline
    molar_mass = analysis.data.declaration.molar_mass

    def named(values: Iterable[Value]) -> list[Value]:
        found = [one._replace(quantity=known.get(meaning(one.quantity), one.quantity)) for one in values]
        return [
            in_unit(one, headline.unit, molar_mass) if one.quantity == known["result"] else one
            for one in found
            if np.isfinite(one.value)
        ]

    def worked(sample: Sample) -> list[Value]:
        curved = analysis.model not in STRAIGHT
        refit = curved and bool(analysis.expression) and len(analysis.series) <= MOST_REFITTED
        # A curve's own "slope" is no straight line's.
        lines = not curved or all(p.name != SLOPE for p in analysis.series[0].parameters)
        return [
            *named(by_curves(sample, analysis) if refit else ()),
            *named(by_lines(sample, analysis) if lines else ()),
        ]

    each = {s: named(_reported(analysis, s)) for s in range(len(analysis.series))}
    reported = [*_headline(analysis, known["result"]), *_combined(each, {}, "", analysis)]
    sets = point_sets(analysis)
    others = [one for words, own in sets.items() for one in over_series(worked, own, words, analysis)]
    return _with_reach(reported, others, doubted=next(iter(sets)) != "")


def over_series(
    work: Callable[[Sample], list[Value]], samples: list[Sample], words: str, analysis: Analysis
) -> Iterator[Method]:
    """What `work` gives for the series of each condition: averaged, merged, or alone."""
    together = {}
    for condition, members in conditions(analysis).items():
        if own := [sample for sample in samples if sample.series in members]:
            together[condition] = [
                one._replace(way=one.way + how) for how, sample in merged(own).items() for one in work(sample)
            ]
    yield from _combined({sample.series: work(sample) for sample in samples}, together, words, analysis)


def _reported(analysis: Analysis, s: int) -> Iterator[Value]:
    series = analysis.series[s]
    own = series.headline
    yield Value("result", "the fit", *_numbers(own.value, own.uncertainty), own.unit)
    free = [p for p in series.parameters + series.derived if not p.fixed]
    kinds = Counter(meaning(p.name) for p in free)
    for p in free:
        way = "the fit" if kinds[meaning(p.name)] == 1 else f"the fit’s {p.name}"
        yield Value(p.name, way, *_numbers(p.value, p.uncertainty), p.unit)
    kinds = Counter(meaning(p.name) for p in series.measures)
    for p in series.measures:
        way = f"reading {'it' if kinds[meaning(p.name)] == 1 else f'the {p.name}'} off the samples"
        yield Value(p.name, way, *_numbers(p.value, None), p.unit)
    if analysis.model == "response" and series.measures:
        yield from _to_the_peak(analysis, s)


def _to_the_peak(analysis: Analysis, s: int) -> Iterator[Value]:
    """The rate of rise, from the samples up to the highest."""
    data, used = analysis.data, analysis.traces[s].used
    t, level = mean_by_x(data.series[s].x[used], data.series[s].y[used])
    top, unit = int(level.argmax()), units.per(data.y.unit, data.x.unit)
    slope, error, _ = line(t[: top + 1], level[: top + 1])
    yield Value(
        "result",
        "the increase over the time to the peak",
        (level[top] - level[0]) / (t[top] - t[0]),
        np.nan,
        unit,
    )
    yield Value("result", "a line through the samples up to the peak", slope, error, unit)


def _numbers(value: float | None, error: float | None) -> tuple[float, float]:
    return np.nan if value is None else value, np.nan if error is None else error


def _headline(analysis: Analysis, quantity: str) -> Iterator[Method]:
    own, groups = analysis.headline, conditions(analysis)
    scope = DIFFERENCE if own.quantity.startswith(DIFFERENCE) else next(iter(groups))
    low, high = _numbers(own.ci_low, own.ci_high)
    if own.value is not None:
        value, error = _numbers(own.value, own.uncertainty)
        yield Method(quantity, "the fit", value, error, own.unit, scope, AGREES, ((high - low) / 2,))


def _combined(
    each: dict[int, list[Value]], together: dict[str, list[Value]], words: str, analysis: Analysis
) -> Iterator[Method]:
    """`reach` is here in standard errors."""

    def method(values: list[Value], name: str, scope: str, reach: float, points: int) -> Method:
        first = values[0]
        value, between = mean_and_error(np.array([one.value for one in values]))
        within = np.sqrt(sum(one.error**2 for one in values)) / len(values)
        error = np.fmax(between, within)
        half = t_quantile(analysis.confidence, max(len(values) - 1 or points - 2, 1)) * error
        spreads = (half, between, within, between * np.sqrt(len(values)))
        name = first.way + name + words + first.step
        name = name.replace(",,", ",") + "," * ("," in name and not name.endswith(","))
        return Method(
            first.quantity, name, value, error, first.unit, scope, reach * (not first.step), spreads
        )

    wholes: dict[str, dict[tuple[str, ...], Method]] = {}
    for condition, members in conditions(analysis).items():
        ways: dict[tuple[str, ...], dict[int, Value]] = {}
        for s, values in (*((s, each.get(s, [])) for s in members), (-1, together.get(condition, []))):
            for one in values:
                ways.setdefault((one.quantity, one.way, one.step), {}).setdefault(s, one)
        n, wholes[condition] = sum(analysis.series[s].n for s in members), {}
        under = f" for {condition}" if condition else ""
        for key, own in ways.items():
            name = f", averaged over each {analysis.data.declaration.series}" * (len(own) > 1) + under
            wholes[condition][key] = method(list(own.values()), name, condition, WORKED, n)
        yield from wholes[condition].values()
    for (first, before), (second, after) in combinations(wholes.items(), 2):
        for key in (key for key in before if key in after):
            yield _difference(before[key], after[key], first)
            yield _difference(after[key], before[key], second)
    for s, values in each.items() if 1 < len(analysis.series) <= MOST_ALONE else ():
        series = analysis.series[s]
        alone = f" of {series.name} alone"
        yield from (method([one], alone, series.condition, 0, series.n) for one in values)


def _difference(before: Method, after: Method, condition: str) -> Method:
    return after._replace(
        name=f"{after.name} less that for {condition}",
        value=after.value - before.value,
        error=np.hypot(after.error, before.error),
        scope=DIFFERENCE,
        spreads=(),
    )


def _with_reach(reported: list[Method], others: list[Method], doubted: bool) -> list[Method]:
    """The first for each quantity is its result. While a flagged point is in the fit, that is one without."""
    results: dict[tuple[str, str, str], Method] = {}
    found = []
    for own, method in sorted(
        [(True, one) for one in reported] + [(False, one) for one in others], key=lambda it: it[0] == doubted
    ):
        result = results.setdefault((method.quantity, method.scope, method.unit), method)
        reach = AGREES if method is result or (own and method.reach) else method.reach
        error = np.fmin(method.error, result.error * WIDENED)
        found.append(method._replace(reach=np.nan_to_num(reach * error)))
    # With several conditions, the headline is one of many results, and is the one to show.
    return sorted(found, key=lambda method: method.scope != reported[0].scope) if reported else found
