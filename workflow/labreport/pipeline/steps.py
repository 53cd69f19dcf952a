"""What each rule does in a worker: from its input files to the bytes of its outputs.

Each step imports its own libraries, so that a run pays only for those it uses.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from labreport.analysis import Analysis
from labreport.course import DATA, display_name, is_followed
from labreport.dataset import Dataset
from labreport.look import Look
from labreport.result import Finding, Result
from labreport.settings import Settings
from labreport.storage import decode, encode

Paths = Mapping[str, str]
Outputs = dict[str, bytes]


def ingest(dataset: str, settings: Settings) -> Outputs:
    from labreport.ingest import read

    path = Path(DATA, dataset)
    if not is_followed(Path(DATA), path):
        message = "This is a link that leads elsewhere, a special file or a locked folder. Put a copy here."
        finding = Finding(code="link", title="Not opened", message=message)
        return _ingested(Dataset(name=display_name(dataset), findings=(finding,)))
    return _ingested(read(path, settings, display_name(dataset)))


def fit(inputs: Paths, settings: Settings) -> Outputs:
    return _fitted(decode(Path(inputs["dataset"]).read_bytes(), Dataset), settings)


def figures(inputs: Paths) -> Outputs:
    from labreport.figures import draw

    return draw(_analysis(inputs["analysis"]))


def report(inputs: Paths, look: Look) -> Outputs:
    from labreport.report.page import render

    images = {key: Path(inputs[key]).read_bytes() for key in ("fit", "diagnostics")}
    return render(_analysis(inputs["analysis"]), images, Path(inputs["table"]).read_bytes(), look)


def failed(dataset: str, cause: str, look: Look) -> Outputs:
    """Every output of a dataset on which labreport itself failed."""
    from labreport.report.folder import report_files

    message = f"labreport could not finish this file: {cause}. The fault may not be in the file."
    finding = Finding(code="failed", title="No report could be made", message=message)
    unread = Dataset(name=display_name(dataset), findings=(finding,))
    made = _ingested(unread) | _fitted(unread, Settings())
    return made | report_files(decode(made["analysis"], Analysis), look)


def summary(results: Paths) -> bytes:
    from labreport.grading.pages.table import summary_csv, summary_table

    return summary_csv(summary_table(_results(results)))


def workbook(results: Paths) -> bytes:
    from labreport.grading.pages.table import summary_table, summary_xlsx

    return summary_xlsx(summary_table(_results(results)))


def index(analyses: Paths, look: Look) -> bytes:
    from labreport.grading.pages.index import index_html

    loaded = ((dataset, _analysis(path)) for dataset, path in analyses.items())
    return index_html(loaded, Path(), look.course, look.templates)


def lab(reports: Paths) -> bytes:
    from labreport.grading.pages.bundle import lab_pdf

    return lab_pdf({dataset: Path(path) for dataset, path in reports.items()})


def _ingested(dataset: Dataset) -> Outputs:
    from labreport.tidy import tidy_csv

    return {"dataset": encode(dataset), "table": tidy_csv(dataset)}


def _fitted(dataset: Dataset, settings: Settings) -> Outputs:
    from labreport.interpret import analyze
    from labreport.tidy import series_csv

    analysis = analyze(dataset, settings)
    return {
        "analysis": encode(analysis),
        "result": analysis.to_json().encode(),
        "series": series_csv(analysis),
    }


def _analysis(path: str) -> Analysis:
    return decode(Path(path).read_bytes(), Analysis)


def _results(paths: Paths) -> Iterator[tuple[str, Result]]:
    for dataset, path in paths.items():
        yield dataset, msgspec.json.decode(Path(path).read_bytes(), type=Result)
