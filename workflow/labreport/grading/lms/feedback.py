"""`labreport feedback`: a lab's reports in one zip, named so that each reaches its own student."""

from collections import defaultdict
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

import msgspec

from labreport import rounding
from labreport.course import DATA, REPORTS, display_name, find_datasets, report_folder
from labreport.errors import UserError
from labreport.files import replacing
from labreport.grading.lms.naming import FEEDBACK, remarks, roll_call, upload_name
from labreport.grading.people.record import Submission, checked_folder, holds, lab_of, submissions_of
from labreport.grading.people.roster import read_roster, take_attendance
from labreport.launch import build
from labreport.result import Result

UPLOAD = {
    "Canvas": 'In Canvas, open the assignment and choose "Re-Upload Submissions".',
    "Moodle": 'In Moodle, open the submissions and choose "Upload multiple feedback files in a zip".',
}
RENAMED = (
    "Canvas shows an upload under the name of the student's own file, and a zip cannot change that. "
    'Tell the class: "Your report is a PDF. Download it, and change the end of its name to .pdf."'
)


def write_feedback(lab: str, out: Path, course: Path) -> str:
    folder = checked_folder(lab)
    datasets = _datasets_in(folder, course)
    _check_out(out, course)
    submissions = submissions_of(course, [folder.partition("/")[0]])
    submissions = {path: s for path, s in submissions.items() if path.startswith(f"{folder}/")}
    system, *others = {submission.system for submission in submissions.values()} or [None]
    if others:
        raise UserError(f"{folder} has files from both Canvas and Moodle; import each into its own section")
    entries, left_out = _addressed(datasets, submissions) if system else (_by_path(datasets, folder), {})
    if not entries:
        raise UserError(" ".join(["no report can be sent.", *_reasons(left_out)]))
    pdfs = _current_reports(course, [dataset for group in entries.values() for dataset in group])
    with replacing(out) as draft, ZipFile(draft, "w") as upload:
        upload.comment = FEEDBACK
        for name, group in sorted(entries.items()):
            entry = ZipInfo(name)
            entry.external_attr = 0o644 << 16
            upload.writestr(entry, _one_pdf({dataset: pdfs[dataset] for dataset in group}))
    left_out |= _absent(course, folder, datasets, submissions)
    return "\n".join([f"{out}: {_sent(entries, system)}", *_reasons(left_out)])


def _datasets_in(folder: str, course: Path) -> list[str]:
    everything = find_datasets(course / DATA)
    if datasets := [dataset for dataset in everything if dataset.startswith(f"{folder}/")]:
        return datasets
    labs = roll_call(filter(None, map(lab_of, everything))) or "none"
    raise UserError(f"there are no files in {course / DATA / folder}; the labs are: {labs}")


def _check_out(out: Path, course: Path) -> None:
    if not out.parent.is_dir() or out.is_dir():
        raise UserError(f"{out} cannot be written: name a file in a folder that exists")
    if out.resolve().is_relative_to((course / DATA).resolve()):
        raise UserError(f"{out} is among the raw files; write it outside {DATA}/")
    if out.is_file() and out.stat().st_size and not _is_feedback(out):
        raise UserError(f"{out} exists and is not earlier feedback; choose another name, or delete it")


def _is_feedback(path: Path) -> bool:
    try:
        with ZipFile(path) as earlier:
            return earlier.comment == FEEDBACK
    except (BadZipFile, UnicodeDecodeError, NotImplementedError):
        return False


def _by_path(datasets: list[str], folder: str) -> dict[str, list[str]]:
    return {f"{display_name(dataset).removeprefix(f'{folder}/')}.pdf": [dataset] for dataset in datasets}


def _addressed(
    datasets: list[str], submissions: dict[str, Submission]
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The datasets for each student's one PDF, by its name in the zip; and who is left out, by reason."""
    present = set(datasets)
    students = defaultdict(list)
    for dataset, submission in submissions.items():
        students[submission.owner].append(dataset)
    entries = {}
    left_out = defaultdict(list)
    for own in students.values():
        # If the student handed in a PDF, Canvas will show the reports under that file's name, which opens.
        chosen = max(own, key=lambda dataset: (submissions[dataset].attachment > 0, _is_pdf(dataset)))
        address = submissions[chosen]
        name = upload_name(address)
        if not present.intersection(own):
            left_out[f"the imported file was removed or renamed in {DATA}/"].append(address.who)
        elif name is None:
            left_out["Canvas takes no upload for a text or link entry"].append(address.who)
        else:
            entries[name] = [dataset for dataset in own if dataset in present]
    if unknown := [display_name(dataset) for dataset in datasets if dataset not in submissions]:
        left_out["no import says whose file this is"] = unknown
    return entries, left_out


def _current_reports(course: Path, datasets: list[str]) -> dict[str, Path]:
    """Each dataset's PDF. A file with no report of its present bytes has not been graded, so is refused."""
    pdfs = {dataset: course / REPORTS / report_folder(dataset) / "report.pdf" for dataset in datasets}
    if stale := [display_name(d) for d, pdf in pdfs.items() if not _is_report_of(pdf, course / DATA / d)]:
        some = roll_call(stale, most=4)
        raise UserError(
            f"the report is missing or out of date for {some}; run `labreport run {course}` first"
        )
    # Only the workflow knows whether an edit of the settings or the templates affects a report.
    if not build(course, quietly=True):
        raise UserError("the reports could not be brought up to date, so none was sent")
    return pdfs


def _is_report_of(pdf: Path, raw: Path) -> bool:
    """A result has no hash if its file was never read: too large, a link, or a failure."""
    try:
        recorded = msgspec.json.decode(pdf.with_name("result.json").read_bytes(), type=Result).sha256
        return pdf.is_file() and (not recorded or holds(raw, recorded))
    except (OSError, msgspec.DecodeError):
        return False


def _sent(entries: dict[str, list[str]], system: str | None) -> str:
    reports = rounding.count(sum(map(len, entries.values())), "report")
    if not system:
        return f"{reports}, named after their files, as the lab did not come from Canvas or Moodle."
    said = f"{reports} for {rounding.count(len(entries), 'student')}. {UPLOAD[system]}"
    renamed = system == "Canvas" and not all(any(map(_is_pdf, group)) for group in entries.values())
    return f"{said}\n{RENAMED}" if renamed else said


def _absent(
    course: Path, folder: str, datasets: list[str], submissions: dict[str, Submission]
) -> dict[str, list[str]]:
    if "/" in folder:
        return {}
    try:
        missing = take_attendance(read_roster(course), datasets, submissions).missing.get(folder, [])
    except UserError as error:
        return {"the roster was not checked": [str(error)]}
    return {"on the roster, but handed in nothing": [student.name for student in missing]}


def _reasons(left_out: dict[str, list[str]]) -> list[str]:
    return remarks({f"No report ({reason})": names for reason, names in left_out.items()})


def _is_pdf(dataset: str) -> bool:
    return dataset.lower().endswith(".pdf")


def _one_pdf(reports: dict[str, Path]) -> bytes:
    if len(reports) == 1:
        return next(iter(reports.values())).read_bytes()
    from labreport.grading.pages.bundle import (
        lab_pdf,  # pypdf takes longer to load than the rest takes to run
    )

    return lab_pdf(reports)
