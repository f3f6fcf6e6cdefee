"""Matching the names that a user typed to the columns of a table."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from ridgelab.common.errors import FormulaError, Option, RidgelabError
from ridgelab.common.i18n import N_
from ridgelab.common.units import split_unit
from ridgelab.data.cells import as_ascii, folded
from ridgelab.data.source import Column, Source
from ridgelab.findings import Finding
from ridgelab.findings.model import ReadAsCalculation
from ridgelab.model.formula.evaluate import check
from ridgelab.model.formula.functions import CONSTANTS
from ridgelab.model.formula.parser import Span, check_text, parse_expression, parse_formula, quoted_spans
from ridgelab.model.formula.tree import Expression, Name, Number, is_plain, names_in

_MAX_COMPARED = 2000
_PIECE = re.compile(r"[^\s\x00-\x2d\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f]+|\S")


class Columns:
    """The columns of a source, indexed for looking up many names."""

    def __init__(self, source: Source, further: Sequence[Column] = ()) -> None:
        """`further` are being defined. They can be used, but are not suggested for a slip."""
        self.source, self._further = source, {folded(column.name) for column in further}
        self.exact = {column.name: column for column in (*source.columns, *further)}

    @cached_property
    def _loose(self) -> dict[str, list[str]]:
        """The names by their folded form, and by their columns' labels where those are no other's name."""
        by_name, by_label = defaultdict(list), defaultdict(list)
        for name, column in self.exact.items():
            by_name[folded(name)].append(name)
            if column.label:
                by_label[folded(column.label)].append(name)
        return {**by_name, **{key: names for key, names in by_label.items() if key not in by_name}}

    @cached_property
    def _without_units(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in self.exact:
            if (split := split_unit(name))[1]:
                found[folded(split[0])].append(name)
        return found

    @cached_property
    def text_names(self) -> frozenset[str]:
        return frozenset(name for name, column in self.exact.items() if column.kind == "text")

    def matches(self, name: str) -> list[str]:
        """The columns that `name` could mean."""
        return [name] if name in self.exact else self._loose.get(folded(name), [])

    def find(self, name: str) -> Column:
        """A name may leave out its column's unit."""
        matches = self.matches(name := str(name)) or self._without_units.get(folded(name), [])
        if len(matches) > 1:
            raise FormulaError(
                "ambiguous_column",
                N_("'{name}' could mean any of these columns: {matches}. Type one of them exactly."),
                name=name,
                matches=matches,
            )
        if not matches:
            raise self.unknown(name)
        return self.exact[matches[0]]

    def is_word(self, given: object, word: str) -> bool:
        """Whether an option that names a column was given this word, such as "none", and not a column."""
        return isinstance(given, str) and folded(given) == word and given not in self.exact

    def resolve(self, name: str) -> Expression:
        """The column that `name` means, or else the constant."""
        if name in CONSTANTS and name not in self.exact:
            return Number(CONSTANTS[name])
        return Name(self.find(name).name)

    def nearest(self, name: str) -> str | None:
        """The column that `name` is most likely a slip for, or the start of."""
        key = folded(name)[:100]
        keys = [each for each in list(self._loose)[:_MAX_COMPARED] if each not in self._further]
        close = difflib.get_close_matches(key, keys, n=1) or [k for k in keys if key and k.startswith(key)]
        return self._loose[close[0]][0] if close else None

    def unknown(self, name: str) -> RidgelabError:
        if nearest := self.nearest(name):
            template = N_(
                "There is no column '{name}'. Did you mean '{nearest}'? The columns are: {columns}."
            )
        else:
            template = N_("There is no column '{name}'. The columns are: {columns}.")
        error = FormulaError("unknown_column", template, name=name, nearest=nearest, columns=list(self.exact))
        return self.doubting_encoding(error)

    def doubting_encoding(self, error: RidgelabError) -> RidgelabError:
        """`error`, which names the option for the encoding if that was guessed."""
        if not self.source.origin.encoding_guessed:
            return error
        return type(error)(
            error.code,
            N_(
                "{cause} The file was read as {encoding}, which is a guess. If its names come out wrong, "
                "give {option}."
            ),
            cause=error,
            encoding=self.source.origin.encoding,
            option=Option("encoding"),
            **error.details,
        )

    @contextmanager
    def reading(self, text: object) -> Iterator[None]:
        """Where the file's names are garbled, `GDP(亿元)` fails as a function, and `率(%)` as syntax."""
        try:
            yield
        except FormulaError as error:
            if error.code in ("unknown_function", "formula_syntax") and not str(text).isascii():
                raise self.doubting_encoding(error) from None
            raise

    def parse(self, text: str) -> tuple[Expression, Expression | None, list[Finding]]:
        """The two sides of a formula, in which a column such as `GDP(亿元)` may lack its backticks.

        Text that is both a column's name and a calculation on other columns stays a calculation.
        """
        check_text(text)
        spans, findings = self.spelled_out(text)
        return *parse_formula(text, [(first, end) for first, end, _ in spans]), findings

    def spelled_out(self, text: str) -> tuple[list[tuple[int, int, str]], list[Finding]]:
        """Where `text` has a name or a label without the backticks that it needs, and what that is."""
        spans = []
        findings: dict[str, Finding] = {}
        for first, end, name in self._awkward_names(text):
            if self._is_calculation(text[first:end]):
                findings[name] = ReadAsCalculation(column=name)
            else:
                spans.append((first, end, name))
        return spans, list(findings.values())

    def _awkward_names(self, text: str) -> list[tuple[int, int, str]]:
        """Where `text` spells out a column whose name needs backticks, longest first from the left."""
        names = [*(column.label for column in self.exact.values() if column.label), *self.exact]
        awkward = {_keys(name): name for name in names if not is_plain(name) and any(map(str.isalpha, name))}
        if not awkward:
            return []
        lengths: dict[str, set[int]] = defaultdict(set)
        for keys in awkward:
            lengths[keys[0]].add(len(keys))
        pieces = list(_PIECE.finditer(_blanked(as_ascii(text), quoted_spans(text))))
        typed = tuple(folded(piece[0]) for piece in pieces)
        found, at = [], 0
        while at < len(typed):
            fitting = (n for n in lengths.get(typed[at], ()) if n <= len(typed) - at)
            length = max((n for n in fitting if typed[at : at + n] in awkward), default=0)
            if length:
                found.append(
                    (pieces[at].start(), pieces[at + length - 1].end(), awkward[typed[at : at + length]])
                )
            at += length or 1
        return found

    def _is_calculation(self, text: str) -> bool:
        try:
            expression = parse_expression(text.replace(":", "*"))
            check(expression, across_rows=True)
        except RidgelabError:
            return False
        return all(self.matches(name) for name in names_in(expression))


def _keys(name: str) -> tuple[str, ...]:
    return tuple(folded(piece) for piece in _PIECE.findall(as_ascii(name)))


def _blanked(text: str, spans: list[Span]) -> str:
    characters = list(text)
    for first, end in spans:
        characters[first:end] = "\0" * (end - first)
    return "".join(characters)
