"""Gathers a figure's labels for print.

WeasyPrint pays for each text node, and then sets it a letter at a time anyway. So all the level labels of
one style become one node, in which each letter has its own place. On screen they stay whole words.
"""

import re
from collections import defaultdict
from html import escape, unescape

from labreport import typeface

LABEL = re.compile(
    r'<text x="(?P<x>[-\d.]+)" y="(?P<y>[-\d.]+)" (?P<style>font-size="(?P<size>[\d.]+)"[^>]*)>'
    r"(?P<text>[^<]*)</text>\n"
)


def gathered(figure: str) -> str:
    letters: dict[str, list[tuple[str, str, str]]] = defaultdict(list)

    def take(label: re.Match[str]) -> str:
        if not typeface.covers(text := unescape(label["text"])):
            return label[0]  # another font has some of its letters, whose widths are not known here
        x = float(label["x"])
        for letter in text:
            if not letter.isspace():
                letters[label["style"]].append((f"{x:.2f}", label["y"], letter))
            x += float(label["size"]) * typeface.width(letter)
        return ""

    drawing = LABEL.sub(take, figure).removesuffix("</svg>\n")
    for style, placed in letters.items():
        xs, ys, text = zip(*placed, strict=True)
        drawing += f'<text x="{" ".join(xs)}" y="{" ".join(ys)}" {style}>{escape("".join(text))}</text>\n'
    return drawing + "</svg>\n"
