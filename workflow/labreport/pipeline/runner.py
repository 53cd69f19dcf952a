"""One run of the workflow: its lock, its workers, and what it says at the end."""

import atexit
import csv
import fcntl
import logging
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from labreport.config import CONFIG
from labreport.course import DATA, LABS, PAGES, display_name
from labreport.errors import UserError, one_line_errors, warn
from labreport.files import write_whole
from labreport.look import Look
from labreport.pipeline.fingerprint import digest
from labreport.pipeline.plan import FAILURES, STATE, CoursePlan, read_failures
from labreport.pipeline.progress import ProgressLine
from labreport.pipeline.prune import prune
from labreport.pipeline.workers import Failure, WorkerPool
from labreport.rounding import count

SUMMARY, _, INDEX = PAGES
# Findings that are the grader's to mend, not the student's.
SETTINGS_THAT_FAILED = {
    "unmatched-exclusion": "an `exclude` entry matches no point",
    "bad-unit": "`unit` does not fit the result",
    "bad-expected": "`expected` does not fit the result",
}


def _pages() -> dict[str, int]:
    """When each was written."""
    pages = [SUMMARY, INDEX, *map(str, Path(LABS).glob("*.pdf"))]
    return {page: os.stat(page).st_mtime_ns for page in pages if os.path.exists(page)}


def _sum_up(page: str) -> None:
    with open(SUMMARY, encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for code, problem in SETTINGS_THAT_FAILED.items():
        if names := [row["dataset"] for row in rows if code in row["findings"].split()]:
            warn(f"{CONFIG}: {problem} for {names[0]!r}" + f" and {len(names) - 1} more" * (len(names) > 1))
    counts = Counter(row["status"] for row in rows)
    print(
        f"{count(len(rows), 'file')}: {counts['ok']:,} ok, {counts['check']:,} to check, "
        f"{counts['unreadable']:,} unreadable. Open {os.path.abspath(page)}",
        file=sys.stderr,
    )


class Runner:
    def __init__(self, plan: CoursePlan) -> None:
        self.plan = plan
        # A process that Snakemake starts for a job, here or on a cluster, never calls `start`.
        self.pool = WorkerPool(int(os.environ.get("SLURM_CPUS_PER_TASK", 1)))
        self.stopped = False
        self.pages = _pages()
        atexit.register(lambda: self.pool.close())

    def start(self, cores: int) -> None:
        with one_line_errors():
            self._lock()
            prune(self.plan.datasets)
        self.pool = WorkerPool(cores)
        logger = logging.getLogger("snakemake.logging")
        if not logger.isEnabledFor(logging.DEBUG):
            logger.addFilter(ProgressLine(lambda: self.stopped))
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, self._interrupt)

    def dataset_step(
        self, step: str, folder: str, outputs: Mapping[str, str], inputs: Mapping[str, str] | None = None
    ) -> None:
        plan = self.plan
        dataset, settings = plan.datasets[folder], plan.settings[folder]
        paths = dict(inputs.items()) if inputs else {}
        arguments = {
            "ingest": (dataset, settings),
            "fit": (paths, settings),
            "figures": (paths,),
            "report": (paths, plan.look),
        }[step]
        with self._stopping_on_errors():
            try:
                made = self.pool.call(step, *arguments, timeout=plan.config.timeout)
            except Failure as failure:
                cause = f"in the {step} step {failure}"
                FAILURES.mkdir(exist_ok=True)
                note = f"{time.time_ns()} {DATA}/{display_name(dataset)}: {cause}"
                (FAILURES / digest(folder)).write_text(note, errors="replace")
                made = self.pool.call("failed", dataset, cause, Look(plan.look.course, plan.look.paper))
            for key, path in outputs.items():
                write_whole(Path(path), made[key])

    def course_step(self, step: str, outputs: Sequence[str], *arguments: object) -> None:
        with self._stopping_on_errors():
            write_whole(Path(outputs[0]), self.pool.call(step, *arguments))

    def succeed(self) -> None:
        self.pool.close()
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
        if self.stopped:
            raise SystemExit(1)

    def _lock(self) -> None:
        # The system releases this lock when the process ends, however it ends.
        descriptor = os.open(STATE / "lock", os.O_WRONLY | os.O_CREAT, 0o666)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError("another run is working in this course folder: wait for it to end") from None

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        self._stop("stopped: run the same command again to finish")

    def _stop(self, cause: str) -> None:
        """Makes every waiting job fail at once, after which Snakemake cleans up and calls `fail`."""
        said, self.stopped = self.stopped, True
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
