"""`labreport init`: a new course folder."""

from pathlib import Path

from labreport.config import CONFIG
from labreport.course import DATA
from labreport.errors import UserError
from labreport.experiments import examples

BLANK_CONFIG = """\
# Ordinary files need no settings.
# course: PHY 161L, Spring 2027
# paper: letter
# datasets:
#   "ball/**":
#     expected: 1.5 ± 0.1 m/s
"""


def make_course(folder: Path, with_examples: bool) -> None:
    for name in (DATA, CONFIG):
        if (folder / name).exists():
            raise UserError(f"{folder / name} exists already, so nothing was changed")
    (folder / DATA).mkdir(parents=True)
    (folder / CONFIG).write_text(examples.CONFIG if with_examples else BLANK_CONFIG, encoding="utf-8")
    for name, content in examples.example_files().items() if with_examples else ():
        (folder / DATA / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / DATA / name).write_bytes(content)
