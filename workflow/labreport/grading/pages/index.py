"""index.html: every submission, worst first, and each lab as a whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from labreport.analysis import Analysis
from labreport.course import display_name
from labreport.errors import UserError
from labreport.grading.pages.entry import STATUSES, IndexRow, natural, report_path, verdict
from labreport.grading.pages.matches import same_numbers, sample
from labreport.grading.pages.overview import overview
from labreport.grading.people.answers import match_answers
from labreport.grading.people.record import Submission, lab_of, section_of, submissions_of
from labreport.grading.people.roster import Attendance, read_roster, section_key, take_attendance
from labreport.templating import fill, font_faces


def index_html(
    analyses: Iterable[tuple[str, Analysis]], course: Path, title: str, overrides: Path | None
) -> bytes:
    entries, samples = {}, []
    for dataset, analysis in analyses:
        entries[dataset] = _entry(dataset, analysis)
        if kept := sample(dataset, analysis):
            samples.append(kept)
    groups = same_numbers(sorted(samples, key=lambda kept: kept.dataset))
    rows, notes = _with_students(dict(sorted(entries.items())), course)
    rows.sort(key=lambda row: (natural(row.lab), natural(row.section), natural(row.dataset or row.student)))
    labs = defaultdict(list)
    for entry in rows:
        labs[entry.lab].append(entry)
    overviews = [overview(lab, members) for lab, members in labs.items()]
    order = list(STATUSES)
    rows.sort(key=lambda entry: (order.index(entry.status), not entry.claim or entry.claim.follows))
    page = fill(
        "index.html",
        overrides,
        title=title,
        fonts=font_faces(),
        notes=notes,
        entries=rows,
        statuses=STATUSES,
        totals=Counter(entry.status for entry in rows),
        sections=sorted({entry.section for entry in rows} - {""}, key=lambda name: (natural(name), name)),
        overviews=overviews,
        values={d: v for lab in overviews for measure in lab.measures for d, v in measure.values.items()},
        groups=groups,
        group_of={dataset: place for place, group in enumerate(groups, 1) for dataset in group.datasets},
        students={entry.dataset: entry.student for entry in rows},
        display_name=display_name,
        report_url=lambda dataset: quote(report_path(dataset)),
        verdict=verdict,
    )
    return page.encode()


def _entry(dataset: str, analysis: Analysis) -> IndexRow:
    conditions = tuple(dict.fromkeys(series.condition for series in analysis.series if series.condition))
    return IndexRow(
        status=analysis.status,
        lab=lab_of(display_name(dataset)),
        section=section_of(display_name(dataset)),
        dataset=dataset,
        headline=analysis.headline,
        conditions=conditions if len(conditions) > 1 else (),
        expected=analysis.expected,
        molar_mass=analysis.data.declaration.molar_mass,
        confidence=analysis.confidence,
        findings=analysis.findings,
        claim=analysis.claim,
    )


def _with_students(entries: dict[str, IndexRow], course: Path) -> tuple[list[IndexRow], list[str]]:
    """The entries with their students' names, those who are missing, and notes on what could not be used."""
    notes = []
    roster, submissions = [], {}
    try:
        submissions = submissions_of(course, map(lab_of, entries))
        roster = read_roster(course)
        notes += match_answers(course, list(entries))[1]
    except UserError as error:  # the results still stand, so the page is made, and says so
        notes.append(f"{error}.")
    attendance = take_attendance(roster, entries, submissions)
    rows = [_owned(entry, attendance, submissions.get(dataset)) for dataset, entry in entries.items()]
    for lab, students in attendance.missing.items():
        rows += [IndexRow("missing", display_name(lab), one.section, student=one.name) for one in students]
    # A roster's "1" is the folder "section1".
    folders = {section_key(entry.section): entry.section for entry in entries.values() if entry.section}
    for at, row in enumerate(rows):
        if not section_of(row.dataset):
            rows[at] = row._replace(section=folders.get(section_key(row.section), row.section))
    return rows, notes + attendance.notes


def _owned(entry: IndexRow, attendance: Attendance, submission: Submission | None) -> IndexRow:
    owners = attendance.owners[entry.dataset]
    tags = []
    if submission and submission.late:
        tags.append("Late")
    if submission and submission.attempt > 1:
        tags.append(f"Attempt {submission.attempt}")
    if not owners and lab_of(entry.dataset) in attendance.missing:
        tags.append("Not on the roster")
    return entry._replace(
        student="; ".join(owner.name for owner in owners) or (submission.who if submission else ""),
        section=entry.section or (owners[0].section if owners else ""),
        tags=tuple(tags),
    )
