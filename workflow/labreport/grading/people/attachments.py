"""Write-ups, photos and notes that were handed in beside the data."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import TypeVar

from msgspec.structs import replace

from labreport.errors import UserError
from labreport.grading.people.lists import words
from labreport.grading.people.matching import take_attendance
from labreport.grading.people.parties import parties
from labreport.grading.people.record import lab_of, submissions_of
from labreport.grading.people.roster import read_roster
from labreport.result import Finding, Result

WRITE_UP = re.compile(
    r".*\.(pdf|docx?|odt|rtf|pages|pptx?|odp|html?|jpe?g|png|gif|bmp|tiff?|webp|hei[cf]|mov|mp4|m4v|avi|webm)",
    re.IGNORECASE | re.DOTALL,
)
NOTES = (".txt", ".md")  # which may as well hold the data
NO_TABLE = {"not-a-table", "no-numbers", "empty"}
ATTACHED = Finding(
    code="attachment",
    title="Attachment",
    message="No numbers were read from this file. The data beside it have a report of their own.",
    matters=False,
)
AnyResult = TypeVar("AnyResult", bound=Result)


def is_write_up(dataset: str) -> bool:
    return WRITE_UP.fullmatch(dataset) is not None


def as_attachment(result: AnyResult) -> AnyResult:
    """The result of a file beside the data, which stands if the file holds a table after all."""
    no_table = is_write_up(result.dataset) or any(finding.code in NO_TABLE for finding in result.findings)
    failed = any(finding.code == "failed" for finding in result.findings)
    if result.status == "unreadable" and no_table and not failed:
        mark = result.mark if result.overruled else None
        return replace(result, status="attachment", findings=(ATTACHED,), credits=(), mark=mark)
    return result


def beside_data(course: Path, datasets: Sequence[str]) -> set[str]:
    """The files whose owner also handed in something more like data. That one says so if it has none."""
    labs = {lab_of(dataset) for dataset in datasets if _rank(dataset)}
    datasets = [dataset for dataset in datasets if lab_of(dataset) in labs]
    try:
        submissions, roster = submissions_of(course, labs), read_roster(course) if labs else []
    except UserError:  # the index says what is wrong
        return set()
    found: set[str] = set()
    folders = defaultdict(list)
    for party in parties(take_attendance(roster, datasets, submissions), datasets, submissions):
        best = min(map(_rank, party.datasets), default=0)
        found.update(dataset for dataset in party.datasets if _rank(dataset) > best)
        for dataset in () if party.name else party.datasets:
            folders[PurePosixPath(dataset).parent].append(dataset)
    for folder, files in folders.items():
        found.update(_among_strangers(folder, files))
    return found


def _among_strangers(folder: PurePosixPath, files: list[str]) -> list[str]:
    """Where nothing says whose they are: ann_photo.jpg beside ann.csv, or all in one student's folder."""
    data = [words(PurePosixPath(file).stem) for file in files if not _rank(file)]
    private = len(folder.parts) > 1 and len(data) == 1 and not folder.name.lower().startswith("sec")
    return [
        file
        for file in filter(_rank, files)
        if private or any(name and words(PurePosixPath(file).stem)[: len(name)] == name for name in data)
    ]


def _rank(dataset: str) -> int:
    """0 for the likeliest to hold data."""
    return 2 if is_write_up(dataset) else int(dataset.lower().endswith(NOTES))
