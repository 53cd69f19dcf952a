"""What the lines around a table state: a value that holds for every row, a unit, the stations' spacing."""

import math
import re
from collections.abc import Mapping

from labreport import units
from labreport.experiments.schema import Experiment
from labreport.experiments.working import Constant
from labreport.ingest.columns.evidence import Rank, count_said, rank
from labreport.ingest.headers import known_unit, parse_header, tags_in
from labreport.ingest.layout.table import Table
from labreport.ingest.lexicon import is_symbol
from labreport.ingest.vocabulary import SPACING
from labreport.wording import folded

SAME, ALIKE = 0.002, 2  # the share within which two values are one, and the factor within which they may be
STATEMENT = re.compile(
    r"(?P<label>[^\W\d][^=:;]{0,60}?)(?:\s*[=:]\s*|\s+)(?P<value>\d[\d.,]*(?:\s*(?:±|\+/?-)\s*[\d.,]+)?)"
    r"\s*(?P<unit>[^\s\d,;=:]*)"
)
UNIT = re.compile(
    r"(?:[(\[]|\b(?:in|en|em) |[:=,] ?)([^\W\d][^\s,;)\]]*)(?=[)\]]|$|[,;.]| [^\W\d])(?![)\]]\W*\d)"
)
SIZE = r"\d+(?:[.,]\d+)?"
SIZES = rf"{SIZE}(?:(?:[,;]? (?:and|y|e|et|und|&) |[,;]? |[;/]){SIZE})*"
LISTED = re.compile(rf"(?<![\d.,])({SIZES}) ?([^\W\d]+)(?![\w/])")  # 4, 8 and 12 m
HEADED = re.compile(rf"(?:[(\[]|\bin )([^\W\d]+)[)\]:= ]+({SIZES})")  # (m): 4, 8, 12
LENGTH = re.compile(r"(\d+(?:[.,]\d+)?) ?([^\W\d]+)|\(([^\W\d]+)\)\W*(\d+(?:[.,]\d+)?)")


def stated_value(table: Table, experiment: Experiment, name: str) -> Constant | None:
    """From a line such as "Distance = 1.20 m", "h (cm), 85" or "Each time is of 20 swings"."""
    variable = experiment.columns[name]
    for line in table.context:
        if variable.counts and (count := count_said(line, experiment, name)):
            return Constant(count, None, "")
        for match in STATEMENT.finditer(line):
            unit = known_unit(match["unit"].rstrip("."))
            header = parse_header(match["label"] + f" ({unit})" * bool(unit), table.lexicon)
            ranks = {key: rank(header, experiment, key) for key in experiment.columns}
            parsed = units.parse_measurement(match["value"].rstrip(",."))
            stated = header.unit or variable.unit == ""
            if (
                parsed
                and stated
                and ranks[name] == max(ranks.values()) >= (Rank.NAME if header.unit else Rank.SYMBOL)
            ):
                return Constant(parsed[0], parsed[1], header.unit)
    return None


def other_constants(
    table: Table, experiment: Experiment, used: Mapping[str, Constant]
) -> dict[str, Constant]:
    """The values that lines give to the experiment's constants, where they differ by more than rounding.

    A constant has no names, so a line is about it if it has its symbol, or has words and a value of its size.
    """
    found = {}
    for match in (match for line in table.context for match in STATEMENT.finditer(line)):
        label, text = match["label"].strip(" ,"), match["value"].rstrip(",.")
        header = parse_header(label, table.lexicon)
        label, unit = (label, match["unit"].rstrip(".")) if match["unit"] else (header.name, header.unit)
        if not (parsed := units.parse_measurement(f"{text} {unit}")):
            continue
        stated = Constant(*parsed)
        ratios = {
            name: stated.value * factor / used[name].value
            for name in experiment.constants
            if stated.value * used[name].value > 0 and (factor := units.factor(stated.unit, used[name].unit))
        }
        alike = [name for name, ratio in ratios.items() if 1 / ALIKE < ratio < ALIKE]
        names = [name for name in ratios if name == label.split()[-1]]
        names = names or alike * bool(stated.unit and not is_symbol(label))
        if name := min(names, key=lambda name: abs(math.log(ratios[name])), default=""):
            decimals = len(re.split("[.,]", re.split(r"[\s±+]", text)[0] + ".")[1])
            if abs(1 - 1 / ratios[name]) > max(SAME, 10**-decimals / 2 / stated.value):
                # Without a ± of its own, it is taken to be as well measured as the lab's.
                error = (
                    stated.error or (used[name].error or 0) * stated.value / ratios[name] / used[name].value
                )
                found[name] = stated._replace(error=error or None)
    return found


def stated_unit(table: Table, dimension: str) -> str:
    """From a line such as "All times in ms" or "Units: cm, s"."""
    for line in table.context:
        tags = tags_in(line, table.lexicon)
        if "unit" in tags or dimension in (units.CONCENTRATION, *map(table.lexicon.dimensions.get, tags)):
            for unit in (known_unit(text.rstrip(".")) for text in UNIT.findall(line)):
                if units.dimension(unit) == dimension:
                    return unit
    return ""


def stated_spacing(table: Table, dimension: str) -> tuple[float, str] | None:
    """From a line such as "stations every 50 cm" or "Spacing (m): 2"."""
    for line in table.context:
        if word := SPACING.search(folded(line)):
            for match in sorted(LENGTH.finditer(line), key=lambda match: abs(match.start() - word.start())):
                size, unit = float((match[1] or match[4]).replace(",", ".")), known_unit(match[2] or match[3])
                if size and units.dimension(unit) == dimension:
                    return size, unit
    return None


def stated_lengths(table: Table, dimension: str) -> list[tuple[list[float], str]]:
    """Those of each line that gives any, as "Timers at 4, 8 and 12 m" does, in the unit of its last."""
    found = []
    for line in table.context:
        lengths = [
            (float(size.replace(",", ".")), unit)
            for match in LISTED.finditer(line)
            if units.dimension(unit := known_unit(match[2])) == dimension and match[2] != "in"
            for size in re.findall(SIZE, match[1])
        ] + [
            (float(size.replace(",", ".")), unit)
            for match in HEADED.finditer(line)
            if units.dimension(unit := known_unit(match[1])) == dimension
            for size in re.findall(SIZE, match[2])
        ]
        if lengths:
            last = lengths[-1][1]
            found.append(([size * (units.factor(unit, last) or 1) for size, unit in lengths], last))
    return found
