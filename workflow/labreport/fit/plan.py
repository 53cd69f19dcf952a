"""What is to be fitted to a dataset and how, and the words and unit in which to give the result."""

import re
from typing import Literal

from msgspec import Struct

from labreport import models, rounding, units
from labreport.dataset import Axis, Dataset
from labreport.experiments import EXPERIMENTS, POSITION, Experiment
from labreport.fit.curve import fit_curve
from labreport.fit.estimate import Estimate, finite
from labreport.fit.fitted import Fit, Points
from labreport.fit.line import fit_line
from labreport.fit.problem import Problem
from labreport.models import Model, Quantity
from labreport.result import Headline
from labreport.settings import Settings
from labreport.wording import listed


class Plan(Struct, frozen=True, kw_only=True, eq=False):
    dataset: Dataset
    settings: Settings
    experiment: Experiment
    model: Model
    noisy: Literal["x", "y"]
    straight: bool  # a line with nothing fixed or bounded, which has a closed form
    quantity: Quantity  # the headline's declaration
    name: str  # the headline in words
    symbol: str
    own_unit: str  # the headline's unit in the file's units
    unit: str
    factor: float  # from own_unit to unit

    @property
    def inverted(self) -> bool:
        return self.straight and self.noisy == "x"

    @property
    def axes(self) -> tuple[Axis, Axis]:
        """Those of u and v."""
        return (self.dataset.y, self.dataset.x) if self.inverted else (self.dataset.x, self.dataset.y)

    @property
    def moving(self) -> bool:
        return self.experiment.y == POSITION

    @property
    def shape(self) -> str:
        return "line" if self.model.name in ("line", "proportional", "constant") else "curve"

    @property
    def level(self) -> str:
        return f"{rounding.number(100 * self.settings.confidence, 6)}%"

    def fit(self, points: Points) -> Fit | Problem:
        if not self.straight:
            return fit_curve(points, self.model, self.dataset, self.noisy)
        return fit_line(points, self.dataset, self.inverted)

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


def plan_for(dataset: Dataset, settings: Settings) -> Plan:
    experiment = EXPERIMENTS[dataset.experiment]
    model = models.choose(settings, experiment.name)
    if model.from_origin and (xs := [series.x for series in dataset.series if len(series.x)]):
        model = model.anchored(min(x.min() for x in xs), max(x.max() for x in xs))
    only_x_errors = all(series.x_error is not None and series.y_error is None for series in dataset.series)
    quantity = model.quantities[model.headline_index]
    is_rate = model.name in ("line", "proportional") and quantity.name == "slope"
    own_unit = quantity.unit(dataset.x.unit, dataset.y.unit)
    factor = units.factor(own_unit, settings.unit) if settings.unit else None
    return Plan(
        dataset=dataset,
        settings=settings,
        experiment=experiment,
        model=model,
        noisy=settings.noisy or ("x" if only_x_errors and experiment.name == "generic" else experiment.noisy),
        straight=model.name == "line" and not model.fixed and not model.bounds,
        quantity=quantity,
        name=experiment.quantity if is_rate else quantity.words,
        symbol=experiment.symbol if is_rate else quantity.symbol,
        own_unit=own_unit,
        unit=units.standard(settings.unit) if factor and settings.unit else own_unit,
        factor=factor or 1.0,
    )
