"""Runs and times commands for the benchmarks of speed."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent
PEERS = Path(__file__).resolve().parents[2] / "shared" / "peers"
ROOT = Path(__file__).resolve().parents[1]
RUN = [BIN / "labreport", "run", ".", "--cores", 2]


class Row(NamedTuple):
    work: str
    ours: str
    other: str
    ratio: str

    @classmethod
    def faster(cls, work, ours, other):
        return cls(work, shown(ours), shown(other), f"{other / ours:.2f}× as fast")

    @classmethod
    def against(cls, work, ours, other, unit="s"):
        return cls(work, shown(ours, unit), shown(other, unit), f"{ours / other:.2f}")


def shown(value, unit="s"):
    if unit != "s":
        return f"{value:,.0f} {unit}"
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def print_rows(rows):
    """A table for each kind of row, under the names of its fields."""
    for kind, same in groupby(rows, type):
        names = [name.replace("_", " ").capitalize() for name in kind._fields]
        print(f"\n| {' | '.join(names)} |\n|---|{'--:|' * (len(names) - 1)}")
        for row in same:
            print(f"| {' | '.join(row)} |", flush=True)


def run(command, folder, env=None):
    """The wall time of a command that must succeed."""
    start = time.perf_counter()
    done = subprocess.run([*map(str, command)], cwd=folder, env=os.environ | (env or {}), capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode()[-3000:])
    return time.perf_counter() - start


def median_times(*timers):
    rounds = [[timer() for timer in timers] for _ in range(3)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def semester(home, count, seed):
    run([BIN / "python", PEERS / "make_semester.py", home / "course", count, seed], ".")
    return home / "course"


def clear(course):
    for name in ("results", ".snakemake"):
        shutil.rmtree(course / name, ignore_errors=True)


class Peaks(NamedTuple):
    """Of resident memory, in MB."""

    total: float = 0
    own: float = 0
    child: float = 0


def watched(command, folder):
    """The wall time of a command, and the peaks of its memory."""
    start, peaks = time.perf_counter(), Peaks()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([*map(str, command)], cwd=folder, **quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            own, *children = (
                one.memory_info().rss / 1e6 for one in (process, *process.children(recursive=True))
            )
            peaks = Peaks(*map(max, peaks, (own + sum(children), own, max(children, default=0))))
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, peaks
