"""What an estimator solves: a model, a training fold, a resample or a simulated response."""

from ridgelab.model.problem.problem import Fold, Folds, Problem

__all__ = ["Fold", "Folds", "Problem"]
