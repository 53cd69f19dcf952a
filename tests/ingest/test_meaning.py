"""Which experiment a table is, its units, its conditions, and lap times."""

import numpy as np
import pytest
import yaml
from labreport.settings import parse_settings

STATIONS = np.arange(1, 11)


def table(header, *columns):
    return (
        header
        + "\n"
        + "".join(",".join(f"{v:.6f}".rstrip("0") for v in row) + "\n" for row in zip(*columns, strict=True))
    )


def codes(dataset):
    return [finding.code for finding in dataset.findings]


@pytest.mark.parametrize(
    ("header", "settings", "experiment", "x_is_first"),
    [
        ("x,y", {}, "generic", True),
        ("y,x", {}, "generic", False),
        ("t,y", {}, "generic", True),
        ("t,x", {}, "station-timing", True),
        ("x,t", {}, "motion-track", False),
        ("load (N),sag (cm)", {}, "generic", True),
        ("Length (m),Period (s)", {"experiment": "generic"}, "generic", True),
        ("Time (min),Glucose (mmol/l)", {}, "generic", True),
        ("Time (s),Velocity (m/s)", {}, "generic", True),
        ("Time (h),Concentration (nmol/l)", {}, "generic", True),
        ("x,y", {"experiment": "station-timing"}, "station-timing", True),
        ("x,y", {"experiment": "cortisol"}, "cortisol", True),
        ("t,y", {"experiment": "motion-track"}, "motion-track", True),
        ("t,x", {"experiment": "cortisol"}, "cortisol", True),
        ("a,b", {"experiment": "station-timing"}, "station-timing", True),
        ("a,b", {"experiment": "cortisol", "x": "b"}, "cortisol", False),
        ("time,position", {"experiment": "generic"}, "generic", True),
        ("time,position", {"x": "position", "y": "time"}, "generic", False),
        ("Time (s),Position (m)", {"x": "time", "y": "B"}, "station-timing", True),
    ],
)
def test_names_and_settings(read_file, header, settings, experiment, x_is_first):
    first, second = [0.7, 1.3, 2.1, 2.6], [1, 2, 3, 4]
    dataset = read_file(table(header, first, second), **settings)
    assert dataset.experiment == experiment
    assert [series.x.tolist() for series in dataset.series] == [first if x_is_first else second]


def test_a_missing_column_lists_those_found(read_file):
    (finding,) = read_file("conc,rate\n1,2\n2,3\n", x="dose").findings
    assert "“dose”" in finding.message and "“conc” and “rate”" in finding.message


def test_units_are_the_files_own(read_file):
    text = "Distance,Time\n10,700\n20,1400\n"
    assumed, told = read_file(text), read_file(text, x_unit="msec", y_unit="cm")
    assert (assumed.x.unit, assumed.x.assumed) == ("s", True) and "assumed" in assumed.notes[1]
    assert (told.x.unit, told.y.unit, told.x.assumed, told.series[0].x.tolist()) == (
        "ms",
        "cm",
        False,
        [700, 1400],
    )
    titled = read_file("Ball diameter (mm),25\nDistances in cm and times in ms\n\n" + text)
    assert (titled.x.unit, titled.y.unit) == ("ms", "cm")
    assert read_file("Distance (tiles),Time (s)\n1,0.7\n2,1.4\n").y.unit == "tiles"


def test_mass_and_molar_units_in_one_file(read_file):
    dataset = read_file("Time (min),Ana (nmol/l),Subject 2 (µg/dl)\n0,300,10\n6,320,20\n", "cortisol/a.csv")
    assert dataset.series[1].y == pytest.approx([275.89, 551.79], abs=0.01)


def test_station_spacing(read_file):
    text = "Station,Time\n1,0.7\n2,1.4\n3,2.0\n"
    assert read_file(text).series[0].y.tolist() == [1, 2, 3]
    spaced = read_file(text, spacing="50 cm")
    assert (spaced.y.unit, spaced.series[0].y.tolist()) == ("cm", [50, 100, 150])
    assert read_file("Stations are 2 m apart\n" + text).series[0].y.tolist() == [2, 4, 6]
    assert read_file(text, stations=(1, 2, 4)).series[0].y.tolist() == [1, 2, 4]
    alone = "Time (s)\n0.7\n1.4\nmissed\n2.7\n"
    assert "spacing" in read_file(alone).findings[0].config
    assert read_file(alone, spacing=2).series[0].y.tolist() == [2, 4, 8]


def test_a_sample_number_is_not_a_time(read_file):
    for text in (
        "subject,sample,cortisol\nA,0,.5\nA,1,.6\nA,2,.8\n",
        "subject,cort_1,cort_2,cort_3\nA,.5,.6,.8\n",
    ):
        dataset = read_file(text)
        assert (dataset.x.unit, codes(dataset)) == ("sample", ["sample-index"])
        timed = read_file(text, x_values=(-30, 0, 10), x_unit="min")
        assert (timed.x.unit, timed.series[0].x.tolist(), codes(timed)) == ("min", [-30, 0, 10], [])
        assert codes(read_file(text, x_values=(0, 10))) == ["wrong-count"]


def rows(*labels):
    return "".join(f"{label},0,1.5\n{label},6,2.5\n" for label in labels)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("subject,condition,time,cortisol\n" + rows("A,rest", "A,stress"), [("rest", "A"), ("stress", "A")]),
        ("run,condition,time,cortisol\n" + rows("1,rest", "1,stress"), [("rest", ""), ("stress", "")]),
        ("condition,time,cortisol\n" + rows("rest", "stress"), [("rest", ""), ("stress", "")]),
        ("animal,group,time,cortisol\n" + rows("1,a", "2,b"), [("a", "1"), ("b", "2")]),
        ("group,time,cortisol\n" + rows("1", "2"), [("", ""), ("", "")]),
        ("subject,condition,0 min,6 min\nA,rest,1,2\nA,stress,1,3\n", [("rest", "A"), ("stress", "A")]),
        ("time,ctrl_1,ctrl_2,treat_1\n0,1,2,3\n6,2,4,7\n", [("ctrl", ""), ("ctrl", ""), ("treat", "")]),
        (
            ",Control,,Stress\nTime (h),Subject 1,Subject 2,Subject 1\n0,1,2,3\n6,2,4,7\n",
            [("Control", "Subject 1"), ("Control", "Subject 2"), ("Stress", "Subject 1")],
        ),
    ],
)
def test_conditions_and_subjects(read_file, text, expected):
    dataset = read_file(text)
    assert [(series.condition, series.subject) for series in dataset.series] == expected
    assert len({series.name for series in dataset.series}) == len(expected)


def test_series_can_be_named_or_pooled(read_file):
    text = "batch,x,y\n" + rows("a", "b")
    assert [series.name for series in read_file(text, series="batch").series] == ["a", "b"]
    assert [series.condition for series in read_file(text, condition="batch").series] == ["a", "b"]
    assert len(read_file(text, series=()).series) == 1


def test_trials_that_happen_to_average_are_kept(read_file):
    assert len(read_file("x,Trial 1,Trial 2,Trial 3\n1,1,1.4,1.2\n2,2,2.8,2.4\n3,3,4.2,3.6\n").series) == 3


@pytest.mark.parametrize("count", [3, 5, 10, 100])
def test_honest_rolls_are_station_timing_as_they_stand(read_file, count):
    rng = np.random.default_rng(count)
    positions = np.arange(1, count + 1)
    for _ in range(100):
        times = (
            rng.choice([0, 0.3, 2, 60, 1.8e9]) + positions / rng.uniform(0.8, 2) + rng.normal(0, 0.04, count)
        ).round(2)
        dataset = read_file(table("Time (s),Position (m)", times, positions))
        assert (dataset.experiment, codes(dataset), dataset.left_out) == ("station-timing", [], ())
        assert [series.x.tolist() for series in dataset.series] == [times.tolist()]


@pytest.mark.parametrize("mistake", ["times ten", "tenth", "swap", "reverse", "skip", "backwards"])
def test_a_mistake_does_not_make_lap_times(read_file, mistake):
    rng = np.random.default_rng(1)
    for _ in range(100):
        times, positions = (0.3 + STATIONS / rng.uniform(0.8, 2) + rng.normal(0, 0.08, 10)).round(2), STATIONS
        one, two = rng.choice(10, 2, replace=False)
        times[one] = round(times[one] * {"times ten": 10, "tenth": 0.1}.get(mistake, 1), 3)
        if mistake == "swap":
            times[[one, two]] = times[[two, one]]
        if mistake == "reverse":
            times, positions = times[::-1], positions[::-1]
        if mistake == "skip":
            times, positions = np.delete(times, one), np.delete(positions, one)
        if mistake == "backwards":
            positions = positions[::-1]
        dataset = read_file(table("Time (s),Position (m)", times, positions))
        assert (dataset.experiment, codes(dataset)) == ("station-timing", [])
        assert [series.x.tolist() for series in dataset.series] == [times.tolist()]


@pytest.mark.parametrize("count", [5, 10])
@pytest.mark.parametrize("last_speed", [1.0, 0.8, 0.56, 1.5])
def test_lap_times_never_pass_for_running_times(read_file, count, last_speed):
    rng = np.random.default_rng(count)
    for _ in range(50):
        speeds = rng.uniform(1.2, 2) * np.linspace(1, last_speed, count)
        laps = (1 / speeds + rng.normal(0, 0.04, count)).round(2)
        text = table("Time (s),Position (m)", laps, STATIONS[:count])
        dataset = read_file(text)
        assert codes(dataset) == ["lap-times"] and dataset.findings[0].matters
    assert read_file(text, times="lap").series[0].x == pytest.approx(laps.cumsum())
    assert read_file(text, times="running").series[0].x.tolist() == laps.tolist()


def test_laps_after_a_missing_one_cannot_be_added_up(read_file):
    dataset = read_file("Position,Lap time\n1,0.7\n2,0.6\n3,missed\n4,0.7\n5,0.6\n")
    assert dataset.series[0].x.tolist() == [0.7, 1.3]
    assert dataset.left_out[-1].where == "Cells B5–B6"


@pytest.mark.parametrize("count", [6, 20, 300])
@pytest.mark.parametrize("jitter", [0, 0.0005])
def test_a_sensor_makes_a_motion_track(read_file, count, jitter):
    rng = np.random.default_rng(count)
    for _ in range(20):
        times = (np.arange(count) / 30 + rng.uniform(0, jitter, count)).round(3)
        positions = (0.2 + 0.8 * times + rng.normal(0, 0.004, count)).round(4)
        assert read_file(table("Time (s),Position (m)", times, positions)).experiment == "motion-track"


def test_a_point_in_the_middle_is_not_an_average(read_file):
    assert read_file("x,y\n1,2\n2,4\n4,8\n5,10\n3,6\n").series[0].x.tolist() == [1, 2, 4, 5, 3]


def test_replicates_belong_to_their_subject(read_file):
    dataset = read_file("subject,replicate,time,cortisol\n" + rows("A,1", "A,2", "B,1", "B,2"))
    assert [(series.name, len(series.x)) for series in dataset.series] == [("A", 4), ("B", 4)]


@pytest.mark.parametrize(
    ("times", "hours"),
    [
        ("8.30 9.00 9.30 10.00", [0, 0.5, 1, 1.5]),
        ("7.00 7.15 7.30 7.45", [0, 0.25, 0.5, 0.75]),
        ("0830 0900 0930 1000", [0, 0.5, 1, 1.5]),
        ("2330 0000 0030", [0, 0.5, 1]),
        ("0.375 0.395833333 0.416666667", [0, 0.5, 1]),
        ("45181.375 45181.39583333 45181.41666667", [0, 0.5, 1]),
        # These are decimal hours, or minutes.
        ("8.0 8.5 9.0 9.5", [8, 8.5, 9, 9.5]),
        ("8.0 8.25 8.5 9.0", [8, 8.25, 8.5, 9]),
        ("8.0 8.1 8.2 8.3 8.4 8.5", [8, 8.1, 8.2, 8.3, 8.4, 8.5]),
        ("0 0.15 0.3 0.45", [0, 0.15, 0.3, 0.45]),
        ("0.333333 0.5 0.666667", [0.333333, 0.5, 0.666667]),
        ("510 540 570 600", [510, 540, 570, 600]),
    ],
)
def test_times_of_day_without_a_colon(read_file, times, hours):
    text = "Time,Cortisol\n" + "".join(f"{time},{5 + i * i}\n" for i, time in enumerate(times.split()))
    assert read_file(text).series[0].x.tolist() == hours
    assert read_file(text, x_unit="h").series[0].x.tolist() == list(map(float, times.split()))


def test_the_row_names_of_r_are_not_positions(read_file):
    dataset = read_file("X,distance,time\n1,2,0.7\n2,4,1.3\n3,6,2.1\n")
    assert dataset.series[0].y.tolist() == [2, 4, 6]
    assert read_file("X,Y,t\n1,5,0.7\n2,5.1,1.3\n3,5,2.1\n").series[0].y.tolist() == [1, 2, 3]


def test_the_waking_sample_is_at_time_zero(read_file):
    dataset = read_file("Participant,Awakening,+15 min,+30 min\nA,5,7,9.5\n")
    assert (dataset.x.unit, dataset.series[0].x.tolist()) == ("min", [0, 15, 30])


def test_a_column_beside_the_times_does_not_name_them(read_file):
    dataset = read_file("Subject,Baseline,15 min,30 min\nA,5,7,9.5\n")
    assert dataset.notes[0].startswith("Time is from row 1;")


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize(
    ("header", "name", "settings", "paired"),
    [
        ("neuron", "n1", {"series": "neuron"}, True),
        ("Name", "Ana", {}, True),
        ("trial", "1", {"series": "trial"}, False),
        ("sweep", "Run 1", {"series": "sweep"}, False),
    ],
)
def test_who_counts_as_a_subject(read_file, wide, header, name, settings, paired):
    text = f"{header},condition,x,y\n" + rows(f"{name},a", f"{name},b", "other,a", "other,b")
    if wide:
        text = f"{header},condition,0 min,6 min\n{name},a,1,2\n{name},b,1,3\n"
    dataset = read_file(text, **settings)
    assert [series.subject for series in dataset.series[:2]] == [name * paired] * 2
    assert dataset.experiment == "generic"


def test_four_laps_of_a_slowing_ball_are_doubted(read_file):
    speeds = np.sqrt(np.linspace(1.45**2, 0.5**2, 5))
    laps = (2 / (speeds[1:] + speeds[:-1])).round(2)
    assert codes(read_file(table("Time (s),Position (m)", laps, STATIONS[:4]))) == ["lap-times"]
    steady = np.linspace(laps[0], laps[-1], 4).round(2)
    assert codes(read_file(table("Time (s),Position (m)", steady, STATIONS[:4]))) == []


@pytest.mark.parametrize(
    "text",
    [
        "Time (s)\n0.7\n1.4\n2.7\n",
        "Cortisol\n5\n6\n8\n",
        "Position,Start time,End time's \\ (s)\n1,1,1.7\n2,5,6.4\n3,9,11.1\n",
        "Position,Time\n1,1:05\n2,2:40\n3,4:10\n",
        "Position,Time\n1,0.68\n2,0.73\n3,0.8\n",
        'Position,Time\n1,"1,300"\n2,"2,600"\n',
        "Time,Force 1 (N),Force 2 (N)\n0,1,2\n1,2,3\n\nTime,Force 1 (%),Force 2 (%)\n0,4,2\n1,7,3\n",
    ],
)
def test_the_settings_that_a_refusal_offers_can_be_pasted(read_file, text):
    refused = read_file(text)
    assert not refused.series
    keys = yaml.safe_load(f"{{{refused.findings[0].config}}}")
    assert keys and parse_settings(keys)
    assert read_file(text, **keys).series
