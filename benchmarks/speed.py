"""Times labreport beside its peers, and prints the tables in docs/performance.md.

    python benchmarks/speed.py            every row: about 45 minutes on two cores
    python benchmarks/speed.py full       300 datasets beside the fastest peer
    python benchmarks/speed.py --help     the other parts

Each time is the median of three, with the two sides taking turns, on freshly seeded data.
"""

import argparse
import compileall
import ctypes.util
import itertools
import os
import random
import shutil
import statistics
import tempfile
import time
import timeit
from pathlib import Path

import features
import others
from timing import BIN, PEERS, ROOT, RUN, Row, clear, median_times, print_rows, run, semester, watched

POOL_SCRIPT = [BIN / "python", PEERS / "pool_script.py", 2]
TEXTBOOK = [BIN / "snakemake", "-s", PEERS / "per_job" / "Snakefile", "--cores", 2]
SNAKEMAKE = [
    BIN / "snakemake",
    "-s",
    ROOT / "Snakefile",
    "--workflow-profile",
    ROOT / "profiles/default",
    "-c4",
]


def from_nothing(course, command, env=None):
    def timed():
        clear(course)
        return run(command, course, env)

    return timed


def without_subsetter(home):
    """An environment in which HarfBuzz-Subset fails to load: an empty file of its name comes first."""
    (home / "empty").mkdir(exist_ok=True)
    for name in ("libharfbuzz-subset.so.0", "libharfbuzz-subset.so"):
        (home / "empty" / name).touch()
    return {"LD_LIBRARY_PATH": str(home / "empty")}


def full(home, seed):
    """300 datasets from nothing"""
    course = semester(home, 300, seed)
    if not ctypes.util.find_library("harfbuzz-subset"):
        raise SystemExit("install libharfbuzz-subset0 to measure with and without it")
    commands = [RUN, POOL_SCRIPT, SNAKEMAKE, [*RUN, "results/summary.csv"]]
    ours, peer, plain, numbers = median_times(*(from_nothing(course, command) for command in commands))
    yield Row.faster("300 datasets by `labreport run`, against `pool_script.py`", ours, peer)
    yield Row.faster("The same by `snakemake --cores 4`", plain, peer)
    env = without_subsetter(home)
    times = median_times(from_nothing(course, RUN, env), from_nothing(course, POOL_SCRIPT, env))
    yield Row.faster("By `labreport run`, both sides without HarfBuzz-Subset", *times)
    yield Row.against("`results/summary.csv` alone, against our full build", numbers, ours)


def reruns(home, seed):
    """the textbook workflow: from nothing, one file changed, nothing changed"""
    mine, theirs = semester(home / "mine", 300, seed), semester(home / "theirs", 300, seed)
    (ours,), textbook = median_times(from_nothing(mine, RUN)), run(TEXTBOOK, theirs)
    yield Row.faster(
        "Per dataset at 300, against the textbook workflow (run once)", ours / 300, textbook / 300
    )
    yield from quarto(home, mine, ours / 300)
    edits = itertools.count(11)

    def changed(course, command):
        with open(course / "data/ball/section1/group0000.csv", "a") as file:
            file.write(f"{next(edits) / 1.5:.2f},11\n")
        return run(command, course)

    times = median_times(lambda: changed(mine, RUN), lambda: changed(theirs, TEXTBOOK))
    yield Row.against("One file of 300 changed, against the textbook workflow", *times)
    times = median_times(lambda: run(RUN, mine), lambda: run(TEXTBOOK, theirs))
    yield Row.against("Nothing changed, against the textbook workflow", *times)


def quarto(home, course, ours):
    if not shutil.which("quarto"):
        print("Quarto is not on the PATH, so its row is left out.")
        return
    shutil.copy(PEERS / "quarto" / "report.qmd", home)
    command = ["quarto", "render", "report.qmd", "-P", f"dataset:{course}/data/ball/section1/group0001.csv"]
    env = {"PYTHONPATH": str(PEERS), "QUARTO_PYTHON": str(BIN / "python")}
    yield Row.faster("Per dataset, against Quarto", ours, *median_times(lambda: run(command, home, env)))


def large(home, seed):
    """time and peak memory at 3,000 datasets, run once"""
    few, small = watched(RUN, semester(home / "small", 300, seed))
    many, big = watched(RUN, semester(home / "big", 3000, seed))
    yield Row.against("Per dataset at 3,000, against that at 300 (run once)", many / 3000, few / 300)
    yield Row.against("Peak memory of all processes at 3,000, against 1.2 GB", big.total, 1200, "MB")
    yield Row.against("Peak memory of a worker at 3,000, against that at 300", big.child, small.child, "MB")


def single(home, seed):
    """one file through the command line and Python"""
    course = semester(home, 1, seed)
    small = course / "data/ball/section1/group0000.csv"
    rng = random.Random(seed)
    track = [
        f"{i / 1000},{0.5 + 0.0012 * i + rng.gauss(0, 0.01) + 9 * (i == 61_803):.4f}" for i in range(100_000)
    ]
    (home / "sensor.csv").write_text("\n".join(["Time (s),Position (m)", *track]))
    rates = [rng.gauss(0.25, 0.05) for _ in range(200)]
    samples = [
        f"S{s},{i / 10},{rng.gauss(0.4 + rate * i / 10, 0.06):.3f}"
        for s, rate in enumerate(rates)
        for i in range(30)
    ]
    (home / "subjects.csv").write_text("\n".join(["Subject,Time (h),Cortisol (umol/l)", *samples]))

    def fit(path):
        return lambda: run([BIN / "labreport", "fit", path, "--out", home / path.stem], home)

    ten, peer, sensor, subjects = median_times(
        fit(small), from_nothing(course, POOL_SCRIPT), fit(home / "sensor.csv"), fit(home / "subjects.csv")
    )
    yield Row.against("`labreport fit --out`, against `pool_script.py` on one file", ten, peer)
    for name, label, seconds in (("sensor", "100,000 rows", sensor), ("subjects", "200 subjects", subjects)):
        yield Row.against(f"`fit --out` on {label}, against ten points", seconds, ten)
        yield Row.against(
            "Its PDF, against 1 MB", (home / name / "report.pdf").stat().st_size / 1e3, 1000, "kB"
        )
    times = median_times(
        lambda: run([BIN / "labreport", "--help"], home), lambda: run([BIN / "python", "-c", "pass"], home)
    )
    yield Row.against("`labreport --help`, against `python -c pass`", *times)
    yield warm_analyze(small)


def warm_analyze(path):
    import labreport
    import numpy as np
    from scipy import stats

    x, y = np.loadtxt(path, delimiter=",", skiprows=1).T

    def by_hand():
        line = stats.linregress(x, y)
        stats.shapiro(y - line.intercept - line.slope * x)

    def each(call):
        return lambda: statistics.median(timeit.repeat(call, number=1, repeat=200))

    times = median_times(each(lambda: labreport.analyze(path)), each(by_hand))
    return Row.against("`analyze` on ten points, against `linregress` and `shapiro`", *times)


PARTS = {part.__name__: part for part in (full, reruns, large, single, others.growth, features.features)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    listing = "\n".join(f"{name}: {part.__doc__}" for name, part in PARTS.items())
    parser.add_argument("parts", nargs="*", help=listing, default=list(PARTS))
    parser.add_argument("--seed", type=int, default=int(time.time()))
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    compileall.compile_dir(ROOT / "workflow", quiet=1)
    print(f"Seed {arguments.seed}")

    def rows():
        for name in arguments.parts:
            with tempfile.TemporaryDirectory() as home:
                yield from PARTS[name](Path(home), arguments.seed)

    print_rows(rows())


if __name__ == "__main__":
    main()
