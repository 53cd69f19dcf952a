import re
from pathlib import Path

from labreport.settings import ReadSettings

PAGE = (Path(__file__).parents[2] / "docs/files.md").read_text(encoding="utf-8")


def test_the_examples_read_as_the_page_says(read_file):
    datasets = [read_file(text) for text in re.findall(r"```csv\n(.*?)```", PAGE, re.DOTALL)]
    assert [(d.experiment, d.y.unit, len(d.series), tuple(f.code for f in d.findings)) for d in datasets] == [
        ("station-timing", "m", 1, ()),
        ("station-timing", "m", 2, ()),
        ("cortisol", "nmol/l", 2, ()),
        ("station-timing", "m", 2, ()),
        ("cortisol", "nmol/l", 2, ("sample-index",)),
        ("station-timing", "m", 2, ()),
        ("station-timing", "cm", 1, ()),
        ("motion-track", "m", 2, ()),
    ]


def test_every_setting_is_on_the_page():
    assert [name for name in ReadSettings.names() if f"`{name}`" not in PAGE] == []
