import numpy as np
import pytest
from classroom import STATIONS, analysis, dataset, timings
from courses import THOROUGH, write
from labreport import interpret
from labreport.grading.pages.index import index_html
from labreport.grading.pages.matches import same_numbers, sample
from labreport.settings import Settings


def changed(times, *places):
    times = times.copy()
    times[list(places)] += 0.07
    return times.round(2)


COPIES = {
    "the same": lambda t: analysis(t),
    "reordered": lambda t: analysis(t[::-1], STATIONS[::-1]),
    "in ms and cm": lambda t: analysis(t * 1000, STATIONS * 100, ("ms", "cm")),
    "in cm, unlabelled": lambda t: analysis(t, STATIONS * 100),
    "in rounded feet": lambda t: analysis(t, (STATIONS * 3.281).round(2), ("s", "ft")),
    "in rounded minutes": lambda t: analysis((t / 60).round(4), units=("min", "m")),
    "in single precision": lambda t: analysis(t.astype(np.float32)),
    "one changed": lambda t: analysis(changed(t, 0)),
    "two changed": lambda t: analysis(changed(t, 3, 8)),
    "two changed, in minutes": lambda t: analysis(changed(t, 3, 8) / 60, units=("min", "m")),
    "one removed": lambda t: analysis(t[1:], STATIONS[1:]),
}


def groups(analyses):
    return same_numbers([sample(name, one) for name, one in analyses.items()])


def test_3000_honest_datasets_and_planted_copies():
    rng = np.random.default_rng(0)
    times = [timings(rng, rng.uniform(0.8, 2.0)) for _ in range(3000)]
    samples = [sample(str(n), analysis(t)) for n, t in enumerate(times)]
    assert same_numbers(samples) == []
    planted = {n: f"{kind} of {n}" for n, kind in enumerate(list(COPIES) * 10)}
    samples += [sample(name, COPIES[name.rpartition(" of ")[0]](times[n])) for n, name in planted.items()]
    found = [group.datasets for group in same_numbers(samples)]
    assert found == sorted([str(n), name] for n, name in planted.items())


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_in_a_class_of_two(kind):
    times = timings(np.random.default_rng(1))
    (group,) = groups({"a": analysis(times), "b": COPIES[kind](times)})
    assert group.differing == 2 * ("two" in kind) + ("one" in kind)


@pytest.mark.parametrize(("step", "scatter"), [(0.1, 0.08), (1 / 30, 0.02), (0.01, 0.008)])
def test_coarse_clocks_agree_by_chance_and_are_not_flagged(step, scatter):
    rng = np.random.default_rng(2)
    exact = 0.3 + STATIONS / 1.5 + rng.normal(0, scatter, (600, 10))
    times = (np.round(exact / step) * step).round(3)
    assert ((times[:, None] == times).sum(axis=2) >= 8).sum() > 2 * len(times)
    assert groups({str(n): analysis(t) for n, t in enumerate(times)}) == []


CLOCKS = {  # stations, resolution in s, and scatter in s
    "a 1 s clock": (5, 1, 0.15),
    "30-frame video": (5, 1 / 30, 0.005),
    "photogates": (5, 0.01, 0.001),
    "ten photogates": (10, 0.01, 0.001),
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_at_most_one_honest_class_in_twenty_shows_a_pair(clock):
    stations, step, scatter = CLOCKS[clock]
    rng, classes = np.random.default_rng(5), 200 if THOROUGH else 20
    x = STATIONS[:stations] * (1 if step == 1 else 0.2)

    def student():
        exact = x / rng.normal(0.6 if step == 1 else 1.5, 0.1) + rng.normal(0, scatter, stations)
        return analysis((np.round(exact / step) * step).round(3), x)

    # Classes are drawn from one population, as fitting takes longer than comparing.
    everyone = [sample(str(n), student()) for n in range(2000 if THOROUGH else 120)]
    drawn = ([everyone[n] for n in rng.choice(len(everyone), 30, replace=False)] for _ in range(classes))
    accused = sum(bool(same_numbers(one)) for one in drawn)
    assert accused <= classes / 20


def test_a_student_and_her_partners_are_not_paired(tmp_path):
    same = analysis(timings(np.random.default_rng(1)))
    write(tmp_path, {"roster.csv": "name,group\nAnn Lee,1\nBen Ash,1\nCy Elm,2\n"})
    for other, paired in (("ann_lee_again", False), ("ben_ash", False), ("cy_elm", True)):
        page = index_html([("ball/ann_lee.csv", same), (f"ball/{other}.csv", same)], tmp_path, "", None)
        assert (b"Same numbers (1)" in page) == paired


def test_a_file_that_many_share_is_one_set():
    rng = np.random.default_rng(3)
    shared = timings(rng)
    analyses = {f"copy{n:02}": analysis(changed(shared, n % 10) if n % 3 else shared) for n in range(30)}
    (group,) = groups(analyses | {f"own{n}": analysis(timings(rng)) for n in range(30)})
    assert group.datasets == list(analyses)


def test_identical_exact_lines_are_what_a_coarse_clock_gives():
    lines = {name: analysis(STATIONS * step) for name, step in (("a", 5), ("b", 5), ("c", 7))}
    assert groups(lines) == []


def test_long_files_with_their_runs_in_another_order():
    rng = np.random.default_rng(4)
    clock = np.arange(2000) / 50
    runs = [(clock, (0.4 * clock + rng.normal(0, 0.01, 2000)).round(3)) for _ in range(4)]
    files = {"a": runs[:2], "b": runs[1::-1], "c": runs[2:]}
    analyses = {
        n: interpret.analyze(dataset(*r, experiment="motion-track"), Settings()) for n, r in files.items()
    }
    assert [group.datasets for group in groups(analyses)] == [["a", "b"]]
