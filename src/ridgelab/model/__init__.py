"""Data and a formula: the names, the rows used, and their summary."""

from ridgelab.model.checks import check_model, check_predictors, check_shrinkable
from ridgelab.model.groupings import Grouping
from ridgelab.model.model import Model, ModelResult
from ridgelab.model.spec import Spec
from ridgelab.model.structure import Places, Structure

__all__ = [
    "Grouping",
    "Model",
    "ModelResult",
    "Places",
    "Spec",
    "Structure",
    "check_model",
    "check_predictors",
    "check_shrinkable",
]
