"""What a student writes around the table of a declared experiment. The wire is synthetic."""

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
