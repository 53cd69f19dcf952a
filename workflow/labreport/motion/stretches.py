"""Which stretch of a track a grader would read, and whether that is the only fair answer."""

from collections import Counter
from typing import Literal, NamedTuple, get_args

import numpy as np

from labreport.motion.oscillation import swings
from labreport.motion.pieces import MOVED, WANDER, Piece, cut, echoes, noise_of, piece
from labreport.spacing import middle

Kind = Literal["velocity", "acceleration", "period"]
FEWEST_POINTS = 5
STEADY = 0.25  # the most by which a steady velocity changes, as a share of itself
SETTLED, NEARLY_SETTLED = 0.1, 0.14  # and one that has stopped growing
SAME_VELOCITY, SAME_ACCELERATION = 0.12, 0.3
# Shares of the travel. An episode runs from rest or an impact to the next.
SLIGHT = 0.04  # of the track's: less is a nudge or the sensor's drift
SUBSTANTIAL = 0.35  # of the longest episode's: less is someone setting up
RIVAL, MOSTLY_STEADY, MOSTLY_UNIFORM = 0.18, 0.45, 0.65  # of the episode's
REBOUND = 0.93  # of the speed. What goes all the way back faster than this may be a second motion
FADED = 0.5  # of the acceleration at first
LEAP = 4  # times the fastest step nearby: the sensor has lost the object
REST, ECHO, BEFORE, AFTER, IMPACT = (
    "at rest",
    "a sensor echo",
    "before the motion that is fitted",
    "after the motion that is fitted",
    "after the impact",
)


class Track(NamedTuple):
    """One run without its echoes, in order of time."""

    places: np.ndarray  # of each point in the series
    t: np.ndarray
    x: np.ndarray
    noise: float
    echoes: np.ndarray  # indices in the series
    pieces: list[Piece]
    episodes: list[list[Piece]]  # the pieces that move
    swinging: Piece | None
    period: float


class Reading(NamedTuple):
    kind: Kind
    stretch: Piece
    sure: bool


def track_of(t: np.ndarray, x: np.ndarray, used: np.ndarray) -> Track | None:
    """None if there are too few points, or if time does not go forward."""
    index = np.flatnonzero(used)
    index = index[np.argsort(t[index], kind="stable")]
    if len(index) < FEWEST_POINTS or not np.ptp(x[index]) or not middle(np.diff(t[index])) > 0:
        return None
    wild = echoes(x[index])
    stray, index = index[wild], index[~wild]
    t, x, noise = t[index], x[index], noise_of(x[index])
    if not np.ptp(x):
        return None
    pieces = _whole(t, x, noise) or _merged(t, x, cut(t, x, noise))
    found = swings(t, x, noise) if len(pieces) > 1 else None
    swinging = Piece(found.start, found.stop, 0, 0, 0, 0) if found else None
    return Track(
        index,
        t,
        x,
        noise,
        stray,
        pieces,
        _episodes(t, x, noise, pieces),
        swinging,
        found.period if found else 0,
    )


def _whole(t: np.ndarray, x: np.ndarray, noise: float) -> list[Piece]:
    """One piece, if a parabola leaves no more than noise. A short track's noise is only roughly known."""
    left = x - np.polynomial.Polynomial.fit(t, x, 2)(t)
    scatter = np.hypot(noise * (1.1 + 12 / len(t)), WANDER / 3 * np.ptp(x))
    return [_fitted(t, x, 0, len(t))] if left.std() < scatter and np.abs(left).max() < 5 * scatter else []


def _fitted(t: np.ndarray, x: np.ndarray, start: int, stop: int) -> Piece:
    """A parabola if it is clearly better than a line."""
    own, middle_ = slice(start, stop), (t[start] + t[stop - 1]) / 2
    line, bent = (np.polyfit(t[own] - middle_, x[own], degree, full=True)[1].sum() for degree in (1, 2))
    spare = stop - start - 3
    return piece(
        t, x, start, stop, 2 if spare > 1 and (line - bent) * spare > (12 + 60 / spare) * bent else 1
    )


def is_steady(one: Piece) -> bool:
    return abs(one.acceleration * one.duration) <= STEADY * abs(one.velocity)


def _agree(one: Piece, two: Piece) -> bool:
    if is_steady(one) and is_steady(two):
        return abs(one.velocity - two.velocity) <= SAME_VELOCITY * max(abs(one.velocity), abs(two.velocity))
    largest = max(abs(one.acceleration), abs(two.acceleration))
    return abs(one.acceleration - two.acceleration) <= SAME_ACCELERATION * largest


def _merged(t: np.ndarray, x: np.ndarray, pieces: list[Piece]) -> list[Piece]:
    """Neighbours that carry on alike become one, across a glitch of a few points too."""
    merged: list[Piece] = []
    for new in pieces:
        at = next(
            (
                at
                for at in range(len(merged) - 1, -1, -1)
                if merged[at].stop - merged[at].start >= FEWEST_POINTS
            ),
            None,
        )
        if (
            at is not None
            and new.travel
            and new.start - merged[at].stop <= 2 + len(t) // 50
            and _carries_on(t, x, merged[at], new)
        ):
            merged[at:] = [_fitted(t, x, merged[at].start, new.stop)]
        else:
            merged.append(new)
    return merged


def _carries_on(t: np.ndarray, x: np.ndarray, one: Piece, two: Piece) -> bool:
    """Whether one line or one parabola does for both, to the eye."""
    if not one.travel:
        return False
    both, own = _fitted(t, x, one.start, two.stop), slice(one.start, two.stop)
    miss = (
        np.percentile(np.abs(x[own] - np.polynomial.Polynomial.fit(t[own], x[own], 2)(t[own])), 90)
        / both.travel
    )
    smooth = abs(one.ends[1] - two.ends[0]) < STEADY * max(map(abs, both.ends))
    if is_steady(one) and is_steady(two):
        return bool(_agree(one, two) and miss < 8 * WANDER)
    return bool(smooth and (miss < WANDER or (_agree(one, two) and miss < 5 * WANDER)))


def _episodes(t: np.ndarray, x: np.ndarray, noise: float, pieces: list[Piece]) -> list[list[Piece]]:
    least = max(MOVED * noise, SLIGHT * max(each.travel for each in pieces))
    episodes: list[list[Piece]] = []
    for new in (each for each in pieces if each.travel > least):
        last = episodes[-1][-1] if episodes else None
        if last and _link(t, x, last, new) == "on":
            episodes[-1].append(new)
        else:
            episodes.append([new])
    return episodes


def _link(t: np.ndarray, x: np.ndarray, one: Piece, two: Piece) -> Literal["on", "impact", "leap", "pause"]:
    between = slice(one.stop - 1, two.start + 1)
    fastest = max(map(abs, (*one.ends, *two.ends)))
    if np.any(np.abs(np.diff(x[between])) > LEAP * fastest * np.diff(t[between])):
        return "leap"
    if t[two.start] - t[one.stop - 1] > max(min(one.duration, two.duration) / 2, 3 * middle(np.diff(t))):
        return "pause"
    turned = one.ends[1] * two.ends[0] < 0 and abs(one.ends[1]) > STEADY * max(map(abs, one.ends))
    return "impact" if turned else "on"


def _travel(episode: list[Piece]) -> float:
    return sum(each.travel for each in episode)


def main_episode(track: Track) -> list[Piece]:
    most = max(map(_travel, track.episodes))
    return next(episode for episode in track.episodes if _travel(episode) >= SUBSTANTIAL * most)


def substantial(track: Track) -> list[Piece]:
    moving = [each for episode in track.episodes for each in episode]
    return [each for each in moving if each.travel >= RIVAL / 2 * max(map(_travel, track.episodes))]


def read(track: Track, wanted: Kind | None = None) -> Reading | None:
    """None if nothing moves. `wanted` is the kind that the other runs, or the model, call for."""
    if track.swinging and wanted in (None, "period"):
        return Reading("period", track.swinging, True)
    if not track.episodes or wanted == "period":
        return None
    episode = main_episode(track)
    steady, total = [each for each in episode if is_steady(each)], _travel(episode)
    flat = max(steady, key=lambda each: each.travel, default=None)
    unsettled = flat and flat.acceleration / flat.velocity * flat.duration > SETTLED
    if (not flat or unsettled or flat.travel < MOSTLY_STEADY * total) and wanted != "acceleration":
        flat = _terminal(track, episode, told=bool(wanted)) or flat
    bent = max((each for each in episode if each not in steady), key=lambda each: each.travel, default=None)
    kind = wanted or (
        "velocity"
        if flat and (not bent or flat.travel >= min(bent.travel, MOSTLY_STEADY * total))
        else "acceleration"
    )
    best = flat if kind == "velocity" else bent
    if best is None:
        return Reading(kind, piece(track.t, track.x, episode[0].start, episode[-1].stop), False)
    if (
        kind == "velocity"
        and best not in steady
        and abs(best.acceleration / best.velocity) * best.duration > NEARLY_SETTLED
    ):
        return Reading(kind, best, False)
    enough = best.travel >= (MOSTLY_STEADY if kind == "velocity" else MOSTLY_UNIFORM) * total
    rivals = [
        each
        for each in steady
        if each.travel >= RIVAL * total and each is not best and not _agree(each, best)
    ]
    return Reading(kind, best, enough and not rivals and _stands_alone(track, episode, best))


def _terminal(track: Track, episode: list[Piece], told: bool) -> Piece | None:
    """The second half of the way, if the speeding up has died away by then, as it does against drag."""
    t, x, start, stop = track.t, track.x, episode[0].start, episode[-1].stop
    half = start + int(np.argmin(np.abs(x[start:stop] - (x[start] + x[stop - 1]) / 2)))
    if min(half - start, stop - half) < FEWEST_POINTS:
        return None
    first, second = piece(t, x, start, half), piece(t, x, half, stop)
    fading = first.acceleration * first.velocity > 0 and abs(second.acceleration) < FADED * abs(
        first.acceleration
    )
    return second if is_steady(second) and (fading or told) else None


def _stands_alone(track: Track, episode: list[Piece], best: Piece) -> bool:
    """Whether every other substantial episode is a rebound, the sensor's confusion, or more of the same."""
    place = track.episodes.index(episode)
    if any(_travel(each) >= RIVAL * _travel(episode) for each in track.episodes[:place]):
        return False
    later = track.episodes[place + 1 :]
    link = _link(track.t, track.x, episode[-1], later[0][0]) if later else "leap"
    back = abs(later[0][0].ends[0] / episode[-1].ends[1]) if link == "impact" else np.inf
    short = bool(later) and _travel(later[0]) < MOSTLY_UNIFORM * _travel(episode)
    rebounds = back <= (1 + SAME_VELOCITY if short else REBOUND)
    others = [
        max(each, key=lambda one: one.travel)
        for each in later
        if _travel(each) >= SUBSTANTIAL * _travel(episode)
    ]
    return link == "leap" or rebounds or all(_agree(each, best) for each in others)


def commonest(readings: list[Reading | None]) -> Kind | None:
    """A tie goes to the simpler motion, whichever run comes first."""
    kinds = Counter(each.kind for each in readings if each)
    return max(get_args(Kind), key=kinds.__getitem__) if kinds else None


def reasons(track: Track, stretch: Piece) -> dict[int, str]:
    """Why each point outside the stretch is left out."""
    words = np.where(np.arange(len(track.t)) < stretch.start, BEFORE, AFTER).astype(object)
    moving = [each for episode in track.episodes for each in episode]
    for each in track.pieces:
        if each not in moving and each.stop - each.start >= FEWEST_POINTS - 2 and not track.swinging:
            words[each.start : each.stop] = REST
    later = next((each for each in moving if each.start >= stretch.stop), None)
    if later and stretch in moving and _link(track.t, track.x, stretch, later) == "impact":
        words[stretch.stop :] = IMPACT
    # Nothing gets back so fast from where the motion ended.
    steps = np.abs(np.diff(track.x[stretch.stop - 1 :]) / np.diff(track.t[stretch.stop - 1 :]))
    if (
        stretch.travel
        and (
            leaps := np.flatnonzero(
                steps > LEAP * max(map(abs, stretch.ends)) + MOVED * track.noise / middle(np.diff(track.t))
            )
        ).size
    ):
        words[stretch.stop + leaps[0] :] = ECHO
    outside = np.r_[: stretch.start, stretch.stop : len(track.t)]
    return dict(zip(track.places[outside].tolist(), words[outside].tolist(), strict=True))
