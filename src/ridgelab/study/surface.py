"""The terms of a model as functions of its variables, about the point where each variable is at its mean."""

from collections import ChainMap
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass, replace
from math import log, prod
from typing import Any

import numpy as np

from ridgelab.model.formula import Design
from ridgelab.model.formula.design import Part
from ridgelab.model.formula.evaluate import differentiate, evaluate
from ridgelab.model.formula.factors import Level
from ridgelab.model.formula.lowering import Lag
from ridgelab.numerics.dd import Array
from ridgelab.study.row_sums import Described, Spread
from ridgelab.study.variables import Variable, is_smooth


@dataclass(frozen=True, eq=False)
class Point:
    """A value for every variable, or an array of them along a line."""

    design: Design
    described: Described
    values: MutableMapping[str, float | Array]
    """By `Lag.key`, in the original units."""
    held: MutableMapping[Part, float | Array]
    """The value of each part that has no slope, such as a level's share of the rows."""

    @staticmethod
    def at_means(design: Design, described: Described) -> "Point":
        """A variable in logs is at the mean of its log."""
        values: dict[str, float | Array] = {
            use.key: variable.unmeasured(described.spreads[variable.measured(use)].mean)
            for variable in described.variables.values()
            for use in variable.uses
        }
        held = {
            part: spread.mean for part, spread in described.spreads.items() if not is_smooth(part, design)
        }
        return Point(design, described, values, {**held})

    @staticmethod
    def at_rows(design: Design, described: Described, columns: Mapping[Part, Array]) -> "Point":
        """Each row at its own values. `columns` has those of all that is `described`."""
        variables = described.variables.values()
        values = {use.key: columns[variable.raw(use)] for variable in variables for use in variable.uses}
        held = {part: column for part, column in columns.items() if not is_smooth(part, design)}
        return Point(design, described, {**values}, {**held})

    def spread(self, variable: Variable) -> Spread:
        """On the scale on which it acts."""
        return self.described.spreads[variable.measured(variable.uses[0])]

    def moved(self, variable: Variable, to: float | Array) -> "Point":
        """With `variable` at this place on the scale on which it acts."""
        by, spreads = to - self.spread(variable).mean, self.described.spreads
        changed: dict[str, float | Array] = {
            use.key: variable.unmeasured(spreads[variable.measured(use)].mean + by)
            for use in _moving(variable)
        }
        return replace(self, values=ChainMap(changed, self.values))

    def with_value(self, variable: Variable, value: float) -> "Point":
        """With `variable` at this value in its original units, in every period."""
        changed: dict[str, float | Array] = {use.key: value for use in variable.uses}
        return replace(self, values=ChainMap(changed, self.values))

    def switched(self, part: Part, on: bool = True) -> "Point":
        """At one level of a factor, or with a condition true or false."""
        changed: dict[Part, float | Array] = {}
        if isinstance(part, Level):
            changed = {Level(part.factor, level): 0.0 for level in part.factor.levels}
        return replace(self, held=ChainMap({**changed, part: float(on)}, self.held))

    def _value(self, part: Part) -> Any:
        if part in self.held:
            return self.held[part]
        return evaluate(self.design.in_variables(part), self.values)

    def terms(self, columns: Sequence[int]) -> Array:
        """The values of these columns of the design, a row each."""
        return _stacked([prod(map(self._value, self.design.features[index].parts)) for index in columns])

    def multiple(self, column: int, part: Part) -> float:
        """What `part` is multiplied by in a column."""
        return float(
            prod(self._value(other) for other in self.design.features[column].parts if other != part)
        )

    def gradient(self, variable: Variable) -> Array:
        """The slope of each of the variable's columns in it, on the scale on which it acts, a row each."""
        rates = {use.key: self._rate(variable, use) for use in _moving(variable)}
        rows = []
        for index in variable.columns:
            parts = self.design.features[index].parts
            total: Array | float = 0.0
            for place, part in enumerate(parts):
                if part not in self.held:
                    _, slopes = differentiate(self.design.in_variables(part), self.values, rates)
                    others = prod(map(self._value, (*parts[:place], *parts[place + 1 :])))
                    total = total + others * sum(slope * rates[key] for key, slope in slopes.items())
            rows.append(total)
        return _stacked(rows)

    def _rate(self, variable: Variable, use: Lag) -> float | Array:
        if variable.logarithm is None:
            return 1.0
        return (self.values[use.key] + variable.logarithm.shift) * log(variable.logarithm.base)


def _moving(variable: Variable) -> tuple[Lag, ...]:
    """A change lasts through all the lags. In differences it would cancel, so there it is the latest's."""
    return variable.uses[:1] if variable.differenced else variable.uses


def _stacked(rows: Sequence[float | Array]) -> Array:
    return np.array(np.broadcast_arrays(*rows), dtype=np.float64)
