import io
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import labreport
import numpy as np
import pandas as pd
import pytest
from courses import roll, write
from labreport.errors import UserError
from labreport.look import Look
from labreport.report.folder import report_files
from labreport.templating import fill
from PIL import Image
from pypdf import PdfReader

PLAIN = Look()


def report(tmp_path, text, look=PLAIN, name="a.csv", **settings):
    return report_files(labreport.analyze(write(tmp_path, {name: text}) / name, **settings), look)


def printed(files):
    return " ".join(
        " ".join(page.extract_text() for page in PdfReader(io.BytesIO(files["pdf"])).pages).split()
    )


def overriding(tmp_path, notes, **assets):
    template = '{% extends "labreport/report.html" %}{% block notes %}' + notes + "{% endblock %}"
    return Look(templates=write(tmp_path / "templates", {"report.html": template, **assets}))


@pytest.mark.parametrize(("paper", "width"), [("a4", 595), ("letter", 612)])
def test_ten_points_fill_two_pages_with_vector_figures_and_the_data_attached(tmp_path, paper, width):
    files = report(tmp_path, roll(1), Look(paper=paper))
    pdf = PdfReader(io.BytesIO(files["pdf"]))
    assert [round(page.mediabox.width) for page in pdf.pages] == [width] * 2
    assert not any(page.images for page in pdf.pages)
    assert pdf.attachments["data.csv"] == [files["table"]]
    assert "Normal quantile" in printed(files)


def test_both_formats_state_the_result_and_the_sums(tmp_path):
    rows = "".join(
        f"{t},{3 + 2 * t + e}\n" for t, e in zip([1, 2, 3, 4], [0.1, -0.1, -0.1, 0.1], strict=True)
    )
    files = report(tmp_path, "Time (s),Position (m)\n" + rows, experiment="motion-track")
    # By hand: the residuals are the four errors, so the slope's error is sqrt(0.04/2/5) = 0.063.
    for text in (printed(files), " ".join(files["html"].decode().split())):
        assert "v = 2.000 ± 0.063 m/s" in text
        assert "N = 4, Σt = 10, Σx = 32, Σt² = 30, Σtx = 90" in text
        assert json.loads(files["result"])["sha256"] in text


def test_the_html_stands_alone_and_describes_its_figures(tmp_path):
    html = report(tmp_path, roll(1))["html"].decode()
    addresses = re.findall(r'(?:src=|href=|url\()"?([^")]*)', html)
    assert addresses and all(address.startswith("data:") for address in addresses)
    assert len(re.findall(r'role="img" aria-label="[^"]{30,}"', html)) == 2


def test_users_text_stays_text(tmp_path):
    x, y = "<script>alert</script> $x_$", "=cmd {{ 7*7 }}"
    files = report(tmp_path, f"{x},{y}\n1,2\n2,4.1\n3,5.9\n4,8.2\n", name="<b>&.csv", x=x, y=y)
    html = files["html"].decode()
    assert "<script" not in html and "<b>&" not in html and "{{ 7*7 }}" in html
    assert x in [node.text for node in ElementTree.fromstring(files["fit"]).iter()]
    assert x in printed(files)
    assert b",'=cmd" in files["table"]


def test_a_long_table_is_cut_but_keeps_the_suspect_point_and_says_so():
    x = np.arange(5000.0)
    y = np.random.default_rng(1).normal(x, 1) + 500 * (x == 4321)
    files = report_files(labreport.analyze(pd.DataFrame({"a": x, "b": y})), Look())
    assert "30 of the 5,000 points are shown" in printed(files)
    assert re.search(r"<td[^>]*>B4323</td>", files["html"].decode())
    assert len(files["pdf"]) < 300_000


def test_data_that_would_make_the_pdf_large_are_not_attached_and_it_says_so():
    x, noise = np.random.default_rng(1).normal(size=(2, 50_000))
    files = report_files(labreport.analyze(pd.DataFrame({"a": x, "b": x + noise})), Look())
    assert len(files["pdf"]) < 1_000_000 and "too large to attach" in printed(files)


def test_a_missing_glyph_is_shown_as_its_code_and_named(tmp_path, capsys):
    files = report(tmp_path, roll(1), Look(course="Lab \U0010fffd"))
    assert "Lab [U+10FFFD]" in printed(files)
    assert "U+10FFFD" in capsys.readouterr().err


def picture(pdf):
    done = subprocess.run(["pdftoppm", "-r", "150", "-gray", "-l", "1"], input=pdf, capture_output=True)
    return np.asarray(Image.open(io.BytesIO(done.stdout)), int)


def test_labels_gathered_for_print_stand_where_they_stood(tmp_path, monkeypatch):
    text = "Ω<b>&'s size,Длина\n1,2\n2,4.1\n3,5.9\n4,8.2\n5,9.9\n6,12.3\n"
    gathered = picture(report(tmp_path, text)["pdf"])
    monkeypatch.setattr("labreport.report.page.gathered", str)
    whole = picture(report(tmp_path, text)["pdf"])
    # A letter may move by a quarter of a pixel. One that is lost, or a whole pixel off, turns white to black.
    assert whole.min() < 50 and np.abs(gathered - whole).max() < 120


def test_without_the_subsetter_only_our_own_small_fonts_go_in_whole(tmp_path, monkeypatch):
    cut = report(tmp_path, roll(1))
    foreign = report(tmp_path, roll(1), Look(course="Физика"))
    monkeypatch.setattr("labreport.report.pdf.can_subset", lambda: False)
    whole = report(tmp_path, roll(1))
    assert (picture(whole["pdf"]) == picture(cut["pdf"])).all()
    assert "Velocity from station timings" in printed(whole) and 50_000 < len(whole["pdf"]) < 80_000
    assert report(tmp_path, roll(1), Look(course="Физика")) == foreign


def test_a_template_can_embed_its_own_assets_and_load_nothing_else(tmp_path, capsys):
    logo = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="20"><text y="15">{}</text></svg>'
    write(tmp_path, {"outside.svg": logo.format("OUTSIDE")})
    notes = f"""<img src="{{{{ asset('logo.svg') }}}}"><img src="{(tmp_path / "outside.svg").as_uri()}">"""
    text = printed(
        report(tmp_path, roll(1), overriding(tmp_path, notes, **{"logo.svg": logo.format("LOGO")}))
    )
    assert "LOGO" in text and "OUTSIDE" not in text
    assert "outside.svg" in capsys.readouterr().err


@pytest.mark.parametrize(
    "notes",
    [
        "{{ asset('../a.csv') }}",
        "{{ number.__globals__.math }}",
        "{% include '../a.csv' %}",
        "{{ 1/0 }}",
        "{% endblock %}{% block note %}",
    ],
)
def test_a_template_is_sandboxed_and_its_errors_are_the_users(tmp_path, notes):
    with pytest.raises(UserError, match="templates/"):
        report(tmp_path, roll(1), overriding(tmp_path, notes))


def test_a_template_cannot_write_a_file_through_a_number(tmp_path):
    write(tmp_path, {"page.html": "{{ value.dump(path) }}"})
    with pytest.raises(UserError, match="unsafe"):
        fill("page.html", tmp_path, value=np.float64(1), path=str(tmp_path / "written"))
    assert not (tmp_path / "written").exists()


def test_nothing_of_one_dataset_reaches_the_next(tmp_path):
    first = report(tmp_path, roll(1))
    report(
        tmp_path, "Zeit (min),Cortisol (ng/ml)\n0,5\n6,70\n12,9\n18,11\n24,12\n30,15\n", name="Ωμέγα 数据.csv"
    )
    assert report(tmp_path, roll(1)) == first


@pytest.mark.parametrize(
    "rows",
    ["1,1 2,2", "1,5 1,6 1,7", "1,3 2,5 3,7 4,9", "1,4 2,4 3,4 4,4", "1,9 2,7.1 3,4.8 4,3", "0,0 0,0 0,0",
     "1700000000,1e-9 1700000001,2.1e-9 1700000002,2.9e-9 1700000003,4e-9",
     "1e-30,1e40 2e-30,3e40 3e-30,2e40"],
)  # fmt: skip
def test_degenerate_data_get_a_report_without_nan(tmp_path, rows):
    for header in ("Time (s),Position (m)", "a,b"):
        files = report(tmp_path, "\n".join([header, *rows.split()]))
        assert not re.search(r"\b(nan|inf|None)\b|± 0(\.0*)?\s", printed(files))
        assert not re.search(rb"nan|inf", files["fit"] + files["diagnostics"])


@pytest.mark.skipif(not shutil.which("verapdf"), reason="needs veraPDF")
def test_verapdf_accepts_each_kind_of_report(tmp_path):
    kinds = {"clean": roll(1), "flagged": roll(1) + "76.1,11\n", "unreadable": "no table", "数据": roll(2)}
    for name, text in kinds.items():
        (tmp_path / f"{len(name)}.pdf").write_bytes(report(tmp_path, text, name=f"{name}.csv")["pdf"])
    done = subprocess.run(
        ["verapdf", "--format", "text", *tmp_path.glob("*.pdf")], capture_output=True, text=True
    )
    assert done.stdout.count("PASS") == len(kinds), done.stdout
