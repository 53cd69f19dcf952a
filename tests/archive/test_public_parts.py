"""Each kind of synthetic dataset through its public form, and the gate on free text. Names are made up."""

import random

import numpy as np
import pytest
import yaml
from courses import roll, write
from labreport.archive.public import allowed
from labreport.archive.public.aliases import Traced, key_of, write_ids
from labreport.archive.public.names import KnownNames
from labreport.archive.public.sameness import difference
from labreport.archive.public.texts import CONDITION, FreeTexts
from labreport.archive.public.writing import PublicCourse
from labreport.course import find_datasets
from labreport.errors import UserError
from labreport.grading.people.parties import whole_class
from labreport.grading.people.record import Submission, encode_record
from labreport.ingest import read
from labreport.pipeline.keys import keys_of
from labreport.pipeline.steps import analysed, read_dataset
from labreport.settings import ReadSettings, Settings

rng = random.Random(1)
UNIX = 1_931_000_000


def table(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def noisy(value, spread):
    return round(rng.gauss(value, spread), 4)


SPHERE = {
    "columns": {"d": {"names": ["diameter"], "unit": "mm"}, "m": {"names": ["mass"], "unit": "g"}},
    "constants": {"k": 0.5},
    "x": "k*d^3",
    "y": "m",
    "result": "rho = slope",
    "exclude": [{"row": 3, "reason": "chipped"}],
}
EXPERIMENTS = {
    "sphere": SPHERE,
    "steel": {"extends": "sphere", "unit": "g/cm^3"},
    "laps": {"extends": "station-timing", "result": "v = 2*slope"},
}
SUBJECTS = table(
    "Subject,Condition,Time (min),Cortisol (nmol/l)",
    [
        (f"P{s}", c, t, noisy(10 + s + t * (0.1 + 0.05 * (c == "+drug")), 0.3))
        for c in ("+drug", "'-drug")
        for s in range(6)
        for t in (0, 10, 20, 30)
    ],
)
LAPS = table("Lap time (s),Position (m)", [("" if x == 7 else noisy(0.7, 0.03), x) for x in range(1, 10)])
TIMES = np.arange(0, 4, 0.05).round(2)
TRIALS = table(
    "Position (m),Trial 1 (s),Trial 2 (s),Trial 3 (s)",
    [(x, *(noisy(x / 1.5, 0.03) for _ in range(3))) for x in range(1, 9)],
)
# Each with its settings, and the number of points that they leave in the fit.
KINDS = {
    "assumed units": (roll(0).replace(" (s)", "").replace(" (m)", ""), {}, 10),
    "range": (roll(1), {"range": [2, None], "unit": "cm/s", "expected": "150 ± 5 cm/s"}, 8),
    "laps": (LAPS, {}, 6),
    "laps with a formula": (LAPS, {"experiment": "laps"}, 6),
    "a row of every series": (TRIALS, {"exclude": [{"row": 4}], "predict": {"x": [2.0]}}, 21),
    "a cell and a series": (
        TRIALS,
        {"exclude": [{"cell": "C5"}, {"series": "trial 3 (s)"}, {"series": "Trial 1"}]},
        15,
    ),
    "kept slip": (roll(2).replace(",5\n", ",50\n"), {"keep": [{"row": 6}]}, 10),
    "paired conditions": (SUBJECTS, {"exclude": [{"series": "P2"}]}, 40),
    "stated errors": (
        table("U (V),I (A),I error (A)", [(u, noisy(u / 50, 0.002), 0.002 + u / 1e4) for u in range(1, 9)]),
        {"x_error": 0.01},
        8,
    ),
    "a count given once": (
        table(
            "Length (cm),Time of 10 swings (s)", [(L, noisy(2.006 * L**0.5, 0.1)) for L in range(20, 90, 10)]
        ),
        {"experiment": "pendulum"},
        7,
    ),
    "declared": (
        table("Diameter (cm),Mass (g)", [(d / 10, noisy(0.0041 * d**3, 0.02)) for d in range(5, 13)]),
        {"experiment": "steel", "constants": {"k": 0.5236}},
        7,
    ),
    "tracked": (
        table(
            "Time (s),Height (m)",
            [(t / 100, noisy(2 - 4.9 * (t / 100) ** 2, 0.001)) for t in range(0, 60, 2)],
        ),
        {"experiment": "free-fall", "points": "all"},
        30,
    ),
    "curve": (
        table("conc,rate", [(c, noisy(200 * c / (3 + c), 2)) for c in range(1, 11)]),
        {
            "model": "Vm*x/(K + x)",
            "start": {"Vm": 150, "K": 1},
            "bounds": {"K": [0, None]},
            "confidence": 0.9,
        },
        10,
    ),
    "runs of two kinds": (
        table(
            "Run,Time (s),Position (m)",
            [(r, t, noisy(max(t - 1, 0) ** r, 0.002)) for r in (2, 1) for t in TIMES],
        ),
        {},
        None,
    ),
    "time stamps": (
        table("Timestamp (s),Level (V)", [(UNIX + 60 * i, noisy(i, 0.1)) for i in range(12)]),
        {"range": [UNIX + 100, None]},
        10,
    ),
}


def analysis_of(course, dataset):
    settings = keys_of(course).settings[dataset]
    return analysed(read_dataset(course / "data", dataset, settings), settings)


def published(home, content, keys, key="0"):
    config = yaml.safe_dump(
        {"experiments": EXPERIMENTS if "experiment" in keys else {}, "datasets": {"*": keys}}
    )
    course = write(home / "course", {"data/a.csv": content, "config.yaml": config, "archive.key": key * 64})
    public = PublicCourse(keys_of(course), home / key, {}, [])
    one = public.add("a.csv", private := analysis_of(course, "a.csv"))
    public.finish()
    return private, analysis_of(home / key, one.path), one


@pytest.mark.parametrize("kind", KINDS)
def test_the_public_result_is_the_private_one(kind, tmp_path):
    content, keys, n = KINDS[kind]
    orders = set()
    for key in "0123" if kind == "runs of two kinds" else "0":
        private, public, one = published(tmp_path, content, keys, key)
        assert public.n == (n or private.n) and public.status == private.status
        assert public.headline.unit == private.headline.unit
        assert public.headline.value == pytest.approx(private.headline.value, rel=1e-7)
        assert not difference(private, public, one.order, one.elapsed)
        orders.add(tuple(one.order))
    assert len(orders) == 1 + (kind == "runs of two kinds")


@pytest.mark.parametrize(
    ("header", "first", "step", "elapsed"),
    [
        ("Time (ms)", UNIX * 1000, 500, True),
        ("t", UNIX, 1, True),
        ("Time (d)", 47_900, 1, True),
        ("Time (ms)", 47_900, 1, False),
        ("Frequency (Hz)", UNIX, 1000, False),
    ],
)
def test_time_stamps_count_from_the_first(header, first, step, elapsed, tmp_path):
    content = table(f"{header},Level (V)", [(first + step * i, noisy(i, 0.1)) for i in range(8)])
    _, public, _ = published(tmp_path, content, {"x": "A", "y": "B"})
    assert public.data.series[0].x.tolist() == [first * (not elapsed) + step * i for i in range(8)]


def test_series_lose_their_order_and_keep_their_subjects(tmp_path):
    private, public, one = published(tmp_path, SUBJECTS, {})
    assert one.order != sorted(one.order)
    pairs = {
        (private.data.series[s].subject, new.subject)
        for s, new in zip(one.order, public.data.series, strict=True)
    }
    assert len(pairs) == 6 and public.comparisons[0].is_paired


def test_every_setting_is_either_allowed_or_known_to_be_left_out():
    personal = {"answer", "comment", "rubric", "mark", "reviewed"}
    assert set(Settings.names()) - {*allowed.SETTINGS, *ReadSettings.names()} == {
        "exclude",
        "keep",
        *personal,
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [("# column,y", "# column,z"), ("Roll 1,,,", "Roll 1,,,x"), ("station-timing", "other"),
     (",10.0", ",nan"), (",10.0", ""), ("series,", "#"), ("\r\n#", "\r\n\r\n#")],
)  # fmt: skip
def test_an_altered_table_is_refused(old, new, tmp_path):
    one = published(tmp_path, roll(0), {})[2]
    path = tmp_path / "0/data" / one.path
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    assert [finding.code for finding in read(path, Settings(), "a").findings] == ["altered-table"]


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    sent = Submission(system="Canvas", student="oakflo", id="8812", original="a.csv")
    names = ["zelda.csv", "Ida Voss/run.csv", "x_4455667.csv", "decay.csv", "20310456_lux.csv"]
    files = {f"data/lab/{name}": "" for name in (*names, *(f"{n}_boyle.csv" for n in ("kim", "joe", "sue")))}
    files |= {
        "data/lab/.submissions.json": encode_record([sent]),
        "roster.csv": 'name,id,email\nAnn Lee,7001,al77@x.edu\n"García, José",7002,\nMax Ball,7003,\n'
        "Li An,20310456,\n李小龍,12,\n",
        "answers.csv": "student,answer\nUna Roe,1\nlab/decay.csv,2\n",
    }
    course = write(tmp_path_factory.mktemp("known"), files)
    datasets = find_datasets(course / "data")
    return KnownNames(course, datasets, whole_class(course, datasets).parties)


@pytest.mark.parametrize(
    "text",
    [
        "Ann", "timed by LEE", "AnnLee", "leeann", "garcia", "Jose’s", "t7001", "al77", "Li", "李小龍的时间",
        "Max's time", "max ball", "Flo Oak", "Flo", "run 8812", "Zelda", "voss", "4455667", "Roe", "Joe",
        "Max", "2031-03-14", "14/3/31", "14 March", "at 13:47", "who@else.org",
    ],
)  # fmt: skip
def test_a_text_that_may_give_someone_away_is_refused(known, text):
    texts = FreeTexts(known, {}, [])
    texts.admit(text, CONDITION, "a condition in data/a.csv", may_be_person=True)
    with pytest.raises(
        UserError, match=r"(?s)a condition in data/a\.csv: .*--rename .*--leave-out .*--allow "
    ):
        texts.check()
    for texts in (FreeTexts(known, {text: "one"}, []), FreeTexts(known, {}, [text])):
        texts.admit(text, CONDITION, "")
        texts.check()


@pytest.mark.parametrize(
    "text",
    [
        "Channel", "sleep", "Max height", "steel ball", "an hour", "12 V", "170011", "decay", "boyle",
        "lux", "1:10", "0.5 mg", "Marker 2", "decay 2",
    ],
)  # fmt: skip
def test_a_coincidence_is_not(known, text):
    texts = FreeTexts(known, {}, [])
    assert texts.admit(text, CONDITION, "", may_be_person=True) == text
    texts.check()


def test_an_ordinary_word_counts_in_its_bearers_own_file(known):
    assert known.in_text("Max height", owner="Max Ball") == "Max Ball in the roster"


def test_ids_that_were_read_as_numbers(known):
    assert known.in_numbers(np.array([7001.0, 7002, 7003])) == "7001"
    assert known.in_numbers(np.array([1.5, 2.5, 20310456])) == "20310456"
    assert not known.in_numbers(np.arange(6000.0, 9000))
    assert not known.in_numbers(np.array([7001.0, *range(1500, 9000, 200)]))


@pytest.mark.parametrize(
    ("header", "keys", "where"),
    [
        ("Angle,Zelda", {}, "a column of data/zelda.csv"),
        ("Angle,Level (zelda)", {}, "a unit in data/zelda.csv"),
        ("Angle,Zelda (zelda)", {}, "a unit in data/zelda.csv"),
        ("Angle,Level", {"model": "zelda*x", "start": {"zelda": 1}}, "`model` of data/zelda.csv"),
        ("Angle,Level", {"experiment": "own"}, "the experiment own in config.yaml"),
    ],
)
def test_each_kind_of_free_text_passes_the_gate(header, keys, where, tmp_path):
    config = {"datasets": {"*": keys}, "experiments": {"own": {"extends": "generic", "title": "By Zelda"}}}
    content = table(header, [(i, noisy(i, 0.1)) for i in range(1, 8)])
    course = write(tmp_path / "a", {"data/zelda.csv": content, "config.yaml": yaml.safe_dump(config)})
    public = PublicCourse(keys_of(course), tmp_path / "b", {}, [])
    public.add("zelda.csv", analysis_of(course, "zelda.csv"))
    with pytest.raises(UserError, match=f"{where}: matches the name of data/zelda.csv"):
        public.finish()


def test_the_key_is_made_once_and_earlier_ids_stay_traceable(tmp_path):
    assert key_of(tmp_path) == key_of(tmp_path) != key_of(write(tmp_path / "other", {"data/a": ""}))
    for name in ("a.csv", "b.csv", "b.csv"):
        write_ids(tmp_path, [Traced(name, "Roll 1", "Lee, Ann", f"own {name}", "")])
    assert (tmp_path / "archive-ids.csv").read_text().splitlines()[1:] == [
        f'{name},Roll 1,"Lee, Ann",own {name},' for name in ("a.csv", "b.csv")
    ]
    with pytest.raises(UserError, match="is damaged"):
        key_of(write(tmp_path, {"archive.key": ""}))
