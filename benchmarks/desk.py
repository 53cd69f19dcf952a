"""Times a decision at the desk beside a rerun of the workflow, and prints its rows of docs/performance.md.

    python benchmarks/desk.py [COUNT]     1,000 datasets by default: about five minutes on two cores

A decision is timed in Chromium, from the click on a point to the frame that shows the new result.
"""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright
from timing import BIN, RUN, Row, median_times, print_rows, run, semester, shown

CLICKS = 15
WATCH = """() => {
    const before = document.getElementById("decided")?.textContent;
    window.took = new Promise((done) => addEventListener("pointerup", ({ timeStamp }) => {
        const look = () => document.getElementById("decided")?.textContent === before
            ? requestAnimationFrame(look)
            : setTimeout(() => done((performance.now() - timeStamp) / 1000));
        look();
    }, { once: true }));
}"""


def rerun(course):
    path = course / "data/ball/section1/group0000.csv"
    station = len(path.read_text().splitlines())
    with path.open("a") as file:
        file.write(f"{station / 1.5:.2f},{station}\n")
    return run(RUN, course)


def decisions(page, address, files, busy):
    for file in files:
        page.goto(f"{address}file/{file}")
        if busy:  # as when the grader has paused, and the PDFs of earlier decisions are being made
            page.wait_for_timeout(4000)
        page.evaluate(WATCH)
        page.click("[data-place='0.4']")
        yield page.evaluate("took")


def main(count):
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        course = semester(Path(home), count, 0)
        run(RUN, course)
        (workflow,) = median_times(lambda: rerun(course))
        files = sorted(path.relative_to(course / "data") for path in course.glob("data/ball/*/*.csv"))
        command = [BIN / "labreport", "desk", course, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
            try:
                address = re.search(r"http\S+", desk.stdout.readline())[0]
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(address)
                page.get_by_text("PDFs are up to date").wait_for(timeout=0)
                quiet = list(decisions(page, address, files[1 : 1 + CLICKS], busy=False))
                busy = list(decisions(page, address, files[-CLICKS:], busy=True))
            finally:
                desk.terminate()
    work = f"A decision at the desk, against a one-file rerun of {count:,} datasets"
    rows = {work: quiet, "The same while the workflow is running": busy}
    print_rows(Row.against(name, statistics.median(times), workflow) for name, times in rows.items())
    print(f"\nThe slowest of {2 * CLICKS} decisions took {shown(max(quiet + busy))}.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
