"""The plain residual plot, and the second figure: normal quantiles, spread and influence."""

import numpy as np
from msgspec.structs import replace
from scipy.special import ndtri

from labreport.analysis import Analysis
from labreport.figures.contents import label_of
from labreport.figures.panel import Panel, Rectangle
from labreport.figures.points import MarkedPoints
from labreport.figures.scale import Scale, scale_for
from labreport.figures.svg import FLAG, INK, RULE, WIDTH, Sheet

HEIGHT = 100
# The findings that a panel shows: the panel, and the word that marks it.
PANEL_OF = {
    "curvature": ("residuals", "curved"),
    "serial-correlation": ("residuals", "in runs"),
    "non-normal": ("a", "not normal"),
    "unequal-scatter": ("b", "uneven"),
    "one-point-fit": ("c", "one point"),
}


def _notes(analysis: Analysis) -> dict[str, str]:
    fitted = "curvature" * (analysis.model == "line" and analysis.shape == "curve")  # it left no bend
    codes = [finding.code for finding in analysis.findings if finding.code != fitted]
    return dict(PANEL_OF[code] for code in reversed(codes) if code in PANEL_OF)


def _framed(
    sheet: Sheet, area: Rectangle, x: Scale, y: Scale, letter: str, note: str, inset: float = 0
) -> Panel:
    title = f"({letter}) " * bool(letter) + y.heading + f": {note}" * bool(note)
    panel = Panel(sheet, area, x, y, title, FLAG if note else INK, inset)
    panel.frame()
    return panel


def _along(analysis: Analysis, points: MarkedPoints, wide: bool) -> tuple[np.ndarray, Scale]:
    """The variable that was preset."""
    along, axis = (points.y, analysis.data.y) if analysis.noisy == "x" else (points.x, analysis.data.x)
    along = np.where(points.used, along, np.nan)
    return along, scale_for(along, label_of(axis, True) if wide else axis.symbol, axis.unit, 6 if wide else 3)


def draw_residuals(
    above: Panel, bottom: float, top: float, analysis: Analysis, points: MarkedPoints, in_step: bool
) -> None:
    """`in_step`: the panel above is the only one, so each residual can stand under its point."""
    noisy, residual = getattr(analysis.data, analysis.noisy), points.column("residual")
    (along, x), note = _along(analysis, points, wide=True), _notes(analysis).get("residuals", "")
    y = scale_for(np.concatenate([residual, -residual]), f"Residual in {noisy.symbol}", noisy.unit, 4)
    x = replace(above.x, heading="") if in_step and analysis.noisy == "y" else x
    area = (0, bottom, above.box.x1 + 4 if in_step else WIDTH, top)
    panel = _framed(above.sheet, area, x, y, "", note, above.box.x0)
    panel.line([(x.low, 0), (x.high, 0)], RULE, 0.6)
    points.draw(panel, along, residual)
    if note == "curved":
        _draw_bend(panel, np.delete(along, points.rings), np.delete(residual, points.rings))


def draw_diagnostics(analysis: Analysis, points: MarkedPoints) -> Sheet:
    sheet, notes, scaled = Sheet(HEIGHT), _notes(analysis), points.column("standardized")

    def panel(letter: str, x: Scale, y: Scale) -> Panel:
        left = "abc".index(letter) * (WIDTH + 4) / 3
        return _framed(sheet, (left, 0, left + (WIDTH - 8) / 3, HEIGHT), x, y, letter, notes.get(letter, ""))

    quantiles, both = _normal_quantiles(scaled), np.concatenate([scaled, [-1, 1]])
    normal = panel(
        "a", scale_for(quantiles, "Normal quantile", "", 3), scale_for(both, "Scaled residual", "", 3)
    )
    normal.line([(-9, -9), (9, 9)], RULE, 0.6)
    points.draw(normal, quantiles, scaled)

    fitted, size, noisy = points.column("fitted"), np.abs(scaled), getattr(analysis.data, analysis.noisy)
    fitted_scale = scale_for(fitted, f"Fitted {noisy.symbol}", noisy.unit, 3)
    points.draw(panel("b", fitted_scale, scale_for(np.append(size, [0, 1]), "Spread", "", 3)), fitted, size)

    influence, (along, x) = points.column("influence"), _along(analysis, points, wide=False)
    points.draw(panel("c", x, scale_for(np.append(influence, 0), "Influence", "", 3)), along, influence)
    return sheet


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
        panel.line(np.column_stack([x, y]), FLAG, 0.8, dashed=True)
