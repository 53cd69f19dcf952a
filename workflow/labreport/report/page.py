"""Fills the one template, for the screen and for print."""

import platform
from collections.abc import Mapping
from functools import cache
from html import escape
from typing import Any

import numpy as np
from markupsafe import Markup

from labreport.analysis import Analysis
from labreport.errors import warn
from labreport.look import Look
from labreport.report import tables, text, typeset
from labreport.report.pdf import is_attachable, to_pdf
from labreport.resources import library_version
from labreport.result import Result
from labreport.templating import data_uri, fill, font_faces
from labreport.units import per

LIBRARIES = ("labreport", "numpy", "scipy", "matplotlib", "weasyprint")


def render(analysis: Analysis, images: Mapping[str, bytes], table: bytes, look: Look) -> dict[str, bytes]:
    context = _context(analysis, look) | {"too_large": not is_attachable(table)}
    figures = {name: image.decode() for name, image in images.items()}
    attached = table if analysis.traces and not context["too_large"] else None
    css = fill("report.css", look.templates, paper=look.paper)
    pdf, missing = to_pdf(
        _printed(context, figures, {}, look), css, attached, hints=look.templates is not None
    )
    if missing:
        codes = {ord(character): f"[U+{ord(character):04X}]" for character in sorted(missing)}
        warn(f"{analysis.dataset}: no installed font has {', '.join(codes.values())}, so the PDF shows codes")
        pdf, _ = to_pdf(
            _printed(context, figures, codes, look), css, attached, hints=look.templates is not None
        )
    return {"pdf": pdf, "html": _on_screen(context, figures, look).encode()}


def notebook_html(analysis: Analysis) -> str:
    """The report in a frame, which keeps its styles and the notebook's apart."""
    from labreport.figures import draw

    figures = {name: image.decode() for name, image in draw(analysis).items()}
    page = _on_screen(_context(analysis, Look()), figures, Look())
    style = "width: 100%; height: 46em; border: 0; background: white"
    return f'<iframe title="Lab report" sandbox style="{style}" srcdoc="{escape(page)}"></iframe>'


def _on_screen(context: dict[str, Any], figures: Mapping[str, str], look: Look) -> str:
    css = font_faces() + Markup(fill("report.css", look.templates, paper=look.paper))
    inline = {name: Markup(figure) for name, figure in figures.items()}
    return fill(
        "report.html", look.templates, **context, printed=False, figures=inline, css=css, missing_glyphs=False
    )


def _printed(context: dict[str, Any], figures: Mapping[str, str], codes: dict[int, str], look: Look) -> str:
    def spelled(source: str) -> str:
        return source.translate(codes) if codes else source

    uris = {name: data_uri("image/svg+xml", spelled(figure).encode()) for name, figure in figures.items()}
    return spelled(
        fill("report.html", look.templates, **context, printed=True, figures=uris, missing_glyphs=bool(codes))
    )


@cache
def _software() -> str:
    versions = [f"{name} {library_version(name)}" for name in LIBRARIES]
    return ", ".join([*versions, f"Python {platform.python_version()}"])


def _context(analysis: Analysis, look: Look) -> dict[str, Any]:
    """What a template sees: the fields of result.json, and finished text."""
    result = Result(**{name: getattr(analysis, name) for name in Result.__struct_fields__})
    data = analysis.data
    context: dict[str, Any] = {
        "course": look.course,
        "paper": look.paper,
        "result": result,
        "experiment": data.declaration,
        "notes": data.notes,
        "left_out": data.left_out,
        "software": _software(),
        "readable": bool(analysis.traces),
        "worded": text.worded,
        "config_line": text.config_line,
        "typeset": typeset.blocks,
    }
    if not analysis.traces:
        return context | {"example": tables.example(data.declaration)}
    return context | {
        "columns": list(data.columns.values()) or [data.x, data.y],
        "title": text.title(analysis),
        "x": data.x,
        "y": data.y,
        "slope_unit": per(data.y.unit, data.x.unit),
        "level": text.percent(result.confidence),
        "headline": text.headline(result),
        "qualifier": text.qualifier(analysis),
        "shows": {
            "residuals": any(np.isfinite(trace.standardized).any() for trace in analysis.traces),
            "bands": any(len(trace.confidence_band) for trace in analysis.traces),
            "excluded": any(trace.reasons for trace in analysis.traces),
            "flagged": any(finding.points for finding in result.findings),
            "means": analysis.shows_means,
            "errors": any(s.x_error is not None or s.y_error is not None for s in data.series),
            "extrapolation": any(p.kind == "extrapolation" for p in result.predictions),
        },
        "tables": {
            "fit": tables.parameters(result) if len(result.series) == 1 else tables.each_series(analysis),
            "stretches": tables.stretches(analysis),
            "measures": tables.measures(analysis),
            "checks": tables.checks(result),
            "rivals": tables.rivals(result),
            "predictions": tables.predictions(analysis),
            "comparisons": tables.comparisons(result),
            "data": tables.data(analysis),
        },
    }
