"""The desk's pages and decisions, without a browser or a workflow. All data are synthetic."""

import io
import re

import pytest
import yaml
from courses import roll, write
from downloads import canvas_entry, make_zip
from labreport.desk.actions import numbers
from labreport.desk.app import make_app
from labreport.desk.server import guarded
from labreport.desk.state import Desk
from labreport.grading.lms.importing import import_zip
from werkzeug.test import Client

ANN = "ball/ann.csv"
ODD = "<img src=x onerror=alert(1)>"


def bench(rows):
    """1.5 m/s exactly, under names that mean nothing, with a row of other numbers below."""
    return "tick,cone\n" + "".join(f"{2 * n},{3 * n}\n" for n in range(1, rows + 1)) + "1,99\n"


class Tab:
    def __init__(self, course):
        self.course, self.desk = course, Desk(course)
        (scratch := course / ".scratch").mkdir(exist_ok=True)
        self.client = Client(guarded(make_app(self.desk, scratch), "secret"))

    def open(self, folder=ANN, query=""):
        self.folder = folder
        self.text = self.client.get(f"/secret/file/{folder}?{query}").text
        return self

    def post(self, address, status=200, **form):
        response = self.client.post(f"/secret/{address}", data=form)
        assert response.status_code == status, response.text
        self.text = response.text

    def do(self, action, status=200, **form):
        self.post(f"file/{self.folder}", status, do=action, version=self.hidden("version"), **form)

    def undo(self, status=200):
        self.post("undo", status, step=self.hidden("step"))

    def hidden(self, name):
        return re.search(f'name="{name}" value="(\\w+)"', self.text)[1]

    def saved(self, dataset=ANN):
        path = self.course / f"decisions/{dataset}.yaml"
        keys = yaml.safe_load(path.read_bytes()) if path.exists() else {}
        return {key: value for key, value in keys.items() if key != "sha256"}


@pytest.fixture
def course(tmp_path):
    return write(tmp_path, {f"data/{ANN}": roll(1)})


@pytest.mark.parametrize(
    ("method", "path", "headers"),
    [
        ("GET", "/", {}),
        ("GET", "/static/desk.js", {}),
        ("GET", f"/secre/file/{ANN}", {}),
        ("GET", "/sécret/", {}),
        ("GET", "/secret/", {"Host": "other.test"}),
        ("GET", "/secret/", {"Host": "localhost.other.test:80"}),
        ("POST", f"/secret/file/{ANN}", {"Origin": "http://other.test"}),
        ("POST", f"/secret/file/{ANN}", {"Origin": "http://localhost:1"}),
        ("POST", f"/secret/file/{ANN}", {"Origin": "null"}),
        ("POST", f"/secret/file/{ANN}", {"Sec-Fetch-Site": "same-site"}),
    ],
)
def test_nothing_is_served_without_the_secret_or_to_another_site(course, method, path, headers):
    tab = Tab(course)
    form = {"do": "accept", "version": tab.desk.version(ANN)}
    assert tab.client.open(path, method=method, headers=headers, data=form).status_code == 403
    assert tab.saved() == {}


def test_only_the_courses_results_and_data_can_be_fetched(course):
    write(course, {"roster.csv": "name\nAnn\n", "results/index.html": "", "data/ball/page.html": ODD})
    (course / "data/ball/link.csv").symlink_to(course / "roster.csv")
    get = Tab(course).client.get
    for path in ("results/../roster.csv", "download/../roster.csv", "original/ball/link.csv"):
        assert get(f"/secret/{path}").status_code == 404
    with get("/secret/original/ball/page.html") as page:
        assert page.headers["Content-Disposition"].startswith("attachment")
    assert "Ann</td>" not in get("/secret/file/ball/link.csv?view=cells").text


def test_students_text_stays_text(course):
    name = f"ball/{ODD}.csv"
    tab = Tab(write(course, {f"data/{name}": f"{ODD},{{{{7*7}}}}\n1,2\n2,4\n3,7\n"}))
    tab.open(name, "view=cells").do("remarks", comment=f"</textarea>{ODD}")
    report = tab.client.get(f"/secret/report/{name}")
    for text in (tab.text, tab.open(name, "view=cells").text, tab.client.get("/secret/").text, report.text):
        assert "&lt;img src=x" in text and ODD not in text
    assert "{{7*7}}" in tab.text
    assert report.headers["Content-Security-Policy"].startswith("sandbox;")


def test_a_point_comes_back_out_of_a_row_that_the_config_leaves_out(course):
    table = "Position (m),Trial 1 (s),Trial 2 (s)\n1,1.0,1.02\n2,1.68,1.66\n3,2.31,2.35\n4,3.02,2.99\n"
    config = "datasets:\n  ball: {exclude: [{row: 3, reason: late}]}\n"
    tab = Tab(write(course, {f"data/{ANN}": table, "config.yaml": config})).open()
    tab.do("point 0.1")
    assert tab.saved() == {"exclude": [{"cell": "C3", "reason": "late"}]}
    tab.do("point 1.1")
    assert tab.saved() == {"exclude": []} and tab.desk.analysis(ANN).n == 8


def test_a_point_that_was_left_out_automatically_is_kept(course):
    lines = roll(1).splitlines()
    lines[5] = f"{float(lines[5].split(',')[0]) * 10:.1f},5"
    tab = Tab(write(course, {f"data/{ANN}": "\n".join(lines)})).open()
    tab.do("point 0.4")
    assert tab.saved() == {"keep": [{"row": 6}]} and tab.desk.analysis(ANN).n == 10


@pytest.mark.parametrize(
    ("action", "form"),
    [
        ("remarks", {"mark": "ten"}),
        ("remarks", {"mark": "-1"}),
        ("remarks", {"mark": "nan"}),
        ("model", {"model": "a*("}),
        ("experiment", {"experiment": "none such"}),
        ("reading", {"cells": "A3"}),
    ],
)
def test_a_mistake_is_explained_and_not_saved(course, action, form):
    tab = Tab(course).open()
    tab.do(action, 400, **form)
    assert "Not saved" in tab.text and tab.saved() == {}


@pytest.mark.parametrize("text", ["0.5, 1, 1.5", "0.5,1,1.5", "0,5; 1; 1,5", "0,5 1 1,5", "0.5 1 1.5"])
def test_lists_of_numbers_as_people_type_them(text):
    assert numbers(text) == [0.5, 1, 1.5]


def test_a_file_on_which_labreport_fails_can_still_be_marked(course, monkeypatch):
    monkeypatch.setattr("labreport.ingest.read", lambda *_: 1 / 0)
    tab = Tab(course).open()
    assert "could not finish this file" in tab.text
    tab.do("remarks", mark="3")
    assert tab.saved() == {"mark": 3}


def test_the_queue_goes_by_section_and_one_review_serves_a_groups_copies(tmp_path):
    entries = {canvas_entry(n, upload, "a.csv"): "" for n, upload in {6: 1, 7: 1, 8: 2, 9: 3}.items()}
    import_zip(make_zip(tmp_path / "in.zip", entries), "ball", tmp_path)
    roster = "name,id,section,group\nA,7006,1,x\nB,7007,1,x\nC,7008,Section 2,y\nD,7009,section1,z\n"
    tab = Tab(write(tmp_path, {"roster.csv": roster}))
    for folder in reversed(tab.desk.keys.datasets):
        tab.open(folder)
    tab.post(f"file/{tab.folder}?section=1", do="accept", version=tab.hidden("version"))
    assert "<h1>D</h1>" in tab.text and ">1 left<" in tab.text


def test_two_graders_lose_nothing_unsaid(course):
    one, other = Tab(course).open(), Tab(course).open()
    one.do("remarks", comment="first")
    other.do("remarks", 409, comment="second")
    assert "Its comment is “first”" in other.text and other.saved() == {"comment": "first"}
    other.do("point 0.0")
    one.undo(400)
    assert one.saved().keys() == {"comment", "exclude"}
    other.undo()
    assert one.saved() == {"comment": "first"}


def test_a_changed_file_takes_no_decision_unseen_and_its_old_one_can_be_renewed(course):
    tab = Tab(course).open()
    tab.do("remarks", mark="7,5")
    write(course, {f"data/{ANN}": roll(2)})
    tab.do("accept", 409)
    assert "has lapsed" in tab.text and tab.desk.result(ANN).needs_review
    tab.do("renew")
    assert tab.desk.result(ANN).mark == 7.5


def test_a_reading_goes_to_files_with_those_headers_whatever_their_length(course):
    files = {"ball/a.csv": bench(4), "ball/b.csv": bench(7), "ball/own.csv": bench(5), "rise/c.csv": bench(4)}
    tab = Tab(write(course, {f"data/{name}": text for name, text in files.items()}))
    tab.open("ball/own.csv").do("reading", x_unit="ms")
    tab.open("ball/a.csv").do("reading", x="A", y="B", cells="A1:B5", experiment="station-timing")
    tab.do("spread all")
    assert tab.saved("ball/b.csv") == {"x": "A", "y": "B", "cells": "A1:B8", "experiment": "station-timing"}
    assert tab.desk.result("ball/b.csv").headline.value == pytest.approx(1.5)
    assert (tab.saved(ANN), tab.saved("rise/c.csv"), tab.saved("ball/own.csv")) == ({}, {}, {"x_unit": "ms"})
    tab.undo()
    assert tab.saved("ball/b.csv") == {}


def test_the_columns_of_an_experiment_with_formulas(course):
    table = "a,b\n" + "".join(f"{6.28319 * (n / 9.8) ** 0.5:.4f},{n}\n" for n in (0.2, 0.4, 0.6, 0.9))
    tab = Tab(write(course, {f"data/{ANN}": table})).open()
    tab.do("experiment", experiment="pendulum")
    assert 'name="column:L"' in tab.open(ANN, "view=cells").text
    tab.do("reading", experiment="pendulum", **{"column:L": "B", "column:T": "A"})
    assert tab.desk.analysis(ANN).headline.value == pytest.approx(9.8, abs=0.01)


def test_a_value_that_the_file_lacks_or_that_differs(course):
    config = """experiments:
      ramp: {columns: {t: {names: [time], unit: s}, d: {names: [distance], unit: m}, m: {unit: kg}},
             constants: {k: 2}, x: t/m, y: d, result: p = k*slope}
datasets: {"**": {experiment: ramp}}"""
    tab = Tab(write(course, {"config.yaml": config, f"data/{ANN}": "Time (s),Distance (m)\n1,3\n2,6\n3,9\n"}))
    assert re.findall(r'name="(constant:\w|._unit)"', tab.open(ANN, "view=cells").text) == [
        "constant:t",
        "constant:m",
        "y_unit",
        "constant:k",
    ]
    tab.do("reading", experiment="ramp", **{"constant:m": "500 g", "constant:k": "4", "constant:t": ""})
    assert tab.saved() == {"constants": {"m": "500 g", "k": "4"}}
    assert tab.desk.analysis(ANN).headline.value == pytest.approx(4 * 3 * 0.5)
    assert 'value="500 g"' in tab.open(ANN, "view=cells").text


@pytest.mark.parametrize(
    "config",
    [
        "# ours\n",
        '# ours\ndatasets:\n  "ball/ann.csv":\n    expected: 2 m/s\n    exclude:\n      - {row: 3}\n',
        '# ours\ndatasets:\n  "ball/**": {rubric: {units: 1}}\n  "ball/ann.csv": {expected: 2 m/s}\n',
    ],
)
def test_a_labs_marking_goes_into_the_config_and_keeps_the_rest(course, config):
    tab = Tab(write(course, {"config.yaml": config, "data/ball/ben.csv": roll(2)}))
    tab.post("?lab=ball", 400, do="marking", value="fast")
    assert (course / "config.yaml").read_text() == config
    tab.post("?lab=ball", do="marking", readable="2", value="1.5 m/s")
    ann, ben = tab.desk.keys.settings.values()
    assert (ben.expected, ann.rubric.readable, ann.rubric.units) == ("1.5 m/s", 2, 0)
    assert ann.expected == ("2 m/s" if "ann" in config else "1.5 m/s")
    assert (course / "config.yaml").read_text().startswith("# ours\n")


def test_a_dropped_roster_keeps_the_one_before_and_a_wrong_file_changes_nothing(course):
    tab = Tab(write(course, {"roster.csv": "name\nAnn\n"}))
    tab.post("", 400, do="roster", file=(io.BytesIO(b"PK\x03\x04\0\0"), "class.xlsx"))
    tab.post("", 400, do="import", into="ball", file=(io.BytesIO(b"no zip"), "class.zip"))
    assert ".scratch" not in tab.text
    tab.post("", do="roster", file=(io.BytesIO(b"name\nBen\n"), "../class.csv"))
    assert [path.read_text() for path in sorted(course.glob("roster*"))] == ["name\nBen\n", "name\nAnn\n"]
