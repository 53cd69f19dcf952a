"""The Python interface."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import to_builtins
from msgspec.structs import asdict, replace

from labreport import ingest, interpret
from labreport.analysis import Analysis
from labreport.config import Config, load_config
from labreport.course import DATA, display_name
from labreport.errors import UserError
from labreport.settings import parse_settings
from labreport.tidy import series_columns, tidy_columns
from labreport.validation import converted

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

    @property
    def points(self) -> DataFrame:
        """A row for each point: the columns of data.csv, then `used`, `fitted` and `residual`."""
        fit = {
            name: [value for trace in self.traces for value in getattr(trace, name).tolist()]
            for name in ("used", "fitted", "residual")
        }
        return _frame([*tidy_columns(self.data), *fit.items()])

    @property
    def series_table(self) -> DataFrame:
        """A row for each series: the columns of series.csv."""
        return _frame(series_columns(self))


def _frame(columns: list[tuple[str, list[Any]]]) -> DataFrame:
    import pandas as pd

    names, values = zip(*columns, strict=True)
    return pd.DataFrame(dict(enumerate(values))).set_axis(names, axis="columns")


def analyze(
    source: str | os.PathLike[str] | DataFrame,
    *,
    course: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Report:
    """Read and fit one file or table. The keywords are a dataset's settings, and `experiments`.

    `course` is a folder whose declared experiments are to be known. Data that cannot be read give a result
    with the status "unreadable". A bad setting or a missing file raises ValueError.
    """
    keys = to_builtins(settings, enc_hook=_as_list)
    config = load_config(Path(course)) if course else Config()
    if "experiments" in keys:
        config = converted({"experiments": keys.pop("experiments")}, Config)
    checked = parse_settings(keys, config.declared)
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if not path.is_file():
            raise UserError(f"there is no file {source}")
        dataset = replace(ingest.read(path, checked, _under_data(path)), name=display_name(path.name))
    elif hasattr(source, "columns"):
        dataset = ingest.read(source, checked, "table")
    else:
        raise UserError(f"analyze takes a path or a pandas DataFrame, not a {type(source).__name__}")
    return Report(**asdict(interpret.analyze(dataset, checked)))


def _as_list(value: Any) -> Any:
    """Arrays and numpy numbers are natural in a notebook."""
    if not hasattr(value, "tolist"):
        raise UserError(f"a setting is text, a number, a list or a dict, not a {type(value).__name__}")
    return value.tolist()


def _under_data(path: Path) -> str:
    """In a course, the names of a file's folders help to tell its experiment, as they do in the workflow."""
    _, found, under = Path(os.path.abspath(path)).as_posix().rpartition(f"/{DATA}/")
    return display_name(under if found else path.name)
