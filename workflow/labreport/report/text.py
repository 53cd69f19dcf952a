"""The sentences that state a result, for the page and for the terminal."""

import json
import re
import textwrap
from functools import lru_cache

from markupsafe import Markup, escape

from labreport.analysis import Analysis
from labreport.result import ConditionResult, Finding, Result
from labreport.rounding import count, interval, measurement, number
from labreport.wording import sentence

AMOUNT = r"(?:\w{1,5} = )?\(?−?\d[\d.]{0,20}(?: ± \d[\d.]{0,20}\)?)?(?: × 10[⁻⁰¹²³⁴-⁹]+)?"
RATIO = r"[\w·]{1,8}(?:/[\w·]{1,8}){1,3}(?![\w/])"  # as nmol/l/min
LONGEST_UNIT = 20  # characters


def percent(confidence: float) -> str:
    return f"{number(100 * confidence, 6)}%"


def title(result: Analysis) -> str:
    """The experiment's. If that opens with its usual result, it opens with the one that was found."""
    experiment, found = result.data.declaration, result.headline.quantity
    other = (
        result.model != "line"
        and found.isalpha()
        and experiment.title.lower().startswith(f"{experiment.words} ")
    )
    return sentence(found) + experiment.title[len(experiment.words) :] if other else experiment.title


def _condition_of(result: Result) -> ConditionResult | None:
    """Of three or more conditions, the headline is the control's alone."""
    quantity = result.headline.quantity
    return next((each for each in result.conditions[:1] if quantity.endswith(f" ({each.name})")), None)


def headline(result: Result) -> str:
    head = result.headline
    if head.value is None:
        return f"No value for {head.quantity}" if head.quantity else "No result"
    whose = f" ({own.name})" if (own := _condition_of(result)) else ""
    name = head.symbol + whose if head.symbol else head.quantity
    return f"{name} = {measurement(head.value, head.uncertainty, head.unit)}"


def qualifier(result: Analysis) -> str:
    """What the ± means, the interval, and what the result rests on."""
    head, experiment = result.headline, result.data.declaration
    total = sum(len(series.x) for series in result.data.series)
    of = f"{result.n:,} of " * (result.n < total)
    basis = of + count(total, experiment.point)
    if len(result.series) > 1:
        basis = f"{result.data.series_counted()}, {of}{count(total, 'point')}"
    if own := _condition_of(result):
        basis = f"{own.series} of {result.data.series_counted()}"
    if head.value is None:
        return basis
    # A symbol keeps its case: g is not G.
    first = head.quantity.partition(" ")[0]
    is_symbol = (
        not first.islower()
        or not first.isascii()
        or (first == head.symbol and (len(first) < 4 or result.model == "formula"))
    )
    quantity = head.quantity if is_symbol else sentence(head.quantity)
    if not head.uncertainty:
        return f"{quantity}; no uncertainty can be estimated; {basis}"
    bounds = interval(head.ci_low, head.ci_high, head.uncertainty, head.unit)
    return f"{quantity} ± one standard error; {percent(result.confidence)} interval {bounds}; {basis}"


def worded(finding: Finding) -> tuple[str, str]:
    """The bold opening and the rest. A message that opens with its title does not say it twice."""
    if opening := re.match(rf"{re.escape(finding.title)}[.:,;]? ", finding.message):
        return opening[0].rstrip(), finding.message[opening.end() :]
    return finding.title + "." * (not finding.title.endswith(("?", ".", "!"))), finding.message


def unbroken(text: str, units: tuple[str, ...] = ()) -> Markup:
    """As HTML in which no line ends inside a number, its ± or its unit."""
    parts = _amounts(units).split(text)
    return Markup(
        "".join(
            f'<span class="n">{escape(part)}</span>'
            if at % 2 and re.search(r"/|\d\)? [^\d=]", part)
            else escape(part)
            for at, part in enumerate(parts)
        )
    )


@lru_cache(maxsize=64)
def _amounts(units: tuple[str, ...]) -> re.Pattern[str]:
    unit = "|".join(
        [RATIO, *(rf"{re.escape(each)}²?(?!\w)" for each in units if 0 < len(each) <= LONGEST_UNIT)]
    )
    return re.compile(rf"((?<![\w.]){AMOUNT}(?: (?:{unit}))?|(?<![\w/]){RATIO})")


def config_line(result: Result, finding: Finding) -> str:
    """What to put under `datasets:` to act on a finding."""
    return f"{json.dumps(result.dataset, ensure_ascii=False)}: {{{finding.config}}}"


def as_plain_text(result: Analysis) -> str:
    lines = [f"{result.dataset}: {result.status}"]
    if result.status != "unreadable":
        lines += [headline(result), f"({qualifier(result)})"]
    paragraphs = [
        " ".join([*worded(finding), finding.advice * (not finding.for_grader)]).strip()
        for finding in result.findings
    ]
    paragraphs += [result.claim.message] if result.claim else []
    paragraphs += [result.comment] if result.comment else []
    lines += [textwrap.fill(text, 100, initial_indent="- ", subsequent_indent="  ") for text in paragraphs]
    # A header could hold a terminal's control codes.
    return "".join(c if c.isprintable() or c == "\n" else " " for c in "\n".join(lines))
