"""Fits that could not be made, and the solver's doubts about those that could."""

import math

from msgspec.structs import replace

from labreport import rounding
from labreport.checks.case import Case, Outcomes, check
from labreport.checks.phrases import reading
from labreport.fit.plan import Plan
from labreport.fit.problem import Problem
from labreport.result import Finding
from labreport.wording import listed, sentence

UNSETTLED = "The fit did not settle"
HOLD = "Hold a parameter at a known value with fixed, or choose a simpler model."
HINTS = {
    "model-undefined": "Check the model and its start values, or leave such points out with range.",
    "no-convergence": "Try another model, or start values read off the plot.",
    "no-convergence-in-x": "Try it without x_error.",
    "at-bound": "Widen the bounds, or check the model.",
    "inseparable-parameters": HOLD,
    "unbounded-parameter": HOLD,
    "two-fits": "Say which is meant with start or bounds.",
    "dip-fits-too": "If it is a dip, say so with bounds.",
    "no-signal": "If the value is known, give it.",
}


def _of_line(plan: Plan, problem: Problem) -> tuple[str, str]:
    axis = plan.axes[0]
    match problem:
        case Problem("too-few-points", _, (n,)):
            return "Too few points for a line", (
                f"A line needs at least two points, and the fit has {'only one' if n else 'none'}."
            )
        case Problem("identical-x", _, (u, n)):
            return f"{axis.label} never changes", (
                f"All {n:,} points have {reading(axis, u)}, so no {plan.name} can be found. "
                f"Measure at two or more values of {axis.symbol}, or check that the right column was read."
            )
    return UNSETTLED, f"{UNSETTLED}. Check the stated errors, or try it without them."


def _of_curve(plan: Plan, problem: Problem) -> tuple[str, str]:
    model, names = plan.model, listed(problem.names)
    match problem.code, problem.values:
        case "too-few-points", (distinct,):
            return "Too few points for this model", (
                f"The model has {rounding.count(len(model.free), 'parameter')} to find, but the data have "
                f"only {rounding.count(int(distinct), 'different x value')}. Measure at more values."
            )
        case "model-undefined", (x,):
            return "The model cannot be worked out", (
                f"The model has no usable value at x = {rounding.number(x)}, so nothing was fitted. "
                "Dividing by zero, a log, root or power of a negative number, or a huge power does this. "
                "Check that value."
            )
        case "no-convergence-in-x", _:
            return UNSETTLED, f"{UNSETTLED} once the errors in x were allowed for."
        case "at-bound", (limit,):
            return f"{names} is at its limit", (
                f"The fit pushed {names} against the limit of {rounding.number(limit, 6)} set for it. "
                "That value comes from the limit and not from the data, so it has no uncertainty, and the "
                "other values depend on it."
            )
        case "inseparable-parameters", _:
            return f"The data cannot {'separate' if problem.names[1:] else 'determine'} {names}", (
                f"Very different values of {names} give the same curve, so none is reported. "
                "Measure over a wider range."
            )
        case "unbounded-parameter", _:
            return f"The data do not pin down {names}", (
                f"Far larger or smaller values of {names} fit about as well, so the interval is "
                "open and the ± understates the doubt. Measure over a wider range or at closer steps."
            )
        case "two-fits", (reported, other):
            return "Two different fits are about as good", (
                f"A curve with {names} = {rounding.number(other, 3)} fits about as well as the one shown, "
                f"with {rounding.number(reported, 3)}, and the ± does not cover it. Measure more points."
            )
        case "dip-fits-too", _:
            return "Taken to be a peak", (
                "The curve is so broad that a dip half a period away fits about as well. It is taken to be "
                "a peak."
            )
        case "no-signal", _:
            return "This could be scatter alone", (
                f"Among the many values of {names} that were tried, scatter alone would often give a fit "
                f"this good. Measure more points."
            )
    return UNSETTLED, (
        "The search for the best fit did not settle, so no values are given. The model may not suit "
        "these data."
    )


def _finding(plan: Plan, problem: Problem) -> Finding:
    title, message = (_of_line if plan.straight else _of_curve)(plan, problem)
    finding = Finding(
        code=problem.code.removesuffix("-in-x"),
        title=title,
        message=message,
        hint=HINTS.get(problem.code, ""),
    )
    if problem.code == "dip-fits-too":
        return replace(finding, matters=False, config=f"bounds: {{{problem.names[0]}: [null, 0]}}")
    return finding


@check(order=20)
def failures(case: Case) -> Outcomes:
    """One finding of each kind."""
    kinds: dict[str, dict[int, Finding]] = {}
    for s, one in enumerate(case.fitted):
        for problem in one.solved.estimates.problems if one.solved else filter(None, [one.failure]):
            if not len(one.points.u) and one.reasons and case.combined.headline.value is not None:
                continue  # a whole series was left out on purpose
            finding = _finding(case.plan, problem)
            kinds.setdefault(finding.code, {}).setdefault(s, finding)
    for found in kinds.values():
        first = next(iter(found.values()))
        if len(case.fitted) == 1:
            yield first
            continue
        lost = any(math.isnan(case.fitted[s].headline.value) for s in found)
        note = " What has no value is left out of the result." * (lost and len(found) < len(case.fitted))
        yield replace(first, message=f"{sentence(case.plan.names_of(list(found)))}: {first.message}{note}")
