"""Cross-validation against plain refits."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler
from support import AVIATION

import ridgelab as rl
from ridgelab.estimators.ols import LeastSquares
from ridgelab.estimators.ridge import Ridge as Ours
from ridgelab.fitting.resampling.cross_validation import cross_validate, least_squares_rmse, nested_rmse
from ridgelab.model.problem.assignment import FOLDS, fold_shares
from ridgelab.model.problem.samples import RowSample
from ridgelab.numerics.rows import Rows


def data(n, p, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) + 2 * rng.normal(size=(n, 1)) + 50
    return x, x[:, 0] - x[:, 1] / 2 + rng.normal(size=n)


def validated(problem, *k, seed=0):
    return [row.rmse for row in cross_validate(problem, list(map(Ours, k)), problem.folds(seed))]


def folds_of(n, seed=0):
    rows = Rows(np.zeros((n, 1)), np.zeros(n), range(1, n + 1))
    return fold_shares(rows, np.arange(n * 1.0), seed).argmax(axis=0)


def refitted_rmse(x, y, weights, folds, k):
    errors = np.empty(len(y))
    for fold in np.unique(folds):
        held, w = folds == fold, weights[folds != fold]
        scaled = StandardScaler().fit(x[~held], sample_weight=w).transform(x)
        peer = Ridge(alpha=k * w.sum()).fit(scaled[~held], y[~held], sample_weight=w)
        errors[held] = y[held] - peer.predict(scaled[held])
    return np.sqrt(np.average(errors**2, weights=weights))


def test_the_aviation_study_pays_for_its_signs_in_prediction():
    whole = rl.Model(AVIATION, "y ~ . - year")
    errors = [*validated(whole, 0), *validated(whole.drop("x1"), 0, 0.08)]
    assert np.round(errors).tolist() == [74, 108, 116]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("n", "p"), [(14, 3), (12, 40), (333, 4), (120, 115), (110, 300)])
def test_errors_equal_refits_in_scikit_learn(n, p, weighted):
    x, y = data(n, p)
    weights = np.random.default_rng(1).uniform(0.2, 5, n) if weighted else None
    sample = rl.Model.from_arrays(x, y, weights=weights)
    assert sample.folds().leave_one_out == (n <= 100)
    folds = np.arange(n) if n <= 100 else folds_of(n, seed=3)
    expected = [refitted_rmse(x, y, np.ones(n) if weights is None else weights, folds, k) for k in (0.01, 2)]
    assert validated(sample, 0.01, 2, seed=3) == pytest.approx(expected, rel=1e-8)


def test_folds_are_even_and_follow_the_seed():
    assert np.bincount(folds_of(1000)).tolist() == [100] * FOLDS
    assert (folds_of(1000, seed=1) != folds_of(1000)).mean() > 0.7
    assert len(set(folds_of(1000)[::FOLDS])) == FOLDS  # Data with a period of ten are mixed too.


@pytest.mark.parametrize(("n", "p"), [(9, 3), (60, 3), (150, 3), (8, 50)])
def test_frequencies_give_what_repeated_rows_give(n, p):
    x, y = data(n, p)
    counts = np.random.default_rng(2).integers(1, 5, n)
    counted = rl.Model.from_arrays(x, y, frequencies=counts)
    repeated = rl.Model.from_arrays(x.repeat(counts, axis=0), y.repeat(counts))
    assert validated(counted, 0.1, "gcv") == pytest.approx(validated(repeated, 0.1, "gcv"), rel=1e-6)


@pytest.mark.parametrize("frequencies", [None, "count"])
def test_partitions_do_not_matter(frequencies):
    dd = pytest.importorskip("dask.dataframe")
    x, y = data(700, 2)
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": y, "count": np.arange(700) % 13})
    frame.loc[[3, 400], "a"] = np.nan
    whole, split = (
        validated(rl.Model(source, "y ~ a + b", frequencies=frequencies), 0.1)
        for source in (frame, dd.from_pandas(frame, npartitions=7))
    )
    assert split == pytest.approx(whole, rel=1e-10)


def hard_cases():
    rng = np.random.default_rng(5)
    x, noise = rng.normal(size=(40_000, 3)), rng.normal(size=40_000)
    yield pytest.param(x[:, :1] + 1e-7 * x + 1e3, x.sum(axis=1) + noise, id="ill-conditioned")
    yield pytest.param(x, x.sum(axis=1) + 1e-7 * noise, id="nearly exact")
    yield pytest.param(np.c_[x, 0.1 + (np.arange(len(x)) == 7)], x[:, 0] + noise, id="constant in one fold")
    yield pytest.param(np.c_[x, x[:, 0] + x[:, 1]], x[:, 0] + noise, id="dependent")


@pytest.mark.parametrize(("x", "y"), list(hard_cases()))
def test_summaries_give_what_the_rows_give(x, y):
    model = rl.Model.from_arrays(x, y)
    by_rows = validated(RowSample(model.design, model.rounding, model.all_rows()), 0, 0.5)
    assert validated(model, 0, 0.5) == pytest.approx(by_rows, rel=1e-6)


def test_tuning_nests_inside_the_folds():
    x, y = data(12, 3)
    fits = [rl.ridge(rl.Model.from_arrays(np.delete(x, i, 0), np.delete(y, i)), "kfold") for i in range(12)]
    errors = [y[i] - fit.values_at(x[i]) for i, fit in enumerate(fits)]
    nested = validated(rl.Model.from_arrays(x, y), "kfold")
    assert nested == pytest.approx([np.sqrt(np.mean(np.square(errors)))], rel=1e-7)


def test_kfold_finds_the_least_error():
    x, y = data(130, 6)
    k = rl.ridge(rl.Model.from_arrays(x, y), "kfold", seed=4).k
    errors = [
        refitted_rmse(x, y, np.ones(130), folds_of(130, 4), k * ratio) for ratio in (1, 0.9, 1.1, 1e-3, 1e3)
    ]
    assert np.argmin(errors) == 0


@pytest.mark.parametrize("case", ["plain", "weights", "frequencies", "both", "dependent", "lone row"])
def test_the_error_of_least_squares_from_leverages_equals_that_from_refits(case):
    x, y = data(20, 4)
    extra = {"dependent": x[:, 0] + x[:, 1], "lone row": np.arange(20) == 3}.get(case, np.sin(y))
    options = {"weights": np.linspace(0.5, 9, 20), "frequencies": np.arange(20) % 4}
    given = {name: values for name, values in options.items() if case in (name, "both")}
    sample = rl.Model.from_arrays(np.c_[x, extra], y, **given)
    (refitted,) = cross_validate(sample, [LeastSquares()], sample.folds())
    assert sample.folds().leave_one_out
    assert least_squares_rmse(sample, 0) == pytest.approx(refitted.rmse, rel=1e-8)


@pytest.mark.parametrize("twin", [False, True])
def test_nested_fits_have_the_errors_of_separate_ones(twin):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 5)) + 3 * rng.normal(size=(400, 1))
    if twin:
        x[:, 1] = x[:, 0]
    model = rl.Model.from_arrays(x, x.sum(axis=1) + rng.normal(size=400), weights=rng.uniform(1, 2, 400))
    problems = [model, model.keep([0, 2, 3, 4]), model.keep([2, 4]), model.keep([4])]
    expected = [least_squares_rmse(problem, 1) for problem in problems]
    assert nested_rmse(problems, 1) == pytest.approx(expected, rel=1e-9)
