"""Data and a formula: the names, the rows used, and their summary."""

from ridgelab.model.groupings import Grouping
from ridgelab.model.model import Model
from ridgelab.model.result import ModelResult, check_model, check_predictors, check_shrinkable
from ridgelab.model.structure import Places, Structure

__all__ = [
    "Grouping",
    "Model",
    "ModelResult",
    "Places",
    "Structure",
    "check_model",
    "check_predictors",
    "check_shrinkable",
]
