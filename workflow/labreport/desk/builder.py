"""Runs the workflow in the background whenever the course has changed. Nothing else writes results/."""

import os
import re
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from labreport.errors import UserError
from labreport.launch import run_command

QUIET = 3.0  # seconds without a change before a run starts
POLL = 0.2
BUSY = "another run is working"
PROGRESS = re.compile(r"steps done \((\d+%)\)")
SAID = re.compile(r"^labreport: (.*)", re.MULTILINE)


class Builder:
    def __init__(self, course: Path) -> None:
        self.course = course
        self.progress = ""
        self.failed = False
        self.remarks: list[str] = []  # what the last run said
        self.idle = threading.Event()
        self._start: float | None = time.monotonic()  # of the next run
        self._outdated = False
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def request(self, delay: float = QUIET) -> None:
        with self._lock:
            self._start = time.monotonic() + delay
            self.idle.clear()

    def restart(self) -> None:
        """For a change that makes the run in hand useless."""
        with self._lock:
            self._outdated = True
            self.request(0)

    def catch_up(self) -> None:
        """Returns once the workflow has seen every change."""
        if self._start is not None:
            self.request(0)
        self.idle.wait()

    @property
    def state(self) -> str:
        if not self.idle.is_set():
            return f"Updating the PDFs… {self.progress}".strip()
        return "The last run failed" if self.failed else "PDFs are up to date"

    def _work(self) -> None:
        while not self._closed.wait(POLL):
            with self._lock:
                if self._start is None:
                    self.idle.set()
                if self._start is None or self._start > time.monotonic():
                    continue
                self._start, self._outdated = None, False
            try:
                self.failed, said = self._run()
            except (OSError, UserError) as error:
                self.failed, said = True, str(error)
            self.progress = ""
            if self.failed and BUSY in said:
                self.request()
            elif not self._outdated:
                self.remarks = SAID.findall(said) or said.strip().splitlines()[-3:] * self.failed
        self.idle.set()

    def _run(self) -> tuple[bool, str]:
        # A file and not a pipe, so that the run can finish if the desk is killed.
        with tempfile.TemporaryFile() as log:
            run = subprocess.Popen(run_command(self.course), stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            while True:
                status = run.poll()
                said = os.pread(log.fileno(), os.fstat(log.fileno()).st_size, 0).decode(errors="replace")
                if status is not None:
                    return status != 0, said
                self.progress = "".join(PROGRESS.findall(said)[-1:])
                if self._closed.wait(POLL) or self._outdated:
                    run.terminate()
                    run.wait()
