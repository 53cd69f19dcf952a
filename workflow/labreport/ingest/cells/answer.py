"""A student's own result, written in the file as "velocity = 1.52 ± 0.03 m/s"."""

import re
from collections import Counter

import numpy as np

from labreport import units
from labreport.ingest.cell import NUMBER, TEXT
from labreport.ingest.cells.grid import Grid
from labreport.ingest.vocabulary import ANSWER
from labreport.wording import folded

LINE = re.compile(
    r"[#%/\s]*(?:[^=:]*:\s*(?=[^\W\d].*=))?(?P<label>[^\W\d][^=:≈(\[]*)(?:[(\[](?P<unit>[^)\]]*)[)\]])?\s*(?:[=:≈]\s*(?P<rest>.*))?"
)
SEARCHED, LONGEST = 300, 120  # cells of text from each end of a sheet, and characters in one
SENTENCE = re.compile(r"(?P<label>\D*?) (?P<rest>[-−]?\d.*)")


def take_answer(grid: Grid) -> tuple[str | None, Grid]:
    """The answer, and the grid without its cells, which are not data. The last one with a ± counts."""
    places = np.argwhere(grid.kinds == TEXT)
    places = np.concatenate([places[:SEARCHED], places[SEARCHED:][-SEARCHED:]]).tolist()
    repeats = Counter(grid.cells[row, column] for row, column in places)
    answers: list[str] = []
    taken: list[tuple[int, slice]] = []
    for row, column in places:
        text = grid.text(row, column)
        inside = taken and taken[-1][0] == row and column < taken[-1][1].stop
        if inside or len(text) > LONGEST or repeats[grid.cells[row, column]] > 1:
            continue
        matches = filter(None, (LINE.fullmatch(text), SENTENCE.fullmatch(text)))
        match = next((match for match in matches if ANSWER.fullmatch(folded(match["label"]))), None)
        if match and (
            found := _answer(grid, row, column, match["rest"] or "", match.groupdict().get("unit") or "")
        ):
            answers.append(found[0])
            taken.append((row, slice(column, found[1])))
    answer = max(reversed(answers), key=lambda answer: bool(re.search(r"±|\+/?-", answer)), default=None)
    return answer, grid.without(taken) if taken else grid


def _answer(grid: Grid, row: int, column: int, text: str, unit: str) -> tuple[str, int] | None:
    """The measurement that starts in a label's cell or the next ones, and the column after its last cell."""
    after = range(column + 1, grid.cells.shape[1])
    numbers = int((grid.kinds[row, column + 1 :] >= NUMBER).sum())
    if not text and numbers > 2:  # a row of a table
        return None
    text = text.rpartition("=")[2].strip()
    best = (text, column + 1) if units.parse_measurement(text) else None
    spelled_out = bool(text)
    for index in after[:7]:
        part = grid.text(row, index).lstrip("=:≈ ")
        if not part:
            if best:
                break
            continue
        joint = " "
        if text[-1:].isdigit() and part[0].isdigit():
            # In a CSV file, "v = 1,52 ± 0,03" has fallen apart at its commas.
            split = spelled_out and not re.search(r"[.,]\d+$", text) and not re.match(r"\d+\.", part)
            joint = "," if split else " ± "
        text = f"{text}{joint}{part}".strip()
        parsed = units.parse_measurement(text)
        if (
            parsed
            and len(parsed[2].split()) <= 1
            and ("/" in parsed[2] or not parsed[2] or len(parsed[2]) < 4)
        ):
            best = (text, index + 1)
    parsed = units.parse_measurement(best[0]) if best else None
    if not best or not parsed or parsed[2] in ("Hz", "fps"):
        return None
    return (f"{best[0]} {unit}" if unit and not parsed[2] else best[0]), best[1]
