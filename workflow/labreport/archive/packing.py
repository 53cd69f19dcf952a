"""Writes a course, its results and its software into one archive."""

from collections.abc import Mapping
from pathlib import Path
from zipfile import ZipFile

import msgspec

from labreport.archive import software
from labreport.archive.bag import write_bag
from labreport.course import (
    BAG,
    DATA,
    LABS,
    PAGE_STEPS,
    REPORTS,
    display_name,
    find_datasets,
    inputs,
    is_archive,
    is_followed,
    output_files,
    report_folder,
)
from labreport.errors import UserError
from labreport.files import replacing
from labreport.grading.lms.naming import roll_call
from labreport.grading.people.sections import printed_sections
from labreport.pipeline.keys import CourseKeys, keys_of
from labreport.pipeline.overrides import last_overrides

COURSE, RECORD = "course/", "archive.json"
OVERRIDES = "overrides.json"  # what --configfile and --config added to config.yaml, if anything
DICTIONARY = "DICTIONARY.md"  # only a public archive has one
README = """\
# Course archive

{about}`course/` holds the data, the settings and the results: open `course/results/index.html`.
`software/` holds labreport as it was, and the exact versions of the libraries that it used.

To rebuild the results, you need Python {python} and Pango (on Debian or Ubuntu:
`apt install libpango-1.0-0 libpangoft2-1.0-0`). In this folder:

    python{python} -m venv env
    env/bin/pip install -r software/requirements.txt software/{wheel}
    env/bin/labreport run course{flags}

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
    datasets = find_datasets(course / DATA)
    paths = output_files(course, [*map(report_folder, datasets)], printed_sections(course, datasets))
    return [path for path in paths if not Path(path).name.startswith(".")]


def check_out(course: Path, out: Path, public: bool = False) -> None:
    if out.resolve().is_relative_to((course / DATA).resolve()):
        raise UserError(f"{out} is inside {DATA}/, where it would count as a student's file")
    if out.exists() and not (out.is_file() and (not out.stat().st_size or is_archive(out))):
        raise UserError(f"{out} exists and is not an earlier archive; choose another name, or delete it")
    if out.exists() and out.stat().st_size:
        with ZipFile(out) as earlier:
            if public != (f"{BAG}/data/{DICTIONARY}" in earlier.namelist()):
                kind = "private" if public else "public"
                raise UserError(f"{out} is a {kind} archive, and this is not: choose another name")


def check_current(keys: CourseKeys) -> None:
    results = result_files(keys.course)
    stale = [display_name(dataset) for dataset in keys.datasets.values() if not keys.is_current(dataset)]
    steps = {path: step for step, path in PAGE_STEPS.items()}
    for path in (path for path in results if not path.startswith(REPORTS)):
        lab = None if path in steps else path.removeprefix(f"{LABS}/").removesuffix(".pdf")
        if not keys.is_current_page(steps.get(path, "lab"), path, lab):
            stale.append(path)
    if stale:
        raise UserError(
            f"no archive was made, as these are out of date: {roll_call(stale, most=4)}. Run again"
        )


def is_up_to_date(course: Path) -> bool:
    try:
        check_current(keys_of(course))
    except UserError:
        return False
    return True


def pack(course: Path, out: Path, about: str = "", documents: Mapping[str, bytes] = {}) -> None:
    """`about` opens the README, and `documents` stand beside it."""
    check_out(course, out, public=DICTIONARY in documents)
    data, overrides = course / DATA, last_overrides(course).merged(course)
    check_current(CourseKeys(course, overrides))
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
        **documents,
        RECORD: msgspec.json.format(msgspec.json.encode(record)),
        "README.md": README.format(
            python=record.environment["Python"].rpartition(".")[0],
            about=about,
            wheel=wheel,
            flags=f" --configfile {OVERRIDES}" * bool(overrides),
        ).encode(),
        f"software/{wheel}": content,
        "software/requirements.txt": requirements.encode(),
    }
    if overrides:
        payload[COURSE + OVERRIDES] = msgspec.json.encode(overrides)
    with replacing(out) as draft:
        write_bag(draft, payload)
