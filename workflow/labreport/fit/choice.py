"""What was decided from the data, where the settings leave it open: the points and their model."""

from typing import Literal

import numpy as np
from msgspec import Struct

from labreport.models.model import Model
from labreport.result import Stretch

SLIP, ORIGIN = "a slipped decimal point", "the start, which is not a measurement"


class Choice(Struct, frozen=True, kw_only=True, eq=False):
    out: dict[int, dict[int, str]] = {}  # by series and point: why it is left out
    model: Model | None = None
    quantity: str = ""  # the headline's name, if not the usual one
    speed: Literal["", "changing", "from rest"] = ""  # of a ball between stations
    ratios: dict[int, float] = {}  # by series: its last speed over its first, unless it started from rest
    shapes: tuple[np.ndarray, ...] = ()  # for each series of a response, the weight of each possible shape
    track: Literal["", "velocity", "acceleration", "period"] = ""  # what a sensor's track was found to show
    doubted: tuple[int, ...] = ()  # the runs of it that have no single answer
    stretches: tuple[Stretch, ...] = ()
    slips: dict[tuple[int, int], tuple[str, str]] = {}  # by series and point: "x" or "y", and what was meant

    def out_of(self, s: int) -> dict[int, str]:
        return self.out.get(s, {})
