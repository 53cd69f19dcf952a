"""Why an answer that no sound method gives may have come out as it did."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from msgspec.structs import replace

from labreport import units
from labreport.analysis import Analysis
from labreport.answers.methods import DIFFERENCE, Method, conditions, over_series
from labreport.answers.points import Sample, Value, point_sets
from labreport.answers.quantities import RESULT, SLOPE, STRAIGHT, in_unit, worked
from labreport.answers.slips import SLIPS
from labreport.answers.written import COARSEST, Answer
from labreport.dataset import Dataset

OTHER_UNITS = ("m", "cm", "mm", "ft", "in", "s", "ms", "min", "h", "µmol/l", "nmol/l", "µg/dl", "ng/ml")
MAIN_WAYS = 3  # in which a slip of units is sought: among more, chance would find one
Explanation = tuple[str, str]  # the slip's code, and the sentences that name it


def explain(answer: Answer, own: list[Method], others: list[Method], analysis: Analysis) -> Explanation:
    """`own` are the methods for the answer's quantity, and `others` those for the rest."""
    result = own[0]
    alike = [one for one in own if one.reach and (one.scope, one.unit) == (result.scope, result.unit)]
    main = list({f"{one.value:.9g}": one for one in (result, *alike)}.values())[:MAIN_WAYS]
    if answer.unit and any(answer.value.is_rounded(one.value) for one in main):
        return "unit", f"Your number is right, but its unit is {result.unit}, not {answer.unit}."
    if answer.value.digits > 1:  # a single digit would match some slip by chance
        for found in (
            _slope_slips(answer, result, analysis),
            _other_quantity(answer, others),
            _unit_slips(answer, main, analysis.data),
        ):
            if first := next(found, None):
                return first
    if answer.scale(result.unit) is None:
        return "", f"Its unit, {answer.unit}, cannot be converted to {result.unit}."
    return "", "None of the usual slips gives your number, so check your working."


def _slope_slips(answer: Answer, result: Method, analysis: Analysis) -> Iterator[Explanation]:
    if result.quantity != SLOPE and (result.quantity != RESULT or analysis.model not in STRAIGHT):
        return
    right = result.value * (answer.scale(result.unit) or 1)
    codes = {
        slip.quantity
        for slip in _slipped(result, analysis)
        # The answer may carry the unit that this number really has, or the one that it should have.
        for scale in filter(None, (answer.scale(slip.unit), answer.scale(result.unit)))
        if answer.value.is_rounded(slip.value * scale)
        # Less than a last digit from the result, the slip is not to be told from careless rounding.
        and abs(slip.value * scale - right) > 10.0**answer.value.place
    }
    if named := [code for code in SLIPS if code in codes]:
        causes = ", or by ".join(SLIPS[code].cause for code in named[:2])
        sentences = f"You would get your number by {causes}. {SLIPS[named[0]].advice}"
        yield named[0], sentences.format(x=analysis.data.x.symbol, y=analysis.data.y.symbol)


def _slipped(result: Method, analysis: Analysis) -> Iterator[Method]:
    """What each slip gives, with its code as the quantity."""
    work = partial(_of_sample, result=result, dataset=analysis.data)
    mixed = replace(analysis, series=tuple(replace(one, condition="") for one in analysis.series))
    for samples in point_sets(analysis).values():
        if len(conditions(analysis)) > 1:
            for one in over_series(work, samples, "", mixed):
                if one.quantity == "sign" and one.reach:
                    yield one._replace(quantity="conditions-mixed", value=one.value * _sign(result))
        # One series alone, or a difference, would match some slip by chance.
        yield from (
            one for one in over_series(work, samples, "", analysis) if one.reach and one.scope != DIFFERENCE
        )


def _sign(result: Method) -> int:
    """What undoes the slip of the sign. An experiment's formula has undone it already."""
    return -1 if result.quantity == SLOPE else 1


def _of_sample(sample: Sample, result: Method, dataset: Dataset) -> list[Value]:
    x, y = dataset.x.unit, dataset.y.unit
    own_units = {"axes-swapped": units.per(x, y), "intercept": y}
    found = []
    for code, slip in SLIPS.items():
        if not slip.slope:
            continue
        value = Value(code, "", slip.slope(sample.x, sample.y), np.nan, units.per(y, x))
        if result.quantity == RESULT:
            outcome = worked(dataset.declaration.result, {SLOPE: value}, dataset)
            value = Value(code, "", *(outcome or (np.nan, np.nan, "")))
        found.append(in_unit(value, result.unit, dataset.declaration.molar_mass))
        if code in own_units:
            found.append(value._replace(way="in its own unit", unit=own_units[code]))
    return found


def _other_quantity(answer: Answer, others: list[Method]) -> Iterator[Explanation]:
    for other in others:
        scale = answer.scale(other.unit) or 1
        near = abs(answer.value.value / scale - other.value) <= other.reach <= COARSEST * abs(other.value)
        if other.reach and (near or answer.value.is_rounded(other.value * scale)):
            yield "other-quantity", f"Your number is the {other.quantity}, which is another quantity."


def _unit_slips(answer: Answer, methods: list[Method], dataset: Dataset) -> Iterator[Explanation]:
    for unit, method in product(_other_units(dataset), methods):
        scale = units.factor(method.unit, unit, answer.molar_mass)
        if scale and answer.value.is_rounded(method.value * scale):
            yield "unit", f"Your number is right in {unit}, so check the unit."
    for method in methods:
        exact = method.value * (answer.scale(method.unit) or np.nan)
        if answer.value.is_rounded(exact, steps=1):
            yield "rounding", "Only the last digit is off. Keep every digit until the end, then round."
        for power in (-6, -3, -2, -1, 1, 2, 3, 6):
            if answer.value.is_rounded(exact * 10.0**power):
                size = f"{10 ** abs(power):,} times too {'large' if power > 0 else 'small'}"
                yield "unit", f"Your digits are right, but the number is {size}, so check the unit."


def _other_units(dataset: Dataset) -> list[str]:
    """The slope's unit with one of its two parts changed."""
    x, y = dataset.x.unit, dataset.y.unit
    pairs = [
        (other, x) for other in OTHER_UNITS if y and units.factor(y, other, dataset.declaration.molar_mass)
    ]
    pairs += [(y, other) for other in OTHER_UNITS if x and units.factor(x, other)]
    return [units.per(*pair) for pair in pairs] + ["km/h"]
