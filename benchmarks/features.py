"""One file of each demanding kind, at a usual size and ten times that, through each interface."""

import shutil
import time
from typing import NamedTuple

import numpy as np
import pandas as pd
from timing import BIN, RUN, run, shown, watched

SPHERE = """experiments:
  sphere:
    columns: {d: {names: [diameter], unit: mm}, m: {names: [mass], unit: g}}
    x: pi/6*d^3
    y: m
    result: rho = slope
    unit: g/cm^3
"""


class Interfaces(NamedTuple):
    file: str
    python: str
    command: str
    workflow: str
    memory: str


def spheres(count, rng):
    d = rng.uniform(5, 30, count).round(2)
    mass = 0.00785 * np.pi / 6 * d**3 + rng.normal(0, 0.1, count)
    return pd.DataFrame({"Diameter (mm)": d, "Mass (g)": mass.round(2)}).to_csv(index=False)


def moving(count, rng):
    """At rest, rolling, and at rest again."""
    t = np.linspace(0, 10, count)
    x = 0.3 * np.clip(t - 2, 0, 6) + rng.normal(0, 0.002, count)
    return pd.DataFrame({"Time (s)": t.round(5), "Position (m)": x.round(4)})


def track(count, rng):
    return moving(count, rng).to_csv(index=False)


def runs(count, rng):
    return pd.concat(moving(101, rng).assign(Run=i + 1) for i in range(count)).to_csv(index=False)


def subjects(count, rng):
    minutes = np.array([0, 10, 20, 30, 45, 60, 90])
    curve = 10 + 10 * (minutes / 25 * np.exp(1 - minutes / 25)) ** 2
    rows = [
        (f"S{i}", t, round(level * rng.lognormal(0, 0.1), 2))
        for i in range(count)
        for t, level in zip(minutes, curve, strict=True)
    ]
    return pd.DataFrame(rows, columns=["Subject", "Time (min)", "Cortisol (nmol/l)"]).to_csv(index=False)


def logger_pro(count, rng):
    columns = (
        f"<DataColumn><DataObjectName>{name[:-4]}</DataObjectName><ColumnUnits>{name[-2]}</ColumnUnits>"
        f"<ColumnCells>\n{values.to_csv(index=False, header=False)}</ColumnCells></DataColumn>"
        for name, values in moving(count, rng).items()
    )
    return f"<Document><DataSet><DataSetName>Run 1</DataSetName>{''.join(columns)}</DataSet></Document>"


# Each with its usual size, and its true result if that is known, which shows that the work was done.
KINDS = {
    "A declared experiment, {:,} → {:,} rows": (spheres, 30, "a.csv", 7.85),
    "A track, {:,} → {:,} points": (track, 10_000, "a.csv", 0.3),
    "Tracks, {:,} → {:,} runs": (runs, 20, "a.csv", 0.3),
    "Cortisol, {:,} → {:,} subjects": (subjects, 50, "a.csv", None),
    "A Logger Pro file, {:,} → {:,} points": (logger_pro, 10_000, "a.cmbl", 0.3),
}


def measured(course, name, text, truth):
    import labreport

    shutil.rmtree(course, ignore_errors=True)
    (path := course / "data" / name).parent.mkdir(parents=True)
    path.write_text(text)
    (course / "config.yaml").write_text(SPHERE)
    value = labreport.analyze(path, course=course).headline.value
    assert value is not None and abs(value / (truth or value) - 1) < 0.02
    start = time.perf_counter()
    labreport.analyze(path, course=course)
    python = time.perf_counter() - start
    fit = [BIN / "labreport", "fit", path, "--course", ".", "--out", "report"]
    return (
        shown(python),
        shown(run(fit, course)),
        shown(run(RUN, course)),
        shown(watched(fit, course)[1].own, "MB"),
    )


def features(home, seed):
    """declared experiments, long tracks, many runs or subjects, and native files, each run once"""
    rng = np.random.default_rng(seed)
    for label, (make, size, name, truth) in KINDS.items():
        usual, tenfold = (measured(home / "course", name, make(n, rng), truth) for n in (size, 10 * size))
        yield Interfaces(label.format(size, 10 * size), *map(" → ".join, zip(usual, tenfold, strict=True)))
