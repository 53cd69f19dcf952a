"""What the settings `exclude`, `range` and `unit` did."""

from collections import defaultdict

from msgspec.structs import replace

from labreport import rounding, units
from labreport.checks.case import Case, Outcomes, check
from labreport.checks.phrases import place
from labreport.dataset import Series
from labreport.fit.combine import combine
from labreport.fit.exclusions import left_out, matched, range_text
from labreport.fit.series import fit_all
from labreport.result import Finding
from labreport.settings import Exclusion
from labreport.wording import listed

MOST_NAMED = 4


def _keys(exclusion: Exclusion) -> str:
    keys = {"row": exclusion.row, "cell": exclusion.cell, "series": exclusion.series}
    return "{" + ", ".join(f"{key}: {value}" for key, value in keys.items() if value is not None) + "}"


@check(order=140)
def exclusions(case: Case) -> Outcomes:
    plan, settings = case.plan, case.plan.settings
    parts, idle = [], []
    found: dict[Exclusion, list[tuple[Series, int]]] = defaultdict(list)
    for one in case.fitted:
        for exclusion, hit in matched(settings.exclude, one.series).items():
            found[exclusion] += [(one.series, i) for i in hit]
    for exclusion in settings.exclude:
        if not (hits := found[exclusion]):
            idle.append(_keys(exclusion))
            continue
        where = place(hits[0][0], plan.noisy, hits[0][1])
        if len(hits) > 1:
            where = f"{len(hits):,} points of {_keys(exclusion)[1:-1].replace(':', '')}"
        parts.append(where + f" ({exclusion.reason})" * bool(exclusion.reason))
    if idle:
        yield Finding(
            code="unmatched-exclusion",
            title="An exclude entry matches nothing",
            message=f"No point matches {listed(idle[:MOST_NAMED])} under exclude, so nothing was left out "
            "for it. Give the row or the cell as a spreadsheet shows it, and the series by its name in "
            "the report.",
            for_grader=True,
        )
    count = sum(len(left_out(one.series, settings)) for one in case.fitted)
    if not count:
        return
    parts = parts if len(parts) <= MOST_NAMED else [*parts[:MOST_NAMED], "more"]
    outside = f"outside the range {range_text(*settings.range)}" if settings.range else None
    if beyond := sum(list(one.reasons.values()).count(outside) for one in case.fitted if outside):
        parts.append(f"{rounding.count(beyond, 'point')} with {plan.dataset.x.symbol} {outside}")
    whole = replace(plan, settings=replace(settings, exclude=(), range=None))
    before = combine(whole, fit_all(whole))
    them = "it" if count == 1 else "them"
    yield Finding(
        code="excluded",
        title=f"{rounding.count(count, 'point')} left out",
        message=f"Left out on request: {listed(parts)}. With {them}, {before.headline.symbol} = "
        f"{plan.amount(before.estimate)}; without {them}, {plan.amount(case.combined.estimate)}.",
        matters=False,
    )


@check(order=150)
def result_unit(case: Case) -> Outcomes:
    plan, wanted = case.plan, case.plan.settings.unit
    if wanted and units.factor(plan.own_unit, wanted, plan.experiment.molar_mass) is None:
        own = f"is in {plan.own_unit}, which" if plan.own_unit else "has no known unit, so it"
        yield Finding(
            code="bad-unit",
            title=f"The result cannot be given in {wanted}",
            message=f"The {plan.name} {own} cannot be converted to {wanted}. It is given unconverted. "
            "Check the settings unit, x_unit and y_unit.",
            for_grader=True,
        )
