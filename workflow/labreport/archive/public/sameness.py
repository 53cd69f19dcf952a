"""Whether a public result equals the private one."""

from typing import Any

import msgspec

from labreport.archive.comparing import agree
from labreport.choosing.track import MOST_STRETCHES
from labreport.grading.marks.rubric import NO_EXPECTED, UNCHECKED
from labreport.result import Result

ANY_ORIGIN = ("model", "noisy", "n", "headline", "r_squared", "conditions", "expected", "percent_difference")
OF_MARKING = (NO_EXPECTED.code, UNCHECKED.code)  # which only a rubric gives
OTHERS = ("confidence", "textbook", "rivals", "comparisons")


def difference(private: Result, public: Result, order: list[int], elapsed: bool) -> str:
    """The first part that differs, if any. With `elapsed`, of those that no origin of time changes."""
    old, new = _parts(private, order, elapsed), _parts(public, list(range(len(public.series))), elapsed)
    return next((name for name in old if not agree(old[name], new[name])), "")


def _parts(result: Result, order: list[int], elapsed: bool) -> dict[str, Any]:
    every = [result.series[s] for s in order]
    parts = {name: _numbers(getattr(result, name)) for name in (*ANY_ORIGIN, *OTHERS * (not elapsed))}
    parts["model"] = [result.model, result.noisy]
    parts["series"] = [_numbers((one.n, one.headline) if elapsed else one) for one in every]
    if not elapsed:
        places = {one.name: at for at, one in enumerate(every)}
        for name in ("stretches", "predictions"):
            parts[name] = _numbers(
                sorted(getattr(result, name), key=lambda each: places.get(each.series, -1))
            )
    if len(result.stretches) == MOST_STRETCHES:  # then only those of the first runs are listed
        parts["stretches"] = MOST_STRETCHES
    parts["findings"] = sorted({(f.code, f.matters) for f in result.findings if f.code not in OF_MARKING})
    return parts


def _numbers(value: Any) -> Any:
    """Without the texts, which name series and may have been renamed."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.astuple(value)
    if isinstance(value, list | tuple):
        return [*map(_numbers, value)]
    return None if isinstance(value, str) else value
