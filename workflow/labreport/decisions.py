"""decisions/: a grader's settings for one file, and the hash of the file that they were made for."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from labreport.config import read_yaml
from labreport.course import DECISIONS, display_name, find_datasets
from labreport.errors import UserError
from labreport.files import write_whole
from labreport.result import Finding

ENDING = ".yaml"
LAPSED = Finding(
    code="decision-lapsed",
    title="The grader’s decision has lapsed",
    message="What the grader decided does not fit this file as it is now, so the result does not use it. "
    "The grader needs to look again.",
)


class Decision(NamedTuple):
    sha256: str
    keys: dict[str, Any]  # settings, as config.yaml would hold them

    def encoded(self) -> bytes:
        keys = {"sha256": self.sha256, **self.keys}
        return yaml.dump(keys, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=100).encode()


class _Dumper(yaml.SafeDumper):
    """A line for each setting, and for each point."""

    def serialize(self, node: yaml.Node) -> None:
        for _, value in node.value:
            rows = [each for each in value.value if isinstance(each, yaml.MappingNode)]
            for each in rows or [value]:
                each.flow_style = True
        super().serialize(node)

    def ignore_aliases(self, data: object) -> bool:
        return True


def decision_name(dataset: str) -> str:
    return f"{DECISIONS}/{dataset}{ENDING}"


def decided(course: Path) -> list[str]:
    """The paths under data/ that have a decision."""
    return [name.removesuffix(ENDING) for name in find_datasets(course / DECISIONS) if name.endswith(ENDING)]


def read_decision(course: Path, dataset: str) -> Decision | None:
    if not os.path.isfile(path := course / decision_name(dataset)):
        return None
    name = display_name(decision_name(dataset))
    keys = read_yaml(path, name, "reviewed: true")
    if "sha256" not in keys:
        raise UserError(f"{name} has no `sha256`, to say which file it was made for")
    return Decision(str(keys.pop("sha256")).lower(), keys)


def stored(course: Path, dataset: str) -> bytes | None:
    path = course / decision_name(dataset)
    return path.read_bytes() if os.path.isfile(path) else None


def store(course: Path, dataset: str, content: bytes | None) -> None:
    """None removes the decision."""
    path = course / decision_name(dataset)
    if content is None:
        path.unlink(missing_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)


def move_decision(course: Path, old: str, new: str) -> None:
    """For a file that has a new path under data/."""
    if (content := stored(course, old)) is not None:
        store(course, new, content)
        store(course, old, None)
