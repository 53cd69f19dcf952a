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
# What the index counts and filters by, beside the status.
FLAGS = (WAITING, REVIEWED, COMMENTED, EXCLUDED, LATE, WRONG, FAR) = (
    "Not yet reviewed",
    "Reviewed",
    "Commented",
    "Points excluded",
    "Late",
    "Wrong answer",
    "Far from the class",
)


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
    ids: tuple[str, ...] = ()
    mark: float | None = None

    @property
    def problems(self) -> dict[str, str]:
        """The title of each finding that matters, by its code, and the verdict on a wrong answer."""
        found = {finding.code: finding.title for finding in self.findings if finding.matters}
        return found | ({verdict(self.claim): verdict(self.claim)} if self.claim and self.is_wrong else {})

    @property
    def is_wrong(self) -> bool:
        return bool(self.claim and self.claim.checked and not self.claim.follows)

    @property
    def flags(self) -> list[str]:
        """Those of FLAGS that apply."""
        waiting = self.status in ("unreadable", "check") and REVIEWED not in self.tags
        return [WAITING] * waiting + [WRONG] * self.is_wrong + [tag for tag in self.tags if tag in FLAGS]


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
