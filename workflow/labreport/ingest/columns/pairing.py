"""Which columns go together in a series."""

from labreport.ingest.layout.table import Column
from labreport.ingest.refusal import check_series
from labreport.wording import folded

MOST_SUMMARIES = 10  # columns that may yet prove to be averages
Binding = dict[str, Column]  # a column for each variable


def bind(columns: dict[str, list[Column]], x: str, y: str, order: tuple[Column, ...]) -> list[Binding]:
    """x and y are paired, and each further variable joins whichever of the two has more columns."""
    bindings = [{x: one, y: two} for one, two in _paired(columns[x], columns[y], order) if one is not two]
    for name in (name for name in columns if name not in (x, y)):
        lead = max((y, x), key=lambda each: len(columns[each]))
        pairs = _paired(columns[lead], columns[name], order)
        bindings = [
            binding | {name: own} for binding in bindings for other, own in pairs if other is binding[lead]
        ]
    return bindings


def _paired(xs: list[Column], ys: list[Column], order: tuple[Column, ...]) -> list[tuple[Column, Column]]:
    """By the run in their names, or else by their places on the page."""
    check_series(max(len(xs), len(ys)) - MOST_SUMMARIES)
    if len(xs) == 1 or len(ys) == 1:
        return [(x, y) for x in xs for y in ys]
    by_run = {folded(x.header.run): x for x in xs}
    if len(by_run) == len(xs) and all(folded(y.header.run) in by_run for y in ys):
        return [(by_run[folded(y.header.run)], y) for y in ys]
    place, is_x = {column: at for at, column in enumerate(order)}, set(xs)
    merged = sorted([*xs, *ys], key=lambda column: place.get(column, -1))
    if len(xs) == len(ys) and len({column in is_x for column in merged[: len(xs)]}) == 1:
        return list(zip(xs, ys, strict=True))
    return _interleaved(merged, is_x)


def _interleaved(columns: list[Column], is_x: set[Column]) -> list[tuple[Column, Column]]:
    """Each column of the kind that comes first goes with those of the other kind that follow it."""
    pairs, leader = [], columns[0]
    for column in columns[1:]:
        if (column in is_x) == (leader in is_x):
            leader = column
        else:
            pairs.append((leader, column) if leader in is_x else (column, leader))
    return pairs
