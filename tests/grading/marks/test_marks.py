"""From a download to a filled-in sheet. The class and its sheets are synthetic, but for those in `shared`."""

import csv
import io
import shutil
import zipfile

import openpyxl
import pytest
import yaml
from courses import labreport, roll, run, write
from downloads import PHOTO, make_zip
from labreport.archive.packing import result_files
from labreport.errors import UserError
from labreport.grading.lms.feedback import write_feedback
from labreport.grading.lms.importing import import_zip
from labreport.grading.marks.filling import fill_sheet, write_marks
from labreport.pipeline import steps
from labreport.pipeline.keys import keys_of
from labreport.pipeline.plan import outputs
from labreport.pipeline.stamps import write_stamped
from pypdf import PdfReader

GOOD, NO_UNIT, BAD = roll(1), roll(1).replace(" (s)", ""), "no numbers"
RUBRIC = {"**": {"rubric": {"readable": 6, "units": 3.5}}}
ROSTER = """name,id,section,group
Ann Lee,7001,Section 1,
Ann Lee,7002,Section 2,
Cy Ash,7003,Section 1,
Di Elm,7004,Section 2,Table 7
Ed Fir,7005,Section 2,Table 7
Flo Oak,7006,Section 2,
=Gus Yew,7007,Section 1,
"""
CANVAS = """Student,ID,SIS Login ID,Section,Lab 1: Ball (55),Ball quiz (56),Current Score\r
,,,,Manual Posting,,\r
    Points Possible,,,,9.50,5.00,(read only)\r
"Lee, Ann",7001,al1,Section 1,{},"4.00",80\r
"Lee, Ann",7002,al2,Section 2,{},,\r
"Ash, Cy",7003,ca,Section 1,2.00,EX,\r
"Elm, Di",7004,de,Section 2,{},,\r
"Fir, Ed",7005,ef,Section 2,{},,\r
"Oak, Flo",7006,fo,Section 2,1.00,,\r
"Yew, =Gus",7007,gy,Section 1,EX,,\r
"Student, Test",7999,x,Section 1,,,\r
"""
EXPORT = CANVAS.format("", "3", "9.50", "")
WORKSHEET = """\ufeffID,"Vollständiger Name",E-Mail-Adresse,Status,{}Bewertung,Bestwertung,\
"Bewertung kann geändert werden","Zuletzt geändert (Bewertung)","Feedback als Kommentar"
"""


def fitted(course, datasets):
    """With these settings, as the workflow leaves it after the fit step, which is all that marks need."""
    write(course, {"config.yaml": yaml.safe_dump({"datasets": datasets}, sort_keys=False)})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(course)
        keys = keys_of(course)
        for folder, dataset in keys.datasets.items():
            paths = {
                s: {k: course / p.format(folder=folder) for k, p in outputs(s).items()}
                for s in ("ingest", "fit")
            }
            paths["fit"]["result"].parent.mkdir(parents=True, exist_ok=True)
            for step, own in paths.items():
                settings = keys.settings[folder]
                made = (
                    steps.ingest(dataset, settings)
                    if step == "ingest"
                    else steps.fit(paths["ingest"], settings, dataset in keys.beside_data)
                )
                write_stamped(step, keys.wanted(step, folder), {own[name]: made[name] for name in own})
    return course


def imported(course, entries, lab="ball"):
    import_zip(make_zip(course / "download.zip", entries), lab, course)
    return course


def cells(content, column, encoding="utf-8-sig"):
    return [row[column] for row in csv.DictReader(io.StringIO(content.decode(encoding)))]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = write(tmp_path_factory.mktemp("course"), {"Roster.csv": ROSTER})
    entries = {
        "leeann_7001_88001_first.csv": NO_UNIT,
        "leeann_7001_88002_second.csv": GOOD,
        "leeann_7001_88003_photo.jpg": PHOTO,
        "leeann_LATE_7002_88004_data.csv": BAD,
        "ashcy_7003_88005_data.csv": GOOD,
        "ashcy_7003_88006_more.csv": BAD,
        "table7_7004_88007_data.csv": GOOD,
        "yewgus_7007_88008_data.csv": GOOD,
    }
    own = {"ball/leeann_7001_first.csv": {"reviewed": True}, "ball/leeann_7002_data.csv": {"mark": 0}}
    write(imported(course, entries), {"config.yaml": yaml.safe_dump({"datasets": RUBRIC | own})})
    run(course, "all", "results/labs/ball/section2.pdf", "--cores", 1)
    return course


@pytest.fixture
def course(built, tmp_path):
    return shutil.copytree(built, tmp_path / "course")


def test_canvas_gets_the_marks_and_no_other_byte_changes(built, tmp_path):
    write(tmp_path, {"export.csv": EXPORT})
    arguments = "--sheet", tmp_path / "export.csv", "--out", tmp_path / "out.csv", "--course", built
    said = labreport("marks", "ball", *arguments, "--column", "Lab 1").stdout
    assert (tmp_path / "out.csv").read_bytes() == CANVAS.format("9.5", "0", "9.50", "9.5").encode()
    for line in (
        "3 marks changed in the column 'Lab 1: Ball (55)'",
        "“Lee, Ann”: 3 → 0",
        "(a file waits for review): “Ash, Cy”.",
        "(no file was found): “Oak, Flo”.",
        "(excused): “Yew, =Gus”.",
    ):
        assert line in said
    assert "not scaled" not in said


@pytest.mark.parametrize(("encoding", "separator"), [("utf-8-sig", ";"), ("utf-16", "\t"), ("cp1252", ",")])
def test_a_sheet_keeps_its_encoding_and_separator(built, encoding, separator):
    def sheet(mark):
        rows = [["Student", "ID", "Section", "Übung (5)"], ["Lée", "7001", '"a\nb ""c"""', mark]]
        return "\n".join(map(separator.join, rows)).encode(encoding)

    assert fill_sheet(built, "ball", sheet("")).content == sheet("9,5" if separator == ";" else "9.5")


def test_the_column_is_never_guessed(built):
    for column, said in [(None, "say with --column"), ("ball", "several"), ("Current Score", "cannot take")]:
        with pytest.raises(UserError, match=said):
            fill_sheet(built, "ball", EXPORT.encode(), column)
    with pytest.raises(UserError, match="say with --column"):
        fill_sheet(built, "ball", b"Student,ID,Section,Quiz (5)\nLee,7001,,3\n")
    assert fill_sheet(built, "ball", EXPORT.encode(), "55").column == "Lab 1: Ball (55)"
    assert fill_sheet(built, "ball", EXPORT.replace("Ball quiz", "Balloon").encode()).column.endswith("(55)")


@pytest.mark.parametrize("export", [b"", PHOTO, b"a,b\n1,2\n", b"Student,ID,Section,Ball (5)\nZed,9,,\n"])
def test_a_sheet_that_is_not_this_labs(built, export):
    with pytest.raises(UserError):
        fill_sheet(built, "ball", export)


@pytest.mark.parametrize(
    "change",
    [
        {"data/ball/ashcy_7003_data.csv": roll(2)},
        {"data/ball/new.csv": GOOD},
        {"config.yaml": "datasets: {}"},
    ],
)
def test_stale_results_are_refused(course, change):
    with pytest.raises(UserError, match="out of date"):
        fill_sheet(write(course, change), "ball", EXPORT.encode(), "55")


@pytest.mark.parametrize("out", ["export.csv", "Roster.csv", "data/ball/marks.csv", "download.zip"])
def test_nothing_else_is_overwritten(course, out):
    write(course, {"export.csv": EXPORT, "Roster.csv": EXPORT})
    with pytest.raises(UserError, match="choose another name"):
        write_marks("ball", course / "export.csv", course / out, course, "55")


def test_a_row_for_each_student(built):
    text = (built / "results/students.csv").read_text()
    assert text.splitlines() == [
        "lab,student,id,section,group,dataset,status,late,attempt,answer,reviewed,mark",
        "ball,'=Gus Yew,7007,Section 1,,ball/yewgus_7007_data.csv,ok,false,1,,false,9.5",
        "ball,Ann Lee,7001,Section 1,,ball/leeann_7001_second.csv,ok,false,1,,false,9.5",
        "ball,Cy Ash,7003,Section 1,,ball/ashcy_7003_more.csv,unreadable,false,1,,false,",
        "ball,Ann Lee,7002,Section 2,,ball/leeann_7002_data.csv,unreadable,true,1,,true,0",
        "ball,Di Elm,7004,Section 2,Table 7,ball/table7_7004_data.csv,ok,false,1,,false,9.5",
        "ball,Ed Fir,7005,Section 2,Table 7,ball/table7_7004_data.csv,ok,false,1,,false,9.5",
        "ball,Flo Oak,7006,Section 2,,,missing,false,,,false,",
    ]
    header, *rows = openpyxl.load_workbook(built / "results/summary.xlsx")["Students"].values
    assert ",".join(header) == text.splitlines()[0]
    assert [row[-1] for row in rows] == [9.5, 9.5, None, 0, 9.5, 9.5, None]
    assert rows[0][1:3] == ("=Gus Yew", "7007")


def test_a_section_of_the_roster(course, tmp_path):
    pdf = course / "results/labs/ball/section2.pdf"
    assert [mark.title for mark in PdfReader(pdf).outline] == [
        "ball/leeann_7002_data.csv",
        "ball/table7_7004_data.csv",
    ]
    assert "results/labs/ball/section2.pdf" in result_files(course)
    assert "nothing): Flo Oak." in write_feedback("ball/Section 2", tmp_path / "up.zip", course)
    sent = zipfile.ZipFile(tmp_path / "up.zip").namelist()
    assert sent == ["leeann_LATE_7002_88004_report.pdf", "table7_7004_88007_report.pdf"]
    assert (
        fill_sheet(course, "ball/2", EXPORT.encode(), "55").content
        == CANVAS.format("", 0, "9.50", 9.5).encode()
    )

    run(write(course, {"Roster.csv": ROSTER.replace("Section 2", "Section 3")}), "--cores", 1)
    assert not pdf.exists()
    assert "Section 3" in (course / "results/students.csv").read_text()


def test_members_with_a_copy_each_share_a_review_but_can_be_marked_apart(tmp_path):
    imported(tmp_path, {f"{name}_88001_data.csv": BAD for name in ("leeann_7001", "ashcy_7003")})
    export = b"Student,ID,Section,Ball (5)\nAnn Lee,7001,,\nCy Ash,7003,,\n"
    for ann, cy, marks in [
        ({"reviewed": True}, {}, "00"),
        ({"mark": 4}, {}, "44"),
        ({"mark": 4}, {"mark": 2}, "42"),
    ]:
        fitted(tmp_path, RUBRIC | {"ball/leeann*": ann, "ball/ashcy*": cy})
        assert cells(fill_sheet(tmp_path, "ball", export).content, "Ball (5)") == list(marks)


def test_a_file_on_which_labreport_fails_takes_only_the_graders_mark(tmp_path):
    imported(tmp_path, {"leeann_7001_88001_data.csv": GOOD})
    export = b"Student,ID,Section,Ball (5)\nAnn Lee,7001,,\n"
    for own, mark in [({"reviewed": True}, ""), ({"mark": 4}, "4")]:
        fitted(tmp_path, RUBRIC | {"ball/*": own})
        result = tmp_path / "results/reports/ball/leeann_7001_data.csv/result.json"
        write_stamped("fit", "failed", {result: result.read_bytes()}, "it ran out of time")
        assert cells(fill_sheet(tmp_path, "ball", export).content, "Ball (5)") == [mark]


def test_a_translated_worksheet(tmp_path):
    names = ["Ann Lee", "Ann Lee", "Cy Ash", "Di Elm", "Ed Fir"]
    imported(tmp_path, {f"{names[n]}_{n + 1}_assignsubmission_file/a.csv": GOOD for n in range(4)})
    fitted(tmp_path, RUBRIC | {"ball/*_2_*": {"mark": 3}, "ball/Di*": {"mark": 11}})

    def sheet(*marks, first=1):
        rows = [
            f'Teilnehmer/in {first + n},"{name}",s{n}@example.invalid,Abgegeben,{mark},"10,00",'
            f'{"Nein" if n == 2 else "Ja"},-,"<p>Gut,\nweiter so</p>"\n'
            for n, (name, mark) in enumerate(zip(names, marks, strict=True))
        ]
        return (WORKSHEET.format("") + "".join(rows)).replace("in ", "in").encode()

    filled = fill_sheet(tmp_path, "ball", sheet("", "", "", "", '"2,00"'))
    assert filled.content == sheet('"9,5"', "3", "", "", '"2,00"')
    for said in (
        "locked the grade): Cy Ash",
        "above 10): Di Elm",
        "not scaled",
        "before you upload the feedback",
    ):
        assert said in "\n".join(filled.notes)
    assert fill_sheet(tmp_path, "ball", sheet(*['"10,00"'] * 5)).column == "Bewertung"
    with pytest.raises(UserError, match="another assignment"):
        fill_sheet(tmp_path, "ball", sheet(*[""] * 5, first=11))


@pytest.mark.parametrize("people", ['"Ann {0}",s{0}@example.invalid,', ""], ids=["named", "blind"])
def test_a_groups_number_is_not_a_participants(tmp_path, people):
    imported(tmp_path, {f"Tisch {name}_assignsubmission_file/a.csv": GOOD for name in ("A_1", "B_2")})
    fitted(tmp_path, {"ball/Tisch-A*": {"mark": 1}, "ball/Tisch-B*": {"mark": 2}})
    header = WORKSHEET.format("Gruppe,")
    header = header if people else header.replace('"Vollständiger Name",E-Mail-Adresse,', "")
    rows = [
        f"Teilnehmer/in {n},{people.format(n)}Abgegeben,Tisch_{g},,10.00,Ja,-,\n"
        for n, g in enumerate("BAAC", 1)
    ]
    filled = fill_sheet(tmp_path, "ball", (header + "".join(rows)).encode())
    assert cells(filled.content, "Bewertung") == ["2", "1", "1", ""]


@pytest.mark.parametrize("roster", [None, "participants.csv", "gradebook.csv"])
@pytest.mark.parametrize(
    ("lab", "marks", "grades"),
    [
        ("ball", {"Ann": 1, "Jos": 2, "Sean": 3, "明": 4}, ["1", "2", "3", "4", ""]),
        ("group", {"Table": 1, "Team": 2, "Default": 3}, ["1", "1", "2", "2", "3"]),
        ("blind", {"Participant_13": 1, "Participant_15": 2}, ["1", "2", "", "", ""]),
    ],
)
def test_worksheets_from_a_real_moodle(shared, tmp_path, roster, lab, marks, grades):
    cases = shared / "cases/moodle"
    import_zip(cases / f"{lab}.zip", lab, tmp_path)
    write(tmp_path, {"roster.csv": (cases / roster).read_bytes()} if roster else {})
    fitted(tmp_path, {f"{lab}/{start}*.csv": {"mark": mark} for start, mark in marks.items()})
    export = (cases / f"{lab}_worksheet.csv").read_bytes()
    content = fill_sheet(tmp_path, lab, export).content
    assert cells(content, "Grade") == grades
    assert len(content) == len(export) + len("".join(grades))
    assert all(
        cells(content, name) == cells(export, name) for name in ("Identifier", "Last modified (grade)")
    )
