"""A round of grading in a real browser, with the real command. All data are synthetic."""

import csv
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from zipfile import ZipFile

import numpy as np
import pytest
from courses import ROOT, checksums, command, labreport, roll, thorough, write
from downloads import NAMES, PHOTO, canvas_entry, canvas_reads, make_zip
from labreport.decisions import Decision, read_decision, store
from labreport.pipeline.fingerprint import of_file

AXE = ROOT / "node_modules/axe-core/axe.min.js"
TIMES = [1.01, 1.63, 2.32, 2.95, 3.66, 4.29, 4.99, 5.62, 6.33, 6.96]
LATE = [*TIMES[:4], 4.6, *TIMES[5:]]
BENCH = "room,tick,cone\n" + "".join(f"{20 + x % 3},{1000 * t:.0f},{x}\n" for x, t in enumerate(TIMES, 1))
FILES = {  # Ada Ash, Ada Elm, Ada Fir and Ada Oak; Ben Ash hands in nothing
    6: ("data.csv", "Time (s),Position (m)\n" + "".join(f"{t},{x}\n" for x, t in enumerate(LATE, 1))),
    7: ("bench.csv", BENCH),
    8: ("bench.csv", BENCH + "21,7650,11\n"),
    9: ("photo.jpg", PHOTO),
}
GRADEBOOK = "Student,ID,Section,Ball (1)\nPoints Possible,,,5\n" + "".join(
    f'"{NAMES[n][1]}, {NAMES[n][0]}",{7000 + n},1,{"3" * (n == 10)}\n' for n in range(6, 11)
)
DROP = """([name, bytes]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
}"""


@contextmanager
def desk(course):
    with subprocess.Popen(
        command("desk", course, "--no-browser"), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server, re.search(r"http://127\.0\.0\.1:\d+/\S{30,}", server.stdout.readline())[0]
        finally:
            server.terminate()


class Grader:
    def __init__(self, browser, address):
        self.page, self.trouble = browser.new_page(viewport={"width": 1366, "height": 768}), []
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.trouble.append(error))
        self.page.on(
            "request", lambda r: r.url.startswith(("http://127.0.0.1", "data:")) or self.trouble.append(r)
        )
        self.page.goto(address)

    def read(self, selector):
        self.page.wait_for_function("() => document.body.ariaBusy !== 'true'")
        return self.page.inner_text(selector)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.read("h1")

    def drop(self, box, name, content):
        transfer = self.page.evaluate_handle(DROP, [name, list(content)])
        self.page.dispatch_event(f"#{box}-file", "drop", {"dataTransfer": transfer})
        return self.read("#said")

    def drag(self, first, last):
        self.page.hover(first)
        self.page.mouse.down()
        self.page.hover(last)
        self.page.mouse.up()

    def velocity(self):
        return float(self.read("#headline").split()[2])


def textbook(times, rows):
    return pytest.approx(1 / np.polyfit(rows, np.take(times, rows), 1)[0], abs=0.002)


def test_from_a_dropped_download_to_marks_through_a_kill(browser, tmp_path):
    course = write(tmp_path / "course", {"data/.keep": ""})
    entries = {canvas_entry(n, 100 + n, name): content for n, (name, content) in FILES.items()}
    with desk(course) as (server, address):
        grader = Grader(browser, address)
        page = grader.page
        page.fill("#into", "ball")
        download = make_zip(tmp_path / "submissions.zip", entries)
        assert "4 files from 4 students" in grader.drop("import", download.name, download.read_bytes())
        assert "5 students" in grader.drop("roster", "grades.csv", GRADEBOOK.encode())
        page.fill("#rubric-readable", "5")
        page.click("#marking")
        page.get_by_text("4 of 4 files left").wait_for()
        assert "Ash, Ben" in grader.read("#queue")

        grader.press("n", "s")
        assert grader.velocity() == textbook(LATE, [0, 1, 2, 3, 5, 6, 7, 8, 9])
        grader.press("u")
        assert "Check cell A6" in grader.read("#act")
        page.click("[data-place='0.4']")
        assert "row 6" in grader.read("#decided")
        grader.press("p", *["ArrowRight"] * 7, "]")
        assert grader.velocity() == textbook(LATE, [0, 1, 2, 3, 5, 6, 7])
        grader.press("a")

        assert grader.read("h1") == "Elm, Ada"
        page.select_option("#experiment", "station-timing")
        grader.read("h1")
        page.click("#x-B")
        page.click("#y-C")
        page.fill("#x_unit", "ms")
        grader.press("Enter")
        grader.drag("[data-cell=B1]", "[data-cell=C11]")
        assert "B1:C11" in grader.read("#decided")
        assert 1000 * grader.velocity() == textbook(TIMES, range(10))
        grader.press("w", "a", "c")

        assert grader.read("h1") == "Oak, Ada"
        page.keyboard.type("Type them in: #2 is blurred")
        page.keyboard.press("Tab")
        page.keyboard.type("1.5")
        grader.press("Enter")
        assert grader.read("h1") == "ball: nothing left to do"
        server.kill()

    with desk(course) as (_, address):
        page.goto(address)
        with page.expect_download() as marks:
            assert "4 marks changed" in grader.drop("marks", "grades.csv", GRADEBOOK.encode())
        with open(marks.value.path(), encoding="utf-8-sig") as sheet:
            assert [row[3] for row in csv.reader(sheet)][2:] == ["5", "5", "5", "1.5", "3"]
        with page.expect_download() as feedback:
            page.click("#feedback")
        with ZipFile(feedback.value.path()) as upload:
            assert sorted(map(canvas_reads, upload.namelist())) == [(str(7000 + n), 100 + n) for n in FILES]
        assert grader.read("#state") == "PDFs are up to date"
    assert grader.trouble == []
    assert (
        read_decision(course, "ball/oakada_7009_photo.jpg").keys["comment"] == "Type them in: #2 is blurred"
    )

    clean = shutil.copytree(
        course, tmp_path / "clean", ignore=shutil.ignore_patterns("results", ".snakemake")
    )
    flags = [
        "--snakefile",
        ROOT / "Snakefile",
        "--workflow-profile",
        ROOT / "profiles/default",
        "--cores",
        "2",
    ]
    subprocess.run([sys.executable, "-m", "snakemake", *flags], cwd=clean, check=True, capture_output=True)
    assert checksums(clean / "results") == checksums(course / "results")


@thorough
def test_dragging_two_tabs_and_accessibility(browser, tmp_path):
    course = write(tmp_path, {"data/ball/ann.csv": FILES[6][1]})
    with desk(course) as (server, address):
        one, other = (Grader(browser, f"{address}file/ball/ann.csv") for _ in range(2))
        box = one.page.locator("#axes").bounding_box()
        one.page.mouse.move(box["x"] + 1, box["y"] + 5)
        one.page.mouse.down()
        one.page.mouse.move(box["x"] + 0.45 * box["width"], box["y"] + 5)
        one.page.mouse.up()
        assert one.velocity() == textbook(LATE, range(4))

        other.page.fill("#comment", "mine")
        other.page.click("#accept")
        assert "Not saved" in other.read("#said") and other.page.input_value("#comment") == "mine"
        other.page.click("#accept")
        other.read("h1")
        assert read_decision(course, "ball/ann.csv").keys.keys() == {"range", "comment", "reviewed"}

        for path in ("", "file/ball/ann.csv?view=cells") if AXE.exists() else ():
            one.page.goto(address + path)
            one.page.evaluate(AXE.read_text())
            assert [fault["id"] for fault in one.page.evaluate("axe.run()")["violations"]] == []
        server.terminate()
        server.wait()
        one.press("a")
        assert "Not saved. The desk does not answer" in one.read("#said")


@thorough
def test_an_archive_holds_the_decisions_and_a_run_names_one_that_has_lapsed(tmp_path):
    course = write(tmp_path / "course", {"data/ball/ann.csv": roll(1), "data/ball/ben.csv": roll(2)})
    for name in ("ball/ann.csv", "ball/ben.csv"):
        store(course, name, Decision(of_file(course / "data/ball/ann.csv"), {"mark": 4}).encoded())
    said = labreport("archive", course, "--out", tmp_path / "a.zip").stderr
    assert "decisions/ball/ben.csv.yaml: the file has changed" in said
    assert "course-archive/data/course/decisions/ball/ann.csv.yaml" in ZipFile(tmp_path / "a.zip").namelist()
    labreport("verify", tmp_path / "a.zip")
