"""Fills the one template, for the screen and for print."""

import platform
from collections.abc import Mapping
from functools import cache, partial
from html import escape
from typing import Any

from markupsafe import Markup

from labreport import typeface
from labreport.analysis import Analysis
from labreport.errors import warn
from labreport.figures import draw
from labreport.figures.contents import contents
from labreport.look import Look
from labreport.report import tables, text, typeset
from labreport.report.by_hand import workings
from labreport.report.data_table import MOST_ON_SCREEN, MOST_PRINTED, data_table
from labreport.report.lettering import gathered
from labreport.report.pdf import is_attachable, to_pdf
from labreport.resources import library_version
from labreport.result import Result
from labreport.templating import data_uri, fill, font_faces
from labreport.tidy import tidy_csv
from labreport.units import per

LIBRARIES = ("labreport", "numpy", "scipy", "matplotlib", "weasyprint")


def render(analysis: Analysis, images: Mapping[str, bytes], table: bytes, look: Look) -> dict[str, bytes]:
    context = _context(analysis, look) | {"too_large": not is_attachable(table)}
    figures = {name: image.decode() for name, image in images.items()}
    attached = table if analysis.traces and not context["too_large"] else None
    css = fill("report.css", look.templates, paper=look.paper)

    def printing(codes: dict[int, str]) -> tuple[bytes, set[str]]:
        html = _printed(context, figures, codes, look)
        overridden = look.templates is not None
        our_fonts = not overridden and typeface.has_all("".join([html, *figures.values()]))
        return to_pdf(html, css, attached, hints=overridden, small_fonts=our_fonts)

    pdf, missing = printing({})
    if missing:
        codes = {ord(character): f"[U+{ord(character):04X}]" for character in sorted(missing)}
        warn(f"{analysis.dataset}: no installed font has {', '.join(codes.values())}, so the PDF shows codes")
        pdf, _ = printing(codes)
    return {"pdf": pdf, "html": _on_screen(analysis, context, figures, look, attached).encode()}


def screen_html(analysis: Analysis, look: Look) -> str:
    figures, table = {name: image.decode() for name, image in draw(analysis).items()}, tidy_csv(analysis.data)
    return _on_screen(
        analysis, _context(analysis, look), figures, look, table if is_attachable(table) else None
    )


def notebook_html(analysis: Analysis) -> str:
    """The report in a frame, which keeps its styles and the notebook's apart."""
    page = screen_html(analysis, Look())
    style = "width: 100%; height: 46em; border: 0; background: white"
    frame = f'title="Lab report" sandbox="allow-downloads" style="{style}"'
    return f'<iframe {frame} srcdoc="{escape(page)}"></iframe>'


def _on_screen(
    analysis: Analysis, context: dict[str, Any], figures: Mapping[str, str], look: Look, table: bytes | None
) -> str:
    """`table` is data.csv, if it is small enough for the page to hold."""
    css = font_faces() + Markup(fill("report.css", look.templates, paper=look.paper))
    inline = {name: Markup(figure) for name, figure in figures.items()}
    if sum(len(one.x) for one in analysis.data.series) > MOST_PRINTED:
        context = context | {"tables": context["tables"] | {"data": data_table(analysis, MOST_ON_SCREEN)}}
    download = data_uri("text/csv", table) if table else "data.csv"
    return fill(
        "report.html",
        look.templates,
        **context,
        printed=False,
        figures=inline,
        css=css,
        missing_glyphs=False,
        download=download,
    )


def _printed(context: dict[str, Any], figures: Mapping[str, str], codes: dict[int, str], look: Look) -> str:
    def spelled(source: str) -> str:
        return source.translate(codes) if codes else source

    uris = {name: data_uri("image/svg+xml", gathered(spelled(svg)).encode()) for name, svg in figures.items()}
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
    units = (result.headline.unit, *(axis.unit for axis in (data.x, data.y, *data.columns.values())))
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
        "unbroken": partial(text.unbroken, units=units),
        "typeset": typeset.blocks,
        "is_settable": typeset.is_settable,
    }
    if not analysis.traces:
        return context | {"example": tables.example(data.declaration)}
    shown = contents(analysis)
    return context | {
        "drawn": shown,
        "shape": analysis.shape,
        "workings": workings(analysis),
        "columns": list(data.columns.values()) or [data.x, data.y],
        "title": text.title(analysis),
        "x": data.x,
        "y": data.y,
        "slope_unit": per(data.y.unit, data.x.unit),
        "level": text.percent(result.confidence),
        "headline": text.headline(result),
        "qualifier": text.qualifier(analysis),
        "shows": {
            "residuals": shown.residuals,
            "bands": any(len(trace.confidence_band) for trace in analysis.traces),
            "excluded": any(trace.reasons for trace in analysis.traces),
            "flagged": any(finding.points for finding in result.findings),
            "means": analysis.shows_means,
            "errors": shown.errors == "drawn",
            "extrapolation": any(p.kind == "extrapolation" for p in result.predictions),
        },
        "tables": {
            "fit": tables.parameters(result)
            if len(result.series) == 1
            else tables.each_series(analysis, shown.numbered),
            "conditions": tables.conditions(analysis, shown),
            "stretches": tables.stretches(analysis),
            "measures": tables.measures(analysis),
            "checks": tables.checks(result),
            "rivals": tables.rivals(analysis),
            "predictions": tables.predictions(analysis),
            "comparisons": tables.comparisons(result),
            "data": data_table(analysis, MOST_PRINTED),
        },
    }
