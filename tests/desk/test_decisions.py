"""decisions/, as the workflow reads it. All data are synthetic."""

import hashlib

import pytest
from courses import roll, write
from downloads import canvas_entry, make_zip
from labreport.course import inputs
from labreport.decisions import Decision, read_decision, store
from labreport.grading.lms.importing import import_zip
from labreport.pipeline.keys import CourseKeys
from labreport.pipeline.steps import analysed, read_dataset

ANN, PATH = "ball/ann.csv", "decisions/ball/ann.csv.yaml"
SHA = hashlib.sha256(roll(1).encode()).hexdigest()
CONFIG = "datasets:\n  ball: {comment: for all, unit: cm/s, rubric: {readable: 2}}\n"


@pytest.fixture
def course(tmp_path):
    return write(tmp_path, {"config.yaml": CONFIG, f"data/{ANN}": roll(1), "data/ball/ben.csv": roll(2)})


def result(course):
    settings = CourseKeys(course).settings[ANN]
    return analysed(read_dataset(course / "data", ANN, settings), settings)


def test_a_decision_overrides_the_config_for_its_own_file_only(course):
    before = CourseKeys(course)
    write(course, {PATH: f"sha256: {SHA}\ncomment: own\nexclude: [{{row: 3}}]\n"})
    found, after = result(course), CourseKeys(course)
    assert (found.comment, found.n, found.headline.unit) == ("own", 9, "cm/s")
    assert after.wanted("fit", ANN) != before.wanted("fit", ANN)
    assert after.wanted("ingest", ANN) == before.wanted("ingest", ANN)
    assert after.wanted("report", "ball/ben.csv") == before.wanted("report", "ball/ben.csv")
    assert course / PATH in inputs(course)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (f"sha256: {'0a' * 32}\nmark: 9\n", "the file has changed"),
        ("mark: 9\n", "has no `sha256`"),
        (f"sha256: {SHA}\nmark: 9\nexclud: []\n", "did you mean `exclude`"),
        (f"sha256: {SHA}\n<<<<<<< ours\nmark: 9\n", "line "),
        (f"sha256: {SHA}\nmark: 9\nmodel: a*(\n", "ann.csv.yaml"),
    ],
)
def test_one_that_cannot_be_used_holds_back_the_mark_and_stops_nothing(course, text, why):
    found = result(write(course, {PATH: text}))
    assert (found.status, found.mark, found.comment) == ("check", None, "for all")
    assert found.findings[0].code == "decision-lapsed"
    assert why in CourseKeys(course).lapsed[ANN]


@pytest.mark.parametrize(
    "comment", ["Run #2: no", "yes", "1e3", "two\nlines\n", " ' \" \\ 王 \x85 \x1b", "a #1"]
)
def test_any_comment_comes_back_as_typed(course, comment):
    decision = Decision("1" * 64, {"comment": comment, "exclude": [{"row": 3, "reason": comment}]})
    store(course, ANN, decision.encoded())
    assert read_decision(course, ANN) == decision


def test_one_for_no_file_is_named(course):
    write(course, {"decisions/ball/gone.csv.yaml": f"sha256: {SHA}\n"})
    assert CourseKeys(course).unused_decisions == ["decisions/ball/gone.csv.yaml"]


def test_it_follows_its_file_into_a_section_but_not_to_a_new_attempt(tmp_path):
    first = make_zip(tmp_path / "1.zip", {canvas_entry(6, 1, "a.csv"): roll(1)})
    import_zip(first, "ball", tmp_path)
    store(tmp_path, "ball/ashada_7006_a.csv", Decision(SHA, {"mark": 9}).encoded())
    import_zip(first, "ball/monday", tmp_path)
    assert CourseKeys(tmp_path).settings["ball/monday/ashada_7006_a.csv"].mark == 9
    import_zip(make_zip(tmp_path / "2.zip", {canvas_entry(6, 2, "a.csv"): roll(2)}), "ball/monday", tmp_path)
    keys = CourseKeys(tmp_path)
    assert [settings.mark for settings in keys.settings.values()] == [None]
    assert keys.unused_decisions == []
