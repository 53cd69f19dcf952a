import math
import time

import numpy as np
import pytest
from fit.made_up import analyze, codes, noise, series
from scipy import optimize, stats

X = np.linspace(0.5, 10, 20)
NOISE = np.random.default_rng(0).normal(size=20)
DECAY = 5 * np.exp(-X / 3) + 1 + 0.2 * NOISE


def decay(x, amplitude, tau, baseline):
    return amplitude * np.exp(-x / tau) + baseline


def fit(x, y, sigma=None, **keys):
    return analyze(series(x, y, y_error=sigma), **keys)


def named(result):
    return {parameter.name: parameter for parameter in result.series[0].parameters + result.series[0].derived}


def values_of(result):
    return [parameter.value for parameter in result.series[0].parameters]


def test_weighted_fit_matches_scipy():
    sigma = np.linspace(0.1, 0.4, 20)
    result = fit(X, DECAY, sigma, model="exponential")
    values, covariance = optimize.curve_fit(
        decay, X, DECAY, [5, 3, 1], sigma, absolute_sigma=True, ftol=1e-14
    )
    assert values_of(result) == pytest.approx(values, rel=1e-6)
    assert np.array(result.series[0].covariance) == pytest.approx(covariance, rel=1e-4)


def test_prediction_carries_the_covariance_along_the_curve():
    (a, tau, c), covariance = optimize.curve_fit(decay, X, DECAY, [5, 3, 1], ftol=1e-14)
    level, fall = decay(2, a, tau, c), math.exp(-2 / tau)
    gradient = np.array([fall, a * fall * 2 / tau**2, 1])
    error = math.sqrt(gradient @ covariance @ gradient)
    forward, backward = fit(X, DECAY, model="exponential", predict={"x": 2, "y": float(level)}).predictions
    assert (forward.value, forward.uncertainty) == pytest.approx((level, error), rel=1e-5)
    assert (backward.value, backward.uncertainty) == pytest.approx((2, error * tau / (a * fall)), rel=1e-5)


@pytest.mark.parametrize("size", [0.2, 0.6])
def test_profile_interval_ends_where_the_ssr_has_risen_by_t_squared(size):
    y = decay(X, 5, 3, 1) + size * NOISE
    result = fit(X, y, model="exponential")
    found = named(result)
    tau = found["tau"]
    for end in (tau.ci_low, tau.ci_high):
        ssr = np.linalg.lstsq(np.column_stack([np.exp(-X / end), X * 0 + 1]), y)[1][0]
        least = result.series[0].goodness.ssr
        assert math.sqrt((ssr - least) / (least / 17)) == pytest.approx(stats.t.ppf(0.975, 17), rel=3e-3)
    assert tau.ci_high - tau.value > 1.2 * (tau.value - tau.ci_low)
    assert found["half-life"].ci_high == pytest.approx(tau.ci_high * math.log(2))
    assert found["rate"].ci_low == pytest.approx(1 / tau.ci_high)


def test_adequate_linearised_interval_is_kept():
    tau = named(fit(X, decay(X, 5, 3, 1) + 0.002 * NOISE, model="exponential"))["tau"]
    assert tau.ci_high - tau.value == pytest.approx(stats.t.ppf(0.975, 17) * tau.uncertainty)


def test_units_of_a_decay():
    found = named(fit(X, DECAY, model="exponential", experiment="cortisol"))
    assert [parameter.unit for parameter in found.values()] == ["µmol/l", "h", "µmol/l", "1/h", "h"]


def test_fixed_parameter_is_held_and_frees_a_degree_of_freedom():
    result = fit(X, DECAY, model="exponential", fixed={"baseline": 1})
    values, _ = optimize.curve_fit(lambda x, a, tau: decay(x, a, tau, 1), X, DECAY, ftol=1e-14)
    assert values_of(result) == pytest.approx([*values, 1], rel=1e-6)
    assert result.series[0].goodness.dof == 18
    assert named(result)["baseline"].fixed


@pytest.mark.parametrize(
    ("model", "curve", "name", "low", "high"),
    [
        ("exponential", decay, "baseline", [-np.inf, -np.inf, 1.5], np.inf),
        ("exponential", decay, "tau", [-np.inf, 0.1, -np.inf], [np.inf, 2, np.inf]),
        ("quadratic", lambda x, a, b, c: a + b * x + c * x * x, "c2", -np.inf, [np.inf, np.inf, 0.01]),
    ],
)
def test_parameter_at_its_bound_has_no_uncertainty(model, curve, name, low, high):
    limits = [float(np.max(low)), float(np.min(high))]
    result = fit(X, DECAY, model=model, bounds={name: limits})
    values, _ = optimize.curve_fit(curve, X, DECAY, bounds=(low, high), ftol=1e-14, xtol=1e-14)
    assert values_of(result) == pytest.approx(values, rel=1e-5)
    assert [code for code in codes(result) if code != "serial-correlation"] == ["at-bound"]
    assert named(result)[name].uncertainty is None


def test_idle_bounds_change_only_the_interval():
    free = named(fit(X, DECAY, model="exponential"))["tau"]
    limit = (free.value + free.ci_high) / 2
    bounded = named(fit(X, DECAY, model="exponential", bounds={"tau": [0, limit]}))["tau"]
    assert (bounded.value, bounded.ci_high) == pytest.approx((free.value, limit))


def test_a_bound_closes_the_interval_of_an_angle():
    y = np.sin(X + 1) + 0.1 * NOISE
    free = named(fit(X, y, model="sine"))["phase"]
    limit = free.value - free.uncertainty
    bounded = named(fit(X, y, model="sine", bounds={"phase": [limit, None]}))["phase"]
    assert (bounded.value, bounded.ci_low) == pytest.approx((free.value, limit))


def test_a_sharp_step_leaves_its_levels_an_interval():
    steps = [(X > 5.2) + noise(20, 0.3, seed) for seed in range(20)]
    baselines = [named(fit(X, y, model="sigmoid"))["baseline"] for y in steps]
    widths = [p.ci_high - p.ci_low for p in baselines if None not in (p.ci_low, p.ci_high)]
    assert len(widths) > 5 and min(widths) > 0.3 / math.sqrt(10)


def test_a_costly_formula_on_a_long_record_ends():
    x, began = np.linspace(1, 100, 20_000), time.process_time()
    model = " + ".join(f"a{i}*sin(b{i}*x^2)" for i in range(10))
    fit(x, np.cos(x**3), model=model, start={f"{p}{i}": i + 1 for i in range(10) for p in "ab"})
    assert time.process_time() - began < 60


def test_inseparable_parameters_get_no_number_and_the_others_keep_theirs():
    result = fit(X, 2 * X + NOISE, model="a*b*x + c", start={"a": 1, "b": 1, "c": 0})
    found, line = named(result), stats.linregress(X, 2 * X + NOISE)
    assert codes(result) == ["inseparable-parameters"]
    assert found["a"].value is found["b"].uncertainty is None
    assert (found["c"].value, found["c"].uncertainty) == pytest.approx(
        (line.intercept, line.intercept_stderr)
    )


@pytest.mark.parametrize(
    ("x", "y", "keys", "code"),
    [
        (X, 9 - X + 0.3 * NOISE, {"model": "exponential"}, "unbounded-parameter"),
        (X, NOISE, {"model": "sine"}, "no-signal"),
        (X[:3], DECAY[:3], {"model": "sigmoid"}, "too-few-points"),
        (X, DECAY, {"model": "a*log(x - b)", "start": {"a": 1, "b": 2}}, "model-undefined"),
        (X, DECAY, {"model": "a*x + 9**9**9**9", "start": {"a": 1}}, "model-undefined"),
        (np.arange(60.0), np.sin(np.arange(60)) + np.sin(2 * np.arange(60)), {"model": "sine"}, "two-fits"),
    ],
)
def test_named_problems(x, y, keys, code):
    assert code in codes(fit(x, y, **keys))


def test_search_that_runs_away_gives_no_values():
    result = fit(np.arange(20.0), 2 + np.arange(20.0), model="exponential")
    assert codes(result) == ["no-convergence"]
    assert result.headline.value is None


@pytest.mark.parametrize("keys", [{"model": "exponential"}, {"model": "quadratic"}])
def test_unix_times_give_the_same_curve(keys):
    near, far = (fit(x, DECAY, predict=x.tolist(), **keys).predictions for x in (X, X + 1.7e9))
    assert [p.value for p in far] == pytest.approx([p.value for p in near], rel=1e-6)
    assert [p.uncertainty**2 for p in far] == pytest.approx([p.uncertainty**2 for p in near], rel=1e-5)


def test_formula_names_a_moved_origin():
    assert "(t − 1700000000.5)/τ" in fit(X + 1.7e9, DECAY, model="exponential", experiment="cortisol").formula


@pytest.mark.parametrize("preferred", [2, 358])
def test_tuning_peak_across_the_seam(preferred):
    x = np.arange(20) * 18.0
    y = 3 + 20 * np.exp(-(((x - preferred + 180) % 360 - 180) ** 2) / (2 * 30**2)) + 0.1 * NOISE
    assert values_of(fit(x, y, model="gaussian", period=360)) == pytest.approx(
        [preferred, 30, 20, 3], abs=0.5
    )


def test_broad_tuning_curve_is_taken_to_be_a_peak():
    x, rng = np.arange(12) * 30.0, np.random.default_rng(1)
    for _ in range(20):
        y = np.exp(-((x - 180) ** 2) / (2 * 75**2)) + 0.06 * rng.normal(size=12)
        assert values_of(fit(x, y, model="gaussian", period=360))[0] == pytest.approx(180, abs=20)


def test_falling_sigmoid_has_positive_gain_unless_the_baseline_is_fixed_on_top():
    y = 1 + 4 / (1 + np.exp(2 * (X - 5))) + 0.01 * NOISE
    assert values_of(fit(X, y, model="sigmoid")) == pytest.approx([1, 4, -2, 5], rel=0.02)
    assert values_of(fit(X, y, model="sigmoid", fixed={"baseline": 5})) == pytest.approx(
        [5, -4, 2, 5], rel=0.02
    )


def test_fast_sine_in_a_long_record():
    x = np.arange(5000.0)
    y = np.sin(2 * np.pi * x / 7.3 - 2) + np.random.default_rng(2).normal(size=5000)
    assert values_of(fit(x, y, model="sine"))[1] == pytest.approx(7.3, abs=1e-3)


@pytest.mark.parametrize("model", ["exponential", "sine", "gaussian", "sigmoid"])
@pytest.mark.parametrize("level", [0, 1, 3.3])
def test_flat_data_have_no_shape(model, level):
    result = fit(X, X * 0 + level, model=model)
    assert codes(result)
    assert result.headline.value is None


def test_growth_has_a_doubling_time():
    doubling = named(fit(X, 2 ** (X / 3) + 0.01 * NOISE, model="exponential"))["doubling time"]
    assert 2.9 < doubling.ci_low < doubling.value < doubling.ci_high < 3.1
