"""A solution's parameters and derived quantities as a report gives them: with units and intervals."""

import math

import numpy as np
from msgspec.structs import replace

from labreport.fit.estimate import Estimate, as_parameter, symmetric, t_quantile
from labreport.fit.fitted import Estimates, Noise
from labreport.fit.problem import Problem
from labreport.fit.solver.objective import Objective
from labreport.fit.solver.profile import profile_ends
from labreport.fit.solver.solve import Solution
from labreport.models.formula import linear_parameters
from labreport.models.model import Model, Quantity

EXACT = 1e-10  # of the size of y
SAME_END = 1e-3  # in standard errors


def _profiled(
    solution: Solution, objective: Objective, i: int, linear: Estimate, noise: Noise, confidence: float
) -> Estimate:
    """The estimate with its profile interval."""
    t = t_quantile(confidence, noise.dof)
    reach = t * linear.error / np.linalg.norm(solution.root[i])
    # An exact fit has no interval, but its profile still shows a parameter that could be anything.
    least = EXACT * float(np.linalg.norm(solution.y * solution.weight)) or 1.0
    ends = profile_ends(solution, objective, i, np.fmax(reach, least))
    if noise.spread is not None and np.isinf(ends).any():
        # The SSR counts all points alike, so the noisiest points' scale opens ends that the quiet ones
        # close. Such an end is that of plain least squares, stretched as the standard error is.
        plain = np.fmin(t * math.sqrt(solution.ssr / solution.dof), reach)
        away = profile_ends(solution, objective, i, np.fmax(plain, least)) - linear.value
        ends = np.where(np.isinf(ends) & np.isfinite(away), linear.value + away * reach / plain, ends)
    low, high = np.where((reach > least) | np.isinf(ends), ends, (linear.low, linear.high)).tolist()
    return linear._replace(low=low, high=high)


def _limited(model: Model, parameter: Quantity, estimate: Estimate) -> Estimate:
    """The interval within any bounds. A parameter that could be anything has no value."""
    low, high = estimate.low, estimate.high
    if parameter.cycle and high - low >= parameter.cycle:
        low, high = -math.inf, math.inf
    elif parameter.name in model.bounds:
        low, high = np.clip((low, high), *model.bounds[parameter.name]).tolist()
    return (Estimate() if math.isinf(low) and math.isinf(high) else estimate)._replace(low=low, high=high)


def _derived(quantity: Quantity, source: Estimate) -> tuple[Quantity, Estimate]:
    """The interval is that of the source, transformed, so it holds the truth exactly as often."""
    if quantity.negative and source.value < 0:
        quantity = replace(quantity, name=quantity.negative, factor=-quantity.factor)
    return quantity, (source if quantity.power == 1 else source.reciprocal()).times(quantity.factor)


def estimates(
    solution: Solution, units: tuple[str, str], noise: Noise, confidence: float, profile: bool
) -> Estimates:
    """`units` are those of x and y."""
    model, covariance = solution.model, solution.root @ noise.covariance @ solution.root.T
    profile = profile and len(linear_parameters(model.steps, model.free)) < len(model.free)
    objective = Objective(model, solution.x, solution.y, solution.weight)
    found, profiled = [], []
    for i, parameter in enumerate(model.parameters):
        estimate = linear = symmetric(solution.values[i], np.sqrt(covariance[i, i]), noise.dof, confidence)
        if profile and i in model.free and np.isfinite(solution.root[i]).all():
            estimate = _profiled(solution, objective, i, linear, noise, confidence)
        if max(abs(estimate.low - linear.low), abs(estimate.high - linear.high)) > SAME_END * linear.error:
            profiled.append(parameter.name)
        found.append((parameter, _limited(model, parameter, estimate)))
    open_ended = tuple(q.name for q, each in found if np.isinf((each.low, each.high)).any())
    found += [_derived(q, found[model.names.index(q.source)][1]) for q in model.derived]
    records = tuple(
        as_parameter(q.name, q.unit(*units), each, (q.source or q.name) in model.fixed) for q, each in found
    )
    headline = found[model.headline_index][1]
    return Estimates(
        headline=headline if headline.error > 0 else Estimate(headline.value),
        parameters=records[: len(model.parameters)],
        derived=records[len(model.parameters) :],
        covariance=covariance,
        profiled=tuple(profiled),
        problems=solution.problems + (Problem("unbounded-parameter", open_ended),) * bool(open_ended),
    )
