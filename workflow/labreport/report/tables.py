"""The report's tables, as rows of finished text."""

from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest

import numpy as np
from msgspec import Struct

from labreport.analysis import Analysis
from labreport.dataset import cell_name
from labreport.experiments.schema import Experiment
from labreport.report.text import percent
from labreport.result import Headline, Parameter, Result
from labreport.rounding import (
    MISSING,
    count,
    exponent,
    fixed,
    interval,
    matched,
    measurement,
    number,
    probability,
)
from labreport.tidy import heading
from labreport.units import per
from labreport.wording import sentence

MOST_DATA_ROWS, MOST_SERIES_ROWS, MOST_OTHER_ROWS = 30, 200, 40


class Table(Struct, frozen=True):
    header: list[str]
    align: str  # "l" or "r" for each column
    rows: list[list[str]]
    note: str = ""


def example(experiment: Experiment) -> Table:
    """A table that would be read as this experiment."""
    names = experiment.ways()[0].columns
    rows = zip_longest(*(map(number, experiment.columns[name].example) for name in names), fillvalue="…")
    header = [heading(experiment.label(name), experiment.unit(name)) for name in names]
    return Table(header, "r" * len(names), [list(row) for row in rows] or [["…"] * len(names)])


def _cut(header: list[str], align: str, rows: Iterable[list[str]], total: int, most: int) -> Table:
    note = f"The first {most} of {total:,} rows. All are in result.json." if total > most else ""
    return Table(header, align, list(islice(rows, most)), note)


def parameters(result: Result) -> Table:
    (series,) = result.series
    rows = [
        [
            heading(p.name, p.unit),
            measurement(p.value, p.uncertainty),
            "fixed" if p.fixed else interval(p.ci_low, p.ci_high, p.uncertainty),
        ]
        for p in (*series.parameters, *series.derived)
    ]
    head = series.headline
    widened = any(
        p.value == head.value and (head.uncertainty or 0) > 1.01 * (p.uncertainty or 0)
        for p in series.parameters
    )
    note = "These ± are plain least squares’. The result and the intervals are wider: see Method." * widened
    return Table(["Parameter", "Value", f"{percent(result.confidence)} interval"], "lrr", rows, note)


def each_series(result: Analysis) -> Table:
    """A row for each series: its own headline, and the textbook slope or the curve's other parameters."""
    first, conditions = result.series[0], any(series.condition for series in result.series)
    name = result.data.declaration.series.capitalize()
    line = result.model == "line"
    others = [i for i, p in enumerate(first.parameters) if p.value != first.headline.value and not p.fixed]
    others = [0] if line else others[:3]
    shown = result.series[:MOST_SERIES_ROWS]
    estimates: list[tuple[str, Sequence[Headline | Parameter]]] = [
        (heading(first.headline.symbol, first.headline.unit), [series.headline for series in shown]),
        *(
            (heading(first.parameters[i].name, first.parameters[i].unit), [s.parameters[i] for s in shown])
            for i in others
        ),
    ]
    labels = [(name, [s.name for s in shown]), *[("Condition", [s.condition for s in shown])] * conditions]
    columns = [*labels, ("N", [str(series.n) for series in shown])]
    columns += [(title, _aligned([(e.value, e.uncertainty) for e in each])) for title, each in estimates]
    if line:
        columns.append(("Textbook slope", _aligned([(s.textbook.slope, s.textbook.slope_se) for s in shown])))
    columns.append(("R²", [_r_squared(series.goodness.r_squared) for series in shown]))
    rows = (list(row) for row in zip(*(values for _, values in columns), strict=True))
    align = "l" * len(labels) + "r" * (len(columns) - len(labels))
    return _cut([title for title, _ in columns], align, rows, len(result.series), MOST_SERIES_ROWS)


def _aligned(pairs: list[tuple[float | None, float | None]]) -> list[str]:
    """Values with their uncertainties, all to the decimal place that suits the typical one."""
    errors = sorted(error for _, error in pairs if error)
    typical = errors[len(errors) // 2] if errors else 0
    if not 1e-5 < typical < 1e3:
        return [measurement(*pair) for pair in pairs]
    decimals = 1 - exponent(typical, 2)
    return [
        f"{fixed(value, decimals)} ± {fixed(error, decimals)}"
        if value is not None and error and error > typical / 5
        else measurement(value, error)
        for value, error in pairs
    ]


def stretches(analysis: Analysis) -> Table:
    data, several = analysis.data, len(analysis.series) > 1
    rows = [
        [
            *[each.series] * several,
            number(each.start),
            number(each.end),
            measurement(each.velocity.value, each.velocity.uncertainty),
            "steady" if each.acceleration is None else number(each.acceleration, 3),
            "the result" * each.used,
        ]
        for each in analysis.stretches
    ]
    x, y = data.x.unit, data.y.unit
    header = [
        heading("From", x),
        heading("To", x),
        heading("Mean velocity", per(y, x)),
        heading("Acceleration", per(y, x, 2)),
    ]
    return Table(
        [*[sentence(data.declaration.series)] * several, *header, "Gives"], "l" * several + "rrrrl", rows
    )


def measures(analysis: Analysis) -> Table:
    """Of a response: for one subject a row each, and for several a row for each subject."""
    every = [one for one in analysis.series if one.measures and analysis.model == "response"]
    known = [
        at
        for at in range(len(every[0].measures) if every else 0)
        if any(one.measures[at].value is not None for one in every)
    ]

    def shown(p: Parameter) -> str:
        return (
            ("no", "yes")[int(p.value)]
            if p.name == "responder" and p.value is not None
            else number(p.value, 3)
        )

    if len(every) < 2:
        return Table(
            ["Measure", "Value"],
            "lr",
            [
                [heading(sentence(p.name), p.unit), shown(p)]
                for one in every
                for at in known
                for p in [one.measures[at]]
            ],
        )
    header = [
        sentence(analysis.data.declaration.series),
        *(sentence(every[0].measures[at].name) for at in known),
    ]
    rows = [[one.name, *(shown(one.measures[at]) for at in known)] for one in every[:MOST_SERIES_ROWS]]
    data = analysis.data
    note = f"In {data.y.unit} and {data.x.unit}. Every {data.declaration.series} is in series.csv."
    return Table(header, "l" + "r" * len(known), rows, note)


def checks(result: Result) -> Table:
    return Table(
        ["Check", "Statistic", "Outcome"], "lll", [[c.name, c.statistic, c.outcome] for c in result.checks]
    )


def rivals(result: Result) -> Table:
    # What an exact fit leaves is round-off.
    errors = [0.0 if rival.r_squared == 1 else rival.mse for rival in result.rivals]
    least = min(filter(None, errors), default=0)
    plain = 1e-6 < least <= max(filter(None, errors), default=0) < 1e6
    rows = [
        [
            rival.model + " (used)" * rival.chosen,
            fixed(mse, max(0, 2 - exponent(least, 3))) if plain and mse is not None else number(mse, 3),
            _r_squared(rival.r_squared),
            MISSING if rival.aicc is None else fixed(rival.aicc, 1),
        ]
        for rival, mse in zip(result.rivals, errors, strict=True)
    ]
    return Table(["Model", "MSE", "R²", "AICc"], "lrrr", rows)


def predictions(analysis: Analysis) -> Table:
    level, named = percent(analysis.confidence), any(p.series for p in analysis.predictions)
    rows = []
    for p in analysis.predictions[:MOST_OTHER_ROWS]:
        given, found = (analysis.data.x, analysis.data.y)[:: 1 if p.given == "x" else -1]
        answer = f"{found.symbol} = {measurement(p.value, p.uncertainty, found.unit)}"
        rows.append(
            [
                *[p.series] * named,
                f"{given.symbol} = {measurement(p.at, None, given.unit)}",
                "never reached" if p.value is None else answer,
                interval(p.ci_low, p.ci_high, p.uncertainty),
                interval(p.pi_low, p.pi_high, p.uncertainty),
                p.kind,
            ]
        )
    header = [*["Of"] * named, "At", "Prediction", f"{level} confidence", f"{level} prediction", "Kind"]
    return _cut(header, "l" * named + "llrrl", rows, len(analysis.predictions), MOST_OTHER_ROWS)


def comparisons(result: Result) -> Table:
    rows = (
        [
            heading(c.parameter, c.unit),
            f"{c.second} − {c.first}",
            measurement(c.difference, c.uncertainty),
            interval(c.ci_low, c.ci_high, c.uncertainty),
            probability(c.p_value),
        ]
        for c in result.comparisons
    )
    header = ["Parameter", "Conditions", "Difference", f"{percent(result.confidence)} interval", "p"]
    return _cut(header, "llrrr", rows, len(result.comparisons), MOST_OTHER_ROWS)


def data(analysis: Analysis) -> Table:
    """The points with their fitted values. A long table keeps the flagged and excluded ones first."""
    dataset, traces = analysis.data, analysis.traces
    flagged = dict.fromkeys(
        point for finding in analysis.findings for point in finding.points[:MOST_DATA_ROWS]
    )
    excluded = [(s, i) for s, trace in enumerate(traces) for i in islice(trace.reasons, MOST_DATA_ROWS // 2)]
    every = ((s, i) for s, series in enumerate(dataset.series) for i in range(len(series.x)))
    wanted = dict.fromkeys([*flagged, *excluded[: MOST_DATA_ROWS // 2], *islice(every, MOST_DATA_ROWS)])
    shown = sorted(islice(wanted, MOST_DATA_ROWS))

    def column(records: Sequence[object], name: str) -> list[float]:
        return [float(getattr(records[s], name)[i]) for s, i in shown]

    noisy = dataset.x if analysis.noisy == "x" else dataset.y
    cells = [getattr(dataset.series[s], f"{analysis.noisy}_cells")[i] for s, i in shown]
    residuals = column(traces, "residual")
    typical = float(np.median([abs(r) for r in residuals if np.isfinite(r)] or [0]))
    columns = {"Cell": [cell_name(*cell) for cell in cells]}
    if len(dataset.series) > 1:
        columns[dataset.declaration.series.capitalize()] = [dataset.series[s].name for s, _ in shown]
    labels = len(columns)
    own = [
        (
            heading(axis.label, axis.unit),
            _as_written([float(dataset.series[s].readings[name].values[i]) for s, i in shown]),
        )
        for name, axis in dataset.readings_apart.items()
    ]
    numbers = [
        *own,
        (heading(dataset.x.label, dataset.x.unit), _as_written(column(dataset.series, "x"))),
        (heading(dataset.y.label, dataset.y.unit), _as_written(column(dataset.series, "y"))),
        (heading("Fitted", noisy.unit), _to_the_scatter(column(traces, "fitted"), typical)),
        (heading("Residual", noisy.unit), _to_the_scatter(residuals, typical)),
    ]
    notes = [
        f"out: {traces[s].reasons[i]}" if i in traces[s].reasons else "flagged" * ((s, i) in flagged)
        for s, i in shown
    ]
    named = [*columns.items(), *numbers, *[("Note", notes)] * any(notes)]
    total = sum(len(series.x) for series in dataset.series)
    note = (
        f"Cut to {len(shown)} of {count(total, 'point')}. All are in data.csv." if total > len(shown) else ""
    )
    rows = [list(row) for row in zip(*(values for _, values in named), strict=True)]
    return Table(
        [name for name, _ in named], "l" * labels + "r" * len(numbers) + "l" * any(notes), rows, note
    )


def _r_squared(value: float | None) -> str:
    return MISSING if value is None else fixed(value, 4)


def _as_written(values: list[float]) -> list[str]:
    """With one number of decimals: as many as the file gave, up to five digits of the values' range."""
    size = max(map(abs, values))
    if size and not 1e-4 < size < 1e13:
        return [number(value, 6) for value in values]
    most = max(0, 5 - exponent(max(values) - min(values) or size))
    decimals = next(
        (d for d in range(most) if all(abs(round(v, d) - v) < 10.0 ** -(most + 1) for v in values)), most
    )
    return [fixed(value, decimals) for value in values]


def _to_the_scatter(values: list[float], scatter: float) -> list[str]:
    """To the second digit of a typical residual."""
    if not 1e-6 < scatter < 1e6:
        return [
            matched(value, scatter) if 1e-12 * abs(value) < scatter else number(value, 6) for value in values
        ]
    decimals = max(0, 1 - exponent(scatter, 2))
    return [fixed(value, decimals) if np.isfinite(value) else MISSING for value in values]
