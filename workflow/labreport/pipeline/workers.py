"""A pool of warm processes that can lose one to a crash or a hang and carry on.

Importing the libraries takes as long as twenty reports, so one process does it and the workers are forks.
Workers only compute: the caller writes the files, so a worker that is killed leaves nothing half-written.
"""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection
from queue import LifoQueue
from typing import Any

from labreport.pipeline.serving import Failure, serve
from labreport.resources import ONE_THREAD

# WeasyPrint leaks about 25 kB a report in C, so a worker is replaced after this many seconds of work.
WORKING_LIFE = 30


class Crash(Failure):
    pass


class Stopped(Exception):
    """The run is ending, so this step was not done."""


class Loader:
    """The process that workers are forked from. They end when it does, and it ends when we do."""

    def __init__(self) -> None:
        self._scratch = tempfile.mkdtemp(prefix="labreport-")  # a killed worker cannot tidy up after itself
        self._lock = threading.Lock()
        self._start()
        atexit.register(self._close)

    def _start(self) -> None:
        self._requests, theirs = socket.socketpair()
        with theirs:
            # -P keeps the course folder, which may hold anyone's files, off the import path.
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-c",
                    f"from {serve.__module__} import serve; serve({theirs.fileno()})",
                ],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                env=os.environ | ONE_THREAD | {"TMPDIR": self._scratch},
            )

    def fork(self) -> Connection:
        """To a new worker, which first sends its process id."""
        ours, theirs = socket.socketpair()
        with self._lock, theirs:
            if self._process.poll() is not None:
                self._start()
            with suppress(ConnectionError):  # if it has just died, the caller finds no worker
                socket.send_fds(self._requests, [b"!"], [theirs.fileno()])
        return Connection(ours.detach())

    def _close(self) -> None:
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)


@cache
def loader() -> Loader:
    """Call it early: Snakemake takes a second to start, in which another processor can load the libraries."""
    return Loader()


class Worker:
    def __init__(self) -> None:
        self.connection = loader().fork()
        self.pid = 0
        self.worked = 0.0

    def call(self, step: str, arguments: tuple[Any, ...], timeout: float | None) -> Any:
        try:
            self.pid = self.pid or self.connection.recv()
            start = time.monotonic()
            self.connection.send((step, arguments))
            if not self.connection.poll(timeout):
                self.retire()
                raise Failure(f"it was still running after {timeout:g} s")
            answer = self.connection.recv()
        except (EOFError, OSError):
            self.retire()
            raise Crash("its process died") from None
        self.worked += time.monotonic() - start
        if self.worked > WORKING_LIFE:
            self.retire()
        if isinstance(answer, Exception):
            raise answer
        return answer

    def is_gone(self) -> bool:
        """An idle worker says nothing, unless by hanging up."""
        return self.connection.closed or self.connection.poll()

    def kill(self) -> None:
        if pid := self.pid:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def retire(self) -> None:
        self.kill()
        self.pid = 0
        self.connection.close()


class WorkerPool:
    """Starts workers as they are needed, up to `size` and to the processors at hand."""

    def __init__(self, size: int) -> None:
        processors = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._idle: LifoQueue[Worker | None] = LifoQueue()
        for _ in range(max(1, min(size, processors or 1))):
            self._idle.put(None)
        self._started: list[Worker] = []
        self.stopped = False

    def call(self, step: str, *arguments: object, timeout: float | None = None) -> Any:
        """Run a function of `steps` in a worker. A crash gets one more try: the file may not be the cause."""
        try:
            return self._call_once(step, arguments, timeout)
        except Crash:
            return self._call_once(step, arguments, timeout)

    def _call_once(self, step: str, arguments: tuple[Any, ...], timeout: float | None) -> Any:
        worker = self._idle.get()
        try:
            if self.stopped:
                raise Stopped
            if worker is None or worker.is_gone():
                worker = Worker()
                self._started.append(worker)
            return worker.call(step, arguments, timeout)
        except Failure:
            if self.stopped:
                raise Stopped from None
            raise
        finally:
            self._idle.put(worker)

    def stop(self) -> None:
        self.stopped = True
        for worker in self._started:
            worker.kill()

    def close(self) -> None:
        self.stop()
        for worker in self._started:
            worker.retire()
