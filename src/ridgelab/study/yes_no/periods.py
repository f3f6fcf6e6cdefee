"""A panel's dummies for its periods. Its units get none: theirs would inflate the log odds by 40–70%."""

import numpy as np

from ridgelab.inference.unnamed_groups import FEWEST_CLUSTERS
from ridgelab.model import Model
from ridgelab.model.formula.factors import Level
from ridgelab.model.formula.tree import quoted

MAX_PERIOD_DUMMIES = 60
"""A panel of a yes or a no with more periods than this gets no dummies. Its test still allows for each."""


def with_period_dummies(model: Model) -> Model:
    """The model as it is where periods have so few rows that their dummies would inflate the log odds too,
    or where the formula has a term that they would absorb. The cluster test then takes them out by itself."""
    structure, places = model.structure, model.places
    if structure.kind != "panel" or len(structure.wanted) != 1 or places is None or places.periods is None:
        return model
    (time,), periods = structure.wanted, len(np.unique(places.periods))
    if period_columns(model) or not 1 < periods <= min(MAX_PERIOD_DUMMIES, model.n / FEWEST_CLUSTERS):
        return model
    formula = f"{model.design.formula} + factor({quoted(time)})"
    varied = model.vary(formula=formula, time=time, group=structure.group)
    return varied if varied.spectrum.rank == model.spectrum.rank + periods - 1 else model


def period_columns(model: Model) -> list[int]:
    """The columns of the design that are dummies for a panel's periods."""
    time = tuple(model.structure.wanted) if model.structure.kind == "panel" else ()
    columns = zip(model.design.features, model.design.variables, strict=True)
    return [
        at for at, (each, names) in enumerate(columns) if names == time and isinstance(each.parts[0], Level)
    ]
