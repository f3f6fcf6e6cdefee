import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator
from support import AVIATION

import ridgelab as rl
from ridgelab import sklearn as ours

FRAME = pd.read_csv(AVIATION)
X, Y = FRAME.drop(columns=["year", "y"]), FRAME.y
FUNCTIONS = {
    ours.RidgeRegressor: rl.ridge,
    ours.GeneralizedRidgeRegressor: rl.generalized_ridge,
    ours.PCRRegressor: rl.pcr,
    ours.SteinRegressor: rl.stein,
    ours.LatentRootRegressor: rl.latent_root,
    ours.LiuRegressor: rl.liu,
    ours.LassoRegressor: rl.lasso,
    ours.ElasticNetRegressor: rl.elastic_net,
    ours.PLSRegressor: rl.pls,
}


@pytest.mark.parametrize("kind", FUNCTIONS)
def test_scikit_learns_own_checks_pass(kind):
    estimator = kind(0.01) if hasattr(kind(), "penalty") else kind()  # A path in every fold would be slow.
    expected = ours.expected_failed_checks(estimator)
    results = check_estimator(estimator, expected_failed_checks=expected, on_skip=None)
    refusals = [result["exception"].code for result in results if result["status"] == "xfail"]
    assert refusals == ["needs_least_squares"] * len(expected)
    check_dataframe_column_names_consistency(kind.__name__, kind())


@pytest.mark.parametrize("kind", FUNCTIONS)
def test_the_whole_result_is_there_under_the_frames_names_even_after_pickling(kind):
    fitted = pickle.loads(pickle.dumps(kind().fit(X.rename(columns={"x1": "a b", "x2": "y"}), Y)))
    direct = FUNCTIONS[kind](rl.Model(AVIATION, "y ~ . - year"))
    assert list(fitted.result_.coefficients) == ["(Intercept)", "a b", "y", "x3", "x4", "x5"]
    assert [fitted.intercept_, *fitted.coef_] == pytest.approx(list(direct.coefficients.values()))
    assert fitted.result_.fitted == pytest.approx(direct.fitted)


@pytest.mark.parametrize("named", [False, True])
def test_sample_weight_is_a_frequency(named):
    counts = np.resize([1, 0, 3, 2], 16)
    x = X if named else X.to_numpy()
    counted = ours.RidgeRegressor().fit(x, Y, sample_weight=counts)
    repeated = ours.RidgeRegressor().fit(np.repeat(X.to_numpy(), counts, axis=0), np.repeat(Y, counts))
    assert (counted.k_, counted.result_.summary.n) == (pytest.approx(repeated.k_), counts.sum())
    assert counted.coef_ == pytest.approx(repeated.coef_)


def test_the_result_does_not_change_with_the_callers_arrays():
    x, y, counts = X.to_numpy(float).copy(), Y.to_numpy(float).copy(), np.full(16, 2.0)
    result = ours.RidgeRegressor(0.1).fit(x, y, sample_weight=counts).result_
    x[:], y[:], counts[:] = 0, 0, 0
    assert result.residuals == pytest.approx(rl.ridge(rl.Model(AVIATION, "y ~ . - year"), 0.1).residuals)


def test_weights_that_are_not_whole_are_rescaled_to_average_one():
    small = ours.RidgeRegressor().fit(X, Y, sample_weight=np.full(16, 1 / 16))
    assert small.coef_ == pytest.approx(ours.RidgeRegressor().fit(X, Y).coef_)


def test_a_grid_search_scores_as_scikit_learns_ridge_does():
    grid = [0.001, 0.08, 1.0]
    mine = GridSearchCV(make_pipeline(ours.RidgeRegressor()), {"ridgeregressor__k": grid}, cv=4).fit(X, Y)
    theirs = GridSearchCV(
        make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [12 * k for k in grid]}, cv=4
    )
    assert mine.cv_results_["mean_test_score"] == pytest.approx(
        theirs.fit(X, Y).cv_results_["mean_test_score"]
    )


def test_scikit_learn_is_needed_by_this_module_alone():
    code = (
        "import sys; sys.modules['sklearn'] = None; import ridgelab; print('fine'); import ridgelab.sklearn"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.stdout == "fine\n"
    assert "ridgelab[sklearn]" in done.stderr.splitlines()[-1]
