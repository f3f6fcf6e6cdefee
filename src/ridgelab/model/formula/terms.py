"""The algebra of a formula's right side: from `a*b - 1` to a list of terms."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from ridgelab.common.errors import FormulaError, LimitError
from ridgelab.common.i18n import N_
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.comparisons import comparison
from ridgelab.model.formula.evaluate import check, check_functions
from ridgelab.model.formula.factors import Factor, Level
from ridgelab.model.formula.items import with_items_listed
from ridgelab.model.formula.tree import (
    Call,
    Dot,
    Expression,
    Name,
    Number,
    Sum,
    Text,
    names_in,
    number_text,
    rebuilt,
    substitute,
    to_text,
    walk,
)

MAX_TERMS = 200_000
"""A formula that expands to more terms is refused."""
MAX_PRODUCTS = 20_000
"""A formula that expands to more products and powers is refused."""
MAX_DEGREE = 50
"""`poly` refuses a higher degree."""
_TRUE = ("T", "TRUE", "True")

Variable = Expression | Factor | Level
Term = tuple[Variable, ...]
"""The variables that are multiplied together."""

Terms = dict[frozenset[Variable], Term]
"""Terms in order, keyed so that `a:b` is `b:a`, and `I(a^2)` is `a^2`."""


def without_identity(variable: Variable) -> Variable:
    return variable.arguments[0] if isinstance(variable, Call) and variable.function == "I" else variable


def _keyed(terms: Iterable[Term]) -> Terms:
    keyed: Terms = {}
    for term in terms:
        keyed.setdefault(frozenset(map(without_identity, term)), term)
    return keyed


def _without_uncentred_twins(terms: list[Term]) -> list[Term]:
    """In x + center(x)*z, the product brings center(x), which takes the place of x and is not a second x."""
    crossed = {variable for term in terms if len(term) > 1 for variable in term}
    centred = (each for each in crossed if isinstance(each, Call) and each.function == "center")
    twins: dict[Term, Term] = {each.arguments: (each,) for each in centred if (each,) in terms}
    return list(dict.fromkeys(term if term[0] in crossed else twins.get(term, term) for term in terms))


def too_many_terms(limit: int) -> LimitError:
    return LimitError(
        "too_many_terms",
        N_("The formula expands to more than {limit} terms. Use fewer columns, products or factor levels."),
        limit=limit,
    )


@dataclass
class Expansion:
    """Expands one right side, noting on the way its intercept and the baselines that it chooses."""

    columns: Columns
    others: Callable[[], Iterable[str]]
    """The columns that `.` stands for."""
    across_rows: bool
    """Whether `center`, `scale`, `winsor`, `lag` and `diff` can be used."""
    intercept: bool = True
    baselines: dict[Factor, str] = field(default_factory=dict)
    exact: set[Factor] = field(default_factory=set)
    _work: int = 0
    _products: int = 0

    def terms(self, right: Expression) -> list[Term]:
        """The terms as typed, but single variables before products of two, and so on, as in R."""
        terms = sorted(self._expand(right).values(), key=len)
        return _without_uncentred_twins(terms) if self.intercept else terms

    def _expand(self, node: Expression) -> Terms:
        terms = self._terms_of(node)
        self._work += len(terms)
        if len(terms) > MAX_TERMS or self._work > 10 * MAX_TERMS:
            raise too_many_terms(MAX_TERMS)
        return terms

    def _terms_of(self, node: Expression) -> Terms:
        match node:
            case Sum() | Number():
                terms: Terms = {}
                self._add(terms, node, 1)
                return terms
            case Dot():
                return self._dot
            case Call(":" | "*" as symbol, (left, right)) if _has_columns(left) and _has_columns(right):
                return self._cross(self._operand(left), self._operand(right), with_margins=symbol == "*")
            case Call("poly"):
                self._count_products(len(powers := _powers(node)))
                return _keyed((self._as_number(protected(self._calculation(power))),) for power in powers)
        return _keyed([(self._variable(node),)])

    @cached_property
    def _dot(self) -> Terms:
        variables = (self._factor(Name(n)) if self._is_factor(n) else Name(n) for n in self.others())
        return {frozenset((variable,)): (variable,) for variable in variables}

    def _is_factor(self, name: str) -> bool:
        return (column := self.columns.exact[name]).kind == "text" or column.categorical

    def _as_number(self, node: Expression) -> Expression:
        return Call("I", (node,)) if isinstance(node, Name) and self._is_factor(node.name) else node

    def _add(self, terms: Terms, node: Expression, sign: int) -> None:
        match node:
            case Number(0.0 | 1.0 as value):
                self.intercept = bool(value) == (sign > 0)
            case Sum((argument,), (inner,)):
                self._add(terms, argument, sign * inner)
            case Sum(arguments, signs) if not terms and sign > 0:
                for argument, inner in zip(arguments, signs, strict=True):
                    self._add(terms, argument, inner)
            case Number():
                raise _constant_term(node)
            case _:
                for key, term in self._expand(node).items():
                    if sign > 0:
                        terms.setdefault(key, term)
                    else:
                        terms.pop(key, None)

    def _operand(self, node: Expression) -> Terms:
        # In `(a - 1)*b` the 1 is more likely arithmetic than the intercept, and neither is certain.
        for part in node.arguments if isinstance(node, Sum) else ():
            if not _has_columns(part):
                raise _constant_term(part)
        return self._expand(node)

    def _count_products(self, more: int) -> None:
        self._products += more
        if self._products > MAX_PRODUCTS:
            raise too_many_terms(MAX_PRODUCTS)

    def _cross(self, left: Terms, right: Terms, *, with_margins: bool) -> Terms:
        self._count_products(len(left) * len(right))
        products = (tuple(dict.fromkeys(a + b)) for a in left.values() for b in right.values())
        margins = (*left.values(), *right.values()) if with_margins else ()
        return _keyed((*margins, *products))

    def _variable(self, node: Expression) -> Variable:
        match node:
            case Name(name):
                if self._is_factor(self.columns.find(name).name):
                    return self._factor(node)
                return self.columns.resolve(name)
            case Call("factor", (argument, *choices, Call("=", (Text("exact"), yes)))):
                if yes not in (Number(1.0), *map(Name, _TRUE)):
                    raise _bad_factor(node)
                self.exact.add(self._factor(argument))
                return self._variable(Call("factor", (argument, *choices)))
            case Call("factor", (argument,)):
                return self._factor(argument)
            case Call("factor", (argument, choice)):
                factor = self._factor(argument)
                self.baselines[factor] = _level(factor, _argument(choice, ("ref", "baseline")), node)
                return factor
            case Call("level", (argument, choice)):
                factor = self._factor(argument)
                return Level(factor, _level(factor, choice, node))
            case Call("factor" | "level"):
                raise _bad_factor(node)
        _refuse_r_idiom(node)
        return self._calculation(node)

    def _calculation(self, node: Expression) -> Expression:
        checked = calculation(node, self.columns, across_rows=self.across_rows)
        if not names_in(checked):
            raise _constant_term(node)
        return checked

    def _factor(self, node: Expression) -> Factor:
        if isinstance(node, Name):
            column = self.columns.find(node.name)
            return Factor(Name(column.name), column.kind)
        return Factor(self._calculation(node), "number")


def calculation(node: Expression, columns: Columns, *, across_rows: bool = False) -> Expression:
    """`node` with its names spelled as the columns are, checked to give numbers."""
    # Functions first: in a mistyped `GDP(亿元)`, the unknown name 亿元 is not the cause.
    check_functions(node)
    check(node := resolved(node, columns), columns.text_names, across_rows=across_rows)
    return node


def resolved(root: Expression, columns: Columns) -> Expression:
    """`root` with the columns' own names, and with labels and dates as the values that they stand for."""

    def plain(node: Expression) -> Expression:
        match node:
            case Call("lag" | "diff", (argument, periods)):
                return replace(node, arguments=(argument, _argument(periods, ("k", "n", "lag", "periods"))))
            case Call("winsor", (argument, share)):
                return replace(node, arguments=(argument, _argument(share, ("share", "p"))))
            case Call("reverse", (item, low, high)):
                return replace(node, arguments=(item, _argument(low, ("low",)), _argument(high, ("high",))))
        return comparison(node, columns.exact)

    return rebuilt(substitute(with_items_listed(root, columns), columns.resolve), plain)


def _has_columns(node: Expression) -> bool:
    """Whether `node` can be terms to cross. `2*a` is arithmetic."""
    return any(isinstance(part, Name | Dot) for part in walk(node))


def _argument(node: Expression, keywords: tuple[str, ...]) -> Expression:
    match node:
        case Call("=", (Text(keyword), value)) if keyword in keywords:
            return value
    return node


def _powers(call: Call) -> list[Expression]:
    raw = {Call("=", (Text("raw"), Name(yes))) for yes in _TRUE}
    match [_argument(argument, ("degree",)) for argument in call.arguments if argument not in raw]:
        case [base, Number(degree)] if degree >= 1 and degree % 1 == 0:
            if degree > MAX_DEGREE:
                raise LimitError(
                    "degree_too_high",
                    N_("{expression} is past the highest degree, which is {limit}."),
                    expression=to_text(call),
                    limit=MAX_DEGREE,
                )
            return [base, *(Call("^", (base, Number(power))) for power in range(2, int(degree) + 1))]
    raise FormulaError(
        "bad_poly",
        N_("{expression} needs a column and a whole degree of 1 or more, as in poly(x, 3)."),
        expression=to_text(call),
    )


def _level(factor: Factor, choice: Expression, call: Call) -> str:
    match choice:
        case Text(level) | Name(level):
            return factor.label(level) or level
        case Number(value):
            return number_text(value)
        case Sum((Number(value),), (sign,)):
            return number_text(sign * value)
    raise _bad_factor(call)


def _bad_factor(call: Expression) -> FormulaError:
    return FormulaError(
        "bad_factor",
        N_('{expression} needs a column and at most one level, as in factor(Month, "May").'),
        expression=to_text(call),
    )


def _constant_term(node: Expression) -> FormulaError:
    return FormulaError(
        "constant_in_formula",
        N_(
            "{expression} names no column, so it cannot be a term. Put arithmetic inside I(), as in "
            "I(x + 2). Put a column's name between backticks, not quotation marks, as in `2020`."
        ),
        expression=to_text(node),
    )


def protected(node: Expression) -> Expression:
    """`node`, inside I() if as a term it would mean something other than its value."""
    crossing = isinstance(node, Call) and node.function == "*" and all(map(_has_columns, node.arguments))
    return Call("I", (node,)) if crossing or isinstance(node, Sum) or _reads_otherwise_in_r(node) else node


def _reads_otherwise_in_r(node: Expression) -> bool:
    """Whether R takes `node` for interactions, as `(a + b)^2`, or for a grouping, as `(1 | g)`."""
    match node:
        case Call("|") | Call("^", (Dot(), _)):
            return True
        case Call("^", (Sum(arguments, signs), _)):
            return min(signs) > 0 and all(map(_has_columns, arguments))
    return False


def _refuse_r_idiom(node: Expression) -> None:
    if _reads_otherwise_in_r(node):
        raise FormulaError(
            "ambiguous_term",
            N_(
                "{expression} can be read in two ways. Write I({expression}) to calculate it, or a*b for "
                "interactions."
            ),
            expression=to_text(node),
        )
