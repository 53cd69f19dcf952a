"""One file's mark, from its own result and settings."""

from collections.abc import Callable, Iterator

from msgspec.structs import asdict, replace

from labreport.analysis import Analysis
from labreport.ingest.series.axes import SOME_UNIT
from labreport.result import Credit, Finding
from labreport.settings import Settings
from labreport.wording import listed

Judgement = tuple[bool, str]  # whether the points are earned, and why
DECIMALS = 2  # as many as a gradebook keeps
NO_EXPECTED = Finding(
    code="no-expected",
    title="No expected value to mark against",
    message="There are points for agreeing with an expected value, but your grader has not given one yet.",
)
NO_RESULT = {
    "readable": "The file gave no result.",
    "units": "No units could be read.",
    "answer": "No answer could be checked.",
    "uncertainty": "No uncertainty could be checked.",
    "expected": "There is no result to compare with the expected value.",
}
UNCHECKED = Finding(
    code="unchecked-answer",
    title="The answer needs a grader",
    message="Your answer could not be checked, so your grader will look at it before you get a mark.",
)


def marked(analysis: Analysis, settings: Settings) -> Analysis:
    """With its credits, and its mark unless that has to wait for a person."""
    worth = (
        {name: points for name, points in asdict(settings.rubric).items() if points}
        if settings.rubric
        else {}
    )
    overruled = settings.mark is not None
    if analysis.traces and (open_questions := tuple(_for_a_person(analysis, settings, worth))):
        analysis = replace(analysis, status="check", findings=(*open_questions, *analysis.findings))
    credits = tuple(_credit(name, points, analysis) for name, points in worth.items())
    analysis = replace(
        analysis, credits=credits, reviewed=settings.reviewed or overruled, overruled=overruled
    )
    if settings.mark is not None:
        return replace(analysis, mark=round(settings.mark, DECIMALS))
    failed = any(finding.code == "failed" for finding in analysis.findings)  # no fault of the student's
    if credits and not analysis.needs_review and not failed:
        return replace(analysis, mark=round(sum(credit.points for credit in credits), DECIMALS))
    return analysis


def _for_a_person(analysis: Analysis, settings: Settings, worth: dict[str, float]) -> Iterator[Finding]:
    """No points are lost unseen for what could not be judged."""
    if "expected" in worth and settings.expected is None:
        yield NO_EXPECTED
    if worth.keys() & {"answer", "uncertainty"} and analysis.claim and not analysis.claim.checked:
        yield UNCHECKED


def _credit(criterion: str, out_of: float, analysis: Analysis) -> Credit:
    earned, reason = CRITERIA[criterion](analysis) if analysis.traces else (False, NO_RESULT[criterion])
    return Credit(criterion=criterion, points=out_of if earned else 0.0, out_of=out_of, reason=reason)


def _readable(analysis: Analysis) -> Judgement:
    return True, "The file could be read."


def _units(analysis: Analysis) -> Judgement:
    data, claim = analysis.data, analysis.claim
    columns = list(data.columns.values()) or [data.x, data.y]
    # Of a column that no experiment describes, nobody knows whether it should have a unit. One of two should.
    bare = [
        axis
        for axis in columns
        if ((axis.assumed or axis.told) and not axis.numbered) or axis.unit == SOME_UNIT
    ]
    bare = bare if any(axis.unit for axis in columns) or not data.declaration.is_open else columns
    names = [f"“{axis.label}”" for axis in bare]
    names += ["your answer"] if claim and claim.checked and not claim.has_unit else []
    return (False, f"No fitting unit is given for {listed(names)}.") if names else (True, "Units are stated.")


def _answer(analysis: Analysis) -> Judgement:
    if not (claim := analysis.claim):
        return False, "No answer was given."
    if not claim.checked:
        return False, "Your answer could not be checked."
    return claim.follows, f"Your answer {'follows' if claim.follows else 'does not follow'} from your data."


def _uncertainty(analysis: Analysis) -> Judgement:
    if not (claim := analysis.claim) or not claim.checked:
        return False, NO_RESULT["uncertainty"] if claim else "No uncertainty was given."
    if claim.fair_uncertainty:
        return True, "Your uncertainty fits the scatter of your data."
    return False, "Your answer has no ± that fits the scatter of your data."


def _expected(analysis: Analysis) -> Judgement:
    if analysis.expected is None or analysis.headline.value is None:
        return False, "The result could not be compared with an expected value."
    # One sound result in twenty misses its 95% interval, so only a miss beyond chance costs points.
    if any(finding.code == "expected-mismatch" and finding.matters for finding in analysis.findings):
        return False, "The result differs from the expected value."
    return True, "The result is within chance of the expected value."


CRITERIA: dict[str, Callable[[Analysis], Judgement]] = {
    "readable": _readable,
    "units": _units,
    "answer": _answer,
    "uncertainty": _uncertainty,
    "expected": _expected,
}
