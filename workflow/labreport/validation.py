"""From the keys that a user typed to a record, or to one line that says what is wrong."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

import msgspec
from msgspec import Struct

from labreport.errors import UserError

Record = TypeVar("Record", bound=Struct)
PLAIN_WORDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "keys and values",
    "null": "nothing",
    "enum": "choice of",
}
FORMS = {
    "exclude": "[{row: 7, reason: pressed late}]",
    "confidence": "0.95",
    "cells": "A3:F20",
    "range": "[0, 2.5]",
    "predict": "{x: [1, 2], y: [5]}",
    "bounds": "{K: [0, null]}",
    "rubric": "{readable: 2, units: 1, answer: 3, uncertainty: 1, expected: 3}",
}


def unknown_key(key: object, valid: Iterable[str]) -> UserError:
    (nearest,) = difflib.get_close_matches(str(key).lower(), list(valid), 1, cutoff=0)
    return UserError(f"unknown key `{key}`: did you mean `{nearest}`?")


def converted(keys: Mapping[str, object], kind: type[Record]) -> Record:
    """A mistake names its key, and the nearest valid key if it is unknown."""
    try:
        # Not strict: YAML reads 1e-6 as text.
        return msgspec.convert(keys, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
    key = place.strip(".`").replace("[...]", "")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        raise unknown_key(unknown[1], _keys_at(kind, re.split(r"\W", key)[0]))
    if missing := re.fullmatch(r"Object missing required field (.*)", problem):
        raise UserError(f"{missing[1]} is missing{f' under `{key}`' * bool(key)}")
    problem = re.sub(r"\w+", lambda word: PLAIN_WORDS.get(word[0], word[0]), problem.replace("`", ""))
    example = "".join(f". Write it as {name}: {form}" for name, form in FORMS.items() if key.startswith(name))
    raise UserError(f"`{key}`: {problem[:1].lower()}{problem[1:].replace(' | ', ' or ')}{example}")


def _keys_at(kind: type[Struct], key: str) -> tuple[str, ...]:
    """The keys of a record, or of the records that it lists under this key."""
    inner = [
        each
        for field in msgspec.structs.fields(kind)
        if field.encode_name == key
        for each in field.type.__args__
    ]
    return next((each for each in inner if hasattr(each, "__struct_fields__")), kind).__struct_encode_fields__
