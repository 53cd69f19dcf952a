"""Datasets that hold the same numbers, found by hashing and kept only when chance cannot explain them.

A copy in other units, or with fewer decimals, is its source rounded to the copy's grid: its units and last
digits. So for each grid in the course, every dataset is rounded to it and looked up among the datasets that
were written on it. A dataset is filed under the sum of its points' hashes, and under that sum less any one
or two points, so two datasets share a key when they differ in at most two points, in whatever order.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from labreport import units
from labreport.analysis import Analysis

KEPT = 40  # points of each dataset
KEYED = 12  # of those, the ones with the lowest hashes make the keys
FEWEST = 4
DIGITS = 6  # a spreadsheet may have changed the later ones
# The number of false pairs to expect in a course in which every dataset only just met the test.
CHANCE = 0.05
FRAME_RATES = (24, 25, 29.97, 30, 50, 59.94, 60, 120, 240)
# A frame's length in last digits, for times written with two to five decimals.
FRAMES = np.array([10**decimals / rate for decimals in range(2, 6) for rate in FRAME_RATES])
BY_ACCIDENT = 0.003  # the most chance that times which are not of frames fall on them
MIXERS = np.array([0xBF58476D1CE4E5B9, 0x94D049BB133111EB], dtype=np.uint64)  # of SplitMix64


class Sample(NamedTuple):
    """The little that is kept of one dataset."""

    dataset: str
    points: np.ndarray  # rows of (x, y)
    units: tuple[str, str]
    noisy: int  # the column that carries the scatter
    scatter: float
    experiment: str
    molar_mass: float | None = None


class MatchingSet(NamedTuple):
    datasets: list[str]
    differing: int  # the most points in which two linked datasets differ
    converted: bool


def sample(dataset: str, analysis: Analysis) -> Sample | None:
    """The middle of the sorted points, which neither their order nor their units can change."""
    data = analysis.data
    if sum(len(series.x) for series in data.series) < FEWEST:
        return None
    points = np.column_stack(
        [np.concatenate([s.x for s in data.series]), np.concatenate([s.y for s in data.series])]
    )
    noisy = "xy".index(analysis.noisy)
    order = np.lexsort((points[:, noisy], points[:, 1 - noisy]))
    start = max(0, (len(order) - KEPT) // 2)
    residual = np.concatenate([trace.residual for trace in analysis.traces] or [np.empty(0)])
    residual = residual[np.isfinite(residual)]
    if len(residual) < FEWEST:
        residual = points[order, noisy] - points[:, noisy].mean()
    # Second differences are blind to a curve that the model missed, which is no evidence of copying.
    scatter = min(math.hypot(*residual[:200]), 0.6 * math.hypot(*np.diff(residual[:200], 2)))
    scatter /= math.sqrt(min(len(residual), 200) - 2)
    kept = points[order[start : start + KEPT]]
    return Sample(
        dataset,
        kept,
        (data.x.unit, data.y.unit),
        noisy,
        scatter,
        f"{data.experiment} {noisy}",
        data.declaration.molar_mass,
    )


def same_numbers(samples: Sequence[Sample], ties: Mapping[str, set[object]] = {}) -> list[MatchingSet]:
    """Datasets that share one of their `ties`, such as a student or a lab group, may well share numbers."""
    if len(samples) < 2:
        return []
    points = np.full((len(samples), max(len(s.points) for s in samples), 2), np.nan)
    for place, one in enumerate(samples):
        points[place, : len(one.points)] = one.points
    steps = _steps(points)
    scatter = _steadied_scatter(samples)
    links: dict[tuple[int, int], int] = {}
    for members, native, step in _grids(samples, steps):
        chosen = [samples[member] for member in members]
        counts = np.rint(points[members] / step[:, None, :])
        noisy = np.array([one.noisy for one in chosen])
        view = _View(counts, noisy, scatter[members] / step[np.arange(len(members)), noisy])
        for hub, others in view.candidates(native).items():
            for other, differing in view.beyond_chance(hub, others):
                pair = int(min(members[hub], members[other])), int(max(members[hub], members[other]))
                links[pair] = min(differing, links.get(pair, differing))
    groups = _groups(samples, links)
    return [group for group in groups if not set.intersection(*(ties.get(d, set()) for d in group.datasets))]


def _steps(points: np.ndarray) -> np.ndarray:
    """For each dataset's x and y, the power of ten of the last digit. A stray value or two may have more."""
    size = np.nanmedian(np.abs(points), axis=1)
    size = np.where(size > 0, size, np.nanmax(np.abs(points), axis=1))
    finest = np.floor(np.log10(np.where(size > 1e-200, size, 1))) - DIGITS + 1
    counts = np.nan_to_num(np.rint(points / 10 ** finest[:, None, :]))
    strays = np.minimum(2, np.isfinite(points).sum(axis=1) // 5)
    return 10 ** (finest + sum((counts % 10**k != 0).sum(axis=1) <= strays for k in range(1, DIGITS)))


def _steadied_scatter(samples: Sequence[Sample]) -> np.ndarray:
    """Ten points know their own scatter poorly, so it is drawn toward that of the same experiment."""
    scatter = np.array([one.scatter for one in samples])
    peers = defaultdict(list)
    for place, one in enumerate(samples):
        peers[one.experiment, one.units[one.noisy]].append(place)
    for places in peers.values():
        scatter[places] = np.clip(np.median(scatter[places]), scatter[places] / 4, scatter[places] * 2.5)
    return scatter


def _grids(
    samples: Sequence[Sample], steps: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The datasets that a grid can hold, which of them were written on it, and its step in their units."""
    # First each by its own digits, which also finds a copy whose unit is missing or wrong.
    yield np.arange(len(samples)), np.ones(len(samples), bool), steps
    by_units, by_grid = defaultdict(list), defaultdict(list)
    for place, one in enumerate(samples):
        by_units[one.units].append(place)
        by_grid[one.units, tuple(steps[place])].append(place)
    for (own, step), natives in by_grid.items():
        masses = [samples[natives[0]].molar_mass] * 2
        factors = {
            other: scale for other in by_units if all(scale := [*map(units.factor, own, other, masses)])
        }
        members = np.concatenate([by_units[other] for other in factors])
        if len(members) > 1:
            scales = np.repeat(list(factors.values()), [len(by_units[other]) for other in factors], axis=0)
            yield members, np.isin(members, natives), scales * step


def _mixed(values: np.ndarray) -> np.ndarray:
    for mixer in MIXERS:
        values = (values ^ (values >> np.uint64(30))) * mixer
    return values ^ (values >> np.uint64(31))


class _View:
    """Some datasets on one grid, as whole numbers of its steps."""

    def __init__(self, counts: np.ndarray, noisy: np.ndarray, scatter: np.ndarray) -> None:
        self.present = np.isfinite(counts).all(axis=2)
        self.scatter = scatter
        self.values = counts[np.arange(len(counts)), :, noisy]
        each = _mixed((counts + 0.0).view(np.uint64) + MIXERS[0])
        # A sum, so that swapping the two columns changes nothing. 0 stands for no point.
        self.hashes = np.where(self.present, _mixed(each[:, :, 0] + each[:, :, 1]), np.uint64(0))
        self.all_hashes = np.sort(self.hashes[self.present])
        self.all_values = np.sort(self.values[self.present])

    def candidates(self, native: np.ndarray) -> dict[int, list[int]]:
        """For the first native dataset under each key, the others under it."""
        possible = np.flatnonzero(self._shares_enough(native))
        lowest = np.sort(self.hashes[possible] - np.uint64(1), axis=1)[:, :KEYED] + np.uint64(1)
        lowest = np.pad(lowest, ((0, 0), (0, 2)))
        first, second = np.triu_indices(lowest.shape[1], 1)
        keys = lowest.sum(axis=1, keepdims=True) - lowest[:, first] - lowest[:, second]
        natives = possible[native[possible]]
        if not len(natives):
            return {}
        known, place = np.unique(keys[native[possible]], return_index=True)
        at = np.searchsorted(known, keys).clip(max=len(known) - 1)
        hubs = natives[place[at] // keys.shape[1]]
        hit = (known[at] == keys) & (hubs != possible[:, None])
        found = defaultdict(list)
        for pair in np.unique((hubs * len(native) + possible[:, None])[hit]).tolist():
            found[pair // len(native)].append(pair % len(native))
        return found

    def _shares_enough(self, native: np.ndarray) -> np.ndarray:
        """Most datasets have too many points of their own to be anyone's copy."""
        shared = _within(self.all_hashes, self.hashes) > 1
        shared &= native[:, None] | (_within(np.sort(self.hashes[native], axis=None), self.hashes) > 0)
        return (self.present & ~shared).sum(axis=1) <= 2

    def beyond_chance(self, hub: int, others: list[int]) -> Iterator[tuple[int, int]]:
        """The others that chance would hardly match so well, and in how many points they differ."""
        cluster = [hub, *others]
        hashes, values = self.hashes[hub][self.present[hub]], self.values[hub][self.present[hub]]
        inside = self.present[cluster]
        # How many other datasets have each point.
        rivals = _within(self.all_hashes, hashes) - _within(np.sort(self.hashes[cluster][inside]), hashes)
        agree = self._agreement(values, cluster)
        own = Counter(hashes.tolist())
        for other in others:
            theirs = Counter(self.hashes[other][self.present[other]].tolist())
            common = own & theirs
            size = max(own.total(), theirs.total())
            differing = size - common.total()
            if differing > 2 or common.total() < FEWEST:
                continue
            rarest = min(
                n for point, n in zip(hashes.tolist(), rivals.tolist(), strict=True) if point in common
            )
            pairs = len(self.hashes) * (rarest + 1) / 2
            expected = pairs * math.comb(size, differing) * agree ** (len(common) - 1)
            if expected < CHANCE:
                yield other, differing

    def _agreement(self, values: np.ndarray, cluster: list[int]) -> float:
        """The chance that two honest readings are equal: step / (2√π σ) for normal scatter."""
        reach = math.sqrt(math.pi) * self.scatter[cluster].min()
        # Video frames or a converted unit make the step coarser than its digits. The rest of the class
        # then has these very values more often than their neighbours.
        own = np.sort(self.values[cluster][self.present[cluster]])
        width = math.ceil(min(reach, 10**DIGITS))
        same, near = (
            int((_within(self.all_values, values, w) - _within(own, values, w)).sum()) for w in (0, width)
        )
        step = same / ((near + 10) / (2 * width + 1))
        step = max(step if step > 1.6 and same > 3 else 1, _frame_length(values))
        return min(1, step / (2 * reach)) if reach > 0 else 1


def _frame_length(values: np.ndarray) -> float:
    """In last digits, if every value is the time of a video's frame. A small class cannot show that."""
    frames = FRAMES[BY_ACCIDENT ** (-1 / len(values)) < FRAMES]
    off = np.abs(values[:, None] - np.rint(values[:, None] / frames) * frames)
    return float(frames[(off <= 0.501).all(axis=0)].max(initial=1))


def _within(ordered: np.ndarray, values: np.ndarray, width: float = 0) -> np.ndarray:
    """How many of the sorted numbers lie within `width` of each value."""
    low, high = (values - width, values + width) if width else (values, values)
    return np.searchsorted(ordered, high, "right") - np.searchsorted(ordered, low, "left")


def _groups(samples: Sequence[Sample], links: dict[tuple[int, int], int]) -> list[MatchingSet]:
    neighbours: dict[int, dict[int, int]] = defaultdict(dict)
    for (first, second), differing in links.items():
        neighbours[first][second] = neighbours[second][first] = differing
    groups = []
    while neighbours:
        members, differing = [next(iter(neighbours))], 0
        seen = set(members)
        for member in members:
            linked = neighbours.pop(member)
            differing = max(differing, *linked.values())
            members += linked.keys() - seen
            seen.update(linked)
        converted = len({samples[member].units for member in members}) > 1
        groups.append(
            MatchingSet(sorted(samples[member].dataset for member in members), differing, converted)
        )
    return sorted(groups)
