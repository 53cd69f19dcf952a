"""How each system names the files of a bulk download, and what they expect of an upload.

Canvas: lib/content_zipper.rb, and infer_comment_context_from_filename in app/models/abstract_assignment.rb.
Moodle: mod/assign/classes/downloader.php, and mod/assign/feedback/file/importziplib.php.
Brightspace and Blackboard publish no source: their patterns follow other graders' tools.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from statistics import median

from msgspec.structs import replace

from labreport.errors import UserError
from labreport.grading.lms.dates import date_in
from labreport.grading.people.record import NO_GROUP, Submission
from labreport.wording import listed

# The comment of a feedback zip. Its entries are named like submissions, so nothing else tells the two apart.
FEEDBACK = b"labreport feedback"

CANVAS = re.compile(
    r"""(?P<prefix>
        (?P<late_anon>LATE_)? anon_ (?P<anonymous_id>[A-Za-z0-9]+)
      | (?P<student>[^\s./]*?) (?P<late>_(?:LATE|late))? _ (?P<id>[1-9]\d*)
    ) _ (?: (?P<attachment>[1-9]\d{0,18}) _ (?P<original>.+) | (?P<typed>text\.html|link\.html) )""",
    re.VERBOSE | re.DOTALL,
)
# What follows the first number, if that was the end of a group's name.
CANVAS_GROUP = re.compile(r"(?P<attachment>[1-9]\d{0,18})_(?P<original>.+)|(?:text|link)\.html", re.DOTALL)
MOODLE = re.compile(
    r"""(?:[^/]*/)*?
    (?P<prefix> (?P<student>[^/_]*) (?:_(?P<id>\d+))? _assignsubmission_ [a-z0-9]+ (?:_/|/|_) )
    (?P<original>.*)""",
    re.VERBOSE | re.DOTALL,
)
BRIGHTSPACE = re.compile(
    r"""(?:[^/]*/)*?
    (?P<prefix> (?P<id>\d+)-\d+ [ ]-[ ] (?P<student>[^/]+?) [ ]-[ ]
      (?P<date>[^/]*?\d{4}[^/]*?) (?:/|[ ]-[ ]) )
    (?P<original>.*)""",
    re.VERBOSE | re.DOTALL,
)
BLACKBOARD = re.compile(
    r"""(?:[^/]*/)?
    (?P<prefix> (?P<head>[^/]+_[^/]+) _ [^\W\d_]+ _ (?P<date>\d{4}(?:-\d\d){5}) )
    (?: \.txt | _(?P<original>.+) )""",
    re.VERBOSE | re.DOTALL,
)
DATED = re.compile(
    r"_(?:(?:19|20)\d\d_\d\d?_\d\d?|\d\d?_\d\d?_(?:19|20)\d\d|(?:19|20)\d\d[01]\d[0-3]\d_\d{1,6})(?!\d)"
)
SMALL = 100  # a number below this is more likely a table's or a run's than one of Canvas's

Found = list[Submission | None]


def identify(names: Sequence[str], source: str | None = None) -> list[Submission]:
    """What the name of each entry of one zip says about it. A name that ends in "/" is an empty folder.

    An empty `original` stands for a receipt or an empty folder, which shows only that the student is there.
    """
    found = [None] * len(names) if source == "plain" else _read(names, source)
    return [
        known or Submission(system="zip", original=name) for known, name in zip(found, names, strict=True)
    ]


def _read(names: Sequence[str], source: str | None) -> Found:
    readers = {"moodle": _moodle, "brightspace": _brightspace, "blackboard": _blackboard, "canvas": _canvas}
    if source:
        if not any(found := readers[source](names)):
            raise UserError(f"no file in it is named as {source.title()} names them")
        return found
    files = [name for name in names if not name.endswith("/") and name.rpartition("/")[2] != "index.html"]
    for system, reader in readers.items():
        found = reader(names)
        named = {name: one for name, one in zip(names, found, strict=True) if one}
        # A grader may have added a file or two before zipping the download again.
        most = 2 * len(named) > len(files)
        if system == "canvas" and not (most and _may_be_canvas(named)):
            break
        if named and (not most or (system == "canvas" and _is_doubtful(named))):
            raise UserError(
                f"{next(iter(named))!r} may be {system.title()}'s name for a student's file, or only look "
                f"like one. Say which, with --from {system} or --from plain"
            )
        if named:
            return found
    return [None] * len(names)


def _moodle(names: Sequence[str]) -> Found:
    return [
        match
        and Submission(
            system="Moodle",
            student=match["student"],
            id=match["id"] or NO_GROUP,
            prefix=match["prefix"],
            original=match["original"],
        )
        for match in map(MOODLE.fullmatch, names)
    ]


def _brightspace(names: Sequence[str]) -> Found:
    return [
        match
        and Submission(
            system="Brightspace",
            student=match["student"],
            id=match["id"],
            prefix=match["prefix"],
            original=match["original"],
            date=date_in(match["date"]),
        )
        for match in map(BRIGHTSPACE.fullmatch, names)
    ]


def _blackboard(names: Sequence[str]) -> Found:
    """The assignment's title, which all the names share, may hold underscores, and so may a username."""
    matches = list(map(BLACKBOARD.fullmatch, names))
    heads = [match["head"].split("_") for match in matches if match]
    columns = zip(*(head[:-1] for head in heads), strict=False)
    title = len(list(takewhile(lambda parts: len(set(parts)) == 1, columns)))
    return [
        match
        and Submission(
            system="Blackboard",
            student=(user := "_".join(match["head"].split("_")[title:])),
            id=user,
            prefix=match["prefix"] + "_",
            original=match["original"] or "",
            date="{}-{}-{}T{}:{}:{}".format(*match["date"].split("-")),
        )
        for match in matches
    ]


def _canvas(names: Sequence[str]) -> Found:
    readings = [_canvas_readings(name.rpartition("/")[2]) for name in names]
    certain = [some[0] for some in readings if len(some) == 1 and some[0].attachment]
    usual = [median(sizes) for sizes in zip(*map(_digits, certain), strict=True)]

    def oddness(one: Submission) -> float:
        if usual:
            return sum(abs(size - other) for size, other in zip(_digits(one), usual, strict=True) if size)
        return (
            (int(one.id) < SMALL) + (0 < one.attachment <= int(one.id)) + bool(DATED.match(_numbers(one)[1]))
        )

    return [min(some, key=oddness) if len(some) > 1 else next(iter(some), None) for some in readings]


def _digits(one: Submission) -> tuple[int, int]:
    return len(one.id), len(str(one.attachment or ""))


def _numbers(one: Submission) -> tuple[str, str]:
    """The name from the user's number on, and from the attachment's."""
    rest = f"_{one.attachment}_{one.original}"
    return f"_{one.id}{rest}", rest


def _canvas_readings(name: str) -> list[Submission]:
    """In table_1_7001_88211_data.csv the user is 1 or 7001: Canvas keeps a number that ends a name."""
    if not (match := CANVAS.fullmatch(name)):
        return []
    first = Submission(
        system="Canvas",
        student=match["student"] or "",
        id=match["id"] or match["anonymous_id"],
        prefix=match["prefix"] + "_",
        attachment=int(match["attachment"] or 0),
        original=match["original"] or match["typed"],
        late=bool(match["late"] or match["late_anon"]),
    )
    rest = CANVAS_GROUP.fullmatch(match["original"] or "")
    if not rest or first.late or match["anonymous_id"]:
        return [first]
    second = replace(
        first,
        student=match["prefix"],
        id=str(first.attachment),
        prefix=f"{first.prefix}{first.attachment}_",
        attachment=int(rest["attachment"] or 0),
        original=rest["original"] or rest[0],
    )
    return [first, second]


def _may_be_canvas(found: Mapping[str, Submission]) -> bool:
    """Names such as ball_2027_1_ann.csv fit Canvas's pattern too, so the set as a whole must be possible."""
    named = [one for one in found.values() if one.student]
    students = {one.id: one.student for one in named}
    one_name_each = all(students[one.id] == one.student for one in named)
    all_alike = len(students) > 3 and len(set(students.values())) == 1
    return one_name_each and not all_alike and len({name.rpartition("/")[0] for name in found}) == 1


def _is_doubtful(found: Mapping[str, Submission]) -> bool:
    """Whether the numbers could be dates, or count the runs of one experiment."""
    if not all(one.student for one in found.values()):
        return False
    dated = sum(bool(DATED.match(_numbers(one)[0])) for one in found.values())
    small = all(int(one.id) < SMALL and 0 < one.attachment < SMALL for one in found.values())
    return 2 * dated > len(found) or (small and len({one.student for one in found.values()}) == 1)


def upload_name(submission: Submission) -> str | None:
    """The entry that takes a report back to whoever handed this in, or None if the system cannot."""
    if submission.system == "Canvas":
        # Canvas reads the first two numbers and ignores the rest, unless the last part starts with "link".
        name = re.sub(r"(^|_)(\d+)(?=_|$)", lambda part: "n" * (not part[1]) + part[2], submission.student)
        prefix = name + submission.prefix.removeprefix(submission.student)
        return f"{prefix}{submission.attachment}_report.pdf" if submission.attachment else None
    if submission.system == "Moodle":
        # Moodle reads the number, and passes over a name that starts like a hidden file's.
        prefix = re.sub(r"^[.~ ]+(_?)", lambda start: "Student_" * bool(start[1]), submission.prefix)
        return None if submission.id == NO_GROUP else f"{prefix}report.pdf"
    return f"{submission.prefix}report.pdf"


def roll_call(names: Iterable[str], most: int | None = None) -> str:
    """Each name once. A name comes from a student, so it may not move the terminal's cursor."""
    safe = (name if name.isprintable() else repr(name) for name in dict.fromkeys(names))
    return listed((f"“{name}”" if "," in name else name for name in safe), most)


def remarks(names: Mapping[str, Sequence[str]]) -> list[str]:
    """A line for each remark that applies to anyone."""
    return [f"{remark}: {roll_call(some)}." for remark, some in names.items() if some]
