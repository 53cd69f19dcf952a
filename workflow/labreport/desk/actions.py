"""What each click on a file's page does to its decision: from the submitted form to changed settings."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
import numpy as np
import yaml
from werkzeug.datastructures import MultiDict

from labreport.desk.state import Desk, Keys
from labreport.errors import UserError
from labreport.fit.exclusions import matches, only
from labreport.settings import OF_THE_MODEL, Exclusion
from labreport.wording import quoted

REASON = "the grader’s choice"
TEXTS = ("x_unit", "y_unit", "spacing", "cells", "sheet", "decimal", "times")
LISTS = ("stations", "x_values")
ROLES = ("x", "y", "series")
# Each begins the name of the field for one entry of that setting.
ENTRIES = {"column": "columns", "constant": "constants"}


class Click(NamedTuple):
    desk: Desk
    folder: str
    form: MultiDict[str, str]
    value: str  # what follows the action's name on its button

    @property
    def now(self) -> Keys:
        return self.desk.effective(self.folder)

    def text(self, name: str) -> str:
        return self.form.get(name, "").replace("\r\n", "\n").strip()


def decision_after(action: str, click: Click) -> Keys:
    """Only what differs from config.yaml is kept. A change to None takes a setting back to its default."""
    desk, folder = click.desk, click.folder
    keys, configured = desk.decided(folder), desk.keys.undecided_keys(folder)
    if action == "forget":
        return {key: value for key, value in keys.items() if key != click.value}
    for key, value in ACTIONS[action][1](click).items():
        if value == configured.get(key) or (_is_blank(value) and key not in configured):
            keys.pop(key, None)
        else:
            keys[key] = value
    return keys


def _is_blank(value: object) -> bool:
    return value in (None, "", [], {})


def number(text: str) -> int | float:
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = np.nan
    if not np.isfinite(value):
        raise UserError(f"{quoted(text)} is not a number")
    return int(value) if value.is_integer() else value


def numbers(text: str) -> list[int | float]:
    """Commas separate them, unless semicolons or spaces alone do: then they are decimal commas."""
    decimal = ";" in text or (" " in text and ", " not in text)
    return [number(part) for part in re.split(r"[;\s]+" if decimal else r"[,\s]+", text) if part]


def _remarks(click: Click) -> Keys:
    return {"comment": click.text("comment"), "mark": number(mark) if (mark := click.text("mark")) else None}


def _accept(click: Click) -> Keys:
    return (_remarks(click) if "comment" in click.form else {}) | {"reviewed": True}


def _point(click: Click) -> Keys:
    desk, analysis = click.desk, click.desk.analysis(click.folder)
    every, settings = analysis.data.series, desk.keys.settings[click.folder]
    s, i = map(int, click.value.split("."))
    if s >= len(analysis.traces) or i >= len(every[s].x):
        raise UserError("that point is no longer in the plot")
    entry = only(every[s], i, every, analysis.noisy)

    def without(entries: tuple[Exclusion, ...]) -> list[Keys]:
        """An entry that covers other points too gives way to one for each of those."""
        kept = []
        for each in entries:
            keys = {key: value for key, value in msgspec.to_builtins(each).items() if not _is_blank(value)}
            if not matches(each, every[s])[i]:
                kept.append(keys)
                continue
            kept += [
                only(series, j, every, analysis.noisy) | ({"reason": each.reason} if each.reason else {})
                for at, series in enumerate(every)
                for j in np.flatnonzero(matches(each, series)).tolist()
                if (at, j) != (s, i)
            ]
        return kept

    def is_used(changes: Keys) -> bool:
        tried = desk.keys.settings_with(click.folder, desk.decided(click.folder) | changes)
        return bool(desk.tried(click.folder, tried).traces[s].used[i])

    changes = {"exclude": without(settings.exclude), "keep": without(settings.keep)}
    if analysis.traces[s].used[i]:
        changes["exclude"].append(entry | {"reason": REASON})
    elif not is_used(changes):
        changes["keep"].append(entry)
        if not is_used(changes):
            raise UserError(f"that point cannot be put back, as it is {analysis.traces[s].reasons[i]}")
    return changes


def _stretch(click: Click) -> Keys:
    ends = [number(text) if (text := click.text(end)) else None for end in ("low", "high")]
    if ends[0] is not None and ends[1] is not None and ends[0] > ends[1]:
        ends.reverse()
    return {"range": None if ends == [None, None] else ends}


def suggested(config: str) -> Keys:
    return yaml.safe_load(f"{{{config}}}")


def _suggestion(click: Click) -> Keys:
    if all(finding.config != click.value for finding in click.desk.analysis(click.folder).findings):
        return {}  # a second click, after the first had settled it
    keys = suggested(click.value)
    if "exclude" in keys:
        keys["exclude"] = [*click.now.get("exclude", []), *keys["exclude"]]
    if keys.keys() & {"x", "y"} and click.text("experiment"):  # or the columns would be fitted as they stand
        keys.setdefault("experiment", click.text("experiment"))
    return keys


def _experiment(click: Click) -> Keys:
    return {"experiment": click.text("experiment") or None, "columns": {}, "constants": {}}


def _model(click: Click) -> Keys:
    cleared: Keys = {key: None if key in ("degree", "period") else {} for key in OF_THE_MODEL}
    return cleared | {"model": click.text("model") or None}


def _reading(click: Click) -> Keys:
    """Only the fields that were changed: a name in config.yaml has no box to tick."""
    changes: Keys = {}
    for field in click.form.getlist("changed") or [*TEXTS, *LISTS, *click.form]:
        letters: Any = click.form.getlist(field)
        letters = letters[0] if len(letters) == 1 else letters or None
        if field in TEXTS:
            changes[field] = click.text(field) or None
        elif field in LISTS:
            changes[field] = numbers(click.text(field)) or None
        elif field in ROLES:
            changes[field] = letters
        elif key := ENTRIES.get(field.partition(":")[0]):
            entries = dict(changes.get(key, click.now.get(key)) or {}) | {field.partition(":")[2]: letters}
            changes[key] = {name: value for name, value in entries.items() if value}
    if any(changes.get(key) for key in (*ROLES, "columns", *LISTS, "spacing")):
        changes["experiment"] = click.text("experiment") or None
    return changes


# For each action: what Undo calls it, and the settings that it changes.
ACTIONS: dict[str, tuple[str, Callable[[Click], Keys]]] = {
    "accept": ("accepting", _accept),
    "remarks": ("the comment or mark", _remarks),
    "point": ("the click on a point", _point),
    "stretch": ("the stretch", _stretch),
    "suggestion": ("the suggestion", _suggestion),
    "experiment": ("the experiment", _experiment),
    "model": ("the model", _model),
    "reading": ("the reading", _reading),
    "renew": ("renewing the decision", lambda click: click.desk.written(click.folder)),
    "discard": ("discarding the decision", lambda click: {}),
    "forget": ("removing a setting", lambda click: {}),
}
