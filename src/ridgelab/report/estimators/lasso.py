"""The lasso, which is worded as the elastic net is."""

from ridgelab.common.i18n import N_
from ridgelab.report.estimators.elastic_net import particulars

__all__ = ["NAME", "particulars"]

NAME = N_("Lasso")
