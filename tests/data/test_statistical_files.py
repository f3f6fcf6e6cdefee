"""SPSS, Stata and SAS files mean what they meant there."""

import struct
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import ridgelab as rl
from ridgelab.data import open_source
from ridgelab.data.statfiles import weight_variable
from ridgelab.findings.files import UserMissing

FILES = Path(__file__).parent / "statistical"
CLEAN = pytest.approx([104.746, 0.306014], rel=5e-6)


def columns(path):
    return {column.name: column for column in open_source(path).columns}


def read(path, name, kind="number"):
    values = np.concatenate([block.values[name] for block in open_source(path).blocks({name: kind})])
    return [None if value != value else value for value in values.tolist()]


def estimates(path, formula, **options):
    return [term.estimate for term in rl.ols(rl.Model(path, formula, **options)).terms]


def counted(path, formula):
    found = [each for each in rl.Model(path, formula).findings if isinstance(each, UserMissing)]
    return {each.column: list(zip(each.codes, each.labels, each.counts, strict=True)) for each in found}


def test_the_weight_is_found_behind_long_texts_labels_and_missing_ranges():
    assert open_source(FILES / "survey.sav").frequencies == "w"
    assert open_source(FILES / "duration.sav").frequencies is None


@pytest.mark.parametrize(("index", "weight"), [(0, None), (1, "a"), (2, None), (4, "b"), (5, None)])
def test_the_weight_in_a_big_endian_header(tmp_path, index, weight):
    header = b"$FL2".ljust(64) + struct.pack(">4i", 2, 4, 0, index).ljust(112)
    records = b"".join(struct.pack(">4i16x", 2, width, 0, 0) for width in (0, 12, -1, 0))
    (tmp_path / "a.sav").write_bytes(header + records + struct.pack(">2i", 999, 0))
    assert weight_variable(tmp_path / "a.sav", "sav", ["a", "b"]) == weight


def test_only_a_wholly_labelled_variable_that_is_not_measured_is_categorical():
    found = columns(FILES / "survey.sav")
    assert [name for name, column in found.items() if column.categorical] == ["sex"]
    assert found["sex"].value_labels == (("1", "Male"), ("2", "Female"))
    assert found["ends"].value_labels == (("1", "Never"), ("5", "Always"))
    assert found["x"].value_labels == ()


def test_codes_that_share_a_label_stay_apart(tmp_path):
    labels = {"g": {10: "Other", 2: "Other", 1: "Own"}}
    pyreadstat.write_dta(pd.DataFrame({"g": [1, 2, 10]}), tmp_path / "a.dta", variable_value_labels=labels)
    column = columns(tmp_path / "a.dta")["g"]
    assert column.categorical
    assert column.value_labels == (("1", "Own"), ("2", "Other (2)"), ("10", "Other (10)"))


def test_each_missing_code_is_counted_in_the_variables_that_are_used():
    assert counted(FILES / "survey.sav", "y ~ x") == {"x": [("-8", "", 1), ("99", "Refused", 2)]}
    assert counted(FILES / "survey.sav", "y ~ town") == {"town": [("none", "", 1)]}
    text = str(rl.ols(rl.Model(FILES / "survey.sav", "y ~ x")))
    assert "-8 (rows: 1) and 99 “Refused” (rows: 2)" in " ".join(text.split())


def test_statas_lettered_missing_values_are_counted(tmp_path):
    frame = pd.DataFrame({"x": [1, 2, 4, "a", "b", "a", 5], "y": [1.0, 3, 2, 5, 4, 7, 6]})
    labels = {"x": {"a": "Refused"}}
    pyreadstat.write_dta(
        frame, tmp_path / "a.dta", missing_user_values={"x": ["a", "b"]}, variable_value_labels=labels
    )
    assert read(tmp_path / "a.dta", "x") == [1, 2, 4, None, None, None, 5]
    assert counted(tmp_path / "a.dta", "y ~ x") == {"x": [(".a", "Refused", 2), (".b", "", 1)]}


def test_a_duration_is_seconds_and_does_not_wrap(tmp_path):
    assert estimates(FILES / "duration.sav", "y ~ t")[1] == pytest.approx(-0.0493127, rel=1e-6)
    frame = pd.DataFrame({"t": [60.5, 90_000, -30]})
    for display in ("TIME8", "DTIME11"):
        pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_format={"t": display})
        assert read(tmp_path / "a.sav", "t") == [60.5, 90_000, -30]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_dates_and_moments(tmp_path, write):
    frame = pd.DataFrame({"d": [date(1970, 1, 11), None], "m": [datetime(1969, 12, 31, 18), None]})
    write(frame, tmp_path / "a")
    assert (read(tmp_path / "a", "d", "date"), read(tmp_path / "a", "m", "date")) == (
        [10, None],
        [-0.25, None],
    )


def test_a_bad_date_stops_only_a_fit_that_uses_it():
    assert estimates(FILES / "bad-date-unused.sav", "y ~ x") == CLEAN
    with pytest.raises(rl.DataError, match="Row 8, column 'seen'"):
        rl.Model(FILES / "bad-date-unused.sav", "y ~ seen")


def test_an_old_stata_file_says_that_its_encoding_was_guessed(tmp_path):
    frame, path = pd.DataFrame({"abcd": [1.0, 2, 4], "y": [2.0, 3, 7]}), tmp_path / "a.dta"
    frame.to_stata(path, write_index=False, version=114)
    path.write_bytes(path.read_bytes().replace(b"abcd", "收入".encode("gbk")))
    with pytest.raises(rl.RidgelabError, match="--encoding"):
        rl.Model(path, "y ~ 收入")
    assert rl.Model(path, "y ~ 收入", encoding="gbk").names == ("收入",)


def test_a_portable_file_has_its_weight_labels_and_missing_codes():
    assert open_source(FILES / "survey.por").frequencies == "W"
    assert columns(FILES / "survey.por")["SEX"].categorical
    assert read(FILES / "survey.por", "X") == read(FILES / "survey.sav", "x")


@pytest.mark.parametrize("version", [5, 8])
def test_a_sas_transport_file(tmp_path, version):
    frame = pd.DataFrame({"x": [1.5, None], "d": [date(1970, 1, 11), None]})
    pyreadstat.write_xport(frame, tmp_path / "a.xpt", file_format_version=version)
    assert (read(tmp_path / "a.xpt", "x"), read(tmp_path / "a.xpt", "d", "date")) == ([1.5, None], [10, None])


def test_a_wrong_encoding_is_named_and_not_called_damage():
    with pytest.raises(rl.DataError) as caught:
        open_source(FILES / "gbk-label.sav")
    assert caught.value.option == "encoding"
    assert "damaged" not in str(caught.value)
    assert estimates(FILES / "gbk-label.sav", "y ~ x", encoding="gbk") == CLEAN
    assert open_source(FILES / "gbk-label.sav", encoding="gbk").columns[0].label == "收入"
