"""The named ways in which a fit can fail. None of them leaves a confident number."""

from typing import Literal

from msgspec import Struct


class Problem(Struct, frozen=True):
    code: Literal[
        "too-few-points",  # values: how many different x there are
        "identical-x",  # values: that x, and how many points have it
        "model-undefined",  # values: an x at which it is
        "no-convergence",
        "no-convergence-in-x",  # once the errors in x are allowed for
        "at-bound",  # values: the bound
        "inseparable-parameters",
        "unbounded-parameter",
        "two-fits",  # values: the parameter in the reported fit, and in the other
        "dip-fits-too",
        "no-signal",
    ]
    names: tuple[str, ...] = ()  # of the parameters concerned
    values: tuple[float, ...] = ()
