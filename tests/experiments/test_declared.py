"""Experiments that a course declares in config.yaml."""

import labreport
import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml
from labreport.blank import write_blank
from labreport.config import load_config
from manual import saved_as
from pytest import approx
from scipy.stats import linregress

MANUAL = yaml.safe_load(saved_as("config.yaml", "docs/instructors.md"))
WOBBLE = 1 + np.array([2, -3, 0, 3, -1, -1, 1]) / 1000
BOYLE = {
    "columns": {"V": {"names": ["volume"], "unit": "ml"}, "P": {"names": ["pressure"], "unit": "kPa"}},
    "constants": {"R": "8.314 J/mol/K", "T": "293 K"},
    "x": "1/V",
    "y": "P",
    "result": "n = slope/(R*T)",
    "unit": "mmol",
}
ML = np.arange(20.0, 55, 5)
KPA = 4000 / ML * WOBBLE


def boyle(table, declared=BOYLE, **settings):
    return labreport.analyze(pd.DataFrame(table), experiments={"boyle": declared}, **settings)


def test_the_manuals_experiment(analyze):
    hertz = np.arange(300.0, 1000, 100)
    centimetres = (100 * 343 / (4 * hertz) - 1.2) * WOBBLE
    text = "Frecuencia (Hz),Air column (cm)\n" + "".join(
        f"{f},{c}\n" for f, c in zip(hertz, centimetres, strict=True)
    )
    result, line = analyze(text, experiments=MANUAL["experiments"]), linregress(1 / hertz, centimetres / 100)
    assert (result.experiment, result.status, result.headline.unit) == ("sound", "ok", "m/s")
    assert (result.headline.value, result.headline.uncertainty) == approx((4 * line.slope, 4 * line.stderr))


@pytest.mark.parametrize(
    "table",
    [
        {"Volume (ml)": ML, "Pressure (kPa)": KPA},
        {"Druck (bar)": KPA / 100, "Volumen (l)": ML / 1000},
        {"V (cm^3)": ML, "P (mmHg)": KPA / 0.133322387415},
    ],
)
def test_boyles_law_in_any_unit(table):
    head = boyle(table).headline
    assert (head.symbol, head.unit, head.value) == (
        "n",
        "mmol",
        approx(linregress(1 / ML, KPA).slope / 8.314 / 293),
    )


def test_columns_says_where_they_are():
    result = boyle({"one": KPA, "two": ML}, experiment="boyle", columns={"V": "B", "P": "one"})
    assert (result.status, result.series[0].textbook.slope) == ("ok", approx(linregress(1 / ML, KPA).slope))
    assert "which-column" in [f.code for f in boyle({"one": KPA, "two": ML}, experiment="boyle").findings]


def test_stated_errors_go_through_the_formulas():
    declared = BOYLE | {"x": "P", "y": "1/V", "result": "c = 1/slope", "unit": "J"}
    result = boyle({"Volume (l)": ML / 1000, "Volume error (ml)": 0.5, "Pressure (kPa)": KPA}, declared)
    assert result.data.series[0].y_error == approx(0.5 / ML**2)
    (slope, _), covariance = np.polyfit(KPA, 1 / ML, 1, w=ML**2 / 0.5, cov="unscaled")
    assert result.headline.uncertainty == approx(covariance[0, 0] ** 0.5 / slope**2 / 1000)


@pytest.mark.parametrize("keys", [{}, {"y": "P/(R*T)", "result": "n = slope"}])
def test_an_uncertain_constant_adds_in_quadrature(keys):
    table = {"Volume (ml)": ML, "Pressure (kPa)": KPA}
    exact = boyle(table, BOYLE | keys).headline
    rough = boyle(table, BOYLE | keys, constants={"T": "293 ± 3 K"}).headline
    assert rough.uncertainty == approx(np.hypot(exact.uncertainty, exact.value * 3 / 293), rel=1e-3)


def test_a_result_of_two_parameters_in_degrees_celsius():
    declared = {
        "columns": {"T": {"names": "temperature", "unit": "°C"}, "P": {"names": "pressure", "unit": "kPa"}},
        "x": "T",
        "y": "P",
        "result": "zero = -intercept/slope",
    }
    kelvin = np.arange(280.0, 350, 10)
    result = boyle({"Temperature (K)": kelvin, "Pressure (kPa)": kelvin / 3 * WOBBLE}, declared)
    (b, a), covariance = np.polyfit(kelvin - 273.15, kelvin / 3 * WOBBLE, 1, cov=True)
    gradient = np.array([a / b**2, -1 / b])
    assert (result.headline.value, result.headline.unit) == (approx(-a / b), "°C")
    assert result.headline.uncertainty == approx(np.sqrt(gradient @ covariance @ gradient))


def test_angles_go_into_a_sine_as_radians():
    columns = {"i": {"names": "incidence", "unit": "deg"}, "r": {"names": "refraction", "unit": "deg"}}
    declared = {"columns": columns, "x": "sin(r)", "y": "sin(i)", "result": "n = slope"}
    i = np.radians(np.arange(10.0, 80, 10))
    result = boyle({"Incidence (°)": np.degrees(i), "Refraction (rad)": np.arcsin(np.sin(i) / 1.5)}, declared)
    assert (result.headline.value, result.headline.unit) == (approx(1.5), "")


def test_a_point_without_a_value_is_named():
    result = boyle({"Volume (ml)": [0, *ML], "Pressure (kPa)": [0, *KPA]})
    assert (result.n, result.status) == (7, "check") and "row 2" in result.findings[0].message


def test_extending_keeps_the_rest():
    ours = {
        "our-pendulum": {"extends": "pendulum", "expected": "9.793 m/s^2", "columns": {"L": {"unit": "cm"}}}
    }
    table = pd.DataFrame({"Length": 2 * ML, "Period": 2 * np.pi * np.sqrt(2 * ML / 981) * WOBBLE})
    result = labreport.analyze(table, experiments=ours, experiment="our-pendulum")
    assert (result.headline.value, result.expected.value) == (approx(9.81, rel=0.01), 9.793)
    assert (
        labreport.analyze(table, experiments=ours, experiment="our-pendulum", expected=9).expected.value == 9
    )


def test_a_courses_template_reads_back(tmp_path):
    declared = {"boyle": BOYLE, "boyle-2": {"extends": "boyle", "constants": {"T": "300 K"}}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"experiments": declared}))
    for name in declared:
        write_blank(name, path := tmp_path / f"{len(name)}.xlsx", tmp_path)
        book = openpyxl.load_workbook(path)
        for row, values in enumerate(zip(KPA, ML, strict=True), 6):
            for column, value in enumerate(values, 1):
                book.active.cell(row, column, value)
        book.save(path)
        result = labreport.analyze(path, experiments=declared)
        assert (result.experiment, result.status) == (name, "ok")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"colums": {}}, "did you mean `columns`"),
        ({"columns": {"V": {"nmes": []}}}, "did you mean `names`"),
        ({"columns": {"V": {"unit": "gloops"}, "P": {}}}, "'gloops' is not a known unit"),
        ({"columns": {"V": {"from": "P"}, "P": {"from": "V"}}}, "circle"),
        ({"x": "1/W"}, "`x` uses 'W'"),
        ({"x": "1/(V"}, "cannot be read"),
        ({"x": "V + P"}, "adds or subtracts ml and kPa"),
        ({"x": "R"}, "`x` must use one of"),
        ({"x": "P^2"}, "two columns"),
        ({"x": None}, "`x`"),
        ({"result": "n = slop"}, "`result` uses 'slop'"),
        ({"result": "slope"}, "must name"),
        ({"unit": "m/s"}, "does not convert to m/s"),
        ({"constants": {"R": "big", "T": 1}}, "`constants.R`"),
        ({"extends": "boile"}, "`extends` must be one of"),
        ({"model": "lime"}, "did you mean line"),
        ({"expected": "lots"}, "`expected`"),
        ({"plausible": [{"high": 1, "unit": "m"}]}, "`plausible`"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, change, said):
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"experiments": {"boyle": BOYLE | change}}))
    with pytest.raises(ValueError, match=r"^config\.yaml: experiment boyle: [^\n]*$") as error:
        load_config(tmp_path)
    assert said in str(error.value)


def test_points_and_series_as_tables():
    result = boyle(
        {"Volume (ml)": ML, "Pressure 1 (kPa)": KPA, "Pressure 2 (kPa)": KPA + 1}, exclude=[{"cell": "B2"}]
    )
    points, series = result.points, result.series_table
    assert (
        points["1/V (1/ml)"].tolist() == approx([*1 / ML] * 2)
        and points["used"].tolist() == [False] + [True] * 13
    )
    assert (points["fitted"] + points["residual"]).tolist() == approx([*KPA, *KPA + 1])
    assert series["n"].tolist() == [6, 7] and series["slope"][1] == approx(linregress(1 / ML, KPA).slope)


@pytest.mark.parametrize("bad", [-0.1, 0, None])
def test_one_bad_stated_error_is_to_check(bad):
    result = labreport.analyze(
        pd.DataFrame({"x": ML, "y": ML * WOBBLE, "y error": [0.1, 0.1, bad, *[0.1] * 4]})
    )
    assert result.status == "check" and "unusable-errors" in [finding.code for finding in result.findings]


def test_a_formula_keeps_its_units():
    table = pd.DataFrame({"L (cm)": ML, "t (s)": 20 * np.pi * np.sqrt(ML / 981) * WOBBLE})
    free = labreport.analyze(table, model="20*pi*sqrt(x/g)", start={"g": "10 m/s^2"}, unit="m/s^2").headline
    assert (free.value, free.unit) == (approx(9.81, rel=0.003), "m/s²")
    held = labreport.analyze(table, model="20*pi*sqrt((x + d)/g)", start={"d": 1}, fixed={"g": "9.81 m/s^2"})
    assert [(p.unit, p.value) for p in held.series[0].parameters] == [
        ("cm", approx(0, abs=0.1)),
        ("cm/s²", 981),
    ]
    spring = pd.DataFrame({"m (kg)": ML, "x (m)": ML * 9.81 / 25})
    k = labreport.analyze(
        spring, model="g*x/k", start={"k": 1}, fixed={"g": "9.81 m/s^2"}, unit="N/m"
    ).headline
    assert (k.value, k.unit) == (approx(25), "N/m")
    assert (
        labreport.analyze(table, model="a*x + b", start={"a": 1}, fixed={"b": "2 kg"}).status == "unreadable"
    )
