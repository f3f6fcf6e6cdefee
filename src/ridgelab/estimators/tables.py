from ridgelab.fit.tables import FitSummary, Term
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.significance import mark, ratio

__all__ = ["FitSummary", "Term", "mark", "ratio"]


def per_term(estimate: Estimate, values: Array) -> Array:
    return estimate.per_term(values)
