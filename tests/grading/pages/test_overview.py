import numpy as np
import pytest
from classroom import analysis, timings
from labreport.grading.pages.entry import IndexRow
from labreport.grading.pages.overview import overview
from labreport.result import Claim, Finding, Headline
from scipy.stats import median_abs_deviation


def entry(value, unit="m/s", section="", quantity="velocity", symbol="v", code="", title="", **fields):
    ends = {"ci_low": value - 0.02 * abs(value), "ci_high": value + 0.02 * abs(value)}
    headline = Headline(
        quantity=quantity, symbol=symbol, value=value, uncertainty=0.01 * abs(value), unit=unit, **ends
    )
    findings = (Finding(code=code, title=title, message=""),) if code else ()
    status = "check" if code else "ok"
    return IndexRow(status, "ball", section, f"{value}", headline=headline, findings=findings, **fields)


def test_the_typical_value_is_in_one_unit_and_unmoved_by_flagged_results():
    values = np.random.default_rng(0).normal(1.5, 0.1, 21)
    entries = [entry(v, section="a") for v in values[:15]] + [
        entry(100 * v, "cm/s", "b") for v in values[15:]
    ]
    entries += [entry(150.0 + n, section="a", code="implausible") for n in range(25)]
    (measure,) = overview("ball", entries).measures
    assert measure.unit == "m/s"
    assert measure.overall.value == pytest.approx(np.median(values))
    assert measure.overall.spread == pytest.approx(median_abs_deviation(values, scale="normal"))
    assert measure.sections["b"].value == pytest.approx(np.median(values[15:]))
    assert [len(panel.beyond) for panel in measure.plot.panels] == [25, 0]


def test_results_that_only_miss_the_expected_value_still_count():
    rng = np.random.default_rng(0)
    results = [analysis(timings(rng, v, 0.02), expected="150 ± 1 cm/s") for v in [1.5] * 5 + [1.2] * 8]
    entries = [
        IndexRow(r.status, "ball", "", str(n), headline=r.headline, expected=r.expected, findings=r.findings)
        for n, r in enumerate(results)
    ]
    (measure,) = overview("ball", entries).measures
    assert measure.overall.flagged >= 8
    assert measure.overall.value == pytest.approx(1.2, abs=0.02)
    assert measure.expected == [(1.5, 0.01)]


@pytest.mark.parametrize("values", [[2.0], [2.0, 2.0, 2.1]])
def test_without_a_spread_the_typical_value_is_rounded_to_the_usual_uncertainty(values):
    (measure,) = overview("ball", [entry(value) for value in values]).measures
    assert measure.precision == pytest.approx(0.02)


def test_unlike_quantities_get_a_plot_each():
    entries = [
        entry(1),
        entry(2, quantity="mean velocity"),
        entry(3, "m/s²", quantity="acceleration", symbol="a"),
    ]
    assert [(m.quantity, m.overall.n) for m in overview("ball", entries).measures] == [
        ("velocity", 2),
        ("acceleration", 1),
    ]


def test_differences_in_opposite_directions_get_a_plot_each():
    entries = [entry(1, conditions=order) for order in [("a", "b"), ("a", "b"), ("b", "a")]]
    assert [measure.overall.n for measure in overview("ball", entries).measures] == [2, 1]


def test_the_symbol_decides_what_is_compared():
    entries = [entry(1), entry(2, quantity="steady velocity"), entry(3, quantity="drift", symbol="u")]
    assert [measure.overall.n for measure in overview("ball", entries).measures] == [2, 1]


@pytest.mark.parametrize(
    "values", [[0.0], [2.0] * 3, [-1e-12, 3e-12], [1e9, 1e9 + 1, 1e9 + 3], [1, 2, 1e300]]
)
def test_any_results_give_an_axis(values):
    (measure,) = overview("ball", [entry(value) for value in values]).measures
    places, labels = zip(*measure.plot.ticks, strict=True)
    assert 2 <= len(set(labels)) == len(labels) <= 7
    assert min(places) >= 0 and max(places) <= 100


def test_the_commonest_findings_count_datasets_and_slips():
    entries = [entry(1, code="suspect-point", title=f"Check cell B{n}") for n in range(3)]
    entries += [entry(1, claim=Claim(text="", follows=False, slip="axes-swapped", message=""))] * 2
    named = [(name, files) for name, _, files in overview("ball", entries).commonest]
    assert named == [("Suspect point", 3), ("Answer: axes swapped", 2)]


@pytest.mark.parametrize(
    ("values", "far"),
    [
        ([1.4, 1.5, 1.5, 1.6, 3.1], ["3.1"]),
        ([1.4, 1.5, 1.5, 1.6, 2.1], []),
        ([1.5, 1.5, 1.5, 1.55], []),
        ([1.5, 1.5, 3.1], []),
    ],
)
def test_far_from_the_class(values, far):
    (measure,) = overview("ball", [entry(value) for value in values]).measures
    assert measure.far == far
