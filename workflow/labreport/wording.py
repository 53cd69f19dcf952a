"""The small parts that sentences are made of, and text as it is compared."""

import unicodedata
from collections.abc import Iterable

MOST_QUOTED = 50  # characters


def listed(items: Iterable[str], most: int | None = None) -> str:
    """As "a, b and c" or, of more than `most`, "a, b, c and 7 more"."""
    names = list(items)
    if most and len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def quoted(text: str) -> str:
    """A user's text inside a sentence."""
    text = " ".join(text.split())
    return f"“{text if len(text) <= MOST_QUOTED else text[: MOST_QUOTED - 1] + '…'}”"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def folded(text: str) -> str:
    """Lower case, no accents, single spaces."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(text.casefold().split())
