"""students.csv: a row for each student and lab, the missing included."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from labreport.course import display_name
from labreport.grading.marks.sheet import plain
from labreport.grading.marks.standing import deciding, file_mark, shared_files
from labreport.grading.pages.entry import natural
from labreport.grading.people.parties import Party, WholeClass, whole_class
from labreport.grading.people.record import section_of
from labreport.grading.people.roster import Student
from labreport.grading.people.sections import section_names
from labreport.result import Result
from labreport.spreadsheet import as_text


class StudentRow(NamedTuple):
    lab: str
    student: str
    id: str
    section: str
    group: str
    dataset: str  # of several, the one that gives the mark or holds it up
    status: str
    late: bool
    attempt: int | None
    answer: str
    reviewed: bool
    mark: float | None


def student_rows(course: Path, results: Iterable[tuple[str, Result]]) -> list[StudentRow]:
    marks = {dataset: file_mark(dataset, result) for dataset, result in results}
    everyone = whole_class(course, sorted(marks))
    shared = shared_files(everyone.parties)
    sections = section_names(marks, (one.section for party in everyone.parties for one in party.members))
    # A student may have handed in both alone and with a group.
    work: dict[tuple[str, Student, object], list[tuple[Party, list[str]]]] = defaultdict(list)
    for party in everyone.parties:
        for student, own in _people(party, everyone):
            work[party.lab, student, () if party.members else party.datasets].append((party, own))
    rows = []
    for (lab, student, _), handed in work.items():
        file = deciding([dataset for _, own in handed for dataset in own], shared, marks)
        party = next(party for party, _ in handed if not file or file.dataset in party.datasets)
        dataset = display_name(file.dataset) if file else ""
        rows.append(
            StudentRow(
                lab=display_name(lab),
                student=student.name,
                id=student.ids[0] if student.ids else "".join(party.ids[:1]),
                section=sections[section_of(dataset) or student.section],
                group=student.group or party.group,
                dataset=dataset,
                status=file.status if file else "missing",
                late=party.late,
                attempt=party.attempt or None,
                answer=file.answer if file else "",
                reviewed=bool(file and file.reviewed),
                mark=file.mark if file else None,
            )
        )
    return sorted(rows, key=lambda row: [*map(natural, (row.lab, row.section, row.student, row.dataset))])


def _people(party: Party, everyone: WholeClass) -> Iterator[tuple[Student, list[str]]]:
    """Each with the datasets in their own name. Off the roster, a student is what the download says."""
    for member in party.members:
        own = [dataset for dataset in party.datasets if member in everyone.attendance.owners[dataset]]
        yield member, own or list(party.datasets)
    if party.members:
        return
    for sender in {one.owner: one for one in party.submissions}.values():
        own = [path for path in party.datasets if everyone.submissions[path].owner == sender.owner]
        yield Student(sender.who, (sender.id,)), own
    if not party.submissions:
        yield Student(""), list(party.datasets)


def students_csv(rows: list[StudentRow]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([StudentRow._fields, *(map(_written, row) for row in rows)])
    return text.getvalue().encode()


def _written(cell: str | bool | float | None) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    return as_text(cell) if isinstance(cell, str) else "" if cell is None else plain(cell)
