"""A formula of quantities that have units: its own unit, and its value with exact derivatives."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from labreport import units
from labreport.errors import UserError
from labreport.models.formula import Step, Steps, literal, names_in, parse

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike

ANGULAR = ("sin", "cos", "tan")


class Calculation(Struct, frozen=True):
    text: str
    inputs: tuple[tuple[str, str], ...]  # the name and the unit of each quantity in it
    unit: str
    factor: float = 1.0  # from the unit that the formula gives, to `unit`

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.inputs]

    def at(self, values: Mapping[str, ArrayLike]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The result for each row of values, and its derivative by each of them."""
        import numpy as np

        from labreport.models.evaluate import evaluate

        rows = np.column_stack(np.broadcast_arrays(*(values[name] for name in self.names))).astype(float)
        with np.errstate(all="ignore"):
            steps = _with_units(self.text, self.inputs)[0]
            result, slopes = evaluate(steps, rows, np.zeros(1), range(len(self.inputs)))
            return self.factor * result[:, 0], dict(
                zip(self.names, self.factor * slopes[:, 0].T, strict=True)
            )


def calculation(text: str, known: Mapping[str, str], unit: str | None = None) -> Calculation:
    """`known` gives each name's unit. Raises UserError if the units do not go together, or give no `unit`."""
    inputs = tuple((name, known[name]) for name in names_in(text) if name in known)
    own = _with_units(text, inputs)[1]
    if unit is None:
        return Calculation(text, inputs, own)
    if (factor := units.factor(own, unit)) is None:
        raise UserError(
            f"{text} is in {own or 'no unit'}, which does not convert to {unit or 'a plain number'}"
        )
    return Calculation(text, inputs, unit, factor)


@lru_cache(maxsize=256)
def _with_units(text: str, inputs: tuple[tuple[str, str], ...]) -> tuple[Steps, str]:
    """The formula's steps with every conversion put in, as of grams that are added to kilograms."""
    plain = parse(text, tuple(name for name, _ in inputs))
    steps: list[Step] = []
    places: list[int] = []  # where each plain step now stands
    found: list[str] = []  # and its unit

    def converted(index: int, scale: float) -> int:
        if scale == 1:
            return places[index]
        steps.append(Step("number", number=scale))
        steps.append(Step("multiply", (places[index], len(steps) - 1), uses=plain[index].uses))
        return len(steps) - 1

    for step in plain:
        if step.inputs:
            unit, scales = _operated(step, plain, [found[i] for i in step.inputs], text)
            step = step._replace(inputs=tuple(map(converted, step.inputs, scales)))
        else:
            unit = inputs[int(step.number)][1] if step.operation == "parameter" else ""
        places.append(len(steps))
        steps.append(step)
        found.append(unit)
    return tuple(steps), found[-1]


def _operated(step: Step, steps: Steps, given: list[str], text: str) -> tuple[str, list[float]]:
    """The unit that an operation gives, and the factor for each of its inputs."""
    first, last = given[0], given[-1]
    match step.operation:
        case "add" | "subtract":
            if (scale := units.factor(last, first)) is None:
                terms = " and ".join(unit or "a plain number" for unit in given)
                raise UserError(f"{text} adds or subtracts {terms}: give each constant its unit")
            return first, [1, scale]
        case "multiply" | "divide":
            return units.product((first, 1), (last, 1 if step.operation == "multiply" else -1)), [1, 1]
        case "negative" | "abs":
            return first, [1]
        case "sqrt":
            return units.product((first, 0.5)), [1]
        case "power" if (power := literal(steps, step.inputs[1])) is not None and not power % 0.5:
            return units.product((first, power)), [1, 1]
    # Any other function takes a pure number or, as in ln(V), the number in whatever unit it has.
    pure = ("rad", "") if step.operation in ANGULAR else ("",)
    scales = [next(filter(None, (units.factor(unit, each) for each in pure)), 1.0) for unit in given]
    return "rad" if step.operation.startswith("arc") else "", scales
