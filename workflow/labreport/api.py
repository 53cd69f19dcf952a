"""The Python interface."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import to_builtins
from msgspec.structs import asdict

from labreport import ingest, interpret
from labreport.analysis import Analysis
from labreport.course import display_name
from labreport.errors import UserError
from labreport.settings import parse_settings

if TYPE_CHECKING:
    from pandas import DataFrame


class Report(Analysis, frozen=True, kw_only=True, eq=False):
    """The fields of result.json as attributes. It shows itself as a report in a notebook."""

    def __repr__(self) -> str:
        from labreport.report.text import as_plain_text

        return as_plain_text(self)

    def _repr_html_(self) -> str:
        from labreport.report.page import notebook_html

        return notebook_html(self)


def analyze(source: str | os.PathLike[str] | DataFrame, **settings: object) -> Report:
    """Read and fit one file or table. The keywords are the dataset keys of config.yaml.

    Data that cannot be read give a result with the status "unreadable". A bad setting or a missing
    file raises ValueError.
    """
    # Arrays and numpy numbers are natural in a notebook.
    checked = parse_settings(to_builtins(settings, enc_hook=lambda value: value.tolist()))
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if not path.is_file():
            raise UserError(f"there is no file {source}")
        dataset = ingest.read(path, checked, display_name(path.name))
    elif hasattr(source, "columns"):
        dataset = ingest.read(source, checked, "table")
    else:
        raise UserError(f"analyze takes a path or a pandas DataFrame, not a {type(source).__name__}")
    return Report(**asdict(interpret.analyze(dataset, checked)))
