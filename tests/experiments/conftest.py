import textwrap

import labreport
import pytest


@pytest.fixture
def analyze(tmp_path):
    """Analyse text as a file of a course."""

    def analyzer(text, path="lab/a.csv", **settings):
        file = tmp_path / "data" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text), encoding="utf-8")
        return labreport.analyze(file, **settings)

    return analyzer
