"""roster.csv, and the students that a name or a file's path spells out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from labreport.course import list_file
from labreport.errors import UserError
from labreport.grading.people.lists import read_sheet, squashed, words
from labreport.grading.people.record import lab_of, section_of

ROSTER = "roster.csv"
# The headings that say who a row is about, squashed, with those of Canvas's and Moodle's own exports.
PERSON = {
    "name": "name student studentname fullname sortablename participant nombre alumno estudiante nome aluno "
    "nom etudiant studente",
    "first": "firstname first givenname forename prenom vorname",
    "last": "lastname last surname familyname apellido apellidos sobrenome nomdefamille nachname cognome",
    "id": "id studentid userid canvasid canvasuserid sisuserid sisloginid sisid idnumber studentnumber "
    "identifier username login loginid netid email emailaddress",
    "section": "section sections sectionname labsection seccion secao turma sezione",
    "group": "group groups groupname team grupo groupe gruppe gruppo",
}
ROLES = {heading: role for role, headings in PERSON.items() for heading in headings.split()}
NOT_STUDENTS = {"pointspossible", "studenttest", "teststudent"}
ATTEMPT = re.compile(r"_attempt([1-9]\d{0,3})$")
LONGEST_NAME = 6  # in words


class Student(NamedTuple):
    name: str
    ids: tuple[str, ...] = ()
    section: str = ""
    group: str = ""
    row: int = 0  # tells namesakes apart
    columns: tuple[int, ...] = ()  # the column of each id, as ids of different kinds never conflict

    @property
    def id_in(self) -> dict[int, str]:
        return dict(zip(self.columns, map(squashed, self.ids), strict=False))

    @property
    def is_named(self) -> bool:
        return self.name not in (*self.ids, self.group)

    @property
    def groups(self) -> list[str]:
        """Moodle lists all of a student's groups in one cell."""
        return [name for name in dict.fromkeys(map(squashed, [self.group, *self.group.split(",")])) if name]


def read_roster(course: Path) -> list[Student]:
    if not (path := list_file(course, ROSTER)).is_file():
        return []
    header, rows = read_sheet(path, ROLES)
    if not header:
        return [_bare_name(cells, row) for row, cells in rows]
    roles = [ROLES.get(squashed(heading)) for heading in header]
    students = [student_in(cells, roles, row) for row, cells in rows]
    if students and not any(student.name for student in students):
        raise UserError(f"{ROSTER} needs a column called name or id")
    return [student for student in students if student.name and squashed(student.name) not in NOT_STUDENTS]


def _bare_name(cells: list[str], row: int) -> Student:
    """A row of a list with no header, in which a comma may have split "Last, First"."""
    if len(cells) > 2 or re.search(r"\d", "".join(cells[1:])):
        raise UserError(f"{ROSTER} needs a first row that names its columns, such as: name,id,section")
    return Student(", ".join(filter(None, cells)), row=row)


def with_whole_name(cells: list[str], roles: Sequence[str | None]) -> list[str]:
    """Mend a row in which "Last, First" was typed without quotes."""
    at = roles.index("name")
    return [*cells[:at], f"{cells[at]}, {cells[at + 1]}", *cells[at + 2 :]]


def student_in(cells: list[str], roles: Sequence[str | None], row: int) -> Student:
    if "name" in roles and len(cells) == len(roles) + 1 and cells[-1]:
        cells = with_whole_name(cells, roles)
    found: dict[str | None, list[str]] = defaultdict(list)
    for role, cell in zip(roles, cells, strict=False):
        if cell:
            found[role].append(cell)
    # Beside a column of surnames, "Nombre" is the first name; beside first names, "Nom" is the surname.
    parts = found["first"][:1] or found["name"][:1], found["last"][:1] or found["name"][:1]
    name = " ".join(dict.fromkeys(parts[0] + parts[1])) or "".join((found["id"] + found["group"])[:1])
    columns = tuple(
        at for at, (role, cell) in enumerate(zip(roles, cells, strict=False)) if role == "id" and cell
    )
    section, group = ("".join(found[role][:1]) for role in ("section", "group"))
    return Student(name, tuple(found["id"]), section, group, row, columns)


def section_key(section: str) -> str:
    """The same for "section1", "Section 01" and "1"."""
    return re.sub(r"^(?:section|sec)?0*", "", squashed(section))


def _spellings(student: Student) -> Iterator[tuple[str, str]]:
    """Each way that a file may name this student, and the kind of that way."""
    last, comma, first = student.name.partition(",")
    names = words(f"{first} {last}" if comma else last)
    for cut in range(len(names)):
        yield "name", "".join(names[cut:] + names[:cut])
        yield "part", names[cut]
        if cut:  # without middle names or a second surname
            yield from (("short", names[0] + names[cut]), ("short", names[cut] + names[0]))
    for number in student.ids:
        yield from (("id", squashed(number)), ("id", squashed(number.partition("@")[0])))
    for group in student.groups:
        yield from (("group", group), ("group", f"group{group}"))


class Directory:
    """Finds students by name, id or group. When in doubt it finds nobody."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.index: dict[tuple[str, str], list[Student]] = defaultdict(list)
        for student in students:
            for spelling in dict.fromkeys(_spellings(student)):
                self.index[spelling].append(student)

    def find(self, text: str, kinds: Iterable[str], section: str = "") -> list[Student]:
        """One student, or the members of one group. The first kind of spelling that is known decides."""
        for kind in kinds:
            if found := self.index.get((kind, text)):
                groups = {section_key(student.section) for student in found}
                if len(groups) > 1:
                    found = [s for s in found if section_key(s.section) == section_key(section)]
                return found if kind == "group" or len(found) == 1 else []
        return []

    def knows(self, name: str) -> list[Student]:
        """Everyone who has this name."""
        return self.index.get(("name", name)) or self.index.get(("short", name), [])

    def named_in(self, dataset: str) -> list[Student]:
        """Whoever the file's name, or else a folder's name, spells out. Partners may both be in it."""
        section = section_of(dataset)
        path = PurePosixPath(dataset)
        stem = ATTEMPT.sub("", path.stem)
        for part in (stem, *reversed(path.parts[1:-1])):
            names = words(part)
            if found := self.find("".join(names), ["name", "id", "short", "group"], section):
                return found
            start = 0
            while start < len(names):
                for end in range(min(len(names), start + LONGEST_NAME), start, -1):
                    run = "".join(names[start:end])
                    # A short number in a name is more likely a run or a date than an id.
                    doubtful = run.isdigit() and len(run) < 5
                    if not doubtful and (match := self.find(run, ["name", "id", "short", "group"], section)):
                        found = found + match
                        break
                start = end
            if found:
                return list(dict.fromkeys(found))
        return self.find(squashed(stem), ["part"], section) if stem != lab_of(dataset) else []
