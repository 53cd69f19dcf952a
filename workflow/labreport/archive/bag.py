"""Zipped BagIt bags with SHA-256 manifests, the same to the byte for the same files."""

import hashlib
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from labreport.course import BAG
from labreport.errors import UserError

TOP = BAG
MANIFEST, TAG_MANIFEST = "manifest-sha256.txt", "tagmanifest-sha256.txt"
# Version 1.0 escapes "%" in names, which the Library of Congress's own validator does not undo.
DECLARATION = "BagIt-Version: 0.97\nTag-File-Character-Encoding: UTF-8\n"
# What macOS adds to a zip that it makes, and the manifests of other algorithms, which no manifest lists.
UNLISTED = re.compile(r"__MACOSX/(.*/)?\._[^/]*|(.*/)?\.DS_Store|tagmanifest-\w+\.txt")
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OSError)


def add(archive: zipfile.ZipFile, name: str, content: bytes | Path) -> tuple[str, int]:
    """Store one file with no date or owner. Returns its SHA-256 and its size."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_STORED if name.endswith((".pdf", ".whl")) else zipfile.ZIP_DEFLATED
    entry.external_attr = 0o100644 << 16
    entry.file_size = content.stat().st_size if isinstance(content, Path) else len(content)
    checksum = hashlib.sha256()
    source: IO[bytes] = content.open("rb") if isinstance(content, Path) else io.BytesIO(content)
    with source, archive.open(entry, "w") as target:
        while chunk := source.read(1 << 20):
            checksum.update(chunk)
            target.write(chunk)
    return checksum.hexdigest(), entry.file_size


def write_bag(out: Path, payload: Mapping[str, bytes | Path]) -> None:
    with zipfile.ZipFile(out, "w") as archive:
        stored = {
            f"data/{name}": add(archive, f"{TOP}/data/{name}", payload[name]) for name in sorted(payload)
        }
        tags = {
            "bagit.txt": DECLARATION,
            "bag-info.txt": f"Payload-Oxum: {sum(size for _, size in stored.values())}.{len(stored)}\n",
            MANIFEST: _manifest(stored),
        }
        stored = {name: add(archive, f"{TOP}/{name}", text.encode()) for name, text in tags.items()}
        add(archive, f"{TOP}/{TAG_MANIFEST}", _manifest(stored).encode())


def _manifest(stored: Mapping[str, tuple[str, int]]) -> str:
    return "".join(f"{checksum}  {_escaped(name)}\n" for name, (checksum, _) in stored.items())


def _escaped(name: str) -> str:
    return name.replace("\r", "%0D").replace("\n", "%0A")


class Bag:
    """An open bag. `checksums` holds the SHA-256 of each payload file, by its path under data/."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        tops = [name.removesuffix("bagit.txt") for name in archive.namelist() if name.endswith("/bagit.txt")]
        if not tops:
            raise UserError(f"{archive.filename} is not a course archive: it has no bagit.txt")
        self._top = min(tops, key=len)
        files = [entry for entry in archive.infolist() if not entry.is_dir()]
        entries = [entry for entry in files if entry.filename.startswith(self._top)]
        found = {entry.filename.removeprefix(self._top): self._checksum(entry) for entry in entries}
        self.problems = [
            f"{entry.filename} was added beside the archive's folder"
            for entry in files
            if not entry.filename.startswith(self._top) and not UNLISTED.fullmatch(entry.filename)
        ]
        self.problems += ["the zip holds two files of one name"] * (len(found) < len(entries))
        lost = [name for name in (MANIFEST, TAG_MANIFEST) if not found.get(name)]
        self.problems += [f"{name} is missing or damaged" for name in lost]
        self.checksums: dict[str, str] = {}
        self._entries: dict[str, str] = {}  # the name in the zip of each name in the manifest
        if not lost:
            self._check(found)

    def _check(self, found: dict[str, str]) -> None:
        stated = self._stated(MANIFEST) | self._stated(TAG_MANIFEST)
        # Unzipping on a Mac may write é as e and an accent.
        respelled = {unicodedata.normalize("NFC", name): name for name in stated if name not in found}
        for entry, checksum in found.items():
            name = entry if entry in stated else respelled.pop(unicodedata.normalize("NFC", entry), entry)
            if name in stated:
                self._entries[name] = self._top + entry
                self.problems += [f"{name} does not match its checksum"] * (stated[name] != checksum)
            elif not UNLISTED.fullmatch(name):
                self.problems.append(f"{name} is not in the manifest")
        self.problems += [f"{name} is missing" for name in stated if name not in self._entries]
        self.checksums = {name[5:]: value for name, value in stated.items() if name.startswith("data/")}

    def open(self, name: str) -> IO[bytes]:
        return self.archive.open(self._entries[f"data/{name}"])

    def read(self, name: str) -> bytes:
        return self.archive.read(self._entries[f"data/{name}"])

    def _checksum(self, entry: zipfile.ZipInfo) -> str:
        try:
            with self.archive.open(entry) as file:
                return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
        except DAMAGE:
            return ""

    def _stated(self, manifest: str) -> dict[str, str]:
        text = self.archive.read(self._top + manifest).decode(errors="replace")
        lines = re.findall(r"^(\w+)[ \t]+(.*?)\r?$", text, re.MULTILINE)
        return {self._unescaped(name): checksum.lower() for checksum, name in lines}

    def _unescaped(self, name: str) -> str:
        plain = name.replace("%0D", "\r").replace("%0A", "\n")
        return name if plain == name or self._top + name in self.archive.namelist() else plain
