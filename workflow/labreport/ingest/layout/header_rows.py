"""The names of a table's columns, from one header row or several: groups, names, symbols and units."""

from itertools import takewhile

import numpy as np
from msgspec.structs import replace

from labreport import units
from labreport.ingest.cell import NUMBER, text_of
from labreport.ingest.cells.grid import Grid
from labreport.ingest.headers import Header, is_unit
from labreport.ingest.layout.blocks import SAMPLED, Block
from labreport.ingest.vocabulary import COUNTERS, IDENTIFIERS, SUMMARIES

LONGEST_UNKNOWN_UNIT = 8
LONGEST_GROUP = 40  # characters in a name that spans columns. More make a title


def name_columns(grid: Grid, block: Block) -> tuple[list[Header], list[int]]:
    """A header for each column of the block, and the rows that they were made from, the main one first."""
    numeric = np.flatnonzero((block.of(grid.kinds) >= NUMBER).any(axis=0)).tolist()
    rows = block.above if block.axis_row is None else [*block.above, block.axis_row]
    texts = {row: list(map(text_of, grid.cells[row, block.columns])) for row in rows}
    over = {row: [cells[at] for at in numeric if cells[at].strip("-–—")] for row, cells in texts.items()}
    first = numeric[0] if numeric else 0

    def merit(row: int) -> tuple[int, bool, bool, bool, int]:
        heads = list(map(grid.header, over[row][:SAMPLED]))
        axes = {head.role for head in heads if head.axial}
        return (
            min(len(over[row]), 2),
            not _is_units(over[row]),
            len(axes) > 1,
            any(h.role for h in heads),
            row,
        )

    main = max(texts, key=merit, default=None) if block.axis_row is None else block.axis_row
    if main is None or (len(over[main]) < min(2, len(numeric)) and not _spans(grid, texts[main], first)):
        return [Header() for _ in block.columns], []
    headers, used = _main_row(grid, texts[main], over[main]), [main]
    for row in (row for row in texts if row > main):
        if _is_units(over[row]) or len(over[row]) > 1 or (over[row] and not texts[row][0]):
            headers = _with_row_below(grid, headers, texts[row], over[row])
            used.append(row)
    for row in takewhile(lambda row: row in texts and _spans(grid, texts[row], first), (main - 1, main - 2)):
        headers = _stacked(list(map(grid.header, texts[row])), headers)
        used.append(row)
    return headers, used


def _main_row(grid: Grid, cells: list[str], over_numbers: list[str]) -> list[Header]:
    if _is_units(over_numbers) and not any(grid.header(text).symbol for text in over_numbers if text != "s"):
        cells = [text and f"({text.strip('()[]')})" for text in cells]
    return list(map(grid.header, cells))


def _is_units(texts: list[str]) -> bool:
    return bool(texts) and 2 * sum(is_unit(text) or text[0] in "([" for text in texts) > len(texts)


def _spans(grid: Grid, cells: list[str], first_numeric: int) -> bool:
    """Whether a row names groups of columns. A title is one cell at the left, and "Name:" starts a form."""
    filled = [text for text in cells if text]
    if not filled or filled[0].endswith(":") or filled[0].startswith("#") or len(filled[0]) > LONGEST_GROUP:
        return False
    if len(filled) == 1:
        return not cells[0] and cells.index(filled[0]) >= first_numeric
    heads = list(map(grid.header, filled[:SAMPLED]))
    return (
        not all(cells[: len(filled)]) or sum(bool(head.role or head.tags) for head in heads) > len(heads) / 2
    )


def _with_unit(grid: Grid, header: Header, text: str) -> Header:
    if not text or header.unit or text == "-":
        return header
    both = grid.header(f"{header.name} ({text.strip('()[]/ ')})")
    if not both.unit and not both.clock:
        return header
    role = both.role if header.role != "other" else "other"
    return replace(header, unit=units.spelled(both.unit, header.role), role=role, clock=both.clock)


def _with_row_below(
    grid: Grid, headers: list[Header], cells: list[str], over_numbers: list[str]
) -> list[Header]:
    unknown = not any(grid.header(text).measured for text in over_numbers) and not any(
        h.measured for h in headers
    )
    if _is_units(over_numbers) or (unknown and max(map(len, over_numbers)) <= LONGEST_UNKNOWN_UNIT):
        return [_with_unit(grid, header, text) for header, text in zip(headers, cells, strict=True)]
    return _stacked(headers, list(map(grid.header, cells)))


def _stacked(uppers: list[Header], lowers: list[Header]) -> list[Header]:
    """An upper name spans the columns as far as the next one."""
    merged, spanning = [], Header()
    for upper, lower in zip(uppers, lowers, strict=True):
        spanning = upper if upper.text else spanning
        merged.append(replace(_joined(spanning, lower), above=spanning.text) if lower.text else upper)
    return merged


def _joined(upper: Header, lower: Header) -> Header:
    """The lower name wins, and the upper one adds what it lacks: the quantity, or else the run."""
    if not upper.text or lower.role in ("note", "other") or (lower.role in IDENTIFIERS and not lower.run):
        return lower
    if upper.measured and (upper.plain or upper.unit):
        return _of_quantity(upper, lower)
    if upper.role in ("other", "note") or (upper.tags & SUMMARIES.keys() and upper.plain):
        taken = upper.plain and not (upper.role in ("other", "note") and lower.measured)  # a title
        return replace(lower, role=upper.role or lower.role, tags=lower.tags | upper.tags) if taken else lower
    run = f"{upper.name} {lower.run}".strip()
    tags = lower.tags | (upper.tags & {"control", *IDENTIFIERS})
    return replace(
        lower,
        run=run,
        tags=tags,
        stem=lower.stem or upper.stem,
        unit=lower.unit or upper.unit,
        condition=upper.name if lower.run else "",
    )


def _of_quantity(upper: Header, lower: Header) -> Header:
    counter = lower.role in (*COUNTERS, "index") and not lower.run
    if counter or (lower.measured and lower.role != upper.role):
        return lower
    return replace(
        lower,
        role=upper.role,
        stem=upper.stem or lower.stem,
        unit=lower.unit or upper.unit,
        clock=lower.clock or upper.clock,
        tags=lower.tags | upper.tags,
        run=" ".join(filter(None, (upper.run, lower.run))),
        text=lower.text if lower.measured else f"{upper.text} {lower.text}",
    )
