"""Why a file cannot be read, and the limits on its size."""

from labreport.result import Finding

MAX_UNPACKED_BYTES = 200_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 16_384  # as in a spreadsheet
MAX_CELLS = 10_000_000  # rows times columns, empty cells included
MAX_SERIES = 1_000

STRAY = "Hand in only the part that the lab needs, and delete any stray cell far from the table."
HAND_IN = "Hand in the table of numbers itself, saved as .csv or .xlsx."
# Refusals that no change to the file would mend.
OF_SETTINGS = ("swapped-settings", "same-column", "bad-error", "bad-spacing")


class Unreadable(Exception):
    """Ends the reading of a file. `read` turns it into the dataset's one finding."""

    def __init__(
        self, code: str, title: str, message: str, config: str = "", experiment: str = "", hint: str = ""
    ) -> None:
        super().__init__(message)
        self.experiment = experiment  # the one that the file seems meant for
        self.finding = Finding(
            code=code, title=title, message=message, config=config, hint=hint, for_grader=code in OF_SETTINGS
        )


class NoData(Unreadable):
    """One table holds nothing to fit. Another table in the same file still may."""


def too_large(
    found: str, limit: str, advice: str = "Hand in only the part that the lab needs."
) -> Unreadable:
    return Unreadable("too-large", "Too large", f"{found}, and the limit is {limit}. {advice}")


def check_size(rows: int, columns: int = 1) -> None:
    if rows > MAX_ROWS + 1:  # the header is not a row of data
        raise too_large(f"The file has {rows:,} rows", f"{MAX_ROWS:,} rows", STRAY)
    if columns > MAX_COLUMNS:
        raise too_large(f"The file has at least {columns:,} columns", f"{MAX_COLUMNS:,} columns")
    check_cells(rows * columns)


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise too_large(f"The file spans {count:,} cells, empty ones included", f"{MAX_CELLS:,} cells", STRAY)


def check_series(count: int) -> None:
    if count > MAX_SERIES:
        raise too_large(f"The file has at least {count:,} series", f"{MAX_SERIES:,} series")
