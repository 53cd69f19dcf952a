"""The sums that give a straight line's result, for a student with a calculator."""

from math import isclose, sqrt
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from labreport.analysis import Analysis
from labreport.dataset import Axis
from labreport.fit.line import textbook
from labreport.result import Headline, Textbook
from labreport.rounding import count, matched, measurement, number, probability, with_unit
from labreport.units import per, product

DIGITS = 10  # of a sum, since the slope is a small difference of large ones
MOST_LISTED = 12
SAME = 0.005  # by this share, a ± that is worked here may differ from the result's


class Working(NamedTuple):
    heading: str
    lines: list[str]
    note: str = ""


@np.errstate(all="ignore")
def workings(analysis: Analysis) -> list[Working]:
    whose = f", for {analysis.series[0].name}" * (len(analysis.series) > 1)
    found = _of_first(analysis, whose) if analysis.model == "line" else []
    if analysis.working:
        found.append(Working(f"From the readings to the result{whose}", list(analysis.working)))
    found += _of_mean(analysis)
    if analysis.textbook and analysis.textbook.slope is not None and analysis.model in ("line", "response"):
        found.append(_through_all(analysis, analysis.textbook))
    return found


def _of_first(analysis: Analysis, whose: str) -> list[Working]:
    """The line whose residuals the table has, and then the textbook's, if that is another."""
    x, y, first = analysis.data.x, analysis.data.y, analysis.series[0]
    series, trace = analysis.data.series[0], analysis.traces[0]
    if first.textbook.slope is None:
        return []
    xs, ys, residuals = series.x[trace.used], series.y[trace.used], trace.residual[trace.used]
    book = textbook(ys, xs) if analysis.noisy == "x" else first.textbook
    is_fitted = book.ssr is not None and isclose(book.ssr, residuals @ residuals, rel_tol=1e-6, abs_tol=1e-20)
    name = f"textbook line of {y.symbol} on {x.symbol}{whose}"
    if is_fitted and analysis.noisy == "y":
        lines = [*_sums(book, first.n, x, y, "slope"), _correlation(book)]
        note = "" if analysis.working else _widened(first.headline, book.slope, book.slope_se)
        return [Working(f"Check it by hand: the {name}", lines, analysis.textbook_note or note)]
    own = []
    if is_fitted and book.slope:
        lines = [*_sums(book, first.n, y, x, "b"), _inverted(analysis, book)]
        note = (
            ""
            if analysis.working
            else _widened(first.headline, 1 / book.slope, (book.slope_se or 0) / book.slope**2)
        )
        own = [Working(f"Check it by hand: {x.symbol} against {y.symbol}{whose}", lines, note)]
    elif analysis.shape == "curve" and first.parameters[1].value is not None:
        own = [_between_the_ends(analysis, ys, trace.fitted[trace.used], whose)]
    if own and whose:  # each textbook slope is in the table of series, and the line through all follows
        return own
    lines = [*_sums(first.textbook, first.n, x, y, "slope")[:3], _goodness(first.textbook, y)]
    return [*own, Working(f"The {name}", lines, analysis.textbook_note)]


def _sums(book: Textbook, n: int, x: Axis, y: Axis, slope: str) -> list[str]:
    lettered = len(x.symbol + y.symbol) > 2  # a formula such as T² goes by one letter
    u, v = ("X", "Y") if lettered else (x.symbol, y.symbol)
    sums = {u: book.sum_x, v: book.sum_y, f"{u}²": book.sum_xx, u + v: book.sum_xy}
    known = [f"X = {x.symbol}", f"Y = {y.symbol}"] * lettered + [f"N = {n}"]
    known += [f"Σ{name} = {number(value, DIGITS)}" for name, value in sums.items()]
    spread, unit, squared = f"(N·Σ{u}² − (Σ{u})²)", per(y.unit, x.unit), product((y.unit, 2))
    start = f"{v}₀" if slope == "b" else "intercept"
    # A slope that is yet to be inverted keeps its digits.
    found = (
        with_unit(number(book.slope, 6), unit)
        if slope == "b"
        else measurement(book.slope, book.slope_se, unit)
    )
    lines = [
        ",  ".join(known),
        f"{slope} = (N·Σ{u}{v} − Σ{u}·Σ{v}) / {spread} = {found}",
        f"{start} = (Σ{v} − {slope}·Σ{u}) / N = {measurement(book.intercept, book.intercept_se, y.unit)}",
        f"χ² = Σ(residual²) = {with_unit(number(book.ssr), squared)},  "
        f"MSE = χ²/N = {with_unit(number(book.mse), squared)}",
    ]
    error = f"± of {slope} = √(N·χ² / ((N − 2)·{spread})) = {with_unit(number(book.slope_se, 3), unit)}"
    return lines + [error] * bool(book.slope_se)


def _inverted(analysis: Analysis, book: Textbook) -> str:
    data, slope = analysis.data, book.slope or np.nan
    symbol = "slope" if analysis.working else analysis.series[0].headline.symbol
    found = measurement(1 / slope, (book.slope_se or 0) / slope**2, per(data.y.unit, data.x.unit))
    return f"{symbol} = 1/b{' ± (± of b)/b²' * bool(book.slope_se)} = {found}"


def _between_the_ends(analysis: Analysis, places: np.ndarray, times: np.ndarray, whose: str) -> Working:
    first, last, found = places.argmin(), places.argmax(), analysis.series[0].parameters[1]
    way, time = (f"({number(each[last], 5)} − {number(each[first], 5)})" for each in (places, times))
    value = with_unit(matched(found.value, found.uncertainty), found.unit)
    line = f"{analysis.series[0].headline.symbol} = {way} / {time} = {value}"
    note = "This is the distance from the first station to the last, over the fitted time between them."
    return Working(f"Check it by hand{whose}", [line], note)


def _widened(result: Headline, value: float | None, error: float | None) -> str:
    """Compared as shares of the value, since the result may be in another unit."""
    if not (value and error and result.value and result.uncertainty):
        return ""
    wider = abs(result.uncertainty / result.value) > (1 + SAME) * abs(error / value)
    return "The result’s ± is larger than this, for the reason given under Method." * wider


def _goodness(book: Textbook, y: Axis) -> str:
    """Of a line whose residuals are in no table."""
    total, mean = (with_unit(number(each), product((y.unit, 2))) for each in (book.ssr, book.mse))
    return f"{_correlation(book)};  squared misses in {y.symbol}: sum {total}, mean {mean}"


def _correlation(book: Textbook) -> str:
    p = probability(book.p_value)
    return f"r = {number(book.r, 5)},  R² = {number(book.r_squared, 5)},  p {'= ' * (p[0] != '<')}{p}"


def _of_mean(analysis: Analysis) -> list[Working]:
    """Where the result is the plain mean of a few series."""
    result, each = analysis.headline, [one.headline for one in analysis.series]
    values = [one.value for one in each if one.value is not None]
    k, error = len(values), result.uncertainty
    if (
        analysis.conditions
        or not 1 < k <= MOST_LISTED
        or not error
        or not isclose(fmean(values), result.value or 0)
    ):
        return []
    between = stdev(values) / sqrt(k)
    within = sqrt(sum((one.uncertainty or 0) ** 2 for one in each)) / k
    terms = " + ".join(matched(value, error / 10) for value in values).replace("+ −", "− ")
    lines = [
        f"{result.symbol} = ({terms}) / {k} = {with_unit(matched(result.value, error), result.unit)}",
        f"± = the larger of (standard deviation)/√{k} = {number(between, 2)} "
        f"and √Σ(±)²/{k} = {number(within, 2)}",
    ]
    note = _widened(result, result.value, max(between, within))
    return [Working(f"The mean of the {analysis.data.series_counted()}", lines, note)]


def _through_all(analysis: Analysis, book: Textbook) -> Working:
    x, y, noun = analysis.data.x, analysis.data.y, analysis.data.declaration.series
    note = (
        "A spreadsheet or linregress gives this. It takes all the points for independent readings of one "
        f"line, so its ± and p do not hold. The result differs because each {noun} has its own fit."
    )
    slope = measurement(book.slope, book.slope_se, per(y.unit, x.unit))
    lines = [f"slope = {slope},  intercept = {measurement(book.intercept, book.intercept_se, y.unit)}"]
    note += f" {analysis.textbook_note}" * (analysis.noisy == "x" and bool(analysis.textbook_note))
    heading = f"The textbook line through all {count(analysis.n, 'point')}"
    return Working(heading, [*lines, _goodness(book, y)], note)
