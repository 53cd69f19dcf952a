"""A header for each row of a table that runs across, from the labels at its left."""

from msgspec.structs import replace

from labreport.ingest.headers import Header, parse_header
from labreport.ingest.layout.labels import labels_of, named_by, subject_columns
from labreport.ingest.layout.table import Column, Table
from labreport.ingest.lexicon import Lexicon
from labreport.ingest.vocabulary import IDENTIFIERS, QUANTITIES, SUMMARIES
from labreport.settings import ReadSettings
from labreport.units import LENGTH, TIME

LONGEST_CODE = 3  # characters in a label such as v1, which is a name and not a quantity


def row_headers(table: Table, labels: list[Column], body: Header, settings: ReadSettings) -> list[Header]:
    """`body` is what the header row says of the numbers under it."""
    conditions = named_by(labels, settings.condition) or _conditions(labels)
    who = subject_columns([c for c in labels if c not in conditions], named_by(labels, settings.series))
    written = {column: labels_of(column, fill=len(labels) > 1) for column in labels}
    headers: list[Header] = []
    for at in range(len(table.columns[0].cells)):
        texts = {column: written[column][at] for column in labels if written[column][at]}
        if headers and not texts:  # a label holds for the rows below it
            headers.append(replace(headers[-1], text="", name="", run="", subject=""))
            continue
        header = _row_header(
            {column: text for column, text in texts.items() if column not in conditions},
            body,
            who,
            table.lexicon,
        )
        condition = "/".join(texts[column] for column in conditions if column in texts)
        tags = header.tags | {"condition"} if condition else header.tags
        headers.append(replace(header, condition=condition, tags=tags))
    return headers


def _conditions(labels: list[Column]) -> list[Column]:
    roles = ("condition", "group") if any(column.role == "subject" for column in labels) else ("condition",)
    return [column for column in labels if column.role in roles]


def _label_header(column: Column, text: str, lexicon: Lexicon) -> Header:
    head = parse_header(text, lexicon)
    summary = bool(head.tags & SUMMARIES.keys()) and text.isupper() <= (column.role != "subject")
    worked = len(text) > LONGEST_CODE and (
        head.role == "other" or (head.role not in (TIME, LENGTH) and head.tags & QUANTITIES.keys())
    )
    if (column.role in IDENTIFIERS or column.header.unit == "d") and not (head.unit or summary or worked):
        return Header(text=text, name=text, tags=head.tags & {"control"})  # a name, though it be T1 or S2
    return head


def _row_header(texts: dict[Column, str], body: Header, who: list[Column], lexicon: Lexicon) -> Header:
    heads = [_label_header(column, text, lexicon) for column, text in texts.items()]
    quantity = next((h.role for h in heads if h.measured or (h.role == "other" and h.plain)), "")
    return Header(
        text=" ".join(head.text for head in heads),
        name=" ".join(head.name for head in heads),
        role=quantity or body.role or "run",
        symbol=heads[0].symbol if len(heads) == 1 else "",
        stem=heads[0].stem if len(heads) == 1 else "",
        above=body.text,
        unit=next((head.unit for head in heads if head.unit), body.unit),
        run="/".join(filter(None, (head.run if head.measured else head.name for head in heads))),
        tags=body.tags.union(*(head.tags for head in heads), (column.role for column in texts)),
        plain=all(head.plain for head in heads),
        clock=next((head.clock for head in heads if head.clock), body.clock),
        subject="/".join(
            head.text
            for column, head in zip(texts, heads, strict=True)
            if column in who and not head.tags & SUMMARIES.keys()
        ),
    )
