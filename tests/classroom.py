"""Synthetic datasets, analysed by the real fit step, for the tests of the instructor's pages."""

import numpy as np
from labreport import interpret
from labreport.dataset import Axis, Dataset, Series
from labreport.experiments import packaged
from labreport.result import Finding
from labreport.settings import Settings

STATIONS = np.arange(1.0, 11.0)


def dataset(*runs, units=("s", "m"), experiment="station-timing", name="data.csv"):
    """Each run is (times, positions)."""
    series = []
    for number, (x, y) in enumerate(runs, 1):
        rows = np.arange(len(x)) + 2
        cells = [np.column_stack([rows, rows * 0 + column]) for column in (1, 2)]
        x, y = np.array(x, float), np.array(y, float)
        series.append(Series(name=f"Roll {number}", x=x, y=y, x_cells=cells[0], y_cells=cells[1]))
    return Dataset(
        name=name,
        declaration=packaged()[experiment],
        x=Axis(label="Time", symbol="t", unit=units[0]),
        y=Axis(label="Position", symbol="x", unit=units[1]),
        series=tuple(series),
    )


def analysis(times, positions=STATIONS, units=("s", "m"), experiment="station-timing", **settings):
    return interpret.analyze(
        dataset((times, positions), units=units, experiment=experiment), Settings(**settings)
    )


def unreadable():
    finding = Finding(code="not-data", title="A photo", message="This is a photo.")
    return interpret.analyze(Dataset(name="photo.jpg", findings=(finding,)), Settings())


def timings(rng, velocity=1.5, scatter=0.08):
    return np.round(0.3 + STATIONS / velocity + rng.normal(0, scatter, len(STATIONS)), 2)


def csv_text(times):
    return "Time (s),Position (m)\n" + "".join(f"{t},{x:g}\n" for t, x in zip(times, STATIONS, strict=True))
