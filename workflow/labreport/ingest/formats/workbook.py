"""The sheets of an xlsx, xls or ods file.

calamine lays a sheet out as a full rectangle, and the process aborts if that does not fit in memory
(https://github.com/tafia/calamine/issues/693). So each sheet's extent is measured before it is opened.
"""

import datetime
import io
import re
import struct
import zipfile

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from labreport.ingest.cell import Cell, column_number
from labreport.ingest.refusal import MAX_UNPACKED_BYTES, Unreadable, check_cells, check_size, too_large
from labreport.wording import folded, listed, quoted

# A cell that is only formatted has nothing in it, and takes no memory.
XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>(?!</)""")
XLSX_UNPLACED = re.compile(rb"<(?:\w+:)?c(?:>|\s(?![^>]*\br=))")
ODS_ROW = re.compile(rb"<\w+:table-row[\s>/]")
ODS_CELL = re.compile(rb"<\w+:(?:covered-)?table-cell\b([^>]*)>")
ODS_REPEATS = re.compile(rb"""number-(?:rows|columns)-repeated\s*=\s*["'](\d{1,18})""")
# [MS-XLS] 2.4.90: the Dimensions record, type 0x0200, 14 bytes long.
XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(.{12})\x00\x00", re.DOTALL)


def measure_xlsx(archive: zipfile.ZipFile) -> None:
    cells = 0
    for entry in archive.infolist():
        if "/media/" in entry.filename or b"sheetData" not in (xml := archive.read(entry)):
            continue
        check_cells(xml.count(b"</v>") + xml.count(b"</is>"))
        found = XLSX_CELL.findall(xml)
        letters = max({cell[0].upper() for cell in found}, key=lambda name: (len(name), name), default=b"")
        width = column_number(letters[-8:].decode())
        height = max((int(cell[1][:18]) for cell in found), default=0)
        if XLSX_UNPLACED.search(xml):  # such a cell follows the one before it
            rows = re.split(rb"<(?:\w+:)?row\b", xml)
            width += max(len(XLSX_UNPLACED.findall(row)) for row in rows)
            height = len(rows) + max(map(int, re.findall(rb"""\br=["'](\d{1,18})""", xml)), default=0)
        check_size(height, width)
        check_cells(cells := cells + height * width)


def measure_ods(archive: zipfile.ZipFile) -> None:
    def repeats(attributes: bytes) -> int:
        return int(match[1]) if (match := ODS_REPEATS.search(attributes)) else 1

    xml = archive.read("content.xml")
    check_size(xml.count(b"</table:table-row>"))
    spaces = sum(map(int, re.findall(rb"""text:c\s*=\s*["'](\d{1,18})""", xml)))
    cells = size = 0
    for sheet in re.split(rb"<\w+:table[\s>]", xml)[1:]:
        rows = height = width = 0
        for row in ODS_ROW.split(sheet)[1:]:
            times = repeats(row[: row.find(b">")])
            rows += times
            # Programs pad a sheet to its full size with repeated empty cells, which cost nothing.
            if b"value" in row or b"<text:" in row:
                height, columns, most = rows, 0, 1
                for attributes in ODS_CELL.findall(row):
                    columns += (count := repeats(attributes))
                    if b"value" in attributes or not attributes.endswith(b"/"):
                        width, most = max(width, columns), max(most, count)
                size += times * most * (len(row) if b"string" in row else 0)
        check_size(height, width)
        check_cells(cells := cells + height * width)
    if size + spaces > MAX_UNPACKED_BYTES:
        raise too_large(
            "The sheets repeat text many times over", f"{MAX_UNPACKED_BYTES // 10**6} MB unpacked"
        )


def measure_xls(data: bytes) -> None:
    extents = [struct.unpack("<IIHH", record) for record in XLS_DIMENSIONS.findall(data)]
    for _, height, _, width in extents:
        check_size(height, width)
    check_cells(sum(height * width for _, height, _, width in extents))


def _cell(value: object) -> Cell:
    """Times become the text that a spreadsheet shows, so that one parser reads both."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return float(value)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(".000000")
    # An error cell has its text in `value`, where a pandas Timestamp has nanoseconds.
    return str(value if isinstance(value, datetime.date) else getattr(value, "value", value))


def as_row(values: list[object]) -> list[Cell]:
    return [value if type(value) is float or type(value) is str else _cell(value) for value in values]


def chosen_sheets(names: list[str], wanted: tuple[str, ...]) -> list[str]:
    for name in wanted:
        if folded(name) not in map(folded, names):
            have = listed(map(quoted, names), 12)
            message = f"This lab expects a sheet {quoted(name)}, but the file has {have}. Rename yours."
            raise Unreadable("no-such-sheet", "Sheet not found", message, hint="The setting sheet names it.")
    return [name for name in names if not wanted or folded(name) in map(folded, wanted)]


def read_workbook(data: bytes, wanted: tuple[str, ...]) -> tuple[dict[str, list[list[Cell]]], list[str]]:
    """The rows of each sheet that has any, and the names of the hidden sheets, which are not read."""
    sheets, hidden = {}, []
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            chosen = chosen_sheets(book.sheet_names, wanted)
            for about in book.sheets_metadata:
                if about.typ != SheetTypeEnum.WorkSheet or about.name not in chosen:
                    continue
                if about.visible != SheetVisibleEnum.Visible and not wanted:
                    hidden.append(about.name)
                    continue
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                if sheet.end:
                    check_size(sheet.end[0] + 1, sheet.end[1] + 1)
                    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                    sheets[about.name] = [as_row(list(row)) for row in rows]
    except (Unreadable, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError:
        message = "The workbook is protected by a password. Save a copy without one and hand that in."
        raise Unreadable("password", "Protected by a password", message) from None
    except BaseException:  # a panic in calamine is not an Exception
        raise damaged("workbook") from None
    return sheets, hidden


def damaged(what: str) -> Unreadable:
    return Unreadable(
        "damaged",
        "Damaged file",
        f"The {what} cannot be opened: it is damaged, or its upload was cut short. Save it again, or save "
        "the table as .csv, and hand that in.",
    )
