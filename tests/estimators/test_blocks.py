import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import AVIATION, SMALL

import ridgelab as rl

FRAME = pd.read_csv(AVIATION)


def test_each_block_is_tested_against_the_one_before():
    fit = rl.ols(rl.Model(AVIATION, "y ~ . - year"), blocks=[["x4", "x3"], "x1"])
    nested = [smf.ols(f"y ~ {right}", FRAME).fit() for right in ("1", "x4+x3", "x4+x3+x1", "x4+x3+x1+x2+x5")]
    assert [step.entered for step in fit.steps] == [("x4", "x3"), ("x1",), ("x2", "x5")]
    for step, own, small, large in zip(fit.steps, fit.step_models, nested, nested[1:], strict=False):
        assert (step.f_change, step.p_change, step.df_change) == pytest.approx(large.compare_f_test(small))
        assert step.r_squared_change == pytest.approx(large.rsquared - small.rsquared)
        assert step.adj_r_squared == pytest.approx(large.rsquared_adj)
        assert [row.estimate for row in own.terms] == pytest.approx(large.params.tolist())


def test_a_block_that_adds_nothing_has_no_test():
    fit = rl.ols(rl.Model({**SMALL, "h": 1 - SMALL["g"]}, "y ~ g + h"), blocks=["h"])
    last = fit.to_dict()["steps"][-1]
    assert (last["entered"], last["df_change"], last["f_change"]) == (["g"], 0, None)


def test_a_term_in_two_blocks_is_refused():
    with pytest.raises(rl.OptionError, match="more than once"):
        rl.ols(rl.Model(SMALL, "y ~ ."), blocks=[["a"], ["b", "A"]])


def test_partial_and_part_correlations_are_those_of_residuals():
    fit = rl.ols(rl.Model(AVIATION, "y ~ . - year"))
    for row in fit.partial_correlations:
        others = " + ".join(name for name in fit.model.names if name != row.term)
        term, response = (smf.ols(f"{left} ~ {others}", FRAME).fit().resid for left in (row.term, "y"))
        pairs = [(FRAME[row.term], FRAME.y), (term, response), (term, FRAME.y)]
        assert [row.zero_order, row.partial, row.part] == pytest.approx(
            [np.corrcoef(*p)[0, 1] for p in pairs]
        )
