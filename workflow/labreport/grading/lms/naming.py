"""How Canvas and Moodle name the files of a bulk download, and what they expect of an upload.

Canvas: lib/content_zipper.rb, and infer_comment_context_from_filename in app/models/abstract_assignment.rb.
Moodle: mod/assign/classes/downloader.php, and mod/assign/feedback/file/importziplib.php.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from labreport.grading.people.record import Submission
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
MOODLE = re.compile(
    r"""(?:[^/]*/)*?
    (?P<prefix> (?P<student>[^/_]*) _ (?P<id>\d+) _assignsubmission_ [a-z0-9]+ (?:_/|/|_) )
    (?P<original>.+)""",
    re.VERBOSE | re.DOTALL,
)


def identify(names: Sequence[str]) -> list[Submission]:
    """What the name of each entry of one zip says about it."""
    for found in (list(map(_from_moodle, names)), _from_canvas_download(names)):
        # A grader may have added a file or two before zipping the download again.
        if 2 * sum(submission is not None for submission in found) > len(names):
            break
    else:
        found = [None] * len(names)
    return [
        known or Submission(system="zip", original=name) for known, name in zip(found, names, strict=True)
    ]


def _from_moodle(name: str) -> Submission | None:
    match = MOODLE.fullmatch(name)
    if not match:
        return None
    return Submission(
        system="Moodle",
        student=match["student"],
        id=match["id"],
        prefix=match["prefix"],
        original=match["original"],
    )


def _from_canvas(name: str) -> Submission | None:
    match = CANVAS.fullmatch(name.rpartition("/")[2])
    if not match:
        return None
    return Submission(
        system="Canvas",
        student=match["student"] or "",
        id=match["id"] or match["anonymous_id"],
        prefix=match["prefix"] + "_",
        attachment=int(match["attachment"] or 0),
        original=match["original"] or match["typed"],
        late=bool(match["late"] or match["late_anon"]),
    )


def _from_canvas_download(names: Sequence[str]) -> list[Submission | None]:
    """Names such as ball_2027_1_ann.csv fit Canvas's pattern too, so the set as a whole must be possible."""
    found = list(map(_from_canvas, names))
    named = [submission for submission in found if submission and submission.student]
    students = {submission.id: submission.student for submission in named}
    one_name_each = all(students[submission.id] == submission.student for submission in named)
    all_alike = len(named) > 3 and len(set(students.values())) == 1
    return found if one_name_each and not all_alike else [None] * len(names)


def upload_name(submission: Submission) -> str | None:
    """The entry that takes a report back to whoever handed this in, or None if the system cannot."""
    if submission.system == "Canvas":
        # Canvas reads the two numbers and ignores the rest, unless the last part starts with "link".
        return f"{submission.prefix}{submission.attachment}_report.pdf" if submission.attachment else None
    if submission.system == "Moodle":
        return f"{submission.prefix}report.pdf"
    return None


def roll_call(names: Iterable[str], most: int | None = None) -> str:
    """Each name once. A name comes from a student, so it may not move the terminal's cursor."""
    safe = (name if name.isprintable() else repr(name) for name in dict.fromkeys(names))
    return listed((f"“{name}”" if "," in name else name for name in safe), most)


def remarks(names: Mapping[str, Sequence[str]]) -> list[str]:
    """A line for each remark that applies to anyone."""
    return [f"{remark}: {roll_call(some)}." for remark, some in names.items() if some]
