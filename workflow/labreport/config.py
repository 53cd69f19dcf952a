"""config.yaml: what applies to the whole course, and which settings apply to which files."""

import os
import re
from collections.abc import Callable, Container, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any

import yaml
from msgspec import Meta, Struct

from labreport.course import EARLIER
from labreport.errors import UserError
from labreport.experiments.schema import Experiment
from labreport.models.choice import validate
from labreport.settings import Settings, parse_experiments, parse_settings
from labreport.validation import converted

CONFIG = "config.yaml"
CUT_SHORT = re.compile(r" #\d")
# As a glob, "[1]" would be an odd way to write "1". It is how browsers number a second download.
NUMBERED = re.compile(r"[^*?[]*(\[\w\][^*?[]*)+")
PAPERS = ("a4", "letter", "legal")


class Config(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    course: str | int | None = None
    paper: str = "a4"
    timeout: Annotated[float, Meta(gt=0)] = 300  # seconds that one step may spend on one file
    datasets: dict[str, dict[str, Any] | None] | None = None
    experiments: dict[str, dict[str, Any]] | None = None

    @cached_property
    def declared(self) -> dict[str, Experiment]:
        return parse_experiments(self.experiments) if self.experiments else {}

    def patterns(self, dataset: str, exact: Container[str] = ()) -> tuple[str, ...]:
        """Those that match. A pattern is the path of a file or a folder, or else, unless `exact`, a glob."""
        return tuple(
            pattern
            for pattern in self.datasets or {}
            if f"{dataset}/".startswith(pattern.rstrip("/") + "/")
            or (pattern not in exact and _glob(pattern)(dataset))
        )

    def settings(self, patterns: tuple[str, ...], whole: bool = True) -> Settings:
        """The settings under these patterns. Later ones override earlier ones, key by key.

        Unless they are the `whole` of a dataset's, a model may still lack keys that other patterns give.
        """
        keys: dict[str, Any] = {}
        for pattern in patterns:
            keys |= (self.datasets or {})[pattern] or {}
        try:
            settings = parse_settings(keys, self.declared)
            if whole:
                validate(settings)
        except UserError as error:
            raise UserError(f"{CONFIG}, under {' and '.join(map(repr, patterns))}: {error}") from None
        return settings


def exact_paths(config: Config, data: Path) -> set[str]:
    """The patterns that name one file or folder, be it an attempt that has since been replaced."""
    return {
        pattern
        for pattern in config.datasets or {}
        if NUMBERED.fullmatch(pattern)
        or any(os.path.lexists(data / path) for path in (pattern, pattern.replace("/", f"/{EARLIER}/", 1)))
    }


@cache
def _glob(pattern: str) -> Callable[[str], bool]:
    from wcmatch import glob

    return glob.compile(pattern, flags=glob.GLOBSTAR | glob.CASE).match


class _Loader(yaml.SafeLoader):
    """Refuses what YAML would silently drop: the first of two equal keys, and the end of `Run #2`."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, value in node.value:
            end = value.end_mark
            if getattr(value, "style", "") is None and CUT_SHORT.match(end.buffer or "", end.pointer):
                raise yaml.MarkedYAMLError(problem="YAML would drop the text from # on", problem_mark=end)
            if str(key.value) in seen:
                problem = f"{key.value!r} is given twice: put its settings together in one place"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def load_config(course: Path, overrides: Mapping[str, object] | None = None) -> Config:
    path = course / CONFIG
    if not path.exists() and path.with_suffix(".yml").exists():
        raise UserError(f"rename config.yml to {CONFIG}, or its settings will not apply")
    try:
        keys = yaml.load(path.read_bytes(), _Loader) if path.exists() else None
        if not isinstance(keys, dict | None):
            raise UserError("it must hold keys and values, such as `course: PHY 161L`")
        config = _checked({**(keys or {}), **(overrides or {})})
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        advice = "" if "twice" in str(error.problem) else ". Put text that holds : # or * in quotes"
        raise UserError(f"{CONFIG}{line}: {error.problem}{advice}") from None
    except yaml.YAMLError:
        raise UserError(f"{CONFIG} is not UTF-8 text: save it again with that encoding") from None
    except UserError as error:
        raise UserError(f"{CONFIG}: {error}") from None
    return config


def _checked(keys: dict[str, Any]) -> Config:
    for key in (key for key in keys if key not in Config.__struct_fields__):
        if key in Settings.names():
            raise UserError(f"`{key}` belongs under a pattern in `datasets`")
        if isinstance(keys[key], dict) and re.search(r"[/.*]", str(key)):
            raise UserError(f"indent `{key}` by two spaces, under `datasets:`")
    config = converted(keys, Config)
    if config.paper.lower() not in PAPERS:
        raise UserError(f"paper must be one of {', '.join(PAPERS)}, not {config.paper!r}")
    _ = config.declared  # a mistake stops the run even if no file uses that experiment
    return config
