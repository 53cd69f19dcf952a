import pytest
from labreport import units


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("umol/L", "µmol/l"),
        ("μM", "µmol/l"),
        ("UG/DL", "µg/dl"),
        ("m/s^2", "m/s²"),
        ("cm s-1", "cm/s"),
        ("ms⁻¹", "m/s"),
        ("metres per second", "m/s"),
        ("nmol/(l·h)", "nmol/l/h"),
        ("Sekunden", "s"),
        ("mM", "mmol/l"),
        ("M", "M"),
        ("floor tiles", "floor tiles"),
    ],
)
def test_standard_spelling(written, expected):
    assert units.standard(written) == expected


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("cm/s", "m/s", 0.01),
        ("ft", "m", 0.3048),
        ("km/h", "m/s", 1 / 3.6),
        ("nmol/l/min", "µmol/l/h", 0.06),
        ("µg/dl", "nmol/l", None),
        ("V/mA", "kΩ", 1),
        ("√cm", "√m", 0.1),
        ("µmol/l/sample", "nmol/l/sample", 1000),
        ("tiles", "tiles", 1),
        ("mV/cm", "V/m", 0.1),
        ("°", "rad", 0.017453293),
        ("m", "s", None),
        ("m", "", None),
        ("°", "", None),
        ("°C", "K", None),
        ("tiles", "m", None),
        ("9**9**9", "m", None),
    ],
)
def test_factor(source, target, expected):
    assert units.factor(source, target) == pytest.approx(expected)


def test_grams_are_moles_only_with_a_molar_mass():
    assert units.factor("µg/dl", "nmol/l", 362.46) == pytest.approx(1e4 / 362.46)
    assert units.factor("nmol/l", "ng/ml", 362.46) == pytest.approx(0.36246)


def test_per():
    assert units.per("m", "s", 2) == units.per("m/s", "s") == "m/s²"
    assert units.per("µmol/l", "h") == "µmol/l/h"
    assert (units.per("", "s"), units.per("m", ""), units.per("m", "m")) == ("1/s", "m", "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.5 ± 0.1 m/s", (1.5, 0.1, "m/s")),
        ("1,5 +/- 0,1", (1.5, 0.1, "")),
        ("(1.5 ± 0.25) × 10⁻³ m/s²", (1.5e-3, 0.25e-3, "m/s²")),
        ("1.52(3) m/s", (1.52, 0.03, "m/s")),
        ("2 m/s ± 5%", (2, 0.1, "m/s")),
        ("1.5 m/s ± 50 cm/s", (1.5, 0.5, "m/s")),
        ("−1,234.5", (-1234.5, None, "")),
        ("1.234.567", (1234567, None, "")),
        (1.5, (1.5, None, "")),
        ("1,2,3", None),
        ("about 2", None),
        ("1e999", None),
    ],
)
def test_parse_measurement(text, expected):
    assert units.parse_measurement(text) == expected
