"""One row of the index."""

import re
from typing import NamedTuple

from labreport.answers.slips import SLIPS
from labreport.course import report_folder
from labreport.result import Claim, Finding, Headline

# Worst first.
STATUSES = {
    "unreadable": "Unreadable",
    "check": "To check",
    "missing": "Missing",
    "ok": "Fine",
    "attachment": "Attachment",
}


class IndexRow(NamedTuple):
    """A dataset, or a student who handed in none."""

    status: str
    lab: str
    section: str
    dataset: str = ""
    student: str = ""
    headline: Headline = Headline()
    conditions: tuple[str, ...] = ()  # those that are compared: their order sets the sign of a difference
    expected: Headline | None = None
    molar_mass: float | None = None
    confidence: float = 0.95
    findings: tuple[Finding, ...] = ()
    claim: Claim | None = None
    tags: tuple[str, ...] = ()


def verdict(claim: Claim) -> str:
    if not claim.checked:
        return "Answer not checked"
    if claim.follows:
        return "Answer follows"
    return f"Answer: {SLIPS[claim.slip].label}" if claim.slip else "Answer does not follow"


def report_path(dataset: str) -> str:
    """The dataset's report folder, relative to results/."""
    return "reports/" + report_folder(dataset)


def natural(text: str) -> list[str | int]:
    """A sort key under which section2 comes before section10."""
    return [
        int(part) if place % 2 else part
        for place, part in enumerate(re.split(r"(\d{1,99})", text.casefold()))
    ]
