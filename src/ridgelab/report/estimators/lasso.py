"""The lasso, which is worded as the elastic net is."""

from ridgelab.common.i18n import N_, _
from ridgelab.report.estimators import Particulars
from ridgelab.report.estimators.elastic_net import NetFit, penalized

NAME = N_("Lasso")


def particulars(fit: NetFit) -> Particulars:
    return penalized(fit, _("Lasso regression"), l1_ratio=None)
