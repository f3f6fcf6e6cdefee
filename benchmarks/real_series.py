"""Real yearly series: 76 countries' emissions and 48 states' output, where the reference folder is there."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from support import REFERENCE

# Each file's unit and response, its predictors in logs, and those that stay as they are.
FILES = {
    "carbon_by_country": ("country", "co2", ["population", "gdp_per_head", "intensity"], []),
    "produc": ("state", "gsp", ["pcap", "pc", "emp"], ["unemp"]),
}


class Series(NamedTuple):
    years: np.ndarray
    x: np.ndarray
    y: np.ndarray

    def columns(self):
        """As a table for `y ~ . - year`."""
        return {"year": self.years, "y": self.y} | {f"x{at}": each for at, each in enumerate(self.x.T, 1)}


def real_series():
    """The series of each file, with the logs taken. Empty, and says so, without the files."""
    if not REFERENCE.is_dir():
        print(f"\nSkipped the real series: their files are not in {REFERENCE / 'data'}.")
        return {}
    return {
        name: [
            Series(
                rows["year"].to_numpy(),
                np.column_stack([np.log(rows[logged]), rows[plain]]),
                np.log(rows[response].to_numpy()),
            )
            for _, rows in pd.read_csv(REFERENCE / "data" / f"{name}.csv").groupby(unit)
        ]
        for name, (unit, response, logged, plain) in FILES.items()
    }
