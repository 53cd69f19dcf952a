"""The checks. Each is a function that yields findings and, at most, one row for the table."""

import importlib
import pkgutil

from labreport.checks.case import CHECKS, Case
from labreport.result import Check, Finding

for module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{module.name}")  # which lists its checks in CHECKS


def run_checks(case: Case) -> tuple[tuple[Check, ...], list[Finding]]:
    outcomes = [outcome for _, check in CHECKS for outcome in check(case)]
    rows = tuple(outcome for outcome in outcomes if isinstance(outcome, Check))
    return rows, [outcome for outcome in outcomes if isinstance(outcome, Finding)]
