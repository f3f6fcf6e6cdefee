"""A model of any family as one of least squares, so that the tests of least squares serve it too."""

from typing import TypeVar

from ridgelab.model.feeds import Merge, Work
from ridgelab.model.model import Model
from ridgelab.model.problem.family import GAUSSIAN, Family
from ridgelab.model.problem.likelihood import Reader
from ridgelab.model.problem.working import WorkingProblem, unpenalized
from ridgelab.numerics.summary import Summary

T = TypeVar("T")


class Linearized(Model):
    """The working response and weights about the unpenalized fit, on the rows of `original`.

    Its least squares has that fit's coefficients, and its weighted residuals are the scores.
    """

    def __init__(self, original: Model) -> None:
        about = unpenalized(original)
        assert isinstance(about, WorkingProblem)
        self.original, self.about = original, about
        super().__init__(original._data, original.spec)

    @property
    def family(self) -> Family:
        return GAUSSIAN

    @property
    def basis(self) -> Summary:
        return self.about.total

    def reduce_parts(self, work: Work[T], merge: Merge[T]) -> T:
        working = self.about.working  # A cluster is sent this, and not the model.
        return Reader.of(self.original).reduce_parts(lambda blocks: work(map(working, blocks)), merge)


def linearized(model: Model) -> Model:
    """A Gaussian model is its own, and so is one with too few rows for an unpenalized fit."""
    if model.family == GAUSSIAN or not model.has_least_squares:
        return model
    return model.remembered(Linearized, lambda: Linearized(model))
