"""The series of several tables as one list: without copies, joined where a table goes on, and named."""

import re
from collections import Counter

import numpy as np
from msgspec.structs import replace

from labreport.dataset import LeftOut, Readings
from labreport.ingest.headers import subject_in, tags_in
from labreport.ingest.series.runs import Extract, Run
from labreport.ingest.series.splitting import MOST_CONDITIONS
from labreport.ingest.series.statistics import statistic_of

LONGEST_CAPTION = 40  # characters


def without_copies(extracts: list[Extract]) -> tuple[list[Extract], list[LeftOut]]:
    """People copy their numbers, or their averages, to a second table to draw a chart from."""
    kept: list[Extract] = []
    left_out = []
    seen: set[bytes] = set()
    for found in extracts:
        table, reason = found.match.table, None
        keys = [b"".join(axis.values.tobytes() for axis in run.axes) for run in found.runs]
        if kept and keys and not tags_in(f"{table.caption} {table.sheet}") & {"run", "subject"}:
            if seen.issuperset(keys):
                reason = "a copy of an earlier table"
            elif found is extracts[-1] and len(keys) == 1:
                reason = _statistic(found.runs[0], [run for one in kept for run in one.runs])
        if reason:
            left_out.append(table.omitted(reason))
        elif kept and _carries_on(found, kept[-1]):
            kept[-1] = replace(kept[-1], runs=[_joined(kept[-1].runs[0], found.runs[0])])
        else:
            seen.update(keys)
            kept.append(found)
    return kept, left_out


def _statistic(run: Run, earlier: list[Run]) -> str | None:
    for shared, own in ((0, 1), (1, 0)):
        same = len(earlier) > 1 and all(
            np.array_equal(run.axes[shared].values, one.axes[shared].values) for one in earlier
        )
        if same and (
            name := statistic_of(run.axes[own].values, np.array([one.axes[own].values for one in earlier]))
        ):
            return f"the {name} of the earlier series"
    return None


def _carries_on(found: Extract, before: Extract) -> bool:
    """Whether a table is the rest of the one before it, under a repeated header."""
    if len(found.runs) != 1 or len(before.runs) != 1 or found.match.table.caption:
        return False
    one, two = before.runs[0], found.runs[0]
    alike = {
        (*(column.header.text for column in run.columns.values()), run.sheet, run.name) for run in (one, two)
    }
    plain = all(each.errors is None for run in (one, two) for each in run.readings.values())
    onward = [
        later.values[0] > earlier.values.max() for earlier, later in zip(one.axes, two.axes, strict=True)
    ]
    return len(alike) == 1 and plain and bool(onward[0] and (onward[1] or not found.match.experiment.timed))


def _joined(one: Run, two: Run) -> Run:
    readings = {
        name: Readings(
            np.concatenate([first.values, second.values]), np.concatenate([first.cells, second.cells])
        )
        for name, first in one.readings.items()
        for second in [two.readings[name]]
    }
    return replace(one, readings=readings, unbroken=one.unbroken + two.unbroken * (one.unbroken == one.size))


def named_runs(extracts: list[Extract]) -> list[Run]:
    """Each series named after its sheet, caption and column, as far as these differ; and its condition."""
    sheets = Counter(found.match.table.sheet for found in extracts)
    runs, stems = [], []
    for found in extracts:
        table = found.match.table
        caption = table.caption.strip("#-=: ")[:LONGEST_CAPTION] if sheets[table.sheet] > 1 else ""
        place = f"{table.sheet if len(sheets) > 1 else ''} {caption}".strip()
        for run in found.runs:
            subject = run.subject or subject_in(place)
            runs.append(replace(run, name=f"{place} {run.name}".strip(), subject=subject))
            x, y, *_ = (column.header.condition for column in run.columns.values())
            own = y or x or ("" if found.keys else run.name)
            stems.append(
                [re.sub(r"[\d\W_]+", " ", text.replace(subject, "")).strip() for text in (own, place)]
            )
    return runs if any(run.condition for run in runs) else _with_conditions(runs, stems)


def _with_conditions(runs: list[Run], stems: list[list[str]]) -> list[Run]:
    """Names such as ctrl_1 and treat_1 give conditions, if one of them is a control."""
    for texts in zip(*stems, strict=True):
        distinct = sorted(set(texts))
        if (
            1 < len(distinct) <= MOST_CONDITIONS
            and all(distinct)
            and "control" in tags_in(" ".join(distinct))
        ):
            return [replace(run, condition=text) for run, text in zip(runs, texts, strict=True)]
    return runs


def unique_names(named: list[tuple[str, str]], noun: str) -> list[str]:
    """From each series' name and condition."""
    names = [name or f"{noun} {at}" for at, (name, _) in enumerate(named, 1)]
    counts = Counter(names)
    for at, (_, condition) in enumerate(named):
        names[at] += f" ({condition})" if counts[names[at]] > 1 and condition else ""
    counts, seen = Counter(names), Counter[str]()
    for at, name in enumerate(names):
        seen[name] += 1
        names[at] += f" ({seen[name]})" if counts[name] > 1 else ""
    return names
