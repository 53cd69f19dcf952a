"""A course made by an earlier release runs without edits."""

import shutil
import zipfile
from pathlib import Path

import msgspec
import openpyxl
import pytest
from courses import checksums, labreport, run, summary, thorough
from downloads import canvas_reads, make_zip
from labreport import analyze
from labreport.archive.bag import TOP, Bag, write_bag
from labreport.archive.verifying import verify_archive
from labreport.grading.lms.importing import import_zip
from labreport.grading.people.parties import class_list
from labreport.pipeline.stamps import keep_if_edited
from labreport.result import Result

RELEASED = Path(__file__).parent / "course"
ARCHIVE = RELEASED.with_name("archive.zip")
ROWS = summary(RELEASED)
# A slipped decimal point and a slowing ball, whose results the changelog says are now chosen otherwise.
CHANGED = {"ball/section1/group2.csv": "check", "ball/section1/group3.csv": "ok"}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    copy = shutil.copytree(RELEASED, tmp_path_factory.mktemp("released") / "course")
    run(copy)
    return copy


def result(course, dataset):
    path = course / "results" / ROWS[dataset]["report"] / "result.json"
    return msgspec.json.decode(path.read_bytes(), type=Result)


@pytest.mark.parametrize("dataset", ROWS)
def test_the_old_result_decodes_and_the_headline_is_the_same(course, dataset):
    old, new = result(RELEASED, dataset), result(course, dataset)
    if dataset in CHANGED:
        new = analyze(course / "data" / dataset, points="all", model="line")
    assert (new.status, new.headline.unit) == (CHANGED.get(dataset, old.status), old.headline.unit)
    for field in ("value", "uncertainty"):
        then = getattr(old.headline, field)
        assert getattr(new.headline, field) == (None if then is None else pytest.approx(then, rel=1e-6))
    assert (course / "results" / ROWS[dataset]["report"] / "report.pdf").exists()


def test_the_summary_keeps_its_rows_and_columns(course):
    rows = summary(course)
    assert list(rows) == list(ROWS)
    for dataset, old in ROWS.items():
        assert list(rows[dataset])[: len(old)] == list(old)
        assert rows[dataset]["status"] == CHANGED.get(dataset, old["status"])
        assert rows[dataset]["unit"] == old["unit"]
    assert checksums(course / "data") == checksums(RELEASED / "data")


def test_the_lists_and_the_import_record_are_read(course):
    assert result(course, "hallway/leeann_7001_data.csv").claim.follows
    assert result(course, "hallway/garcíajosé_7002_data.csv").claim.slip == "axes-swapped"
    index = (course / "results/index.html").read_text()
    assert all(text in index for text in ("Flo Oak", "García, José", ">Late<", ">Attempt 2<"))


def test_the_template_still_applies(course):
    read, unread = (
        (course / "results/reports" / dataset / "report.html").read_text()
        for dataset in ("hallway/leeann_7001_data.csv", "ball/section2/group8.csv")
    )
    assert "Example semester (synthetic data), on screen." in read
    assert "Ours: 1.1918 ± 0.0048 m/s from 10 points." in read and "Ours:" not in unread
    blocks = "masthead result findings claim comment figures method parameters by_hand data advice reading"
    for block in [*blocks.split(), "provenance"]:
        assert f"<!-- our {block} -->" in read + unread


def test_feedback_goes_to_each_latest_attempt(course, tmp_path):
    said = labreport("feedback", "hallway", "--out", tmp_path / "up.zip", "--course", course).stdout
    assert "handed in nothing): Flo Oak." in said
    with zipfile.ZipFile(tmp_path / "up.zip") as upload:
        sent = {canvas_reads(name): upload.read(name) for name in upload.namelist()}
    assert sent.keys() == {("7001", 88211), ("7002", 88212), ("7003", 88290)}
    latest = course / "results/reports/hallway/ashben_7003_attempt2_data.csv/report.pdf"
    assert sent["7003", 88290] == latest.read_bytes()


def test_the_archive_is_whole_and_no_more_is_claimed():
    said = labreport("verify", ARCHIVE).stdout
    assert "Every checksum matches" in said and "its pages were not compared" in said
    assert "Today's methods change" in said and "Identical" not in said
    assert (
        "env/bin/pip install -r software/requirements.txt software/labreport-0.1.0-py3-none-any.whl" in said
    )


@thorough
def test_a_changed_result_is_listed_and_a_swapped_report_is_not_passed(tmp_path):
    bag = Bag(zipfile.ZipFile(ARCHIVE))
    files = {name: bag.read(name) for name in bag.checksums}
    first, second = (name for name in files if name.endswith("report.pdf"))
    files[first] = files[second]
    name = second.replace("report.pdf", "result.json")
    then = msgspec.json.decode(files[name])
    then["headline"]["value"] = 2.5
    write_bag(tmp_path / "a.zip", files | {name: msgspec.json.encode(then)})
    verdict = verify_archive(tmp_path / "a.zip")
    assert verdict.different == [first.removeprefix("course/")] and not verdict.passed
    assert any(line.startswith("moodle/Ann-Lee_16_data.csv: 2.50") for line in verdict.moved)


def test_its_records_are_read_and_a_misread_group_is_mended_by_the_next_import(tmp_path):
    zipfile.ZipFile(ARCHIVE).extractall(tmp_path)
    course = tmp_path / TOP / "data/course"
    assert [(party.name, party.ids) for party in class_list(course, "moodle")] == [("Ann Lee", ("16",))]
    (raw,) = (course / "data/canvas").glob("*.csv")
    import_zip(
        make_zip(tmp_path / "in.zip", {"table_1_7001_88211_data.csv": raw.read_bytes()}), "canvas", course
    )
    assert [(p.ids, p.datasets) for p in class_list(course, "canvas")] == [
        (("7001",), (f"canvas/{raw.name}",))
    ]


def test_marks_in_its_workbook_are_kept(tmp_path):
    path = tmp_path / "summary.xlsx"
    path.write_bytes(Bag(zipfile.ZipFile(ARCHIVE)).read("course/results/summary.xlsx"))
    keep_if_edited(path)
    assert list(tmp_path.iterdir()) == [path]
    openpyxl.load_workbook(path).save(path)
    keep_if_edited(path)
    assert (tmp_path / "summary.edited.xlsx").read_bytes() == path.read_bytes()
