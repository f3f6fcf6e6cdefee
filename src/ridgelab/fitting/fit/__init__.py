"""A linear fit as data: what is printed, saved and predicted from."""

from ridgelab.fitting.fit.fit import Fit, Settings, Tables
from ridgelab.fitting.fit.tables import Provenance

__all__ = ["Fit", "Provenance", "Settings", "Tables"]
