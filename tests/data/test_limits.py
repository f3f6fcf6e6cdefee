"""Any input gives a table or a RidgelabError, and one past a limit is refused in little memory."""

import gzip
import io
import subprocess
import sys
import zipfile
from contextlib import suppress

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import contents, written

from ridgelab.common.errors import RidgelabError
from ridgelab.data import describe

TOKENS = [
    *',,,;\t| \n\n\n\r"0123.-%e',
    "NA",
    "a",
    "合计",
    "Total",
    "mean",
    "sd",
    "1e999",
    "1e308",
    "2020-01-05",
    "1/2/2024",
    "sep=",
    "\0",
    "#",
    "注：",
]
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "header_row": st.integers(0, 3),
        "data_row": st.integers(0, 4),
        "separator": st.sampled_from([",", "blank"]),
        "totals": st.just("drop"),
        "encoding": st.sampled_from(["utf-16", "gbk"]),
    },
)
CELLS = st.lists(st.sampled_from(TOKENS[14:] + [""] * 3), max_size=2).map("".join)
GRIDS = st.lists(st.lists(CELLS, min_size=3, max_size=3).map(",".join), max_size=8).map(
    lambda rows: "\n".join(["a,b,c", *rows])
)


def read_or_refuse(data, **options):
    with suppress(RidgelabError):
        rows = describe(data, **options).to_dict()["rows"]
        assert {len(values) for values in contents(data, **options).values()} <= {rows}


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(TOKENS), max_size=40).map("".join) | GRIDS | st.binary(max_size=60),
    st.just({}) | OPTIONS,
)
def test_any_text(tmp_path_factory, content, options):
    read_or_refuse(written(tmp_path_factory.getbasetemp(), content), **options)


@given(
    st.lists(
        st.none()
        | st.floats()
        | st.integers()
        | st.text(max_size=4)
        | st.datetimes()
        | st.decimals()
        | st.binary()
    )
)
def test_any_column(cells):
    read_or_refuse({"a": cells})


def saved(method, **options):
    buffer = io.BytesIO()
    getattr(pd.DataFrame({"a": [1.5, 2, 3], "g": list("xyz")}), method)(buffer, **options)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        saved("to_excel"),
        saved("to_parquet"),
        saved("to_stata", version=118),
        saved("to_csv", compression="gzip"),
    ],
    ids=["xlsx", "parquet", "dta", "gzip"],
)
def test_a_file_cut_short(tmp_path, content):
    for size in range(12, len(content) // 2, len(content) // 20):
        with pytest.raises(RidgelabError):
            contents(written(tmp_path, content[:size]))


def far_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(1_048_575, 16_383, 1)


def stray_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["a", 1, 2])
        sheet.write("AD999001", 1)


def swollen_workbook(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.filelist[0].file_size = 2**30 + 1


def repeated_cells(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<table:table table:name="a"><table:table-row table:number-rows-repeated="1000000">'
            '<table:table-cell table:number-columns-repeated="90" '
            'office:value-type="float" office:value="1"/>'
            "</table:table-row></table:table>",
        )


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.parametrize(
    ("write", "code"),
    [
        (far_cell, "too_many_cells"),
        (stray_cell, "too_many_cells"),
        (repeated_cells, "too_many_cells"),
        (swollen_workbook, "unpacks_too_large"),
        (
            lambda path: path.write_bytes(gzip.compress(b"a,b\n") + gzip.compress(b"1,2\n" * 2**20) * 2000),
            "unpacks_too_large",
        ),
        (lambda path: path.write_bytes(gzip.compress(b"1" * 2**20) * 4000), "line_too_long"),
        (lambda path: path.write_text("a," * 200_000 + "\n" + "1," * 200_000), "too_many_columns"),
    ],
)
def test_past_a_limit(tmp_path, write, code):
    write(tmp_path / "large")
    script = (
        "import resource, sys\n"
        "from ridgelab.data import describe\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))\n"
        "try: describe(sys.argv[1])\n"
        "except ValueError as error: print(type(error).__name__, error.code)"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "large"], capture_output=True, text=True)
    assert done.stdout.split() == ["LimitError", code], done.stderr
