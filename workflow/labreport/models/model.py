"""What a model declares. Nothing here needs a numerical library."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from labreport import rounding, units
from labreport.models.formula import Steps, parse

if TYPE_CHECKING:
    import numpy as np

# Data that begin this many of their own spans from zero are clock times or years.
FAR = 10


class Quantity(Struct, frozen=True):
    """A parameter, or a number derived from one. Its unit is that of y**y_power * x**x_power."""

    name: str  # as in `start`, `bounds`, `fixed` and result.json
    symbol: str
    y_power: int = 0
    x_power: int = 0
    label: str = ""  # in words, if the name is not
    own_unit: str = ""  # overrides the powers; may hold {x} and {y}
    times: str = ""  # a unit that multiplies those powers
    cycle: float | None = None  # values that differ by this much mean the same, as for an angle
    # A derived quantity is factor * source**power.
    source: str = ""
    factor: float = 1.0
    power: int = 1
    negative: str = ""  # what its size is called when it comes out below zero

    @property
    def words(self) -> str:
        return self.label or self.name

    def unit(self, x_unit: str, y_unit: str) -> str:
        if "{x}" in self.own_unit:
            x_unit = f"({x_unit})" if "/" in x_unit else x_unit
            return self.own_unit.format(x=x_unit, y=y_unit or "1") if x_unit else y_unit
        if self.own_unit:
            return self.own_unit
        return units.product((y_unit, self.y_power), (x_unit, self.x_power), (self.times, 1))

    def aligned(self, values: Sequence[float]) -> list[float]:
        """Cyclic values moved by whole cycles to lie together, so that 359° and 1° average to 0° or 360°."""
        if not (cycle := self.cycle):
            return list(values)
        angles = [math.tau * value / cycle for value in values]
        centre = math.atan2(sum(map(math.sin, angles)), sum(map(math.cos, angles))) / math.tau * cycle
        centre += cycle * round((sum(values) / max(len(values), 1) - centre) / cycle)
        return [value - cycle * round((value - centre) / cycle) for value in values]


class Model(Struct, frozen=True, kw_only=True):
    name: str  # a built-in model's name, or "formula"
    formula: str  # as it is computed, in x and the parameters' names
    display: str  # as a reader sees it, with {x} for the variable
    parameters: tuple[Quantity, ...]
    derived: tuple[Quantity, ...] = ()
    headline: str  # the name of a parameter or a derived quantity
    rivals: tuple[str, ...] = ()  # keys of catalogue.RIVALS; the flat line is always added
    degree: int | None = None  # set when the parameters multiply 1, x, x², …
    # From the data, sorted by x: values to try for each parameter that does not enter linearly.
    guess: "Callable[[np.ndarray, np.ndarray], Mapping[str, Sequence[float]]] | None" = None
    # Of the sets of values that give the same curve, the one to report. Also takes the smallest x.
    conventional: Callable[[dict[str, float], float], dict[str, float]] | None = None
    scanned: str = ""  # a parameter with about one valley for each point, so that chance alone finds a fit
    positive: str = ""  # of two fits that are about equally good, take the one with this parameter above 0
    from_origin: bool = False  # whether a parameter describes the curve at x = 0, however far away that is
    origin: float = 0.0  # x is measured from here: see `anchored`
    start: dict[str, float] = {}
    bounds: dict[str, tuple[float, float]] = {}  # an open end is infinite
    fixed: dict[str, float] = {}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.parameters)

    @property
    def free(self) -> tuple[int, ...]:
        return tuple(i for i, parameter in enumerate(self.parameters) if parameter.name not in self.fixed)

    @property
    def steps(self) -> Steps:
        return parse(self.formula, self.names, ("wrap",))

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        return self.parameters + self.derived

    @property
    def headline_index(self) -> int:
        """The headline's place in `quantities`."""
        return [quantity.name for quantity in self.quantities].index(self.headline)

    def anchored(self, low: float, high: float) -> "Model":
        """The model for data from x = low to high. Call it once for a dataset, so its series agree.

        A decay timed in Unix seconds has no amplitude at x = 0 that a float could hold.
        """
        far = min(abs(low), abs(high)) > FAR * (high - low)
        return (
            replace(self, origin=float(low) if far else 0.0, from_origin=False) if self.from_origin else self
        )

    def shown(self, x_symbol: str, y_symbol: str) -> str:
        """As "c = amplitude·exp(−t/τ) + baseline"."""
        if self.origin:
            x_symbol = (
                f"({x_symbol} {'−' if self.origin > 0 else '+'} {rounding.number(abs(self.origin), 15)})"
            )
        return f"{y_symbol} = " + self.display.replace("{x}", x_symbol)
