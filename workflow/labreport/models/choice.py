"""From a dataset's settings to its model, or to one line that says what is wrong with them."""

import difflib
import math
import re
from contextlib import suppress

from msgspec.structs import replace

from labreport import units
from labreport.errors import UserError
from labreport.experiments.schema import Experiment
from labreport.models import catalogue
from labreport.models.dimensions import powers
from labreport.models.formula import Steps, displayed, names_in, parse
from labreport.models.model import Model, Quantity
from labreport.settings import Settings, Value

MAX_PARAMETERS = 20


class UnitMismatch(UserError):
    """A value in `start`, `bounds` or `fixed` has a unit that this file's parameter cannot be in."""


def validate(settings: Settings) -> None:
    """Raise UserError for a bad model setting, before any file is read. It imports no numerical library."""
    experiment = settings.known.get(settings.experiment or "")
    # Until the experiment is recognised, a parameter's name may be that of its model.
    if experiment or settings.model or not _fits_another(settings):
        choose(settings.under(experiment) if experiment else settings, experiment)


def _fits_another(settings: Settings) -> bool:
    for experiment in (each for each in settings.known.values() if "model" in each.defaults):
        with suppress(UserError):
            return bool(choose(settings.under(experiment), experiment))
    return False


def choose(
    settings: Settings, experiment: Experiment | None = None, x_unit: str | None = None, y_unit: str = ""
) -> Model:
    """Values that have units are put into those of the data. Until `x_unit` is known, they are only read."""
    name = (settings.model or "line").strip().lower()
    model = _built_in(name, settings, experiment) if name in catalogue.MODELS else _formula(settings)
    if settings.degree is not None and name == "line" and settings.degree != 1:
        raise UserError("`degree` is for polynomials: add model: polynomial")

    def number(setting: str, key: str, written: Value) -> float:
        if key not in model.names:
            raise UserError(
                f"`{setting}` names {key!r}, but the parameters of the {model.name} are "
                + ", ".join(model.names)
            )
        value, unit = _measurement(setting, key, written)
        if not unit or x_unit is None:
            return value
        own = model.parameters[model.names.index(key)].unit(x_unit, y_unit)
        if (factor := units.factor(unit, own, experiment and experiment.molar_mass)) is None:
            raise UnitMismatch(
                f"`{setting}` gives {key} in {unit}, but in this file it is in {own or 'no unit'}"
            )
        return value * factor

    start, fixed = (
        {key: number(setting, key, value) for key, value in values.items()}
        for setting, values in (("start", settings.start), ("fixed", settings.fixed))
    )
    bounds = {
        key: (
            number("bounds", key, -math.inf if low is None else low),
            number("bounds", key, math.inf if high is None else high),
        )
        for key, (low, high) in settings.bounds.items()
    }
    if name == "sine" and settings.period:
        fixed = {"period": settings.period} | fixed
    model = replace(model, start=start, bounds=bounds, fixed=fixed)
    if x_unit is not None or not _stated_units(settings):
        _check_values(model)
    if not model.free:
        raise UserError("every parameter is `fixed`, so nothing is left to fit")
    headline = model.quantities[model.headline_index]
    if (headline.source or headline.name) in fixed:
        model = replace(model, headline=model.names[model.free[0]])
    return model


def _measurement(setting: str, key: str, written: Value) -> tuple[float, str]:
    if not isinstance(written, str):
        return written, ""
    if (parsed := units.parse_measurement(written)) is None:
        raise UserError(f"`{setting}` of {key} must be a number, with or without a unit, not {written!r}")
    return parsed[0], parsed[2]


def _stated_units(settings: Settings) -> dict[str, str]:
    ends = [(key, end) for key, pair in settings.bounds.items() for end in pair if end is not None]
    groups = {"bounds": ends, "start": settings.start.items(), "fixed": settings.fixed.items()}
    return {
        key: unit
        for setting, values in groups.items()
        for key, value in values
        if (unit := _measurement(setting, key, value)[1])
    }


def _built_in(name: str, settings: Settings, experiment: Experiment | None) -> Model:
    if name == "polynomial":
        if settings.degree is None:
            raise UserError("model polynomial needs a `degree`, as in degree: 3")
        return catalogue.polynomial(settings.degree)
    if name == "gaussian" and settings.period:
        if not math.isfinite(settings.period):
            raise UserError("`period` must be a finite number")
        return catalogue.gaussian(settings.period)
    if name == "quadratic" and experiment and experiment.shape == "motion":
        return catalogue.ACCELERATION
    return catalogue.MODELS[name]


def _formula(settings: Settings) -> Model:
    text = re.sub(r"^\s*y\s*=", "", settings.model or "").strip()
    if not text or (re.fullmatch(r"[\w -]{1,40}", text) and "x" not in names_in(text) and not settings.start):
        close = difflib.get_close_matches(text.lower(), catalogue.MODELS, 1, 0.5)
        raise UserError(
            f"model must be one of {', '.join(catalogue.MODELS)} or a formula in x, not {text!r}"
            + (f"; did you mean {close[0]}?" if close else "")
        )
    names = tuple(settings.start | settings.fixed)
    if "x" in names:
        raise UserError("x is the formula's variable, so it cannot be in `start` or `fixed`")
    if len(names) > MAX_PARAMETERS:
        raise UserError(f"a formula can have at most {MAX_PARAMETERS} parameters")
    steps = parse(text, names)
    for index, name in enumerate(names):
        if index not in steps[-1].uses:
            raise UserError(f"{name!r} is in `start` or `fixed` but not in the formula")
    if not names:
        raise UserError("the formula has no parameter to fit: write one, and give its value in `start`")
    return Model(
        name="formula",
        formula=text,
        display=displayed(text, {"x": "{x}"}),
        parameters=_parameters(names, steps, _stated_units(settings)),
        headline=names[0],
        rivals=("line", "quadratic"),
    )


def _parameters(names: tuple[str, ...], steps: Steps, stated: dict[str, str]) -> tuple[Quantity, ...]:
    """Each with the unit that the formula gives it, or else the one that the settings state."""
    given = {index: stated[name] for index, name in enumerate(names) if name in stated}
    found, parameters = powers(steps, frozenset(given)), []
    for index, name in enumerate(names):
        own = found.get(index, {index: 1})
        times = units.product(*((given[key], power) for key, power in own.items() if key in given))
        parameters.append(Quantity(name, name, own.get("y", 0), own.get("x", 0), times=times))
    return tuple(parameters)


def _check_values(model: Model) -> None:
    for key, (low, high) in model.bounds.items():
        if not low < high:
            raise UserError(f"`bounds` of {key} must be [low, high] with low below high")
    for setting, values in (("start", model.start), ("fixed", model.fixed)):
        for key, value in values.items():
            low, high = model.bounds.get(key, (-math.inf, math.inf))
            if not math.isfinite(value):
                raise UserError(f"`{setting}` of {key} must be a finite number")
            if not low <= value <= high:
                raise UserError(f"`{setting}` puts {key} at {value:g}, outside its `bounds`")
