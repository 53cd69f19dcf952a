"""The sentences that say how the result was found."""

import math
from statistics import fmean

from labreport import rounding
from labreport.fit.combine import Combined
from labreport.fit.compare import conditions
from labreport.fit.estimate import mean_of, symmetric
from labreport.fit.plan import Plan
from labreport.fit.series import FittedSeries, Solved
from labreport.fit.shared import uncertain
from labreport.models.formula import displayed, names_in
from labreport.result import SeriesResult, Textbook
from labreport.wording import listed


def formula(plan: Plan) -> str:
    x, y = plan.dataset.x.symbol, plan.dataset.y.symbol
    if plan.choice.shapes or plan.choice.speed:
        return plan.model.display if plan.choice.shapes else f"{y} = {y}₀ + v·{x}, through the curve’s ends"
    x = f"({x})" if " " in x or "/" in x else x
    if plan.model.name == "line" and plan.experiment.plain and "slope" not in plan.model.fixed:
        return f"{y} = {y}₀ + {plan.symbol}·{x}"
    return plan.model.shown(x, y)


def working(plan: Plan, results: list[SeriesResult]) -> tuple[str, ...]:
    """The steps before the fit and after it, with the first series' numbers."""
    experiment, constants = plan.experiment, plan.dataset.constants
    lines = [
        f"{experiment.shown(name)} = {experiment.shown(text)}" for name, text in plan.dataset.steps.items()
    ]
    formula = experiment.result.rpartition("=")[2].strip() if plan.is_declared else ""
    used = names_in(" ".join([experiment.x, experiment.y, *plan.dataset.steps.values(), formula]))
    lines += [
        f"{experiment.shown(name)} = {rounding.measurement(*each)}"
        for name, each in constants.items()
        if name in used
    ]
    if formula and (head := results[0].headline).value is not None:
        values = {
            p.name: f"({rounding.measurement(p.value, p.uncertainty, p.unit)})" for p in results[0].parameters
        }
        steps = [plan.symbol, displayed(formula), *[displayed(formula, values)] * bool(plan.result)]
        lines.append(
            " = ".join([*dict.fromkeys(steps), rounding.measurement(head.value, head.uncertainty, head.unit)])
        )
    return tuple(lines)


def _fitting(plan: Plan, solved: list[Solved]) -> str:
    x, y = plan.dataset.x.symbol, plan.dataset.y.symbol
    if plan.choice.shapes:
        return (
            "Curves that rise to a peak and recover were fitted for every time and sharpness of the peak, "
            "and averaged by how well each fits. The scatter is taken to grow with the level."
        )
    if plan.choice.speed:
        return f"The error is in {x}, so {x} was fitted against {y}, as for a uniform acceleration."
    if any(one.fit.points.u_error is not None for one in solved):
        how = "York’s method" if plan.straight else "least squares"
        return f"The {plan.shape} was fitted by {how}, with the stated errors of both {x} and {y}."
    how = "least squares" + ", weighted by the stated errors" * any(one.fit.stated for one in solved)
    if plan.inverted:
        return (
            f"The error is in {x}, so {x} was fitted against {y} by {how}, and "
            f"{plan.symbol if plan.experiment.plain else 'the slope'} is 1 over that slope."
        )
    if plan.noisy == "x":
        return (
            f"The error is in {x}, so the {plan.shape} was fitted by {how} with residuals measured along {x}."
        )
    if plan.settings.noisy == "x":
        return (
            f"This {plan.shape} does not give one {x} for each {y}, so it was fitted by {how} with the "
            f"error in {y}."
        )
    return f"The {plan.shape} was fitted by {how}, with the error in {y}."


def _uncertainty(plan: Plan, one: Solved) -> str:
    noise, headline = one.noise, one.estimates.headline
    if not headline.error > 0 or plan.choice.shapes:
        return ""
    if math.isinf(noise.dof):
        widened = ", widened to match the scatter," * noise.widened
        source = f"The stated errors{widened} give the standard error and the {plan.level} interval"
    else:
        dof = rounding.number(noise.dof, 2) if noise.dof < 10 else f"{noise.dof:,.0f}"
        degrees = "degree" if dof == "1" else "degrees"
        source = (
            f"The scatter gives the standard error, and Student’s t ({dof} {degrees} of freedom) the "
            f"{plan.level} interval"
        )
    return source + (", whose ends were inverted too." if plan.inverted else ".")


def _combining(plan: Plan, fitted: list[FittedSeries], combined: Combined) -> str:
    noun, named = plan.experiment.series, [name for name in conditions(fitted) if name]
    if combined.is_difference:
        return f"Each {noun} has its own fit, and the result is the difference between the two conditions."
    mean = f"the mean for {named[0]}, with which the others are compared" if len(named) > 1 else "their mean"
    subjects = [(one.series.condition, one.series.subject) for one in fitted if one.series.subject]
    if len(set(subjects)) < len(subjects):
        noun, mean = "series", f"{mean}, with each subject’s repeats averaged first"
    return (
        f"Each {noun} has its own fit, and the result is {mean}. Its uncertainty is the larger of two: "
        "from the scatter between them, and from their own errors."
    )


def method(plan: Plan, fitted: list[FittedSeries], combined: Combined, by_means: bool) -> tuple[str, ...]:
    solved = [one.solved for one in fitted if one.solved]
    if not solved:
        return (f"No {plan.shape} could be fitted.",)
    sentences = [
        _fitting(plan, solved),
        _uncertainty(plan, solved[0]) if len(fitted) == 1 else _combining(plan, fitted, combined),
    ]
    known = any(one.fit.points.spread is not None for one in solved)
    uneven = f"a scatter that changes with {plan.axes[1].symbol}" if known else "unequal scatter"
    allowed = [uneven] * any(one.noise.spread is not None for one in solved)
    allowed += ["correlation between neighbouring points"] * any(one.noise.correlation for one in solved)
    allowed += ["errors that add up from lap to lap"] * any(one.noise.walks for one in solved)
    if by_means:
        alike = f"Readings at one {plan.axes[0].symbol} may err alike"
        sentences.append(f"{alike}, so the interval is that of their means, which is wider.")
    if allowed and not plan.choice.shapes:
        sentences.append(
            f"The result and all intervals allow for {'signs of ' * (not known)}{listed(allowed)}; "
            "the ± of a parameter in the table is that of plain least squares."
        )
    if plan.choice.shapes and len(fitted) > 1:
        sentences.append("The ± also includes the doubt about when the peak was, which they all share.")
    if constants := uncertain(plan):
        sentences.append(f"The result’s ± includes that of {listed(constants)}.")
    if profiled := list(dict.fromkeys(name for one in solved for name in one.estimates.profiled)):
        sentences.append(f"Profile intervals, which may be lopsided, are given for {listed(profiled)}.")
    return tuple(filter(None, sentences))


def textbook_note(plan: Plan, fitted: list[FittedSeries], results: list[SeriesResult]) -> str:
    solved = [one.solved for one in fitted if one.solved]
    books = [(result.textbook, result.n) for result in results if result.textbook.slope is not None]
    if plan.model.name != "line" or not solved or not books:
        return ""
    if plan.choice.speed:
        return "The textbook line is straight and the points are not, so its slope is only near the result."
    if not plan.straight:
        return "The textbook line takes no notice of the fixed or bounded values, so it can differ."
    if any(one.fit.stated for one in solved):
        return (
            "The textbook line counts all points alike. The result above weights them by their stated errors."
        )
    return _flattening(plan, books, len(conditions(fitted)) == 1) if plan.inverted else ""


def _flattening(plan: Plan, books: list[tuple[Textbook, int]], one_condition: bool) -> str:
    x, y = plan.dataset.x.symbol, plan.dataset.y.symbol
    shortfall = 100 * (1 - fmean(book.r_squared or 0.0 for book, _ in books))
    size = "less than 0.01%" if shortfall < 0.01 else f"{rounding.number(shortfall, 2)}%"
    value = ""
    if one_condition and not plan.result:
        level = plan.settings.confidence
        slopes = [symmetric(book.slope or 0.0, book.slope_se or 0.0, n - 2, level) for book, n in books]
        value = f", {plan.amount(mean_of(slopes, level))}{' on average' * (len(books) > 1)},"
    return (
        f"The textbook {'line' if plan.result else plan.name}{value} takes {x} as exact. Errors in {x} "
        f"flatten that line, here by {size}, so the result above fits {x} against {y} instead."
    )
