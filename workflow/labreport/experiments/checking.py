"""Mistakes in a course's declarations, found before any file is read."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from labreport import units
from labreport.errors import UserError
from labreport.experiments import when_tracked
from labreport.experiments.schema import Experiment
from labreport.experiments.working import axis_calculations, constants_of, result_calculation
from labreport.models.choice import choose
from labreport.models.formula import CONSTANTS, FUNCTIONS, names_in
from labreport.settings import parse_settings

MOST_COLUMNS, MOST_FORMULAS = 12, 6


def check(experiment: Experiment, known: Mapping[str, Experiment]) -> None:
    """Raises UserError, with one line that names the key."""
    _check_columns(experiment)
    constants = constants_of(experiment.constants)
    names = [*experiment.columns, *constants]
    for name, variable in experiment.columns.items():
        for formula in variable.formulas:
            _check_formula(f"columns.{name}.from", formula, names, experiment.columns)
    for key in "xy":
        _check_formula(key, getattr(experiment, key), names, experiment.columns)
    _check_ways(experiment)
    _check_result(experiment)
    constants_of({key: text for key in ("peak", "responder") if (text := getattr(experiment, key))})
    _check_alternatives(experiment, names)
    if isinstance(experiment.tracked, str) and experiment.tracked not in ("", *known):
        raise UserError(f"`tracked` must be one of {', '.join(known)}, not {experiment.tracked!r}")
    if isinstance(experiment.tracked, dict):
        check(when_tracked(experiment, known), known)


def _check_columns(experiment: Experiment) -> None:
    formulas = sum(len(variable.formulas) for variable in experiment.columns.values())
    if len(experiment.columns) > MOST_COLUMNS or formulas > MOST_FORMULAS:
        raise UserError(f"it may have {MOST_COLUMNS} `columns`, with {MOST_FORMULAS} formulas under `from`")
    for name in (*experiment.columns, *experiment.constants):
        if names_in(name) != (name,) or name in FUNCTIONS:
            raise UserError(f"{name!r} cannot stand in a formula: call it by one word, such as d or m1")
    if both := experiment.columns.keys() & experiment.constants.keys():
        raise UserError(f"{min(both)} is in both `columns` and `constants`")
    for name, variable in experiment.columns.items():
        if variable.unit and not units.dimension(experiment.unit(name)):
            raise UserError(f"`columns.{name}.unit`: {variable.unit!r} is not a known unit")
        if variable.counts not in ("", *experiment.columns):
            raise UserError(f"`columns.{name}.counts`: there is no column {variable.counts!r}")


def _check_formula(key: str, formula: str, known: list[str], needed: Mapping[str, object]) -> None:
    used = names_in(formula)
    if unknown := [name for name in used if name not in (*known, *FUNCTIONS, *CONSTANTS)]:
        raise UserError(f"`{key}` uses {unknown[0]!r}, but it can only use {', '.join(known)}")
    if not needed.keys() & set(used):
        raise UserError(f"`{key}` must use one of {', '.join(needed)}")


def _check_ways(experiment: Experiment) -> None:
    uses = {name: experiment.columns_in(" ".join(each.formulas)) for name, each in experiment.columns.items()}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        raise UserError(f"`from` goes round in a circle: {' from '.join(error.args[1])}") from None
    for way in experiment.ways:
        if len(set(experiment.sources(way))) < 2:
            raise UserError("`x` and `y` must use two columns or more between them")
        axis_calculations(experiment, way, constants_of(experiment.constants), {})


def _check_alternatives(experiment: Experiment, names: list[str]) -> None:
    if experiment.also and not experiment.result:
        raise UserError("`also` needs a `result`, to which it gives other ways")
    for other in experiment.also:
        if other.x or other.y:
            _check_formula("also.x", other.x, names, experiment.columns)
            _check_formula("also.y", other.y, names, experiment.columns)
            _check_formula("also.result", other.result, ["slope", *experiment.constants], {"slope": None})
        else:
            _check_formula("also.result", other.result, names, experiment.columns)


def _check_result(experiment: Experiment) -> None:
    settings, constants = parse_settings(experiment.defaults), constants_of(experiment.constants)
    x, y = axis_calculations(experiment, experiment.ways[0], constants, {})
    model = choose(settings, experiment, x.unit, y.unit)
    if not experiment.result:
        return
    symbol, _, formula = experiment.result.rpartition("=")
    if not symbol.strip():
        raise UserError("`result` must name what it gives, as in g = 4*pi^2/slope")
    if columns := [name for name in experiment.columns_in(formula) if name not in model.names]:
        raise UserError(f"`result` uses {columns[0]!r}, a column: move it into the formula of `x` or `y`")
    _check_formula("result", formula, [*model.names, *constants], dict.fromkeys(model.names))
    found = result_calculation(experiment, model, x.unit, y.unit, constants)
    stated = all(variable.unit is not None for variable in experiment.columns.values())
    if found and stated:
        limits = [("plausible", each.unit) for each in experiment.plausible if each.of == "result"]
        for key, unit in [("unit", settings.unit), *limits]:
            if unit and units.factor(found.unit, unit, experiment.molar_mass) is None:
                raise UserError(
                    f"`{key}`: the result is in {found.unit or 'no unit'}, which does not convert to {unit}"
                )
