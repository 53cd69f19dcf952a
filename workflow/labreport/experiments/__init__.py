"""Experiments are data: a YAML file for each packaged one, and `experiments:` in config.yaml for a course's.

This package is the only place that names an experiment. Loading the packaged ones needs no numerical library.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import yaml

from labreport.errors import UserError
from labreport.experiments.schema import Experiment
from labreport.validation import converted, unknown_key

GENERIC = "generic"  # what a file is when it is no other


def declare(name: str, keys: Mapping[str, Any], known: Mapping[str, Experiment]) -> Experiment:
    """One declaration as it is written, on top of the one among those `known` that it extends."""
    from labreport.settings import Settings

    own = set(Experiment.__struct_encode_fields__) - {"name", "defaults"}
    if unknown := [key for key in keys if key not in own and key not in Settings.names()]:
        raise unknown_key(unknown[0], [*sorted(own), *Settings.names()])
    base: dict[str, Any] = {"title": name}
    if (parent := keys.get("extends")) is not None:
        if not isinstance(parent, str) or parent not in known:
            raise UserError(f"`extends` must be one of {', '.join(known)}, not {parent!r}")
        base = msgspec.to_builtins(known[parent])
        if "result" in keys:  # the parent's other ways lead to the parent's result
            base["also"] = ()
    given = {key: value for key, value in keys.items() if key in own}
    given["defaults"] = {key: value for key, value in keys.items() if key not in own}
    return converted(_merged(base, given) | {"name": name}, Experiment)


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Columns, constants and settings are changed one by one. A single name may stand for a list of one."""
    merged = {**base, **changes}
    for key in ("constants", "defaults", "columns"):
        if isinstance(changes.get(key), dict):
            merged[key] = base.get(key, {}) | changes[key]
    if isinstance(changes.get("columns"), dict):
        for name, column in changes["columns"].items():
            if isinstance(column, dict | None):
                merged["columns"][name] = _merged(base.get("columns", {}).get(name, {}), column or {})
    return merged | {key: [merged[key]] for key in ("names", "from") if isinstance(merged.get(key), str)}


def declare_all(
    declarations: Mapping[str, Mapping[str, Any]], known: Mapping[str, Experiment]
) -> dict[str, Experiment]:
    """In any order: one that extends another of them is declared after it."""
    found: dict[str, Experiment] = {}

    def visit(name: str, children: tuple[str, ...]) -> None:
        parent = str(declarations[name].get("extends"))
        if parent in declarations and parent not in (*found, *children, name):
            visit(parent, (*children, name))
        try:
            found[name] = declare(name, declarations[name], {**known, **found})
        except UserError as error:
            raise UserError(f"experiment {name}: {error}") from None

    for name in declarations:
        visit(name, ())
    return found


@cache
def packaged() -> dict[str, Experiment]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    paths = sorted(Path(__file__).parent.glob("*.yaml"))
    return declare_all({path.stem: yaml.load(path.read_bytes(), loader) for path in paths}, {})


def when_tracked(experiment: Experiment, known: Mapping[str, Experiment]) -> Experiment:
    """The experiment that its `tracked` names, or itself with those keys changed."""
    if isinstance(experiment.tracked, str):
        return known[experiment.tracked]
    keys = experiment.tracked | {"extends": experiment.name, "tracked": ""}
    return declare(experiment.name, keys, {experiment.name: experiment})
