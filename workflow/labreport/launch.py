"""Starts the packaged workflow on a course folder."""

import gc
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec

from labreport.course import DATA, STATE
from labreport.errors import UserError
from labreport.pipeline.overrides import last_overrides
from labreport.pipeline.workers import loader
from labreport.resources import ROOT, SNAKEFILE


def launch(course: Path, rest: list[str]) -> None:
    """Run Snakemake in the course, and exit. The user's flags come last, so that they override ours."""
    if not (course / DATA).is_dir():
        raise UserError(f"{course} is not a course folder, as it has no {DATA}/: `labreport init` makes one")
    # Not --directory, which the Slurm executor does not pass on to its jobs.
    os.chdir(course)
    _find_a_home()
    loader()
    gc.disable()  # until the plan is loaded: nothing of Snakemake's imports is garbage
    from snakemake.cli import main

    own_profile = any(flag.startswith("--workflow-profile") for flag in rest)
    main(["--snakefile", str(SNAKEFILE), *([] if own_profile else _default_flags()), *rest])


def _default_flags() -> list[str]:
    """The default profile, spelled out: Snakemake announces any profile, and no flag silences that."""
    profile = msgspec.yaml.decode((ROOT / "profiles" / "default" / "config.yaml").read_bytes())
    flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in profile.items()]
    return ["--workflow-profile=none", *flags]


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
