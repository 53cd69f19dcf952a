"""summary.csv, summary.xlsx and a lab's PDF."""

import csv
import io
import zipfile
from urllib.parse import unquote

import numpy as np
import openpyxl
import pytest
from classroom import STATIONS, analysis, timings, unreadable
from labreport.course import report_folder
from labreport.grading.pages.bundle import lab_pdf
from labreport.grading.pages.table import summary_csv, summary_table, summary_xlsx
from msgspec.structs import replace
from pypdf import PdfReader, PdfWriter
from scipy.stats import linregress

TIMES = timings(np.random.default_rng(0))
GOOD = analysis(-TIMES)
RESULTS = {
    "ball/photo.jpg": unreadable(),
    "ball/a.csv": replace(GOOD, model="{=1}"),
    "=cmd().csv": replace(GOOD, headline=replace(GOOD.headline, unit="=1+1")),
    'ball/50%20 #1 {x} "王",\n.csv': GOOD,
}
TABLE = summary_table(RESULTS.items())
COLUMNS = (
    "dataset status experiment model quantity value uncertainty unit ci_low ci_high n series r_squared "
    "findings report"
)


def test_the_csv():
    rows = list(csv.DictReader(io.StringIO(summary_csv(TABLE).decode(), newline="")))
    formula, odd, good, photo = rows
    assert " ".join(good) == COLUMNS
    assert float(good["value"]) == pytest.approx(-1 / linregress(STATIONS, TIMES).slope, rel=1e-12)
    assert (good["unit"], good["n"], good["series"], good["report"]) == (
        "m/s",
        "10",
        "1",
        "reports/ball/a.csv",
    )
    assert (photo["status"], photo["value"], photo["findings"]) == ("unreadable", "", "not-data")
    assert (formula["dataset"], formula["unit"]) == ("'=cmd().csv", "'=1+1")
    assert odd["report"] == "reports/" + report_folder(odd["dataset"])


def test_the_workbook():
    sheet = openpyxl.load_workbook(io.BytesIO(summary_xlsx(TABLE))).active
    header, *rows = sheet.rows
    assert sheet.freeze_panes == "B2"
    for name, row in zip(sorted(RESULTS), rows, strict=True):
        cells = {heading.value: cell for heading, cell in zip(header, row, strict=True)}
        assert (cells["dataset"].value, cells["dataset"].data_type) == (name, "s")
        assert cells["value"].value == pytest.approx(RESULTS[name].headline.value)
        assert all(cell.data_type != "f" for cell in row)
        for kind in ("pdf", "html"):
            link = cells[kind].hyperlink
            assert unquote(link.target.replace("\\", "/")) == f"reports/{report_folder(name)}/report.{kind}"
            assert not link.location


def test_the_workbook_holds_no_date():
    archive = zipfile.ZipFile(io.BytesIO(summary_xlsx(TABLE)))
    assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
    assert archive.read("docProps/core.xml").count(b">1980-01-01T00:00:00Z<") == 2


def test_no_datasets():
    assert summary_csv(summary_table([])).decode().strip() == COLUMNS.replace(" ", ",")
    assert openpyxl.load_workbook(io.BytesIO(summary_xlsx(summary_table([])))).active.max_row == 1


def test_a_labs_pdf_has_a_bookmark_at_the_start_of_each_report(tmp_path):
    reports = {}
    for name, pages in (("ball/王.csv", 1), ("ball/group10.csv", 3), ("ball/group9.csv", 2)):
        writer = PdfWriter()
        for _ in range(pages):
            writer.add_blank_page(100 * pages, 100)
        reports[name] = tmp_path / f"{pages}.pdf"
        writer.write(reports[name])
    content = lab_pdf(reports)
    pdf = PdfReader(io.BytesIO(content))
    marks = [(mark.title, pdf.get_destination_page_number(mark)) for mark in pdf.outline]
    assert marks == [("ball/group9.csv", 0), ("ball/group10.csv", 2), ("ball/王.csv", 5)]
    assert [page.mediabox.width for page in pdf.pages] == [200, 200, 300, 300, 300, 100]
    assert b"Date" not in content
    assert content == lab_pdf(dict(reversed(reports.items())))
