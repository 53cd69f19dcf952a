"""Each finding fires on the fault it names, at the right place."""

import labreport
import numpy as np
import pytest
import yaml
from fit.made_up import HOURS, STATIONS, analyze, codes, cortisol, finding, noise, roll, series, times
from labreport.rounding import measurement
from pytest import approx
from scipy import signal

RISE = (0.4 + 0.25 * HOURS + noise(30, 0.05)).round(3)


def spoilt(values, **changes):
    values = np.array(values)
    for key, value in changes.items():
        values[int(key[1:])] = value
    return values


def amount(result):
    return measurement(result.headline.value, result.headline.uncertainty, result.headline.unit)


@pytest.mark.parametrize(
    ("number", "expected"), [(1, []), (2, ["curvature"]), (3, ["suspect-point"]), (4, ["one-point-fit"])]
)
def test_anscombe(shared, number, expected):
    result = labreport.analyze(shared / "reference/anscombe.csv", x=f"x{number}", y=f"y{number}")
    assert codes(result) == expected
    assert result.series[0].textbook.slope == approx(0.5, abs=5e-4)


def test_the_air_tracks_typo(shared):
    result = labreport.analyze(shared / "real/airtrack_15min_typo.ods")
    ((s, i),) = finding(result, "suspect-point").points
    assert result.data.series[s].x[i] == 1.804
    assert "sped up" in finding(result, "curvature").message


def test_a_slipped_decimal_is_named_and_its_entry_excludes_it():
    time = spoilt(times(), p5=43.4)
    before = roll(time)
    found = finding(before, "suspect-point")
    assert (found.title, found.points, before.n, before.status) == ("Check cell A7", ((0, 5),), 9, "check")
    assert "slipped decimal point (4.34 s)" in found.message
    after = roll(time, **yaml.safe_load(found.config))
    assert (codes(after), after.status, after.n) == (["excluded"], "ok", 9)
    assert after.traces[0].reasons == {5: "slipped decimal point"}
    assert after.traces[0].residual[5] == approx(39.1, abs=0.1)
    for message in (found.message, after.findings[0].message):
        assert amount(roll(time, points="all")) in message
    assert amount(before) == amount(after) and amount(after) in after.findings[0].message


@pytest.mark.parametrize(
    ("time", "position", "points", "words"),
    [
        (spoilt(times(), p8=62.9, p9=69.9), STATIONS, [8, 9], "slipped decimal"),
        (spoilt(times(), p0=0.099), STATIONS, [0], "slipped decimal"),
        (times(), spoilt(STATIONS, p3=40), [3], "cell B5"),
        (times(), spoilt(STATIONS, p5=0.6), [5], "(6 m)"),
        (spoilt(times(), p7=6.58), STATIONS, [7], "swapped digits (5.68 s)"),
        (times()[[0, 1, 2, 3, 5, 4, 6, 7, 8, 9]], STATIONS, [4, 5], "swapped rows"),
        (times()[[0, 7, 2, 3, 4, 5, 6, 1, 8, 9]], STATIONS, [1, 7], "swap with cell A9"),
        (times() + (STATIONS > 6) / 1.5, STATIONS, [6], "skipped station"),
    ],
)
def test_likely_causes(time, position, points, words):
    result = roll(time, position)
    assert codes(result) == ["suspect-point"]
    assert [i for _, i in result.findings[0].points] == points
    assert words in result.findings[0].message


def test_in_a_wide_table_the_entry_names_the_cell():
    levels = [RISE, spoilt(RISE[::-1], p4=9.5)]
    every = [series(HOURS, level, f"S{s}", column=2 + s) for s, level in enumerate(levels)]
    entry = finding(analyze(*every), "suspect-point").config
    assert entry.startswith("exclude: [{cell: C6,")
    assert [one.n for one in analyze(*every, **yaml.safe_load(entry)).series] == [30, 29]


def test_many_faults_make_few_findings():
    levels = (0.4 + 0.25 * HOURS + noise(30, 0.05, s) for s in range(60))
    every = [
        series(HOURS, spoilt(level, p9=10 * level[9]), str(s), 2 + 30 * s) for s, level in enumerate(levels)
    ]
    result = analyze(*every, experiment="cortisol")
    assert [each.code for each in result.findings if each.matters] == ["suspect-point"]
    assert set(result.findings[0].points) == {(s, 9) for s in range(60)}
    assert len(result.findings[0].message) < 600


def test_a_wild_point_cannot_hide_in_a_curve():
    level = 0.3 + np.exp(-HOURS) + noise(30, 0.03)
    assert finding(cortisol(spoilt(level, p12=6), model="exponential"), "suspect-point").points == ((0, 12),)


def test_one_step_of_rounding_is_no_stray():
    assert "suspect-point" not in codes(roll(spoilt(STATIONS / 2, p4=2.51)))
    assert "suspect-point" not in codes(analyze(series(np.arange(50), spoilt(np.full(50, 20.25), p7=20.5))))


def test_a_slowing_ball():
    time = (np.sqrt(1.45**2 - 0.14 * STATIONS) - 1.45) / -0.07 + noise(10, 0.002)
    result = roll(time)
    assert (result.headline.quantity, result.status) == ("mean velocity", "ok")
    assert result.headline.value == approx((np.sqrt(1.45**2 - 0.14) + np.sqrt(1.45**2 - 1.4)) / 2, abs=1e-3)
    assert result.series[0].derived[0].value == approx(-0.07, abs=3e-4)
    message = finding(roll(time, model="line"), "curvature").message
    assert "slowed" in message and "from 1.40" in message and "to 0.83" in message
    quadratic = roll(time, model="quadratic")
    assert quadratic.headline.value == approx(-0.07, abs=3e-4)
    assert (quadratic.noisy, codes(quadratic)) == ("x", [])
    assert amount(quadratic) in message


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (np.minimum(HOURS, 1.2) / 2, ("levelled off", "range: [0, 1.2]")),
        (HOURS * np.exp(1 - HOURS / 0.7), ("peaked", "range: [0, 0.")),
        (np.exp(-HOURS), ("fell", "model: exponential")),
        (1 / (1 + np.exp(9 - 6 * HOURS)), ("S shape", "model: sigmoid")),
    ],
)
def test_cortisol_that_bends(shape, words):
    result = cortisol(0.3 + shape + noise(30, 0.02), model="line")
    found = finding(result, "curvature")
    assert words[0] in found.message and words[1] in found.hint and words[1] not in found.message
    assert result.status == "check"


def test_range_keeps_the_points_and_gives_both_results():
    level = 0.3 + np.minimum(HOURS, 1.2) / 2 + noise(30, 0.02)
    result = cortisol(level, range=[None, 1.2])
    assert (result.n, len(result.traces[0].used), result.status) == (13, 30, "ok")
    assert result.series[0].textbook.slope == approx(np.polyfit(HOURS[:13], level[:13], 1)[0])
    assert amount(cortisol(level)) in finding(result, "excluded").message


def test_correlation_widens_the_interval_and_keeps_the_slope():
    time = np.arange(200) / 10
    result = cortisol(0.4 + 0.2 * time + signal.lfilter([1], [1, -0.6], noise(200, 0.05)), time)
    book = result.series[0].textbook
    assert result.headline.value == approx(book.slope)
    assert result.headline.uncertainty / book.slope_se == approx(2, rel=0.25)  # √((1 + ρ)/(1 − ρ))
    assert result.series[0].parameters[1].uncertainty == approx(book.slope_se)
    assert (codes(result), result.status) == (["serial-correlation"], "ok")


def test_a_slow_drift_under_a_sensors_noise():
    x = np.arange(5000.0)
    drift = signal.lfilter([1], [1, -0.99], noise(5000, 0.05))
    result = analyze(series(x, x + drift + noise(5000, 1, 2)))
    assert result.headline.uncertainty > 3 * result.series[0].textbook.slope_se


def test_unequal_and_non_normal_scatter_are_notes():
    x = np.arange(1.0, 101)
    growing = analyze(series(x, x * (1 + noise(100, 0.05))))
    clumped = analyze(series(x, x + np.sign(noise(100, 1, 2)) + noise(100, 0.1)))
    assert (codes(growing), growing.status) == (["unequal-scatter"], "ok")
    assert (codes(clumped), clumped.status) == (["non-normal"], "ok")


@pytest.mark.parametrize("n", [100, 6000])
@pytest.mark.parametrize(
    ("draw", "words"), [("standard_normal", None), ("random", "fall in clumps"), ("exponential", "lopsided")]
)
def test_the_shape_of_the_scatter(n, draw, words):
    x = np.arange(float(n))
    result = analyze(series(x, x + getattr(np.random.default_rng(3), draw)(size=n)))
    assert words in finding(result, "non-normal").message if words else "non-normal" not in codes(result)


def test_short_series_are_too_few_to_tell():
    outcomes = {check.name: check.outcome for check in roll(times()[:4], STATIONS[:4]).checks}
    assert outcomes["Normal residuals"] == outcomes["Serial correlation"] == "too few points to tell"
    assert outcomes["Trend"] == "passed"


def test_no_trend():
    assert codes(cortisol(0.4 + noise(30, 0.05, 5))) == ["no-trend"]


def test_unit_slips():
    assert "cm" in finding(roll(times(), STATIONS * 100), "implausible-size").message
    assert "ms" in finding(roll(times() * 1000), "implausible-size").message
    assert "nmol/l" in finding(cortisol(RISE * 1000), "implausible-size").message


@pytest.mark.parametrize(
    ("expected", "found"),
    [("1.5 ± 0.1 m/s", []), ("150 cm/s", []), (1.3, ["expected-mismatch"]), ("1.5 kg", ["bad-expected"])],
)
def test_expected(expected, found):
    assert codes(roll(times(), expected=expected)) == found


def test_unit_converts_the_headlines_and_the_findings():
    time = spoilt(times(), p5=5.4)
    metres, centimetres = roll(time), roll(time, unit="cm/s")
    assert centimetres.headline.ci_low == approx(100 * metres.headline.ci_low)
    assert centimetres.series[0].headline == centimetres.headline
    assert amount(centimetres) in centimetres.findings[0].message


def test_settings_that_cannot_act_are_findings():
    result = roll(times(), unit="kg", exclude=[{"row": 99}])
    assert (codes(result), result.headline) == (["unmatched-exclusion", "bad-unit"], roll(times()).headline)


def test_a_code_for_a_missing_value_is_not_a_slipped_decimal():
    time = [0, 0.25, 0.5, 0.75]
    coded = finding(cortisol([8.1, 10.9, -999, 17.0], time), "suspect-point")
    assert "A code for a missing value would explain it." in coded.message
    # No slip of the decimal point brings −870 near 14.
    assert "explain" not in finding(cortisol([8.1, 10.9, -870, 17.0], time), "suspect-point").message


@pytest.mark.parametrize(("place", "is_slip"), [(16, False), (24, True)])
def test_a_reading_near_a_crossing_of_zero_is_no_slipped_decimal(place, is_slip):
    # The line passes 6 errors from zero at the first place, and 38 at the second.
    x = np.arange(30.0)
    y = 0.4 * (x - 14.5) + 0.1 * np.resize([1, -1, -1, 1], 30)
    y[place] = 0.04 * (place - 14.5)
    result = analyze(series(x, y.round(3)))
    assert ("slipped decimal" in finding(result, "suspect-point").message) == is_slip
    assert result.n == 30 - is_slip


def test_no_swap_of_digits_is_finer_than_the_readings():
    y = spoilt((21.05 + 2.4 * np.arange(9) + noise(9, 0.04)).round(1), p0=21.5)
    assert "21.05" not in finding(analyze(series(np.arange(9.0), y)), "suspect-point").message


def test_a_result_held_by_a_bound_has_no_suspect_point():
    y = spoilt(2 * STATIONS + noise(10, 0.3), _0=18)
    result = analyze(series(STATIONS, y), bounds={"slope": [0, 1]})
    assert "at-bound" in codes(result) and "suspect-point" not in codes(result)


def test_unequal_scatter_does_not_open_the_intervals_of_a_clear_peak():
    rng, angles = np.random.default_rng(1), np.arange(0, 360, 30.0)
    rates = 5 + 40 * np.exp(-((angles - 170) ** 2) / 2 / 35**2)
    results = [analyze(series(angles, rng.poisson(rates)), model="gaussian") for _ in range(60)]
    assert sum("unbounded-parameter" in codes(result) for result in results) <= 0.05 * len(results)


def test_repeats_of_a_subject_count_once():
    rates = {"A": 0.1, "B": 0.2, "C": 0.6}
    every = [
        series(HOURS, 0.4 + rate * HOURS + noise(30, 1e-4, seed), name=f"{name} {seed}", subject=name)
        for name, rate in rates.items()
        for seed in range(4 if name == "A" else 2)
    ]
    result = analyze(*every, experiment="cortisol", predict=1)
    error = np.std(list(rates.values()), ddof=1) / 3**0.5
    assert (result.headline.value, result.headline.uncertainty) == approx((0.3, error), abs=1e-3)
    assert (result.predictions[0].value, result.predictions[0].uncertainty) == approx((0.7, error), abs=1e-3)
