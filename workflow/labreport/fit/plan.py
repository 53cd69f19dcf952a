"""What is to be fitted to a dataset and how, and the words and unit in which to give the result."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from labreport import rounding, units
from labreport.dataset import Axis, Dataset
from labreport.experiments.schema import Experiment
from labreport.experiments.working import result_calculation
from labreport.fit.accelerating import fit_accelerating
from labreport.fit.choice import Choice
from labreport.fit.counts import as_counts
from labreport.fit.curve import fit_curve
from labreport.fit.estimate import Estimate, finite
from labreport.fit.fitted import Fit, Points
from labreport.fit.line import fit_line
from labreport.fit.problem import Problem
from labreport.fit.response import fit_response
from labreport.fit.result_formula import with_result
from labreport.models.calculation import Calculation
from labreport.models.choice import choose
from labreport.models.model import Model, Quantity
from labreport.result import Headline
from labreport.settings import Settings
from labreport.wording import listed


class Plan(Struct, frozen=True, kw_only=True, eq=False):
    dataset: Dataset
    settings: Settings
    choice: Choice
    model: Model
    noisy: Literal["x", "y"]
    result: Calculation | None  # of the parameters, unless the headline is one of them
    quantity: Quantity  # the headline's declaration
    own_unit: str  # the headline's unit in the file's units
    unit: str
    factor: float  # from own_unit to unit

    @property
    def experiment(self) -> Experiment:
        return self.dataset.declaration

    @property
    def name(self) -> str:
        return self.quantity.words

    @property
    def symbol(self) -> str:
        return self.quantity.symbol

    @property
    def straight(self) -> bool:
        """Whether it is a line with nothing fixed or bounded, which has a closed form."""
        return self.model.name == "line" and not self.model.fixed and not self.model.bounds

    @property
    def is_declared(self) -> bool:
        """Whether the headline is the experiment's own, and not that of a model which the settings chose."""
        return self.name in (self.experiment.words, self.choice.quantity)

    @property
    def at_stations(self) -> bool:
        return self.inverted and self.experiment.timed == "stations"

    @property
    def inverted(self) -> bool:
        return self.straight and self.noisy == "x"

    @property
    def axes(self) -> tuple[Axis, Axis]:
        """Those of u and v."""
        return (self.dataset.y, self.dataset.x) if self.inverted else (self.dataset.x, self.dataset.y)

    @property
    def moving(self) -> bool:
        return self.experiment.shape == "motion"

    @property
    def shape(self) -> str:
        return (
            "line"
            if self.model.name in ("line", "proportional", "constant") and not self.choice.speed
            else "curve"
        )

    @property
    def level(self) -> str:
        return f"{rounding.number(100 * self.settings.confidence, 6)}%"

    def fit(self, points: Points) -> Fit | Problem:
        if self.choice.shapes:
            fit = fit_response(points, self.choice.shapes[points.series], self.dataset)
        elif self.choice.speed:
            fit = fit_accelerating(points, self.dataset, self.choice.ratios.get(points.series))
        elif self.straight:
            fit = fit_line(points, self.dataset, self.inverted)
        else:
            fit = fit_curve(points, self.model, self.dataset, self.noisy)
        if isinstance(fit, Fit) and self.experiment.is_open and self.noisy == "y":
            fit = as_counts(fit, self.dataset.y.unit)
        if self.result is None or isinstance(fit, Problem):
            return fit
        return with_result(
            fit, self.symbol, self.result, {n: each.value for n, each in self.dataset.constants.items()}
        )

    def headline(self, estimate: Estimate) -> Headline:
        value, error, _, low, high = map(finite, estimate.times(self.factor))
        return Headline(
            quantity=self.name,
            symbol=self.symbol,
            value=value,
            uncertainty=error,
            unit=self.unit,
            ci_low=low,
            ci_high=high,
        )

    def amount(self, estimate: Estimate) -> str:
        """As "1.499 ± 0.017 m/s"."""
        if finite(estimate.value) is None:
            return "unknown"
        return rounding.measurement(estimate.value * self.factor, estimate.error * self.factor, self.unit)

    def name_of(self, s: int) -> str:
        """As "roll 2" or "Trial 2"."""
        series = self.dataset.series[s]
        name = series.name or str(s + 1)
        name = name if re.match(r"[^\W\d_]{3}", name) else f"{self.experiment.series} {name}"
        return name if series.condition in name else f"{name} ({series.condition})"

    def names_of(self, which: list[int]) -> str:
        if len(which) > 3:
            total = rounding.count(len(self.dataset.series), self.experiment.series)
            return (
                f"all {total}" if len(which) == len(self.dataset.series) else f"{len(which)} of the {total}"
            )
        return listed([self.name_of(s) for s in which])

    def within(self, which: list[int]) -> str:
        """ " in roll 2", or nothing if there is one series."""
        return f" in {self.names_of(which)}" if len(self.dataset.series) > 1 else ""


def plan_for(dataset: Dataset, settings: Settings, choice: Choice) -> Plan:
    """`settings` already hold the experiment's own."""
    experiment, x_unit, y_unit = dataset.declaration, dataset.x.unit, dataset.y.unit
    model = choice.model or choose(settings, experiment, x_unit, y_unit)
    if xs := [series.x for series in dataset.series if len(series.x) and model.from_origin]:
        model = model.anchored(min(x.min() for x in xs), max(x.max() for x in xs))
    model, result, quantity = _headline(dataset, model, units.standard(settings.unit or ""))
    quantity = replace(quantity, label=choice.quantity or quantity.label)
    own_unit = quantity.unit(x_unit, y_unit)
    factor = units.factor(own_unit, settings.unit, experiment.molar_mass) if settings.unit else None
    only_x_errors = all(series.x_error is not None and series.y_error is None for series in dataset.series)
    return Plan(
        dataset=dataset,
        settings=settings,
        choice=choice,
        model=model,
        noisy=settings.noisy or ("x" if only_x_errors and experiment.is_open else "y"),
        result=result,
        quantity=quantity,
        own_unit=own_unit,
        unit=units.standard(settings.unit) if factor and settings.unit else own_unit,
        factor=factor or 1.0,
    )


def _headline(dataset: Dataset, model: Model, unit: str) -> tuple[Model, Calculation | None, Quantity]:
    """The experiment's result if the model has what that needs, and otherwise the model's own."""
    experiment = dataset.declaration
    label, symbol = experiment.words, experiment.result_symbol
    result = result_calculation(experiment, model, dataset.x.unit, dataset.y.unit, dataset.constants)
    if used := [
        name for name in (result.names if result else ()) if name in model.names and name not in model.fixed
    ]:
        model = replace(model, headline=used[0])
    quantity = model.quantities[model.headline_index]
    if result and used and result.text != used[0]:
        if unit and (factor := units.factor(result.unit, unit)):
            result = replace(result, unit=unit, factor=factor)
        return model, result, Quantity(symbol, symbol, label=label, times=result.unit)
    is_slope = not experiment.result and model.name in ("line", "proportional") and quantity.name == "slope"
    return model, None, replace(quantity, label=label, symbol=symbol) if used or is_slope else quantity
