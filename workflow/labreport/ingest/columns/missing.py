"""The refusal of a table that fits no experiment: what was found, what was missing and what would work."""

from collections import Counter

from labreport.experiments import GENERIC
from labreport.ingest.columns.assigning import Assignment
from labreport.ingest.columns.evidence import Rank, is_named_but_unfit
from labreport.ingest.columns.pool import Pool
from labreport.ingest.layout.families import are_axes
from labreport.ingest.layout.labels import as_setting, labels_of
from labreport.ingest.layout.table import Column
from labreport.ingest.refusal import NoData
from labreport.ingest.vocabulary import IDENTIFIERS
from labreport.tidy import heading
from labreport.units import TIME
from labreport.wording import listed, quoted

MOST_TYPED = 50  # sample times that anyone would type into a setting


def missing(pool: Pool, tried: list[Assignment]) -> NoData:
    numeric = [column for column in pool.table.columns if column.is_numeric]
    noun = "row" if pool.table.across else "column"
    empty = [c.title for c in pool.table.columns if c.header.measured and not c.is_numeric]
    nearest = _nearest(pool, tried)
    if empty:
        problem, config = (
            f", but none in {listed(empty, 4)}. Write one number in each cell of that {noun}.",
            "",
        )
    elif nearest:
        problem, config = _lacks(pool, nearest, noun)
    else:
        problem, config = _unknown(pool, numeric, noun)
    titles = listed(dict.fromkeys(column.title for column in numeric), 8)
    message = f"The table has numbers in {titles or 'a few stray cells'}{problem}"
    meant = nearest.experiment.name if nearest else ""
    return NoData("no-columns", "Columns not recognised", message, config, meant)


def _nearest(pool: Pool, tried: list[Assignment]) -> Assignment | None:
    """The experiment that a setting or a title names, or that would explain all the columns."""
    near = [
        each
        for each in tried
        if each.lacking and not each.experiment.is_open
        if pool.settings.experiment or (_nearness(pool, each)[0] and (each.titled or _is_alone(pool, each)))
    ]
    return max(near, key=lambda each: _nearness(pool, each), default=None)


def _is_alone(pool: Pool, found: Assignment) -> bool:
    """Whether no other column could be meant for the variable that it lacks."""
    others = set(pool.columns) - {*found.columns, *pool.trials}
    return all(column.role in (*IDENTIFIERS, "index") or not column.header.text for column in others)


def _nearness(pool: Pool, found: Assignment) -> tuple[int, ...]:
    experiment = found.experiment
    least = Rank.SYMBOL if found.titled or experiment.recognised == "units" else Rank.NAME
    named = sum(each.rank >= least for each in found.found.values())
    trials = any(experiment.columns[name].unnamed == "any" for name in found.lacking) and bool(pool.trials)
    same_unit = any(
        c.header.unit == experiment.unit(n) for n, each in found.found.items() for c in each.columns
    )
    return (
        bool(named or trials),
        found.titled,
        -len(found.lacking),
        experiment.plain,
        same_unit,
        experiment.recognised == "units",
    )


def _lacks(pool: Pool, found: Assignment, noun: str) -> tuple[str, str]:
    """The end of the sentence, and the setting that it offers."""
    experiment, name = found.experiment, found.lacking[0]
    variable, label = experiment.columns[name], experiment.label(name)
    example = quoted(heading(label, experiment.unit(name)))
    lacks = f", but no {label.lower()}. Add a {noun} {example}"
    for column in pool.table.columns:
        if column.is_numeric and is_named_but_unfit(column.header, variable):
            unit = experiment.unit(name)
            return (
                f", but {column.title} is in {column.header.unit}, which does not convert to {unit}. "
                f"Give the {label.lower()} in a unit such as {unit}."
            ), ""
    only = len(found.lacking) == 1
    if only and variable.step and _is_alone(pool, found):
        return f"{lacks}.", f"spacing: {variable.step:g} {variable.unit}"
    if only and variable.numbered and name == found.x and (times := _x_values(pool)):
        return f"{lacks}.", times
    axes = (experiment.columns_in(axis) for axis in (found.way.x, found.way.y))
    if only and all(set(names) & found.found.keys() for names in axes):
        line = quoted(f"{label} = … {experiment.unit(name)}".strip())
        return f"{lacks}, or if it never changed, a line {line} above the table.", ""
    named = _x_and_y(pool)
    return (
        f", but no {noun} is named as the {label.lower()}. Add or rename one, as {example}."
    ), named and f"experiment: {GENERIC}, {named}"


def _unknown(pool: Pool, numeric: list[Column], noun: str) -> tuple[str, str]:
    if any(column.header.condition for column in numeric) and (times := _x_values(pool)):
        return f", but no x for them. Add a {noun} with its name and unit.", times
    if len(numeric) < 2:
        return f" only. A fit needs two {noun}s, each with its name and unit, such as “Load (N)”.", ""
    why = "they are not trials of one thing" if are_axes(numeric) else "their names fit no experiment"
    return f", but {why}. Keep the two {noun}s to be fitted, or use the lab’s template.", _x_and_y(pool)


def _x_values(pool: Pool) -> str:
    """With as many numbers as a series has rows."""
    labels = [c for c in pool.table.columns if c.role in IDENTIFIERS and not c.header.run]
    rows = Counter(zip(*(labels_of(column, fill=True) for column in labels), strict=True))
    count = max(rows.values(), default=0)
    count = count if count > 1 else len(pool.table.columns[0].cells)
    return f"x_values: {list(range(count))}" if count <= MOST_TYPED else ""


def _x_and_y(pool: Pool) -> str:
    """Two of the columns, as an example: those already named, a time, and the first ones that vary."""
    columns = list(pool.table.columns)
    numeric = [column for column in columns if column.is_numeric and column.count > 1 and column.varies]
    numeric.sort(key=lambda column: (column not in pool.columns, column.role in (*IDENTIFIERS, "index")))
    free = [column for column in numeric if column not in (*pool.xs, *pool.ys)]
    xs = pool.xs or [column for column in free if column.role == TIME][:1] or free[:1]
    ys = pool.ys or [column for column in free if column not in xs][:1]
    return f"{as_setting('x', xs, columns)}, {as_setting('y', ys, columns)}" if xs and ys else ""
