"""Is the model adequate? It is set beside the flat line and its natural rivals, and never switched."""

import math
from typing import Literal, NamedTuple

import numpy as np

from labreport.fit.fitted import Fit
from labreport.fit.solver.search import search
from labreport.models.catalogue import RIVALS
from labreport.models.evaluate import evaluate
from labreport.models.model import Model
from labreport.result import Rival

FLAT = "flat line"
# Burnham and Anderson's rule of thumb: a model within 2 of the best AICc is as well supported, and one
# 4 to 7 above it considerably less.
ALIKE, CLEAR = 2, 6
ROUND_OFF = 1e-26  # of the sum of y²
SINGULAR = 1e-10  # with too few different x, only round-off is left of a power, and must explain nothing


class Entry(NamedTuple):
    row: Rival
    model: Model
    ssr: float  # weighted, and 0 if it is only round-off


class Verdict(NamedTuple):
    code: Literal["rival-exact", "exact", "too-few", "beaten", "flat", "simpler", "adequate"]
    rival: Entry | None = None
    lead: float = 0.0  # by how much the rival's AICc is lower


def _fitted_to(fit: Fit) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Regressor, response and weight. Where x is noisy, a curve has the points as they are seen from it."""
    seen = fit.solution
    return (seen.x, seen.y, seen.weight) if seen else (fit.points.u, fit.points.v, 1 / fit.sigma)


def _residual(model: Model, x: np.ndarray, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Weighted, about the model's best fit."""
    if model.name == "proportional":
        design = x[:, None]
    elif model.degree is not None and not model.fixed:
        design, y = np.vander((x - x.mean()) / (np.ptp(x) or 1.0), model.degree + 1), y - y[0]
    else:
        model = model.anchored(x.min(), x.max())
        found = search(model, x, y, weight, quick=True)[0]
        return (y - evaluate(model.steps, found.values, x - model.origin)[0]) * weight
    return (y - design @ np.linalg.lstsq(design * weight[:, None], y * weight, SINGULAR)[0]) * weight


def _same(rival: Model, model: Model) -> bool:
    alike = rival.formula == model.formula or (rival.degree is not None and rival.degree == model.degree)
    return alike and rival.fixed == model.fixed


def _field(model: Model, longest: int) -> list[tuple[str, Model]]:
    """The model, and those rivals that leave a point to spare, with their names."""
    name = next((name for name, rival in RIVALS.items() if _same(rival, model)), model.name)
    others = [name for name in model.rivals if len(RIVALS[name].free) < longest]
    flat = [(FLAT, RIVALS["constant"])] * (model.degree != 0)
    return [(name, model), *flat, *((each, RIVALS[each]) for each in others if each != name)]


def _aicc(ssr: float, n: int, parameters: int) -> float | None:
    """Hurvich and Tsai (1989). The scatter is estimated too, so it counts as a parameter."""
    k = parameters + 1
    return n * math.log(ssr / n) + 2 * k * n / (n - k - 1) if ssr and n > k + 1 else None


def rivals(model: Model, fits: list[Fit], noisy: str) -> tuple[tuple[Rival, ...], Verdict | None]:
    """The table, with the chosen model first, and what it shows. Each series gets its own parameters."""
    if not fits:
        return (), None
    field = _field(model, longest := max(len(fit.sigma) for fit in fits))
    series = [_fitted_to(fit) for fit in fits]
    residuals = [np.concatenate([_residual(each, *one) for one in series]) for _, each in field[1:]]
    own = [fit.residual if fit.solution else _residual(model, *_fitted_to(fit)) for fit in fits]
    entries = _entries(field, [np.concatenate(own), *residuals], fits, noisy)
    if not entries or not entries[0].row.chosen:
        return (), None
    verdict = _exact(entries[0], entries[1:], longest) or _by_aicc(entries[0], entries[1:])
    return tuple(entry.row for entry in entries), verdict


def _entries(
    field: list[tuple[str, Model]], residuals: list[np.ndarray], fits: list[Fit], noisy: str
) -> list[Entry]:
    """Of those models that have a value at every point."""
    _, y, weight = np.concatenate([_fitted_to(fit) for fit in fits], axis=1)
    ssrs, floor = [float(each @ each) for each in residuals], ROUND_OFF * float(y**2 @ weight**2)
    total = sum(float(np.sum(_residual(RIVALS["constant"], *_fitted_to(fit)) ** 2)) for fit in fits)
    if noisy == "x" and fits[0].solution:
        weight *= np.concatenate([fit.solution.slope(fit.solution.x) for fit in fits if fit.solution])
    entries = []
    for (name, model), residual, ssr in zip(field, residuals, ssrs, strict=True):
        row = Rival(
            model=name,
            parameters=len(model.free),
            mse=float(np.mean((residual / weight) ** 2)),
            r_squared=1 - ssr / total if total > floor else None,
            aicc=_aicc(ssr * (ssr > floor), len(y), len(model.free) * len(fits)),
            chosen=residual is residuals[0],
        )
        if math.isfinite(ssr + total):
            entries.append(Entry(row, model, ssr * (ssr > floor)))
    return entries


def _exact(own: Entry, others: list[Entry], longest: int) -> Verdict | None:
    for rival in others:
        if not rival.ssr and longest > rival.row.parameters + 1 and (own.ssr or rival.row.model == FLAT):
            return Verdict("rival-exact", rival)
    return Verdict("exact") if not own.ssr and longest > own.row.parameters else None


def _by_aicc(own: Entry, others: list[Entry]) -> Verdict:
    aicc = own.row.aicc
    leads = [
        (aicc - each.row.aicc, each) for each in others if aicc is not None and each.row.aicc is not None
    ]
    if not leads:
        return Verdict("too-few")
    leads.sort(key=lambda pair: -pair[0])
    for lead, rival in leads:
        # AICc can favour a worse fit for its simplicity alone, which is no fault in the chosen model.
        if lead > CLEAR and rival.ssr < own.ssr:
            return Verdict("beaten", rival, lead)
    alike = [rival for lead, rival in leads if lead > -ALIKE]
    if any(rival.row.model == FLAT for rival in alike):
        return Verdict("flat")
    if alike and alike[0].row.parameters < own.row.parameters:
        return Verdict("simpler", alike[0])
    return Verdict("adequate")
