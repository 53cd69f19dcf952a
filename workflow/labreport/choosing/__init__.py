"""What to fit, where the settings leave that to the data. `checks/choices.py` says what was chosen."""

from msgspec.structs import replace

from labreport.choosing import response, slips, stations, track
from labreport.dataset import Dataset
from labreport.fit.choice import Choice
from labreport.fit.exclusions import kept
from labreport.fit.plan import Plan, plan_for
from labreport.fit.series import FittedSeries, fit_and_screen
from labreport.settings import Settings


def choose_and_fit(dataset: Dataset, settings: Settings) -> tuple[Plan, list[FittedSeries]]:
    """Each step sees the fit that the steps before it chose."""

    def fitted(choice: Choice) -> tuple[Plan, list[FittedSeries]]:
        return fit_and_screen(plan_for(dataset, settings, _allowed(choice, dataset, settings)))

    first = (
        track.choose(dataset, settings)
        if dataset.declaration.timed == "clock"
        else stations.without_origin(dataset)
    )
    plan, fits = fitted(first)
    for step in (slips.choose, stations.choose, response.choose):
        if choice := step(plan, fits):
            plan, fits = fitted(choice)
    return plan, fits


def _allowed(choice: Choice, dataset: Dataset, settings: Settings) -> Choice:
    """Without what `points` and `keep` forbid."""
    keep = {s: kept(dataset.series[s], settings) for s in choice.out}
    out = {s: {i: why for i, why in own.items() if i not in keep[s]} for s, own in choice.out.items()}
    out = {} if settings.points == "all" else out
    return replace(
        choice, out=out, slips={at: text for at, text in choice.slips.items() if at[1] in out.get(at[0], ())}
    )
