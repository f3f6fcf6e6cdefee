"""With absorbed effects, the folds' memory does not grow with the square of their number."""

import numpy as np

import ridgelab as rl
from ridgelab.model.problem.assignment import FOLDS
from ridgelab.model.problem.fold_summaries import dealing
from ridgelab.model.problem.within_folds import each_left_out, within_sample


def test_folds_share_the_summaries_of_their_inner_folds():
    x, y = np.random.default_rng(0).normal(size=(2, 400))
    model = rl.Model({"y": y, "x": x, "unit": np.arange(400) % 8}, "y ~ x", absorb="unit")
    folds = within_sample(model, dealing(0), each_left_out(FOLDS)).made
    assert len({id(part.scatter) for fold in folds for part in fold.training.parts}) == FOLDS
