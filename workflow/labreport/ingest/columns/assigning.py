"""One experiment's variables among a table's columns: by a setting, by name and unit, and last by order."""

from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from labreport.experiments.schema import Experiment, Way
from labreport.experiments.working import Constant, constants_of
from labreport.ingest.columns.evidence import Rank, count_in, rank
from labreport.ingest.columns.narrowing import alike_in_size, narrowed, one_name
from labreport.ingest.columns.notes import stated_value
from labreport.ingest.columns.pool import Pool
from labreport.ingest.columns.stand_ins import Aid, Found, counts_laps, counts_samples, stand_ins, with_trials
from labreport.ingest.layout.table import Column
from labreport.ingest.lexicon import dimension_of, term
from labreport.ingest.refusal import Unreadable
from labreport.spacing import counts_up, on_a_grid
from labreport.units import LENGTH


class Assignment(Struct, frozen=True, kw_only=True, eq=False):
    experiment: Experiment
    way: Way
    x: str  # the variables whose cells stand for x and y
    y: str
    found: dict[str, Found]
    constants: dict[str, Constant]  # variables that are stated once, and so have no column
    titled: bool = False
    counted: tuple[str, ...] = ()  # counts that stand in another column's name
    assumed: tuple[str, ...] = ()  # those of the constants that are only the declaration's default

    @property
    def lacking(self) -> list[str]:
        return [
            name for name in self.way.columns if name not in (*self.found, *self.constants, *self.counted)
        ]

    @property
    def weakest(self) -> Rank:
        return Rank.NONE if self.lacking else min(found.rank for found in self.found.values())

    @property
    def columns(self) -> set[Column]:
        return {column for found in self.found.values() for column in found.columns}


class Search(Struct, frozen=True, eq=False, dict=True):
    pool: Pool
    experiment: Experiment
    aid: Aid

    def rank(self, column: Column, name: str) -> Rank:
        variable = self.experiment.columns[name]
        index = variable.unit == "" and counts_up(column.values)  # "N" over 1, 2, 3
        if index or counts_laps(column) or (variable.numbered == "sample" and counts_samples(column)):
            return Rank.NONE
        own = rank(column.header, self.experiment, name)
        return Rank.NAME if Rank.SYMBOL <= own < Rank.NAME and name in self.spelled_out else own

    @cached_property
    def spelled_out(self) -> set[str]:
        """The variables that a column of errors names: beside "Voltage uncertainty", V is a voltage."""
        errors = [column.header for column in self.pool.table.columns if "error" in column.header.tags]
        return {
            name
            for name in self.experiment.columns
            for each in errors
            if rank(each, self.experiment, name) >= Rank.NAME
        }

    @cached_property
    def claims(self) -> dict[str, dict[Column, Rank]]:
        """For each variable, the columns and summaries that speak for no other more strongly."""
        claims: dict[str, dict[Column, Rank]] = {name: {} for name in self.experiment.columns}
        for column in (*self.pool.columns, *self.pool.summaries):
            ranks = {name: self.rank(column, name) for name in claims}
            for name, own in ranks.items():
                if own and own == max(ranks.values()):
                    claims[name][column] = own
        return claims


def assign(pool: Pool, experiment: Experiment, aid: Aid) -> Assignment:
    """The best of the experiment's ways. It may lack variables."""
    search = Search(pool, experiment, aid)
    every = experiment.ways
    ways = [way for way in every if pool.placed.keys() <= set(way.columns)] or every

    def merit(each: Assignment) -> tuple[int, ...]:
        # A column that is named as the period is the period. Unnamed ones go the way that explains most.
        explained = len(each.way.columns) - len(each.lacking) - len(each.assumed)
        named = min(each.weakest, Rank.NAME)
        evidence = sum(found.rank for found in each.found.values())
        return -len(each.lacking), named, -len(each.assumed), *((explained, evidence) * (named < Rank.NAME))

    return max((_assign_way(search, way) for way in ways), key=merit)


def _assign_way(search: Search, way: Way) -> Assignment:
    pool, experiment = search.pool, search.experiment
    x, y = experiment.sources(way)
    constants = constants_of(
        {key: value for key, value in pool.settings.constants.items() if key in way.columns}
    )
    found = _from_settings(search, x, y)
    for name in way.columns:
        if name not in (*found, *constants) and (own := _by_name(search, way, name, found)):
            found[name] = own
    draft = _with_values(
        search,
        Assignment(
            experiment=experiment,
            way=way,
            x=x,
            y=y,
            found=found,
            constants=constants,
            titled=bool(search.aid),
        ),
    )
    draft = _with_stand_ins(search, draft)
    defaults = {
        name: Constant(value, None, experiment.unit(name))
        for name in draft.lacking
        if (value := experiment.columns[name].default) is not None
    }
    draft = replace(draft, constants=draft.constants | defaults, assumed=tuple(defaults))
    # An axis is known by the cells of a column that varies, and not by a mass that is written once.
    steady = [name for name in draft.found if not (_varies(draft, name) or draft.found[name].told)]
    x, y = experiment.sources(way, draft.constants, steady)
    return _one_name_each(search, replace(draft, x=x, y=y))


def _varies(draft: Assignment, name: str) -> bool:
    return name in draft.found and any(
        column.count > 1 and column.varies for column in draft.found[name].columns
    )


def _from_settings(search: Search, x: str, y: str) -> dict[str, Found]:
    pool, named = search.pool, search.aid == Aid.SETTING
    xs, ys = _or_lettered(pool) if named and not search.claims[x] and not pool.trials else (pool.xs, pool.ys)
    spaced = pool.settings.stations or pool.settings.spacing
    if spaced and pool.table.listed_in and named:  # whichever axis the lengths are, the list is the other
        measured = y if dimension_of(search.experiment.columns[x]) == LENGTH else x
        return {measured: _told(search, measured, xs or ys)}
    if named:
        _refuse_swapped(search, x, y)
    return {
        name: _told(search, name, columns)
        for name, columns in ({x: xs, y: ys} | pool.placed).items()
        if columns and name in search.experiment.columns
    }


def _refuse_swapped(search: Search, x: str, y: str) -> None:
    pool = search.pool
    swapped = [(c, x, y) for c in pool.xs if c.header.name.lower() != "x"] + [(c, y, x) for c in pool.ys]
    if any(search.rank(c, other) >= Rank.SYMBOL > search.rank(c, own) for c, own, other in swapped):
        label = search.experiment.label(x).lower()
        message = f"In {search.experiment.name} x names the {label}, and y the other column. Swap the two."
        raise Unreadable("swapped-settings", f"x is the {label}", message)


def _or_lettered(pool: Pool) -> tuple[list[Column], list[Column]]:
    """Columns called just x and y mean what those settings do, in an experiment that the settings name."""
    xs, ys = ([c for c in pool.columns if c.header.symbol == axis and c.header.plain] for axis in "xy")
    whole = (pool.xs or xs) and (pool.ys or ys) and not any(c.header.unit and c.role for c in xs)
    return (pool.xs or xs, pool.ys or ys) if whole else (pool.xs, pool.ys)


def _told(search: Search, name: str, columns: list[Column]) -> Found:
    """A named column is always used. But only its name can show which experiment this is."""
    if all(column.role == search.experiment.columns[name].numbered != "" for column in columns):
        return Found(columns, Rank.UNIT, numbered=True)
    aided = search.aid == Aid.SETTING or (search.aid and search.pool.table.listed_in)
    least = (
        Rank.SYMBOL
        if aided or name in search.pool.placed
        else Rank.TRIAL
        if search.pool.table.listed_in
        else Rank.NONE
    )
    own = min(search.rank(column, name) for column in columns)
    return Found(columns, max(own if own >= Rank.SYMBOL else Rank.NONE, least), told=True)


def _by_name(search: Search, way: Way, name: str, found: dict[str, Found]) -> Found | None:
    taken = {column for each in found.values() for column in each.columns} | set(search.pool.summaries)
    claimed = search.claims[name]
    ranks = {column: own for column, own in claimed.items() if own >= Rank.SYMBOL and column not in taken}
    if not ranks:
        return None
    columns = [*ranks, *(column for column in _coordinates(search.pool, [*ranks]) if column not in taken)]
    # Variables with the same names, such as two masses, take such columns in turn.
    sharing = [key for key in way.columns if key not in found and search.claims[key] == claimed]
    if len(sharing) > 1:
        columns = columns[:: len(sharing)]
    axis = dict(zip(search.experiment.sources(way), "xy", strict=True)).get(name)
    columns = narrowed(columns, lambda text: f"{axis}: {text}" if axis else f"columns: {{{name}: {text}}}")
    # Unnamed trials beside a named column of another size are what it was worked out from.
    best = max(columns, key=lambda column: ranks.get(column, Rank.NONE))
    if not best.header.run:
        columns = [c for c in columns if ranks.get(c, 0) >= ranks.get(best, 0) or alike_in_size(c, best)]
    return Found(columns, max(ranks.get(column, Rank.SYMBOL) for column in columns))


def _coordinates(pool: Pool, columns: list[Column]) -> list[Column]:
    """A video's y and z, if its x is among these."""
    if not any(column.header.symbol == "x" for column in columns):
        return []
    return [c for c in pool.of("", columns[0].role) if c.header.symbol in ("y", "z") and c not in columns]


def _with_values(search: Search, draft: Assignment) -> Assignment:
    """With the variables that a header or a line of the file states once. Each axis keeps a column."""
    experiment, way, constants, counted = search.experiment, draft.way, dict(draft.constants), []
    for name in draft.lacking:
        variable = experiment.columns[name]
        owners = draft.found[variable.counts].columns if variable.counts in draft.found else []
        if owners and all(count_in(column.header, experiment, name) for column in owners):
            counted.append(name)
            continue
        left = [
            [n for n in experiment.columns_in(axis) if n not in (name, *constants)] for axis in (way.x, way.y)
        ]
        measured = all(
            any(_varies(draft, each) or not experiment.columns[each].exact for each in names)
            for names in left
        )
        if measured and (value := stated_value(search.pool.table, experiment, name)):
            constants[name] = value
    x, y = experiment.sources(way, without=constants)
    return replace(draft, x=x, y=y, constants=constants, counted=tuple(counted))


def _with_stand_ins(search: Search, draft: Assignment) -> Assignment:
    """With columns for the variables that no name speaks for. The preset variable chooses first."""
    found, noisy = dict(draft.found), draft.x if search.experiment.defaults.get("noisy") == "x" else draft.y
    lacking = [name for name in draft.lacking if search.experiment.columns[name].default is None]
    lacking.sort(key=lambda name: name == noisy)
    found |= stand_ins(
        search.pool, search.experiment, search.aid, search.claims, found, lacking, (draft.x, noisy)
    )
    if noisy in draft.found and not found[noisy].told:
        found[noisy] = with_trials(search.pool, search.experiment.columns[noisy], found, noisy)
    return replace(draft, found=found)


def _one_name_each(search: Search, draft: Assignment) -> Assignment:
    """Where the other variables have one column each, columns of different names are not runs."""
    found = dict(draft.found)
    for name, own in draft.found.items():
        if (
            own.told
            or own.rank < Rank.SYMBOL
            or any(len(each.columns) > 1 for key, each in found.items() if key != name)
        ):
            continue
        terms = [term(each) for each in search.experiment.columns[name].names]

        def merit(column: Column, name: str = name, terms: list[str] = terms) -> tuple[int, ...]:
            place = next((at for at, tag in enumerate(terms) if tag in column.header.tags), 0)
            return -place, min(search.rank(column, name), Rank.NAME)

        columns = one_name(own.columns, merit)
        preset = name == draft.y and search.experiment.timed and all(on_a_grid(c.values) for c in columns)
        runs = all("run" in column.header.tags for column in columns)
        found[name] = own._replace(columns=columns[:1] if preset and not runs else columns)
    return replace(draft, found=found)
