"""SPSS's active dataset: its variables, and which cases a procedure sees."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError, FormulaError, LimitError, Option
from ridgelab.common.i18n import N_
from ridgelab.data import Block, Column, Source, Wanted
from ridgelab.data.cells import folded, spell
from ridgelab.data.source import ColumnValues
from ridgelab.data.statfiles import StatisticalSource
from ridgelab.findings import Finding
from ridgelab.findings.files import UserMissing
from ridgelab.model.formula.tree import Name
from ridgelab.numerics.dd import Mask
from ridgelab.spss_syntax.datafile import DataFile, Import, check_cells
from ridgelab.spss_syntax.grammar import unexpected
from ridgelab.spss_syntax.keywords import Items, ValueSet, is_text, required, spelled

MAX_NEW_NAMES = 10_000
"""An SPSS command that would make more variables is refused."""

Positions = NDArray[np.intp]

_RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}


@dataclass(frozen=True, eq=False)
class Variable:
    column: Column
    values: ColumnValues | str
    """One for each case, or the name of the file's column."""
    missing: ValueSet = field(default_factory=ValueSet)
    """The user-missing values."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """The variables and cases in use. A command makes a new one, so TEMPORARY has only to keep the old."""

    file: DataFile
    variables: Mapping[str, Variable]
    """By name, in the order that TO follows."""
    order: Positions | None = None
    """Each case's row of the file, once cases have been selected or sorted."""
    filter: str | None = None
    weight: str | None = None
    split: tuple[str, ...] = ()

    @staticmethod
    def of(source: Source, how: Import | None = None) -> "Dataset":
        """A date is a number. User-missing codes are kept, since RECODE and MISSING VALUES can use them."""
        declared = {}
        if isinstance(source, StatisticalSource):
            declared, source = source.missing_ranges, source.as_stored()
        file, variables = DataFile(source, how or Import()), {}
        for column in source.columns:
            name, ranges = column.name, declared.get(column.name, ())
            if file.kinds[name] == "text":
                missing = ValueSet(texts=tuple(text for text, _ in ranges))
                variables[name] = Variable(replace(column, kind="text"), name, missing)
            else:
                variables[name] = Variable(replace(column, kind="number"), name, ValueSet(ranges))
        return Dataset(file, variables, weight=source.frequencies)

    @property
    def size(self) -> int:
        return self.file.rows if self.order is None else len(self.order)

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {folded(name): name for name in reversed(list(self.variables))}

    def lookup(self, typed: str) -> str | None:
        return typed if typed in self.variables else self._folded.get(folded(typed))

    def find(self, typed: str) -> str:
        if name := self.lookup(typed):
            return name
        template = N_("There is no variable '{name}'. The variables are: {variables}.")
        remedies = {}
        if not typed.isascii():
            remedies = {"script": Option("script_encoding"), "data": Option("encoding")}
            template = N_(
                "There is no variable '{name}'. The variables are: {variables}. If any name looks wrong, "
                "give the script's encoding with {script}, or the data's with {data}."
            )
        raise FormulaError(
            "unknown_variable", template, name=typed, variables=list(self.variables), **remedies
        )

    def listed(self, items: Items) -> list[str]:
        """The variables of a list such as `y x1 TO x5` or ALL, each once."""
        names: list[str] = []
        for first, last in _spans(items):
            if last is not None:
                names += self.between(first, last)
            else:
                names += list(self.variables) if first.upper() == "ALL" else [self.find(first)]
        return list(dict.fromkeys(names))

    def between(self, first: str, last: str) -> list[str]:
        names = list(self.variables)
        if span := names[names.index(self.find(first)) : names.index(self.find(last)) + 1]:
            return span
        raise _bad_span(first, last)

    def numeric(self, items: Items) -> list[str]:
        """As `listed`, for a command that needs numbers."""
        names = self.listed(items)
        if texts := [name for name in names if self.variables[name].column.kind == "text"]:
            raise DataError(
                "text_variable",
                N_("'{name}' holds no numbers. Make a numeric variable from it with COMPUTE or RECODE."),
                name=texts[0],
            )
        return names

    def one_numeric(self, items: Items) -> str:
        if len(items) > 1:
            raise unexpected(spelled(*items[1:]))
        return self.numeric(items)[0]

    def load(self, names: Iterable[str]) -> None:
        self.file.load(held for name in names if isinstance(held := self.variables[name].values, str))

    def stored(self, name: str) -> ColumnValues:
        """The values, with user-missing ones as they are."""
        if not isinstance(values := self.variables[name].values, str):
            return values
        self.load([name])
        return self.file.held[values] if self.order is None else self.file.held[values][self.order]

    def valid(self, name: str) -> ColumnValues:
        """The values that an expression sees: a user-missing number is NaN, but a text stays as it is."""
        if is_text(values := self.stored(name)):
            return values
        return np.where(self.variables[name].missing.contains(values), np.nan, values)

    def changed(self, name: str, variable: Variable) -> "Dataset":
        return replace(self, variables={**self.variables, name: variable})

    def keeping(self, names: Iterable[str]) -> "Dataset":
        """These variables alone, in this order. Losing the filter, the weight or a split turns it off."""
        variables = {name: self.variables[name] for name in names}
        filter_, weight = (name if name in variables else None for name in (self.filter, self.weight))
        split = tuple(name for name in self.split if name in variables)
        return replace(self, variables=variables, filter=filter_, weight=weight, split=split)

    def assigned(self, typed: str, values: ColumnValues) -> "Dataset":
        """With new values for a variable, which is made if need be."""
        if name := self.lookup(typed):
            return self.changed(name, replace(self.variables[name], values=values))
        check_new_name(typed)
        check_cells(self.size, sum(not isinstance(each.values, str) for each in self.variables.values()))
        return self.changed(typed, Variable(Column(typed, "number"), values))

    def added(self, typed: str, values: ColumnValues) -> "Dataset":
        """With a variable that must be new."""
        if self.lookup(typed):
            raise named_twice()
        return self.assigned(typed, values)

    def taken(self, cases: Positions) -> "Dataset":
        """These cases alone, in this order."""
        variables = {
            name: each if isinstance(each.values, str) else replace(each, values=each.values[cases])
            for name, each in self.variables.items()
        }
        return replace(self, variables=variables, order=cases if self.order is None else self.order[cases])

    @property
    def active(self) -> Mask:
        """The cases that the filter lets through: those where it is neither 0 nor missing."""
        if self.filter is None:
            return np.ones(self.size, dtype=bool)
        through: Mask = np.nan_to_num(self.valid(self.filter)) != 0
        return through

    def cases(self, names: Sequence[str], weights: str | None = None) -> "Cases":
        """What a procedure sees of these variables. A negative weight counts as 0, as in SPSS."""
        factors = [name for name in (weights, self.weight) if name is not None]
        self.load(used := list(dict.fromkeys([*names, *factors])))
        if not (active := self.active).any() and self.file.rows:
            raise DataError("no_cases_selected", N_("SELECT IF or FILTER has left no cases. Check its test."))
        values = {name: self.valid(name)[active] for name in used}
        values |= {name: np.maximum(values[name], 0.0) for name in factors}
        rows = (np.arange(self.size) if self.order is None else self.order)[active]
        self.file.check_totals(rows)
        # A procedure takes codes as numbers, whatever their labels.
        columns = [replace(self.variables[name].column, value_labels=(), categorical=False) for name in used]
        counted = [found for name in used if (found := self._user_missing(name, active))]
        return Cases(self.file.source, columns, values, rows, counted)

    def _user_missing(self, name: str, active: Mask) -> UserMissing | None:
        stored = self.stored(name)[active]
        codes, counts = np.unique(stored[self.variables[name].missing.contains(stored)], return_counts=True)
        if not len(codes) or is_text(stored):
            return None
        return UserMissing(
            column=name, codes=list(map(spell, codes)), labels=[""] * len(codes), counts=counts.tolist()
        )


class Cases(Source):
    """The selected cases as a source, which still knows the lines of the file that they came from."""

    as_given = True  # In SPSS, only MISSING VALUES makes a number missing.

    def __init__(
        self,
        file: Source,
        columns: Sequence[Column],
        values: Mapping[str, ColumnValues],
        rows: Positions,
        user_missing: Sequence[UserMissing],
    ) -> None:
        self.origin, self.columns, self.values = file.origin, tuple(columns), values
        self._file, self._rows, self._user_missing = file, rows, user_missing

    def holding(self, values: Mapping[str, ColumnValues]) -> "Cases":
        """Other values, under the labels of these variables."""
        known = {column.name: column for column in self.columns}
        columns = [known.get(name) or Column(name, "number") for name in values]
        return Cases(self._file, columns, values, self._rows, self._user_missing)

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        yield Block(0, len(self.values[self.columns[0].name]), {name: self.values[name] for name in wanted})

    def line_of(self, row: int) -> int | None:
        return self._file.line_of(int(self._rows[row - 1]) + 1)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """A script can change what is missing, so the file's own count does not hold."""
        read = (found for found in self._file.findings if not isinstance(found, UserMissing))
        return (*read, *self._user_missing)


def _spans(items: Items) -> Iterator[tuple[str, str | None]]:
    """Each name, with the name after its TO if it has one."""
    if not items:
        raise required("VARIABLES")
    if strays := [item for item in items if not isinstance(item, Name)]:
        raise unexpected(spelled(strays[0]))
    words = [item.name for item in reversed(items) if isinstance(item, Name)]
    while words:
        first = words.pop()
        if len(words) > 1 and words[-1].upper() == "TO":
            words.pop()
            yield first, words.pop()
        else:
            yield first, None


def new_names(items: Items) -> list[str]:
    """The names of variables to be made, where `x1 TO x5` counts up."""
    names: list[str] = []
    for first, last in _spans(items):
        check_new_name(first)
        names += [first] if last is None else _counted(first, last, MAX_NEW_NAMES - len(names))
    return names


def _counted(first: str, last: str, most: int) -> list[str]:
    low, high = (re.fullmatch(r"(.*[^0-9])([0-9]{1,9})", name) for name in (first, last))
    if not low or not high or folded(low[1]) != folded(high[1]) or int(low[2]) > int(high[2]):
        raise _bad_span(first, last)
    numbers = range(int(low[2]), int(high[2]) + 1)
    if len(numbers) > most:
        template = N_("One command can make up to {limit} variables.")
        raise LimitError("too_many_variables", template, limit=MAX_NEW_NAMES)
    return [f"{low[1]}{number:0{len(low[2])}}" for number in numbers]


def _bad_span(first: str, last: str) -> FormulaError:
    return FormulaError(
        "bad_variable_span",
        N_("'{first} TO {last}' covers no variables. The first must come before the last."),
        first=first,
        last=last,
    )


def named_twice() -> FormulaError:
    return FormulaError("variable_named_twice", N_("Two variables would have the same name."))


def check_new_name(name: str) -> None:
    if name.lower() in _RESERVED or (name[0].isascii() and not name[0].isalpha() and name[0] != "@"):
        raise FormulaError("bad_variable_name", N_("'{name}' cannot be a variable's name."), name=name)
