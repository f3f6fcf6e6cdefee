"""SPSS's functions and its rules for missing values, on top of the shared evaluator."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ridgelab.common.errors import FormulaError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import spell
from ridgelab.data.source import ColumnValues
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.functions import FUNCTIONS, MEAN, SUM, of_valid
from ridgelab.model.formula.tree import Call, Expression, Name, Number, Sum, Text, names_in
from ridgelab.numerics.dd import Array, Mask
from ridgelab.spss_syntax.dataset import Dataset
from ridgelab.spss_syntax.grammar import SPAN
from ridgelab.spss_syntax.keywords import is_text, mixed_types, unsupported

SHARED = {
    **{name: name.lower() for name in ("ABS", "EXP", "LN", "SQRT", "SIN", "COS", "TAN", "MOD", "TRUNC")},
    **{"LG10": "log10", "RND": "round", "ARSIN": "arcsin", "ARTAN": "arctan"},
    **{"ASIN": "arcsin", "ACOS": "arccos", "ARCOS": "arccos", "ATAN": "arctan"},
    **{symbol: symbol for symbol in FUNCTIONS if not symbol.isidentifier()},
}
"""SPSS's names for the functions and operators that formulas have too."""

LOGICAL = ("&", "|", "!")

# RND and TRUNC forgive a value that falls short by its last six bits, so TRUNC(9.9/3.3) is 3.
_FUZZ = 2.0**-47


def _variance(values: Array, count: Array) -> Array:
    squares: Array = np.nansum((values - np.nansum(values, axis=0) / count) ** 2, axis=0)
    return squares / (count - 1)


_ACROSS = {
    "SUM": FUNCTIONS[SUM].compute,
    "MEAN": FUNCTIONS[MEAN].compute,
    "MIN": of_valid(lambda values, _: np.fmin.reduce(values)),
    "MAX": of_valid(lambda values, _: np.fmax.reduce(values)),
    "VARIANCE": of_valid(_variance),
    "SD": of_valid(lambda values, count: np.sqrt(_variance(values, count))),
}
"""Each passes over the missing arguments. MEAN.3 needs three that are valid."""


def shared_function(call: Call) -> str:
    """The shared evaluator's name for the function of `call`."""
    if call.function not in SHARED:
        raise unsupported(f"{call.function.strip()}(…)")
    function = FUNCTIONS[SHARED[call.function]]
    if not function.fewest <= len(call.arguments) <= function.most:
        raise _wrong_arguments(call)
    return SHARED[call.function]


def _wrong_arguments(call: Call) -> FormulaError:
    template = N_("{function} cannot take these arguments.")
    return FormulaError("argument_count", template, function=call.function)


def check_logical(values: Array) -> None:
    """SPSS warns of any other value and goes on, with a result that the writer did not mean."""
    if len(others := values[(values != 0) & (values != 1) & ~np.isnan(values)]):
        template = N_(
            "A condition, and each part that AND, OR or NOT works on, must be 0, 1 or missing, but one is "
            "{value}. Write each comparison in full, as in (g = 1 OR g = 2) or (g <> 0)."
        )
        raise FormulaError("not_logical", template, value=spell(others[0]))


@dataclass
class Pending:
    """What the transformations since the last pass over the data have used.

    SPSS runs them together, case by case, and we run them one by one, column by column. This is what
    it takes to notice where the two would differ.
    """

    read: list[tuple[str, ColumnValues]] = field(default_factory=list)
    """The stored values of each variable whose user-missing values mattered."""
    lagged: set[str] = field(default_factory=set)
    uses_order: bool = False


@dataclass
class Calculation:
    """Computes expressions on a dataset, and notes in `pending` what their values depended on."""

    dataset: Dataset
    cases: Mask
    """Those for which SPSS would work the expression out."""
    pending: Pending

    def numbers(self, node: Expression) -> Array:
        """A value for each case, NaN where missing."""
        self.dataset.load(name for typed in names_in(node) if (name := self.dataset.lookup(typed)))
        with np.errstate(all="ignore"):
            return self._numeric([node])[0]

    def _numeric(self, nodes: Sequence[Expression]) -> list[Array]:
        values = self._values(nodes)
        if any(map(is_text, values)):
            raise mixed_types()
        return values

    def _values(self, nodes: Sequence[Expression]) -> list[ColumnValues]:
        return [np.broadcast_to(self._value(node), self.dataset.size) for node in self._spread(nodes)]

    def _spread(self, nodes: Sequence[Expression]) -> list[Expression]:
        spread: list[Expression] = []
        for node in nodes:
            match node:
                case Call(function, (Name(first), Name(last))) if function == SPAN:
                    spread += map(Name, self.dataset.between(first, last))
                case _:
                    spread.append(node)
        return spread

    def _value(self, node: Expression) -> Any:
        match node:
            case Name(name):
                return self._variable(name)
            case Text(text):
                return evaluate(Text(text.rstrip()), {})
            case Sum(arguments):
                return _applied(node, self._numeric(arguments))
            case Call(_, arguments):
                return self._call(replace(node, arguments=tuple(self._spread(arguments))))
        return evaluate(node, {})

    def _variable(self, typed: str) -> Any:
        if typed.upper() == "$SYSMIS":
            return np.nan
        if typed.upper() == "$CASENUM":
            self.pending.uses_order = True
            return np.arange(1.0, self.dataset.size + 1)
        name = self.dataset.find(typed)
        if not is_text(stored := self.dataset.stored(name)):
            self.pending.read.append((name, stored))
        return self.dataset.valid(name)

    def _call(self, call: Call) -> Any:
        name, _, fewest = call.function.partition(".")
        if name in _ACROSS and (not fewest or (fewest.isdecimal() and len(fewest) < 6)):
            return _finite(_ACROSS[name](int(fewest or 1), *self._numeric(call.arguments)))
        if call.function in ("==", "!=", "ANY"):
            return self._compare(call)
        if call.function in ("MISSING", "SYSMIS", "NMISS", "NVALID", "VALUE", "LAG", "RANGE"):
            return self._special(call)
        function, operands = shared_function(call), self._numeric(call.arguments)
        if function in LOGICAL:
            check_logical(np.array(operands)[:, self.cases])
        if function in ("round", "trunc"):
            operands = [operands[0] + np.sign(operands[0]) * _FUZZ]
        return _with_zero_rules(function, operands, _applied(Call(function, ()), operands))

    def _compare(self, call: Call) -> Any:
        first, *others = self._values(call.arguments)
        if not others:
            raise _wrong_arguments(call)
        if any(is_text(other) != is_text(first) for other in others):
            raise mixed_types()
        test = Call("==" if call.function == "ANY" else call.function, ())
        return np.fmax.reduce([_applied(test, [first, other]) for other in others])

    def _special(self, call: Call) -> Any:
        match call.function, call.arguments:
            case "VALUE", (Name(name),):
                return self.dataset.stored(self.dataset.find(name))
            case "SYSMIS", (Name(),):
                return 1.0 * np.isnan(self._numeric([Call("VALUE", call.arguments)])[0])
            case ("MISSING" | "SYSMIS", (_,)) | ("NMISS", _):
                return np.sum([self._missing(each) for each in call.arguments], axis=0, dtype=float)
            case "NVALID", _:
                return np.sum([~self._missing(each) for each in call.arguments], axis=0, dtype=float)
            case "LAG", (Name(name),):
                return self._lag(name, 1)
            case "LAG", (Name(name), Number(steps)) if steps >= 1 and steps % 1 == 0:
                return self._lag(name, int(steps))
            case "RANGE", (_, *ends) if ends and len(ends) % 2 == 0:
                value, *limits = self._numeric(call.arguments)
                lows, highs = np.array(limits[::2]), np.array(limits[1::2])
                inside = np.where(np.isnan(value + lows + highs), np.nan, (lows <= value) & (value <= highs))
                return np.fmax.reduce(inside)
        raise _wrong_arguments(call)

    def _missing(self, node: Expression) -> Mask:
        """Only the functions of missing values see that a text is user-missing."""
        name = self.dataset.lookup(node.name) if isinstance(node, Name) else None
        if name is None or not is_text(stored := self.dataset.stored(name)):
            return np.isnan(self._numeric([node])[0])
        self.pending.read.append((name, stored))
        return self.dataset.variables[name].missing.contains(stored)

    def _lag(self, typed: str, steps: int) -> Array:
        self.pending.lagged.add(self.dataset.find(typed))
        self.pending.uses_order = True
        values = self._numeric([Name(typed)])[0]
        return np.append(np.full(min(steps, len(values)), np.nan), values)[: len(values)]


def _applied(node: Sum | Call, operands: Sequence[ColumnValues]) -> Array:
    """The operation of `node` on these operands, by the shared evaluator."""
    values = {str(index): operand for index, operand in enumerate(operands)}
    return _finite(evaluate(replace(node, arguments=tuple(map(Name, values))), values))


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, np.nan)


def _with_zero_rules(function: str, operands: Sequence[Array], values: Array) -> Array:
    """In SPSS, 0 times, over or modulo a missing value is 0, and 0 to the power 0 is missing."""
    first, last = operands[0], operands[-1]
    if function == "*":
        return np.where((first == 0) | (last == 0), 0.0, values)
    if function in ("/", "mod"):
        return np.where((first == 0) & np.isnan(last), 0.0, values)
    return np.where((first == 0) & (last == 0), np.nan, values) if function == "^" else values
