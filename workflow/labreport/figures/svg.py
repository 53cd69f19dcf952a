"""A figure as SVG, in as few nodes as it can be.

WeasyPrint pays for every node, `style` attribute and curve segment. So all the markers of a kind are
one path, a round marker is a stroke of no length, and a dense layer is one image.
"""

import base64
import io
from html import escape
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import ArrayLike

from labreport import typeface
from labreport.resources import FONT_FAMILY

WIDTH = 340  # points: 120 mm, which also reads on a phone
INK, GREY, RULE = "#1a1a1a", "#666666", "#b0b0b0"
ACCENT, FLAG = "#1f5a96", "#b3470f"
TICK_SIZE, LABEL_SIZE, LEADING = 8, 8.5, 10
HOLLOW_STROKE = 0.9
MOST_VECTOR_MARKERS = 400
PIXELS_PER_POINT = 3
COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}


class Sheet:
    """One figure. Coordinates are points from its bottom left, and rows of NaN break a line."""

    def __init__(self, height: float) -> None:
        self.height = height
        self._flip = Affine2D().scale(1, -1).translate(0, height)
        self._nodes: list[str] = []
        self.plot: Any = None  # the panel that shows the data, on which the desk lays its targets

    def svg(self) -> bytes:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}pt" height="{self.height}pt" '
            f'viewBox="0 0 {WIDTH} {self.height}" font-family="{FONT_FAMILY}, sans-serif">\n'
            + "\n".join(self._nodes)
            + "\n</svg>\n"
        ).encode()

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        align: float = 0,  # 0 starts at (x, y), 0.5 is centred on it, 1 ends there
        size: float = LABEL_SIZE,
        colour: str = INK,
        room: float = WIDTH,
        upright: bool = False,
    ) -> None:
        """Draws the text as it stands, with no markup."""
        if not (text := typeface.shortened(text, room / size + 1e-9)):
            return
        length = size * typeface.width(text)
        if upright:
            place = f'transform="translate({x:.1f} {self.height - (y - align * length):.1f}) rotate(-90)"'
        else:
            place = f'x="{min(max(x - align * length, 0), WIDTH - length):.1f}" y="{self.height - y:.1f}"'
        self._nodes.append(f'<text {place} font-size="{size:g}" fill="{colour}">{escape(text, False)}</text>')

    def line(
        self, points: ArrayLike, colour: str, width: float, dashed: bool = False, clip: Bbox | None = None
    ) -> None:
        dashes = f' stroke-dasharray="{4 * width:.1f} {3 * width:.1f}"' if dashed else ""
        self._path(self._traced(Path(np.reshape(points, (-1, 2))), clip), _stroke(colour, width) + dashes)

    def area(self, outline: np.ndarray, colour: str, clip: Bbox) -> None:
        outline = outline[np.isfinite(outline).all(axis=1)]
        if len(outline) > 2:
            path = Path(np.vstack([outline, outline[:1]]), closed=True).clip_to_bbox(clip)
            self._path(self._traced(path), f'fill="{colour}"')

    def markers(
        self, points: ArrayLike, colour: str, size: float, shape: str = "o", hollow: bool = False
    ) -> None:
        centres = np.reshape(points, (-1, 2))
        centres = centres[np.isfinite(centres).all(axis=1)]
        style = MarkerStyle(shape)
        marker = style.get_path().transformed(style.get_transform() + Affine2D().scale(size))
        if len(centres) > MOST_VECTOR_MARKERS:
            self._rasterise(marker, centres, colour, hollow)
        elif shape == "o" and not hollow:
            dots = "".join(f"M{x:.1f} {y:.1f}h.01" for x, y in self._flip.transform(centres).tolist())
            self._path(dots, _stroke(colour, size) + ' stroke-linecap="round"')
        else:
            corners = np.multiply(marker.vertices, (1, -1))
            outline = "".join(_outline(corners + at, marker.codes) for at in self._flip.transform(centres))
            self._path(outline, _stroke(colour, HOLLOW_STROKE) if hollow else f'fill="{colour}"')

    def _traced(self, path: Path, clip: Bbox | None = None) -> str:
        path = path.cleaned(remove_nans=True, clip=clip and clip.extents, curves=True)  # type: ignore[arg-type]
        return _outline(self._flip.transform(path.vertices), path.codes)

    def _path(self, outline: str, paint: str) -> None:
        if outline:
            self._nodes.append(f'<path d="{outline}" {paint}/>')

    def _rasterise(self, marker: Path, centres: np.ndarray, colour: str, hollow: bool) -> None:
        from matplotlib.backends.backend_agg import RendererAgg
        from PIL import Image

        corner = np.floor(centres.min(axis=0)) - 4
        width, height = (np.ceil(centres.max(axis=0)) + 4 - corner).astype(int)
        # Markers on one pixel look like one, so draw each pixel's once. A lone outlier is never lost.
        occupied = np.zeros((width * PIXELS_PER_POINT, height * PIXELS_PER_POINT), bool)
        occupied[tuple(((centres - corner) * PIXELS_PER_POINT).astype(int).T)] = True
        agg = RendererAgg(width * PIXELS_PER_POINT, height * PIXELS_PER_POINT, 72 * PIXELS_PER_POINT)
        pen = agg.new_gc()
        pen.set_linewidth(HOLLOW_STROKE if hollow else 0)
        scale, face = Affine2D().scale(PIXELS_PER_POINT), None if hollow else to_rgba(colour)
        agg.draw_markers(pen, marker, scale, Path(np.argwhere(occupied)), Affine2D(), face)
        image = Image.new("RGBA", occupied.shape, colour)
        image.putalpha(Image.fromarray(np.asarray(agg.buffer_rgba())[:, :, 3]))
        png = io.BytesIO()
        image.save(png, "png", compress_level=3)
        self._nodes.append(
            f'<image x="{corner[0]:g}" y="{self.height - corner[1] - height:g}" '
            f'width="{width}" height="{height}" '
            f'href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'
        )


def _stroke(colour: str, width: float) -> str:
    return f'fill="none" stroke="{colour}" stroke-width="{width:g}"'


def _outline(vertices: np.ndarray, codes: Any) -> str:
    parts, previous = [], None
    for (x, y), code in zip(vertices.tolist(), codes.tolist(), strict=True):
        if code == Path.CLOSEPOLY:
            parts.append("Z")
        elif code != Path.STOP:
            parts.append(f"{' ' if code == previous != Path.MOVETO else COMMANDS[code]}{x:.1f} {y:.1f}")
        previous = code
    return "".join(parts)
