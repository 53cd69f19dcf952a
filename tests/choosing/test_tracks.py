"""The stretch and the quantity of a sensor's track. The made-up tracks have a known truth."""

import labreport
import numpy as np
import pandas as pd
import pytest
from pytest import approx

TIME = np.arange(0, 6, 0.02)


def analyze(*runs, error=0.002, **settings):
    rng = np.random.default_rng(3)
    tables = [
        pd.DataFrame({"Run": at, "Time (s)": TIME, "Position (m)": run + rng.normal(0, error, len(run))})
        for at, run in enumerate(runs, 1)
    ]
    return labreport.analyze(pd.concat(tables).round(4), **settings)


def path(*corners):
    return np.interp(TIME, corners[::2], corners[1::2])


def holds(result, truth):
    return result.headline.value == approx(truth, abs=4 * result.headline.uncertainty)


def said(result):
    return {finding.code: finding for finding in result.findings}


COAST = path(1, 0.2, 4.5, 1.6)


@pytest.mark.parametrize(
    ("run", "quantity", "truth"),
    [
        (COAST, "velocity", 0.4),
        (path(0.5, 2, 4.5, 0.4, 6, 0.8), "velocity", -0.4),
        (0.2 + 0.06 * np.clip(TIME - 1.5, 0, None) ** 2, "acceleration", 0.12),
        (1 + 0.2 * np.cos(2 * np.pi * TIME / 1.3), "period", 1.3),
    ],
    ids=["rests", "bounce", "ramp", "spring"],
)
def test_the_motion_is_found(run, quantity, truth):
    result = analyze(run)
    assert (result.status, result.headline.quantity) == ("ok", quantity)
    assert holds(result, truth) and "stretch" in said(result)


def test_a_clean_track_loses_no_point():
    result = analyze(0.2 + 0.4 * TIME)
    assert result.n == len(TIME) and not result.findings


def test_echoes_are_left_out_and_counted():
    run = 0.2 + 0.4 * TIME
    run[[40, 41, 200]] = 3.5
    result = analyze(run)
    assert result.n == len(TIME) - 3 and holds(result, 0.4)
    assert "3 as a sensor echo" in said(result)["stretch"].message


def test_runs_are_treated_alike():
    result = analyze(COAST, path(0.3, 0.2, 3.8, 1.6), path(2, 0.2, 5.5, 1.6))
    assert [series.headline.value for series in result.series] == approx([0.4] * 3, abs=0.002)


def test_up_then_down_has_a_table_and_no_single_answer():
    result = analyze(path(0, 0.2, 3, 1.4, 6, 0.2))
    assert result.status == "check" and said(result)["no-single-answer"].config.startswith("range: [")
    assert [each.velocity.value for each in result.stretches] == approx([0.4, -0.4], abs=0.005)


def test_a_named_model_stays_and_only_the_points_are_chosen():
    result = analyze(0.2 + 0.06 * np.clip(TIME - 1.5, 0, None) ** 2, model="line")
    assert result.model == "line" and result.n < 0.85 * len(TIME)


def test_settings_overrule_the_choice():
    whole = analyze(COAST, points="all", model="line", error=0)
    assert whole.n == len(TIME)
    assert whole.headline.value == approx(np.polyfit(TIME, COAST, 1)[0], rel=1e-4)
    assert analyze(COAST, range=[0, 2]).n == 101
    assert analyze(COAST, keep=[{"row": 2}]).n == analyze(COAST).n + 1


def test_real_tracks_give_what_a_grader_reads_off_the_plot(shared):
    answers = pd.read_csv(shared / "real/answers.tsv", sep="\t")
    assert len(answers)
    for file, quantity, low, high, _ in answers.itertuples(index=False):
        result = labreport.analyze(shared / "real" / file)
        assert (result.status, result.headline.quantity) == ("ok", quantity), file
        assert low <= result.headline.value <= high, file
