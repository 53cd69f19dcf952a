"""The checks. Each is a function that yields findings and, at most, one row for the table."""

from labreport.checks import curvature, evidence, failures, plausibility, scatter, setting_effects, suspects
from labreport.checks.case import Case
from labreport.result import Check, Finding

# In the order in which a reader should meet their findings.
CHECKS = (
    suspects.suspect_points,
    failures.failures,
    plausibility.unit_slip,
    curvature.curvature,
    evidence.no_scatter,
    evidence.one_point,
    evidence.trend,
    plausibility.agreement,
    scatter.stated_errors,
    scatter.serial_correlation,
    scatter.unequal_scatter,
    scatter.normality,
    evidence.series_differ,
    setting_effects.exclusions,
    setting_effects.result_unit,
)


def run_checks(case: Case) -> tuple[tuple[Check, ...], list[Finding]]:
    outcomes = [outcome for check in CHECKS for outcome in check(case)]
    rows = tuple(outcome for outcome in outcomes if isinstance(outcome, Check))
    return rows, [outcome for outcome in outcomes if isinstance(outcome, Finding)]
