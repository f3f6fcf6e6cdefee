"""One workbook in five formats, and the files of programs other than spreadsheets."""

import re
import struct
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from support import column
from tables import contents, noticed, refusal, written

import ridgelab as rl
from ridgelab.data import archives, open_source

LAYOUTS = Path(__file__).parent / "layouts"
BOOK = LAYOUTS / "hidden-and-merged.xlsx"
"""LibreOffice made the xlsm, xls and ods files from this one, and SheetJS the xlsb file."""
FORMATS = pytest.mark.parametrize("suffix", [".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"])
SHOWN = {
    "zone": ["north", "north", "south", "south"],
    "urban": [1, 3, 9, 6],
    "rural": [5, 2, 4, 7],
    "y": [2.5, 3.5, 1.5, 4.5],
}


@FORMATS
def test_what_is_hidden_is_named_or_left_out_and_merged_labels_are_kept(suffix):
    path = BOOK.with_suffix(suffix)
    assert contents(path, hidden="drop") == SHOWN
    assert contents(path)["old"] == [7, 7, 1, 2, 3]
    for hidden, kept in (None, True), ("drop", False):
        found = noticed(open_source(path, hidden=hidden))
        assert (found["hidden_rows"]["lines"], found["hidden_rows"]["kept"]) == ([7], kept)
        assert found["hidden_columns"] == {"columns": ["E"], "kept": kept}
    assert list(noticed(open_source(path, hidden="keep"))) == ["title_rows"]


def test_an_xls_file_has_the_dates_times_and_errors_of_its_xlsx():
    table = contents(BOOK.with_suffix(".xls"), sheet="types")
    assert table == contents(BOOK, sheet="types")
    assert [table[name][1] for name in ("moment", "time", "long", "error")] == [18264.5, 10800, 129600, None]


@pytest.mark.parametrize(("name", "n"), [("hidden-row.xls", 19), ("hidden-rows-and-chart-sheet.xlsx", 17)])
def test_hidden_rows_of_a_fit(name, n):
    assert "hidden_rows" in noticed(open_source(LAYOUTS / name))
    assert len(rl.ols(rl.Model(LAYOUTS / name, "y ~ .", hidden="drop")).fitted) == n


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (rb'<row r="\d+"', b"<row"),
        (rb'hidden="1"', b"hidden='true'"),
        (rb'hidden="1"', b'ht="0" customHeight="1"'),
        (rb'Target="worksheets', b'Target="/xl/worksheets'),
    ],
)
def test_other_ways_to_write_a_filtered_row(tmp_path, monkeypatch, old, new):
    monkeypatch.setattr(archives, "_BLOCK_BYTES", 50)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["y", 3, 7, 2])
        sheet.autofilter("A1:A4")
        sheet.filter_column("A", "x < 5")
        sheet.set_row(2, options={"hidden": True})
    with zipfile.ZipFile(tmp_path / "a.xlsx") as plain, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as other:
        for member in plain.namelist():
            other.writestr(member, re.sub(old, new, plain.read(member)))
    assert contents(tmp_path / "b.xlsx", hidden="drop") == {"y": [3, 2]}


def test_the_xls_files_of_exporters(tmp_path):
    terms = rl.ols(rl.Model(LAYOUTS / "exporter-made.xls", "y ~ x")).to_dict()["terms"]
    assert column(terms, "estimate")[1] == pytest.approx(1.9944984)
    records = [
        (0x809, struct.pack("<4H", 0, 16, 0, 0)),
        (0x204, struct.pack("<4H", 0, 0, 0, 2) + b"\xc4\xea"),
    ]
    records += [(0x203, struct.pack("<3Hd", row, 0, 0, 2000 + row)) for row in (1, 2)] + [(0xA, b"")]
    bare_sheet = b"".join(struct.pack("<2H", kind, len(data)) + data for kind, data in records)
    assert contents(written(tmp_path, bare_sheet), encoding="gbk") == {"年": [2001, 2002]}


def test_an_xls_file_that_cannot_be_read_says_why(tmp_path):
    whole = BOOK.with_suffix(".xls").read_bytes()
    for size in range(12, len(whole) // 2, 400):
        assert refusal(written(tmp_path, whole[:size])).code == "unreadable_file"
    locked = whole[:512] + "EncryptedPackage".encode("utf-16-le")
    assert "has a password" in str(refusal(written(tmp_path, locked)))
