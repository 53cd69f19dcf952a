import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from courses import ROOT, labreport, roll, write
from labreport import analyze
from labreport.errors import UserError
from labreport.experiments import examples
from labreport.report.pdf import load_weasyprint


def test_fit_prints_what_python_returns_and_writes_the_folder(tmp_path):
    path = write(tmp_path, {"a.csv": roll(1)}) / "a.csv"
    done = labreport("fit", path, "--json", "--out", tmp_path / "out", "--set", "unit=cm/s")
    assert done.stdout == analyze(path, unit="cm/s").to_json() == (tmp_path / "out/result.json").read_text()
    assert json.loads(done.stdout)["headline"]["value"] == pytest.approx(150, abs=5)
    assert sorted(os.listdir(tmp_path / "out")) == [
        "data.csv", "diagnostics.svg", "fit.svg", "report.html", "report.pdf", "result.json", "series.csv",
    ]  # fmt: skip


def test_fit_exits_1_on_an_unreadable_file_and_2_on_a_missing_one(tmp_path):
    assert (
        "a.csv: unreadable"
        in labreport("fit", write(tmp_path, {"a.csv": "hello"}) / "a.csv", status=1).stdout
    )
    assert labreport("fit", "b.csv", status=2, cwd=tmp_path).stderr == "labreport: there is no file b.csv\n"


def test_fit_and_init_never_overwrite_the_users_files(tmp_path):
    write(tmp_path, {"data.csv": roll(1), "config.yaml": "mine"})
    assert "overwrite" in labreport("fit", "data.csv", "--out", ".", status=2, cwd=tmp_path).stderr
    assert "exists" in labreport("init", tmp_path, status=2).stderr
    assert [(tmp_path / name).read_text() for name in ("data.csv", "config.yaml")] == [roll(1), "mine"]


def test_without_pango_the_message_gives_the_line_that_installs_it(tmp_path):
    write(
        tmp_path, {"a.csv": roll(1), "broken/weasyprint.py": "raise OSError('cannot load library libpango')"}
    )
    done = labreport("fit", "a.csv", "--out", "out", status=2, cwd=tmp_path, env={"PYTHONPATH": "broken"})
    assert "install" in done.stderr and "pango" in done.stderr and len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("system", "machine", "line"),
    [
        ("Linux", "aarch64", "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"),
        ("Darwin", "x86_64", "brew install pango"),
        # The variable is as in "Missing Library" of WeasyPrint 70's First Steps.
        (
            "Darwin",
            "arm64",
            "brew install pango && "
            "export DYLD_FALLBACK_LIBRARY_PATH=/opt/homebrew/lib:$DYLD_FALLBACK_LIBRARY_PATH",
        ),
    ],
)
def test_the_line_that_installs_pango_suits_the_machine(tmp_path, monkeypatch, system, machine, line):
    monkeypatch.syspath_prepend(write(tmp_path, {"weasyprint.py": "raise OSError('cannot load library')"}))
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.machine", lambda: machine)
    with pytest.raises(UserError) as refusal:
        load_weasyprint.__wrapped__()
    assert str(refusal.value).endswith(f": {line}")


def test_loading_the_workflow_imports_no_numerical_library():
    code = (
        "import sys, labreport.cli, labreport.pipeline.runner; print({'numpy', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_dataframe_shows_itself_in_a_notebook():
    table = pd.DataFrame({"<dose>": [1, 2, 3, 4], "effect": [2.1, 3.9, 5.9, 8.1]})
    result = analyze(table, predict={"x": np.array([2.5])})
    assert result.predictions[0].value == pytest.approx(5)
    assert "2.000 ± 0.063" in repr(result) and "2.000 ± 0.063" in result._repr_html_()
    assert "<dose>" not in result._repr_html_()


def test_the_committed_example_semester_is_the_simulated_one():
    committed = {name: ROOT / "data" / name for name in examples.example_files() if name.endswith(".csv")}
    if not all(path.exists() for path in committed.values()):
        pytest.skip("data/ holds another course")
    assert {
        name: path.read_bytes() for name, path in committed.items()
    }.items() <= examples.example_files().items()
