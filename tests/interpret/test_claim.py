import answers as simulation
import labreport
import numpy as np
import pytest
from classroom import analysis, dataset
from labreport import interpret
from labreport.answers.claim import check_claim
from labreport.settings import Exclusion, Settings
from scipy.stats import linregress

# The clock started early and the timing is rough, so that every slip gives different digits.
T = np.array([1.62, 2.11, 3.12, 3.45, 4.41, 4.79, 5.71, 6.08, 7.13, 7.41])
X = np.arange(1.0, 11.0)
LINE = linregress(T, X)
RESULT = analysis(T)


def check(text, result=RESULT):
    return check_claim(text, result.data, result)


@pytest.mark.parametrize(
    "text",
    [
        "1.51 ± 0.04 m/s",
        "1,51 +/- 0,04 m/s",
        "v = 1.51(4) m/s",
        "151 ± 4 cm/s",
        "velocity: 1.51 ± 0.04 m/s (R² = 0.99)",
        "I got about 1.51 ± 0.04 m/s.",
        "(1.51 ± 0.04) m s^-1",
        "1.51e0 ± 0.04 m/s",
        "1510 ± 40 mm/s",
        "1511 ± 40 mm/s",
        "1.51 m/s ± 3%",
        "1.5 ± 0.1 m/s",  # half the 95% interval
        f"{LINE.slope:.3f} ± {LINE.stderr:.3f} m/s",
        f"{1 / linregress(X, T).slope:.3f} ± 0.040 m/s",
    ],
)
def test_a_right_answer_follows_with_nothing_to_add(text):
    claim = check(text)
    assert (claim.follows, claim.slip) == (True, "")
    assert claim.message.count(". ") == 0, claim.message


SLIPS = {
    "axes-swapped": linregress(X, T).slope,
    "through-origin": np.linalg.lstsq(T[:, None], X)[0][0],
    "last-point": 10 / 7.41,
    "mean-ratio": np.mean(X / T),
    "sums-without-n": (sum(T * X) - sum(T) * sum(X)) / (sum(T * T) - sum(T) ** 2),
    "mean-of-steps": np.mean(1 / np.diff(T)),
    "intercept": LINE.intercept,
    "sign": -LINE.slope,
    "unit": LINE.slope * 100,
}


@pytest.mark.parametrize("slip", SLIPS)
def test_each_slip_is_named(slip):
    claim = check(f"{SLIPS[slip]:.4g} m/s")
    assert (claim.follows, claim.slip) == (False, slip)


def test_the_handouts_sums():
    times = np.arange(1, 11) / 2
    claim = check("3.125 m/s", analysis(times, 3 + 2 * times, noisy="y"))
    assert claim.slip == "sums-without-n"
    assert "N·Σtx" in claim.message


@pytest.mark.parametrize(
    ("text", "slip", "words"),
    [
        ("1.51 cm/s", "unit", "its unit is m/s, not cm/s"),
        ("1.51 m", "unit", "its unit is m/s, not m"),
        ("151", "unit", "right in cm/s"),
        (f"{LINE.slope / 0.3048:.2f} m/s", "unit", "right in ft/s"),
        (f"{SLIPS['axes-swapped']:.3f} s/m", "axes-swapped", "swapping the axes"),
        (f"{SLIPS['last-point'] * 100:.1f} cm/s", "last-point", "the last x by the last t"),
        ("2 m/s", "", "too few digits"),
        ("2.71 m/s", "", "None of the usual slips"),
        ("2.71 kg", "", "cannot be converted"),
        ("about one and a half", "", "could not be read"),
        ("0 m/s", "", "does not follow"),
        ("1e308 m/s", "", "does not follow"),
    ],
)
def test_a_wrong_answer_is_explained(text, slip, words):
    claim = check(text)
    assert (claim.follows, claim.slip) == (False, slip)
    assert words in claim.message


def test_an_answer_within_one_standard_error_agrees():
    assert "agrees" in check("1.545 m/s").message  # the fit gives 1.511 ± 0.044
    assert not check("1.570 m/s").follows


def test_precise_data_are_judged_to_the_digits_given():
    result = analysis(0.3 + X / 1.4912 + 0.001 * (-1) ** X)
    assert [check(f"{v} m/s", result).follows for v in ("1.5", "1.49", "1.50", "1")] == [
        True,
        True,
        False,
        False,
    ]
    assert check("1.50 m/s", result).slip == "rounding"


def test_a_slip_is_named_only_when_it_matters():
    assert check(f"{9 / np.ptp(T):.3f} m/s").follows
    rough = np.r_[1.80, T[1:-1], 7.30]
    assert check(f"{9 / np.ptp(rough):.3f} m/s", analysis(rough)).slip == "end-points"


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("1.51 ± 0.04 m/s", (True, True, True)),
        ("1.51 ± 0.04", (True, False, True)),
        ("1.51 ± 0.9 m/s", (True, True, False)),
        ("1.51 m/s", (True, True, False)),
        ("2.71 ± 0.04 m/s", (False, True, True)),
        ("2.71 ± 0.04 kg", (False, False, False)),
    ],
)
def test_the_value_the_unit_and_the_uncertainty_are_marked_apart(text, marks):
    claim = check(text)
    assert (claim.follows, claim.has_unit, claim.fair_uncertainty) == marks


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1.51 ± 0.40 m/s", "± is too large"),
        ("1.511 ± 0.004 m/s", "± is too small"),
        ("1.51 ± 0 m/s", "± is too small"),
        ("1.51 m/s", "no ±"),
        ("1.51 ± 0.04", "Give its unit, m/s"),
        (f"{LINE.slope:.6f} ± 0.04 m/s", "too many digits"),
        (f"{LINE.slope:.6f} ± {LINE.stderr:.6f} m/s", "too many digits"),
        (f"{LINE.slope:.6f} m/s", "too many digits"),
        ("1.5 ± 0.04 m/s", "too few digits"),
    ],
)
def test_what_else_is_off_is_said(text, words):
    claim = check(text)
    assert claim.follows
    assert words in claim.message


def test_several_rolls_may_be_averaged_or_pooled():
    slower = T * 1.2 + 0.1
    result = interpret.analyze(dataset((T, X), (slower, X)), Settings())
    mean = (LINE.slope + linregress(slower, X).slope) / 2
    pooled = linregress(np.r_[T, slower], np.r_[X, X]).slope
    assert "textbook fit, averaged over each roll" in check(f"{mean:.4f} m/s", result).message
    assert "through all points" in check(f"{pooled:.4f} m/s", result).message
    ratios = np.mean([X / T, X / slower])
    assert check(f"{ratios:.4f} m/s", result).slip == "mean-ratio"


def test_a_graders_exclusion_does_not_make_the_student_wrong():
    result = analysis(T, exclude=(Exclusion(row=2),))
    assert check(f"{LINE.slope:.4f} m/s", result).follows
    assert check(f"{linregress(T[1:], X[1:]).slope:.4f} m/s", result).follows


def test_the_fit_step_checks_the_answer():
    assert analysis(T, answer="1.51 ± 0.04 m/s").claim.follows


def test_data_that_give_no_result():
    claim = check("1.5 m/s", analysis([1.0] * 10, [2.0] * 10))
    assert "could not be checked" in claim.message and not claim.checked


def read(tmp_path, header, columns, lines="", **settings):
    """A synthetic file, with those lines under its table."""
    rows = "".join(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))
    (tmp_path / "data.csv").write_text(f"{header}\n{rows}{lines}\n", encoding="utf-8")
    return labreport.analyze(tmp_path / "data.csv", **settings)


LENGTHS, PERIODS = np.array([0.2, 0.4, 0.6, 0.8, 1.0]), np.array([0.902, 1.262, 1.559, 1.790, 2.009])
SQUARES = linregress(LENGTHS, PERIODS**2).slope
G = f"{4 * np.pi**2 / SQUARES:.2f} ± 0.07 m/s^2"
PENDULUM = "Length (m),Period (s)", (LENGTHS, PERIODS)
SECONDS = np.arange(0.0, 200, 20)
COUNTS = np.round(900 * np.exp(-SECONDS / 80) + 3 * (-1) ** np.arange(10))
DECAY = "Time (s),Counts", (SECONDS, COUNTS)


@pytest.mark.parametrize("settings", [{}, {"model": "2*pi*sqrt(x/g)", "start": {"g": 9.8}}])
@pytest.mark.parametrize(
    "lines",
    [
        f"g = {G}",
        f"Our g: {G}",
        f"g,=,{G}",
        f"Acceleration due to gravity = {G}",
        f"g = {G}\nexpected g = 9.81 m/s^2",
    ],
)
def test_the_result_may_stand_in_the_file_under_its_own_name(tmp_path, lines, settings):
    result = read(tmp_path, *PENDULUM, lines, **settings)
    assert (result.claim.text, result.claim.follows, result.n, result.status) == (G, True, 5, "ok")


def test_a_slope_on_the_way_is_judged_as_a_slope(tmp_path):
    line = f"slope = {SQUARES:.2f} ± 0.03 s^2/m"
    claim = read(tmp_path, *PENDULUM, line).claim
    assert (claim.follows, claim.quantity) == (True, "slope")
    assert read(tmp_path, *PENDULUM, f"g = {G}\n{line}").claim.text == G
    assert read(tmp_path, *PENDULUM, f"g = {SQUARES:.2f} m/s^2").claim.slip == "other-quantity"


def test_a_constant_in_the_file_is_no_answer_and_that_is_said(tmp_path):
    columns = [1, 2, 3, 4], [0.041, 0.079, 0.121, 0.16]
    result = read(tmp_path, "Force (N),Stretch (m)", columns, "g = 9.81 m/s^2")
    assert result.claim is None
    assert "“g = 9.81 m/s^2” was not used, as data or as your answer." in result.data.notes


def test_a_row_named_by_a_letter_stays_data(tmp_path):
    result = read(tmp_path, "Point,x,y", ("abcdefgk", range(8), 2 * np.arange(8) + COUNTS[:8] % 2))
    assert (result.claim, result.n) == (None, 8)


@pytest.mark.parametrize(
    ("line", "follows", "slip"),
    [
        ("tau = 80 ± 1 s", True, ""),
        ("τ = 1.33 min", True, ""),
        ("half-life = 55.5 s", True, ""),
        ("t1/2 = 55.5 s", True, ""),
        ("decay rate = 0.0125 1/s", True, ""),
        ("answer = 0.0125 1/s", True, ""),
        ("tau = 55.5 s", False, "other-quantity"),
        ("answer = 55.5 s", False, "other-quantity"),
        ("half-life = 80 s", False, "other-quantity"),
    ],
)
def test_the_quantity_that_is_named_is_the_one_judged(tmp_path, line, follows, slip):
    claim = read(tmp_path, *DECAY, line, model="exponential", fixed={"baseline": 0}).claim
    assert (claim.follows, claim.slip) == (follows, slip)


def test_a_quantity_that_the_report_lacks_is_not_called_wrong():
    assert not check("time constant = 3.2 s").checked
    assert not check("a = 0.1 m/s^2").checked


def test_the_result_counts_before_what_else_a_student_works_out(tmp_path):
    result = read(tmp_path, "Time (s),Position (m)", (T, X), "v = 1.51 m/s\na = 0.01 ± 0.02 m/s^2")
    assert (result.claim.text, result.claim.follows) == ("1.51 m/s", True)


def test_a_curve_may_be_straightened(tmp_path):
    s, v = np.array([0.5, 1, 2, 4, 8, 16]), np.array([2.1, 3.2, 5.1, 6.6, 8.1, 8.8])
    result = read(tmp_path, "x,y", (s, v), model="top*x/(K + x)", start={"top": 9, "K": 2})
    reciprocals = linregress(1 / s, 1 / v)
    claim = check(f"K = {reciprocals.slope / reciprocals.intercept:.4f}", result)
    assert claim.follows and "a line of 1/y against 1/x" in claim.message


def test_a_tracked_fall_may_be_plotted_against_time_squared(tmp_path):
    t = np.arange(40) / 100
    h = np.round(4.9 * (t + 0.004) ** 2 + 0.0002 * (-1) ** np.arange(40), 4)
    line = f"g = {2 * linregress(t**2, h).slope:.3f} m/s^2"
    result = read(tmp_path, "Time (s),Height (m)", (t, h), line, experiment="free-fall")
    assert result.model == "quadratic" and "a line of h against t²" in result.claim.message


def test_a_velocity_is_judged_by_a_line_when_the_model_is_another():
    result = analysis(T, model="quadratic")
    assert check(f"v = {LINE.slope:.3f} m/s", result).follows
    assert check(f"{LINE.slope:.3f} m/s", result).follows
    assert not check("v = 1.8 m/s", result).follows


def test_a_speed_has_no_sign():
    result = analysis(T, X[::-1], experiment="motion-track")
    assert check("speed = 1.50 m/s", result).follows
    assert check("velocity = 1.50 m/s", result).slip == "sign"


def test_a_curve_may_be_fitted_with_the_points_that_a_grader_left_out(tmp_path):
    y = np.r_[3 * X[:-1] ** 2 + (-1) ** X[:-1] / 10, 330]
    result = read(tmp_path, "x,y", (X, y), model="c*x^2", start={"c": 1}, exclude=[{"row": 11}])
    with_all = X**2 @ y / np.sum(X**4)
    assert [check(f"c = {c:.3f}", result).follows for c in (3, with_all, 3.06)] == [True, True, False]


def test_an_answer_that_names_a_condition_is_judged_by_it(tmp_path):
    case = simulation.conditions(np.random.default_rng(1))
    result = read(tmp_path, ",".join(case.columns), case.columns.values())
    stress = f"{case.sound['stress']:.2f} nmol/l/min"
    labels = "stress rate", "rate at rest", "Δrate"
    assert [check(f"{label} = {stress}", result).follows for label in labels] == [True, False, False]


def test_a_course_declares_its_own_other_ways(tmp_path):
    header, f, length = "f (Hz),L (m)", np.array([256, 320, 384, 512]), np.array([0.320, 0.253, 0.208, 0.153])
    columns = {"f": {"unit": "Hz"}, "L": {"unit": "m"}}
    sound = {"columns": columns, "x": "1/f", "y": "L", "result": "v = 4*slope"}

    def follows(**keys):
        line, experiments = f"v = {np.mean(4 * f * length):.1f} m/s", {"sound": sound | keys}
        return read(
            tmp_path, header, (f, length), line, experiment="sound", experiments=experiments
        ).claim.follows

    assert follows(also=[{"result": "4*f*L"}]) and not follows()
    with pytest.raises(ValueError, match=r"`also\.result` uses 'F'"):
        follows(also=[{"result": "4*F*L"}])


@pytest.mark.parametrize("name", simulation.STUDIES)
def test_simulated_students_are_judged_fairly(name):
    tally = simulation.study(name, count=4, seed=1)
    assert set(simulation.share(tally, "sound", "accepted").values()) == {1}
    assert set(simulation.share(tally, "wrong", "accepted").values()) == {0}
    assert set(simulation.share(tally, "slip", "named").values()) <= {1}
