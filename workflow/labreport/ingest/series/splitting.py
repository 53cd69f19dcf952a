"""The series of a long table: by its columns of labels, or else by where its rows start again."""

import re

import numpy as np
from msgspec import Struct

from labreport.ingest.cell import EMPTY, MISSING
from labreport.ingest.headers import parse_header
from labreport.ingest.layout.labels import labels_of, required, subject_columns
from labreport.ingest.layout.table import Column
from labreport.ingest.refusal import check_series
from labreport.ingest.vocabulary import IDENTIFIERS
from labreport.settings import ReadSettings

MOST_CONDITIONS = 12
Labels = dict[Column, list[str]]
# The share of a label's groups that have two points or more: if its name says what it is, and if not.
WHOLE_IF_NAMED, WHOLE_IF_NOT = 0.5, 0.8
REPEATED = 0.5  # the share of the preset values that several series have
SHORTEST_STRETCH = 3  # rows for each value of a number that labels series, and for each new start
UNLABELLED = 0.1  # the share of rows that a column of labels may leave empty
SHARED = 0.7  # the share of a series' preset values that the longest series has too


class Rows(Struct, frozen=True, kw_only=True, eq=False):
    """Those of one series."""

    indices: np.ndarray
    name: str = ""
    condition: str = ""
    subject: str = ""


def split_rows(
    columns: list[Column], x: np.ndarray, y: np.ndarray, settings: ReadSettings
) -> tuple[list[Rows], list[Column]]:
    """The series in order of appearance, and the columns that name them."""
    named = required(columns, "series", settings.series)
    conditions = required(columns, "condition", settings.condition)
    spare = [column for column in columns if column not in (*named, *conditions) and column.kinds.any()]
    valid = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if settings.condition is None:
        conditions = [
            column for column in spare + named if column.role == "condition" and not _is_measure(column)
        ]
    labels = {column: labels_of(column, fill=True) for column in (*conditions, *named)}
    if settings.series is None and valid.size:
        labels |= _separating(spare, labels, x[valid], y[valid], valid)
    if settings.condition is None and not conditions:
        found = _condition_among(spare, labels)
        labels, conditions = labels | found, list(found)
    labels = {column: labels[column] for column in columns if column in labels}
    return _grouped(labels, conditions, named, valid) if labels else [Rows(indices=np.arange(len(x)))], list(
        labels
    )


def _separating(
    spare: list[Column], known: Labels, x: np.ndarray, y: np.ndarray, valid: np.ndarray
) -> Labels:
    """The further columns that tell series apart."""
    # An assay's replicates are one subject's points, not further subjects.
    subjects = any(column.role == "subject" for column in spare)
    candidates = [
        column
        for column in sorted(spare, key=lambda column: column.role not in IDENTIFIERS)
        if column not in known and not (subjects and re.match("(?i)rep|dup", column.header.name))
        if _may_identify(column, valid)
    ]
    if not candidates:
        return {}
    preset = min((np.unique(values, return_inverse=True)[1] for values in (x, y)), key=np.max)
    so_far, found = np.zeros(len(valid), np.int64), {}
    for texts in known.values():
        so_far = _combined(so_far, _codes(texts)[valid])
    for column in candidates:
        texts = labels_of(column, fill=True)
        codes = _codes(texts)[valid]
        if _separates(column, codes, so_far, preset, x):
            found[column], so_far = texts, _combined(so_far, codes)
    return found


def _condition_among(spare: list[Column], labels: Labels) -> Labels:
    """The first column that holds conditions though its name does not say so."""
    subjects = any(column.role == "subject" for column in labels)
    for column in spare:
        if column in labels or (
            subjects and (column.role == "group" or not (column.role or column.is_numeric))
        ):
            texts = labels.get(column) or labels_of(column, fill=True)
            if _is_condition(column, texts, subjects):
                return {column: texts}
    return {}


def _grouped(labels: Labels, conditions: list[Column], named: list[Column], valid: np.ndarray) -> list[Rows]:
    codes = _codes(["\n".join(parts) for parts in zip(*labels.values(), strict=True)])
    check_series(len(np.unique(codes[valid])))
    order = np.argsort(codes, kind="stable")
    naming = [column for column in labels if column not in conditions]
    parts = (naming or list(labels), conditions, subject_columns(naming, named))
    groups = []
    for rows in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
        name, condition, subject = ("/".join(labels[column][rows[0]] for column in part) for part in parts)
        groups.append(Rows(indices=rows, name=name, condition=condition, subject=subject))
    return groups


def _codes(labels: list[str]) -> np.ndarray:
    order = {label: code for code, label in enumerate(dict.fromkeys(labels))}
    return np.fromiter(map(order.__getitem__, labels), np.int64, len(labels))


def _combined(one: np.ndarray, two: np.ndarray) -> np.ndarray:
    return np.unique(one * (two.max() + 1) + two, return_inverse=True)[1]


def _separates(
    column: Column, codes: np.ndarray, so_far: np.ndarray, preset: np.ndarray, x: np.ndarray
) -> bool:
    """Whether a column tells series apart, unlike a row counter, a remark or who held the stopwatch."""
    groups = _combined(so_far, codes)
    points, first = np.unique(groups * (preset.max() + 1) + preset, return_index=True)
    sizes = np.bincount(groups[first])
    if column.role in ("run", "subject", "condition"):
        return bool(np.mean(sizes >= 2) >= WHOLE_IF_NAMED)
    if np.mean(sizes >= 2) < WHOLE_IF_NOT or groups.max() == so_far.max():
        return False
    repeated = len(groups) - (_combined(so_far, preset).max() + 1)
    if repeated and len(groups) - len(points) < repeated:
        return bool(column.role == "group" or np.mean(np.bincount(preset[first]) > 1) >= REPEATED)
    # A sensor's times differ from run to run, but start again with each.
    changes = np.flatnonzero(np.diff(groups))
    return len(changes) == groups.max() and bool((x[changes + 1] < x[changes]).all()) and sizes.min() > 2


def _is_measure(column: Column) -> bool:
    return bool(column.header.run) and column.is_numeric


def _may_identify(column: Column, valid: np.ndarray) -> bool:
    if column.role in IDENTIFIERS:
        return not _is_measure(column)
    if column.role in ("note", "unit", "index", "station") or column.header.tags & {
        "error",
        "spread",
        "delta",
    }:
        return False
    if column.is_numeric:  # a ramp's angle or a ball's mass: few values, each held for a stretch of rows
        values = column.values[valid]
        return bool(column.header.text and np.count_nonzero(np.diff(values)) < len(values) / SHORTEST_STRETCH)
    return bool(np.isin(column.kinds[valid], (EMPTY, MISSING)).mean() < UNLABELLED) or _heads_runs(
        column, valid
    )


def _heads_runs(column: Column, valid: np.ndarray) -> bool:
    """Whether a label stands at even intervals, as in merged cells at the left of a table."""
    steps = np.diff(np.flatnonzero(column.kinds[valid]), append=len(valid))
    return bool(column.kinds[valid[0]] and len(steps) > 1 and steps.min() > 2 and np.ptp(steps) <= 2)


def _is_condition(column: Column, labels: list[str], subjects: bool) -> bool:
    """A "Group" may be a lab group. It is a condition if it holds subjects, or if one is a control."""
    values = dict.fromkeys(labels)
    if column.role in ("run", "subject") or not 1 < len(values) <= MOST_CONDITIONS:
        return False
    controls = any("control" in parse_header(value).tags for value in values)
    return controls or (column.role == "group" and subjects)


def restarts(x: np.ndarray, y: np.ndarray) -> list[Rows]:
    """Rolls or subjects written one under the other with nothing to name them."""
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    back = x[rows[1:]] < x[rows[:-1]]
    if not back.any():
        return []
    for preset in (y[rows], x[rows]):
        starts = np.flatnonzero(np.diff(preset) < 0) + 1
        if not 0 < len(starts) <= len(rows) / SHORTEST_STRETCH or not back[starts - 1].all():
            continue
        parts = np.split(preset, starts)
        longest = max(parts, key=len)
        if all(
            len(np.unique(part)) > 2
            and (np.isin(part, longest).mean() > SHARED or part[0] == longest[0])
            and part[0] < longest[len(longest) // 2]
            and part[len(part) // 2] <= longest[-1]
            and part[1] < longest[-1]
            for part in parts
        ):
            check_series(len(parts))
            return [Rows(indices=part) for part in np.split(np.arange(len(x)), rows[starts])]
    return []
