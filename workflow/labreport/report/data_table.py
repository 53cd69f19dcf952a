"""The table of the points, beside their fitted values."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from labreport.analysis import Analysis
from labreport.dataset import cell_name
from labreport.report.tables import Table
from labreport.rounding import MISSING, count, exponent, fixed, matched, number
from labreport.tidy import heading
from labreport.wording import sentence

MOST_PRINTED, MOST_ON_SCREEN = 30, 10_000  # rows; a browser is slow to set more


def data_table(analysis: Analysis, most: int) -> Table:
    """The points with their fitted values. A long table keeps the flagged ones, then those in the fit."""
    dataset, traces = analysis.data, analysis.traces
    flagged = analysis.flagged(most)
    out = ((s, i) for s, trace in enumerate(traces) for i in trace.reasons)
    used = ((s, int(i)) for s, trace in enumerate(traces) for i in np.flatnonzero(trace.used))
    first_out = list(islice(out, most // 5))
    wanted = dict.fromkeys([*flagged, *first_out, *islice(used, most), *islice(out, most)])
    shown = sorted(islice(wanted, most))

    def column(records: Sequence[object], name: str) -> list[float]:
        return [float(getattr(records[s], name)[i]) for s, i in shown]

    noisy = dataset.x if analysis.noisy == "x" else dataset.y
    cells = [getattr(dataset.series[s], f"{analysis.noisy}_cells")[i] for s, i in shown]
    residuals = column(traces, "residual")
    typical = float(np.median([abs(r) for r in residuals if np.isfinite(r)] or [0]))
    # A flagged point goes by the cell that its finding names. The series' name tells the sheet.
    places = [
        flagged.get(at, "").partition(" of ")[0] or cell_name(*cell)
        for at, cell in zip(shown, cells, strict=True)
    ]
    columns = {"Cell": places}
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
    # The reasons stand under the table, which leaves it narrow.
    reasons = list(dict.fromkeys(traces[s].reasons[i] for s, i in shown if i in traces[s].reasons))
    marks = {why: f"out {at + 1}" if reasons[1:] else "out" for at, why in enumerate(reasons)}
    notes = [marks.get(traces[s].reasons.get(i, ""), "check" * ((s, i) in flagged)) for s, i in shown]
    named = [*columns.items(), *numbers, *[("Note", notes)] * any(notes)]
    total = sum(len(series.x) for series in dataset.series)
    note = f"{len(shown):,} of the {count(total, 'point')} are shown. All are in data.csv." * (
        total > len(shown)
    )
    note = " ".join([*(f"{sentence(mark)}: {why.rstrip('.')}." for why, mark in marks.items()), note]).strip()
    rows = [list(row) for row in zip(*(values for _, values in named), strict=True)]
    return Table(
        [name for name, _ in named],
        "l" * labels + "r" * len(numbers) + "l" * any(notes),
        rows,
        note,
        stacks=False,
    )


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
