"""The questions that a reading leaves. Whatever it cannot account for is one."""

import json

import numpy as np

from labreport import units
from labreport.dataset import Axis, Dataset
from labreport.experiments.working import Constant
from labreport.ingest.columns.evidence import Rank
from labreport.ingest.columns.matcher import Match, is_covariate
from labreport.ingest.columns.notes import other_constants
from labreport.ingest.layout.labels import as_setting
from labreport.ingest.series.accounting import unexplained
from labreport.ingest.series.describe import is_counted
from labreport.ingest.series.runs import Extract, Run
from labreport.result import Finding
from labreport.rounding import number, with_unit
from labreport.settings import ReadSettings
from labreport.spacing import counts_up, middle
from labreport.wording import listed

NARROW = 20  # plausible results that span less than this factor would show a wrong unit


def questions(dataset: Dataset, extracts: list[Extract], run: Run, settings: ReadSettings) -> list[Finding]:
    found = extracts[0]
    asked = (
        _per_sample(dataset, run),
        _rivals(dataset, found),
        _by_order(dataset, found, run),
        _no_units(dataset, found) or _unlikely_units(dataset),
        _guessed_x(dataset, found, settings),
        _unexplained(dataset, extracts, settings),
        _own_constants(dataset, found, settings),
        found.question,
    )
    return [finding for finding in asked if finding]


def _own_constants(dataset: Dataset, found: Extract, settings: ReadSettings) -> Finding | None:
    """Whether a student may replace the lab's constants is for the grader to say."""
    if not dataset.constants or not (
        own := other_constants(found.match.table, dataset.declaration, dataset.constants)
    ):
        return None

    def written(each: Constant) -> str:
        return with_unit(f"{each.value:.9g}" + f" ± {each.error or 0:.9g}" * bool(each.error), each.unit)

    theirs, ours = (
        listed(f"{name} = {written(each[name]._replace(error=None))}" for name in own)
        for each in (own, dataset.constants)
    )
    keys = settings.constants | {name: " ".join(written(each).split()) for name, each in own.items()}
    return Finding(
        code="which-constants",
        title="Other constants",
        message=f"The file seems to give {theirs}, but the result uses the lab’s {ours}. "
        "Your grader will choose.",
        config=f"constants: {json.dumps(keys, ensure_ascii=False)}",
    )


def _per_sample(dataset: Dataset, run: Run) -> Finding | None:
    if dataset.declaration.is_open or not is_counted(dataset.x):
        return None
    noun, title = dataset.x.unit, next(iter(run.columns.values())).title
    message = (
        f"The numbers in {title} count the {noun}s but are not times, so the result is a change per "
        f"{noun}. For a rate, write the time of each {noun}, with its unit."
    )
    return Finding(
        code="sample-index",
        title=f"Rate is per {noun}",
        message=message,
        matters=False,
        hint="The settings x_values and x_unit give the times.",
    )


def _rivals(dataset: Dataset, found: Extract) -> Finding | None:
    """An experiment whose further columns only tell this one's series apart is no rival."""
    used = found.match.assignment.columns
    names = [
        each.experiment.name
        for each in found.match.rivals
        if each.columns == used or each.columns - {*used, *found.keys}
    ]
    message = (
        f"The columns fit the experiment {dataset.experiment}, which was used, but also {listed(names)}. "
        "Put the experiment’s name in a line above the table."
    )
    config = f"experiment: {dataset.experiment}"
    return (
        Finding(code="which-experiment", title="Which experiment?", message=message, config=config)
        if names
        else None
    )


def _by_order(dataset: Dataset, found: Extract, run: Run) -> Finding | None:
    guessed = [name for name, each in found.match.assignment.found.items() if each.rank == Rank.ORDER]
    if not dataset.declaration.result or len(guessed) < 2:
        return None
    taken = listed(
        f"{run.columns[name].title} as the {dataset.declaration.label(name).lower()}" for name in guessed
    )
    message = f"No name says which column is which, so their order decided: {taken}. Name each in its header."
    return Finding(code="which-column", title="Which column is which?", message=message)


def _no_units(dataset: Dataset, found: Extract) -> Finding | None:
    """Nobody has said that the course uses these units, and the result's size would not show a slip."""
    assumed = [axis for axis in dataset.columns.values() if axis.assumed and axis.unit != "s"]
    told = any(limits.high < NARROW * limits.low for limits in dataset.declaration.plausible)
    if not assumed or told or found.match.reason == "setting":
        return None
    message = (
        f"The file does not name all its units, so it was read with {_in_units(assumed)}. In any other unit "
        "the result is wrong by a large factor. Write each unit in its header, in brackets."
    )
    return Finding(
        code="assumed-units",
        title="Which units?",
        message=message,
        config=f"experiment: {dataset.experiment}",
    )


def _unexplained(dataset: Dataset, extracts: list[Extract], settings: ReadSettings) -> Finding | None:
    found, left = next(
        ((each, left) for each in extracts if (left := unexplained(each, settings))), (None, [])
    )
    if found is None:
        return None
    what = f"The result does not use the numbers in {listed([column.title for column in left], 4)}"
    if found.match.table.across:
        message = (
            f"{what}, because no station or time is given for them. If they are readings, write it in the "
            "header."
        )
        hint = "List the columns in the setting y and their times in x_values (for stations, x and stations)."
        return Finding(code="unused-column", title="Numbers that were not used", message=message, hint=hint)
    message = (
        f"{what}, and nothing says what they are. If they are readings, give each column a name and a unit "
        "like the others. Otherwise delete them."
    )
    return Finding(
        code="unused-column",
        title="Numbers that were not used",
        message=message,
        config=_as_read(found, dataset.experiment),
    )


def _as_read(found: Extract, experiment: str) -> str:
    """The settings that confirm the reading."""
    match, columns = found.match, list(found.match.table.columns)
    used = {name: list(dict.fromkeys(each[name] for each in match.bindings)) for name in match.bindings[0]}
    used = {name: own for name, own in used.items() if all(column in columns for column in own)}
    if match.experiment.plain:
        lines = [as_setting(found.axis_of[name], own, columns) for name, own in used.items()]
    else:
        lines = ["columns: {" + ", ".join(as_setting(name, own, columns) for name, own in used.items()) + "}"]
    return ", ".join((f"experiment: {experiment}", *lines))


def _guessed_x(dataset: Dataset, found: Extract, settings: ReadSettings) -> Finding | None:
    """An x that only its place, or the want of a better one, speaks for."""
    match, (x, _) = found.match, found.match.pairs[0]
    subjects = [column for column in match.spare if column.role == "subject"]
    if settings.x or settings.y or settings.columns:
        return None
    if match.table.across and match.table.family and match.reason == "unknown":
        message = (
            f"The columns {listed([column.title for column in match.table.family], 4)} were read as samples "
            "in turn, with a series in each row. Write each one’s time in its header."
        )
        hint = "Set y to the columns, and x_values to their times."
        return Finding(code="which-column", title="Are these samples in turn?", message=message, hint=hint)
    if match.experiment.shape == "response" and is_covariate(x, subjects):
        message = (
            f"{x.title} was taken as the time, but it has one value for each subject, so it may describe the "
            "subjects instead. Give the time at which each sample was taken."
        )
    elif match.reason == "columns" and _is_nameless(match):
        message = (
            f"The columns have no names, so only their units suggest the experiment {match.experiment.name}. "
            "Put a name above each column."
        )
    else:
        return None
    return Finding(
        code="which-column",
        title="Which column is which?",
        message=message,
        config=_as_read(found, dataset.experiment),
    )


def _is_nameless(match: Match) -> bool:
    """Whether only the units in the cells speak, and no column counts off stations."""
    pair = match.pairs[0]
    return not (
        match.table.across or any(c.header.name or c.header.unit or counts_up(c.values) for c in pair)
    )


def _unlikely_units(dataset: Dataset) -> Finding | None:
    """An assumed unit that the sizes contradict. Beyond `high`, the check of the result says so."""
    experiment, x, y = dataset.declaration, dataset.x, dataset.y
    for limits in (each for each in experiment.plausible if each.high_if_assumed and experiment.plain):
        if limits.of == "level":
            axes, unit, sizes = [y], y.unit, [np.abs(one.y).mean() for one in dataset.series]
        elif limits.of == "span":
            axes, unit, sizes = [x], x.unit, [np.ptp(one.x) for one in dataset.series]
        else:
            axes, unit = [x, y], units.per(y.unit, x.unit)
            sizes = [np.ptp(one.y) / np.ptp(one.x) for one in dataset.series if np.ptp(one.x)]
        size, assumed = middle(np.array(sizes)), [axis for axis in axes if axis.assumed]
        standard = size * (units.factor(unit, limits.unit, experiment.molar_mass) or 0)
        if assumed and (limits.high_if_assumed or 0) < standard <= limits.high:
            message = (
                f"The file does not name all its units. With {_in_units(assumed)}, the "
                f"{experiment.words if limits.of == 'result' else limits.of} is about "
                f"{with_unit(number(size, 2), unit)}, which is unusually large"
                f"{f': perhaps {limits.too_high}' * bool(limits.too_high)}. Write each unit in its header, "
                "in brackets."
            )
            return Finding(
                code="assumed-units", title="Which units?", message=message, hint="Or set x_unit or y_unit."
            )
    return None


def _in_units(axes: list[Axis]) -> str:
    return listed(f"{axis.label.lower()} in {axis.unit}" for axis in axes)
