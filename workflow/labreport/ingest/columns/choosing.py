"""Of a file's several tables, the ones that hold its data."""

import re

from labreport.dataset import LeftOut
from labreport.ingest.columns.matcher import Match, match
from labreport.ingest.headers import tags_in
from labreport.ingest.layout.table import Table
from labreport.ingest.refusal import NoData
from labreport.settings import ReadSettings
from labreport.wording import folded


def choose_tables(
    tables: list[Table], settings: ReadSettings, name: str
) -> tuple[list[Match], list[LeftOut]]:
    """The tables of the main experiment. The rest are listed, unless they are too small to be data."""
    matches, failures = [], {}
    for table in tables:
        try:
            matches.append(match(table, settings, name))
        except NoData as failure:
            failures[table] = failure
    largest, best = max(failures, key=_size, default=None), max(matches, key=_merit, default=None)
    # A few numbers beside a large table that cannot be read are not the data.
    if largest and (best is None or (not best.certainty and _size(largest) > 2 * _size(best.table))):
        raise failures[largest]
    assert best is not None
    chosen = [each for each in matches if _goes_with(each, best)]
    kept, averaged = ({each.table for each in some} for some in (chosen, filter(_is_averaged, matches)))
    return chosen, [
        table.omitted("a table of averages" if table in averaged else "another table, with other columns")
        for table in tables
        if table not in kept and sum(column.count > 1 for column in table.columns) > 1
    ]


def _size(table: Table) -> int:
    return sum(column.count for column in table.columns)


def _merit(found: Match) -> tuple[bool, int, bool, int]:
    enough = any(x.count > 1 and y.count > 1 for x, y in found.pairs)
    return enough, found.certainty, not _is_averaged(found), _size(found.table)


def _is_averaged(found: Match) -> bool:
    titles = f"{found.table.sheet} {found.table.caption}".strip()
    titled = tags_in(titles) - {"filler", "time"} == {"mean"} and len(titles.split()) <= 2
    return titled or any("mean" in column.header.tags for column in found.pairs[0])


def _goes_with(found: Match, best: Match) -> bool:
    ours, theirs = (
        (each.experiment.name, list(each.bindings[0]), each.assignment.constants, _is_averaged(each))
        for each in (found, best)
    )
    names = {
        tuple(re.sub(r"\d+", "", folded(c.header.name)) for c in each.pairs[0]) for each in (found, best)
    }
    return ours == theirs and (
        len(names) == 1 or (not best.experiment.is_open and found.certainty == best.certainty)
    )
