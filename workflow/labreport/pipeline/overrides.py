"""The `--configfile` and `--config` of the last run, which `feedback` and `archive` go on using."""

from pathlib import Path
from typing import Any

import msgspec

from labreport.course import STATE
from labreport.errors import UserError
from labreport.files import write_whole

REMEMBERED = STATE / "overrides.json"


class Overrides(msgspec.Struct, frozen=True):
    files: list[str] = []  # from the course, if they are inside it
    values: dict[str, Any] = {}

    def merged(self, course: Path) -> dict[str, Any]:
        """As Snakemake would give them to the workflow now."""
        if not self.files:
            return self.values
        from snakemake.utils import update_config

        config: dict[str, Any] = {}
        for name in self.files:
            try:
                update_config(config, msgspec.yaml.decode((course / name).read_bytes(), type=dict))
            except (OSError, msgspec.DecodeError):
                raise UserError(
                    f"the last run used --configfile {name}, which cannot be read now: run again first"
                ) from None
        update_config(config, self.values)
        return config

    def flags(self) -> list[str]:
        files = ["--configfile", *self.files] if self.files else []
        values = [f"{key}={_written(value)}" for key, value in self.values.items()]
        return files + ["--config", *values] * bool(values)


def _written(value: object) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def given(files: list[Path], values: dict[str, Any]) -> Overrides:
    here = Path.cwd()
    paths = [Path(file).absolute() for file in files]
    return Overrides([str(p.relative_to(here) if p.is_relative_to(here) else p) for p in paths], dict(values))


def remember(overrides: Overrides) -> None:
    write_whole(REMEMBERED, msgspec.json.encode(overrides))


def last_overrides(course: Path) -> Overrides:
    path = course / REMEMBERED
    return msgspec.json.decode(path.read_bytes(), type=Overrides) if path.is_file() else Overrides()
