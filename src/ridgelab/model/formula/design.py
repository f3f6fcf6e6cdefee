"""A design remembers how each column of the matrix is made, so that new rows are treated alike."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.data.source import DOUBLE_ROUNDING, Block, Kind, Source, Wanted
from ridgelab.model.formula.calculations import calculations_in, with_names
from ridgelab.model.formula.evaluate import evaluate, evaluate_precisely, multiply_precisely
from ridgelab.model.formula.factors import MISSING, Factor, Level
from ridgelab.model.formula.lags import Past
from ridgelab.model.formula.lowering import Centres, Lag, Limits, lags_in, lowered, with_constants
from ridgelab.model.formula.periods import Cells
from ridgelab.model.formula.terms import MAX_TERMS, Term, Variable, too_many_terms
from ridgelab.model.formula.tree import (
    Call,
    Expression,
    Name,
    Number,
    Text,
    calls_in,
    names_in,
    number_text,
    operand_text,
    quoted,
    rebuilt,
    to_text,
)
from ridgelab.numerics.dd import DD, Array, Mask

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


def uncentred(expression: Expression) -> Expression:
    return rebuilt(
        expression, lambda x: x.arguments[0] if isinstance(x, Call) and x.function == "center" else x
    )


def identity(feature: Feature, *, centres: bool = True) -> tuple[str, ...]:
    """What two spellings of one column share, such as a:b and b:a, or ln(x) and log(x).

    Without `centres`, so do center(x) and x.
    """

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
        node = rebuilt(part if centres else uncentred(part), plainly)
        if isinstance(node, Call) and node.function == "*":
            return [text for each in node.arguments for text in multiplied(each)]
        return [to_text(node)]

    return tuple(sorted(text for part in feature.parts for text in multiplied(part)))


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name = f"I({name})"
    taken.add(name)
    return name


class Input(NamedTuple):
    """How a column of the data is read, and the relative rounding of its stored values."""

    kind: Kind = "number"
    rounding: float = DOUBLE_ROUNDING
    value_labels: tuple[tuple[str, str], ...] = ()
    """As `Column` has them, so that new rows can be matched by label."""


Ranges = Mapping[str, tuple[float, float]]
"""The least and the greatest value of each numeric column."""


def expression_of(variable: Variable) -> Expression:
    """The expression whose values a variable is, or is made from."""
    if isinstance(variable, Level):
        return variable.factor.expression
    return variable.expression if isinstance(variable, Factor) else variable


@dataclass(frozen=True, eq=False)
class Design:
    """The response and the columns of the matrix, without the intercept's."""

    left: Expression
    features: tuple[Feature, ...]
    intercept: bool
    inputs: Mapping[str, Input]
    centres: Centres = field(default_factory=dict)
    """The means and standard deviations, in the rows used, of what is centred or scaled."""
    past: Past | None = None
    """Where lags come from, if there are any."""
    ranges: Ranges = field(default_factory=dict)
    """Of the inputs, rounded outwards, to tell a code for missing in new rows."""
    limits: Limits = field(default_factory=dict)
    definitions: Mapping[str, "Design"] = field(default_factory=dict)
    """The defined variables, each after those that it uses. Each is the `left` of a design."""
    event: Level | None = None
    """Of a yes or a no, the value that `outcome` gives as 1. It is not saved: predicting needs none."""
    also_needed: tuple[str, ...] = ()
    """Columns that are in no term, such as absorbed ones, whose definitions are saved too."""

    @staticmethod
    def plain(names: Sequence[str], response: str) -> "Design":
        """Numeric columns as they are, with an intercept."""
        features = tuple([Feature(name, name, (Name(name),)) for name in names])
        return Design(Name(response), features, True, dict.fromkeys((*names, response), Input()))

    @cached_property
    def response(self) -> str:
        return to_text(self.left, backticks=False)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @cached_property
    def groups(self) -> dict[str, tuple[int, ...]]:
        """The columns of each term. A factor is one term; each power of `poly` is its own."""
        groups: dict[str, list[int]] = {}
        for index, feature in enumerate(self.features):
            groups.setdefault(feature.group, []).append(index)
        return {group: tuple(indices) for group, indices in groups.items()}

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """Those of each column of the matrix in turn."""
        return tuple(part for feature in self.features for part in feature.parts)

    @cached_property
    def expressions(self) -> tuple[Expression, ...]:
        """The response, and what each part of each column is made from."""
        return (self.left, *map(expression_of, self.parts))

    @cached_property
    def sources(self) -> tuple[tuple[str, ...], ...]:
        """The input columns behind each column of the matrix, then those behind the response."""
        behind = (
            tuple(name for part in f.parts for name in names_in(expression_of(part))) for f in self.features
        )
        return (*behind, names_in(self.left))

    @cached_property
    def variables(self) -> tuple[tuple[str, ...], ...]:
        """Those behind each column of the matrix, each once: columns of the data, and `calculations`."""
        if not self.calculations:
            return tuple(tuple(dict.fromkeys(names)) for names in self.sources[:-1])
        held = ((name for part in f.parts for name in names_in(self.named(part))) for f in self.features)
        return tuple(tuple(dict.fromkeys(names)) for names in held)

    @cached_property
    def calculations(self) -> dict[Expression, str]:
        """The name of each that is one variable, such as the a/b of log(a/b)."""
        found = (
            each
            for whole in self.expressions
            if not isinstance(whole, Name)
            for each in calculations_in(whole)
        )
        return {each: to_text(each, backticks=False) for each in found}

    def named(self, part: Part) -> Expression:
        """What a part or the response is made from, with the `calculations` under their names."""
        return with_names(expression_of(part), self.calculations)

    @property
    def response_variables(self) -> tuple[str, ...]:
        return names_in(self.named(self.left))

    def kind_of(self, variable: str) -> Kind:
        return self.inputs.get(variable, Input()).kind

    @cached_property
    def lags_response(self) -> tuple[bool, ...]:
        """Whether each column of the matrix holds an earlier value of the response's first column."""
        response = self.sources[-1][0]
        return tuple(any(use.periods and use.column == response for use in uses) for uses in self._uses[:-1])

    @cached_property
    def _uses(self) -> tuple[tuple[Lag, ...], ...]:
        terms = (*(feature.parts for feature in self.features), (self.left,))
        return tuple(tuple(use for part in parts for use in lags_in(expression_of(part))) for parts in terms)

    @cached_property
    def lags(self) -> tuple[Lag, ...]:
        """The earlier values that the terms and the response need."""
        return tuple(dict.fromkeys(u for uses in self._uses for u in uses if u.periods)) if self.past else ()

    @cached_property
    def kinds(self) -> Wanted:
        """Every input, with the kind to read it as."""
        return {name: column.kind for name, column in self.inputs.items()}

    @cached_property
    def predictor_inputs(self) -> Wanted:
        """The columns that a row needs for its terms. Those that are only lagged come from `past`."""
        if self.past is None:
            return {name: self.inputs[name].kind for names in self.sources[:-1] for name in names}
        uses = (use for uses in self._uses[:-1] for use in uses)
        return {use.column: self.inputs[use.column].kind for use in uses if not use.periods}

    @cached_property
    def wanted(self) -> Wanted:
        return {**self.predictor_inputs, **{name: self.inputs[name].kind for name in self.sources[-1]}}

    @cached_property
    def rounding(self) -> Array:
        """The coarsest rounding among the inputs of each column of the matrix, then of the response."""
        return np.array([max(self.inputs[name].rounding for name in names) for names in self.sources])

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        return tuple(dict.fromkeys(part.factor for part in self.parts if isinstance(part, Level)))

    def values(self, block: Block) -> Cells:
        """The columns of `block`, and under each `Lag.key` that it lacks, the earlier values."""
        if self.past is None:
            return block.values
        lacking = (lag for lag in self.lags if lag.key not in block.values)
        return {**block.values, **{lag.key: self.past.of_rows(block.numbers, lag) for lag in lacking}}

    def computed(self, expression: Expression) -> Expression:
        """A part of a term, or the response, as `evaluate` takes it with `values`."""
        return lowered(with_constants(expression, self.centres, self.limits))

    def in_variables(self, part: Part) -> Expression:
        """As `computed`, but from the values of the `variables`."""
        return lowered(with_constants(expression_of(part), self.centres, self.limits, self.calculations))

    @cached_property
    def _reversals(self) -> tuple[Call, ...]:
        return tuple(dict.fromkeys(call for each in self.expressions for call in calls_in(each, "reverse")))

    def check_reversed(self, values: Cells, numbers: NDArray[np.int64], among: Mask | bool = True) -> None:
        """Refuse an item that lies outside the range within which it is reversed."""
        for call in self._reversals:
            if not values.keys() >= set(names_in(self.computed(call))):
                continue
            item, low, high = (evaluate(self.computed(each), values) for each in call.arguments)
            if len(outside := np.flatnonzero(((item < low) | (item > high)) & among)):
                name, value = to_text(call.arguments[0], backticks=False), number_text(item[outside[0]])
                raise DataError(
                    "item_out_of_range",
                    N_(
                        "{item} is {value} in row {row}, outside the range of {expression}. Correct the "
                        "value or the range. If it is a code for missing, give {missing}."
                    ),
                    item=name,
                    value=value,
                    row=int(numbers[outside[0]]),
                    expression=to_text(call, backticks=False),
                    missing=Option("missing", f"{name}={value}"),
                )

    def for_new_rows(self, source: Source) -> "Design":
        """The design whose `matrix` takes the blocks of `source`, which is read here if there are lags.

        Those come from the new rows, and else from the last rows observed. So the new rows need their time
        and group, and a lagged column, even the response, only for the sake of later rows.
        """
        if self.past is None or not self.lags:
            return self
        return replace(self, past=self.past.continued(source, self.lags, self.kinds))

    def matrix(self, block: Block) -> tuple[Array, Array | None]:
        """The rows of `block`, and what rounding them to doubles lost, if any column is arithmetic.

        A cell is NaN where an input is missing or a transform is undefined.
        """
        fitting = all(name in block.values for name in self.sources[-1])
        values = self.values(block)
        if self._reversals:
            self.check_reversed(values, block.numbers)
        codes = {
            each: each.codes(evaluate(self.computed(each.expression), values), block.numbers, fitting=fitting)
            for each in self.factors
        }
        hi, lo = np.empty((block.size, len(self.features)), order="F"), None
        for index, feature in enumerate(self.features):
            column = self._product(feature.parts, values, codes)
            if isinstance(column, DD):
                lo = np.zeros(hi.shape, order="F") if lo is None else lo
                hi[:, index], lo[:, index] = column.hi, column.lo
            else:
                hi[:, index] = column
        return hi, lo

    def outcome(self, block: Block) -> Array:
        """The response, which is NaN where an input is missing or its transform is undefined."""
        if self.event:
            cells = evaluate(self.computed(self.left), self.values(block))
            return _indicator(self.event, self.event.factor.codes(cells, block.numbers, fitting=True))
        value = self._product((self.left,), self.values(block), {})
        return value.hi if isinstance(value, DD) else value

    def _product(
        self, parts: tuple[Part, ...], values: Cells, codes: Mapping[Factor, NDArray[np.intp]]
    ) -> Array | DD:
        if len(parts) == 1 and isinstance(parts[0], Name):
            return values[parts[0].name]
        factors = [
            _indicator(part, codes[part.factor])
            if isinstance(part, Level)
            else evaluate_precisely(self.computed(part), values)
            for part in parts
        ]
        if sum(not isinstance(part, Level) for part in parts) > 1 or any(isinstance(v, DD) for v in factors):
            return reduce(multiply_precisely, factors)
        with np.errstate(invalid="ignore"):  # Products with 0 and 1 are exact.
            product: Array = reduce(np.multiply, factors)
        return product

    def subset(self, indices: Iterable[int]) -> "Design":
        """The design of these columns of the matrix alone."""
        return replace(self, features=tuple(self.features[index] for index in indices))

    def outline(self) -> "Design":
        """A design with the same complete rows and one column for each variable, to count rows cheaply."""
        distinct = {part.factor if isinstance(part, Level) else part: part for part in self.parts}
        features = tuple(Feature(term_name((part,)), "", (part,)) for part in distinct.values())
        return replace(self, features=features)

    def labels(self, source: Source) -> dict[str, str]:
        """The file's variable labels, for the response and the terms that are columns, factors or levels."""
        given: dict[Expression, str] = {
            Name(column.name): column.label for column in source.columns if column.label
        }
        given |= {Call("I", (name,)): label for name, label in given.items()}
        labels = {self.response: given[self.left]} if self.left in given else {}
        for name, group, parts in self.features if given else ():
            if len(parts) == 1 and (label := given.get(expression_of(parts[0]))):
                labels[group] = label
                labels[name] = f"{label}[{parts[0].level}]" if isinstance(parts[0], Level) else label
        return labels

    @cached_property
    def formula(self) -> str:
        """Text that gives these columns again, with nothing left to `.`."""
        right = " + ".join(":".join(map(_spelled, term)) for term in self._terms()) or "1"
        left = to_text(self.left) if isinstance(self.left, Name) else operand_text(self.left)
        return f"{left} ~ {right}{'' if self.intercept else ' - 1'}"

    def _terms(self) -> Sequence[Term]:
        """Whole factors if they code to these columns, or else each level on its own."""
        columns = [feature.parts for feature in self.features]
        if not self.factors:
            return columns
        firsts = (columns[indices[0]] for indices in self.groups.values())
        whole = [tuple(p.factor if isinstance(p, Level) else p for p in parts) for parts in firsts]
        recoded = [parts for products in coded(whole, self.intercept) for parts in products]
        return whole if recoded == columns else columns


def _indicator(level: Level, codes: NDArray[np.intp]) -> Array:
    return np.where(codes == MISSING, np.nan, codes == level.factor.levels.index(level.level))


def _spelled(variable: Variable) -> str:
    if isinstance(variable, Name):
        return quoted(variable.name)
    if isinstance(variable, Level):
        return to_text(Call("level", (variable.factor.expression, Text(variable.level))))
    if not isinstance(variable, Factor):
        return operand_text(variable)
    choices: list[Expression] = [] if variable.baseline is None else [Text(variable.baseline)]
    choices += [Call("=", (Text("exact"), Number(1.0)))] * variable.exact
    bare = variable.kind == "text" and not choices
    return to_text(variable.expression if bare else Call("factor", (variable.expression, *choices)))
