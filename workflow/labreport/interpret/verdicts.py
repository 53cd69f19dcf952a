"""The sentences under the tables of rival models and of compared conditions."""

from labreport import rounding
from labreport.fit.compare import FITS, LONE, MAX_CONDITIONS, PAIRED, WELCH, Compared
from labreport.fit.rivals import Verdict
from labreport.models.model import Model
from labreport.result import Rival

VERDICTS = {
    "rival-exact": "The {rival} passes through every point, so consider {setting}.",
    "exact": "The {own} passes through every point, so no rival can fit better.",
    "too-few": "There are too few points to weigh the {own} against other models.",
    "beaten": "The {rival} fits clearly better than the {own} (AICc lower by {lead}), so consider {setting}.",
    "flat": "By AICc, these points are too few or too scattered to favour the {own} over a flat line.",
    "simpler": "By AICc, no rival is better, but the simpler {rival} does about as well.",
    "adequate": "By AICc, no rival fits clearly better than the {own}.",
}
EXPLANATIONS = {
    WELCH: "Welch's t-test compares the means of the conditions, and each subject counts once.",
    PAIRED: "The same subjects appear in both conditions, so a paired t-test uses each subject's change.",
    LONE: "A condition with one subject is taken to vary between subjects as much as the other one does.",
    FITS: "With one series per condition, the fits themselves are compared. This speaks of those series "
    "only, not of the conditions in general: that takes several subjects in each.",
}


def _called(row: Rival) -> str:
    return f"{row.model} model" if row.model in ("proportional", "constant", "power") else row.model


def _setting(model: Model) -> str:
    setting = f"model: {model.name}" + (f" with degree: {model.degree}" if model.name == "polynomial" else "")
    return setting + "".join(f" with fixed: {{{name}: {value:g}}}" for name, value in model.fixed.items())


def on_rivals(table: tuple[Rival, ...], verdict: Verdict | None) -> str:
    if verdict is None:
        return ""
    code, rival, lead = verdict
    words = {"rival": _called(rival.row), "setting": _setting(rival.model)} if rival else {}
    return VERDICTS[code].format(own=_called(table[0]), lead=rounding.fixed(lead, 0), **words)


def on_conditions(compared: Compared) -> str:
    rows, conditions, unpaired, failed = compared
    if conditions > MAX_CONDITIONS:
        return f"There are {conditions} conditions, and at most {MAX_CONDITIONS} can be compared."
    sentences = [EXPLANATIONS[test] for test in dict.fromkeys(row.test for row in rows)]
    if unpaired:
        sentences.append(
            f"It leaves out {rounding.count(unpaired, 'subject')} measured under only one of them."
        )
    if failed:
        sentences.append(f"Values that could not be found, in {failed} of the series, are left out.")
    if any(not row.uncertainty for row in rows):
        sentences.append("Where there is no scatter to judge a difference by, no p-value is given.")
    if conditions > 2 and rows:
        sentences.append(
            f"Intervals and p-values are corrected for comparing {conditions} conditions (Tukey's method)."
        )
    return " ".join(sentences)
