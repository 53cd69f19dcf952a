"""What each rule does in a worker: from its input files to the bytes of its outputs.

Each step imports its own libraries, so that a run pays only for those it uses.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from labreport.analysis import Analysis
from labreport.course import DATA, display_name, is_followed
from labreport.dataset import Dataset
from labreport.look import Look
from labreport.result import Finding, Result
from labreport.settings import Settings
from labreport.storage import decode, encode

Paths = Mapping[str, str]
Outputs = dict[str, bytes]
Failures = Mapping[str, str]  # the cause, for each dataset whose result stands but has no report
AnyResult = TypeVar("AnyResult", bound=Result)


def ingest(dataset: str, settings: Settings) -> Outputs:
    from labreport.ingest import read

    path = Path(DATA, dataset)
    if not is_followed(Path(DATA), path):
        message = "This is a link that leads elsewhere, a special file or a locked folder. Put a copy here."
        finding = Finding(code="link", title="Not opened", message=message)
        return _ingested(Dataset(name=display_name(dataset), findings=(finding,)))
    return _ingested(read(path, settings, display_name(dataset)))


def fit(inputs: Paths, settings: Settings, beside_data: bool) -> Outputs:
    return _fitted(decode(Path(inputs["dataset"]).read_bytes(), Dataset), settings, beside_data)


def figures(inputs: Paths) -> Outputs:
    from labreport.figures import draw

    return draw(_analysis(inputs["analysis"]))


def report(inputs: Paths, look: Look) -> Outputs:
    from labreport.report.page import render

    images = {key: Path(inputs[key]).read_bytes() for key in ("fit", "diagnostics")}
    return render(_analysis(inputs["analysis"]), images, Path(inputs["table"]).read_bytes(), look)


def failed(dataset: str, cause: str, look: Look, mark: float | None = None) -> Outputs:
    """Every output of a dataset on which labreport itself failed."""
    from labreport.report.folder import report_files

    unread = Dataset(name=display_name(dataset), findings=(_failure(cause),))
    made = _ingested(unread) | _fitted(unread, Settings(mark=mark))
    return made | report_files(decode(made["analysis"], Analysis), look)


def summary(results: Paths, failures: Failures) -> bytes:
    from labreport.grading.pages.table import summary_csv, summary_table

    return summary_csv(summary_table(_results(results, failures)))


def students(results: Paths, failures: Failures) -> bytes:
    from labreport.grading.pages.students import student_rows, students_csv

    return students_csv(student_rows(Path(), _results(results, failures)))


def workbook(results: Paths, failures: Failures) -> bytes:
    from labreport.grading.pages.students import student_rows
    from labreport.grading.pages.table import summary_table, summary_xlsx

    people = student_rows(Path(), _results(results, failures))
    return summary_xlsx(summary_table(_results(results, failures)), people)


def index(analyses: Paths, failures: Failures, look: Look) -> bytes:
    from labreport.grading.pages.index import index_html

    loaded = ((name, _as_it_went(_analysis(path), failures.get(name))) for name, path in analyses.items())
    return index_html(loaded, Path(), look.course, look.templates)


def lab(reports: Paths) -> bytes:
    from labreport.grading.pages.bundle import lab_pdf, worth_reading

    return lab_pdf(worth_reading({dataset: Path(path) for dataset, path in reports.items()}))


def _ingested(dataset: Dataset) -> Outputs:
    from labreport.tidy import tidy_csv

    return {"dataset": encode(dataset), "table": tidy_csv(dataset), "sha256": dataset.sha256.encode()}


def _fitted(dataset: Dataset, settings: Settings, beside_data: bool = False) -> Outputs:
    from labreport.grading.people.attachments import as_attachment
    from labreport.interpret import analyze
    from labreport.tidy import series_csv

    analysis = analyze(dataset, settings)
    if beside_data:
        analysis = as_attachment(analysis)
    return {
        "analysis": encode(analysis),
        "result": analysis.to_json().encode(),
        "series": series_csv(analysis),
    }


def _analysis(path: str) -> Analysis:
    return decode(Path(path).read_bytes(), Analysis)


def _results(paths: Paths, failures: Failures) -> Iterator[tuple[str, Result]]:
    for dataset, path in paths.items():
        result = msgspec.json.decode(Path(path).read_bytes(), type=Result)
        yield dataset, _as_it_went(result, failures.get(dataset))


def _failure(cause: str) -> Finding:
    message = f"labreport could not finish this file: {cause}. The fault may not be in the file."
    return Finding(code="failed", title="No report could be made", message=message)


def _as_it_went(result: AnyResult, cause: str | None) -> AnyResult:
    if not cause:
        return result
    status = "check" if result.status == "ok" else result.status
    return replace(result, status=status, findings=(_failure(cause), *result.findings))
