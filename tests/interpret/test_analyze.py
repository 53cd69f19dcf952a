"""Several series, conditions, curves and predictions, and data that are not fit to be fitted."""

import re

import msgspec
import numpy as np
import pytest
import statsmodels.api as sm
from fit.made_up import HOURS, STATIONS, analyze, codes, cortisol, noise, roll, series, times
from hypothesis import given, settings
from hypothesis import strategies as st
from labreport.errors import UserError
from labreport.experiments import packaged
from labreport.result import Result
from pytest import approx
from scipy import optimize, stats


def rolls(*velocities):
    every = [series(times(v, s), STATIONS, f"Roll {s + 1}", 2 + 10 * s) for s, v in enumerate(velocities)]
    return analyze(*every, experiment="station-timing")


def subjects(rates, **settings):
    every = [
        series(
            HOURS, 0.4 + rate * HOURS + noise(30, 0.05, 9 * c + s), f"{condition} {s}", condition=condition
        )
        for c, (condition, rate) in enumerate(rates.items())
        for s in range(5)
    ]
    return analyze(*every, experiment="cortisol", **settings)


def test_rolls_that_differ_give_the_t_interval_of_their_mean():
    result = rolls(1.3, 1.5, 1.6, 1.45)
    known = stats.ttest_1samp([one.headline.value for one in result.series], 0).confidence_interval()
    assert (result.headline.ci_low, result.headline.ci_high) == approx(tuple(known))
    assert (codes(result), result.status) == (["series-differ"], "ok")
    assert len(result.traces[0].curve) == 2 and not len(result.traces[0].confidence_band)


def test_rolls_that_agree_by_luck_keep_their_own_errors():
    twice = [series(times() + lag, STATIONS + lag, name) for name, lag in (("a", 0), ("b", 0.5))]
    result = analyze(*twice, experiment="station-timing")
    assert result.headline.uncertainty == approx(roll(times()).headline.uncertainty / np.sqrt(2))


def test_one_bad_series_does_not_stop_the_rest():
    result = analyze(
        series(times(), STATIONS, "good"), series([1], [1], "short"), experiment="station-timing"
    )
    assert result.headline == roll(times()).headline
    assert codes(result) == ["too-few-points"] and result.findings[0].message.startswith("Short")
    assert [p.value for p in result.series[1].parameters] == [None, None]


def test_two_conditions_give_their_difference_and_are_free_to_differ():
    result = subjects({"control": 0.1, "stress": 0.4})
    values = [one.headline.value for one in result.series]
    known = stats.ttest_ind(values[5:], values[:5], equal_var=False).confidence_interval()
    assert (result.headline.ci_low, result.headline.ci_high) == approx(tuple(known))
    assert "stress − control" in result.headline.quantity
    assert codes(result) == []


def test_three_conditions_give_the_first():
    result = subjects({"control": 0.1, "low": 0.2, "high": 0.4})
    assert (result.headline.quantity, result.headline.value) == ("rate (control)", approx(0.1, abs=0.02))


def test_a_fixed_intercept_at_stations_is_still_a_fit_of_time():
    slope = STATIONS @ times() / (STATIONS @ STATIONS)
    for choice in ({"fixed": {"intercept": 0}}, {"model": "proportional"}):
        assert roll(times(), **choice).headline.value == approx(1 / slope, rel=1e-6)


def test_a_curve_that_turns_is_fitted_along_y_and_says_so():
    result = analyze(series(STATIONS, (STATIONS - 5) ** 2 + noise(10, 0.3)), model="quadratic", noisy="x")
    assert result.noisy == "y" and "does not give one x" in result.method[0]


def test_a_bad_model_is_the_users_error():
    with pytest.raises(UserError):
        roll(times(), model="lien")


def test_the_students_answer_is_checked_but_changes_no_status():
    right, wrong = (roll(times(), answer=text) for text in ("1.50 ± 0.01 m/s", "9.9 m/s"))
    assert (right.claim.follows, wrong.claim.follows, wrong.status) == (True, False, "ok")


def test_gum_h3(shared):
    t, b = np.loadtxt(shared / "reference/gum_h3.csv", delimiter=",", skiprows=1).T
    result = analyze(series(t - 20, b), predict=10)
    (intercept, slope), (at_30,) = result.series[0].parameters, result.predictions
    assert (intercept.value, intercept.uncertainty) == approx((-0.1712, 0.0029), abs=5e-5)
    assert (slope.value, slope.uncertainty) == approx((0.00218, 0.00067), abs=5e-6)
    assert result.series[0].covariance[0][1] / intercept.uncertainty / slope.uncertainty == approx(
        -0.93, abs=5e-3
    )
    assert (at_30.value, at_30.uncertainty) == approx((-0.1494, 0.0041), abs=5e-5)
    assert at_30.kind == "extrapolation"


@pytest.mark.parametrize("inverted", [False, True])
def test_predictions_both_ways_follow_the_bands_of_statsmodels(inverted):
    known = sm.OLS(times(), sm.add_constant(STATIONS)).fit()
    if inverted:
        result = roll(times(), predict={"y": 14, "x": 3})
    else:
        result = analyze(series(STATIONS, times()), predict={"x": 14, "y": 3})
    forward, backward = result.predictions
    assert (forward.kind, backward.kind) == ("extrapolation", "interpolation")
    assert result.traces[0].curve[:, int(inverted)].max() == 14
    for observed, ends in ((False, ("ci_low", "ci_high")), (True, ("pi_low", "pi_high"))):
        band = known.get_prediction([[1, 14]]).conf_int(obs=observed)[0]
        bent = (
            sm.OLS(times(), np.vander(STATIONS, 3))
            .fit()
            .get_prediction([[196, 14, 1]])
            .conf_int(obs=observed)[0]
        )
        assert [getattr(forward, end) for end in ends] == approx(
            [min(band[0], bent[0]), max(band[1], bent[1])]
        )
        band = known.get_prediction([[1, getattr(backward, end)] for end in ends]).conf_int(obs=observed)
        assert (band[0, 1], band[1, 0]) == approx((3, 3))


def test_a_curves_predictions_and_drawing():
    def bell(t, centre, width, height, baseline):
        return baseline + height * np.exp(-(((t - centre) / width) ** 2) / 2)

    level = bell(HOURS, 1.5, 0.4, 1, 0.3) + noise(30, 0.03)
    best = optimize.curve_fit(bell, HOURS, level, [1.5, 0.4, 1, 0.3])[0]
    result = cortisol(level, model="gaussian", predict={"y": [0.8, 5]})
    up, down, never = result.predictions
    assert bell(np.array([up.value, down.value]), *best) == approx(0.8, abs=1e-5)
    assert up.pi_low < up.ci_low < up.value < up.ci_high < up.pi_high < down.pi_low
    assert never.value is None
    curve, dense = result.traces[0].curve, np.linspace(0, 2.9, 500)
    assert len(curve) < 80
    assert np.interp(dense, *curve.T) == approx(bell(dense, *best), abs=0.005)


def test_each_condition_gets_its_own_prediction():
    found = subjects({"control": 0.1, "stress": 0.4}, predict=2).predictions
    assert {p.series: p.value for p in found} == approx({"control": 0.6, "stress": 1.2}, abs=0.02)


def test_extreme_numbers_are_refused():
    result = analyze(series([1, 2, 3], [1, 2, 3e200]))
    assert (result.status, codes(result)) == ("unreadable", ["out-of-range"])


NUMBER = st.one_of(st.integers(-3, 12), st.floats(-1e9, 1e9, width=32), st.sampled_from([1.7e9, 1e-30]))


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.lists(st.tuples(NUMBER, NUMBER), min_size=1, max_size=14), min_size=1, max_size=3),
    st.sampled_from([name for name, each in packaged().items() if each.plain]),
    st.sampled_from(
        [{}, {"model": "quadratic"}, {"range": [0, 5]}, {"predict": {"x": 1, "y": 1}, "expected": 1}]
    ),
)
def test_any_numbers_give_strict_json_and_no_silent_failure(tables, experiment, more):
    every = [series(*zip(*table, strict=True), name=str(s)) for s, table in enumerate(tables)]
    result = analyze(*every, experiment=experiment, **more)
    assert msgspec.json.decode(result.to_json(), type=Result).status == result.status
    assert result.headline.uncertainty or (result.status != "ok" and result.headline.uncertainty is None)
    assert not re.search(r"\b(nan|inf)\b|± 0\.0+(?!\d)", " ".join(each.message for each in result.findings))


@pytest.mark.parametrize(
    "tables",
    [
        [([0, 0, -1, 1.7e9], [1, 1.7e9, 0, 0])],
        [([0, 0.4, 1], [0.005, 0.018, 0.006]), ([0, 0.4, 1], [0.006, 0.02, 0.008])],
    ],
)
def test_a_response_with_no_spare_or_sane_sample_is_still_a_result(tables):
    every = [series(*table, name=str(s)) for s, table in enumerate(tables)]
    assert analyze(*every, experiment="cortisol").headline.value is not None
