"""The one place that gives columns their meaning: a table's experiment, and where its variables are."""

from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from labreport import units
from labreport.dataset import LeftOut
from labreport.experiments import GENERIC, packaged
from labreport.experiments.schema import Experiment
from labreport.ingest.columns.assigning import Assignment, assign
from labreport.ingest.columns.evidence import Rank, count_in, named_in
from labreport.ingest.columns.missing import missing
from labreport.ingest.columns.order import by_order
from labreport.ingest.columns.pairing import Binding, bind
from labreport.ingest.columns.pool import Pool, pool_of
from labreport.ingest.columns.stand_ins import Aid, Found, rise_with
from labreport.ingest.headers import tags_in
from labreport.ingest.layout.labels import labels_of
from labreport.ingest.layout.table import Column, Table, numbered
from labreport.ingest.refusal import NoData
from labreport.ingest.vocabulary import COUNTERS, SUMMARIES
from labreport.settings import ReadSettings

Reason = Literal["setting", "title", "columns", "subjects", "unknown"]
Fit = tuple[tuple[int, ...], Reason, Assignment]  # its merit comes first


class Match(Struct, frozen=True, kw_only=True, eq=False):
    table: Table
    assignment: Assignment
    reason: Reason
    bindings: list[Binding]  # the columns of each series
    spare: list[Column]  # those of no variable
    left_out: list[LeftOut]
    rivals: list[Assignment]  # other experiments that fit as well

    @property
    def experiment(self) -> Experiment:
        return self.assignment.experiment

    @property
    def pairs(self) -> list[tuple[Column, Column]]:
        """The columns that stand for x and y."""
        return [(binding[self.assignment.x], binding[self.assignment.y]) for binding in self.bindings]

    @property
    def certainty(self) -> int:
        """0 if only the order of the columns speaks, and 2 if their names do."""
        x, y = self.pairs[0]
        if self.experiment.is_open:
            return (x.header.symbol, y.header.symbol) == ("x", "y")
        return 1 + (self.assignment.weakest > Rank.ORDER and not (x.made or y.made))


def match(table: Table, settings: ReadSettings, name: str) -> Match:
    """Raises NoData if the table fits no experiment, whichever way it is read."""
    if table.turned is None:
        return _match(table, settings, name)
    down, across = (
        _or_none(each, settings, name) for each in (table, replace(table.turned, context=table.context))
    )
    if across and not (down and _is_sound(down)):
        return replace(across, table=replace(across.table, family=table.family))
    return down or _match(table, settings, name)


def _or_none(table: Table, settings: ReadSettings, name: str) -> Match | None:
    try:
        return _match(table, settings, name)
    except NoData:
        return None


def _is_sound(down: Match) -> bool:
    """Not if it sets one of a family against another, or against something else about each subject."""
    x, family = down.pairs[0][0], down.table.family
    if not (down.experiment.plain and any(column in family for pair in down.pairs for column in pair)):
        return True
    if down.experiment.timed == "stations" or x.made:
        return True
    subjects = [column for column in down.spare if column.role == "subject"]
    return x not in family and not is_covariate(x, subjects)


def _match(table: Table, settings: ReadSettings, name: str) -> Match:
    pool = pool_of(table, settings, name)
    fits, tried = _ranked(pool)
    if not fits:
        raise missing(pool, tried)
    _, reason, best = fits[0]
    columns = {name: found.columns for name, found in best.found.items()}
    bindings = [_with_counts(each, best) for each in bind(columns, best.x, best.y, table.columns)]
    if not bindings:
        raise NoData("same-column", "x and y are one column", "The settings x and y name the same column.")
    used = {column for binding in bindings for column in binding.values()}
    spare = [column for column in table.columns if column not in used]
    return Match(
        table=table,
        assignment=best,
        reason=reason,
        bindings=bindings,
        spare=spare,
        left_out=[*table.left_out, *_not_trials(pool, spare, len(bindings))],
        rivals=_rivals(pool, fits),
    )


def _rivals(pool: Pool, fits: list[Fit]) -> list[Assignment]:
    """A model rules out experiments with results of their own, but not the columns that they would use."""
    (merit, _, best), *others = fits
    settings = pool.settings
    if settings.model and not (settings.x or settings.y or best.experiment.is_open):
        unruled = _ranked(replace(pool, settings=replace(settings, model=None)))[0]
        others += [fit for fit in unruled if not fit[2].experiment.plain and fit[2].columns - best.columns]
    return [
        other for own, _, other in others if own[:DECISIVE] >= merit[:DECISIVE] and _competes(other, best)
    ]


def is_covariate(column: Column, subjects: list[Column]) -> bool:
    """Whether a column has one value for each subject, and in no order: hours of sleep, not a time."""
    steps = np.diff(column.values[np.isfinite(column.values)])
    own_rows = any(len(set(labels_of(each, fill=True))) == len(each.cells) for each in subjects)
    return own_rows and bool((steps < 0).any() and (steps > 0).any())


DECISIVE = 4  # the parts of a merit. Those after them only choose what to show while asking


def _ranked(pool: Pool) -> tuple[list[Fit], list[Assignment]]:
    """The experiments that fit, best first, and all that were tried."""
    settings = pool.settings
    if settings.experiment:
        told = _assigned(pool, settings.known[settings.experiment], Aid.SETTING)
        return [] if told.lacking else [((), "setting", told)], [told]
    fits: list[Fit] = []
    tried = []
    for experiment in _candidates(settings):
        titled = named_in(pool.words, experiment)
        tried.append(found := assign(pool, experiment, Aid.TITLE if titled else Aid.NONE))
        if reason := _reason(pool, found, bool(titled)):
            fits.append((_merit(found, titled), reason, found))
    return sorted(fits, key=lambda fit: fit[0], reverse=True) or _unnamed(pool), tried


def _unnamed(pool: Pool) -> list[Fit]:
    """Where no name shows the experiment, x with the stations' places does. Or else it is any two columns."""
    settings = pool.settings
    if (
        pool.xs
        and not pool.ys
        and (settings.stations or settings.spacing or (settings.x_values and len(pool.xs) > 1))
    ):
        for experiment in _candidates(settings):
            stepped = any(variable.step for variable in experiment.columns.values())
            if stepped and not (found := assign(pool, experiment, Aid.SETTING)).lacking:
                return [((), "setting", found)]
    generic = _assigned(pool, settings.known[GENERIC], Aid.NONE)
    return [] if generic.lacking else [((), "unknown", generic)]


def _candidates(settings: ReadSettings) -> list[Experiment]:
    """Whoever sets x, y or the model has no use for a result that is worked out from other ones."""
    own = settings.x or settings.y or settings.model
    handed_on = {each.tracked for each in settings.known.values() if isinstance(each.tracked, str)}
    return [
        each
        for each in settings.known.values()
        if each.name not in (GENERIC, *handed_on) and (each.plain or not own)
    ]


def _assigned(pool: Pool, experiment: Experiment, aid: Aid) -> Assignment:
    if not experiment.is_open:
        return assign(pool, experiment, aid)
    way = experiment.ways[0]
    x, y = experiment.sources(way)
    chosen = by_order(
        replace(pool, xs=pool.xs or pool.placed.get(x, []), ys=pool.ys or pool.placed.get(y, []))
    )
    found = {
        name: Found(
            columns, Rank.ORDER, numbered=name == x and (columns[0].made or pool.table.listed_in == "y")
        )
        for name, columns in zip((x, y), chosen or (), strict=False)
    }
    return Assignment(experiment=experiment, way=way, x=x, y=y, found=found, constants={})


def _reason(pool: Pool, found: Assignment, titled: bool) -> Reason | None:
    """Why the file is of this experiment, if it is. Units alone show only an experiment that allows it."""
    experiment, ranks = found.experiment, sorted(each.rank for each in found.found.values())
    if not found.weakest or ranks[1] < Rank.KIND:
        return None
    if titled:
        return "title"
    if found.assumed or not (experiment.plain or _varies(found)):
        return None
    if found.weakest >= {"units": Rank.SYMBOL, "columns": Rank.NAME}.get(experiment.recognised, np.inf):
        return "columns"
    return _by_trials(pool, found)


def _varies(found: Assignment) -> bool:
    axes = (found.experiment.columns_in(axis) for axis in (found.way.x, found.way.y))
    return all(
        any(c.varies for n in names if n in found.found for c in found.found[n].columns) for names in axes
    )


def _by_trials(pool: Pool, found: Assignment) -> Reason | None:
    """Columns named only "Trial 1" or "Subject A" show an experiment that declares them `unnamed`."""
    experiment = found.experiment
    name = next((name for name in found.found if experiment.columns[name].unnamed), None)
    if name is None or found.found[name].rank < Rank.TRIAL or len(found.found) > 2:
        return None
    trials, preset = (
        found.found[name].columns,
        next(each for key, each in found.found.items() if key != name),
    )
    axis = preset.columns[0]
    if preset.rank < Rank.SYMBOL or (axis.header.text.lower() == "x" and trials[0] not in pool.trials):
        return None
    if experiment.columns[name].unnamed == "any":
        counted = axis is not pool.bare_axis or (not (axis.values % 1).any() and rise_with(axis, trials))
        return "columns" if counted else None
    return "subjects" if _are_subjects(trials, axis, experiment) else None


def _are_subjects(trials: list[Column], axis: Column, experiment: Experiment) -> bool:
    subjects = all("subject" in c.header.tags | tags_in(c.header.text) for c in trials if c.header.role)
    fitting = _is_plausible(trials[0], experiment, "level") and _is_plausible(axis, experiment, "span")
    return bool(subjects and trials[0].role and fitting and axis.header.unit not in ("s", "ms"))


def _is_plausible(column: Column, experiment: Experiment, what: str) -> bool:
    size = float(np.nanmedian(np.abs(column.values)))
    return all(
        limits.low <= size * factor <= limits.high
        for limits in experiment.plausible
        if limits.of == what
        and (factor := units.factor(column.header.unit, limits.unit, experiment.molar_mass))
    )


def _merit(found: Assignment, titled: int) -> tuple[int, ...]:
    """Evidence for every variable counts most, then a title, then how much of the table is explained."""
    experiment = found.experiment
    sound = min(found.weakest, Rank.KIND) * (experiment.plain or _varies(found))
    inherited = bool(experiment.extends) and experiment.name != experiment.extends
    return (
        sound,
        titled,
        len(found.found) + len(found.counted),
        min(found.weakest, Rank.NAME),
        not inherited,
        experiment.name not in packaged(),
        any(variable.unnamed == "subject" for variable in experiment.columns.values()),
        experiment.recognised == "units",
    )


def _competes(other: Assignment, best: Assignment) -> bool:
    """A variant of the same experiment is no rival, and nor is a packaged one to a course's own."""
    ours, theirs = best.experiment, other.experiment
    outranked = ours.name not in packaged() and theirs.name in packaged()
    return other.columns != best.columns or not (theirs.extends == ours.name or outranked or theirs.plain)


def _with_counts(binding: Binding, found: Assignment) -> Binding:
    """With a column for each count that stands in the name of another."""
    counts = {}
    for name in found.counted:
        owner = binding[found.experiment.columns[name].counts]
        values = np.full(len(owner.values), count_in(owner.header, found.experiment, name), float)
        counts[name] = replace(
            numbered(replace(owner.header, unit=""), values, "the name"), places=owner.places
        )
    return binding | counts


def _not_trials(pool: Pool, spare: list[Column], series: int) -> list[LeftOut]:
    return [
        column.left_out(
            "a summary, not a trial" if column.header.tags & {"error", *SUMMARIES} else "not a trial"
        )
        for column in spare
        if (column in pool.summaries and series > 1)
        or (pool.table.across and column.is_numeric and column.role not in COUNTERS)
    ]
