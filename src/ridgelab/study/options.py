"""The one record of a study's options. The function, the command and the page are all made from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ridgelab.common.i18n import N_
from ridgelab.common.options import option
from ridgelab.fitting.selection.method import Method


@dataclass(frozen=True)
class StudyOptions(Method):
    drop: str | Sequence[str] = option(
        (), N_("Terms to take out after the whole formula has been studied, as in x1,x2."), "items"
    )
    scenarios: Any = option(None, N_("A table of growth rates or future values, to forecast from the fit."))
    holds: str | None = option(
        None, N_("What the scenarios' bare numbers are: fractions, percents or values.")
    )
    anchor: str = option(
        "last",
        N_("With last, forecasts add the last residual. With none, they are the equation's own values."),
    )
