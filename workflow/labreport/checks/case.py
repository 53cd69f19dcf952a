"""What every check is given, and how it writes its row."""

import math
from bisect import insort
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from labreport import rounding
from labreport.fit.combine import Combined
from labreport.fit.plan import Plan
from labreport.fit.series import FittedSeries, Solved
from labreport.result import Check, Finding

Outcomes = Iterator[Check | Finding]
TOO_FEW = "too few points to tell"
NOTE = 0.005  # the p-value below which a harmless pattern is worth a note


class Case(NamedTuple):
    plan: Plan
    fitted: list[FittedSeries]
    combined: Combined

    @property
    def solved(self) -> dict[int, Solved]:
        return {s: one.solved for s, one in enumerate(self.fitted) if one.solved}

    @property
    def mended(self) -> dict[int, Solved]:
        return {s: one.mended for s, one in enumerate(self.fitted) if one.mended}


Checker = Callable[[Case], Outcomes]
CHECKS: list[tuple[int, Checker]] = []


def check(order: int, of_residuals: bool = False) -> Callable[[Checker], Checker]:
    """Has a function run on every dataset. A reader meets the findings in this order.

    A response has no one curve, so the checks `of_residuals` pass it over.
    """

    def listed(function: Checker) -> Checker:
        def run(case: Case) -> Outcomes:
            return iter(()) if of_residuals and case.plan.choice.shapes else function(case)

        insort(CHECKS, (order, run), key=itemgetter(0))
        return function

    return listed


def smallest(p_values: Iterable[float]) -> float:
    """The least of several p-values, with Bonferroni's correction; NaN if there is none."""
    known = [p for p in p_values if not math.isnan(p)]
    return min(min(known) * len(known), 1.0) if known else math.nan


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else "p > 0.5" if p > 0.5 else f"p = {rounding.number(p, 2)}"


def row(case: Case, name: str, p: float, flagged: bool, statistic: str = "") -> Check:
    if math.isnan(p) and not flagged:
        exact = any(one.fit.exact and one.fit.dof > 1 for one in case.mended.values())
        return Check(name, "no scatter" if exact else rounding.MISSING, TOO_FEW)
    return Check(name, statistic or p_text(p), "flagged" if flagged else "passed")
