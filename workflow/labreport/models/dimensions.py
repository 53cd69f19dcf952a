"""The units of a formula's parameters, by dimensional analysis: in Vm*x/(K + x), K is an x and Vm a y."""

import math
from functools import lru_cache

from labreport.models.formula import Steps, literal

# Whole numbers are pure too. Any other number may be a quantity with a unit of its own, as 9.81 is.
PURE = (0.25, 0.5, math.pi, math.e)
MOST_POWER = 20
# A sum of multiples of dimensions, each under a key. Those with the highest keys are solved for first.
Dimension = dict[tuple[int, int], float]
AXIS, GIVEN, UNKNOWN, NUMBER = range(4)
Y, X = (AXIS, 0), (AXIS, 1)


@lru_cache(maxsize=256)
def powers(steps: Steps, given: frozenset[int] = frozenset()) -> dict[int, dict[int | str, int]]:
    """Each parameter's unit, where the formula settles it: powers of "y", "x" and `given` parameters.

    Those are the ones whose unit the settings state. One is in the result if the formula decides its unit.
    """
    solved: dict[tuple[int, int], Dimension] = {}
    for equation in _equations(steps, given):
        for unknown, known in solved.items():
            equation = _sum(equation, known, -equation.get(unknown, 0))
        if not equation:
            continue
        if (unknown := max(equation)) in (X, Y):
            return {}  # the formula takes x or y as a plain number
        equation = _sum({}, equation, 1 / equation[unknown])
        solved = {key: _sum(old, equation, -old.get(unknown, 0)) for key, old in solved.items()}
        solved[unknown] = equation
    found = {}
    for (kind, index), equation in solved.items():
        rest = {key: -power for key, power in equation.items() if key != (kind, index)}
        whole = all(not power % 1 and abs(power) <= MOST_POWER for power in rest.values())
        if kind != NUMBER and whole and all(key[0] <= GIVEN for key in rest):
            found[index] = {{Y: "y", X: "x"}.get(key, key[1]): int(power) for key, power in rest.items()}
    return found


def _sum(a: Dimension, b: Dimension, multiple: float) -> Dimension:
    total = {key: round(a.get(key, 0) + multiple * b.get(key, 0), 9) for key in a | b}
    return {key: power for key, power in total.items() if power}


def _equations(steps: Steps, given: frozenset[int]) -> list[Dimension]:
    """Dimensions that must each come to nothing."""
    dimensions: list[Dimension] = []
    equations = []
    for here, (operation, inputs, number, _) in enumerate(steps):
        a, b = ([dimensions[i] for i in inputs] + [{}, {}])[:2]
        own: Dimension = {}
        match operation:
            case "x":
                own = {X: 1}
            case "parameter":
                own = {(GIVEN if number in given else UNKNOWN, int(number)): 1}
            case "number":
                own = {(NUMBER, here): 1} if number % 1 and number not in PURE else {}
            case "add" | "subtract":
                own = a
                equations.append(_sum(a, b, -1))
            case "multiply" | "divide":
                own = _sum(a, b, 1 if operation == "multiply" else -1)
            case "negative" | "abs" | "sqrt":
                own = _sum({}, a, 0.5 if operation == "sqrt" else 1)
            case "power" if (exponent := literal(steps, inputs[1])) is not None:
                own = _sum({}, a, exponent)
            case _:
                equations += [a, b]
        dimensions.append(own)
    return [*equations, _sum(dimensions[-1], {Y: 1}, -1)]
