"""suspect-point: a value that looks mistyped or mistimed. Unless its decimal point slipped, it stays in."""

import json
import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from labreport import rounding
from labreport.checks.case import Case, Outcomes, check, row, smallest
from labreport.checks.causes import SLIPS, cause_of, expected_at
from labreport.checks.phrases import place, reading, typed, whose
from labreport.fit.combine import combine
from labreport.fit.exclusions import only
from labreport.fit.fitted import errors_at
from labreport.fit.screen import STRAY
from labreport.fit.series import FittedSeries
from labreport.fit.shared import uncertain
from labreport.result import Finding
from labreport.wording import listed, sentence

NEGLIGIBLE = 0.01  # of the result
MOST_TOLD, MOST_NAMED, MOST_ENTRIES = 2, 5, 8


class Suspect(NamedTuple):
    s: int
    i: int  # in the fit's points
    size: float  # its miss, in standard errors
    matters: bool


class Account(NamedTuple):
    where: str
    value: str
    text: str
    slip: str  # empty if none explains it
    entry: str


def _changes_the_result(one: FittedSeries, sensor: bool) -> bool:
    if not one.solved or not one.mended:
        return True
    before, after = one.headline, one.mended.estimates.headline
    if sensor:  # whose errors are so small that any glitch is many of them
        return not abs(before.value - after.value) < max(after.error / 2, NEGLIGIBLE * abs(after.value))
    return not (abs(before.value - after.value) < after.error / 2 and before.error < 1.1 * after.error)


def _suspects(case: Case) -> list[Suspect]:
    found = []
    for s, one in enumerate(case.fitted):
        if one.screen.strays and one.mended:
            strays, matters = list(one.screen.strays), _changes_the_result(one, bool(case.plan.choice.track))
            expected, _, error = errors_at(one.mended.fit, one.mended.noise, one.points.u[strays])
            sizes = np.nan_to_num(np.abs(one.points.v[strays] - expected) / error, nan=np.inf)
            found += [Suspect(s, i, size, matters) for i, size in zip(strays, sizes.tolist(), strict=True)]
    return found


def entry(case: Case, s: int, i: int, reason: str) -> str:
    """The `exclude` entry for a point, as it is typed."""
    series = case.fitted[s].series
    chosen = only(series, i, case.plan.dataset.series, case.plan.noisy)
    if "series" in chosen:
        chosen["series"] = json.dumps(series.name, ensure_ascii=False)
    return "{" + "".join(f"{key}: {value}, " for key, value in chosen.items()) + f"reason: {reason}}}"


def _account(case: Case, suspect: Suspect) -> Account:
    plan, one = case.plan, case.fitted[suspect.s]
    assert one.mended
    i, v_axis = int(one.points.index[suspect.i]), plan.axes[1]
    u, v = one.points.u[suspect.i], one.points.v[suspect.i]
    cause = cause_of(plan, one, one.mended, suspect.i)
    blames_u = cause.axis == "u" if cause else plan.noisy == "x" and not plan.inverted
    key = "x" if blames_u != plan.inverted else "y"
    where, value = place(one.series, key, i), typed(plan.dataset, one.series, key, i)
    (expected,), (error,), _ = expected_at(plan, one.mended, np.array([u]))
    named = f"{value} in {where}{whose(plan, suspect.s, where)}"
    others = f"the {'curve' if one.mended.bend.p < 0.05 else plan.shape} through the other points"
    if blames_u or v_axis != plan.dataset.own(one.series, key)[0] or not math.isfinite(expected):
        text = f"{named} puts the point at {reading(v_axis, v)} far from {others}."
    else:
        passes = rounding.matched(expected, error)
        text = f"{named} is far from {others}, which passes {rounding.with_unit(passes, v_axis.unit)}."
    if cause is None:
        plain = entry(case, suspect.s, i, "far from the other points")
        return Account(where, value, f"{text} Compare it with your notes.", "", plain)
    words, reason = SLIPS[cause.slip]
    text += f" {words.format(cause.detail)} would explain it."
    return Account(where, value, text, cause.slip, entry(case, suspect.s, i, reason))


def _effect(case: Case, which: set[int], words: str) -> str:
    """The result with these series mended, beside the result as it stands."""
    plan = case.plan
    fitted = [replace(one, solved=one.mended) if s in which else one for s, one in enumerate(case.fitted)]
    after, before = combine(plan, fitted), case.combined
    if after.headline.quantity == before.headline.quantity and after.estimate == before.estimate:
        s = min(which)  # of a condition that the headline does not speak of
        return (
            f"{words}, {plan.name_of(s)} gives {plan.amount(fitted[s].headline)} instead of "
            f"{plan.amount(case.fitted[s].headline)}."
        )
    estimate = after.estimate
    if uncertain(plan):  # the constants' share of the ± stays, with or without the points
        share = max(before.estimate.error**2 - combine(plan, case.fitted).estimate.error ** 2, 0)
        estimate = estimate._replace(error=math.sqrt(estimate.error**2 + share))
    now = f"{words}, {before.headline.symbol} = {plan.amount(estimate)}"
    if before.headline.value is None:
        return f"{now}; as it stands there is no result."
    unbounded = ", whose interval is unbounded" * math.isinf(before.estimate.high - before.estimate.low)
    return f"{now} instead of {plan.amount(before.estimate)}{unbounded}."


def _mix_up(case: Case, which: list[int]) -> Finding:
    plan, s = case.plan, which[0]
    one = case.fitted[s]
    assert one.screen.mix_up
    kind, at = one.screen.mix_up
    ends = [at, at + 1] if kind == "swapped" else [at - 1, at]
    first, second = (place(one.series, plan.noisy, one.points.index[i]) for i in ends)
    values = [typed(plan.dataset, one.series, plan.noisy, one.points.index[i]) for i in ends]
    if kind == "swapped":
        title, words = f"Check {first} and {second}", "Swapped back"
        text = (
            f"{values[0]} in {first} and {values[1]} in {second}{plan.within([s])} each fit the other’s "
            "place. Two swapped rows would explain it."
        )
    else:
        title, words = f"Check {second}", "With the later stations moved on by one"
        text = (
            f"The step from {values[0]} in {first} to {values[1]} in {second}{plan.within([s])} is twice as "
            "long as it should be. A skipped station would explain it."
        )
    if which[1:]:
        text += f" The same shows in {plan.names_of(which[1:])}."
    marks = [
        (t, int(case.fitted[t].points.index[i]))
        for t in which
        if (found := case.fitted[t].screen.mix_up)
        for i in range(found.at, found.at + 1 + (kind == "swapped"))
    ]
    return Finding(
        code="suspect-point",
        title=title,
        message=f"{text} {_effect(case, set(which), words)} If your notes agree, correct the file.",
        points=tuple(marks),
    )


def _strays(case: Case, suspects: list[Suspect]) -> Finding:
    count = len(suspects)
    if count > MOST_NAMED:
        suspects = sorted(suspects, key=lambda suspect: (not suspect.matters, -suspect.size))
    accounts = [_account(case, suspect) for suspect in suspects[:MOST_ENTRIES]]
    if count <= MOST_TOLD:
        title = "Check " + listed([account.where for account in accounts])
        text = " ".join(account.text for account in accounts)
    else:
        named = [
            f"{a.value} in {a.where}" + (f" ({SLIPS[a.slip][1]}?)" if a.slip else "")
            for a in accounts[:MOST_NAMED]
        ]
        title = f"Check {count} points"
        text = f"{count} points are far from the {case.plan.shape} through the others" + (
            f": {listed(named)}." if count <= MOST_NAMED else f". The farthest are {listed(named)}."
        )
    words = "Without this point" if count == 1 else "Without these points"
    slipped = any(account.slip == "decimal" for account in accounts)
    return Finding(
        code="suspect-point",
        title=title,
        message=sentence(f"{text} {_effect(case, {suspect.s for suspect in suspects}, words)}"),
        matters=slipped or any(suspect.matters for suspect in suspects),
        config=f"exclude: [{', '.join(account.entry for account in accounts)}]",
        points=tuple((s, int(case.fitted[s].points.index[i])) for s, i, _, _ in suspects),
        cells=tuple(account.where for account in accounts),
    )


@check(order=10, of_residuals=True)
def suspect_points(case: Case) -> Outcomes:
    suspects = _suspects(case)
    mixed: dict[str, list[int]] = {}
    for s, one in enumerate(case.fitted):
        if one.screen.mix_up:
            mixed.setdefault(one.screen.mix_up.kind, []).append(s)
    count, p = (
        len(suspects) + sum(map(len, mixed.values())) + len(case.plan.choice.slips),
        smallest(one.screen.stray_p for one in case.fitted),
    )
    # A far point that a bend or unequal scatter explains has a small p-value, and is no stray.
    yield row(case, "Stray points", p, count > 0, f"{count or 'none'} found" if count or p < STRAY else "")
    if suspects:
        yield _strays(case, suspects)
    for which in mixed.values():
        yield _mix_up(case, which)
