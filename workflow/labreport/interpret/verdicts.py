"""The sentences under the tables of rival models and of compared conditions."""

from labreport import rounding
from labreport.fit.compare import FITS, LONE, MAX_CONDITIONS, PAIRED, WELCH, Compared
from labreport.fit.rivals import Verdict
from labreport.result import Check, Rival

VERDICTS = {
    "rival-exact": "The {rival} passes through every point.",
    "exact": "The {own} passes through every point, so no rival can fit better.",
    "too-few": "There are too few points to weigh the {own} against other models.",
    "beaten": "The {rival} fits clearly better than the {own} (AICc lower by {lead}).",
    "flat": "By AICc, these points are too few or too scattered to favour the {own} over a flat line.",
    "simpler": "By AICc, no rival is better, but the simpler {rival} does about as well.",
    "adequate": "By AICc, no rival fits clearly better than the {own}.",
}
BENT = "The points bend away from the {own}, but by AICc none of these rivals follows them clearly better."
BESIDE_THE_CHECK = {
    ("adequate", "flagged"): BENT,
    ("simpler", "flagged"): BENT,
    ("flat", "flagged"): BENT,
    ("beaten", "passed"): "AICc leans to the {rival} (lower by {lead}), but the points do not bend away from "
    "the {own} clearly enough to give it up.",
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


def on_rivals(table: tuple[Rival, ...], verdict: Verdict | None, checks: tuple[Check, ...]) -> str:
    """AICc and the check of the shape are two tests of one thing, so where they part, it says so."""
    if verdict is None:
        return ""
    code, rival, lead = verdict
    shape = next((check.outcome for check in checks if check.name in ("Curvature", "Shape")), "")
    if code == "flat" and any(check.name == "Trend" and check.outcome == "passed" for check in checks):
        code = "too-few"  # AICc's penalty for so few points hides a slope that its interval shows
    sentence = BESIDE_THE_CHECK.get((code, shape), VERDICTS[code])
    return sentence.format(
        own=_called(table[0]), rival=rival and _called(rival.row), lead=rounding.fixed(lead, 0)
    )


def on_conditions(compared: Compared) -> str:
    rows, conditions, unpaired, failed = compared
    if conditions > MAX_CONDITIONS:
        return f"There are {conditions} conditions, and at most {MAX_CONDITIONS} can be compared."
    sentences = [EXPLANATIONS[test] for test in dict.fromkeys(row.test for row in rows)]
    if unpaired:
        sentences.append(
            f"It leaves out {rounding.count(unpaired, 'subject')} measured under only one of them."
        )
    if unpaired and conditions == 2:
        row = rows[0]
        first, second = (
            rounding.matched(mean, row.uncertainty) for mean in (row.first_mean, row.second_mean)
        )
        change = f"from {first} to {rounding.with_unit(second, row.unit)}"
        sentences.append(f"In the others, the mean {row.parameter} goes {change}.")
    if failed:
        sentences.append(f"Values that could not be found, in {failed} of the series, are left out.")
    if any(not row.uncertainty for row in rows):
        sentences.append("Where there is no scatter to judge a difference by, no p-value is given.")
    if conditions > 2 and rows:
        sentences.append(
            f"Intervals and p-values are corrected for comparing {conditions} conditions (Tukey's method)."
        )
    return " ".join(sentences)
