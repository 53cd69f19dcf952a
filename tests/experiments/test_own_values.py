"""What a student writes around the table of a declared experiment. The wire is synthetic."""

import re

import numpy as np
import pytest
import yaml
from labreport.report.tables import parameters
from pytest import approx

WIRE = {
    "columns": {"m": {"names": ["mass", "load"], "unit": "kg"}, "dL": {"names": ["extension"], "unit": "mm"}},
    "constants": {"g": "9.81 m/s^2", "L": "2.00 m", "d": "0.400 ± 0.004 mm"},
    "x": "m",
    "y": "dL",
    "result": "E = 4*g*L/(pi*d^2*slope)",
    "quantity": "Young's modulus",
    "unit": "GPa",
}
MASSES, EXTENSIONS = [1, 2, 3, 4, 5], [0.79, 1.55, 2.35, 3.12, 3.91]


def modulus(length=2.0, diameter=0.4):
    return 4 * 9.81 * length / (np.pi * diameter**2 * np.polyfit(MASSES, EXTENSIONS, 1)[0])


@pytest.fixture
def wire(analyze):
    def read(above="", below="", header="Mass (kg),Extension (mm)", **settings):
        rows = "".join(f"{m},{e}\n" for m, e in zip(MASSES, EXTENSIONS, strict=True))
        return analyze(
            f"{above}\n{header}\n{rows}{below}", experiments={"wire": WIRE}, experiment="wire", **settings
        )

    return read


@pytest.mark.parametrize(
    ("above", "theirs"),
    [
        ("L = 0.5 m", (0.5, 0.4)),
        ("Wire length = 195 cm\nDiameter: 0.39 ± 0.01 mm", (1.95, 0.39)),
        ("d = 0.035 cm", (2.0, 0.35)),
        ("L = 1.99 m", (1.99, 0.4)),
        ("Length of wire 1.05 m", (1.05, 0.4)),
    ],
)
def test_other_constants_are_a_question_whose_setting_takes_them(wire, above, theirs):
    asked = wire(above)
    [finding] = [each for each in asked.findings if each.code == "which-constants"]
    assert (asked.status, asked.headline.value) == ("check", approx(modulus()))
    answered = wire(above, **yaml.safe_load(finding.config))
    assert (answered.status, answered.headline.value) == ("ok", approx(modulus(*theirs)))
    assert answered.headline.uncertainty > 0.02 * answered.headline.value  # the diameter's 1%, twice


@pytest.mark.parametrize(
    "above",
    [
        "L = 2 m",
        "L = 2.003 m",
        "g = 9.8 m/s^2",
        "g = 10 m/s^2",
        "Bench height = 0.95 m",
        "h = 1.5 m",
        "Lab 5",
    ],
)
def test_the_same_values_and_other_things_are_no_question(wire, above):
    assert wire(above).status == "ok"


@pytest.mark.parametrize("label", ["E", "Young's modulus", "Young’s modulus", "Youngs modulus", "Y"])
def test_an_answer_under_any_of_its_names(wire, label):
    assert wire(below=f"\n{label} = {modulus():.0f} ± 4 GPa").claim.follows


@pytest.mark.parametrize("line", ["Modulus,200,GPa", "Average modulus,200,±,4,GPa", "Modulus (GPa),200"])
def test_an_answer_spread_over_cells(analyze, line):
    rows = "".join(f"{m},{e}\n" for m, e in zip(MASSES, EXTENSIONS, strict=True))
    declared = {"wire": WIRE | {"quantity": "modulus"}}
    result = analyze(f"Mass (kg),Extension (mm)\n{rows}{line}", experiments=declared, experiment="wire")
    assert (result.claim.follows, result.n, result.data.left_out) == (True, 5, ())


@pytest.mark.parametrize("line", ["Y = 200 GPa", "Y = 2.0 ± 0.1 kg", "Book value = 200 ± 5 GPa"])
def test_other_lines_are_no_answer(wire, line):
    assert wire(below=f"\n{line}").claim is None


@pytest.mark.parametrize("symbol", ["ΔL", "dL"])
def test_a_change_in_length_is_no_litre(wire, symbol):
    assert wire(header=f"m (kg),{symbol}", y=symbol).headline.value == approx(modulus())


def test_the_right_name_with_the_wrong_unit_is_said(wire):
    [finding] = wire(header="Load (N),Extension (mm)").findings
    assert "is in N, which does not convert to kg" in finding.message and not finding.config


def test_the_table_says_that_it_lacks_the_constants_errors(wire):
    assert "The result’s is larger" in parameters(wire()).note
    assert not parameters(wire(constants={"d": "0.4 mm"})).note


SECONDS, CELSIUS = np.arange(0, 360, 60), np.array([21.0, 24.6, 28.1, 31.8, 35.3, 38.9])
HEAT = 50 / 0.2 / np.polyfit(SECONDS, CELSIUS, 1)[0]


@pytest.fixture
def heat(analyze):
    def read(above="Mass = 200 g", unit="°C", degrees=CELSIUS, once="", t=None, m=None, **settings):
        columns = {
            "t": {"names": ["time"], "unit": "s", **(t or {})},
            "T": {"names": ["temperature"], "unit": "°C"},
            "m": {"names": ["mass"], "unit": "kg", **(m or {})},
        }
        declared = {"columns": columns, "constants": {"P": "50 ± 0.5 W"}, "x": "t/m", "y": "T"}
        declared |= {"result": "c = P/slope", "unit": "J/(kg K)"}
        rows = [f"{s},{d:.3f}" for s, d in zip(SECONDS, degrees, strict=True)]
        header = f"Time (s),Temperature ({unit})" + ",Mass (g)" * bool(once)
        text = "\n".join([above, header, f"{rows[0]},{once}", *rows[1:]])
        return analyze(text, experiments={"heat": declared}, experiment="heat", **settings)

    return read


@pytest.mark.parametrize("t", [{}, {"exact": True}])
@pytest.mark.parametrize("m", [{}, {"exact": True}, {"default": 0.3}, {"default": 0.3, "exact": True}])
@pytest.mark.parametrize("file", [{}, {"above": "Mass of water (g),200\n"}, {"above": "", "once": "200"}])
def test_a_value_measured_once_counts_however_it_is_declared_or_written(heat, t, m, file):
    result = heat(**file, t=t, m=m)
    assert (result.status, result.n, result.headline.value) == ("ok", 6, approx(HEAT))


@pytest.mark.parametrize("t", [{}, {"exact": True}])
def test_a_value_that_is_not_given(heat, t):
    assert heat("", t=t, m={"default": 0.4}).headline.value == approx(HEAT / 2)
    assert heat("", t=t, constants={"m": "200 g"}).headline.value == approx(HEAT)
    [finding] = heat("", t=t).findings
    assert "“Mass = … kg” above the table" in finding.message and not finding.config


def test_a_constant_in_a_form(heat):
    assert (
        "P = 45 W, but the result uses the lab’s P = 50 W."
        in heat("Mass (g),200\nPower (W),45\n").findings[0].message
    )


@pytest.mark.parametrize(
    ("unit", "degrees"),
    [("C", CELSIUS), ("deg C", CELSIUS), ("F", CELSIUS * 1.8 + 32), ("k", CELSIUS + 273.15)],
)
def test_a_temperature_without_its_degree_sign(heat, unit, degrees):
    assert heat(unit=unit, degrees=degrees).headline.value == approx(HEAT)


@pytest.mark.parametrize(
    ("unit", "joules"),
    [(unit, 1) for unit in ("J/(kg K)", "J/(kg·K)", "J/kg/K", "J/kg°C", "J/kgK", "J/(kg °C)", "J kg^-1 K^-1")]
    + [("kJ/(kg·K)", 1000), ("J/g°C", 1000), ("cal/g°C", 4184)],
)
@pytest.mark.parametrize("joint", [" = ", ":,"])
def test_an_answer_in_any_spelling_of_a_compound_unit(heat, unit, joules, joint):
    claim = heat(f"Mass = 200 g\nAnswer{joint}{HEAT / joules:.4g} {unit}").claim
    assert claim.follows, claim.message


def test_the_result_without_a_stray_point_keeps_the_constants_error(heat):
    degrees = (21 + 0.06 * SECONDS + [0.0, 0.01, 0.5, -0.01, 0.0, 0.01]).round(2)
    [finding] = [each for each in heat(degrees=degrees).findings if each.code == "suspect-point"]
    assert re.search(r"Without this point, c = 41\d\d ± 4[12] J", finding.message)  # the power's 1%
