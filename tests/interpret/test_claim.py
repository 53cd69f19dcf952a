import numpy as np
import pytest
from classroom import analysis, dataset
from labreport import interpret
from labreport.interpret.claim import check_claim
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
    "end-points": 9 / (7.41 - 1.62),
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
        (f"{SLIPS['end-points'] * 100:.1f} cm/s", "end-points", "first and last"),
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


def test_an_answer_is_judged_to_the_digits_given():
    assert check("1.5 m/s").follows
    assert not check("1.520 m/s").follows
    assert check("1.52 m/s").slip == "rounding"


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
        ("2 m/s", "too few digits"),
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
    assert "mean of the textbook fits" in check(f"{mean:.4f} m/s", result).message
    assert "through all points" in check(f"{pooled:.4f} m/s", result).message
    ends = np.mean([9 / np.ptp(T), 9 / np.ptp(slower)])
    assert check(f"{ends:.4f} m/s", result).slip == "end-points"


def test_a_graders_exclusion_does_not_make_the_student_wrong():
    result = analysis(T, exclude=(Exclusion(row=2),))
    assert check(f"{LINE.slope:.4f} m/s", result).follows
    assert check(f"{linregress(T[1:], X[1:]).slope:.4f} m/s", result).follows


def test_the_fit_step_checks_the_answer():
    assert analysis(T, answer="1.51 ± 0.04 m/s").claim.follows


def test_data_that_give_no_result():
    claim = check("1.5 m/s", analysis([1.0] * 10, [2.0] * 10))
    assert "could not be checked" in claim.message and not claim.checked
