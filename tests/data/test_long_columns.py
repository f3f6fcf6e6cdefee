"""polars reads the common spellings of a long column, and must agree with the reading of one cell."""

import numpy as np
import polars as pl
import pytest

from ridgelab.data.convert import convert
from ridgelab.data.kinds import Style

NUMBERS = [
    ["", "", "", "-", "+", " ", "$", "0"],
    ["1", "12", "123", "1234", "0", "007", ""],
    ["", "", ",345", ".345", ",345,678", ".345.678", ",34", " 345"],
    ["", "", ".5", ",5", ".125", ",125", ".", ".0000000000000000013"],
    ["", "", "", "%", " %", "‰", "e3", "e3%", " ", "x"],
]
DATES = [
    [
        "2024-02-29",
        "2023-02-29",
        "1969/1/5",
        "3/4/2021",
        "13/4/21",
        "5 Oct 1999",
        "2020年3月",
        "NA",
        " 1.2.2003",
    ],
    [" ", " ", "T", "  ", ":", ""],
    ["9:05", "23:59", "00:00", "24:00", "7:60", "12:30", ""],
    ["", "", ":07", ":59.999", ":01.1234567", ":61"],
    ["", "", "", "Z", " PM", "+09:00", " 1:00"],
]
TEXTS = [["", "", " ", "\u3000"], ["a", "北京", "e\u0301", "é", "NA", "x y", "-9", "007", ""], ["", "", "\t"]]


@pytest.mark.parametrize(
    ("parts", "kind", "style"),
    [
        (NUMBERS, "number", Style("number")),
        (NUMBERS, "number", Style("number", ",")),
        (NUMBERS, "number", Style("number", percentages=False)),
        (NUMBERS, "number", Style("number", None)),
        (NUMBERS, "number", Style("number", None, trust_point=False)),
        (NUMBERS, "text", Style("number")),
        (DATES, "date", Style("date")),
        (DATES, "date", Style("date", date_order="dmy")),
        (DATES, "date", Style("date", date_order="mdy", missing=frozenset({"2024-02-29"}))),
        (TEXTS, "text", Style("text", missing=frozenset({"-9"}), missing_text=frozenset({"", "NA"}))),
        (TEXTS, "text", Style("text", indented=True)),
        (TEXTS, "text", Style("text", empty=True)),
    ],
)
def test_a_column_reads_as_its_cells_do(parts, kind, style):
    rng = np.random.default_rng(0)
    cells = [None, *map("".join, zip(*(rng.choice(each, 1500) for each in parts), strict=True))]
    together, singly = convert(pl.Series(cells), kind, style), convert(cells, kind, style)
    np.testing.assert_array_equal(together.values, singly.values)
    np.testing.assert_array_equal(together.strays, singly.strays)


def test_a_moment_that_is_declared_missing_is_missing():
    style = Style("date", missing=frozenset({"1900-01-01 00:00"}))
    read = convert(pl.Series(["1900-01-01 00:00", "1970-01-02 06:00"]), "date", style)
    np.testing.assert_array_equal(read.values, [np.nan, 1.25])
