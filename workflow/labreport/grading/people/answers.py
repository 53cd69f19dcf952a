"""answers.csv: the result that each student claims. This runs as the Snakefile loads."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from labreport.course import DATA, display_name, list_file
from labreport.errors import UserError
from labreport.grading.people.attachments import is_write_up
from labreport.grading.people.lists import read_sheet, squashed, trimmed
from labreport.grading.people.matching import files_of_rows
from labreport.grading.people.record import lab_of, submissions_of
from labreport.grading.people.roster import ROLES, Student, read_roster, student_in, with_whole_name
from labreport.wording import listed

ANSWERS = "answers.csv"
HEADINGS = {
    "dataset": "dataset file filename path",
    "lab": "lab assignment",
    "answer": "answer answers claim result value respuesta resposta reponse antwort risposta",
    "error": "uncertainty error",
    "unit": "unit units",
}
COLUMNS = ROLES | {heading: role for role, headings in HEADINGS.items() for heading in headings.split()}
UNIT_IN_HEADING = re.compile(r"(.*?)\s*(?:[(\[](.*)[)\]])?", re.DOTALL)


class AnswerRow(NamedTuple):
    student: Student
    path: str
    lab: str
    text: str


def match_answers(course: Path, datasets: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The claims, and a sentence for each row that was not used."""
    if not (path := list_file(course, ANSWERS)).is_file():
        return {}, []
    rows = list(_read_rows(path, set(map(lab_of, datasets))))
    exact, paths = set(datasets), _by_path(datasets)
    files = _by_student(course, datasets, [row.student for row in rows if not row.path])
    answers: dict[str, list[AnswerRow]] = defaultdict(list)
    problems = []
    for row in rows:
        # The column "student" may also hold the name of a file.
        by_name = [] if row.student in files else paths.get(_path_key(row.path or row.student.name), [])
        found = files.get(row.student) or by_name
        found = [row.path] if row.path in exact else _within(found, row.lab)
        if len(found) == 1:
            answers[found[0]].append(row)
        else:
            problems.append(_unused(row, found))
    return {dataset: given[-1].text for dataset, given in answers.items()}, [*problems, *_conflicts(answers)]


def answering_students(course: Path) -> list[Student]:
    """Whoever the rows name, unless that is the name of a file."""
    if not (path := list_file(course, ANSWERS)).is_file():
        return []
    rows = _read_rows(path, {folder.name for folder in (course / DATA).iterdir()})
    return [row.student for row in rows if not re.fullmatch(r".*/.*|[^@]*\.\w{3,4}", row.student.name)]


def _unused(row: AnswerRow, found: list[str]) -> str:
    where = f"{ANSWERS} row {row.student.row} ({row.path or row.student.name or 'no name'})"
    if not found:
        return f"{where} matches no dataset{f' in {row.lab}' if row.lab else ''}."
    column = "lab" if len(set(map(lab_of, found))) > 1 else "dataset"
    return (
        f"{where} fits {listed(map(display_name, found[:2]))}, so it was not checked. Add a {column} column."
    )


def _conflicts(answers: dict[str, list[AnswerRow]]) -> Iterator[str]:
    for dataset, given in answers.items():
        if len({row.text for row in given}) > 1:
            numbers = listed(str(row.student.row) for row in given)
            yield f"{ANSWERS} rows {numbers} both answer {display_name(dataset)}; the last counts."


def _read_rows(path: Path, labs: set[str]) -> Iterator[AnswerRow]:
    header, rows = read_sheet(path, COLUMNS)
    if not rows:
        return
    headings = [part.groups("") for part in map(UNIT_IN_HEADING.fullmatch, header) if part]
    keys = [squashed(name) for name, _ in headings]
    roles = list(map(COLUMNS.get, keys))
    columns = _answer_columns(keys, roles, labs)
    for number, cells in rows:
        cells = _rejoined(cells, roles, max(columns))
        student, named = student_in(cells, roles, number), defaultdict(str, zip(roles, cells, strict=False))
        for at, lab in columns.items():
            if cells[at]:
                text = _written(cells[at], named["error"], named["unit"] or headings[at][1])
                yield AnswerRow(student, named["dataset"], lab or named["lab"], text)


def _answer_columns(keys: list[str], roles: list[str | None], labs: set[str]) -> dict[int, str]:
    """The columns that hold answers, each with the lab that it is named after, if any."""
    lab_names = {squashed(lab): lab for lab in labs if lab}
    if set(roles) & {"dataset", "name", "first", "last", "id", "group"}:
        if "answer" in roles:
            return {roles.index("answer"): ""}
        if columns := {at: lab_names[key] for at, key in enumerate(keys) if key in lab_names}:
            return columns
        if roles.count(None) == 1:
            return {roles.index(None): ""}
    raise UserError(f"{ANSWERS} needs a first row such as dataset,answer or student,lab,answer")


def _written(value: str, error: str, unit: str) -> str:
    text = f"{value} ± {error}" if error else value
    return f"{text} {unit}" if unit and text[-1] in "0123456789)" else text


def _rejoined(cells: list[str], roles: list[str | None], answer: int) -> list[str]:
    """One cell for each column, though commas were typed without quotes: in a name, or as decimal commas."""
    cells = trimmed(cells + [""] * len(roles), len(roles))
    if len(cells) > len(roles) and "name" in roles and not re.search(r"\d", cells[answer]):
        cells = with_whole_name(cells, roles)
    end = answer + 1 + len(cells) - len(roles)
    return [*cells[:answer], ",".join(cells[answer:end]), *cells[end:]]


def _by_path(datasets: Sequence[str]) -> dict[str, list[str]]:
    """The datasets under each way to write their path: whole or its end, with or without the extension."""
    index = defaultdict(list)
    for dataset in datasets:
        path = PurePosixPath(DATA, display_name(dataset))
        ends = ["/".join(path.parts[start:]) for start in range(len(path.parts))]
        for end in dict.fromkeys(ends + [end.removesuffix(path.suffix) for end in ends]):
            index[_path_key(end)].append(dataset)
    return index


def _path_key(path: str) -> str:
    return unicodedata.normalize("NFC", path.replace("\\", "/").removeprefix("./")).casefold()


def _by_student(course: Path, datasets: Sequence[str], people: list[Student]) -> dict[Student, list[str]]:
    """The datasets of those of these people who have any, or whose ids rule out a file named after them."""
    if not people:
        return {}
    submissions = submissions_of(course, map(lab_of, datasets))
    files = files_of_rows(people, read_roster(course), datasets, submissions)
    return {who: found for who, found in files.items() if found or who.ids}


def _within(datasets: list[str], lab: str) -> list[str]:
    """Those of the lab, if one is named. A photo beside the data is not what the answer is about."""
    datasets = [dataset for dataset in datasets if not lab or squashed(lab_of(dataset)) == squashed(lab)]
    return [d for d in datasets if not is_write_up(d)] or datasets
