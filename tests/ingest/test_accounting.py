"""Families of columns, settings that read any table, and a question for whatever is left. All synthetic."""

import csv
import io
import random

import labreport
import numpy as np
import openpyxl
import pytest
import yaml
from labreport.errors import UserError
from labreport.settings import Settings

ROLL = "Position (m),Time (s)\n1,0.98\n2,1.63\n3,2.31\n4,2.95\n"
LEVELS = "A,{}0.31,0.52,0.44\nB,{}0.28,0.61,0.4\nC,{}0.35,0.49,0.47\n"


def asked(dataset):
    return [finding.code for finding in dataset.findings if finding.matters]


def points(dataset):
    return [(series.x.tolist(), series.y.tolist()) for series in dataset.series]


def test_the_shared_cases(shared):
    folder = shared / "cases/reading"
    base = {"points": "all"} if "points" in Settings.names() else {}
    for case in csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        wanted = pytest.approx(sorted(map(float, case["slopes"].split())), rel=1e-6, abs=1e-9)

        def slopes(case=case, **settings):
            result = labreport.analyze(folder / case["file"], model="line", **base, **settings)
            return sorted(each.textbook.slope for each in result.series), result.status

        found, status = slopes()
        allowed = {"read": found == wanted, "ask": status != "ok"}
        assert allowed.get(case["outcome"], any(allowed.values())), case["file"]
        if case["settings"]:
            assert slopes(**yaml.safe_load(case["settings"]))[0] == wanted, case["file"]


@pytest.mark.parametrize(
    ("header", "between"),
    [
        ("ID,K1,K2,K3", ("", "", "")),
        ("Name,Cortisol a,Cortisol b,Cortisol c", ("", "", "")),
        ("Subject,cort_morning,cort_noon,cort_pm", ("", "", "")),
        ("Subject,Pre cortisol,Post cortisol,Recovery cortisol", ("", "", "")),
        ("Subject,Weight (kg),1 cort,2 cort,3 cort", ("70,", "61,", "82,")),
        ("Subject,Hours awake,Cortisol 1,Cortisol 2,Cortisol 3", ("7,", "6,", "8,")),
        ("Subject,Day,S1,S2,S3", ("T1,", "T2,", "T1,")),
    ],
)
def test_a_family_is_one_variable(read_file, header, between):
    dataset = read_file(f"{header}\n{LEVELS.format(*between)}")
    assert (dataset.experiment, dataset.y.unit, asked(dataset)) == ("cortisol", "µmol/l", [])
    assert points(dataset)[1] == ([1, 2, 3], [0.28, 0.61, 0.4]) and len(dataset.series) == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x1,t1,x2,t2\n2,1.1,4,2.3\n2,1.2,4,2.2\n", [([1.1, 2.3], [2, 4]), ([1.2, 2.2], [2, 4])]),
        ("1 Time,1 Height,2 Height\n0,1,2\n1,3,5\n2,6,9\n", [([0, 1, 2], [1, 3, 6]), ([0, 1, 2], [2, 5, 9])]),
        (
            "Load (N),Sag (mm)\n2,1.1\n,1.2\n5,2.6\n,2.4\n,2.5\n",
            [([2, 2, 5, 5, 5], [1.1, 1.2, 2.6, 2.4, 2.5])],
        ),
        (
            "t,x_cart,y_cart,x_stopwatch,y_stopwatch\n0,1,0,5,1\n1,2,0,7,1\n2,4,0,8,1\n",
            [([0, 1, 2], [1, 2, 4]), ([0, 1, 2], [5, 7, 8])],
        ),
        ("Subject,0 h,1 h\nA,0.3,0.4\nB,0.2,0.2\n", [([0, 1], [0.3, 0.4]), ([0, 1], [0.2, 0.2])]),
        ("Subject,Baseline,+20 min,+40 min\nA,0.3,0.6,0.4\n", [([0, 20, 40], [0.3, 0.6, 0.4])]),
        ("Subject,Baseline,+20 min,+40 min\n,-,min,min\nA,0.3,0.6,0.4\n", [([0, 20, 40], [0.3, 0.6, 0.4])]),
        ("+40 min,+20 min,Baseline,Subject\n0.4,0.6,0.3,A\n", [([0, 40, 20], [0.3, 0.4, 0.6])]),
        ("Subject,K1,K2\n,-,-\nA,0.3,0.6\n", [([1, 2], [0.3, 0.6])]),
        ("Subject,0 h,1 h\n<b>Ana</b>,0.3,0.6\n", [([0, 1], [0.3, 0.6])]),
        ("Gates at 20, 50 and 90 cm\nGate,Time\n1,1.1\n2,2.4\n3,4.6\n", [([1.1, 2.4, 4.6], [20, 50, 90])]),
        ("Position (m):Time (s)\n1:0.98\n2:1.63\n", [([0.98, 1.63], [1, 2])]),
    ],
)
def test_read_without_a_question(read_file, text, expected):
    dataset = read_file(text)
    assert points(dataset) == expected and not asked(dataset)


def test_a_baseline_that_was_timed_is_said_to_be(read_file):
    assert "“Basal” is taken as time 0" in " ".join(read_file("ID,Basal,+20 min,+40 min\nA,.3,.6,.4\n").notes)


@pytest.mark.parametrize("name", ["10T", "10 swings"])
def test_a_name_may_start_with_a_count(read_file, name):
    dataset = read_file(f"Length (m),{name}\n0.25,10\n1,20\n")
    assert dataset.experiment == "pendulum" and dataset.series[0].y.tolist() == [1, 4]


def test_a_column_of_errors_names_its_variable(read_file):
    dataset = read_file("#V,Voltage uncertainty,I (A)\n1,0.1,0.2\n2,0.3,0.41\n")
    assert dataset.experiment == "ohm" and dataset.series[0].y_error.tolist() == [0.1, 0.3]


@pytest.mark.parametrize(("name", "unit"), [("Dial", "unit"), ("Number", ""), ("R ohms", "Ω")])
def test_the_unit_of_an_x_that_has_none(read_file, name, unit):
    assert read_file(f"{name},Glow (lx)\n2,1.1\n4,2.3\n").x.unit == unit


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Position (m),Time (s),Ben\n1,1,1.1\n2,2,2.3\n3,3.1,3\n", "unused-column"),
        (ROLL.replace("1.63", "1.63,1.71"), "unused-column"),
        ("Cart,t1,t2\nA,1.1,2.2,3.3\nB,1.2,2.1,3.4\n", "unused-column"),
        ("Subject,Baseline,20 min,40 min\nA,0.1,0.6,0.4\n", "unused-column"),
        ("Subject,Pre,-10 min,+40 min\nA,0.1,0.6,0.4\n", "unused-column"),
        ("Time (min),Cortisol (nmol/l)\nBaseline,5\n20,9\n40,7\n", "unread-cell"),
        ("1.5,2.2,2.3\n1.5,2.6,2.4\n1.5,2.1,2.9\n", "unused-column"),
        ("The marks were 3 m and 7 m out\nStation,Time\n1,1\n2,2.1\n3,3\n", "which-spacing"),
        ("Subject,Sleep (h),Cortisol (nmol/l)\nA,7,5\nB,6,8\nC,8,4\n", "which-column"),
        ("Name,before,after\nA,55,71\nB,61,80\n", "which-column"),
        ("20 cm,0.9 s\n40 cm,1.27 s\n60 cm,1.55 s\n", "which-column"),
        ("Time (s),Bx (mT),By (mT)\n0,1,5\n1,2,4\n2,4,4\n", "no-columns"),
    ],
)
def test_what_is_unexplained_is_a_question(read_file, text, code):
    dataset = read_file(text)
    assert asked(dataset) == [code]
    if config := dataset.findings[-1].config:
        assert not asked(read_file(text, **yaml.safe_load(f"{{{config}}}")))


@pytest.mark.parametrize("name", ["Velocity (m/s)", "Temperature", "Frame", "Residual", "Light (lx)"])
def test_a_name_explains_a_column(read_file, name):
    assert not asked(read_file(f"Position (m),Time (s),{name}\n1,1,21\n2,2,23\n3,3.1,22\n"))


@pytest.mark.parametrize(
    "settings",
    [
        {"x": ("a", "b", "c"), "stations": (2, 4, 6)},
        {"x": ("A", "B", "C"), "spacing": "2 m"},
        {"x": ("a", "b", "c"), "x_values": (2, 4, 6)},
        {"x": ("a", "b", "c"), "spacing": 2, "experiment": "station-timing"},
        {"y": ("a", "b", "c"), "x_values": (2, 4, 6)},
        {"y": ("a", "b", "c"), "spacing": "2 m"},
    ],
)
@pytest.mark.parametrize("turn", [np.array, np.transpose])
def test_a_list_reads_trials_in_rows_or_in_columns(read_file, settings, turn):
    trials = [[1.1, 2.0, 3.2], [1.2, 2.1, 3.1], [0.9, 2.2, 3.0]]
    dataset = read_file("a,b,c\n" + "".join("{},{},{}\n".format(*row) for row in turn(trials)), **settings)
    order = 1 if "x" in settings else -1
    assert points(dataset) == [(trial, [2, 4, 6])[::order] for trial in trials] and not asked(dataset)


def test_listed_times_are_times_whichever_axis_they_are(read_file):
    dataset = read_file("a,b\n1,2\n1.1,2.1\n0.9,2\n", x=("a", "b"), stations=(1, 4), experiment="incline")
    assert points(dataset)[1] == ([1, 2], [1.1, 2.1])


def test_listed_columns_keep_their_units(read_file):
    dataset = read_file("a (s),b (ms)\n1,2000\n1.5,2500\n1,2100\n", x=("A", "B"), stations=(1, 2))
    assert points(dataset)[1] == ([1.5, 2.5], [1, 2])


def test_a_model_does_not_explain_a_column(read_file):
    text = "Time (s),Position (m),Force (N)\n0,0.1,2\n1,0.22,4.1\n2,0.29,6\n"
    assert asked(read_file(text, model="line")) == ["which-experiment"]


def test_given_times_follow_the_rows_and_not_a_stray_column(read_file):
    text = "Mood,Cortisol\n7.5,0.3\n2.1,0.5\n4.4,0.4\n"
    dataset = read_file(text, experiment="cortisol", y="Cortisol", x_values=(0, 1, 2))
    assert points(dataset) == [([0, 1, 2], [0.3, 0.5, 0.4])]


def test_cells(read_file):
    text = "Stations are 2 m apart\n7,8,9\n5,Station,Time,4\n6,1,1.1,3\n2,2,2.3,9\n1,30,40,1\n"
    (series,) = read_file(text, cells="B3:C5").series
    assert (series.y.tolist(), series.x_cells.tolist()) == ([2, 4], [[4, 3], [5, 3]])
    assert "no numbers there" in read_file(text, cells="H1:K9").findings[0].message
    with pytest.raises(UserError, match="A3:F20"):
        labreport.analyze("any.csv", cells="B3")


NAMES = ["Time (s)", "Position (m)", "Cortisol", "Lux", "ax", "ay", "Trial 1", "Trial 2", "Subject"]
NAMES += ["Mass (g)", "Period", "C0", "C1", "Voltage", "Count", ""]


@pytest.mark.parametrize("experiment", [None, "cortisol", "station-timing", "pendulum"])
def test_every_refusal_suggests_settings_that_read_the_file(read_file, experiment):
    rng, refused = random.Random(13), 0
    for _ in range(40):
        names = rng.sample(NAMES, rng.randint(2, 5))
        rows = [[f"{row + rng.random():.2f}" for _ in names] for row in range(rng.randint(3, 6))]
        text = "\n".join(map(",".join, [names, *rows]))
        dataset = read_file(text, experiment=experiment)
        if not dataset.series:
            refused += 1
            keys = yaml.safe_load(f"{{{dataset.findings[0].config}}}")
            assert keys and read_file(text, **{"experiment": experiment} | keys).series, text
    assert refused > 3


def test_a_refusal_speaks_of_the_columns_that_are_there(read_file):
    (finding,) = read_file("Distance (cm),Brightness,Hue\n10,200,4\n20,54,6\n30,20,7\n").findings
    assert "time" not in finding.message and finding.config == 'x: "Distance (cm)", y: "Brightness"'


@pytest.mark.parametrize("note", ["gain_{} = 12.5", "Note {}: ball 2, ramp 3; fine"])
def test_a_thousand_lines_of_notes(read_file, note):
    (series,) = read_file("".join(note.format(n) + "\n" for n in range(1000)) + ROLL).series
    assert series.x.tolist() == [0.98, 1.63, 2.31, 2.95] and series.x_cells[0].tolist() == [1002, 2]


def test_rows_that_are_only_formatted(read_file, monkeypatch):
    monkeypatch.setattr("labreport.ingest.refusal.MAX_ROWS", 20)
    book = openpyxl.Workbook()
    for row in csv.reader(ROLL.splitlines()):
        book.active.append(row)
    for row in (*range(6, 40), 1_048_576):
        book.active.cell(row, 1).number_format = "0.00"
    book.save(buffer := io.BytesIO())
    assert (
        points(read_file(buffer.getvalue()))
        == points(read_file(ROLL + ",\n" * 40))
        == points(read_file(ROLL))
    )
