"""index.html: every submission, worst first, and each lab as a whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from labreport.analysis import Analysis
from labreport.course import display_name
from labreport.errors import UserError
from labreport.grading.pages.entry import (
    COMMENTED,
    EXCLUDED,
    FAR,
    FLAGS,
    LATE,
    REVIEWED,
    STATUSES,
    IndexRow,
    natural,
    report_path,
    verdict,
)
from labreport.grading.pages.matches import same_numbers, sample
from labreport.grading.pages.overview import overview, result_order
from labreport.grading.people.answers import match_answers
from labreport.grading.people.lists import unread_lists
from labreport.grading.people.parties import Party, whole_class
from labreport.grading.people.record import lab_of, section_of
from labreport.grading.people.roster import section_key
from labreport.grading.people.sections import section_names
from labreport.templating import fill, font_faces


def index_html(
    analyses: Iterable[tuple[str, Analysis]], course: Path, title: str, overrides: Path | None
) -> bytes:
    entries, samples = {}, []
    for dataset, analysis in analyses:
        entries[dataset] = _entry(dataset, analysis)
        if kept := sample(dataset, analysis):
            samples.append(kept)
    rows, everyone, notes = _with_students(dict(sorted(entries.items())), course)
    ties = {dataset: _ties(party) for party in everyone for dataset in party.datasets}
    groups = same_numbers(sorted(samples, key=lambda kept: kept.dataset), ties)
    rows.sort(key=lambda row: (natural(row.lab), natural(row.section), natural(row.dataset or row.student)))
    labs = defaultdict(list)
    for entry in rows:
        labs[entry.lab].append(entry)
    overviews = [overview(lab, members) for lab, members in labs.items()]
    far = {dataset for lab in overviews for measure in lab.measures for dataset in measure.far}
    rows = [row._replace(tags=(FAR, *row.tags)) if row.dataset in far else row for row in rows]
    rows.sort(key=_urgency)
    flagged = Counter(flag for row in rows for flag in row.flags)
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
        flags={flag: flagged[flag] for flag in FLAGS if flagged[flag]},
        common={key: name for lab in overviews for name, key, _ in lab.commonest},
        marked=any(row.mark is not None for row in rows),
        values=result_order(rows),
        by_dataset={entry.dataset: entry for entry in rows},
        groups=groups,
        group_of={dataset: place for place, group in enumerate(groups, 1) for dataset in group.datasets},
        students={entry.dataset: entry.student for entry in rows},
        display_name=display_name,
        report_url=lambda dataset: quote(report_path(dataset)),
        verdict=verdict,
    )
    return page.encode()


def _urgency(row: IndexRow) -> tuple[int, bool, bool]:
    """What has been dealt with goes below what is fine."""
    reviewed = REVIEWED in row.tags
    plain = FAR not in row.tags and (not row.claim or row.claim.follows)
    return list(STATUSES).index("ok" if reviewed else row.status), reviewed, plain


def _entry(dataset: str, analysis: Analysis) -> IndexRow:
    conditions = tuple(dict.fromkeys(series.condition for series in analysis.series if series.condition))
    tags = {
        REVIEWED: analysis.reviewed and analysis.status != "attachment",
        COMMENTED: bool(analysis.comment),
        EXCLUDED: any(trace.reasons for trace in analysis.traces),
    }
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
        tags=tuple(tag for tag, applies in tags.items() if applies),
        mark=None if analysis.needs_review else analysis.mark,
    )


def _with_students(
    entries: dict[str, IndexRow], course: Path
) -> tuple[list[IndexRow], list[Party], list[str]]:
    """The entries with their students' names, those who are missing, and notes on what could not be used."""
    everyone, attendance, _, notes = whole_class(course, list(entries))
    try:
        notes += match_answers(course, list(entries))[1]
    except UserError as error:  # the results still stand, so the page is made, and says so
        notes.append(f"{error}.")
    rows = []
    for party in everyone:
        nothing = IndexRow("missing", display_name(party.lab), "")
        for entry in [entries[dataset] for dataset in party.datasets] or [nothing]:
            rows.append(_owned(entry, party, party.lab in attendance.missing))
    names = section_names(entries, (row.section for row in rows))
    rows = [row._replace(section=names[row.section]) for row in rows]
    return rows, everyone, [*dict.fromkeys(notes), *unread_lists(course), *attendance.notes]


def _owned(entry: IndexRow, party: Party, roster_applies: bool) -> IndexRow:
    tags = {
        LATE: party.late,
        f"Attempt {party.attempt}": party.attempt > 1,
        "Not on the roster": roster_applies and not party.members,
        "In the download, but no usable file": not party.datasets and not party.missing,
    }
    together = party.group and len(party.members) > 1
    return entry._replace(
        student=f"{party.group}: {party.name}" if together else party.name,
        section=entry.section or (party.members[0].section if party.members else ""),
        tags=(*entry.tags, *(tag for tag, applies in tags.items() if applies)),
        ids=party.ids,
    )


def _ties(party: Party) -> set[object]:
    """What this party has in common with itself in another lab, and with its lab partners."""
    groups = {(section_key(member.section), group) for member in party.members for group in member.groups[:1]}
    senders = {one.owner for one in party.submissions if one.system != "Moodle"}
    return {party.datasets, *party.members, *groups, *senders}
