"""Where things are in a course folder."""

import hashlib
import os
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

DATA = "data"
DECISIONS = "decisions"
EARLIER = ".earlier"  # in a lab's folder: the attempts that no longer count
STATE = Path(".snakemake", "labreport")
ARCHIVE = "archive.zip"
BAG = "course-archive"  # the one folder in an archive
KEY, IDS = "archive.key", "archive-ids.csv"  # what traces the ids of a public archive
LISTS = ("config.yaml", "roster.csv", "answers.csv")
RESULTS = "results"
REPORTS = f"{RESULTS}/reports"
LABS = f"{RESULTS}/labs"
PAGE_STEPS = {
    "summary": f"{RESULTS}/summary.csv",
    "students": f"{RESULTS}/students.csv",
    "workbook": f"{RESULTS}/summary.xlsx",
    "index": f"{RESULTS}/index.html",
}
PAGES = tuple(PAGE_STEPS.values())
# What each step writes into a report folder. The hidden files pass records on to the next step.
FILES = {
    "ingest": {"dataset": ".dataset.msgpack", "table": "data.csv"},
    "fit": {"analysis": ".analysis.msgpack", "result": "result.json", "series": "series.csv"},
    "figures": {"fit": "fit.svg", "diagnostics": "diagnostics.svg"},
    "report": {"pdf": "report.pdf", "html": "report.html"},
}
NAMES = [name for files in FILES.values() for name in files.values()]
MAX_FILE_BYTES = 50_000_000
MAX_NAME_BYTES = 255
LITTER = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini", re.IGNORECASE | re.DOTALL)
# Snakemake reads braces as wildcards. To start a job in another process it puts the folder's name into a
# shell command and a list split at commas, with quoting that these characters escape. The last pattern is
# the tag of an altered name, so that no file can take another's folder.
UNSAFE = re.compile(r"""[{}\\'"`$,]|^\s|\s$|~(?=[0-9a-f]{10})""")
# Snakemake takes a wildcard that ends like this for a rule that calls itself, and gives up.
PERIODIC = re.compile(r"(.+)\1{19}$")


def is_litter(name: str) -> bool:
    """Whether a file or folder is hidden, or left behind by an operating system or a spreadsheet."""
    return LITTER.fullmatch(name) is not None


def find_datasets(data: Path) -> list[str]:
    """The sorted paths under data/. A link to a folder, or a folder that is locked, is one entry."""
    found = []

    def locked(error: OSError) -> None:
        if Path(error.filename) != data:
            found.append(Path(error.filename).relative_to(data).as_posix())

    for folder, folders, files in os.walk(data, onerror=locked):
        here = Path(folder)
        links = [name for name in folders if (here / name).is_symlink()]
        folders[:] = [name for name in folders if not is_litter(name)]
        under = here.relative_to(data)
        found += [(under / name).as_posix() for name in files + links if not is_litter(name)]
    return sorted(found)


def override_files(course: Path) -> list[Path]:
    """The course's own templates. In a checkout, templates/labreport holds the packaged ones."""
    top = course / "templates"
    found = []
    for folder, folders, files in os.walk(top, followlinks=True):
        here = Path(folder)
        above = {parent.resolve() for parent in (here, *here.parents) if parent.is_relative_to(top)}
        folders[:] = [
            name
            for name in folders
            if not is_litter(name)
            and here / name != top / "labreport"
            and (here / name).resolve() not in above
        ]
        found += [here / name for name in files if not is_litter(name)]
    return sorted(found)


def list_file(course: Path, name: str) -> Path:
    """roster.csv or answers.csv, be it saved as Roster.CSV."""
    spellings = [path for path in course.glob("*.*") if path.name.lower() == name]
    return max(spellings, default=course / name)  # lower case sorts last


def inputs(course: Path) -> list[Path]:
    """Every file that results can depend on, the earlier attempts, and what traces a public archive."""
    lists = [course / LISTS[0], *(list_file(course, name) for name in LISTS[1:]), course / KEY, course / IDS]
    data = []
    for folder, folders, files in os.walk(course / DATA):
        folders[:] = [name for name in folders if name != ".git"]
        data += [Path(folder, name) for name in files]
        data += [Path(folder, name) for name in folders if Path(folder, name).is_symlink()]
    decisions = [Path(top, name) for top, _, files in os.walk(course / DECISIONS) for name in files]
    lists += sorted(path for path in decisions if not is_litter(path.name))
    return [*filter(Path.is_file, lists), *override_files(course), *sorted(data)]


def is_followed(data: Path, path: Path) -> bool:
    """Whether this is a plain file inside data/, or a link to one."""
    inside = not os.path.islink(path) or Path(os.path.realpath(path)).is_relative_to(os.path.realpath(data))
    return inside and os.path.isfile(path)


def is_archive(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return f"{BAG}/bagit.txt" in archive.namelist()
    except (BadZipFile, UnicodeDecodeError, NotImplementedError):
        return False


def page_path(step: str, lab: str | None = None) -> str:
    return f"{LABS}/{lab}.pdf" if step == "lab" else PAGE_STEPS[step]


def output_files(course: Path, folders: Collection[str], sections: Collection[str]) -> list[str]:
    """All that a run makes for these report folders. A lab's PDF, once asked for, is kept up to date too."""
    labs = sorted({folder.partition("/")[0] for folder in folders if "/" in folder})
    combined = [path for lab in (*labs, *sections) if (course / (path := f"{LABS}/{lab}.pdf")).exists()]
    return [*PAGES, *combined, *(f"{REPORTS}/{folder}/{name}" for folder in folders for name in NAMES)]


def display_name(dataset: str) -> str:
    """The path as text, also when the file system holds bytes that are not UTF-8."""
    return os.fsencode(dataset).decode(errors="backslashreplace")


def report_folder(dataset: str) -> str:
    """The dataset's folder under results/reports: its own path, unless that cannot be used."""
    return "/".join(map(_safe_name, PurePosixPath(display_name(dataset)).parts))


def _safe_name(name: str) -> str:
    if name.isprintable() and not UNSAFE.search(name) and not PERIODIC.search(name):
        return name
    stem, extension = os.path.splitext("".join(c if c.isprintable() else "_" for c in UNSAFE.sub("_", name)))
    end = f"~{hashlib.sha256(name.encode()).hexdigest()[:10]}{extension[:20]}"
    return stem.encode()[: MAX_NAME_BYTES - len(end.encode())].decode(errors="ignore") + end
