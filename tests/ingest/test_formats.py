"""Workbooks, arrays, DataFrames, files that hold no table, and the limits."""

import csv
import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from labreport.ingest import read
from labreport.settings import ReadSettings
from odf import opendocument, table, text

ROLL = [["Position (m)", "Time (s)"], [1, 0.7], [2, 1.4], [3, 2.0]]
SECOND = [["Position (cm)", "Time (s)"], [100, "0,6"], [200, "1.3"], [300, 2.1]]


def saved(save, *arguments, **keywords):
    buffer = io.BytesIO()
    save(buffer, *arguments, **keywords)
    return buffer.getvalue()


def xlsx(sheets, hidden=()):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def xls(sheets):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for r, row in enumerate(rows):
            for c, value in enumerate(row):
                sheet.write(r, c, value)
    return saved(book.save)


def ods(sheets, repeat=1):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        for row in rows:
            sheet.addElement(line := table.TableRow(numberrowsrepeated=repeat))
            for value in row:
                kind = (
                    {"valuetype": "string"}
                    if isinstance(value, str)
                    else {"valuetype": "float", "value": value}
                )
                line.addElement(cell := table.TableCell(**kind))
                cell.addElement(text.P(text=str(value)))
        # As LibreOffice pads a sheet.
        sheet.addElement(line := table.TableRow(numberrowsrepeated=1_048_000))
        line.addElement(table.TableCell(numbercolumnsrepeated=16_384))
    return saved(book.write)


def zipped(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def refusal(dataset):
    assert not dataset.series
    (finding,) = dataset.findings
    return finding


@pytest.mark.parametrize("save", [xlsx, xls, ods])
def test_each_sheet_is_a_series(read_file, save):
    content = save(
        {"Notes": [["Group", 7]], "Roll 1": ROLL, "Roll 2": [["Ball lab"], [""], *SECOND], "Chart": ROLL}
    )
    dataset = read_file(content)
    assert [(series.name, series.sheet) for series in dataset.series] == [("Roll 1",) * 2, ("Roll 2",) * 2]
    second = dataset.series[1]
    assert (second.x.tolist(), second.y.tolist(), second.x_cells[0].tolist()) == (
        [0.6, 1.3, 2.1],
        [1, 2, 3],
        [4, 2],
    )
    assert "copy" in dataset.left_out[0].reason
    assert [series.y.tolist() for series in read_file(content, sheet="roll 2").series] == [[100, 200, 300]]
    assert "“Roll 1”" in refusal(read_file(content, sheet="Roll 3")).message


def test_hidden_sheets_are_named_but_not_read(read_file):
    dataset = read_file(xlsx({"Data": ROLL, "Old": SECOND}, hidden=["Old"]))
    assert [series.sheet for series in dataset.series] == [""] and "Old" in dataset.left_out[0].where


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("Position", [datetime.time(0, 0, 0, 700_000), datetime.time(0, 0, 1, 400_000)], [0.7, 1.4]),
        ("Position", [datetime.timedelta(seconds=0.7), datetime.timedelta(seconds=1.4)], [0.7, 1.4]),
        ("Cortisol", [datetime.time(23, 54), datetime.time(0, 0)], [0, 0.1]),
        ("Cortisol", [datetime.datetime(2027, 1, 2, 23, 54), datetime.datetime(2027, 1, 3, 0, 0)], [0, 0.1]),
    ],
)
def test_time_cells(read_file, header, cells, expected):
    dataset = read_file(xlsx({"Data": [["Time", header], [cells[0], 1], [cells[1], 2]]}))
    assert dataset.series[0].x.tolist() == expected


def test_csv_lines_in_one_column_of_a_workbook(read_file):
    dataset = read_file(xlsx({"Data": [[f"{x},{t}"] for x, t in ROLL]}))
    assert dataset.series[0].x.tolist() == [0.7, 1.4, 2.0]


TIME = np.arange(12) / 10
LEVELS = np.random.default_rng(0).uniform(0.3, 0.9, (12, 3))


def test_the_course_handout(read_file):
    dataset = read_file(saved(np.savez, jazz_cortisol=LEVELS[:, 0], time=TIME, seed=7))
    assert (dataset.experiment, dataset.x.unit, dataset.y.unit, dataset.y.assumed) == (
        "cortisol",
        "h",
        "µmol/l",
        True,
    )
    assert dataset.series[0].y.tolist() == LEVELS[:, 0].tolist()
    assert dataset.series[0].y_cells[:2].tolist() == [[1, 0], [2, 0]]


@pytest.mark.parametrize(
    "arrays",
    [
        {"time": TIME, "cortisol": LEVELS},
        {"time": TIME[:, None], "cortisol": LEVELS.T, "subjects": np.array(["a", "b", "c"])},
        {"t": np.tile(TIME, (3, 1)).T, "cortisol": LEVELS},
        {"arr_0": TIME, "arr_1": LEVELS},
        {"signal": LEVELS, "dose": TIME},
        {"x": TIME, "y": LEVELS},
        {
            "time": TIME,
            "jazz_cortisol": LEVELS[:, 0],
            "rock_cortisol": LEVELS[:, 1],
            "pop_cortisol": LEVELS[:, 2],
        },
    ],
)
def test_a_series_for_each_column(read_file, arrays):
    dataset = read_file(saved(np.savez_compressed, **arrays))
    assert [series.y.tolist() for series in dataset.series] == LEVELS.T.tolist()
    assert all(series.x.tolist() == TIME.tolist() and not series.condition for series in dataset.series)


@pytest.mark.parametrize("settings", [{}, {"experiment": "cortisol"}, {"x": "t", "y": ("y_ctrl", "y_treat")}])
def test_arrays_as_conditions_are_not_paired(read_file, settings):
    dataset = read_file(saved(np.savez, y_ctrl=LEVELS, y_treat=LEVELS * 2, t=TIME), **settings)
    assert [(series.condition, series.subject) for series in dataset.series] == [("ctrl", "")] * 3 + [
        ("treat", "")
    ] * 3
    assert dataset.series[4].name == "treat 2" and dataset.series[4].y.tolist() == (LEVELS[:, 1] * 2).tolist()


def test_conditions_without_a_time_array(read_file):
    content = saved(np.savez, y_ctrl=LEVELS, y_treat=LEVELS * 2)
    assert "x_values" in refusal(read_file(content)).config
    dataset = read_file(content, x_values=tuple(TIME))
    assert len(dataset.series) == 6 and dataset.series[5].x.tolist() == TIME.tolist()


def test_objects_are_never_unpickled(read_file, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    content = saved(np.savez, time=TIME, cortisol=np.array([Trap()] * 12))
    assert "Python objects" in refusal(read_file(content)).message
    assert not (tmp_path / "sprung").exists()


def test_arrays_of_two_lengths(read_file):
    message = refusal(read_file(saved(np.savez, time=TIME, cortisol=LEVELS[:5, 0]))).message
    assert "12 values" in message and "5 values" in message


def test_dataframes():
    frame = pd.DataFrame(
        {"roll": [1, 1, 1, 2, 2], "time": [0.7, None, "2,0", 0.6, 1.3], "position": [1, 2, 3, 1, 2]}
    )
    before = frame.copy()
    for source in (frame, frame.set_index("roll"), frame.convert_dtypes()):
        dataset = read(source, ReadSettings(), "table")
        assert [series.x.tolist() for series in dataset.series] == [[0.7, 2.0], [0.6, 1.3]]
        assert dataset.series[1].x_cells.tolist() == [[5, 2], [6, 2]] and dataset.left_out[0].where == "Row 3"
    pd.testing.assert_frame_equal(frame, before)
    assert read(pd.DataFrame([[1, 5], [2, 7]]), ReadSettings(), "table").series[0].y.tolist() == [5, 7]
    assert refusal(read(pd.DataFrame(), ReadSettings(), "table")).code == "no-numbers"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"%PDF-1.7\n1 0 obj", "a PDF"),
        (b"\xff\xd8\xff\xe0\x00\x10JFIF", "a picture"),
        (b"\x00\x00\x00\x18ftypheic", "a picture"),
        (zipped({"word/document.xml": ""}), "a Word document"),
        (zipped({"a.csv": "x,y"}), "Unpack it"),
        (xlsx({"Data": ROLL})[:900], "damaged"),
        (b"<!DOCTYPE html><p>1,2\n3,4", "a web page"),
        (bytes(range(256)), "neither text nor a spreadsheet"),
        (b"\r\n", "empty"),
        (b"Time,Position\n", "no rows of numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_hold_no_table(read_file, content, words):
    dataset = read_file(content)
    assert words in refusal(dataset).message and len(dataset.sha256) == 64


def test_a_folder_or_a_missing_file(tmp_path):
    for path in (tmp_path, tmp_path / "gone.csv"):
        assert refusal(read(path, ReadSettings(), "a")).code == "not-a-file"


def far_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD900000"] = 1
    return saved(book.save)


def claimed_array():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    return zipped({"time.npy": saved(np.lib.format.write_array_header_1_0, header)})


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: bytes(50_000_001), "50 MB"),
        (lambda: zipped({"xl/workbook.xml": bytes(200_000_001)}), "200 MB"),
        (lambda: b"x,y\n" + b"1,2\n" * 1_000_001, "1,000,000 rows"),
        (lambda: b"," * 5_000 + b"\n" + b"1,2\n" * 5_000, "10,000,000 cells"),
        (lambda: b"1," * 20_000, "16,384 columns"),
        (far_cell, "10,000,000 cells"),
        (lambda: ods({"Data": ROLL}, repeat=10**8), "1,000,000 rows"),
        (claimed_array, "10,000,000 cells"),
        (lambda: "subject,x,y\n" + "".join(f"{n},0,1\n{n},1,2\n" for n in range(1001)), "1,000 series"),
        (lambda: saved(np.savez, x=TIME, y=np.ones((12, 1001))), "1,000 series"),
    ],
)
def test_limits(read_file, make, limit):
    finding = refusal(read_file(make()))
    assert finding.code == "too-large" and f"the limit is {limit}" in finding.message


def test_real_files_give_the_expected_slopes(shared):
    with (shared / "real/expected.tsv").open(encoding="utf-8") as stream:
        expected = list(csv.DictReader(stream, delimiter="\t"))
    for name in dict.fromkeys(row["file"] for row in expected):
        dataset = read(shared / "real" / name, ReadSettings(), name)
        found = [(len(series.x), np.polyfit(series.x, series.y, 1)[0]) for series in dataset.series]
        assert found == [
            (int(row["n"]), pytest.approx(float(row["slope"]), rel=1e-9))
            for row in expected
            if row["file"] == name
        ]
    message = refusal(read(shared / "real/phyphox_cart_acceleration_only.csv", ReadSettings(), "a")).message
    assert "Linear Acceleration x" in message


@pytest.mark.parametrize(
    ("name", "settings", "sizes"),
    [
        ("sleepstudy.csv", {"x": "Days", "y": "Reaction", "series": "Subject"}, [10] * 18),
        ("anscombe.csv", {"x": "x1", "y": "y1"}, [11]),
        ("anscombe.csv", {"x": "x4", "y": "y4"}, [11]),
        ("Puromycin.csv", {"x": "conc", "y": "rate", "series": "state"}, [12, 11]),
        ("gum_h3.csv", {"x": "tk", "y": "bk"}, [11]),
        ("pearson_york.csv", {}, [10]),
        ("nist/Norris.dat", {}, [36]),
    ],
)
def test_reference_files(shared, name, settings, sizes):
    dataset = read(shared / "reference" / name, ReadSettings(**settings), name)
    assert (dataset.experiment, [len(series.x) for series in dataset.series]) == ("generic", sizes)


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_timestamps_in_a_frame(zone):
    times = pd.date_range("2023-01-01 23:30", periods=3, freq="30min", tz=zone)
    frame = pd.DataFrame({"time": times, "cortisol": [1, 2, 4]})
    for each in (frame, frame.set_index("time")):
        assert read(each, ReadSettings(), "table").series[0].x.tolist() == [0, 0.5, 1]
