"""A course made by an earlier release runs without edits."""

import shutil
import zipfile
from pathlib import Path

import msgspec
import pytest
from courses import checksums, labreport, run, summary
from downloads import canvas_reads
from labreport.result import Result

RELEASED = Path(__file__).parent / "course"
ROWS = summary(RELEASED)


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
    assert (new.status, new.headline.unit) == (old.status, old.headline.unit)
    for field in ("value", "uncertainty"):
        then = getattr(old.headline, field)
        assert getattr(new.headline, field) == (None if then is None else pytest.approx(then, rel=1e-6))
    assert (course / "results" / ROWS[dataset]["report"] / "report.pdf").exists()


def test_the_summary_keeps_its_rows_and_columns(course):
    rows = summary(course)
    assert list(rows) == list(ROWS)
    for dataset, old in ROWS.items():
        assert list(rows[dataset])[: len(old)] == list(old)
        assert (rows[dataset]["status"], rows[dataset]["unit"]) == (old["status"], old["unit"])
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
