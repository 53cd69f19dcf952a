"""`labreport import`: a bulk download into data/<lab>, keeping every earlier attempt."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZipFile, ZipInfo

from msgspec.structs import replace

from labreport import rounding
from labreport.course import DATA
from labreport.errors import UserError
from labreport.files import replacing, write_whole
from labreport.grading.lms.download import list_submissions, open_download
from labreport.grading.lms.naming import remarks
from labreport.grading.people.record import (
    RECORD,
    Submission,
    checked_folder,
    encode_record,
    holds,
    read_record,
)

EARLIER = ".earlier"
# Leaves room for a counter within the 255 bytes of a file name.
MAX_STEM_BYTES = 225

Incoming = tuple[Submission, ZipInfo]


class Change(NamedTuple):
    """What one download does to one student's files."""

    kept: list[Submission]
    superseded: list[Submission]
    added: list[Incoming]


def import_zip(archive: Path, lab: str, course: Path) -> str:
    """Unpack into data/<lab>, where `lab` may also name a section, as "ball/section1"."""
    folder = checked_folder(lab)
    lab, _, section = folder.partition("/")
    if not course.is_dir():
        raise UserError(f"there is no course folder {course}")
    root = course / DATA / lab
    known = defaultdict(list)
    for submission in read_record(course, lab):
        known[submission.owner].append(submission)
    with open_download(archive) as download:
        incoming = _by_owner(list_submissions(download, archive), lab, section)
        changes = {owner: _change(known[owner], files, root, section) for owner, files in incoming.items()}
        for change in changes.values():
            for submission, _ in change.added:
                _check_destination(root, submission.path)
        taken = {s.path for files in known.values() for s in files if (root / s.path).exists()}
        for owner, change in changes.items():
            known[owner] = _apply(change, download, root, taken)
    # Written last: an import that was cut short finds its own files in place, and finishes.
    record = sorted((s for files in known.values() for s in files), key=lambda submission: submission.path)
    write_whole(root / RECORD, encode_record(record))
    return _account([s for files in incoming.values() for s, _ in files], list(changes.values()), folder)


def _by_owner(files: list[Incoming], lab: str, section: str) -> dict[tuple[str, str], list[Incoming]]:
    incoming = defaultdict(list)
    for submission, entry in files:
        if submission.system == "zip":
            path = PurePosixPath(section, submission.original.removeprefix(f"{lab}/"))
            submission = replace(submission, original=str(path))
        incoming[submission.owner].append((submission, entry))
    return incoming


def _identity(submission: Submission) -> tuple[str, int, str]:
    return submission.original, submission.attachment, submission.sha256


def _is_latest(files: list[Submission], known: list[Submission]) -> bool:
    """Whether these files are the student's latest attempt, and not from an older download."""
    if not known:
        return True
    number, known_number = (max(s.attachment for s in group) for group in (files, known))
    if number and known_number:
        return number >= known_number
    date, known_date = (max(s.date for s in group) for group in (files, known))
    if date != known_date:
        return date > known_date
    return not {_identity(s) for s in files} & {_identity(s) for s in known if not s.counts}


def _change(known: list[Submission], incoming: list[Incoming], root: Path, section: str) -> Change:
    counting = _counting([submission for submission, _ in incoming], known)
    kept, superseded = [], []
    for old in known:
        new = counting.get(_identity(old))
        if not old.counts or not counting:
            kept.append(old)
        elif new is None:
            superseded.append(old)
        elif (root / old.path).exists():
            kept.append(replace(old, late=new.late, prefix=new.prefix, date=new.date))
    attempt = max((s.attempt for s in known), default=1) + bool(superseded)
    have = {(_identity(s), s.counts) for s in kept + superseded}
    added = []
    for submission, entry in incoming:
        identity = _identity(submission)
        counts = identity in counting
        if have.isdisjoint({(identity, True), (identity, counts)}):
            have.add((identity, counts))
            new = replace(submission, attempt=attempt, counts=counts)
            added.append((replace(new, path=_path(new, section)), entry))
    return Change(kept, superseded, added)


def _counting(files: list[Submission], known: list[Submission]) -> dict[tuple[str, int, str], Submission]:
    """The files of the attempt that counts. There are none in an older download."""
    # Canvas gives the files of one attempt different names, so the same name twice is two attempts.
    last = {s.original: s.attachment for s in sorted(files, key=lambda s: s.attachment)}
    latest = {_identity(s): s for s in files if s.attachment == last[s.original]}
    return latest if _is_latest(files, known) else {}


def _path(submission: Submission, section: str) -> str:
    """Where a file goes. A new attempt has a new name, so the settings for the last do not carry over."""
    path = PurePosixPath(submission.original)
    if submission.system != "zip":
        student = re.sub(r"\W+", "-", submission.student).strip("-")[:40] or "anon"
        attempt = f"attempt{submission.attempt}_" if submission.attempt > 1 and submission.counts else ""
        path = PurePosixPath(section, f"{student}_{submission.id}_{attempt}{'_'.join(path.parts)}")
    suffix = path.suffix if len(path.suffix.encode()) < 12 else ""
    parts = [*path.parts[:-1], path.name.removesuffix(suffix)]
    name = "/".join(part.encode()[:MAX_STEM_BYTES].decode(errors="ignore") for part in parts) + suffix
    return name if submission.counts else f"{EARLIER}/{name}"


def _check_destination(root: Path, path: str) -> None:
    for parent in PurePosixPath(path).parents:
        folder = root / parent
        if folder.is_symlink() or (folder.exists() and not folder.is_dir()):
            shown = PurePosixPath(DATA, root.name, parent)
            raise UserError(f"nothing was imported: {shown} is a link or a file, where a folder is needed")


def _apply(change: Change, download: ZipFile, root: Path, taken: set[str]) -> list[Submission]:
    submissions = list(change.kept)
    for old in change.superseded:
        # After an import that was cut short, the file may have been moved and its successor put there.
        moved = any(new.path == old.path and holds(root / old.path, new.sha256) for new, _ in change.added)
        path = _claim(root, f"{EARLIER}/{old.path}", old.sha256, taken)
        if not moved and (root / old.path).is_file():
            (root / old.path).replace(root / path)
        taken.discard(old.path)
        submissions.append(replace(old, path=path, counts=False))
    for new, entry in change.added:
        path = _claim(root, new.path, new.sha256, taken)
        with replacing(root / path) as draft, download.open(entry) as source, draft.open("wb") as target:
            shutil.copyfileobj(source, target)
        submissions.append(replace(new, path=path))
    return submissions


def _claim(root: Path, wanted: str, sha256: str, taken: set[str]) -> str:
    """A path that no other file has. One that holds these very bytes and is nobody's is as good as free."""
    path = next(
        path
        for path in _variants(wanted)
        if path not in taken and (not os.path.lexists(root / path) or holds(root / path, sha256))
    )
    taken.add(path)
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    return path


def _variants(wanted: str) -> Iterator[str]:
    yield wanted
    stem, suffix = os.path.splitext(wanted)
    yield from (f"{stem}-{number}{suffix}" for number in count(2))


def _account(files: list[Submission], changes: list[Change], folder: str) -> str:
    students = {submission.owner: submission for submission in files if submission.id}
    added = [submission for change in changes for submission, _ in change.added]
    source = rounding.count(len(files), "file")
    if students:
        source += f" from {rounding.count(len(students), 'student')} on {next(iter(students))[0]}"
    total = f"{source}: {len(added):,} new in {DATA}/{folder}, {len(files) - len(added):,} already there."
    kept = f"and kept in {DATA}/{folder.partition('/')[0]}/{EARLIER}"
    notable = {
        "Late": [submission.who for submission in students.values() if submission.late],
        f"Replaced by a later attempt, {kept}": [
            old.who for change in changes for old in change.superseded[:1]
        ],
        f"Older than the attempt that counts, {kept}": [s.who for s in added if not s.counts],
        "Not named for any student": [s.original for s in files if students and not s.id],
    }
    return "\n".join([total, *remarks(notable)])
