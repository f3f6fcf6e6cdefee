"""What an estimator gives for one problem."""

from dataclasses import dataclass
from typing import Any, Generic

import numpy as np

from ridgelab.fitting.fit.fit import S
from ridgelab.model import Model
from ridgelab.model.problem import Problem
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate


@dataclass(frozen=True, eq=False)
class Solution(Generic[S]):
    estimator: Any
    """The one that solved it. Where one estimator wraps another, this is the inner one."""
    problem: Problem
    """What it solved, which after selection has fewer terms than what it was given."""
    estimate: Estimate
    settings: S
    standard_errors: bool = True
    """False where the shrinkage depends so much on the response that the linear formula would mislead."""
    working: Any = None
    """What tuning found along the way, such as a curve of errors, for the estimator's own `tables`."""
    dropped: tuple[str, ...] = ()
    """The terms that selection took out."""

    @property
    def model(self) -> Model:
        """The problem of a solution that is reported, which is never a fold or a resample."""
        assert isinstance(self.problem, Model)
        return self.problem

    def among(self, problem: Problem, values: Array) -> Array:
        """`values` of the terms that are left, with 0 for those others of `problem` that were dropped."""
        if len(values) == len(problem.names):
            return values if self.problem is problem else values[self.problem.positions(problem.names)]
        spread = np.zeros(len(problem.names))
        spread[problem.positions(self.problem.names)] = values
        return spread
