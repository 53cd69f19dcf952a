"""The packaged experiments: what they are recognised by, and what they give."""

import re

import experiments as study
import numpy as np
import openpyxl
import pytest
from labreport import analyze as analyze_file
from labreport.blank import write_blank
from labreport.experiments import packaged
from labreport.experiments.checking import check
from labreport.resources import PACKAGE
from pytest import approx

LENGTHS = np.array([0.2, 0.35, 0.5, 0.65, 0.8, 1.0])
WOBBLE = 1 + np.array([1, -2, 0, 2, -1, 0.5]) / 1000
PERIODS = 2 * np.pi * np.sqrt(LENGTHS / 9.81) * WOBBLE
G = 4 * np.pi**2 / np.polyfit(LENGTHS, PERIODS**2, 1)[0]


def table(header, *columns):
    rows = zip(*np.broadcast_arrays(*columns), strict=True)
    return header + "\n" + "".join(",".join(f"{value:.8g}" for value in row) + "\n" for row in rows)


def codes(result):
    return [finding.code for finding in result.findings if finding.matters]


@pytest.mark.parametrize("name", packaged())
def test_a_packaged_experiment_passes_the_checks_of_a_courses_own(name):
    check(packaged()[name], packaged())


def test_nothing_outside_experiments_names_one():
    names = re.compile(r"cortisol|station-timing|motion-track|pendulum|free-fall|atwood|rc-decay", re.I)
    sources = [path for path in PACKAGE.rglob("*.py") if "experiments" not in path.relative_to(PACKAGE).parts]
    assert len(sources) > 100 and [path.name for path in sources if names.search(path.read_text())] == []


@pytest.mark.parametrize("name", study.STUDIES)
def test_the_interval_holds_the_truth(name):
    """benchmarks/experiments.py has the precise figures. These limits are 3 standard errors of 200 draws."""
    styles = study.STUDIES[name][1]
    held, flagged = np.mean(
        [study.study(name, style, 200 // len(styles), at) for at, style in enumerate(styles)], 0
    )
    assert held >= 0.9 and flagged <= 0.06


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("Length (m),Period (s)", (LENGTHS, PERIODS)),
        ("T / ms,L / cm", (1000 * PERIODS, 100 * LENGTHS)),
        ("comprimento_cm,periodo_s", (100 * LENGTHS, PERIODS)),
        ("Lunghezza (mm),Tempo di 20 oscillazioni (s)", (1000 * LENGTHS, 20 * PERIODS)),
        ("Longueur (m),Durée de dix périodes (s)", (LENGTHS, 10 * PERIODS)),
        ("L (m),10T (s)", (LENGTHS, 10 * PERIODS)),
        ("L (m),T10 (s)", (LENGTHS, 10 * PERIODS)),
        ("L (m),t_20 (s)", (LENGTHS, 20 * PERIODS)),
        ("L (m),10 swings (s)", (LENGTHS, 10 * PERIODS)),
        ("Length (m),N,Time (s)", (LENGTHS, [20, 20, 10, 10, 5, 5], PERIODS * [20, 20, 10, 10, 5, 5])),
        ("Number of swings: 15\nLength (m),Time (s)", (LENGTHS, 15 * PERIODS)),
        ("Length (m),T^2 (s^2)", (LENGTHS, PERIODS**2)),
        ("Mass (g),Length (m),Time (s),Period (s),T² (s²)", (50, LENGTHS, 10 * PERIODS, PERIODS, PERIODS**2)),
        (
            "No.,Length (m),Trial 1 (s),Trial 2 (s),Period (s)",
            (range(1, 7), LENGTHS, 10 * PERIODS, 10 * PERIODS, PERIODS),
        ),
    ],
)
def test_a_pendulum_however_it_is_written(analyze, header, columns):
    result = analyze(table(header, *columns))
    assert (result.experiment, result.status, result.headline.unit) == ("pendulum", "ok", "m/s²")
    assert (result.headline.symbol, result.headline.value) == ("g", approx(G, rel=1e-6))


def test_a_spring_in_grams_and_centimetres(analyze):
    grams = np.arange(50, 350, 50)
    result = analyze(table("Mass (g),Extension (cm)", grams, grams * 0.981 / 25 * WOBBLE))
    assert (result.headline.value, result.headline.unit, result.status) == (approx(25, rel=2e-3), "N/m", "ok")


@pytest.mark.parametrize(
    ("header", "path", "settings", "experiment"),
    [
        ("Height (m),Time (s)", "lab/a.csv", {}, "station-timing"),
        ("Height (m),Time (s)", "free fall/a.csv", {}, "free-fall"),
        ("Caída libre\nAltura (m),Tiempo (s)", "lab/a.csv", {}, "free-fall"),
        ("PHY 161 Fall 2027\nHeight (m),Time (s)", "lab/a.csv", {}, "station-timing"),
        ("Spring 2027\nMass (kg),Length (m)", "lab/a.csv", {}, "generic"),
        ("Mass (kg),Length (m)", "spring/a.csv", {}, "spring"),
        ("Length (m),Time (s)", "lab/a.csv", {}, "generic"),
        ("Length (m),Time (s)", "pendulum/a.csv", {}, "pendulum"),
        ("a (V),b (A)", "lab/a.csv", {}, "generic"),
        ("Length (m),Period (s)", "pendulum/a.csv", {"experiment": "generic"}, "generic"),
        ("Length (m),Period (s)", "pendulum/a.csv", {"model": "line"}, "generic"),
        ("Length (m),Period (s)", "pendulum/a.csv", {"x": "Length", "y": "Period"}, "generic"),
        ("Time (min),Concentration (µmol/l)", "lab/a.csv", {}, "generic"),
        ("Time (min),Concentration (µmol/l)", "cortisol/a.csv", {}, "cortisol"),
    ],
)
def test_what_chooses_the_experiment(analyze, header, path, settings, experiment):
    assert analyze(table(header, LENGTHS, PERIODS), path, **settings).experiment == experiment


def test_two_experiments_that_fit_alike_are_a_question(analyze):
    result = analyze(table("Time (s),Position (m),Force (N)", np.arange(6), LENGTHS, 20 * LENGTHS))
    assert "which-experiment" in codes(result)


def test_uncounted_swings_and_unstated_units_are_not_ok(analyze):
    assert codes(analyze(table("L (m),Time (s)", LENGTHS, 10 * PERIODS), "pendulum/a.csv")) == [
        "implausible-size"
    ]
    told = analyze(table("L (m),Time (s)", LENGTHS, 10 * PERIODS), experiment="pendulum", constants={"N": 10})
    assert (told.status, told.headline.value) == ("ok", approx(G))
    assert codes(analyze(table("Voltage,Current", LENGTHS, 5 * LENGTHS * WOBBLE))) == ["assumed-units"]


def test_a_finding_names_the_students_own_cell_and_number(analyze):
    times = (10 * PERIODS).round(2) * [1, 1, 1, 10, 1, 1]
    result = analyze(table("Time of 10 swings (s),Length (cm)", times, 100 * LENGTHS))
    (finding,) = (each for each in result.findings if each.code == "suspect-point")
    assert f"{times[3]:g} s in cell A5" in finding.message and f"({times[3] / 10:g} s)" in finding.message


def test_a_video_of_a_fall_need_not_start_from_rest(analyze):
    t = np.arange(15) / 30
    y = 2 - 0.7 * t - 9.81 / 2 * t**2 + np.random.default_rng(1).normal(0, 0.001, 15)
    result = analyze(table("t,y", t, y), experiment="free-fall")
    assert (result.status, result.headline.value) == ("ok", approx(-2 * np.polyfit(t, y, 2)[0]))


def test_the_report_works_the_sums_and_compares(analyze):
    result = analyze(
        table("L (cm),Time for 10 swings (s)", 100 * LENGTHS, 10 * PERIODS), expected="9.7 m/s^2"
    )
    assert result.percent_difference == approx(100 * (G - 9.7) / 9.7, abs=1e-4)
    assert result.working[0] == "T = t/N" and result.working[1].startswith("g = 4·π²/slope = 4·π²/(4.0")
    assert all(text in result._repr_html_() for text in ("g from a simple pendulum", "a difference of +1%"))


def test_only_cortisol_has_cortisols_molar_mass(analyze):
    glucose = analyze(table("Time (min),Glucose (mg/dl)", LENGTHS, PERIODS), unit="mmol/l/min")
    assert "bad-unit" in codes(glucose) and glucose.headline.unit == "mg/dl/min"
    text = table("Time (min),Cortisol (µg/dl)", LENGTHS, PERIODS)
    assert analyze(text, unit="nmol/l/min").headline.value == approx(
        analyze(text).headline.value * 1e4 / 362.46
    )


@pytest.mark.parametrize("name", packaged())
def test_a_filled_in_template_reads_back_with_no_settings(tmp_path, name):
    experiment, path = packaged()[name], tmp_path / "blank.xlsx"
    write_blank(name, path, tmp_path)
    book = openpyxl.load_workbook(path)
    for column, key in enumerate(experiment.ways[0].columns, 1):
        for row, value in enumerate(experiment.columns[key].example, 6):
            book.active.cell(row, column, value)
    book.save(path)
    assert not analyze_file(path).data.answer
    assert book.active.cell(5, column + 2).value == "Your answer:"
    book.active.cell(5, column + 3, "1.5 ± 0.1 m/s")
    book.save(path)
    result = analyze_file(path)
    assert (result.data.answer, result.data.left_out) == ("1.5 ± 0.1 m/s", ())
    assert (result.experiment, result.n, result.data.x.assumed) == (name, 3, False)
    assert "implausible-size" not in codes(result) and "which-experiment" not in codes(result)
    with pytest.raises(ValueError, match="new file"):
        write_blank(name, path, tmp_path)
