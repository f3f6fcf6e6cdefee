from ridgelab.fit import Fit
from ridgelab.numerics.significance import SIGNIFICANCE

__all__ = ["SIGNIFICANCE", "Fit"]
