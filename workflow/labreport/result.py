"""The records of result.json. None stands where no finite number is true, so the JSON stays strict."""

from typing import Literal

import msgspec
from msgspec import Struct

Status = Literal["ok", "check", "unreadable", "attachment"]


class Finding(Struct, frozen=True, kw_only=True):
    code: str
    title: str  # a few words, as "Check cell B7"
    message: str  # whole sentences that stand without the title: what, where, its effect, what to try
    matters: bool = True  # whether it makes the status `check`
    # A student cannot change the settings, so these three are for the grader's pages alone.
    config: str = ""  # the settings that would act on it, as "exclude: [{row: 7}]"
    hint: str = ""  # a sentence on settings, where `config` does not say it all
    for_grader: bool = False  # the whole finding is about a mistake in the settings
    points: tuple[tuple[int, int], ...] = ()  # (series, point) indices to mark in the figures
    cells: tuple[str, ...] = ()  # what the message calls the first of them, as "cell B7 of Roll 2"

    @property
    def advice(self) -> str:
        """All that the grader alone is told."""
        parts = (self.message * self.for_grader, f"Setting: {self.config}." * bool(self.config), self.hint)
        return " ".join(filter(None, parts))


class Headline(Struct, frozen=True, kw_only=True):
    quantity: str = ""
    symbol: str = ""
    value: float | None = None
    uncertainty: float | None = None  # one standard error
    unit: str = ""
    ci_low: float | None = None  # None beside a value and an uncertainty means unbounded
    ci_high: float | None = None


class Parameter(Struct, frozen=True, kw_only=True):
    name: str
    value: float | None
    uncertainty: float | None  # of least squares; the interval also allows for unequal or correlated scatter
    unit: str = ""
    ci_low: float | None = None
    ci_high: float | None = None
    fixed: bool = False


class Textbook(Struct, frozen=True, kw_only=True):
    """The plain least-squares line of y on x, and the sums that give it by hand."""

    slope: float | None
    slope_se: float | None
    intercept: float | None
    intercept_se: float | None
    r: float | None
    r_squared: float | None
    p_value: float | None
    mse: float | None  # SSR/N
    ssr: float | None
    sum_x: float
    sum_y: float
    sum_xx: float
    sum_xy: float


class Goodness(Struct, frozen=True, kw_only=True):
    """How closely the reported model follows a series, measured along the noisy variable."""

    dof: int
    ssr: float | None
    mse: float | None
    r_squared: float | None
    chi_squared: float | None = None  # against the stated errors, if any
    chi_squared_p: float | None = None


class SeriesResult(Struct, frozen=True, kw_only=True):
    name: str
    condition: str = ""
    n: int  # points in the fit
    headline: Headline
    parameters: tuple[Parameter, ...]
    derived: tuple[Parameter, ...] = ()  # such as a half-life
    measures: tuple[Parameter, ...] = ()  # of a response, read off the points: its peak, its area
    covariance: tuple[tuple[float | None, ...], ...] = ()
    goodness: Goodness
    textbook: Textbook


class Check(Struct, frozen=True):
    """One row of the table of diagnostics."""

    name: str
    statistic: str
    outcome: str  # "passed", "flagged" or "too few points to tell"


class Stretch(Struct, frozen=True, kw_only=True):
    """A part of a track in which the object moves in one way."""

    series: str
    start: float
    end: float
    velocity: Headline  # in its middle
    acceleration: float | None  # None if the velocity is steady
    used: bool  # for the result


class Rival(Struct, frozen=True, kw_only=True):
    model: str
    parameters: int
    mse: float | None
    r_squared: float | None
    aicc: float | None
    chosen: bool = False


class Prediction(Struct, frozen=True, kw_only=True):
    given: Literal["x", "y"]
    at: float
    series: str = ""  # empty when it speaks of the whole dataset
    value: float | None  # None when the curve never gets there
    uncertainty: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    pi_low: float | None = None
    pi_high: float | None = None
    kind: Literal["interpolation", "extrapolation"]


class ConditionResult(Struct, frozen=True, kw_only=True):
    name: str
    series: int  # how many
    headline: Headline


class Comparison(Struct, frozen=True, kw_only=True):
    """One parameter under condition `second`, minus the same under `first`."""

    parameter: str
    unit: str = ""
    first: str
    second: str
    # What was subtracted. A paired test takes only the subjects that were measured under both.
    first_mean: float | None = None
    second_mean: float | None = None
    difference: float | None
    uncertainty: float | None
    ci_low: float | None
    ci_high: float | None
    p_value: float | None
    test: str

    @property
    def is_paired(self) -> bool:
        return self.test.startswith("paired")


class Claim(Struct, frozen=True, kw_only=True):
    """The student's own answer, and whether it follows from their data."""

    text: str
    follows: bool  # a sound method gives the value, or it agrees with the result
    checked: bool = True  # false if it is no number, or the data gave no such result
    has_unit: bool = False  # one that fits the quantity, or the quantity needs none
    fair_uncertainty: bool = False  # it has a ±, of about the right size
    quantity: str = ""  # what it was judged as
    slip: str = ""  # the code of the slip that reproduces it
    message: str


class Credit(Struct, frozen=True, kw_only=True):
    """What one criterion of the rubric gave."""

    criterion: str
    points: float
    out_of: float
    reason: str


class Result(Struct, frozen=True, kw_only=True):
    format: int = 1
    dataset: str
    sha256: str = ""
    status: Status
    experiment: str = ""
    model: str = ""
    formula: str = ""  # as shown to a reader: "x = x₀ + v·t"
    noisy: Literal["x", "y"] = "y"
    confidence: float = 0.95
    n: int = 0
    r_squared: float | None = None
    headline: Headline = Headline()
    series: tuple[SeriesResult, ...] = ()
    conditions: tuple[ConditionResult, ...] = ()  # where there are several: the control comes first
    textbook: Textbook | None = None  # where there are several series: through all their points together
    findings: tuple[Finding, ...] = ()  # those that matter come first
    stretches: tuple[Stretch, ...] = ()  # where a track has several
    checks: tuple[Check, ...] = ()
    method: tuple[str, ...] = ()  # sentences: how the headline and its uncertainty were found
    textbook_note: str = ""  # why the headline differs from the textbook line, when it does
    expected: Headline | None = None  # in the headline's unit
    percent_difference: float | None = None  # of the headline from it
    working: tuple[
        str, ...
    ] = ()  # equations: from the file's columns to x and y, and from the fit to the result
    rivals: tuple[Rival, ...] = ()
    verdict: str = ""  # on the rivals
    predictions: tuple[Prediction, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    comparison_note: str = ""
    claim: Claim | None = None
    comment: str = ""  # the grader's
    reviewed: bool = False  # the grader has accepted the result, or given a mark
    credits: tuple[Credit, ...] = ()
    mark: float | None = None  # None while the file waits for review
    overruled: bool = False  # the mark is the grader's own, not the sum of the credits

    @property
    def needs_review(self) -> bool:
        return self.status in ("check", "unreadable") and not self.reviewed

    def to_json(self) -> str:
        """The text of result.json."""
        fields = {name: getattr(self, name) for name in Result.__struct_fields__}
        return msgspec.json.format(msgspec.json.encode(fields, enc_hook=lambda x: x.item())).decode() + "\n"
