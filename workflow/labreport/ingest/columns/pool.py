"""A table's numeric columns, sorted into those that the settings name, summaries, and the rest."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from labreport.ingest.columns.evidence import spaced_words
from labreport.ingest.headers import LONGEST_NAME, Header, tags_in
from labreport.ingest.layout.labels import matching, names_in, required
from labreport.ingest.layout.table import ROW_ORDER, Column, Table, numbered
from labreport.ingest.vocabulary import IDENTIFIERS, SUMMARIES
from labreport.settings import ReadSettings
from labreport.spacing import counts_up
from labreport.units import LENGTH

TITLE_LINES, TITLE_COLUMNS = 10, 50  # in which an experiment's name is looked for
FULL = 0.5  # the share of the rows that a column fills, if it is more than a note in the margin


class Pool(Struct, frozen=True, kw_only=True, eq=False, dict=True):
    table: Table
    columns: list[Column]  # that are still open
    summaries: list[Column]
    xs: list[Column]  # as the settings name them
    ys: list[Column]
    placed: dict[str, list[Column]]  # by the setting `columns`
    titles: str  # the lines around the table, the sheet's name and the file's path
    settings: ReadSettings

    def of(self, *roles: str) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    @property
    def means(self) -> list[Column]:
        return [c for c in self.summaries if c.header.tags & {"mean", "spread", "error"} == {"mean"}]

    @cached_property
    def said(self) -> frozenset[str]:
        return tags_in(self.titles, self.table.lexicon)

    @cached_property
    def words(self) -> str:
        """Of the titles and the headers, where an experiment's name may stand."""
        headers = dict.fromkeys(
            text
            for column in (*self.table.columns[:TITLE_COLUMNS], *self.table.aside[:TITLE_COLUMNS])
            for text in (column.header.above, column.header.text[:LONGEST_NAME])
        )
        return spaced_words(" # ".join((self.titles, *headers)))

    @cached_property
    def bare_axis(self) -> Column | None:
        """A header row of numbers that does not say what they are."""
        first = self.table.columns[0]
        return first if self.table.across and not first.role else None

    @cached_property
    def trials(self) -> list[Column]:
        """Columns that are named after a run or a subject, and not after a quantity."""
        return [
            column
            for column in self.columns
            if column is not self.bare_axis and self._is_trial(column.header)
        ]

    def _is_trial(self, header: Header) -> bool:
        if header.role:
            return header.role in IDENTIFIERS and bool(header.run or self.table.across)
        return not header.symbol and (header.name.isdigit() or "control" in header.tags)

    @cached_property
    def unknown(self) -> list[Column]:
        """Columns whose names say nothing, and that are too full to be notes in the margin."""
        fullest = max((column.count for column in self.columns), default=0)
        return [
            column
            for column in self.of("")
            if column.count >= FULL * fullest and column is not self.bare_axis
        ]


def pool_of(table: Table, settings: ReadSettings, name: str) -> Pool:
    columns = list(table.columns)
    rows = [row for row in columns[1:] if table.listed_in and row.count and not _summaries([row])]
    xs, ys = (
        rows if table.listed_in == key else required(columns, key, getattr(settings, key)) for key in "xy"
    )
    placed = {key: required(columns, "columns", value) for key, value in settings.columns.items()}
    labels = [] if table.across else names_in(settings.series, settings.condition)
    errors = [name for name in names_in(settings.x_error, settings.y_error) if not name[:1].isdigit()]
    taken = set(xs).union(ys, *placed.values(), *(matching(columns, name) for name in labels + errors))
    numeric = [column for column in columns if column.is_numeric and column not in taken]
    numeric = numeric[_has_row_names(numeric) :]
    summaries = _summaries(numeric)
    return Pool(
        table=table,
        columns=[
            column for column in numeric if column not in summaries and "error" not in column.header.tags
        ],
        summaries=summaries,
        xs=xs,
        ys=ys,
        placed=placed,
        titles=" # ".join((*table.context[:TITLE_LINES], table.sheet, name)),
        settings=settings,
    )


def _has_row_names(columns: list[Column]) -> bool:
    """R calls an unnamed first column X when it reads back a file that it wrote."""
    beside = any(column.role == LENGTH and column.header.symbol != "y" for column in columns[1:])
    return beside and columns[0].header.text == "X" and counts_up(columns[0].values)


def _summaries(columns: list[Column]) -> list[Column]:
    """Averages, deviations and totals, by their names."""
    labelled = [c for c in columns if c.header.tags & SUMMARIES.keys() and not c.header.subject]
    return [
        column
        for column in labelled
        for tags in [column.header.tags & SUMMARIES.keys()]
        if not (tags == {"total"} and column.header.measured)  # "Total time" is the running time
        if not (tags == {"extreme"} and sum("extreme" in other.header.tags for other in labelled) < 2)
    ]


def row_order(column: Column) -> Column:
    """1, 2, 3… beside a column, from its first number on."""
    place = np.cumsum(np.cumsum(np.isfinite(column.values)) > 0)
    return numbered(Header(), np.where(place > 0, place, np.nan), ROW_ORDER, column.places[:, 0])
