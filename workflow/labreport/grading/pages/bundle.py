"""Several reports in one PDF."""

import io
from collections.abc import Container, Mapping
from pathlib import Path
from typing import cast

import msgspec
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, TextStringObject

from labreport.course import FILES, display_name
from labreport.grading.pages.entry import natural
from labreport.result import Result


def worth_reading(reports: Mapping[str, Path], repeats: Container[str] = ()) -> dict[str, Path]:
    """Without attachments and repeats, unless they have a comment or an answer of their own."""
    wanted = {}
    for dataset, pdf in reports.items():
        result = msgspec.json.decode(pdf.with_name(FILES["fit"]["result"]).read_bytes(), type=Result)
        if result.comment or result.claim or (result.status != "attachment" and dataset not in repeats):
            wanted[dataset] = pdf
    return wanted


def lab_pdf(reports: Mapping[str, Path]) -> bytes:
    """The reports in the order of their datasets' paths, each with a bookmark and its attached data."""
    readers = {
        display_name(dataset): PdfReader(reports[dataset])
        for dataset in sorted(reports, key=lambda name: (natural(name), name))
    }
    first = next(iter(readers.values()), None)
    # The first report brings what makes a file PDF/A: its colour profile, metadata and identifier.
    writer = PdfWriter(clone_from=first, keep_initial_header=True)
    writer.root_object.pop("/Outlines", None)
    attached = []
    for name, reader in readers.items():
        if reader is first:
            writer.add_outline_item(title=name, page_number=0)
        else:
            writer.append(reader, outline_item=name, import_outline=False)
        # A report has one attachment, which WeasyPrint lists twice.
        for reference in cast(ArrayObject, reader.root_object.get("/AF", ArrayObject()).get_object())[:1]:
            file = reference.get_object().clone(writer)
            label = TextStringObject(f"{name.replace('/', '_')}.data.csv")
            file.update({NameObject("/F"): label, NameObject("/UF"): label})
            attached.append(file)
    if attached:
        _list_attached(writer.root_object, attached)
    writer.page_mode = "/UseOutlines"
    content = io.BytesIO()
    writer.write(content)
    return content.getvalue()


def _list_attached(root: DictionaryObject, files: list[DictionaryObject]) -> None:
    """PDF/A wants each file both in the catalogue's /AF and in its sorted tree of names."""
    files = sorted(files, key=lambda file: cast(TextStringObject, file["/UF"]).get_encoded_bytes())
    root[NameObject("/AF")] = ArrayObject(file.indirect_reference for file in files)
    tree = ArrayObject(item for file in files for item in (file["/UF"], file.indirect_reference))
    names = cast(DictionaryObject, root.setdefault(NameObject("/Names"), DictionaryObject()).get_object())
    names[NameObject("/EmbeddedFiles")] = DictionaryObject({NameObject("/Names"): tree})
