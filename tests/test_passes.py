"""How often the data are read, and what happens when they change in between."""

import numpy as np
import polars as pl
import pytest
from support import codes

import ridgelab as rl
from ridgelab.cli import main
from ridgelab.data.pieces import PieceSource
from ridgelab.study.options import StudyOptions
from ridgelab.study.study import Study

ROWS = 8000


def table(seed=0, rows=ROWS):
    rng = np.random.default_rng(seed)
    a, b, idle, noise = rng.normal(size=(4, rows))
    columns = {"a": a, "b": a + b / 10, "idle": idle, "size": np.exp(rng.normal(size=rows))}
    places = {"slot": np.arange(rows), "u": np.arange(rows) // 20, "v": np.arange(rows) % 20}
    return pl.DataFrame(columns | places | {"y": 2 * a + b + np.log(columns["size"]) + noise})


@pytest.fixture(autouse=True)
def as_if_the_rows_were_many(monkeypatch):
    monkeypatch.setattr("ridgelab.model.reduction._FEW_CELLS", 0)


FORMULA = "y ~ a + b + idle + log(size)"


@pytest.fixture
def passes(monkeypatch):
    """One entry for each time that a source is read to its end."""
    done, blocks = [], PieceSource.blocks

    def counting(*arguments):
        yield from blocks(*arguments)
        done.append(1)

    monkeypatch.setattr(PieceSource, "blocks", counting)
    return done


@pytest.mark.parametrize(
    "options",
    [
        ["--save", "fit.json"],
        ["--select", "--save", "fit.json"],
        ["--method", "lasso"],
        ["--time", "slot", "--select"],
        ["--time", "v", "--group", "u", "--drop", "idle", "--absorb", "none"],
    ],
)
def test_the_command_reads_a_file_twice(options, passes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table().write_csv("rows.csv")
    assert main(["analyze", "rows.csv", FORMULA, *options]) == 0
    assert len(passes) == 2


@pytest.mark.parametrize(("formula", "count"), [("y ~ a + b", 3), (FORMULA, 4)])
def test_a_panel_is_read_for_its_shape_its_levels_and_its_rows(formula, count, passes):
    """And once more to describe a variable that the formula has only in a logarithm."""
    study = rl.analyze(rl.Model(table(), formula, time="v", group="u"))
    study.text()
    assert (study.model.absorbed, len(passes)) == (("u", "v"), count)


@pytest.mark.parametrize("command", ["ridge", "lasso", "pls", "pcr"])
def test_a_fit_reads_a_file_once(command, passes, tmp_path):
    table().write_csv(tmp_path / "rows.csv")
    assert main([command, str(tmp_path / "rows.csv"), FORMULA]) == 0
    assert len(passes) == 1


@pytest.mark.parametrize(("options", "count"), [({}, 2), ({"select": True}, 2), ({"method": "lasso"}, 3)])
def test_without_folds_from_the_first_pass_only_cross_validation_takes_a_third(options, count, passes):
    study = rl.analyze(rl.Model(table(), FORMULA), **options)
    study.text(), study.fit.predictor
    assert len(passes) == count


@pytest.mark.parametrize("rows", range(5001, 5007))
def test_a_dummy_that_a_fold_lacks_costs_no_further_pass(rows, passes):
    """The rows' number decides how its mean is rounded."""
    model = rl.Model(table(rows=rows).with_columns(rare=pl.col("slot") == 77), f"{FORMULA} + rare")
    passes.clear()
    rl.lasso(model)
    assert len(passes) == 1


@pytest.mark.parametrize("structure", [{}, {"group": "u", "time": "v", "absorb": "none"}])
def test_the_order_in_which_parts_are_asked_for_changes_nothing(structure, passes):
    """Each part is first in turn."""
    parts, data, seen = ["fit", "tests", "residuals", "own", "accuracy"], table(rows=5100), set()
    for first in range(len(parts)):
        passes.clear()
        model = rl.Model(data, FORMULA, fold_seed=0, **structure)
        study = Study.of(model, StudyOptions.of(k=0.1, drop="idle"))
        for part in parts[first:] + parts[:first]:
            getattr(study, part)
        seen.add((len(passes), repr(study.findings), study.accuracy.mae))
    assert [count for count, *_ in seen] == [2]


@pytest.mark.parametrize("structure", [{}, {"group": "u"}, {"group": "u", "time": "v"}])
def test_another_k_reads_no_rows(structure, passes):
    model = rl.Model(table(rows=2400), FORMULA, **structure)
    rl.analyze(model, k=0.1, drop="idle")
    passes.clear()
    moved = Study.of(model, StudyOptions.of(k=0.2, drop="idle"))
    assert (moved.fit.ridge_k, moved.own.rmse > 0, len(moved.effects), passes) == (0.2, True, 4, [])


@pytest.mark.parametrize("structure", [{}, {"time": "slot"}, {"group": "u"}])
def test_sums_are_the_same_together_as_alone(structure, monkeypatch):
    alone = Study.of(rl.Model(table(), FORMULA, **structure), StudyOptions(select=True))

    def figures(study):
        return [
            *(row.p_value for row in study.tests),
            *(term.hc3 for term in study.residuals.robust),
            *study.residuals.rows.dfbetas.ravel(),
            study.residuals.tests.durbin_watson.p_value,
            study.own.rmse,
            study.own.cv_rmse,
            study.fit.complete.baseline.region.reach,
            study.accuracy.mae,
        ]

    expected = figures(alone)
    monkeypatch.setattr("ridgelab.model.problem.sums.cache_rows", lambda terms: 99)
    together = rl.analyze(rl.Model(table(), FORMULA, fold_seed=0, **structure), select=True)
    assert figures(together) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    ("name", "rows"), [("rows.csv", 60), ("rows.csv", ROWS), ("rows.parquet", 60), ("parts/2.csv", 60)]
)
def test_data_that_change_are_refused_or_play_no_part(name, rows, tmp_path):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    write = getattr(pl.DataFrame, f"write_{path.suffix[1:]}")
    write(table(0, rows), path)
    if in_folder := "/" in name:
        write(table(1, rows), path.with_stem("1"))
    unread, unsaved, studied = (rl.Model(path.parent if in_folder else path, FORMULA) for _ in range(3))
    study, fit, new = rl.analyze(studied), rl.ridge(unsaved), table(2, 3)
    before = study.predict(new).to_dict()
    write(table(3, rows), path)
    try:
        assert rl.analyze(unread).text() == study.text()  # A small file is held.
    except rl.DataError as refused:
        assert refused.code == "file_changed"
    assert rl.load(study.fit.save(tmp_path / "study.json")).predict(new).to_dict()["rows"] == before["rows"]
    saved = rl.load(fit.save(tmp_path / "fit.json"))
    assert saved.coefficients == fit.coefficients
    region = saved.baseline.region
    assert region is None or region.reach == study.fit.complete.baseline.region.reach
    assert (region is None) == ("region_unknown" in codes(saved.predict(new)))


@pytest.mark.parametrize(
    "options",
    [
        ["trace", "--step", "1e-9"],
        ["bootstrap", "--replications", "1000000"],
        ["simulate", "--replications", "1000000"],
    ],
)
def test_a_limit_refuses_before_the_file_is_opened(options, capsys):
    assert main([options[0], "absent.csv", FORMULA, *options[1:]]) != 0
    assert "limit is" in capsys.readouterr().err
