"""The refusal of a table that fits no experiment: what was found, what was missing and what would work."""

from labreport.ingest.columns.assigning import Assignment
from labreport.ingest.columns.evidence import Rank
from labreport.ingest.columns.pool import Pool
from labreport.ingest.refusal import NoData
from labreport.tidy import heading
from labreport.wording import listed, quoted

X_VALUES = "x_values: [0, 0.1, 0.2]"


def missing(pool: Pool, tried: list[Assignment]) -> NoData:
    numeric = [column for column in pool.table.columns if column.is_numeric]
    noun = "row" if pool.table.across else "column"
    empty = [c.title for c in pool.table.columns if c.header.measured and not c.is_numeric]
    near = [
        each
        for each in tried
        if not each.experiment.is_open and (pool.settings.experiment or _nearness(pool, each)[0])
    ]
    nearest = max(
        (each for each in near if each.lacking), key=lambda each: _nearness(pool, each), default=None
    )
    config = ""
    if empty:
        problem = f", but none in {listed(empty, 4)}. Write one number in each cell of that {noun}."
    elif nearest:
        problem, config = _lacks(nearest, noun, alone=set(numeric) <= {*nearest.columns, *pool.trials})
    elif any(column.header.condition for column in numeric):
        problem, config = ", but no x for them. Add it, or give it in the setting x_values.", X_VALUES
    elif len(numeric) < 2:
        problem = f" only. A fit needs two {noun}s, each with its name and unit, such as “Time (s)”."
    else:
        problem = f", but their names fit no experiment. Name the {noun}s to fit in the settings x and y."
    titles = listed(dict.fromkeys(column.title for column in numeric), 8)
    found = f"The table has numbers in {titles or 'a few stray cells'}"
    return NoData(
        "no-columns",
        "Columns not recognised",
        found + problem,
        config,
        nearest.experiment.name if nearest else "",
    )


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


def _lacks(found: Assignment, noun: str, alone: bool) -> tuple[str, str]:
    """The end of the sentence, and the setting that it offers. `alone`: no other column could be meant."""
    experiment, name = found.experiment, found.lacking[0]
    variable, label = experiment.columns[name], experiment.label(name)
    example = quoted(heading(label, experiment.unit(name)))
    lacks = f", but no {label.lower()}. Add a {noun} {example}"
    if variable.step and alone:
        advice = f"if the rows are evenly spaced {variable.numbered}s in order, give the step between them"
        return f"{lacks}, or, {advice} in the setting spacing.", f"spacing: {variable.step:g} {variable.unit}"
    if variable.numbered and name == found.x:
        return (
            f"{lacks}, or give the {variable.numbered} times in the setting x_values.",
            X_VALUES,
        )
    setting = "settings x and y" if experiment.plain else "setting columns"
    return (
        f", but no {noun} is named as the {label.lower()}. Add or rename one, as {example}, or name the "
        f"{noun}s to fit in the {setting}."
    ), ""
