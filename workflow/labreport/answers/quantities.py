"""The quantities that a report gives, and which of them an answer speaks of."""

from collections.abc import Mapping

import numpy as np

from labreport import units
from labreport.analysis import Analysis
from labreport.answers.points import Value
from labreport.dataset import Dataset
from labreport.experiments.working import Constant
from labreport.ingest.cells.answer import meaning
from labreport.models.calculation import calculation
from labreport.models.catalogue import ACCELERATION, MODELS
from labreport.models.formula import CONSTANTS, FUNCTIONS, names_in

SLOPE, RESULT = "slope", "result"  # of a straight line; what an experiment's formula makes of the fit
STRAIGHT = ("line", "proportional")


def names(analysis: Analysis) -> dict[str, str]:
    """The quantity that each name stands for."""
    experiment, own = analysis.data.declaration, analysis.series[0].headline
    known = dict.fromkeys(("slope", "velocity", "speed", "rate"), SLOPE)
    given = {
        meaning(p.name)
        for series in analysis.series
        for p in series.parameters + series.derived + series.measures
    }
    known |= {"a": "acceleration"} if experiment.shape == "motion" else {}
    model = MODELS.get(analysis.model) if analysis.model not in STRAIGHT else None
    for each in (*ACCELERATION.derived, *(model.quantities if model else ())):
        if meaning(each.name) in given:
            known |= dict.fromkeys(map(meaning, (each.symbol, each.words, each.negative)), meaning(each.name))
    known |= {name: name for name in given}
    symbol, _, formula = experiment.result.rpartition("=")
    declared = [meaning(name) for name in (symbol, experiment.symbol, experiment.quantity)]
    if not formula:
        known = dict.fromkeys(declared, SLOPE) | known
    elif own.quantity == experiment.words:
        known |= dict.fromkeys([*declared, *{meaning(formula)} & given], RESULT)
    else:
        known = dict.fromkeys(declared, RESULT) | known
    headline = known.get(meaning(own.quantity)) or known.get(meaning(own.symbol)) or meaning(own.quantity)
    known = {meaning(own.quantity): headline, meaning(own.symbol): headline} | known | {"result": headline}
    return {name: quantity for name, quantity in known.items() if name}


def worked(formula: str, values: Mapping[str, Value], dataset: Dataset) -> tuple[float, float, str] | None:
    """A formula of those values and the constants: its value, error and unit. None if it needs others."""
    formula = formula.rpartition("=")[2].strip()
    known: dict[str, Constant | Value] = {**dataset.constants, **values}
    if not set(names_in(formula)) <= {*known, *FUNCTIONS, *CONSTANTS}:
        return None
    found = calculation(formula, {name: each.unit for name, each in known.items()})
    (value,), slopes = found.at({name: each.value for name, each in known.items()})
    error = np.sqrt(sum((slopes[name][0] * values[name].error) ** 2 for name in slopes if name in values))
    return value, error, found.unit


def in_unit(found: Value, unit: str, molar_mass: float | None) -> Value:
    """In that unit, if it converts."""
    scale = units.factor(found.unit, unit, molar_mass)
    return found._replace(value=found.value * scale, error=found.error * scale, unit=unit) if scale else found
