"""From terms to the columns of a design matrix, with R's treatment coding of factors."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ridgelab.model.formula.factors import Factor, Level
from ridgelab.model.formula.printing import operand_text, to_text
from ridgelab.model.formula.terms import MAX_TERMS, Term, Variable, too_many_terms
from ridgelab.model.formula.tree import Call, Expression, Name, rebuilt

Part = Expression | Level
INTERCEPT = "(Intercept)"


class Feature(NamedTuple):
    """One column of the matrix: the product of its `parts`."""

    name: str
    group: str
    """The term that it belongs to."""
    parts: tuple[Part, ...]


def features(terms: Sequence[Term], intercept: bool) -> tuple[Feature, ...]:
    """The columns of `terms`. A column of the data keeps its name; a term that would share it yields."""
    plain = {term[0].name for term in terms if len(term) == 1 and isinstance(term[0], Name)}
    names, groups = {*plain, INTERCEPT}, set(plain)
    made = []
    for term, products in zip(terms, coded(terms, intercept), strict=True):
        if len(term) == 1 and isinstance(term[0], Name) and term[0].name != INTERCEPT:
            made.append(Feature(term[0].name, term[0].name, products[0]))
        else:
            group = _unused(term_name(term), groups)
            made += [Feature(_unused(term_name(parts), names), group, parts) for parts in products]
    return tuple(made)


def coded(terms: Sequence[Term], intercept: bool) -> Iterator[list[tuple[Part, ...]]]:
    """For each term, the parts of each of its columns.

    A factor loses its baseline where the rest of its term is within an earlier term, which then
    carries the baseline. With no intercept, the first factor keeps all of its levels instead.
    """
    earlier: dict[Variable, list[frozenset[Variable]]] = defaultdict(list)
    has_factors = any(isinstance(variable, Factor) for term in terms for variable in term)
    has_constant, count = intercept, 0
    for term in terms:
        choices: list[Sequence[Part]] = []
        for variable in term:
            if isinstance(variable, Factor):
                rest = frozenset(term) - {variable}
                carried = not rest or any(rest <= other for other in min((earlier[v] for v in rest), key=len))
                levels = variable.levels[1:] if carried and has_constant else ()
                choices.append([Level(variable, level) for level in levels or variable.levels])
                has_constant = True
            else:
                choices.append((variable,))
        if (count := count + math.prod(map(len, choices))) > MAX_TERMS:
            raise too_many_terms(MAX_TERMS)
        for variable in term if has_factors else ():
            earlier[variable].append(frozenset(term))
        # The first factor varies fastest.
        yield [parts[::-1] for parts in itertools.product(*choices[::-1])]


def term_name(variables: Sequence[Variable]) -> str:
    spell = to_text if len(variables) == 1 else operand_text
    return ":".join(v.name if isinstance(v, Factor | Level) else spell(v, backticks=False) for v in variables)


def identity(feature: Feature) -> tuple[str, ...]:
    """What two spellings of one column share, such as a:b and b:a, or ln(x) and log(x)."""

    def plainly(node: Expression) -> Expression:
        match node:
            case Call("I", (inner,)):
                return inner
            case Call("ln", arguments):
                return Call("log", arguments)
        return node

    def multiplied(part: Part) -> list[str]:
        if isinstance(part, Level):
            return [f"{to_text(rebuilt(part.factor.expression, plainly))}[{part.level}]"]
        node = rebuilt(part, plainly)
        if isinstance(node, Call) and node.function == "*":
            return [text for each in node.arguments for text in multiplied(each)]
        return [to_text(node)]

    return tuple(sorted(text for part in feature.parts for text in multiplied(part)))


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name = f"I({name})"
    taken.add(name)
    return name
