"""What a column's name says: its unit, the kind of thing that it holds, and the run that it belongs to.

This is only evidence. Which of an experiment's variables a column is, the stage `columns` decides.
"""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from labreport import units
from labreport.ingest.lexicon import JOINT, NUMBER, Lexicon, common, words_of
from labreport.ingest.vocabulary import COUNTERS, IDENTIFIERS, OTHERS, QUANTITIES, SYMBOLS, TAGS
from labreport.units import CONCENTRATION, LENGTH, TIME
from labreport.wording import folded

BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*(?:\([^()]*\)[^()\[\]{}]*)?)[)\]}]")
STATED = re.compile(r"(?:±|\+/?-)\s*\d*[.,]?\d+\s*%?")
CLOCK_FORMAT = re.compile(r"(?i)\b(h|hh|hr|m|mm|min|s|ss):(?:mm?|min|ss?|sec|cs|cc)\b[:.,a-z0]*")
COMMENT = re.compile(r"^(?:#+|//|%(?! ?(?i:err|diff)))\s*(?=[^\W\d])")
WORKED_OUT = re.compile(r"[²³%^]|\*\*\d|^1/|(?i:squared)")
COMPOUND = re.compile(r"[/²^°%]")
UNMISTAKABLE = ("mm", "cm", "ms", "kg", "mA", "mV", "Hz")  # at the end of any name
SPELLED_OUT = ("ohm", "ohms", "newtons", "grams")
AFTERNOON = ("pm", "PM", "Pm")  # and not pM
PREPOSITION = "in|en|em"
QUALIFYING = {"aside", "other", "date", "condition"}
NOT_OF_THE_RUN = {"concentration", "error", "delta", "lap", "total", "filler"}
LONGEST_NAME, LONGEST_UNIT, LONGEST_SPACED_UNIT = 200, 16, 9
LONGEST_INITIALS = 2


class Header(Struct, frozen=True, kw_only=True):
    text: str = ""  # as written
    above: str = ""  # the name in a row above that spans it
    name: str = ""  # without its unit
    # A dimension such as "[time]"; a key of COUNTERS, OTHERS or IDENTIFIERS; "index"; or "" if nothing says.
    role: str = ""
    symbol: str = ""  # the x of "x_2"
    stem: str = ""  # the first word that is not in the vocabulary, as written: the L of "mean L 2"
    unit: str = ""
    run: str = ""  # what sets the column apart from others of its kind: "Run #2", "Ana"
    tags: frozenset[str] = frozenset()  # the lexicon's tags of all its words
    plain: bool = True  # every word is known
    clock: str = ""  # the unit of the first field, from a format such as mm:ss
    condition: str = ""
    subject: str = ""

    @property
    def measured(self) -> bool:
        return is_dimension(self.role)

    @property
    def axial(self) -> bool:
        """Whether it could be plotted: a quantity, or the number of a station or a sample."""
        return self.measured or self.role in COUNTERS


def is_dimension(role: str) -> bool:
    return role.startswith("[")


@lru_cache(maxsize=1024)
def known_unit(text: str) -> str:
    """The standard spelling of a common unit of a common quantity, in any case; or ""."""
    text = re.sub(rf"(?i)^(?:{PREPOSITION}) (?=\S)", "", text.strip())
    if text in AFTERNOON:
        return ""
    cases = (text, text.lower(), text[:-1].lower() + text[-1:].upper())
    spellings = map(units.standard, cases if len(text) > 1 or text in "SMHD" else cases[:1])
    dimensions = (CONCENTRATION, *common().dimensions.values())
    return next(
        (unit for unit in spellings if units.is_spelled(unit) and units.dimension(unit) in dimensions), ""
    )


def dimension_in(text: str) -> str:
    """What a known unit measures."""
    return units.dimension(known_unit(text))


@lru_cache(maxsize=256)
def tags_in(text: str, lexicon: Lexicon | None = None) -> frozenset[str]:
    """The tags of the words in a title or a name."""
    tags, declared = (lexicon or common()).tags(list(map(folded, words_of(text))))
    return frozenset({*tags, *declared} - {""})


def subject_in(text: str) -> str:
    """The "Subject 3" of "Level Subject 3 (nmol/l)"."""
    for match in re.finditer(r"([^\W\d_]+)(?=([\s_#]*(?:\d+|(?<=[\s_])[^\W\d_]+)))", text[:LONGEST_NAME]):
        word = match[2].strip(" _#")
        if TAGS.get(folded(match[1])) == "subject" and (len(word) < 2 or folded(word) not in TAGS):
            return match[1] + match[2]
    return ""


@lru_cache(maxsize=1024)
def is_unit(text: str) -> bool:
    """Whether a cell under a column's name is its unit."""
    bare = STATED.sub("", text).strip("()[]/ ")
    return bool(known_unit(bare) or CLOCK_FORMAT.fullmatch(bare))


@lru_cache(maxsize=4096)
def parse_header(text: str, lexicon: Lexicon | None = None) -> Header:
    text, lexicon = " ".join(text.replace("\ufeff", "").split()), lexicon or common()
    work = text[:LONGEST_NAME].translate({0xFF08: "(", 0xFF09: ")"}).replace("\\pm", "±").strip("*`\"' ")
    work = re.sub(r"^\$+(.*?)\$+$", r"\1", work)  # LaTeX
    work = re.sub(r"_\{(.*?)\}", r"_\1", COMMENT.sub("", work))  # Tracker writes x_{A}
    clock = CLOCK_FORMAT.search(work)
    prefix, colon, rest = work.rpartition(":")  # Vernier writes "Latest: Time (s)"
    if colon and not clock and rest.strip()[:1].isalpha() and (inner := parse_header(rest, lexicon)).role:
        return replace(
            inner, text=text, run=f"{prefix.strip()} {inner.run}".strip(), tags=inner.tags | {"run"}
        )
    work = CLOCK_FORMAT.sub("", work)
    if stated := STATED.search(work):  # the instrument's resolution, as in "Time ± 0.01 s"
        after = work[stated.end() :]
        work = work[: stated.start()] + (f"({after.strip()})" if known_unit(after) else after)
    name, unit = _bracketed(work) or _suffixed(work, lexicon) or _itself(work)
    header = _from_words(" ".join(name.split()).strip(" ,:/_"), unit, lexicon)
    barred = re.search(r"[\u0304\u0305]|^[<⟨]\w[>⟩](?!.*</)", text)
    return replace(
        header,
        text=text,
        name=header.name or text,
        role=header.role or (TIME if clock else ""),
        tags=header.tags | {"mean"} if barred else header.tags,
        clock={"h": "h", "m": "min", "s": "s"}[clock[1][0].lower()] if clock else "",
    )


def _bracketed(text: str) -> tuple[str, str] | None:
    """The name and the unit of "Time (s)"."""
    for group in reversed(list(BRACKETS.finditer(text))):
        before, inside = text[: group.start()], group[1].strip(" ,")
        if before.strip() in ("u", "σ") and inside in ("t", "x", "y"):
            continue
        # In "Time (A)" the letter is a run, and in "Current (A)" a unit.
        named = {common().dimensions[tag] for tag in tags_in(before) & QUANTITIES.keys()}
        lettered = re.fullmatch("[A-Z]", inside) and named & {TIME, LENGTH} and inside not in "SMHD"
        if not inside or (not lettered and (known_unit(inside) or _could_be_unit(inside))):
            return f"{before} {text[group.end() :]}", re.sub(rf"^(?:{PREPOSITION}) ", "", inside)
    return None


def _could_be_unit(text: str) -> bool:
    """Whether words in brackets are a unit such as kPa or tiles, not a remark such as Ana or Run 2."""
    words = list(map(folded, words_of(text)))
    remark = any(
        len(word) > LONGEST_INITIALS and TAGS.get(word) not in (None, "other", "sample") for word in words
    )
    name = re.fullmatch(r"[A-Z][a-z]{2,}|[\d\s.]+|[xyzXYZ]|\d[^/].*", text)
    return not (remark or name or text.lower() in ("am", "pm")) and len(text) <= (
        LONGEST_SPACED_UNIT if " " in text else LONGEST_UNIT
    )


def _suffixed(text: str, lexicon: Lexicon) -> tuple[str, str] | None:
    """Those of time_s, "t / s" and "Zeit in s"."""
    for gap in re.finditer(r"[\s_,./]+", spaced := JOINT.sub(" ", text)):
        name, unit = spaced[: gap.start()], spaced[gap.end() :].strip(" .")
        words = list(map(folded, words_of(name)))
        if not words or (len(name) == 1 and text[1] != spaced[1] and name.isalpha() and name not in "txy"):
            continue  # the L of ΔL is no litre
        spelled = known_unit(unit) or known_unit(re.sub(r"_per_|[_.]", "/", unit))
        stated = "/" in gap[0] or re.fullmatch(PREPOSITION, words[-1])
        spelled = spelled or (units.standard(unit.lower()) if unit.lower() in SPELLED_OUT else "")
        plain = (unit in UNMISTAKABLE and unit == spelled) or unit.lower() in SPELLED_OUT
        if spelled and (stated or plain or _suits(words, spelled, lexicon)):
            return re.sub(rf"(?i)[\s_](?:{PREPOSITION})$", "", name), spelled
        if " / " in gap[0] and _could_be_unit(unit):
            return name, unit
    return None


def _suits(words: list[str], unit: str, lexicon: Lexicon) -> bool:
    """Whether the end of a name such as time_s is its unit. That of "Subject H" is not."""
    tags, dimension = set(lexicon.tags(words)[0]), units.dimension(unit)
    named = {lexicon.dimensions.get(tag) for tag in tags}
    if dimension == CONCENTRATION or dimension in named or tags & {"error", "delta", "lap", "mean"}:
        return unit != "d" or "time" in tags
    if tags & {"run", "subject"}:
        return words[-1].isdigit()
    lettered = len(words[0]) == 1 and all(map(str.isdigit, words[1:]))
    if dimension == TIME:
        return (words[0] == "t" and unit != "d") or "sample" in tags
    if dimension == LENGTH:
        return words[0] in "xdsyzhl" or "station" in tags
    return lettered and words[0] not in SYMBOLS  # as in F_N, but not x_A


def _itself(text: str) -> tuple[str, str]:
    """A name may be a unit, as "Seconds" is, or start with one: "Minutes after", but not "Second try"."""
    if (
        len(text) > 1
        and folded(text) not in ("min", "in")
        and not re.fullmatch(r"\w\W?\d|dL", text)
        and known_unit(text)
    ):
        return "", text
    first = text.partition(" ")[0]
    return text, first if TAGS.get(folded(first)) in QUANTITIES and known_unit(first) else ""


def _tags(written: list[str], lexicon: Lexicon) -> tuple[list[str], set[str]]:
    """The lexicon's tags, less those that the word before overrules."""
    words = list(map(folded, written))
    tags, declared = lexicon.tags(words)
    for at in range(1, len(words)):
        initials = (
            written[at].isupper()
            and len(words[at]) <= LONGEST_INITIALS
            and words[at] not in ("id", "no", "nr")
        )
        if tags[at - 1] in ("run", "subject") and (initials or words[at] == "max"):  # "Subject SD"
            tags[at] = ""
        elif tags[at] == "aside" and tags[at - 1] == "filler":  # "Distance from start" is the distance
            tags[at] = "filler"
    if len(words) > 1 and written[0] in "duse" and len(words[1]) == 1 and words[1].isalpha():
        tags[0] = "delta" if words[0] == "d" else "error"
    return tags, declared


def _from_words(name: str, unit: str, lexicon: Lexicon) -> Header:
    written = words_of(name)
    tags, declared = _tags(written, lexicon)
    unknown = [at for at, tag in enumerate(tags) if not tag]
    labels = [at for at in unknown if written[at].isdigit() or (at and tags[at - 1] in IDENTIFIERS)]
    stem = written[unknown[0]] if unknown and unknown[0] not in labels else ""
    symbol = stem.lower() if stem.lower() in SYMBOLS else ""
    named = [lexicon.dimensions[tag] for tag in tags if tag in lexicon.dimensions]
    if unit == "m" and "time" in tags and LENGTH not in named and "station" not in tags:
        unit = "min"
    header = Header(
        name=name,
        symbol=symbol,
        stem=stem,
        unit=known_unit(unit) or units.standard(unit),
        tags=frozenset({*tags, *declared} - {""}),
        plain=len(unknown) == len(labels) + bool(symbol),
    )
    role = _role(header, named, leads=bool(tags) and tags[0] in lexicon.dimensions)
    qualified = (
        len(unknown) > bool(symbol) or "control" in tags or (is_dimension(role) and QUALIFYING & set(tags))
    )
    own = [at for at, tag in enumerate(tags) if tag in lexicon.dimensions or tag in NOT_OF_THE_RUN]
    own += [
        at - 1 for at, tag in enumerate(tags) if at - 1 in labels and lexicon.dimensions.get(tag) == NUMBER
    ]
    run = _without(name, written, own + unknown[: bool(symbol)]) if qualified else ""
    return replace(header, role=role, run=run, unit=units.spelled(header.unit, role))


def _role(header: Header, named: list[str], leads: bool) -> str:
    """`named` are the dimensions that the words give, and `leads` says that the first word gives one.

    A known unit outranks the words: "Time at the station (m)" is a length, whatever was meant.
    """
    tags, by_unit = header.tags, dimension_in(header.unit)
    if WORKED_OUT.search(header.name):
        return "other"
    if leads and named[0] == by_unit:
        return by_unit
    if "other" in tags or (header.stem in ("v", "vx", "vy", "ax", "ay") and not (named or header.unit)):
        return "other"
    if "note" in tags or ("unit" in tags and not by_unit):
        return "note" if "note" in tags else "unit"
    if by_unit:
        said = named or header.plain or header.symbol or tags & {"run", *COUNTERS}
        return by_unit if said else ""
    return _role_by_words(header, named)


def _role_by_words(header: Header, named: list[str]) -> str:
    tags = header.tags
    if named:
        return next((dimension for dimension in named if dimension != NUMBER), NUMBER)
    if "lap" in tags and "index" not in tags:
        return TIME
    if header.symbol:
        return "" if header.unit else common().dimensions.get(SYMBOLS[header.symbol], "")
    found = next((role for role in (*COUNTERS, *OTHERS, *IDENTIFIERS) if role in tags), "")
    return found or ("index" if "index" in tags and header.plain else "")


def _without(name: str, words: list[str], dropped: list[int]) -> str:
    """What is left of a name without some of its words."""
    spaced, place, kept = JOINT.sub(" ", name), 0, ""
    for at, word in enumerate(words):
        start = spaced.find(word, place)
        kept += spaced[place:start] + ("" if at in dropped else word)
        place = start + len(word)
    return " ".join(re.sub(r"[()\[\]]", " ", kept).split()).strip(" ,:/_-.")
