"""An answer as the student wrote it: what they call it, its digits, its ± and its unit."""

import re
from typing import NamedTuple

from labreport import rounding, units

NUMBER = re.compile(r"\d*[.,]?\d+(?:[.,]\d+)*")
# The most that rounding may move a number, as a share of it: two digits never do more. 1.49 is not "1".
COARSEST = 0.05


class Figure(NamedTuple):
    """A number as it was written."""

    value: float
    place: int  # the power of ten of its last digit
    digits: int

    def less(self, digits: int) -> "Figure":
        return self if digits < 0 else Figure(self.value, self.place + digits, self.digits - digits)

    def is_rounded(self, exact: float, steps: float = 0.5) -> bool:
        reach = min(steps * 10.0**self.place, COARSEST * abs(exact))
        return bool(abs(self.value - exact) <= reach * (1 + 1e-9))


class Answer(NamedTuple):
    value: Figure
    error: Figure | None
    unit: str
    label: str = ""
    molar_mass: float | None = None  # of what the experiment measures
    other_reading: tuple[str, ...] = ()  # of the unit: in nmol/l·min, the minutes may be a factor

    def scale(self, unit: str) -> float | None:
        """What takes a number in `unit` to the answer's unit. An answer without one is taken as it stands."""
        if not unit or not self.unit:
            return 1.0
        readings = (self.unit, *self.other_reading)
        return next(filter(None, (units.factor(unit, each, self.molar_mass) for each in readings)), None)


def read_answer(text: str, label: str, molar_mass: float | None) -> Answer | None:
    """`label` is what the answer is called if the text does not say."""
    # Of "v = 9/6 = 1.5 m/s (R² = 0.99)" or "about 1.5 m/s", the measurement alone.
    text = re.sub(r"(\d[^(,;]*)[(,;]\s*[^\W\d][^=]*=.*", r"\1", text[:300])
    *names, last = re.split("[=≈]", text)
    measured = re.sub(r"^\D*?(?=\(?[-+−]?[.,]?\d)", "", last, count=1)
    label = (names[0] if names else last.removesuffix(measured)).strip(" :") or label
    answer = _measurement(measured.strip())
    tail = re.search(r"([^\W\d]+)(/[^\W\d]+) ?[*·×] ?([^\W\d]+)\s*$", measured)
    other = (units.standard(f"{tail[1]}·{tail[3]}{tail[2]}"),) if tail else ()
    return answer and answer._replace(
        label=label.rpartition(":")[2], molar_mass=molar_mass, other_reading=other
    )


def _measurement(text: str) -> Answer | None:
    parsed = units.parse_measurement(text)
    if parsed is None or not NUMBER.search(text):
        return None
    value, error, unit = parsed
    # The last part is the ±, also in the short form 1.52(3).
    parts = re.split(r"±|\+\s*/?\s*[-−]|(?<=\d)\((?=\d+\))", text, maxsplit=1)
    figure, zeros = _figure(value, parts[0])
    if not error:
        # In 1500 the zeros may only hold the place, but two digits always count.
        return Answer(
            figure.less(min(zeros, figure.digits - 2)), None if error is None else Figure(0, 0, 0), unit
        )
    spread, spare = _figure(error, parts[-1])
    if "%" in parts[-1] and "%" not in unit:
        return Answer(figure, spread._replace(place=figure.place), unit)
    # In 1510 ± 40 both end at the tens; in 1511 ± 40, at the units.
    figure = figure.less(min(zeros, spread.place + spare - figure.place))
    return Answer(figure, spread.less(min(spare, figure.place - spread.place)), unit)


def _figure(value: float, text: str) -> tuple[Figure, int]:
    """The figure, and how many zeros end it if it is a whole number."""
    written = found[0] if (found := NUMBER.search(text)) else ""
    if not value:
        return Figure(0, -len(re.sub(r"^\d*\D?", "", written)), 0), 0
    digits = len(re.sub(r"\D", "", written).lstrip("0"))
    zeros = len(written) - len(written.rstrip("0")) if written.isdigit() else 0
    return Figure(value, rounding.exponent(value) - digits + 1, digits), zeros
