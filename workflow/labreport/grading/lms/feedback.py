"""`labreport feedback`: a lab's reports in one zip, named so that each reaches its own student."""

from collections import defaultdict
from collections.abc import Container
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

import msgspec

from labreport import rounding
from labreport.course import DATA, FILES, REPORTS, display_name, find_datasets, report_folder
from labreport.errors import UserError
from labreport.files import holds, replacing
from labreport.grading.lms.naming import FEEDBACK, remarks, roll_call, upload_name
from labreport.grading.pages.bundle import lab_pdf, worth_reading
from labreport.grading.people.parties import class_list, sent_together
from labreport.grading.people.record import Submission, checked_folder, lab_of, submissions_of
from labreport.grading.people.roster import section_key
from labreport.grading.people.sections import in_section
from labreport.launch import build
from labreport.pipeline.keys import keys_of
from labreport.result import Result

UPLOAD = {
    "Canvas": 'In Canvas, open the assignment and choose "Re-Upload Submissions".',
    "Moodle": 'In Moodle, open the submissions and choose "Upload multiple feedback files in a zip". '
    "Upload any grading worksheet first, as Moodle skips one that is older than the feedback.",
    "Brightspace": 'In Brightspace, open the submissions and choose "Add Feedback Files".',
    "Blackboard": "Blackboard takes no bulk upload: attach each PDF to its student's attempt.",
}
NO_UPLOAD = {
    "Canvas": "Canvas takes no upload for a text or link entry",
    "Moodle": "Moodle takes no upload for students who are in no group",
}
RENAMED = (
    "Canvas shows an upload under the name of the student's own file, and a zip cannot change that. "
    'Tell the class: "Your report is a PDF. Download it, and change the end of its name to .pdf."'
)


def write_feedback(lab: str, out: Path, course: Path) -> str:
    folder = checked_folder(lab)
    datasets = _datasets_in(folder, course)
    _check_out(out, course)
    chosen = set(datasets)
    everyone = submissions_of(course, [folder.partition("/")[0]])
    submissions = {path: s for path, s in everyone.items() if path in chosen or path.startswith(f"{folder}/")}
    system, *others = sorted({str(submission.system) for submission in submissions.values()}) or [""]
    if others:
        raise UserError(
            f"{folder} has files from both {system} and {others[0]}; import each into its own section"
        )
    entries, left_out = _addressed(datasets, submissions) if system else (_by_path(datasets, folder), {})
    pdfs = _current_reports(course, [dataset for group in entries.values() for dataset in group])
    wanted = worth_reading(pdfs, _repeats(submissions, pdfs))
    if failed := [dataset for group in entries.values() for dataset in group if dataset not in pdfs]:
        left_out["labreport failed on this file, so its owner gets nothing yet"] = [
            *map(display_name, failed)
        ]
    entries = {
        name: reports
        for name, group in entries.items()
        if pdfs.keys() >= set(group) and (reports := [dataset for dataset in group if dataset in wanted])
    }
    if not entries:
        raise UserError(" ".join(["no report can be sent.", *_reasons(left_out)]))
    with replacing(out) as draft, ZipFile(draft, "w") as upload:
        upload.comment = FEEDBACK
        for name, group in sorted(entries.items()):
            entry = ZipInfo(name)
            entry.external_attr = 0o644 << 16
            own = {dataset: pdfs[dataset] for dataset in group}
            upload.writestr(entry, lab_pdf(own) if len(own) > 1 else own[group[0]].read_bytes())
    left_out |= _absent(course, folder)
    return "\n".join([f"{out}: {_sent(entries, system, submissions)}", *_reasons(left_out)])


def _datasets_in(folder: str, course: Path) -> list[str]:
    everything = find_datasets(course / DATA)
    if datasets := in_section(course, folder, everything):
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
    within = folder if all(dataset.startswith(f"{folder}/") for dataset in datasets) else lab_of(datasets[0])
    return {f"{display_name(dataset).removeprefix(f'{within}/')}.pdf": [dataset] for dataset in datasets}


def _addressed(
    datasets: list[str], submissions: dict[str, Submission]
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The datasets for each student's one PDF, by its name in the zip; and who is left out, by reason."""
    present = set(datasets)
    students = defaultdict(list)
    for dataset, sender in sent_together(submissions).items():
        students[sender].append(dataset)
    entries = {}
    left_out = defaultdict(list)
    for own in students.values():
        # If the student handed in a PDF, Canvas will show the reports under that file's name, which opens.
        chosen = max(own, key=lambda dataset: (_is_upload(submissions[dataset]), _is_pdf(dataset)))
        address = submissions[chosen]
        name = upload_name(address)
        if not address.path:
            left_out["no usable file was handed in"].append(address.who)
        elif not present.intersection(own):
            left_out[f"the imported file was removed or renamed in {DATA}/"].append(address.who)
        elif name is None:
            left_out[NO_UPLOAD[address.system]].append(address.who)
        else:
            entries[name] = [dataset for dataset in own if dataset in present]
    if unknown := [display_name(dataset) for dataset in datasets if dataset not in submissions]:
        left_out["no import says whose file this is"] = unknown
    return entries, left_out


def _repeats(submissions: dict[str, Submission], present: Container[str]) -> set[str]:
    """Each member of a Canvas group that is graded individually has a copy of the one upload."""
    copies = defaultdict(list)
    for path, sender in sent_together(submissions).items():
        if submissions[path].attachment and path in present:
            copies[sender, submissions[path].attachment, submissions[path].original].append(path)
    return {path for same in copies.values() for path in same[1:]}


def _is_upload(submission: Submission) -> bool:
    """Not typed into the system's own page."""
    return submission.attachment > 0 or "_assignsubmission_file" in submission.prefix


def _current_reports(course: Path, datasets: list[str]) -> dict[str, Path]:
    """The PDFs that could be made. A file with no report of its present bytes is refused, as not graded."""
    pdfs = {dataset: course / REPORTS / report_folder(dataset) / "report.pdf" for dataset in datasets}
    if stale := [display_name(d) for d, pdf in pdfs.items() if not _is_report_of(pdf, course / DATA / d)]:
        some = roll_call(stale, most=4)
        raise UserError(
            f"the report is missing or out of date for {some}; run `labreport run {course}` first"
        )
    keys = keys_of(course)
    stale = [dataset for dataset in datasets if not keys.is_current(dataset)]
    if stale:
        # Only these, so that a fault in another lab stops nothing here.
        build(course, [pdfs[dataset].relative_to(course).as_posix() for dataset in stale], quietly=True)
        keys = keys_of(course)
        for dataset in (dataset for dataset in stale if not keys.is_current(dataset)):
            if not any(keys.stamp(report_folder(dataset), step).failure for step in FILES):
                raise UserError("the reports could not be brought up to date, so none was sent")
            del pdfs[dataset]
    return pdfs


def _is_report_of(pdf: Path, raw: Path) -> bool:
    """A result has no hash if its file was never read: too large, a link, or a failure."""
    try:
        recorded = msgspec.json.decode(pdf.with_name("result.json").read_bytes(), type=Result).sha256
        return pdf.is_file() and (not recorded or holds(raw, recorded))
    except (OSError, msgspec.DecodeError):
        return False


def _sent(entries: dict[str, list[str]], system: str, submissions: dict[str, Submission]) -> str:
    reports = rounding.count(sum(map(len, entries.values())), "report")
    if not system:
        return f"{reports}, named after their files, as the lab came from no system's download."
    said = f"{reports} for {rounding.count(len(entries), 'student')}. {UPLOAD[system]}"
    with_pdf = {upload_name(one) for path, one in submissions.items() if _is_pdf(path)}
    renamed = system == "Canvas" and not entries.keys() <= with_pdf
    return f"{said}\n{RENAMED}" if renamed else said


def _absent(course: Path, folder: str) -> dict[str, list[str]]:
    lab, _, section = folder.partition("/")
    try:
        missing = [party for party in class_list(course, lab) if party.missing]
    except UserError as error:
        return {"the roster was not checked": [str(error)]}
    names = [
        party.name for party in missing if not section or section_key(party.section) == section_key(section)
    ]
    return {"on the roster, but handed in nothing": names}


def _reasons(left_out: dict[str, list[str]]) -> list[str]:
    return remarks({f"No report ({reason})": names for reason, names in left_out.items()})


def _is_pdf(dataset: str) -> bool:
    return dataset.lower().endswith(".pdf")
