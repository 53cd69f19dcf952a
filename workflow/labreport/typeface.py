"""Measures text in the report's typeface."""

import unicodedata
from functools import cache, lru_cache

from labreport.resources import FONTS


@cache
def _advances() -> dict[str, float]:
    from fontTools.ttLib import TTFont

    with TTFont(FONTS[400]) as font:
        metrics, em = font["hmtx"], font["head"].unitsPerEm
        return {chr(code): metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}


@lru_cache(maxsize=4096)
def width(text: str) -> float:
    """In ems. A character from another font is taken to be a full em wide."""
    advances = _advances()
    return sum(advances.get(character, 1.0) for character in text)


def covers(text: str) -> bool:
    """Whether the width is exact, and the letters stand in the order written."""
    return text.isprintable() and (text.isascii() or _advances().keys() >= set(text))


def has_all(text: str) -> bool:
    """Whether no other font is needed."""
    return all(character.isspace() for character in set(text) - _advances().keys())


def is_shaped(text: str) -> bool:
    """Whether it runs from right to left or its letters join, which a printed figure cannot set."""
    return not text.isascii() and any(
        unicodedata.bidirectional(c) in ("R", "AL") or unicodedata.category(c) == "Mc" for c in text
    )


def wrapped(text: str, ems: float, most: int = 3) -> list[str]:
    """Lines at most so wide. What the last cannot hold is cut."""
    lines = [""]
    for word in text.split():
        longer = f"{lines[-1]} {word}".strip()
        if lines[-1] and width(longer) > ems and len(lines) < most:
            lines.append(word)
        else:
            lines[-1] = longer
    return [shortened(line, ems) for line in lines]


def shortened(text: str, ems: float) -> str:
    """One line of text, cut in the middle if it is wider than that. The ends hold the unit or the number."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if width(text) <= ems:
        return text
    keep = min(len(text) // 2, int(2 * ems))
    while keep > 1 and width(f"{text[:keep]}…{text[-keep:]}") > ems:
        keep -= 1
    return f"{text[:keep]}…{text[-keep:]}"
