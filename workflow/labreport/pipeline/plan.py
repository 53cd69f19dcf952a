"""What a run has to make, read from the course in the working directory."""

import atexit
import gc
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from labreport.config import CONFIG
from labreport.course import DATA, FILES, NAMES, REPORTS, STATE, display_name, inputs, output_files, page_path
from labreport.errors import UserError, one_line_errors, warn
from labreport.grading.people.sections import printed_sections
from labreport.pipeline.fingerprint import digest, of_files
from labreport.pipeline.keys import CourseKeys
from labreport.pipeline.overrides import Overrides, last_overrides
from labreport.pipeline.prune import orphans

FAILURES = STATE / "failures"
REPEATS = STATE / "repeats"


def outputs(step: str) -> dict[str, str]:
    return {key: f"{REPORTS}/{{folder}}/{name}" for key, name in FILES[step].items()}


def read_failures() -> dict[str, str]:
    """For each report folder's digest, the note of the last time that labreport failed on it."""
    return {path.name: path.read_text(errors="replace") for path in FAILURES.glob("*")}


class CoursePlan(CourseKeys):
    def __init__(self, config: Mapping[str, object], overrides: Overrides, main_process: bool) -> None:
        super().__init__(Path(), config)
        self.overrides, self.main_process = overrides, main_process
        self.failures = read_failures()
        self.records = str(STATE / "records")
        REPEATS.mkdir(parents=True, exist_ok=True)
        if not os.path.exists(self.records):
            Path(self.records).touch()
        self._repeats = {path.name: path.read_text() for path in REPEATS.iterdir()}
        self.archiving = False
        self._asked: set[str] = set()
        self.stale: dict[str, str | None] = {}  # for each report that the run looks at, its first stale step

    @one_line_errors()
    def raw_input(self, folder: str) -> list[str]:
        """The raw file as a rule's input. Empty if Snakemake could not take it, or should not look at it."""
        if folder not in self.datasets:
            raise UserError(f"there is no file {DATA}/{folder}")
        path = f"{DATA}/{self.datasets[folder]}"
        with suppress(OSError):
            status = os.lstat(path)
            # Snakemake takes a date in the future, which unzipping can give, for a fault in the clock.
            plain = S_ISREG(status.st_mode) and status.st_mtime < time.time() and os.access(path, os.R_OK)
            return [path] if plain and folder == self.datasets[folder] else []
        return []

    @one_line_errors()
    def each(self, pattern: str, lab: str | None = None) -> dict[str, str]:
        """For every dataset, or those of one lab, its path of this output."""
        before, _, after = pattern.partition("{folder}")
        return {self.datasets[folder]: before + folder + after for folder in self.folders(lab)}

    def output_files(self) -> list[str]:
        return output_files(Path(), self.datasets, printed_sections(Path(), [*self.datasets.values()]))

    def targets(self) -> list[str]:
        """The fewest outputs that bring everything up to date, as Snakemake takes time over each.

        A report's PDF depends on every step. Its other files are named only if they have gone missing,
        because Snakemake does not remake a file that nothing asks for.
        """
        implied = tuple(f"/{name}" for name in NAMES if name != FILES["report"]["pdf"])
        return [
            path
            for path in self.output_files()
            if not path.endswith(implied)
            or (not os.path.exists(path) and os.path.isdir(os.path.dirname(path)))
        ]

    def fingerprint(self, step: str, folder: str) -> str:
        if folder not in self.stale:
            made = self.main_process and os.path.isdir(f"{REPORTS}/{folder}")
            self.stale[folder] = self.first_stale(folder) if made else None
        return self._parameter(self.wanted(step, folder), digest(step, folder), self.stale[folder] == step)

    def course_fingerprint(self, step: str, lab: str | None = None) -> str:
        path = page_path(step, lab)
        stale = self.main_process and not self.is_current_page(step, path, lab)
        if self.main_process and step == "summary":
            # Snakemake calls no hook when it has no job, so what the first hook does needs one.
            stale = stale or any(orphans(self.datasets)) or self.overrides != last_overrides(Path())
        return self._parameter(self.wanted_page(step, lab), digest(path), stale)

    def archive_fingerprint(self) -> str:
        from labreport.archive.software import environment

        self.archiving = True
        return digest(of_files(Path(), inputs(Path())), environment(), self.wanted_page("summary"))

    def _parameter(self, key: str, job: str, stale: bool) -> str:
        """The job's key, and when it was last found stale: then it runs, whatever Snakemake has on record."""
        if stale and job not in self._asked:
            self._asked.add(job)
            self._repeats[job] = str(time.time_ns())
            (REPEATS / job).write_text(self._repeats[job])
        return digest(key, self._repeats.get(job))


def load_plan(config: Mapping[str, object], overrides: Overrides, main_process: bool) -> CoursePlan:
    # Snakemake is about to make many objects that live to the end. Collecting as often as usual would
    # only search them again and again, and once more on the way out.
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    atexit.register(gc.freeze)
    with one_line_errors():
        plan = CoursePlan(config, overrides, main_process)
    for problem in plan.unused_answers if main_process else ():
        warn(problem)
    for pattern in plan.unused_patterns if main_process else ():
        warn(f"{CONFIG}: {pattern!r} matches no file under {DATA}/, so its settings do nothing")
    for problem in plan.lapsed.values() if main_process else ():
        warn(f"{problem}. So the decision has lapsed, and the file is to check")
    for name in plan.unused_decisions if main_process else ():
        warn(f"{display_name(name)} matches no file under {DATA}/, so its settings do nothing")
    return plan
