"""The key of each output: a hash of all that it is made from. And whether an output is current."""

import os
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from labreport.config import exact_paths, load_config
from labreport.course import (
    DATA,
    FILES,
    LISTS,
    REPORTS,
    display_name,
    find_datasets,
    is_followed,
    list_file,
    override_files,
    report_folder,
)
from labreport.decisions import Decision, decided, decision_name, read_decision
from labreport.errors import UserError
from labreport.grading.people.answers import match_answers
from labreport.grading.people.attachments import beside_data
from labreport.grading.people.lists import unread_lists
from labreport.grading.people.sections import in_section
from labreport.look import Look
from labreport.models.choice import validate
from labreport.pipeline.fingerprint import digest, of_code, of_file, of_files
from labreport.pipeline.overrides import last_overrides
from labreport.pipeline.stamps import Stamp, is_whole, read_stamp
from labreport.resources import FONTS, TEMPLATES
from labreport.settings import ReadSettings, Settings, parse_settings

STEPS = list(FILES)
WITH_NAMES = ("students", "workbook", "index")  # the pages that read the lists
DISTURBED = "made while its sources were changing"


class CourseKeys:
    """A course as it was when this was made. Its reports are known by their folders under results/reports."""

    def __init__(self, course: Path, overrides: Mapping[str, object] | None = None) -> None:
        if not (course / DATA).is_dir():
            raise UserError(
                f"there is no {DATA}/ in {course.absolute()}: `labreport init` makes a course folder"
            )
        self.course = course
        self._untouched = {step: self._last_changes(step) for step in ("report", *WITH_NAMES)}
        self.config = load_config(course, overrides)
        names = find_datasets(course / DATA)
        self.datasets = {report_folder(dataset): dataset for dataset in names}
        templates = (course / "templates").absolute() if override_files(course) else None
        self.look = Look(str(self.config.course or ""), self.config.paper.lower(), templates)

        exact = exact_paths(self.config, course / DATA)
        self._patterns = {folder: self.config.patterns(name, exact) for folder, name in self.datasets.items()}
        used = {pattern for matching in self._patterns.values() for pattern in matching}
        self.unused_patterns = [pattern for pattern in self.config.datasets or {} if pattern not in used]
        for pattern in self.unused_patterns:
            self.config.settings((pattern,), whole=False)
        self._configured = cache(self.config.settings)
        self._answers, self.unused_answers = match_answers(course, names)
        self.beside_data = beside_data(course, names)
        self._chains: dict[str, dict[str, str]] = {}
        self.settings = {folder: self._undecided(folder) for folder in self.datasets}
        self.lapsed: dict[str, str] = {}  # why a folder's decision is not used
        self.unused_decisions = []
        for dataset in decided(course):
            if (folder := report_folder(dataset)) in self.datasets:
                self.apply_decision(folder)
            else:
                self.unused_decisions.append(decision_name(dataset))

    def apply_decision(self, folder: str) -> None:
        """Reads it afresh. One that cannot be used stops nothing, and sends its file back to the grader."""
        dataset = self.datasets[folder]
        self._chains.pop(folder, None)
        self.lapsed.pop(folder, None)
        try:
            self.settings[folder] = self._decided(folder, read_decision(self.course, dataset))
        except UserError as error:
            self.lapsed[folder] = str(error)
            self.settings[folder] = replace(self._undecided(folder), lapsed=True)

    def undecided_keys(self, folder: str) -> dict[str, Any]:
        answer = self._answers.get(self.datasets[folder])
        return self.config.under(self._patterns[folder]) | ({"answer": answer} if answer else {})

    def settings_with(self, folder: str, keys: Mapping[str, Any]) -> Settings:
        """A decision's keys override config.yaml and answers.csv."""
        settings = parse_settings({**self.undecided_keys(folder), **keys}, self.config.declared)
        validate(settings)
        return settings

    def _undecided(self, folder: str) -> Settings:
        settings, answer = self._configured(self._patterns[folder]), self._answers.get(self.datasets[folder])
        return replace(settings, answer=answer) if answer else settings

    def _decided(self, folder: str, decision: Decision | None) -> Settings:
        if decision is None:
            return self._undecided(folder)
        name = display_name(decision_name(self.datasets[folder]))
        if decision.sha256 != self.content(folder):
            raise UserError(f"{name}: the file has changed since this was decided")
        try:
            return self.settings_with(folder, decision.keys)
        except UserError as error:
            raise UserError(f"{name}: {error}") from None

    def folders(self, lab: str | None = None) -> list[str]:
        """Of the course, or of a lab or one of its sections."""
        folders = [folder for folder in self.datasets if lab is None or folder.startswith(f"{lab}/")]
        if lab and "/" in lab:
            folders = [*map(report_folder, in_section(self.course, lab, [*self.datasets.values()]))]
        if lab is not None and not folders:
            raise UserError(f"there are no files in {DATA}/{lab}")
        return folders

    def content(self, folder: str) -> str:
        data = self.course / DATA
        path = data / self.datasets[folder]
        return of_file(path) if is_followed(data, path) else "not followed"

    def step_key(self, step: str, folder: str, source: str) -> str:
        """`source` is the raw file's content for the first step, and the last step's key for the others."""
        dataset, settings = self.datasets[folder], self.settings[folder]
        parts: object
        if step == "ingest":
            parts = dataset, _reading(settings)
        elif step == "fit":
            parts = settings, dataset in self.beside_data
        else:
            parts = self._fonts if step == "figures" else self._report_look
        return digest(source, parts, of_code(step))

    def wanted(self, step: str, folder: str) -> str:
        if folder not in self._chains:
            key = self.content(folder)
            self._chains[folder] = {name: (key := self.step_key(name, folder, key)) for name in STEPS}
        return self._chains[folder][step]

    def page_key(self, step: str, sources: Iterable[str]) -> str:
        look = self._index_look if step == "index" else ""
        lists = self._lists_key if step in WITH_NAMES else ""
        return digest(of_code("ingest"), of_code(step), list(sources), look, lists)

    def wanted_page(self, step: str, lab: str | None = None) -> str:
        return self.page_key(step, (self.wanted(source_of(step), folder) for folder in self.folders(lab)))

    def stamp(self, folder: str, step: str) -> Stamp:
        return read_stamp(self.course / REPORTS / folder, step)

    def first_stale(self, folder: str) -> str | None:
        """The first step whose outputs are missing, altered, or made from something else."""
        for step in STEPS:
            stamp = self.stamp(folder, step)
            if stamp.key != self.wanted(step, folder) or not is_whole(self.course / REPORTS / folder, stamp):
                return step
        return None

    def is_current(self, dataset: str) -> bool:
        folder = report_folder(dataset)
        return folder in self.datasets and self.first_stale(folder) is None

    def is_current_page(self, step: str, path: str, lab: str | None = None) -> bool:
        page = self.course / path
        stamp = read_stamp(page.parent, page.name)
        return stamp.key == self.wanted_page(step, lab) and is_whole(page.parent, stamp)

    def was_disturbed(self, step: str) -> bool:
        """Whether a template or list that the step's worker reads has been written since, even if undone."""
        return step in self._untouched and self._untouched[step] != self._last_changes(step)

    def _last_changes(self, step: str) -> list[tuple[Path, int]]:
        paths = override_files(self.course) if step in ("report", "index") else []
        paths += self._lists() if step in WITH_NAMES else []
        return [(path, os.stat(path).st_ctime_ns) for path in paths if os.path.exists(path)]

    def _lists(self) -> list[Path]:
        records = sorted((self.course / DATA).glob("*/.submissions.json"))
        return [*(list_file(self.course, name) for name in LISTS[1:]), *records]

    @cached_property
    def _fonts(self) -> str:
        return of_files(TEMPLATES, FONTS.values())

    @cached_property
    def _report_look(self) -> str:
        return digest(self.look.course, self.look.paper, self._templates("report"))

    @cached_property
    def _index_look(self) -> str:
        return digest(self.look.course, self._templates("index"), unread_lists(self.course))

    @cached_property
    def _lists_key(self) -> str:
        return of_files(self.course, self._lists())

    def _templates(self, page: str) -> str:
        """The templates of a report or the index: all but those named after the other."""
        other = "index." if page == "report" else "report."
        packaged = [path for path in TEMPLATES.rglob("*") if not path.name.startswith(other)]
        own = [path for path in override_files(self.course) if not path.name.startswith(other)]
        return digest(of_files(TEMPLATES, packaged), of_files(self.course, own))


def source_of(page_step: str) -> str:
    return "report" if page_step == "lab" else "fit"


def keys_of(course: Path) -> CourseKeys:
    """Under the settings that the last run was given."""
    return CourseKeys(course, last_overrides(course).merged(course))


def is_current(course: Path, dataset: str) -> bool:
    """Whether a dataset's outputs are whole, and made from its file, settings and templates as they are.

    To ask about many, call `keys_of(course).is_current`, which reads the course once.
    """
    return keys_of(course).is_current(dataset)


def _reading(settings: Settings) -> list[object]:
    return [getattr(settings, name) for name in ReadSettings.__struct_fields__]
