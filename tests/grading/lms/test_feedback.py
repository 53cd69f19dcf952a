import io
import os
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from classroom import csv_text, timings
from courses import labreport, run, summary, write
from downloads import NAMES, PHOTO, canvas_entry, canvas_reads, make_zip, moodle_entry, moodle_reads
from labreport.errors import UserError
from labreport.grading.lms.feedback import _repeats, write_feedback
from labreport.grading.lms.importing import import_zip
from labreport.grading.pages.bundle import lab_pdf
from labreport.grading.people.record import Submission
from pypdf import PdfReader

LATE, AGAIN, ONLY_PHOTO, WITH_PHOTO, WITH_PDF = 1, 2, 3, 4, 5


def velocity(student):
    return 1 + student / 10


def download(system):
    """Two downloads of thirty students, each with a velocity of their own and most with a data.csv."""
    rng = np.random.default_rng(0)

    def entry(student, number, name):
        if system == "Canvas":
            return canvas_entry(student, 1000 * number + student, name, late=student == LATE)
        return moodle_entry(student, name, ("_/", "/", "_")[student % 3])

    first = {entry(n, 1, "data.csv"): csv_text(timings(rng, velocity(n), 0.005)) for n in range(30)}
    del first[entry(ONLY_PHOTO, 1, "data.csv")]
    first[entry(ONLY_PHOTO, 1, "link to photo.jpg")] = first[entry(WITH_PHOTO, 2, "hall.jpg")] = PHOTO
    first[entry(WITH_PDF, 2, "notes.pdf")] = b"%PDF-1.4\n"
    second = dict(first)
    second[entry(AGAIN, 2, "data.csv")] = second.pop(entry(AGAIN, 1, "data.csv"))
    first[entry(AGAIN, 1, "data.csv")] = csv_text(timings(rng, 9.0))
    return first, second


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Built once by the real commands."""
    course = tmp_path_factory.mktemp("course")
    write(course, {"roster.csv": "name\n" + "\n".join(map(" ".join, NAMES)) + "\nGus Yew\n"})
    for system in ("Canvas", "Moodle"):
        for day, entries in enumerate(download(system), 1):
            archive = make_zip(course / "download.zip", entries, (2027, 2, day, 0, 0, 0))
            labreport("import", archive, "--into", system, "--course", course)
    others = {"anon_aB3xZ_77_a.csv": csv_text(timings(np.random.default_rng(1))), "anon_Qq9_text.html": "<p>"}
    import_zip(make_zip(course / "download.zip", others), "other", course)
    write(course, {"data/other/stray.csv": "", "data/plain/s1/a.csv": ""})
    run(course)
    return course


def upload(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("system", ["Canvas", "Moodle"])
def test_each_student_gets_their_own_report_and_nobody_elses(course, tmp_path, system):
    said = labreport("feedback", system, "--out", tmp_path / "up.zip", "--course", course).stdout
    assert "30 reports for 30 students" in said
    assert "handed in nothing): Gus Yew." in said
    assert ("change the end of its name to .pdf" in said) == (system == "Canvas")
    rows = {name: row for name, row in summary(course).items() if name.startswith(system)}
    handed_in = {canvas_reads(name.replace("link", "")): name for name in download("Canvas")[1]}
    reached = []
    for name, content in upload(tmp_path / "up.zip").items():
        student = int(canvas_reads(name)[0] if system == "Canvas" else moodle_reads(name)) - 7000
        reached.append(student)
        assert name.endswith(".pdf")
        if system == "Canvas":
            # Canvas takes only an attachment of the latest attempt, and shows the upload under its name.
            assert handed_in[canvas_reads(name)].endswith(".pdf") == (student == WITH_PDF)
        own = [row for dataset, row in rows.items() if f"_{7000 + student}_" in dataset]
        assert sum(row["status"] == "attachment" for row in own) == (student in (WITH_PHOTO, WITH_PDF))
        own = [row for row in own if row["status"] != "attachment"]
        assert (own[0]["status"] == "unreadable") == (student == ONLY_PHOTO)
        if len(own) == 1:
            assert content == (course / "results" / own[0]["report"] / "report.pdf").read_bytes()
        pages = PdfReader(io.BytesIO(content)).pages[: 1 if len(own) == 1 else None]
        text = "".join("".join(page.extract_text().split()) for page in pages)
        assert [n for n in range(30) if f"_{7000 + n}_" in text] == [student]
        values = [float(row["value"]) for row in own if row["value"]]
        assert values == pytest.approx([] if student == ONLY_PHOTO else [velocity(student)], abs=0.04)
    assert sorted(reached) == list(range(30))


def test_a_merged_pdf_keeps_its_data_and_stays_archival(course, tmp_path):
    folders = sorted((course / "results/reports/Moodle").glob("*_700[78]_*"))
    (tmp_path / "both.pdf").write_bytes(lab_pdf({folder.name: folder / "report.pdf" for folder in folders}))
    pdf = PdfReader(tmp_path / "both.pdf")
    assert dict(pdf.attachments) == {f"{f.name}.data.csv": [(f / "data.csv").read_bytes()] for f in folders}
    assert len(pdf.root_object["/AF"]) == 2 and "/OutputIntents" in pdf.root_object and "/ID" in pdf.trailer
    assert b"pdfaid:part" in pdf.root_object["/Metadata"].get_data()
    if shutil.which("verapdf"):
        said = subprocess.check_output(["verapdf", "--format", "text", tmp_path / "both.pdf"], text=True)
        assert said.startswith("PASS") and "3b" in said


def test_who_gets_nothing_is_said(course, tmp_path):
    said = write_feedback("other", tmp_path / "up.zip", course)
    assert [canvas_reads(name) for name in upload(tmp_path / "up.zip")] == [("aB3xZ", 77)]
    assert "text or link entry): anonymous Qq9." in said
    assert "whose file this is): other/stray.csv." in said


def test_only_the_same_upload_is_a_repeat():
    sent = {
        f"lab/{path}": Submission(
            system="Canvas", student="leeann", id="7", attachment=5, original=name, path=path
        )
        for path, name in (("a.jpg", "a.jpg"), ("b.csv", "b.csv"), ("b_2.csv", "b.csv"))
    }
    assert _repeats(sent, sent) == {"lab/b_2.csv"}


def test_a_lab_that_came_from_no_system(course, tmp_path):
    write_feedback("plain", tmp_path / "up.zip", course)
    assert list(upload(tmp_path / "up.zip")) == ["s1/a.csv.pdf"]


@pytest.mark.parametrize(
    "changed", ["data/other/anon_aB3xZ_a.csv", "results/reports/other/anon_aB3xZ_a.csv/report.pdf"]
)
def test_a_stale_or_missing_report_is_not_handed_out(course, tmp_path, changed):
    path = course / changed
    os.replace(path, tmp_path / "kept")
    try:
        if path.suffix == ".csv":
            path.write_text("other numbers")
        with pytest.raises(UserError, match="missing or out of date for other/anon_aB3xZ_a"):
            write_feedback("other", tmp_path / "up.zip", course)
    finally:
        os.replace(tmp_path / "kept", path)
    assert not (tmp_path / "up.zip").exists()


def test_mistakes_in_the_command(course, tmp_path):
    with pytest.raises(UserError, match="the labs are: Canvas, Moodle, other and plain"):
        write_feedback("bal", tmp_path / "up.zip", course)
    with pytest.raises(UserError, match="among the raw files"):
        write_feedback("plain", course / "data/plain/up.zip", course)
    with pytest.raises(UserError, match="cannot be written"):
        write_feedback("plain", tmp_path / "absent/up.zip", course)


def test_feedback_replaces_only_earlier_feedback(course, tmp_path):
    for path in (make_zip(tmp_path / "download.zip", {"a.csv": "1"}), course / "roster.csv"):
        before = path.read_bytes()
        with pytest.raises(UserError, match="is not earlier feedback"):
            write_feedback("plain", path, course)
        assert path.read_bytes() == before
    write_feedback("other", tmp_path / "up.zip", course)
    write_feedback("plain", tmp_path / "up.zip", course)
    assert list(upload(tmp_path / "up.zip")) == ["s1/a.csv.pdf"]


def test_feedback_is_not_imported_as_a_new_attempt(course, tmp_path):
    write_feedback("other", tmp_path / "up.zip", course)
    before = sorted((course / "data").rglob("*"))
    with pytest.raises(UserError, match="not submissions"):
        import_zip(tmp_path / "up.zip", "other", course)
    assert sorted((course / "data").rglob("*")) == before


def test_a_regrade_that_was_not_run_still_goes_out(tmp_path):
    write(tmp_path, {"data/ball/a #1.csv": csv_text(timings(np.random.default_rng(0)))})
    run(tmp_path)
    write(tmp_path, {"config.yaml": "datasets: {ball: {exclude: [{row: 4, reason: sneezed}]}}"})
    write_feedback("ball", tmp_path / "up.zip", tmp_path)
    (content,) = upload(tmp_path / "up.zip").values()
    assert "sneezed" in "".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
