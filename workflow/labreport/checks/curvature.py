"""curvature: the points bend away from the fitted line, or from the fitted curve."""

import math

import numpy as np
from msgspec.structs import replace
from scipy import special

from labreport import rounding, units
from labreport.checks.case import Case, Outcomes, check, row, smallest
from labreport.checks.phrases import reading, written
from labreport.fit.curve import fit_curve
from labreport.fit.fitted import Fit, Points
from labreport.fit.noise import assess
from labreport.fit.plan import Plan
from labreport.fit.screen import BEND, Bend, bend_of, extra_terms, noise_pattern
from labreport.fit.series import Solved
from labreport.fit.shared import fit_of_means
from labreport.models.catalogue import ACCELERATION
from labreport.result import Finding
from labreport.wording import sentence

# A bend changes the result if the slope changes by this share over the data, or the missed shape is
# this share of the curve's height. Precise instruments detect far less.
SLOPE_CHANGE = 0.05
MEANS_BEND = 0.035  # the p-value at which the means confirm a bend
MISFIT, MOTION_MISFIT = 0.01, 0.04

Words = tuple[str, str, str]  # the title, the text, and the hint for the grader


def _shared_bend(solved: list[Solved]) -> float:
    """The p-value that series bend the same way, though none may show it alone (Stouffer's test)."""
    z = np.array([one.bend.z for one in solved])
    return float(2 * special.ndtr(-abs(z.sum()) / math.sqrt(len(z)) / max(1, z.std(ddof=1))))


def bend_probability(plan: Plan, solved: list[Solved]) -> float:
    """Of a bend in any one series or, for lines, in all together. Repeats count only as their means."""
    tested = [one for one in solved if not math.isnan(one.bend.p)]
    p = smallest(one.bend.p for one in tested)
    if len(tested) > 1 and plan.straight and plan.shape == "line":
        p = smallest((p, _shared_bend(tested)))
    means = fit_of_means(plan, [one.fit for one in tested]) if p < BEND else None
    return float(np.fmax(p, bend_of(means).p * BEND / MEANS_BEND)) if means else p


def _parabola(plan: Plan, fit: Fit) -> Fit | None:
    """The quadratic of y on x through the same points."""
    points = fit.points
    if plan.inverted:
        points = Points(points.index, points.v, points.u, points.v_error, points.u_error)
        points = points.take(np.argsort(points.u, kind="stable"))
    found = fit_curve(points, ACCELERATION, plan.dataset, plan.noisy)
    if not isinstance(found, Fit):
        found = fit_curve(replace(points, u_error=None, v_error=None), ACCELERATION, plan.dataset, "y")
    return found if isinstance(found, Fit) else None


def _of_motion(plan: Plan, parabola: Fit, start: float, end: float) -> Words | None:
    noise = assess(parabola, noise_pattern(parabola, Bend()))
    found = parabola.estimates(noise, plan.settings.confidence, False).derived[-1]
    if abs(found.value or 0) < 1.5 * (found.uncertainty or 0):
        return None  # the motion is not one of steady acceleration
    x_unit, y_unit = plan.dataset.x.unit, plan.dataset.y.unit
    # In the result's own units of length and time, where those can be told.
    length, _, time = plan.unit.partition("/")
    unit = units.per(length, time, 2) if plan.factor != 1 and time else found.unit
    factor = units.factor(units.per(y_unit, x_unit, 2), unit)
    unit, factor = (unit, factor) if factor else (found.unit, 1.0)
    acceleration = rounding.measurement((found.value or 0) * factor, (found.uncertainty or 0) * factor, unit)
    doubt = (
        max((found.uncertainty or 0) * np.ptp(parabola.points.u) / 2, abs(end - start) / 100) * plan.factor
    )
    first, last = (rounding.matched(value * plan.factor, doubt) for value in (start, end))
    verb = "slowed" if abs(end) < abs(start) else "sped up"
    if start * end < 0 and min(abs(start), abs(end)) > max(abs(start), abs(end)) / 5:
        verb = "turned back"
    thing = "ball" if plan.experiment.timed == "stations" else "object"
    return (
        f"The {thing} {verb}",
        (
            f"the {thing} {verb}: its velocity went from {first} to {rounding.with_unit(last, plan.unit)}, "
            f"an acceleration of {acceleration}. So the result is the mean velocity."
        ),
        "",
    )


def _two_pieces(u: np.ndarray, v: np.ndarray) -> tuple[float, float, float]:
    """Where two straight pieces best meet, and their slopes."""
    step = len(u) // 500 + 1
    u, v, trials = u[::step], v[::step], []
    for knot in np.unique(u[np.linspace(1, len(u) - 2, 40).astype(int)]):
        design = np.column_stack((np.ones(len(u)), np.minimum(u - knot, 0), np.maximum(u - knot, 0)))
        values = np.linalg.lstsq(design, v)[0]
        trials.append((float(((v - design @ values) ** 2).sum()), float(knot), *values[1:].tolist()))
    _, knot, first, second = min(trials)
    return knot, first, second


def _of_response(plan: Plan, points: Points) -> Words:
    x, label = plan.dataset.x, plan.dataset.y.label
    knot, first, second = _two_pieces(points.u, points.v)
    if first > max(second, 0):
        ratio = second / first
        verb = "peaked" if ratio < -0.15 else "levelled off" if ratio < 0.35 else "rose more slowly"
        when = "after" if verb == "rose more slowly" else "near"
        model = "gaussian" if verb == "peaked" else "exponential"
        return (
            f"{label} {verb}",
            (f"{label.lower()} {verb} {when} {reading(x, knot)}, so one line understates the early rise."),
            f"Fit the rise alone with range: [{points.u[0]:.12g}, {knot:.12g}], or try model: {model}.",
        )
    average = f"The {plan.name} is an average over unlike parts."
    if abs(second) < -first:
        text = f"{label.lower()} fell fast at first and then levelled off. {average}"
        return f"{label} levelled off", text, "Try model: exponential."
    verb = "rose" if second > first else "fell"
    return (
        f"{label} {verb} faster later on",
        (f"{label.lower()} {verb} faster after about {written(x, knot)}. {average}"),
        f"Fit the later part with range: [{knot:.12g}, {points.u[-1]:.12g}], or try model: sigmoid.",
    )


def _of_slope(plan: Plan, start: float, end: float) -> Words:
    factor, unit = (
        (1, units.per(plan.dataset.y.unit, plan.dataset.x.unit)) if plan.result else (plan.factor, plan.unit)
    )
    first, last = (rounding.number(value * factor, 3) for value in (start, end))
    return (
        "The points follow a curve",
        (
            f"the points bend away from the line: the slope goes from about {first} to "
            f"{rounding.with_unit(last, unit)}, so the result is an average over unlike parts."
        ),
        "Try model: quadratic, or a narrower range.",
    )


def _describe(plan: Plan, one: Solved) -> tuple[str, str, str, bool]:
    """The words, and whether it matters."""
    fit, columns = one.fit, one.bend.columns
    assert columns is not None
    sizes, simple = fit.residual @ columns, fit.residual @ extra_terms(fit, 1)
    missed = np.abs(columns @ sizes * fit.sigma)
    straight = plan.straight and not plan.choice.speed
    is_s = straight and simple @ simple < sizes @ sizes / 4
    parabola = _parabola(plan, fit) if straight and not is_s else None
    if parabola and parabola.solution:
        start, end = parabola.solution.slope(parabola.solution.x[[0, -1]]).tolist()
        if plan.moving:
            words = _of_motion(plan, parabola, start, end)
        elif plan.experiment.shape == "response":
            words = _of_response(plan, parabola.points)
        else:
            words = _of_slope(plan, start, end)
        if words:
            # A change of speed is a result. Only motion that turns back has no mean velocity worth the name.
            return *words, start * end < 0 if plan.moving else abs(end - start) > SLOPE_CHANGE * abs(
                end + start
            ) / 2
    advice = "model: line" if plan.shape == "line" and plan.model.name != "line" else "another model"
    advice = "model: sigmoid" if is_s and not plan.moving else advice
    text = (
        f"the points leave the {plan.shape} in {'an S shape' if is_s else 'a smooth pattern'}, most of all "
        f"near {reading(plan.axes[0], fit.points.u[missed.argmax()])}, so the {plan.name} may be off by "
        f"more than its ±."
    )
    return (
        "The model misses the shape",
        text,
        f"Try {advice}, or a narrower range.",
        missed.max() > (MOTION_MISFIT if plan.choice.speed else MISFIT) * np.ptp(fit.points.v),
    )


@check(order=40, of_residuals=True)
def curvature(case: Case) -> Outcomes:
    plan = case.plan
    tested = {s: one for s, one in case.mended.items() if not math.isnan(one.bend.p)}
    p = bend_probability(plan, list(tested.values()))
    yield row(case, "Curvature" if plan.straight and not plan.choice.speed else "Shape", p, p < BEND)
    if not p < BEND:
        return
    clearest = min(tested, key=lambda s: tested[s].bend.p)
    title, text, hint, matters = _describe(plan, tested[clearest])
    if plan.choice.track and not plan.choice.quantity:
        return  # no real motion is a perfect line, parabola or sine, and the track was judged as a whole
    if len(case.fitted) > 1:
        alike = [s for s, one in tested.items() if s != clearest and one.bend.p < 0.05]
        text = f"in {plan.name_of(clearest)}, {text}"
        text += f" A bend also shows in {plan.names_of(alike)}." if alike else ""
    yield Finding(
        code="curvature",
        title=title,
        message=sentence(text),
        hint=hint,
        matters=bool(matters and not plan.choice.track),
    )
