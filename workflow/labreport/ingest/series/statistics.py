"""Averages, deviations and totals, which are not trials. They are known by label and by arithmetic."""

import re

import numpy as np

from labreport.ingest.cell import NUMBER, TEXT
from labreport.ingest.headers import LONGEST_INITIALS, parse_header
from labreport.ingest.layout.table import Column
from labreport.ingest.vocabulary import ANSWER, SUMMARIES
from labreport.spacing import EXACT, is_even
from labreport.wording import folded, quoted

MOST_SUMMARIES = 8  # how many rows or columns at the end of a table are tried
MOST_DECIMALS, NOISE = 6, 1e-9  # of a written number, and of floating point
ROUNDED = 0.51  # of the last digit
TELLING = 3  # trials that differ by so many roundings, in so many rows, can show an average
FEWEST_SUMMED, MOST_SUMMED = 3, 2000  # rows above an unlabelled average
MOST_UNLABELLED, MOST_STRAY = 3, 5  # rows of statistics, and of other numbers, under a table
CARRIES_ON = 0.3  # how far a step may differ from the one before it
SAMPLED = 50  # labels from each end of a column


def _last_place(values: np.ndarray) -> float:
    """The step of the last digit to which numbers are written."""
    for decimals in range(MOST_DECIMALS + 1):
        if np.abs(values - values.round(decimals)).max() < NOISE:
            return 10.0**-decimals
    return 10.0**-MOST_DECIMALS


def statistic_of(values: np.ndarray, others: np.ndarray) -> str | None:
    """What each value is of the column of `others` under it, to the digits it is written with."""
    rows = np.isfinite(values) & (np.isfinite(others).sum(axis=0) > 1)
    if rows.sum() < max(2, np.isfinite(values).sum() - 1):
        return None
    values, others = values[rows], others[:, rows]
    count = np.isfinite(others).sum(axis=0)
    total = np.nansum(others, axis=0)
    squares = np.nansum((others - total / count) ** 2, axis=0)
    high, low = np.nanmax(others, axis=0), np.nanmin(others, axis=0)
    tolerance = ROUNDED * _last_place(values) + NOISE * np.abs(values)
    statistics = (
        ("average", total / count),
        ("total", total),
        ("standard deviation", np.sqrt(squares / (count - 1))),
        ("standard deviation", np.sqrt(squares / count)),
        ("standard error", np.sqrt(squares / (count - 1) / count)),
        ("variance", squares / (count - 1)),
        ("range", high - low),
        ("half range", (high - low) / 2),
        ("maximum", high),
        ("minimum", low),
    )
    for name, expected in statistics:
        # Where the others agree to the last digit, an honest trial equals their average too.
        telling = name != "average" or np.sum(high - low > TELLING * tolerance) >= min(len(values), TELLING)
        if name in ("maximum", "minimum"):  # unless it is one trial's copy
            telling = not (others == values).all(axis=1).any()
        if telling and (np.abs(values - expected) <= tolerance).all():
            return name
    return None


def restated_trials(columns: list[Column]) -> dict[Column, str]:
    """The last of several trials that are only a statistic of those before them."""
    found: dict[Column, str] = {}
    for at in range(max(2, len(columns) - MOST_SUMMARIES), len(columns)):
        column, before = columns[at], [other for other in columns[:at] if other not in found]
        stems = [re.sub(r"\d+|\b[a-z]$", "#", folded(c.header.text)) for c in (column, before[-1])]
        if stems[0] and stems[0] == stems[1]:  # "Trial 3" after "Trial 2" is a trial, whatever it holds
            continue
        if name := statistic_of(column.values, np.array([other.values for other in before])):
            found[column] = name
    return found


def summary_rows(columns: list[Column], pairs: list[tuple[Column, Column]]) -> dict[int, str]:
    """The rows of a table that are not points, each with the reason for saying so."""
    used = list(dict.fromkeys(column for pair in pairs for column in pair))
    # Where each run has its own two columns, a label in one says nothing of the others.
    apart = min(len({pair[side] for pair in pairs}) for side in (0, 1)) > 1
    found = _labelled_rows(columns, used, apart)
    rows = np.flatnonzero(np.any([column.kinds >= NUMBER for column in used], axis=0))
    rows = rows[~np.isin(rows, list(found))] if found else rows
    if FEWEST_SUMMED < len(rows) < MOST_SUMMED:
        values = np.array([column.values[rows] for column in used]).T
        reasons = _worked_out(values) or _stray(values, used[0].places[rows, 0])
        found |= dict(zip(rows[len(rows) - len(reasons) :].tolist(), reasons, strict=True))
    return found


def _labelled_rows(columns: list[Column], used: list[Column], apart: bool) -> dict[int, str]:
    """A label stands at the left or in a column of numbers. Words in the margin are remarks."""
    first = min((at for at, column in enumerate(columns) if column in used), default=0)
    found: dict[int, str] = {}
    for at, column in enumerate(columns):
        if not (at <= first or column.is_numeric or column.role in ("run", "subject")) or (
            apart and column in used
        ):
            continue
        labelled = _labelled(column)
        if labelled and at > first and column in used:
            # In the midst of the table, beside a number, it is a remark on one missing value.
            numbered = set(np.flatnonzero(columns[first].kinds >= NUMBER).tolist())
            last = max(numbered - labelled.keys(), default=-1)
            labelled = {row: why for row, why in labelled.items() if row > last or row not in numbered}
        found |= labelled
    return found


def _labelled(column: Column) -> dict[int, str]:
    """In a column of names, "Max" and the initials "SD" are people, unless such labels come in company."""
    rows = np.flatnonzero(column.kinds == TEXT).tolist()
    if not rows:
        return {}
    texts = column.cells[rows].tolist()
    distinct = list(dict.fromkeys(texts))
    heads = {text: parse_header(text) for text in distinct[:SAMPLED] + distinct[SAMPLED:][-SAMPLED:]}
    in_company = any("mean" in head.tags for head in heads.values())
    labels = set()
    for text, head in heads.items():
        tags = head.tags & SUMMARIES.keys()
        among_numbers = column.is_numeric and (tags or ANSWER.fullmatch(folded(head.name)))
        if among_numbers or (tags and head.plain and (tags != {"extreme"} or in_company)):
            labels.add(text)
    initials = all(len(text.strip()) <= LONGEST_INITIALS for text in labels)
    if not column.is_numeric and (initials or len(distinct) == 1 < len(rows)):
        return {}
    return {
        row: f"{quoted(text)} sums up the other rows"
        for row, text in zip(rows, texts, strict=True)
        if text in labels
    }


def _worked_out(values: np.ndarray) -> list[str]:
    """A reason for each of the last rows, if they are an average or a total and further statistics."""
    for start in range(max(FEWEST_SUMMED, len(values) - MOST_UNLABELLED), len(values)):
        step, usual = values[start] - values[start - 1], values[start - 1] - values[start - 2]
        if (
            np.abs(step - usual) < CARRIES_ON * np.abs(usual)
        ).any():  # it carries on the run of the rows above
            continue
        if any(
            is_even(np.sort(column)) and not is_even(np.sort(column[:-1])) for column in values[: start + 1].T
        ):
            continue  # it fills the one gap in them
        names = [statistic_of(row, values[:start]) for row in values[start:]]
        if all(names) and (names[0] == "average" or (names[0] == "total" and start > FEWEST_SUMMED)):
            return [f"it is the {name} of the rows above" for name in names]
    return []


def _stray(values: np.ndarray, rows: np.ndarray) -> list[str]:
    """The same for a few numbers under a gap, such as a fit's, that are at none of the preset values."""
    gaps = (rows[1:] - rows[:-1] > 1).nonzero()[0] + 1
    if not gaps.size or not len(rows) - MOST_STRAY <= gaps[-1] > max(FEWEST_SUMMED, len(rows) / 2):
        return []
    for above, below in zip(values[: gaps[-1]].T, values[gaps[-1] :].T, strict=True):
        if above[1] > above[0] and is_even(above):
            places = (below - above[0]) / (above[1] - above[0])
            if (np.abs(places - places.round()) > EXACT).all() and below[0] < above[-1]:
                return ["it stands apart under the table, at none of its preset values"] * len(below)
    return []
