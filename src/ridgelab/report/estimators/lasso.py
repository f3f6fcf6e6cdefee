"""The lasso, which is worded as the elastic net is."""

from ridgelab.common.i18n import N_, _
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.report.estimators import Particulars
from ridgelab.report.estimators.elastic_net import NetFit, penalized

NAME = N_("Lasso")


def particulars(fit: NetFit) -> Particulars:
    return penalized(
        fit,
        _("Lasso regression") if fit.family == GAUSSIAN else _("Logistic lasso regression"),
        l1_ratio=None,
    )
