"""The expression language, and the design matrices that formulas written in it describe."""

from ridgelab.model.formula.build import build_design
from ridgelab.model.formula.design import INTERCEPT, Design

__all__ = ["INTERCEPT", "Design", "build_design"]
