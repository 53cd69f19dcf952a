"""How simulated students' answers are judged: python benchmarks/answers.py

Each file is read as a course would read it. The students work with scipy, apart from the code under test.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import labreport
import numpy as np
from labreport.answers.claim import check_claim
from scipy.optimize import curve_fit
from scipy.stats import linregress, sem

G = 9.81
STATIONS = np.arange(1.0, 11)
FAR = 3  # standard errors from every sound value, at which an answer is wrong and a slip matters


class Case(NamedTuple):
    columns: dict[str, np.ndarray]
    label: str
    unit: str
    error: float  # the standard error of the result
    sound: dict[str, float]
    slips: dict[str, float] = {}  # noqa: RUF012
    settings: dict = {}  # noqa: RUF012


def slope(x, y):
    return linregress(x, y).slope


def relative_error(x, y):
    fit = linregress(x, y)
    return abs(fit.stderr / fit.slope)


def timings(rng, speed):
    return np.round(rng.uniform(0, 0.6) + STATIONS / speed + rng.normal(0, 0.06, 10), 2)


def usual_slips(t, x):
    return {
        "axes-swapped": slope(x, t),
        "through-origin": t @ x / (t @ t),
        "end-points": (x[-1] - x[0]) / (t[-1] - t[0]),
        "last-point": x[-1] / t[-1],
        "mean-ratio": np.mean(x / t),
        "mean-of-steps": np.mean(np.diff(x) / np.diff(t)),
        "sums-without-n": (t @ x - t.sum() * x.sum()) / (t @ t - t.sum() ** 2),
        "intercept": linregress(t, x).intercept,
        "sign": -slope(t, x),
        "unit": 100 * slope(t, x),
    }


def roll_ways(t, x):
    return {"x on t": slope(t, x), "1/slope": 1 / slope(x, t), "1/rounded slope": 1 / round(slope(x, t), 2)}


def roll(rng):
    t, x = timings(rng, rng.uniform(0.8, 2.5)), STATIONS
    error = slope(t, x) * relative_error(t, x)
    return Case({"Position (m)": x, "Time (s)": t}, "v", "m/s", error, roll_ways(t, x), usual_slips(t, x))


def rolls_with_slip(rng):
    """One to four rolls, with a slipped decimal that the student may leave out."""
    speed, x = rng.uniform(0.8, 2.5), STATIONS
    times = [timings(rng, speed) for _ in range(rng.integers(1, 5))]
    at = rng.integers(2, 9)
    times[0][at] *= 10
    kept = [(np.delete(times[0], at), np.delete(x, at)), *((t, x) for t in times[1:])]
    each = [roll_ways(*pair) for pair in kept]
    sound = {f"{way}, without it": np.mean([one[way] for one in each]) for way in each[0]}
    sound["pooled, without it"] = slope(*np.concatenate(kept, axis=1))
    sound["x on t, with it"] = np.mean([slope(t, x) for t in times])
    within = speed * np.mean([relative_error(*pair) for pair in kept]) / np.sqrt(len(kept))
    error = max(within, sem([one["x on t"] for one in each]) if each[1:] else 0)
    columns = {"Position (m)": x} | {f"Trial {i} (s)": t for i, t in enumerate(times, 1)}
    return Case(columns, "v", "m/s", error, sound)


def laps(rng):
    lap = np.round(1 / rng.uniform(0.8, 2) + rng.normal(0, 0.05, 10), 2)
    t, x = lap.cumsum(), STATIONS
    sound = roll_ways(t, x) | {"distance over total": x[-1] / t[-1]}
    error = sem(lap) / lap.mean() ** 2
    return Case({"Position (m)": x, "Lap time (s)": lap}, "v", "m/s", error, sound)


def pendulum(rng):
    length = np.array([0.2, 0.35, 0.5, 0.65, 0.8, 1.0])
    period = np.round(rng.normal(2 * np.pi * np.sqrt(length / G), 0.01), 3)
    square, turn = period**2, 4 * np.pi**2
    sound = {
        "T² on L": turn / slope(length, square),
        "L on T²": turn * slope(square, length),
        "T on √L": turn / slope(np.sqrt(length), period) ** 2,
        "rounded slope": turn / round(slope(length, square), 2),
        "rounded T², π = 3.14": 4 * 3.14**2 / slope(length, square.round(2)),
        "through the origin": turn * (length @ length) / (length @ square),
        "mean of rows": np.mean(turn * length / square),
    }
    error = G * relative_error(length, square)
    return Case({"Length (m)": length, "Period (s)": period}, "g", "m/s^2", error, sound)


def pendulum_formula(rng):
    return pendulum(rng)._replace(settings={"model": "2*pi*sqrt(x/g)", "start": {"g": 9.8}})


def spring(rng):
    k, mass = rng.uniform(5, 30), np.arange(1, 9) * 0.05
    force, x = mass * G, np.round(rng.normal(mass * G / k, 0.001), 3)
    sound = {
        "F on x": slope(x, force),
        "1/slope": 1 / slope(force, x),
        "1/rounded slope": 1 / round(slope(force, x), 3),
        "9.8/slope of x on m": 9.8 / slope(mass, x),
        "mean of rows": np.mean(force / x),
    }
    columns = {"Mass (g)": 1000 * mass, "Stretch (cm)": 100 * x}
    return Case(columns, "k", "N/m", k * relative_error(x, force), sound, {"axes-swapped": slope(force, x)})


def fall(rng):
    h = np.arange(1, 9) * 0.25
    t = np.round(rng.normal(np.sqrt(2 * h / G) + 0.005, 0.004), 3)
    sound = {
        "t on √h": 2 / slope(np.sqrt(h), t) ** 2,
        "h on t²": 2 * slope(t**2, h),
        "t² on h": 2 / slope(h, t**2),
        "mean of rows": np.mean(2 * h / t**2),
    }
    error = 2 * G * relative_error(np.sqrt(h), t)
    return Case({"Drop height (m)": h, "Fall time (s)": t}, "g", "m/s^2", error, sound)


def discharge(rng):
    tau, t = rng.uniform(20, 40), np.arange(0.0, 80, 5)
    volts = np.round(rng.normal(5 * np.exp(-t / tau), 0.02), 2)
    best, covariance = curve_fit(lambda t, a, tau, b: a * np.exp(-t / tau) + b, t, volts, (5, tau, 0))
    sound = {
        "curve": best[1],
        "curve, no baseline": curve_fit(lambda t, a, tau: a * np.exp(-t / tau), t, volts, (5, tau))[0][1],
        "ln V on t": -1 / slope(t, np.log(volts)),
    }
    slips = {"other-quantity": best[1] * np.log(2)}
    return Case({"Time (s)": t, "Voltage (V)": volts}, "tau", "s", covariance[1, 1] ** 0.5, sound, slips)


def conditions(rng):
    t = np.arange(0.0, 61, 12)
    levels = [
        [np.round(rng.normal(300 + rng.normal(rate, 0.3) * t, 10)) for _ in range(4)] for rate in (0.5, 3.5)
    ]
    rest, stress = (np.array([slope(t, one) for one in own]) for own in levels)
    columns = {
        "Subject": np.tile(np.repeat(list("ABCD"), len(t)), 2),
        "Condition": np.repeat(["rest", "stress"], 4 * len(t)),
        "Time (min)": np.tile(t, 8),
        "Cortisol (nmol/l)": np.ravel(levels),
    }
    sound = {"rest": rest.mean(), "stress": stress.mean(), "difference": np.mean(stress - rest)}
    error = max(sem(rest), sem(stress), sem(stress - rest))
    slips = {"conditions-mixed": np.mean([rest, stress])}
    return Case(columns, "rate", "nmol/l/min", error, sound, slips)


STUDIES = {
    "One roll": roll,
    "Rolls with a slipped decimal": rolls_with_slip,
    "Lap times": laps,
    "Pendulum": pendulum,
    "Pendulum, as a formula": pendulum_formula,
    "Spring": spring,
    "Free fall": fall,
    "Discharge": discharge,
    "Rest and stress": conditions,
}


def judged(case, value, result):
    """Written to three digits, or to the standard error's first if that is finer."""
    places = max(0, 2 - int(np.floor(np.log10(abs(value)))), -int(np.floor(np.log10(case.error))))
    return check_claim(f"{case.label} = {value:.{places}f} {case.unit}", result.data, result)


def study(name, count, seed):
    """For each sound way, each slip and "wrong": the answers tried, accepted, blamed and rightly named."""
    rng, tally = np.random.default_rng(seed), defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "group1.csv")
        for _ in range(count):
            case = STUDIES[name](rng)
            rows = [case.columns, *zip(*case.columns.values(), strict=True)]
            lines = (",".join(c if isinstance(c, str) else f"{c:.6g}" for c in row) for row in rows)
            path.write_text("\n".join(lines), encoding="utf-8")
            result = labreport.analyze(path, **case.settings)
            values, margin = np.array([*case.sound.values()]), FAR * case.error
            nearest = np.concatenate([values - margin, values + margin])
            wrong = [one for one in nearest if np.abs(one - values).min() > 0.999 * margin]
            answers = [("sound", *pair) for pair in case.sound.items()] + [("wrong", "", rng.choice(wrong))]
            answers += [("slip", *pair) for pair in case.slips.items() if min(abs(pair[1] - values)) > margin]
            for kind, way, value in answers:
                claim = judged(case, value, result)
                outcome = {"accepted": claim.follows, "blamed": bool(claim.slip), "named": claim.slip == way}
                tally[kind, way].update(tried=1, **{key: int(true) for key, true in outcome.items()})
    return tally


def share(tally, kind, outcome):
    """For each way of that kind."""
    return {way: own[outcome] / own["tried"] for (its, way), own in tally.items() if its == kind}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", action="store_true", help="also print the counts for each way and slip")
    arguments = parser.parse_args()
    print(
        "| Data | Sound ways | Accepted | Blamed | Wrong, accepted | Slips named |\n|---|--:|--:|--:|--:|--:|"
    )
    for place, name in enumerate(STUDIES):
        tally = study(name, arguments.count, 100 * arguments.seed + place)
        accepted = share(tally, "sound", "accepted")
        slips = sum((own for (kind, _), own in tally.items() if kind == "slip"), Counter())
        named = f"{slips['named'] / slips['tried']:.1%}" if slips else "–"
        print(
            f"| {name} | {len(accepted)} | {min(accepted.values()):.1%} "
            f"| {max(share(tally, 'sound', 'blamed').values()):.1%} "
            f"| {share(tally, 'wrong', 'accepted')['']:.1%} | {named} |",
            flush=True,
        )
        for key, own in tally.items() if arguments.each else ():
            print("   ", *key, dict(own))
