"""A course as the desk sees it: results as they are now, and decisions that can be saved and undone."""

import os
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from labreport.analysis import Analysis
from labreport.course import DATA, DECISIONS, FILES, REPORTS, STATE, display_name, inputs, report_folder
from labreport.dataset import Dataset
from labreport.decisions import ENDING, Decision, read_decision, store, stored
from labreport.desk.builder import Builder
from labreport.errors import UserError
from labreport.files import locked
from labreport.grading.people.parties import Party, class_list
from labreport.pipeline.keys import CourseKeys, keys_of
from labreport.pipeline.overrides import REMEMBERED
from labreport.pipeline.steps import analysed, failure, read_dataset
from labreport.result import Result
from labreport.settings import Settings

PATIENCE = 10  # seconds to wait while another desk saves
Keys = dict[str, Any]


class Step(NamedTuple):
    """One thing that the grader did."""

    token: str
    label: str
    folder: str  # where it was done
    changes: dict[str, tuple[bytes | None, bytes | None]]  # each dataset's decision, before and after


class Desk:
    """Files are known by their report folders. Hold `lock`: the numerical libraries are not thread-safe."""

    def __init__(self, course: Path) -> None:
        self.course = course
        self.lock = threading.RLock()
        self.builder = Builder(course)
        self.steps: list[Step] = []
        self._seen = self._sources()
        self.keys: CourseKeys = keys_of(course)
        self._parties: dict[str, list[Party]] = {}
        self._results: dict[str, Result] = {}  # by the key of the fit step
        self._last: tuple[tuple[str, bool], Analysis] | None = None

    def refresh(self) -> None:
        """Takes in whatever has changed on disk, whoever changed it."""
        now = self._sources()
        changed = {path for path, _ in now.items() ^ self._seen.items()}
        if not changed:
            return
        top = f"{self.course / DECISIONS}/"
        folders = [report_folder(path.removeprefix(top).removesuffix(ENDING)) for path in changed]
        if all(path.startswith(top) for path in changed) and self.keys.datasets.keys() >= set(folders):
            for folder in folders:
                self.keys.apply_decision(folder)
        else:
            self.keys, self._parties = keys_of(self.course), {}
        self._seen = now
        self.builder.request()

    def _sources(self) -> dict[str, object]:
        found: dict[str, object] = {}
        for path in inputs(self.course):
            with suppress(OSError):
                status = os.stat(path)
                found[str(path)] = status.st_ino, status.st_size, status.st_ctime_ns
        with suppress(OSError):  # every run writes it again
            found[str(REMEMBERED)] = (self.course / REMEMBERED).read_bytes()
        return found

    def parties(self, lab: str) -> list[Party]:
        if lab not in self._parties:
            self._parties[lab] = class_list(self.course, lab)
        return self._parties[lab]

    def version(self, folder: str) -> str:
        """Changes with the file and with any of its settings."""
        return self.keys.wanted("fit", folder)

    def result(self, folder: str) -> Result | None:
        """None until the workflow or the grader comes to it."""
        key = self.version(folder)
        if key not in self._results:
            stamp = self.keys.stamp(folder, "fit")
            if stamp.key != key and not self.has_failed(folder):
                return None
            try:
                content = (self.course / REPORTS / folder / FILES["fit"]["result"]).read_bytes()
                result = msgspec.json.decode(content, type=Result)
            except (OSError, msgspec.DecodeError):
                return None
            if stamp.key != key:
                return result
            # The stamp is written first, so during a run the file beside it may still be the old one.
            if not stamp.vouches_for(FILES["fit"]["result"], content):
                return None
            self._results[key] = result
        return self._results[key]

    def has_failed(self, folder: str) -> bool:
        return any(self.keys.stamp(folder, step).failure for step in ("ingest", "fit"))

    def analysis(self, folder: str) -> Analysis:
        key, failed = self.version(folder), self.has_failed(folder)
        if self._last is None or self._last[0] != (key, failed):
            analysis = self.tried(folder, self.keys.settings[folder])
            self._last = (key, failed), analysis
            self._results[key] = Result(
                **{name: getattr(analysis, name) for name in Result.__struct_fields__}
            )
        return self._last[1]

    def tried(self, folder: str, settings: Settings) -> Analysis:
        dataset = self.keys.datasets[folder]
        if self.has_failed(folder) and (failed := self.result(folder)):
            # What hung or crashed a worker would do the same to the desk.
            return analysed(Dataset(name=display_name(dataset), findings=failed.findings), settings)
        try:
            data = read_dataset(self.course / DATA, dataset, settings)
            return analysed(data, settings, dataset in self.keys.beside_data)
        except UserError:
            raise
        except Exception as error:  # a bug, and the grader can still mark the file
            return analysed(Dataset(name=display_name(dataset), findings=(failure(repr(error)),)), settings)

    def written(self, folder: str) -> Keys:
        """The settings in its decision, even if that has lapsed."""
        with suppress(UserError):
            if decision := read_decision(self.course, self.keys.datasets[folder]):
                return decision.keys
        return {}

    def decided(self, folder: str) -> Keys:
        return {} if folder in self.keys.lapsed else self.written(folder)

    def effective(self, folder: str) -> Keys:
        return self.keys.undecided_keys(folder) | self.decided(folder)

    @contextmanager
    def deciding(self) -> Iterator[None]:
        """Keeps other desks out between reading a decision and writing it."""
        with locked(self.course / STATE / "decisions.lock", "another desk is saving: try again", PATIENCE):
            self.refresh()
            yield

    def save(self, label: str, place: str, decisions: Mapping[str, Keys]) -> None:
        """Replaces these files' decisions. If one cannot be used, none is written."""
        changes = {}
        for folder, keys in decisions.items():
            self.tried(folder, self.keys.settings_with(folder, keys))
            dataset = self.keys.datasets[folder]
            after = Decision(self.keys.content(folder), keys).encoded() if keys else None
            if (before := stored(self.course, dataset)) != after:
                changes[dataset] = before, after
        if changes:
            self._store({dataset: after for dataset, (_, after) in changes.items()})
            self.steps.append(Step(secrets.token_hex(8), label, place, changes))

    def undo(self, token: str) -> Step:
        if not self.steps or self.steps[-1].token != token:
            raise UserError("nothing was undone, as something else has been done since, in another tab")
        step = self.steps.pop()
        if any(stored(self.course, dataset) != after for dataset, (_, after) in step.changes.items()):
            raise UserError("nothing was undone, as someone else has changed that decision since")
        self._store({dataset: before for dataset, (before, _) in step.changes.items()})
        return step

    def _store(self, contents: Mapping[str, bytes | None]) -> None:
        for dataset, content in contents.items():
            store(self.course, dataset, content)
        self.refresh()
        for folder in self.keys.datasets.keys() & map(report_folder, contents):
            self.analysis(folder)
