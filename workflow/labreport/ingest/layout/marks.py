"""Stations and sample times that serve as labels: "20 m", "40 – 50", "t=30 min", "Station 3"."""

import re
from functools import lru_cache

from msgspec import Struct

from labreport.ingest.cell import CLOCK, NUMBER, read_cell
from labreport.ingest.headers import Header, dimension_in, known_unit, parse_header, tags_in
from labreport.ingest.lexicon import Lexicon
from labreport.ingest.vocabulary import COUNTERS, QUANTITIES, SUMMARIES, WAKING
from labreport.units import LENGTH, TIME
from labreport.wording import folded

LONGEST = 60  # characters
MARK = re.compile(
    r"(?P<before>\D*?)(?:(?P<start>[-−]?\d+(?:[.,]\d+)?)\s*[a-z]{0,3}\s*(?:[-–—→]|->|to)\s*)?"
    r"(?P<value>(?:(?<![^\s=_(tT])[-−])?\d+(?:[.,]\d+)?)(?P<after>[\s_]*(?P<unit>[^\W\d_]*)(?P<rest>\D*))"
)


class Mark(Struct, frozen=True):
    value: float
    unit: str
    role: str  # a dimension, "station", "sample", or "" for a bare number
    body: Header  # what the words around the number say
    start: float | None = None  # of a range


@lru_cache(maxsize=4096)
def parse_mark(text: str, lexicon: Lexicon) -> Mark | None:
    reading = read_cell(text)
    if reading.kind == CLOCK:
        return Mark(reading.value, "", TIME, Header())
    if reading.kind >= NUMBER and (not reading.unit or known_unit(reading.unit)):
        return Mark(reading.value, known_unit(reading.unit), dimension_in(reading.unit), Header())
    if folded(text) in WAKING:  # the samples after it are timed from it
        return Mark(0.0, "", TIME, Header())
    if tags_in(text) & COUNTERS.keys():  # of "Station 2 (4 m)", the 4 m
        text = re.sub(r"\d+ ?(?:\(|[-:@] )(?=\d[\d.,]* ?[^\W\d])", "(", text)
    match = MARK.fullmatch(text) if len(text) < LONGEST and not re.search(r"±|\\pm|\+/-", text) else None
    return match and _among_words(match, lexicon)


def _among_words(match: re.Match[str], lexicon: Lexicon) -> Mark | None:
    unit = known_unit(match["unit"])
    after = match["rest"].removeprefix(")") if unit else match["after"]
    body = parse_header(f"{match['before'].strip(' =@(+')} {after}", lexicon)
    role = dimension_in(unit) or next((tag for tag in COUNTERS if tag in body.tags), "")
    if not role and "=" in match["before"] and body.role in (TIME, LENGTH):
        role = body.role
    # "Time 2" may be a station or a trial, but "Force 2" and "x 2" are always trials.
    repeated = body.tags & QUANTITIES.keys() - {"time"} or (body.symbol and body.role == LENGTH)
    bare = body.plain and (body.measured or not body.role) and not repeated
    if body.tags & {"run", "subject", "other", *SUMMARIES} or not (role or bare):
        return None
    value, start = (read_cell(match[name] or "").value for name in ("value", "start"))
    return Mark(value, unit, role, body, start if match["start"] else None)
