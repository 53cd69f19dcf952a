"""Certified and published results, and a quick run of benchmarks/curves.py, through `analyze`."""

import curves
import labreport
import numpy as np
import pandas as pd
import pytest


def test_nist(shared):
    runs = [
        (path.stem, *run)
        for path in sorted(shared.glob("reference/nist/*.dat"))
        for run in curves.nist_runs(path)
    ]
    assert len(runs) == 62
    for name, linear, values, errors in runs:
        assert values >= (7 if linear else 6), name
        assert errors >= (7 if linear else 4) or name == "Lanczos1", name


@pytest.mark.parametrize(
    ("state", "published"),
    [("treated", [212.7, 6.947, 0.06412, 0.008281]), ("untreated", [160.3, 6.480, 0.04771, 0.007782])],
)
def test_puromycin(shared, state, published):
    table = pd.read_csv(shared / "reference/Puromycin.csv").query("state == @state")
    result = labreport.analyze(table, x="conc", y="rate", model="Vm*x/(K + x)", start={"Vm": 200, "K": 0.1})
    found = [number for p in result.series[0].parameters for number in (p.value, p.uncertainty)]
    assert found == pytest.approx(published, rel=3e-4)


@pytest.mark.parametrize("name", curves.CASES)
def test_built_in_models_find_the_best_fit_unaided(name):
    rng = np.random.default_rng(0)
    best, covered = zip(*(curves.model_trial(name, rng) for _ in range(60)), strict=True)
    assert all(best)
    assert np.mean(covered) > 0.87


def test_comparison_raises_few_false_alarms():
    rng = np.random.default_rng(0)
    alarms = [curves.false_alarm(design, rng) for design in curves.DESIGNS for _ in range(50)]
    assert 0.02 < np.mean(alarms) < 0.09


def test_quadratic_motion_gives_the_acceleration():
    t = np.linspace(0, 1, 15)
    height = 1 + 3 * t - 4.9 * t**2 + np.random.default_rng(0).normal(0, 0.002, 15)
    table = pd.DataFrame({"time (s)": t, "position (m)": height})
    headline = labreport.analyze(table, experiment="motion-track", model="quadratic").headline
    assert (headline.quantity, headline.unit) == ("acceleration", "m/s²")
    assert headline.value == pytest.approx(-9.8, abs=0.05)


def test_gum_thermometer_correction_at_30_degrees(shared):
    table = pd.read_csv(shared / "reference/gum_h3.csv")
    (found,) = labreport.analyze(table, x="tk", y="bk", predict=30).predictions
    assert (found.value, found.uncertainty) == pytest.approx((-0.1494, 0.0041), abs=5e-5)
    assert found.kind == "extrapolation"


def test_idle_bounds_do_not_shorten_the_search(shared):
    y, x = np.loadtxt(shared / "reference/nist/MGH09.dat", skiprows=60).T
    start = {"b1": 25, "b2": 39, "b3": 41.5, "b4": 39}
    bounds = {name: [-1e9, 1e9] for name in start}
    result = curves.analyze(x, y, model="b1*(x^2 + x*b2)/(x^2 + x*b3 + b4)", start=start, bounds=bounds)
    certified = [1.9280693458e-01, 1.9128232873e-01, 1.2305650693e-01, 1.3606233068e-01]
    assert [p.value for p in result.series[0].parameters] == pytest.approx(certified, rel=1e-6)
