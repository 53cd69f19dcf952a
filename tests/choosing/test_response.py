"""A level that rises and falls, and what the field reports of it."""

import io

import labreport
import numpy as np
import pandas as pd
import pytest
from labreport.tidy import series_csv
from pytest import approx
from scipy import stats

MINUTES = [0, 15, 25, 35, 50, 70]
STRESSED = np.array([5.0, 12, 18, 13, 8, 6])


def analyze(levels, header="Cortisol (nmol/l)", **settings):
    return labreport.analyze(pd.DataFrame({"Time (min)": MINUTES, header: levels}), **settings)


def measures(series):
    return {each.name: each.value for each in series.measures}


def pruessner(times, levels):
    """Formulas 2 and 6 of Pruessner et al. (2003)."""
    steps = np.diff(times)
    ground = sum((levels[i + 1] + levels[i]) * step / 2 for i, step in enumerate(steps))
    return ground, ground - levels[0] * steps.sum()


def test_a_response_is_headlined_by_its_rise():
    result = analyze(STRESSED)
    assert (result.status, result.headline.quantity) == ("ok", "rate of rise")
    assert 0 < result.headline.ci_low < 13 / 25 < result.headline.ci_high
    ground, increase = pruessner(MINUTES, STRESSED)
    assert measures(result.series[0]) == approx(
        {
            "baseline": 5,
            "peak": 18,
            "time of peak": 25,
            "increase": 13,
            "recovery rate": -12 / 45,
            "AUC from ground": ground,
            "AUC from baseline": increase,
            "responder": 1,
        }
    )


@pytest.mark.parametrize(
    ("levels", "settings"), [([5, 6.6, 7.4, 8.6, 9.9, 12.1], {}), (STRESSED, {"model": "line"})]
)
def test_a_steady_rise_or_a_named_line_keeps_the_slope(levels, settings):
    assert analyze(levels, **settings).headline.value == approx(stats.linregress(MINUTES, levels).slope)


@pytest.mark.parametrize(
    ("unit", "scale", "rise", "responds"),
    [("nmol/l", 1, 1.4, 0), ("nmol/l", 1, 1.5, 1), ("ng/ml", 0.36246, 1.4, 0), ("ng/ml", 0.36246, 1.6, 1)],
)
def test_responders_rise_by_one_and_a_half_nanomolar(unit, scale, rise, responds):
    levels = (5 + (STRESSED - 5) / 13 * rise) * scale
    assert measures(analyze(levels, f"Cortisol ({unit})").series[0])["responder"] == responds


def test_a_stress_that_doubles_cortisol_raises_it():
    rng = np.random.default_rng(1)
    rows = [
        (f"{condition}{subject}", condition, minute, round(level * rng.lognormal(0, 0.1), 2))
        for condition, levels in (("control", [7] * 6), ("stress", 7 + (STRESSED - 5) * 7 / 13))
        for subject in range(6)
        for minute, level in zip(MINUTES, levels, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["Subject", "Condition", "Time (min)", "Cortisol (nmol/l)"])
    result = labreport.analyze(table)
    assert 0 < result.headline.ci_low < 7 / 25 < result.headline.ci_high
    assert {"increase", "AUC from ground", "AUC from baseline"} <= {c.parameter for c in result.comparisons}
    written = pd.read_csv(io.BytesIO(series_csv(result)))
    assert list(written["peak (nmol/l)"]) == list(table.groupby("Subject")["Cortisol (nmol/l)"].max())


@pytest.mark.parametrize("name", ["biopsykit_long.csv", "biopsykit_wide.csv"])
def test_real_subjects_have_the_published_measures(shared, name):
    wide = pd.read_csv(shared / "real/biopsykit_wide.csv", index_col="subject").drop(columns="condition")
    result = labreport.analyze(shared / "real" / name)
    assert len(result.series) == len(wide)
    for series in result.series:
        levels, found = wide.loc[series.name].to_numpy(), measures(series)
        assert (found["AUC from ground"], found["AUC from baseline"]) == approx(pruessner(range(7), levels))
        assert (found["baseline"], found["peak"]) == approx((levels[0], levels.max()))


@pytest.mark.parametrize("times", [[-30, -1, 30, 40, 50, 60, 70], [0, 29, 60, 70, 80, 90, 100]])
def test_a_response_may_follow_a_long_baseline(times):
    levels = np.array([5, 5, 7, 12, 12, 9, 6.5]) * np.random.default_rng(4).lognormal(0, 0.1, (8, 7))
    table = pd.DataFrame(levels.round(2), columns=[f"{time} min" for time in times])
    table.insert(0, "Subject", list("ABCDEFGH"))
    head = labreport.analyze(table, experiment="cortisol", y_unit="nmol/l").headline
    assert head.quantity == "rate of rise" and head.ci_low < 7.3 / 75 < head.ci_high
