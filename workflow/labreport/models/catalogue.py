"""The built-in models, one declaration each."""

import math

from msgspec.structs import replace

from labreport.models import guesses
from labreport.models.model import Model, Quantity
from labreport.rounding import SUPERSCRIPT

SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
BASELINE = Quantity("baseline", "baseline", y_power=1)
AMPLITUDE = Quantity("amplitude", "A", y_power=1)
SLOPE = Quantity("slope", "b", y_power=1, x_power=-1)

CONSTANT = Model(
    name="constant",
    formula="mean",
    display="mean",
    parameters=(Quantity("mean", "mean", y_power=1),),
    headline="mean",
    rivals=("line",),
    degree=0,
)

PROPORTIONAL = Model(
    name="proportional",
    formula="slope*x",
    display="slope·{x}",
    parameters=(SLOPE,),
    headline="slope",
    rivals=("line", "quadratic"),
)

LINE = Model(
    name="line",
    formula="intercept + slope*x",
    display="intercept + slope·{x}",
    parameters=(Quantity("intercept", "a", y_power=1), SLOPE),
    headline="slope",
    rivals=("proportional", "quadratic"),
    degree=1,
)


def polynomial(degree: int) -> Model:
    powers = range(degree + 1)
    symbols = [f"c{power}".translate(SUBSCRIPT) for power in powers]
    factors = ["", "·{x}", *("·{x}" + str(power).translate(SUPERSCRIPT) for power in powers[2:])]
    return Model(
        name="polynomial",
        formula=" + x*(".join(f"c{power}" for power in powers) + ")" * degree,
        display=" + ".join(symbol + factor for symbol, factor in zip(symbols, factors, strict=False)),
        parameters=tuple(Quantity(f"c{p}", symbols[p], 1, -p, f"coefficient c{p}") for p in powers),
        headline=f"c{degree}",
        rivals=tuple(polynomial_name(other) for other in (degree - 1, degree + 1) if 0 < other <= MAX_DEGREE),
        degree=degree,
    )


def polynomial_name(degree: int) -> str:
    return ("constant", "line", "quadratic")[degree] if degree < 3 else f"polynomial of degree {degree}"


MAX_DEGREE = 15
QUADRATIC = replace(polynomial(2), name="quadratic")

# x = x₀ + v₀·t + a·t²/2
ACCELERATION = replace(
    QUADRATIC,
    derived=(
        Quantity("initial velocity", "v₀", 1, -1, source="c1"),
        Quantity("acceleration", "a", 1, -2, source="c2", factor=2),
    ),
    headline="acceleration",
)

EXPONENTIAL = Model(
    name="exponential",
    formula="amplitude*exp(-x/tau) + baseline",
    display="amplitude·exp(−{x}/τ) + baseline",
    parameters=(AMPLITUDE, Quantity("tau", "τ", x_power=1, label="time constant"), BASELINE),
    derived=(
        Quantity("rate", "k", x_power=-1, source="tau", power=-1),
        Quantity("half-life", "t½", x_power=1, source="tau", factor=math.log(2), negative="doubling time"),
    ),
    headline="tau",
    rivals=("line", "exponential without baseline", "exponential"),
    guess=guesses.exponential,
    from_origin=True,
)

POWER = Model(
    name="power",
    formula="coefficient*x^exponent",
    display="coefficient·{x}^exponent",
    parameters=(Quantity("coefficient", "A", own_unit="{y}/{x}^exponent"), Quantity("exponent", "n")),
    headline="exponent",
    rivals=("proportional", "line", "exponential without baseline"),
    guess=guesses.power,
)


def _positive_sine(values: dict[str, float], _: float) -> dict[str, float]:
    amplitude, period, phase = values["amplitude"], values["period"], values["phase"]
    if period < 0:
        amplitude, period, phase = -amplitude, -period, -phase
    phase = math.remainder(phase + math.pi * (amplitude < 0), math.tau)
    return values | {"amplitude": abs(amplitude), "period": period, "phase": phase}


SINE = Model(
    name="sine",
    formula="amplitude*sin(2*pi/period*x + phase) + baseline",
    display="amplitude·sin(2π·{x}/period + phase) + baseline",
    parameters=(
        AMPLITUDE,
        Quantity("period", "T", x_power=1),
        Quantity("phase", "φ", own_unit="rad", cycle=math.tau),
        BASELINE,
    ),
    derived=(Quantity("frequency", "f", x_power=-1, source="period", power=-1),),
    headline="period",
    rivals=("line", "quadratic"),
    guess=guesses.sine,
    conventional=_positive_sine,
    scanned="period",
    from_origin=True,
)


def gaussian(period: float | None = None) -> Model:
    """With a period, the distance from the peak is measured the short way round."""

    def conventional(values: dict[str, float], low: float) -> dict[str, float]:
        preferred = values["preferred"]
        if period:
            first = 0.0 if low >= 0 else -period / 2
            preferred = first + (preferred - first) % period
        return values | {"preferred": preferred, "width": abs(values["width"])}

    distance = f"{period!r}*wrap((x - preferred)/{period!r})" if period else "(x - preferred)"
    return Model(
        name="gaussian",
        formula=f"baseline + height*exp(-0.5*({distance}/width)^2)",
        display="baseline + height·exp(−({x} − preferred)²/(2·width²))"
        + (f", repeating every {period:g}" if period else ""),
        parameters=(
            Quantity("preferred", "μ", x_power=1, label="preferred value", cycle=period),
            Quantity("width", "σ", x_power=1),
            Quantity("height", "h", y_power=1),
            BASELINE,
        ),
        derived=(
            Quantity(
                "full width at half height",
                "FWHM",
                x_power=1,
                source="width",
                factor=math.sqrt(math.log(256)),
            ),
        ),
        headline="preferred",
        rivals=("line", "quadratic"),
        guess=lambda x, y: guesses.gaussian(x, y, period),
        conventional=conventional,
        positive="height" if period else "",  # a broad peak and a dip opposite it are nearly the same curve
    )


def _positive_gain(values: dict[str, float], _: float) -> dict[str, float]:
    if (gain := values["gain"]) >= 0:
        return values
    return values | {"baseline": values["baseline"] + gain, "gain": -gain, "slope": -values["slope"]}


SIGMOID = Model(
    name="sigmoid",
    formula="baseline + gain/(1 + exp(-slope*(x - midpoint)))",
    display="baseline + gain/(1 + exp(−slope·({x} − midpoint)))",
    parameters=(
        BASELINE,
        Quantity("gain", "gain", y_power=1),
        Quantity("slope", "k", x_power=-1),
        Quantity("midpoint", "midpoint", x_power=1),
    ),
    headline="midpoint",
    rivals=("line", "exponential"),
    guess=guesses.sigmoid,
    conventional=_positive_gain,
)

# A rise to a peak and a recovery, which fit/response.py fits. It has no formula of a few parameters.
RESPONSE = Model(
    name="response",
    formula="",
    display="a rise to a peak, and a recovery",
    parameters=(BASELINE, Quantity("peak", "peak", y_power=1), Quantity("time to peak", "time", x_power=1)),
    derived=(Quantity("rate of rise", "rate", 1, -1),),
    headline="rate of rise",
)

MODELS = {
    model.name: model
    for model in (
        CONSTANT,
        PROPORTIONAL,
        LINE,
        QUADRATIC,
        polynomial(3),
        EXPONENTIAL,
        POWER,
        SINE,
        gaussian(),
        SIGMOID,
    )
}

RIVALS = (
    MODELS
    | {polynomial_name(degree): polynomial(degree) for degree in range(3, MAX_DEGREE + 1)}
    | {"exponential without baseline": replace(EXPONENTIAL, fixed={"baseline": 0.0})}
)
