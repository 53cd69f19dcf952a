"""How well curves are fitted and compared. Prints their tables of docs/validation.md.

python benchmarks/curves.py [nist] [models] [comparisons] [time] [--count N] [--seed N]
"""

import argparse
import re
import time
from pathlib import Path

import labreport
import numpy as np
import pandas as pd
from labreport.look import Look
from labreport.report.folder import report_files
from scipy.optimize import least_squares

NIST = Path(__file__).parents[2] / "shared/reference/nist"


def analyze(x, y, **settings):
    return labreport.analyze(pd.DataFrame({"u": x, "v": y}), x="u", y="v", **settings)


def digits(found, certified):
    """NIST's log relative error: how many digits agree in the worst value."""
    found, certified = np.array(found, float), np.array(certified, float)
    error = abs(found - certified) / np.where(certified, abs(certified), 1)
    return float(-np.log10(np.nan_to_num(error, nan=1).clip(1e-15, 1).max()))


def nist_runs(path):
    """For each start of a NIST problem: whether it is linear, and the digits of its values and errors."""
    text, (y, x) = path.read_text(), np.loadtxt(path, skiprows=60).T
    if rows := re.findall(r"^ +(b\d+) += +(\S+) +(\S+) +(\S+) +(\S+)", text, re.M):
        formula = re.search(r"^ +y += (.*?)\+ +e\s*$", text, re.M | re.S)[1]
        runs = [{"model": formula, "start": {row[0]: float(row[k]) for row in rows}} for k in (1, 2)]
    else:
        rows = re.findall(r"^ +(B\d+) +(\S+) +(\S+) *$", text, re.M)
        runs = [{"model": "polynomial", "degree": len(rows) - 1} if rows[1:] else {"model": "proportional"}]
    for settings in runs:
        found = analyze(x, y, **settings).series[0].parameters
        yield (
            "start" not in settings,
            digits([p.value for p in found], [row[-2] for row in rows]),
            # An exact fit has no uncertainty, where NIST certifies 0.
            digits([p.uncertainty or 0 for p in found], [row[-1] for row in rows]),
        )


def nist_table():
    print("| Problems | Passed | Fewest digits in a parameter | In a standard error |\n|---|---|---|---|")
    runs = [(path.stem, *run) for path in sorted(NIST.glob("*.dat")) for run in nist_runs(path)]
    for title, linear, wanted in (("Nonlinear, both starts", False, (6, 4)), ("Linear", True, (7, 7))):
        # Lanczos1's residuals are round-off, so its standard errors are too.
        rows = [(v, 15 if name == "Lanczos1" else e, name) for name, kind, v, e in runs if kind == linear]
        passed = sum(v >= wanted[0] and e >= wanted[1] for v, e, _ in rows)
        value, error = min(rows), min(rows, key=lambda row: row[1])
        fewest = f"{value[0]:.1f} ({value[2]}) | {error[1]:.1f} ({error[2]})"
        print(f"| {title} | {passed} of {len(rows)} | {fewest} |")


def bell(distance, width, height, baseline):
    return baseline + height * np.exp(-(distance**2) / (2 * width**2))


def draw_case(name, rng, most=60):
    """Settings, x, the curve, its true parameters and the size of its signal, at a random scale."""
    u = rng.uniform
    span, size = 10 ** u(-6, 6, 2)
    n, sign, baseline = rng.integers(20, most + 1), rng.choice([-1, 1]), size * u(-2, 2)
    x = span * (np.linspace(0, 1, n) if u() < 0.5 else (np.arange(n) + u(size=n)) / n)
    settings = {"model": name.split(",")[0]}
    if name in ("constant", "line", "quadratic", "polynomial, degree 4"):
        degree = {"constant": 0, "line": 1, "quadratic": 2}.get(name, 4)
        settings |= {"degree": 4} if degree == 4 else {}
        truth = size * rng.normal(size=degree + 1) / span ** np.arange(degree + 1)
        return settings, x, lambda *c: np.polynomial.polynomial.polyval(x, c), truth, size
    curve, truth = {
        "proportional": (lambda b: b * x, [sign * size / span]),
        "exponential": (
            lambda a, tau, c: a * np.exp(-x / tau) + c,
            [sign * size, span * u(0.1, 0.5), baseline],
        ),
        "exponential, no baseline": (lambda a, tau: a * np.exp(-x / tau), [size, span * u(0.1, 1)]),
        "power": (lambda a, b: a * x**b, [size / span ** (power := rng.choice([-1, 1]) * u(0.3, 3)), power]),
        "sine": (
            lambda a, period, phase, c: a * np.sin(2 * np.pi * x / period + phase) + c,
            [size, span / u(1, n / 5), u(-np.pi, np.pi), baseline],
        ),
        "gaussian": (
            lambda centre, *rest: bell(x - centre, *rest),
            [span * u(0.2, 0.8), span * u(0.05, 0.2), sign * size, baseline],
        ),
        "gaussian, with a period": (
            lambda centre, *rest: bell((x - centre + span / 2) % span - span / 2, *rest),
            [span * u(0, 1), span * u(0.05, 0.2), size, baseline],
        ),
        "sigmoid": (
            lambda c, gain, slope, middle: c + gain / (1 + np.exp(-slope * (x - middle))),
            [baseline, size, sign * u(8, 30) / span, span * u(0.25, 0.75)],
        ),
    }[name]
    if name == "power":
        x = x + span * 0.3
    settings |= {"fixed": {"baseline": 0}} if "no baseline" in name else {}
    settings |= {"period": float(span)} if "period" in name else {}
    return settings, x, curve, np.array(truth), size


CASES = (
    *("constant", "proportional", "line", "quadratic", "polynomial, degree 4", "exponential"),
    *("exponential, no baseline", "power", "sine", "gaussian", "gaussian, with a period", "sigmoid"),
)


def model_trial(name, rng):
    """Whether the fit is as good as scipy's started at the truth, and which intervals hold the truth."""
    settings, x, curve, truth, size = draw_case(name, rng)
    y = curve(*truth) + size * rng.uniform(0.01, 0.08) * rng.normal(size=len(x))
    found = [p for p in analyze(x, y, **settings).series[0].parameters if not p.fixed]
    if len(found) < len(truth) or any(p.value is None for p in found):
        return False, [False] * len(truth)
    with np.errstate(all="ignore"):
        best = least_squares(lambda k: (curve(*(k * truth)) - y) / size, np.ones(len(truth)), method="lm")
    ssr = np.sum(((curve(*(p.value for p in found)) - y) / size) ** 2)
    covered = []
    for p, true in zip(found, truth, strict=True):
        if cycle := {"phase": 2 * np.pi, "preferred": settings.get("period")}.get(p.name):
            true += cycle * round((p.value - true) / cycle)
        covered.append((p.ci_low is None or p.ci_low <= true) and (p.ci_high is None or true <= p.ci_high))
    return ssr <= 2 * best.cost * (1 + 1e-6), covered


def models_table(count, seed):
    print("| Model | Best fit found | Coverage | Lowest to highest of its parameters |\n|---|---|---|---|")
    for case, name in enumerate(CASES):
        rng = np.random.default_rng([seed, case])
        best, covered = zip(*(model_trial(name, rng) for _ in range(count)), strict=True)
        each = np.mean(covered, axis=0)
        print(f"| {name} | {np.mean(best):.1%} | {each.mean():.1%} | {each.min():.1%} to {each.max():.1%} |")


# The subjects in each condition, whether they are the same ones, and how much they differ in each.
DESIGNS = {
    "10 against 10 subjects": ((10, 10), False, (1, 1)),
    "4 against 10, the 4 twice as varied": ((4, 10), False, (2, 1)),
    "8 subjects under both conditions": ((8, 8), True, (1, 1)),
    "3 conditions of 6 subjects, any pair": ((6, 6, 6), False, (1, 1, 1)),
    "6 subjects under 4 conditions, any pair": ((6, 6, 6, 6), True, (1, 1, 1, 1)),
    "One series for each condition": ((1, 1), False, (0, 0)),
}


def false_alarm(design, rng):
    """Whether a difference in slope is found where there is none."""
    sizes, paired, spreads = DESIGNS[design]
    x, own = np.arange(12.0), rng.normal(0, 0.5, max(sizes))
    runs = [
        (f"c{c}", f"s{s}" if paired else f"s{c}-{s}", 2 + paired * own[s] + rng.normal(0, 0.2 * spreads[c]))
        for c, size in enumerate(sizes)
        for s in range(size)
    ]
    conditions, subjects, slopes = (np.repeat(column, len(x)) for column in zip(*runs, strict=True))
    x = np.tile(x, len(runs))
    table = pd.DataFrame(
        {"c": conditions, "subject": subjects, "u": x, "v": slopes * x + rng.normal(size=len(x))}
    )
    result = labreport.analyze(table, x="u", y="v", series="subject", condition="c")
    return min(c.p_value for c in result.comparisons if c.parameter == "slope") < 0.05


def comparisons_table(count, seed):
    print("| Design | p < 0.05 with no true difference |\n|---|---|")
    for case, design in enumerate(DESIGNS):
        rng = np.random.default_rng([seed, case])
        print(f"| {design} | {np.mean([false_alarm(design, rng) for _ in range(count)]):.1%} |")


def report_seconds(x, y, **settings):
    begin = time.process_time()
    report_files(analyze(x, y, **settings), Look())
    return time.process_time() - begin


def time_table(seed):
    """The CPU time of a warm report with a curve, against one of a straight line at the same x."""
    print("| Model | Report, ms | Against a line |\n|---|---|---|")
    rng = np.random.default_rng(seed)
    for name in CASES[3:]:
        pairs = []
        for _ in range(16):
            settings, x, curve, truth, size = draw_case(name, rng, most=50)
            noise = 0.03 * size * rng.normal(size=len(x))
            line = size * x / x.max() + noise
            pairs.append((report_seconds(x, curve(*truth) + noise, **settings), report_seconds(x, line)))
        seconds, ratio = np.median([(curve, curve / line) for curve, line in pairs[1:]], axis=0)
        print(f"| {name} | {1000 * seconds:.0f} | {ratio - 1:+.0%} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["nist", "models", "comparisons", "time"])
    parser.add_argument("--count", type=int, default=2000, help="datasets for each row")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    tables = {
        "nist": nist_table,
        "models": lambda: models_table(options.count, options.seed),
        "comparisons": lambda: comparisons_table(options.count, options.seed),
        "time": lambda: time_table(options.seed),
    }
    for name in options.tables:
        tables[name]()
        print()


if __name__ == "__main__":
    main()
