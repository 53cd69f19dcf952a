"""How the class did in one lab: its typical result, each section's, and the commonest findings."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from statistics import median
from typing import NamedTuple

from labreport import units
from labreport.grading.pages.entry import IndexRow, natural
from labreport.grading.pages.plot import Plot, PlottedResult, draw
from labreport.wording import sentence

# The median absolute deviation of a normal distribution, in standard deviations.
MAD_PER_SD = 0.6744897501960817
COMMONEST = 6
FAR_SPREADS = 5  # from the typical value, for a result to be far from the class
FEWEST_IN_A_CLASS = 4
ABOUT_EXPECTED = ("expected-mismatch", "bad-expected")


class ResultKind(NamedTuple):
    symbol: str
    conditions: tuple[str, ...]
    unit: str
    molar_mass: float | None

    def converts_to(self, other: "ResultKind") -> bool:
        return self._replace(unit=other.unit) == other and bool(
            units.factor(self.unit, other.unit, self.molar_mass)
        )


class Typical(NamedTuple):
    n: int
    flagged: int
    value: float
    spread: float | None
    without_flagged: bool


class Measure(NamedTuple):
    """The results of one lab that can be set on one axis."""

    quantity: str
    unit: str
    confidence: float | None  # None if the datasets differ in it
    far: list[str]  # the datasets whose results are far from the typical one
    overall: Typical
    precision: float | None  # what typical values are rounded to: the spread, or else the usual uncertainty
    sections: dict[str, Typical]
    expected: list[tuple[float, float]]  # each value and its uncertainty, or 0
    plot: Plot


class Overview(NamedTuple):
    lab: str
    statuses: Counter[str]
    measures: list[Measure]
    commonest: list[tuple[str, str, int]]  # what it is called, its key in `problems`, and how many datasets


def overview(lab: str, entries: Sequence[IndexRow]) -> Overview:
    statuses = Counter(entry.status for entry in entries)
    measures = [_measure(kind.unit, alike) for kind, alike in _comparable(entries).items() if alike]
    return Overview(lab, statuses, measures, _commonest(entries))


def _comparable(entries: Sequence[IndexRow]) -> dict[ResultKind, list[IndexRow]]:
    """The results by kind, commonest first. Each joins the commonest unit that it converts to."""
    results = [entry for entry in entries if entry.headline.value is not None]
    kinds = Counter(map(_kind, sorted(results, key=lambda one: (one.headline.quantity, one.headline.unit))))
    alike: dict[ResultKind, list[IndexRow]] = {kind: [] for kind, _ in kinds.most_common()}
    for entry in sorted(results, key=lambda entry: natural(entry.section)):
        alike[next(filter(_kind(entry).converts_to, alike))].append(entry)
    return alike


def _kind(entry: IndexRow) -> ResultKind:
    return ResultKind(entry.headline.symbol, entry.conditions, entry.headline.unit, entry.molar_mass)


def _measure(unit: str, entries: list[IndexRow]) -> Measure:
    points = [_point(entry, unit) for entry in entries]
    sections = defaultdict(list)
    for entry, point in zip(entries, points, strict=True):
        sections[entry.section].append(point)
    overall = typical(points)
    errors = [point.uncertainty for point in points if point.uncertainty]
    confidence, *others = {entry.confidence for entry in entries}
    expected = _expected(entries, unit)
    return Measure(
        # A qualified name, as of a mean, gives way to the plain one.
        quantity=min((entry.headline.quantity for entry in entries), key=len),
        unit=unit,
        confidence=None if others else confidence,
        far=_far(points, overall),
        overall=overall,
        precision=overall.spread or (median(errors) if errors else None),
        sections={name: typical(section) for name, section in sections.items()},
        expected=expected,
        plot=draw(sections, overall.value, overall.spread, expected),
    )


def _point(entry: IndexRow, unit: str) -> PlottedResult:
    headline = entry.headline
    scale = units.factor(headline.unit, unit, entry.molar_mass)
    assert scale is not None and headline.value is not None
    value, uncertainty = headline.value * scale, (headline.uncertainty or 0) * scale
    # An end that is None is open, unless there is no uncertainty at all.
    reach = float("inf") if uncertainty else 0
    low = value - reach if headline.ci_low is None else headline.ci_low * scale
    high = value + reach if headline.ci_high is None else headline.ci_high * scale
    # To leave out those flagged only for missing the expected value would pull the class toward it.
    doubtful = any(finding.matters and finding.code not in ABOUT_EXPECTED for finding in entry.findings)
    return PlottedResult(value, low, high, entry.status != "ok", doubtful, uncertainty, entry.dataset)


def _far(points: Sequence[PlottedResult], overall: Typical) -> list[str]:
    if len(points) < FEWEST_IN_A_CLASS:
        return []
    # A few results can agree better than their uncertainties allow, by chance or by sharing data.
    spread = max(overall.spread or 0, median(point.uncertainty for point in points))
    return [
        point.dataset
        for point in points
        if abs(point.value - overall.value) > FAR_SPREADS * max(spread, point.uncertainty) > 0
    ]


def result_order(entries: Sequence[IndexRow]) -> dict[str, int]:
    """Each result's place in the whole course: by its dimension, and then by its size in one unit."""
    results = [entry for entry in entries if entry.headline.value is not None]
    known = sorted({entry.headline.unit for entry in results})

    @cache
    def scale(unit: str, molar_mass: float | None) -> tuple[str, float]:
        return next(((to, by) for to in known if (by := units.factor(unit, to, molar_mass))), (unit, 1))

    def size(entry: IndexRow) -> tuple[str, float]:
        unit, factor = scale(entry.headline.unit, entry.molar_mass)
        return unit, factor * (entry.headline.value or 0)

    return {entry.dataset: place for place, entry in enumerate(sorted(results, key=size))}


def _expected(entries: list[IndexRow], unit: str) -> list[tuple[float, float]]:
    """Each expected value once, however its conversion was rounded."""
    found = set()
    for entry in entries:
        scale = units.factor(entry.headline.unit, unit, entry.molar_mass)
        if scale and entry.expected and entry.expected.value is not None:
            value, error = entry.expected.value * scale, (entry.expected.uncertainty or 0) * scale
            found.add((float(f"{value:.10g}"), float(f"{error:.10g}")))
    return sorted(found)


def typical(points: Sequence[PlottedResult]) -> Typical:
    """The median, and the standard deviation that the median absolute deviation implies."""
    sound = [point.value for point in points if not point.doubtful]
    enough = len(sound) >= 5 or 2 * len(sound) >= len(points)
    values = sound if enough else [point.value for point in points]
    middle = median(values)
    spread = median(abs(value - middle) for value in values) / MAD_PER_SD if len(values) > 2 else None
    return Typical(len(points), sum(p.flagged for p in points), middle, spread, len(values) < len(points))


def _commonest(entries: Sequence[IndexRow]) -> list[tuple[str, str, int]]:
    counts: Counter[str] = Counter()
    titles = defaultdict(set)
    for entry in entries:
        found = entry.problems
        counts.update(found.keys())
        for code, title in found.items():
            titles[code].add(title)
    ranked = sorted(counts, key=lambda code: (-counts[code], code))[:COMMONEST]
    return [(_called(code, titles[code]), code, counts[code]) for code in ranked]


def _called(code: str, titles: set[str]) -> str:
    """The finding's own title, unless that is about one dataset, as "Check cell B7" is."""
    title = min(titles)
    general = len(titles) == 1 and not any(map(str.isdigit, title))
    return title if general else sentence(code.replace("-", " "))
