"""Round numbers along an axis."""

import math

from labreport.rounding import exponent

STEPS = (0.5, 1, 2, 5, 10)


def round_ticks(low: float, high: float, most_steps: float) -> tuple[list[float], int]:
    """Two or more multiples of 1, 2 or 5 times a power of ten, and the decimal place that they end at."""
    power = 10.0 ** exponent((high - low) / most_steps)
    fewest = next(at for at, step in enumerate(STEPS) if (high - low) / (step * power) <= most_steps)
    for step in (factor * power for factor in STEPS[fewest::-1]):
        ticks = [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
        if len(ticks) > 1:
            break
    return ticks, -exponent(step, 1)
