"""From the printed page's HTML to a PDF/A file with the tidy data attached."""

import io
import logging
import os
import platform
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import UTC, datetime
from functools import cache, lru_cache
from types import ModuleType
from typing import Any, TypeVar

import pydyf

from labreport.errors import UserError, warn
from labreport.resources import FONT_FAMILY, FONTS
from labreport.templating import data_uri

Function = TypeVar("Function", bound=Callable[..., Any])
MOST_ATTACHED_BYTES = 850_000  # compressed
EPOCH = datetime(1980, 1, 1, tzinfo=UTC)  # stands for every date, so that the bytes never depend on one


def _install_pango() -> str:
    if platform.system() != "Darwin":
        return "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
    # Homebrew's Pango brings HarfBuzz-Subset. On Apple Silicon they are where macOS does not look.
    where = " && export DYLD_FALLBACK_LIBRARY_PATH=/opt/homebrew/lib:$DYLD_FALLBACK_LIBRARY_PATH"
    return "brew install pango" + where * (platform.machine() == "arm64")


@cache
def load_weasyprint() -> ModuleType:
    try:
        with redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError:
        raise UserError(
            f"PDFs need the Pango library, which was not found. Install it with: {_install_pango()}"
        ) from None
    return weasyprint


@cache
def _fetcher() -> Any:
    # Everything a page needs is inside it, so nothing is ever fetched from a disk or a network.
    return load_weasyprint().URLFetcher(allowed_protocols={"data"})


@lru_cache(maxsize=4)
def _styles(css: str) -> tuple[Any, Any]:
    weasyprint = load_weasyprint()
    fonts = weasyprint.text.fonts.FontConfiguration()
    for weight, path in FONTS.items():
        source = str(data_uri("font/ttf", path.read_bytes()))
        css += f'@font-face {{ font-family: {FONT_FAMILY}; font-weight: {weight}; src: url("{source}") }}'
    return weasyprint.CSS(string=css, font_config=fonts, url_fetcher=_fetcher()), fonts


def is_attachable(table: bytes) -> bool:
    """Whether the PDF stays under 1 MB with it, judging by how well a piece from its middle compresses."""
    if len(table) <= MOST_ATTACHED_BYTES:
        return True
    piece = table[len(table) // 2 :][:100_000]
    return len(table) * len(zlib.compress(piece)) / len(piece) <= MOST_ATTACHED_BYTES


def _with_stack_room(function: Function) -> Function:
    """CPython keeps frames in blocks of 16 kB, and frees one on each return that empties it.

    WeasyPrint's recursion crosses a block's edge up to 900 times a report, for a tenth of its time. A frame
    just over 256 kB gets a block of 512 kB, whose other half holds all the calls under it. See
    https://github.com/python/cpython/issues/142183.
    """
    function.__code__ = function.__code__.replace(co_stacksize=2**15)
    return function


@_with_stack_room
def to_pdf(
    html: str, css: str, table: bytes | None, hints: bool, small_fonts: bool
) -> tuple[bytes, set[str]]:
    """The PDF, and the characters in it for which no font has a glyph.

    `hints` honours attributes such as an image's height, which only a course's own templates use.
    `small_fonts` says that the page needs no fonts but ours, which add 45 kB if they go in whole.
    """
    weasyprint = load_weasyprint()
    stylesheet, fonts = _styles(css)
    attachments = []
    if table is not None:
        attachments.append(
            weasyprint.Attachment(
                file_obj=io.BytesIO(table),
                url_fetcher=_fetcher(),
                name="data.csv",
                description="The points as they were read",
                created=EPOCH,
                modified=EPOCH,
                relationship="Data",
            )
        )
    with _listening() as missing, _fixed_date():
        page = weasyprint.HTML(string=html, url_fetcher=_fetcher())
        pdf = page.write_pdf(
            stylesheets=[stylesheet],
            font_config=fonts,
            pdf_variant="pdf/a-3b",
            attachments=attachments,
            presentational_hints=hints,
            # Without HarfBuzz-Subset, cutting the fonts takes as long as all the rest.
            full_fonts=small_fonts and not can_subset(),
            finisher=_compress_once,
        )
    return pdf, missing


def can_subset() -> bool:
    return bool(load_weasyprint().text.ffi.harfbuzz_subset)


def _compress_once(document: Any, pdf: pydyf.PDF) -> None:
    """pydyf would compress each stream twice, for the file and for its identifier, at the slowest level."""
    for stream in pdf.objects:
        if isinstance(stream, pydyf.Stream) and stream.compress:
            content = (
                pydyf.Stream(stream.stream).data.partition(b"\nstream\n")[2].removesuffix(b"\nendstream")
            )
            stream.stream, stream.compress = [zlib.compress(content)], False
            stream.extra["Filter"] = "/FlateDecode"


@contextmanager
def _listening() -> Iterator[set[str]]:
    """WeasyPrint tells of a missing glyph or a refused address only in its log."""
    missing: set[str] = set()

    def note(record: logging.LogRecord) -> bool:
        if str(record.msg).startswith(".notdef glyph") and isinstance(record.args, tuple):
            missing.add(str(record.args[0]))
        elif record.levelno >= logging.ERROR:
            warn(f"in a template: {record.getMessage()[:300]}")
        return False

    logger = logging.getLogger("weasyprint")
    logger.addFilter(note)
    try:
        yield missing
    finally:
        logger.removeFilter(note)


@contextmanager
def _fixed_date() -> Iterator[None]:
    """fontTools stamps the fonts that it cuts with this date."""
    before = os.environ.get("SOURCE_DATE_EPOCH")
    os.environ["SOURCE_DATE_EPOCH"] = str(int(EPOCH.timestamp()))
    try:
        yield
    finally:
        del os.environ["SOURCE_DATE_EPOCH"]
        if before is not None:
            os.environ["SOURCE_DATE_EPOCH"] = before
