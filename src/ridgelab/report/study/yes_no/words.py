"""A variable's odds ratio in sentences."""

import math

import numpy as np

from ridgelab.common.i18n import N_
from ridgelab.report.document import Number
from ridgelab.report.look import current_look
from ridgelab.report.numbers import brief, number
from ridgelab.report.study.effect_words import EffectWords
from ridgelab.report.study.notation import Notation
from ridgelab.study.effect_rows import Effect, Size, Source
from ridgelab.study.study import Study

_LARGEST_PLAIN = 1e5
"""A larger odds ratio is written with a power of ten, since only its first digits mean anything."""


def words_of(study: Study, notation: Notation) -> EffectWords:
    return (OddsWords if study.is_yes_no else EffectWords)(study, notation)


@np.errstate(over="ignore")
def odds_ratio(log_odds: float) -> Number | None:
    """Three decimals from 0.1 to 10, and more where it would pass for 1."""
    value = float(np.exp(log_odds))
    digits = current_look().digits or 3 + (1 <= value < 100)
    if _LARGEST_PLAIN <= value < math.inf:
        return Number(value, f"{value:.{digits - 1}E}".replace("E+0", "E+"))
    decimals = next((places for places in range(3, 7) if round(value, places) != 1), 3)
    return number(value, digits=digits, decimals=decimals if round(value, 2) == 1 else 0)


class OddsWords(EffectWords):
    measure, caption = N_("Odds ratio"), N_("Odds ratios for {response}")
    _DIFFERENCES = N_("for {variable}, the odds ratio against “{baseline}” is {differences}")
    _RANGE = N_("for {variable}, the odds ratio against “{baseline}” runs from {low} to {high}")
    _MODERATED = N_("the odds ratio at each value of {moderator} is {effects}")

    def __init__(self, study: Study, notation: Notation) -> None:
        super().__init__(study, notation)
        if len(study.effects) > 1:
            self.caption = N_("Adjusted odds ratios for {response}")

    def cell(self, change: float, size: Size) -> Number | None:
        return odds_ratio(change)

    def signed(self, change: float, size: Size) -> str:
        return str(odds_ratio(change))

    def step(self, row: Effect, *, bare: bool = False) -> str:
        return f"{brief(row.step)}%" if row.per == "percent" else super().step(row, bare=bare)

    def _change_with_range(self, size: Size, source: Source) -> str:
        return self._amount(N_("an odds ratio of {amount}"), size, source)
