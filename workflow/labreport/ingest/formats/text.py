"""A text file to rows of cells: its encoding, its separator, and the ways in which typed rows go astray."""

import csv
import io
import re
from collections import defaultdict
from itertools import combinations, islice
from typing import TypeVar

from labreport import units
from labreport.decoding import decoded
from labreport.ingest.cell import NUMBER, TEXT, read_cell
from labreport.ingest.headers import CLOCK_FORMAT, parse_header
from labreport.ingest.refusal import HAND_IN, MAX_COLUMNS, Unreadable, check_size
from labreport.wording import quoted

Item = TypeVar("Item")
SEPARATORS = ("\t", ";", "|", ", ", ",", ": ", " ")  # the first wins a tie
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1b-\x1f]")
# A word with what belongs to it: "Time (s)", "t / s", "1.25 ± 0.02".
TOKEN = re.compile(r'"[^"]*"|\S+(?:\s+(?:±|\+/?-|/)\s+\S+| [(\[][^)\]]{0,20}[)\]])*')
PROSE = re.compile(r"[^\w\n]*[^\W\d]|\W*$")
TABULAR = re.compile(
    r"(?:[,;\t|] ?| {2}|\d )[-+−]?\d[\d.]*(?:[,;\t|]| {2}|$)"
)  # a number that has its own cell
# How much of a file is looked at. These bound the work, and are far beyond what a table needs to show itself.
TOP_LINES, SAMPLED_ROWS, SAMPLED_CELLS, SAMPLED_CHARACTERS, SCORED_LINES = 100, 30, 12, 2000, 6
ABOVE_A_TABLE = 4  # lines that may be its header
WHOLE, DIGITS = re.compile(r"\s*[-+−]?\d+"), re.compile(r"\d+(?:[eE][-+−]?\d+)?\s*")
SNIFFED, CONTROLS = 4000, 0.01  # characters, and the share of them that may be control codes in text
MOST_BY_EYE = 500  # rows of a table that may have been lined up by hand
WIDEST_MENDED, MOST_JOININGS = 40, 200  # cells of a row with decimal commas, and ways to join them
SECOND_BEST, UNLIKELY = 0.99, 0.1  # weights in the score of a separator


def read_text(data: bytes) -> tuple[list[list[str]], str, list[int]]:
    """The rows, the separator, and the numbers of the rows in which a decimal comma had split a cell."""
    whole = decoded(data)
    text = (whole or "").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n\x00\x1a")
    start = text[:SNIFFED]
    if whole is None or len(CONTROL.findall(start)) > 2 + CONTROLS * len(start):
        raise Unreadable(
            "not-a-table", "Not a table", f"The file is neither text nor a spreadsheet. {HAND_IN}"
        )
    # A spreadsheet saves rows that are only formatted as rows of separators.
    end = text.find("\n", len(text.rstrip(",;\t \n")))
    text = text if end < 0 else text[:end]
    check_size(text.count("\n") + 1)
    lines = text.split("\n")
    notes = _long_preamble(lines)
    rows, separator, mended = _rows(lines[notes:])
    check_size(len(lines), max(map(len, rows), default=0))
    return [*([line] for line in lines[:notes]), *rows], separator, [notes + row for row in mended]


def _long_preamble(lines: list[str]) -> int:
    """How many lines of prose to pass over, so that the table begins among the lines that are sampled."""
    is_prose = (not line or (PROSE.match(line) and not TABULAR.search(line)) for line in lines)
    first = next((at for at, prose in enumerate(is_prose) if not prose), 0)
    return first - ABOVE_A_TABLE if first > SAMPLED_ROWS else 0


def _rows(lines: list[str]) -> tuple[list[list[str]], str, list[int]]:
    separator = _separator(lines)
    if separator == " ":
        check_size(len(lines), max(len(line.split(None, MAX_COLUMNS)) for line in lines))
        return _split_at_spaces(lines), separator, []
    check_size(len(lines), 1 + max(line.count(separator[0]) for line in lines))
    rows = _split(lines, separator)
    if separator == "\t":
        rows = _without_padding(rows)
    return rows, separator, _rejoin_decimals(rows) if separator == "," else []


def _split(lines: list[str], separator: str) -> list[list[str]]:
    if len(separator) > 1:
        return [line.split(separator) for line in lines]
    try:
        text = io.StringIO("\n".join(lines))
        return list(csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:  # a quotation mark that is never closed must not swallow the rows below it
        return [next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), []) for line in lines]


def _separator(lines: list[str]) -> str:
    """The separator that puts most of each line's digits into cells that are numbers."""
    ends = lines[:TOP_LINES] + lines[TOP_LINES:][-SAMPLED_ROWS:]
    sample = [start for line in ends if any(map(str.isdigit, start := line[:SAMPLED_CHARACTERS]))]
    if _has_colons(lines[0], sample):
        return ":"
    joined = "\n".join(sample)
    present = [separator for separator in SEPARATORS if separator in joined]
    if present in ([","], [";"]) and present[0] in lines[0]:
        return present[0]
    some = _spread(sample, SCORED_LINES)
    scores = {separator: sum(_score(line, separator) for line in some) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if best in (",", ", "):
        return ", " if scores[", "] >= scores[","] and _bare_commas_are_decimal(sample) else ","
    return (
        best
        if scores[best]
        else next((s for s in "\t;," if any(s in line for line in lines[:SAMPLED_ROWS])), "\t")
    )


def _spread(items: list[Item], count: int) -> list[Item]:
    """So many from the top, and about as many again from all the rest."""
    return items[:count] + items[count:][:: 1 + len(items) // (2 * count)]


def _has_colons(header: str, sample: list[str]) -> bool:
    """Whether they separate cells. Only a header with as many tells them from those of clock times."""
    named = re.search(r"[^\d\s]:[^\W\d]", header) and not CLOCK_FORMAT.search(header)
    return (
        bool(named)
        and all(
            line.count(":") == header.count(":") and not re.search(r"[;\t|]", line)
            for line in (header, *sample)
        )
        and "," not in header
    )


def _score(line: str, separator: str) -> float:
    if separator not in line and (separator != " " or "\t" not in line):
        return 0
    cells = line.split() if separator == " " else _split([line], separator)[0]
    numbers = [cell for cell in cells if read_cell(cell).kind >= NUMBER]
    share = sum(map(str.isdigit, "".join(numbers))) / sum(map(str.isdigit, line))
    if separator == " ":  # any sentence splits at spaces, "Trial 1" too
        share *= SECOND_BEST * (not re.search(r"[;|]|, |,[^\d\s]|[^\d\s],|\.\d+,", line))
        share *= UNLIKELY if "\t" in line and not re.search(r"\d +[-+−\d]", line) else 1
    return share * (1 if len(numbers) > 1 else UNLIKELY)


def _bare_commas_are_decimal(sample: list[str]) -> bool:
    """Otherwise "1, 2" and "1,2" in one file are both two cells."""
    text, widths = "\n".join(sample), {line.count(", ") for line in sample[len(sample) // 3 :]}
    return (
        ", " in text
        and len(widths) == 1
        and bool(re.search(r"\d,\d", text))
        and not re.search(r'\d\.\d|"', text)
    )


def _is_data(row: list[str]) -> bool:
    return sum(read_cell(cell).kind >= NUMBER for cell in row) >= 2


def _usual_width(rows: list[list[str]]) -> int:
    sample = _spread(rows, SAMPLED_ROWS)
    widths: dict[int, float] = defaultdict(float)
    for row in sample:  # a sentence with two numbers in it counts for less than a row of numbers
        numbers = sum(read_cell(cell).kind >= NUMBER for cell in row[:SAMPLED_CELLS])
        if numbers > 1:
            widths[len(row)] += (numbers / len(row[:SAMPLED_CELLS])) ** 3
    return max(widths, key=widths.__getitem__, default=0)


def _header_above_data(rows: list[list[str]]) -> list[str]:
    first = next(
        (place for place, row in enumerate(islice(rows, 2 * TOP_LINES)) if _is_data(row[:SAMPLED_CELLS])), 0
    )
    return next((row for row in reversed(rows[:first]) if any(row)), [])


def _without_padding(rows: list[list[str]]) -> list[list[str]]:
    """People line columns up by eye, with as many tabs as it takes."""
    header = _header_above_data(rows)
    if len(rows) > MOST_BY_EYE or not header:
        return rows
    table = [header, *(row for row in rows if _is_data(row))]
    places = {tuple(place for place, cell in enumerate(row) if cell.strip()) for row in table}
    padded = len(places) > 1 and len(set(map(len, places))) == 1
    return [[cell for cell in row if cell.strip()] for row in rows] if padded else rows


def _joinings(row: list[str], width: int) -> list[list[str]]:
    """The ways to bring a row down to a width by taking some of its commas as decimal marks."""
    commas = [at for at in range(len(row) - 1) if WHOLE.fullmatch(row[at]) and DIGITS.fullmatch(row[at + 1])]
    found = []
    for chosen in (
        islice(combinations(commas, len(row) - width), MOST_JOININGS) if len(row) <= WIDEST_MENDED else ()
    ):
        if all(at + 1 not in chosen for at in chosen):
            joined = [f"{cell},{row[at + 1]}" if at in chosen else cell for at, cell in enumerate(row)]
            found.append([cell for at, cell in enumerate(joined) if at - 1 not in chosen])
    return found


def _names_columns(row: list[str]) -> bool:
    headers = list(map(parse_header, row))
    return any(header.role for header in headers) and (len(row) > 1 or bool(headers[0].unit))


def _rejoin_decimals(rows: list[list[str]]) -> list[int]:
    """Mend, in place, rows such as 2,84,4 under a header of two columns."""
    if len(set(map(len, rows))) == 1:
        return []
    width, header = _usual_width(rows), _header_above_data(rows)
    every_row = len(header) < width and _names_columns(header)
    every_row = every_row and not any(
        "." in cell for row in rows[-SAMPLED_ROWS:] if _is_data(row) for cell in row
    )
    width = len(header) if every_row else width
    mended = []
    for place in [place for place, row in enumerate(rows) if len(row) > width > 0]:
        row = rows[place]
        choices = _joinings(row, width)
        if every_row and len(choices) > 1:
            raise Unreadable(
                "split-decimals",
                "Commas mean two things",
                f"Row {place + 1}, {quoted(','.join(row))}, has {len(row)} parts under {width} names, so "
                "commas seem to mark decimals as well as separate the columns. Save the file with semicolons "
                "between the columns, or with decimal points.",
            )
        if choices and not every_row:
            near = [other for other in rows[max(place - 2, 0) : place + 3] if len(other) == width]
            choices = [min([row, *choices], key=lambda choice: _distance(choice, near))]
        if choices and choices[0] is not row:
            rows[place] = choices[0]
            mended.append(place + 1)
    return mended


def _distance(row: list[str], neighbours: list[list[str]]) -> float:
    """How far a row's numbers are from those of the rows around it. A cell left over counts a little."""
    total = 0.0
    for other in filter(_is_data, neighbours):
        total += UNLIKELY * (len(row) > len(other) and DIGITS.fullmatch(row[len(other)]) is not None)
        for one, two in zip(map(read_cell, row), map(read_cell, other), strict=False):
            if one.kind >= NUMBER and two.kind >= NUMBER:
                total += abs(one.value - two.value) / (abs(one.value) + abs(two.value) or 1)
            else:
                total += (one.kind >= NUMBER) != (two.kind >= NUMBER)
    return total


def _tokens(line: str) -> list[tuple[str, int, int]]:
    """The cells of a line, each with where it starts and ends. A unit stays with its number."""
    tokens: list[tuple[str, int, int]] = []
    for match in TOKEN.finditer(line):
        word = match[0].strip('"')
        if tokens and tokens[-1][0][-1:].isdigit() and word[:1].isalpha() and _is_unit(word, tokens[-1][0]):
            before, start, _ = tokens.pop()
            tokens.append((f"{before} {word}", start, match.end()))
        else:
            tokens.append((word, match.start(), match.end()))
    return tokens


def _is_unit(word: str, before: str) -> bool:
    known = word.lower() in ("am", "pm") or units.is_spelled(word)
    return known and read_cell(before).kind >= NUMBER


def _split_at_spaces(lines: list[str]) -> list[list[str]]:
    bare = re.compile(r"[-+−\d\s.,:eE]*").fullmatch
    rows = [line.split() if bare(line) else [token[0] for token in _tokens(line)] for line in lines]
    width, full = _usual_width(rows), ""
    for place, (line, row) in enumerate(zip(lines, rows, strict=True)):
        if len(row) == width and bare(line):
            full = line
        elif row and not bare(line) and _has_words(row):
            rows[place] = _split_words(line, row, width)
        elif 0 < len(row) < width:
            below = (
                lines[at]
                for at in range(place, min(place + SAMPLED_ROWS, len(rows)))
                if len(rows[at]) == width
            )
            rows[place] = _aligned(line, full or next(below, "")) or row
    return rows


def _has_words(row: list[str]) -> bool:
    return any(read_cell(cell).kind == TEXT for cell in row)


def _split_words(line: str, row: list[str], width: int) -> list[str]:
    """A header or a labelled row in as many cells as the data have. A sentence stays in one cell."""
    line = re.sub(r"^\s*(?:[#%]+|//|\w+:(?=\s\s))", "", line).strip()
    wide = re.split(r"\s{2,}|\t", line)
    words = [token[0] for token in _tokens(line)]
    numbered: list[str] = []
    for word in words:
        label = parse_header(numbered[-1]) if numbered and re.match(r"#?\d+(?![.,\d])", word) else None
        if label and label.role in ("run", "subject", units.TIME, "station") and not label.run:
            numbered[-1] += " " + word
        else:
            numbered.append(word)
    if "=" in line and len(wide) != width:
        return [line]
    for cells in (wide, words, numbered):
        if len(cells) == width:
            return cells
    if len(words) == width - 1 and not any(map(str.isdigit, words)) and width > 2:
        return ["", *words]  # R leaves the column of row names without a name
    return row if sum(read_cell(cell).kind >= NUMBER for cell in row) >= len(row) / 2 else [line]


def _aligned(line: str, full: str) -> list[str] | None:
    """A row with gaps, each cell in the column that it stands under in a full row."""
    columns = _tokens(full.expandtabs())
    row = [""] * len(columns)
    for word, start, end in _tokens(line.expandtabs()) if columns else ():
        place = min(
            range(len(row)), key=lambda at: min(abs(columns[at][1] - start), abs(columns[at][2] - end))
        )
        if row[place]:
            return None
        row[place] = word
    return row
