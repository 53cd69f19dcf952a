"""The sentences of "How this file was read"."""

from labreport.dataset import Axis, Dataset
from labreport.ingest.layout.table import Column
from labreport.ingest.series.axes import SOME_UNIT
from labreport.ingest.series.runs import Extract, Run
from labreport.rounding import count, measurement
from labreport.settings import ReadSettings
from labreport.wording import listed, quoted, sentence

REASONS = {
    "setting": "the course says so",
    "title": "the file, its folder or its columns are named so",
    "columns": "the columns are named so",
    "subjects": "it has a value for each subject",
    "unknown": "the columns match no known experiment",
}
TIMED = {"stations": "the positions are preset", "clock": "the times tick like a sensor’s clock"}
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
            f"The file names no units, so {assumed} are assumed: write yours in the headers if they differ."
        )
    parts = []
    for name, axis in axes.items():
        setting = f"{found.axis_of[name]}_unit" if name in found.axis_of else ""
        others = [
            unit for unit in dict.fromkeys(run.units[name] for run in runs) if unit not in ("", axis.unit)
        ]
        if axis.assumed and name not in spaced:
            parts.append(f"{nouns[name]} has no unit, so {axis.unit} is assumed")
        elif axis.unit == SOME_UNIT:
            parts.append(f"{nouns[name]} has no unit, so the slope is per unit of it")
        elif axis.unit and not is_counted(axis):
            source = ", as the course says" if getattr(settings, setting, None) else ""
            converted = f", converted from {listed(others, 4)} where needed" if others else ""
            parts.append(f"{nouns[name]} is in {axis.unit}{source}{converted}")
    return _sentence(parts)


def is_counted(axis: Axis) -> bool:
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
