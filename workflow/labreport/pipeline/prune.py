"""Removes the reports of files that have left data/, and nothing else."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from labreport.course import FILES, LABS, NAMES, REPORTS, report_folder
from labreport.files import partial
from labreport.pipeline.stamps import keep_if_edited, stamp_name

STAMPS = [stamp_name(step) for step in FILES]


class _Owner(msgspec.Struct):
    name: str = ""  # in a Dataset
    dataset: str = ""  # in a Result


def orphans(folders: Collection[str]) -> Iterator[Path]:
    for path, _, names in os.walk(REPORTS, topdown=False):
        folder = Path(path).relative_to(REPORTS).as_posix()
        if names and folder not in folders and _is_ours(Path(path), folder):
            yield Path(path)


def prune(folders: Collection[str]) -> None:
    labs = {folder.partition("/")[0] for folder in folders}
    for here in orphans(folders):
        for name in (*NAMES, *STAMPS):
            keep_if_edited(here / name)
            for file in (here / name, partial(here / name)):
                if file.is_file():
                    file.unlink()
        if (lab := here.relative_to(REPORTS).parts[0]) not in labs:
            keep_if_edited(Path(LABS, f"{lab}.pdf"))
            Path(LABS, f"{lab}.pdf").unlink(missing_ok=True)
            Path(LABS, stamp_name(f"{lab}.pdf")).unlink(missing_ok=True)
        for emptied in (here, Path(LABS)):
            with suppress(OSError):
                os.removedirs(emptied)


def prune_sections(outputs: Collection[str]) -> None:
    """The PDF of a section that has no files any more."""
    for path in sorted(Path(LABS).glob("*/*.pdf")):
        if path.as_posix() not in outputs and (stamp := path.with_name(stamp_name(path.name))).exists():
            keep_if_edited(path)
            path.unlink()
            stamp.unlink()
            with suppress(OSError):
                path.parent.rmdir()


def _is_ours(here: Path, folder: str) -> bool:
    """Whether labreport wrote this folder. A user's copy of a report names another folder as its own."""
    records = (
        (FILES["ingest"]["dataset"], msgspec.msgpack),
        (FILES["fit"]["analysis"], msgspec.msgpack),
        (FILES["fit"]["result"], msgspec.json),
    )
    for name, codec in records:
        with suppress(OSError, msgspec.DecodeError):
            owner = codec.decode((here / name).read_bytes(), type=_Owner)
            return report_folder(owner.name or owner.dataset) == folder
    names = set(os.listdir(here))
    return names <= set(STAMPS) or any(partial(here / name).name in names for name in (*NAMES, *STAMPS))
