"""The fit step: a Dataset and its settings go in, an Analysis comes out."""

import numpy as np
from msgspec.structs import replace

from labreport.analysis import Analysis
from labreport.answers.claim import check_claim
from labreport.checks import run_checks
from labreport.checks.case import Case
from labreport.checks.plausibility import expected_of
from labreport.choosing import choose_and_fit
from labreport.dataset import Dataset
from labreport.fit import predict
from labreport.fit.exclusions import computable
from labreport.fit.line import textbook
from labreport.fit.rivals import rivals
from labreport.fit.series import FittedSeries, r_squared, series_result
from labreport.fit.shared import each_condition, with_shared_errors
from labreport.fit.trace import trace
from labreport.grading.marks.rubric import marked
from labreport.interpret.method import formula, method, textbook_note, working
from labreport.interpret.verdicts import on_conditions, on_rivals
from labreport.models.choice import UnitMismatch
from labreport.result import Finding, Headline, Textbook
from labreport.settings import Settings

OUT_OF_RANGE = Finding(
    code="out-of-range",
    title="Numbers out of range",
    message="A column holds a number beyond 10⁵⁰, or none above 10⁻⁵⁰, which is too extreme to fit. "
    "Look for a mistyped exponent, or give the numbers in other units.",
)


def analyze(dataset: Dataset, settings: Settings) -> Analysis:
    """Bad data give findings. Only a bad model setting raises, with UserError."""
    return marked(_unmarked(dataset, settings), settings.under(dataset.declaration))


@np.errstate(all="ignore")  # what cannot be computed is NaN here, and None in the result
def _unmarked(dataset: Dataset, settings: Settings) -> Analysis:
    if not all(map(computable, dataset.series)):
        dataset = replace(dataset, series=(), findings=(OUT_OF_RANGE, *dataset.findings))
    settings, plan = settings.under(dataset.declaration), None
    try:
        plan, fitted = choose_and_fit(dataset, settings) if dataset.series else (None, [])
    except UnitMismatch as error:
        message = f"The setting {error}.".replace("`", "")
        dataset = replace(
            dataset,
            series=(),
            findings=(
                Finding(code="mixed-units", title="Units do not match", message=message, for_grader=True),
            ),
        )
    if plan is None:
        return Analysis(
            dataset=dataset.name,
            sha256=dataset.sha256,
            comment=str(settings.comment).strip(),
            status="unreadable",
            findings=dataset.findings,
            data=dataset,
        )
    results = [series_result(plan, one) for one in fitted]
    combined, by_means = with_shared_errors(plan, fitted)
    if len(results) == 1:
        results = [replace(results[0], headline=combined.headline)]
    checks, found = run_checks(Case(plan, fitted, combined))
    findings = sorted((*dataset.findings, *found), key=lambda finding: not finding.matters)
    headline = combined.headline
    if (
        plan.moving
        and not plan.choice.track
        and plan.name == plan.experiment.words
        and any(finding.code == "curvature" for finding in found)
    ):
        headline = replace(headline, quantity=headline.quantity.replace(plan.name, f"mean {plan.name}", 1))
    expected = expected_of(plan)
    predictions = predict.predictions(plan, fitted)
    reach = predict.reach(plan, predictions)
    fits = [one.solved.fit for one in fitted if one.solved]
    others, verdict = rivals(plan.model, [] if plan.choice.shapes or plan.choice.speed else fits, plan.noisy)
    analysis = Analysis(
        dataset=dataset.name,
        sha256=dataset.sha256,
        comment=str(settings.comment).strip(),
        status="check" if findings and findings[0].matters else "ok",
        experiment=plan.experiment.name,
        model=plan.model.name,
        formula=formula(plan),
        noisy=plan.noisy,
        confidence=settings.confidence,
        n=sum(result.n for result in results),
        r_squared=r_squared(fits),
        headline=headline,
        series=tuple(results),
        conditions=each_condition(plan, fitted),
        textbook=_through_all(fitted) if len(fitted) > 1 else None,
        findings=tuple(findings),
        stretches=plan.choice.stretches,
        checks=checks,
        method=method(plan, fitted, combined, by_means),
        textbook_note=textbook_note(plan, fitted, results),
        expected=expected,
        percent_difference=_percent_difference(headline, expected),
        working=working(plan, results),
        rivals=others,
        verdict=on_rivals(others, verdict, checks),
        predictions=predictions,
        comparisons=combined.compared.rows,
        comparison_note=on_conditions(combined.compared),
        expression=plan.model.formula,
        origin=plan.model.origin,
        shape=plan.shape,
        cycles={each.name: each.cycle for each in plan.model.quantities if each.cycle},
        data=dataset,
        traces=tuple(trace(plan, one, reach) for one in fitted),
    )
    answer = settings.answer or dataset.answer
    return replace(analysis, claim=check_claim(answer, dataset, analysis)) if answer else analysis


def _through_all(fitted: list[FittedSeries]) -> Textbook:
    x = np.concatenate([one.series.x[one.used] for one in fitted])
    return textbook(x, np.concatenate([one.series.y[one.used] for one in fitted]))


def _percent_difference(found: Headline, expected: Headline | None) -> float | None:
    if found.value is None or expected is None or not expected.value:
        return None
    return 100 * (found.value - expected.value) / abs(expected.value)
