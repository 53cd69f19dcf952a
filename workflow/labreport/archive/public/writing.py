"""The inputs of the public course: a table for each dataset, its settings, and the experiments."""

import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from msgspec.structs import replace

from labreport.analysis import Analysis
from labreport.archive.public.aliases import Traced, alias, key_of
from labreport.archive.public.allowed import (
    allowed_dataset,
    allowed_experiments,
    allowed_settings,
    exclusions,
    shuffled,
)
from labreport.archive.public.names import KnownNames
from labreport.archive.public.texts import LAB, FreeTexts
from labreport.archive.public.timestamps import TIMED_SETTINGS, from_first, moved
from labreport.config import CONFIG
from labreport.course import DATA, display_name, is_litter, report_folder
from labreport.decisions import Decision, store
from labreport.errors import UserError
from labreport.grading.people.parties import whole_class
from labreport.grading.people.record import lab_of, section_of
from labreport.grading.people.roster import section_key
from labreport.ingest.series.saved import saved_table
from labreport.pipeline.keys import CourseKeys


class Published(NamedTuple):
    dataset: str
    path: str  # under the public data/
    order: list[int]  # the private place of each public series
    elapsed: bool  # its time stamps are now counted from the first
    traced: list[Traced]


class PublicCourse:
    def __init__(
        self, private: CourseKeys, folder: Path, renamed: Mapping[str, str], allowed: Collection[str]
    ) -> None:
        self._private, self._folder, self._key = private, folder, key_of(private.course)
        datasets = list(private.datasets.values())
        parties = whole_class(private.course, datasets).parties
        self.texts = FreeTexts(KnownNames(private.course, datasets, parties), renamed, allowed)
        self._party_of = {dataset: party for party in parties for dataset in party.datasets}
        self._labs_with_students = {party.lab for party in self._party_of.values() if party.name}
        self._experiments: set[str] = set()
        (folder / DATA).mkdir(parents=True)

    def add(self, dataset: str, analysis: Analysis) -> Published:
        path, owner, where = self._path(dataset), self._party_of[dataset].name, f"{DATA}/{analysis.dataset}"
        order = shuffled(analysis.data, lambda name: alias(self._key, "series", dataset, name))
        private = replace(analysis.data, series=tuple(analysis.data.series[s] for s in order))
        elapsed, shifts = from_first(private)
        public = allowed_dataset(elapsed, self.texts, where, owner)
        (self._folder / DATA / path).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / DATA / path).write_bytes(content := saved_table(public))

        settings = self._private.settings[report_folder(dataset)]
        keys = allowed_settings(settings, self.texts, where, owner)
        keys |= {name: moved(keys[name], shifts) for name in TIMED_SETTINGS if name in keys}
        for name in ("exclude", "keep"):
            if entries := getattr(settings.under(private.declaration), name):
                keys[name] = exclusions(entries, private, public)
        if keys:
            store(self._folder, path, Decision(hashlib.sha256(content).hexdigest(), keys).encoded())
        self._experiments.add(private.experiment)
        traced = [
            Traced(path, new.name, owner, analysis.dataset, old.name)
            for old, new in zip(private.series, public.series, strict=True)
        ]
        return Published(dataset, path, order, bool(shifts), traced)

    def finish(self) -> None:
        """Raises UserError if any text may give someone away."""
        config = self._private.config
        keys: dict[str, Any] = {"paper": config.paper.lower(), "timeout": config.timeout}
        if experiments := allowed_experiments(config.experiments or {}, self._experiments, self.texts):
            keys["experiments"] = experiments
        self.texts.check()
        (self._folder / CONFIG).write_bytes(
            yaml.safe_dump(keys, allow_unicode=True, sort_keys=False).encode()
        )

    def _path(self, dataset: str) -> str:
        name = f"{alias(self._key, 'file', dataset)}.csv"
        if not (lab := lab_of(dataset)):
            return name
        may_be_person = lab not in self._labs_with_students
        lab = self.texts.admit(display_name(lab), LAB, f"a folder in {DATA}/", may_be_person=may_be_person)
        if not lab or "/" in lab or is_litter(lab):
            raise UserError(f"--rename: {lab!r} cannot be the name of a lab’s folder")
        if not (section := section_of(dataset) or self._party_of[dataset].section):
            return f"{lab}/{name}"
        return f"{lab}/section-{alias(self._key, 'section', section_key(section) or section)}/{name}"
