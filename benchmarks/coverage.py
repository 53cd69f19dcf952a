"""Do the intervals hold, and do the checks fire when they should?

    python benchmarks/coverage.py [--datasets 2000] [--seed 1] [--only TEXT]

Every dataset is simulated with a known truth and goes through `labreport.analyze`. Beside it stands
plain least squares of y on x through all the points, with its Student-t interval. The output is
the tables of docs/validation.md.
"""

import argparse
import zlib
from functools import partial
from typing import NamedTuple

import labreport
import numpy as np
import pandas as pd
from scipy import special


class Sample(NamedTuple):
    table: pd.DataFrame
    truth: float
    planted: tuple[int, ...] = ()  # the points that were spoilt


def errors(rng, n, correlation=0.0):
    """Stationary AR(1) errors of variance 1."""
    values = rng.normal(size=n)
    for i in range(1, n if correlation else 0):
        values[i] = correlation * values[i - 1] + np.sqrt(1 - correlation**2) * values[i]
    return values


def stations(rng, n=10, series=1, differ=0.0, error=0.08, velocity=None, growing=False):
    """Stations 1 m apart, timed to 0.01 s."""
    truth = velocity or rng.uniform(0.8, 2.0)
    position, times = np.arange(1.0, n + 1), []
    for _ in range(series):
        time = 0.3 + position / (truth * (1 + differ * rng.normal()))
        times.append(time + (0.03 * time if growing else error) * errors(rng, n))
    columns = {"Time (s)": np.concatenate(times).round(2), "Position (m)": np.tile(position, series)}
    if series > 1:
        columns["Trial"] = np.repeat(np.arange(1, series + 1), n)
    return Sample(pd.DataFrame(columns), truth)


def cortisol(rng, n=30, series=1, differ=0.0, correlation=0.0, growing=False):
    """A sample every 6 minutes, read to 0.001 µmol/l."""
    truth = rng.uniform(0.1, 0.4)
    time, levels = np.arange(n) / 10, []
    for _ in range(series):
        level = 0.4 + truth * (1 + differ * rng.normal()) * time
        levels.append(level + (0.1 * level if growing else 0.06) * errors(rng, n, correlation))
    columns = {"Time (h)": np.tile(time, series), "Cortisol (umol/l)": np.concatenate(levels).round(3)}
    if series > 1:
        columns["Subject"] = np.repeat([f"S{i + 1}" for i in range(series)], n)
    return Sample(pd.DataFrame(columns), truth)


def slipped(rng, simulate, count=1):
    """So many readings with the decimal point one place off, either way."""
    table, truth, _ = simulate(rng)
    column = "Time (s)" if "Time (s)" in table else "Cortisol (umol/l)"
    rows = rng.choice(len(table), count, replace=False)
    table.loc[rows, column] = (table.loc[rows, column] * rng.choice([0.1, 10], count)).round(4)
    return Sample(table, truth, tuple(sorted(rows.tolist())))


def swapped(rng):
    table, truth, _ = stations(rng)
    row = int(rng.integers(9))
    table.loc[[row, row + 1], "Time (s)"] = table.loc[[row + 1, row], "Time (s)"].to_numpy()
    return Sample(table, truth, (row, row + 1))


def skipped(rng):
    table, truth, _ = stations(rng, 11)
    row = int(rng.integers(2, 9))
    table = table.drop(index=row).assign(**{"Position (m)": np.arange(1.0, 11)})
    return Sample(table, truth, (row,))


def slowing(rng):
    """A ball that slows evenly from 1.45 m/s at the start to 0.81 m/s at the last of ten stations."""
    position = np.arange(1.0, 11)
    acceleration = (0.81**2 - 1.45**2) / (2 * 10)
    time = (np.sqrt(1.45**2 + 2 * acceleration * position) - 1.45) / acceleration
    table = pd.DataFrame({"Time (s)": (time + 0.08 * errors(rng, 10)).round(2), "Position (m)": position})
    return Sample(table, (1.45 + 0.81) / 2)


INTERVALS = {
    **{f"{n} stations, clean": partial(stations, n=n) for n in (5, 10, 100)},
    **{f"{n} cortisol samples, clean": partial(cortisol, n=n) for n in (5, 10, 100)},
    "5 stations, 2.5 m/s, 0.2 s error": partial(stations, n=5, velocity=2.5, error=0.2),
    **{
        f"{k} rolls that differ by {differ:.0%}": partial(stations, series=k, differ=differ)
        for k, differ in ((2, 0), (2, 0.1), (3, 0.03), (5, 0), (5, 0.1))
    },
    **{
        f"{k} subjects that differ by {differ:.0%}": partial(cortisol, series=k, differ=differ)
        for k, differ in ((2, 0.05), (3, 0), (5, 0.1))
    },
    "20 rolls, clean": partial(stations, series=20),
    "20 subjects, clean": partial(cortisol, series=20),
    **{f"50 samples, correlation {rho}": partial(cortisol, n=50, correlation=rho) for rho in (0.3, 0.6)},
    "10 stations, scatter ∝ time": partial(stations, growing=True),
    **{f"{n} samples, scatter ∝ level": partial(cortisol, n=n, growing=True) for n in (30, 100)},
}

FAULTS = {
    "Slipped decimal, 10 stations": (partial(slipped, simulate=stations), "suspect-point"),
    "Slipped decimal, 5 stations": (partial(slipped, simulate=partial(stations, n=5)), "suspect-point"),
    "Slipped decimal, 30 cortisol samples": (partial(slipped, simulate=cortisol), "suspect-point"),
    "Two slipped decimals, 10 stations": (partial(slipped, simulate=stations, count=2), "suspect-point"),
    "Two neighbouring times swapped": (swapped, "suspect-point"),
    "A skipped station": (skipped, "suspect-point"),
    "Ball slowing from 1.45 to 0.81 m/s": (slowing, "curvature"),
}


def least_squares(table):
    """The slope, its standard error and half its 95% interval."""
    x, y = (table.iloc[:, i].to_numpy() - table.iloc[:, i].to_numpy().mean() for i in (0, 1))
    slope = x @ y / (x @ x)
    error = np.sqrt(((y - slope * x) ** 2).sum() / (len(x) - 2) / (x @ x))
    return slope, error, special.stdtrit(len(x) - 2, 0.975) * error


def samples(name, simulate, datasets, seed):
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    for _ in range(datasets):
        sample = simulate(rng)
        yield sample, labreport.analyze(sample.table)


class Intervals(NamedTuple):
    plain_coverage: float
    coverage: float
    plain_bias: float  # of the median, as a share of the truth
    bias: float
    padding: float  # our median standard error over that of least squares
    checked: float  # the share with the status `check`


def intervals(name, datasets, seed):
    rows = []
    for (table, truth, _), result in samples(name, INTERVALS[name], datasets, seed):
        slope, error, reach = least_squares(table)
        head = result.headline
        # An interval that is unbounded holds the truth. One that is missing does not.
        holds = bool(head.uncertainty) and (head.ci_low is None or head.ci_low <= truth <= head.ci_high)
        ours = (head.value or np.inf) / truth - 1, head.uncertainty or 0
        rows.append(
            (abs(slope - truth) <= reach, holds, result.status != "ok", slope / truth - 1, error, *ours)
        )
    plain, holds, checked = np.mean(rows, axis=0)[:3]
    plain_bias, plain_error, bias, error = np.median(rows, axis=0)[3:]
    return Intervals(plain, holds, plain_bias, bias, error / plain_error, checked)


def detection(name, datasets, seed):
    """How often it is found, at the planted points and no others. A bad point must matter."""
    simulate, code = FAULTS[name]
    found = 0
    for sample, result in samples(name, simulate, datasets, seed):
        findings = [f for f in result.findings if f.code == code and (f.matters or not sample.planted)]
        points = tuple(sorted(point for finding in findings for _, point in finding.points))
        found += bool(findings) and points == sample.planted
    return found / datasets


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--datasets", type=int, default=2000, help="for each row")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="run the rows whose names hold this text")
    options = parser.parse_args()
    print("| Data | Coverage, plain | Coverage, ours | Bias, plain | Bias, ours | SE, ours/plain | `check` |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in (name for name in INTERVALS if options.only in name):
        row = intervals(name, options.datasets, options.seed)
        cells = "{:.1%} | {:.1%} | {:+z.1%} | {:+z.1%} | {:.2f} | {:.1%}".format(*row).replace("-", "−")
        print(f"| {name} | {cells} |", flush=True)
    print("\n| Fault | Found, at the right cells |\n|---|--:|")
    for name in (name for name in FAULTS if options.only in name):
        print(f"| {name} | {detection(name, options.datasets, options.seed):.1%} |", flush=True)


if __name__ == "__main__":
    main()
