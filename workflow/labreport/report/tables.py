"""The report's tables, as rows of finished text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest

from msgspec import Struct

from labreport.analysis import Analysis
from labreport.experiments.schema import Experiment
from labreport.figures.contents import Contents
from labreport.report.text import percent
from labreport.result import Headline, Parameter, Result
from labreport.rounding import (
    MISSING,
    exponent,
    fixed,
    interval,
    measurement,
    number,
    probability,
)
from labreport.tidy import heading
from labreport.units import per, product
from labreport.wording import sentence

MOST_ROWS = 200
LONGEST_WHOLE = 12  # letters of a label that is never wrapped


class Table(Struct, frozen=True):
    header: list[str]
    align: str  # "l" or "r" for each column
    rows: list[list[str]]
    note: str = ""
    stacks: bool = True  # whether a narrow screen may set each row as a block, if there are many columns

    def cells(self) -> Iterator[list[tuple[str, str, str, bool]]]:
        """Row by row: each cell's text, side and heading, and whether it may take several lines."""
        for row in self.rows:
            yield [
                (cell, side, name, " to " in cell or (side == "l" and len(cell) > LONGEST_WHOLE))
                for cell, side, name in zip(row, self.align, self.header, strict=True)
            ]


def example(experiment: Experiment) -> Table:
    """A table that would be read as this experiment."""
    names = experiment.ways[0].columns
    rows = zip_longest(*(map(number, experiment.columns[name].example) for name in names), fillvalue="…")
    header = [heading(experiment.label(name), experiment.unit(name)) for name in names]
    return Table(header, "r" * len(names), [list(row) for row in rows] or [["…"] * len(names)], stacks=False)


def _cut(header: list[str], align: str, rows: Iterable[list[str]], total: int) -> Table:
    note = f"The first {MOST_ROWS} of {total:,} rows. All are in result.json." * (total > MOST_ROWS)
    return Table(header, align, list(islice(rows, MOST_ROWS)), note)


def conditions(analysis: Analysis, shown: Contents) -> Table:
    """Each one's own result."""
    own = analysis.series[0].headline
    rows = [
        [
            *[shown.numerals.get(each.name, "")] * bool(shown.numerals),
            each.name,
            str(each.series),
            measurement(found.value, found.uncertainty),
            interval(found.ci_low, found.ci_high, found.uncertainty),
        ]
        for each in analysis.conditions
        for found in [each.headline]
    ]
    header = [
        *["Key"] * bool(shown.numerals),
        "Condition",
        sentence(analysis.data.series_counted().partition(" ")[2]),
    ]
    header += [heading(own.symbol, own.unit), f"{percent(analysis.confidence)} interval"]
    note = (
        "These are over all subjects. The difference is over those measured under both conditions: see below."
    )
    return Table(header, "l" * (len(header) - 3) + "rrr", rows, note * (shown.unpaired and len(rows) == 2))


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

    def understate(quantities: Sequence[Parameter]) -> bool:
        return any(
            p.value == head.value and (head.uncertainty or 0) > 1.01 * (p.uncertainty or 0)
            for p in quantities
        )

    note = ""
    if understate(series.parameters):
        note = "These ± are plain least squares’. The result and the intervals are wider: see Method."
    elif understate(series.derived):
        note = "These ± are the fit’s alone. The result’s is larger: see Method."
    return Table(["Parameter", "Value", f"{percent(result.confidence)} interval"], "lrr", rows, note)


def each_series(result: Analysis, numbered: bool) -> Table:
    """A row for each series: its own headline, and the textbook slope or the curve's other parameters."""
    first, conditions = result.series[0], any(series.condition for series in result.series)
    name = result.data.declaration.series.capitalize()
    line = result.model == "line"
    others = [i for i, p in enumerate(first.parameters) if p.value != first.headline.value and not p.fixed]
    others = [0] if line else others[:3]
    shown = result.series[:MOST_ROWS]
    estimates: list[tuple[str, Sequence[Headline | Parameter]]] = [
        (heading(first.headline.symbol, first.headline.unit), [series.headline for series in shown]),
        *(
            (heading(first.parameters[i].name, first.parameters[i].unit), [s.parameters[i] for s in shown])
            for i in others
        ),
    ]
    labels = [(name, [s.name for s in shown]), *[("Condition", [s.condition for s in shown])] * conditions]
    labels = [("No.", [str(s + 1) for s in range(len(shown))])] * numbered + labels
    columns = [*labels, ("N", [str(series.n) for series in shown])]
    columns += [(title, _aligned([(e.value, e.uncertainty) for e in each])) for title, each in estimates]
    if line:
        slopes = _aligned([(s.textbook.slope, s.textbook.slope_se) for s in shown])
        columns.append((heading("Textbook slope", per(result.data.y.unit, result.data.x.unit)), slopes))
    columns.append(("R²", [_r_squared(series.goodness.r_squared) for series in shown]))
    rows = (list(row) for row in zip(*(values for _, values in columns), strict=True))
    align = "l" * len(labels) + "r" * (len(columns) - len(labels))
    return _cut([title for title, _ in columns], align, rows, len(result.series))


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
    every = [one for one in analysis.series[:MOST_ROWS] if one.measures and analysis.model == "response"]
    columns = [
        (each[0], _measured(each))
        for each in zip(*(one.measures for one in every), strict=True)
        if any(p.value is not None for p in each)
    ]
    if len(every) < 2:
        rows = [[heading(sentence(p.name), p.unit), *values] for p, values in columns]
        return Table(["Measure", "Value"], "lr", rows)
    data = analysis.data
    header = [sentence(data.declaration.series), *(sentence(p.name) for p, _ in columns)]
    rows = [[one.name, *(values[at] for _, values in columns)] for at, one in enumerate(every)]
    note = f"In {data.y.unit} and {data.x.unit}. Every {data.declaration.series} is in series.csv."
    return Table(header, "l" + "r" * len(columns), rows, note)


def _measured(each: Sequence[Parameter]) -> list[str]:
    """All to the third digit of the largest."""
    if each[0].name == "responder":
        return [MISSING if p.value is None else "yes" if p.value else "no" for p in each]
    decimals = max(0, 2 - exponent(max(abs(p.value or 0) for p in each), 3))
    return [MISSING if p.value is None else fixed(p.value, decimals) for p in each]


def checks(result: Result) -> Table:
    return Table(
        ["Check", "Statistic", "Outcome"], "lll", [[c.name, c.statistic, c.outcome] for c in result.checks]
    )


def rivals(result: Analysis) -> Table:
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
    return Table(
        ["Model", heading("MSE", product((getattr(result.data, result.noisy).unit, 2))), "R²", "AICc"],
        "lrrr",
        rows,
        stacks=False,
    )


def predictions(analysis: Analysis) -> Table:
    level, named = percent(analysis.confidence), any(p.series for p in analysis.predictions)
    rows = []
    for p in analysis.predictions[:MOST_ROWS]:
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
    return _cut(header, "l" * named + "llrrl", rows, len(analysis.predictions))


def comparisons(result: Result) -> Table:
    rows = (
        [
            heading(c.parameter, c.unit),
            c.second,
            c.first,
            measurement(c.difference, c.uncertainty),
            interval(c.ci_low, c.ci_high, c.uncertainty),
            probability(c.p_value),
        ]
        for c in result.comparisons
    )
    header = ["Parameter", "Condition", "Minus", "Difference", f"{percent(result.confidence)} interval", "p"]
    return _cut(header, "lllrrr", rows, len(result.comparisons))


def _r_squared(value: float | None) -> str:
    return MISSING if value is None else fixed(value, 4)
