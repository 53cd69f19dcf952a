"""The synthetic example semester. No person or animal was measured.

It is simulated, not copied from data/, because in a working clone that folder holds students' files.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from io import BytesIO

import numpy as np
import xlsxwriter
from numpy.random import RandomState  # unlike Generator's, its numbers never change between releases

LABEL = "Synthetic example data"
STATIONS = np.arange(1, 11)
CONFIG = """\
# Every key is optional. The files in data/ are synthetic: replace them with your students'.
course: Example semester (synthetic data)
paper: a4

datasets: # glob patterns under data/; later matches override earlier ones
  "ball/**":
    expected: 1.5 ± 0.1 m/s
  "ball/section2/group5.csv":
    exclude:
      - {row: 6, reason: stopwatch pressed late}
  "pendulum/**":
    expected: 9.81 m/s^2
  "curves/decay.csv":
    model: exponential
    predict: {x: [100, 360], y: [300]}
  "curves/tuning.csv":
    model: gaussian
    period: 360
  "curves/sigmoid.csv":
    model: sigmoid
"""
Files = Iterator[tuple[str, bytes]]


def example_files() -> dict[str, bytes]:
    """By their paths under data/."""
    rng = RandomState(161)
    return dict([*_ball(rng), *_cortisol(rng), *_curves(rng), *_pendulum(rng)])


def _csv(header: list[str], rows: Iterable[Iterable[object]], separator: str = ",") -> bytes:
    lines = [f"# {LABEL}", *(separator.join(map(str, row)) for row in [header, *rows])]
    return "".join(f"{line}\n" for line in lines).encode()


def _ball(rng: RandomState) -> Files:
    def timings(velocity: float, acceleration: float = 0) -> np.ndarray:
        exact = 2 * STATIONS / (velocity + np.sqrt(velocity**2 + 2 * acceleration * STATIONS))
        return rng.normal(0.3 + exact, 0.07).round(2)

    def roll(times: np.ndarray) -> bytes:
        return _csv(["Time (s)", "Position (m)"], zip(times.round(2), STATIONS, strict=True))

    yield "ball/section1/group1.csv", roll(timings(1.5))
    yield (
        "ball/section1/group2.csv",
        roll(timings(1.46) * np.where(STATIONS == 6, 10, 1)),
    )  # a slipped decimal
    yield "ball/section1/group3.csv", roll(timings(1.8, -0.09))  # a ball that slows
    times = timings(1.55)
    swapped = np.polyfit(STATIONS, times, 1)[0]  # an answer with the axes swapped
    yield "ball/section1/group4.csv", roll(times) + f"\nvelocity = {swapped:.2f} m/s\n".encode()
    yield "ball/section2/group5.csv", roll(timings(1.52) + 0.6 * (STATIONS == 4))  # a late press
    commas = [(100 * x, str(t).replace(".", ",")) for x, t in zip(STATIONS, timings(1.43), strict=True)]
    yield "ball/section2/group6.csv", _csv(["Distancia (cm)", "Tiempo (s)"], commas, ";")
    yield "ball/section2/group7.xlsx", _workbook([timings(velocity) for velocity in (1.47, 1.55, 1.51)])
    yield "ball/section2/group8.csv", _csv(["Time (s)"], timings(1.5)[:, None])  # no positions


def _workbook(rolls: list[np.ndarray]) -> bytes:
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(1980, 1, 1)})
        sheet = book.add_worksheet("Rolls")
        sheet.write("A1", LABEL)
        sheet.write_row("A3", ["Distance (m)", "Trial 1 (s)", "Trial 2 (s)", "Trial 3 (s)", "Average (s)"])
        for column, values in enumerate([STATIONS, *rolls, np.mean(rolls, axis=0).round(2)]):
            sheet.write_column(3, column, values.tolist())
        sheet.write("C9", "missed")
    return file.getvalue()


def _cortisol(rng: RandomState) -> Files:
    hours, file = np.arange(30) / 10, BytesIO()
    np.savez(file, time=hours, jazz_cortisol=rng.normal(0.4 + 0.25 * hours, 0.06).round(3))
    yield "cortisol/synthetic_jazz.npz", file.getvalue()

    minutes = np.arange(0, 72, 6)
    subjects = [rng.normal(rng.normal(330, 40) + rng.normal(3.5, 0.6) * minutes, 18) for _ in "ABCD"]
    header = ["Time (min)", *(f"Subject {letter} (nmol/l)" for letter in "ABCD")]
    yield "cortisol/four_subjects.csv", _csv(header, np.column_stack([minutes, *subjects]).astype(int))

    rows = []
    for number in range(1, 13):
        condition, rate = ("control", 0.25) if number <= 6 else ("treatment", 0.15)
        levels = rng.normal(rng.normal(0.4, 0.04) + rng.normal(rate, 0.035) * hours[:20], 0.04).round(3)
        rows += [(f"S{number:02}", condition, *sample) for sample in zip(hours[:20], levels, strict=True)]
    yield "cortisol/treatment.csv", _csv(["Subject", "Condition", "Time (h)", "Cortisol (µmol/l)"], rows)


def _curves(rng: RandomState) -> Files:
    def curve(header: list[str], x: np.ndarray, y: np.ndarray, noise: float) -> bytes:
        return _csv(header, zip(x, rng.normal(y, noise).round(1), strict=True))

    minutes = np.arange(0, 300, 15)
    level = 180 + 520 * np.exp(-minutes / 95)
    yield "curves/decay.csv", curve(["Time (min)", "Cortisol (nmol/l)"], minutes, level, 12)
    angle = np.arange(0, 360, 15)
    tuning = 4 + 38 * np.exp(-0.5 * (((angle - 350 + 180) % 360 - 180) / 35) ** 2)
    yield "curves/tuning.csv", curve(["Direction (deg)", "Firing rate (Hz)"], angle, tuning, 1.5)
    current = np.arange(0, 420, 20)
    response = 5 + 55 / (1 + np.exp(-0.03 * (current - 210)))
    yield "curves/sigmoid.csv", curve(["Current (pA)", "Firing rate (Hz)"], current, response, 1.8)


def _pendulum(rng: RandomState) -> Files:
    centimetres = np.arange(20, 140, 15)

    def timed(swings: int) -> np.ndarray:
        return rng.normal(swings * 2 * np.pi * np.sqrt(centimetres / 981), 0.1).round(2)

    rows: Iterable[Iterable[object]] = zip(centimetres / 100, (timed(10) / 10).round(3), strict=True)
    yield "pendulum/group1.csv", _csv(["Length (m)", "Period (s)"], rows)
    header = ["L (cm)", *(f"Time for 10 swings, trial {trial} (s)" for trial in (1, 2, 3))]
    yield (
        "pendulum/group2.csv",
        _csv(header, zip(centimetres, timed(10), timed(10), timed(10), strict=True), ";"),
    )
    rows = zip(
        centimetres, [20] * 8, (timed(20) / np.where(centimetres == 80, 10, 1)).round(3), strict=True
    )  # a slipped decimal
    yield "pendulum/group3.csv", _csv(["Longitud (cm)", "Oscilaciones", "Tiempo (s)"], rows)
