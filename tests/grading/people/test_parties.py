"""Who handed in what: ids, namesakes, groups and attachments. All the students are made up."""

import shutil

import pytest
from courses import write
from downloads import canvas_reads, make_zip
from labreport.course import find_datasets
from labreport.grading.lms.importing import import_zip
from labreport.grading.lms.naming import upload_name
from labreport.grading.pages.index import index_html
from labreport.grading.people.answers import match_answers
from labreport.grading.people.attachments import beside_data
from labreport.grading.people.parties import class_list

ANN_AND_BEN = ["leeann_7001_88211_data.csv", "ashben_7003_88213_data.csv"]
ANN = "ball/leeann_7001_data.csv"


def imported(course, names, **lists):
    import_zip(make_zip(course / "in.zip", dict.fromkeys(names, "1")), "ball", course)
    return write(course, {f"{name}.csv": text for name, text in lists.items()})


def rows(course):
    return {party.name: len(party.datasets) for party in class_list(course, "ball")}


@pytest.mark.parametrize(
    ("answers", "roster", "hers"),
    [
        ("name,id,answer\nAnn Lee,7002,9\n", "", False),
        ("name,id,answer\nAnn Lee,52,9\nBen Ash,7003,1\n", "", False),
        ("name,id,answer\nAnn Lee,52,9\nBen Ash,7003,1\n", "name\nAnn Lee\nBen Ash\n", False),
        ("name,id,answer\nAnn Lee,7002,9\n", "name,id\nAnn Lee,7001\nAnn Lee,7002\n", False),
        ("name,answer\nAnn Lee,9\n", "name,id\nAnn Lee,7001\nAnn Lee,7002\n", False),
        ("name,id,answer\nAnn Lee,900001,9\nAnn Lee,900002,9\n", "name\nAnn Lee\n", False),
        ("name,email,answer\nAnn Lee,b@x.edu,9\n", "name,email\nAnn Lee,a@x.edu\n", False),
        ("name,id,answer\nAnn Lee,900001,9\nBen Ash,900002,1\n", "", True),
        ("name,id,answer\nAnnie Smith,7001,9\n", "", True),
        ("email,answer\na@x.edu,9\n", "name,id,email\nAnn Lee,7001,a@x.edu\nAnn Lee,7002,b@x.edu\n", True),
    ],
)
def test_an_answer_and_a_namesake(tmp_path, answers, roster, hers):
    imported(tmp_path, ANN_AND_BEN, answers=answers, roster=roster)
    found, problems = match_answers(tmp_path, find_datasets(tmp_path / "data"))
    assert found.get(ANN) == ("9" if hers else None)
    assert hers or "row 2" in problems[0]


def test_a_rosters_id_forbids_a_namesake_and_a_university_number_does_not(tmp_path):
    imported(tmp_path, ANN_AND_BEN, roster="name,id\nAnn Lee,7002\nBen Ash,7003\n")
    assert rows(tmp_path) == {"Ben Ash": 1, "leeann": 1, "Ann Lee": 0}
    write(tmp_path, {"roster.csv": "name,id\nAnn Lee,900002\nBen Ash,900003\n"})
    assert rows(tmp_path) == {"Ben Ash": 1, "Ann Lee": 1}


def test_two_senders_of_one_name_are_not_one_row_of_the_roster(tmp_path):
    imported(tmp_path, [*ANN_AND_BEN, "leeann_7002_88212_data.csv"], roster="name\nAnn Lee\nBen Ash\n")
    assert [party.name for party in class_list(tmp_path, "ball") if party.missing] == ["Ann Lee"]


def test_the_class_list(tmp_path):
    roster = "name,id,section,group\nAnn Lee,7001,1,4\nBen Ash,7003,2,5\nFlo Oak,7004,2,5\n"
    imported(tmp_path, ANN_AND_BEN, roster=roster)
    imported(tmp_path, ["leeann_LATE_7001_88300_data.csv", "leeann_LATE_7001_88301_photo.jpg"])
    assert [
        (p.name, p.ids, p.section, p.group, len(p.datasets), p.late, p.attempt, p.missing)
        for p in class_list(tmp_path, "ball")
    ] == [
        ("Ben Ash", ("7003",), "2", "5", 1, False, 1, False),
        ("Ann Lee", ("7001",), "1", "4", 2, True, 2, False),
        ("Flo Oak", ("7004",), "2", "5", 0, False, 0, True),
    ]


@pytest.mark.parametrize("groups", [("Table 1", "Table 2"), ("1", "2")])
def test_a_canvas_group_is_one_row_with_all_its_members(tmp_path, groups):
    roster = "name,id,group\nAnn Lee,7001,{0}\nBen Ash,7002,{0}\nCy Elm,1,{1}\n".format(*groups)
    imported(tmp_path, ["table_1_7001_88211_data.csv"], roster=roster, answers="name,answer\nBen Ash,9\n")
    assert rows(tmp_path) == {"Ann Lee; Ben Ash": 1, "Cy Elm": 0}
    party = class_list(tmp_path, "ball")[0]
    assert canvas_reads(upload_name(party.submissions[0])) == ("7001", 88211)
    assert match_answers(tmp_path, party.datasets)[0] == {"ball/table_1_7001_data.csv": "9"}


def test_partners_whom_nothing_names_are_explained(tmp_path):
    imported(tmp_path, ["table_1_7001_88211_data.csv"], roster="name,id\nAnn Lee,7001\nBen Ash,7002\n")
    assert "until roster.csv has a group column" in index_html([], tmp_path, "", None).decode()


def test_a_canvas_group_that_is_graded_individually_is_one_row(tmp_path):
    imported(tmp_path, ["leeann_7001_88211_data.csv", "ashben_7002_88211_data.csv"])
    assert rows(tmp_path) == {"ashben; leeann": 2}


@pytest.mark.parametrize("header", ["Identifier,Full name,Group", "Identifier,Full name,Groups"])
def test_a_moodle_groups_number_is_not_a_participants(tmp_path, header):
    people = "Participant 1,Ann Lee,Table_2\nParticipant 4,Cy Elm,Table_2\nParticipant 2,Ben Ash,Team A\n"
    imported(tmp_path, ["Table 2_2_assignsubmission_file/data.csv"], roster=f"{header}\n{people}")
    assert rows(tmp_path) == {"Ann Lee; Cy Elm": 1, "Ben Ash": 0}
    write(tmp_path, {"roster.csv": "Identifier,Full name\nParticipant 2,Ben Ash\n"})
    assert rows(tmp_path) == {"Table 2": 1}


TEAMS = [{"Ann Lee", "José García-Núñez"}, {"Sean_2 O'Brien", "明 李"}]
ALONE = [{name} for team in TEAMS for name in team]


@pytest.mark.parametrize(
    ("download", "roster", "present"),
    [
        ("ball", "ball_worksheet", ALONE),
        ("flat", "gradebook", ALONE),
        ("ball", "group_worksheet", ALONE),
        ("group", "group_worksheet", [*TEAMS, {"Dee Solo"}]),
        ("group", "participants", [*TEAMS, {"Dee Solo", "T Eacher"}]),
        ("blind", "blind_worksheet", [{"Participant 13"}, {"Participant 15"}]),
    ],
)
def test_a_real_moodles_files(tmp_path, shared, download, roster, present):
    shutil.copyfile(shared / f"cases/moodle/{roster}.csv", tmp_path / "roster.csv")
    import_zip(shared / f"cases/moodle/{download}.zip", "ball", tmp_path)
    found = [sorted(m.name for m in p.members) for p in class_list(tmp_path, "ball") if not p.missing]
    assert sorted(found) == sorted(map(sorted, present))
    datasets = find_datasets(tmp_path / "data")
    assert beside_data(tmp_path, datasets) == {name for name in datasets if name.endswith(".html")}


def test_whoever_is_in_a_download_is_accounted_for(tmp_path):
    entries = {
        ". Lee_11_assignsubmission_file/data.csv": "1",
        ". ._12_assignsubmission_file_data.csv": "2",
        "Ben Ash_13_assignsubmission_file/.hidden": "3",
        "Cy Elm_14_assignsubmission_file/": "",
        "__MACOSX/Di Fir_15_assignsubmission_file/._data.csv": "",
    }
    said = import_zip(make_zip(tmp_path / "in.zip", entries), "ball", tmp_path)
    assert "from 4 students" in said and "no usable file: Ben Ash and Cy Elm." in said
    assert rows(tmp_path) == {". Lee": 1, ". .": 1, "Ben Ash": 0, "Cy Elm": 0}
    assert not any(party.missing for party in class_list(tmp_path, "ball"))
    sent = [upload_name(p.submissions[0]) for p in class_list(tmp_path, "ball") if p.datasets]
    assert sorted(sent) == [
        "Lee_11_assignsubmission_file/report.pdf",
        "Student_12_assignsubmission_file_report.pdf",
    ]


def test_the_index_lists_someone_with_nothing_usable(tmp_path):
    imported(tmp_path, ["Ben Ash_13_assignsubmission_file/.hidden"])
    assert "Ben Ash" in index_html([], tmp_path, "", None).decode()


def test_what_is_beside_the_data_where_no_download_says_whose_it_is(tmp_path):
    beside = ["ball/ann_photo.jpg", "ball/Ben/write-up.pdf", "ball/Ben/notes.txt"]
    others = ["ball/ann.csv", "ball/Ben/data.csv", "ball/cy.pdf", "ball/Di/a.pdf", "ball/Di/a.jpg"]
    sections = ["ball/section1/ed.csv", "ball/section1/flo.pdf"]
    assert beside_data(tmp_path, beside + others + sections) == set(beside)
