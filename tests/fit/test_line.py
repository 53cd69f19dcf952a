"""Straight lines against scipy, statsmodels and published results."""

import labreport
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from fit.made_up import STATIONS, analyze, codes, finding, noise, roll, series, times
from pytest import approx
from scipy import optimize, stats


@pytest.mark.parametrize("seed", range(8))
def test_textbook_is_linregress(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-5, 20, rng.integers(3, 200)) * 10.0 ** rng.integers(-6, 6)
    y = 3 * x + x.std() * rng.normal(size=len(x))
    book, known = analyze(series(x, y)).series[0].textbook, stats.linregress(x, y)
    ours = book.slope, book.intercept, book.r, book.p_value, book.slope_se, book.intercept_se
    assert ours == approx((*known, known.intercept_stderr), rel=1e-10, abs=0)
    assert book.mse == approx(np.mean((y - known.intercept - known.slope * x) ** 2), rel=1e-10, abs=0)
    assert (book.sum_x, book.sum_xx, book.sum_xy) == approx((sum(x), sum(x * x), sum(x * y)))


def test_norris_to_ten_digits(shared):
    y, x = np.loadtxt(shared / "reference/nist/Norris.dat", skiprows=60).T
    (result,) = analyze(series(x, y)).series
    book, certified = (
        result.textbook,
        (-0.262323073774029, 0.232818234301152, 1.00211681802045, 0.429796848199937e-3),
    )
    assert (book.intercept, book.intercept_se, book.slope, book.slope_se) == approx(
        certified, rel=1e-10, abs=0
    )
    assert [n for p in result.parameters for n in (p.value, p.uncertainty)] == approx(
        certified, rel=1e-10, abs=0
    )


def test_the_courses_published_figures():
    r, x = 0.9057931143970367, np.arange(100.0)
    along, across = np.linalg.qr(np.column_stack([np.ones(100), x, noise(100, 1)]))[0].T[1:]
    book = analyze(series(x, r * np.sign(along[-1]) * along + np.sqrt(1 - r * r) * across)).series[0].textbook
    assert book.r_squared == approx(0.82046116608908, abs=1e-13)
    assert book.p_value == approx(2.5177141e-38, rel=1e-7, abs=0)


def test_the_handouts_example_gives_two_and_not_3_125():
    t = np.arange(1, 11) / 2
    result = analyze(series(t, 3 + 2 * t))
    assert [p.value for p in result.series[0].parameters] == approx([3, 2])
    assert (codes(result), result.headline.uncertainty) == (["perfect-fit"], None)


@pytest.mark.parametrize("experiment", ["station-timing", "motion-track"])
def test_timestamps_change_nothing(experiment):
    near, far = (analyze(series(times() + t0, STATIONS), experiment=experiment) for t0 in (0, 1.8e9))
    assert far.headline.value == approx(near.headline.value, rel=1e-6)
    assert far.headline.uncertainty == approx(near.headline.uncertainty, rel=1e-4)
    assert codes(far) == codes(near) == []


def test_stations_invert_the_fit_of_time_on_position():
    known = sm.OLS(times(), sm.add_constant(STATIONS)).fit()
    result = roll(times())
    low, high = known.conf_int()[1]
    head = result.headline
    assert (head.value, head.ci_low, head.ci_high) == approx((1 / known.params[1], 1 / high, 1 / low))
    assert head.uncertainty == approx(known.bse[1] / known.params[1] ** 2)
    assert result.traces[0].residual == approx(known.resid)
    assert result.traces[0].influence == approx(known.get_influence().cooks_distance[0])
    # At each end of the intercept's interval, the band of time on position just reaches t = 0.
    intercept = result.series[0].parameters[0]
    band = known.get_prediction([[1, intercept.ci_low], [1, intercept.ci_high]]).conf_int()
    assert (band[0, 1], band[1, 0]) == approx((0, 0), abs=1e-9)
    assert "textbook" in result.textbook_note


def test_noisy_y_makes_the_textbook_fit_the_headline():
    result = roll(times(), noisy="y")
    assert result.headline.value == approx(stats.linregress(times(), STATIONS).slope)
    assert result.textbook_note == ""


def test_an_unbounded_interval_is_said_to_be():
    result = roll([1, 3, 1.5, 2.2], STATIONS[:4])
    assert (result.headline.ci_low, result.headline.ci_high, result.status) == (None, None, "check")
    assert "unbounded" in finding(result, "unbounded-interval").message


def test_bands_and_covariance_are_those_of_statsmodels():
    y = STATIONS + noise(10, 0.3)
    known, result = sm.OLS(y, sm.add_constant(STATIONS)).fit(), analyze(series(STATIONS, y))
    assert np.array(result.series[0].covariance) == approx(known.cov_params())
    for band, observed in (
        (result.traces[0].confidence_band, False),
        (result.traces[0].prediction_band, True),
    ):
        lower, upper = np.split(band, 2)
        ends = known.get_prediction(sm.add_constant(lower[:, 0])).conf_int(obs=observed)
        assert np.column_stack([lower[:, 1], upper[::-1, 1]]) == approx(ends)


def test_the_order_of_rows_changes_nothing():
    x = np.repeat(STATIONS, 5)
    y, order = x + noise(50, 0.3), np.random.default_rng(0).permutation(50)
    by_size = np.lexsort((y, x))
    first, second = (analyze(series(x[each], y[each])) for each in (order, by_size))
    assert (first.headline, first.checks) == (second.headline, second.checks)
    assert codes(second) == []


def test_stated_errors_weight_the_fit():
    errors = np.linspace(0.1, 0.5, 10)
    y = STATIONS + errors * noise(10, 1)
    known = sm.WLS(y, sm.add_constant(STATIONS), errors**-2).fit(cov_type="fixed scale")
    result = analyze(series(STATIONS, y, y_error=errors))
    assert (result.headline.value, result.headline.uncertainty) == approx((known.params[1], known.bse[1]))
    goodness = result.series[0].goodness
    assert (goodness.chi_squared, goodness.chi_squared_p) == approx((known.ssr, stats.chi2.sf(known.ssr, 8)))


def test_the_scatter_overrules_stated_errors_that_are_too_small():
    y = STATIONS + noise(10, 0.3)
    result, known = analyze(series(STATIONS, y, y_error=np.full(10, 0.03))), stats.linregress(STATIONS, y)
    assert result.headline.uncertainty == approx(known.stderr)
    assert result.headline.ci_high == approx(known.slope + stats.t.ppf(0.975, 8) * known.stderr)
    assert "too small" in finding(result, "stated-errors").title


def test_stated_errors_that_look_too_large_are_kept():
    result = analyze(series(STATIONS, STATIONS + noise(10, 0.3), y_error=np.full(10, 5.0)))
    assert result.headline.uncertainty == approx(5 / np.sqrt(82.5))  # σ/√Σ(x − x̄)²
    assert "too large" in finding(result, "stated-errors").title
    assert result.status == "ok"


def test_scatter_that_chi_squared_accepts_widens_the_headline_but_not_the_table():
    y = STATIONS + noise(10, 0.3)
    known = stats.linregress(STATIONS, y)
    result = analyze(series(STATIONS, y, y_error=np.full(10, known.stderr * np.sqrt(82.5) / 1.2)))
    slope = result.series[0].parameters[1]
    assert (result.headline.uncertainty, slope.uncertainty) == approx((known.stderr, known.stderr / 1.2))
    assert result.headline.ci_high == slope.ci_high == approx(known.slope + 1.959964 * known.stderr)
    assert codes(result) == []


@pytest.mark.parametrize("model", ["line", "proportional"])
@pytest.mark.parametrize("growth", [0, 1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_the_uncertainty_never_falls_as_the_stated_error_rises(model, growth, seed):
    x = np.arange(1.0, 31)
    y = x + noise(30, 0.2, seed) * (x / 20) ** growth
    results = [analyze(series(x, y, y_error=np.full(30, e)), model=model) for e in np.geomspace(0.05, 1, 40)]
    assert np.diff([result.headline.uncertainty for result in results]).min() > -1e-12


def test_a_zero_error_is_no_infinite_weight():
    y = STATIONS + noise(10, 0.3)
    result = analyze(series(STATIONS, y, y_error=np.arange(10) / 10))
    assert result.headline.value == approx(stats.linregress(STATIONS, y).slope)
    assert codes(result) == ["unusable-errors"]


@pytest.mark.parametrize("settings", [{}, {"noisy": "x"}, {"bounds": {"slope": [0, 9]}}])
def test_errors_on_both_axes_minimise_chi_squared(settings):
    ex, ey = np.linspace(0.1, 0.4, 10), np.linspace(0.5, 0.2, 10)
    x, y = STATIONS + ex * noise(10, 1, 4), 2 * STATIONS + ey * noise(10, 1, 5)
    best = optimize.least_squares(
        lambda p: (y - p[0] - p[1] * x) / np.hypot(ey, p[1] * ex), [0, 2], xtol=1e-14, ftol=1e-14
    )
    found = analyze(series(x, y, x_error=ex, y_error=ey), **settings).series[0].parameters
    assert [p.value for p in found] == approx(best.x, abs=1e-5)


def test_pearson_york(shared):
    x, y, wx, wy = np.loadtxt(shared / "reference/pearson_york.csv", delimiter=",", skiprows=1).T
    result = analyze(series(x, y, x_error=wx**-0.5, y_error=wy**-0.5))
    found = result.series[0].parameters
    published = [5.479910224, 0.294970735, -0.480533407, 0.057985009]
    assert [n for p in found for n in (p.value, p.uncertainty)] == approx(published, abs=1e-9)
    assert result.headline.uncertainty == approx(published[-1], abs=1e-9)


def test_sleepstudy_matches_the_mixed_model(shared):
    table = pd.read_csv(shared / "reference/sleepstudy.csv")
    result = labreport.analyze(table, x="Days", y="Reaction", series="Subject")
    assert (result.headline.value, result.headline.uncertainty) == approx((10.467, 1.546), abs=5e-4)
    assert "series-differ" in codes(result)


@pytest.mark.parametrize(
    ("x", "y", "code", "value"),
    [
        ([1, 2], [1, 3], "no-uncertainty", 2),
        ([1], [1], "too-few-points", None),
        ([2, 2, 2], [1, 2, 3], "identical-x", None),
        ([1, 2, 3, 4], [0.1, 0.1, 0.1, 0.1], "flat-line", 0),
        ([0.1, 0.2, 0.3, 0.4], [0.7, 1.4, 2.1, 2.8], "perfect-fit", 7),
    ],
)
def test_degenerate_data_get_a_true_statement(x, y, code, value):
    result = analyze(series(x, y))
    assert (codes(result), result.status) == ([code], "check")
    assert (result.headline.value, result.headline.uncertainty) == (approx(value), None)
    assert "passed" not in {check.outcome for check in result.checks if check.name != "Rests on one point"}


def test_backwards_motion_is_only_noted():
    result = roll(times(), STATIONS[::-1])
    assert result.headline.ci_low < result.headline.value < result.headline.ci_high < 0
    assert (codes(result), result.status) == (["backwards"], "ok")
