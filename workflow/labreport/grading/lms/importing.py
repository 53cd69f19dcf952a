"""`labreport import`: a bulk download into data/<lab>, keeping every earlier attempt."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from msgspec.structs import replace

from labreport import rounding
from labreport.course import DATA, EARLIER, STATE
from labreport.errors import UserError
from labreport.files import holds, locked, replacing, write_whole
from labreport.grading.lms.attempts import Change, Incoming, Owner, changes_for, recognised
from labreport.grading.lms.download import list_submissions, open_download
from labreport.grading.lms.naming import remarks
from labreport.grading.people.record import RECORD, Submission, checked_folder, encode_record, read_record

# Leaves room for a counter within the 255 bytes of a file name.
MAX_STEM_BYTES = 225
PATIENCE = 600  # seconds to wait for another import


def import_zip(archive: Path, lab: str, course: Path, source: str | None = None) -> str:
    """Unpack into data/<lab>, where `lab` may also name a section, as "ball/section1"."""
    folder = checked_folder(lab)
    lab, _, section = folder.partition("/")
    if not course.is_dir():
        raise UserError(f"there is no course folder {course}")
    root = course / DATA / lab
    with open_download(archive) as download:
        files = list_submissions(download, archive, source)
        incoming = _by_owner(files, lab, section, int(archive.stat().st_mtime))
        with locked(course / STATE / "import.lock", "another import is working in this course", PATIENCE):
            known = recognised(read_record(course, lab), incoming, section)
            changes = changes_for(known, incoming, lambda one: (root / one.path).exists())
            for change in changes.values():
                for one in (*change.kept, *(new for new, _ in change.added)):
                    _check_destination(root, _place(one, section) if one.path else _path(one, section))
            taken = {s.path for own in known.values() for s in own if s.path and (root / s.path).exists()}
            moved = [s for change in changes.values() for s in change.kept if _place(s, section) != s.path]
            for owner, change in changes.items():
                known[owner] = _apply(change, download, root, section, taken)
            # Written last: an import that was cut short finds its own files in place, and finishes.
            record = sorted((s for own in known.values() for s in own), key=lambda one: (one.path, one.id))
            root.mkdir(parents=True, exist_ok=True)
            write_whole(root / RECORD, encode_record(record))
    arrived = [s for own in incoming.values() for s, _ in own]
    others = remarks({f"Moved to {DATA}/{folder}": [s.who for s in moved]} | _left(record, arrived, section))
    return "\n".join([*_account(arrived, list(changes.values()), folder), *others])


def _by_owner(files: list[Incoming], lab: str, section: str, downloaded: int) -> dict[Owner, list[Incoming]]:
    incoming = defaultdict(list)
    for submission, entry in files:
        if submission.system == "zip":
            path = PurePosixPath(section, submission.original.removeprefix(f"{lab}/"))
            submission = replace(submission, original=str(path))
        incoming[submission.owner].append((replace(submission, downloaded=downloaded), entry))
    return {owner: [file for file in own if file[0].original] or own[:1] for owner, own in incoming.items()}


def _place(kept: Submission, section: str) -> str:
    """Where a file that was imported before belongs, now that its section has been given."""
    path = PurePosixPath(kept.path)
    if not kept.path or not kept.counts:
        return kept.path
    if kept.system == "zip":
        return str(PurePosixPath(_path(kept, section)).with_name(path.name))
    return f"{section}/{path.name}" if section else kept.path


def _path(submission: Submission, section: str) -> str:
    """Where a file goes. A new attempt has a new name, so the settings for the last do not carry over."""
    path = PurePosixPath(submission.original)
    attempt = f"attempt{submission.attempt}" if submission.attempt > 1 and submission.counts else ""
    if submission.system != "zip":
        student, number = (
            re.sub(r"\W+", "-", text).strip("-")[:40] for text in (submission.student, submission.id)
        )
        names = dict.fromkeys([student or "anon", number, attempt])
        path = PurePosixPath(section, "_".join(filter(None, [*names, *path.parts])))
    ending = f"_{attempt}" if attempt and submission.system == "zip" else ""
    suffix = path.suffix if len(path.suffix.encode()) < 12 else ""
    parts = [*path.parts[:-1], path.name.removesuffix(suffix)]
    name = "/".join(part.encode()[:MAX_STEM_BYTES].decode(errors="ignore") for part in parts)
    name += ending + suffix
    return name if submission.counts else f"{EARLIER}/{name}"


def _check_destination(root: Path, path: str) -> None:
    for parent in PurePosixPath(path).parents:
        folder = root / parent
        if folder.is_symlink() or (folder.exists() and not folder.is_dir()):
            shown = PurePosixPath(DATA, root.name, parent)
            raise UserError(f"nothing was imported: {shown} is a link or a file, where a folder is needed")


def _apply(change: Change, download: ZipFile, root: Path, section: str, taken: set[str]) -> list[Submission]:
    submissions = [_moved(one, root, _place(one, section), taken) for one in change.kept]
    for old in change.superseded:
        submissions.append(replace(_moved(old, root, f"{EARLIER}/{old.path}", taken), counts=False))
    for new, entry in change.added:
        if not new.original:
            submissions.append(new)
            continue
        path = _claim(root, _path(new, section), new.sha256, taken)
        with replacing(root / path) as draft, download.open(entry) as source, draft.open("wb") as target:
            shutil.copyfileobj(source, target)
        submissions.append(replace(new, path=path))
    return submissions


def _moved(old: Submission, root: Path, wanted: str, taken: set[str]) -> Submission:
    if wanted == old.path:
        return old
    path = _claim(root, wanted, old.sha256, taken)
    if (root / old.path).is_file():  # an import that was cut short may have moved it
        (root / old.path).replace(root / path)
    taken.discard(old.path)
    return replace(old, path=path)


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


def _account(arrived: list[Submission], changes: list[Change], folder: str) -> list[str]:
    students = {submission.owner: submission for submission in arrived if submission.id}
    files = [submission for submission in arrived if submission.original]
    added = [submission for change in changes for submission, _ in change.added if submission.original]
    source = rounding.count(len(files), "file")
    if students:
        source += f" from {rounding.count(len(students), 'student')} on {next(iter(students))[0]}"
    else:
        source += " from a plain zip, which names no students"
    total = f"{source}: {len(added):,} new in {DATA}/{folder}, {len(files) - len(added):,} already there."
    kept = f"and kept in {DATA}/{folder.partition('/')[0]}/{EARLIER}"
    gone = [(old, bool(change.added)) for change in changes for old in change.superseded]
    folders = {(s.owner, s.date): s.prefix for s in files}
    notable = {
        "Late": [submission.who for submission in students.values() if submission.late],
        f"Replaced by a later attempt, {kept}": [old.who for old, replaced in gone if replaced],
        f"No longer handed in, {kept}": [old.path for old, replaced in gone if not replaced],
        f"Older than the attempt that counts, {kept}": [s.who for s in added if not s.counts],
        "Attempts whose order cannot be told from their dates, so check which counts": [
            s.who for s in files if s.system == "Brightspace" and folders[s.owner, s.date] != s.prefix
        ],
        "In the download, but with no usable file": [s.who for s in arrived if not s.original],
        "Not named for any student": [s.original for s in files if students and not s.id],
    }
    return [total, *remarks(notable)]


def _left(record: list[Submission], arrived: list[Submission], section: str) -> dict[str, list[str]]:
    """Who is known only from an earlier download. This one may be partial, so nothing is removed."""
    here = {one.owner for one in arrived if one.id}
    left = [
        one.who
        for one in record
        if here and one.id and one.counts and one.owner not in here and os.path.dirname(one.path) == section
    ]
    return {"Not in this download, so their earlier files still count": left}
