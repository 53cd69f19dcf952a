"""An axis: its limits, ticks and heading."""

import numpy as np
from msgspec import Struct

from labreport.rounding import exponent, fixed, number, power_of_ten
from labreport.ticks import round_ticks
from labreport.tidy import heading


class Scale(Struct, frozen=True):
    low: float
    high: float
    ticks: list[float]
    labels: list[str]
    heading: str


def log_scale(logs: np.ndarray, label: str, unit: str) -> Scale:
    """For values that are given as their common logarithms."""
    plain = scale_for(logs, "", "", 4)
    low, high = plain.low, plain.high
    decades = range(int(np.floor(low)), int(np.ceil(high)) + 1)
    if high - low < 1:
        ticks = round_ticks(10**low, 10**high, 4)[0]
    elif high - low < 2.2:
        ticks = [step * 10.0**power for power in decades for step in (1, 3)]
    else:
        ticks = [10.0**power for power in decades[:: int(high - low) // 5 + 1]]
    ticks = [tick for tick in ticks if tick > 0 and low <= np.log10(tick) <= high]
    labels = [number(tick, 6).removeprefix("1 × ") for tick in ticks]
    return Scale(low, high, np.log10(ticks).tolist(), labels, heading(label, unit))


def scale_for(values: np.ndarray, label: str, unit: str, bins: int) -> Scale:
    """Covers the finite values. A large offset or power of ten moves from the ticks to the heading."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    size = max(abs(low), abs(high))
    margin = 0.06 * (high - low) if high - low > 1e-13 * size + 1e-200 else 0.1 * size + (size < 1e-200)
    low, high = low - margin, high + margin

    offset = 0.0
    if size > 1e4 * (high - low):
        place = exponent(high - low) + 1
        offset = float(np.floor(low / 10.0**place) * 10.0**place)
        label = f"{label} {'−' if offset > 0 else '+'} {number(abs(offset), 15)}"
    lead = exponent(max(abs(low - offset), abs(high - offset)))
    power = 0 if -3 <= lead <= 4 else 3 * (lead // 3)
    if power:
        unit = f"{power_of_ten(power)} {unit}".strip()

    ticks, decimals = round_ticks((low - offset) / 10.0**power, (high - offset) / 10.0**power, bins)
    positions = [offset + tick * 10.0**power for tick in ticks]
    return Scale(low, high, positions, [fixed(tick, decimals) for tick in ticks], heading(label, unit))
