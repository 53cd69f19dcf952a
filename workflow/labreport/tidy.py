"""data.csv: a dataset with one point to a row."""

import csv
import io
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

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


def tidy_csv(dataset: Dataset) -> bytes:
    text, (names, columns) = io.StringIO(), zip(*tidy_columns(dataset), strict=True)
    safe = cache(as_text)
    cells = [map(safe, column) if column and isinstance(column[0], str) else column for column in columns]
    csv.writer(text).writerows([list(map(as_text, names)), *zip(*cells, strict=True)])
    return text.getvalue().encode()
