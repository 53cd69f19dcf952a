"""Finding the column that a setting names, and reading a column as labels."""

import json
import re
import unicodedata

from labreport.ingest.cell import EMPTY, text_of
from labreport.ingest.headers import parse_header
from labreport.ingest.layout.table import Column
from labreport.ingest.refusal import NoData
from labreport.ingest.vocabulary import PERSONS
from labreport.wording import folded, listed, quoted


def names_in(*settings: str | float | tuple[str, ...] | None) -> list[str]:
    return [
        name
        for value in settings
        for name in (value if isinstance(value, tuple) else (value,))
        if isinstance(name, str)
    ]


def matching(columns: list[Column], name: str) -> list[Column]:
    """The columns that a setting means: by name, with or without unit and run, or else by letter."""
    wanted = folded(name)
    tests = (
        lambda column: column.header.text == name,
        lambda column: wanted in (folded(column.header.text), folded(column.header.name)),
        lambda column: column.header.run and wanted in map(folded, _without_run(column)),
        lambda column: wanted == folded(column.header.run),
        lambda column: column.where.lower() in (wanted, f"column {wanted}"),
    )
    for test in tests if wanted else ():
        if found := list(filter(test, columns)):
            return found
    return []


def named_by(columns: list[Column], *settings: str | tuple[str, ...] | None) -> list[Column]:
    return list(dict.fromkeys(column for name in names_in(*settings) for column in matching(columns, name)))


def as_setting(key: str, chosen: list[Column], columns: list[Column]) -> str:
    """The line that names these columns: by name where that is theirs alone, and else by letter."""
    names = [
        c.header.text if matching(columns, c.header.text) == [c] else c.where.removeprefix("column ")
        for c in chosen
    ]
    return f"{key}: {json.dumps(names[0] if len(names) == 1 else names, ensure_ascii=False)}"


def _without_run(column: Column) -> list[str]:
    header = column.header
    return [text.replace(header.run, "").strip(" :_") for text in (header.text, header.name)]


def required(columns: list[Column], key: str, value: str | tuple[str, ...] | None) -> list[Column]:
    found = []
    for name in names_in(value):
        if not (matches := matching(columns, name)):
            have = listed(list(dict.fromkeys(column.title for column in columns)), 12)
            message = f"This lab expects a column {quoted(name)}, but the table has {have}. Rename yours."
            raise NoData("no-such-column", "Column not found", message, hint=f"The setting {key} names it.")
        found += matches
    return list(dict.fromkeys(found))


def labels_of(column: Column, fill: bool) -> list[str]:
    """Each cell as text, in the first spelling seen. A label written once can hold for the rows below it."""
    cells = column.cells.tolist()
    spellings: dict[str, str] = {}
    texts = {}
    for cell in dict.fromkeys(cells):
        text = unicodedata.normalize("NFKC", text_of(cell))
        texts[cell] = spellings.setdefault(re.sub(r"\.0*$| ", "", text.casefold()), text)
    labels = [
        "" if kind == EMPTY else texts.get(cell, "")
        for cell, kind in zip(cells, column.kinds.tolist(), strict=True)
    ]
    if fill and "" in labels:
        for at in range(1, len(labels)):
            labels[at] = labels[at] or labels[at - 1]
    return labels


def subject_columns(keys: list[Column], named: list[Column]) -> list[Column]:
    """Of the columns that name the series, those that say who was measured. `named` are from `series`."""
    return [column for column in keys if column.role == "subject"] or [
        column
        for column in keys
        if column in named or folded(column.header.name) in PERSONS
        if "run" not in column.header.tags | parse_header(text_of(column.cells[0])).tags
    ]
