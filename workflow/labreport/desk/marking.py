"""A whole lab's settings, written into config.yaml so that late work gets them too."""

import io
from pathlib import Path

import yaml
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap

from labreport.config import CONFIG, Config, read_yaml
from labreport.desk.state import Keys
from labreport.errors import UserError
from labreport.files import write_whole
from labreport.settings import parse_settings


def lab_pattern(config: Config, lab: str) -> str:
    """The last of the usual ways to name the lab that the course uses."""
    usual = [each for each in config.datasets or {} if each in (lab, f"{lab}/", f"{lab}/**")]
    return usual[-1] if usual else lab


def lab_keys(config: Config, lab: str) -> Keys:
    return config.under(config.patterns(f"{lab}/…"))


def set_for_lab(course: Path, config: Config, lab: str, changes: Keys) -> None:
    """None removes a key. Comments are kept, and so is every other setting, or nothing is saved."""
    now, pattern = lab_keys(config, lab), lab_pattern(config, lab)
    changes = {key: value for key, value in changes.items() if value != now.get(key)}
    if not changes:
        return
    parse_settings(now | changes, config.declared)
    path = (course / CONFIG).resolve()
    before = read_yaml(path, CONFIG, "") if path.exists() else {}
    editor, out = YAML(), io.StringIO()
    editor.preserve_quotes, editor.width = True, 10_000
    editor.indent(mapping=2, sequence=4, offset=2)
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        document = editor.load(text) or CommentedMap()
        _edit(document, lab, pattern, changes)
        editor.dump(document, out)
        # A file of nothing but comments loads as nothing.
        edited = (text.rstrip() + "\n").lstrip() * (not before) + out.getvalue()
        after = yaml.safe_load(edited)
    except (YAMLError, yaml.YAMLError, UnicodeError):
        after = None
    if after is None or _apart_from(after, pattern) != _apart_from(before, pattern):
        raise UserError(
            f"the desk cannot edit this {CONFIG} safely: put the settings under {pattern!r} there"
        )
    write_whole(path, edited.encode())


def _edit(document: CommentedMap, lab: str, pattern: str, changes: Keys) -> None:
    datasets = document["datasets"] = document.get("datasets") or CommentedMap()
    if pattern not in datasets:
        # Before the lab's single files, which must go on overriding it.
        inside = [at for at, each in enumerate(datasets) if str(each).startswith(f"{lab}/")]
        datasets.insert(min(inside, default=len(datasets)), pattern, None)
    keys = datasets[pattern] = datasets[pattern] or CommentedMap()
    for key, value in changes.items():
        if value is None and key in keys:
            del keys[key]
        else:
            keys[key] = CommentedMap(value) if isinstance(value, dict) else value
            if isinstance(value, dict):
                keys[key].fa.set_flow_style()


def _apart_from(keys: Keys, pattern: str) -> Keys:
    return keys | {"datasets": {k: v for k, v in (keys.get("datasets") or {}).items() if k != pattern}}
