"""What the ingest step makes: one file's numbers, and where each came from."""

import numpy as np
from msgspec import Struct, field

from labreport.experiments import GENERIC, packaged
from labreport.experiments.schema import Experiment
from labreport.experiments.working import Constant
from labreport.models.calculation import Calculation
from labreport.result import Finding
from labreport.rounding import count


class Axis(Struct, frozen=True, kw_only=True):
    label: str  # "Time" in a known experiment, otherwise the header without its unit
    symbol: str
    unit: str = ""  # in its standard spelling, or as written if unknown
    assumed: bool = False  # the file named no unit
    told: bool = False  # only a setting did
    numbered: bool = False  # it numbers its stations, which takes none
    calculation: Calculation | None = None  # from the file's columns, unless it is one of them as it stands
    source: str = ""  # then, the column whose cells stand for it


class Readings(Struct, frozen=True, eq=False):
    """The numbers of one of the experiment's columns, for one series."""

    values: np.ndarray
    cells: np.ndarray
    errors: np.ndarray | None = None

    def take(self, which: np.ndarray) -> "Readings":
        return Readings(
            self.values[which], self.cells[which], None if self.errors is None else self.errors[which]
        )


class Series(Struct, frozen=True, kw_only=True, eq=False):
    """One roll, run or subject: finite numbers in the file's order and in the dataset's units."""

    name: str
    x: np.ndarray
    y: np.ndarray
    # One (row, column) per point, counted from 1 as a spreadsheet does. Column 0 means the value has no cell.
    x_cells: np.ndarray
    y_cells: np.ndarray
    x_error: np.ndarray | None = None
    y_error: np.ndarray | None = None
    readings: dict[str, Readings] = {}  # what x and y were worked out from, if they were
    # In proportion to each point's scatter, where a formula has made that uneven.
    x_spread: np.ndarray | None = None
    y_spread: np.ndarray | None = None
    summed: bool = False  # x was added up from lap times, so its errors may add up too
    sheet: str = ""  # named only when the file has several
    condition: str = ""
    subject: str = ""  # the same text under two conditions means the same subject


class LeftOut(Struct, frozen=True):
    where: str  # "Row 12", "Cell B7", "Rows 9–14"
    reason: str


class Dataset(Struct, frozen=True, kw_only=True, eq=False):
    """One file as it was read. An unreadable one has no series, and a finding that says why."""

    name: str
    sha256: str = ""
    declaration: Experiment = field(default_factory=lambda: packaged()[GENERIC])
    x: Axis = Axis(label="x", symbol="x")
    y: Axis = Axis(label="y", symbol="y")
    series: tuple[Series, ...] = ()
    columns: dict[str, Axis] = {}  # of the series' `readings`, in the file's units
    constants: dict[str, Constant] = {}
    steps: dict[str, str] = {}  # the formula of each column that the file lacks
    notes: tuple[str, ...] = ()  # the sentences of "How this file was read"
    left_out: tuple[LeftOut, ...] = ()
    findings: tuple[Finding, ...] = ()
    answer: str | None = None  # from a line such as "velocity = 1.52 ± 0.03 m/s": the text after "="
    answer_label: str = ""  # and that before it

    @property
    def experiment(self) -> str:
        return self.declaration.name

    @property
    def readings_apart(self) -> dict[str, Axis]:
        """The columns that are not x or y as they stand."""
        shown = [(axis.label, axis.unit) for axis in (self.x, self.y)]
        return {name: axis for name, axis in self.columns.items() if (axis.label, axis.unit) not in shown}

    def own(self, series: Series, key: str) -> tuple[Axis, np.ndarray]:
        """What the student wrote in the cells that stand for "x" or "y"."""
        axis: Axis = getattr(self, key)
        return (
            (self.columns[axis.source], series.readings[axis.source].values)
            if axis.source
            else (axis, getattr(series, key))
        )

    def series_counted(self) -> str:
        """As "3 rolls". They are not called subjects if one subject has several."""
        subjects = [series.subject for series in self.series if series.subject]
        noun = "series" if len(set(subjects)) < len(subjects) else self.declaration.series
        return count(len(self.series), noun)


def column_letters(column: int) -> str:
    letters = ""
    while column:
        column, last = divmod(column - 1, 26)
        letters = chr(ord("A") + last) + letters
    return letters


def cell_name(row: int, column: int) -> str:
    """ "B7", or "row 7" for a value that has no cell."""
    return f"{column_letters(int(column))}{row}" if column else f"row {row}"
