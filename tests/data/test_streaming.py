"""Long text files, with the chunks made small so that a few thousand rows span many."""

import gzip

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import contents, noticed, refusal, written

from ridgelab.common import progress
from ridgelab.data import frames, open_source, text, textfiles
from ridgelab.data.delimited import split_rows

VALUES = np.random.default_rng(0).normal(50, 10, (3000, 2))
LINES = [f"{n},{a!r},{y!r}" for n, (a, y) in enumerate(VALUES.tolist())]
CLEAN = {"n": list(range(3000)), "a": VALUES[:, 0].tolist(), "y": VALUES[:, 1].tolist()}
TOTAL = "合计,{},{}".format(*VALUES.sum(axis=0))


@pytest.fixture(autouse=True, scope="module")
def small_chunks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "HEAD_BYTES", 2000)
        patch.setattr(textfiles, "CHUNK_BYTES", 16_000)
        yield


def joined(lines, header="n,a,y"):
    return "\n".join([header, *lines, ""])


def changed(row, line):
    return joined([*LINES[: row - 1], line, *LINES[row:]])


def test_a_clean_file_is_parsed_by_polars_in_one_pass(tmp_path, monkeypatch):
    source = open_source(written(tmp_path, joined(LINES)))
    split, reports = [], []
    monkeypatch.setattr(
        textfiles, "split_rows", lambda text, *more: split.append(text) or split_rows(text, *more)
    )
    with progress.listening(lambda task, done, total: reports.append(done / total)):
        assert contents(source) == CLEAN
    assert set(split) == {LINES[-1], LINES[-1] + "\n"}
    assert reports == sorted(reports)
    assert reports[-1] == 1
    assert [source.line_of(row) for row in (1, 1500, 3000)] == [2, 1501, 3001]


@pytest.mark.parametrize(
    "content",
    [
        joined(LINES).replace("\n", "\r\n"),
        joined(LINES).replace("\n", "\r"),
        joined(LINES).replace("\n", "\r\r\n"),
        joined(LINES).replace("\n", ",\n"),
        joined(LINES).replace(",", ";").replace(".", ","),
        joined(LINES).replace(",", "   "),
        joined(LINES).replace(",", " , "),
        joined(['"' + line.replace(",", '","') + '"' for line in LINES]),
        joined([*LINES[:1500], "", ",,", *LINES[1500:]]),
        joined([*LINES[:1500], ",,", *LINES[1500:]]),
        joined([*LINES, TOTAL, "", "Source: NBS", *[",,"] * 20_000]),
        joined([TOTAL, *LINES]),
        joined([*LINES[:2950], TOTAL, *LINES[2950:]]),
        joined([*LINES[:1500], "n,a,y", *LINES[1500:]]),
        joined(LINES).replace(",", "，"),
        joined([*LINES, TOTAL]).encode("gbk"),
        joined(LINES).encode("utf-16"),
        gzip.compress(joined(LINES).encode()),
    ],
    ids=range(18),
)
def test_any_saving_gives_the_clean_table_on_every_pass(tmp_path, content):
    source = open_source(written(tmp_path, content))
    assert not source.complete
    assert contents(source, {"a": "number"}) == {"a": CLEAN["a"]}
    findings = source.findings
    assert contents(source) == CLEAN
    assert source.findings == findings


def test_a_late_totals_row_is_reported(tmp_path):
    source = open_source(written(tmp_path, joined([*LINES, TOTAL])))
    assert contents(source) == CLEAN
    assert noticed(source)["totals_row"]["line"] == 3002


@pytest.mark.parametrize(("cell", "value"), [("1.5", 1.5), ("NA", None), ("", None), ("−３", -3)])
def test_a_late_change(tmp_path, cell, value):
    assert contents(written(tmp_path, changed(2000, f"{cell},1,2")))["n"][1998:2001] == [1998, value, 2000]


def test_a_column_that_starts_empty(tmp_path):
    lines = [f"{line},{n if n > 2500 else ''}" for n, line in enumerate(LINES)]
    assert contents(written(tmp_path, joined(lines, "n,a,y,late")))["late"][2500:2502] == [None, 2501]


def test_a_late_stray_word(tmp_path):
    path = written(tmp_path, changed(2000, "1,about 4,2"))
    assert refusal(path).details.items() >= {"row": 2000, "line": 2001, "column": "a"}.items()
    assert len(contents(path, {"y": "number"})["y"]) == 3000


def test_empty_lines_count_as_lines_but_not_as_rows(tmp_path):
    error = refusal(written(tmp_path, changed(2000, "\n,,\n1,about 4,2")))
    assert (error.details["row"], error.details["line"]) == (2000, 2003)


def test_a_late_unsettled_mark(tmp_path):
    lines = [f"{n};{'1.234' if n == 9000 else 7}" for n in range(20_000)]
    assert refusal(written(tmp_path, joined(lines, "n;a"))).code == "ambiguous_number"


@pytest.mark.parametrize("wanted", [None, {"n": "number"}])
@pytest.mark.parametrize("line", ["1,2", "1,2,3,4", "1,2\n1,2,3,4"])
def test_a_late_ragged_row(tmp_path, line, wanted):
    error = refusal(written(tmp_path, changed(2000, line)), wanted)
    assert (error.code, error.details["line"]) == ("ragged_row", 2001)


@given(
    st.lists(
        st.sampled_from(["x", '5" pipe', '"a,b"', '"a""b"', '"two\nlines"', '""', " y ", ' "c,d" ']),
        min_size=1,
        max_size=3,
    )
)
def test_streaming_reads_text_as_a_short_file_does(tmp_path_factory, cells):
    if '5" pipe' in cells:
        cells = [cell for cell in cells if "\n" not in cell]
    folder = tmp_path_factory.getbasetemp()
    short = contents(written(folder, joined([f"1,{cell}" for cell in cells], "n,g")))["g"]
    lines = [f"{10**12 + n},{cell}" for n in range(1200) for cell in cells]
    assert contents(written(folder, joined(lines, "n,g")), {"g": "text"})["g"] == short * 1200


def test_a_file_that_changes_between_passes_is_refused(tmp_path):
    source = open_source(written(tmp_path, joined(LINES)))
    written(tmp_path, joined(LINES[1:]))
    assert refusal(source).code == "file_changed"


@pytest.mark.parametrize(
    ("encoding", "place"), [("utf-8", "é"), ("gb18030", "东部地区"), ("cp1252", "Zürich")]
)
def test_an_encoding_that_shows_only_late(tmp_path, encoding, place):
    lines = [f"{line},{place if n > 2000 else 'west'}" for n, line in enumerate(LINES)]
    lines[2500] = "—,1,2,west"
    source = open_source(written(tmp_path, joined(lines, "n,a,y,g"), encoding=encoding))
    table = contents(source)
    assert (set(table["g"]), table["n"][2500], source.origin.encoding) == ({"west", place}, None, encoding)
    assert contents(source) == table


def test_empty_rows_keep_their_places_in_every_chunk(tmp_path):
    gaps = {5, 1500, 2990}
    lines = [",," if n in gaps else line for n, line in enumerate(LINES)]
    table = contents(written(tmp_path, joined([*lines, ",,", "Source: NBS"])), empty_rows="keep")
    assert table["n"] == [None if n in gaps else n for n in range(3000)]


def test_slices_of_a_parquet_file_make_up_the_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "_SLICE_CELLS", 1)
    pl.DataFrame(CLEAN).write_parquet(tmp_path / "a.parquet", row_group_size=700)
    assert contents(tmp_path / "a.parquet") == CLEAN
