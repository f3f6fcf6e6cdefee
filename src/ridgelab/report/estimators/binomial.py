"""A fit of the binomial family."""

from ridgelab.fitting.fit import Fit
from ridgelab.report.estimators import Particulars, logistic


def particulars(fit: Fit) -> Particulars:
    return logistic.particulars(fit)
