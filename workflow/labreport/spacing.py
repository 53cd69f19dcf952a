"""Whether numbers are evenly spaced, as stations, counters and a clock's ticks are."""

import numpy as np

EXACT = 1e-3  # of a step: how far a preset value may be from its place
MOST_STEPS = 0.6  # the share of a grid's steps that are the usual one
GAPPED = 1.25  # the span of a counter over its number of values


def middle(values: np.ndarray) -> float:
    """The median, or 0 of nothing. numpy's own takes several times as long on a few numbers."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2 if len(values) else 0.0


def steps_of(values: np.ndarray) -> np.ndarray:
    """From each value to the next, in units of the usual step. They are not finite if that is zero."""
    steps = np.diff(values[np.isfinite(values)])
    return steps / (middle(steps) or np.nan)


def unevenness(values: np.ndarray) -> tuple[float, float]:
    """How much the steps differ from the usual one, as a share of it: typically, and on average."""
    off = np.abs(steps_of(values) - 1).round(6)
    return (middle(off), float(off.mean())) if off.size and np.isfinite(off[0]) else (np.inf, np.inf)


def is_even(values: np.ndarray) -> bool:
    """Whether every step is the same."""
    return unevenness(values)[1] == 0


def on_a_grid(values: np.ndarray) -> bool:
    """Whether values are evenly spaced marks, in any order, and some of them perhaps skipped or repeated."""
    steps = steps_of(np.unique(values))
    return bool(steps.size and np.mean(np.abs(steps - 1) < EXACT) >= MOST_STEPS)


def counts_up(values: np.ndarray) -> bool:
    """Whether values run through 0, 1, 2… or 1, 2, 3…, with a gap at most here and there."""
    values = np.unique(values[np.isfinite(values)])
    whole = values.size > 1 and values[0] in (0, 1) and not (values % 1).any()
    return bool(whole and values[-1] - values[0] < GAPPED * values.size and np.diff(values).min() == 1)
