import re

import pytest
from labreport.resources import PACKAGE

STAGES = ["formats", "cells", "layout", "columns", "series"]


@pytest.mark.parametrize("stage", ["", *STAGES])
def test_a_stage_knows_only_those_before_it(stage):
    sources = [path for path in (PACKAGE / "ingest" / stage).glob("*.py") if path.name != "__init__.py"]
    imported = {
        name for path in sources for name in re.findall(r"labreport\.ingest\.(\w+)", path.read_text())
    }
    assert imported and imported.isdisjoint(STAGES[STAGES.index(stage) + 1 :] if stage else STAGES)
