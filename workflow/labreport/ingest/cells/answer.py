"""A student's own result, written in the file as "velocity = 1.52 ± 0.03 m/s"."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from labreport import units
from labreport.dataset import Dataset
from labreport.experiments.schema import Experiment
from labreport.ingest.cell import NUMBER, TEXT
from labreport.ingest.cells.grid import Grid
from labreport.ingest.lexicon import is_symbol
from labreport.ingest.vocabulary import AFTER_RESULT, ALWAYS_ANSWERS, ANSWER, BEFORE_RESULT, RESULTS
from labreport.models.catalogue import MODELS
from labreport.models.formula import CONSTANTS, FUNCTIONS, names_in
from labreport.settings import ReadSettings
from labreport.wording import folded, listed, quoted

LINE = re.compile(
    r"[#%/\s]*(?:[^=:]*:\s*(?=[^\W\d].*=))?(?P<label>[^\W\d][^=:≈(\[]*)(?:[(\[](?P<unit>[^)\]]*)[)\]])?\s*(?:[=:≈]\s*(?P<rest>.*))?"
)
SEARCHED, LONGEST = 300, 120  # cells of text from each end of a sheet, and characters in one
SENTENCE = re.compile(r"(?P<label>\D*?) (?P<rest>[-−]?\d.*)")
# What else a report may give, for each `shape` of experiment.
OF_SHAPE = {
    "motion": ("acceleration", "a", "period"),
    "response": ("peak", "increase", "recovery rate", "area under the curve"),
}


class Stated(NamedTuple):
    label: str
    text: str
    taken: bool  # out of the grid


@lru_cache(maxsize=1024)
def meaning(label: str) -> str:
    """One name for each quantity: "Our time constant" is "tau". A lone letter keeps its case."""
    label = re.sub(f"^{BEFORE_RESULT}(?=.)", "", re.sub("['’‘ʼ]", "", label.strip()), flags=re.IGNORECASE)
    label = re.sub(r"(?<=\w\w) [^\W\d]$|\s*[(\[].*", "", label)  # its symbol, or its unit
    name = found[1] if (found := re.fullmatch(f"(.+?){AFTER_RESULT}", folded(label))) else ""
    if len(name) == 1 and name not in "vτ":
        return name.upper() if name.upper() in re.split(r"[\W_]", label) else name
    return next((key for key, words in RESULTS.items() if re.fullmatch(words, name)), name)


def _results(experiment: Experiment, settings: ReadSettings) -> list[str]:
    """What an answer to the experiment may be called, its own result first."""
    names = [experiment.result.rpartition("=")[0], experiment.symbol, experiment.quantity]
    written = settings.model or experiment.defaults.get("model") or ""
    if model := MODELS.get(written):
        own = [model.quantities[model.headline_index], *model.derived]
        names += [name for each in own for name in (each.name, each.words, each.symbol)]
    else:
        names += [name for name in names_in(written) if name not in ("x", *FUNCTIONS, *CONSTANTS)]
    return [meaning(name) for name in (*names, *OF_SHAPE.get(experiment.shape, ())) if name]


def own_answer(stated: list[Stated], dataset: Dataset, settings: ReadSettings) -> Dataset:
    """The dataset with the line that answers its experiment: of several, the last with a ±."""
    names = [*_results(dataset.declaration, settings), *ALWAYS_ANSWERS]
    answers = [line for line in stated if meaning(line.label) in names]
    answers = answers or [line for line in stated if _is_under_another_symbol(line, dataset)]

    def rank(line: Stated) -> tuple[bool, bool, bool]:
        _, error, unit = units.parse_measurement(line.text) or (0, None, "")
        aside = ["slope"] if dataset.declaration.result else OF_SHAPE.get(dataset.declaration.shape, ())
        return meaning(line.label) not in aside, error is not None, bool(unit)

    best = max(reversed(answers), key=rank, default=None)
    if others := [quoted(f"{one.label} = {one.text}") for one in stated if one.taken and one not in answers]:
        note = f"{listed(others, 3)} {'were' if others[1:] else 'was'} not used, as data or as your answer."
        dataset = replace(dataset, notes=(*dataset.notes, note))
    return replace(dataset, answer=best.text, answer_label=best.label) if best else dataset


def _is_under_another_symbol(line: Stated, dataset: Dataset) -> bool:
    """As "Y = 201 ± 3 GPa" for a result E, if nothing else in the experiment could have that unit."""
    experiment = dataset.declaration
    _, error, unit = units.parse_measurement(line.text) or (0, None, "")
    others = [axis.unit for axis in dataset.columns.values()] + [c.unit for c in dataset.constants.values()]
    fitting = [bool(each and units.factor(unit, each)) for each in (experiment.defaults.get("unit"), *others)]
    return bool(experiment.result and len(line.label) == 1 and error and fitting[0] and not any(fitting[1:]))


def take_answers(grid: Grid, settings: ReadSettings) -> tuple[list[Stated], Grid]:
    """The lines that may be an answer to some experiment, and the grid without them: they are not data."""
    known = [settings.known[settings.experiment]] if settings.experiment else settings.known.values()
    names = {name for each in settings.known.values() for name in _results(each, settings)}
    # "Distance = 1.2 m" may stand for a column, so such a line stays for the later stages.
    columns = {meaning(n) for each in known for key, one in each.columns.items() for n in (key, *one.names)}
    columns |= {meaning(name) for each in known for name in each.constants if settings.experiment}
    in_words = {meaning(each.quantity) for each in known if " " in each.quantity} - RESULTS.keys()
    places = np.argwhere(grid.kinds == TEXT)
    places = np.concatenate([places[:SEARCHED], places[SEARCHED:][-SEARCHED:]]).tolist()
    repeats = Counter(grid.cells[row, column] for row, column in places)
    stated: list[Stated] = []
    taken: list[tuple[int, slice]] = []
    for row, column in places:
        text = grid.text(row, column)
        inside = taken and taken[-1][0] == row and column < taken[-1][1].stop
        if inside or len(text) > LONGEST or repeats[grid.cells[row, column]] > 1:
            continue
        # Without a sign or a unit, "a" or "g" beside a number may be the name of a row.
        beside, after = (
            grid.text(row, at) if at < grid.cells.shape[1] else "" for at in (column + 1, column + 2)
        )
        signed = re.search(r"[=≈:(\[]| is ", text + beside[:1])
        with_unit = not is_symbol(text) and (
            after[:1] == "±" or (after[:1].isalpha() and units.dimension(after))
        )
        allowed = names if signed or with_unit else in_words
        for match in filter(None, (LINE.fullmatch(text), SENTENCE.fullmatch(text))):
            label, unit = match["label"].strip(), match.groupdict().get("unit") or ""
            always = ANSWER.fullmatch(folded(label))
            named = meaning(label) in allowed
            if (always or named or (len(label) == 1 and "=" in text)) and (
                found := _answer(grid, row, column, match["rest"] or "", unit)
            ):
                stated.append(
                    Stated(label, found[0], bool(always) or (named and meaning(label) not in columns))
                )
                if stated[-1].taken:
                    taken.append((row, slice(column, found[1])))
                break
    return stated, grid.without(taken) if taken else grid


def _is_only_a_unit(text: str) -> bool:
    """And not the start of a remark."""
    if " " in text:
        return bool(re.search("[/^-]", text) and units.dimension(text))
    return "/" in text or len(text) < 4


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
        if parsed and _is_only_a_unit(parsed[2]):
            best = (text, index + 1)
    parsed = units.parse_measurement(best[0]) if best else None
    if not best or not parsed or parsed[2] in ("Hz", "fps"):
        return None
    return (f"{best[0]} {unit}" if unit and not parsed[2] else best[0]), best[1]
