"""What of a dataset, its settings and its experiment may be published. What is not named here stays out."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from labreport import units
from labreport.archive.public.texts import COLUMN, CONDITION, EXPERIMENT, SETTING, UNIT, FreeTexts
from labreport.dataset import Axis, Dataset, Series
from labreport.experiments import packaged
from labreport.fit.exclusions import matches
from labreport.ingest.series.axes import SOME_UNIT
from labreport.ingest.series.merging import unique_names
from labreport.ingest.series.saved import columns_of, first_row, numbers_of
from labreport.result import Finding
from labreport.settings import Exclusion, Settings
from labreport.wording import sentence

# Those that say how to read a file have done their work. `exclude` and `keep` are written anew.
SETTINGS = (
    "experiment", "constants", "model", "unit", "noisy", "range", "points", "expected", "confidence",
    "degree", "period", "start", "bounds", "fixed", "predict",
)  # fmt: skip
DECLARED = (
    "extends", "title", "columns", "x", "y", "result", "also", "quantity", "symbol", "point", "series",
    "plausible", "molar_mass", "shape", "peak", "responder", "timed", "tracked",
)  # fmt: skip
# These take only labreport's own words.
CHOICES = ("noisy", "points", "predict", "shape", "timed", "of", "numbered", "unnamed")
NO_ROW = 1  # of a saved table, in which no point stands


def shuffled(dataset: Dataset, rank: Callable[[str], str]) -> list[int]:
    """An order of the series that forgets the file's, which may be the class list's.

    Conditions keep theirs, as it says which is subtracted from which. So do one subject's runs.
    """
    every = dataset.series
    conditions = {name: at for at, name in enumerate(dict.fromkeys(one.condition for one in every))}
    return sorted(
        range(len(every)),
        key=lambda s: (conditions[every[s].condition], rank(every[s].subject or every[s].name)),
    )


def allowed_dataset(dataset: Dataset, texts: FreeTexts, where: str, owner: str) -> Dataset:
    """Only what `saved_table` writes of it is used."""
    experiment, own = dataset.declaration, dataset.experiment not in packaged()
    counted = [variable.numbered for variable in experiment.columns.values()]

    def axis(old: Axis) -> Axis:
        label, unit = old.label, old.unit
        if label not in (*map(experiment.label, experiment.columns), *map(sentence, counted)):
            label = texts.admit(label, COLUMN, f"a column of {where}", owner)
        if not (units.is_spelled(unit) or unit in (SOME_UNIT, *counted)):
            unit = texts.admit(unit, UNIT, f"a unit in {where}", owner)
        return replace(old, label=label, unit=unit)

    for name, column in columns_of(dataset).items():
        values = np.concatenate([numbers_of(one, name).values for one in dataset.series])
        texts.check_numbers(values, f"a number under {column.label} in {where}")
    conditions = {
        name: texts.admit(name, CONDITION, f"a condition in {where}", owner, may_be_person=True)
        for name in dict.fromkeys(one.condition for one in dataset.series)
    }
    name = (
        texts.admit(experiment.name, EXPERIMENT, "an experiment in config.yaml") if own else experiment.name
    )
    return Dataset(
        name="",
        declaration=replace(experiment, name=name),
        x=dataset.x if dataset.columns else axis(dataset.x),
        y=dataset.y if dataset.columns else axis(dataset.y),
        columns={name: axis(old) for name, old in dataset.columns.items()},
        constants=dataset.constants,
        series=_renamed(dataset.series, conditions, sentence(experiment.series)),
        findings=tuple(
            Finding(code=f.code, title="", message="", matters=f.matters) for f in dataset.findings
        ),
    )


def _renamed(every: tuple[Series, ...], conditions: Mapping[str, str], noun: str) -> tuple[Series, ...]:
    named = dict.fromkeys(one.subject for one in every if one.subject)
    subjects = defaultdict(str, {name: f"Subject {number}" for number, name in enumerate(named, 1)})
    labels = [(subjects[one.subject], conditions[one.condition]) for one in every]
    return tuple(
        replace(one, name=name, subject=subject, condition=condition, sheet="")
        for one, name, (subject, condition) in zip(every, unique_names(labels, noun), labels, strict=True)
    )


def allowed_settings(settings: Settings, texts: FreeTexts, where: str, owner: str) -> dict[str, Any]:
    keys = msgspec.to_builtins(replace(settings, experiments={}))
    return {
        key: _admitted(key, keys[key], texts, SETTING, f"`{key}` of {where}", owner)
        for key in SETTINGS
        if key in keys
    }


def _admitted(key: str, value: Any, texts: FreeTexts, kind: str, where: str, owner: str = "") -> Any:
    chosen = key in CHOICES or (key in ("experiment", "extends", "tracked") and value in packaged())
    return value if chosen else texts.admit_all(value, kind, where, owner)


def exclusions(entries: Iterable[Exclusion], private: Dataset, public: Dataset) -> list[dict[str, Any]]:
    """Entries of `exclude` or `keep` that match the same points in the saved table, and give no reason."""
    found: list[dict[str, Any]] = []
    for entry in entries:
        own: list[dict[str, Any]] = []
        row = first_row(public)
        for old, new in zip(private.series, public.series, strict=True):
            hit = matches(entry, old)
            own += (
                [{"series": new.name}] if hit.all() else [{"row": row + i} for i in hit.nonzero()[0].tolist()]
            )
            row += len(hit)
        found += own or [{"row": NO_ROW}]
    # By rows, as the order of the entries may be that of the names.
    return sorted(found, key=lambda keys: (keys.get("row", 0), keys.get("series", "")))


def allowed_experiments(
    declarations: Mapping[str, Mapping[str, Any]], used: Iterable[str], texts: FreeTexts
) -> dict[str, Any]:
    """Those of the course's own that are used, and those that they refer to."""
    found: dict[str, Any] = {}
    waiting = sorted(used)
    while waiting:
        if (name := waiting.pop()) in declarations and name not in found:
            found[name] = _declaration(declarations[name], texts, f"the experiment {name} in config.yaml")
            waiting += [str(declarations[name].get(key)) for key in ("extends", "tracked")]
    return {
        texts.admit(name, EXPERIMENT, "an experiment in config.yaml"): found[name] for name in sorted(found)
    }


def _declaration(keys: Mapping[str, Any], texts: FreeTexts, where: str) -> dict[str, Any]:
    def record(fields: Mapping[str, Any] | None) -> dict[str, Any]:
        return {key: _admitted(key, value, texts, EXPERIMENT, where) for key, value in (fields or {}).items()}

    found: dict[str, Any] = {}
    for key, value in ((key, keys[key]) for key in (*DECLARED, *SETTINGS) if key in keys):
        if key == "columns":
            found[key] = {texts.admit(name, EXPERIMENT, where): record(each) for name, each in value.items()}
        elif key in ("also", "plausible"):
            found[key] = [*map(record, value)]
        elif key == "tracked" and isinstance(value, dict):
            found[key] = _declaration(value, texts, where)
        else:
            found |= record({key: value})
    return found
