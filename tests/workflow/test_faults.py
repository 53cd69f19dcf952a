import os
import random
import resource
import shutil
import signal
import subprocess
import time

import psutil
import pytest
from courses import THOROUGH, checksums, command, labreport, on_the_path, roll, rolls, run, summary, write

DATASETS = 60 if THOROUGH else 12


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """The checksums of an undisturbed build, and how long it took."""
    course = write(tmp_path_factory.mktemp("clean"), rolls(DATASETS))
    start = time.monotonic()
    run(course)
    return checksums(course / "results"), time.monotonic() - start


def start(course):
    return subprocess.Popen(
        command("run", course, "--cores", 2), stderr=subprocess.PIPE, text=True, start_new_session=True
    )


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def survivors(process):
    """The live processes of a run, found by its session even when their parent is gone."""
    found = []
    for other in psutil.process_iter(["status"]):
        try:
            if other.info["status"] != psutil.STATUS_ZOMBIE and os.getsid(other.pid) == process.pid:
                found.append(other)
        except ProcessLookupError:
            continue
    return found


def assert_recovers(course, expected):
    for name, checksum in checksums(course / "results").items():
        assert name.endswith(".part") or checksum == expected[name], f"{name} is half-written"
    run(course)
    assert checksums(course / "results") == expected


def test_kills_at_random_moments(tmp_path, clean):
    expected, duration = clean
    course, rng = write(tmp_path, rolls(DATASETS)), random.Random(1)
    raw = checksums(course / "data")
    for attempt in range(10 if THOROUGH else 2):
        shutil.rmtree(course / "results", ignore_errors=True)
        process = start(course)
        time.sleep(rng.uniform(0.1, 0.95) * duration)
        (os.killpg if attempt % 2 else os.kill)(process.pid, signal.SIGKILL)
        process.communicate()
        wait_for(lambda process=process: not survivors(process))
        assert_recovers(course, expected)
        assert checksums(course / "data") == raw


def test_a_second_run_is_refused_and_ctrl_c_stops_the_first(tmp_path, clean):
    course = write(tmp_path, rolls(DATASETS))
    process = start(course)
    wait_for(lambda: any(course.glob("results/reports/*/*/result.json")))
    process.send_signal(signal.SIGSTOP)
    assert "another run is working" in run(course, status=2).stderr
    os.killpg(process.pid, signal.SIGINT)
    process.send_signal(signal.SIGCONT)
    assert "run the same command again" in process.communicate()[1]
    assert process.returncode == 1 and not survivors(process)
    assert_recovers(course, clean[0])


@pytest.mark.parametrize("victim", ["worker", "loader"])
def test_a_process_that_dies_is_replaced(tmp_path, clean, victim):
    course = write(tmp_path, rolls(DATASETS))
    process = start(course)
    wait_for(lambda: any(course.glob("results/reports/*/*/result.json")))
    [loader] = psutil.Process(process.pid).children()
    (loader if victim == "loader" else loader.children()[0]).kill()
    process.communicate()
    assert process.returncode == 0
    assert checksums(course / "results") == clean[0]


def test_files_that_cannot_be_written(tmp_path, clean):
    """A limit on file size fails a write part-way, as a full disk does."""
    course = write(tmp_path, rolls(DATASETS))
    done = run(
        course, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))
    )
    assert "File too large" in done.stderr.splitlines()[-1]
    assert_recovers(course, clean[0])


SABOTAGE = """
import os, sys, time
def sabotage(event, arguments):
    if event == "open" and "labreport.pipeline.steps" in sys.modules:
        if str(arguments[0]).endswith("group0.csv"):
            os.abort()
        if str(arguments[0]).endswith("group1.csv"):
            time.sleep(1000)
sys.addaudithook(sabotage)
"""


def test_a_file_that_crashes_or_hangs_a_worker_costs_only_its_own_report(tmp_path):
    course = write(tmp_path / "course", rolls(3) | {"config.yaml": "timeout: 6", "data/rise/a.csv": roll(9)})
    write(tmp_path, {"sabotage/sitecustomize.py": SABOTAGE})
    done = run(course, env={"PYTHONPATH": on_the_path(tmp_path / "sabotage")}, status=1)
    assert "failed on data/ball/group0.csv: in the ingest step its process died" in done.stderr
    assert "failed on data/ball/group1.csv: in the ingest step it was still running after 6 s" in done.stderr
    assert [row["findings"] == "failed" for row in summary(course).values()] == [True, True, False, False]
    # The other lab's feedback neither waits for these files nor minds them, though it has a report to redo.
    (course / "results/reports/rise/a.csv/report.pdf").write_bytes(b"")
    sabotaged = {"PYTHONPATH": on_the_path(tmp_path / "sabotage")}
    done = labreport("feedback", "rise", "--out", tmp_path / "up.zip", "--course", course, env=sabotaged)
    assert "1 report" in done.stdout and not done.stderr

    run(course)
    assert all(row["value"] for row in summary(course).values())
