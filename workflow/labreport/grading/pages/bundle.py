"""Several reports in one PDF."""

import hashlib
import io
from collections.abc import Container, Mapping
from pathlib import Path
from typing import cast

import msgspec
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, ByteStringObject, DictionaryObject, NameObject, TextStringObject

from labreport.course import FILES, display_name
from labreport.grading.pages.entry import natural
from labreport.result import Result

# What makes a file PDF/A, beside its pages. Every report has the same, but for the title.
ARCHIVAL = ("/OutputIntents", "/Metadata", "/Lang", "/ViewerPreferences")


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
    writer = PdfWriter()
    attached: list[DictionaryObject] = []
    readers = []  # the writer knows an object by its reader's address, which must not be used again
    for dataset in sorted(reports, key=lambda name: (natural(name), name)):
        reader = PdfReader(reports[dataset])
        readers.append(reader)
        writer.append(reader, outline_item=display_name(dataset), import_outline=False)
        for reference in cast(ArrayObject, reader.root_object.get("/AF", ArrayObject()).get_object()):
            file = reference.get_object().clone(writer)
            name = TextStringObject(f"{display_name(dataset).replace('/', '_')}.data.csv")
            file.update({NameObject("/F"): name, NameObject("/UF"): name})
            attached.append(file)
    if readers:
        _make_archival(writer, readers[0], attached)
    # pypdf's own identifier differs from one call to the next.
    identifier = hashlib.sha256(
        ascii(sorted((name, pdf.stat().st_size) for name, pdf in reports.items())).encode()
    ).digest()
    writer._ID = ArrayObject([ByteStringObject(identifier[:16])] * 2)
    writer.page_mode = "/UseOutlines"
    content = io.BytesIO()
    writer.write(content)
    return content.getvalue()


def _make_archival(writer: PdfWriter, first: PdfReader, attached: list[DictionaryObject]) -> None:
    root = writer.root_object
    for key in ARCHIVAL:
        if key in first.root_object:
            root[NameObject(key)] = first.root_object.raw_get(key).clone(writer)
    writer.metadata = None  # it would have to agree with /Metadata
    if attached:
        attached.sort(key=lambda file: cast(TextStringObject, file["/UF"]).get_encoded_bytes())
        root[NameObject("/AF")] = ArrayObject(file.indirect_reference for file in attached)
        tree = ArrayObject(item for file in attached for item in (file["/UF"], file.indirect_reference))
        names = cast(DictionaryObject, root.setdefault(NameObject("/Names"), DictionaryObject()).get_object())
        names[NameObject("/EmbeddedFiles")] = DictionaryObject({NameObject("/Names"): tree})
