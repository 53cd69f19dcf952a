"""Writing a file so that it is either whole or absent, by one program at a time."""

import fcntl
import hashlib
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile

from labreport.errors import UserError


def partial(path: Path) -> Path:
    return path.with_name(f".{path.name}.part")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, and moves that into place if the block succeeds."""
    if not path.parent.is_dir():
        raise UserError(f"{path} cannot be written: there is no folder {path.parent}")
    try:
        yield partial(path)
        partial(path).replace(path)
    except BaseException:
        partial(path).unlink(missing_ok=True)
        raise


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def open_zip(path: Path) -> ZipFile:
    try:
        # Many programs write UTF-8 names without setting the flag that says so.
        return ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return ZipFile(path)


def holds(path: Path, sha256: str) -> bool:
    """Whether there is a file here with this hash."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == sha256


@contextmanager
def locked(path: Path, busy: str, patience: float = 0) -> Iterator[None]:
    """Hold a lock that a killed process does not keep. Waits `patience` seconds, and then says `busy`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    claim, deadline = path.with_suffix(".held"), time.monotonic() + patience
    with path.open("a") as file:
        while not (way := _take(file.fileno(), claim)):
            if time.monotonic() >= deadline:
                raise UserError(busy + f". If there is none, delete {claim}" * claim.exists())
            time.sleep(0.05)
        try:
            yield
        finally:
            if way == "claim":
                claim.unlink(missing_ok=True)


def _take(descriptor: int, claim: Path) -> str | None:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return "flock"
    except BlockingIOError:
        return None
    except OSError:  # some network file systems have no locks
        return "claim" if _claim(claim) else None


def _claim(claim: Path) -> bool:
    """Create a file that names this process, unless one that is still alive has."""
    with suppress(FileNotFoundError, PermissionError, ValueError):
        host, process = claim.read_text().split()
        try:
            if host == socket.gethostname():
                os.kill(int(process), 0)
        except ProcessLookupError:
            claim.unlink()
    with suppress(FileExistsError), claim.open("x") as file:
        file.write(f"{socket.gethostname()} {os.getpid()}")
        return True
    return False
