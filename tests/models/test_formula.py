import math
import subprocess
import sys

import numpy as np
import pytest
from labreport.errors import UserError
from labreport.models.choice import choose, validate
from labreport.models.evaluate import evaluate
from labreport.models.formula import FUNCTIONS, linear_parameters, parse
from labreport.settings import Settings, parse_settings


def value(text, x=2.0, **parameters):
    steps = parse(text, tuple(parameters))
    return evaluate(steps, np.array(list(parameters.values()), float), np.array([x]))[0][0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 3*x^2", 13),
        ("-x^2", -4),
        ("x^3^2", 512),
        ("x**-1", 0.5),
        ("3·x² − 1", 11),
        ("exp[-x]/.5e1", math.exp(-2) / 5),
        ("ln(e) + cos(pi)", 0),
        ("x\n  + 007", 9),
    ],
)
def test_arithmetic(text, expected):
    assert value(text) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["lambda", "E", "e", "gamma", "b1", "λ", "None", "in", "w0", "exp"])
def test_any_name_can_be_a_parameter(name):
    assert value(f"{name}*exp(x)", **{name: 3}) == pytest.approx(3 * math.exp(2))


@pytest.mark.parametrize("text", [f"b*{name}(a*x)" for name in FUNCTIONS] + ["(a + x)^b/(b - a*x)", "-a"])
def test_derivatives_match_differences(text):
    steps, values, x = parse(text, ("a", "b")), np.array([0.7, 1.9]), np.array([0.2, 0.9])
    _, found = evaluate(steps, values, x, (0, 1, -1))
    for column, h in enumerate(1e-6 * np.eye(3)):
        up, down = (evaluate(steps, values + side * h[:2], x + side * h[2])[0] for side in (1, -1))
        assert found[:, column] == pytest.approx((up - down) / 2e-6, abs=1e-7)


@pytest.mark.parametrize(
    ("text", "linear"), [("a*exp(-b*x) + c", (0, 2)), ("a*b*x + c", (0, 2)), ("x/a + b^2 - c/x", (2,))]
)
def test_linear_parameters(text, linear):
    assert linear_parameters(parse(text, ("a", "b", "c")), (0, 1, 2)) == linear


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a*__import__('os')", 'cannot hold "\'"'),
        ("a*x.real", "cannot hold '.'"),
        ("a*open(x)", "'open' is not a function"),
        ("a(x + 1)", "to multiply, write"),
        ("a if x else a", "cannot be read"),
        ("2x + a", "cannot be read"),
        ("a*exp()", "cannot be read"),
        ("a*exp(*x)", "cannot be read"),
        ("a*exp(**x)", "cannot be read"),
        ("a*exp", "needs brackets"),
        ("a*t", "'t' has no value"),
        ("2*x", "'a' is in `start` or `fixed` but not in the formula"),
        ("(" * 400 + "a*x" + ")" * 400, "cannot be read"),
        ("-" * 900 + "a*x", "nested more than"),
        ("a" + "+x" * 100_000, "longer than 1000"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(text, message):
    with pytest.raises(UserError, match=message):
        validate(Settings(model=text, start={"a": 1}))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"model": "exponental"}, "did you mean exponential"),
        ({"model": "polynomial"}, "needs a `degree`"),
        ({"model": "sigmoid", "fixed": {"top": 1}}, "are baseline, gain, slope, midpoint"),
        ({"bounds": {"slope": [2, 1]}}, "low below high"),
        ({"bounds": {"slope": [0, 1]}, "start": {"slope": 2}}, "outside its `bounds`"),
        ({"fixed": {"slope": 1, "intercept": 0}}, "nothing is left"),
        ({"fixed": {"slope": math.nan}}, "finite"),
        ({"model": "a*x", "start": {"a": 1, "x": 1}}, "variable"),
        ({"model": "line", "degree": 2}, "`degree` is for"),
    ],
)
def test_bad_settings(keys, message):
    with pytest.raises(UserError, match=message):
        validate(parse_settings(keys))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a*x/(b + x)", ["m", "s"]),
        ("a*x + b*x^2/2", ["m/s", "m/s²"]),
        ("a*sin(2*pi*x*b)", ["m", "1/s"]),
        ("a*x + b*9.81*x^2", ["m/s", ""]),
        ("a*x^b", ["", ""]),
    ],
)
def test_units_follow_from_the_formula(text, expected):
    model = choose(Settings(model=text, start={"a": 1, "b": 1}))
    assert [parameter.unit("s", "m") for parameter in model.parameters] == expected


def test_formula_is_shown_with_the_axes_symbols():
    model = choose(Settings(model="y = x0*exp(-x**2/w) + pi*1e-3", start={"x0": 1, "w": 1}))
    assert model.shown("t", "c") == "c = x0·exp(−t²/w) + π·1e-3"


def test_validation_loads_no_numerical_library():
    program = (
        "import sys; from labreport.models.choice import validate\n"
        "from labreport.settings import Settings\n"
        "validate(Settings(model='sine')); validate(Settings(model='a*x', start={'a': 1}))\n"
        "sys.exit('numpy' in sys.modules or 'scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
