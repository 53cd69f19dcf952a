"""The errors that a file or the settings state for a column."""

import numpy as np

from labreport import units
from labreport.experiments.schema import Variable
from labreport.ingest.cell import text_of
from labreport.ingest.columns.evidence import Rank, rank
from labreport.ingest.columns.matcher import Match
from labreport.ingest.layout.labels import required
from labreport.ingest.layout.table import Column
from labreport.ingest.refusal import Unreadable
from labreport.ingest.series.values import Numbers, numbers_in
from labreport.ingest.vocabulary import TAGS
from labreport.settings import ReadSettings
from labreport.spacing import middle
from labreport.wording import folded, quoted

SIGNED = 1 / 3  # a column with this share of negative numbers holds residuals, not uncertainties
STEP = 0.6  # of the distance between rows: a Δ that is larger is that distance itself


def error_columns(match: Match) -> dict[Column, Column]:
    """Each column of a variable that has a column of errors, and that column."""
    candidates = [
        c for c in match.spare if c.role != "other" and c.header.tags & {"error", "spread", "delta"}
    ]
    found: dict[Column, Column] = {}
    for column in filter(_holds_errors, map(_without_signs, candidates)):
        tags = column.header.tags
        for owner in _owners(column, match, each=len(candidates) >= len(match.bindings)):
            if "error" in tags or (owner not in found and ("spread" in tags or _is_no_step(column, owner))):
                found[owner] = column
    return found


def _holds_errors(column: Column) -> bool:
    """One slip of the sign does not change what a column is: the fit's check will name it."""
    negative = np.count_nonzero(column.values < 0)
    signed = negative > 1 and negative >= SIGNED * column.count
    return (
        column.is_numeric and not signed and ("error" in column.header.tags or bool(np.nanmax(column.values)))
    )


def _owners(column: Column, match: Match, each: bool) -> list[Column]:
    """The columns that the errors belong to. `each`: there are enough for every trial to have its own."""
    header = column.header
    used = list(dict.fromkeys(owner for binding in match.bindings for owner in binding.values()))
    named = [owner for owner in used if _names(column, owner)] or _of_its_kind(column, match, used)
    if len(named) == 1 or (not named and (header.measured or header.unit not in ("", "%"))):
        return named
    if same_run := [owner for owner in named if header.run and owner.header.run == header.run]:
        return same_run
    if not each:  # one column after several trials is their spread, unless it is called an uncertainty
        return named if "error" in header.tags and "mean" not in header.tags else []
    order = [other.where for other in match.table.columns]
    return [owner for owner in named or used if owner.where == order[order.index(column.where) - 1]]


def _of_its_kind(column: Column, match: Match, used: list[Column]) -> list[Column]:
    """Those of the variable that the errors are named after, or else those in a unit like theirs."""
    header = column.header
    variables = [name for name in match.bindings[0] if rank(header, match.experiment, name) >= Rank.NAME]
    named = list(dict.fromkeys(binding[name] for binding in match.bindings for name in variables))
    has_unit = header.unit not in ("", "%")
    return named or [owner for owner in used if has_unit and units.factor(header.unit, owner.header.unit)]


def _without_signs(column: Column) -> Column:
    if column.is_numeric or column.cells.dtype != object:
        return column
    signs = (text_of(cell).removeprefix("±").removeprefix("+/-").removeprefix("+-") for cell in column.cells)
    return column.holding(np.array(list(signs), object))


def _names(error: Column, owner: Column) -> bool:
    """Whether the name of a column of errors says that they are this column's."""
    ours, theirs = error.header, owner.header
    if ours.symbol and theirs.symbol:
        return ours.symbol == theirs.symbol
    if ours.stem and ours.stem == theirs.stem:
        return True
    if ours.measured:
        trial = theirs.role in ("run", "subject") and units.dimension(ours.unit) == units.dimension(
            theirs.unit
        )
        return ours.role == theirs.role or trial
    words = {
        word
        for word in folded(ours.name).replace("_", " ").split()
        if TAGS.get(word) not in ("error", "spread", "filler")
    }
    return bool(words) and words <= set(folded(theirs.name).replace("_", " ").split())


def _is_no_step(column: Column, owner: Column) -> bool:
    """Δt is an uncertainty to some and the time between stations to others."""
    steps = np.abs(np.diff(owner.values[np.isfinite(owner.values)]))
    sizes = column.values[np.isfinite(column.values)]
    return middle(sizes) < STEP * middle(steps) and column.header.unit in ("", owner.header.unit)


def stated_errors(
    match: Match, column: Column, numbers: Numbers, key: str, source: Column | None, settings: ReadSettings
) -> tuple[np.ndarray | None, str]:
    """A column's errors in its own unit, and where they come from. The setting `key` outranks the file."""
    molar_mass = match.experiment.molar_mass
    if (setting := getattr(settings, key, None)) is not None:
        if str(setting).lower() in ("none", "0", "0.0"):
            return None, ""
        if parsed := units.parse_measurement(setting):
            errors = _in_unit_of(numbers, np.full(len(numbers.values), parsed[0]), parsed[2], molar_mass)
            if parsed[0] <= 0 or errors is None:
                need = "be above zero" if parsed[0] <= 0 else f"be in a unit that converts to {numbers.unit}"
                message = f"The setting {key} is {quoted(str(setting))}, but it must {need}."
                raise Unreadable("bad-error", "Error not usable", message)
            return errors, f"the course, which gives {setting}"
        named = required(list(match.table.columns), key, str(setting))
        source = _without_signs(next((c for c in named if c.header.run == column.header.run), named[0]))
    if source is None:
        return numbers.errors, "" if numbers.errors is None else "the ± in the cells"
    own = numbers_in(source, Variable(unit=numbers.unit), None, molar_mass, settings)
    errors = _in_unit_of(numbers, own.values, own.unit, molar_mass)
    return own.values * np.nan if errors is None else errors, source.title


def _in_unit_of(
    numbers: Numbers, errors: np.ndarray, unit: str, molar_mass: float | None
) -> np.ndarray | None:
    if unit == "%":
        return errors * np.abs(numbers.values) / 100
    found = units.conversion(unit, numbers.unit, molar_mass) if unit and numbers.unit else (1.0, 0.0)
    return None if found is None else errors * found[0]
