"""Panels with a fixed layout.

A matplotlib `Axes` spends about 25 ms on ticks and layout that these plots do not need. Nothing is
reused, so nothing of one dataset can reach the next.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from labreport import typeface
from labreport.figures.scale import Scale
from labreport.figures.svg import INK, LABEL_SIZE, LEADING, TICK_SIZE, Sheet

Rectangle = tuple[float, float, float, float]  # left, bottom, right, top


class Panel:
    """A pair of axes in the given rectangle of a sheet, which also holds their ticks and headings."""

    def __init__(
        self,
        sheet: Sheet,
        area: Rectangle,
        x: Scale,
        y: Scale,
        title: str = "",  # a small panel has this above it, in place of an upright heading
        colour: str = INK,
        inset: float = 0,  # the least room on the left of the axes
        bare: bool = False,  # the rectangle is that of the axes alone, as in a grid that shares its ticks
    ) -> None:
        left, bottom, right, top = area
        self.sheet, self.x, self.y, self.left, self.colour = sheet, x, y, left, colour
        self.small = bool(title)
        self._room = right - left - 2 if title else top - bottom - 28
        self._above = typeface.wrapped(title or y.heading, self._room / LABEL_SIZE)
        widest = TICK_SIZE * max(map(typeface.width, y.labels), default=0)
        inset = max(widest + 6, 20, inset) if title else widest + 10 + LEADING * len(self._above)
        self._below = typeface.wrapped(x.heading, (right - left - inset) / LABEL_SIZE)
        under = 15 + LEADING * len(self._below) * bool(x.heading)
        over = 3 + LEADING * len(self._above) * self.small
        extents = area if bare else (left + inset, bottom + under, right - 4, top - over)
        self.box = Bbox.from_extents(*extents)
        self._corner = np.array([self.box.x0, self.box.y0])
        self._origin = np.array([x.low, y.low])
        self._stretch = self.box.size / (np.array([x.high, y.high]) - self._origin)

    def place(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        """From data to rows of sheet coordinates."""
        return (np.column_stack([x, y]) - self._origin) * self._stretch + self._corner

    def line(self, rows: ArrayLike, colour: str, width: float, dashed: bool = False) -> None:
        self.sheet.line(self.place(*np.reshape(rows, (-1, 2)).T), colour, width, dashed, self.box)

    def area(self, outline: ArrayLike, colour: str) -> None:
        self.sheet.area(self.place(*np.asarray(outline, float).reshape(-1, 2).T), colour, self.box)

    def frame(self) -> None:
        """Draws the axes, ticks and headings."""
        sheet, (left, bottom, right, top) = self.sheet, map(float, self.box.extents)
        across = (left + (np.array(self.x.ticks) - self.x.low) * self._stretch[0]).tolist()
        up = (bottom + (np.array(self.y.ticks) - self.y.low) * self._stretch[1]).tolist()
        marks = [[(x, bottom), (x, bottom - 2.5)] for x in across] + [
            [(left, y), (left - 2.5, y)] for y in up
        ]
        sheet.line(joined([[(left, top), (left, bottom), (right, bottom)], *marks]), INK, 0.6)
        for x, label in zip(across, self.x.labels, strict=True):
            sheet.text(x, bottom - 11, label, align=0.5, size=TICK_SIZE)
        for y, label in zip(up, self.y.labels, strict=True):
            sheet.text(left - 4.5, y - 2.6, label, align=1, size=TICK_SIZE)
        for row, line in enumerate(self._below):
            sheet.text((left + right) / 2, bottom - 22 - LEADING * row, line, align=0.5)
        for row, line in enumerate(self._above):
            if self.small:
                sheet.text(self.left, top - 5 + LEADING * (len(self._above) - row), line, colour=self.colour)
            else:
                sheet.text(self.left + 8 + LEADING * row, (bottom + top) / 2, line, align=0.5, upright=True)


def spread_out(wanted: np.ndarray, low: float, high: float) -> np.ndarray:
    """Heights for labels, between `low` and `high`: near those wanted, in their order, and a line apart."""
    order = np.argsort(wanted, kind="stable")
    steps = TICK_SIZE * np.arange(len(wanted))
    slack = wanted[order] - steps
    level = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return (np.clip(level, low, high - steps.max(initial=0)) + steps)[np.argsort(order)]


def joined(lines: Sequence[ArrayLike]) -> np.ndarray:
    """Several lines as one, with breaks between them."""
    gap = np.full((1, 2), np.nan)
    return np.concatenate([part for line in lines for part in (np.reshape(line, (-1, 2)), gap)] or [gap])
