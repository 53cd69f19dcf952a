"""Small courses, and the commands that users run on them."""

import csv
import hashlib
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# The long forms of the fault tests, for a release: LABREPORT_THOROUGH=1 make test
THOROUGH = bool(os.environ.get("LABREPORT_THOROUGH"))
thorough = pytest.mark.skipif(not THOROUGH, reason="set LABREPORT_THOROUGH=1")


def roll(seed, velocity=1.5):
    """Ten station timings, always of the same length in bytes."""
    rng = random.Random(seed)
    rows = [f"{0.3 + x / velocity + rng.gauss(0, 0.05):.2f},{x}\n" for x in range(1, 11)]
    return "Time (s),Position (m)\n" + "".join(rows)


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(folder)


def rolls(count):
    return {f"data/ball/group{i}.csv": roll(i) for i in range(count)}


def on_the_path(folder):
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))


def meddling(home, code, path=None):
    """An environment in which each worker runs this code as it starts, that is, after the run was planned."""
    hook = f"""import os, sys
def meddle():
    {code}
if "import serve" in " ".join(sys.orig_argv):
    os.register_at_fork(after_in_child=meddle)
"""
    folder = write(home / "meddling", {"sitecustomize.py": hook})
    return {"PYTHONPATH": f"{folder}{os.pathsep}{path}" if path else on_the_path(folder)}


def command(*arguments):
    return [sys.executable, "-P", "-m", "labreport", *map(str, arguments)]


def labreport(*arguments, env=None, status=0, **options):
    done = subprocess.run(
        command(*arguments),
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=250,
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run(course, *arguments, **options):
    return labreport("run", course, "--cores", 2, *arguments, **options)


def checksums(folder):
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        if path.is_file()
        else ""
        for path in Path(folder).rglob("*")
    }


def summary(course):
    with open(course / "results/summary.csv", encoding="utf-8-sig", newline="") as file:
        return {row["dataset"]: row for row in csv.DictReader(file)}


def rebuilt_by(action, course):
    """The visible files under results/ that an action writes."""

    def times():
        files = [path for path in (course / "results").rglob("[!.]*") if path.is_file()]
        return {path.relative_to(course / "results").as_posix(): path.stat().st_mtime_ns for path in files}

    before = times()
    action()
    return {name for name, time in times().items() if before.get(name) != time}
