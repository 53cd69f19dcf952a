"""A zip from elsewhere, checked from end to end before any of it is used."""

import hashlib
import lzma
import re
import stat
import unicodedata
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from msgspec.structs import replace

from labreport.course import is_litter
from labreport.errors import UserError
from labreport.files import open_zip
from labreport.grading.lms.naming import BRIGHTSPACE, FEEDBACK, MOODLE, identify
from labreport.grading.people.record import Submission

MAX_ENTRIES = 20_000
MAX_BYTES = 4_000_000_000
# Tables of numbers shrink about fivefold. A zip that grows far more than that, and past any doubt, is a bomb.
MAX_GROWTH = 100
HARMLESS_BYTES = 100_000_000
ENCRYPTED = 0x1
DAMAGE = (BadZipFile, EOFError, OSError, NotImplementedError, zlib.error, lzma.LZMAError)


def open_download(archive: Path) -> ZipFile:
    if not archive.is_file():
        raise UserError(f"there is no file {archive}")
    try:
        return open_zip(archive)
    except (BadZipFile, UnicodeDecodeError, NotImplementedError):
        raise UserError(f"{archive} is not a zip file, or its download was cut short") from None


def list_submissions(
    download: ZipFile, archive: Path, source: str | None
) -> list[tuple[Submission, ZipInfo]]:
    """Each file in the zip, without litter, and an entry with no name for a student who has only that."""
    if download.comment == FEEDBACK:
        raise _refusal(archive, "it holds the reports that `labreport feedback` wrote, not submissions")
    _check_size(download.infolist(), archive)
    files = [(name, entry) for entry in download.infolist() if (name := _file_name(entry, archive))]
    names = [name for name, _ in files]
    folders = {name[: slash.start()] for name in names for slash in re.finditer("/", name)}
    if both := folders.intersection(names):
        raise _refusal(archive, f"{min(both)!r} is both a file and a folder")
    try:
        found = identify(names, source)
    except UserError as error:
        raise _refusal(archive, str(error)) from None
    # Brightspace adds a page of everyone's comments.
    receipt = r"(.*/)?index\.html" if any(one.system == "Brightspace" for one in found) else ""
    named = _named_by_receipts(download, found, [entry for _, entry in files])
    listed = []
    for one, (name, entry) in zip(found, files, strict=True):
        usable = one.original and not name.endswith("/") and not any(map(is_litter, one.original.split("/")))
        student, number = named.get(one.id, (one.student, one.id))
        one = replace(one, student=student, id=number, date=one.date or _date(entry))
        if usable and (one.id or not re.fullmatch(receipt, name)):
            listed.append((replace(one, sha256=_digest(download, entry, archive)), entry))
        elif one.id:
            listed.append((replace(one, original=""), entry))
    if not listed:
        raise _refusal(archive, "it holds no files")
    return listed


def _named_by_receipts(
    download: ZipFile, found: list[Submission], entries: list[ZipInfo]
) -> dict[str, tuple[str, str]]:
    """Blackboard's receipts start with "Name: Ann Lee (alee)", which its files' names give only in part."""
    named = {}
    for one, entry in zip(found, entries, strict=True):
        if one.system == "Blackboard" and not one.original:
            with suppress(*DAMAGE), download.open(entry) as receipt:
                line = receipt.readline(1000).decode(errors="replace")
                if (match := re.match(r".*?: *(.+) \((.+)\)", line)) and f"_{match[2]}_" in one.prefix:
                    named[one.id] = match[1], match[2]
    return named


def _check_size(entries: list[ZipInfo], archive: Path) -> None:
    size = sum(entry.file_size for entry in entries) / 1e6
    limit = min(MAX_BYTES, max(HARMLESS_BYTES, MAX_GROWTH * archive.stat().st_size)) / 1e6
    if len(entries) > MAX_ENTRIES:
        raise _refusal(archive, f"it has {len(entries):,} entries, and the limit is {MAX_ENTRIES:,}")
    if size > limit:
        raise _refusal(archive, f"it would unpack to {size:,.0f} MB, over its limit of {limit:,.0f} MB")


def _file_name(entry: ZipInfo, archive: Path) -> str:
    """The entry's path, if it is safe to unpack. Empty for litter that names no student."""
    name = unicodedata.normalize("NFC", entry.filename).replace("\\", "/")
    parts = PurePosixPath(name).parts
    if re.match(r"([A-Za-z]:)?/", name) or ".." in parts:
        raise _refusal(archive, f"the entry {name!r} points outside the folder")
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise _refusal(archive, f"the entry {name!r} is a link")
    if entry.flag_bits & ENCRYPTED:
        raise _refusal(archive, "it needs a password")
    path = "/".join(parts) + "/" * name.endswith("/")
    # A student may be called ".", or have an empty folder.
    litter = name.endswith("/") or any(map(is_litter, parts))
    named = "__MACOSX" not in parts and (MOODLE.fullmatch(path) or BRIGHTSPACE.fullmatch(path))
    return "" if litter and not named else path


def _digest(download: ZipFile, entry: ZipInfo, archive: Path) -> str:
    """Reading an entry also checks it against the size and the checksum that the zip states."""
    try:
        with download.open(entry) as content:
            return hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
    except DAMAGE as error:
        raise _refusal(archive, f"the entry {entry.filename!r} cannot be unpacked ({error})") from None


def _date(entry: ZipInfo) -> str:
    return "{}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*entry.date_time)


def _refusal(archive: Path, reason: str) -> UserError:
    return UserError(f"nothing was imported from {archive}: {reason}")
