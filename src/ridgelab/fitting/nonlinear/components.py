"""The peaks, waves or decays that a model adds or multiplies, and ways to rearrange them.

At a local minimum of such a model most components are right. One is spent on noise or shares a peak with
another, while elsewhere one covers two peaks, or none does. No small step mends that.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.fitting.nonlinear.problem import CurveProblem, column_sizes, degree, gradients, values_at
from ridgelab.fitting.nonlinear.projection import project
from ridgelab.model.formula.tree import (
    Call,
    Expression,
    Name,
    Number,
    Sum,
    children,
    names_in,
    substitute,
    walk,
)
from ridgelab.numerics.dd import Array

_SPLITS = 4
_SHAKES = 8
_LOOKED_AT = 5
_TRIED = 100


@dataclass(frozen=True)
class Summand:
    expression: Expression
    own: list[int]
    """The nonlinear parameters that occur nowhere else, in the order in which they are written."""


def components(problem: CurveProblem) -> list[Summand]:
    """The terms and factors that vary over the rows and have their own parameters, where several do."""
    index = {name: i for i, name in enumerate(problem.parameters) if not problem.linear[i]}
    everywhere = _occurrences(problem.expression)

    def own(node: Expression) -> list[int]:
        counts = _occurrences(node)
        return [index[name] for name in counts if name in index and counts[name] == everywhere[name]]

    def within(node: Expression) -> Iterator[Summand]:
        varying = [
            child for child in children(node) if not problem.columns.keys().isdisjoint(names_in(child))
        ]
        if len(varying) > 1 and (isinstance(node, Sum) or (isinstance(node, Call) and node.function == "*")):
            yield from (Summand(child, own(child)) for child in varying)
        for child in varying:
            yield from within(child)

    def curved(part: Summand) -> bool:
        """False for a mere coefficient, such as b in 1/(1 + b*x + c*x^2)."""
        return degree(part.expression, [problem.parameters[i] for i in part.own]) > 1

    found = {tuple(part.own): part for part in within(problem.expression) if curved(part)}
    return list(found.values()) if len(found) > 1 else []


def _occurrences(root: Expression) -> Counter[str]:
    return Counter(node.name for node in walk(root) if isinstance(node, Name))


def without_cancelling(problem: CurveProblem, parts: list[Summand], guesses: Array) -> CurveProblem:
    """`problem` with bounds that make all the peaks point one way: that which suits the `guesses` better.

    Broad peaks that nearly cancel can mimic much, and so make most of the local minima. A peak is a
    component that keeps its sign at the `guesses`, as a wave does not. For the same reason a share, such as
    the h of h*f + (1 - h)*g, is kept between 0 and 1.
    """
    nodes = {node for part in parts for node in walk(part.expression)}
    named = [Name(name) for name in problem.parameters]
    unbounded = np.isinf(problem.lower) & np.isinf(problem.upper)
    shares = unbounded & [Sum((Number(1.0), name), (1, -1)) in nodes for name in named]
    lower, upper = np.where(shares, 0.0, problem.lower), np.where(shares, 1.0, problem.upper)
    slopes = np.nan_to_num(problem.linearized(np.clip(guesses[:_LOOKED_AT], lower, upper))[1])
    signs = 1.0 * (slopes >= 0).all(axis=(0, 1)) - (slopes <= 0).all(axis=(0, 1))
    signs *= unbounded & problem.linear & [name in nodes for name in named]
    up, down = (
        replace(problem, lower=np.where(way > 0, 0.0, lower), upper=np.where(way < 0, 0.0, upper))
        for way in (signs, -signs)
    )
    tried = np.clip(guesses[:_TRIED], lower, upper)
    return min(up, down, key=lambda side: np.sort(project(side, tried)[1])[:_LOOKED_AT].sum())


def replaced(parts: list[Summand], point: Array, drawn: Array, random: np.random.Generator) -> list[Array]:
    """For each component, copies of `point` in which it is taken from the `drawn` guesses.

    Some of its values are borrowed from a like component instead, since peaks tend to have like widths.
    """
    groups = []
    for part, guesses in zip(parts, np.array_split(drawn, len(parts)), strict=True):
        lenders = np.array([point[other.own] for other in parts if len(other.own) == len(part.own)])
        borrowed = lenders[random.integers(len(lenders), size=len(guesses))]
        borrows = random.random(borrowed.shape) < 0.4
        borrows[borrows.all(axis=1)] = False
        group = np.tile(point, (len(guesses), 1))
        group[:, part.own] = np.where(borrows, borrowed, guesses[:, part.own])
        groups.append(group)
    return groups


def half_replaced(parts: list[Summand], point: Array, drawn: Array, random: np.random.Generator) -> Array:
    """The `drawn` guesses, each with about half its components from `point`.

    This frees components that have taken one another's roles, as when a peak serves as the background.
    """
    mixed = drawn.copy()
    for part in parts:
        mixed[np.flatnonzero(random.random(len(drawn)) < 0.5)[:, None], part.own] = point[part.own]
    return mixed


def rearranged(
    problem: CurveProblem, parts: list[Summand], point: Array, most: int, random: np.random.Generator
) -> list[Array]:
    """For up to `most` pairs of like components, a few copies of `point` with the pair rearranged.

    The first leaves its place to split the second in two, or the two trade places if their shapes differ.
    """
    reach = _reach(problem, parts, point)
    pairs = [
        (first, second)
        for first in parts
        for second in parts
        if len(first.own) == len(second.own) and set(first.own).isdisjoint(second.own)
    ]
    groups = []
    for chosen in random.permutation(len(pairs))[:most]:
        first, second = pairs[chosen]
        group = np.tile(point, (_SPLITS, 1))
        apart = 0.4 * reach[second.own] * random.normal(size=(_SPLITS, len(second.own)))
        group[:, first.own], group[:, second.own] = point[second.own] + apart, point[second.own] - apart
        groups.append(group)
        if first.own < second.own and _shape(problem, first) != _shape(problem, second):
            traded = point.copy()
            traded[first.own], traded[second.own] = point[second.own], point[first.own]
            groups.append(traded[None])
    shakes = reach * random.normal(size=(_SHAKES, _SPLITS, len(point)))
    shaken = point + shakes * random.random((_SHAKES, 1, 1))
    return [np.clip(group, problem.lower, problem.upper) for group in (*groups, *shaken)]


def _shape(problem: CurveProblem, part: Summand) -> Expression:
    return substitute(part.expression, lambda name: Name("" if name in problem.parameters else name))


def _reach(problem: CurveProblem, parts: list[Summand], point: Array) -> Array:
    """The change in each parameter that alters its component by its own size, as a width does a position."""
    reach, values = np.zeros(len(point)), values_at(point, problem.parameters, problem.columns)
    for part in parts:
        names = [problem.parameters[i] for i in part.own]
        value, slopes = gradients(part.expression, values, names, problem.y.shape)
        reach[part.own] = column_sizes(value[:, None]) / column_sizes(slopes)
    return np.where(np.isfinite(reach), reach, 0.0)
