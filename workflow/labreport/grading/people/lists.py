"""roster.csv and answers.csv as people save them, and names as people write them."""

import csv
import io
import re
import unicodedata
from collections.abc import Container
from functools import lru_cache
from pathlib import Path

from labreport.course import LISTS, list_file
from labreport.decoding import decoded
from labreport.errors import UserError
from labreport.wording import folded

# A title or a date may stand above the header.
HEADER_WITHIN = 10

Rows = list[tuple[int, list[str]]]  # each with the number that a spreadsheet shows


def words(text: str) -> list[str]:
    """The runs of letters and digits, without case or accents."""
    # An Indic vowel sign is no accent, but no letter either, and would cut its word in two.
    return re.findall(r"[^\W_]+", "".join(c for c in folded(text) if unicodedata.category(c)[0] != "M"))


@lru_cache(maxsize=2**16)
def squashed(text: str) -> str:
    """Close to how Canvas writes a name: garciajose for "García, José"."""
    return "".join(words(text))


def read_sheet(path: Path, headings: Container[str]) -> tuple[list[str], Rows]:
    """The first row with one of these squashed headings, and the rows below it. Else no header, and all rows.

    The reader of data files cannot do this: it tells separators by the numbers between them.
    """
    text = decoded(path.read_bytes())
    if text is None or "\0" in text:
        raise UserError(f"{path.name} is not plain text: save it as CSV")
    try:
        splits = [_split(text, separator) for separator in ",;\t"]
    except csv.Error as error:
        raise UserError(f"{path.name} cannot be read: {error}") from None
    headed = [rows for split in splits if (rows := _from_header(split, headings))]
    if not headed:
        return [], max(splits, key=lambda rows: sum(len(cells) for _, cells in rows))
    (_, header), *below = max(headed, key=lambda rows: (_known(rows[0][1], headings), len(rows[0][1])))
    return trimmed(header), below


def unread_lists(course: Path) -> list[str]:
    """A sentence for each file that is named like a list, as roster.xlsx is, but is not read."""
    return [
        f"{path.name} is not read. To use it, save it as CSV under the name {name}."
        for name in LISTS[1:]
        if not list_file(course, name).is_file()
        for path in sorted(course.glob("*.*"))
        if words(path.name)[:1] == words(name)[:1] and path.name.isprintable() and path.name[0] not in ".~"
    ]


def trimmed(cells: list[str], width: int = 0) -> list[str]:
    """Without the blank cells at the end, beyond this width."""
    while len(cells) > width and not cells[-1]:
        cells = cells[:-1]
    return cells


def _known(cells: list[str], headings: Container[str]) -> int:
    return sum(squashed(cell) in headings for cell in cells)


def _from_header(rows: Rows, headings: Container[str]) -> Rows:
    return next(
        (rows[at:] for at, (_, cells) in enumerate(rows[:HEADER_WITHIN]) if _known(cells, headings)), []
    )


def _split(text: str, separator: str) -> Rows:
    rows = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    return [(number, [cell.strip() for cell in row]) for number, row in enumerate(rows, 1) if any(row)]
