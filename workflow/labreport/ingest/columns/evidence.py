"""How strongly a column's name speaks for one of an experiment's variables, and a file's titles for it."""

import re
from enum import IntEnum
from functools import lru_cache

from labreport import units
from labreport.experiments.schema import Experiment, Variable
from labreport.ingest.headers import COMPOUND, Header
from labreport.ingest.lexicon import NUMBER, common, dimension_of, is_symbol, term, words_of
from labreport.ingest.vocabulary import COUNTERS, IDENTIFIERS, NUMBER_WORDS, QUANTITIES, SEMESTER
from labreport.wording import folded

LEAST_SUFFIX = 5  # T10 is the time of ten swings, but T3 is the third trial


class Rank(IntEnum):
    NONE = 0
    ORDER = 1  # nothing but its place
    TRIAL = 2  # it is named after a run or a subject
    KIND = 3  # it has the dimension, under the name of something else: a length for an extension
    SYMBOL = 4  # a letter without a unit
    UNIT = 5
    NAME = 6  # a word, or a letter with a fitting unit
    NAME_AND_UNIT = 7
    PHRASE = 8  # more of the name than a word that other variables share: "total mass", m2, 10T


def unit_fits(header: Header, variable: Variable) -> bool | None:
    """None if either has no unit, or the header one of its own making, such as tiles."""
    wanted = dimension_of(variable)
    if not header.unit or variable.unit is None:
        return None
    found = units.dimension(units.spelled(header.unit, wanted))
    if found == wanted:
        return True
    own_name = any(tag.startswith("=") and tag in header.tags for tag in map(term, variable.names))
    other = found in common().dimensions.values() or units.is_spelled(header.unit)
    return False if other or wanted == NUMBER or (COMPOUND.search(header.unit) and not own_name) else None


def is_named_but_unfit(header: Header, variable: Variable) -> bool:
    """As "Load (N)" is for a load that is declared in kg."""
    words = [*map(folded, words_of(header.name))]
    return unit_fits(header, variable) is False and any([folded(name)] == words for name in variable.names)


def rank(header: Header, experiment: Experiment, name: str) -> Rank:
    variable = experiment.columns[name]
    fits = unit_fits(header, variable)
    if fits is False:
        return Rank.NONE
    if any(
        each.counts == name and count_in(header, experiment, key) for key, each in experiment.columns.items()
    ):
        return Rank.PHRASE
    by_symbol = _by_symbol(header, experiment, name, bool(fits) or variable.unit == "")
    if header.role in ("other", "note", "unit"):
        return by_symbol if _squeezed(header.name) in symbols(variable, name) else Rank.NONE
    return max(
        by_symbol, _by_words(header, variable, bool(fits)), _by_dimension(header, variable, bool(fits))
    )


def symbols(variable: Variable, name: str) -> list[str]:
    return [name, *_symbols_among(variable.names)]


@lru_cache(maxsize=1024)
def _symbols_among(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(_squeezed(each) for each in names if is_symbol(each))


@lru_cache(maxsize=1024)
def _squeezed(name: str) -> str:
    return re.sub(r"[\s_]|\{|\}", "", name).replace("∆", "Δ").replace("−", "-")


def _by_symbol(header: Header, experiment: Experiment, name: str, fits: bool) -> Rank:
    """Case matters only between two variables of one experiment, such as T and t."""
    own = symbols(experiment.columns[name], name)
    others = {each for key, variable in experiment.columns.items() for each in symbols(variable, key)} - {
        *own
    }
    whole = _squeezed(header.name)
    if len(whole) > 1 and whole not in others and whole.lower() in map(str.lower, own):
        return Rank.PHRASE if fits else Rank.NAME
    spoken_for = header.role in (*COUNTERS, *IDENTIFIERS) or header.tags & QUANTITIES.keys()
    stem = whole if len(whole) == 1 else "" if spoken_for else header.stem
    if stem in own or (stem not in others and stem.lower() in map(str.lower, own)):
        return Rank.NAME if fits else Rank.NONE if header.unit and not header.measured else Rank.SYMBOL
    return Rank.NONE


def _by_words(header: Header, variable: Variable, fits: bool) -> Rank:
    found = [tag for name in variable.names if not is_symbol(name) and (tag := term(name)) in header.tags]
    # "Time at position 3" is a time. But a weight is a mass to anyone who declares it so.
    sole = len(header.tags & QUANTITIES.keys()) < 2 and dimension_of(variable) != NUMBER
    if not found or not (fits or sole or header.role == dimension_of(variable)):
        return Rank.NONE
    return Rank.PHRASE if any("_" in tag for tag in found) else Rank.NAME_AND_UNIT if fits else Rank.NAME


def _by_dimension(header: Header, variable: Variable, fits: bool) -> Rank:
    if header.role != dimension_of(variable) or header.role == NUMBER:
        return Rank.KIND if fits else Rank.NONE
    foreign = any(tag.startswith("=") or tag in QUANTITIES for tag in header.tags)
    return Rank.KIND if foreign and not _shares_a_name(header, variable) else Rank.UNIT


def _shares_a_name(header: Header, variable: Variable) -> bool:
    return not header.tags.isdisjoint(map(term, variable.names))


def count_in(header: Header, experiment: Experiment, name: str) -> int | None:
    """The 10 of "Time for 10 swings", "10T" and "t_10", where `name` is the variable that it counts."""
    text = f"{header.above} {header.text}"
    letters = "|".join(
        re.escape(key) for key, each in experiment.columns.items() if each.unit and len(key) == 1
    )
    own = re.escape(experiment.columns[name].counts)
    before = re.search(
        rf"(?i)(?<![\w.])(\d+) ?[*·x×]? ?{own}(?![^\W\d_])|\b(?:{letters}) ?[*·x×] ?(\d+)", text
    )
    after = re.search(rf"(?i)(?<![^\W_]){own}[_{{(]?(\d+)", text)
    suffix = after and int(after[1]) >= LEAST_SUFFIX and not int(after[1]) % LEAST_SUFFIX and int(after[1])
    count = count_said(text, experiment, name) or (before and int(before[1] or before[2])) or suffix
    return count if count and count > 1 else None


def count_said(text: str, experiment: Experiment, name: str) -> int | None:
    """That of "20 full swings" or "N = 20"."""
    nouns = "|".join(
        re.escape(folded(each)) for each in experiment.columns[name].names if not is_symbol(each)
    )
    text = folded(text).replace("_", " ")
    for value, words in NUMBER_WORDS.items():
        text = re.sub(rf"\b(?:{words.replace(' ', '|')})\b", str(value), text)
    said = re.search(
        rf"(?<![\d.,])(\d+)[ -]?(?:[a-z]+ )?(?:{nouns or '$^'})\b|\b{re.escape(name.lower())} ?= ?(\d+)", text
    )
    return int(said[1] or said[2]) if said else None


def spaced_words(text: str) -> str:
    """Text in which `named_in` can look for a name."""
    return SEMESTER.sub(" ", f" {' '.join(map(folded, words_of(text)))} ")


def named_in(words: str, experiment: Experiment) -> int:
    """How many words the longest of the experiment's names has, of those that stand in the text."""
    names = _phrases(experiment.name, experiment.title, *experiment.names)
    return max((name.count(" ") - 1 for name in names if name in words), default=0)


@lru_cache(maxsize=64)
def _phrases(*names: str) -> list[str]:
    return list(map(spaced_words, names))
