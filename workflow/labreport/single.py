"""`labreport fit`: one file, without a course."""

import gc
import sys
from pathlib import Path
from typing import Any

import yaml

from labreport.course import FILES
from labreport.errors import UserError
from labreport.files import write_whole
from labreport.look import Look


def fit_file(path: Path, assignments: list[str], as_json: bool, out: Path | None, course: Path | None) -> int:
    gc.disable()  # the process is short, and the collector would spend it searching the imports
    from labreport.api import analyze

    analysis = analyze(path, **{"course": course} | _settings(assignments))
    if out is not None:
        from labreport.report.folder import report_files

        made = report_files(analysis, Look())
        paths = {key: out / name for files in FILES.values() for key, name in files.items() if key in made}
        if any(target.exists() and target.samefile(path) for target in paths.values()):
            raise UserError(f"the report would overwrite {path}: give --out another folder")
        out.mkdir(parents=True, exist_ok=True)
        for key, target in paths.items():
            write_whole(target, made[key])
    sys.stdout.buffer.write((analysis.to_json() if as_json else f"{analysis!r}\n").encode())
    return 1 if analysis.status == "unreadable" else 0


def _settings(assignments: list[str]) -> dict[str, Any]:
    try:
        return {key: yaml.safe_load(value) for key, value in (text.split("=", 1) for text in assignments)}
    except (ValueError, yaml.YAMLError):
        raise UserError("--set takes KEY=VALUE, with the value as it would stand in config.yaml") from None
