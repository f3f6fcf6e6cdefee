"""The rows of a table of correlations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import t_two_sided
from ridgelab.numerics.significance import mark


@dataclass(frozen=True)
class Descriptive:
    variable: str
    mean: float
    std_dev: float
    n: float


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    r: float
    p_value: float
    """Two-sided, unless the result is `one_tailed`: then it is in the direction of r."""
    n: float
    mark: str


def tested_pairs(
    names: Sequence[tuple[str, str]], r: Array, residual_share: Array, n: float | Array, one_tailed: bool
) -> tuple[Pair, ...]:
    """Each r with its t test on n − 2 degrees of freedom. `residual_share` is 1 − r²."""
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = t_two_sided(r * np.sqrt((n - 2) / np.maximum(residual_share, 0)), n - 2) / (1 + one_tailed)
    counts = [int(count) if count % 1 == 0 else count for count in np.broadcast_to(n, r.shape).tolist()]
    rows = zip(names, r.tolist(), p_values.tolist(), counts, strict=True)
    return tuple(Pair(a, b, value, p_value, count, mark(p_value)) for (a, b), value, p_value, count in rows)
