"""Comparisons of a column with what stands for its values: a value label, a date, a year."""

import re
from collections.abc import Mapping

import numpy as np

from ridgelab.common.errors import FormulaError
from ridgelab.common.i18n import N_
from ridgelab.data.source import Column
from ridgelab.model.formula.moments import first_days, months_of, read_moments
from ridgelab.model.formula.printing import number_text, to_text
from ridgelab.model.formula.spelling import NUMBER, as_ascii, level_key
from ridgelab.model.formula.tree import Call, Expression, Name, Number, Sum, Text, names_in

MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
"""Each comparison, and the one that says the same with the sides exchanged."""

_YEARS = range(1800, 2200)
_SECOND = 1 / 86_400
_DAY_COUNTS = range(366, 40_000)
"""A number this far from zero counts days from 1970. A smaller one may be a month, a larger one Excel's."""

_JOINED = re.compile(r"[0-9.]+([-/])[0-9.]+(?:\1[0-9.]+)?")
_THREE_NUMBERS = re.compile(r"\b[0-9]+([-/])[0-9]+\1[0-9]+")
_YEAR_FIRST = re.compile(r"(?:1[89]|2[01])[0-9][0-9] ?[-/~] ?[0-9]")
_DIGITS_OF_A_DATE = re.compile(r"([12][0-9]{3})\.?([01][0-9])(?:\.?([0-3][0-9]))?")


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
    years = re.fullmatch(r"[0-9]{4} ?[-/~] ?(?:[0-9]{4}|1[3-9]|[2-9][0-9])", as_ascii(text))
    if not years and (span := span_of(date)):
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
    if not (joined := _JOINED.fullmatch(text)) or not all(
        map(NUMBER.fullmatch, parts := text.split(joined[1]))
    ):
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
    """The first day of the year, quarter, month or day that `value` names, and the first day after it."""
    text = value.value if isinstance(value, Text) else number_text(value.value)
    (number,), (start,) = read_moments(np.array([text], dtype=object))
    if np.isnan(start):
        return (float(first_days(number)), float(first_days(number + 1))) if number in _YEARS else None
    if ":" in text:
        return float(start) - _SECOND / 2, float(start) + _SECOND / 2
    if len(re.findall(r"\d+|[A-Za-z]{3,}", text)) > 2:
        return float(start), float(start) + 1
    after = months_of(start) + (3 if re.search("[qQｑＱ季]|四半期", text) else 1)
    return float(start), float(first_days(after // 12, after % 12 + 1))


def within(days: Expression, symbol: str, start: float, end: float) -> Expression:
    """`days` compared with a whole span, so that `<= "2020-06"` holds to the end of June."""
    if symbol in ("==", "!="):
        inside = Call("&", (within(days, ">=", start, end), within(days, "<=", start, end)))
        return inside if symbol == "==" else Call("!", (inside,))
    return Call(symbol[0].replace(">", ">="), (days, Number(end if symbol in ("<=", ">") else start)))
