"""A file's matched tables to one Dataset."""

import numpy as np
from msgspec.structs import replace

from labreport import units
from labreport.dataset import Dataset, LeftOut, Series
from labreport.experiments import stations, when_tracked
from labreport.experiments.schema import Experiment
from labreport.ingest.columns.matcher import Match
from labreport.ingest.columns.narrowing import has_steps
from labreport.ingest.layout.table import on_sheet
from labreport.ingest.refusal import Unreadable, check_series
from labreport.ingest.series.axes import column_axis, in_units, with_all_errors, with_formulas, with_some_unit
from labreport.ingest.series.describe import describe
from labreport.ingest.series.merging import named_runs, unique_names, without_copies
from labreport.ingest.series.omissions import Omission, merged, troubles
from labreport.ingest.series.questions import questions
from labreport.ingest.series.runs import Extract, Run, extract
from labreport.result import Finding
from labreport.settings import ReadSettings
from labreport.wording import quoted, sentence
from labreport.worked import worked_out


def assemble(
    matches: list[Match], left_out: list[LeftOut], remarks: tuple[str, ...], settings: ReadSettings
) -> Dataset:
    extracts, count = [], 0
    for match in matches:
        extracts.append(found := extract(match, settings))
        check_series(count := count + len(found.runs))
        left_out = [*left_out, *merged(found.omissions, match.table.sheet)]
        left_out += [on_sheet(entry, match.table.sheet) for entry in found.left_out]
    findings = troubles([(found.match.table.sheet, item) for found in extracts for item in found.omissions])
    extracts, copies = without_copies(extracts)
    runs = named_runs(extracts)
    dataset = Dataset(
        name="", declaration=matches[0].experiment, left_out=(*left_out, *copies), findings=tuple(findings)
    )
    dataset = _enough_points(replace(dataset, series=tuple(map(_series, runs))), runs)
    dataset, runs = _with_axes(dataset, [run for run in runs if run.size > 1], extracts, settings)
    if dataset.declaration.timed == "stations":
        dataset = _with_running_times(dataset, runs, settings)
    names = unique_names(
        [(one.name, one.condition) for one in dataset.series], sentence(dataset.declaration.series)
    )
    return replace(
        dataset,
        series=tuple(replace(one, name=name) for one, name in zip(dataset.series, names, strict=True)),
        left_out=tuple(dict.fromkeys(dataset.left_out)),
        findings=(*dataset.findings, *questions(dataset, extracts, runs[0], settings)),
        notes=describe(dataset, extracts, runs, settings, remarks),
    )


def _series(run: Run) -> Series:
    x, y = run.axes
    return Series(
        name=run.name,
        x=x.values,
        y=y.values,
        x_cells=x.cells,
        y_cells=y.cells,
        x_error=x.errors,
        y_error=y.errors,
        sheet=run.sheet,
        condition=run.condition,
        subject=run.subject,
    )


def _enough_points(dataset: Dataset, runs: list[Run]) -> Dataset:
    """Without the series that have fewer than two points."""
    kept = tuple(series for series in dataset.series if len(series.x) > 1)
    if not kept:
        what = "no row with all of its numbers"
        if runs:
            x, y, *_ = (column.title for column in runs[0].columns.values())
            what = f"only one point{' a series' * (len(runs) > 1)} in {x} and {y}"
        why = "".join(f" {entry.where}: {entry.reason}." for entry in dataset.left_out[:3])
        message = f"The file has {what}, and a fit needs at least two points.{why}"
        raise Unreadable("too-few-points", "Too few points", message, "", dataset.experiment)
    lone = [
        LeftOut(
            f"Series {quoted(one.name)}" if one.name else f"Row {one.y_cells[0, 0]}",
            "it has only one point, and a series needs two",
        )
        for one in dataset.series
        if len(one.x) == 1
    ]
    return replace(dataset, series=kept, left_out=(*dataset.left_out, *lone))


def _with_axes(
    dataset: Dataset, runs: list[Run], extracts: list[Extract], settings: ReadSettings
) -> tuple[Dataset, list[Run]]:
    matches = [found.match for found in extracts]
    columns = {name: column_axis(name, runs, matches, settings) for name in runs[0].readings}
    runs = with_all_errors([in_units(run, columns, dataset.declaration.molar_mass) for run in runs])
    experiment = _as_timed(matches[0], runs, settings)
    if experiment.plain:
        x, y = columns.values()
        x = with_some_unit(x, y, next(iter(runs[0].columns.values())), settings)
        return replace(dataset, declaration=experiment, x=x, y=y, series=tuple(map(_series, runs))), runs
    assignment = matches[0].assignment
    way = next(way for way in experiment.ways if way.columns == assignment.way.columns)
    dataset = with_formulas(
        replace(dataset, declaration=experiment, columns=columns), way, assignment.constants, settings
    )
    return _calculated(dataset, runs), runs


def _as_timed(match: Match, runs: list[Run], settings: ReadSettings) -> Experiment:
    """The experiment, or what it becomes if a sensor made the readings."""
    experiment, found = match.experiment, match.assignment.found
    named = settings.experiment and isinstance(experiment.tracked, str)
    if (
        not experiment.tracked
        or named
        or settings.times
        or settings.stations
        or any(f.numbered for f in found.values())
    ):
        return experiment
    order = 1 if units.dimension(experiment.unit(match.assignment.x)) == units.TIME else -1
    pairs = [(time.values, place.values) for run in runs for time, place in [run.axes[::order]]]
    return when_tracked(experiment, settings.known) if stations.is_tracked(pairs) else experiment


def _calculated(dataset: Dataset, runs: list[Run]) -> Dataset:
    """With x and y worked out, less the points for which a formula has no value."""

    def from_readings(which: list[np.ndarray]) -> Dataset:
        series = []
        for run, rows in zip(runs, which, strict=True):
            readings = {name: each.take(rows) for name, each in run.readings.items()}
            axes = {name: readings[name] for name in (dataset.x.source, dataset.y.source)}
            series.append(replace(_series(replace(run, readings=axes)), readings=readings))
        return worked_out(replace(dataset, series=tuple(series)))

    whole = from_readings([np.ones(run.size, bool) for run in runs])
    usable = [np.isfinite(series.x + series.y) for series in whole.series]
    if all(rows.all() for rows in usable):
        return whole
    reason = f"{dataset.x.symbol} or {dataset.y.symbol} cannot be worked out from it"
    lost = [
        entry
        for one, rows in zip(whole.series, usable, strict=True)
        for entry in _lost(one.y_cells[~rows, 0], reason, one.sheet)
    ]
    message = (
        f"The fit leaves out {lost[0].where.lower()}{' and more' * (len(lost) > 1)}, because {reason}. "
        "Dividing by zero, or a root or logarithm of a negative number, does this. Check the numbers there."
    )
    finding = Finding(code="no-value", title="A formula has no value", message=message)
    dataset = replace(dataset, left_out=(*dataset.left_out, *lost), findings=(*dataset.findings, finding))
    return _enough_points(from_readings(usable), runs)


def _lost(rows: np.ndarray, reason: str, sheet: str) -> list[LeftOut]:
    return merged([Omission(row, 0, reason) for row in rows.tolist()], sheet)


def _with_running_times(dataset: Dataset, runs: list[Run], settings: ReadSettings) -> Dataset:
    rolls = [
        stations.Roll(series, x.title, has_steps(x), has_steps(y), run.unbroken)
        for series, run in zip(dataset.series, runs, strict=True)
        for x, y in [run.columns.values()]
    ]
    added, finding = stations.settle_laps(rolls, dataset.x.unit, dataset.y.unit, settings.times)
    if finding is None:
        return dataset
    if not added:
        raise Unreadable(finding.code, finding.title, finding.message, finding.config, dataset.experiment)
    lost = [
        entry
        for before, after in zip(dataset.series, added, strict=True)
        for cells in [before.x_cells[len(after.x) :].tolist()]
        for entry in merged(
            [Omission(row, column, "an earlier lap is missing") for row, column in cells], before.sheet
        )
    ]
    changed = replace(dataset, series=tuple(added), left_out=(*dataset.left_out, *lost))
    return _enough_points(replace(changed, findings=(*dataset.findings, finding)), runs)
