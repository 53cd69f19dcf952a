"""The ids that stand for files and sections, and the course's own means to trace them."""

import csv
import hmac
import io
import os
import re
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from labreport.course import IDS, KEY
from labreport.errors import UserError
from labreport.files import write_whole
from labreport.grading.people.lists import read_sheet
from labreport.spreadsheet import as_text

KEY_BYTES = 32
LETTERS = "bcdfghjklmnpqrstvwxz"  # with no vowel or digit, an id spells no name or number by chance
ID_LENGTH = 12  # 52 bits


class Traced(NamedTuple):
    """A row of archive-ids.csv: one series."""

    public_dataset: str
    public_series: str
    student: str
    dataset: str
    series: str


def key_of(course: Path) -> bytes:
    """Made once."""
    path = course / KEY
    if not os.path.lexists(path):
        write_whole(path, f"{secrets.token_hex(KEY_BYTES)}\n".encode())
    if not re.fullmatch(b"[0-9a-f]{%d}" % (2 * KEY_BYTES), key := path.read_bytes().strip()):
        raise UserError(f"{path} is damaged: restore it, or delete it to give every file a new id")
    return key


def alias(key: bytes, *parts: str) -> str:
    number = int.from_bytes(hmac.digest(key, os.fsencode("\0".join(parts)), "sha256"))
    return "".join(LETTERS[number // len(LETTERS) ** place % len(LETTERS)] for place in range(ID_LENGTH))


def write_ids(course: Path, traced: Iterable[Traced]) -> None:
    """Files that only earlier archives hold keep their rows, as those archives may have been published."""
    rows = [[*map(as_text, row)] for row in traced]
    if (path := course / IDS).is_file():
        current = {row[0] for row in rows}
        rows += [cells for _, cells in read_sheet(path, {"publicdataset"})[1] if cells[0] not in current]
    text = io.StringIO()
    csv.writer(text).writerows([Traced._fields, *sorted(rows, key=lambda row: row[0])])
    write_whole(path, text.getvalue().encode())
