"""A quick run of benchmarks/situations.py. Each limit is the study's target, less sampling error."""

import runpy
from pathlib import Path

import pytest
from scipy.stats import binom

STUDY = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/situations.py"))
DATASETS = 50
TARGETS = {
    "A steady roll": {"coverage": 0.95, "ok": 0.95},
    "A typed origin, 3–6 rolls": {"coverage": 0.92, "ok": 0.85},
    "A timer at each station, 4–10 rolls": {"coverage": 0.92, "ok": 0.85},
    "Laps on separate watches": {"coverage": 0.92, "ok": 0.85},
    "A slipped decimal": {"coverage": 0.92, "close": 0.99},
    "An incline": {"coverage": 0.92, "ok": 0.85, "mean": 0.9},
    "A track with a bounce": {"coverage": 0.92, "ok": 0.85},
    "A stress test": {"coverage": 0.85, "ok": 0.85},
    "Duplicate wells": {"coverage": 0.92, "ok": 0.85},
    "Spike counts": {"coverage": 0.92, "ok": 0.85},
}


@pytest.mark.parametrize("name", TARGETS)
def test_intervals_hold_and_are_not_padded(name):
    found = STUDY["outcome"](name, DATASETS, 1)
    for share, target in TARGETS[name].items():
        assert getattr(found, share) >= binom.ppf(0.005, DATASETS, target) / DATASETS, share
    assert found.reach < 2 * found.error


@pytest.mark.parametrize("name", ["A steady roll", "A steady track"])
def test_steady_motion_keeps_its_points_and_its_name(name):
    found = STUDY["outcome"](name, DATASETS, 2)
    assert found.cut == 0 and found.mean <= binom.ppf(0.995, DATASETS, 0.05) / DATASETS
