"""What was chosen without being asked for. Each choice is said, with the setting that would undo it."""

from collections import Counter

import numpy as np
from msgspec.structs import replace

from labreport import rounding, units
from labreport.checks.case import Case, Outcomes, check
from labreport.checks.phrases import place, typed, whose, written
from labreport.checks.suspects import entry
from labreport.fit.choice import ORIGIN, SLIP
from labreport.fit.combine import combine
from labreport.fit.estimate import Estimate, mean_of
from labreport.fit.plan import Plan
from labreport.fit.series import fit_all
from labreport.result import Check, Finding
from labreport.wording import listed, sentence

MOST_NAMED = 5
SHOWS = {
    "velocity": ("Steady motion", "moves steadily"),
    "acceleration": ("Uniform acceleration", "accelerates uniformly"),
    "period": ("An oscillation", "swings to and fro"),
}


def _with(plan: Plan, reason: str) -> str:
    """The result with the points that were left out for this reason."""
    out = {s: {i: why for i, why in own.items() if why != reason} for s, own in plan.choice.out.items()}
    whole = replace(plan, choice=replace(plan.choice, out=out))
    found = combine(whole, fit_all(whole))
    return f"{found.headline.symbol} = {plan.amount(found.estimate)}"


@check(order=5)
def slipped_decimals(case: Case) -> Outcomes:
    plan, every = case.plan, case.plan.dataset.series
    if not (slips := list(plan.choice.slips.items())):
        return
    cells = [place(every[s], key, i) for (s, i), (key, _) in slips]
    # Series may share a cell, as rolls do a position.
    told = dict(zip(cells, slips, strict=True))
    named = list(told.items())[:MOST_NAMED]
    seen = [
        f"{typed(plan.dataset, every[s], key, i)} in {cell}{whose(plan, s, cell) * (cells.count(cell) == 1)}"
        for cell, ((s, i), (key, _)) in named
    ]
    meant = listed(text for _, (_, (_, text)) in named)
    more = f", with {len(told) - MOST_NAMED} more," * (len(told) > MOST_NAMED)
    verb, it, cell = ("is", "it", "cell") if len(told) == 1 else ("are", "them", "cells")
    entries = [entry(case, s, i, "slipped decimal point") for (s, i), _ in slips[:MOST_NAMED]]
    yield Finding(
        code="suspect-point",
        title=f"Check {listed(told) if len(told) < 3 else f'{len(told)} points'}",
        message=f"{listed(seen)}{more} {verb} far from the other points. A slipped decimal point ({meant}) "
        f"would explain it, so the result leaves {it} out; with {it}, {_with(plan, SLIP)}. Correct the "
        f"{cell} and hand the file in again.",
        config=f"exclude: [{', '.join(entries)}]",
        points=tuple(plan.choice.slips),
        cells=tuple(cells),
    )


@check(order=32)
def typed_origin(case: Case) -> Outcomes:
    if any(ORIGIN in own.values() for own in case.plan.choice.out.values()):
        message = (
            "The point (0, 0) marks the start and was not timed, so it lacks the delay that every timed "
            f"reading has. The fit leaves it out; with it, {_with(case.plan, ORIGIN)}."
        )
        yield Finding(code="typed-origin", title="The start is left out", message=message, matters=False)


@check(order=33)
def track(case: Case) -> Outcomes:
    plan, choice = case.plan, case.plan.choice
    counts = Counter(why for own in choice.out.values() for why in own.values() if why not in (SLIP, ORIGIN))
    if not (counts or choice.model or choice.doubted) or choice.shapes:
        return
    title, verb = SHOWS.get(choice.track, ("Part of the track is fitted", "moves"))
    times, when = case.fitted[0].points.u, "in the stretch that is fitted in each run"
    if len(case.fitted) == 1 and len(times):
        when = f"from {written(plan.dataset.x, times[0], 4)} to {written(plan.dataset.x, times[-1], 4)}"
    left = listed(
        f"{count:,} {why}" if not why.startswith("a ") else f"{count:,} as {why}"
        for why, count in counts.most_common()
    )
    message = f"The object {verb} {when}, and the result is its {plan.name} there."
    message += f" Points left out, and crossed in the figure: {left}." * bool(counts)
    yield Finding(code="stretch", title=title, message=message, matters=False)
    if choice.doubted:
        yield Finding(
            code="no-single-answer",
            title="This track has no single answer",
            message=f"The object moves in more than one way{plan.within(list(choice.doubted))}, so the "
            f"{plan.name} given is that of one stretch only. Say which stretch the lab is about, or record "
            "just that part.",
            config=f"range: [{times[0]:.6g}, {times[-1]:.6g}]" if len(times) else "",
        )


def _mean(case: Case, name: str) -> tuple[Estimate, str]:
    """Of a parameter or a derived quantity over the series, and its unit."""
    found = [
        (p, one)
        for one in case.solved.values()
        for p in one.estimates.parameters + one.estimates.derived
        if p.name == name
    ]
    estimates = [
        Estimate(p.value, p.uncertainty or np.nan, one.noise.dof or 1)
        for p, one in found
        if p.value is not None
    ]
    return mean_of(estimates, case.plan.settings.confidence), found[0][0].unit if found else ""


@check(order=34)
def changing_speed(case: Case) -> Outcomes:
    plan, (acceleration, unit) = case.plan, _mean(case, "acceleration")
    if not plan.choice.speed or not unit:
        return
    if plan.factor != 1 and "/" in plan.unit:  # in the result's own length and time
        wanted = units.per(plan.unit, plan.unit.rpartition("/")[2])
        acceleration, unit = acceleration.times(units.factor(unit, wanted) or np.nan), wanted
    amount = rounding.measurement(acceleration.value, acceleration.error, unit)
    ahead = acceleration.value * np.median([one.estimates.headline.value for one in case.solved.values()])
    title = (
        "The ball started from rest"
        if plan.choice.speed == "from rest"
        else f"The ball {'sped up' if ahead > 0 else 'slowed'}"
    )
    message = f"{title}, with an acceleration of {amount}. "
    message += f"So the result is its {plan.name} from the first station to the last."
    others = [each.name for each in plan.settings.known.values() if each.result and each.tracked]
    if plan.choice.speed == "from rest" and others:
        message += (
            f" If the acceleration is what the lab is about, it is the experiment {' or '.join(others)}."
        )
    yield Check("Curvature", "the speed changes", "flagged")
    yield Finding(code="curvature", title=title, message=message, matters=False)


@check(order=35)
def response(case: Case) -> Outcomes:
    if case.plan.choice.shapes:
        label, (time, unit) = case.plan.dataset.y.label, _mean(case, "time to peak")
        when = rounding.with_unit(rounding.number(time.value, 2), unit)
        message = (
            f"{label} rose to a peak about {when} after the first sample, and fell again. So the result is "
            "its mean rate of rise to the peak. The interval allows for a peak between two samples."
        )
        yield Finding(
            code="response", title=f"{sentence(label)} rose and fell", message=message, matters=False
        )


@check(order=36)
def one_of_each(case: Case) -> Outcomes:
    plan, rows = case.plan, case.combined.compared.rows
    named = [one.series.condition for one in case.fitted]
    if rows and len(set(named)) == len(named):
        noun, nouns = plan.experiment.series, rounding.count(2, plan.experiment.series).removeprefix("2 ")
        p = min(
            (row.p_value for row in rows if row.parameter == plan.quantity.name and row.p_value is not None),
            default=1.0,
        )
        these = f"These {'two' if len(named) == 2 else len(named)} {nouns}"
        verdict = "differ" if p < 1 - plan.settings.confidence else "do not clearly differ"
        yield Finding(
            code="one-of-each",
            title=f"{these} {verdict}",
            message=f"{these} {verdict}, but one {noun} each cannot show whether {listed(named, 4)} do: "
            f"repeats of the same thing differ too. That takes several {nouns} of each.",
            matters=False,
        )
