"""The names and ids that a course knows, and whether a text or a column of numbers holds one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path, PurePosixPath

import numpy as np

from labreport.course import DATA, display_name
from labreport.experiments import packaged
from labreport.grading.people.answers import answering_students
from labreport.grading.people.lists import squashed, words
from labreport.grading.people.parties import Party
from labreport.grading.people.record import RECORD, lab_of, read_record
from labreport.grading.people.roster import LONGEST_NAME, Directory, Student, read_roster
from labreport.ingest.vocabulary import OCCASIONS, TAGS
from labreport.models.catalogue import MODELS

# What labs and their files are called. Beside the reader's own words, these are not taken for names in paths.
LAB_WORDS = """
    and with without against per off over under one two three four all new old copy raw lab labs week day
    section part sheet table file export report experiment study example team bench short long high low
    ball cart car ramp track wire steel glass water air oil light heat sound wave field hall hallway magnet
    fall drop motion collision friction density viscosity resistance resistor capacitor circuit charge power
    extension stress strain decay growth half life counts absorbance intensity wavelength calibration
    titration enzyme substrate cell cells neuron firing tuning direction dose drug saliva response curve
    curves shape cooling heating hot cold white black brown green
"""
ORDINARY = frozenset(
    [*TAGS, *OCCASIONS, *MODELS, *LAB_WORDS.split()]
    + [
        word
        for each in packaged().values()
        for text in (each.name, each.title, *each.names, *(n for c in each.columns.values() for n in c.names))
        for word in words(text)
    ]
)
# Where names run together: AnnLee, lee7001, and between the characters of scripts that have no spaces.
JOINT = re.compile(
    r"(?<=[a-zß-ÿ])(?=[A-ZÀ-Þ])|(?<=\d)(?=\D)|(?<=\D)(?=\d)|(?=[\u2e80-\ud7af])|(?<=[\u2e80-\ud7af])"
)
SHORTEST_NAME = 3  # letters; a shorter part of a name counts only as it is written, as Li
SHORTEST_ID, SHORTEST_ID_IN_PATH = 4, 5  # digits
TOPIC = 3  # a word in the file names of so many different people in one lab is what the lab is about
CHANCE = 0.01  # the share of a column's ids that coincidence may explain, if they are to count


class KnownNames:
    def __init__(self, course: Path, datasets: Sequence[str], parties: Sequence[Party]) -> None:
        self._whole: dict[str, str] = {}  # each spelling, with whose it is
        self._parts: dict[str, str] = {}
        for source, students in _lists(course):
            for (kind, spelling), (student, *_) in Directory(students).index.items():
                if kind != "group" and len(spelling) >= (SHORTEST_ID if spelling.isdigit() else 2):
                    single = kind == "part" or words(student.name) == [spelling]
                    (self._parts if single else self._whole).setdefault(
                        spelling, f"{student.name} in {source}"
                    )
        # Canvas writes Ann Lee as leeann, and does not say where one name ends.
        self._ends: dict[str, str] = {}
        for sent in (one for party in parties if not party.members for one in party.submissions):
            name = squashed(sent.student) if sent.system == "Canvas" else ""
            for cut in range(2, len(name) - 1):
                self._ends |= dict.fromkeys((name[:cut], name[cut:]), f"a part of {sent.student} in Canvas")
        owned = {dataset for party in parties if party.name for dataset in party.datasets}
        for spelling, dataset in _in_paths(datasets, owned):
            self._whole.setdefault(spelling, f"the name of {DATA}/{display_name(dataset)}")
        ids = (each for each in (*self._whole, *self._parts) if each.isascii() and each.isdigit())
        self._numbers = np.array(
            sorted({float(each) for each in ids if float(each) >= 10 ** (SHORTEST_ID - 1)})
        )

    def in_text(self, text: str, owner: str = "", may_be_person: bool = False) -> str:
        """Whose name or id it holds, if any.

        An ordinary word, as in "Max height", counts only if it is the name of the file's `owner`, has an ’s,
        or is the whole of a text that `may_be_person`.
        """
        pieces = words(JOINT.sub(" ", text))
        for run in _runs(pieces):
            if whose := self._whole.get(run) or (_is_long(run) and self._parts.get(run)):
                return whose
        possessive = words(" ".join(re.findall(r"(\w+)['’]s\b", text)))
        suspect = {*words(owner), *possessive, *[squashed(text)] * may_be_person}
        capitalised = words(" ".join(word for word in re.findall(r"[^\W\d_]+", text) if word.istitle()))
        for word in (*words(text), *pieces):
            written = len(word) >= SHORTEST_NAME or word in capitalised
            if word in self._parts and written and (word not in ORDINARY or word in suspect):
                return self._parts[word]
        unusual = (word for word in capitalised if len(word) >= SHORTEST_NAME and word not in ORDINARY)
        return next(filter(None, map(self._ends.get, unusual)), "")

    def in_numbers(self, values: np.ndarray) -> str:
        """The first id among them, if they hold more ids than whole numbers of that size would by chance."""
        whole = np.unique(values[values % 1 == 0])
        if not (found := whole[np.isin(whole, self._numbers)]).size:
            return ""
        low = 10 ** np.floor(np.log10(found[0]))
        drawn, ids = (np.count_nonzero((each >= low) & (each < 10 * low)) for each in (whole, self._numbers))
        mostly = 2 * len(found) > len(np.unique(values))
        return f"{found[0]:.0f}" if mostly or drawn * ids / (9 * low) < CHANCE * len(found) else ""


def _is_long(run: str) -> bool:
    """Too long for neighbouring words to spell by chance, as "T in a" spells Tina."""
    return (len(run) >= 2 * SHORTEST_NAME or not run.isascii()) and run not in ORDINARY


def _lists(course: Path) -> Iterator[tuple[str, list[Student]]]:
    yield "the roster", read_roster(course)
    yield "the answers", answering_students(course)
    for path in sorted((course / DATA).glob(f"*/{RECORD}")):
        senders = read_record(course, path.parent.name)
        yield (
            display_name(path.relative_to(course).as_posix()),
            [Student(one.student or one.id, (one.id,)) for one in senders if one.id],
        )


def _runs(pieces: list[str]) -> Iterator[str]:
    """Each few neighbours run together, and each two the other way round: Canvas has Ann Lee as leeann."""
    for start in range(len(pieces)):
        for end in range(start + 1, min(start + LONGEST_NAME, len(pieces)) + 1):
            yield "".join(pieces[start:end])
    yield from (second + first for first, second in pairwise(pieces))


def _in_paths(datasets: Sequence[str], owned: set[str]) -> Iterator[tuple[str, str]]:
    """What may be a name or an id below the labs' folders. Where a list names the owner, one word is not."""
    unusual: dict[str, list[str]] = {}
    company = defaultdict(set)
    for dataset in datasets:
        path = PurePosixPath(display_name(dataset))
        text = " ".join([*path.parts[1:-1], path.stem])
        yield from ((number, dataset) for number in re.findall(rf"\d{{{SHORTEST_ID_IN_PATH},}}", text))
        pieces = re.findall(r"[^\W\d_]+", " ".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))))
        unusual[dataset] = [
            w for w in pieces if w not in ORDINARY and len(w) >= (SHORTEST_NAME if w.isascii() else 2)
        ]
        for word in unusual[dataset]:
            company[lab_of(dataset), word].add(tuple(unusual[dataset]))
    for dataset, own in unusual.items():
        yield from ((first + second, dataset) for first, second in pairwise(own))
        if dataset not in owned:
            yield from ((word, dataset) for word in own if len(company[lab_of(dataset), word]) < TOPIC)
