"""A gradebook export or a grading worksheet, in which single cells can change and no other byte does.

Canvas: lib/gradebook_importer.rb. Moodle: mod/assign/feedback/offline/importgradeslib.php.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from labreport.decoding import decoded
from labreport.errors import UserError
from labreport.grading.lms.naming import roll_call
from labreport.grading.people.lists import squashed, words
from labreport.grading.people.roster import NOT_STUDENTS, ROLES, Student, student_in

NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
PARTICIPANT = re.compile(r"(\D+)(\d+)")
CANVAS_COLUMN = re.compile(r"(.*) \((\d+)\)", re.DOTALL)
TOTAL = re.compile(r"(Current|Final) (Score|Points|Grade)|^Course total")
MOSTLY = 0.9
# "Grade can be changed", in the commonest of Moodle's languages.
NO = {
    "no",
    "non",
    "nein",
    "nao",
    "nee",
    "nej",
    "nei",
    "ei",
    "ne",
    "nie",
    "nem",
    "hayır",
    "нет",
    "否",
    "いいえ",
}


class Cell(NamedTuple):
    text: str
    start: int  # in the file's text, quotes included
    end: int


class Line(NamedTuple):
    student: Student
    cell: Cell  # of the mark
    locked: bool = False


class Sheet(NamedTuple):
    text: str
    encoding: str
    separator: str
    heading: str  # of the marks
    lines: list[Line]
    maximum: float | None
    decimal: str
    is_worksheet: bool  # Moodle's, for one assignment

    def with_marks(self, marks: Mapping[Cell, float]) -> bytes:
        pieces, done = [], 0
        for cell in sorted(marks, key=lambda cell: cell.start):
            written = plain(marks[cell]).replace(".", self.decimal)
            quote = '"' * (self.separator in written or self.text.startswith('"', cell.start))
            pieces += [self.text[done : cell.start], quote, written, quote]
            done = cell.end
        return "".join([*pieces, self.text[done:]]).encode(self.encoding)


def plain(mark: float) -> str:
    return f"{mark:.2f}".rstrip("0").rstrip(".")


def number_in(text: str) -> float | None:
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def read_export(content: bytes, lab: str, column: str | None = None) -> Sheet:
    text, encoding = _text(content)
    separator = max(",;\t", key=lambda separator: len(_rows(text.partition("\n")[0], separator)[0]))
    header, *rows = _rows(text, separator)
    headings = [cell.text for cell in header]
    rows = [row for row in rows if any(cell.text for cell in row)]
    if not rows:
        raise UserError("the sheet lists no students")
    if uneven := [row for row in rows if len(row) != len(header) and row[0].text]:
        raise UserError(
            f"the sheet's row for {uneven[0][0].text!r} does not fit its headings: export it again"
        )
    rows = [row for row in rows if len(row) == len(header)]
    sheet = Sheet(text, encoding, separator, "", [], None, "," if separator == ";" else ".", False)
    numbered = all(PARTICIPANT.fullmatch(row[0].text) for row in rows)
    if numbered and ROLES.get(squashed(headings[0])) not in ("name", "first", "last"):
        return _worksheet(sheet, headings, rows, column)
    return _gradebook(sheet, headings, rows, lab, column)


def _text(content: bytes) -> tuple[str, str]:
    """With any byte-order mark, and the encoding that gives the same bytes back."""
    text = decoded(content)
    if text and "\0" not in text:
        for encoding in ("utf-8", "utf-16-le", "utf-16-be", "cp1252"):
            with suppress(UnicodeError):
                if (whole := content.decode(encoding)).lstrip("\ufeff") == text.lstrip("\ufeff"):
                    return whole, encoding
    raise UserError("the sheet is not a CSV file: use the LMS's export as it was downloaded")


def _rows(text: str, separator: str) -> list[list[Cell]]:
    """The csv module cannot say where a cell is, nor write a file back as it was."""
    rows: list[list[Cell]] = [[]]
    field = re.compile(rf'("(?:[^"]|"")*+"|[^{separator}\r\n]*)({separator}|\r\n|\r|\n|\Z)')
    for match in field.finditer(text, int(text.startswith("\ufeff"))):
        inner = match[1][1:-1].replace('""', '"') if match[1].startswith('"') else match[1]
        rows[-1].append(Cell(inner.strip(), *match.span(1)))
        if not match[2]:
            break
        if match[2] != separator:
            rows.append([])
    return rows


def _worksheet(sheet: Sheet, headings: list[str], rows: list[list[Cell]], column: str | None) -> Sheet:
    """Its headings are in the teacher's language, so its columns are known by their order and their cells."""
    columns = [[cell.text for cell in cells] for cells in zip(*rows, strict=True)]
    grade = _named(headings, column) if column else _grade_column(headings, columns)
    maximum = columns[grade + 1][0] if grade + 1 < len(columns) else ""
    # Before the grade: identifier, name and addresses unless marking is blind, status, and perhaps group.
    addresses = [at for at in range(2, grade) if any("@" in text for text in columns[at])]
    named = bool(addresses) or ROLES.get(squashed(headings[1])) == "name" or _is_names(columns[1])
    status = next(
        (at for at in range(1 + named, grade) if not _is_identity(headings[at], columns[at])), grade
    )
    group = status + 1 if status + 1 < grade and squashed(headings[status + 1]) != "marker" else None
    lines = []
    for number, row in enumerate(rows):
        ids = {at: row[at].text for at in (0, *range(2, status)) if row[at].text}
        student = Student(
            name=row[int(named)].text,
            ids=tuple(ids.values()),
            group=row[group].text if group else "",
            row=number,
            columns=tuple(ids),
        )
        lines.append(
            Line(student, row[grade], any(squashed(c.text) in NO for c in row[grade + 2 : grade + 4]))
        )
    return sheet._replace(
        heading=headings[grade],
        lines=lines,
        maximum=number_in(maximum),
        decimal="," if "," in maximum else ".",
        is_worksheet=True,
    )


def _is_names(texts: list[str]) -> bool:
    """Few students share a name, and many a status."""
    return len(texts) > 2 and len(set(texts)) >= MOSTLY * len(texts)


def _is_identity(heading: str, texts: list[str]) -> bool:
    """Every student has a status, and that is no address or number."""
    if ROLES.get(squashed(heading)) == "id":
        return True
    return any(not text or (" " not in text and re.search(r"[@\d]", text)) for text in texts)


def _grade_column(headings: list[str], columns: list[list[str]]) -> int:
    """The one before the maximum, which is the same number in every row."""
    for at in reversed(range(2, len(columns) - 1)):
        grades, (maximum, *others) = columns[at], set(columns[at + 1])
        if not others and NUMBER.fullmatch(maximum) and all(NUMBER.fullmatch(g) for g in grades if g):
            return at
    if "Grade" in headings and "Scale" not in headings:
        return headings.index("Grade")
    raise UserError(
        "the worksheet has no grade in points: in Moodle, set the assignment's grade type to Point"
    )


def _gradebook(
    sheet: Sheet, headings: list[str], rows: list[list[Cell]], lab: str, column: str | None
) -> Sheet:
    roles = [ROLES.get(squashed(heading)) for heading in headings]
    if not {"name", "last", "id"} & set(roles):
        raise UserError(
            "the sheet is neither a gradebook export nor a grading worksheet: it names no students"
        )
    students = [student_in([cell.text for cell in row], roles, at) for at, row in enumerate(rows)]
    real = [(who, rows[who.row]) for who in students if who.name and squashed(who.name) not in NOT_STUDENTS]
    at = _named(headings, column) if column else _assignment(headings, roles, [row for _, row in real], lab)
    possible = next((row[at].text for row in rows if squashed(row[0].text) == "pointspossible"), "")
    if roles[at] or TOTAL.search(headings[at]) or squashed(possible) == "readonly":
        raise UserError(f"the column {headings[at]!r} cannot take marks")
    lines = [Line(who, row[at]) for who, row in real]
    return sheet._replace(heading=headings[at], lines=lines, maximum=number_in(possible))


def _title(heading: str) -> str:
    return match[1] if (match := CANVAS_COLUMN.fullmatch(heading)) else heading


def _named(headings: list[str], column: str) -> int:
    """By the whole heading, by Canvas's title or number alone, or by some of its words."""
    found = (
        [at for at, heading in enumerate(headings) if heading == column.strip()]
        or [at for at, heading in enumerate(headings) if heading.endswith(f"({column})")]
        or _called(headings, range(len(headings)), column)
    )
    if len(found) != 1:
        options = roll_call([headings[at] for at in found] or headings)
        raise UserError(f"{'several columns are' if found else 'no column is'} called {column!r}: {options}")
    return found[0]


def _called(headings: list[str], among: range | list[int], name: str) -> list[int]:
    """ "lab1" is "Lab 1" or else "Lab 1: Rolling ball", but never "Lab 10"."""
    titles = {at: words(_title(headings[at])) for at in among if not TOTAL.search(headings[at])}
    wanted = squashed(name)
    return [at for at, title in titles.items() if "".join(title) == wanted] or [
        at
        for at, title in titles.items()
        if any("".join(title[start:end]) == wanted for end in range(len(title) + 1) for start in range(end))
    ]


def _assignment(headings: list[str], roles: list[str | None], rows: list[list[Cell]], lab: str) -> int:
    others = [at for at, role in enumerate(roles) if not role and not TOTAL.search(headings[at])]
    among = [at for at in others if CANVAS_COLUMN.fullmatch(headings[at])] or others
    found = _called(headings, among, lab)
    # The only assignment will do under any name, as long as no mark can be lost in it.
    if not found and len(among) == 1 and not any(row[among[0]].text for row in rows):
        found = among
    if len(found) != 1:
        options = roll_call(headings[at] for at in found or among) or "the sheet has none"
        raise UserError(f"say with --column which assignment is {lab}: {options}")
    return found[0]
