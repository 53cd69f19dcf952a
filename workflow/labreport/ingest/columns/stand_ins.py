"""Columns that stand in for a variable though no name says so: counters, trials, averages, or the rest."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from labreport.experiments.schema import Experiment, Variable
from labreport.ingest.columns.evidence import Rank, unit_fits
from labreport.ingest.columns.narrowing import alike_in_size, prefer
from labreport.ingest.columns.pool import Pool, row_order
from labreport.ingest.layout.table import COLUMN_ORDER, Column
from labreport.ingest.lexicon import term
from labreport.ingest.vocabulary import TIME_POINTS
from labreport.spacing import counts_up, on_a_grid
from labreport.wording import folded

RISING = 3  # steps with the preset variable for each one against it
ALIKE = 4  # the largest ratio between the sizes of several people's readings


class Aid(IntEnum):
    """What, beside the columns, says that the file is of this experiment."""

    NONE = 0
    TITLE = 1
    SETTING = 2


class Found(NamedTuple):
    columns: list[Column]
    rank: Rank
    numbered: bool = False  # the columns count stations or samples
    told: bool = False  # the settings name them


class Gap(NamedTuple):
    """A variable that has no column yet."""

    pool: Pool
    experiment: Experiment
    aid: Aid
    variable: Variable
    claimed: dict[Column, Rank]
    others: list[Found]  # of the other variables
    is_x: bool
    is_noisy: bool
    is_last: bool

    def free(self, columns: list[Column]) -> list[Column]:
        taken = {column for found in self.others for column in found.columns}
        return [c for c in columns if c not in taken and unit_fits(c.header, self.variable) is not False]


def stand_ins(
    pool: Pool,
    experiment: Experiment,
    aid: Aid,
    claims: dict[str, dict[Column, Rank]],
    known: dict[str, Found],
    lacking: list[str],
    axes: tuple[str, str],
) -> dict[str, Found]:
    """`axes` are the variable of x and the noisy one."""
    found: dict[str, Found] = {}
    for search in (_evident, _guessed, _by_row):
        for name in (name for name in lacking if name not in found):
            others, last = [*known.values(), *found.values()], len(found) == len(lacking) - 1
            gap = Gap(
                pool,
                experiment,
                aid,
                experiment.columns[name],
                claims[name],
                others,
                name == axes[0],
                name == axes[1],
                last,
            )
            if own := next((each for each in search(gap) if each.columns), None):
                found[name] = own
    return found


def _evident(gap: Gap) -> Iterator[Found]:
    pool, variable = gap.pool, gap.variable
    means = gap.free([column for column in pool.means if gap.claimed.get(column, 0) >= Rank.SYMBOL])[:1]
    if pool.table.listed_in and pool.table.columns[0].where == COLUMN_ORDER:
        yield Found(gap.free([pool.table.columns[0]]), Rank.UNIT, numbered=True)
    if variable.numbered:
        yield Found(gap.free(_counters(gap))[:1], Rank.UNIT, numbered=True)
    if (axis := pool.bare_axis) and gap.free([axis]):
        yield Found([axis], Rank.UNIT, numbered=bool(variable.numbered) and counts_up(axis.values))
    if gap.is_last and gap.others:
        trials = _trials(gap)
        if all(alike_in_size(column, mean) for column in trials.columns for mean in means):
            yield trials
    yield Found(means, max((gap.claimed[mean] for mean in means), default=Rank.NONE))
    if gap.aid:
        kin = gap.free([column for column in pool.columns if gap.claimed.get(column) == Rank.KIND])
        yield Found([column for column in kin if column.varies] or kin, Rank.KIND)


def counts_laps(column: Column) -> bool:
    """Whether "Lap" holds 1, 2, 3 rather than times."""
    header = column.header
    return (
        header.tags - {"index"} == {"lap"} and not (header.unit or header.symbol) and counts_up(column.values)
    )


def counts_samples(column: Column) -> bool:
    """The same for "Time point"."""
    name = folded(column.header.name).replace(" ", "").replace("_", "")
    return name in TIME_POINTS and not column.header.unit and counts_up(column.values)


def _counters(gap: Gap) -> list[Column]:
    pool, variable = gap.pool, gap.variable
    found = pool.of(variable.numbered)
    if variable.step:
        return found or list(filter(counts_laps, pool.columns))
    found += [column for column in pool.columns if counts_samples(column)]
    if pool.settings.x_values or any(other.rank >= Rank.NAME for other in gap.others):
        found += [c for c in pool.columns if (c.role == "index" or not c.header.text) and counts_up(c.values)]
    return found


def _trials(gap: Gap) -> Found:
    """Columns with the name of a run, a subject or a student. A title may say what they hold."""
    pool, variable = gap.pool, gap.variable
    trials, unknown = gap.free(pool.trials), gap.free(pool.unknown)
    if any("control" in column.header.tags for column in trials):
        trials = [column for column in pool.columns if column in trials or column in unknown]
    several = len(unknown) > 1
    titled = not pool.said.isdisjoint(map(term, variable.names))
    if not trials and variable.unnamed == "any":
        with_units = all(column.header.unit for column in unknown) and (several or pool.table.across)
        nameless = several or not any(column.header.text for column in unknown)
        trials = (
            unknown if with_units or (titled and nameless) or (several and _are_alike(gap, unknown)) else []
        )
    return Found(trials, Rank.SYMBOL if titled else Rank.TRIAL)


def _are_alike(gap: Gap, columns: list[Column]) -> bool:
    preset, sizes = gap.others[0].columns[0], [np.nanmedian(np.abs(column.values)) for column in columns]
    return on_a_grid(preset.values) and rise_with(preset, columns) and max(sizes) < ALIKE * min(sizes)


def rise_with(axis: Column, columns: list[Column]) -> bool:
    steps = np.concatenate([np.diff(column.values) * np.diff(axis.values) for column in columns])
    return bool(np.sum(steps > 0) > RISING * np.sum(steps < 0))


def _guessed(gap: Gap) -> Iterator[Found]:
    """What is left. Only a setting allows it for any but the measured variable."""
    pool = gap.pool
    lettered = [c for c in pool.columns if gap.aid == Aid.SETTING and c.header.symbol and not c.header.unit]
    allowed = {*pool.unknown, *lettered}
    unknown = gap.free([column for column in pool.columns if column in allowed])
    if _is_given(gap):  # a column in no order does not number the stations or samples
        unknown = [column for column in unknown if counts_up(column.values) or _never_falls(column)]
    if gap.is_last and gap.aid >= (Aid.TITLE if gap.is_noisy else Aid.SETTING):
        if gap.is_noisy or len(gap.others[0].columns) == 1:
            whole = prefer(unknown, lambda column: "delta" not in column.header.tags)
            yield Found(prefer(whole, _is_telling), Rank.ORDER)
        means = [column for column in pool.means if not column.role]
        yield Found(gap.free(means)[:1], Rank.ORDER)
    elif gap.aid == Aid.SETTING and len(unknown) > 1:
        even = [column for column in unknown if on_a_grid(column.values)]
        yield Found(
            unknown[:1] if gap.experiment.timed != "stations" else even * (len(even) == 1), Rank.ORDER
        )


def _is_given(gap: Gap) -> bool:
    settings = gap.pool.settings
    return bool(
        (gap.variable.step and (settings.spacing or settings.stations)) or (gap.is_x and settings.x_values)
    )


def _never_falls(column: Column) -> bool:
    """Except to start again."""
    values = column.values[np.isfinite(column.values)]
    return bool((values[1:][np.diff(values) < 0] == values[0]).all())


def _is_telling(column: Column) -> bool:
    return "concentration" in column.header.tags or bool(column.header.symbol)


def _by_row(gap: Gap) -> Iterator[Found]:
    """The rows count the stations or samples, where the settings say what those are."""
    if _is_given(gap) or (gap.variable.step and gap.aid == Aid.SETTING):
        beside = [column for found in gap.others for column in found.columns] or gap.free(gap.pool.trials)
        if beside and (gap.is_last or not gap.others):
            yield Found([row_order(max(beside, key=lambda column: column.count))], Rank.UNIT, numbered=True)


def with_trials(pool: Pool, variable: Variable, found: dict[str, Found], name: str) -> Found:
    """The measured columns, with those beside them that bear only a trial's or a student's name."""
    own, taken = found[name], {column for each in found.values() for column in each.columns}
    trials = [
        column
        for column in pool.trials
        if column not in taken and unit_fits(column.header, variable) is not False
    ]
    if own.columns[0].header.run or pool.table.across:
        if own.rank == Rank.UNIT:  # "Subject 1 (nmol/l)", beside which "Ana (nmol/l)" is a subject too
            trials += [
                column
                for column in pool.unknown
                if column not in taken and unit_fits(column.header, variable)
            ]
        joined = {*own.columns, *trials}
        return own._replace(columns=[column for column in pool.columns if column in joined] or own.columns)
    # A plain "Time" beside several trials is their average.
    restated = len(trials) > 1 and alike_in_size(trials[0], own.columns[0])
    return own._replace(columns=trials) if restated else own
