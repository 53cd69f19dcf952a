"""A lab's files in the order in which they are graded, and which of them need a person."""

from collections import Counter
from statistics import median
from typing import NamedTuple

from labreport.course import display_name, report_folder
from labreport.desk.state import Desk
from labreport.grading.pages.entry import natural
from labreport.grading.people.parties import Party
from labreport.grading.people.record import lab_of
from labreport.grading.people.roster import section_key
from labreport.result import Result
from labreport.rounding import number, with_unit
from labreport.units import factor

FEWEST_FOR_A_MEDIAN = 5


class Item(NamedTuple):
    folder: str
    party: Party
    section: str
    result: Result | None  # None while the workflow has yet to read it
    to_do: bool

    @property
    def name(self) -> str:
        together = self.party.group and len(self.party.members) > 1
        return self.party.group if together else self.party.name or self.file

    @property
    def file(self) -> str:
        return self.folder.rpartition("/")[2]


def labs(desk: Desk) -> list[str]:
    return sorted({lab_of(display_name(dataset)) for dataset in desk.keys.datasets.values()}, key=natural)


def items(desk: Desk, lab: str) -> list[Item]:
    spelling: dict[str, str] = {}
    found = []
    for party in desk.parties(lab):
        section = spelling.setdefault(section_key(party.section), party.section)
        folders = [folder for folder in map(report_folder, party.datasets) if folder in desk.keys.datasets]
        results = [desk.result(folder) for folder in folders]
        # Where each member of a group has a copy of its upload, one review serves all.
        seen = {result.sha256 for result in results if result and result.reviewed} - {""}
        found += [
            Item(
                folder,
                party,
                section,
                result,
                bool(result and result.needs_review and result.sha256 not in seen),
            )
            for folder, result in zip(folders, results, strict=True)
        ]
    return sorted(found, key=lambda item: (natural(item.section), natural(item.name), item.folder))


def within(queue: list[Item], section: str | None) -> list[Item]:
    return [item for item in queue if not section or section_key(item.section) == section_key(section)]


def neighbour(queue: list[Item], folder: str, step: int, every: bool) -> Item | None:
    """The next file to do, going round, or with `every` the next of any kind. A step of −1 goes back."""
    at = next((at for at, item in enumerate(queue) if item.folder == folder), 0)
    others = (queue[at + 1 :] + queue[:at])[::step]
    return next((item for item in others if every or item.to_do), None)


def usual_experiment(queue: list[Item]) -> str:
    counts = Counter(item.result.experiment for item in queue if item.result and item.result.experiment)
    return max(counts, key=counts.__getitem__, default="")


def typical(queue: list[Item], result: Result) -> str:
    """The median of the lab's sound results of the same quantity, in this one's unit."""
    own = result.headline
    sound = [item.result.headline for item in queue if item.result and not item.to_do]
    values = [
        other.value * scale
        for other in sound
        if other.value is not None and other.symbol == own.symbol and (scale := factor(other.unit, own.unit))
    ]
    return with_unit(number(median(values), 3), own.unit) if len(values) >= FEWEST_FOR_A_MEDIAN else ""
