"""What each output was really made from, in a hidden file beside it.

Snakemake remembers what a job was planned with. That is not what the job used if a file changed during the
run, and after `--touch` no job ran at all.
"""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import msgspec

from labreport.course import ARCHIVE, is_archive
from labreport.errors import warn
from labreport.files import holds, replacing, write_whole

ENDING = ".made"


class Stamp(msgspec.Struct, frozen=True):
    key: str = ""
    files: dict[str, str] = {}  # the SHA-256 of each output, by name
    failure: str = ""  # why the step failed; for a class page, a digest of the failures that it shows

    def vouches_for(self, name: str, content: bytes) -> bool:
        return self.files.get(name) == hashlib.sha256(content).hexdigest()


def stamp_name(step: str) -> str:
    """`step` is a report's step, or the name of a class page."""
    return f".{step}{ENDING}"


def read_stamp(folder: Path, step: str) -> Stamp:
    try:
        return msgspec.json.decode((folder / stamp_name(step)).read_bytes(), type=Stamp)
    except (OSError, msgspec.DecodeError):
        return Stamp()


def read_stamps(folder: Path) -> dict[str, Stamp]:
    names = os.listdir(folder) if folder.is_dir() else ()
    steps = [name[1 : -len(ENDING)] for name in names if name.startswith(".") and name.endswith(ENDING)]
    return {step: read_stamp(folder, step) for step in steps}


def write_stamped(step: str, key: str, outputs: Mapping[Path, bytes], failure: str = "") -> None:
    """The stamp goes first, so that a run killed in between leaves a file missing, and none unexplained."""
    folder = next(iter(outputs)).parent
    files = {path.name: hashlib.sha256(content).hexdigest() for path, content in outputs.items()}
    write_whole(folder / stamp_name(step), msgspec.json.encode(Stamp(key, files, failure)))
    for path, content in outputs.items():
        write_whole(path, content)


def is_whole(folder: Path, stamp: Stamp) -> bool:
    return bool(stamp.files) and all(holds(folder / name, sha256) for name, sha256 in stamp.files.items())


def keep_if_edited(path: Path) -> None:
    """Copy an output that someone has written in to a name that no run touches."""
    if path.name.startswith(".") or not path.is_file() or not path.stat().st_size or _is_as_made(path):
        return
    for number in count(1):
        copy = path.with_stem(f"{path.stem}.edited" + f"-{number}" * (number > 1))
        if not copy.exists():
            with replacing(copy) as draft:
                shutil.copyfile(path, draft)
            warn(f"{path} was changed by hand, and runs replace it. Your version is kept as {copy}")
        if filecmp.cmp(path, copy, shallow=False):
            return


def _is_as_made(path: Path) -> bool:
    for stamp in read_stamps(path.parent).values():
        if path.name in stamp.files:
            return holds(path, stamp.files[path.name])
    # An earlier release left no stamps. Its workbook has no date, and any program that saves one adds it.
    if path.suffix == ".xlsx":
        with suppress(BadZipFile, KeyError), ZipFile(path) as book:
            return book.read("docProps/core.xml").count(b">1980-01-01T00:00:00Z<") == 2
        return False
    return path.name != ARCHIVE or is_archive(path)
