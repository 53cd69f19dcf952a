"""The figures, the tables, both formats and result.json say the same, and say it to a student.

All data here are synthetic.
"""

import base64
import html
import io
import json
import re
import shutil
from xml.etree import ElementTree

import labreport
import numpy as np
import pytest
from courses import roll, write
from labreport.figures import draw
from labreport.look import Look
from labreport.report.folder import report_files
from labreport.report.page import screen_html
from labreport.rounding import interval, measurement
from pypdf import PdfReader
from scipy import stats

T = np.arange(0.0, 61, 12)
LONG = "Steel ball released from a height of {} cm on the carpeted floor of the hallway, by the window"
SETTINGS = re.compile(
    r"config\.yaml|\bsettings?\b|\b(model|range|times|exclude|clock): |[xy]_(unit|error|values)"
)


def noise(count, size, seed=1):
    return np.random.default_rng(seed).normal(0, size, count)


def table(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def subjects(*rates):
    """Each is a subject, a condition and a rate."""
    rows = [
        (subject, condition, t, round(300 + rate * t + e, 1))
        for seed, (subject, condition, rate) in enumerate(rates)
        for t, e in zip(T, noise(6, 2, seed), strict=True)
    ]
    return table("Subject,Condition,Time (min),Cortisol (nmol/l)", rows)


def named_rolls(*names):
    rows = [
        (f'"{name}"', x, round(0.3 + x / (1.2 + s / 10) + e, 2))
        for s, name in enumerate(names)
        for x, e in enumerate(noise(6, 0.04, s), 1)
    ]
    return table("Trial,Position (m),Time (s)", rows)


def currents():
    t = np.arange(12) * 0.002
    names = ("Control in artificial cerebrospinal fluid only", "Treatment with cyclothiazide in the bath")
    rows = [
        (f"cell {c}{s}", name, x, 1e-10 * np.exp(-x / (0.005 + 0.003 * c)) + e)
        for c, name in enumerate(names)
        for s in range(2)
        for x, e in zip(t, noise(12, 1e-12, 2 * c + s), strict=True)
    ]
    return table("Subject,Condition,Time (s),Current (A)", rows)


DOSES = subjects(
    *(
        (f"{dose[0]}{s}", dose, rate + s / 10)
        for dose, rate in (("low", 1), ("placebo", -0.1), ("high", 3))
        for s in range(3)
    )
)
DROPOUTS = subjects(
    *((s, "control", rate) for s, rate in zip("ABCDE", (1, 1.2, 0.8, 5, 6), strict=True)),
    *((s, "drug", rate) for s, rate in zip("ABC", (2, 2.1, 1.9), strict=True)),
)
UNCLEAR = "a\tb\n1,001\t1\n2,003\t2\n2,998\t3\n"  # decimal commas, or thousands?
CASES = {
    "roll": (roll(1), {}),
    "long names": (named_rolls(*map(LONG.format, (10, 20, 30))), {}),
    "right to left": (named_rolls("محمد", "שרה", "Ana"), {}),
    "doses": (DOSES, {}),
    "currents": (currents(), {"model": "exponential", "x": "C", "y": "D", "predict": {"x": [0.006]}}),
}


@pytest.fixture
def analyze(tmp_path):
    return lambda text, name="a.csv", **keys: labreport.analyze(write(tmp_path, {name: text}) / name, **keys)


def plain(markup):
    body = re.sub(r"<(style|svg).*?</\1>|</?(span|b)\b[^>]*>", "", markup, flags=re.S)
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", body)).split())


def on_screen(result):
    return plain(screen_html(result, Look()))


def pages(files):
    return [page.extract_text() for page in PdfReader(io.BytesIO(files["pdf"])).pages]


def squeezed(text):
    return "".join(text.split())


def drawn(result, tag):
    return list(ElementTree.fromstring(draw(result)["fit"]).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def words(result):
    return [node.text for node in drawn(result, "text")]


def value_of(text):
    digits, _, power = text.replace("−", "-").partition("×10")
    return float(digits.strip("()")) * 10.0 ** int(
        power.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")) or 0
    )


@pytest.mark.parametrize("case", CASES)
def test_the_numbers_of_result_json_are_whole_in_both_formats(analyze, case):
    files = report_files(analyze(CASES[case][0], **CASES[case][1]), Look())
    result, paper, screen = json.loads(files["result"]), "\n".join(pages(files)), files["html"].decode()
    rows = [result["headline"], *(each["headline"] for each in result["conditions"]), *result["predictions"]]
    rows += [row | {"value": row["difference"]} for row in result["comparisons"]]
    for text in (squeezed(paper), squeezed(plain(screen))):
        assert "…" not in text
        for row in rows:
            assert squeezed(measurement(row["value"], row["uncertainty"])) in text
            assert squeezed(interval(row["ci_low"], row["ci_high"], row["uncertainty"])) in text
        for series in result["series"][: len(result["series"]) * (len(result["series"]) > 1)]:
            assert not series["name"].isascii() or squeezed(series["name"]) in text
            assert f"{series['goodness']['r_squared']:.4f}" in text
    # Every number in a table of the page is in the PDF, and the headline is read back without our rounding.
    tables = re.findall(r"<table.*?</table>", screen, re.S)
    shown = [table for table in tables if table.count("<tr") <= 31]
    cells = {plain(cell) for table in shown for cell in re.findall(r'<td class="r.*?</td>', table, re.S)}
    assert len(cells) > 20 and all(squeezed(cell) in squeezed(paper) for cell in cells)
    value, error = re.search(r"= (\S+) ± (\S+)", paper).groups()
    assert value_of(error) == pytest.approx(result["headline"]["uncertainty"], rel=0.05)
    assert value_of(value) == pytest.approx(result["headline"]["value"], abs=value_of(error) / 15)


def test_numbers_stand_in_their_own_columns_beside_a_name_that_runs_backwards(analyze):
    text = named_rolls("محمد", "שרה")
    paper = squeezed("".join(pages(report_files(analyze(text), Look()))))
    for _, position, time in (line.split(",") for line in text.splitlines()[1:]):
        assert f"{float(time):.2f}{position}" in paper


def test_page_one_has_the_result_the_comment_the_data_and_the_residuals(analyze):
    link = "https://example.org/" + "a" * 300
    files = report_files(analyze(roll(1), comment=f"See {link}"), Look())
    first = pages(files)[0]
    order = [first.index(text) for text in ("v = ", "From your grader", "A11")]
    assert order == sorted(order) and "Residual in t" in first and link in squeezed(first)
    assert max(map(len, first.splitlines())) < 150


def test_the_control_is_subtracted_wherever_it_stands_and_each_condition_has_its_result(analyze):
    result = analyze(DOSES)
    assert [each.name for each in result.conditions] == ["placebo", "low", "high"]
    assert [each.headline.value for each in result.conditions] == pytest.approx([0, 1.1, 3.1], abs=0.06)
    assert result.comparisons[0].first == "placebo" and "No trend" not in on_screen(result)
    two = analyze(subjects(("A", "drug", 3), ("B", "drug", 3.1), ("C", "control", 1), ("D", "control", 1.1)))
    assert two.headline.value == pytest.approx(2, abs=0.1)


def test_the_bars_are_the_means_that_the_table_subtracts(analyze):
    result = analyze(DROPOUTS)
    row = result.comparisons[0]
    assert (row.first_mean, row.second_mean) == pytest.approx((1, 2), abs=0.06)
    bars = next(node for node in drawn(result, "path") if node.get("stroke-width") == "1")
    control, drug = (float(y) for y in re.findall(r"M[\d.]+ ([\d.]+)", bars.get("d")))
    assert drug < control  # higher on the page
    joins = next(node for node in drawn(result, "path") if node.get("stroke-width") == "0.5")
    assert joins.get("d").count("M") == 3


def test_angles_on_both_sides_of_zero_are_drawn_together(analyze):
    x = np.arange(0, 360, 20)
    rows = [
        (f"n{s}", condition, at, 5 + 30 * np.exp(-(((at - peak - shift + 180) % 360 - 180) ** 2) / 2400) + e)
        for s, peak in enumerate((350, 355, 4))
        for condition, shift in (("control", 0), ("drug", 14))
        for at, e in zip(x, noise(18, 0.5, s + shift), strict=True)
    ]
    result = analyze(
        table("Subject,Condition,a (deg),b (Hz)", rows), model="gaussian", period=360, x="a", y="b"
    )
    labels = words(result)
    end = labels.index("(a) preferred (°)")
    assert labels[end - 4 : end] == ["350", "0", "10", "20"]


def test_any_series_can_be_told_apart(analyze):
    names = [f"Roll {letter}" for letter in "ABCDEFG"]
    assert set(names) <= set(words(analyze(named_rolls(*names))))
    assert {"l0", "p1", "h2"} <= set(words(analyze(DOSES)))
    legend = " ".join(words(analyze(CASES["long names"][0])))
    assert all(LONG.format(height) in legend for height in (10, 20, 30))


def test_the_ring_names_the_cell_that_the_finding_names(analyze):
    result = analyze(roll(1).replace(",4\n", ",40\n"))
    assert result.findings[0].title == "Check cell B5" and "B5, off scale" in words(result)
    rows = [
        (25 if x == 2.5 else x, *np.round(0.3 + x / 1.5 + noise(3, 0.02, int(2 * x)), 2))
        for x in np.arange(1, 11) / 2
    ]
    shared = analyze(table("Position (m),Trial 1 (s),Trial 2 (s),Trial 3 (s)", rows))
    assert shared.findings[0].message.count("A6") == words(shared).count("A6, off scale") == 1


def test_the_line_through_all_points_is_that_of_linregress(analyze):
    result = analyze(subjects(("A", "", 1), ("B", "", 2)).replace(",Condition", "").replace(",,", ","))
    expected = stats.linregress(*result.points.iloc[:, 1:3].to_numpy().T)
    book = json.loads(result.to_json())["textbook"]
    assert (book["slope"], book["r"], book["p_value"]) == pytest.approx(
        (expected.slope, expected.rvalue, expected.pvalue)
    )
    assert f"R² = {expected.rvalue**2:.5g}" in on_screen(result) and analyze(roll(1)).textbook is None


def test_the_sums_by_hand_give_the_headline_from_the_printed_residuals(analyze):
    text = on_screen(analyze(roll(1)))
    t, x = np.loadtxt(io.StringIO(roll(1)), delimiter=",", skiprows=1).T
    line = stats.linregress(x, t)
    residuals = [value_of(each) for each in re.findall(r"A\d+ \S+ \S+ \S+ (\S+)", text)]
    chi_squared, mse = map(float, re.search(r"\) = (\S+) s², MSE = χ²/N = (\S+) s²", text).groups())
    assert len(residuals) == 10 and chi_squared == pytest.approx(np.sum(np.square(residuals)), rel=0.02)
    assert mse == pytest.approx(chi_squared / 10, rel=1e-3)
    assert f"/b² = {measurement(1 / line.slope, line.stderr / line.slope**2)} m/s" in text


def test_a_slowing_ball_has_a_curve_and_a_flagged_curvature(analyze):
    rows = [
        (x, round((1.6 - (2.56 - 0.18 * x) ** 0.5) / 0.09 + e, 2)) for x, e in enumerate(noise(10, 0.03), 1)
    ]
    result = analyze(table("Position (m),Time (s)", rows))
    assert [check.outcome for check in result.checks if check.name == "Curvature"] == ["flagged"]
    assert "the fitted curve" in on_screen(result)


def test_the_verdict_on_models_never_contradicts_the_check(analyze):
    x = np.arange(1.0, 21)
    result = analyze(table("a,b", zip(x, x + np.sin(x / 3.3) + noise(20, 0.05), strict=True)))
    assert ("Curvature", "flagged") in [(check.name, check.outcome) for check in result.checks]
    assert result.verdict.startswith("The points bend away")


@pytest.mark.parametrize(
    ("count", "error", "caption"),
    [(10, 0.5, "Bars are the stated errors"), (10, 0.001, "too small to draw"), (300, 9, "too many to draw")],
)
def test_the_caption_promises_only_bars_that_show(analyze, count, error, caption):
    result = analyze(table("a,b", enumerate(np.arange(count) + noise(count, error))), y_error=error)
    bars = [
        n for n in drawn(result, "path") if (n.get("stroke"), n.get("stroke-width")) == ("#666666", "0.6")
    ]
    assert caption in on_screen(result) and bool(bars) == caption.startswith("Bars")


@pytest.mark.parametrize(
    ("model", "law"), [("exponential", lambda x: 5 + 900 * np.exp(-x / 3)), ("power", lambda x: 2 * x**2.5)]
)
def test_the_logarithmic_view_is_straight(analyze, model, law):
    x = np.arange(1.0, 13)
    result = analyze(table("a,b", zip(x, law(x) * (1 + noise(12, 0.001)), strict=True)), model=model)
    dots = [node for node in drawn(result, "path") if node.get("stroke-linecap") == "round"][-1]
    across, up = np.array(re.findall(r"M([\d.]+) ([\d.]+)", dots.get("d")), float).T
    assert len(up) == 12 and abs(stats.pearsonr(across, up)[0]) > 0.999


def test_symbols_keep_their_case_and_questions_their_mark(analyze):
    rows = [
        (x, round(2.006 * x**0.5 + e, 3)) for x, e in zip(np.arange(1, 7) / 5, noise(6, 0.005), strict=True)
    ]
    pendulum = analyze(table("Length (m),Period (s)", rows), model="2*pi*sqrt(x/g)", start={"g": 9.8})
    assert " g ± one standard error" in on_screen(pendulum)
    question = on_screen(analyze(UNCLEAR))
    assert "?" in question and "?." not in question


@pytest.mark.parametrize(
    ("text", "keys", "to_student", "to_grader"),
    [
        (roll(1).replace(",4\n", ",40\n"), {}, "Correct the cell", "exclude: [{row: 5"),
        (
            table("Position (m),Time (s)", enumerate(np.round(0.7 + noise(8, 0.03), 2), 1)),
            {},
            "“Lap time”",
            "times: lap",
        ),
        (table("a,b", ((x, x * x + x % 2 / 9) for x in range(12))), {}, "bend away", "model: quadratic"),
        (roll(1), {"x": "Seconds"}, "expects a column “Seconds”", "The setting x"),
        (roll(1), {"expected": "3 kg", "exclude": [{"row": 99}], "unit": "kg"}, "v = ", "expected: 3 kg"),
        (roll(1), {"y_error": "-1"}, "not in your file", "must be above zero"),
    ],
)
def test_settings_are_for_the_grader_alone(analyze, text, keys, to_student, to_grader):
    result = analyze(text, **keys)
    page = on_screen(result)
    assert to_student in page and not SETTINGS.search(page) and "kg" not in page
    assert to_grader in " ".join(finding.advice for finding in result.findings)


@pytest.mark.parametrize(("name", "added"), [("Lap time", True), ("Running time", False)])
def test_the_names_that_a_student_is_told_settle_the_question_of_laps(analyze, name, added):
    result = analyze(table(f"Position (m),{name} (s)", enumerate((0.75, 0.8, 0.8, 0.85, 0.85, 0.9), 1)))
    assert not any(finding.code == "lap-times" and finding.matters for finding in result.findings)
    assert result.data.series[0].x[-1] == pytest.approx(4.95 if added else 0.9)


def test_an_unreadable_file_is_shown_its_own_experiment(analyze):
    assert "Period (s)" in on_screen(analyze("see my notebook", name="data/pendulum/ann.csv"))
    assert "Position (m)" in on_screen(analyze(roll(1), y_error="-1"))


def test_the_page_has_every_point_and_a_download(analyze):
    files = report_files(analyze(DOSES), Look())
    page = files["html"].decode()
    assert len(re.findall(r">D\d+</td>", page)) == 54
    assert base64.b64decode(re.search(r'base64,([^"]+)" download', page)[1]) == files["table"]


def test_on_a_phone_nothing_but_the_data_scrolls_sideways(analyze):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is absent")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 360, "height": 700}
        )
        for text, keys in CASES.values():
            page.set_content(screen_html(analyze(text, **keys), Look()))
            boxes = "[document.documentElement, ...document.querySelectorAll('.scroll')]"
            wide = page.evaluate(f"{boxes}.filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText)")
            assert [text for text in wide if not text.startswith("Cell")] == []


@pytest.mark.parametrize(
    ("answer", "follows"),
    [
        ("peak = 18 nmol/l", True),
        ("increase = 13 nmol/l", True),
        ("rate = 0.65 nmol/l/min", True),  # 13 in 20 min
        ("AUC = 550 nmol/l*min", True),  # trapezoids: 10 × (11 + 18 + 13 + 7.5 + (5 + 6)/2)
        ("AUCi = 300", True),
        ("recovery rate = -0.40 nmol/l/min", True),
        ("rate = -0.40 nmol/l/min", False),
        ("increase = 18 nmol/l", False),
    ],
)
def test_an_answer_may_be_any_measure_of_a_response(analyze, answer, follows):
    text = table("Time (min),Cortisol (nmol/l)", zip(range(0, 60, 10), (5, 11, 18, 13, 7.5, 6), strict=True))
    claim = analyze(f"{text}\n{answer}\n").claim
    assert claim.checked and claim.follows == follows
