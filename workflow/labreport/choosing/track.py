"""A sensor's track: the stretch to fit in each run, and what it shows. All runs of a file are read alike."""

import numpy as np
from msgspec.structs import replace

from labreport import units
from labreport.dataset import Dataset
from labreport.fit.choice import Choice
from labreport.fit.exclusions import left_out
from labreport.fit.line import textbook
from labreport.models.catalogue import ACCELERATION, SINE
from labreport.motion import stretches
from labreport.motion.pieces import Piece, piece
from labreport.motion.stretches import Kind, Reading, Track
from labreport.result import Headline, Stretch
from labreport.settings import Settings

KINDS: dict[str, Kind] = {"line": "velocity", "quadratic": "acceleration", "sine": "period"}
DOUBTED = 1 / 3  # the share of runs that may be unclear, among others that are not
MOST_STRETCHES = 40


def choose(dataset: Dataset, settings: Settings) -> Choice:
    tracks = {s: track for s in range(len(dataset.series)) if (track := _track(dataset, s, settings))}
    out = {s: dict.fromkeys(track.echoes.tolist(), stretches.ECHO) for s, track in tracks.items()}
    named = (settings.model or "").strip().lower() or (
        "line" if settings.fixed or settings.bounds or settings.start else ""
    )
    own = stretches.commonest([stretches.read(track) for track in tracks.values()])
    if own is None or (named and named not in KINDS):
        return Choice(out=out)
    kind = KINDS.get(named, own)
    readings = {s: _reading(track, kind, own) for s, track in tracks.items()}
    # A range is the grader's own choice of the stretch, and `points: all` leaves none.
    if settings.range or settings.points == "all":
        whole = all(
            each and each.stretch.stop - each.stretch.start > 0.9 * len(tracks[s].t)
            for s, each in readings.items()
        )
        return _with_model(Choice(out=out), kind, named) if whole else Choice(out=out)
    for s, reading in readings.items():
        out[s] |= stretches.reasons(tracks[s], reading.stretch if reading else Piece(0, 0, 0, 0, 0, 0))
    doubted = tuple(s for s, reading in readings.items() if not (reading and reading.sure))
    listed = [
        each for s, reading in readings.items() if reading for each in _table(dataset, s, tracks[s], reading)
    ]
    choice = Choice(
        out=out,
        doubted=doubted * (len(doubted) > DOUBTED * len(readings)),
        stretches=tuple(listed[:MOST_STRETCHES]),
    )
    changes = [
        abs(one.acceleration * one.duration) > stretches.SETTLED * abs(one.velocity)
        for each in readings.values()
        if each
        for one in [each.stretch]
    ]
    if kind == "velocity" and 2 * sum(changes) > len(changes) and dataset.declaration.plain:
        choice = replace(choice, quantity=f"mean {dataset.declaration.words}")
    return _with_model(choice, kind, named) if kind == own else choice


def _track(dataset: Dataset, s: int, settings: Settings) -> Track | None:
    series, used = dataset.series[s], np.ones(len(dataset.series[s].x), bool)
    used[list(left_out(series, settings))] = False
    return stretches.track_of(series.x, series.y, used)


def _reading(track: Track, kind: Kind, own: Kind) -> Reading | None:
    """A model that is named, though the motion is of another kind, gets all of the motion."""
    if kind == own:
        return stretches.read(track, kind)
    if track.swinging or not track.episodes:
        return Reading(kind, track.swinging or piece(track.t, track.x, 0, len(track.t)), True)
    episode = stretches.main_episode(track)
    return Reading(kind, piece(track.t, track.x, episode[0].start, episode[-1].stop), True)


def _with_model(choice: Choice, kind: Kind, named: str) -> Choice:
    model = None if named else {"velocity": None, "acceleration": ACCELERATION, "period": SINE}[kind]
    return replace(choice, track=kind, model=model)


def _table(dataset: Dataset, s: int, track: Track, reading: Reading) -> list[Stretch]:
    """A run's stretches, if it has several steady ones or no single answer."""
    pieces = stretches.substantial(track)
    if (
        reading.kind == "period"
        or len(pieces) < 2
        or (reading.sure and sum(map(stretches.is_steady, pieces)) < 2)
    ):
        return []
    rows = []
    for each in pieces:
        line = textbook(track.t[each.start : each.stop], track.x[each.start : each.stop])
        unit = units.per(dataset.y.unit, dataset.x.unit)
        rows.append(
            Stretch(
                series=dataset.series[s].name,
                start=float(track.t[each.start]),
                end=float(track.t[each.stop - 1]),
                velocity=Headline(
                    quantity="velocity", value=line.slope, uncertainty=line.slope_se, unit=unit
                ),
                acceleration=None if stretches.is_steady(each) else each.acceleration,
                used=bool(each.start < reading.stretch.stop and reading.stretch.start < each.stop),
            )
        )
    return rows
