"""A whole public archive of a synthetic course in which made-up names stand wherever people can write."""

import base64
import csv
import hashlib
import io
import json
import re
import shutil
import zipfile

import pytest
import xlsxwriter
from courses import ROOT, labreport, roll, summary, thorough, write
from labreport.archive.packing import check_out
from labreport.archive.public import publishing, writing
from labreport.errors import UserError
from labreport.grading.people.record import Submission, encode_record
from pypdf import PdfReader
from pypdf.generic import IndirectObject, StreamObject

PLANTED = {
    "roster": [
        "Quorvath",
        "Zelphine",
        "Brankovar",
        "Ysolde",
        "Missingham",
        "90817263",
        "90817264",
        "Sectorix",
    ],
    "folders": ["Wednesbrook", "Oddfolder"],
    "record": ["Canvasdottir", "55443322", "Originalis", "2031-03-14"],
    "cells": ["Cellington", "Partnerov", "Seriesman", "Labelova", "Subjectson", "Strayword", "Headerby"],
    "workbook": ["Sheetwick", "Tabitharn", "Authoria", "Companor", "Cellnoter"],
    "settings": [
        "Commentor",
        "Reasonby",
        "Decidra",
        "Deskreason",
        "Answerly",
        "Patternick",
        "Declarov",
        "Yamlnote",
    ],
    "course": ["Titlesworth", "Templeman", "Unreadabel", "Photographus", "Earlierby"],
}
SHEET = "ball/Wednesbrook/Oddfolder/Zelphine Quorvath 90817263.xlsx"
SALIVA = "saliva/canvasdottir_55443322_data.csv"
CONFIG = f"""\
course: Dr Titlesworth  # Yamlnote
experiments:
  ours: {{extends: station-timing, names: [Declarov], comment: Declarov, rubric: {{readable: 7.25}}}}
datasets:
  "Patternick/**": {{}}
  "{SHEET}":
    experiment: ours
    comment: Well done, Commentor
    mark: 6.25
    exclude: [{{series: Sheetwick, row: 6, reason: Reasonby was late}}]
"""


def workbook():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"author": "Authoria", "company": "Companor"})
        for seed, name in enumerate(("Sheetwick", "Tabitharn")):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["Cellington and Partnerov, 2031-03-14"])
            sheet.write_row(2, 0, ["Time of Headerby (s)", "Position (m)"])
            sheet.write_comment(2, 0, "Cellnoter")
            for row, line in enumerate(roll(seed).splitlines()[1:], 3):
                sheet.write_row(row, 0, [*map(float, line.split(","))])
    return content.getvalue()


def planted_course(folder):
    saliva = "Subject,Time,Cortisol (nmol/l)\n" + "".join(
        f"{name},2031-03-14 {hour}:47,{'Strayword' if (s, hour) == (1, 15) else level}\n"
        for s, name in enumerate(("Seriesman", "Labelova", "Subjectson"))
        for hour, level in zip(range(13, 18), (5, 7 + s, 8, 11, 12 + s), strict=True)
    )
    sent = Submission(
        system="Canvas", student="canvasdottir", id="55443322", original="Originalis.csv", date="2031-03-14",
        path=SALIVA.partition("/")[2],
    )  # fmt: skip
    files = {
        f"data/{SHEET}": workbook(),
        f"data/{SALIVA}": saliva,
        f"decisions/{SALIVA}.yaml": f"sha256: '{hashlib.sha256(saliva.encode()).hexdigest()}'\n"
        "reviewed: true\ncomment: Decidra\nexclude: [{series: Subjectson, reason: Deskreason}]\n",
        "data/saliva/.submissions.json": encode_record([sent]),
        "data/saliva/.earlier/Earlierby.csv": roll(3),
        "data/ball/Ysolde Brankovar.csv": "Unreadabel",
        "data/ball/Zelphine Quorvath Photographus.jpg": b"\xff\xd8\xff",
        "roster.csv": "name,id,section\nZelphine Quorvath,90817263,Sectorix\n"
        "Ysolde Brankovar,90817264,Sectorix\nMissingham,,Sectorix\n",
        "answers.csv": "student,lab,answer\nZelphine Quorvath,ball,1.5 m/s says Answerly\n",
        "templates/report.html": '{% extends "labreport/report.html" %}'
        "{% block notes %}Templeman{% endblock %}",
        "config.yaml": CONFIG,
    }
    return write(folder, files)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    home = tmp_path_factory.mktemp("Titlesworth")
    course = planted_course(home / "course")
    said = labreport("archive", course, "--public", "--out", home / "public.zip").stdout
    zipfile.ZipFile(home / "public.zip").extractall(home)
    return course, home / "public.zip", home / "course-archive/data", said


def layers(content):
    """The bytes, and whatever is packed, encoded or typeset in them."""
    yield content
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from layers(archive.read(name))
    elif content.startswith(b"%PDF"):
        pdf = PdfReader(io.BytesIO(content))
        yield "".join(page.extract_text() for page in pdf.pages).encode()
        for number in range(1, pdf.trailer["/Size"]):
            found = IndirectObject(number, 0, pdf).get_object()
            yield found.get_data() if isinstance(found, StreamObject) else repr(found).encode()
    else:
        for encoded in re.findall(rb";base64,([\w+/]{16,}=*)", content):
            yield base64.b64decode(encoded)


def found_in(content, texts):
    everything = b"\n".join(layers(content)).lower()
    spellings = ("utf-8", "utf-16-le", "utf-16-be")
    return {text for text in texts if any(text.lower().encode(each) in everything for each in spellings)}


def test_no_planted_name_is_in_any_byte(made):
    course, archive, _, _ = made
    planted = {name for names in PLANTED.values() for name in names}
    hashes = {hashlib.sha256((course / "data" / name).read_bytes()).hexdigest() for name in (SHEET, SALIVA)}
    others = {(course / "archive.key").read_text().strip(), "13:47", "mark: 6.25", '"mark": 6.25'}
    assert not found_in(archive.read_bytes(), planted | hashes | others)

    # The same search finds them all in the course, and sees into a PDF's text and attachment.
    private = io.BytesIO()
    with zipfile.ZipFile(private, "w", zipfile.ZIP_DEFLATED) as file:
        for path in course.rglob("*"):
            if (
                ".snakemake" not in path.parts and path.suffix not in (".html", ".pdf")
            ) or "templates" in path.parts:
                file.write(path, path.relative_to(course))
    assert found_in(private.getvalue(), planted | hashes | others) == planted | hashes | others
    pdf = (course / "results/reports" / SHEET / "report.pdf").read_bytes()
    assert len(found_in(pdf, ["Templeman", "Reasonby", "series,Time (s)"])) == 3


def test_the_results_are_the_private_ones_and_the_course_can_trace_them(made):
    course, _, top, _ = made
    with open(course / "archive-ids.csv", newline="") as file:
        traced = list(csv.DictReader(file))
    private, public = summary(course), summary(top / "course")
    assert {row["public_dataset"] for row in traced} == public.keys()
    assert {(row["student"], row["dataset"]) for row in traced} == {
        ("Zelphine Quorvath", SHEET),
        ("canvasdottir", SALIVA),
    }
    for row in traced:
        old, new = private[row["dataset"]], public[row["public_dataset"]]
        assert new["n"] == old["n"] == {SHEET: "19", SALIVA: "9"}[row["dataset"]]
        for key in ("value", "uncertainty", "ci_low", "ci_high"):
            assert float(new[key]) == pytest.approx(float(old[key]), rel=1e-9)
        result = json.loads((top / "course/results" / new["report"] / "result.json").read_text())
        assert (result["mark"], result["credits"], result["claim"], result["comment"]) == (None, [], None, "")


def test_it_says_what_remains_and_what_does_not(made):
    _, _, top, said = made
    counts = "The archive holds 2 datasets. Not included: 1 unreadable file and 1 attachment."
    assert counts in said and counts in (top / "README.md").read_text()
    assert "  Labs: ball, saliva\n  Declared experiments: ours\n" in said
    assert "Labs,saliva" in (top / "free-text.csv").read_text()
    dictionary = (top / "DICTIONARY.md").read_text()
    assert all(f"`{column}`" in dictionary for row in summary(top / "course").values() for column in row)


def test_it_verifies(made):
    assert "Different: 0 files" in labreport("verify", made[1]).stdout


def test_one_kind_of_archive_does_not_replace_the_other(made):
    course, archive, _, _ = made
    check_out(course, archive, public=True)
    with pytest.raises(UserError, match="is a public archive"):
        check_out(course, archive)
    with pytest.raises(UserError, match="is a private archive"):
        check_out(course, next((ROOT / "tests/released").glob("*.zip")), public=True)


def test_a_differing_result_is_named_and_nothing_is_written(made, tmp_path, monkeypatch):
    course, _, top, _ = made

    def build(public, quietly):
        shutil.copytree(top / "course/results", public / "results")
        (path,) = public.glob("results/reports/saliva/**/result.json")
        result = json.loads(path.read_text())
        result["headline"]["uncertainty"] *= 1.0001
        return path.write_text(json.dumps(result))

    monkeypatch.setattr(publishing, "build", build)
    with pytest.raises(UserError, match=rf"for data/{SALIVA} \(in its headline\)\. .* --leave-out"):
        publishing.publish(course, tmp_path / "a.zip", {}, [], [])
    assert not list(tmp_path.iterdir())


def test_the_same_key_gives_the_same_course_and_another_key_other_ids(made, tmp_path, monkeypatch):
    course, _, top, _ = made

    def inputs(folder):
        paths = [p for name in ("data", "decisions") for p in (folder / name).rglob("*.*")]
        return {p.relative_to(folder): p.read_bytes() for p in (*paths, folder / "config.yaml")}

    def written(*flags):
        seen = {}
        monkeypatch.setattr(publishing, "build", lambda public, quietly: seen.update(inputs(public)))
        with pytest.raises(UserError, match="could not be built"):
            publishing.publish(course, tmp_path / "a.zip", *flags)
        return seen

    assert written({}, [], []) == inputs(top / "course")
    assert {path.parts[1] for path in written({"ball": "a"}, [], ["saliva"]) if path.parts[1:]} == {"a"}
    monkeypatch.setattr(writing, "key_of", lambda course: b"another")
    assert [path.name for path in written({}, [], []).keys() & inputs(top / "course").keys()] == [
        "config.yaml"
    ]


def test_the_same_bytes_from_a_restored_private_archive(made, tmp_path):
    course, archive, _, _ = made
    labreport("archive", course, "--out", tmp_path / "private.zip")
    zipfile.ZipFile(tmp_path / "private.zip").extractall(tmp_path)
    labreport("archive", tmp_path / "course-archive/data/course", "--public", "--out", tmp_path / "again.zip")
    assert (tmp_path / "again.zip").read_bytes() == archive.read_bytes()


@thorough
@pytest.mark.parametrize("source", ["released", "cases/course", "cases/reading", "real"])
def test_other_courses_are_published(source, shared, tmp_path):
    course = tmp_path / "course"
    if source in ("released", "cases/course"):
        shutil.copytree(ROOT / "tests/released/course" if source == "released" else shared / source, course)
    else:
        shutil.copytree(shared / source, course / "data/lab")
    assert "equal the private" in labreport("archive", course, "--public", "--out", tmp_path / "a.zip").stdout
