"""One unit for each of a file's variables, and the axes that the experiment makes of them."""

import json
import re

import numpy as np
from msgspec.structs import replace

from labreport import units
from labreport.dataset import Axis, Dataset, Readings
from labreport.errors import UserError
from labreport.experiments.schema import Experiment, Way
from labreport.experiments.working import Constant, axis_calculations, constants_of
from labreport.ingest.cell import CLOCK, MEASURE
from labreport.ingest.columns.matcher import Match
from labreport.ingest.columns.notes import stated_unit
from labreport.ingest.layout.table import Column
from labreport.ingest.lexicon import NUMBER
from labreport.ingest.refusal import Unreadable
from labreport.ingest.series.runs import Run
from labreport.ingest.vocabulary import COUNTERS, IDENTIFIERS
from labreport.settings import ReadSettings
from labreport.wording import sentence

SOME_UNIT = "unit"


def column_axis(name: str, runs: list[Run], matches: list[Match], settings: ReadSettings) -> Axis:
    """A variable in the file's first unit. A column without one has that of its fellows."""
    experiment, found = matches[0].experiment, matches[0].assignment.found.get(name)
    variable, unit = experiment.columns[name], next(filter(None, (run.units[name] for run in runs)), "")
    if found and found.numbered and variable.numbered and not (variable.step or unit or settings.x_values):
        return Axis(label=sentence(variable.numbered), symbol="n", unit=variable.numbered)
    columns = (run.columns[name] for run in runs)
    told = bool(settings.x_unit or settings.y_unit) and bool(unit) and not any(map(_names_a_unit, columns))
    if not (variable.names or variable.label or variable.unit):
        return Axis(label=_shared_name(name, runs) or name, symbol=name, unit=unit, told=told)
    declared = experiment.unit(name)
    stated = (stated_unit(match.table, units.dimension(declared)) for match in matches if declared)
    noted = next(filter(None, stated), "") if told or not unit else ""
    unit = unit or noted
    return Axis(
        label=experiment.label(name),
        symbol=experiment.shown(name),
        unit=unit or declared,
        assumed=bool(declared and not unit),
        told=told and not noted,
        numbered=bool(found and found.numbered),
    )


def _names_a_unit(column: Column) -> bool:
    return bool(column.header.unit) or MEASURE in column.kinds or CLOCK in column.kinds


def with_some_unit(x: Axis, y: Axis, column: Column, settings: ReadSettings) -> Axis:
    """A slope is in y's unit alone only if x is a count. Otherwise it is per whatever x is in."""
    counted = column.role in ("index", NUMBER, *COUNTERS, *IDENTIFIERS) or column.header.tags & {
        "index",
        "statistic",
    }
    unknown = y.unit and not (x.unit or counted) and settings.model in (None, "line")
    return replace(x, unit=SOME_UNIT) if unknown else x


def _shared_name(name: str, runs: list[Run]) -> str:
    """What "Force 1" and "Force 2" have in common."""
    first, names = runs[0].columns[name], list(dict.fromkeys(run.columns[name].header.name for run in runs))
    if first.role in IDENTIFIERS and first.header.run:
        return ""
    words = [re.findall(r"[^\W\d_]+", name) for name in names]
    return (
        names[0]
        if len(names) == 1
        else " ".join(word for word in words[0] if all(word in other for other in words))
    )


def in_units(run: Run, axes: dict[str, Axis], molar_mass: float | None) -> Run:
    readings = dict(run.readings)
    for key, (name, own) in zip("xyz" + "z" * len(axes), run.units.items(), strict=False):
        target = axes[name].unit
        if (found := units.conversion(own or target, target, molar_mass)) is None:
            message = (
                f"The numbers in {run.columns[name].title} are in {own}, but the first series is "
                f"in {target}. Correct the unit in its header, or remove it if it is another quantity."
            )
            config = f"{key}_unit: {json.dumps(target, ensure_ascii=False)}" * (key in "xy")
            raise Unreadable("mixed-units", "Units do not match", message, config)
        (scale, shift), each = found, readings[name]
        readings[name] = Readings(
            each.values * scale + shift, each.cells, None if each.errors is None else each.errors * scale
        )
    return replace(run, readings=readings)


def with_all_errors(runs: list[Run]) -> list[Run]:
    """Where some series state a variable's errors, the others' are missing, which the fit will say."""
    stated = {name for run in runs for name, each in run.readings.items() if each.errors is not None}

    def filled(name: str, each: Readings) -> Readings:
        return replace(each, errors=each.values * np.nan) if name in stated and each.errors is None else each

    return [
        replace(run, readings={name: filled(name, each) for name, each in run.readings.items()})
        for run in runs
    ]


def with_formulas(dataset: Dataset, way: Way, stated: dict[str, Constant], settings: ReadSettings) -> Dataset:
    """With the axes that the experiment works out from the columns, of which the reader chose the first two.

    `stated` are the variables that are given once.
    """
    experiment = dataset.declaration
    for name, axis in dataset.columns.items():
        _conversion(experiment, name, axis.unit)
    try:
        own = {name: value for name, value in settings.constants.items() if name in experiment.constants}
        constants = constants_of(experiment.constants | own)
        for name, (value, error, unit) in stated.items():
            scale, shift = _conversion(experiment, name, unit or experiment.unit(name))
            constants[name] = Constant(value * scale + shift, error and error * scale, experiment.unit(name))
        found = axis_calculations(
            experiment, way, constants, {name: a.unit for name, a in dataset.columns.items()}
        )
    except UserError as error:
        raise Unreadable(
            "mixed-units", "Units do not match", f"{sentence(str(error))}.", "", experiment.name
        ) from None
    x, y = (
        Axis(
            label=_label(experiment, text),
            symbol=experiment.shown(text),
            unit=each.unit,
            calculation=each,
            source=source,
        )
        for text, each, source in zip(
            (experiment.x, experiment.y),
            found,
            experiment.sources(way, stated, [*dataset.columns][2:]),
            strict=True,
        )
    )
    return replace(dataset, x=x, y=y, constants=constants, steps=way.steps)


def _label(experiment: Experiment, formula: str) -> str:
    return experiment.label(formula) if formula in experiment.columns else experiment.shown(formula)


def _conversion(experiment: Experiment, name: str, unit: str) -> tuple[float, float]:
    declared = experiment.unit(name)
    if found := units.conversion(unit, declared or unit, experiment.molar_mass):
        return found
    message = (
        f"The {experiment.label(name).lower()} is given in {unit}, which does not convert to {declared}. "
        f"Give it in a unit such as {declared}."
    )
    raise Unreadable("mixed-units", "Units do not match", message, "", experiment.name)
