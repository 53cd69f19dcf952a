"""Numbers, gaps, errors and answers as they are typed, and what is said of those left out."""

import pytest
from labreport.dataset import LeftOut

ROLL = "Position (m),Time (s)\n1,0.98\n2,1.63\n3,2.31\n4,2.95\n5,3.66\n"
TIMES = [0.98, 1.63, 2.31, 2.95, 3.66]


def codes(dataset):
    return [finding.code for finding in dataset.findings]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(read_file, encoding, end):
    dataset = read_file(end.join(["t (h);Cortisol (µg/dl)", "0;9 ± 1", "1;12 ± 2", ""]).encode(encoding))
    assert (dataset.y.unit, dataset.series[0].y.tolist()) == ("µg/dl", [9, 12])
    assert dataset.series[0].y_error.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["650", "1,300", "1,950"], [650, 1300, 1950]),
        (["650", "1.300", "1.950"], [650, 1300, 1950]),
        (["0,650", "1,300", "1,950"], [0.65, 1.3, 1.95]),
        (["1,300", "1,950", "2,600"], [1.3, 1.95, 2.6]),
        (["1.300", "1.950", "2600"], [1.3, 1.95, 2600]),
        (["0.650", "1,300", "1.950"], [0.65, 1.3, 1.95]),
        (["1,300.5", "1,950", "2,600"], [1300.5, 1950, 2600]),
        (["1.300,5", "1.950", "1.002.600"], [1300.5, 1950, 1002600]),
        (["1 300,5", "1\u202f950", "2'600"], [1300.5, 1950, 2600]),
        (["−5,4E−3", "–2", "1.5×10³"], [-0.0054, -2, 1500]),
        (["'1.5", " 2.5 ", "３.５"], [1.5, 2.5, 3.5]),
    ],
)
def test_number_spellings(read_file, cells, expected):
    dataset = read_file("x;y\n" + "".join(f"{x};{cell}\n" for x, cell in enumerate(cells)))
    assert dataset.series[0].y.tolist() == expected


def test_a_mark_that_nothing_explains_is_asked_about(read_file):
    text = "x\ty\n1\t1,300\n2\t1,950\n"
    (finding,) = read_file(text).findings
    assert finding.code == "decimal-mark" and "B2" in finding.message and "decimal" in finding.config
    assert read_file(text, decimal=",").series[0].y.tolist() == [1.3, 1.95]
    assert read_file(text, decimal=".").series[0].y.tolist() == [1300, 1950]


def test_commas_that_mean_two_things_are_refused(read_file):
    assert codes(read_file("Time,Position\n0,98,1\n1,63,2\n2,31,3\n")) == ["split-decimals"]
    assert codes(read_file("Time (s)\n0,98\n1,63\n2,31\n")) == ["no-columns"]


def test_gaps_are_listed_and_cells_are_kept(read_file):
    dataset = read_file("Ball\n\nPosition,Time\n1,0.7\n2,\n3,\n4,missed\n5,3.4\n6,#DIV/0!\n7,4.7\n8,NA\n")
    assert dataset.series[0].x_cells.tolist() == [[4, 2], [8, 2], [10, 2]]
    assert dataset.series[0].y_cells.tolist() == [[4, 1], [8, 1], [10, 1]]
    assert [entry.where for entry in dataset.left_out] == ["Rows 5–6", "Row 7", "Row 9", "Row 11"]
    assert dataset.left_out[0].reason == "no time" and not dataset.findings


def test_a_gap_in_one_trial_costs_one_cell(read_file):
    dataset = read_file(
        "Position  Roll1  Roll2\n1         0.71   0.69\n2                1.41\n3         2.02   2.07\n"
    )
    assert [series.x.tolist() for series in dataset.series] == [[0.71, 2.02], [0.69, 1.41, 2.07]]
    assert dataset.left_out == (LeftOut("Cell B3", "no time"),)


@pytest.mark.parametrize("cell", ["2.3l4x?", "2..31", "about 2.3", "2.31 kg", "(2.31)", "2027-03-02"])
def test_a_cell_that_is_almost_a_number_is_pointed_out(read_file, cell):
    dataset = read_file(ROLL.replace("2.31", cell))
    assert len(dataset.series[0].x) == 4
    assert codes(dataset) == ["unread-cell"] and "B4" in dataset.findings[0].message


def test_a_value_below_the_detection_limit_is_not_that_limit(read_file):
    dataset = read_file("Time (min),Cortisol (nmol/l)\n0,<0.5\n6,1.2\n12,2.0\n")
    assert dataset.series[0].y.tolist() == [1.2, 2.0]
    assert codes(dataset) == ["detection-limit"] and "below the detection limit" in dataset.left_out[0].reason


def test_a_series_with_one_point_is_left_out(read_file):
    dataset = read_file("Position,Roll 1,Roll 2\n1,0.7,0.6\n2,1.4,\n")
    assert [series.name for series in dataset.series] == ["Roll 1"]
    assert "Roll 2" in dataset.left_out[-1].where
    assert codes(read_file("Position,Time\n1,0.7\n")) == ["too-few-points"]


def test_a_stopwatch_passes_a_minute(read_file):
    dataset = read_file("Position,Time\n10,29.1\n20,58.3\n30,1:27.4\n")
    assert dataset.series[0].x.tolist() == [29.1, 58.3, 87.4]


def test_an_unclear_clock_is_asked_about(read_file):
    text = "Position,Time\n1,0:59\n2,1:32\n3,2:11\n4,2:57\n"
    assert codes(read_file(text)) == ["clock-format"]
    assert read_file(text, clock="min").series[0].x.tolist() == [59, 92, 131, 177]
    assert read_file(text, clock="s").series[0].x.tolist() == [0.59, 1.32, 2.11, 2.57]
    assert read_file(text.replace("Time", "Time (mm:ss)")).series[0].x.tolist() == [59, 92, 131, 177]


@pytest.mark.parametrize(
    ("header", "x_error", "y_error"),
    [
        ("x,y,y_err", None, [0.1, 0.2, 0.3]),
        ("x,y,sigma", None, [0.1, 0.2, 0.3]),
        ("x,y,dy", None, [0.1, 0.2, 0.3]),
        ("x,y,u(x)", [0.1, 0.2, 0.3], None),
        ("x,y,xerr", [0.1, 0.2, 0.3], None),
        ("load,sag,load error", [0.1, 0.2, 0.3], None),
        ("Time (s),Position (m),Uncertainty (s)", [0.1, 0.2, 0.3], None),
        ("Time (s),Position (m),Δt (s)", [0.1, 0.2, 0.3], None),
        ("Time (s),Position (m),Position error (cm)", None, [0.001, 0.002, 0.003]),
        ("Time (h),Cortisol,SD", None, [0.1, 0.2, 0.3]),
        ("Time (h),Mean cortisol,SEM", None, [0.1, 0.2, 0.3]),
        ("Time (s),Position (m),% error", None, None),
        ("Time (s),Position (m),Velocity error (m/s)", None, None),
    ],
)
def test_errors_from_a_column(read_file, header, x_error, y_error):
    (series,) = read_file(f"{header}\n1.1,2,0.1\n2.3,4,0.2\n3.2,6,0.3\n").series
    assert (series.x.tolist(), series.y.tolist()) == ([1.1, 2.3, 3.2], [2, 4, 6])
    assert (series.x_error, series.y_error) == (pytest.approx(x_error), pytest.approx(y_error))


def test_each_trial_has_its_own_errors(read_file):
    dataset = read_file("x (m),t1 (s),±,t2 (s),±\n1,0.7,0.1,0.6,0.3\n2,1.4,0.2,1.3,0.4\n")
    assert [series.x_error.tolist() for series in dataset.series] == [[0.1, 0.2], [0.3, 0.4]]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        (0.1, [0.1, 0.1]),
        ("1e-3", [0.001, 0.001]),
        ("20 ms", [0.02, 0.02]),
        ("10%", [0.1, 0.2]),
        ("w", [3, 4]),
    ],
)
def test_errors_from_the_settings(read_file, setting, expected):
    dataset = read_file("Time (s),Position (m),w\n1,1,3\n2,2,4\n", x_error=setting)
    assert dataset.series[0].x_error == pytest.approx(expected)


def test_errors_with_gaps_are_passed_on_for_the_fit_to_name(read_file):
    dataset = read_file("x,y\n1,2 ± 0.1\n2,4\n3,6 ± 0.2\n")
    assert dataset.series[0].y_error == pytest.approx([0.1, float("nan"), 0.2], nan_ok=True)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("velocity = 1.52 ± 0.03 m/s", "1.52 ± 0.03 m/s"),
        ("# v = 1.520 m/s", "1.520 m/s"),
        ("Average speed: 1.5 m/s", "1.5 m/s"),
        ("Result: v = 1.52 +/- 0.03 m/s", "1.52 +/- 0.03 m/s"),
        ("v = 1,52 ± 0,03 m/s", "1,52 ± 0,03 m/s"),
        ("velocity =,1.52,±,0.03,m/s", "1.52 ± 0.03 m/s"),
        ("velocity,=,1.52,m/s", "1.52 m/s"),
        ("Velocity (m/s),1.52,0.03", "1.52 ± 0.03 m/s"),
        ("The velocity is 1.52 m/s", "1.52 m/s"),
        ("Sample rate: 20 Hz", None),
        ("expected velocity = 1.5 m/s", None),
    ],
)
@pytest.mark.parametrize("place", ["{line}\n{table}", "{table}{line}\n", "{table}\n{line}\n"])
def test_the_answer_is_not_data(read_file, line, expected, place):
    dataset = read_file(place.format(line=line, table=ROLL))
    assert dataset.answer == expected
    assert [series.x.tolist() for series in dataset.series] == [TIMES] and not dataset.findings


def test_an_answer_in_the_margin(read_file):
    dataset = read_file(ROLL.replace("2,1.63", "2,1.63,v =,1.52,m/s"))
    assert (dataset.answer, dataset.series[0].x.tolist()) == ("1.52 m/s", TIMES)


def test_a_remark_that_mentions_an_average_costs_only_its_own_cell(read_file):
    rows = [
        "1,0.98,1.02",
        "2,1.63,not timed (average of others)",
        "3,2.31,2.37",
        "4,2.95,3.08",
        "5,3.66,3.71",
    ]
    dataset = read_file("\n".join(["Position (m),Trial 1 (s),Trial 2 (s)", *rows]))
    assert [len(series.x) for series in dataset.series] == [5, 4]
    assert [entry.where for entry in dataset.left_out] == ["Cell C3"]
