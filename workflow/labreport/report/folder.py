"""A whole report folder at once, for callers outside the workflow."""

from labreport.analysis import Analysis
from labreport.figures import draw
from labreport.look import Look
from labreport.report.page import render
from labreport.tidy import series_csv, tidy_csv


def report_files(analysis: Analysis, look: Look) -> dict[str, bytes]:
    """The visible files of the folder, under their keys in `course.FILES`."""
    images, table = draw(analysis), tidy_csv(analysis.data)
    return {
        "table": table,
        "result": analysis.to_json().encode(),
        "series": series_csv(analysis),
        **images,
        **render(analysis, images, table, look),
    }
