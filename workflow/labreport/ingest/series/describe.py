"""The sentences of "How this file was read", and the questions that the reading leaves."""

from labreport.dataset import Axis, Dataset
from labreport.experiments import GENERIC
from labreport.ingest.columns.evidence import Rank
from labreport.ingest.layout.table import Column
from labreport.ingest.series.runs import Extract, Run
from labreport.result import Finding
from labreport.rounding import count, measurement
from labreport.settings import ReadSettings
from labreport.wording import listed, quoted, sentence

REASONS = {
    "setting": "the settings say so",
    "title": "the file, its folder or its columns are named so",
    "columns": "the columns are named so",
    "subjects": f"it has a value for each subject (experiment: {GENERIC} changes that)",
    "unknown": "the columns match no known experiment",
}
TIMED = {"stations": "the positions are preset", "clock": "the times tick like a sensor’s clock"}
NARROW = 20  # plausible results that span less than this factor would show a wrong unit
MOST_TITLES, LONGEST_TITLES = 3, 60


def describe(
    dataset: Dataset,
    extracts: list[Extract],
    runs: list[Run],
    settings: ReadSettings,
    remarks: tuple[str, ...],
) -> tuple[str, ...]:
    axes = dataset.columns or dict(zip(runs[0].readings, (dataset.x, dataset.y), strict=True))
    nouns = {name: name if dataset.declaration.is_open else axis.label.lower() for name, axis in axes.items()}
    sentences = (
        _sentence(_columns(nouns, extracts, runs) + _constants(dataset, extracts[0])),
        _units(axes, nouns, extracts[0], runs, settings),
        _series(dataset, extracts),
        " ".join(dict.fromkeys([*remarks, *(remark for found in extracts for remark in found.remarks)])),
    )
    return tuple(filter(None, sentences))


def _sentence(parts: list[str]) -> str:
    text = "; ".join(parts)
    return text and f"{text if text[1] == ' ' else sentence(text)}."


def _titles(columns: list[Column], across: bool) -> str:
    distinct = list(dict.fromkeys(columns))
    first, titles = distinct[0], list(dict.fromkeys(column.title for column in distinct))
    if len(distinct) == 1 and first.header.text and first.places[0, 1]:
        return f"{first.where}, {first.title}"
    if len(distinct) > 2 and across:
        return f"{len(distinct):,} rows, starting with {first.where}"
    few = len(titles) <= MOST_TITLES and len("".join(titles)) < LONGEST_TITLES
    return listed(titles) if few else f"{titles[0]} and {len(titles) - 1:,} more"


def _columns(nouns: dict[str, str], extracts: list[Extract], runs: list[Run]) -> list[str]:
    across = extracts[0].match.table.across
    parts = [
        f"{noun} is from {_titles([run.columns[name] for run in runs], across)}"
        for name, noun in nouns.items()
    ]
    errors = {name: source for found in extracts for name, source in found.error_sources.items()}
    parts += [f"the errors of {nouns[name]} are from {source}" for name, source in errors.items()]
    said = {*errors.values(), *(key.title for found in extracts for key in found.keys)}
    apart = {entry.where for found in extracts for entry in found.left_out}
    spare = [
        column for found in extracts for column in found.match.spare if column.is_numeric and column.count > 1
    ]
    if unused := list(
        dict.fromkeys(c.title for c in spare if c.title not in said and sentence(c.where) not in apart)
    ):
        parts.append(f"{listed(unused, MOST_TITLES)} {'was' if len(unused) == 1 else 'were'} not used")
    return parts


def _constants(dataset: Dataset, found: Extract) -> list[str]:
    assignment = found.match.assignment
    return [
        f"{dataset.declaration.label(name).lower()} is {'taken to be ' * (name in assignment.assumed)}"
        f"{measurement(*value)} throughout"
        for name, value in assignment.constants.items()
    ]


def _units(
    axes: dict[str, Axis], nouns: dict[str, str], found: Extract, runs: list[Run], settings: ReadSettings
) -> str:
    # Of numbered stations, a remark says what spacing was assumed.
    numbered = [name for name, each in found.match.assignment.found.items() if each.numbered]
    spaced = [name for name in numbered if found.match.experiment.columns[name].step]
    if all(axis.assumed for axis in axes.values()) and not spaced:
        assumed = listed(axis.unit for axis in axes.values())
        return (
            f"The file names no units, so {assumed} are assumed (the settings x_unit and y_unit change that)."
        )
    parts = []
    for name, axis in axes.items():
        setting = f"{found.axis_of[name]}_unit" if name in found.axis_of else ""
        others = [
            unit for unit in dict.fromkeys(run.units[name] for run in runs) if unit not in ("", axis.unit)
        ]
        if axis.assumed and name not in spaced:
            changes = f" (the setting {setting} changes that)" * bool(setting)
            parts.append(f"{nouns[name]} has no unit, so {axis.unit} is assumed{changes}")
        elif axis.unit and not _is_counted(axis):
            source = ", as the settings say" if getattr(settings, setting, None) else ""
            converted = f", converted from {listed(others, 4)} where needed" if others else ""
            parts.append(f"{nouns[name]} is in {axis.unit}{source}{converted}")
    return _sentence(parts)


def _is_counted(axis: Axis) -> bool:
    return axis.unit == axis.label.lower()


def _series(dataset: Dataset, extracts: list[Extract]) -> str:
    experiment, sizes = dataset.declaration, [len(series.x) for series in dataset.series]
    fewest = "" if min(sizes) == max(sizes) else f"{min(sizes):,} to "
    what = f"{dataset.series_counted()} of {fewest}{count(max(sizes), experiment.point)}"
    keys = list(dict.fromkeys(key.title for found in extracts for key in found.keys))
    if keys and len(sizes) > 1:
        what += f", told apart by {listed(keys, 4)}"
    conditions = list(dict.fromkeys(series.condition for series in dataset.series if series.condition))
    if len(conditions) > 1:
        what += f", in the conditions {listed(map(quoted, conditions), 4)}"
    if experiment.timed == "stations" and all(finding.code != "lap-times" for finding in dataset.findings):
        what += ", timed from one start"
    reason = extracts[0].match.reason
    because = TIMED[experiment.timed] if experiment.timed and reason == "columns" else REASONS[reason]
    return f"Read as the experiment {experiment.name}, because {because}: {what}."


def questions(dataset: Dataset, found: Extract, run: Run) -> list[Finding]:
    asked = (
        _per_sample(dataset, run),
        _rivals(dataset, found),
        _by_order(dataset, found, run),
        _no_units(dataset, found),
    )
    return [finding for finding in asked if finding]


def _per_sample(dataset: Dataset, run: Run) -> Finding | None:
    if dataset.declaration.is_open or not _is_counted(dataset.x):
        return None
    noun, title = dataset.x.unit, next(iter(run.columns.values())).title
    message = (
        f"The numbers in {title} count the {noun}s but are not times, so the result is a change per "
        f"{noun}. For a rate, give the {noun} times in the setting x_values, and their unit in x_unit."
    )
    return Finding(code="sample-index", title=f"Rate is per {noun}", message=message, matters=False)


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
        "Put the experiment’s name in a line above the table, or set experiment."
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
    assumed = [
        f"{axis.label.lower()} in {axis.unit}"
        for axis in dataset.columns.values()
        if axis.assumed and axis.unit != "s"
    ]
    told = any(limits.high < NARROW * limits.low for limits in dataset.declaration.plausible)
    if not assumed or told or found.match.reason == "setting":
        return None
    message = (
        f"The file does not name all its units, so it was read with {listed(assumed)}. In any other unit the "
        "result is wrong by a large factor. Write each unit in its header, in brackets."
    )
    return Finding(
        code="assumed-units",
        title="Which units?",
        message=message,
        config=f"experiment: {dataset.experiment}",
    )
