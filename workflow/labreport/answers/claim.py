"""The verdict on a student's own answer."""

import re
import textwrap

import numpy as np

from labreport import rounding
from labreport.analysis import Analysis
from labreport.answers.explain import explain
from labreport.answers.methods import DIFFERENCE, Method, conditions, sound_methods
from labreport.answers.quantities import RESULT, SLOPE, names
from labreport.answers.remarks import is_fair, remarks
from labreport.answers.written import Answer, read_answer
from labreport.dataset import Dataset
from labreport.ingest.cells.answer import meaning
from labreport.ingest.vocabulary import RESULTS
from labreport.result import Claim


@np.errstate(all="ignore")
def check_claim(text: str, dataset: Dataset, analysis: Analysis) -> Claim:
    """The verdict on `text`, such as "v = 1.52 ± 0.03 m/s". `slip` is empty unless one reproduces it."""
    text = text.strip()
    yours = f"“{textwrap.shorten(text, 80, placeholder='…')}”"
    label = dataset.answer_label if text == dataset.answer else ""
    answer = read_answer(text, label, dataset.declaration.molar_mass)
    if answer is None:
        message = f"{yours} could not be read as a number. Write it like 1.52 ± 0.03, then the unit."
        return Claim(text=text, follows=False, checked=False, message=message)
    methods = sound_methods(analysis) if analysis.headline.value is not None else []
    if not (own := methods and _meant(answer, methods, analysis)):
        why = "this report does not work out that quantity" if methods else "the data gave no result"
        message = f"{yours} could not be checked, because {why}."
        return Claim(text=text, follows=False, checked=False, message=message)
    giving = [one for one in own if _gives(one, answer)]
    agreeing = [one for one in own if _distance(one, answer) <= one.reach]
    method = (giving or agreeing or own)[0]
    quantity = _words(method.quantity, analysis)
    # The ± may be that of any way to the same number, or that of the result.
    fair = is_fair(answer, [method, *giving, *[one for one in own if one.scope == method.scope][:3]])
    shown, slip = _shown(method, answer), ""
    if method.quantity != names(analysis)["result"]:
        shown += f" for the {quantity}"
    elif method.scope and method.name == "the fit":
        shown += f" for the {analysis.headline.quantity}"
    if giving:
        sentences = [f"{yours} follows from your data: {method.name} gives {shown}."]
    elif agreeing:
        sentences = [f"{yours} agrees with your data: {method.name} gives {shown}."]
    else:
        others = [
            one._replace(quantity=_words(one.quantity, analysis))
            for one in methods
            if one.quantity != method.quantity and one.name.startswith(("the fit", "the textbook fit"))
        ]
        slip, explanation = explain(answer, own, others, analysis)
        how = "which give" if method.name == "the fit" else f"where {method.name} gives"
        sentences = [f"{yours} does not follow from your data, {how} {shown}.", explanation]
    # In the wrong unit or of another quantity, the ± and the digits cannot be set beside the right ones.
    if slip not in ("unit", "other-quantity"):
        sentences += remarks(answer, method, fair)
    return Claim(
        text=text,
        follows=bool(giving or agreeing),
        has_unit=not method.unit or bool(answer.unit and answer.scale(method.unit)),
        fair_uncertainty=fair,
        quantity=quantity,
        slip=slip,
        message=" ".join(sentences),
    )


def _meant(answer: Answer, methods: list[Method], analysis: Analysis) -> list[Method]:
    """The methods for what the answer names. Unnamed, it is the result, unless its unit is another's."""
    known = names(analysis)
    scope, label = _scope(answer.label, analysis)
    name = meaning(label)
    quantity = known.get(name, known["result"])
    methods = [one for one in methods if one.scope == scope] or methods if scope else methods
    fitting = [one for one in methods if answer.unit and one.unit and answer.scale(one.unit)]
    if name not in known or name == "result":
        if fitting and all(one.quantity != quantity for one in fitting):
            # "1.5 m" for a velocity is a wrong unit, and not an attempt at the intercept.
            others = [one for one in fitting if one.quantity == SLOPE or _distance(one, answer) <= one.reach]
            others += [one for one in fitting if _gives(one, answer)]
            quantity = next((one.quantity for one in others if one.quantity != "intercept"), quantity)
        if name in RESULTS.keys() - known and answer.unit and not fitting:
            return []
    own = [one for one in methods if one.quantity == quantity]
    if name == "speed":
        own = [one._replace(value=abs(one.value)) for one in own]
    return sorted(own, key=lambda one: not answer.scale(one.unit))


def _scope(label: str, analysis: Analysis) -> tuple[str, str]:
    """The condition or the difference that a label names, and the rest of the label."""
    patterns = {DIFFERENCE: r"Δ|\b(?:delta|difference(?: in| of)?)\b"} | {
        name: rf"(?:\b(?:under|for|in|at) )?(?<!\w){re.escape(name)}(?!\w)"
        for name in sorted(conditions(analysis), key=len, reverse=True)
        if name
    }
    for scope, pattern in patterns.items():
        rest, found = re.subn(pattern, "", label, flags=re.IGNORECASE)
        if found:
            return scope, rest
    return "", label


def _gives(method: Method, answer: Answer) -> bool:
    return answer.value.is_rounded(method.value * (answer.scale(method.unit) or np.nan))


def _distance(method: Method, answer: Answer) -> float:
    return abs(answer.value.value / (answer.scale(method.unit) or np.nan) - method.value)


def _words(quantity: str, analysis: Analysis) -> str:
    experiment = analysis.data.declaration
    if quantity == names(analysis)["result"]:
        return analysis.series[0].headline.quantity
    return experiment.words if quantity == RESULT or (quantity == SLOPE and experiment.plain) else quantity


def _shown(method: Method, answer: Answer) -> str:
    scale = answer.scale(method.unit)
    unit = answer.unit if scale and answer.unit and method.unit else method.unit
    return rounding.measurement(method.value * (scale or 1), method.error * (scale or 1), unit)
