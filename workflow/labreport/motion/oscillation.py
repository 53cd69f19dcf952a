"""Whether a track swings, by the times at which it crosses its middle."""

from typing import NamedTuple

import numpy as np

from labreport.motion.pieces import MOVED

FEWEST_CROSSINGS = 4  # a cycle and a half
IRREGULAR = 0.15  # how far a cycle's length may be from the usual one
SMALLEST = 0.12  # of the largest swing: smaller ones are not counted
LOOKS, EVEN = 24, 0.2  # speeds to a cycle, and how far one may be from its leg's usual one
ZIGZAG = 0.55  # the share of such speeds. A sine has a third


class Swings(NamedTuple):
    start: int
    stop: int
    period: float


def swings(t: np.ndarray, x: np.ndarray, noise: float) -> Swings | None:
    """The longest run of cycles of one length, if it holds most of the track's travel."""
    low, high = np.percentile(x, [2, 98])
    levels = dict.fromkeys((float(np.median(x)), (low + high) / 2))
    found = [
        each
        for level in levels
        if (each := _about(t, x, level, max(SMALLEST * (high - low) / 2, MOVED * noise / 3)))
    ]
    return max(found, key=lambda each: each.stop - each.start, default=None)


def _about(t: np.ndarray, x: np.ndarray, level: float, band: float) -> Swings | None:
    outside = np.flatnonzero(np.abs(x - level) > band)
    turns = np.flatnonzero(np.diff(np.sign(x[outside] - level)))
    if len(turns) < FEWEST_CROSSINGS - 1:
        return None
    before, after = outside[turns], outside[turns + 1]
    times = t[before] + (t[after] - t[before]) * (level - x[before]) / (x[after] - x[before])
    cycles = times[2:] - times[:-2]
    regular = np.abs(cycles / np.median(cycles) - 1) < IRREGULAR
    runs = np.split(np.arange(len(cycles)), np.flatnonzero(np.diff(regular)) + 1)
    run = max((run for run in runs if regular[run[0]]), key=len, default=np.empty(0, int))
    if len(run) + 2 < max(FEWEST_CROSSINGS, 0.6 * len(times)):
        return None
    period = float(cycles[run].mean())
    start, stop = np.searchsorted(t, [times[run[0]] - period / 4, times[run[-1] + 2] + period / 4])
    # What is left at either end is more of the same, unless it is longer than half a swing or lies still.
    start = 0 if _goes_on(t[: start + 1], x[: start + 1], period, band) else start
    stop = len(t) if _goes_on(t[stop - 1 :], x[stop - 1 :], period, band) else stop
    return None if _is_zigzag(t[start:stop], x[start:stop], period) else Swings(int(start), int(stop), period)


def _is_zigzag(t: np.ndarray, x: np.ndarray, period: float) -> bool:
    """A cart between two bumpers comes round regularly too, but it keeps its speed from end to end."""
    if len(t) < 2 * LOOKS * (t[-1] - t[0]) / period / 3:
        return False
    steps = np.diff(np.interp(np.arange(t[0], t[-1], period / LOOKS), t, x))
    legs = [
        np.abs(leg) for leg in np.split(steps, np.flatnonzero(np.diff(np.sign(steps))) + 1) if len(leg) > 3
    ]
    even = sum(np.count_nonzero(np.abs(leg / np.median(leg) - 1) < EVEN) for leg in legs if np.median(leg))
    return bool(even > ZIGZAG * len(steps))


def _goes_on(t: np.ndarray, x: np.ndarray, period: float, band: float) -> bool:
    duration = t[-1] - t[0]
    return bool(duration < period / 6 or (duration < 0.6 * period and np.ptp(x) > band))
