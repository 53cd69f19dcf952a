import numpy as np
import pytest
from fit.made_up import analyze, series

X = np.arange(1.0, 13)
NOISE = np.random.default_rng(0).normal(size=12)


def rivals(*every, **settings):
    result = analyze(*every, **settings)
    return result.rivals, result.verdict


def ssr(x, y, degree, weights=None):
    return np.sum((y - np.polyval(np.polyfit(x, y, degree, w=weights), x)) ** 2)


def test_figures_match_plain_fits():
    y = 3 + 2 * X + NOISE
    table, verdict = rivals(series(X, y))
    ssrs = [ssr(X, y, 1), ssr(X, y, 0), np.linalg.lstsq(X[:, None], y)[1][0], ssr(X, y, 2)]
    assert [row.model for row in table] == ["line", "flat line", "proportional", "quadratic"]
    assert [row.chosen for row in table] == [True, False, False, False]
    for row, expected in zip(table, ssrs, strict=True):
        k = row.parameters + 1
        assert row.mse == pytest.approx(expected / 12)
        assert row.r_squared == pytest.approx(1 - expected / ssrs[1], abs=1e-12)
        assert row.aicc == pytest.approx(12 * np.log(expected / 12) + 2 * k + 2 * k * (k + 1) / (12 - k - 1))
    assert verdict == "By AICc, no rival fits clearly better than the line."


def test_station_residuals_lie_along_time():
    t = X / 1.5 + 0.1 * NOISE
    assert rivals(series(t, X), noisy="x")[0][0].mse == pytest.approx(ssr(X, t, 1) / 12)


def test_each_series_has_its_own_weighted_fit():
    y, sigma = X + NOISE, X / 10
    table, _ = rivals(series(X + 1.7e9, y, y_error=sigma), series(X[:7], -3 * y[:7], y_error=sigma[:7]))
    expected = ssr(X, y, 2, 1 / sigma) + ssr(X[:7], -3 * y[:7], 2, 1 / sigma[:7])
    assert table[-1].mse == pytest.approx(expected / 19)


def test_two_different_x_leave_the_quadratic_no_better():
    x = np.repeat([0.1, 0.7], 6)
    table, _ = rivals(series(x, x + NOISE))
    assert table[-1].mse == pytest.approx(table[0].mse)


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [
        (X, X**2 + NOISE, "The quadratic fits clearly better"),
        (X, NOISE, "over a flat line"),
        (X, 0.1 + 0.3 * X, "passes through every point"),
        (X[:3], NOISE[:3], "too few points"),
    ],
)
def test_verdicts(x, y, words):
    assert words in rivals(series(x, y))[1]


def test_missing_baseline_is_suggested():
    y = np.exp(-X / 2) + 1 + NOISE / 100
    table, verdict = rivals(series(X, y), model="exponential", fixed={"baseline": 0})
    assert [row.model for row in table] == [
        "exponential without baseline",
        "flat line",
        "line",
        "exponential",
    ]
    assert verdict.startswith("The exponential fits clearly better than the exponential without baseline")


def test_curve_through_station_timings_has_its_mse_along_time():
    t = X / 1.5 + 0.1 * NOISE
    table, _ = rivals(series(t, X), model="proportional", noisy="x")
    assert table[0].mse == pytest.approx(np.linalg.lstsq(X[:, None], t)[1][0] / 12)
