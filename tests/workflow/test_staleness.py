"""After any changes, results/ holds the bytes of a clean build."""

import os
import random
import shutil

import pytest
from courses import ROOT, THOROUGH, checksums, meddling, roll, rolls, run, write


class World:
    """A course, and a copy of labreport that can be edited."""

    def __init__(self, home, rng):
        self.home, self.rng = home, rng
        self.course = write(home / "course", rolls(3))
        self.code = home / "code"
        for name in ("workflow", "templates", "profiles"):
            shutil.copytree(ROOT / name, self.code / name)
        shutil.copy(ROOT / "Snakefile", self.code)
        self.env = {"PYTHONPATH": str(self.code / "workflow")}

    def number(self):
        return self.rng.randrange(100, 1000)

    def any_of(self, folder):
        return self.rng.choice(sorted(path for path in (self.course / folder).rglob("*") if path.is_file()))

    def replace_with_old_time(self):
        path = self.any_of("data")
        before = path.stat()
        path.write_text(roll(self.number()))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert path.stat().st_size == before.st_size

    def remove(self):
        self.any_of("data").unlink()
        write(self.course, {f"data/new/{self.number()}.csv": roll(self.number())})

    def rename(self):
        path = self.any_of("data")
        path.rename(path.with_name(f"{{{self.number()}}}.csv"))

    def edit_config(self):
        config = f"course: Lab {self.number()}\ndatasets: {{'ball/*': {{confidence: 0.{self.number()}}}}}"
        write(self.course, {"config.yaml": config})

    def edit_template(self):
        block = f"{{% block notes %}}{self.number()}{{% endblock %}}"
        write(self.course, {"templates/report.html": '{% extends "labreport/report.html" %}' + block})

    def edit_code(self):
        with open(self.code / "workflow/labreport/figures/svg.py", "a") as file:
            file.write(f'ACCENT = "#1f5{self.number()}"\n')

    def upgrade_library(self):
        metadata = f"Metadata-Version: 2.1\nName: scipy\nVersion: 99.{self.number()}\n"
        write(self.code, {"workflow/scipy-99.dist-info/METADATA": metadata})

    def delete_output(self):
        self.any_of("results").unlink()

    def delete_records(self):
        shutil.rmtree(self.course / ".snakemake", ignore_errors=True)

    def move(self):
        self.course = self.course.rename(self.home / f"moved{self.number()}")

    def copy(self):
        target = self.home / f"copy{self.number()}"
        self.course = shutil.copytree(self.course, target, copy_function=shutil.copyfile)

    def build_part(self):
        run(self.course, "results/summary.csv", env=self.env)

    def touch(self):
        self.edit_config()
        run(self.course, "--touch", "results/summary.csv", env=self.env)

    def cut_output(self):
        self.any_of("results").write_bytes(b"")

    def edit_during_a_run(self):
        """The run plans for one content and reads another, and the edit is then undone."""
        path = self.any_of("data")
        planned = roll(self.number())
        path.write_text(planned)
        meddle = f"open({str(path)!r}, 'w').write({roll(self.number())!r})"
        done = run(
            self.course, "results/summary.csv", env=meddling(self.home, meddle, self.env["PYTHONPATH"])
        )
        assert "changed during the run" in done.stderr
        path.write_text(planned)

    def clean_build(self):
        """Elsewhere, on one core, in another time zone and locale."""
        target = self.home / f"clean{self.number()}"
        shutil.copytree(self.course, target, ignore=shutil.ignore_patterns("results", ".snakemake"))
        other = {"TZ": "Asia/Kathmandu", "LC_ALL": "C", "SOURCE_DATE_EPOCH": str(self.number() * 10**6)}
        run(target, "--cores", 1, env=self.env | other)
        return checksums(target / "results")


CHANGES = [
    "replace_with_old_time", "remove", "rename", "edit_config", "edit_template", "edit_code",
    "upgrade_library", "delete_output", "delete_records", "move", "copy", "build_part",
    "touch", "cut_output", "edit_during_a_run",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(6 if THOROUGH else 1))
def test_random_changes(tmp_path, seed):
    rng = random.Random(seed)
    world = World(tmp_path, rng)
    run(world.course, env=world.env)
    waiting = rng.sample(CHANGES, len(CHANGES))
    while waiting:
        size = rng.randint(1, 3) if THOROUGH else 4
        changes, waiting = waiting[:size], waiting[size:]
        for change in changes:
            getattr(world, change)()
        run(world.course, env=world.env)
        assert checksums(world.course / "results") == world.clean_build(), changes


def test_new_content_with_an_old_time_after_the_records_are_lost(tmp_path):
    course = write(tmp_path, {"data/a.csv": roll(1)})
    run(course, "results/summary.csv")
    before = (course / "results/summary.csv").read_text()
    shutil.rmtree(course / ".snakemake")
    write(course, {"data/a.csv": roll(2)})
    os.utime(course / "data/a.csv", (0, 0))
    run(course, "results/summary.csv")
    assert (course / "results/summary.csv").read_text() != before


def test_a_removed_file_takes_its_report_and_nothing_of_the_users(tmp_path):
    course = write(tmp_path, {"data/ball/a.csv": roll(1), "data/gone/b.csv": roll(2)})
    run(course, "results/labs/gone.pdf", "results/summary.csv")
    reports = course / "results/reports"
    shutil.copytree(reports / "gone/b.csv", reports / "kept copy")
    write(reports, {"gone/b.csv/marks.txt": "7/10", "mine/report.pdf": "mine"})
    shutil.rmtree(course / "data/gone")
    run(course, "results/summary.csv")
    assert os.listdir(reports / "gone/b.csv") == ["marks.txt"]
    assert (reports / "kept copy/report.pdf").exists() and (reports / "mine/report.pdf").exists()
    assert not (course / "results/labs").exists()
