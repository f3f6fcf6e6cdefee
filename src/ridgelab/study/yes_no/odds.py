"""Each variable's odds ratio: its effect on the log odds, for a change of a size that can be read."""

import math
from dataclasses import replace

from ridgelab.study.effect_rows import Effect
from ridgelab.study.effects import Effects
from ridgelab.study.surface import Point
from ridgelab.study.variables import Variable

_PERCENT_STEP = 10.0
"""A variable in logs rises by so many per cent. The odds ratio of 1% would be 1.00 to three digits."""

_USUAL_SDS = (0.5, 100.0)
"""A variable whose standard deviation lies in this range rises by one unit, and any other by the power of ten
below that deviation. One unit would give it an odds ratio of 1.000, or of millions."""


class OddsEffects(Effects):
    def _with_step(self, row: Effect, variable: Variable) -> Effect:
        row = super()._with_step(row, variable)
        if row.two_values or row.per == "percent":
            return row if row.two_values else replace(row, step=_PERCENT_STEP)
        sd = self._described.spreads[variable.raw(variable.uses[0])].sd
        usual = not sd or _USUAL_SDS[0] <= sd < _USUAL_SDS[1]
        return replace(row, step=1.0 if usual else 10.0 ** math.floor(math.log10(sd)))

    def _change(self, row: Effect, variable: Variable, slope: float) -> float:
        return slope * measured_step(row, variable, self._means)


def measured_step(row: Effect, variable: Variable, means: Point) -> float:
    """The `step` of `row` from the mean, on the scale on which the variable acts."""
    if variable.logarithm is None:
        return row.step
    value = float(means.values[variable.uses[0].key])
    rise = value * row.step / 100 if row.per == "percent" else row.step
    return variable.remeasured(value + rise) - variable.remeasured(value)
