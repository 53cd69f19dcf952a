"""Starts the packaged workflow on a course folder."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from labreport.course import DATA, STATE
from labreport.errors import UserError
from labreport.pipeline.overrides import last_overrides
from labreport.pipeline.workers import start_early
from labreport.resources import ROOT, SNAKEFILE


def launch(course: Path, rest: list[str]) -> None:
    """Run Snakemake in the course, and exit. The user's flags come last, so that they override ours."""
    if not (course / DATA).is_dir():
        raise UserError(f"{course} is not a course folder, as it has no {DATA}/: `labreport init` makes one")
    # Not --directory, which the Slurm executor does not pass on to its jobs.
    os.chdir(course)
    _find_a_home()
    start_early()
    from snakemake.cli import main

    profile = ROOT / "profiles" / "default"
    main(["--snakefile", str(SNAKEFILE), "--workflow-profile", str(profile), *rest])


def _find_a_home() -> None:
    """Snakemake, matplotlib and fontconfig write under the home folder, which a service account may lack."""
    if not os.access(os.path.expanduser("~"), os.W_OK):
        home = STATE.absolute() / "home"
        home.mkdir(parents=True, exist_ok=True)
        os.environ["HOME"] = str(home)


def run_command(course: Path, targets: Sequence[str] = ()) -> list[str]:
    """The command that runs a course with the last run's flags."""
    command = [sys.executable, "-P", "-m", "labreport", "run", str(course.absolute()), *targets]
    return command + last_overrides(course).flags()


def build(course: Path, targets: Sequence[str] = (), quietly: bool = False) -> bool:
    """Bring a course up to date in a process of its own. Says if that worked."""
    command = run_command(course, targets)
    finished = subprocess.run(command, capture_output=quietly, stdin=subprocess.DEVNULL, check=False)
    if quietly:
        lines = finished.stderr.decode(errors="replace").splitlines(keepends=True)
        sys.stderr.writelines(line for line in lines if finished.returncode or line.startswith("labreport:"))
    return finished.returncode == 0
