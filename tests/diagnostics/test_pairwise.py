import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scripts import STATISTICAL
from support import SMALL

import ridgelab as rl


def holed(n=60):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(n, 4)) + rng.normal(size=(n, 1))
    values[rng.random(values.shape) < 0.2] = np.nan
    return pd.DataFrame(values, columns=list("yabc"))


def numbers(result):
    return np.array([(pair.r, pair.p_value, pair.n) for pair in result.pairs])


@pytest.mark.parametrize("n", [60, 9000])
def test_each_pair_uses_its_own_rows(n):
    frame = holed(n)
    result = rl.correlations(rl.Model(frame, "y ~ ."), pairwise=True)
    for pair in result.pairs:
        both = frame[[pair.a, pair.b]].dropna()
        assert (pair.r, pair.p_value, pair.n) == pytest.approx(
            (*stats.pearsonr(*both.T.to_numpy()), len(both))
        )
    for row in result.descriptives:
        own = frame[row.variable]
        assert (row.mean, row.std_dev, row.n) == pytest.approx((own.mean(), own.std(), own.count()))
    assert "--pairwise" not in result.text(lang="en")


def test_counts_repeat_rows():
    frame = holed().assign(f=np.resize([1, 3, 0, 2], 60))
    repeated = frame.loc[frame.index.repeat(frame.f)]
    counted = rl.pairwise_correlations(frame, "y ~ .", frequencies="f")
    assert numbers(counted) == pytest.approx(numbers(rl.pairwise_correlations(repeated, "y ~ . - f")))


def test_complete_data_give_the_listwise_figures_at_any_origin():
    moved = {**SMALL, "a": SMALL["a"] + 1.7e12, "b": SMALL["b"] * 1e-30}
    listwise = numbers(rl.correlations(rl.Model(SMALL, "y ~ .")))
    assert numbers(rl.pairwise_correlations(moved, "y ~ .")) == pytest.approx(listwise, rel=1e-12, abs=1e-15)


@pytest.mark.parametrize("pairwise", [False, True])
def test_one_tailed_p_is_in_the_direction_of_r(pairwise):
    (pair,) = rl.correlations(rl.Model(SMALL, "y ~ I(-g)"), pairwise=pairwise, one_tailed=True).pairs
    assert pair.p_value == pytest.approx(stats.pearsonr(SMALL["y"], -SMALL["g"], alternative="less").pvalue)


def test_pairs_with_no_rows_or_no_variation_are_named():
    nan = np.nan
    data = {"y": [1, 2, 4, 0.1, 0.1, 0.1], "a": [1, 3, 2, nan, nan, nan], "b": [nan, nan, nan, 1, 2, 4]}
    result = rl.pairwise_correlations(data, "y ~ .").to_dict()
    assert [(pair["r"] is None, pair["n"]) for pair in result["pairs"]] == [(False, 3), (True, 3), (True, 0)]
    assert result["findings"] == [{"code": "undefined_correlations", "pairs": [["y", "b"], ["a", "b"]]}]


def test_a_files_weight_and_a_condition_on_rows_apply():
    path = STATISTICAL / "weighted.sav"
    assert rl.pairwise_correlations(path, "y ~ x").pairs[0].n == 30
    unweighted = rl.pairwise_correlations(path, "y ~ x", frequencies="none", where="x > 200")
    assert unweighted.pairs[0].n == 7
    assert "--frequencies none" in unweighted.text(lang="en")
