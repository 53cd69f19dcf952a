"""Several reports in one PDF."""

import io
from collections.abc import Mapping
from pathlib import Path

from pypdf import PdfWriter

from labreport.course import display_name
from labreport.grading.pages.entry import natural


def lab_pdf(reports: Mapping[str, Path]) -> bytes:
    """The reports in the order of their datasets' paths, with a bookmark for each."""
    writer = PdfWriter()
    for dataset in sorted(reports, key=lambda name: (natural(name), name)):
        writer.append(reports[dataset], outline_item=display_name(dataset), import_outline=False)
    writer.page_mode = "/UseOutlines"
    content = io.BytesIO()
    writer.write(content)
    return content.getvalue()
