"""x and y of an experiment that says nothing of its two columns: by their letters, or else their order."""

import re

from labreport.ingest.columns.narrowing import one_name
from labreport.ingest.columns.pool import FULL, Pool, row_order
from labreport.ingest.headers import Header
from labreport.ingest.layout.families import are_axes
from labreport.ingest.layout.table import Column
from labreport.ingest.vocabulary import IDENTIFIERS
from labreport.spacing import counts_up, on_a_grid
from labreport.units import TIME


def by_order(pool: Pool) -> tuple[list[Column], list[Column]] | None:
    columns = _candidates(pool)
    lacking = _lack_their_x(pool, columns)
    if _counts_rows(pool, columns, lacking):
        return [row_order((pool.ys or columns)[0])], pool.ys or columns
    lettered = _lettered(columns, "y")
    named = pool.xs or (_lettered(columns, "x") if lettered or pool.ys else [])
    xs = named or _first(pool, [column for column in columns if column not in lettered] or columns, lacking)
    if xs is None:
        return None
    ys = pool.ys or _measured([column for column in columns if column not in xs], lettered)
    return (xs, ys) if xs and ys and (pool.xs or xs[0].role not in IDENTIFIERS) else _only_two(pool)


def _counts_rows(pool: Pool, columns: list[Column], lacking: bool) -> bool:
    """Whether the settings give the x of each row, and no column does."""
    given = pool.settings.x_values or (pool.ys and pool.settings.gives_an_axis)
    if pool.xs or not given or pool.table.listed_in:
        return False
    return not any(c.header.axial for c in columns) if pool.ys else lacking or len(columns) == 1


def _measured(rest: list[Column], lettered: list[Column]) -> list[Column]:
    return [column for column in lettered if column in rest] or (rest if _alike(rest) else [])


def _lack_their_x(pool: Pool, columns: list[Column]) -> bool:
    """Whether there are several of a kind and nothing else."""
    if len(columns) < 2 or pool.table.across or not _alike(columns):
        return False
    known = any(c.header.measured or c.role in IDENTIFIERS or "control" in c.header.tags for c in columns)
    return known or (len(columns) > 2 and not columns[0].header.unit)


def _first(pool: Pool, columns: list[Column], lacking: bool) -> list[Column] | None:
    """Time is x, unless it comes second and was measured."""
    times = [column for column in columns if column.role == TIME and "period" not in column.header.tags]
    if (len(columns) > 1 and not times) if pool.ys else lacking:
        return None
    measured = len(columns) == 2 and times == columns[1:] and not on_a_grid(times[0].values)
    return columns[:1] if pool.table.across or measured or not times else one_name(times)


def _only_two(pool: Pool) -> tuple[list[Column], list[Column]] | None:
    numeric = [column for column in pool.table.columns if column.is_numeric]
    pair = len(numeric) == 2 and not (pool.xs or pool.ys) and not any(c.header.measured for c in numeric)
    return (numeric[:1], numeric[1:]) if pair and numeric[0].role != "subject" else None


def _candidates(pool: Pool) -> list[Column]:
    """The columns that are not labels, counters or notes in the margin, as far as that leaves enough."""
    fullest = max((column.count for column in (*pool.columns, *pool.xs, *pool.ys)), default=0)
    columns = [column for column in pool.columns if column.count >= FULL * fullest or column.header.run]
    needed = 2 - bool(pool.xs) - bool(pool.ys)
    if not pool.table.across:
        columns = [column for column in columns if column.role not in IDENTIFIERS or column.header.run]
        main = _without_counters(columns)
        columns = main if len(main) >= needed else columns
    if len(columns) >= needed:
        return columns
    # Then "Count" or "Range" is the measurement itself.
    return [
        c
        for c in pool.table.columns
        if c in columns or (c in pool.summaries and "spread" not in c.header.tags)
    ]


def _without_counters(columns: list[Column]) -> list[Column]:
    headed = any(column.header.text for column in columns)
    if not (headed or any(column.role for column in columns)):  # one that never changes is an uncertainty
        return [column for column in columns if column.varies]
    return [
        column
        for column in columns
        if column.role not in ("index", "date", "sample") and "delta" not in column.header.tags
        if column.header.text or not (headed and counts_up(column.values))
    ]


def _lettered(columns: list[Column], symbol: str) -> list[Column]:
    """Columns such as y, y1, or y_ctrl and y_treat."""
    found = [column for column in columns if column.header.symbol == symbol]
    return found if any(column.header.plain or column.header.condition for column in found) else []


def _alike(columns: list[Column]) -> bool:
    """Whether columns are runs of one quantity."""
    headers = [column.header for column in columns]
    stems = {re.sub(r"[\d\W_]+", "", header.name.lower()) for header in headers}
    if are_axes(columns):
        return False
    one_kind = any(header.text for header in headers) or (
        len({h.role for h in headers}) == 1 and headers[0].role
    )
    if len(columns) == 1 or (len(stems) == 1 and one_kind):
        return True
    return _are_runs(headers)


def _are_runs(headers: list[Header]) -> bool:
    """Whether different names are those of subjects or conditions."""
    if any("control" in header.tags for header in headers):
        return all(header.run and header.role != TIME for header in headers)
    if all(header.role in IDENTIFIERS or header.condition for header in headers):
        return True
    unnamed = all(header.unit and (not header.role or header.tags & IDENTIFIERS.keys()) for header in headers)
    return unnamed and len({header.unit for header in headers}) == 1
