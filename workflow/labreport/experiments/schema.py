"""What an experiment declares. docs/experiments.md describes each key."""

from collections.abc import Container, Iterator
from functools import cached_property
from itertools import product
from typing import Any, Literal, NamedTuple

from msgspec import Struct, field

from labreport import units
from labreport.models.formula import displayed, names_in, replaced
from labreport.wording import sentence


class Variable(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One of an experiment's `columns`."""

    names: tuple[str, ...] = ()
    unit: str | None = None  # gives the dimension, and is assumed. "" is a count, and None takes any unit
    label: str = ""
    symbol: str = ""  # as it is printed, if not as it is typed
    formulas: tuple[str, ...] = field(default=(), name="from")  # of other columns, for a file that lacks it
    exact: bool = False  # it is set or counted, so the scatter comes from another column
    default: float | None = None
    counts: str = ""  # the column whose name may state this count, as "Time of 10 swings" does
    numbered: Literal["", "station", "sample"] = ""  # what may be counted off in its place
    step: float | None = None  # from one such number to the next, unless the file or the settings say
    unnamed: Literal["", "subject", "any"] = ""  # columns with only a trial's name that show the experiment
    example: tuple[float, ...] = ()


class Limits(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Sizes beyond which a unit has probably slipped."""

    of: Literal["result", "level", "span"] = "result"  # the level of y; the span of an x with no unit
    low: float = 0
    high: float
    unit: str
    high_if_assumed: float | None = None  # a lower limit than `high`, for a file that leaves out a unit
    too_low: str = ""  # completes "perhaps ..."
    too_high: str = ""


class Alternative(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Another usual way to the result, which a student's answer may have taken."""

    x: str = ""
    y: str = ""
    result: str  # a formula of that line's `slope` or, with no line, of the columns: the mean over the rows


class Way(NamedTuple):
    """One set of columns from which x and y can be had."""

    x: str  # a formula of those columns and the constants
    y: str
    columns: tuple[str, ...]
    steps: dict[str, str]  # the formula of each column that is worked out on the way


class Experiment(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, dict=True):
    name: str
    extends: str = ""
    title: str = ""
    names: tuple[str, ...] = ()  # what a folder, a title or a header calls it
    recognised: Literal["title", "columns", "units"] = "columns"  # the least that it is known by
    columns: dict[str, Variable]
    constants: dict[str, float | str] = {}
    x: str
    y: str
    result: str = ""  # "g = 4*pi^2/slope". Without one, the model's own parameter is the result
    also: tuple[Alternative, ...] = ()
    quantity: str = ""  # the result in words or, without `result`, the slope of a straight line
    symbol: str = ""  # of that slope, or of the result as it is printed
    point: str = "point"
    series: str = "trial"
    plausible: tuple[Limits, ...] = ()
    molar_mass: float | None = None  # in g/mol, to convert between grams and moles
    shape: Literal["", "motion", "response"] = ""  # what y does in time
    peak: str = ""  # when a response usually peaks, counted from the first sample
    responder: str = ""  # the increase that makes a subject one
    timed: Literal["", "stations", "clock"] = ""
    tracked: str | dict[str, Any] = ""  # what it becomes when its times are the ticks of a sensor's clock
    defaults: dict[str, Any] = {}  # every other key: a dataset's settings

    def label(self, name: str) -> str:
        variable = self.columns[name]
        return variable.label or next((sentence(word) for word in variable.names if len(word) > 2), name)

    def shown(self, formula: str) -> str:
        return displayed(formula, {name: each.symbol for name, each in self.columns.items() if each.symbol})

    def unit(self, name: str) -> str:
        return units.standard(self.columns[name].unit or "")

    def columns_in(self, formula: str) -> list[str]:
        return [name for name in names_in(formula) if name in self.columns]

    @property
    def result_symbol(self) -> str:
        return self.symbol or self.result.rpartition("=")[0].strip() or self.quantity or "slope"

    @property
    def words(self) -> str:
        return self.quantity or self.result_symbol

    @property
    def plain(self) -> bool:
        """Whether the file's own numbers are fitted, in the file's own units."""
        direct = self.x in self.columns and self.y in self.columns
        return direct and not self.result and not any(each.formulas for each in self.columns.values())

    @property
    def is_open(self) -> bool:
        """Whether it says nothing of its two columns, so that any two will do."""
        return len(self.columns) == 2 and not any(each.names or each.unit for each in self.columns.values())

    @cached_property
    def ways(self) -> list[Way]:
        """The most direct first."""
        return list(self._ways(Way(self.x, self.y, (), {})))

    def _ways(self, way: Way) -> Iterator[Way]:
        needed = self.columns_in(f"{way.x} {way.y}")
        open_ = [name for name in needed if name not in way.columns]
        if not open_:
            yield way._replace(columns=tuple(name for name in self.columns if name in needed))
            return
        for chosen in product(*([None, *self.columns[name].formulas] for name in open_)):
            steps = {name: formula for name, formula in zip(open_, chosen, strict=True) if formula}
            words = {name: f"({formula})" for name, formula in steps.items()}
            kept = (*way.columns, *(name for name in open_ if name not in steps))
            yield from self._ways(
                Way(replaced(way.x, words), replaced(way.y, words), kept, way.steps | steps)
            )

    def sources(self, way: Way, without: Container[str] = (), steady: Container[str] = ()) -> tuple[str, str]:
        """The columns whose cells stand for x and for y: measured ones, and not the same one if it can be."""
        xs, ys = (
            sorted(
                self.columns_in(formula),
                key=lambda name: (name in without, name in steady, self.columns[name].exact),
            )
            for formula in (way.x, way.y)
        )
        return next(((x, y) for x in xs for y in ys if x != y), (xs[0], ys[0]))
