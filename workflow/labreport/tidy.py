"""data.csv and series.csv: a dataset with one point to a row, and with one series to a row."""

import csv
import io
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from msgspec.structs import asdict

from labreport.analysis import Analysis
from labreport.dataset import Dataset
from labreport.spreadsheet import as_text


def heading(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit and unit != label.lower() else label


def tidy_columns(dataset: Dataset) -> list[tuple[str, list[Any]]]:
    """Each heading with its values: labels, x and y, their errors, the readings behind them, the row."""
    every, axes = dataset.series, {"x": dataset.x, "y": dataset.y}

    def joined(arrays: Iterable[np.ndarray]) -> list[Any]:
        return [None if value != value else value for array in arrays for value in array.tolist()]

    def labels(name: str) -> list[str]:
        return [getattr(series, name) for series in every for _ in series.x]

    columns = [("series", labels("name"))] + [("condition", labels("condition"))] * any(
        s.condition for s in every
    )
    columns += [(heading(a.label, a.unit), joined(getattr(s, key) for s in every)) for key, a in axes.items()]
    for key, axis in axes.items():
        errors = [getattr(series, f"{key}_error") for series in every]
        if errors and errors[0] is not None:
            columns.append((heading(f"{axis.label} uncertainty", axis.unit), joined(errors)))
    for name, axis in dataset.readings_apart.items():
        columns.append((heading(axis.label, axis.unit), joined(s.readings[name].values for s in every)))
    return [*columns, ("row", joined(series.y_cells[:, 0] for series in every))]


def series_columns(analysis: Analysis) -> list[tuple[str, list[Any]]]:
    """The labels, each series' own result, its parameters and uncertainties, and a response's measures."""
    rows: list[dict[str, Any]] = []
    for one, series in zip(analysis.series, analysis.data.series, strict=True):
        row = {"series": one.name, "subject": series.subject, "condition": one.condition, "n": one.n}
        row |= asdict(one.headline) | {"r_squared": one.goodness.r_squared}
        for p in one.parameters:
            row |= {p.name: p.value, f"{p.name}_uncertainty": p.uncertainty}
        rows.append(row | {heading(p.name, p.unit): p.value for p in one.measures})
    names = dict.fromkeys(["series", *(name for row in rows for name in row)])
    return [(name, [row.get(name) for row in rows]) for name in names]


def tidy_csv(dataset: Dataset) -> bytes:
    return _csv(tidy_columns(dataset))


def series_csv(analysis: Analysis) -> bytes:
    return _csv(series_columns(analysis))


def _csv(table: list[tuple[str, list[Any]]]) -> bytes:
    text, (names, columns) = io.StringIO(), zip(*table, strict=True)
    safe = cache(as_text)
    cells = [map(safe, column) if column and isinstance(column[0], str) else column for column in columns]
    csv.writer(text).writerows([list(map(as_text, names)), *zip(*cells, strict=True)])
    return text.getvalue().encode()
