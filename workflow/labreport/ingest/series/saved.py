"""A labreport table: a dataset as CSV that says what each column is, so that reading it guesses nothing.

archive/public/dictionary.md describes the format.
"""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from labreport.dataset import Axis, Dataset, Readings, Series
from labreport.experiments import when_tracked
from labreport.experiments.working import Constant
from labreport.ingest.refusal import Unreadable, check_series
from labreport.ingest.series.axes import with_formulas
from labreport.result import Finding
from labreport.settings import ReadSettings
from labreport.spreadsheet import as_text
from labreport.tidy import heading
from labreport.wording import sentence
from labreport.worked import worked_out

SIGNATURE = b"# labreport table 1"
LABELS = ("series", "subject", "condition")
FLAGS = ("assumed", "told", "numbered")
SUMS = ("x from laps", "y from laps")  # beside the readings of an experiment that has formulas
NOTE = "This table holds the numbers of another file, as labreport read them."
REMARK = "The original file drew this remark. Its words are not kept, as they may quote the file."


def columns_of(dataset: Dataset) -> dict[str, Axis]:
    """The table's columns of numbers."""
    if not dataset.columns:
        return {"x": dataset.x, "y": dataset.y}
    summed = any(series.summed for series in dataset.series)
    return dataset.columns | (dict(zip(SUMS, (dataset.x, dataset.y), strict=True)) if summed else {})


def numbers_of(series: Series, name: str) -> Readings:
    if name in series.readings:
        return series.readings[name].take(np.arange(len(series.x)))  # a missing lap ends a roll early
    return Readings(*(getattr(series, name[0] + part) for part in ("", "_cells", "_error")))


def first_row(dataset: Dataset) -> int:
    """Of the points, which follow one another series by series."""
    return len(list(_preamble(dataset))) + 2


def saved_table(dataset: Dataset) -> bytes:
    text = io.StringIO()
    writer, columns = csv.writer(text), columns_of(dataset)
    header = [*LABELS]
    for name, axis in columns.items():
        label = name if name in SUMS else axis.label
        header.append(heading(label, axis.unit))
        header += [heading(f"{label} uncertainty", axis.unit)] * _has_errors(dataset, name)
    writer.writerows(map(as_text, row) for row in (*_preamble(dataset), header))
    for series in dataset.series:
        labels = [as_text(each) for each in (series.name, series.subject, series.condition)]
        numbers = [numbers_of(series, name) for name in columns]
        arrays = [array for each in numbers for array in (each.values, each.errors) if array is not None]
        writer.writerows([*labels, *point] for point in np.column_stack(arrays).tolist())
    return text.getvalue().encode()


def _has_errors(dataset: Dataset, name: str) -> bool:
    return numbers_of(dataset.series[0], name).errors is not None


def _preamble(dataset: Dataset) -> Iterator[list[str]]:
    yield [SIGNATURE.decode()]
    yield ["# experiment", dataset.experiment, dataset.declaration.timed]
    for name, axis in columns_of(dataset).items():
        flags = [flag for flag in FLAGS if getattr(axis, flag)] + ["errors"] * _has_errors(dataset, name)
        yield ["# column", name, axis.label, axis.symbol, axis.unit, " ".join(flags)]
    for name, (value, error, unit) in dataset.constants.items():
        if name in dataset.declaration.columns:
            yield ["# constant", name, str(value), "" if error is None else str(error), unit]
    if laps := [series.name for series in dataset.series if series.summed]:
        yield ["# laps", *laps]
    for finding in dataset.findings:
        yield ["# finding", finding.code, "check" if finding.matters else "note"]


def read_saved(content: bytes, settings: ReadSettings) -> Dataset:
    try:
        rows = csv.reader(io.StringIO(content.decode(), newline=""))
        return _dataset([[*map(_unescaped, row)] for row in rows], settings)
    except (ValueError, LookupError, csv.Error):
        raise _refusal("its lines no longer fit together") from None


def _refusal(why: str) -> Unreadable:
    message = (
        f"The file begins as a table from a public archive, but {why}. To read it as any other file, "
        "delete the lines that begin with #."
    )
    return Unreadable("altered-table", "Not as it was saved", message)


def _unescaped(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and as_text(cell[1:]) == cell else cell


def _dataset(rows: list[list[str]], settings: ReadSettings) -> Dataset:
    top = [tuple(row[: len(LABELS)]) for row in rows].index(LABELS)
    said = defaultdict(list)
    for kind, *cells in rows[:top]:
        said[kind.removeprefix("# ")].append(cells)
    ((name, timed),) = said["experiment"]
    if name not in settings.known or settings.experiment not in (None, name):
        raise _refusal("the course does not have the experiment that it names, or names another")
    experiment = settings.known[name]
    if timed != experiment.timed:
        experiment = when_tracked(experiment, settings.known)
    columns, with_errors = {}, set()
    for key, label, symbol, unit, flags in said["column"]:
        columns[key] = replace(Axis(label=label, symbol=symbol, unit=unit), **{f: f in flags for f in FLAGS})
        with_errors |= {key} if "errors" in flags else set()
    findings = tuple(
        Finding(code=code, title=sentence(code.replace("-", " ")), message=REMARK, matters=weight == "check")
        for code, weight in said["finding"]
    )
    dataset = Dataset(name="", declaration=experiment, findings=findings, notes=(NOTE,))
    laps = {name for cells in said["laps"] for name in cells}
    every = tuple(_series(rows, top + 1, list(columns), with_errors, laps))
    if experiment.plain:
        series = tuple(replace(_with_axes(one, "x", "y"), readings={}) for one in every)
        return replace(dataset, x=columns["x"], y=columns["y"], series=series)
    stated = {
        key: Constant(float(value), float(error) if error else None, unit)
        for key, value, error, unit in said["constant"]
    }
    dataset = replace(dataset, columns={key: axis for key, axis in columns.items() if key not in SUMS})
    way = {frozenset(way.columns): way for way in reversed(experiment.ways)}[
        frozenset({*dataset.columns, *stated})
    ]
    return _calculated(with_formulas(dataset, way, stated, settings.under(experiment)), every)


def _series(
    rows: list[list[str]], start: int, columns: list[str], with_errors: set[str], laps: set[str]
) -> Iterator[Series]:
    """Each with its readings, and no x or y yet."""
    groups = defaultdict(list)
    for at in range(start, len(rows)):
        if rows[at]:
            groups[tuple(rows[at][: len(LABELS)])].append(at)
    check_series(len(groups))
    if min(map(len, groups.values())) < 2:
        raise _refusal("a series has only one point")
    for (name, subject, condition), own in groups.items():
        table = np.array([rows[at][len(LABELS) :] for at in own], float).T
        readings, column = {}, 0
        for key in columns:
            cells = np.column_stack([np.add(own, 1), np.full(len(own), len(LABELS) + column + 1)])
            errors = table[column + 1].copy() if key in with_errors else None
            readings[key] = Readings(np.asarray_chkfinite(table[column].copy()), cells, errors)
            column += 1 + (key in with_errors)
        none = np.empty(0)
        yield Series(
            name=name, subject=subject, condition=condition, summed=name in laps, readings=readings,
            x=none, y=none, x_cells=none, y_cells=none,
        )  # fmt: skip


def _with_axes(series: Series, x: str, y: str) -> Series:
    xs, ys = series.readings[x], series.readings[y]
    return replace(
        series,
        x=xs.values,
        y=ys.values,
        x_cells=xs.cells,
        y_cells=ys.cells,
        x_error=xs.errors,
        y_error=ys.errors,
    )


def _calculated(dataset: Dataset, every: tuple[Series, ...]) -> Dataset:
    series = tuple(_with_axes(one, dataset.x.source, dataset.y.source) for one in every)
    finished = []
    for one in worked_out(replace(dataset, series=series)).series:
        x, y = (one.readings[name].values for name in SUMS) if one.summed else (one.x, one.y)
        readings = {name: one.readings[name] for name in dataset.columns}
        finished.append(replace(one, x=np.asarray_chkfinite(x), y=np.asarray_chkfinite(y), readings=readings))
    return replace(dataset, series=tuple(finished))
