"""Logistic regression."""

from ridgelab.common.i18n import N_, _
from ridgelab.fitting.fit import Fit
from ridgelab.report.estimators import Particulars
from ridgelab.report.reproduce import unless_usual

NAME = N_("Logistic regression")


def particulars(fit: Fit) -> Particulars:
    return Particulars(_(NAME), "", {"level": unless_usual(fit.level)})
