"""Timings at stations: telling them from a sensor's track, and running times from lap times."""

from collections import Counter
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from labreport import units
from labreport.dataset import Series
from labreport.result import Finding
from labreport.rounding import number, with_unit
from labreport.spacing import EXACT, middle, on_a_grid, steps_of, unevenness

MOST_STATIONS = 30  # by hand; more points than this come from a sensor, unless the positions are marks
JITTER = 0.05  # of a tick: how unevenly a sensor's clock may run
MARKED = 0.75  # the share of steps that are whole numbers of stations
# In m/s. Lap times that drift, taken as running times, give a speed far beyond that of a rolled ball.
USUAL_SPEED, BRISK_SPEED, TOP_SPEED, CRAWL = 3.0, 5.0, 6.0, 0.02
# The first time, in steps from one station to the next. Running times start early, and lap times late.
EARLY, LATE, VERY_LATE = 2.5, 4, 7
ROUGH, HOPELESS = 0.15, 0.5  # relative errors of the speed
FROM_REST = 0.12  # the share of the times' variance that a start from rest may leave
ROUGH_DROP, HIGHEST_DROP, GRAVITY = 0.6, 3.5, 9.81  # the same share, and in m and m/s²
EVERYDAY_SPEED = 2.4  # m/s
NEAR_GRAVITY = 0.25
STEEPEST = 4.0  # m/s², of a ball on a ramp
MOST_DOUBTED = 8  # stations. Of more, laps start too late to pass for running times
RUNNING = "running time"  # the name with which a student settles the question
Verdict = Literal["running", "probably running", "either", "lap"]


class Roll(NamedTuple):
    series: Series
    title: str  # of the column of times
    lap_times: bool  # its name says so
    lap_lengths: bool  # that of the positions says so
    unbroken: int  # how many points come before the first station that has no time


class Trend(NamedTuple):
    spacing: float
    step: float  # the time from one station to the next
    lead: float  # the earliest time, in such steps
    straight: bool


def is_tracked(series: list[tuple[np.ndarray, np.ndarray]]) -> bool:
    """From each series' times and positions. Whichever was set beforehand is the evenly spaced one."""
    longest = sorted(series, key=lambda pair: -len(pair[0]))[:5]
    return 2 * sum(_from_a_clock(*pair) for pair in longest) > len(longest)


def _from_a_clock(times: np.ndarray, positions: np.ndarray) -> bool:
    (typical, mean), many = unevenness(times), len(times) > MOST_STATIONS
    multiples = steps_of(np.cumsum(np.abs(np.diff(positions, prepend=positions[0]))))
    marked = np.mean((np.abs(multiples - multiples.round()) < EXACT) & (multiples.round() > 0)) >= MARKED
    if typical > JITTER or len(times) < 3:
        return many and not (marked or (on_a_grid(positions) and len(np.unique(positions)) <= MOST_STATIONS))
    places = unevenness(positions)
    if marked:
        return mean < EXACT < places[1] or (many and mean <= places[1] and typical < EXACT)
    return many or typical < places[0] or mean < min(JITTER, places[1])


def _trend(series: Series) -> Trend | None:
    """By medians of the pairwise slopes (Theil–Sen), which a mistyped time or a swap leaves alone."""
    kept = series.x.nonzero()[0][: 2 * MOST_STATIONS]
    t, x = series.x[kept], series.y[kept]
    across = x[:, None] - x
    ahead, places = across > 0, np.unique(x)
    if not ahead.any() or not 0 <= t.min() < t.max():
        return None
    slope, spacing = middle((t[:, None] - t)[ahead] / across[ahead]), middle(np.diff(places))
    residuals = t - slope * x
    level = middle(residuals)
    step = max(abs(slope) * spacing, 1e-9 * middle(t))
    earliest = level + slope * places[0 if slope > 0 else -1]
    return Trend(spacing, step, earliest / step, middle(np.abs(residuals - level)) < 0.35 * step)


def _misses(series: Series) -> tuple[float, float, float]:
    """The squares that the times leave as a steady ball's, as a start from rest, and as slowing laps.

    Under steady friction the speed squared, and so 1/lap², falls evenly from station to station.
    """
    timed = (series.x != 0) | (series.y != 0)
    t, x = series.x[timed], series.y[timed]
    if not 2 < len(t) <= MOST_STATIONS or not (t > 0).all() or not (x > 0).all() or not np.ptp(x):
        return 0, np.inf, np.inf
    laps = np.polyval(np.polyfit(x, t**-2, 1, w=(t / t.max()) ** 3), x)  # for equal errors in t
    fits = (np.polyval(np.polyfit(x, t, 1), x), np.sqrt(x) * (np.sqrt(x) @ t) / x.sum(), laps**-0.5)
    running, from_rest, as_laps = (float(np.nan_to_num(np.sum((t - fit) ** 2), nan=np.inf)) for fit in fits)
    return running, from_rest, as_laps


def _from_rest(series: Series, x_unit: str, y_unit: str) -> tuple[float, float]:
    """The distance in m, and the acceleration in m/s² that covers it from rest. NaN without such units."""
    t, x = series.x * (units.factor(x_unit, "s") or np.nan), series.y * (units.factor(y_unit, "m") or np.nan)
    return x.max(), 2 * x.sum() / (t @ t)


def is_a_drop(series: Series, x_unit: str, y_unit: str) -> bool:
    """Whether the times are roughly those of a fall within a room."""
    height, acceleration = _from_rest(series, x_unit, y_unit)
    falls = height <= HIGHEST_DROP and abs(acceleration / GRAVITY - 1) < NEAR_GRAVITY
    return bool(falls and _misses(series)[1] < ROUGH_DROP * len(series.x) * series.x.var())


def _starts_from_rest(series: Series, x_unit: str, y_unit: str) -> bool:
    """Such times start late and change slowly, as laps do. But they grow as the root of the distance."""
    running, from_rest, as_laps = _misses(series)
    steep = _from_rest(series, x_unit, y_unit)[1] > STEEPEST  # and then the bend must be plain
    most = min(as_laps, FROM_REST * len(series.x) * series.x.var(), running / 4 if steep else np.inf)
    return from_rest < most or is_a_drop(series, x_unit, y_unit)


def _like_slowing_laps(series: Series, scale: float | None) -> bool:
    """Whether the times start late and bend as a slowing ball's laps do. Three can only start late."""
    t, x = series.x, series.y
    if not 2 < len(t) <= MOST_DOUBTED or not (np.diff(x) > 0).all():
        return False
    slope, start = np.polyfit(x, t, 1)
    step = slope * np.ptp(x) / (len(t) - 1)
    if not (start > 1.3 * step or t[0] > 1.5 * (t[2] - t[0])):
        return False
    running, from_rest, as_laps = _misses(series)
    if len(t) == 3:
        return bool(abs((scale or 0) / slope) > USUAL_SPEED and from_rest > as_laps / 2)
    # At an everyday speed, a clock that started early explains a late start, so the bend must be plain.
    brisk = (len(t) == 4 and start < 5 * step) or not abs((scale or np.inf) / slope) < EVERYDAY_SPEED
    return bool(as_laps < min((0.7 if brisk else 0.15) * running, from_rest, 0.1 * len(t) * step**2))


def _verdict(roll: Roll, x_unit: str, y_unit: str) -> Verdict:
    """Running times start about a step from zero. Lap times stay many steps from it, and barely change."""
    series = roll.series
    if (trend := _trend(series)) is None:
        return "running"
    late_by = trend.lead - series.y.min() / trend.spacing
    # The laps of a ball that speeds up fall down the page.
    falling = series.y[-1] > series.y[0] and series.x[-1] < series.x[0] and middle(np.diff(series.x)) < 0
    if roll.lap_times:
        return "running" if trend.straight and not falling and len(series.x) > 3 and late_by < 0.8 else "lap"
    if (trend.lead <= EARLY or abs(late_by) <= 1.5) and not falling:
        return "running"
    if _starts_from_rest(series, x_unit, y_unit):
        return "running"
    return _by_speed(series, trend, units.factor(units.per(y_unit, x_unit), "m/s"), falling)


def _by_speed(series: Series, trend: Trend, scale: float | None, falling: bool) -> Verdict:
    """`scale` takes the file's speeds to m/s."""
    spacing, step, lead, straight = trend
    speed = spacing / step * scale if scale else (USUAL_SPEED + TOP_SPEED) / 2
    lap_speed = spacing / middle(series.x[series.x > 0]) * (scale or 1)
    usual = speed <= USUAL_SPEED and (straight or lead <= LATE)
    brisk = speed <= BRISK_SPEED and lead <= LATE and not falling
    if usual or brisk or lap_speed < (CRAWL if straight else CRAWL / 100):
        return "running"
    if speed > TOP_SPEED:
        return "lap" if not straight and lead > VERY_LATE else "either"
    # The standard error of the least-squares slope over the slope.
    error = np.sqrt(max(np.corrcoef(series.x, series.y)[0, 1] ** -2 - 1, 0) / max(len(series.x) - 2, 1))
    if error > HOPELESS and lead > VERY_LATE:
        return "lap"
    # Rough timing of a few stations makes an ordinary speed look high now and then.
    least = speed / (1 + 2 * error) if error > ROUGH else speed
    return "running" if error < HOPELESS and least <= USUAL_SPEED else "probably running"


def settle_laps(
    rolls: list[Roll], x_unit: str, y_unit: str, told: Verdict | None
) -> tuple[list[Series], Finding | None]:
    """The series with running times (none if that cannot be settled), and what is to be said of it."""
    unit, series = units.per(y_unit, x_unit), [roll.series for roll in rolls]
    if not told and all(RUNNING in roll.title.lower() for roll in rolls):
        told = "running"
    verdicts = [told or _verdict(roll, x_unit, y_unit) for roll in rolls]
    for at, one in enumerate(series):
        if (
            not told
            and verdicts[at] == "running"
            and _like_slowing_laps(one, units.factor(unit, "m/s"))
            and not is_a_drop(one, x_unit, y_unit)
        ):
            verdicts[at] = "probably running"
    counts = Counter(verdicts)
    likely = counts["lap"] + counts["either"]
    if not likely and 2 * counts["probably running"] <= len(rolls):
        return series, None
    example = next(roll for roll, verdict in zip(rolls, verdicts, strict=True) if verdict != "running")
    shown = ", ".join(map(number, example.series.x[:3])) + "…" * (len(example.series.x) > 3)
    seen = f"The times in {example.title} ({with_unit(shown, x_unit)})"
    if counts["lap"] and 2 * likely > len(rolls):
        added = [
            roll.series if own == "running" else _added_up(roll)
            for roll, own in zip(rolls, verdicts, strict=True)
        ]
        return added, _laps_added(seen, bool(told or example.lap_times or example.lap_lengths))
    open_ = 2 * counts["either"] > len(rolls)
    return [] if open_ else series, _doubt(example.series, seen, unit, open_)


def _doubt(series: Series, seen: str, unit: str, open_: bool) -> Finding:
    spacing, step, _, _ = _trend(series) or (0, 1, 0, 0)
    as_laps, as_running = (
        with_unit(number(spacing / time, 2), unit) for time in (middle(series.x[series.x != 0]), step)
    )
    message = (
        f"{seen} may be lap times, each from the station before, which would give about {as_laps}. As "
        f"running times they give about {as_running}. Name the column “Lap time” or “Running time”."
    )
    if open_:
        return Finding(
            code="lap-times", title="Lap times or running times?", message=message, config="times: lap"
        )
    message += " They were taken as running times."
    return Finding(code="lap-times", title="Lap times?", message=message, config="times: running")


def _laps_added(seen: str, told: bool) -> Finding:
    title = "Lap times were added up"
    if told:
        message = f"{seen} are lap times, each from the station before. They were added up to running times."
        return Finding(code="lap-times", title=title, message=message, matters=False)
    message = (
        f"{seen} do not grow from station to station, so they were taken as lap times and added up. Name "
        "the column “Lap time” to confirm this, or “Running time” if it is wrong."
    )
    return Finding(code="lap-times", title=title, message=message, config="times: lap")


def _added_up(roll: Roll) -> Series:
    series, count = roll.series, roll.unbroken
    places = series.y[:count]
    if count and ((roll.lap_lengths and not np.all(np.diff(places) > 0)) or not np.ptp(places)):
        places = np.cumsum(places)  # each lap's own length
    parts = {name: getattr(series, name) for name in ("x_cells", "y_cells", "x_error", "y_error")}
    kept = {name: values[:count] for name, values in parts.items() if values is not None}
    return replace(series, x=np.cumsum(series.x[:count]).round(9), y=places, summed=True, **kept)
