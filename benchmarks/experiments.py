"""Coverage of each packaged experiment, in several styles of file: python benchmarks/experiments.py"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import labreport
import numpy as np

G = 9.81
Draw = Callable[[np.random.Generator], tuple[dict[str, np.ndarray], float]]


def pendulum(rng):
    """Ten swings are timed with 0.1 s of error, three times at each length."""
    length = np.linspace(0.2, 1.2, 7)
    t = rng.normal(20 * np.pi * np.sqrt(length / G), 0.1, (3, 7))
    return {"L": length, "cm": 100 * length, "T": t[0] / 10, "t": t[0], "t2": t[1], "t3": t[2], "N": 10}, G


def spring(rng):
    k, mass = rng.uniform(8, 40), np.arange(1, 9) * 0.05
    x = rng.normal(mass * G / k, 0.001, (2, 8))
    return {
        "F": mass * G,
        "g": 1000 * mass,
        "x": x[0],
        "cm": 100 * x[0],
        "mm": 1000 * x[1] + 120,
        "cm2": 100 * x[1],
    }, k


def from_rest(rng, a, distance, error, lag):
    t = rng.normal(np.sqrt(2 * distance / a) + lag, error, (3, len(distance)))
    return {"s": distance, "cm": 100 * distance, "t": t[0], "ms": 1000 * t[0], "t2": t[1], "t3": t[2]}, a


def free_fall(rng):
    return from_rest(rng, G, np.arange(1, 9) * 0.25, 0.004, 0.01)


def incline(rng):
    return from_rest(rng, rng.uniform(0.2, 0.8), np.arange(1, 9) * 0.2, 0.06, 0.1)


def atwood(rng):
    heavy = np.arange(105, 140, 5)
    a = G * (2 * heavy - 200) / 200
    t = rng.normal(np.sqrt(2 * 1.2 / a), 0.02, (2, 7))
    masses = {"m1": heavy, "m2": 200 - heavy, "dm": 2 * heavy - 200, "M": 200}
    return masses | {"a": rng.normal(a, 0.03), "h": 1.2, "t": t[0], "t2": t[1]}, G


def ohm(rng):
    resistance, volts = rng.uniform(50, 1000), np.arange(1.0, 11)
    amps = rng.normal(volts, 0.03, (2, 10)) / resistance
    return {
        "V": rng.normal(volts, 0.01),
        "A": amps[0],
        "mA": 1000 * amps[0],
        "mA2": 1000 * amps[1],
    }, resistance


def rc_decay(rng):
    tau, t = rng.uniform(10, 30), np.arange(0.0, 80, 5)
    volts = rng.normal(5 * np.exp(-t / tau), 0.03, (2, 16))
    return {"t": t, "ms": 1000 * t, "V": volts[0], "mV": 1000 * volts[0], "V2": volts[1]}, tau


# For each style: the folder, any title lines and the header, and the columns under it.
STUDIES: dict[str, tuple[Draw, list[tuple[str, str, str]]]] = {
    "pendulum": (pendulum, [
        ("lab", "Length (m),Period (s)", "L T"),
        ("lab", "Tiempo de 10 oscilaciones (s);Longitud (cm)", "t cm"),
        ("lab", "Länge in cm,Anzahl Schwingungen,Zeit in s", "cm N t"),
        ("pendule", "10 oscillations\nL (cm),Essai 1 (s),Essai 2 (s),Essai 3 (s)", "cm t t2 t3"),
    ]),
    "spring": (spring, [
        ("lab", "Force (N),Extension (m)", "F x"),
        ("lab", "Allungamento (cm),Massa (g)", "cm g"),
        ("hooke", "m / g,Reading / mm", "g mm"),
        ("lab", "Masa (g),Elongación 1 (cm),Elongación 2 (cm)", "g cm cm2"),
    ]),
    "free-fall": (free_fall, [
        ("free-fall", "Height (m),Time (s)", "s t"),
        ("lab", "Fallzeit (ms);Fallhöhe (cm)", "ms cm"),
        ("lab", "Queda livre\nh (m),t1 (s),t2 (s),t3 (s)", "s t t2 t3"),
    ]),
    "incline": (incline, [
        ("incline", "Distance (m),Time (s)", "s t"),
        ("lab", "Plan incliné\nTemps (s);Distance (cm)", "t cm"),
        ("piano inclinato", "s (cm),Prova 1,Prova 2,Prova 3", "cm t t2 t3"),
    ]),
    "atwood": (atwood, [
        ("lab", "m1 (g),m2 (g),a (m/s^2)", "m1 m2 a"),
        ("lab", "Masa 1 (g);Masa 2 (g);Distancia (m);Tiempo (s)", "m2 m1 h t"),
        ("atwood", "Distance = 120 cm\nHeavy mass (g),Light mass (g),Trial 1 (s),Trial 2 (s)", "m1 m2 t t2"),
        ("lab", "Total mass (g),Mass difference (g),Acceleration (m/s²)", "M dm a"),
    ]),
    "ohm": (ohm, [
        ("lab", "Voltage (V),Current (A)", "V A"),
        ("lab", "I (mA);U (V)", "mA V"),
        ("lab", "Tensão (V),Corrente 1 (mA),Corrente 2 (mA)", "V mA mA2"),
    ]),
    "rc-decay": (rc_decay, [
        ("lab", "Time (s),Voltage (V)", "t V"),
        ("lab", "Spannung [mV];Zeit [ms]", "mV ms"),
        ("rc", "t (s),Trial 1 (V),Trial 2 (V)", "t V V2"),
    ]),
}  # fmt: skip


def written(course: Path, style: tuple[str, str, str], values: dict[str, np.ndarray]) -> Path:
    folder, header, keys = style
    rows = zip(*np.broadcast_arrays(*(values[key] for key in keys.split())), strict=True)
    text = "\n".join(" ".join(f"{value:.5g}" for value in row) for row in rows)
    text = text.replace(".", ",").replace(" ", ";") if ";" in header else text.replace(" ", ",")
    path = course / "data" / folder / "group1.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{header}\n{text}\n", encoding="utf-8")
    return path


def study(name: str, style: tuple[str, str, str], count: int, seed: int) -> tuple[float, float]:
    """With no settings: the share of intervals that hold the truth, and that of results that are not ok."""
    rng, held, flagged = np.random.default_rng(seed), 0, 0
    with tempfile.TemporaryDirectory() as course:
        for _ in range(count):
            values, truth = STUDIES[name][0](rng)
            result = labreport.analyze(written(Path(course), style, values))
            low, high = result.headline.ci_low, result.headline.ci_high
            held += result.experiment == name and None not in (low, high) and low <= truth <= high
            flagged += result.status != "ok"
    return held / count, flagged / count


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print("| Experiment | Header | Coverage | `check` |\n|---|---|--:|--:|")
    for name, (_, styles) in STUDIES.items():
        for place, style in enumerate(styles):
            held, flagged = study(name, style, arguments.count, 100 * arguments.seed + place)
            print(f"| `{name}` | `{style[1].splitlines()[-1]}` | {held:.1%} | {flagged:.1%} |", flush=True)
