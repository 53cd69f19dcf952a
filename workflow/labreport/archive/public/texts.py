"""The one gate by which users' own words enter a public archive."""

import csv
import io
import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from labreport.archive.public.names import KnownNames
from labreport.errors import UserError
from labreport.grading.lms.naming import roll_call
from labreport.spreadsheet import as_text

LAB, CONDITION, COLUMN, UNIT, EXPERIMENT, SETTING = KINDS = (
    "Labs", "Conditions", "Column names", "Units", "Declared experiments", "Settings"
)  # fmt: skip
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
DATE = (
    r"(?<![\d.])(\d{4}([-/._])\d\d?\2\d\d?|\d\d?([-/._])\d\d?\3(\d\d){1,2}|20\d\d[01]\d[0-3]\d)(?!\d)"
    rf"|(?<![a-z])({MONTH}[-. _]*\d\d?|\d\d?(st|nd|rd|th)?[-. _]*{MONTH})(?![a-z\d])"
)
PATTERNS = {
    "a date": re.compile(DATE, re.IGNORECASE),
    "a time of day": re.compile(r"(?<![\d:])([01]\d|2[0-3]|[2-9]):[0-5]\d(?!\d)"),
    "an email address": re.compile(r"\w@\w+\.[a-z]", re.IGNORECASE),
}


class FreeTexts:
    """Renames each text on request, remembers it, and objects if it may give someone away."""

    def __init__(self, known: KnownNames, renamed: Mapping[str, str], allowed: Collection[str]) -> None:
        self._known, self._renamed, self._allowed = known, renamed, allowed
        self._unused = set(renamed)
        self._kept: dict[str, set[str]] = defaultdict(set)
        self._objections: dict[str, str] = {}

    def admit(self, text: str, kind: str, where: str, owner: str = "", may_be_person: bool = False) -> str:
        self._unused.discard(text)
        if not (text := self._renamed.get(text, text)):
            return text
        self._kept[kind].add(text)
        if text not in self._allowed and text not in self._objections:
            whose = self._known.in_text(text, owner, may_be_person)
            # In a formula, 1/2/30 is no date.
            like = [what for what, pattern in PATTERNS.items() if kind != SETTING and pattern.search(text)]
            if whose or like:
                self._objections[text] = f"{where}: " + (f"matches {whose}" if whose else f"holds {like[0]}")
        return text

    def admit_all(self, value: Any, kind: str, where: str, owner: str = "") -> Any:
        """Every text in a setting, its keys too."""
        if isinstance(value, dict):
            return {
                self.admit_all(key, kind, where, owner): self.admit_all(each, kind, where, owner)
                for key, each in value.items()
            }
        if isinstance(value, list | tuple):
            return [self.admit_all(each, kind, where, owner) for each in value]
        return self.admit(value, kind, where, owner) if isinstance(value, str) else value

    def check_numbers(self, values: np.ndarray, where: str) -> None:
        if (number := self._known.in_numbers(values)) and number not in self._allowed:
            self._objections.setdefault(number, f"{where}: is someone’s id")

    def check(self) -> None:
        if self._unused:
            raise UserError(f"--rename: the archive would hold no text {roll_call(sorted(self._unused))}")
        if self._objections:
            lines = [f"  {_shown(text)}, {_printable(why)}" for text, why in self._objections.items()]
            first = _shown(next(iter(self._objections)))
            advice = (
                f"Give each another name with --rename {first} NEW, or leave its file out with "
                f"--leave-out PATH. If it is a coincidence, publish it with --allow {first}"
            )
            raise UserError(
                "\n".join(["no archive was made, as this may give someone away:", *lines, advice])
            )

    def lines(self) -> list[str]:
        return [
            f"  {kind}: {', '.join(map(_shown, sorted(self._kept[kind])))}"
            for kind in KINDS
            if self._kept[kind]
        ]

    def table(self) -> bytes:
        text = io.StringIO()
        rows = [(kind, as_text(each)) for kind in KINDS for each in sorted(self._kept[kind])]
        csv.writer(text).writerows([("kind", "text"), *rows])
        return text.getvalue().encode()


def _shown(text: str) -> str:
    """As it would be typed after a flag."""
    apostrophe = "'" in text and not re.search(r'["$`\\!]', text)
    return _printable(f'"{text}"' if apostrophe else shlex.quote(text))


def _printable(text: str) -> str:
    return text if text.isprintable() else ascii(text)
