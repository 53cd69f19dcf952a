"""One file's mark. All data are synthetic."""

import labreport
import numpy as np
import pytest
from classroom import STATIONS, csv_text, timings
from labreport.errors import UserError
from labreport.grading.people.attachments import as_attachment
from labreport.report.page import notebook_html
from labreport.settings import parse_settings
from scipy.stats import linregress

# Powers of two, so that a sum says which were earned.
RUBRIC = {"readable": 1, "units": 2, "answer": 4, "uncertainty": 8, "expected": 16}
TIMES = timings(np.random.default_rng(0))
LINE = linregress(STATIONS, TIMES)
V, ERROR = f"{1 / LINE.slope:.3f}", f"{LINE.stderr / LINE.slope**2:.3f}"
GOOD, RIGHT = csv_text(TIMES), f"{V} ± {ERROR} m/s"


@pytest.fixture
def mark(tmp_path):
    def analyzed(text=GOOD, **settings):
        (tmp_path / "roll.csv").write_text(text)
        usual = {"rubric": RUBRIC, "expected": "1.5 m/s", "answer": RIGHT}
        return labreport.analyze(tmp_path / "roll.csv", **usual | settings)

    return analyzed


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        ({}, 0),
        ({"answer": None}, 4 + 8),
        ({"answer": f"{V} m/s"}, 8),
        ({"answer": f"{V} ± 0.9 m/s"}, 8),
        ({"answer": f"{V} ± {ERROR}"}, 2),
        ({"answer": f"2.900 ± {ERROR} m/s"}, 4),
        ({"text": GOOD.replace(" (s)", ""), "reviewed": True}, 2),
        ({"text": GOOD.replace(" (s)", ""), "x_unit": "s"}, 2),
        ({"x_unit": "s", "y_unit": "m"}, 0),
        ({"text": GOOD.replace("Position (m)", "Position"), "reviewed": True}, 2),
        ({"text": GOOD.replace("Position (m)", "Station"), "reviewed": True}, 0),
        ({"expected": "3 m/s", "reviewed": True}, 16),
        ({"text": "no numbers", "reviewed": True}, 31),
    ],
)
def test_each_criterion(mark, change, lost):
    result = mark(**change)
    assert result.mark == 31 - lost == sum(credit.points for credit in result.credits)


@pytest.mark.parametrize(
    ("header", "points"), [("a,b", 0), ("a (kg),b", 2), ("a,b (K)", 0), ("a (kg),b (K)", 2)]
)
def test_units_of_an_unknown_experiment(mark, header, points):
    text = GOOD.replace("Time (s),Position (m)", header)
    assert mark(text, experiment="generic", rubric={"units": 2}, reviewed=True, answer=None).mark == points


@pytest.mark.parametrize(
    "change", [{"text": "no numbers"}, {"expected": "3 m/s"}, {"expected": None}, {"answer": "quite fast"}]
)
def test_no_mark_until_a_person_has_looked(mark, change):
    result = mark(**change)
    assert result.needs_review and result.mark is None
    assert "No mark yet" in notebook_html(result)
    assert mark(**change, reviewed=True).mark is not None
    assert mark(**change, mark=0).mark == 0


def test_the_report_says_what_each_point_was_for(mark):
    page = notebook_html(mark(answer=f"{V} m/s"))
    assert "23 out of 31" in page and "4 of 4: Your answer follows" in page and "0 of 8: " in page
    page = notebook_html(mark(mark=7.5))
    assert "7.5 out of 31, set by your grader" in page and "4 of 4" not in page
    assert "Mark for" not in notebook_html(mark(rubric=None))


def test_an_attachment_earns_nothing_and_holds_nothing_up(mark):
    attachment = as_attachment(mark("no numbers", reviewed=True))
    assert (attachment.status, attachment.mark, attachment.credits) == ("attachment", None, ())


@pytest.mark.parametrize(
    ("keys", "said"),
    [({"rubric": {"unit": 1}}, "`units`"), ({"rubric": 5}, "readable: 2"), ({"mark": -1}, "`mark`")],
)
def test_a_mistake_in_the_settings(keys, said):
    with pytest.raises(UserError, match=said):
        parse_settings(keys)
