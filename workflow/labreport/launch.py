"""Starts the packaged workflow on a course folder."""

import os
import subprocess
import sys
from pathlib import Path

from labreport.course import DATA
from labreport.errors import UserError
from labreport.resources import ROOT, SNAKEFILE


def launch(course: Path, rest: list[str]) -> None:
    """Run Snakemake in the course, and exit. The user's flags come last, so that they override ours."""
    if not (course / DATA).is_dir():
        raise UserError(f"{course} is not a course folder, as it has no {DATA}/: `labreport init` makes one")
    # Not --directory, which the Slurm executor does not pass on to its jobs.
    os.chdir(course)
    from snakemake.cli import main

    profile = ROOT / "profiles" / "default"
    main(["--snakefile", str(SNAKEFILE), "--workflow-profile", str(profile), *rest])


def build(course: Path, quietly: bool = False) -> bool:
    """Bring a course up to date in a process of its own, and say whether that worked."""
    command = [sys.executable, "-P", "-m", "labreport", "run", str(course.absolute())]
    finished = subprocess.run(command, capture_output=quietly, stdin=subprocess.DEVNULL, check=False)
    if quietly:
        lines = finished.stderr.decode(errors="replace").splitlines(keepends=True)
        sys.stderr.writelines(line for line in lines if finished.returncode or line.startswith("labreport:"))
    return finished.returncode == 0
