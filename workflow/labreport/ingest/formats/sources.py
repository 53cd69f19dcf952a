"""A file's bytes to sheets of cells, or to arrays. Its content decides, not its name."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from labreport.dataset import LeftOut
from labreport.ingest.cell import Cell, text_of
from labreport.ingest.formats import instruments, npy, workbook
from labreport.ingest.formats.text import read_text
from labreport.ingest.refusal import (
    HAND_IN,
    MAX_UNPACKED_BYTES,
    Unreadable,
    check_cells,
    check_series,
    too_large,
)
from labreport.wording import listed, quoted

EXPORT = "Export the table from that program as .csv, and hand that in."
PICTURE = "Type the numbers into a spreadsheet, and hand that in as .csv or .xlsx."
# How each kind of file that holds no table begins, and what to hand in instead.
SIGNATURES = (
    (rb"\s*%PDF", "a PDF", HAND_IN),
    (
        rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP|....ftyp(hei|mif|avi)",
        "a picture",
        PICTURE,
    ),
    (rb"....ftyp|RIFF....AVI ", "a video", "Track the motion in it, and hand in the table as .csv."),
    (rb"\{\\rtf", "a text document", HAND_IN),
    (
        rb"\x1f\x8b|Rar!|7z\xbc\xaf",
        "a compressed archive",
        "Unpack it, and hand in the .csv or .xlsx file inside.",
    ),
    (rb"MATLAB \d|\x89HDF|SQLite format|\x80[\x02-\x05]", "another program’s own format", EXPORT),
    (
        rb"(\xef\xbb\xbf)?\s*<(!doctype|html|table|\?xml|document)",
        "a web page or a program’s own XML",
        EXPORT,
    ),
    (rb"""\s*(\{\s*"|\[\s*[{\[])""", "JSON or a notebook", HAND_IN),
)
SIGNATURE = re.compile(
    b"|".join(b"(?P<n%d>%s)" % (at, kind[0]) for at, kind in enumerate(SIGNATURES)), re.DOTALL | re.IGNORECASE
)
# What gives away a zip file that is neither a workbook nor arrays.
MEMBERS = (
    ("word/document.xml", "a Word document", HAND_IN),
    ("ppt/presentation.xml", "a slide show", HAND_IN),
    ("Index/Document.iwa", "a Numbers or Pages document", EXPORT),
    ("xl/workbook.bin", "a binary workbook (.xlsb)", "Save it as .xlsx, and hand that in."),
    ("main.xml", "a PASCO Capstone experiment", "In Capstone, choose File > Export Data, and hand that in."),
    ("content.xml", "a text document or a slide show", HAND_IN),
)
PHYPHOX = {"meta/device.csv", "meta/time.csv", "Raw Data.csv"}
OLE = b"\xd0\xcf\x11\xe0"


class Source(Struct, frozen=True, kw_only=True, eq=False):
    sheets: dict[str, Sequence[Sequence[Cell]]] = {}
    arrays: dict[str, np.ndarray | None] = {}
    semicolons: bool = False  # they separate the cells
    remarks: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()


def open_bytes(data: bytes, sheets: tuple[str, ...]) -> Source:
    if not data.strip(b" \t\r\n\x00\xef\xbb\xbf\xff\xfe"):
        raise Unreadable(
            "empty",
            "Empty file",
            "The file is empty. Save the table again, and check it before handing it in.",
        )
    if data.startswith(b"PK\x03\x04") or data.startswith(b"PK\x05\x06"):
        return _open_zip(data, sheets)
    if data.startswith(b"\x93NUMPY"):
        return Source(arrays={"arr_0": npy.load_array(io.BytesIO(data), "in the file")})
    if data.startswith(OLE):
        if "WordDocument".encode("utf-16-le") in data:
            raise _not_a_table("a Word document", HAND_IN)
        workbook.measure_xls(data)
        return _open_workbook(data, sheets)
    if instruments.PROJECT.match(data):
        return _of_sheets(instruments.project_sheets([data]), sheets)
    if instruments.TAR.match(data):
        return _of_sheets(instruments.project_sheets(instruments.documents_in_tar(data)[:1]), sheets)
    if match := SIGNATURE.match(data):
        raise _not_a_table(*SIGNATURES[int(str(match.lastgroup)[1:])][1:])
    rows, separator, mended = read_text(data)
    remark = f"A comma was read as a decimal mark in {listed([f'row {row}' for row in mended], 4)}."
    return Source(sheets={"": rows}, semicolons=separator == ";", remarks=(remark,) * bool(mended))


def _not_a_table(what: str, advice: str) -> Unreadable:
    return Unreadable(
        "not-a-table", "Not a table", f"The file is {what}, from which numbers cannot be read. {advice}"
    )


def _open_zip(data: bytes, sheets: tuple[str, ...]) -> Source:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # zipfile never returns more of an entry than its stated size, so the statement can be trusted.
            size = sum(entry.file_size for entry in archive.infolist())
            if size > MAX_UNPACKED_BYTES:
                raise too_large(
                    f"The file unpacks to {size / 1e6:,.0f} MB", f"{MAX_UNPACKED_BYTES // 10**6} MB"
                )
            if source := _in_archive(archive, sheets):
                return source
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        NotImplementedError,
        RuntimeError,
        OSError,
        UnicodeError,
    ):
        raise workbook.damaged("file") from None
    return _open_workbook(data, sheets)


def _in_archive(archive: zipfile.ZipFile, sheets: tuple[str, ...]) -> Source | None:
    """None for a workbook, once it is known to be within the limits."""
    names = archive.namelist()
    if names and all(name.endswith(".npy") for name in names):
        return Source(arrays=npy.npz_arrays(archive))
    own = [name for name in dict.fromkeys(names) if not name.startswith(("__MACOSX/", "meta/"))]
    if tracks := [name for name in own if name.endswith(".trk")]:
        return _of_sheets(instruments.project_sheets(map(archive.read, tracks)), sheets)
    if PHYPHOX.intersection(names):
        sets = [name.removesuffix(".csv") for name in own if name.endswith(".csv")]
        return _of_sheets(((name, read_text(archive.read(f"{name}.csv"))[0]) for name in sets), sheets)
    if "xl/workbook.xml" in names:
        workbook.measure_xlsx(archive)
    elif "mimetype" in names and b"spreadsheet" in archive.read("mimetype"):
        workbook.measure_ods(archive)
    else:
        other = ("a zip archive", "Unpack it, and hand in the .csv or .xlsx file inside.")
        raise _not_a_table(*next((about for member, *about in MEMBERS if member in names), other))
    return None


def _of_sheets(sheets: Iterable[tuple[str, Sequence[Sequence[Cell]]]], wanted: tuple[str, ...]) -> Source:
    """The data sets of an instrument's file, which share one limit on their size."""
    found: dict[str, Sequence[Sequence[Cell]]] = {}
    cells = 0
    for name, rows in sheets:
        check_cells(cells := cells + len(rows) * max(map(len, rows), default=0))
        found[f"{name} ({len(found) + 1})" if name in found else name] = rows
        check_series(len(found))
    if not found:
        raise _not_a_table("a program’s own file with no measurements in it", EXPORT)
    chosen = workbook.chosen_sheets(list(found), wanted)
    return Source(sheets={name if len(chosen) > 1 else "": found[name] for name in chosen})


def _open_workbook(data: bytes, sheets: tuple[str, ...]) -> Source:
    found, hidden = workbook.read_workbook(data, sheets)
    return Source(
        sheets={name if len(found) > 1 else "": _unpacked(rows) for name, rows in found.items()},
        left_out=tuple(LeftOut(f"Sheet {quoted(name)}", "it is hidden") for name in hidden),
    )


def _unpacked(rows: list[list[str | float]]) -> list[list[str | float]] | list[list[str]]:
    """A CSV file opened with the wrong separator has each whole line in column A."""
    packed = len(rows[0]) == 1 and sum(bool(re.search(r"\d[,;\t] ?[-\d]", str(row[0]))) for row in rows) > 1
    split = (
        read_text("\n".join(c if isinstance(c, str) else text_of(c) for (c,) in rows).encode())[0]
        if packed
        else []
    )
    return split if len(split) == len(rows) else rows
