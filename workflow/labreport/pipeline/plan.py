"""What a run has to make, read from the course in the working directory."""

import gc
import os
import time
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from stat import S_ISREG

import msgspec

from labreport.config import CONFIG, load_config
from labreport.course import (
    DATA,
    FILES,
    NAMES,
    REPORTS,
    find_datasets,
    inputs,
    is_followed,
    output_files,
    override_files,
    report_folder,
)
from labreport.errors import UserError, one_line_errors, warn
from labreport.grading.people.answers import read_answers
from labreport.look import Look
from labreport.pipeline.fingerprint import digest, of_code, of_file, of_files
from labreport.resources import FONTS, TEMPLATES
from labreport.settings import ReadSettings, Settings

STATE = Path(".snakemake", "labreport")
FAILURES = STATE / "failures"


def outputs(step: str) -> dict[str, str]:
    return {key: f"{REPORTS}/{{folder}}/{name}" for key, name in FILES[step].items()}


def read_failures() -> dict[str, str]:
    """For each report folder's digest, the note of the last time that labreport failed on it."""
    return {path.name: path.read_text(errors="replace") for path in FAILURES.glob("*")}


class CoursePlan:
    def __init__(self, overrides: Mapping[str, object] | None = None) -> None:
        if not Path(DATA).is_dir():
            raise UserError(f"there is no {DATA}/ in {Path.cwd()}: `labreport init` makes a course folder")
        self.config = load_config(Path(), overrides)
        self.datasets = {report_folder(dataset): dataset for dataset in find_datasets(Path(DATA))}
        templates = Path("templates").absolute() if override_files(Path()) else None
        self.look = Look(str(self.config.course or ""), self.config.paper.lower(), templates)

        patterns = {folder: self.config.patterns(dataset) for folder, dataset in self.datasets.items()}
        used = {pattern for matching in patterns.values() for pattern in matching}
        self.unused_patterns = [pattern for pattern in self.config.datasets or {} if pattern not in used]
        for pattern in self.unused_patterns:
            self.config.settings((pattern,), whole=False)
        settings = cache(self.config.settings)
        self.settings = {folder: settings(matching) for folder, matching in patterns.items()}
        for dataset, answer in read_answers(Path(), list(self.datasets.values())).items():
            folder = report_folder(dataset)
            self.settings[folder] = msgspec.structs.replace(self.settings[folder], answer=answer)

        self.failures = read_failures()
        self.records = str(STATE / "records")
        if not os.path.exists(self.records):
            STATE.mkdir(parents=True, exist_ok=True)
            Path(self.records).touch()
        self._fingerprints: dict[str, dict[str, str]] = {}

    @one_line_errors()
    def raw_input(self, folder: str) -> list[str]:
        """The raw file as a rule's input. Empty if Snakemake could not take it, or should not look at it."""
        if folder not in self.datasets:
            raise UserError(f"there is no file {DATA}/{folder}")
        dataset = self.datasets[folder]
        path = f"{DATA}/{dataset}"
        status = os.lstat(path)
        # Snakemake takes a date in the future, which unzipping can give, for a fault in the clock.
        return (
            [path] if folder == dataset and S_ISREG(status.st_mode) and status.st_mtime < time.time() else []
        )

    @one_line_errors()
    def each(self, pattern: str, lab: str | None = None) -> dict[str, str]:
        """For every dataset, or those of one lab, its path of this output."""
        before, _, after = pattern.partition("{folder}")
        return {self.datasets[folder]: before + folder + after for folder in self._folders(lab)}

    def targets(self) -> list[str]:
        """The fewest outputs that bring everything up to date, as Snakemake takes time over each.

        A report's PDF depends on every step. Its other files are named only if they have gone missing,
        because Snakemake does not remake a file that nothing asks for.
        """
        implied = tuple(f"/{name}" for name in NAMES if name != FILES["report"]["pdf"])
        return [
            path
            for path in output_files(Path(), self.datasets)
            if not path.endswith(implied)
            or (not os.path.exists(path) and os.path.isdir(os.path.dirname(path)))
        ]

    def fingerprint(self, step: str, folder: str) -> str:
        if folder not in self._fingerprints:
            self._fingerprints[folder] = self._chain(folder)
        return self._fingerprints[folder][step]

    def course_fingerprint(self, step: str, lab: str | None = None) -> str:
        source = "report" if step == "lab" else "fit"
        parts: list[object] = [self.fingerprint(source, folder) for folder in self._folders(lab)]
        if step == "index":
            lists = [Path("roster.csv"), Path("answers.csv"), *Path(DATA).glob("*/.submissions.json")]
            parts += [self.look.course, self._templates("index"), of_files(Path(), lists)]
        return digest(of_code("ingest"), of_code(step), parts)

    def archive_fingerprint(self) -> str:
        from labreport.archive.software import environment

        return digest(of_files(Path(), inputs(Path())), environment())

    def _folders(self, lab: str | None) -> list[str]:
        folders = [folder for folder in self.datasets if lab is None or folder.startswith(f"{lab}/")]
        if lab is not None and not folders:
            raise UserError(f"there are no files in {DATA}/{lab}")
        return folders

    def _chain(self, folder: str) -> dict[str, str]:
        dataset, settings = self.datasets[folder], self.settings[folder]
        path = Path(DATA, dataset)
        content = of_file(path) if is_followed(Path(DATA), path) else "not followed"
        # A failure changes the fingerprint, so that the next run tries the file again.
        failure = self.failures.get(digest(folder))
        ingest = digest(dataset, content, failure, _reading(settings), of_code("ingest"))
        fit = digest(ingest, settings, of_code("fit"))
        figures = digest(fit, self._fonts, of_code("figures"))
        report = digest(figures, self._report_look, of_code("report"))
        return {"ingest": ingest, "fit": fit, "figures": figures, "report": report}

    @cached_property
    def _fonts(self) -> str:
        return of_files(TEMPLATES, FONTS.values())

    @cached_property
    def _report_look(self) -> str:
        return digest(self.look.course, self.look.paper, self._templates("report"))

    def _templates(self, page: str) -> str:
        """The templates of a report or the index: all but those named after the other."""
        other = "index." if page == "report" else "report."
        packaged = [path for path in TEMPLATES.rglob("*") if not path.name.startswith(other)]
        own = [path for path in override_files(Path()) if not path.name.startswith(other)]
        return digest(of_files(TEMPLATES, packaged), of_files(Path(), own))


def load_plan(overrides: Mapping[str, object], main_process: bool) -> CoursePlan:
    # Snakemake is about to make many objects that live to the end. Collecting as often as usual would
    # only search them again and again.
    gc.freeze()
    gc.set_threshold(100_000)
    with one_line_errors():
        plan = CoursePlan(overrides)
    for pattern in plan.unused_patterns if main_process else ():
        warn(f"{CONFIG}: {pattern!r} matches no file under {DATA}/, so its settings do nothing")
    return plan


def _reading(settings: Settings) -> list[object]:
    return [getattr(settings, name) for name in ReadSettings.__struct_fields__]
