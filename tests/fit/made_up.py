"""Synthetic datasets for the tests of the fit, laid out as a file with a header in row 1."""

import numpy as np
from labreport import interpret
from labreport.dataset import Axis, Dataset, Series
from labreport.experiments import packaged
from labreport.settings import parse_settings

STATIONS = np.arange(1.0, 11)
HOURS = np.arange(30) / 10


def series(x, y, name="run", first_row=2, column=2, **more):
    rows = np.arange(len(x)) + first_row
    cells = [np.column_stack([rows, np.full(len(x), each)]) for each in (1, column)]
    x, y = np.array(x, float), np.array(y, float)
    return Series(name=name, x=x, y=y, x_cells=cells[0], y_cells=cells[1], **more)


def analyze(*every, experiment="generic", **settings):
    known = packaged()[experiment]
    x, y = (Axis(label=known.label(name), symbol=name, unit=known.unit(name)) for name in (known.x, known.y))
    dataset = Dataset(name="made-up.csv", declaration=known, x=x, y=y, series=every)
    return interpret.analyze(dataset, parse_settings(settings))


def noise(n, size, seed=1):
    return np.random.default_rng(seed).normal(0, size, n)


def times(velocity=1.5, seed=1):
    return (0.3 + STATIONS / velocity + noise(10, 0.08, seed)).round(2)


def roll(time, position=STATIONS, **settings):
    return analyze(series(time, position), experiment="station-timing", **settings)


def cortisol(level, time=HOURS, **settings):
    return analyze(series(time, level), experiment="cortisol", **settings)


def codes(result):
    return [finding.code for finding in result.findings]


def finding(result, code):
    (found,) = (each for each in result.findings if each.code == code)
    return found
