import json
import stat
import zipfile

import pytest
from courses import checksums, write
from downloads import canvas_entry, make_zip, moodle_entry
from labreport.course import find_datasets
from labreport.errors import UserError
from labreport.grading.lms import importing
from labreport.grading.lms.importing import import_zip
from labreport.grading.lms.naming import identify, roll_call
from labreport.grading.people.record import read_record


@pytest.fixture
def course(tmp_path):
    (tmp_path / "course").mkdir()
    return tmp_path / "course"


def take(course, entries, day=1, into="ball"):
    return import_zip(make_zip(course.parent / "in.zip", entries, (2027, 2, day, 0, 0, 0)), into, course)


def counting(course):
    return {name: (course / "data" / name).read_text() for name in find_datasets(course / "data")}


def everything(course):
    return sorted(path.read_text() for path in (course / "data").rglob("*.csv"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("leeann_12_345_run_1_2.csv", ("Canvas", "leeann", "12", "run_1_2.csv", False)),
        ("leeann_LATE_12_345_a b.csv", ("Canvas", "leeann", "12", "a b.csv", True)),
        ("submissions/王小明_12_345_a.csv", ("Canvas", "王小明", "12", "a.csv", False)),
        ("group3_12_345_a.csv", ("Canvas", "group3", "12", "a.csv", False)),
        ("anon_aB3xZ_345_7_a.csv", ("Canvas", "", "aB3xZ", "7_a.csv", False)),
        ("LATE_anon_12345_345_a.csv", ("Canvas", "", "12345", "a.csv", True)),
        ("leeann_12_text.html", ("Canvas", "leeann", "12", "text.html", False)),
        ("Ann Lee_12_assignsubmission_file_/a.csv", ("Moodle", "Ann Lee", "12", "a.csv", False)),
        ("top/Ann Lee_12_assignsubmission_file/b/a.csv", ("Moodle", "Ann Lee", "12", "b/a.csv", False)),
        ("Ann Lee_12_assignsubmission_file_x_1_2_a.csv", ("Moodle", "Ann Lee", "12", "x_1_2_a.csv", False)),
        ("ball_2027_01_a.csv", ("zip", "", "", "ball_2027_01_a.csv", False)),
    ],
)
def test_names(name, expected):
    (found,) = identify([name])
    assert (found.system, found.student, found.id, found.original, found.late) == expected


def test_numbered_files_are_not_taken_for_canvas():
    assert {found.system for found in identify([f"ball_{n}_3_data.csv" for n in range(1, 9)])} == {"zip"}


def test_importing_again_changes_nothing(course):
    entries = {canvas_entry(0, 1, "data.csv"): "a", canvas_entry(1, 2, "data.csv", late=True): "b"}
    assert "Late: obrienmüllerzoë." in take(course, entries)
    before = checksums(course)
    assert "0 new in data/ball, 2 already there" in take(course, entries)
    assert checksums(course) == before
    assert counting(course) == {
        "ball/garcíajosé_7000_data.csv": "a",
        "ball/obrienmüllerzoë_7001_data.csv": "b",
    }


@pytest.mark.parametrize("order", ["01", "10", "010", "0101", "101"])
@pytest.mark.parametrize("system", ["Canvas", "Moodle", "zip"])
def test_the_latest_attempt_counts_in_whatever_order_they_are_imported(course, system, order):
    names = {
        "Canvas": [canvas_entry(0, 5, "data.csv"), canvas_entry(0, 9, "data-1.csv")],
        "Moodle": [moodle_entry(0, "data.csv")] * 2,
        "zip": ["data.csv"] * 2,
    }[system]
    for attempt in map(int, order):
        take(course, {names[attempt]: ["first", "second"][attempt]}, day=1 + attempt)
    assert list(counting(course).values()) == ["second"]
    assert everything(course) == ["first", "second"]
    assert all((course / "data/ball" / s.path).is_file() for s in read_record(course, "ball"))


def test_without_dates_the_newer_import_counts_but_a_repeat_does_not(course):
    for content in ("first", "second", "first"):
        take(course, {moodle_entry(0, "data.csv"): content})
    assert list(counting(course).values()) == ["second"]


def test_a_new_attempt_has_a_new_name_and_an_unchanged_file_keeps_its_own(course):
    take(course, {moodle_entry(6, "a.csv"): "a", moodle_entry(6, "b.csv"): "b"})
    said = take(course, {moodle_entry(6, "a.csv"): "a", moodle_entry(6, "b.csv"): "B"}, day=2)
    assert counting(course) == {"ball/Ada-Ash_7006_a.csv": "a", "ball/Ada-Ash_7006_attempt2_b.csv": "B"}
    assert "kept in data/ball/.earlier: Ada Ash." in said


def test_attempts_within_one_download(course):
    files = [(1, "run-1.csv"), (2, "run-2.csv"), (3, "run-1.csv")]
    take(course, {canvas_entry(0, number, name): str(number) for number, name in files})
    assert sorted(counting(course).values()) == ["2", "3"]
    assert everything(course) == ["1", "2", "3"]


def test_a_plain_zip_keeps_its_folders_and_overwrites_nothing(course):
    write(course, {"data/ball/s1/a.csv": "mine"})
    take(course, {"ball/s1/a.csv": "a", "s2\\b.csv": "b", "__MACOSX/._b.csv": "", ".submissions.json": "{}"})
    assert counting(course) == {"ball/s1/a.csv": "mine", "ball/s1/a-2.csv": "a", "ball/s2/b.csv": "b"}


def test_a_section_and_a_long_name(course):
    take(course, {moodle_entry(6, "é" * 200 + ".csv"): "a"}, into="data/ball/monday/")
    (name,) = counting(course)
    assert name.startswith("ball/monday/Ada-Ash_7006_éé") and name.endswith(".csv")


def test_utf8_names_without_the_flag(course, tmp_path):
    archive = make_zip(tmp_path / "in.zip", {"JosXX Lee_1_assignsubmission_file/a.csv": "a"})
    archive.write_bytes(archive.read_bytes().replace(b"XX", "é".encode()))
    import_zip(archive, "ball", course)
    assert read_record(course, "ball")[0].student == "José Lee"


def test_a_removed_file_comes_back(course):
    take(course, {"a.csv": "a"})
    (course / "data/ball/a.csv").unlink()
    take(course, {"a.csv": "a"})
    assert counting(course) == {"ball/a.csv": "a"}


@pytest.mark.parametrize("name", ["a.csv", moodle_entry(0, "a.csv")])
def test_an_import_that_was_cut_short_is_finished_by_the_next(course, monkeypatch, name):
    take(course, {name: "first"})
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(importing, "encode_record", lambda _: 1 / 0)
        take(course, {name: "second"}, day=2)
    take(course, {name: "second"}, day=2)
    assert list(counting(course).values()) == ["second"]
    assert everything(course) == ["first", "second"]


def link():
    entry = zipfile.ZipInfo("link.csv")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("../a.csv", "points outside"),
        ("b/../../a.csv", "points outside"),
        ("..\\a.csv", "points outside"),
        ("/a.csv", "points outside"),
        ("C:/a.csv", "points outside"),
        (link(), "is a link"),
        ("good.csv/a.csv", "both a file and a folder"),
    ],
)
def test_a_bad_entry_is_refused_before_anything_is_written(course, name, reason):
    with pytest.raises(UserError, match=reason):
        take(course, {"good.csv": "a", name: "b"})
    assert not list(course.iterdir())


def test_an_oversized_or_damaged_zip_is_refused(course, tmp_path):
    with pytest.raises(UserError, match="would unpack to 101 MB"):
        take(course, {"zeros.csv": bytes(101_000_000)})
    archive = make_zip(tmp_path / "in.zip", {"a.csv": "a", "b.csv": "0123456789" * 9})
    content = bytearray(archive.read_bytes())
    content[content.index(b"b.csv") + 8] ^= 0xFF
    for damaged, reason in ((content, "cannot be unpacked"), (content[:60], "not a zip")):
        archive.write_bytes(damaged)
        with pytest.raises(UserError, match=reason):
            import_zip(archive, "ball", course)
    assert not list(course.iterdir())


def test_nothing_is_written_through_a_link(course, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (course / "data/ball").mkdir(parents=True)
    (course / "data/ball/s1").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UserError, match="data/ball/s1 is a link"):
        take(course, {"s1/a.csv": "a"})
    assert not list((tmp_path / "elsewhere").iterdir())


@pytest.mark.parametrize("lab", ["", "..", "../ball", "/ball", ".hidden"])
def test_a_lab_is_a_folder_under_data(course, lab):
    with pytest.raises(UserError, match="a lab is the name of a folder"):
        take(course, {"a.csv": "a"}, into=lab)


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ({"format": 2}, "not in format 1"),
        ({"format": 1, "submissions": [1]}, "damaged"),
        (
            {"format": 1, "submissions": [{"system": "zip", "original": "a.csv", "path": "../../a"}]},
            "damaged",
        ),
    ],
)
def test_a_record_that_cannot_be_used_is_not_overwritten(course, record, reason):
    write(course, {"data/ball/.submissions.json": json.dumps(record)})
    with pytest.raises(UserError, match=reason):
        take(course, {"a.csv": "a"})


def test_listed_names_stay_apart_and_cannot_move_the_cursor():
    assert roll_call(["Lee, Ann", "ben", "ben", "a\x1b[2J"]) == "“Lee, Ann”, ben and 'a\\x1b[2J'"
