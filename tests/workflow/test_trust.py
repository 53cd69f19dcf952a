"""Nothing stale is trusted or sent, nothing that a person wrote is lost, and one file stops no other."""

import io
import os
import shutil
import zipfile

import openpyxl
import pytest
from courses import THOROUGH, checksums, labreport, meddling, roll, rolls, run, summary, thorough, write
from labreport import launch
from labreport.archive.packing import pack
from labreport.archive.verifying import verify_archive
from labreport.errors import UserError
from labreport.grading.lms.feedback import write_feedback
from labreport.pipeline.keys import is_current
from labreport.pipeline.overrides import Overrides
from labreport.pipeline.plan import CoursePlan
from pypdf import PdfReader

DATASET = "ball/group0.csv"
PDF = f"results/reports/{DATASET}/report.pdf"
NOTES = '{% extends "labreport/report.html" %}{% block notes %}{% include "parts/note.html" %}{% endblock %}'


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = write(tmp_path_factory.mktemp("built"), {"course/parts/note.html": "Due on Friday"})
    course = write(home / "course", rolls(1) | {"templates/report.html": NOTES})
    (course / "templates/parts").symlink_to("../parts")
    run(course)
    return course


@pytest.fixture
def course(built, tmp_path):
    return shutil.copytree(built, tmp_path / "course", symlinks=True)


def sent(course):
    write_feedback("ball", course.parent / "up.zip", course)
    with zipfile.ZipFile(course.parent / "up.zip") as upload:
        (name,) = upload.namelist()
        return " ".join(page.extract_text() for page in PdfReader(io.BytesIO(upload.read(name))).pages)


@pytest.mark.parametrize(
    "change",
    [
        {PDF: ""},
        {"parts/note.html": "Due on Monday"},
        {f"data/{DATASET}": roll(5)},
        {"answers.csv": f"dataset,answer\n{DATASET},1.5\n"},
    ],
)
def test_what_is_not_current_is_not_archived(course, change):
    assert is_current(course, DATASET)
    assert not is_current(write(course, change), DATASET)
    with pytest.raises(UserError, match="out of date: ball/group0"):
        pack(course, course / "a.zip")


@thorough
def test_data_that_were_away_for_a_moment(course, tmp_path):
    lab, away = str(course / "data/ball"), str(tmp_path / "away")
    os.utime(course / "data" / DATASET, (4e9, 4e9))  # so that Snakemake does not wait for it to return
    run(
        course,
        "--forcerun",
        "ingest",
        env=meddling(tmp_path, f"import os; os.path.exists({lab!r}) and os.rename({lab!r}, {away!r})"),
    )
    assert summary(course)[DATASET]["status"] == "unreadable"
    os.rename(away, lab)
    assert "m/s" in sent(course) and "Not opened" not in sent(course)


def test_feedback_and_archives_keep_the_last_runs_configfile(course):
    write(course, {"other.yaml": "datasets: {ball: {comment: First thoughts}}"})
    run(course, "results/summary.csv", "--configfile", "other.yaml")
    write(course, {"other.yaml": "datasets: {ball: {comment: Second thoughts}}"})
    assert launch.build(course, quietly=True)
    assert "Second thoughts" in sent(course)
    pack(course, course / "a.zip")
    assert not THOROUGH or verify_archive(course / "a.zip").passed


def test_marks_are_kept_and_a_failed_template_is_not_ok(course):
    book = openpyxl.load_workbook(course / "results/summary.xlsx")
    book.active["T2"] = 9.5
    book.save(course / "results/summary.xlsx")
    write(course, {"parts/note.html": "{{ result.nothing }}"})
    assert "kept as results/summary.edited.xlsx" in run(course, status=1).stderr
    assert openpyxl.load_workbook(course / "results/summary.edited.xlsx").active["T2"].value == 9.5
    row = summary(course)[DATASET]
    assert row["status"] == "check" and "failed" in row["findings"] and row["value"]
    assert "No report could be made" in (course / "results/index.html").read_text()
    write(course, {"parts/note.html": "Mended"})
    run(course)
    assert summary(course)[DATASET]["status"] == "ok"


@thorough
def test_a_failure_in_the_lab_costs_only_its_owners_feedback(course):
    fails = "{{ result.nothing if 'late' in result.dataset }}"
    run(write(course, {"data/ball/late.csv": roll(3), "parts/note.html": fails}), status=1)
    assert "gets nothing yet): ball/late.csv" in write_feedback("ball", course.parent / "up.zip", course)
    assert zipfile.ZipFile(course.parent / "up.zip").namelist() == ["group0.csv.pdf"]


def test_a_report_that_no_page_knows_of_goes_with_its_file(course):
    before = checksums(course / "results")
    write(course, {"data/ball/late.csv": roll(3)})
    run(course, "results/reports/ball/late.csv/data.csv")
    (course / "data/ball/late.csv").unlink()
    run(course)
    assert checksums(course / "results") == before


def test_a_file_that_may_not_be_read_is_not_given_to_snakemake(course, monkeypatch):
    """Snakemake would fail on its checksum. The superuser may read anything, so the refusal is simulated."""
    monkeypatch.chdir(course)
    monkeypatch.setattr(os, "access", lambda path, _: not str(path).endswith(DATASET))
    plan = CoursePlan({}, Overrides(), main_process=True)
    assert plan.raw_input(DATASET) == [] and plan.content(DATASET) == "no access"


def test_a_user_without_a_home_folder(course):
    homeless = {"HOME": str(course / "parts/note.html/home"), "XDG_CACHE_HOME": ""}
    assert "Nothing to be done" in labreport("run", course, env=homeless).stderr
