"""An experiment's formulas with their units: from columns to x and y, and from parameters to the result."""

from collections.abc import Mapping
from typing import NamedTuple

from labreport import units
from labreport.errors import UserError
from labreport.experiments.schema import Experiment, Way
from labreport.models.calculation import Calculation, calculation
from labreport.models.formula import CONSTANTS, FUNCTIONS, names_in
from labreport.models.model import Model


class Constant(NamedTuple):
    value: float
    error: float | None
    unit: str


def constants_of(written: Mapping[str, float | str]) -> dict[str, Constant]:
    constants = {}
    for name, text in written.items():
        parsed = units.parse_measurement(text)
        if parsed is None or (parsed[2] and not units.dimension(parsed[2])):
            raise UserError(
                f"`constants.{name}`: {text!r} is not a value with a known unit, such as 9.81 m/s^2"
            )
        constants[name] = Constant(*parsed)
    return constants


def axis_calculations(
    experiment: Experiment, way: Way, constants: Mapping[str, Constant], free: Mapping[str, str]
) -> tuple[Calculation, Calculation]:
    """x and y from the way's columns, each in its declared unit or, if it declares none, that in `free`.

    Their units are those of the most direct way, so that all files of a class have the same.
    """
    known = {name: each.unit for name, each in constants.items()}
    known |= {name: experiment.unit(name) or free.get(name, "") for name in experiment.columns}
    return (
        calculation(way.x, known, calculation(experiment.x, known).unit),
        calculation(way.y, known, calculation(experiment.y, known).unit),
    )


def result_calculation(
    experiment: Experiment, model: Model, x_unit: str, y_unit: str, constants: Mapping[str, Constant]
) -> Calculation | None:
    """None if there is no `result`, or if the settings chose a model that lacks its parameters."""
    formula = experiment.result.rpartition("=")[2].strip()
    known = {name: each.unit for name, each in constants.items()}
    known |= {parameter.name: parameter.unit(x_unit, y_unit) for parameter in model.parameters}
    usable = formula and set(names_in(formula)) <= {*known, *FUNCTIONS, *CONSTANTS}
    return calculation(formula, known) if usable else None
