import base64
import io
import re
from xml.etree import ElementTree

import labreport
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from labreport.figures import draw
from labreport.figures.scale import scale_for
from PIL import Image


def nodes(svg, tag):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def test_points_stand_where_the_ticks_say():
    x, y = np.array([0, 10, 20, 30, 40]), np.array([100, 210, 290, 405, 500])
    svg = draw(labreport.analyze(pd.DataFrame({"a": x, "b": y})))["fit"]
    dots, _ = (node for node in nodes(svg, "path") if node.get("stroke-linecap") == "round")
    places = np.array(re.findall(r"M([\d.]+) ([\d.]+)", dots.get("d")), float)
    labels = {node.text: node for node in reversed(nodes(svg, "text"))}
    # A label of two digits is 8 pt wide and centred on its tick; a y label's baseline is 2.6 pt below its.
    left, right = (float(labels[text].get("x")) + 4 for text in ("10", "40"))
    low, high = (float(labels[text].get("y")) - 2.6 for text in ("100", "500"))
    assert places[:, 0] == pytest.approx(left + (x - 10) / 30 * (right - left), abs=0.3)
    assert places[:, 1] == pytest.approx(low + (y - 100) / 400 * (high - low), abs=0.3)


def test_a_lone_outlier_shows_in_a_rasterised_layer():
    x = np.arange(20_000.0)
    y = np.random.default_rng(1).normal(0, 1, len(x)) + 100 * (x == 5000)
    layer, _ = nodes(draw(labreport.analyze(pd.DataFrame({"a": x, "b": y})))["fit"], "image")
    ink = np.asarray(Image.open(io.BytesIO(base64.b64decode(layer.get("href").partition(",")[2]))))[:, :, 3]
    columns = np.flatnonzero(ink[: len(ink) // 2].max(axis=0) > 200)
    assert columns.mean() / ink.shape[1] == pytest.approx(0.25, abs=0.02)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e100, 1e100), min_size=1, max_size=4))
def test_any_axis_holds_its_values_and_has_distinct_short_labels(values):
    scale = scale_for(np.array(values), "t", "s", 4)
    assert scale.low < min(values) and max(values) < scale.high
    assert len(set(scale.labels)) == len(scale.labels) >= 2
    assert max(map(len, scale.labels)) <= 10


def test_timestamps_move_their_offset_to_the_heading():
    scale = scale_for(1.7e9 + np.array([3.0, 42.0]), "Time", "s", 5)
    assert scale.heading == "Time − 1700000000 (s)"
    assert dict(zip(scale.labels, scale.ticks, strict=True))["20"] == 1.7e9 + 20
