"""The far side of `workers.py`: one process that loads the libraries, and the workers that are its copies."""

import errno
import gc
import locale
import os
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from labreport.errors import DatasetError, UserError

SLOW_TO_LOAD = ("labreport.ingest", "labreport.interpret", "labreport.report.page", "scipy.stats")
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Failure(Exception):
    """A step raised, crashed or hung."""


def serve(descriptor: int) -> None:
    """Makes a worker for each connection that it is sent. It reaps none, so their ids are never reused."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the workflow's to handle
    locale.setlocale(locale.LC_CTYPE, "C")  # Pango would choose fallback fonts by the user's language
    gc.disable()
    if sys.platform != "darwin":  # whose own libraries, once loaded, can crash a forked process
        _load()
    requests, parent = socket.socket(fileno=descriptor), os.getpid()
    with suppress(ConnectionError):
        while connections := socket.recv_fds(requests, 1, 1)[1]:
            connection = Connection(connections[0])
            if not os.fork():
                requests.close()
                _work(connection, parent)
                break
            connection.close()
    os._exit(0)


def _load() -> None:
    for name in SLOW_TO_LOAD:
        import_module(name)
    import_module("labreport.units").dimension("m")  # which reads pint's definitions
    import_module("labreport.experiments").packaged()
    import_module("labreport.templating").compile_packaged("report.html")
    with suppress(UserError):  # the step that needs Pango will say that it is missing
        import_module("labreport.report.pdf").load_weasyprint()
    gc.freeze()


def _work(connection: Connection, parent: int) -> None:
    threading.Thread(target=_exit_with, args=[parent], daemon=True).start()
    modules = 0
    with suppress(EOFError):
        connection.send(os.getpid())
        from labreport.pipeline import steps

        while True:
            step, arguments = connection.recv()
            connection.send(_answer(getattr(steps, step), arguments))
            # Collect once per step, and never again look through what the imports left behind.
            gc.collect()
            if modules != len(sys.modules):
                modules = len(sys.modules)
                gc.freeze()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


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
