"""Comparisons of a column with what stands for its values: a value label, a date, a year."""

import re

import numpy as np

from ridgelab.data.source import Column
from ridgelab.errors import FormulaError
from ridgelab.formula.moments import first_days, months_of, read_moments
from ridgelab.formula.printing import number_text
from ridgelab.formula.spelling import NUMBER, as_ascii, level_key
from ridgelab.formula.tree import Call, Expression, Name, Number, Text
from ridgelab.i18n import N_

MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
"""Each comparison, and the one that says the same with the sides exchanged."""

_YEARS = range(1800, 2200)
_SECOND = 1 / 86_400


def compared(column: Column, symbol: str, value: Number | Text) -> Expression | None:
    """The comparison in terms of what `column` holds, or None if it stands as it was typed."""
    name, text = Name(column.name), value.value if isinstance(value, Text) else number_text(value.value)
    if column.kind == "date":
        return within(name, symbol, *span) if (span := span_of(value)) else None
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
