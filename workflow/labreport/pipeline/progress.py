"""One progress line in place of Snakemake's preamble and its block for every job."""

import logging
import sys

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

# The lines of the preamble that carry no event to know them by.
PREAMBLE = ("Assuming unrestricted shared filesystem", "Building DAG of jobs", "Using shell")


class ProgressLine(logging.Filter):
    """A filter and not a logger plugin, which would take every job's records through a queue and a file.

    Until a run starts it hides only the preamble, so that dry runs and other commands are heard. Then it lets
    warnings and errors through, until the run has been stopped for a cause that we name.
    """

    def __init__(self) -> None:
        super().__init__()
        self.started = self.stopped = False
        self._has_resources = False  # which a dry run never has
        self._shown = -1

    def attach(self) -> None:
        if not logger.isEnabledFor(logging.DEBUG):
            logger.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        if self.stopped:
            return False
        fields = vars(record)
        event = fields.get("event")
        if self.started and event == LogEvent.PROGRESS:
            self._show(fields["done"], fields["total"])
        return record.levelno >= logging.WARNING or not (self.started or self._is_preamble(event, record.msg))

    def _is_preamble(self, event: LogEvent | None, message: object) -> bool:
        self._has_resources |= event == LogEvent.RESOURCES_INFO
        if event in (LogEvent.RESOURCES_INFO, LogEvent.RUN_INFO):
            return self._has_resources
        return str(message).startswith(PREAMBLE)

    def _show(self, done: int, total: int) -> None:
        terminal = sys.stderr.isatty()
        step = done * (100 if terminal else 5) // total
        if step > self._shown:
            self._shown = step
            end = "\r" if terminal and done < total else "\n"
            print(f"{done:,} of {total:,} steps done ({done / total:.0%})", end=end, file=sys.stderr)
