"""index.html, in a real browser."""

import numpy as np
import pytest
from classroom import analysis, timings, unreadable
from courses import ROOT, write
from downloads import canvas_entry, make_zip
from labreport.course import report_folder
from labreport.grading.lms.importing import import_zip
from labreport.grading.pages.index import index_html
from labreport.result import Finding
from labreport.settings import Exclusion, Rubric
from msgspec.structs import replace

AXE = ROOT / "node_modules/axe-core/axe.min.js"
ODD = "rise/a/<img src=x onerror=alert(1)> {{7*7}} 50%20 #?'\"&王.csv"
JOSE = "ball/garcíajosé_7000_data.csv"


@pytest.fixture(scope="module")
def analyses():
    rng = np.random.default_rng(0)
    times = {f"ball/section{n % 2 + 1}/group{n}.csv": timings(rng, 1 + n / 50, 0.02) for n in range(60)}
    times["ball/section1/group2.csv"][4] *= 10
    times["ball/section2/partner.csv"] = times["ball/section1/group8.csv"]
    made = {name: analysis(t, expected="1.5 ± 0.9 m/s") for name, t in times.items()}
    made[JOSE] = analysis(timings(rng, 3, 0.02) * 1000, units=("ms", "m"), answer="7.77 m/s")
    return made | {ODD: analysis(timings(rng, 1.5, 0.02)), "ball/section2/photo.jpg": unreadable()}


@pytest.fixture(scope="module")
def course(tmp_path_factory, analyses):
    course = tmp_path_factory.mktemp("course")
    import_zip(make_zip(course / "in.zip", {canvas_entry(0, 1, "data.csv", late=True): ""}), "ball", course)
    files = {
        "roster.csv": "name,section\nJosé García,1\nAnn Lee,2\n",
        "answers.csv": "name,answer\nNo One,1\n",
    }
    for name in analyses:
        files[f"results/reports/{report_folder(name)}/report.html"] = f"<title>{len(name)}</title>"
    write(course, files)
    return write(course, {"results/index.html": index_html(analyses.items(), course, "PHY <161>", None)})


@pytest.fixture
def page(browser, course):
    page = browser.new_page()
    trouble = []
    page.on("console", lambda message: trouble.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: trouble.append(dialog.message))
    page.on("request", lambda r: None if r.url.startswith(("file:", "data:")) else trouble.append(r.url))
    page.goto((course / "results/index.html").as_uri())
    yield page
    page.close()
    assert trouble == []


def column(page, number):
    return page.locator(f"#entries tbody tr > :nth-child({number})").all_text_contents()


def test_worst_first_and_all_on_request(page, analyses):
    assert page.title() == "PHY <161>"
    assert list(dict.fromkeys(column(page, 1))) == ["Unreadable", "To check", "Missing", "Fine"]
    assert page.inner_text("#shown") == "Showing 50 of 65."
    page.get_by_role("button", name="Show all").press("Enter")
    assert len(column(page, 1)) == len(analyses) + 1
    assert "row 2 (No One) matches no dataset" in page.inner_text(".notes")


def test_search_ignores_accents_and_order(page):
    page.get_by_label("Search").press_sequentially("garcia, jose")
    page.keyboard.press("Enter")
    assert column(page, 2) == ["José García garcíajosé_7000_data.csv"]
    assert column(page, 4) == ["section1"]
    assert "Answer does not follow" in column(page, 6)[0] and "Late" in column(page, 6)[0]
    page.get_by_label("Search").fill("no such thing")
    assert page.inner_text("#shown") == "Nothing matches."


def test_filters_by_keyboard(page):
    page.get_by_label("Search").focus()
    for typed in ("ball", "section2", "Missing"):
        page.keyboard.press("Tab")
        page.keyboard.type(typed)
    assert column(page, 2) == ["Ann Lee "]


def test_sorting_by_keyboard_compares_results_in_one_unit(page):
    page.select_option("[name=status]", "ok")
    page.get_by_role("button", name="Result").press("Enter")
    values = [float(text.split()[0]) for text in column(page, 5)]
    assert values == pytest.approx(sorted(values), abs=0.001)
    page.select_option("[name=status]", "")
    page.get_by_role("button", name="Result").press("Space")
    assert column(page, 5)[0].endswith("m/ms")
    assert page.get_attribute(".value-column", "aria-sort") == "descending"
    page.get_by_role("button", name="Submission").press("Enter")
    names = column(page, 2)
    assert names.index("group10.csv") == names.index("group9.csv") + 1


def test_a_link_opens_for_any_name_and_coming_back_keeps_the_place(page):
    page.select_option("[name=lab]", "rise")
    assert column(page, 2) == [ODD.removeprefix("rise/a/")]
    html, pdf = (link.get_attribute("href") for link in page.locator("#entries tbody a").all())
    assert pdf == html.removesuffix("html") + "pdf"
    page.get_by_role("link", name="HTML").click()
    page.wait_for_url("**/report.html")
    assert page.title() == str(len(ODD))
    page.go_back()
    assert column(page, 3) == ["rise"]


def test_a_common_finding_leads_to_its_datasets(page):
    page.get_by_role("link", name="Suspect point").click()
    assert "group2.csv" in column(page, 2)
    assert set(column(page, 1)) == {"To check"}


def test_the_same_numbers(page):
    assert page.locator(".sets a").all_text_contents() == [
        "ball/section1/group8.csv",
        "ball/section2/partner.csv",
    ]


@pytest.mark.parametrize("width", [1280, 360])
def test_it_fits_the_screen_and_axe_finds_nothing(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    if not AXE.is_file():
        pytest.skip("axe-core is absent: run `npm install`")
    page.add_script_tag(path=AXE)
    violations = page.evaluate("axe.run()")["violations"]
    assert [(found["id"], found["nodes"][0]["html"]) for found in violations] == []


def test_without_scripts_every_row_is_there(browser, course, analyses):
    page = browser.new_page(java_script_enabled=False)
    page.goto((course / "results/index.html").as_uri())
    assert page.locator("#entries tbody tr:visible").count() == len(analyses) + 1


def test_the_order_of_the_analyses_changes_no_byte(course, analyses):
    again = index_html(reversed(analyses.items()), course, "PHY <161>", None)
    assert again == (course / "results/index.html").read_bytes()


def test_an_empty_course_and_a_roster_that_cannot_be_read(tmp_path):
    page = index_html([], write(tmp_path, {"roster.csv": "Ann,1,2\n"}), "", None).decode()
    assert "no files in data/ yet" in page
    assert "roster.csv needs a first row" in page


def test_a_course_overrides_one_block(tmp_path, analyses):
    own = '{% extends "labreport/index.html" %}{% block header %}Our heading{% endblock %}'
    page = index_html(analyses.items(), tmp_path, "", write(tmp_path, {"index.html": own})).decode()
    assert "Our heading" in page and "Typical velocity" in page


@pytest.fixture(scope="module")
def marked_course(tmp_path_factory):
    rng = np.random.default_rng(1)
    names = ["Sean O’Brien", "Łukasz Nowak", "Wei Chen", "Ann Lee", "Cy Ash", "Di Elm", "Ed Fir"]
    rubric = Rubric(readable=2, units=8)
    slipped = timings(rng, 1.5, 0.02) + (np.arange(10) == 4)
    made = {
        "ball/section1/90001.csv": analysis(timings(rng, 1.5, 0.02), comment="Good", rubric=rubric),
        "ball/Section 1/90002.csv": analysis(timings(rng, 3.1, 0.02), mark=9),
        "ball/90003.csv": analysis(timings(rng, 1.52, 0.02), exclude=(Exclusion(row=3),), answer="9 m/s"),
        "ball/90004.csv": analysis(slipped, rubric=rubric),
        "ball/90005.csv": analysis(slipped, rubric=rubric, reviewed=True),
        "ball/90006.csv": analysis(timings(rng, 1.47, 0.02)),
        "ball/90007.csv": analysis(timings(rng, 1.55, 0.02)),
        "cart/a.csv": analysis(timings(rng, 0.9, 0.02), unit="cm/s"),
    }
    roster = "name,id,section\n" + "".join(f"{name},{90001 + n},1\n" for n, name in enumerate(names))
    course = write(tmp_path_factory.mktemp("marked"), {"Roster.csv": roster, "answers.xlsx": ""})
    files = {f"results/reports/{name}/report.html": f"<title>{name}</title>" for name in made}
    return write(course, files | {"results/index.html": index_html(made.items(), course, "", None)})


@pytest.fixture
def marked(page, marked_course):
    page.goto((marked_course / "results/index.html").as_uri())
    return page


def students(page):
    return [text.split()[0] for text in column(page, 2)]


def test_what_has_been_done_is_counted_and_filtered(marked):
    for link, found in {
        "Not yet reviewed: 1": ["Ann"],
        "Reviewed: 2": ["Łukasz", "Cy"],
        "Commented: 1": ["Sean"],
        "Points excluded: 1": ["Wei"],
        "Wrong answer: 1": ["Wei"],
        "Far from the class: 1": ["Łukasz"],
    }.items():
        marked.get_by_role("link", name=link, exact=True).click()
        assert students(marked) == found
    marked.select_option("[name=flag]", "")
    marked.get_by_role("button", name="Mark").click()
    assert column(marked, 7)[:4] == ["9", "10", "10", ""]


def test_names_are_found_as_people_type_them(marked):
    for typed, found in {
        "o'brien": "Sean",
        "obrien": "Sean",
        "lukasz": "Łukasz",
        "90006": "Di",
        "che": "Wei",
    }.items():
        marked.get_by_label("Search").fill(typed)
        assert students(marked) == [found]


def test_a_cleared_search_stays_cleared(marked):
    marked.get_by_label("Search").fill("chen")
    marked.get_by_role("link", name="HTML").click()
    marked.go_back()
    marked.get_by_label("Search").fill("")
    marked.reload()
    assert len(students(marked)) == 8


def test_results_sort_across_labs_and_units(marked):
    marked.get_by_role("button", name="Result").click()
    assert column(marked, 5)[0].endswith("cm/s") and students(marked)[-1] == "Łukasz"


def test_a_result_in_the_plot_names_its_student_and_opens_the_report(marked):
    link = marked.locator(".panel a", has_text="Łukasz Nowak: 3.")
    link.click()
    marked.wait_for_url("**/report.html")
    assert marked.title() == "ball/Section 1/90002.csv"


def test_sections_and_lists_however_they_are_spelt(marked):
    assert marked.locator("[name=section] option").all_text_contents() == ["All", "Section 1"]
    assert "answers.xlsx is not read" in marked.inner_text(".notes")


def test_a_count_of_findings_is_the_number_of_rows_that_it_opens(tmp_path, page):
    def with_finding(matters):
        finding = Finding(code="suspect-point", title="Check cell B7", message="", matters=matters)
        return replace(analysis(timings(np.random.default_rng(0))), findings=(finding,))

    made = {"ball/a.csv": with_finding(True), "ball/b.csv": with_finding(False)}
    page.goto(
        write(tmp_path, {"i.html": index_html(made.items(), tmp_path, "", None)}).joinpath("i.html").as_uri()
    )
    page.get_by_role("link", name="Suspect point").click()
    assert column(page, 2) == ["a.csv"]
