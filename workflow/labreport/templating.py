"""The Jinja environment of every page."""

import base64
import mimetypes
from functools import cache
from pathlib import Path

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateSyntaxError,
    nodes,
)
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from labreport import rounding
from labreport.errors import DatasetError, UserError
from labreport.resources import FONT_FAMILY, FONTS, TEMPLATES

FONT_FACE = f"@font-face {{{{ font-family: {FONT_FAMILY}; font-weight: {{weight}}; src: url({{url}}) }}}}\n"


class _Sandbox(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: object, attr: str, value: object) -> bool:
        # Even a numpy number has methods that write files.
        writes_files = type(obj).__module__.startswith(("numpy", "pathlib"))
        return not writes_files and super().is_safe_attribute(obj, attr, value)


def fill(name: str, overrides: Path | None, **context: object) -> str:
    try:
        return _environment(overrides).get_template(name).render(context)
    except TemplateSyntaxError as error:
        raise UserError(f"templates/{error.name}, line {error.lineno}: {error.message}") from None
    except UserError:
        raise
    except Exception as error:
        if overrides is None:
            raise
        # A course's template can raise anything, and the course must mend it.
        raise DatasetError(f"templates/{name} could not be filled: {error}") from None


def compile_packaged(name: str) -> None:
    _environment(None).get_template(name)


@cache
def _environment(overrides: Path | None = None) -> Environment:
    """Templates in `overrides` win. They can extend a packaged one, as "labreport/report.html"."""
    packaged = FileSystemLoader(TEMPLATES)
    loaders = [PrefixLoader({"labreport": packaged}), *([FileSystemLoader(overrides)] if overrides else [])]
    # A course's templates may come from someone else's archive, so they run in the sandbox.
    jinja = (_Sandbox if overrides else Environment)(
        loader=ChoiceLoader([*loaders, packaged]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    for name in ("number", "fixed", "matched", "measurement", "interval", "probability", "count"):
        jinja.globals[name] = getattr(rounding, name)
    jinja.globals["asset"] = lambda name: _asset(overrides, name)
    for page in ("report.html", "index.html"):
        if overrides and (overrides / page).is_file():
            _check_blocks(jinja, page)
    return jinja


def _check_blocks(jinja: Environment, page: str) -> None:
    """Jinja passes over a misspelt block in silence."""
    assert jinja.loader is not None
    body = jinja.parse(jinja.loader.get_source(jinja, page)[0], page).body
    parents = [node.template.as_const() for node in body if isinstance(node, nodes.Extends)]
    if page in parents:
        raise UserError(f'templates/{page} extends itself: write {{% extends "labreport/{page}" %}}')
    if f"labreport/{page}" in parents:
        known = jinja.get_template(f"labreport/{page}").blocks
        for block in body:
            if isinstance(block, nodes.Block) and block.name not in known:
                raise UserError(
                    f"templates/{page}: there is no block {block.name!r}, only {', '.join(known)}"
                )


def _asset(folder: Path | None, name: str) -> Markup:
    """A file of the course's templates folder, such as a logo, as an address that holds its bytes."""
    if (
        folder is None
        or not (path := (folder / name).resolve()).is_relative_to(folder.resolve())
        or not path.is_file()
    ):
        raise UserError(f"there is no asset {name!r} in templates/")
    return data_uri(mimetypes.guess_type(path)[0] or "application/octet-stream", path.read_bytes())


@cache
def font_faces() -> Markup:
    """CSS that carries the typeface, for a page that must stand alone."""
    return Markup("").join(
        Markup(
            FONT_FACE.format(
                weight=weight, url=data_uri("font/woff2", path.with_suffix(".woff2").read_bytes())
            )
        )
        for weight, path in FONTS.items()
    )


def data_uri(media_type: str, content: bytes) -> Markup:
    return Markup(f"data:{media_type};base64,{base64.b64encode(content).decode()}")
