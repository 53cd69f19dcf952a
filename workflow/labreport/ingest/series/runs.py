"""A matched table to its series of readings."""

from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from labreport.dataset import LeftOut, Readings
from labreport.ingest.cell import EMPTY
from labreport.ingest.columns.matcher import Match
from labreport.ingest.columns.pairing import Binding
from labreport.ingest.headers import subject_in
from labreport.ingest.layout.table import Column
from labreport.ingest.refusal import check_series
from labreport.ingest.series.clocks import elapsed
from labreport.ingest.series.errors import error_columns, stated_errors
from labreport.ingest.series.numbering import sample_times, station_positions
from labreport.ingest.series.omissions import Omission, omission
from labreport.ingest.series.splitting import Rows, restarts, split_rows
from labreport.ingest.series.statistics import restated_trials, summary_rows
from labreport.ingest.series.values import Numbers, numbers_in
from labreport.result import Finding
from labreport.settings import ReadSettings
from labreport.wording import sentence


class Run(Struct, frozen=True, kw_only=True, eq=False):
    """One series in its own units. Each dict has an entry for every variable: x's first, then y's."""

    readings: dict[str, Readings]
    columns: Binding
    units: dict[str, str]
    name: str
    condition: str
    subject: str
    sheet: str
    unbroken: int  # how many points come before the first row that has a y but no x

    @property
    def axes(self) -> list[Readings]:
        return list(self.readings.values())[:2]

    @property
    def size(self) -> int:
        return len(self.axes[0].values)


class Extract(Struct, kw_only=True, eq=False, dict=True):
    """All that one table gave."""

    match: Match
    runs: list[Run] = []
    keys: list[Column] = []  # the columns that name the series
    omissions: list[Omission] = []
    left_out: list[LeftOut] = []
    remarks: list[str] = []
    question: Finding | None = None
    error_sources: dict[str, str] = {}  # by variable

    @cached_property
    def axis_of(self) -> dict[str, str]:
        return {self.match.assignment.x: "x", self.match.assignment.y: "y"}


def extract(match: Match, settings: ReadSettings) -> Extract:
    match, restated = _without_restated(match)
    table = match.table
    found = Extract(match=match, left_out=[*match.left_out, *restated], remarks=list(table.remarks))
    check_series(len(match.bindings))
    places = match.pairs[0][0].places
    kept = np.ones(len(places), bool)
    if not table.across and places[0, 1]:  # arrays have no rows of averages
        for at, reason in summary_rows(list(table.columns), match.pairs).items():
            found.omissions.append(Omission(int(places[at, 0]), 0, reason))
            kept[at] = False
    numbers = _numbers(found, kept, settings)
    groups = [Rows(indices=np.arange(len(kept)))] if table.across else _split(found, numbers, kept, settings)
    check_series(len(match.bindings) * (len(groups) - 1))
    for binding, own in zip(match.bindings, _named(match), strict=True):
        for group in groups:
            named = Rows(
                indices=group.indices[kept[group.indices]],
                name=f"{group.name} {own.name}".strip(),
                condition=group.condition or own.condition,
                subject=group.subject or own.subject,
            )
            _add_run(
                found, binding, {name: numbers[column] for name, column in binding.items()}, named, settings
            )
    return found


def _without_restated(match: Match) -> tuple[Match, list[LeftOut]]:
    pairs = match.pairs
    for shared, own in ((0, 1), (1, 0)):
        if len(pairs) > 2 and len({pair[shared] for pair in pairs}) == 1:
            restated = restated_trials([pair[own] for pair in pairs])
            bindings = [each for each in match.bindings if restated.keys().isdisjoint(each.values())]
            left_out = [
                column.left_out(f"it is the {name} of the others") for column, name in restated.items()
            ]
            return replace(match, bindings=bindings), left_out
    return match, []


def _numbers(found: Extract, kept: np.ndarray, settings: ReadSettings) -> dict[Column, Numbers]:
    match, numbers = found.match, {}
    errors_of = error_columns(match)
    for column, name in {
        column: name for binding in match.bindings for name, column in binding.items()
    }.items():
        variable, axis = match.experiment.columns[name], found.axis_of.get(name, "other")
        own = numbers_in(
            column, variable, getattr(settings, f"{axis}_unit", None), match.experiment.molar_mass, settings
        )
        if variable.step or _is_placed(match, name, settings):
            own, remark, found.question = station_positions(match, name, column, own, kept, settings)
            found.remarks += [remark] * bool(remark)
        errors, source = stated_errors(match, column, own, f"{axis}_error", errors_of.get(column), settings)
        values = own.values if name in found.axis_of else _held(own.values, np.flatnonzero(kept))
        numbers[column] = replace(own, values=values, errors=errors)
        if source:
            found.error_sources[name] = source
    return numbers


def _is_placed(match: Match, name: str, settings: ReadSettings) -> bool:
    """Whether `stations` or `spacing` gives a variable that the file only counts off."""
    given = settings.gives_an_axis and not settings.x_values
    return (
        given
        and bool(match.experiment.is_open or match.table.listed_in)
        and name in match.assignment.found
        and match.assignment.found[name].numbered
    )


def _held(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A value that is written once among these rows holds for them all."""
    given = values[rows][np.isfinite(values[rows])]
    return np.full(len(values), given[0]) if len(given) == 1 else values


def _split(
    found: Extract, numbers: dict[Column, Numbers], kept: np.ndarray, settings: ReadSettings
) -> list[Rows]:
    match = found.match
    fullest = max(match.pairs, key=lambda pair: min(column.count for column in pair))
    xs, ys = (np.where(kept, numbers[column].values, np.nan) for column in fullest)
    groups, found.keys = split_rows(match.spare, xs, ys, settings)
    if not found.keys and settings.series is None and match.experiment.shape and (again := restarts(xs, ys)):
        found.remarks.append("A new series starts each time the stations or times start again.")
        return again
    return groups


def _named(match: Match) -> list[Rows]:
    """What each pair of columns says of its series, by the one of the two that is not shared."""
    pairs, table, named = match.pairs, match.table, []
    shared_y = len({y for _, y in pairs}) < len({x for x, _ in pairs})
    for x, y in pairs:
        own, partner = (x, y) if shared_y or (table.across and y is table.columns[0]) else (y, x)
        header, run = own.header, own.header.run or partner.header.run
        label = (
            header.name if run.isdigit() and header.name and not table.across else run or sentence(own.where)
        )
        named.append(
            Rows(
                indices=np.empty(0),
                name=label if len(pairs) > 1 or (table.across and header.run) else "",
                condition=header.condition if "condition" in header.tags else "",
                subject=header.subject or subject_in(header.text),
            )
        )
    return named


def _add_run(
    found: Extract, binding: Binding, numbers: dict[str, Numbers], group: Rows, settings: ReadSettings
) -> None:
    match, rows = found.match, group.indices
    x, y = found.axis_of
    if settings.x_values and not (match.assignment.found[y].numbered and match.experiment.columns[y].step):
        numbers[x] = sample_times(binding[x], numbers[x], rows, settings)
    has = {name: np.isfinite(own.values[rows]) for name, own in numbers.items()}
    points = rows[np.all(list(has.values()), axis=0)]
    found.omissions += _omissions(match, binding, rows, has, points)
    if not points.size:
        return
    readings = {}
    for name, own in numbers.items():
        values, from_first = elapsed(own.values[points], own.unit, own.clock, own.dated)
        found.remarks += ["Clock times are counted from the first one of each series."] * from_first
        errors = (
            None
            if own.errors is None
            else _held(_held(own.errors, np.arange(len(own.errors))), points)[points]
        )
        readings[name] = Readings(values, binding[name].places[points], errors)
    # A time may be absent at the start line. Absent later, it breaks a chain of lap times.
    broken = rows[has[y] & ~has[x] & ((rows > points[0]) | (numbers[y].values[rows] != 0))]
    run = Run(
        readings=readings,
        columns=binding,
        units={name: own.unit for name, own in numbers.items()},
        name=group.name,
        condition=group.condition,
        subject=group.subject,
        sheet=match.table.sheet,
        unbroken=int(np.searchsorted(points, broken[0])) if broken.size else len(points),
    )
    found.runs.append(run)


def _omissions(
    match: Match, binding: Binding, rows: np.ndarray, has: dict[str, np.ndarray], points: np.ndarray
) -> list[Omission]:
    """Why each row with something in it gives no point. A cell with text is named before an empty one."""
    axes = list(binding)[:2]
    written = sum(binding[name].kinds[rows] for name in axes if not binding[name].made) != EMPTY
    whole_row, found = len(match.bindings) == 1 and not match.table.across, []
    for index in np.flatnonzero(written & ~np.all(list(has.values()), axis=0)).tolist():
        at, lacking = rows[index], [name for name in binding if not has[name][index]]
        name = next((name for name in lacking if binding[name].kinds[at] != EMPTY), lacking[0])
        near = any(has[axis][index] for axis in axes) and bool(points.size and at <= points[-1] + 1)
        noun = "value" if match.experiment.is_open else match.experiment.label(name).lower()
        found.append(omission(binding[name], at, noun, whole_row, near))
    return found
