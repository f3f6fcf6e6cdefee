"""Which variables are scales: the means and sums of items."""

from typing import NamedTuple

from ridgelab.model.formula.design import Design
from ridgelab.model.formula.items import items_of
from ridgelab.model.formula.lowering import lags_in, with_constants
from ridgelab.model.formula.tree import Expression, to_text


class Item(NamedTuple):
    typed: Expression
    value: Expression
    """With numbers for any centres and limits."""

    @property
    def name(self) -> str:
        return to_text(self.typed, backticks=False)


def scales_of(design: Design) -> dict[str, tuple[Item, ...]]:
    """The items of each scale that is defined, and of each that stands unnamed in the formula."""
    variables = {name: (each.left, each) for name, each in design.definitions.items()}
    variables |= {name: (calculation, design) for calculation, name in design.calculations.items()}
    return {
        name: tuple(Item(item, with_constants(item, owner.centres, owner.limits)) for item in items)
        for name, (expression, owner) in variables.items()
        if (items := items_of(expression)) and not any(use.periods for use in lags_in(expression))
    }
