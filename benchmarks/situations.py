"""Does the headline answer what the lab asked, where data are not a clean line?

    python benchmarks/situations.py [--datasets 1000] [--seed 1] [--only TEXT]

Every dataset has a known truth, and draws its own sizes: the number of points, the errors, the speeds.
The output is the tables of docs/validation.md.
"""

import argparse
import zlib
from functools import partial
from typing import NamedTuple

import labreport
import numpy as np
import pandas as pd
from scipy import signal, stats


class Lab(NamedTuple):
    table: pd.DataFrame
    truth: float
    settings: tuple = ()


def timings(places, *rolls, title="Time (s)"):
    """One column of times for each roll."""
    names = [title] if len(rolls) == 1 else [f"Trial {i} (s)" for i in range(1, len(rolls) + 1)]
    return pd.DataFrame(
        {"Position (m)": np.round(places, 3), **dict(zip(names, np.round(rolls, 2), strict=True))}
    )


def saliva(minutes, *subjects):
    rows = [
        (f"P{s}", *pair) for s, one in enumerate(subjects) for pair in zip(minutes, one.round(2), strict=True)
    ]
    table = pd.DataFrame(rows, columns=["Subject", "Time (min)", "Cortisol (nmol/l)"])
    return table if len(subjects) > 1 else table.drop(columns="Subject")


def rolled(rng, rolls=(1, 1), own_timers=False, origin=False):
    """5 to 12 stations, a delay of up to 0.4 s, and 0.03 to 0.1 s of error."""
    speed, places = rng.uniform(0.7, 2), np.arange(1.0, rng.integers(6, 14))
    error, delay = rng.uniform(0.03, 0.1), rng.uniform(0, 0.4)
    habits = rng.normal(0, error * rng.uniform(0.5, 1.5) * own_timers, len(places))
    shape = rng.integers(*rolls, endpoint=True), len(places)
    times = delay + places / speed + habits + rng.normal(0, error, shape)
    if origin:
        places, times = np.insert(places, 0, 0), np.insert(times, 0, 0, axis=1)
    return Lab(timings(places, *times), speed)


def lapped(rng, one_watch):
    speed, count = rng.uniform(0.7, 2), rng.integers(6, 13)
    presses = rng.normal(0, rng.uniform(0.03, 0.08), count + 1)
    laps = 1 / speed + (np.diff(presses) if one_watch else presses[1:])
    return Lab(timings(np.arange(1.0, count + 1), laps, title="Lap time (s)"), speed)


def mistyped(rng):
    table, speed, _ = rolled(rng)
    table.iloc[rng.integers(len(table)), 1] *= 10.0 ** rng.choice([-1, 1])
    return Lab(table.round(3), speed)


def accelerated(rng, from_rest):
    """Down a ramp, or losing 30 to 50% of its speed. The truth is the mean between the outer stations."""
    count, length = rng.integers(6, 11), rng.uniform(1, 2) if from_rest else 10
    places = np.arange(1, count + 1) * length / count
    start = 0 if from_rest else rng.uniform(1, 2)
    change = rng.uniform(0.2, 0.6) if from_rest else start**2 * (rng.uniform(0.5, 0.7) ** 2 - 1) / 2 / length
    speeds = np.sqrt(start**2 + 2 * change * places)
    times = (speeds - start) / change + rng.normal(0, rng.uniform(0.03, 0.08), count)
    return Lab(timings(places, times), (speeds[0] + speeds[-1]) / 2)


def tracked(rng, rests=True, rebound=0.0):
    """At 10 to 50 Hz, with 1 to 4 mm of error."""
    speed, moving = rng.uniform(0.2, 0.8), rng.uniform(2, 4)
    start, after = rng.uniform(0.3, 2) * rests, rng.uniform(0.3, 0.5) * moving * rests
    time = np.arange(0, start + moving + after, 1 / rng.choice([10, 20, 50]))
    corners = [start, start + moving, start + moving + after + 1e-9]
    place = np.interp(time, corners, np.array([0, moving, moving - rebound * after]) * speed)
    place += 0.3 + rng.normal(0, rng.uniform(0.001, 0.004), len(time))
    return Lab(pd.DataFrame({"Time (s)": time.round(3), "Position (m)": place.round(4)}), speed)


def stressed(rng, minutes, peaks, gains, subjects=1):
    """A gamma-shaped pulse, assayed to 6 to 12%. The truth is the mean rate of rise to its peak."""
    peak, shape = rng.uniform(*peaks), rng.uniform(1.5, 3)
    pulse = stats.gamma.pdf([*minutes, peak], shape + 1, scale=peak / shape)
    baselines = rng.lognormal(2.3, 0.3, (subjects, 1))
    rises = baselines * rng.uniform(*gains, (subjects, 1))
    levels = baselines + rises * pulse[:-1] / pulse[-1]
    return Lab(
        saliva(minutes, *levels * rng.lognormal(0, rng.uniform(0.06, 0.12), levels.shape)),
        rises.mean() / peak,
    )


def assayed(rng):
    """5 to 8 samples, in two or three wells each, which agree better than the samples do."""
    rate, count, copies = rng.uniform(0.05, 0.2), rng.integers(5, 9), rng.integers(2, 4)
    minutes = np.arange(count) * 20
    samples = 12 + rate * minutes + rng.normal(0, 1, count)
    wells = samples.repeat(copies) + rng.normal(0, rng.uniform(0.2, 0.8), count * copies)
    return Lab(saliva(minutes.repeat(copies), wells), rate)


def spiking(rng):
    angles, preferred = np.arange(0, 360, rng.choice([20, 30])), rng.uniform(100, 260)
    rates = rng.uniform(1, 5) + rng.uniform(25, 80) * np.exp(
        -0.5 * ((angles - preferred) / rng.uniform(30, 45)) ** 2
    )
    table = pd.DataFrame({"Direction": angles, "Spikes": rng.poisson(rates)})
    return Lab(table, preferred, (("model", "gaussian"), ("period", 360)))


def drifting(rng, count, correlation):
    """A steady rise over three hours, with AR(1) errors."""
    minutes, shocks = np.arange(count) * 180 / count, rng.normal(size=count + 50)
    noise = signal.lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], shocks)[50:]
    return Lab(saliva(minutes, 10 + 0.1 * minutes + noise), 0.1)


STRESS_TEST = partial(stressed, minutes=[0, 10, 20, 30, 45, 60, 90], peaks=(18, 35), gains=(0.8, 1.8))
SITUATIONS = {
    "A steady roll": rolled,
    "A typed origin, 3–6 rolls": partial(rolled, rolls=(3, 6), origin=True),
    "A timer at each station, 4–10 rolls": partial(rolled, rolls=(4, 10), own_timers=True),
    "Laps on separate watches": partial(lapped, one_watch=False),
    "Laps on one watch": partial(lapped, one_watch=True),
    "A slipped decimal": mistyped,
    "An incline": partial(accelerated, from_rest=True),
    "A slowing ball": partial(accelerated, from_rest=False),
    "A steady track": partial(tracked, rests=False),
    "A track with rests": tracked,
    "A track with a bounce": partial(tracked, rebound=0.7),
    "A stress test": STRESS_TEST,
    "A stress test, 10 subjects": partial(STRESS_TEST, subjects=10),
    "Awakening": partial(stressed, minutes=[0, 15, 30, 45, 60], peaks=(25, 38), gains=(0.5, 1)),
    "Duplicate wells": assayed,
    "Spike counts": spiking,
}


class Outcome(NamedTuple):
    coverage: float
    ok: float
    wrong_and_ok: float
    reach: float  # the median half-width of the interval, as a share of the truth
    error: float  # what 95% of the headlines miss it by, at most
    close: float  # the share within 10% of it
    mean: float  # the share that is called a mean velocity
    cut: float  # the share that loses a point


def results(name, simulate, datasets, seed):
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    for lab in (simulate(rng) for _ in range(datasets)):
        yield lab, labreport.analyze(lab.table, **dict(lab.settings))


def outcome(name, datasets, seed, simulate=None):
    """An interval that is open or missing counts as a miss."""
    rows = [
        (*np.array([(head := result.headline).value, head.ci_low, head.ci_high], float) / lab.truth - 1,
         result.status == "ok", head.quantity == "mean velocity", any(t.reasons for t in result.traces))
        for lab, result in results(name, simulate or SITUATIONS[name], datasets, seed)
    ]  # fmt: skip
    miss, low, high, ok, mean, cut = np.array(rows, float).T
    held, miss = (low <= 0) & (high >= 0), np.nan_to_num(abs(miss), nan=np.inf)
    shares = np.mean([held, ok, ~held * ok, miss < 0.1, mean, cut], axis=1)
    return Outcome(*shares[:3], np.nanmedian(high - low) / 2, np.quantile(miss, 0.95), *shares[3:])


def widening(count, datasets, seed):
    """On independent errors, the mean width of the interval over that of plain least squares."""
    ratios = []
    for lab, result in results("widening", partial(drifting, count=count, correlation=0), datasets, seed):
        plain = stats.linregress(*lab.table.to_numpy().T).stderr * stats.t.ppf(0.975, count - 2)
        ratios.append((result.headline.ci_high - result.headline.ci_low) / 2 / plain)
    return np.mean(ratios)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--datasets", type=int, default=1000, help="for each row")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="run the rows whose names hold this text")
    options = parser.parse_args()
    size = options.datasets, options.seed
    print('| Situation | Coverage | `ok` | Wrong and `ok` | Half-width | Error | Within 10% | "Mean" | Cut |')
    print("|---" + "|--:" * 8 + "|")
    for name in (name for name in SITUATIONS if options.only in name):
        print("|", " | ".join([name, *(f"{share:.1%}" for share in outcome(name, *size))]), "|", flush=True)
    print(
        "\n| Samples | Independent | Correlation 0.3 | Correlation 0.6 | Width, ours/plain |\n"
        + "|--:" * 5
        + "|"
    )
    for count in (count for count in (6, 10, 14, 20) if options.only in f"{count} samples"):
        labs = [partial(drifting, count=count, correlation=rho) for rho in (0, 0.3, 0.6)]
        shares = " | ".join(f"{outcome('drifting', *size, lab).coverage:.1%}" for lab in labs)
        print(f"| {count} | {shares} | {widening(count, *size):.2f} |", flush=True)


if __name__ == "__main__":
    main()
