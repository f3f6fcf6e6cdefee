"""Reading a nonlinear formula and its options: which names are columns, and which are parameters."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ridgelab.common.errors import FormulaError, LimitError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_number
from ridgelab.data.cells import as_ascii
from ridgelab.findings import Finding
from ridgelab.findings.curves import ParameterLikeColumn
from ridgelab.model.formula.build import date_findings, response_of
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.evaluate import check, check_functions
from ridgelab.model.formula.functions import CONSTANTS
from ridgelab.model.formula.tree import Call, Expression, Name, Number, names_in, substitute, to_text, walk
from ridgelab.numerics.dd import Array

MAX_PARAMETERS = 100
"""The parameters of a nonlinear model."""
MAX_NODES = 2000
"""The names, numbers and operations in a nonlinear model."""
_TELLING_LENGTH = 4
"""A name this long that is nearly a column's is more likely a slip than a parameter."""

Bounds = Mapping[str, tuple[float | None, float | None]]


@dataclass(frozen=True)
class Specification:
    left: Expression
    expression: Expression
    parameters: tuple[str, ...]
    """In the order of the formula, fixed ones included."""
    start: dict[str, float]
    fixed: dict[str, float]
    bounds: dict[str, tuple[float, float]]
    findings: tuple[Finding, ...]

    @property
    def free(self) -> tuple[str, ...]:
        return tuple(name for name in self.parameters if name not in self.fixed)

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(name for name in names_in(self.expression) if name not in self.parameters)

    @property
    def limits(self) -> Array:
        """The lower and the upper bounds of the free parameters."""
        return np.array([self.bounds.get(name, (-math.inf, math.inf)) for name in self.free]).T

    @property
    def formula(self) -> str:
        return f"{to_text(self.left)} ~ {to_text(self.expression)}"


def specify(text: str, columns: Columns, start: object, fixed: object, bounds: object) -> Specification:
    """The model that `text` describes, with its options checked against it."""
    left, right, findings = columns.parse(text)
    if right is None:
        raise FormulaError("no_expression", N_('A nonlinear model needs both sides, as in "y ~ a*exp(b*x)".'))
    left = response_of(left, columns)
    starts, fixes = _values("start", start), _values("fixed", fixed)
    limits = {name: _limits(name, pair) for name, pair in _named("bounds", bounds).items()}
    check_functions(right)
    meanings = _meanings(right, names_in(left), columns, {*starts, *fixes, *limits})
    expression = substitute(right, meanings.__getitem__)
    check(expression, columns.text_names)
    parameters = tuple(name for name in names_in(expression) if name not in columns.exact)
    findings += date_findings([Name(name) for name in names_in(expression) if name in columns.exact], columns)
    findings += _naming_findings(meanings, parameters, columns)
    specification = Specification(left, expression, parameters, starts, fixes, limits, tuple(findings))
    _check_size(specification)
    _check_names(specification, columns)
    _check_values(specification)
    return specification


def _meanings(
    right: Expression, response: Collection[str], columns: Columns, declared: Collection[str]
) -> dict[str, Expression]:
    """What each name stands for: a column, a constant, or itself as a parameter.

    A column in another letter case counts, unless the formula also has that column exactly, or the name
    is one letter, such as K beside a column k, and the formula has a column without it.
    """
    typed = names_in(right)
    exact = {name for name in typed if name in columns.exact}
    loose = {
        name: matches[0]
        for name in typed
        if as_ascii(name) not in declared and len(matches := columns.matches(name)) == 1
        if matches[0] not in (*exact, *response)
    }
    if exact or any(len(name) > 1 for name in loose):
        loose = {name: column for name, column in loose.items() if len(name) > 1}
    constants = CONSTANTS | ({"e": math.e} if _only_raised(right, "e") else {})

    def meaning(name: str) -> Expression:
        if name in exact or name in loose:
            return Name(loose.get(name, name))
        return Number(constants[name]) if name in constants and name not in declared else Name(as_ascii(name))

    return {name: meaning(name) for name in typed}


def _only_raised(root: Expression, name: str) -> bool:
    """Whether `name` occurs only as the base of powers, as e does in `a*e^(b*x)`."""
    bases = sum(
        isinstance(n, Call) and n.function == "^" and n.arguments[0] == Name(name) for n in walk(root)
    )
    return bases == sum(node == Name(name) for node in walk(root))


def _naming_findings(
    meanings: Mapping[str, Expression], parameters: Collection[str], columns: Columns
) -> list[Finding]:
    used = {node.name for node in meanings.values() if isinstance(node, Name)}
    return [
        ParameterLikeColumn(parameter=name, column=nearest)
        for name in list(parameters)[:MAX_PARAMETERS]
        if len(name) >= _TELLING_LENGTH and (nearest := columns.nearest(name)) and nearest not in used
    ]


def _named(option: str, given: object) -> dict[str, object]:
    if given is not None and not hasattr(given, "items"):
        raise OptionError(
            "not_a_mapping",
            N_("{option} must give a value for each name, as a dictionary does, not '{value}'."),
            option=option,
            value=str(given),
        )
    return {} if given is None else {as_ascii(str(name)): value for name, value in given.items()}


def _values(option: str, given: object) -> dict[str, float]:
    return {name: checked_number(f"{option} {name}", value) for name, value in _named(option, given).items()}


def _limits(name: str, pair: Any) -> tuple[float, float]:
    try:
        low, high = pair
        low, high = -math.inf if low is None else float(low), math.inf if high is None else float(high)
    except (TypeError, ValueError, OverflowError):
        low = high = math.nan
    if not low < high:
        raise OptionError(
            "bad_bounds",
            N_(
                "The bounds of {name} must be a lower end and then a higher one, not {value}. To hold a "
                "parameter at one value, use {fixed}."
            ),
            fixed=Option("fixed"),
            name=name,
            value=str(pair),
        )
    return low, high


def _check_size(specification: Specification) -> None:
    nodes = sum(1 for _ in walk(specification.expression))
    if len(specification.parameters) > MAX_PARAMETERS or nodes > MAX_NODES:
        raise LimitError(
            "model_too_large",
            N_(
                "A nonlinear model can have at most {parameters} parameters, and {nodes} names, numbers "
                "and operations in all."
            ),
            parameters=MAX_PARAMETERS,
            nodes=MAX_NODES,
        )


def _check_names(specification: Specification, columns: Columns) -> None:
    parameters, variables = specification.parameters, specification.variables
    for name in (*specification.start, *specification.fixed, *specification.bounds):
        if name in variables:
            template = N_(
                "'{name}' is a column of the data, so it cannot be a parameter. Give the parameter "
                "another name."
            )
            raise OptionError("parameter_is_column", template, name=name)
        if name not in parameters:
            template = N_("The model has no parameter '{name}'. Its parameters are: {parameters}.")
            raise OptionError("unknown_parameter", template, name=name, parameters=parameters)
    if not variables:
        details: dict[str, object] = {"parameters": parameters, "columns": list(columns.exact)}
        template = N_(
            "The right of ~ names no column: all of its names ({parameters}) would be parameters. The "
            "columns are: {columns}."
        )
        if columns.source.origin.encoding_guessed:
            details["option"] = Option("encoding")
            template = N_(
                "The right of ~ names no column: all of its names ({parameters}) would be parameters. The "
                "columns are: {columns}. If these look wrong, name the file's encoding with {option}."
            )
        raise FormulaError("no_variable", template, **details)
    if not specification.free:
        raise FormulaError(
            "no_parameter",
            N_(
                "There is nothing to estimate, because each name on the right of ~ is a column "
                "({columns}) or is fixed. Give the parameters names that are not columns."
            ),
            columns=variables,
        )
    if len(response := names_in(specification.left)) == 1 and response[0] in variables:
        raise FormulaError(
            "response_as_predictor",
            N_("The response {response} is also among the predictors. Remove it from the right of ~."),
            response=response[0],
        )


def _check_values(specification: Specification) -> None:
    for name, value in (specification.start | specification.fixed).items():
        low, high = specification.bounds.get(name, (-math.inf, math.inf))
        if not low <= value <= high:
            raise OptionError(
                "outside_bounds",
                N_("{name} = {value} is outside its bounds, which run from {low} to {high}."),
                name=name,
                value=value,
                low=low,
                high=high,
            )
