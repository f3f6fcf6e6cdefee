"""Comparisons of a column with a value label, a date or a year, and slips in such constants."""

import difflib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from ridgelab.common.errors import FormulaError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import NUMBER, as_ascii, level_key
from ridgelab.data.dates import DAY_SECONDS, first_days, months_of
from ridgelab.data.moments import read_moments, span_of_part
from ridgelab.data.source import Column, ColumnValues
from ridgelab.model.formula.factors import MAX_LEVELS
from ridgelab.model.formula.functions import AS_LEVEL
from ridgelab.model.formula.tree import (
    Call,
    Expression,
    Name,
    Number,
    Sum,
    Text,
    names_in,
    number_text,
    to_text,
    walk,
)

MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
"""Each comparison, and the one that says the same with the sides exchanged."""

_YEARS = range(1800, 2200)
_SECOND = 1 / DAY_SECONDS
_DAY_COUNTS = range(366, 40_000)
"""A number this far from zero counts days from 1970. A smaller one may be a month, a larger one Excel's."""

_JOINED = re.compile(r"[0-9.]+([-/])[0-9.]+(?:\1[0-9.]+)?")
_THREE_NUMBERS = re.compile(r"\b[0-9]+([-/])[0-9]+\1[0-9]+")
_YEAR_FIRST = re.compile(r"(?:1[89]|2[01])[0-9][0-9] ?[-/~] ?[0-9]")
_NO_ONE_PERIOD = re.compile(
    r"(?i)^[0-9]{4} ?[-/~] ?(?:[0-9]{4}|1[3-9]|[2-9][0-9])$"
    r"|年[0-9]+月? ?[-~至]|[a-z]{3} ?[-~] ?[a-z]{3}|fy|年度"
)
"""A range of years or of months, or a fiscal year, which may begin in any month."""
_DIGITS_OF_A_DATE = re.compile(r"([12][0-9]{3})\.?([01][0-9])(?:\.?([0-3][0-9]))?")

ALIKE = 0.75
"""The share of their letters that two texts have in common where one is a slip: Nrth, but not South."""


def comparison(node: Expression, columns: Mapping[str, Column]) -> Expression:
    """`node` in terms of what the columns hold, if it compares them with a constant."""
    if isinstance(node, Sum):
        _refuse_date_in_sum(node, columns)
    if not (isinstance(node, Call) and node.function in MIRRORED):
        return node
    symbol, (side, value) = node.function, node.arguments
    if not names_in(side):
        symbol, side, value = MIRRORED[symbol], value, side
    if names_in(value) or not names_in(side):
        return node
    text = value.value if isinstance(value, Text) else to_text(value).replace(" ", "")
    subject = side
    while isinstance(subject, Call) and subject.function in ("lag", "I"):
        subject = subject.arguments[0]
    column = columns[subject.name] if isinstance(subject, Name) else Column(to_text(side), "number")
    if column.kind == "date" and re.search(r"\d", text):
        return _with_date(side, symbol, value, text)
    if isinstance(value, Number | Text) and (labelled := _with_label(column, side, symbol, value, text)):
        return labelled
    if column.kind == "number" and _is_range_or_date(text):
        raise FormulaError(
            "range_in_comparison",
            N_(
                "{column} holds numbers, and '{text}' may be a range, a date or a calculation. Write a range "
                "as ({column} >= 2012 & {column} <= 2014), with ! before it to exclude it. Otherwise write "
                "one number, as the column has it."
            ),
            column=to_text(side),
            text=text,
        )
    return node


def _refuse_date_in_sum(node: Sum, columns: Mapping[str, Column]) -> None:
    """As in date - 2020-01-01, which would take away 2022 days."""
    dated = any(isinstance(part, Name) and columns[part.name].kind == "date" for part in node.arguments)
    if dated and (date := _THREE_NUMBERS.search(to_text(node).replace(" ", ""))):
        raise FormulaError(
            "date_in_calculation",
            N_(
                "'{text}' looks like a date, which can only be compared. In a calculation, write its number "
                "of days since 1970-01-01."
            ),
            text=date[0],
        )


def _with_date(side: Expression, symbol: str, value: Expression, text: str) -> Expression:
    """The parser takes 06/15/2020 for a division, so this goes by `text`."""
    digits = _DIGITS_OF_A_DATE.fullmatch(as_ascii(text))
    date = Text("-".join(filter(None, digits.groups())) if digits else text)
    if not _NO_ONE_PERIOD.search(as_ascii(text)) and (span := span_of(date)):
        return within(side, symbol, *span)
    if not isinstance(value, Text) and NUMBER.fullmatch(text):
        days = float(text)
        if days == 0 or (int(abs(days)) in _DAY_COUNTS and int(days) not in _YEARS):
            return Call(symbol, (side, value))
    raise FormulaError(
        "unclear_date",
        N_(
            "{column} holds dates, and '{text}' does not name one for certain. Write a day as 2020-06-15, "
            "a month as 2020-06 or a year as 2020. For a range, compare with each of its ends."
        ),
        column=to_text(side),
        text=text,
    )


def _is_range_or_date(text: str) -> bool:
    """Such as 18-24, 2012/13, 6/2021 or 15/6/20, but not 1/3 or 1-0.05."""
    if _YEAR_FIRST.match(as_ascii(text)):
        return True
    if not (joined := _JOINED.fullmatch(text)):
        return False
    if not all(map(NUMBER.fullmatch, parts := text.split(joined[1]))):
        return False
    first, second, *third = map(float, parts)
    return bool(third) or (first < second if joined[1] == "-" else second in _YEARS and second % 100 > 0)


def _with_label(
    column: Column, name: Expression, symbol: str, value: Number | Text, text: str
) -> Expression | None:
    """The comparison with the code or the year that `value` stands for, if it stands for one."""
    codes = {level_key(label): code for code, label in column.value_labels}
    codes |= {label: code for code, label in column.value_labels}
    if column.kind == "text":
        code = text if text in codes.values() else codes.get(text) or codes.get(level_key(text), text)
        return Call(symbol, (name, Text(code))) if symbol in ("==", "!=") and Text(code) != value else None
    if isinstance(value, Number):
        return None
    code = as_ascii(codes.get(text) or codes.get(level_key(text), text))
    if NUMBER.fullmatch(code):
        return Call(symbol, (name, Number(float(code))))
    if _YEAR_FIRST.match(code):
        return None
    if (year := read_moments(np.array([text], dtype=object)).numbers[0]) in _YEARS:
        return Call(symbol, (name, Number(float(year))))
    if column.value_labels:
        raise FormulaError(
            "unknown_label",
            N_("{column} has no value labelled '{label}'. Its labels are: {labels}."),
            column=column.name,
            label=text,
            labels=[label for _, label in column.value_labels],
        )
    return None


def span_of(value: Number | Text) -> tuple[float, float] | None:
    """The first day of the year, part of a year or day that `value` names, and the first day after it."""
    text = value.value if isinstance(value, Text) else number_text(value.value)
    if span := span_of_part(text):
        return span
    (number,), (start,) = read_moments(np.array([text], dtype=object))
    if np.isnan(start):
        return (float(first_days(number)), float(first_days(number + 1))) if number in _YEARS else None
    if ":" in text:
        return float(start) - _SECOND / 2, float(start) + _SECOND / 2
    if len(re.findall(r"\d+|[A-Za-z]{3,}", text)) > 2:
        return float(start), float(start) + 1
    after = months_of(start) + 1
    return float(start), float(first_days(after // 12, after % 12 + 1))


def within(days: Expression, symbol: str, start: float, end: float) -> Expression:
    """`days` compared with a whole span, so that `<= "2020-06"` holds to the end of June."""
    if symbol in ("==", "!="):
        inside = Call("&", (within(days, ">=", start, end), within(days, "<=", start, end)))
        return inside if symbol == "==" else Call("!", (inside,))
    return Call(symbol[0].replace(">", ">="), (days, Number(end if symbol in ("<=", ">") else start)))


@dataclass
class SoughtTexts:
    """The constants that columns are compared with. The rows may show a slip: Nort, or 2020 for 202001."""

    sought: list[tuple[str, str]]
    """Each column and text that are compared."""
    unmet: list[tuple[str, str]]
    """Those that no row so far has matched."""
    times: list[tuple[str, float]]
    """Each column and number that are compared, where the number is like a year, a month or a day."""
    ends: dict[str, list[float]] = field(default_factory=dict)
    """The least and greatest values of the columns in `times`."""
    held: dict[str, set[str]] = field(default_factory=dict)
    """The first values of the columns in `unmet`."""

    @staticmethod
    def of(expressions: Iterable[Expression]) -> "SoughtTexts":
        """`expressions` are lowered, as `evaluate` takes them."""
        unmet, times = [], []
        for node in (node for expression in expressions for node in walk(expression)):
            match node:
                case Call("==" | "!=", (Call(left, (a,)), Call(right, (b,)))) if left == right == AS_LEVEL:
                    pairs = ((a, b), (b, a))
                    unmet += [
                        (x.name, y.value) for x, y in pairs if isinstance(x, Name) and isinstance(y, Text)
                    ]
                case Call(symbol, (Name(name), Number(number)) | (Number(number), Name(name))):
                    times += [(name, number)] if symbol in MIRRORED and _digits_of_time(number) else []
        return SoughtTexts(unmet, unmet, times)

    def see(self, values: Mapping[str, ColumnValues]) -> None:
        for name in {name for name, _ in self.unmet} & values.keys():
            texts = set(values[name].tolist()) - {None}
            keys = set(map(level_key, texts))
            self.unmet = [pair for pair in self.unmet if pair[0] != name or level_key(pair[1]) not in keys]
            held = self.held.setdefault(name, set())
            held.update(islice(texts, max(MAX_LEVELS - len(held), 0)))
        for name in {name for name, _ in self.times} & values.keys():
            if values[name].dtype != object:
                self.ends[name] = _ends(np.append(values[name], self.ends.get(name, [])))

    def __add__(self, other: "SoughtTexts") -> "SoughtTexts":
        unmet = [pair for pair in self.unmet if pair in other.unmet]
        held = {name: self.held.get(name, set()) | other.held.get(name, set()) for name, _ in unmet}
        ends = {name: _ends(self.ends.get(name, []) + other.ends.get(name, [])) for name, _ in self.times}
        return SoughtTexts(self.sought, unmet, self.times, ends, held)

    def check(self) -> None:
        for name, text in self.unmet:
            named = {level_key(other) for column, other in self.sought if column == name}
            if nearest := _nearest(text, (x for x in self.held.get(name, ()) if level_key(x) not in named)):
                raise FormulaError(
                    "unknown_value",
                    N_(
                        "No row has '{text}' in {column}. Did you mean '{nearest}'? Correct the comparison, "
                        "or leave it out."
                    ),
                    text=text,
                    column=name,
                    nearest=nearest,
                )
        for name, number in self.times:
            low, high = _ends(self.ends.get(name, []))
            if _digits_of_time(low) == _digits_of_time(high) not in (None, _digits_of_time(number)):
                raise FormulaError(
                    "unlike_time",
                    N_(
                        "{column} runs from {low} to {high}, but is compared with {value}. Write it as the "
                        "column does."
                    ),
                    column=name,
                    low=number_text(low),
                    high=number_text(high),
                    value=number_text(number),
                )


def _ends(values: ArrayLike) -> list[float]:
    return [float(end.reduce(values, initial=np.nan)) for end in (np.fmin, np.fmax)]


def _nearest(text: str, values: Iterable[str]) -> str | None:
    """What `text` is a slip for, or is short or long for. Other digits make another thing: 2021Q3, Ward 2."""
    key = level_key(text)[:100]
    keys = {level_key(value): value for value in sorted(values)}
    same_digits = [other for other in keys if re.findall(r"\d+", other) == re.findall(r"\d+", key)]
    close = difflib.get_close_matches(key, same_digits, 1, ALIKE) or [
        other for other in keys if _begins(key, other) or _begins(other, key)
    ]
    return keys[close[0]] if close else None


def _begins(short: str, long: str) -> bool:
    return len(short) > 1 and long.startswith(short) and not long[len(short) - 1 :][:2].isdigit()


def _digits_of_time(number: float) -> int | None:
    """4, 6 or 8, if `number` is like 2020, 202006 or 20200615."""
    return next((4 + more for more in (0, 2, 4) if 1900 <= number / 10**more < 2100), None)
