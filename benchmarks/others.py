"""What the main table leaves out, at a usual size and at ten times that."""

import math
import random
import re
import subprocess
import time
import zipfile
from urllib.request import ProxyHandler, build_opener

import xlsxwriter
from timing import BIN, Row, run, semester


def labreport(course, *arguments):
    return run([BIN / "labreport", *arguments], course)


def first_page(course):
    """From typing the command to having the page."""
    start, command = time.perf_counter(), [BIN / "labreport", "desk", course, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
        try:
            build_opener(ProxyHandler({})).open(re.search(r"http\S+", desk.stdout.readline())[0]).read()
            return time.perf_counter() - start
        finally:
            desk.terminate()


def graders_round(home, students, seed):
    """From a Canvas download to a verified archive."""
    files = sorted(semester(home, students, seed).glob("data/*/*/*.csv"))
    with zipfile.ZipFile(home / "download.zip", "w") as download:
        for i, path in enumerate(files):
            download.write(path, f"student{i}x_{10_000 + i}_{50_000 + i}_data.csv")
    course = home / "graded"
    labreport(home, "init", course, "--empty")
    times = {"`import`": labreport(course, "import", home / "download.zip", "--into", "lab")}
    (course / "config.yaml").write_text("datasets: {'**': {rubric: {readable: 6, units: 4}}}")
    rows = [f"Student {i},{10_000 + i},1," for i in range(students)]
    (home / "grades.csv").write_text("\n".join(["Student,ID,Section,Lab (1)", "Points Possible,,,10", *rows]))
    labreport(course, "run", ".")
    return times | {
        "The desk's first page": first_page(course),
        "`marks`": labreport(
            course, "marks", "lab", "--sheet", home / "grades.csv", "--out", home / "marks.csv"
        ),
        "`feedback`": labreport(course, "feedback", "lab", "--out", home / "feedback.zip"),
        "The index": labreport(course, "run", ".", "results/index.html", "--force"),
        "The combined PDF": labreport(course, "run", ".", "results/labs/lab.pdf"),
        "`archive`": labreport(course, "archive", ".", "--out", home / "archive.zip"),
        "`archive --public`": labreport(course, "archive", ".", "--public", "--out", home / "public.zip"),
        "`verify`": labreport(course, "verify", home / "archive.zip"),
    }


def workbooks(course, count, rng):
    (course / "data").mkdir(parents=True)
    for i in range(count):
        with xlsxwriter.Workbook(course / "data" / f"{i}.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["Distance (m)", "Trial 1 (s)", "Trial 2 (s)", "Trial 3 (s)"])
            for x in range(1, 11):
                sheet.write_row(x, 0, [x, *(round(rng.gauss(x / 1.5, 0.08), 2) for _ in range(3))])
    return labreport(course, "run", ".")


def curves(course, count, rng):
    (course / "data").mkdir(parents=True)
    (course / "config.yaml").write_text("datasets: {'*': {model: exponential}}")
    for i in range(count):
        rows = [f"{t},{rng.gauss(180 + 520 * math.exp(-t / 95), 12):.1f}" for t in range(0, 300, 10)]
        (course / "data" / f"{i}.csv").write_text("\n".join(["Time (min),Cortisol (nmol/l)", *rows]))
    return labreport(course, "run", ".")


def growth(home, seed):
    """each command of a grader's round, and courses of workbooks and of curves, each run once"""
    usual, tenfold = (graders_round(home / str(count), count, seed) for count in (300, 3000))
    for work in usual:
        yield Row.against(f"{work}: 3,000 datasets against 300", tenfold[work], usual[work])
    rng = random.Random(seed)
    for work, build in (("Three-roll workbooks", workbooks), ("Exponential fits", curves)):
        few, many = (build(home / f"{build.__name__}{count}", count, rng) for count in (60, 600))
        yield Row.against(f"{work}: 600 against 60", many, few)
