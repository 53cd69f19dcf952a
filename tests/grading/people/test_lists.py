"""roster.csv and answers.csv."""

import subprocess
import sys

import pytest
from courses import write
from downloads import NAMES, canvas_entry, make_zip, moodle_entry
from labreport.course import find_datasets
from labreport.errors import UserError
from labreport.grading.lms.importing import import_zip
from labreport.grading.people.answers import match_answers
from labreport.grading.people.matching import take_attendance
from labreport.grading.people.record import submissions_of
from labreport.grading.people.roster import read_roster

ROSTERS = {
    "plain": "name,section\nJosé García,1\nAnn Lee,2\n".encode(),
    "semicolons": "Name;Section\r\nGarcía, José;1\r\nLee, Ann;2\r\n".encode("cp1252"),
    "bom": '\ufeffStudent,Section\n"García, José",1\n"Lee, Ann",2\n,\n'.encode(),
    "utf-16": "Name\tSection\nJosé García\t1\nAnn Lee\t2\n".encode("utf-16"),
    "unquoted": "name,section\nGarcía, José,1\nLee, Ann,2\n".encode(),
    "titled": "Physics 161,\n,\nApellidos,Nombre,Sección\nGarcía,José,1\nLee,Ann,2\n".encode(),
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Ball (12)\n"
        ",,,,,Manual Posting\n    Points Possible,,,,,10\n"
        '"García, José",7000,s1,jg,1,\n"Lee, Ann",7001,s2,al,2,\n"Student, Test",9,,abc,1 and 2,\n'
    ).encode(),
    "moodle": (
        '"First name","Last name","ID number","Email address",Groups\n'
        "José,García,,jg@example.edu,1\nAnn,Lee,,al@example.edu,2\n"
    ).encode(),
    "bare": "José García\nAnn Lee\n".encode(),
    "bare, surname first": "García, José\nLee, Ann\n".encode(),
}


def attendance(course, roster, datasets=None):
    write(course, {"roster.csv": roster})
    datasets = datasets or find_datasets(course / "data")
    return take_attendance(read_roster(course), datasets, submissions_of(course, ["ball"]))


@pytest.mark.parametrize("saved", ROSTERS)
def test_rosters_as_people_save_them(tmp_path, saved):
    found = attendance(tmp_path, ROSTERS[saved], ["ball/jose_garcia.csv"])
    (present,), (missing,) = found.owners["ball/jose_garcia.csv"], found.missing["ball"]
    assert present.name in ("José García", "García, José")
    assert missing.name in ("Ann Lee", "Lee, Ann")
    expected = ("", "") if "bare" in saved else ("", "2") if saved == "moodle" else ("2", "")
    assert (missing.section, missing.group) == expected


@pytest.mark.parametrize(
    "entry", [lambda n: canvas_entry(n, n + 1, "a.csv"), lambda n: moodle_entry(n, "a.csv")]
)
def test_every_imported_name_finds_its_student(tmp_path, entry):
    import_zip(make_zip(tmp_path / "in.zip", {entry(n): "a" for n in range(29)}), "ball", tmp_path)
    found = attendance(tmp_path, "name\n" + "\n".join(map(" ".join, NAMES)))
    assert [student.name for student in found.missing["ball"]] == ["Flo Oak"]


def test_namesakes_are_told_apart_by_id_or_not_at_all(tmp_path):
    entries = {"leeann_2_5_a.csv": "a", "ashada_3_6_a.csv": "b"}
    import_zip(make_zip(tmp_path / "in.zip", entries), "ball", tmp_path)
    found = attendance(tmp_path, "name,id\nAnn Lee,1\nAnn Lee,2\nAda Ash,3\n")
    assert [student.ids for student in found.missing["ball"]] == [("1",)]
    assert attendance(tmp_path, "name\nAnn Lee\nAnn Lee\n").owners["ball/leeann_2_a.csv"] == []


@pytest.mark.parametrize(
    ("dataset", "owners"),
    [
        ("ball/Lee, Ann.xlsx", ["Ann Lee"]),
        ("ball/lab1_mary_ann_lee_final.csv", ["Mary Ann Lee"]),
        ("ball/ann-lee and ben-ball.csv", ["Ann Lee", "Ben Ball"]),
        ("ball/Ben Ball/data.csv", ["Ben Ball"]),
        ("ball/run_204581.csv", ["Ben Ball"]),
        ("ball/ben.csv", ["Ben Ball"]),
        ("ball/section1/group7.csv", ["Ann Lee", "Mary Ann Lee"]),
        ("ball/section2/Group 7.csv", ["Ben Ball"]),
        ("ball/lee.csv", []),
        ("ball/ball.csv", []),
        ("ball/run_2.csv", []),
    ],
)
def test_files_that_were_not_imported(tmp_path, dataset, owners):
    roster = "name,id,section,group\nAnn Lee,1,1,7\nMary Ann Lee,2,1,7\nBen Ball,204581,2,7\n"
    assert [student.name for student in attendance(tmp_path, roster, [dataset]).owners[dataset]] == owners


def test_nobody_is_missing_where_no_file_names_anyone(tmp_path):
    found = attendance(tmp_path, ROSTERS["plain"], ["ball/anon_a1B2c_data.csv"])
    assert found.missing == {}
    assert "No file in ball names anyone" in found.notes[0]


DATASETS = ["ball/s1/jose_garcia.csv", "ball/s1/jose_garcia.jpg", "ball/s2/ann_lee.csv", "rise/ann_lee.csv"]


@pytest.mark.parametrize(
    "answers",
    [
        "dataset,answer\nball/s1/jose_garcia.csv,1.52 ± 0.03 m/s\n",
        "File;Result\r\ndata\\ball\\s1\\Jose_Garcia.csv;1,52 ± 0,03 m/s\r\n".encode("cp1252"),
        "file,answer\njose_garcia,1,52 ± 0,03 m/s\n",
        "student,answer\nJosé García,1.52 ± 0.03 m/s\nAnn Lee,\n",
        "student,lab,answer\nGarcía, José,ball,1.52 ± 0.03 m/s\n",
        "First name,Last name,value,uncertainty,unit\nJosé,García,1.52,0.03,m/s\n",
        "name,velocity (m/s)\nJosé García,1.52 ± 0.03\n",
        "name,ball,rise\nJosé García,1.52 ± 0.03 m/s,\n",
        "email,answer\njg@example.edu,1.52 ± 0.03 m/s\n",
    ],
)
def test_answers_as_people_save_them(tmp_path, answers):
    write(
        tmp_path,
        {"answers.csv": answers} | ({"roster.csv": ROSTERS["moodle"]} if "@" in str(answers) else {}),
    )
    found, problems = match_answers(tmp_path, DATASETS)
    assert {name: text.replace(",", ".") for name, text in found.items()} == {DATASETS[0]: "1.52 ± 0.03 m/s"}
    assert problems == []


def test_an_answer_follows_its_student_to_the_latest_attempt(tmp_path):
    for attachment in (1, 2):
        entries = {canvas_entry(0, attachment, "data.csv"): str(attachment)}
        import_zip(make_zip(tmp_path / "in.zip", entries), "ball", tmp_path)
    for who in ("name,answer\nJosé García", "id,answer\n7000"):
        write(tmp_path, {"answers.csv": f"{who},1.50\n"})
        found, _ = match_answers(tmp_path, find_datasets(tmp_path / "data"))
        assert found == {"ball/garcíajosé_7000_attempt2_data.csv": "1.50"}


def test_no_row_vanishes_unsaid(tmp_path):
    write(tmp_path, {"answers.csv": "student,answer\nNo One,1\n\nAnn Lee,2\nJose Garcia,3\nJosé García,4\n"})
    found, problems = match_answers(tmp_path, DATASETS)
    assert found == {DATASETS[0]: "4"}
    said = " ".join(problems)
    assert "row 2 (No One) matches no dataset" in said
    assert "row 4 (Ann Lee) fits ball/s2/ann_lee.csv and rise/ann_lee.csv" in said
    assert "rows 5 and 6 both answer" in said


@pytest.mark.parametrize("answers", ["a.csv,1.5\n", "student,v,a\nAnn,1,2\n", "answer\n1.5\n"])
def test_answers_without_a_usable_header(tmp_path, answers):
    with pytest.raises(UserError, match="needs a first row such as"):
        match_answers(write(tmp_path, {"answers.csv": answers}), DATASETS)


def test_reading_answers_loads_no_numerical_library(tmp_path):
    write(tmp_path, {"answers.csv": "student,answer\nAnn Lee,1\n", "roster.csv": ROSTERS["semicolons"]})
    script = (
        "import sys, pathlib; from labreport.grading.people.answers import match_answers;"
        "assert match_answers(pathlib.Path(), ['ball/ann_lee.csv'])[0]; assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
