import base64
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from courses import ROOT, checksums, labreport, rebuilt_by, roll, rolls, run, summary, write
from labreport.experiments import examples
from pypdf import PdfReader

PAGES = {"summary.csv", "students.csv", "summary.xlsx", "index.html"}


def files_of(dataset, *names):
    return {f"reports/{dataset}/{name}" for name in names}


def snakemake(folder, *arguments):
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", "--cores", "4", *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_plain_snakemake_reports_on_the_example_semester(tmp_path):
    labreport("init", tmp_path)
    for name in ("workflow/rules", "profiles"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    raw = checksums(tmp_path / "data")

    output = snakemake(tmp_path)
    rows = summary(tmp_path)
    assert set(rows) == set(examples.example_files())
    assert {name: row["status"] for name, row in rows.items() if row["status"] != "ok"} == {
        "pendulum/group3.csv": "check",
        "ball/section1/group2.csv": "check",
        "ball/section2/group8.csv": "unreadable",
    }
    assert "17 files: 14 ok, 2 to check, 1 unreadable" in output
    # Snakemake prints the profile's name before it reads the workflow.
    *progress, _ = [line for line in output.splitlines() if "profiles/default" not in line]
    assert all(" steps done " in line for line in progress) and progress[-1].endswith("(100%)")
    for name, row in rows.items():
        folder = tmp_path / "results" / row["report"]
        assert json.loads((folder / "result.json").read_text())["status"] == row["status"]
        pages = len(PdfReader(folder / "report.pdf").pages)
        if name.startswith("ball") and row["series"] != "3":
            assert pages == (1 if row["status"] == "unreadable" else 2), name
    assert checksums(tmp_path / "data") == raw
    assert "Nothing to be done" in snakemake(tmp_path)


def test_targets_make_only_what_they_name(tmp_path):
    course = write(tmp_path, rolls(2))
    plan = run(course, "-n").stdout
    assert plan.startswith("Job stats") and "rule figures" in plan
    assert not (course / "results").exists()

    *progress, outcome = run(course, "results/summary.csv").stderr.splitlines()
    assert progress[-1] == "5 of 5 steps done (100%)" and all(" steps done " in line for line in progress)
    assert outcome.startswith("2 files: 2 ok")
    assert len(summary(course)) == 2
    assert not [path for path in course.rglob("*") if path.suffix in (".pdf", ".svg")]

    made = rebuilt_by(lambda: run(course, "results/reports/ball/group1.csv/report.pdf"), course)
    assert made == files_of("ball/group1.csv", "fit.svg", "diagnostics.svg", "report.pdf", "report.html")


def test_a_change_rebuilds_only_what_it_affects(tmp_path):
    course = write(tmp_path, rolls(2))
    run(course)
    after_fit = ("result.json", "series.csv", "fit.svg", "diagnostics.svg", "report.pdf", "report.html")

    def change(files):
        write(course, files)
        return rebuilt_by(lambda: run(course), course)

    assert change({"data/ball/late.csv": roll(9)}) == PAGES | files_of(
        "ball/late.csv", "data.csv", *after_fit
    )
    config = "datasets: {ball/late.csv: {exclude: [{row: 3}], comment: Tidy work}}"
    assert change({"config.yaml": config}) == PAGES | files_of("ball/late.csv", *after_fit)
    assert "Tidy work" in (course / "results/reports/ball/late.csv/report.html").read_text()
    block = '{% extends "labreport/report.html" %}{% block notes %}<p>Due on Friday</p>{% endblock %}'
    made = change({"templates/report.html": block})
    assert len(made) == 6 and {name.rpartition("/")[2] for name in made} == {"report.pdf", "report.html"}
    assert (
        "Due on Friday"
        in PdfReader(course / "results/reports/ball/late.csv/report.pdf").pages[0].extract_text()
    )


def test_settings_that_do_nothing_are_named_even_when_nothing_is_rebuilt(tmp_path):
    config = "datasets: {ball/group0.csv: {exclude: [{row: 70}]}, ball/a.cvs: {comment: Hello}}"
    course = write(tmp_path, rolls(1) | {"config.yaml": config})
    assert "matches no point for 'ball/group0.csv'" in run(course, "results/summary.csv").stderr
    assert "'ball/a.cvs' matches no file" in run(course, "results/summary.csv").stderr
    for target in ("results/labs/bal.pdf", "results/reports/ball/no.csv/report.pdf"):
        assert "labreport: there" in run(course, target, status=2).stderr.splitlines()[-1]


def test_awkward_names_and_links(tmp_path):
    names = [
        "a b.csv", "a{b}.csv", "a_b_.csv", "{x}/in braces.csv", "it's \"q\".csv", "$HOME.csv", "100%20.csv",
        "#1?.csv", "-rf.csv", "café.csv", "数据.csv", "x" * 196 + ".csv", "Case.csv", "case.csv", "[1]*.csv",
        "=1+1.csv", "two\nlines.csv", "{" * 251 + ".csv", "a" + "_" * 50, "ha" * 20,
    ]  # fmt: skip
    course = write(tmp_path / "course", {})
    write(tmp_path, {f"elsewhere/{name}": roll(i) for i, name in enumerate(names)} | {"secret.csv": roll(99)})
    course.mkdir()
    (course / "data").symlink_to(tmp_path / "elsewhere")
    (course / "data/out.csv").symlink_to(tmp_path / "secret.csv")
    (course / "data/folder").symlink_to(tmp_path)
    (course / "data/in.csv").symlink_to("case.csv")
    os.mkfifo(course / "data/pipe.csv")
    os.utime(course / "data/a b.csv", (4e9, 4e9))  # unzipped with a date in the future

    run(course)
    rows = summary(course)
    refused = {name for name, row in rows.items() if row["findings"] == "link"}
    assert refused == {"out.csv", "folder", "pipe.csv"}
    assert len({row["value"] for row in rows.values() if row["value"]}) == len(names)
    assert rows["in.csv"]["value"] == rows["case.csv"]["value"]
    assert rows["[1]*.csv"]["report"] == "reports/[1]*.csv"
    assert "'=1+1.csv" in rows
    for row in rows.values():
        assert (course / "results" / row["report"] / "report.pdf").is_file()
    assert re.fullmatch("Nothing to be done.*\n", run(course).stderr)

    run(course, "--report", "run.html")
    page = (course / "run.html").read_text()
    for path in ("summary.csv", "students.csv", "reports/a b.csv/report.pdf"):
        assert base64.b64encode((course / "results" / path).read_bytes()).decode() in page
    assert sorted(re.findall(r'"Status": "(\w+)"', page)) == sorted(row["status"] for row in rows.values())


def test_verbose_gives_snakemakes_whole_log(tmp_path):
    said = run(write(tmp_path, rolls(1)), "results/reports/ball/group0.csv/data.csv", "--verbose").stderr
    assert "Building DAG" in said and "Job stats" in said and "rule ingest" in said


def test_the_linter_has_only_the_remark_that_the_manual_answers(tmp_path):
    said = run(write(tmp_path, rolls(1)), "--lint", status=1).stderr
    assert set(re.findall(r"^ +\* (.*):$", said, re.MULTILINE)) == {"No log directive defined"}
    assert "No log directive defined" in (ROOT / "docs/running.md").read_text()


def test_as_a_module_without_the_profile(tmp_path):
    files = {"data/a, b's; $(touch ran) `touch ran`\u00a0.csv": roll(1)}
    course = write(tmp_path / "plain", files)
    run(course, "results/summary.csv")
    module = f'module labs:\n    snakefile: "{ROOT}/Snakefile"\n\nuse rule * from labs as labs_*\n'
    module += "onstart: labs.runner.start(workflow.cores)\nonsuccess: labs.runner.succeed()\n"
    other = write(tmp_path / "module", files | {"Snakefile": module})
    assert "1 file: 1 ok" in snakemake(other, "results/summary.csv")
    assert checksums(other / "results") == checksums(course / "results")
    assert not (other / "ran").exists()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"config.yaml": "datasets: {'**': {modle: line}}"}, "modle"),
        ({"templates/report.html": "{% block %}"}, "templates/report.html, line 1"),
    ],
)
def test_a_mistake_is_one_line_and_a_failure(tmp_path, files, message):
    done = run(write(tmp_path, rolls(1) | files), status=2 if "config.yaml" in files else 1)
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
