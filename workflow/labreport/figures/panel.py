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
from labreport.figures.svg import FLAG, INK, TICK_SIZE, Sheet


class Panel:
    """A pair of axes in the given rectangle of a sheet, which also holds their ticks and headings."""

    def __init__(
        self,
        sheet: Sheet,
        left: float,
        bottom: float,
        right: float,
        top: float,
        x: Scale,
        y: Scale,
        small: bool,
    ) -> None:
        self.sheet, self.x, self.y, self.small, self.left = sheet, x, y, small, left
        widest = TICK_SIZE * max(map(typeface.width, y.labels), default=0)
        # A small panel has its y heading above it, where there is more room.
        inset = max(widest + 6, 24) if small else widest + 20
        self.box = Bbox.from_extents(left + inset, bottom + 25, right - 4, top - (13 if small else 3))
        self._corner = np.array([self.box.x0, self.box.y0])
        self._origin = np.array([x.low, y.low])
        self._stretch = self.box.size / (np.array([x.high, y.high]) - self._origin)

    def place(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        """From data to rows of sheet coordinates."""
        return (np.column_stack([x, y]) - self._origin) * self._stretch + self._corner

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, width: float, dashed: bool = False) -> None:
        self.sheet.line(self.place(x, y), colour, width, dashed, self.box)

    def area(self, outline: ArrayLike, colour: str) -> None:
        self.sheet.area(self.place(*np.asarray(outline, float).reshape(-1, 2).T), colour, self.box)

    def frame(self, letter: str = "", note: str = "") -> None:
        """Draws the axes, ticks and headings. The note names a finding that this panel shows."""
        sheet, (left, bottom, right, top) = self.sheet, map(float, self.box.extents)
        across = (left + (np.array(self.x.ticks) - self.x.low) * self._stretch[0]).tolist()
        up = (bottom + (np.array(self.y.ticks) - self.y.low) * self._stretch[1]).tolist()
        marks = [[(x, bottom), (x, bottom - 2.5)] for x in across] + [
            [(left, y), (left - 2.5, y)] for y in up
        ]
        sheet.line(joined([[(left, top), (left, bottom), (right, bottom)], *marks]), INK, 0.6)
        room = (right - left) / max(len(across), 1) - 2
        for x, label in zip(across, self.x.labels, strict=True):
            sheet.text(x, bottom - 11, label, align=0.5, size=TICK_SIZE, room=max(room, 34))
        for y, label in zip(up, self.y.labels, strict=True):
            sheet.text(left - 4.5, y - 2.6, label, align=1, size=TICK_SIZE)
        if self.x.heading:
            sheet.text((left + right) / 2, bottom - 22, self.x.heading, align=0.5, room=right - left)
        if self.small:
            title = f"({letter}) {self.y.heading}" + (f": {note}" if note else "")
            sheet.text(self.left, top + 5, title, colour=FLAG if note else INK, room=right - self.left)
        else:
            sheet.text(
                self.left + 8, (bottom + top) / 2, self.y.heading, align=0.5, room=top - bottom, upright=True
            )


def joined(lines: Sequence[ArrayLike]) -> np.ndarray:
    """Several lines as one, with breaks between them."""
    gap = np.full((1, 2), np.nan)
    return np.concatenate([part for line in lines for part in (np.reshape(line, (-1, 2)), gap)] or [gap])
