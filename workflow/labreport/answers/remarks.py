"""What is off in an answer beside its value: its unit, its ± and its digits."""

from collections.abc import Iterable

from labreport import rounding
from labreport.answers.methods import Method
from labreport.answers.written import Answer, Figure

# A ± within this factor of a right one is the same statement: from ten points, it is itself known to 25%.
LEEWAY = 1.5


def is_fair(answer: Answer, methods: Iterable[Method]) -> bool:
    """Whether the ± lies among a standard error, half a confidence interval and the spread between series."""
    for method in methods:
        scale = answer.scale(method.unit) or 0
        fair = [error * scale for error in (method.error, *method.spreads) if error * scale > 0]
        if answer.error and fair and min(fair) / LEEWAY <= answer.error.value <= max(fair) * LEEWAY:
            return True
    return False


def remarks(answer: Answer, method: Method, fair: bool) -> list[str]:
    said = [f"Give its unit, {method.unit}."] if method.unit and not answer.unit else []
    scale = answer.scale(method.unit)
    if not scale or not method.error > 0:
        return said
    stated, error = answer.error, method.error * scale
    if stated is None:
        said.append("It has no ±: say how well you know it.")
    elif not fair:
        size = "too large" if stated.value > error else "too small"
        right = rounding.with_unit(rounding.matched(error, error), answer.unit or method.unit)
        said.append(f"Your ± is {size}: the standard error is {right}.")
    return said + _on_digits(answer.value, stated, error)


def _on_digits(value: Figure, stated: Figure | None, error: float) -> list[str]:
    if stated and stated.digits > 2:
        return ["It has too many digits: round the ± to one or two, and the value to the same place."]
    if stated and stated.value and stated.place != value.place:
        amount = "many" if value.place < stated.place else "few"
        return [f"The value has too {amount} digits for its ±: end both at the same decimal place."]
    if not stated and value.place < rounding.exponent(error, 2) - 1:
        return [f"It has too many digits: the data support {rounding.matched(value.value, error)}."]
    if not stated and value.place > rounding.exponent(error, 1) + 1:
        return ["It has too few digits: your data fix it more closely than that."]
    return []
