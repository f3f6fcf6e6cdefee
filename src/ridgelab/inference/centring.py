"""The cross-products that the powers and products would have, had their variables been centred first.

(a − ā)(b − b̄) is ab − b̄a − āb plus a constant. So where the formula has the lower terms, centring only
recombines its columns, and the summary is enough.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ridgelab.model.formula import Design
from ridgelab.model.formula.coding import Part
from ridgelab.model.formula.terms import MAX_DEGREE
from ridgelab.model.formula.tree import Call, Number, names_in
from ridgelab.numerics.dd import DD
from ridgelab.numerics.summary import Summary

Monomial = frozenset[tuple[Part, int]]
"""A column, as the quantities that are multiplied to make it and their powers."""


def centred_summary(design: Design, summary: Summary) -> Summary | None:
    """None if centring would change no column. Without an intercept it would change the model."""
    if not design.intercept or all(len(f.parts) == 1 and _is_simple(f.parts[0]) for f in design.features):
        return None
    monomials = [frozenset(sum(map(_powers, f.parts), Counter[Part]()).items()) for f in design.features]
    columns = {monomial: index for index, monomial in reversed(list(enumerate(monomials)))}
    means = {base: float(summary.mean.hi[columns[_alone(base)]]) for base in _centrable(columns)}
    additions = {
        index: added
        for index, monomial in enumerate(monomials)
        if (added := [(columns[lower], multiple) for lower, multiple in _expansion(monomial, means)])
    }
    if not additions:
        return None

    def recombined(matrix: DD) -> DD:
        rows = DD(matrix.hi.copy(), matrix.lo.copy())
        for index, added in additions.items():
            for other, multiple in added:
                rows[index] = rows[index] + matrix[other] * multiple
        return rows

    scatter = recombined(recombined(summary.scatter).T)
    return replace(summary, mean=DD.zeros(len(summary.error)), scatter=scatter)


def _is_simple(part: Part) -> bool:
    return not isinstance(part, Call) or _powers(part) == {part: 1}


def _powers(part: Part) -> Counter[Part]:
    match part:
        case Call("I", (inner,)):
            return _powers(inner)
        case Call("*", (left, right)) if names_in(left) and names_in(right):
            return _powers(left) + _powers(right)
        case Call("^", (base, Number(power))) if power in range(1, MAX_DEGREE + 1):
            return Counter({inner: times * int(power) for inner, times in _powers(base).items()})
    return Counter([part])


def _alone(base: Part) -> Monomial:
    return frozenset({(base, 1)})


def _centrable(columns: dict[Monomial, int]) -> list[Part]:
    """The quantities whose every term has, beside it, the term with one power less of that quantity."""
    complete: dict[Part, bool] = defaultdict(lambda: True)
    for monomial in columns:
        for base, power in monomial:
            lower = monomial - {(base, power)} | ({(base, power - 1)} if power > 1 else set())
            complete[base] &= not lower or lower in columns
    return [base for base in complete if complete[base] and _alone(base) in columns]


def _expansion(monomial: Monomial, means: dict[Part, float]) -> Iterator[tuple[Monomial, float]]:
    """The lower terms of Π(base − mean)^power, without the constant, and their multiples."""
    choices = [
        [(base, kept, math.comb(power, kept) * (-means[base]) ** (power - kept)) for kept in range(power + 1)]
        if base in means
        else [(base, power, 1.0)]
        for base, power in monomial
    ]
    for choice in itertools.product(*choices):
        lower = frozenset((base, kept) for base, kept, _ in choice if kept)
        if lower and lower != monomial:
            yield lower, math.prod(multiple for *_, multiple in choice)
