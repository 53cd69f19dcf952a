"""The words that the reader knows: the vocabulary's, and those that the experiments declare."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from msgspec import Struct

from labreport import units
from labreport.experiments.schema import Experiment, Variable
from labreport.ingest.vocabulary import QUANTITIES, TAGS
from labreport.wording import folded

WORD = re.compile(r"[^\W\d_]+|\d+|[±#№∆]")
# Where a name has run its words together: timeSec, xerr, dx, Δt, σy.
JOINT = re.compile(
    r"(?<=[a-z]{2})(?=[A-Z])|(?<=^[txy])(?=[A-Z]|err|unc|sd$|avg|pos)|(?<=^[dΔδσu])(?=[txysA-Z](?:\b|_))"
    r"|(?<=^err)(?=[txy]\b)|(?<=^[se])(?=[xy]$)|(?<=^[Δδσ])(?=[a-z]\b)"
)
LONGEST_PHRASE = 4  # words
NUMBER = "[number]"  # the dimension of a count, and of a column that may have any unit


class Lexicon(Struct, frozen=True, eq=False):
    """A declared name has the tag "=name", so that it is never taken for one of the vocabulary's."""

    dimensions: dict[str, str]  # of each tag that names a quantity

    def tags(self, words: list[str]) -> tuple[list[str], set[str]]:
        """The tag of each word ("" if it is unknown), and all declared names among them."""
        tags, declared = [TAGS.get(word, "") for word in words], set()
        for size in range(1, LONGEST_PHRASE + 1):
            for at in range(len(words) - size + 1):
                phrase = "_".join(words[at : at + size])
                if size > 1 and phrase in TAGS:
                    tags[at : at + size] = [TAGS[phrase]] * size
                if (name := f"={phrase}") in self.dimensions:
                    declared.add(name)
                    tags[at : at + size] = [
                        tag if tag in QUANTITIES else name for tag in tags[at : at + size]
                    ]
        return tags, declared


def words_of(text: str) -> list[str]:
    return WORD.findall(JOINT.sub(" ", text))


def is_symbol(name: str) -> bool:
    """Whether a declared name is one like L, Δx, m1 or T², whose case and signs matter."""
    return not re.search(r"[^\W\d_²³]{3}", name)


@lru_cache(maxsize=1024)
def term(name: str) -> str:
    """The tag of a declared name."""
    phrase = "_".join(map(folded, words_of(name)))
    return phrase if phrase in QUANTITIES else f"={phrase}"


def dimension_of(variable: Variable) -> str:
    return units.dimension(units.standard(variable.unit or "")) or NUMBER


def lexicon_of(experiments: Iterable[Experiment]) -> Lexicon:
    variables = (variable for experiment in experiments for variable in experiment.columns.values())
    return _lexicon(tuple(variables))


@cache
def _lexicon(variables: tuple[Variable, ...] = ()) -> Lexicon:
    declared = {
        term(name): dimension_of(each) for each in variables for name in each.names if not is_symbol(name)
    }
    return Lexicon(declared | {key: units.dimension(unit) for key, (unit, _) in QUANTITIES.items()})


def common() -> Lexicon:
    """The vocabulary alone."""
    return _lexicon()
