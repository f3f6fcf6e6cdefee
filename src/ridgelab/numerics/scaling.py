"""The means and lengths of the columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.dd import Array


@dataclass(frozen=True, eq=False)
class Scaling:
    """What takes the data to the correlation scale, where every column has mean 0 and length 1."""

    count: float
    total_weight: float
    intercept: bool
    means: Array
    inverse_lengths: Array
    """1/√Σw(x − x̄)², or 0 for a column that takes no part."""
    response_mean: float
    response_length: float
    log_weights: float

    def standardize(self, x: NDArray[Any]) -> Array:
        centred: Array = np.subtract(x, self.means, dtype=np.float64)
        centred *= self.inverse_lengths
        return centred
