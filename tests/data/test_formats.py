"""Workbooks, statistical files and frames, and the aviation file saved in every way."""

import gc
import gzip
import io
import shutil
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import docx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
from support import AVIATION, column
from tables import contents, noticed, refusal, written

import ridgelab as rl
from ridgelab.data import Column, MemorySource, describe, open_source

TEXT = AVIATION.read_text(encoding="utf-8")
FRAME = pd.read_csv(AVIATION)
ROWS = [list(FRAME.columns), *FRAME.to_numpy().tolist()]
TOTALS = ["合计", *FRAME.sum().round(2).tolist()[1:]]
WIDE = str.maketrans("0123456789.", "０１２３４５６７８９．")


def workbook(path, corner=(0, 0), **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
    return path


def respelled(spell):
    return "\n".join(
        "\t".join(cell if isinstance(cell, str) else spell(cell) for cell in row) for row in ROWS
    )


def estimates(data):
    return column(rl.ols(rl.Model(data, "y ~ . - year")).to_dict()["terms"], "estimate")


SAVINGS = {
    "bom": lambda path: path.write_text(TEXT, encoding="utf-8-sig"),
    "utf-16 tabs": lambda path: path.write_text(TEXT.replace(",", "\t"), encoding="utf-16"),
    "old Mac": lambda path: path.write_bytes(TEXT.replace("\n", "\r").encode()),
    "decimal commas": lambda path: path.write_text(TEXT.replace(",", ";").replace(".", ",")),
    "aligned": lambda path: path.write_text(FRAME.to_string(index=False)),
    "aligned with index": lambda path: path.write_text(FRAME.to_string()),
    "gzip": lambda path: path.write_bytes(gzip.compress(TEXT.encode())),
    "thousands": lambda path: path.write_text(respelled("{:,}".format)),
    "percent": lambda path: path.write_text(respelled(lambda value: f"{Decimal(repr(value)) * 100}%")),
    "full width": lambda path: path.write_text(
        respelled(lambda value: f" {value} ".translate(WIDE)), encoding="gbk"
    ),
    "yearbook": lambda path: path.write_text(
        f"民航客运量及其影响因素\n\n{TEXT}{','.join(map(str, TOTALS))}\n资料来源：中国统计年鉴\n",
        encoding="gbk",
    ),
    "pandas index": FRAME.to_csv,
    "xlsx": lambda path: workbook(
        path, (3, 2), cover=[["About"]], data=[["Title"], [], *ROWS, TOTALS, ["Note: a"]]
    ),
    "xlsx of text": lambda path: workbook(path, data=[list(map(str, row)) for row in ROWS]),
    "sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "dta": lambda path: pyreadstat.write_dta(FRAME, path),
    "old dta": lambda path: FRAME.to_stata(path, write_index=False, version=114),
    "parquet": FRAME.to_parquet,
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_the_aviation_file_gives_the_same_coefficients(tmp_path, saving):
    path = tmp_path / "民航 [1]*.dat"
    SAVINGS[saving](path)
    assert estimates(path) == estimates(AVIATION)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("extension", ["xls", "ods"])
def test_workbooks_that_libreoffice_saves(tmp_path, extension):
    path = workbook(tmp_path / "book.xlsx", (1, 1), data=[*ROWS, TOTALS])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--convert-to", extension, "--outdir", tmp_path, path], check=True)
    source = open_source(path.with_suffix(f".{extension}"))
    assert estimates(source) == estimates(AVIATION)
    assert (source.origin.format, noticed(source)["totals_row"]["line"]) == (extension, 19)


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.convert_dtypes(),
        FRAME.astype(str),
        pl.from_pandas(FRAME),
        pl.from_pandas(FRAME).lazy(),
        pa.Table.from_pandas(FRAME),
        FRAME.to_dict("list"),
        FRAME.to_records(index=False),
    ],
    ids=range(8),
)
def test_frames(frame):
    assert contents(frame) == contents(AVIATION)


def test_standard_input_can_be_read_twice_and_leaves_no_copy(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FRAME.to_parquet())))
    source = open_source("-")
    assert contents(source) == contents(source) == contents(AVIATION)
    del source
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_a_small_csv_imports_nothing_heavy():
    code = f"import sys, ridgelab.data as d; d.describe({str(AVIATION)!r}); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"polars", "pandas", "chardet", "clevercsv", "narwhals", "python_calamine", "dask"} & set(
        loaded
    )


def test_a_workbook_keeps_every_digit(tmp_path):
    rows = [
        ["a", "when", 2020],
        ["-", date(1970, 1, 3), True],
        [0.123456789012345, datetime(1970, 1, 1, 12), False],
        [1.23e-11, None, 1],
    ]
    assert contents(workbook(tmp_path / "a.xlsx", data=rows)) == {
        "a": [None, 0.123456789012345, 1.23e-11],
        "when": [2, 0.5, None],
        "2020": [1, 0, 1],
    }


@pytest.mark.parametrize(
    ("lower", "names"),
    [(["urban", "rural"], ["urban", "rural"]), ([2019, 2020], ["income 2019", "income 2020"])],
)
def test_merged_cells(tmp_path, lower, names):
    rows = [["Table 1"], ["zone", "year", "income"], [None, None, *lower]]
    rows += [["north", 2001, 1, 5], [None, None, 3, 2], ["south", 2002, 9, 4], [None, 2003, None, 7]]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for area in "B2:E2", "B3:B4", "C3:C4", "D3:E3", "B5:B6", "C5:C6", "B7:B8", "D7:D8":
            sheet.merge_range(area, "")
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 1, row)
    assert contents(tmp_path / "a.xlsx") == {
        "zone": ["north", "north", "south", "south"],
        "year": [2001, 2001, 2002, 2003],
        names[0]: [1, 3, 9, None],
        names[1]: [5, 2, 4, 7],
    }


def test_sparse_columns_and_durations():
    hours = pd.to_timedelta([12, None], unit="h")
    frame = pd.DataFrame({"a": pd.arrays.SparseArray([0, 1.5]), "t": hours.astype("duration[s][pyarrow]")})
    assert contents(frame) == {"a": [0, 1.5], "t": [0.5, None]}


def test_a_spreadsheet_error_is_missing(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["a", 1, 2, 5])
        sheet.write_column(0, 1, ["y", 3, 0, 4])
        sheet.write_formula(2, 1, "=1/0", None, "#DIV/0!")
    assert contents(tmp_path / "a.xlsx")["y"] == [3, None, 4]


def test_several_sheets(tmp_path):
    path = workbook(tmp_path / "a.xlsx", old=ROWS[:5], new=ROWS)
    assert "old, new. Choose one with --sheet" in str(refusal(path))
    assert contents(path, sheet="NEW") == contents(path, sheet=2) == contents(AVIATION)
    assert refusal(path, sheet="other").code == "unknown_sheet"


def test_spss_missing_codes_labels_and_dates(tmp_path):
    frame = pd.DataFrame({"a": [10.0, 20, 99, -8], "scale": [1.0, 2, 4, 5], "day": [date(1970, 1, 11)] * 4})
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        column_labels={"a": "收入"},
        missing_ranges={"a": [{"lo": -9, "hi": -1}, 99]},
        variable_value_labels={"scale": {1: "never", 5: "always"}},
    )
    source = open_source(tmp_path / "a.sav")
    assert contents(source) == {"a": [10, 20, None, None], "scale": [1, 2, 4, 5], "day": [10] * 4}
    assert [column.label for column in source.columns] == ["收入", None, None]


def test_single_precision_is_declared(tmp_path):
    frame = pd.DataFrame({"a": np.float32([0.1, 0.2]), "b": [0.1, 0.2]})
    frame.to_stata(tmp_path / "a.dta", write_index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    for data in (
        frame,
        pl.from_pandas(frame),
        {name: frame[name].to_numpy() for name in frame},
        *tmp_path.iterdir(),
    ):
        assert [column.rounding for column in open_source(data).columns] == [2**-24, 2**-53]


def test_the_types_of_a_frame():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None], dtype="Int8"),
            "flag": pd.array([True, None], dtype="boolean"),
            "zoned": pd.to_datetime(["1970-01-02T08:00+08:00", None]),
            "grade": pd.Categorical(["low", None], categories=["low", "high"]),
            "^exact$": [Decimal("0.1"), None],
            "country": ["NA", "DE"],
        }
    )
    expected = {
        "0": [1, None],
        "flag": [1, None],
        "zoned": [1, None],
        "grade": ["low", None],
        "^exact$": [0.1, None],
        "country": ["NA", "DE"],
    }
    assert (
        contents(frame)
        == contents(pl.from_pandas(frame))
        == contents(pl.from_pandas(frame).lazy())
        == expected
    )
    assert open_source(frame).columns[3].levels == ("low", "high")


def test_a_lazy_frame_computes_only_what_is_wanted():
    query = pl.LazyFrame({"a": [1, 300]}).with_columns(broken=pl.col("a").cast(pl.Int8))
    assert contents(query, {"a": "number"}) == {"a": [1, 300]}
    assert refusal(query).code == "unreadable_file"


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ({"a": [1, 2], "b": [1]}, "unequal_columns"),
        ({"a": 1}, "not_a_column"),
        ({"a": np.eye(2)}, "not_a_column"),
        ({"a": [1, 2j]}, "not_a_number"),
        (np.eye(2), "not_a_table"),
        (pa.table([[1], [2]], names=["a", "a"]), "duplicate_names"),
        ("https://example.org/a.csv", "file_not_found"),
        ("no such file.csv", "file_not_found"),
    ],
)
def test_what_is_no_table(data, code):
    assert refusal(data).code == code


def test_columns_built_in_memory():
    source = MemorySource(
        [Column("day", "date"), Column("a", "number")], {"day": np.array([1.0]), "a": np.array([3.0])}
    )
    assert contents(source) == {"day": [1], "a": [3]}
    assert contents(source, {"day": "text", "a": "text"}) == {"day": ["1970-01-02"], "a": ["3"]}


def test_describe_shows_what_a_model_would_refuse(tmp_path):
    result = describe(
        written(tmp_path, "g,a,day\nx,1,2020-01-05\ny,oops,\nx,NA,2021-03-04\nz,4,\nz,inf,\n")
    ).to_dict()
    g, a, day = result["columns"]
    assert result["rows"] == 5
    assert (g["distinct"], g["examples"]) == (3, ["x", "y", "z"])
    assert [a[key] for key in ("n", "missing", "minimum", "maximum", "mean")] == [2, 1, 1, 4, 2.5]
    assert [a[key] for key in ("strays", "first_stray", "first_stray_row")] == [2, "oops", 2]
    assert (day["kind"], day["minimum"], day["maximum"]) == ("date", "2020-01-05", "2021-03-04")


def test_a_fixed_time_zone_and_a_repeated_name_stop_no_fit(tmp_path):
    when = pa.array([0, 43_200], pa.timestamp("s", "+05:30"))
    pq.write_table(pa.table({"a": [1, 2], "when": when}), tmp_path / "a.parquet")
    assert contents(tmp_path / "a.parquet") == {"a": [1, 2], "when": [0, 0.5]}
    assert contents(pd.DataFrame([[1, 2, 3]], columns=["y", "a", "a"])) == {"y": [1], "a_1": [2], "a_2": [3]}


def test_durations_in_a_sheet_or_as_text_are_seconds(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "t")
        sheet.write_column(1, 0, [90 / 86400, 1.5], book.add_format({"num_format": "[h]:mm:ss"}))
    for path in tmp_path / "a.xlsx", written(tmp_path, "t\n0:01:30\n36:00:00\n"):
        assert contents(path) == {"t": [90, 129_600]}
        assert noticed(open_source(path))["durations"] == {"columns": ["t"], "unit": "seconds"}


def test_each_unreadable_file_is_given_its_own_cause(tmp_path, monkeypatch):
    docx.Document().save(tmp_path / "a.docx")
    assert refusal(tmp_path / "a.docx").code == "word_file"
    assert "Download the file" in str(refusal("https://example.org/a.csv"))
    assert refusal(written(tmp_path, "a,b\n1," + "x" * 200_000 + "\n")).code == "cell_too_long"
    assert refusal(written(tmp_path, "a,b\n1,2\n"), encoding="utf-16").option == "encoding"
    cut = workbook(tmp_path / "a.xlsx", data=ROWS).read_bytes()[:2000]
    assert "damaged" in str(refusal(written(tmp_path, cut)))

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(shutil, "copyfileobj", full)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a\n1\n")))
    assert str(refusal("-")).endswith("No space left on device.")


@pytest.mark.parametrize("edit", [np.negative, np.flip, lambda values: 2 * values])
def test_columns_edited_between_passes_are_refused(edit):
    columns = {"a": np.arange(128.0) % 7, "y": np.arange(128.0)}
    source = open_source(columns)
    assert contents(source) == contents(source)
    columns["y"][:] = edit(columns["y"].copy())
    assert refusal(source).code == "file_changed"


def test_a_file_rewritten_between_passes_is_refused(tmp_path):
    FRAME.to_parquet(path := tmp_path / "a.parquet")
    sources = open_source(path), open_source(pl.scan_csv(text := written(tmp_path, TEXT)))
    assert contents(sources[0]) == contents(sources[1])
    FRAME[::-1].reset_index(drop=True).to_parquet(path)
    FRAME[::-1].to_csv(text, index=False)
    assert [refusal(source).code for source in sources] == ["file_changed"] * 2
