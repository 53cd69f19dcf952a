"""One run of the workflow: its lock, its workers, and what it says at the end."""

import atexit
import csv
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import FrameType

from labreport.config import CONFIG
from labreport.course import (
    ARCHIVE,
    DATA,
    LABS,
    NAMES,
    PAGE_STEPS,
    PAGES,
    REPORTS,
    STATE,
    display_name,
    page_path,
)
from labreport.errors import UserError, one_line_errors, warn
from labreport.files import locked
from labreport.look import Look
from labreport.pipeline.fingerprint import digest
from labreport.pipeline.keys import DISTURBED, STEPS, source_of
from labreport.pipeline.overrides import remember
from labreport.pipeline.plan import FAILURES, CoursePlan, outputs, read_failures
from labreport.pipeline.progress import ProgressLine
from labreport.pipeline.prune import prune, prune_sections
from labreport.pipeline.serving import Failure
from labreport.pipeline.stamps import keep_if_edited, read_stamp, write_stamped
from labreport.pipeline.workers import WorkerPool
from labreport.rounding import count

SUMMARY, INDEX = PAGE_STEPS["summary"], PAGE_STEPS["index"]
PAGE_INPUTS = {
    "summary": outputs("fit")["result"],
    "students": outputs("fit")["result"],
    "workbook": outputs("fit")["result"],
    "index": outputs("fit")["analysis"],
    "lab": outputs("report")["pdf"],
}
SHA256_DIGITS = 64
# Findings that are the grader's to mend, not the student's.
SETTINGS_THAT_FAILED = {
    "unmatched-exclusion": "an `exclude` entry matches no point",
    "bad-unit": "`unit` does not fit the result",
    "bad-expected": "`expected` does not fit the result",
    "no-expected": "`rubric` has points for `expected`, which is not set",
}


def _pages() -> dict[str, int]:
    """When each was written."""
    pages = [SUMMARY, INDEX, *map(str, Path(LABS).rglob("*.pdf"))]
    return {page: os.stat(page).st_mtime_ns for page in pages if os.path.exists(page)}


def _sum_up(page: str) -> None:
    with open(SUMMARY, encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for code, problem in SETTINGS_THAT_FAILED.items():
        if names := [row["dataset"] for row in rows if code in row["findings"].split()]:
            warn(f"{CONFIG}: {problem} for {names[0]!r}" + f" and {len(names) - 1} more" * (len(names) > 1))
    counts = Counter(row["status"] for row in rows)
    attached = f", {count(counts['attachment'], 'attachment')}" * bool(counts["attachment"])
    print(
        f"{count(len(rows), 'file')}: {counts['ok']:,} ok, {counts['check']:,} to check, "
        f"{counts['unreadable']:,} unreadable{attached}. Open {os.path.abspath(page)}",
        file=sys.stderr,
    )


class Runner:
    def __init__(self, plan: CoursePlan) -> None:
        self.plan = plan
        # A process that Snakemake starts for a job, here or on a cluster, never calls `start`.
        self.pool = WorkerPool(int(os.environ.get("SLURM_CPUS_PER_TASK", 1)))
        self.progress = ProgressLine()
        if plan.main_process:
            self.progress.attach()
        self.pages = _pages()
        self.disturbed = False
        self.held = ExitStack()
        atexit.register(self.held.close)
        atexit.register(lambda: self.pool.close())

    def start(self, cores: int) -> None:
        with one_line_errors():
            busy = "another run is working in this course folder: wait for it to end"
            self.held.enter_context(locked(STATE / "lock", busy))
            remember(self.plan.overrides)
            stale = [Path(REPORTS, folder) for folder, step in self.plan.stale.items() if step]
            pages = [*map(Path, [*PAGES] + [ARCHIVE] * self.plan.archiving), *Path(LABS).rglob("*.pdf")]
            for path in pages + [folder / name for folder in stale for name in NAMES]:
                keep_if_edited(path)
            prune_sections(self.plan.output_files())
            prune(self.plan.datasets)
        self.pool = WorkerPool(cores)
        self.progress.started = True
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, self._interrupt)

    def dataset_step(
        self, step: str, folder: str, targets: Mapping[str, str], inputs: Mapping[str, str] | None = None
    ) -> None:
        plan = self.plan
        dataset, settings = plan.datasets[folder], plan.settings[folder]
        paths = dict(inputs.items()) if inputs else {}
        arguments = {
            "ingest": (dataset, settings),
            "fit": (paths, settings, dataset in plan.beside_data),
            "figures": (paths,),
            "report": (paths, plan.look),
        }[step]
        with self._stopping_on_errors():
            try:
                made = self.pool.call(step, *arguments, timeout=plan.config.timeout)
                key, cause = self._real_key(step, folder, made), ""
            except Failure as failure:
                key, cause = "failed", f"in the {step} step {failure}"
                FAILURES.mkdir(exist_ok=True)
                note = f"{time.time_ns()} {DATA}/{display_name(dataset)}: {cause}"
                (FAILURES / digest(folder)).write_text(note, errors="replace")
                look = Look(plan.look.course, plan.look.paper)
                made = self.pool.call("failed", dataset, cause, look, settings.mark)
            write_stamped(step, key, {Path(path): made[name] for name, path in targets.items()}, cause)

    def _real_key(self, step: str, folder: str, made: Mapping[str, bytes]) -> str:
        """The key of what the step used, which is not the planned one if a file has changed since."""
        plan = self.plan
        if step != STEPS[0]:
            source = plan.stamp(folder, STEPS[STEPS.index(step) - 1]).key
        elif not (source := made["sha256"].decode()):
            # It was not read. That stands only while there is a reason not to read it.
            source = DISTURBED if len(reason := plan.content(folder)) == SHA256_DIGITS else reason
        key = DISTURBED if plan.was_disturbed(step) else plan.step_key(step, folder, source)
        self.disturbed |= key == DISTURBED or (step == STEPS[0] and key != plan.wanted(step, folder))
        return key

    def course_step(self, step: str, lab: str | None = None) -> None:
        plan, path = self.plan, Path(page_path(step, lab))
        key, failures = self._page_sources(step, lab)
        arguments = {"index": (failures, plan.look), "lab": ()}.get(step, (failures,))
        with self._stopping_on_errors():
            content = self.pool.call(step, plan.each(PAGE_INPUTS[step], lab), *arguments)
            keep_if_edited(path)
            key = DISTURBED if plan.was_disturbed(step) else key
            self.disturbed |= key == DISTURBED
            write_stamped(path.name, key, {path: content}, digest(failures))

    def _page_sources(self, step: str, lab: str | None = None) -> tuple[str, dict[str, str]]:
        """The page's real key, and why some datasets have a result but no report."""
        plan, folders = self.plan, self.plan.folders(lab)
        key = plan.page_key(step, (plan.stamp(folder, source_of(step)).key for folder in folders))
        return key, {
            plan.datasets[folder]: failure
            for folder in folders
            for late in STEPS[STEPS.index("fit") + 1 :]
            if (failure := plan.stamp(folder, late).failure)
        }

    def succeed(self) -> None:
        # The class pages do not wait for the reports, so they may not have heard which of those failed.
        for step, path in PAGE_STEPS.items() if self.plan.failures or read_failures() else ():
            stamp = read_stamp(Path(path).parent, Path(path).name)
            key, failures = self._page_sources(step)
            whole = all(map(os.path.exists, self.plan.each(PAGE_INPUTS[step]).values()))
            if whole and stamp.key == key and stamp.failure != digest(failures):
                self.course_step(step)
        self.pool.close()
        if self.disturbed:
            warn("files changed during the run, so some results are out of date: run again")
        made = dict(_pages().items() - self.pages.items())
        if made.keys() & {SUMMARY, INDEX} and os.path.exists(SUMMARY):
            _sum_up(INDEX if INDEX in made else SUMMARY)
        for path in sorted(made.keys() - {SUMMARY, INDEX}):
            print(f"Wrote {os.path.abspath(path)}", file=sys.stderr)
        notes = [note for name, note in read_failures().items() if self.plan.failures.get(name) != note]
        for note in sorted(note.partition(" ")[2] for note in notes):
            warn(f"failed on {note}")
        if notes:
            raise SystemExit(1)

    def fail(self) -> None:
        self.pool.close()
        if self.progress.stopped:
            raise SystemExit(1)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        self._stop("stopped: run the same command again to finish")

    def _stop(self, cause: str) -> None:
        """Makes every waiting job fail at once, after which Snakemake cleans up and calls `fail`."""
        said, self.progress.stopped = self.progress.stopped, True
        self.pool.stop()
        if not said:
            warn(cause)

    @contextmanager
    def _stopping_on_errors(self) -> Iterator[None]:
        """A broken template or a full disk would fail every other job the same way."""
        try:
            yield
        except (UserError, OSError) as error:
            self._stop(str(error))
            raise
