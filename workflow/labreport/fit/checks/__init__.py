"""The checks. Each is a function that yields findings and, at most, one row for the table."""

from labreport.fit.checks import choices, curvature, failures, scatter, size, support, suspects
from labreport.fit.checks.case import Case
from labreport.result import Check, Finding

# In the order in which a reader should meet their findings.
CHECKS = (
    suspects.suspect_points,
    failures.failures,
    size.unit_slip,
    curvature.curvature,
    support.no_scatter,
    support.one_point,
    support.trend,
    size.agreement,
    scatter.stated_errors,
    scatter.serial_correlation,
    scatter.unequal_scatter,
    scatter.normality,
    support.series_differ,
    choices.exclusions,
    choices.result_unit,
)


def run_checks(case: Case) -> tuple[tuple[Check, ...], list[Finding]]:
    outcomes = [outcome for check in CHECKS for outcome in check(case)]
    rows = tuple(outcome for outcome in outcomes if isinstance(outcome, Check))
    return rows, [outcome for outcome in outcomes if isinstance(outcome, Finding)]
