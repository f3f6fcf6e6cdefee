"""A long text file is parsed once for a study or a prediction, with the results of parsing it each time."""

import copy

import numpy as np
import polars as pl
import pytest

import ridgelab as rl
from ridgelab.data import open_source
from ridgelab.data.textfiles import TextSource

ROWS = 1500
WANTED = {"y": "number", "x": "number", "town": "text"}


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("ridgelab.data.textfiles.CHUNK_BYTES", 8000)
    monkeypatch.setattr("ridgelab.data.text.HEAD_BYTES", 2000)
    monkeypatch.setattr("ridgelab.data.parsed._HELD_BYTES", 1000)
    x, z, noise = np.random.default_rng(0).normal(size=(3, ROWS))
    columns = {"y": x + z + noise, "x": x, "z": z, "town": ["甲", "b, c", None] * (ROWS // 3)}
    text = pl.DataFrame(columns).write_csv(float_precision=3).splitlines()
    text[700], text[900] = "1.500,NA,2.000,甲", text[0]
    (tmp_path / "rows.csv").write_text("\n".join(text), "utf-8")
    return tmp_path / "rows.csv"


@pytest.fixture
def parses(monkeypatch):
    done, parse = [], TextSource._parse

    def counting(source, wanted):
        yield from parse(source, wanted)
        done.append(wanted)

    monkeypatch.setattr(TextSource, "_parse", counting)
    return done


def read(source, wanted=WANTED):
    blocks = list(source.blocks(wanted))
    values = {name: np.concatenate([block.values[name] for block in blocks]).tolist() for name in wanted}
    return str(values), source.line_of(1200), source.findings


def keeping(path):
    source = open_source(path)
    source.expect_more_passes()
    return source


def test_later_passes_give_the_same_cells_as_any_kind(path, parses):
    passes = [WANTED, {"x": "number"}, {"x": "text", "z": "number"}, WANTED, {"x": "text"}]
    source = keeping(path)
    next(source.blocks(WANTED))
    found = [read(source, wanted) for wanted in passes]
    assert len(parses) == 2
    assert read(copy.deepcopy(source)) == found[0]
    assert found == [read(open_source(path), wanted) for wanted in passes]


@pytest.mark.parametrize("fault", ["limit", "disk"])
def test_without_room_each_pass_parses(fault, path, parses, monkeypatch):
    if fault == "limit":
        monkeypatch.setattr("ridgelab.data.parsed.MAX_PARSED_BYTES", 20_000)
    else:
        monkeypatch.setattr("tempfile.tempdir", str(path.parent / "absent"))
    source = keeping(path)
    assert read(source) == read(source) == read(open_source(path))
    assert len(parses) == 3


def test_a_changed_file_is_still_refused(path):
    read(source := keeping(path))
    path.write_text("y,x\n1,2\n")
    with pytest.raises(rl.DataError, match="has changed"):
        read(source)


def test_a_study_with_its_json_and_a_table_of_predictions_parse_once_each(path, parses):
    study = rl.analyze(rl.Model(path, "y ~ x + z + town", gather_groups=True))
    study.to_dict()
    assert len(parses) == 1
    study.predict(path).save(target := path.with_name("predictions.csv"))
    assert len(parses) == 2
    written = pl.read_csv(target)
    np.testing.assert_array_equal(written["Predicted y"].to_numpy(), study.predict(path).fitted)
    assert written["y"][699] == 1.5
