"""`labreport marks`: a lab's marks, written into the LMS's own export."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from labreport.course import DATA, FILES, LISTS, REPORTS, RESULTS, display_name, list_file
from labreport.errors import UserError
from labreport.files import write_whole
from labreport.grading.lms.naming import remarks, roll_call
from labreport.grading.marks.sheet import PARTICIPANT, Line, Sheet, number_in, plain, read_export
from labreport.grading.marks.standing import FileMark, deciding, file_mark, shared_files
from labreport.grading.people.lists import squashed
from labreport.grading.people.matching import files_of_rows, take_attendance
from labreport.grading.people.parties import Party, parties
from labreport.grading.people.record import Submission, checked_folder, submissions_of
from labreport.grading.people.roster import Student, read_roster
from labreport.pipeline.keys import CourseKeys, keys_of
from labreport.result import Result
from labreport.rounding import count

UPLOAD_WORKSHEET = (
    'In Moodle, choose "Upload grading worksheet" before you upload the feedback zip. After that, Moodle '
    "skips every row of a worksheet that was downloaded earlier: download it again, and fill that in."
)
UPLOAD_GRADEBOOK = "Import it into the gradebook soon: it would undo any mark entered there since the export."


class Change(NamedTuple):
    student: str
    old: str  # as the sheet had it
    new: float


class Filled(NamedTuple):
    content: bytes
    column: str  # its heading
    changes: list[Change]
    notes: list[str]  # who was left as they were and why, and how to upload


def fill_sheet(course: Path, lab: str, export: bytes, column: str | None = None) -> Filled:
    """`lab` may name a section too. Raises UserError if results are stale, or the sheet is not this lab's."""
    folder = checked_folder(lab)
    lab = folder.partition("/")[0]
    sheet = read_export(export, lab, column)
    keys = keys_of(course)
    chosen = {keys.datasets[name] for name in keys.folders(folder)}
    marks = _current_marks(keys, keys.folders(lab))
    submissions, roster = submissions_of(course, [lab]), read_roster(course)
    rows = [line.student for line in sheet.lines]
    if sheet.is_worksheet:
        _check_assignment(rows, submissions, lab)
        # It knows this assignment's own groups, which the roster may not.
        roster = [] if any(one.system == "Moodle" for one in submissions.values()) else roster
    files = files_of_rows(rows, roster, list(marks), submissions)
    if not any(files.values()):
        raise UserError(
            f"nobody in the sheet has a file in {DATA}/{lab}: is it this course's and this lab's?"
        )
    attendance = take_attendance(roster or rows, marks, submissions)
    everyone = parties(attendance, marks, submissions)
    shared = shared_files(everyone)
    written, left = {}, defaultdict(list)
    for line in sheet.lines:
        own = files[line.student]
        if (own and chosen.isdisjoint(own)) or (not own and folder != lab):
            continue
        file = deciding(own, shared, marks)
        if reason := _why_not(line, file, sheet):
            left[f"Left as it was ({reason})"].append(line.student.name)
        elif file and file.mark is not None and file.mark != number_in(line.cell.text):
            written[line] = file.mark
    left["Not in the sheet"] = _unplaced(everyone, chosen, files)
    notes = [*remarks(left), *attendance.notes, *_on_the_scale(sheet, [marks[name] for name in chosen])]
    return Filled(
        content=sheet.with_marks({line.cell: mark for line, mark in written.items()}),
        column=sheet.heading,
        changes=[Change(line.student.name, line.cell.text, mark) for line, mark in written.items()],
        notes=[*notes, UPLOAD_WORKSHEET if sheet.is_worksheet else UPLOAD_GRADEBOOK],
    )


def _current_marks(keys: CourseKeys, folders: list[str]) -> dict[str, FileMark]:
    """A mark is settled by the fit step, so it need not wait for the PDF."""
    marks, stale = {}, []
    for folder in folders:
        dataset, step = keys.datasets[folder], keys.first_stale(folder)
        if step in ("ingest", "fit"):
            if not keys.stamp(folder, step).failure:
                stale.append(display_name(dataset))
                continue
            # labreport itself fails on this file, so only the grader can mark it.
            own = keys.settings[folder].mark
            given = own is not None
            result = Result(dataset=dataset, status="unreadable", mark=own, reviewed=given, overruled=given)
        else:
            path = keys.course / REPORTS / folder / FILES["fit"]["result"]
            result = msgspec.json.decode(path.read_bytes(), type=Result)
            if result.status == "ok" and any(keys.stamp(folder, step).failure for step in FILES):
                result = replace(result, status="check")
        marks[dataset] = file_mark(dataset, result)
    if stale:
        raise UserError(
            f"the result is missing or out of date for {roll_call(stale, most=4)}; "
            f"run `labreport run {keys.course}` first"
        )
    return marks


def _check_assignment(rows: Sequence[Student], submissions: Mapping[str, Submission], lab: str) -> None:
    """Moodle numbers the participants anew for each assignment, and nothing else says which a sheet is of."""
    senders = [one for one in submissions.values() if one.system == "Moodle"]
    numbers = {match[2] for row in rows if (match := PARTICIPANT.fullmatch(row.ids[0]))}
    groups = {squashed(row.group) for row in rows if row.group}
    if senders and not any(squashed(one.student) in groups or one.id in numbers for one in senders):
        raise UserError(f"the worksheet is of another assignment than the download in {DATA}/{lab}")


def _why_not(line: Line, file: FileMark | None, sheet: Sheet) -> str:
    if file is None:
        return "no file was found"
    if file.mark is None:
        return "a file waits for review" if file.waiting else "no rubric or mark is set"
    if line.cell.text.upper() == "EX":
        return "excused"
    if line.locked:
        return "Moodle has locked the grade"
    if sheet.is_worksheet and sheet.maximum is not None and file.mark > sheet.maximum:
        return f"Moodle takes no mark above {plain(sheet.maximum)}"
    return ""


def _unplaced(everyone: list[Party], chosen: set[str], files: Mapping[Student, list[str]]) -> list[str]:
    placed = {dataset for own in files.values() for dataset in own}
    return [
        party.name or display_name(party.datasets[0])
        for party in everyone
        if chosen.intersection(party.datasets) and placed.isdisjoint(party.datasets)
    ]


def _on_the_scale(sheet: Sheet, marks: list[FileMark]) -> list[str]:
    totals = {plain(file.out_of) for file in marks if file.out_of}
    if sheet.maximum is None or totals <= {plain(sheet.maximum)}:
        return []
    return [
        f"The rubric is out of {' or '.join(sorted(totals))}, but the assignment is out of "
        f"{plain(sheet.maximum)}. Marks are not scaled: change one of the two before you upload."
    ]


def write_marks(lab: str, sheet: Path, out: Path, course: Path, column: str | None = None) -> str:
    if not sheet.is_file():
        raise UserError(f"there is no file {sheet}")
    export = sheet.read_bytes()
    _check_out(out, sheet, course)
    filled = fill_sheet(course, lab, export, column)
    write_whole(out, filled.content)
    changes = [
        f"  {roll_call([change.student])}: {roll_call([change.old]) or 'no mark'} → {plain(change.new)}"
        for change in filled.changes
    ]
    said = f"{out}: {count(len(changes), 'mark')} changed in the column {filled.column!r}."
    return "\n".join([said, *changes, *filled.notes])


def _check_out(out: Path, sheet: Path, course: Path) -> None:
    kept = [sheet, *(course / name for name in (DATA, RESULTS)), *(list_file(course, name) for name in LISTS)]
    if out.is_dir() or any(out.resolve().is_relative_to(path.resolve()) for path in kept):
        raise UserError(f"{out} is the export or a part of the course; choose another name")
    if out.is_file() and out.read_bytes().splitlines()[:1] not in ([], sheet.read_bytes().splitlines()[:1]):
        raise UserError(f"{out} exists and is not an earlier copy of this sheet; choose another name")
