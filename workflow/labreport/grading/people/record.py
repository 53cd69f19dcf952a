"""data/<lab>/.submissions.json: who handed in which file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from labreport.course import DATA, is_litter
from labreport.errors import UserError

RECORD = ".submissions.json"
FORMAT = 1
# A record travels in archives, and an import moves the files that it names.
INSIDE = r"(?s)^(?!/|(.*/)?\.\.(/|$))"

System = Literal["Canvas", "Moodle", "Brightspace", "Blackboard", "zip"]
NO_GROUP = "0"  # the id of Moodle's "Default group", which has no number


class Submission(Struct, frozen=True, kw_only=True):
    """One file that came out of a zip."""

    system: System
    student: str = ""  # as the system writes the name; empty in a plain zip and in anonymous grading
    id: str = (
        ""  # Canvas's user id or anonymous id, Moodle's number for a participant or a group, or the like
    )
    prefix: str = ""  # the start of the entry's name, by which the system knows an upload
    attachment: int = 0  # Canvas's number for the file, which grows with every upload
    original: str  # the student's own name for the file
    late: bool = False  # only Canvas says
    date: str = ""  # of the zip entry
    downloaded: int = 0  # the time of the zip that last changed this student's files, in seconds
    sha256: str = ""
    path: Annotated[str, Meta(pattern=INSIDE)] = (
        ""  # under data/<lab>; empty if the student had nothing usable
    )
    attempt: int = 1
    counts: bool = True  # false once a later attempt has taken its place

    @property
    def owner(self) -> tuple[str, str]:
        """Whose attempts this is one of. A plain zip has no students, so each path stands for one."""
        return self.system, self.id or self.original

    @property
    def who(self) -> str:
        return self.student or (f"anonymous {self.id}" if self.id else self.original)


class ImportRecord(Struct, frozen=True):
    format: int
    submissions: list[Submission] = []


def read_record(course: Path, lab: str) -> list[Submission]:
    path = course / DATA / lab / RECORD
    if not path.is_file():
        return []
    try:
        content = msgspec.json.decode(path.read_bytes(), type=dict)
        if content.get("format") != FORMAT:
            raise UserError(f"{DATA}/{lab}/{RECORD} is not in format {FORMAT}; a newer labreport may read it")
        return msgspec.convert(content, ImportRecord).submissions
    except msgspec.DecodeError as error:
        raise UserError(f"{DATA}/{lab}/{RECORD} is damaged ({error}); restore it from a copy") from None


def encode_record(submissions: list[Submission]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(ImportRecord(FORMAT, submissions))) + b"\n"


def submissions_of(course: Path, labs: Iterable[str]) -> dict[str, Submission]:
    """The files that count and that came from a known student, by their paths under data/.

    A student with nothing usable is here too, under a hidden name that no dataset can have.
    """
    return {
        f"{lab}/{submission.path or f'.{submission.system} {submission.id}'}": submission
        for lab in sorted(set(labs) - {""})
        for submission in read_record(course, lab)
        if submission.counts and submission.id
    }


def lab_of(dataset: str) -> str:
    """The first folder under data/, or "" for a file that is in none."""
    return dataset.partition("/")[0] if "/" in dataset else ""


def section_of(dataset: str) -> str:
    parts = dataset.split("/")
    return parts[1] if len(parts) > 2 else ""


def checked_folder(name: str) -> str:
    """A folder under data/ as a user typed it: "ball", "ball/section1", or "data/ball/"."""
    parts = [part for part in name.replace("\\", "/").removeprefix("./").split("/") if part]
    if parts[:1] == [DATA] and len(parts) > 1:
        del parts[0]
    if not parts or name.startswith("/") or any(map(is_litter, parts)):
        raise UserError(f"a lab is the name of a folder under {DATA}/, such as ball, not {name!r}")
    return "/".join(parts)
