"""Whether an archived output says what a rebuilt one does, when their bytes differ."""

import csv
import html
import io
import json
import logging
import math
import re
from collections import Counter
from pathlib import PurePosixPath

import msgspec
from pypdf import PdfReader
from pypdf.errors import PyPdfError
from python_calamine import CalamineError, CalamineWorkbook

from labreport.report.page import LIBRARIES
from labreport.result import Result

TOLERANCE = 1e-6
NOTHING = 1e-12  # what rounding leaves of a zero
ESTIMATE = ("value", "uncertainty", "ci_low", "ci_high")
VERSIONS = re.compile(rf"({'|'.join([*LIBRARIES, 'Python'])})\s+\d[\w.+]*")
UNSEEN = re.compile(r"<(style|script)\b.*?</\1>|<[^>]*>", re.DOTALL)
UNREADABLE = (ValueError, KeyError, TypeError, csv.Error, PyPdfError, CalamineError, msgspec.DecodeError)


def says_the_same(name: str, stored: bytes, rebuilt: bytes) -> bool:
    try:
        return agree(_content(name, stored), _content(name, rebuilt))
    except UNREADABLE:
        return False


def is_about_the_same_file(name: str, stored: bytes, rebuilt: bytes) -> bool:
    """As much as can be asked of another release's output: it opens, and it has the same subject."""
    try:
        if name.endswith("/result.json"):
            old, new = (msgspec.json.decode(content, type=Result) for content in (stored, rebuilt))
            return old.dataset == new.dataset and (old.sha256 == new.sha256 or "" in (old.sha256, new.sha256))
        if name.endswith((".pdf", ".html")):
            titled = not name.endswith(("/report.pdf", "/report.html")) or _title(stored) == _title(rebuilt)
            return titled and bool(_content(name, stored))
    except UNREADABLE:
        return False
    return True


def is_same_result(stored: bytes, rebuilt: bytes) -> bool:
    old, new = (json.loads(content) for content in (stored, rebuilt))
    return all(agree(old[key], new[key]) for key in ("status", "n")) and all(
        agree(old["headline"][key], new["headline"][key]) for key in (*ESTIMATE, "unit")
    )


def _title(content: bytes) -> str:
    """Up to its last colon, before which it names the dataset."""
    if content.startswith(b"%PDF"):
        title = getattr(PdfReader(io.BytesIO(content)).metadata, "title", "") or ""
    else:
        title = "".join(re.findall(r"<title>(.*?)</title>", content.decode(), re.DOTALL)[:1])
    return title.rpartition(":")[0]


def _content(name: str, content: bytes) -> object:
    """A table's cells, or a page's words. Their order is left out, as other fonts break lines elsewhere."""
    suffix = PurePosixPath(name).suffix
    if suffix == ".json":
        return json.loads(content)
    if suffix == ".csv":
        return [
            [*map(_cell, row)] for row in csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
        ]
    if suffix == ".xlsx":
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return [book.get_sheet_by_name(sheet).to_python() for sheet in book.sheet_names]
    if suffix == ".pdf":
        logging.getLogger("pypdf").setLevel(logging.ERROR)
        text = " ".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
    else:
        text = html.unescape(UNSEEN.sub(" ", content.decode()))
    return Counter(VERSIONS.sub("", text).split())


def _cell(text: str) -> float | str:
    return float(text) if re.fullmatch(r"-?\d+(\.\d*)?(e[-+]?\d+)?", text) else text


def agree(old: object, new: object) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=NOTHING)
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(agree(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(agree, old, new))
    return old == new
