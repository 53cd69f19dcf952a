"""The second figure: residuals, normal quantiles, spread and influence."""

import numpy as np
from scipy.special import ndtri

from labreport.analysis import Analysis
from labreport.figures.panel import Panel
from labreport.figures.points import MarkedPoints
from labreport.figures.scale import Scale, scale_for
from labreport.figures.svg import FLAG, RULE, WIDTH, Sheet

HEIGHT = 194
# The findings that a panel shows: its letter, and the word that marks it.
PANEL_OF = {
    "curvature": ("a", "curved"),
    "serial-correlation": ("a", "in runs"),
    "non-normal": ("b", "not normal"),
    "unequal-scatter": ("c", "uneven"),
    "one-point-fit": ("d", "one point"),
}


def draw_diagnostics(analysis: Analysis, points: MarkedPoints) -> Sheet:
    data, sheet = analysis.data, Sheet(HEIGHT)
    along, preset, noisy = (points.y, data.y, data.x) if analysis.noisy == "x" else (points.x, data.x, data.y)
    along = np.where(points.used, along, np.nan)
    residual, scaled = points.column("residual"), points.column("standardized")
    bent = analysis.model == "line" and any(one.derived for one in analysis.series)  # so the bend is fitted
    codes = [finding.code for finding in analysis.findings if not (bent and finding.code == "curvature")]
    notes = dict(PANEL_OF[code] for code in reversed(codes) if code in PANEL_OF)

    def panel(letter: str, x: Scale, y: Scale) -> Panel:
        row, column = divmod("abcd".index(letter), 2)
        left, top = column * (WIDTH / 2 + 4), HEIGHT - row * (HEIGHT / 2 + 2)
        made = Panel(sheet, left, top - HEIGHT / 2 + 2, left + WIDTH / 2 - 4, top, x, y, small=True)
        made.frame(letter, notes.get(letter, ""))
        return made

    x = scale_for(along, preset.label, preset.unit, 4)
    residuals = panel("a", x, scale_for(np.concatenate([residual, -residual]), "Residual", noisy.unit, 4))
    residuals.line([x.low, x.high], [0, 0], RULE, 0.6)
    points.draw(residuals, along, residual)
    if "curvature" in codes:
        _draw_bend(residuals, np.delete(along, points.rings), np.delete(residual, points.rings))

    quantiles = _normal_quantiles(scaled)
    both = np.concatenate([scaled, [-1, 1]])
    normal = panel(
        "b", scale_for(quantiles, "Normal quantile", "", 4), scale_for(both, "Scaled residual", "", 4)
    )
    normal.line([-9, 9], [-9, 9], RULE, 0.6)
    points.draw(normal, quantiles, scaled)

    fitted, size = points.column("fitted"), np.abs(scaled)
    fitted_scale = scale_for(fitted, f"Fitted {_in_sentence(noisy.label)}", noisy.unit, 4)
    points.draw(panel("c", fitted_scale, scale_for(np.append(size, [0, 1]), "Spread", "", 3)), fitted, size)

    influence = points.column("influence")
    points.draw(panel("d", x, scale_for(np.append(influence, 0), "Influence", "", 3)), along, influence)
    return sheet


def _in_sentence(label: str) -> str:
    return label.lower() if label.istitle() and len(label) > 3 else label


def _normal_quantiles(values: np.ndarray) -> np.ndarray:
    """Where each value would lie in a normal sample, by Blom's plotting positions."""
    n = np.isfinite(values).sum()
    quantiles = np.full(len(values), np.nan)
    quantiles[np.argsort(values, kind="stable")[:n]] = ndtri((np.arange(n) + 0.625) / (n + 0.25))
    return quantiles


def _draw_bend(panel: Panel, along: np.ndarray, residual: np.ndarray) -> None:
    """A parabola through the residuals, to guide the eye."""
    finite = np.isfinite(along) & np.isfinite(residual)
    if len(np.unique(along[finite])) > 2:
        x, y = np.polynomial.Polynomial.fit(along[finite], residual[finite], 2).linspace(16)
        panel.line(x, y, FLAG, 0.8, dashed=True)
