"""A lab's class list: a row for each student or group, with what they handed in."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec import Struct

from labreport.course import DATA, find_datasets
from labreport.errors import UserError
from labreport.grading.people.matching import Attendance, take_attendance
from labreport.grading.people.record import RECORD, Submission, lab_of, section_of, submissions_of
from labreport.grading.people.roster import ATTEMPT, Student, read_roster


class Party(Struct, frozen=True, kw_only=True):
    """One student, or one group that handed in together."""

    lab: str
    name: str  # empty for a file that names nobody
    ids: tuple[str, ...] = ()  # the download's, and then the roster's
    section: str = ""
    group: str = ""
    members: tuple[Student, ...] = ()  # their rows of the roster; none for someone who is not on it
    datasets: tuple[str, ...] = ()  # paths under data/, attachments included
    submissions: tuple[Submission, ...] = ()  # what the download says of those, or of nothing usable
    late: bool = False
    attempt: int = 0  # 0 for someone who is missing

    @property
    def missing(self) -> bool:
        return not self.attempt


def class_list(course: Path, lab: str) -> list[Party]:
    """Everyone who handed in to a lab, and then everyone on the roster who did not."""
    datasets = [dataset for dataset in find_datasets(course / DATA) if lab_of(dataset) == lab]
    submissions = submissions_of(course, [lab])
    roster = read_roster(course)
    if not datasets and not submissions:
        return [_missing(lab, student) for student in roster]
    return parties(take_attendance(roster, datasets, submissions), datasets, submissions)


class WholeClass(NamedTuple):
    parties: list[Party]
    attendance: Attendance
    submissions: dict[str, Submission]
    problems: list[str]  # with the lists


def whole_class(course: Path, datasets: Sequence[str]) -> WholeClass:
    """Everyone in every lab. Results still stand if a list cannot be read, so that is only noted."""
    roster, submissions, problems = [], {}, []
    try:
        labs = (path.parent.name for path in (course / DATA).glob(f"*/{RECORD}"))
        submissions = submissions_of(course, labs)
        roster = read_roster(course)
    except UserError as error:
        problems.append(f"{error}.")
    attendance = take_attendance(roster, datasets, submissions)
    return WholeClass(parties(attendance, datasets, submissions), attendance, submissions, problems)


def parties(
    attendance: Attendance, datasets: Iterable[str], submissions: Mapping[str, Submission]
) -> list[Party]:
    present = set(datasets)
    senders = sent_together(submissions)
    members: dict[str, list[Student]] = defaultdict(list)
    for path, sender in senders.items():
        members[sender] += attendance.owners[path]
    paths = defaultdict(list)
    for path in sorted(present | submissions.keys()):
        source = senders.get(path, path)
        students = tuple(sorted(set(members.get(source, attendance.owners[path])), key=lambda s: s.row))
        paths[lab_of(path), students, "" if students else source].append(path)
    rows = [
        _party(students, own, present, submissions, attendance.groups)
        for (_, students, _), own in paths.items()
    ]
    return rows + [_missing(lab, student) for lab, absent in attendance.missing.items() for student in absent]


def sent_together(submissions: Mapping[str, Submission]) -> dict[str, str]:
    """For each path, the first path of the same sender.

    When a Canvas group is graded individually, each member has an entry for the same upload.
    """
    uploads = defaultdict(set)
    for path, one in submissions.items():
        uploads[lab_of(path), one.owner].add((one.attachment, one.sha256) if one.attachment else one.owner)
    first: dict[object, str] = {}
    return {
        path: first.setdefault((lab_of(path), frozenset(uploads[lab_of(path), one.owner])), path)
        for path, one in sorted(submissions.items())
    }


def _party(
    members: tuple[Student, ...],
    paths: Sequence[str],
    present: set[str],
    submissions: Mapping[str, Submission],
    groups: Mapping[str, str],
) -> Party:
    sent = tuple(submissions[path] for path in paths if path in submissions)
    own_groups = {member.group for member in members}
    listed = own_groups.pop() if len(own_groups) == 1 else ""
    group = next((groups[path] for path in paths if path in groups), "")
    names = [member.name for member in members] or dict.fromkeys(one.who for one in sent)
    return Party(
        lab=lab_of(paths[0]),
        name="; ".join(names),
        ids=tuple(dict.fromkeys([*(one.id for one in sent), *(n for member in members for n in member.ids)])),
        section=section_of(paths[-1]) or (members[0].section if members else ""),
        group=listed or group,
        members=members,
        datasets=tuple(path for path in paths if path in present),
        submissions=sent,
        late=any(one.late for one in sent),
        attempt=max([one.attempt for one in sent] or [_attempt_in(path) for path in paths]),
    )


def _attempt_in(path: str) -> int:
    """A plain zip's later attempts are numbered in their names."""
    number = ATTEMPT.search(PurePosixPath(path).stem)
    return int(number[1]) if number else 1


def _missing(lab: str, student: Student) -> Party:
    return Party(
        lab=lab,
        name=student.name,
        ids=student.ids,
        section=student.section,
        group=student.group,
        members=(student,),
    )
