"""Variables that the user names and defines, such as `density = population / area`.

A definition is held as a design with no terms, whose response is the variable.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from ridgelab.common.errors import FormulaError, LimitError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data.source import Column, Kind, Source
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.condition import condition_tree
from ridgelab.model.formula.design import Design, Input
from ridgelab.model.formula.parser import check_text, parse_expression
from ridgelab.model.formula.terms import calculation
from ridgelab.model.formula.tree import Expression, names_in, quoted

MAX_DEFINITIONS = 1000
"""A model with more defined variables is refused."""

Definitions = Mapping[str, Design]
"""By name, each after those that it uses."""

Define = Mapping[str, str] | Iterable[str] | str
"""As the user gives them: by name, or each as "name = calculation"."""

_BARE = re.compile("[^=＝<>!＜＞！`]+")
_NAMED = re.compile(rf"\s*(?:`((?:[^`]|``)+)`\s*|({_BARE.pattern}))[=＝](?![=＝])(.*)", re.DOTALL)


@dataclass(frozen=True)
class DefinedColumn(Column):
    definition: Design = field(kw_only=True)


def definitions_of(source: Source) -> Definitions:
    defined = {
        column.name: column.definition for column in source.columns if isinstance(column, DefinedColumn)
    }
    return in_order(defined)


def by_name(define: Define | None) -> dict[str, str] | None:
    """The text of each definition."""
    if not define:
        return None
    if isinstance(define, Mapping):
        pairs = [_checked(name, text, f"{name} = {text}") for name, text in define.items()]
    else:
        pairs = list(map(_split, define if isinstance(define, list | tuple) else [define]))
    if len(pairs) > MAX_DEFINITIONS:
        template = N_("At most {limit} variables can be defined.")
        raise LimitError("too_many_definitions", template, limit=MAX_DEFINITIONS)
    texts: dict[str, str] = {}
    for name, text in pairs:
        if name in texts:
            raise OptionError(
                "named_twice", N_("{option} names '{name}' twice."), option=Option("define"), name=name
            )
        texts[name] = text
    return texts


def typed_definitions(texts: Mapping[str, str]) -> list[str]:
    """The texts that `by_name` reads as these."""
    return [f"{name if _BARE.fullmatch(name) else quoted(name)} = {text}" for name, text in texts.items()]


def _split(typed: object) -> tuple[str, str]:
    found = _NAMED.fullmatch(str(typed))
    name = found and (found[1].replace("``", "`") if found[1] else found[2])
    return _checked(name, found and found[3], typed)


def _checked(name: object, text: object, typed: object) -> tuple[str, str]:
    if isinstance(name, str) and isinstance(text, str) and name.strip() and text.strip():
        return " ".join(name.split()), text.strip()
    template = N_("{option} cannot use '{typed}'. Give a name and a calculation, as in A = mean(A1 to A5).")
    raise OptionError("bad_definition", template, option=Option("define"), typed=str(typed))


def parse_definitions(texts: Mapping[str, str], source: Source) -> Definitions:
    """They may use each other and the columns of `source`. Limits, centres and lags are yet to be found."""
    taken = {unicodedata.normalize("NFKC", column.name) for column in source.columns}
    for name in texts:
        if unicodedata.normalize("NFKC", name) in taken:
            template = N_("The data have a column '{name}' already. Give the defined variable another name.")
            raise FormulaError("name_taken", template, name=name)
    columns = Columns(source, [Column(name, "number") for name in texts])
    parsed = {}
    for name, text in texts.items():
        try:
            with columns.reading(text):
                parsed[name] = _parsed(text, columns)
        except FormulaError as error:
            template = N_("In the definition of {variable}: {cause}")
            raise FormulaError(
                error.code, template, **{**error.details, "variable": name, "cause": error}
            ) from None
    in_order(parsed)
    return parsed


def _parsed(text: str, columns: Columns) -> Design:
    left = _expression(text, columns)
    if not (used := [columns.exact[name] for name in names_in(left)]):
        template = N_("{expression} names no column, so it would be the same in every row.")
        raise FormulaError("constant_definition", template, expression=text)
    return Design(
        left, (), True, {each.name: Input(each.kind, each.rounding, each.value_labels) for each in used}
    )


def _expression(text: str, columns: Columns) -> Expression:
    """A calculation, or else a condition in any of the spellings of `where`."""
    check_text(text)
    try:
        tree = parse_expression(text, [(first, end) for first, end, _ in columns.spelled_out(text)[0]])
        return calculation(tree, columns, across_rows=True)
    except FormulaError as error:
        try:
            return calculation(condition_tree(text, columns), columns, across_rows=True)
        except FormulaError:
            raise error from None


def in_order(defined: Definitions) -> Definitions:
    uses = {name: [used for used in each.inputs if used in defined] for name, each in defined.items()}
    try:
        return {name: defined[name] for name in TopologicalSorter(uses).static_order()}
    except CycleError as error:
        template = N_(
            "The definitions go round in a circle: {circle}. Define one of them from the data's columns."
        )
        raise FormulaError("circular_definitions", template, circle=" → ".join(error.args[1][::-1])) from None


def made_from(names: Iterable[str], defined: Definitions) -> set[str]:
    """These variables, and all that they are made from, however indirectly."""
    found = set(names)
    for name in reversed(list(defined)):
        if name in found:
            found.update(defined[name].inputs)
    return found


def behind(names: Iterable[str], defined: Definitions) -> Definitions:
    """The definitions that these variables need."""
    needed = made_from(names, defined)
    return {name: each for name, each in defined.items() if name in needed}


def makings(names: Iterable[str], defined: Definitions) -> dict[str, Kind]:
    """All that these variables are made from, with the kind to read each as."""
    return {name: kind for each in behind(names, defined).values() for name, kind in each.kinds.items()}


def left_out_of_dot(defined: Definitions, response: Collection[str], weights: Collection[str]) -> set[str]:
    """A defined variable takes the place of what it is made from. None may restate the response."""
    own = made_from(response, defined) - defined.keys()

    def restates_response(name: str) -> bool:
        columns = made_from([name], defined) - defined.keys()
        return columns <= own or columns >= own

    passed = {name for name in defined if name in weights or restates_response(name)}
    used = (each for name in defined.keys() - passed for each in defined[name].inputs)
    return passed | made_from([*used, *response], defined)
