"""The summary: one row for each file, as summary.csv and as summary.xlsx."""

import io
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import quote

import pandas as pd
from msgspec.structs import asdict

from labreport.course import display_name
from labreport.grading.pages.entry import report_path
from labreport.grading.pages.students import StudentRow
from labreport.result import Result
from labreport.spreadsheet import as_text

# Each with its width in the workbook. Most are fields of the result or of its headline.
COLUMNS = {
    "dataset": 44, "status": 13, "experiment": 16, "model": 13, "quantity": 16, "value": 13,
    "uncertainty": 13, "unit": 13, "ci_low": 13, "ci_high": 13, "n": 8, "series": 9, "r_squared": 13,
    "findings": 30, "report": 44,
}  # fmt: skip
LINKS = {"pdf": 13, "html": 13}
STUDENT_WIDTHS = {"student": 26, "dataset": 44, "answer": 22}
# The format needs a creation date. This is the one that zip files use for "no date".
NO_DATE = datetime(1980, 1, 1)


def summary_table(results: Iterable[tuple[str, Result]]) -> pd.DataFrame:
    """Keeps only a row of each result, so that a large course is never in memory whole."""
    rows = {dataset: _row(dataset, result) for dataset, result in results}
    return pd.DataFrame([rows[dataset] for dataset in sorted(rows)], columns=list(COLUMNS))


def _row(dataset: str, result: Result) -> list[object]:
    cells = {
        **asdict(result),
        **asdict(result.headline),
        "dataset": display_name(dataset),
        "series": len(result.series),
        "findings": " ".join(dict.fromkeys(finding.code for finding in result.findings)),
        "report": report_path(dataset),
    }
    return [cells[column] for column in COLUMNS]


def summary_csv(table: pd.DataFrame) -> bytes:
    safe = table.map(lambda cell: as_text(cell) if isinstance(cell, str) else cell)
    return safe.to_csv(index=False, lineterminator="\r\n").encode()


def summary_xlsx(table: pd.DataFrame, students: Sequence[StudentRow] = ()) -> bytes:
    """Typed cells, and links to the reports. `to_excel` would take a name such as {=1} for a formula."""
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": NO_DATE})
        sheet = _add_sheet(book, "Summary", COLUMNS | LINKS, list(table.itertuples(index=False)))
        sheet.freeze_panes(1, 1)
        for line, report in enumerate(table.report, 1):
            for column, kind in enumerate(LINKS, len(COLUMNS)):
                sheet.write_url(line, column, f"external:{_link(report)}/report.{kind}", string=kind.upper())
        widths = {name: STUDENT_WIDTHS.get(name, 12) for name in StudentRow._fields}
        _add_sheet(book, "Students", widths, students).freeze_panes(1, 2)
    return content.getvalue()


def _add_sheet(book: Any, name: str, widths: dict[str, int], rows: Sequence[Sequence[Any]]) -> Any:
    sheet = book.add_worksheet(name)
    sheet.write_row(0, 0, widths, book.add_format({"bold": True, "bottom": 1}))
    for column, width in enumerate(widths.values()):
        sheet.set_column(column, column, width)
    for line, row in enumerate(rows, 1):
        for column, cell in enumerate(row):
            if pd.notna(cell) and cell != "":
                (sheet.write_string if isinstance(cell, str) else sheet.write)(line, column, cell)
    sheet.autofilter(0, 0, len(rows), len(widths) - 1)
    return sheet


def _link(path: str) -> str:
    """Escaped as Excel writes its own links, which leaves letters outside ASCII as they are."""
    return "".join(quote(character) if character.isascii() else character for character in path)
