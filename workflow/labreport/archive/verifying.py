"""Checks an archive's checksums, rebuilds it with the installed labreport, and compares."""

import csv
import hashlib
import io
import json
import shutil
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

import msgspec
import numpy as np

from labreport.archive import software
from labreport.archive.bag import DAMAGE, Bag
from labreport.archive.packing import COURSE, RECORD, ArchiveRecord, result_files
from labreport.course import DATA, LABS, LISTS, PAGES, REPORTS, RESULTS
from labreport.errors import UserError
from labreport.launch import build
from labreport.rounding import count

MAX_UNPACKED_BYTES, MAX_FILES = 20_000_000_000, 500_000
TOLERANCE = 1e-6
ESTIMATE = ("value", "uncertainty", "ci_low", "ci_high")
MOST_LISTED = 20


class Verdict(msgspec.Struct, frozen=True, kw_only=True):
    damaged: list[str] = []
    identical: list[str] = []
    numbers_only: list[str] = []
    different: list[str] = []
    changes: list[str] = []  # of the environment

    @property
    def passed(self) -> bool:
        return not self.damaged and not self.different

    def __str__(self) -> str:
        if self.damaged:
            return "\n".join(["The archive is damaged:", *_indented(self.damaged)])
        lines = ["Every checksum matches."]
        if self.changes:
            lines += ["This environment is not the one that made the archive:", *_indented(self.changes)]
        lines.append(f"Identical after a rebuild: {count(len(self.identical), 'file')}")
        for label, names in (
            ("The same in their numbers only", self.numbers_only),
            ("Different", self.different),
        ):
            lines += [f"{label}: {count(len(names), 'file')}", *_indented(names)]
        return "\n".join(lines)


def _indented(items: list[str]) -> list[str]:
    lines = ["  " + (item if item.isprintable() else ascii(item)) for item in items[:MOST_LISTED]]
    return lines + [f"  and {len(items) - MOST_LISTED:,} more"] * (len(items) > MOST_LISTED)


def verify_archive(path: Path) -> Verdict:
    try:
        archive = zipfile.ZipFile(path)
    except DAMAGE as error:
        raise UserError(f"{path} cannot be opened as a zip: {error}") from None
    with archive, tempfile.TemporaryDirectory(prefix="labreport-") as scratch:
        entries = archive.infolist()
        if len(entries) > MAX_FILES or sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            raise UserError(f"{path} holds more than {MAX_FILES:,} files or {MAX_UNPACKED_BYTES // 10**9} GB")
        bag = Bag(archive)
        if bag.problems:
            return Verdict(damaged=bag.problems)
        try:
            record = msgspec.json.decode(bag.read(RECORD), type=ArchiveRecord)
        except (KeyError, msgspec.DecodeError):
            raise UserError(f"{path} is not a course archive: it has no readable {RECORD}") from None
        course = Path(scratch)
        _unpack_inputs(bag, record, course)
        if not build(course, quietly=True):
            raise UserError("every checksum matches, but the course could not be rebuilt")
        now = software.environment()
        changes = [
            f"{name}: {then} then, {now.get(name, 'absent')} now"
            for name, then in record.environment.items()
            if now.get(name) != then
        ]
        return _compare(bag, course, changes)


def _unpack_inputs(bag: Bag, record: ArchiveRecord, course: Path) -> None:
    """Only data, settings and templates. A Snakefile, profile or module in the archive is never unpacked."""

    def prepared(name: str) -> Path:
        path = course / name
        if ".." in PurePosixPath(name).parts or not path.resolve().is_relative_to(course.resolve()):
            raise UserError(f"the archive holds a path that leads out of its folder: {name!r}")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    (course / DATA).mkdir()
    for name in (name.removeprefix(COURSE) for name in bag.checksums if name.startswith(COURSE)):
        if name in LISTS or name.startswith((f"{DATA}/", "templates/")):
            with bag.open(COURSE + name) as source, prepared(name).open("wb") as target:
                shutil.copyfileobj(source, target)
        elif name.startswith(f"{LABS}/"):
            prepared(name).touch()  # a lab's PDF is rebuilt if it exists
    for name in record.not_followed:
        prepared(f"{DATA}/{name}").symlink_to(course / "nowhere")


def _compare(bag: Bag, course: Path, changes: list[str]) -> Verdict:
    stored = {
        n.removeprefix(COURSE): c for n, c in bag.checksums.items() if n.startswith(f"{COURSE}{RESULTS}/")
    }
    rebuilt = {
        name: hashlib.sha256((course / name).read_bytes()).hexdigest() for name in result_files(course)
    }
    verdict = Verdict(changes=changes)
    for name in sorted(stored.keys() | rebuilt.keys()):
        # A page stands or falls with the file that holds its numbers.
        numbers = f"{name.rpartition('/')[0]}/result.json" if name.startswith(REPORTS) else PAGES[0]
        if stored.get(name) == rebuilt.get(name):
            verdict.identical.append(name)
        elif (
            changes
            and all(file in stored and file in rebuilt for file in (name, numbers))
            and _agree(bag.read(COURSE + numbers), (course / numbers).read_bytes(), numbers)
        ):
            verdict.numbers_only.append(name)
        else:
            verdict.different.append(name)
    return verdict


def _agree(stored: bytes, rebuilt: bytes, name: str) -> bool:
    try:
        old, new = (
            np.array(_estimates(content, name), float).reshape(-1, 4) for content in (stored, rebuilt)
        )
    except (ValueError, KeyError, TypeError):
        return False
    slack = TOLERANCE * np.nan_to_num(np.abs(old[:, :2])).max(axis=1, keepdims=True) + 1e-12
    tolerance = np.fmax(slack, TOLERANCE * np.abs(old))
    return old.shape == new.shape and bool(np.isclose(old, new, 0, tolerance, equal_nan=True).all())


def _estimates(content: bytes, name: str) -> list[list[object]]:
    """Each estimate in a result.json or a summary.csv: its value, uncertainty and interval."""
    if name.endswith(".json"):
        result = json.loads(content)
        parameters = [parameter for series in result["series"] for parameter in series["parameters"]]
        differences = [row | {"value": row["difference"]} for row in result["comparisons"]]
        rows = [result["headline"], *parameters, *result["predictions"], *differences]
    else:
        rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    return [[None if row[key] == "" else row[key] for key in ESTIMATE] for row in rows]
