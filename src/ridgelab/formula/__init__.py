"""The expression language, and the design matrices that formulas written in it describe."""

from ridgelab.formula.build import build_design
from ridgelab.formula.coding import INTERCEPT
from ridgelab.formula.design import Design

__all__ = ["INTERCEPT", "Design", "build_design"]
