"""How a finding names a reading and its cell."""

from labreport import rounding
from labreport.dataset import Axis, Dataset, Series, cell_name
from labreport.fit.plan import Plan


def written(axis: Axis, value: float, digits: int = 6) -> str:
    """A reading, as "4.34 s"."""
    return rounding.with_unit(rounding.number(value, 13 if abs(value) >= 1e5 else digits), axis.unit)


def typed(dataset: Dataset, series: Series, key: str, i: int) -> str:
    """What the student wrote in the cell that stands for a point's "x" or "y"."""
    axis, values = dataset.own(series, key)
    return written(axis, values[i])


def reading(axis: Axis, value: float) -> str:
    return f"{axis.symbol} = {written(axis, value)}"


def whose(plan: Plan, s: int, where: str) -> str:
    """As " (Trial 2)", unless there is one series or the place already names it."""
    name = plan.name_of(s)
    return f" ({name})" * (len(plan.dataset.series) > 1 and not where.endswith(f" of {name}"))


def place(series: Series, axis: str, i: int) -> str:
    """As "cell B7" or "row 7"."""
    row, column = (series.x_cells if axis == "x" else series.y_cells)[i]
    name = f"cell {cell_name(row, column)}" if column else f"row {row}"
    return f"{name} of {series.sheet}" if series.sheet else name
