"""What is found by weighing the parts of a study of a yes or a no against each other."""

from collections.abc import Iterator, Sequence

from ridgelab.findings import Finding
from ridgelab.findings.logistic import FewEvents
from ridgelab.findings.yes_no import (
    Calibrated,
    FirthAdvised,
    OnlyAdjusted,
    OnlyAlone,
    ReversedByAdjustment,
    TakenAsYesNo,
    WeightsAreNotCounts,
)
from ridgelab.fitting.fit import Fit, Settings, Tables
from ridgelab.inference.plan import plan_of
from ridgelab.model import Model
from ridgelab.model.problem.family import LogisticSummary
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.study.effect_rows import Effect

LogisticFit = Fit[Settings, Tables, LogisticSummary]


def by_adjustment(alone: Sequence[Effect], effects: Sequence[Effect]) -> Iterator[Finding]:
    """The variables whose verdict or direction changes when the others are held fixed."""
    adjusted = {row.variable: row for row in effects}
    pairs = [(row, after) for row in alone if row.verdict and (after := adjusted[row.variable]).verdict]
    if names := [row.variable for row, after in pairs if row.significant and not after.significant]:
        yield OnlyAlone(variables=names)
    if names := [row.variable for row, after in pairs if after.significant and not row.significant]:
        yield OnlyAdjusted(variables=names)
    if names := [row.variable for row, after in pairs if direction(row) * direction(after) < 0]:
        yield ReversedByAdjustment(variables=names)


def direction(row: Effect) -> int:
    """1 or −1 where a significant variable has one size, and its interval excludes 0. Otherwise 0."""
    size = row.headline
    return (size.test_low > 0) - (size.test_high < 0) if size and row.significant else 0


def calibration(model: Model, fit: LogisticFit) -> Iterator[Finding]:
    summary = fit.summary
    if summary.hosmer_lemeshow_df:
        yield Calibrated(
            df=summary.hosmer_lemeshow_df,
            chi_squared=summary.hosmer_lemeshow,
            p_value=summary.hosmer_lemeshow_p,
            rejected=summary.hosmer_lemeshow_p < SIGNIFICANCE,
            reliable=plan_of(model).name == "wald" and not fit.shrunken,
        )


def advice(model: Model, fit: LogisticFit) -> Iterator[Finding]:
    if model.spec.event is None:
        yield TakenAsYesNo()
    if column := model.weighting.weights:
        yield WeightsAreNotCounts(column=column)
    if any(isinstance(note, FewEvents) and not note.firth for note in fit.notes):
        yield FirthAdvised()
