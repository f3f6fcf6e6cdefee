"""Folders and Dask collections, on a real cluster of separate processes."""

import os

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from support import column
from tables import contents, noticed, refusal

import ridgelab as rl
from ridgelab.common.errors import DataError, OptionError
from ridgelab.data import describe, open_source

FORMULA = "y ~ a + b + g"
CUTS = [0, 0, 1, 700, 700, 2990, 3000, 3000]


def table():
    random = np.random.default_rng(0)
    a = np.linspace(0, 1000, 3000) ** 2
    frame = pd.DataFrame({"a": a, "b": a + random.normal(0, 300, 3000), "g": random.choice(["p", "q"], 3000)})
    frame["y"] = frame.a - frame.b / 2 + 400 * (frame.g == "q") + random.normal(0, 100, 3000)
    frame.loc[2995:, "g"] = "only here"
    frame.loc[[5, 1500], "b"] = np.nan
    return frame


FRAME = table()


def parts(frame, cuts=CUTS):
    return [frame.iloc[cuts[index] : cuts[index + 1]] for index in range(len(cuts) - 1)]


def partitioned(frame, cuts=CUTS):
    return dd.from_delayed([dask.delayed(part) for part in parts(frame, cuts)], meta=frame.iloc[:0])


def folder_of(path, frame=FRAME):
    for number, part in enumerate(parts(frame), 7):
        if number % 3:
            part[part.columns[:: 1 if number < 10 else -1]].to_csv(path / f"part.{number}.csv", index=False)
        else:
            part.to_parquet(path / f"part.{number}.parquet")
    (path / "_SUCCESS").touch()
    return path


def assert_same_fits(model, expected):
    for fit in rl.ols, lambda model: rl.ridge(model, k="loo"):
        ours, theirs = fit(model).to_dict(), fit(expected).to_dict()
        assert column(ours["terms"], "term") == column(theirs["terms"], "term")
        assert ours["summary"]["n"] == theirs["summary"]["n"]
        assert [found.get("rows") for found in ours["findings"]] == [
            found.get("rows") for found in theirs["findings"]
        ]
        for key in "estimate", "std_error":
            assert column(ours["terms"], key) == pytest.approx(column(theirs["terms"], key), rel=1e-10, abs=0)


@pytest.fixture(scope="module")
def cluster():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        yield client


@pytest.mark.parametrize("cuts", [[0, 3000], CUTS, list(range(0, 3001, 375))])
def test_any_partitioning_gives_the_one_process_result(client, cuts):
    assert_same_fits(rl.Model(partitioned(FRAME, cuts), FORMULA), rl.Model(FRAME, FORMULA))


def test_arrays(client):
    X, y = FRAME[["a", "b"]].to_numpy(), FRAME.y.to_numpy()
    model = rl.Model.from_arrays(da.from_array(X, ((0, 1000, 2000), (1, 1))), da.from_array(y, 700))
    assert_same_fits(model, rl.Model.from_arrays(X, y))
    with pytest.raises(DataError, match="shapes"):
        rl.Model.from_arrays(da.from_array(X), y[1:])


def test_work_runs_on_the_workers_with_global_row_numbers(client):
    def work(blocks):
        return [(os.getpid(), block.start, block.size) for block in blocks]

    outcomes = open_source(partitioned(FRAME)).reduce_parts({"a": "number"}, work, list.__add__)
    assert [outcome[1:] for outcome in outcomes] == [(0, 1), (1, 699), (700, 2290), (2990, 10)]
    assert os.getpid() not in {outcome[0] for outcome in outcomes}


def test_a_workers_refusal_arrives_as_itself(client):
    frame = FRAME.astype({"a": str})
    frame.loc[[2000, 2999], "a"] = "about 4"
    with pytest.raises(DataError) as caught:
        rl.Model(partitioned(frame), FORMULA)
    assert (caught.value.code, caught.value.details["row"]) == ("not_a_number", 2001)
    assert describe(partitioned(frame)).columns[0].strays == 2


def test_a_folder_on_a_cluster(cluster, tmp_path):
    model = rl.Model(folder_of(tmp_path), FORMULA, scheduler=cluster.scheduler_address)
    assert_same_fits(model, rl.Model(FRAME, FORMULA))


def test_workers_leave_out_totals_and_judge_only_the_rows_used(cluster, tmp_path):
    sums = FRAME.sum(numeric_only=True).to_frame().T
    table = pd.concat([FRAME[:2999], sums.assign(g="Total"), FRAME[2999:], FRAME[:1].assign(g="OECD")])
    for number, part in enumerate(parts(table, [0, 700, 2999, 3002])):
        part.to_csv(tmp_path / f"{number}.csv", index=False)
    address = cluster.scheduler_address
    with pytest.raises(DataError, match=r"2.csv:4 \(OECD\)"):
        rl.Model(tmp_path, FORMULA, scheduler=address)
    model = rl.Model(tmp_path, FORMULA, scheduler=address, where='g != "OECD"')
    assert rl.ols(model).coefficients == pytest.approx(rl.ols(rl.Model(FRAME, FORMULA)).coefficients)


def test_a_worker_lost_in_mid_run(client, tmp_path):
    fuse = tmp_path / "fuse"

    def fatal(part):
        if len(part) == 2290 and fuse.exists():
            fuse.unlink()
            os._exit(1)
        return part

    source = open_source(partitioned(FRAME).map_partitions(fatal, meta=FRAME.iloc[:0]))
    fuse.touch()
    model = rl.Model(source, FORMULA)
    assert not fuse.exists()
    assert_same_fits(model, rl.Model(FRAME, FORMULA))
    client.wait_for_workers(2, timeout=60)


def test_a_folder_without_a_cluster(tmp_path):
    assert contents(folder_of(tmp_path)) == contents(FRAME)


def test_a_folders_messages_name_the_file(tmp_path):
    assert refusal(tmp_path).code == "empty_folder"
    (tmp_path / "1.csv").write_text("g,a,late\nx,1,\ny,2,\nTotal,3,\n")
    (tmp_path / "2.csv").write_text("g,a,late\nx,4,1\ny,oops,2\n")
    error = refusal(tmp_path)
    assert error.details.items() >= {"file": "2.csv", "row": 4, "line": 3}.items()
    source = open_source(tmp_path)
    assert source.columns[2].kind == "number"
    assert contents(source, {"late": "number"}) == {"late": [None, None, 1, 2]}
    assert noticed(source)["totals_row"]["file"] == "1.csv"


def test_a_folder_names_what_it_does_not_read(tmp_path):
    (folder_of(tmp_path) / "late.xlsx").touch()
    assert "and not late.xlsx." in str(describe(tmp_path))


@pytest.mark.parametrize(
    ("log", "given", "kind"),
    [
        ("t/data/_delta_log/0.json", "t/data", "Delta Lake"),
        ("t/data/_delta_log/0.json", "t/data/year=1", "Delta Lake"),
        ("t/data/year=1/_delta_log/0.json", "t/data", "Delta Lake"),
        ("t/data/_delta_log/0.json", "t", "Delta Lake"),
        ("t/.hoodie/hoodie.properties", "t/data", "Apache Hudi"),
        ("t/metadata/v1.metadata.json", "t", "Apache Iceberg"),
        ("t/metadata/00001-9c12d441.metadata.json", "t/data", "Apache Iceberg"),
        ("t/metadata/survey.json", "t/data", None),
        ("t/data/other/_delta_log/0.json", "t/data", None),
    ],
)
def test_a_table_whose_log_may_have_deleted_files_is_refused(tmp_path, log, given, kind):
    for path in tmp_path / log, tmp_path / "t/data/year=1/part.parquet":
        path.parent.mkdir(parents=True, exist_ok=True)
        FRAME[:5].to_parquet(path)
    if kind:
        assert refusal(tmp_path / given).details["kind"] == kind
    else:
        assert len(contents(tmp_path / given)["y"]) == 5


def test_a_part_rewritten_between_passes_is_refused(tmp_path):
    source = open_source(folder_of(tmp_path))
    contents(source)
    (tmp_path / "part.8.csv").write_text("a,b,g,y\n1,2,p,3\n")
    assert refusal(source).code == "file_changed"


def test_a_dask_frame_whose_files_change_is_refused(tmp_path):
    FRAME.to_csv(path := tmp_path / "a.csv", index=False)
    source = open_source(dd.from_delayed([dask.delayed(pd.read_csv)(path)], meta=FRAME.iloc[:0]))
    assert describe(source).rows == 3000
    FRAME[::-1].to_csv(path, index=False)
    assert refusal(source).code == "file_changed"


def test_folders_named_by_a_key_give_a_column(tmp_path):
    table = pd.DataFrame({"y": [1.0, 2, 4, 9], "year": [2019, 2019, 2020, 2020], "g": ["a/b", "c", "c", "d"]})
    table.to_parquet(tmp_path, partition_cols=["year", "g"])
    assert contents(tmp_path) == contents(table)


def test_files_with_one_header_are_read_alike(tmp_path):
    (tmp_path / "1.csv").write_text("Title\ng;a\nx;1,5\ny;2\n")
    (tmp_path / "2.csv").write_text("Title\ng;a\nx;1,234\nz;7\nw;9\nSource: NBS\n")
    (tmp_path / "3.csv").write_text("Title\ng;a\n")
    assert contents(tmp_path)["a"] == [1.5, 2, 1.234, 7, 9]
    assert contents(tmp_path, leave_out="2.csv:4,y")["a"] == [1.5, 1.234, 9]


def test_a_cluster_without_workers_is_not_awaited_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr("ridgelab.data.partitioned.WORKER_SECONDS", 0.2)
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=0, **options) as empty:
        with pytest.raises(OptionError, match="No worker joined"):
            rl.Model(folder_of(tmp_path), FORMULA, scheduler=empty.scheduler_address)
        with Client(empty):
            assert refusal(partitioned(FRAME)).code == "no_workers"


def test_a_worker_without_ridgelab_is_named(client, monkeypatch):
    here = os.getpid()
    monkeypatch.setattr("ridgelab.data.partitioned.find_spec", lambda name: os.getpid() == here or None)
    assert refusal(partitioned(FRAME)).details["machines"] == list(client.nthreads())
