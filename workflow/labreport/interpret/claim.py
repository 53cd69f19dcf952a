"""Whether a student's own answer follows from their data and, if not, which slip reproduces it."""

import re
import textwrap
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from labreport import rounding, units
from labreport.dataset import Dataset
from labreport.fit.estimate import sample_mean
from labreport.fit.line import textbook, weighted_slope
from labreport.result import Claim, Result

Columns = tuple[np.ndarray, np.ndarray]  # x and y
STRAIGHT = ("line", "proportional")
NUMBER = re.compile(r"\d*[.,]?\d+(?:[.,]\d+)*")
# A ± within this factor of a right one is the same statement: from ten points, it is itself known to 25%.
LEEWAY = 1.5
MOST_SERIES = 5  # among more, one would match almost any answer by chance
OTHER_UNITS = ("m", "cm", "mm", "ft", "in", "s", "ms", "min", "h", "µmol/l", "nmol/l", "µg/dl", "ng/ml")


class Figure(NamedTuple):
    """A number as it was written."""

    value: float
    place: int  # the power of ten of its last digit
    digits: int

    def less(self, digits: int) -> "Figure":
        return self if digits < 0 else Figure(self.value, self.place + digits, self.digits - digits)

    def is_rounded(self, exact: float, steps: float = 0.5) -> bool:
        return bool(abs(self.value - exact) <= steps * 10.0**self.place * (1 + 1e-9))


class Answer(NamedTuple):
    value: Figure
    error: Figure | None
    unit: str
    molar_mass: float | None = None  # of what the experiment measures


class Method(NamedTuple):
    """One right way to get an answer from the data."""

    name: str
    value: float
    error: float | None
    unit: str


def _slope(x: np.ndarray, y: np.ndarray) -> float:
    return weighted_slope(x, y)[0]


def _mean_ratio(x: np.ndarray, y: np.ndarray) -> float:
    return np.sum(y[x != 0] / x[x != 0]) / np.count_nonzero(x)


class Slip(NamedTuple):
    code: str
    slope: Callable[[np.ndarray, np.ndarray], float]
    cause: str  # completes "You would get it by ..."
    advice: str


SLIPS = (
    Slip(
        "axes-swapped",
        lambda x, y: _slope(y, x),
        "swapping the axes",
        "Put {x} along the bottom and {y} up the side.",
    ),
    Slip(
        "through-origin",
        lambda x, y: x @ y / (x @ x),
        "forcing the line through the origin",
        "Let the fit find the intercept too.",
    ),
    Slip(
        "end-points",
        lambda x, y: (y[-1] - y[0]) / (x[-1] - x[0]),
        "using only the first and last points",
        "Fit a line through all the points.",
    ),
    Slip(
        "mean-ratio",
        _mean_ratio,
        "averaging {y}/{x} over the points",
        "That works only if {y} is 0 when {x} is 0. Use the slope of the line.",
    ),
    Slip(
        "sums-without-n",
        lambda x, y: (x @ y - x.sum() * y.sum()) / (x @ x - x.sum() ** 2),
        "leaving N out of the sums",
        "The slope is (N·Σ{x}{y} − Σ{x}·Σ{y}) / (N·Σ{x}² − (Σ{x})²).",
    ),
    Slip(
        "mean-of-steps",
        lambda x, y: _mean_ratio(np.diff(x), np.diff(y)),
        "averaging Δ{y}/Δ{x} from each point to the next",
        "Fit a line through all the points.",
    ),
    Slip(
        "intercept",
        lambda x, y: y.mean() - _slope(x, y) * x.mean(),
        "taking the intercept for the slope",
        "The slope is the number that multiplies {x}.",
    ),
    Slip("sign", lambda x, y: -_slope(x, y), "changing the sign", "See whether {y} rises or falls."),
)


def check_claim(text: str, dataset: Dataset, result: Result) -> Claim:
    """The verdict on `text`, such as "1.52 ± 0.03 m/s". `slip` is empty unless one reproduces it."""
    text = text.strip()
    yours = f"“{textwrap.shorten(text, 80, placeholder='…')}”"
    answer = _read_answer(text)
    headline = result.headline
    if answer is None:
        message = f"{yours} could not be read as a number. Write it like 1.52 ± 0.03, then the unit."
        return Claim(text=text, follows=False, checked=False, message=message)
    if headline.value is None:
        message = f"{yours} could not be checked, because the data gave no result."
        return Claim(text=text, follows=False, checked=False, message=message)
    answer = answer._replace(molar_mass=dataset.declaration.molar_mass)
    with np.errstate(all="ignore"):
        methods = list(_methods(dataset, result))
        for method in methods:
            scale = _scale(method.unit, answer)
            if scale and answer.value.is_rounded(method.value * scale):
                verdict = f"{yours} follows from your data: {method.name} gives {_shown(method, answer)}."
                remarks = _remarks(answer, method, methods, result)
                return Claim(text=text, follows=True, message=" ".join([verdict, *remarks]))
        slip, explanation = _explain(answer, methods, dataset, result)
    verdict = f"{yours} does not follow from your data, which give {_shown(methods[0], answer)}."
    # In the wrong unit, the ± and the digits cannot be set beside the right ones.
    remarks = [] if slip == "unit" else _remarks(answer, methods[0], methods, result)
    return Claim(text=text, follows=False, slip=slip, message=" ".join([verdict, explanation, *remarks]))


def _read_answer(text: str) -> Answer | None:
    # Of "v = 9/6 = 1.5 m/s (R² = 0.99)" or "about 1.5 m/s", the measurement alone.
    text = re.sub(r"(\d[^(,;]*)[(,;]\s*[^\W\d][^=]*=.*", r"\1", text[:300])
    text = re.sub(r"^\D*?(?=\(?[-+−]?[.,]?\d)", "", re.split("[=≈]", text)[-1], count=1).strip()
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


def _scale(unit: str, answer: Answer) -> float | None:
    """What takes a number in `unit` to the answer's unit. An answer without one is taken as it stands."""
    return units.factor(unit, answer.unit, answer.molar_mass) if unit and answer.unit else 1.0


def _shown(method: Method, answer: Answer) -> str:
    scale = _scale(method.unit, answer)
    unit = answer.unit if scale and answer.unit and method.unit else method.unit
    return rounding.measurement(method.value * (scale or 1), (method.error or 0) * (scale or 1), unit)


def _groupings(dataset: Dataset) -> list[list[Columns]]:
    """How a student may take several series: averaging their slopes, pooled, or averaged point by point."""
    each = [(series.x, series.y) for series in dataset.series if len(series.x) > 1]
    if len(each) < 2:
        return [each] if each else []
    xs, ys = zip(*each, strict=True)
    groupings = [each, [(np.concatenate(xs), np.concatenate(ys))]]
    if len(set(map(len, xs))) == 1:
        groupings.append([(np.mean(xs, axis=0), np.mean(ys, axis=0))])
    return groupings


def _textbook(name: str, group: list[Columns], unit: str) -> Method:
    books = [textbook(x, y) for x, y in group]
    slopes = [np.nan if book.slope is None else book.slope for book in books]
    value, error = sample_mean(slopes)[:2] if books[1:] else (slopes[0], books[0].slope_se)
    return Method(name, value, error, unit)


def _methods(dataset: Dataset, result: Result) -> Iterator[Method]:
    """Every answer that counts as right, the headline first."""
    headline, several = result.headline, len(result.series) > 1
    assert headline.value is not None
    yield Method("the fit", headline.value, headline.uncertainty, headline.unit)
    unit = units.per(dataset.y.unit, dataset.x.unit)
    if result.model in STRAIGHT:
        names = ["the textbook fit"]
        if several:
            names = [
                "the mean of the textbook fits",
                "one line through all points",
                "a line through the means",
            ]
        for name, group in zip(names, _groupings(dataset), strict=False):
            yield _textbook(name, group, unit)
        suspects = [i for f in result.findings if f.code == "suspect-point" for _, i in f.points]
        if suspects and len(dataset.series) == 1:
            x, y = (np.delete(values, suspects) for values in (dataset.series[0].x, dataset.series[0].y))
            yield _textbook("the textbook fit without the flagged points", [(x, y)], unit)
    if len(result.series) <= MOST_SERIES:
        yield from _of_each_series(result, unit)


def _of_each_series(result: Result, unit: str) -> Iterator[Method]:
    for series in result.series:
        of = f" of {series.name} alone" if result.series[1:] else ""
        own = series.headline
        if own.value is not None:
            yield Method(f"the fit{of}", own.value, own.uncertainty, own.unit)
        if result.model not in STRAIGHT:
            for p in series.parameters + series.derived:
                if p.value is not None and not p.fixed:
                    yield Method(f"for {p.name}, the fit{of}", p.value, p.uncertainty, p.unit)
        elif series.textbook.slope is not None:
            yield Method(f"the textbook fit{of}", series.textbook.slope, series.textbook.slope_se, unit)


def _explain(answer: Answer, methods: list[Method], dataset: Dataset, result: Result) -> tuple[str, str]:
    """The slip's code, and the sentences that name it."""
    for method in methods[:2]:
        if answer.value.is_rounded(method.value):
            return "unit", f"Your number is right, but its unit is {method.unit}, not {answer.unit}."
    if answer.value.digits > 1:  # a single digit would match some slip by chance
        of_slope = (
            _slope_slip(answer, methods[:2], dataset)
            if result.model in STRAIGHT and dataset.declaration.plain
            else None
        )
        if found := of_slope or _digit_slip(answer, methods[:2]):
            return found
    if _scale(methods[0].unit, answer) is None:
        return "", f"Its unit, {answer.unit}, cannot be converted to {methods[0].unit}."
    return "", "None of the usual slips gives your number, so check your working."


def _slope_slip(answer: Answer, methods: list[Method], dataset: Dataset) -> tuple[str, str] | None:
    if slips := [slip for slip in SLIPS if _reproduces(slip, answer, dataset)]:
        causes = ", or by ".join(slip.cause for slip in slips[:2])
        sentences = f"You would get your number by {causes}. {slips[0].advice}"
        return slips[0].code, sentences.format(x=dataset.x.symbol, y=dataset.y.symbol)
    for unit, method in product(_other_units(dataset), methods):
        if (scale := units.factor(method.unit, unit, answer.molar_mass)) and answer.value.is_rounded(
            method.value * scale
        ):
            return "unit", f"Your number is right in {unit}, so check the unit."
    return None


def _digit_slip(answer: Answer, methods: list[Method]) -> tuple[str, str] | None:
    for method in methods:
        exact = method.value * (_scale(method.unit, answer) or np.nan)
        if answer.value.is_rounded(exact, steps=1):
            return "rounding", "Only the last digit is off. Keep every digit until the end, then round."
        for power in (-6, -3, -2, -1, 1, 2, 3, 6):
            if answer.value.is_rounded(exact * 10.0**power):
                size = f"{10 ** abs(power):,} times too {'large' if power > 0 else 'small'}"
                return "unit", f"Your digits are right, but the number is {size}, so check the unit."
    return None


def _reproduces(slip: Slip, answer: Answer, dataset: Dataset) -> bool:
    x, y = dataset.x.unit, dataset.y.unit
    scales = [_scale(units.per(y, x), answer)]
    if slip.code in ("axes-swapped", "intercept"):
        # The answer may carry the unit that this number really has, or the one that a slope should have.
        scales.append(_scale(y if slip.code == "intercept" else units.per(x, y), answer))
    values = [np.mean([slip.slope(*points) for points in group]) for group in _groupings(dataset)]
    return any(answer.value.is_rounded(value * scale) for value in values for scale in scales if scale)


def _other_units(dataset: Dataset) -> list[str]:
    """The slope's unit with one of its two parts changed."""
    x, y = dataset.x.unit, dataset.y.unit
    pairs = [
        (other, x) for other in OTHER_UNITS if y and units.factor(y, other, dataset.declaration.molar_mass)
    ]
    pairs += [(y, other) for other in OTHER_UNITS if x and units.factor(x, other)]
    return [units.per(*pair) for pair in pairs] + ["km/h"]


def _remarks(answer: Answer, method: Method, methods: list[Method], result: Result) -> list[str]:
    """What is off in the answer's unit, its ± and its digits."""
    remarks = [f"Give its unit, {method.unit}."] if method.unit and not answer.unit else []
    scale = _scale(method.unit, answer)
    if not scale or not method.error or not np.isfinite(method.error):
        return remarks
    stated, error = answer.error, method.error * scale
    if stated is None:
        remarks.append("It has no ±: say how well you know it.")
    elif not _is_fair(stated, answer, [method, *methods[:2]], result):
        size = "too large" if stated.value > error else "too small"
        right = rounding.with_unit(rounding.matched(error, error), answer.unit or method.unit)
        remarks.append(f"Your ± is {size}: the standard error is {right}.")
    return remarks + _on_digits(answer.value, stated, error)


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


def _is_fair(stated: Figure, answer: Answer, methods: list[Method], result: Result) -> bool:
    """Whether a ± is a standard error, half the confidence interval, or the spread between series."""
    errors = [(method.error, method.unit) for method in methods]
    headline = result.headline
    if headline.ci_low is not None and headline.ci_high is not None:
        errors.append(((headline.ci_high - headline.ci_low) / 2, headline.unit))
    values = [series.headline.value for series in result.series if series.headline.value is not None]
    if len(values) > 1:
        errors.append((float(np.std(values, ddof=1)), headline.unit))
    fair = [error * scale for error, unit in errors if error and (scale := _scale(unit, answer))]
    return any(error / LEEWAY <= stated.value <= error * LEEWAY for error in fair)
