"""The project files of Vernier's programs and of Tracker, as sheets like those that they export."""

import io
import math
import re
import tarfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from labreport.decoding import decoded
from labreport.ingest.cell import Cell
from labreport.ingest.formats.workbook import damaged
from labreport.ingest.refusal import Unreadable, check_cells, check_series, check_size

Sheet = tuple[str, list[list[Cell]]]
PROJECT = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(Document\b|object [^>]*\.TrackerPanel)")
TAR = re.compile(rb"vstudm/|.{257}ustar", re.DOTALL)
SKIPPED = re.compile(r"Z\d+ (\d{1,9}):")  # Vernier's line for so many empty cells
CALIBRATION = ("xorigin", "yorigin", "angle", "xscale", "yscale")


def documents_in_tar(data: bytes) -> list[bytes]:
    """Graphical Analysis packs its document without compression, so it is no larger than the file."""
    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            members = (each for each in archive if each.name.endswith(".udm") and not each.issparse())
            return [
                stream.read() for each in members if each.isfile() and (stream := archive.extractfile(each))
            ]
    except tarfile.TarError:
        raise damaged("file") from None


def project_sheets(documents: Iterable[bytes]) -> Iterator[Sheet]:
    """A sheet for each data set or tracked point."""
    for document in documents:
        check_cells(document.count(b"<"))
        try:
            root = ElementTree.fromstring(decoded(document) or "", forbid_dtd=True)
            yield from _vernier(root) if root.tag == "Document" else _tracker(root)
        except (ParseError, ValueError, LookupError, ArithmeticError):
            raise damaged("file") from None


def _vernier(root: Element) -> Iterator[Sheet]:
    for data_set in root.iter("DataSet"):
        columns: list[list[str]] = []
        height = 0
        for column in data_set.iter("DataColumn"):
            name, unit = (column.findtext(tag, "").strip() for tag in ("DataObjectName", "ColumnUnits"))
            columns.append(
                [f"{name} ({unit})" if unit else name, *_cells(column.findtext("ColumnCells", ""))]
            )
            check_size(height := max(height, len(columns[-1])), len(columns))
        if height > 1:
            rows: list[list[Cell]] = [list(row) for row in zip_longest(*columns, fillvalue="")]
            yield data_set.findtext("DataSetName", "").strip(), rows


def _cells(text: str) -> list[str]:
    check_size(text.count("\n") - 1 + sum(map(int, SKIPPED.findall(text))))
    spread = SKIPPED.sub(lambda gap: "\n" * (int(gap[1]) - 1), text.removeprefix("\n"))
    return spread.rstrip().splitlines()


def _value(owner: Element, *path: str, default: str = "") -> str:
    return owner.findtext("/object/".join(f"property[@name='{name}']" for name in path), default)


def _frames(owner: Element | None, names: tuple[str, ...]) -> dict[int, list[float]]:
    """The numbers that an object has for each frame in which it was marked."""
    return {
        int(entry.attrib["name"].strip("[]")): [float(_value(entry[0], name)) for name in names]
        for entry in ([] if owner is None else owner.findall("property[@name='framedata']/property[object]"))
    }


def _tracker(root: Element) -> Iterator[Sheet]:
    masses = [each for each in root.iter("object") if each.get("class", "").endswith(".PointMass")]
    check_series(len(masses))
    marked = [(_value(mass, "name"), found) for mass in masses if (found := _frames(mass, ("x", "y")))]
    if not marked:
        return
    axes = _frames(root.find("property[@name='coords']/object"), CALIBRATION)
    keys, clip = sorted(axes), _clip(root)
    start = float(_value(root, "videoclip", "starttime", default="0"))  # in ms, as is the tick
    tick = float(_value(root, "clipcontrol", "delta_t"))
    if all(each[-1] == 1 for each in axes.values()):
        message = (
            "The video has no scale, so its positions are only pixels. In Tracker, add a calibration stick "
            "along something of known length, and save the file again."
        )
        raise Unreadable("not-calibrated", "The video has no scale", message)
    unit = _value(root, "length_unit").strip()
    for name, points in marked:
        rows: list[list[Cell]] = [["t (s)", *(f"{axis} ({unit})" if unit else axis for axis in "xy")]]
        for frame in sorted(frame for frame in points if frame in clip):
            calibration = axes[keys[max(bisect_right(keys, frame) - 1, 0)]]
            seconds = (start + (frame - clip.start) * tick) / 1000
            rows.append([seconds, *_in_the_world(*points[frame], *calibration)])
        yield name, rows


def _clip(root: Element) -> range:
    """The frames that were chosen for analysis. Tracker keeps marks outside them, but does not show them."""
    first, step, count = (
        int(_value(root, "videoclip", name, default=default))
        for name, default in (("startframe", "0"), ("stepsize", "1"), ("stepcount", str(2**31)))
    )
    return range(first, first + step * count, step)


def _in_the_world(*numbers: float) -> tuple[float, float]:
    """A pixel on the user's axes. An image's y points down, and the angle is in degrees, anticlockwise."""
    x, y, x_origin, y_origin, angle, x_scale, y_scale = numbers
    right, up = (x - x_origin) / x_scale, (y_origin - y) / y_scale
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return cos * right + sin * up, cos * up - sin * right
