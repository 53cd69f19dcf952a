"""Zipped BagIt bags with SHA-256 manifests, the same to the byte for the same files."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from labreport.errors import UserError

TOP = "course-archive"
MANIFEST, TAG_MANIFEST = "manifest-sha256.txt", "tagmanifest-sha256.txt"
# Version 1.0 escapes "%" in names, which the Library of Congress's own validator does not undo.
DECLARATION = "BagIt-Version: 0.97\nTag-File-Character-Encoding: UTF-8\n"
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
    """An open bag. `checksums` holds what each payload file really hashes to, by its path under data/."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        tops = [name.removesuffix("bagit.txt") for name in archive.namelist() if name.endswith("/bagit.txt")]
        if not tops:
            raise UserError(f"{archive.filename} is not a course archive: it has no bagit.txt")
        self._top = min(tops, key=len)
        entries = [e for e in archive.infolist() if e.filename.startswith(self._top) and not e.is_dir()]
        found = {entry.filename.removeprefix(self._top): self._checksum(entry) for entry in entries}
        self.checksums = {name[5:]: value for name, value in found.items() if name.startswith("data/")}
        self.problems = self._problems(found, len(entries))

    def _problems(self, found: dict[str, str], entries: int) -> list[str]:
        problems = [
            f"{name} is missing or damaged" for name in (MANIFEST, TAG_MANIFEST) if not found.get(name)
        ]
        if len(found) < entries:
            problems.append("the zip holds two files of one name")
        if problems:
            return problems
        stated = self._stated(MANIFEST) | self._stated(TAG_MANIFEST) | {TAG_MANIFEST: found[TAG_MANIFEST]}
        found = {_escaped(name): checksum for name, checksum in found.items()}
        return [f"{name} is missing" for name in stated if name not in found] + [
            f"{name} does not match its checksum" if name in stated else f"{name} is not in the manifest"
            for name, checksum in found.items()
            if stated.get(name) != checksum
        ]

    def open(self, name: str) -> IO[bytes]:
        return self.archive.open(f"{self._top}data/{name}")

    def read(self, name: str) -> bytes:
        return self.archive.read(f"{self._top}data/{name}")

    def _checksum(self, entry: zipfile.ZipInfo) -> str:
        try:
            with self.archive.open(entry) as file:
                return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
        except DAMAGE:
            return ""

    def _stated(self, manifest: str) -> dict[str, str]:
        lines = self.archive.read(self._top + manifest).decode(errors="replace").split("\n")
        return {name: checksum for checksum, _, name in (line.partition("  ") for line in lines if line)}
