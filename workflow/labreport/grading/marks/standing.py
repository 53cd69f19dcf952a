"""One mark for a student, from all the files that they or their group handed in to a lab."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from labreport.grading.people.parties import Party
from labreport.result import Result

WORST_FIRST = ("unreadable", "check", "ok", "attachment")


class FileMark(NamedTuple):
    """As much of a result as marking needs, so that a large course is never in memory whole."""

    dataset: str
    sha256: str
    status: str
    answer: str
    reviewed: bool
    waiting: bool
    mark: float | None
    overruled: bool
    out_of: float


def file_mark(dataset: str, result: Result) -> FileMark:
    return FileMark(
        dataset=dataset,
        sha256=result.sha256 or dataset,
        status=result.status,
        answer=result.claim.text if result.claim else "",
        reviewed=result.reviewed,
        waiting=result.needs_review,
        mark=None if result.needs_review else result.mark,
        overruled=result.overruled,
        out_of=sum(credit.out_of for credit in result.credits),
    )


def shared_files(everyone: Iterable[Party]) -> dict[str, tuple[str, ...]]:
    """For each dataset, all those of the student or group that handed it in."""
    return {dataset: party.datasets for party in everyone for dataset in party.datasets}


def deciding(
    own: Collection[str], shared: Mapping[str, tuple[str, ...]], marks: Mapping[str, FileMark]
) -> FileMark | None:
    """The file that gives the mark of a student with these datasets, or that holds it up.

    The grader's own mark comes first, then a file that waits for review, then the best by the rubric.
    """
    files = [marks[dataset] for dataset in sorted({other for dataset in own for other in shared[dataset]})]
    if given := [file for file in files if file.overruled]:
        # Members of a group who each have a copy of its upload can be marked apart.
        return max(given, key=lambda file: (file.dataset in own, file.mark))
    seen = {file.sha256 for file in files if file.reviewed}
    if waiting := [file for file in files if file.waiting and file.sha256 not in seen]:
        return min(waiting, key=lambda file: WORST_FIRST.index(file.status))
    return max(files, key=_merit, default=None)


def _merit(file: FileMark) -> tuple[object, ...]:
    return (
        not file.waiting,
        file.mark is not None,
        file.mark or 0,
        file.status != "attachment",
        bool(file.answer),
    )
