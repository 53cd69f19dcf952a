"""`labreport template`: a blank workbook that reads back as its experiment once it is filled in."""

from datetime import datetime
from pathlib import Path

import xlsxwriter

from labreport.config import load_config
from labreport.errors import UserError
from labreport.files import replacing
from labreport.settings import parse_settings
from labreport.tidy import heading

ROWS = 30
ADVICE = (
    "Write one number in each cell, without its unit. If you used another unit, change it in the heading."
)


def write_blank(name: str, out: Path, course: Path) -> None:
    experiment = parse_settings({"experiment": name}, load_config(course).declared).known[name]
    if out.suffix.lower() != ".xlsx" or out.exists():
        raise UserError(f"--out must be a new file that ends in .xlsx, which {out} is not")
    names = experiment.ways[0].columns
    with replacing(out) as draft, xlsxwriter.Workbook(draft) as book:
        book.set_properties({"created": datetime(1980, 1, 1)})
        sheet = book.add_worksheet("Data")
        sheet.write_string(0, 0, experiment.title, book.add_format({"bold": True, "font_size": 14}))
        sheet.write_string(1, 0, f"Experiment: {name}")
        sheet.write_string(2, 0, ADVICE)
        head, cell = (
            book.add_format({"bold": True, "border": 1, "bg_color": "#e7eef6"}),
            book.add_format({"border": 1}),
        )
        for column, key in enumerate(names):
            label = experiment.label(key)
            text = heading(
                label if label == key or experiment.columns[key].names else f"{key} {label}",
                experiment.unit(key),
            )
            sheet.set_column(column, column, max(18, len(text) + 2))
            sheet.write_string(4, column, text, head)
            sheet.write_column(5, column, [None] * ROWS, cell)
        # Beside the table, which may grow downwards.
        sheet.set_column(beside := len(names) + 1, beside + 1, 22)
        sheet.write_string(4, beside, "Your answer:", head)
        sheet.write_blank(4, beside + 1, None, cell)
        sheet.write_string(5, beside, "Give its ± and its unit.")
        sheet.freeze_panes(5, 0)
