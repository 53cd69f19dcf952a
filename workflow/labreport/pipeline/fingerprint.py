"""Hashes of whatever an output depends on: files, code and libraries."""

import hashlib
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from labreport.course import MAX_FILE_BYTES
from labreport.resources import PACKAGE, library_version

READING = ("numpy", "msgspec", "charset-normalizer", "python-calamine", "pint", "pyyaml")
PRINTING = ("weasyprint", "pydyf", "tinycss2", "tinyhtml5", "cssselect2", "fonttools", "pillow")
OF_THE_CLASS = ("grading/pages", "grading/people", "grading/marks")

# For each step: the folders of its code, and the libraries whose version can change what it writes.
# What an earlier step needs is covered by that step's fingerprint.
NEEDS = {
    "ingest": (("ingest", "experiments", "models"), READING),
    "fit": (("fit", "motion", "choosing", "checks", "interpret", "answers"), ("scipy",)),
    "figures": (("figures",), ("matplotlib", "fonttools", "pillow")),
    "report": (("report",), ("labreport", "jinja2", "markupsafe", *PRINTING)),
    "summary": (("grading/pages",), ("pandas",)),
    "students": (OF_THE_CLASS, ()),
    "workbook": (OF_THE_CLASS, ("pandas", "xlsxwriter")),
    "index": (OF_THE_CLASS, ("jinja2", "markupsafe")),
    "lab": (("grading/pages",), ("pypdf",)),
}


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def of_file(path: Path) -> str:
    """The content's hash. What would be refused unread is described instead."""
    if not os.path.isfile(path):
        return "no file"
    if not os.access(path, os.R_OK):
        return "no access"
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        return f"{size} bytes"
    return hashlib.sha256(path.read_bytes()).hexdigest()


def of_files(folder: Path, paths: Iterable[Path]) -> str:
    return digest([(path.relative_to(folder).as_posix(), of_file(path)) for path in sorted(paths)])


@cache
def of_code(step: str) -> str:
    folders, libraries = NEEDS[step]
    sources = [
        path
        for folder in folders
        for path in (PACKAGE / folder).rglob("*")
        if path.suffix in (".py", ".yaml")
    ]
    if step == "ingest":
        sources += [*PACKAGE.glob("*.py"), PACKAGE / "pipeline" / "steps.py"]
    if step == "fit":
        sources += [PACKAGE / "grading" / name for name in ("people/attachments.py", "marks/rubric.py")]
    return digest(of_files(PACKAGE, sources), sys.version_info[:3], [*map(library_version, libraries)])
