"""Which of a student's files count, given those of earlier downloads and those of a new one."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple
from zipfile import ZipInfo

from msgspec.structs import replace

from labreport.grading.people.attachments import is_write_up
from labreport.grading.people.record import Submission

Owner = tuple[str, str]
Incoming = tuple[Submission, ZipInfo]
Identity = tuple[str, int, str]
EVERY_ATTEMPT = ("Brightspace", "Blackboard")  # their downloads hold the earlier attempts too
SAME_TIME = 60  # seconds within which two zips' own dates say nothing, as when both were copied


class Change(NamedTuple):
    """What one download does to one student's files."""

    kept: list[Submission]
    superseded: list[Submission]
    added: list[Incoming]


def recognised(
    record: Sequence[Submission], incoming: dict[Owner, list[Incoming]], section: str
) -> dict[Owner, list[Submission]]:
    """The record by owner, with those who come back under another id or section joined to it.

    An anonymous entry in `incoming` takes the name that is already known for it.
    """
    known = defaultdict(list)
    for submission in record:
        known[submission.owner].append(submission)
    gone = defaultdict(list)
    for owner in (owner for owner in known if owner not in incoming):
        for mark in {mark for submission in known[owner] for mark in _marks(submission)}:
            gone[mark].append(owner)
    for owner in [owner for owner in incoming if owner not in known]:
        new = incoming[owner][0][0]
        candidates = [old for one, _ in incoming[owner] for mark in _marks(one) for old in gone[mark]]
        old = next((known[o][0] for o in candidates if o in known and _may_be(known[o][0], new)), None)
        if old and old.student and not new.student:
            incoming[old.owner] = [(_as(one, old), entry) for one, entry in incoming.pop(owner)]
            gone = defaultdict(list, {m: [o for o in some if o != old.owner] for m, some in gone.items()})
        elif old:
            known[owner] = [_as(one, new) for one in known.pop(old.owner)]
    _follow_section(known, incoming, section)
    return known


def _marks(one: Submission) -> Iterator[object]:
    """What stays the same when Canvas stops hiding names, or names another member of a group."""
    if one.system == "Canvas" and one.attachment:
        yield one.attachment, one.sha256
        yield _entry_name(one)


def _entry_name(one: Submission) -> str:
    return f"{one.prefix}{one.attachment}_{one.original}"


def _may_be(old: Submission, new: Submission) -> bool:
    """Two students with one upload are partners, not one person."""
    return not old.student or not new.student or old.student == new.student or new.student + "_" == old.prefix


def _as(one: Submission, other: Submission) -> Submission:
    renamed = replace(one, student=other.student, id=other.id, prefix=other.prefix)
    if _entry_name(one) == _entry_name(other):  # an earlier release took a group's number for the user's
        return replace(renamed, attachment=other.attachment, original=other.original)
    return renamed


def _follow_section(
    known: dict[Owner, list[Submission]], incoming: Mapping[Owner, list[Incoming]], section: str
) -> None:
    """A plain zip's files are known by their paths. If all are in one other section, they are to be moved."""
    files = [own[0][0] for own in incoming.values()]
    if any(one.id or one.owner in known for one in files):
        return
    names = {one.original.removeprefix(f"{section}/"): one for one in files}
    first = next(iter(names))
    for wrong in [path.removesuffix(first) for _, path in known if f"/{path}".endswith(f"/{first}")]:
        if section and all(
            any(old.counts and old.sha256 == one.sha256 for old in known.get(("zip", wrong + name), ()))
            for name, one in names.items()
        ):
            for name, one in names.items():
                known[one.owner] = [
                    replace(old, original=one.original) for old in known.pop(("zip", wrong + name))
                ]
            return


def changes_for(
    known: Mapping[Owner, list[Submission]],
    incoming: Mapping[Owner, list[Incoming]],
    is_there: Callable[[Submission], bool],
) -> dict[Owner, Change]:
    files = {owner: [one for one, _ in own] for owner, own in incoming.items()}
    before = {owner: [one for one in known.get(owner, ()) if one.path] for owner in incoming}
    # One student's outdated file shows that the whole download is an old one.
    outdated = any(_is_outdated(files[owner], before[owner]) for owner in incoming)
    return {
        owner: _change(before[owner], own, _is_latest(files[owner], before[owner], outdated), is_there)
        for owner, own in incoming.items()
    }


def _identity(submission: Submission) -> Identity:
    return submission.original, submission.attachment, submission.sha256


def _is_outdated(files: list[Submission], known: list[Submission]) -> bool:
    dates = {one.original: one.date for one in known if one.counts}
    return any(one.date < dates.get(one.original, "") for one in files)


def _is_latest(files: list[Submission], known: list[Submission], outdated: bool) -> bool:
    """Whether these files are the student's latest attempt, and not from an older download."""
    if not known:
        return True
    number, known_number = (max(s.attachment for s in group) for group in (files, known))
    if number and known_number:
        return number >= known_number
    date, known_date = (max(s.date for s in group) for group in (files, known))
    if date > known_date and files[0].original:
        return True
    identities = {_identity(s) for s in files if s.original}
    counting = {_identity(s) for s in known if s.counts}
    later_by = files[0].downloaded - max(s.downloaded for s in known)
    # Moodle dates each file by its upload, so deleting the newest makes a later download look older.
    if files[0].system == "Moodle" and identities <= counting:
        return not outdated and later_by > -SAME_TIME
    if files[0].system == "Moodle" and identities > counting and later_by > SAME_TIME:
        return not outdated
    return date == known_date and not (identities - counting) & {_identity(s) for s in known}


def _counting(files: list[Submission]) -> dict[Identity, Submission]:
    """The files of the latest attempt in one download."""
    if files[0].system in EVERY_ATTEMPT:
        files = _latest_attempt(files)
    # Canvas gives the files of one attempt different names, so the same name twice is two attempts.
    last = {s.original: s.attachment for s in sorted(files, key=lambda s: s.attachment)}
    return {_identity(s): s for s in files if s.attachment == last[s.original]}


def _latest_attempt(files: list[Submission]) -> list[Submission]:
    """A write-up that follows the data is no new attempt at them."""
    data = [one for one in files if not is_write_up(one.original)] or files
    since = max(data, key=lambda one: one.date).date
    latest = {one.original: one for one in sorted(files, key=lambda one: one.date) if one.date >= since}
    return list(latest.values())


def _change(
    known: list[Submission], incoming: list[Incoming], latest: bool, is_there: Callable[[Submission], bool]
) -> Change:
    files = [submission for submission, _ in incoming]
    counting = _counting(files) if latest else {}
    kept, superseded = [], []
    for old in known:
        new = counting.get(_identity(old))
        if not old.counts or not counting:
            kept.append(old)
        elif new is None:
            superseded.append(replace(old, downloaded=files[0].downloaded))
        elif is_there(old):
            student = new.student or old.student
            kept.append(replace(old, student=student, late=new.late, prefix=new.prefix, date=new.date))
    follows = bool(superseded) or (bool(known) and not any(old.counts for old in known))
    attempt = max((s.attempt for s in known), default=1) + follows
    if files[0].system in EVERY_ATTEMPT:
        attempt = max(
            attempt,
            len({s.date for s in files if s.date <= min(c.date for c in (counting.values() or files))}),
        )
    have = {(_identity(s), s.counts) for s in kept} | {(_identity(s), False) for s in superseded}
    added = []
    for submission, entry in incoming:
        identity = _identity(submission)
        counts = counting.get(identity) is submission
        needless = not counts and (identity in counting or not submission.original)
        if not needless and have.isdisjoint({(identity, True), (identity, counts)}):
            have.add((identity, counts))
            added.append((replace(submission, attempt=attempt, counts=counts), entry))
    return Change(kept, superseded, added)
