"""Makes docs/report.png and docs/desk.png from the file that the README shows.

python scripts/make_pictures.py    # needs Chromium, Playwright and pdftoppm
"""

import io
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
LABREPORT = [sys.executable, "-m", "labreport"]
CONFIG = """\
datasets:
  "ball/**":
    expected: 1.5 ± 0.1 m/s
    rubric: {readable: 2, units: 1, answer: 3, uncertainty: 1, expected: 3}
"""
TOP_OF_PAGE = ["-r", "100", "-x", "40", "-y", "35", "-W", "750", "-H", "610"]
WINDOW = {"width": 1280, "height": 690}


def save(png: bytes, name: str) -> None:
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture.quantize(128, Image.Quantize.MAXCOVERAGE).save(ROOT / "docs" / name, optimize=True)


def report(file: Path, out: Path) -> bytes:
    subprocess.run([*LABREPORT, "fit", file, "--out", out], check=True)
    return subprocess.check_output(["pdftoppm", "-png", "-singlefile", *TOP_OF_PAGE, out / "report.pdf"])


def desk(course: Path) -> bytes:
    subprocess.run([*LABREPORT, "run", course], check=True)
    with subprocess.Popen([*LABREPORT, "desk", course, "--no-browser"], stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().split()[-1].decode()
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport=WINDOW)
                page.goto(f"{address}file/ball/roll.csv", wait_until="networkidle")
                page.get_by_text("PDFs are up to date").wait_for()
                return page.screenshot()
        finally:
            server.terminate()


if __name__ == "__main__":
    text = re.search(r"```csv roll\.csv\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1]
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch)
        (course / "data/ball").mkdir(parents=True)
        (course / "data/ball/roll.csv").write_text(text, "utf-8")
        (course / "config.yaml").write_text(CONFIG, "utf-8")
        save(report(course / "data/ball/roll.csv", course / "report"), "report.png")
        save(desk(course), "desk.png")
