"""The settings of one dataset: the keys under a pattern in config.yaml, or the keywords of `analyze`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from labreport.errors import UserError
from labreport.experiments import declare_all, packaged
from labreport.experiments.schema import Experiment
from labreport.units import parse_measurement
from labreport.validation import converted, unknown_key

OF_THE_MODEL = ("degree", "period", "start", "bounds", "fixed")
CELL_RANGE = r"^\$?([A-Za-z]{1,3})\$?([1-9]\d*):\$?([A-Za-z]{1,3})\$?([1-9]\d*)$"
USUAL_CONFIDENCE = 0.95
Value = float | str  # a number, or one with a unit
Points = Annotated[float, Meta(ge=0, le=1e6)]


class Exclusion(Struct, frozen=True, forbid_unknown_fields=True):
    """Points to keep out of the fit, or in it: those that match every key given."""

    row: int | None = None  # the row number that a spreadsheet shows
    cell: str | None = None  # as "B7", where a row holds several points
    series: str | int | None = None
    reason: str = ""


class Rubric(Struct, frozen=True, forbid_unknown_fields=True):
    """What each criterion is worth."""

    readable: Points = 0
    units: Points = 0
    answer: Points = 0
    uncertainty: Points = 0
    expected: Points = 0


class ReadSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The settings that decide how a file is read."""

    experiment: str | None = None
    x: str | tuple[str, ...] | None = None
    y: str | tuple[str, ...] | None = None
    columns: dict[str, str | tuple[str, ...]] = {}  # where the experiment's columns are
    constants: dict[str, Value] = {}
    series: str | tuple[str, ...] | None = None
    condition: str | tuple[str, ...] | None = None
    x_unit: str | None = None
    y_unit: str | None = None
    x_values: tuple[float, ...] | None = None
    x_error: float | str | None = None
    y_error: float | str | None = None
    # Each of these settles something that a file can leave open: see docs/configuration.md.
    sheet: str | tuple[str, ...] | None = None
    cells: Annotated[str, Meta(pattern=CELL_RANGE)] | None = None  # the block to read, as A3:F20
    decimal: Literal[".", ","] | None = None
    clock: Literal["h", "min", "s"] | None = None  # what the first part of 3:45 counts
    times: Literal["running", "lap"] | None = None
    spacing: float | str | None = None  # between numbered stations, as "50 cm"
    stations: tuple[float, ...] | None = None  # their positions, if unevenly spaced
    model: str | None = None  # whoever names one has no use for an experiment's result
    experiments: dict[str, Experiment] = {}  # the course's own; not a key of a dataset

    @classmethod
    def names(cls) -> list[str]:
        return [key for key in cls.__struct_encode_fields__ if key not in ("experiments", "lapsed")]

    @property
    def known(self) -> dict[str, Experiment]:
        return packaged() | self.experiments

    @property
    def gives_an_axis(self) -> bool:
        """Whether they say where the stations or samples are, so that the file need not."""
        return bool(self.x_values or self.stations or self.spacing is not None)

    def under(self, experiment: Experiment) -> Self:
        """With the experiment's own settings wherever these leave a key unset."""
        defaults = {key: value for key, value in experiment.defaults.items() if key in self.names()}
        if self.model not in (None, experiment.defaults.get("model")):
            defaults = {key: value for key, value in defaults.items() if key not in OF_THE_MODEL}
        own = msgspec.to_builtins(replace(self, experiments={}), enc_hook=float)
        return (
            replace(converted(defaults | own, type(self)), experiments=self.experiments) if defaults else self
        )


class Settings(ReadSettings, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Every setting of a dataset."""

    unit: str | None = None
    noisy: Literal["x", "y"] | None = None
    range: tuple[float | None, float | None] | None = None
    exclude: tuple[Exclusion, ...] = ()
    keep: tuple[Exclusion, ...] = ()
    points: Literal["auto", "all"] | None = None
    expected: float | str | None = None
    level: Annotated[float, Meta(gt=0, lt=1)] | None = field(default=None, name="confidence")
    degree: Annotated[int, Meta(ge=0, le=15)] | None = None
    period: Annotated[float, Meta(gt=0)] | None = None
    start: dict[str, Value] = {}
    bounds: dict[str, tuple[Value | None, Value | None]] = {}
    fixed: dict[str, Value] = {}
    predict: dict[Literal["x", "y"], float | tuple[float, ...]] | tuple[float, ...] | float = ()
    answer: str | None = None  # what the student claims, as "1.52 ± 0.03 m/s"
    comment: str | int | float = ""  # from the grader to the student
    rubric: Rubric | None = None
    mark: Points | None = None  # the grader's own, which overrules the rubric
    reviewed: bool = False  # the grader has looked, and accepts the result
    lapsed: bool = False  # the file has a decision that cannot be used; not a key of a dataset

    @property
    def confidence(self) -> float:
        return self.level or USUAL_CONFIDENCE


def parse_experiments(declarations: Mapping[str, Mapping[str, Any]]) -> dict[str, Experiment]:
    """A course's own experiments, checked."""
    from labreport.experiments.checking import check

    declared = declare_all(declarations, packaged())
    for name, experiment in declared.items():
        try:
            check(experiment, packaged() | declared)
        except UserError as error:
            raise UserError(f"experiment {name}: {error}") from None
    return declared


def parse_settings(keys: Mapping[str, object], experiments: Mapping[str, Experiment] = {}) -> Settings:
    """This runs as the Snakefile loads, so it must not import numpy."""
    if unknown := [key for key in keys if key not in Settings.names()]:
        raise unknown_key(unknown[0], Settings.names())
    settings = replace(converted(keys, Settings), experiments=dict(experiments))
    if settings.expected is not None and parse_measurement(settings.expected) is None:
        raise UserError(f"`expected`: {settings.expected!r} is not a value such as 1.5 ± 0.1 m/s")
    if settings.experiment is None:
        return settings
    if (experiment := settings.known.get(settings.experiment)) is None:
        raise UserError(f"experiment must be one of {', '.join(settings.known)}, not {settings.experiment!r}")
    for key, valid in (
        ("columns", [*experiment.columns]),
        ("constants", [*experiment.constants, *experiment.columns]),
    ):
        if unknown := [name for name in getattr(settings, key) if name not in valid]:
            raise UserError(
                f"`{key}` names {unknown[0]!r}, but {experiment.name} has only {', '.join(valid)}"
            )
    return settings
