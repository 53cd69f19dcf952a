"""Writes a course, its results and its software into one archive."""

from pathlib import Path

import msgspec

from labreport.archive import software
from labreport.archive.bag import write_bag
from labreport.course import (
    DATA,
    display_name,
    find_datasets,
    inputs,
    is_followed,
    output_files,
    report_folder,
)
from labreport.errors import UserError
from labreport.files import replacing

COURSE, RECORD = "course/", "archive.json"
README = """\
# Course archive

`course/` holds the raw data, the settings and the results: open `course/results/index.html`.
`software/` holds labreport as it was, and the exact versions of the libraries that it used.

To rebuild the results, you need Python {python} and Pango (on Debian or Ubuntu:
`apt install libpango-1.0-0 libpangoft2-1.0-0`). In this folder:

    python{python} -m venv env
    env/bin/pip install -r software/requirements.txt software/{wheel}
    env/bin/labreport run course

Installing the wheel runs the archive's code, so do that only if you trust the archive. Any installed
labreport can check the zip without running anything in it:

    labreport verify ARCHIVE.zip

The numbers come out the same anywhere. The bytes do too, if the system matches `archive.json`, which
also lists any links in `course/data` that were not followed.
"""


class ArchiveRecord(msgspec.Struct, frozen=True, kw_only=True):
    """archive.json"""

    format: int = 1
    environment: dict[str, str]
    not_followed: list[str]  # paths under data/


def result_files(course: Path) -> list[str]:
    """What a run makes for people to read, as paths in the course."""
    folders = [report_folder(dataset) for dataset in find_datasets(course / DATA)]
    return [path for path in output_files(course, folders) if not Path(path).name.startswith(".")]


def pack(course: Path, out: Path) -> None:
    """The results must be up to date."""
    data = course / DATA
    if out.resolve().is_relative_to(data.resolve()):
        raise UserError(f"{out} is inside {DATA}/, where it would count as a student's file")
    payload: dict[str, bytes | Path] = {COURSE + name: course / name for name in result_files(course)}
    not_followed = []
    for path in inputs(course):
        name = path.relative_to(course).as_posix()
        if display_name(name) != name:
            raise UserError(f"a zip cannot hold the name {display_name(name)}, which is not UTF-8: rename it")
        if path.is_relative_to(data) and not is_followed(data, path):
            not_followed.append(path.relative_to(data).as_posix())
        else:
            payload[COURSE + name] = path

    record = ArchiveRecord(environment=software.environment(), not_followed=not_followed)
    wheel, content = software.wheel()
    requirements = "".join(f"{name}=={version}\n" for name, version in software.libraries().items())
    payload |= {
        RECORD: msgspec.json.format(msgspec.json.encode(record)),
        "README.md": README.format(
            python=record.environment["Python"].rpartition(".")[0], wheel=wheel
        ).encode(),
        f"software/{wheel}": content,
        "software/requirements.txt": requirements.encode(),
    }
    with replacing(out) as draft:
        write_bag(draft, payload)
