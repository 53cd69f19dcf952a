"""Follows each page of the manual from top to bottom, as a reader would. All data are synthetic.

A page starts in a folder of its own, which holds what `props` lists. A `csv`, `yaml` or `jinja` block is
saved under the name on its fence, and used. `python` and `sh` are run. `pycon` and `console` are run and
their output compared, where `...` stands for any text. Any other block or command fails, unless NOT_RUN
gives a reason.
"""

import doctest
import gc
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import labreport
import pytest
from courses import command, roll, write
from downloads import canvas_entry, make_zip
from labreport import cli, ingest, interpret
from labreport.checks.case import CHECKS
from labreport.course import DATA, LISTS
from labreport.grading.lms.importing import import_zip
from labreport.pipeline.keys import CourseKeys
from labreport.report.folder import report_files
from labreport.settings import Settings
from manual import PAGES, ROOT, blocks, prose, saved_as, spans
from msgspec.structs import replace
from snakemake.cli import get_argument_parser

NOT_RUN = {
    r"^(sudo apt|brew|conda|pip) ": "it installs software",
    r"^source \.venv/bin/activate$": "the tests run in that environment already",
    r"^make ": "it builds an environment, or runs these tests",
    r" --workflow-profile slurm": "it needs a cluster: see tests/workflow/test_slurm.py",
    r"^python benchmarks/(speed|desk|curves)\.py(?! models)": "it is timed, or needs ../shared",
    r"^raw file ─": "it is a diagram",
}
COURSE = "phy161"
GRADEBOOK = 'Student,ID,Section,Ball (1)\nPoints Possible,,,10\n"Ash, Ada",7006,1,\n"Elm, Ada",7007,1,\n'
SNAKEFILE = re.compile(r"^(module|rule|use rule) ", re.MULTILINE)
SIMULATED = re.compile(r"(--count|--datasets) \d+")


def props(folder, page):
    """The example semester, a grader's downloads and, unless the page makes it, a course of one file."""
    shutil.copytree(ROOT / DATA, folder / DATA)
    write(folder, {"grades.csv": GRADEBOOK, "templates/logo.png": (ROOT / "docs/report.png").read_bytes()})
    make_zip(folder / "submissions.zip", {canvas_entry(6, 100, "data.csv"): roll(1)})
    if f"labreport init {COURSE}" not in page:
        write(folder / COURSE, {"data/ball/ann.csv": roll(1)})


def excused(text):
    return any(re.search(pattern, text) for pattern in NOT_RUN)


def parse(words):
    """As much as can be known of a command without running it."""
    match words:
        case ["labreport", *rest]:
            arguments = cli.build_parser().parse_args(rest)
            get_argument_parser().parse_args(getattr(arguments, "rest", []))
        case ["snakemake", *rest]:
            get_argument_parser().parse_args(rest)
        case ["make", target]:
            assert f"\n{target}:" in (ROOT / "Makefile").read_text()
        case ["conda", "env", "create", "-f", name] | ["python", name, *_]:
            assert (ROOT / name).is_file()
        case ["conda", "activate", name]:
            assert f"name: {name}\n" in (ROOT / "environment.yml").read_text()
        case ["pip", "install", *rest]:
            extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
            assert set(re.findall(r"\[(\w+)\]", " ".join(rest))) <= set(extras)


def row_names(text):
    return [line.split("|")[1].strip() for line in text.splitlines() if line.startswith("| ")]


def visit_desk(rest):
    quiet = os.environ | {"BROWSER": "true"}
    with subprocess.Popen(command(*rest), stdout=subprocess.PIPE, text=True, env=quiet) as desk:
        try:
            address = re.search(r"http://127\.0\.0\.1:\S+", desk.stdout.readline())[0]
            with build_opener(ProxyHandler({})).open(address, timeout=60) as answer:
                assert "Submissions" in answer.read().decode()
        finally:
            desk.terminate()


def snakemake(*rest, snakefile=ROOT / "Snakefile"):
    """On the small course, which stands in for a clone."""
    flags = ["--snakefile", snakefile, "--workflow-profile", ROOT / "profiles/default"]
    subprocess.run([sys.executable, "-m", "snakemake", *flags, *rest], cwd=COURSE, check=True)


class Reader:
    def __init__(self, page, capfd, monkeypatch):
        self.page, self.capfd, self.monkeypatch = page, capfd, monkeypatch
        self.saved = {}

    def follow(self):
        for block in blocks(self.page):
            try:
                self.take(block)
            except BaseException as error:
                error.add_note(f"In the block at line {block.line}:\n{block.text}")
                raise
        self.use_course()

    def take(self, block):
        match block.language:
            case "sh":
                for line in block.text.replace("\\\n", "").splitlines():
                    self.type(line)
            case "console":
                assert block.text.startswith("$ ")
                for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.text, re.MULTILINE):
                    self.compare(shown, self.type(line))
            case "pycon":
                session = doctest.DocTestParser().get_doctest(block.text, {}, "manual", None, block.line)
                outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session)
                assert outcome.attempted and not outcome.failed
            case "python" if SNAKEFILE.search(block.text):
                own = write(COURSE, {"Snakefile": block.text.replace("path/to/labreport", str(ROOT))})
                snakemake("results/summary.csv", snakefile=own.absolute() / "Snakefile")
                assert "1 file: 1 ok" in "".join(self.capfd.readouterr())
            case "python":
                exec(block.text, {})
                labreport.analyze(f"{COURSE}/data/ball/ann.csv")  # which calls any check that it added
            case "yaml":
                self.save(block.name or "config.yaml", block.text)
            case "jinja":
                self.save(block.name or "templates/report.html", block.text)
            case "csv":
                self.save(name := block.name or f"{block.line}.csv", block.text)
                assert name in LISTS or labreport.analyze(name).status != "unreadable"
            case _:
                assert excused(block.text), "nothing runs this block"

    def type(self, line):
        """Returns what the line prints."""
        self.capfd.readouterr()
        for typed in shlex.join(shlex.split(line, comments=True)).split(" '&&' "):
            parse(words := shlex.split(typed))
            if words and not excused(typed):
                self.run(words)
                assert "--out" not in words or Path(words[words.index("--out") + 1]).exists()
        return "".join(reversed(self.capfd.readouterr()))

    def run(self, words):
        match words:
            case ["cd", folder]:
                self.monkeypatch.chdir(folder)
            case ["labreport", "desk", *_]:
                visit_desk(words[1:])
            case ["labreport", "run", *_]:
                subprocess.run(command(*words[1:]), check=True)
            case ["labreport", *rest]:
                arguments = cli.build_parser().parse_args(rest)
                assert arguments.action(arguments) == 0
            case ["snakemake", *rest]:
                snakemake(*rest)
            case ["python", script, *rest] if SIMULATED.search(flags := " ".join(rest)):
                # One file a row cannot repeat the figures, but shows that the page has the script's rows.
                self.monkeypatch.setattr(sys, "argv", [script, *SIMULATED.sub(r"\1 1", flags).split()])
                runpy.run_path(str(ROOT / script), run_name="__main__")
                printed = row_names(self.capfd.readouterr().out)
                assert printed and "\n".join(printed) in "\n".join(row_names(self.page))
            case _:
                raise AssertionError(f"nothing runs {shlex.join(words)}")

    def compare(self, shown, printed):
        same = doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)
        assert same, f"it really prints:\n{printed}"

    def save(self, name, text):
        if name in self.saved:
            self.use_course()
        self.saved[name] = text
        write(".", {name: text})

    def use_course(self):
        """Each saved setting, answer and decision acts on a file, and each template shows its words."""
        if not self.saved:
            return
        keys = CourseKeys(Path())
        assert not (keys.unused_patterns or keys.unused_answers or keys.unused_decisions or keys.lapsed)
        analyses = [
            interpret.analyze(ingest.read(Path(DATA, name), settings, name), settings)
            for folder, name in keys.datasets.items()
            if replace(settings := keys.settings[folder], experiments={}) != Settings()
        ]
        for analysis in analyses:
            assert analysis.headline.value is not None
            assert not any(finding.for_grader for finding in analysis.findings)
        for name, text in self.saved.items():
            assert analyses or name.endswith(".csv"), f"{name} acts on no file"
            if name.startswith("templates/"):
                html = report_files(analyses[0], keys.look)["html"].decode()
                assert all(words.strip() in html for words in re.split(r"{%.*?%}|{{.*?}}", text))


@pytest.fixture
def follow(tmp_path, capfd, monkeypatch):
    def follower(page):
        props(tmp_path, page)
        monkeypatch.chdir(tmp_path)
        Reader(page, capfd, monkeypatch).follow()

    checks = CHECKS.copy()
    yield follower
    CHECKS[:] = checks
    gc.enable()  # `labreport fit` turns it off


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if blocks(page)])
def test_the_examples_work(follow, name):
    follow(PAGES[name])


@pytest.mark.parametrize(
    ("language", "text", "complaint"),
    [
        ("toml", "a = 1", "nothing runs"),
        ("", "labreport run phy161", "nothing runs"),
        ("sh", "ls", "nothing runs"),
        ("sh", "make everything", "everything"),
        ("console", "$ labreport fit data/curves/decay.csv\ndecay.csv: unreadable\n...", "really prints"),
        ("pycon", ">>> 1 + 1\n3", "failed"),
        ("csv", "no table", "unreadable"),
        ("yaml", "datasets: {nowhere: {unit: cm/s}}", "nowhere"),
        ("yaml", "datasets: {ball/section1/group1.csv: {unit: kg}}", "any"),
    ],
)
def test_a_wrong_example_fails(follow, language, text, complaint):
    with pytest.raises(AssertionError, match=complaint):
        follow(f"```{language}\n{text}\n```\n")


def test_no_example_hides_outside_a_fence():
    assert [name for name, page in PAGES.items() if re.search(r"```|~~~|\n\n    ", prose(page))] == []


def test_the_layouts_read_as_their_page_says(tmp_path):
    examples = [block.text for block in blocks(PAGES["docs/files.md"])]
    datasets = [ingest.read(write(tmp_path, {"a": text}) / "a", Settings(), "a.csv") for text in examples]
    assert [(d.experiment, d.y.unit, len(d.series), tuple(f.code for f in d.findings)) for d in datasets] == [
        ("station-timing", "m", 2, ()),
        ("cortisol", "nmol/l", 2, ()),
        ("station-timing", "m", 2, ()),
        ("cortisol", "nmol/l", 2, ("sample-index",)),
        ("station-timing", "m", 2, ()),
        ("station-timing", "cm", 1, ()),
        ("motion-track", "m", 2, ()),
    ]


def test_downloads_get_the_names_in_their_table(tmp_path):
    rows = re.findall(r"^\| [^|`]+ \| `(.+\.csv)` \| `(.+\.csv)` \|$", PAGES["docs/lms.md"], re.MULTILINE)
    assert len(rows) == 6
    for place, (entry, stored) in enumerate(rows):
        course = write(tmp_path / str(place), {"data/.keep": ""})
        receipt = {"Lab 1_alee_attempt_2026-10-02-09-15-00.txt": "Name: Ann Lee (alee)\n"}
        entries = {entry: roll(1)} | (receipt if "_attempt_" in entry else {})
        import_zip(make_zip(course / "download.zip", entries), "ball", course, None)
        assert (course / "data/ball" / stored).is_file()


@pytest.mark.parametrize(
    ("meaning", "status"),
    [("No point", "ok"), ("Below the detection", "check"), ("Not a number", "check")],
)
def test_cells_without_a_number_read_as_their_table_says(tmp_path, meaning, status):
    [row] = re.findall(rf"^\|(.*)\| {meaning}", PAGES["docs/files.md"], re.MULTILINE)
    for cell in spans(row):
        text = re.sub(r"[\d.]+,3\n", f"{cell},3\n", roll(1))
        result = labreport.analyze(write(tmp_path, {"a.csv": text}) / "a.csv")
        assert (result.n, result.status) == (9, status)


def test_the_readmes_picture_is_of_its_file(tmp_path):
    result = labreport.analyze(write(tmp_path, {"roll.csv": saved_as("roll.csv", "README.md")}) / "roll.csv")
    assert re.search(r"gives (v = .*? m/s)", PAGES["README.md"])[1] in repr(result)
    assert [finding.cells for finding in result.findings if finding.matters] == [("cell B5",)]
    assert result.claim.follows
