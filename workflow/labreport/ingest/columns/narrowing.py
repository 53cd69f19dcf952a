"""Among columns that could all be one variable, the ones that are."""

import json
import re
from collections.abc import Callable

import numpy as np

from labreport.ingest.cell import CLOCK
from labreport.ingest.layout.table import Column, both
from labreport.ingest.refusal import Unreadable
from labreport.spacing import middle
from labreport.units import TIME
from labreport.wording import folded, listed

STEPS = {"lap", "delta", "interval"}
MOST_COMPARED = 12  # columns whose numbers are set against each other
SIDEWAYS = 3  # a video's y or z is fitted if it travels so many times as far as x
ROUNDING = 0.011  # between two readings that were each rounded to hundredths
DRIFT = 0.002  # of the largest step: what more they may differ by
SAME = 0.02  # of a column's range: the most by which a copy in another unit differs
UNLIKE = 1.5  # the ratio of sizes beyond which columns are not trials of one thing
FEWEST_STEPS = 3  # rows that show one column to be another's differences


def prefer(columns: list[Column], wanted: Callable[[Column], bool]) -> list[Column]:
    return list(filter(wanted, columns)) or columns


def has_steps(column: Column) -> bool:
    """Whether a column's name says that it holds each row's own interval."""
    return bool(column.header.tags & STEPS) and not re.search(r"total|cumul", column.header.text, re.I)


def alike_in_size(one: Column, two: Column) -> bool:
    sizes = sorted(middle(np.abs(values)) for values in both(one, two))
    return one.header.unit != two.header.unit != "" != one.header.unit or sizes[1] <= UNLIKE * sizes[0]


def narrowed(columns: list[Column], setting: Callable[[str], str]) -> list[Column]:
    """Without what only restates or accompanies the measurement: laps, clock times, other units and axes.

    `setting` gives the setting that would choose a column.
    """
    if len(columns) < 2:
        return columns
    runs = all(column.header.run and column.role != TIME for column in columns)  # one may well stay level
    columns = prefer(columns, lambda column: column.varies or (runs and bool(np.nanmax(column.values))))
    columns = prefer(columns, lambda column: not column.header.tags & STEPS)
    columns = prefer(columns, lambda column: "aside" not in column.header.tags)
    _refuse_unlike(columns, setting)
    columns = prefer(columns, lambda column: "date" not in column.header.tags)
    columns = prefer(
        columns, lambda column: column.header.unit != "d"
    )  # "Day" beside "Time" tells runs apart
    columns = _along_the_motion(columns)
    if not any(map(_is_numbered, columns)):
        columns = prefer(columns, lambda column: CLOCK not in column.kinds)
    # Beside a plain "Time", "Time 2" is a second trial, but "Time per metre" is not.
    if any(column.header.text and not column.header.run for column in columns):
        columns = prefer(columns, lambda column: not column.header.run or _is_numbered(column))
    return columns if len(columns) > MOST_COMPARED else _without_copies(columns)


def _refuse_unlike(columns: list[Column], setting: Callable[[str], str]) -> None:
    if len({folded(c.header.run).rstrip("0123456789") for c in columns if "aside" in c.header.tags}) > 1:
        config = setting(json.dumps(columns[-1].header.text, ensure_ascii=False))
        message = (
            f"The columns {listed([column.title for column in columns], 4)} are not trials of the same "
            f"thing, and nothing says which to fit. Keep only the one that the lab is about."
        )
        raise Unreadable("which-column", "Which column?", message, config)


def _without_copies(columns: list[Column]) -> list[Column]:
    copies = [one for at, one in enumerate(columns) if any(_converts(one, other) for other in columns[:at])]
    return prefer(columns, lambda one: one not in copies and not any(steps_of(one, two) for two in columns))


def _is_numbered(column: Column) -> bool:
    run = column.header.run
    return bool(run and (column.header.tags & {"run", "subject"} or re.fullmatch(r"\w?\W?\d+|\w", run)))


def steps_of(column: Column, other: Column) -> bool:
    """Whether a column holds the differences between the other's rows."""
    ours, theirs = both(column, other)
    if len(ours) < FEWEST_STEPS:
        return False
    tolerance = ROUNDING + DRIFT * np.abs(ours).max()
    return bool(np.abs(ours[1:] - np.diff(theirs)).max() < tolerance < np.abs(ours - theirs).max())


def _converts(column: Column, other: Column) -> bool:
    """Whether a column holds the other's numbers in another unit."""
    ours, theirs = both(column, other)
    if len(ours) < 2 or column.header.unit == other.header.unit or column.header.run != other.header.run:
        return False
    scaled = ours[0] + (theirs - theirs[0]) * np.ptp(ours) / np.ptp(theirs)
    return bool(np.abs(ours - scaled).max() < SAME * np.ptp(ours))


def _along_the_motion(columns: list[Column]) -> list[Column]:
    """Of a video's x and y, x, unless the motion is plainly along another."""
    axes = {axis: [column for column in columns if column.header.symbol == axis] for axis in "xyz"}
    if not axes["x"] or not (axes["y"] or axes["z"]):
        return columns

    def travel(axis: str) -> float:
        return sum(np.nanmax(c.values) - np.nanmin(c.values) for c in axes[axis]) * (
            SIDEWAYS if axis == "x" else 1
        )

    return axes[max(axes, key=travel)]


def one_name(
    columns: list[Column], merit: Callable[[Column], tuple[int, ...]] = lambda _: ()
) -> list[Column]:
    """Beside one time, "Position" and "Height" are two quantities, not two runs. One is taken."""
    bare = [column for column in columns if not column.header.run and column.header.text]
    if len(bare) < 2:
        return columns
    best = max(bare, key=lambda column: (*merit(column), "total" in column.header.tags), default=None)
    others = [column for column in bare if best and folded(column.header.name) != folded(best.header.name)]
    return [column for column in columns if column not in others]
