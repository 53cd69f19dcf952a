"""A lab's sections: its folders, or else the roster's."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from labreport.course import LABS, display_name
from labreport.grading.people.parties import whole_class
from labreport.grading.people.record import lab_of, section_of
from labreport.grading.people.roster import section_key


def in_section(course: Path, folder: str, datasets: Sequence[str]) -> list[str]:
    """The datasets of "ball/section1", whether a folder or the roster puts them there."""
    lab, _, section = folder.partition("/")
    own = [dataset for dataset in datasets if lab_of(dataset) == lab]
    if not section or "/" in section or not (key := section_key(section)):
        return [dataset for dataset in own if dataset.startswith(f"{folder}/")]
    filed = {dataset for dataset in own if section_of(dataset) and section_key(section_of(dataset)) == key}
    enrolled = {
        dataset
        for party in whole_class(course, own).parties
        if any(section_key(member.section) == key for member in party.members)
        for dataset in party.datasets
    }
    # Someone who made up the lab on another day belongs where their file is.
    return sorted(filed | {dataset for dataset in enrolled if not (filed and section_of(dataset))})


def printed_sections(course: Path, datasets: Sequence[str]) -> list[str]:
    """Those that have a PDF under results/labs, and still have files."""
    folders = [f"{path.parent.name}/{path.stem}" for path in sorted((course / LABS).glob("*/*.pdf"))]
    return [folder for folder in folders if in_section(course, folder, datasets)]


def section_names(datasets: Iterable[str], listed: Iterable[str]) -> dict[str, str]:
    """One name for each way to write a section. A folder's goes before the roster's."""
    names = ["", *sorted({section_of(display_name(dataset)) for dataset in datasets}), *sorted(set(listed))]
    first: dict[str, str] = {}
    return {name: first.setdefault(section_key(name) or name, name) for name in names}
