"""What reports say about each estimator: a module for each name in the registry, with _ for -.

Each has `NAME`, a short name for a row of a table, and `particulars(fit)`.
`logistic` also has the goodness of every binomial fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ridgelab.common.i18n import N_, _
from ridgelab.fitting.fit import Fit
from ridgelab.report.charts import Axis, Band, Layer, Line, Mark, Points, XYChart
from ridgelab.report.document import Block, Column, Table
from ridgelab.report.reproduce import Options

MIXES_ROWS = N_(
    "The cross-validated RMSE mixes the rows as if they were independent. It is not the error of a "
    "forecast, or of a prediction for a new group."
)
RULE_NAMES = {
    "cv": N_("cross-validation"),
    "1se": N_("cross-validation with the one-standard-error rule"),
    "gcv": N_("generalized cross-validation"),
}


@dataclass(frozen=True)
class Particulars:
    title: str
    introduction: str
    """How the estimator was tuned. It stands before the tables."""
    options: Options
    """The keyword arguments that give this fit again."""
    tuning: str = ""
    """The tuning in a few words, for a table, such as "k = 0.08"."""
    blocks: Sequence[Block] = ()
    """Tables and figures that follow the shared ones. The first figure, if any, shows how it was tuned."""
    opening: Sequence[Block] = ()
    """Tables that come before the shared ones."""
    selects: bool = False
    """Whether it is least squares on terms that it chose. The introduction then says what they explain."""
    errors: str | None = None
    """Which standard errors the table of coefficients has, if not the usual ones."""


class Validated(Protocol):
    """One of a run of fits: its error of prediction, and that less and plus one standard error."""

    @property
    def rmse(self) -> float: ...
    @property
    def rmse_low(self) -> float: ...
    @property
    def rmse_high(self) -> float: ...


def error_heading(rule: str | None) -> str:
    return "√GCV" if rule == "gcv" else _("Cross-validated RMSE")


def mixed_rows_note(fit: Fit) -> str | None:
    independent = fit.data.structure.kind == "independent"
    return None if independent or fit.settings.chosen_by == "gcv" else _(MIXES_ROWS)


def error_chart(
    axis: Axis, at: Sequence[float], fits: Sequence[Validated], chosen: float, rule: str | None
) -> XYChart:
    errors = [row.rmse for row in fits]
    layers: list[Layer] = [Line(at, errors), Mark("x", chosen, _("Chosen"))]
    if axis.whole:
        layers.append(Points(at, errors))
    if rule != "gcv":
        low, high = [row.rmse_low for row in fits], [row.rmse_high for row in fits]
        layers.insert(0, Band(at, low, high, _("± one standard error")))
    return XYChart(axis, Axis(error_heading(rule)), layers)


def calls_table(calls: Sequence[Sequence[str]], notes: Sequence[str]) -> Table:
    """For each other program, the call that gives the same fit."""
    return Table(
        _("The same fit in other software"), [Column(_("Software")), Column(_("Call"))], calls, notes
    )
