"""What a download is taken for, and how it joins those before it. All the students are made up."""

import errno
import fcntl
import os
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipInfo

import pytest
from courses import labreport, write
from downloads import make_zip, moodle_entry
from labreport.config import load_config
from labreport.course import find_datasets
from labreport.errors import UserError
from labreport.grading.lms.importing import import_zip
from labreport.grading.lms.naming import identify
from labreport.grading.people.parties import class_list
from labreport.grading.people.record import read_record


def take(course, entries, into="ball", day=1, source=None):
    return import_zip(make_zip(course / "in.zip", entries, (2027, 2, day, 0, 0, 0)), into, course, source)


def counting(course):
    return {name: (course / "data" / name).read_text() for name in find_datasets(course / "data")}


def test_dated_files_in_folders_are_a_plain_zip(tmp_path):
    said = take(tmp_path, {f"{name}/ball_2026_10_15.csv": name for name in "ABC"})
    assert "plain zip" in said
    assert [party.datasets for party in class_list(tmp_path, "ball")] == [
        (f"ball/{name}/ball_2026_10_15.csv",) for name in "ABC"
    ]


@pytest.mark.parametrize(
    "name", ["ball_2026_10_15.csv", "ball_15_10_2026.csv", "ball_20261015_1430_a.csv", "lab_1_2_ann.csv"]
)
def test_a_name_that_may_not_be_canvass_is_asked_about(tmp_path, name):
    with pytest.raises(UserError, match="--from canvas or --from plain"):
        take(tmp_path, {name: "a"})
    assert not (tmp_path / "data").exists()
    assert "on Canvas" in take(tmp_path, {name: "a"}, source="canvas")


def test_the_command_takes_the_answer(tmp_path):
    for day in (15, 16):
        archive = make_zip(tmp_path / "in.zip", {f"ball_2026_10_{day}.csv": str(day)})
        labreport("import", archive, "--into", "ball", "--course", tmp_path, "--from", "plain")
    assert list(counting(tmp_path).values()) == ["15", "16"]
    with pytest.raises(UserError, match="named as Moodle names them"):
        take(tmp_path, {"a.csv": "a"}, source="moodle")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("table_1_7001_88211_data.csv", ("table_1", "7001", 88211, "data.csv")),
        ("table_12_LATE_7001_88211_data.csv", ("table_12", "7001", 88211, "data.csv")),
        ("table_1_7001_text.html", ("table_1", "7001", 0, "text.html")),
        ("leeann_7001_88211_2026_10_15.csv", ("leeann", "7001", 88211, "2026_10_15.csv")),
        ("leeann_7001_88211_1_data.csv", ("leeann", "7001", 88211, "1_data.csv")),
    ],
)
@pytest.mark.parametrize("others", [[], ["ashben_7002_88212_data.csv"]])
def test_a_number_in_a_name(name, expected, others):
    found = identify([name, *others])[0]
    assert (found.student, found.id, found.attachment, found.original) == expected


def test_a_file_that_a_moodle_student_deleted_stops_counting(tmp_path):
    data, wrong = (
        ZipInfo(moodle_entry(6, name), (2027, 2, 1, 9, minute, 0))
        for minute, name in enumerate(["data.csv", "wrong.csv"])
    )
    both = make_zip(tmp_path / "both.zip", {data: "a", wrong: "b"})
    import_zip(both, "ball", tmp_path)
    old = make_zip(tmp_path / "old.zip", {data: "a"})
    os.utime(old, (1e9, 1e9))
    import_zip(old, "ball", tmp_path)
    assert list(counting(tmp_path).values()) == ["a", "b"]
    assert "No longer handed in" in take(tmp_path, {data: "a"})
    import_zip(both, "ball", tmp_path)
    assert list(counting(tmp_path).values()) == ["a"]
    assert (tmp_path / "data/ball/.earlier/Ada-Ash_7006_wrong.csv").read_text() == "b"


def test_a_real_moodles_deletion(tmp_path, shared):
    for number in (1, 2):
        import_zip(shared / f"cases/moodle/removed_{number}.zip", "ball", tmp_path)
    assert list(counting(tmp_path)) == ["ball/Ann-Lee_16_data.csv"]


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 1, 0)])
def test_the_end_of_anonymous_grading(tmp_path, order):
    downloads = [
        {"anon_aB3xZ_88211_data.csv": "a", "anon_Qq9_88212_data.csv": "b"},
        {"leeann_7001_88211_data.csv": "a", "ashben_7002_88212_data.csv": "b"},
    ]
    for number in order:
        take(tmp_path, downloads[number])
    files = counting(tmp_path)
    assert {p.ids: [files[d] for d in p.datasets] for p in class_list(tmp_path, "ball")} == {
        ("7001",): ["a"],
        ("7002",): ["b"],
    }


def test_who_is_in_an_earlier_download_only_is_listed(tmp_path):
    take(tmp_path, {"anon_aB3xZ_88211_data.csv": "a"})
    assert "still count: anonymous aB3xZ." in take(tmp_path, {"leeann_7001_88299_data.csv": "b"})


@pytest.mark.parametrize("name", ["leeann_7001_88211_data.csv", moodle_entry(6, "data.csv"), "A/data.csv"])
def test_the_wrong_section_and_then_the_right_one(tmp_path, name):
    take(tmp_path, {name: "a"}, "ball/monday")
    assert "Moved to data/ball/friday" in take(tmp_path, {name: "a"}, "ball/friday")
    ((path, content),) = counting(tmp_path).items()
    assert path.startswith("ball/friday/") and content == "a"
    assert [f"ball/{one.path}" for one in read_record(tmp_path, "ball")] == [path]


@pytest.mark.parametrize("flock", [True, False])
def test_imports_at_once(tmp_path, monkeypatch, flock):
    def unsupported(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    if not flock:
        monkeypatch.setattr(fcntl, "flock", unsupported)
        write(tmp_path, {".snakemake/labreport/import.held": f"{os.uname().nodename} {2**22 + 1}"})
    zips = [make_zip(tmp_path / f"{n}.zip", {moodle_entry(n, "a.csv"): str(n)}) for n in range(6)]
    import_zip(zips[0], "ball", tmp_path)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda archive: import_zip(archive, "ball", tmp_path), zips))
    assert len(read_record(tmp_path, "ball")) == 6


def test_a_resubmission_in_a_plain_zip_starts_afresh(tmp_path):
    write(tmp_path, {"config.yaml": "datasets: {ball/ann.csv: {comment: Old}}", "roster.csv": "Ann Lee\n"})
    for day in (1, 2):
        take(tmp_path, {"ann.csv": str(day)}, day=day)
    assert counting(tmp_path) == {"ball/ann_attempt2.csv": "2"}
    assert load_config(tmp_path).patterns("ball/ann_attempt2.csv") == ()
    assert [(party.name, party.attempt) for party in class_list(tmp_path, "ball")] == [("Ann Lee", 2)]


BRIGHTSPACE = {
    "101-55 - Ann Lee - Oct 2, 2026 915 AM/data.csv": "ann's latest",
    "101-55 - Ann Lee - Sep 30, 2026 11:05 PM/first.csv": "ann's first",
    "102-55 - Ben Ash - 1 October 2026 14_05 - data.csv": "ben's",
    "index.html": "<html>",
}
BLACKBOARD = {
    "Lab_1_a_lee_attempt_2026-10-02-09-15-00_data.csv": "ann's latest",
    "Lab_1_a_lee_attempt_2026-10-02-09-15-00.txt": "Name: Ann Lee (a_lee)\n",
    "Lab_1_a_lee_attempt_2026-09-30-23-05-00_first.csv": "ann's first",
    "Lab_1_a_lee_attempt_2026-09-30-23-05-00.txt": "Name: Ann Lee (a_lee)\n",
    "Lab_1_bash_attempt_2026-10-01-14-05-00_data.csv": "ben's",
    "Lab_1_bash_attempt_2026-10-01-14-05-00.txt": "Name: Ben Ash (bash)\n",
}


@pytest.mark.parametrize(("system", "entries"), [("Brightspace", BRIGHTSPACE), ("Blackboard", BLACKBOARD)])
def test_one_dataset_for_each_students_latest_file(tmp_path, system, entries):
    assert f"3 files from 2 students on {system}" in take(tmp_path, entries)
    assert "0 new" in take(tmp_path, entries)
    files = counting(tmp_path)
    assert [(p.name, p.attempt, [files[d] for d in p.datasets]) for p in class_list(tmp_path, "ball")] == [
        ("Ann Lee", 2, ["ann's latest"]),
        ("Ben Ash", 1, ["ben's"]),
    ]


def test_a_students_own_zip_is_kept_whole(tmp_path):
    export = make_zip(tmp_path / "e.zip", {"Raw Data.csv": "1", "meta/device.csv": "2"}).read_bytes()
    take(tmp_path, {moodle_entry(6, "phyphox.zip"): export})
    (name,) = find_datasets(tmp_path / "data")
    assert (tmp_path / "data" / name).read_bytes() == export
