"""What is chosen for a ball that is timed at stations."""

import labreport
import numpy as np
import pandas as pd
from pytest import approx
from scipy import stats

PLACES = np.arange(1.0, 11)
ERRORS = np.random.default_rng(2).normal(0, 0.04, (2, 10))


def analyze(times, places=PLACES, **settings):
    return labreport.analyze(
        pd.DataFrame({"Position (m)": places, "Time (s)": np.round(times, 3)}), **settings
    )


def message(result, code):
    return next(finding.message for finding in result.findings if finding.code == code)


def inverted(times, places):
    return 1 / stats.linregress(places, np.round(times, 3)).slope


def test_a_typed_origin_is_no_measurement():
    times = 0.3 + PLACES / 1.5 + ERRORS[0]
    both = np.r_[0, times], np.r_[0, PLACES]
    result = analyze(*both)
    assert result.status == "ok" and result.headline.value == approx(inverted(times, PLACES))
    assert "(0, 0)" in message(result, "typed-origin")
    assert analyze(*both, points="all", model="line").headline.value == approx(inverted(*both))


def test_a_slipped_decimal_is_left_out_of_the_headline_but_still_checked():
    times = PLACES / 1.5 + ERRORS[0]
    times[5] *= 10
    result = analyze(times)
    assert result.status == "check"
    assert result.headline.value == approx(inverted(np.delete(times, 5), np.delete(PLACES, 5)))
    assert f"with it, v = {inverted(times, PLACES):.1f}" in message(result, "suspect-point")
    for settings in ({"points": "all"}, {"keep": [{"row": 7}]}):
        assert analyze(times, **settings).headline.value == approx(inverted(times, PLACES))


def test_a_slowing_ball_is_a_result():
    speeds = np.sqrt(1.5**2 - 2 * 0.08 * PLACES)
    result = analyze((1.5 - speeds) / 0.08 + ERRORS[0])
    assert (result.status, result.headline.quantity) == ("ok", "mean velocity")
    assert result.headline.ci_low < (speeds[0] + speeds[-1]) / 2 < result.headline.ci_high
    (acceleration,) = result.series[0].derived
    assert acceleration.ci_low < -0.08 < acceleration.ci_high


def test_a_fall_is_not_taken_for_laps_and_names_its_experiment():
    heights = np.arange(1, 6) / 2
    result = analyze(np.sqrt(2 * heights / 9.81) + ERRORS[0, :5] / 2, heights)
    assert result.headline.quantity == "mean velocity" and "free-fall" in message(result, "curvature")
    assert "lap-times" not in [finding.code for finding in result.findings]


def test_one_roll_of_each_ball_cannot_show_that_the_balls_differ():
    times = (PLACES / [[1.3], [1.5]] + ERRORS).ravel().round(2)
    columns = {
        "Condition": np.repeat(["steel", "glass"], 10),
        "Position (m)": [*PLACES] * 2,
        "Time (s)": times,
    }
    said = message(labreport.analyze(pd.DataFrame(columns)), "one-of-each")
    assert said.startswith("These two rolls differ, but one roll each cannot show whether steel and glass do")


def test_a_prediction_beyond_the_data_allows_for_a_bend():
    """The ball slows too little to show, and by 20 m that has cost it over half a second."""
    rng, held = np.random.default_rng(5), []

    def time(place):
        return (1.5 - np.sqrt(1.5**2 - 2 * 0.01 * place)) / 0.01

    for _ in range(60):
        (found,) = analyze(time(PLACES) + rng.normal(0, 0.08, 10), predict={"y": 20}).predictions
        held.append(found.ci_low is None or found.ci_low < time(20) < found.ci_high)
    assert np.mean(held) > 0.88
