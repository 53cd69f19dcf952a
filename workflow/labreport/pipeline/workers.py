"""A pool of warm processes that can lose one to a crash or a hang and carry on.

Importing the libraries takes longer than ten reports, so each worker does it once. Workers only
compute: the caller writes the files, so a worker that is killed leaves nothing half-written.
"""

import atexit
import errno
import gc
import locale
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from multiprocessing.connection import Connection
from queue import LifoQueue
from typing import Any

from labreport.errors import DatasetError, UserError
from labreport.resources import ONE_THREAD

# WeasyPrint leaks about 25 kB a report in C, so a worker is replaced after this many seconds of work.
WORKING_LIFE = 30
SLOW_TO_LOAD = ("labreport.ingest", "pint", "labreport.interpret", "scipy.stats", "labreport.figures")
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Failure(Exception):
    """A step raised, crashed or hung."""


class Crash(Failure):
    pass


class Stopped(Exception):
    """The run is ending, so this step was not done."""


class Worker:
    def __init__(self) -> None:
        self.scratch = tempfile.mkdtemp(prefix="labreport-")  # a killed worker cannot tidy up after itself
        environment = os.environ | ONE_THREAD | {"TMPDIR": self.scratch}
        ours, theirs = socket.socketpair()
        with theirs:
            # -P keeps the course folder, which may hold anyone's files, off the import path.
            start = f"from {__name__} import serve; serve({theirs.fileno()}, {os.getpid()})"
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", start],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                env=environment,
            )
        self.connection = Connection(ours.detach())
        self.worked = 0.0

    def call(self, step: str, arguments: tuple[Any, ...], timeout: float | None) -> Any:
        start = time.monotonic()
        try:
            self.connection.send((step, arguments))
            if not self.connection.poll(timeout):
                self.kill()
                raise Failure(f"it was still running after {timeout:g} s")
            answer = self.connection.recv()
        except (EOFError, OSError):
            self.kill()
            raise Crash("its process died") from None
        self.worked += time.monotonic() - start
        if self.worked > WORKING_LIFE:
            self.kill()
        if isinstance(answer, Exception):
            raise answer
        return answer

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()
        shutil.rmtree(self.scratch, ignore_errors=True)


_early: list[Worker] = []


@cache
def start_early() -> None:
    """Snakemake takes a second to start, on one processor. Another can load the libraries meanwhile."""
    if _processors() > 1:
        _early.append(Worker())
        atexit.register(_early[0].kill)


def _another() -> Worker:
    try:
        return _early.pop()
    except IndexError:
        return Worker()


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class WorkerPool:
    """Starts workers as they are needed, up to `size` and to the processors at hand."""

    def __init__(self, size: int) -> None:
        self._idle: LifoQueue[Worker | None] = LifoQueue()
        for _ in range(max(1, min(size, _processors()))):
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
            if worker is None or worker.process.poll() is not None:
                worker = _another()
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
            worker.process.kill()

    def close(self) -> None:
        self.stop()
        for worker in self._started:
            worker.kill()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def serve(descriptor: int, parent: int) -> None:
    """The life of a worker's process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    locale.setlocale(locale.LC_CTYPE, "C")  # Pango would choose fallback fonts by the user's language
    threading.Thread(target=_exit_with, args=[parent], daemon=True).start()
    gc.disable()
    from labreport.pipeline import steps

    connection, modules = Connection(descriptor), 0
    with suppress(EOFError, ConnectionError):
        _load_until_asked(connection)
        while True:
            step, arguments = connection.recv()
            connection.send(_answer(getattr(steps, step), arguments))
            # Collect once per step, and never again look through what the imports left behind.
            gc.collect()
            if modules != len(sys.modules):
                modules = len(sys.modules)
                gc.freeze()


def _load_until_asked(connection: Connection) -> None:
    for name in SLOW_TO_LOAD:
        if not connection.poll():
            import_module(name)
    if not connection.poll():
        with suppress(UserError):  # the step that needs Pango will say that it is missing
            import_module("labreport.report.pdf").load_weasyprint()


def _answer(step: Callable[..., object], arguments: tuple[Any, ...]) -> object:
    """What the step returns, or the exception for the caller to raise."""
    try:
        return step(*arguments)
    except DatasetError as error:
        return Failure(str(error))
    except Exception as error:
        if isinstance(error, UserError) or (isinstance(error, OSError) and error.errno in DISK_FULL):
            return error
        traceback.print_exc()
        return Failure(f"it met a bug ({type(error).__name__})")
