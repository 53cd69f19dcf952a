"""The sentences that state a result, for the page and for the terminal."""

import json
import re
import textwrap

from labreport.analysis import Analysis
from labreport.result import Finding, Result
from labreport.rounding import count, interval, measurement, number
from labreport.wording import sentence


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


def headline(result: Result) -> str:
    head = result.headline
    if head.value is None:
        return f"No value for {head.quantity}" if head.quantity else "No result"
    return f"{head.symbol or head.quantity} = {measurement(head.value, head.uncertainty, head.unit)}"


def qualifier(result: Analysis) -> str:
    """What the ± means, the interval, and what the result rests on."""
    head, experiment = result.headline, result.data.declaration
    total = sum(len(series.x) for series in result.data.series)
    of = f"{result.n:,} of " * (result.n < total)
    basis = of + count(total, experiment.point)
    if len(result.series) > 1:
        basis = f"{result.data.series_counted()}, {of}{count(total, 'point')}"
    if head.value is None:
        return basis
    if not head.uncertainty:
        return f"{head.quantity}; no uncertainty can be estimated; {basis}"
    bounds = interval(head.ci_low, head.ci_high, head.uncertainty, head.unit)
    return f"{head.quantity} ± one standard error; {percent(result.confidence)} interval {bounds}; {basis}"


def worded(finding: Finding) -> tuple[str, str]:
    """The bold opening and the rest. A message that opens with its title does not say it twice."""
    if opening := re.match(rf"{re.escape(finding.title)}[.:,;]? ", finding.message):
        return opening[0].rstrip(), finding.message[opening.end() :]
    return f"{finding.title}.", finding.message


def config_line(result: Result, finding: Finding) -> str:
    """What to put under `datasets:` to act on a finding."""
    return f"{json.dumps(result.dataset, ensure_ascii=False)}: {{{finding.config}}}"


def as_plain_text(result: Analysis) -> str:
    lines = [f"{result.dataset}: {result.status}"]
    if result.status != "unreadable":
        lines += [headline(result), f"({qualifier(result)})"]
    paragraphs = [" ".join(worded(finding)) for finding in result.findings]
    paragraphs += [result.claim.message] if result.claim else []
    paragraphs += [result.comment] if result.comment else []
    lines += [textwrap.fill(text, 100, initial_indent="- ", subsequent_indent="  ") for text in paragraphs]
    # A header could hold a terminal's control codes.
    return "".join(c if c.isprintable() or c == "\n" else " " for c in "\n".join(lines))
