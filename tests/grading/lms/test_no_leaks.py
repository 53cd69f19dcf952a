"""In made-up classes, nothing of one student reaches another, and everyone gets their own latest work."""

import io
import random
import re
import zipfile
from typing import NamedTuple

import pytest
from courses import THOROUGH, write
from downloads import canvas_reads, make_zip, moodle_reads
from labreport.course import find_datasets
from labreport.grading.lms import feedback
from labreport.grading.lms.importing import import_zip
from labreport.grading.people.answers import match_answers
from labreport.grading.people.parties import class_list
from labreport.result import Result
from pypdf import PdfReader, PdfWriter

KINDS = [
    "Canvas",
    "Canvas group",
    "Canvas anonymous",
    "Moodle",
    "Moodle group",
    "Brightspace",
    "Blackboard",
    "plain",
]
NAMES = [
    "Ann Lee",
    "Ann Lee",
    "Ann Lee",
    "Lee Ann",
    "Ann Marie Lee",
    "Ben Ash",
    "Ben Ash",
    "José García",
    "明 李",
]


class Person(NamedTuple):
    number: int
    name: str
    team: int


def entry(kind, sender, upload, day, file):
    number, name, team = sender
    first, _, last = name.rpartition(" ")
    squashed = re.sub(r"\W", "", last + first).lower()
    return {
        "Canvas": f"{squashed}_{number}_{upload}_{file}",
        "Canvas group": f"table_{team}_{number}_{upload}_{file}",
        "Canvas anonymous": f"anon_x{number}_{upload}_{file}"
        if day == 1
        else f"{squashed}_{number}_{upload}_{file}",
        "Moodle": f"{name}_{number}_assignsubmission_file/{file}",
        # Its numbers for groups are those of some participants.
        "Moodle group": f"Table {team}_{7000 + team}_assignsubmission_file/{file}",
        "Brightspace": f"{number}-55 - {name} - Feb {upload // 10**5}, 2027 915 AM/{file}",
        "Blackboard": f"Lab_1_{number}_attempt_2027-02-0{upload // 10**5}-09-15-00_{file}",
        "plain": f"{number + 10**5}/ball_2027_2_1_{file}",
    }[kind]


def addressee(kind, name):
    """The number by which the system, or the grader, knows whom an upload is for."""
    if kind.startswith("Canvas"):
        return int(canvas_reads(name)[0])
    return int(moodle_reads(name) if kind.startswith("Moodle") else re.search(r"7\d\d\d", name)[0])


def marked_reports(course, datasets):
    """In place of the workflow: a page whose size is the two numbers in the raw file."""
    pdfs = {}
    for place, dataset in enumerate(datasets):
        result = Result(dataset=dataset, status="ok").to_json()
        pdfs[dataset] = write(course / f"made/{place}", {"result.json": result}) / "report.pdf"
        writer = PdfWriter()
        writer.add_blank_page(*map(int, (course / "data" / dataset).read_text().split()))
        writer.write(pdfs[dataset])
    return pdfs


@pytest.mark.parametrize("seed", range(50 if THOROUGH else 5))
@pytest.mark.parametrize("kind", KINDS)
def test_a_made_up_class(tmp_path, monkeypatch, kind, seed):
    rng = random.Random(f"{kind} {seed}")
    people = [Person(7000 + n, name, rng.randrange(1, 5)) for n, name in enumerate(rng.sample(NAMES, 8))]
    party = {one: 7000 + one.team if "group" in kind else one.number for one in people}
    senders = rng.sample(list({party[one]: one for one in people}.values()), len(set(party.values())) - 1)
    # Whoever resubmits while anonymous cannot be recognised, which the import says.
    latest = {one: 1 if "anonymous" in kind else rng.choice([1, 2]) for one in senders}
    files = {one: ["data.csv", "more.csv"][: rng.choice([1, 2])] for one in senders}
    for day in rng.choice([(1, 2), (2, 1), (1, 2, 1)]):
        entries = {}
        for one in senders:
            attempt = min(day, latest[one])
            for place, file in enumerate(files[one]):
                name = entry(kind, one, attempt * 10**5 + one.number * 2 + place, day, file)
                entries[zipfile.ZipInfo(name, (2027, 2, attempt, 0, 0, 0))] = f"{party[one]} {attempt}"
        import_zip(make_zip(tmp_path / "in.zip", entries), "ball", tmp_path)
    offset = 10**5 * (kind == "plain")
    roster = "".join(f"{one.name},{one.number + offset},Table {one.team}\n" for one in people)
    answers = "".join(f"{one.name},{one.number + offset},{party[one]}\n" for one in people)
    write(tmp_path, {"roster.csv": f"name,id,group\n{roster}", "answers.csv": f"name,id,answer\n{answers}"})

    monkeypatch.setattr(feedback, "_current_reports", marked_reports)
    feedback.write_feedback("ball", tmp_path / "up.zip", tmp_path)
    received = {}
    with zipfile.ZipFile(tmp_path / "up.zip") as upload:
        for name in upload.namelist():
            number = addressee(kind, name)
            to = number if kind == "Moodle group" else party[people[number - 7000]]
            pages = PdfReader(io.BytesIO(upload.read(name))).pages
            received.setdefault(to, []).extend((page.mediabox.width, page.mediabox.height) for page in pages)
    assert received == {party[one]: [(party[one], latest[one])] * len(files[one]) for one in senders}

    def whose(dataset):
        return int((tmp_path / "data" / dataset).read_text().split()[0])

    claims, _ = match_answers(tmp_path, find_datasets(tmp_path / "data"))
    assert sorted(map(whose, claims)) == sorted(party[one] for one in senders if len(files[one]) == 1)
    assert all(int(claim) == whose(dataset) for dataset, claim in claims.items())
    credited = {
        int(member.ids[0]) - offset: {*map(whose, row.datasets)}
        for row in class_list(tmp_path, "ball")
        for member in row.members
    }
    assert credited == {one.number: {party[one]} & received.keys() for one in people}
