"""The pages of the manual, as fenced blocks and the prose between them."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
FENCED = re.compile(r"^ *(```+|~~~+)(\S*) *([^\n]*)\n(.*?)^ *\1$", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    line: int
    language: str
    name: str  # what the reader saves it as: the word after the language, which GitHub does not show
    text: str


def blocks(page):
    return [
        Block(page.count("\n", 0, found.start()) + 1, found[2], found[3], textwrap.dedent(found[4]))
        for found in FENCED.finditer(page)
    ]


def saved_as(name, page):
    [text] = [block.text for block in blocks(PAGES[page]) if block.name == name]
    return text


def prose(page):
    return FENCED.sub("", page)


def spans(page):
    """What the prose sets as code."""
    return [" ".join(text.split()) for _, text in re.findall(r"(`+)(.+?)\1", prose(page), re.DOTALL)]
