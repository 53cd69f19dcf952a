"""The columns of numbers that a reading neither uses nor explains."""

import numpy as np

from labreport.experiments.stations import JITTER, MOST_STATIONS
from labreport.ingest.cell import CLOCK
from labreport.ingest.columns.evidence import Rank, rank, unit_fits
from labreport.ingest.columns.matcher import Match
from labreport.ingest.columns.narrowing import MOST_COMPARED, UNLIKE, steps_of
from labreport.ingest.columns.pool import FULL
from labreport.ingest.layout.table import Column, both
from labreport.ingest.lexicon import words_of
from labreport.ingest.series.runs import Extract
from labreport.ingest.vocabulary import COUNTERS, IDENTIFIERS, OCCASIONS, OTHERS, SUMMARIES
from labreport.settings import ReadSettings
from labreport.spacing import counts_up, unevenness
from labreport.wording import folded, sentence

EXPLAINING = {"error", "delta", "lap", "interval", "aside", "index", "date", "other", *SUMMARIES}
WORKED_OUT = 1e-4  # the share of its variance that a column may have of its own, if it only restates another


def unexplained(found: Extract, settings: ReadSettings) -> list[Column]:
    """Whoever names the columns to fit has accounted for the rest."""
    match = found.match
    if settings.y or settings.columns or (settings.x and match.experiment.timed == "stations"):
        return []
    used = list(dict.fromkeys(column for binding in match.bindings for column in binding.values()))
    if match.table.across:
        return [column for column in match.table.aside if _may_be_a_reading(column, match, used)]
    said = {*found.error_sources.values(), *(key.title for key in found.keys)}
    listed = {entry.where for entry in found.left_out}
    spare = [c for c in match.spare if c.title not in said and sentence(c.where) not in listed]
    return [
        column for column in spare if _holds_data(column, used) and not _is_explained(column, found, used)
    ]


def _holds_data(column: Column, used: list[Column]) -> bool:
    """Without any names, even a column that never changes may be the one that was meant."""
    least = 1 if _overhangs(column, used) else max(2, FULL * max(other.count for other in used))
    named = any(other.header.text or other.role for other in used)
    return column.is_numeric and column.count >= least and (column.varies or not named)


def _is_explained(column: Column, found: Extract, used: list[Column]) -> bool:
    return (
        _is_no_reading(column)
        or _is_a_sensors_clock(column)
        or _is_no_variable(column, found.match)
        or _restates(column, used)
        or _describes_runs(column, found)
    )


def _overhangs(column: Column, used: list[Column]) -> bool:
    """Whether it is the end of rows that are longer than the header."""
    left = [other for other in used if other.places[0, 1] + 1 == column.places[0, 1] and other.header.text]
    return bool(left) and not column.header.text and both(column, left[0])[0].size > 0


def _may_be_a_reading(column: Column, match: Match, used: list[Column]) -> bool:
    """Beside columns with their times: one with no name, with an occasion's, or with numbers like theirs."""
    header = column.header
    if header.tags & (EXPLAINING - {"aside"}) or header.role in OTHERS:
        return False
    if not header.text:
        return column.count >= FULL * len(match.bindings)
    if any(folded(word) in OCCASIONS for word in words_of(header.name)):
        return True
    rows = [each for each in used if each is not match.table.columns[0]]
    if header.measured and match.experiment.is_open:
        return column.varies  # it may be the x
    if header.measured and header.role != rows[0].role:
        return False
    values = np.concatenate([row.values for row in rows])
    coded = not np.nanmax(column.values % 1) and np.nanmax(values % 1)  # as sex is, or age in years
    return (
        column.varies
        and not coded
        and bool(np.nanmin(values) <= np.nanmedian(column.values) <= np.nanmax(values))
    )


def _is_no_reading(column: Column) -> bool:
    """Whether its name or its cells say that it is a label, a clock, or worked out from the others."""
    header = column.header
    label = header.role in (*OTHERS, *COUNTERS) or (header.role in IDENTIFIERS and not header.run)
    return bool(label or header.tags & EXPLAINING or " per " in header.name or CLOCK in column.kinds)


def _is_a_sensors_clock(column: Column) -> bool:
    """Each sensor of an export may have its own. No hand times so many readings so evenly."""
    times = column.values[np.isfinite(column.values)]
    return "time" in column.header.tags and len(times) > MOST_STATIONS and unevenness(times)[0] < JITTER


def _is_no_variable(column: Column, match: Match) -> bool:
    """Whether its name says that it is no further trial, and no better x or y."""
    header, experiment = column.header, match.experiment
    # A video has other coordinates.
    used = [each.header for each in match.bindings[0].values()]
    if not experiment.is_open and header.symbol in {"x", "y", "z"} - {each.symbol for each in used}:
        return True
    if experiment.is_open:
        return bool(match.certainty and header.text)
    variables = {name: experiment.columns[name] for name in match.bindings[0]}
    if any(rank(header, experiment, name) > Rank.KIND for name in experiment.columns.keys() - variables):
        return True  # another way to the same variable
    if header.measured:
        return all(rank(header, experiment, name) <= Rank.KIND for name in variables) or header.unit == "d"
    foreign = header.unit not in ("", *(each.unit for each in used))
    return foreign and not any(unit_fits(header, variable) for variable in variables.values())


def _restates(column: Column, used: list[Column]) -> bool:
    """Whether it counts the rows, or is another column’s steps or that column in other units."""
    if counts_up(column.values) or any(steps_of(column, other) for other in used[:MOST_COMPARED]):
        return True
    for ours, theirs in (both(column, other) for other in used[:MOST_COMPARED]):
        if len(ours) > 2 and np.ptp(theirs) and np.ptp(ours):
            scaled = column.header.text and not 1 / UNLIKE < np.ptp(ours) / np.ptp(theirs) < UNLIKE
            if np.allclose(ours - ours[0], theirs - theirs[0]) or (
                scaled and 1 - np.corrcoef(ours, theirs)[0, 1] ** 2 < WORKED_OUT
            ):
                return True
    return False


def _describes_runs(column: Column, found: Extract) -> bool:
    """Whether it has one value for each series, as a subject's age does."""
    if not column.header.text and (column.count < 2 or not column.varies):
        return False
    rows = (np.isin(column.places[:, 0], run.axes[1].cells[:, 0]) for run in found.runs[:MOST_COMPARED])
    return all(len(np.unique(column.values[own & np.isfinite(column.values)])) < 2 for own in rows)
