"""The Durbin–Watson test: d = e′Ae/e′e, where e′Ae is the sum of the squared steps between rows.

With independent normal errors d is Σλᵢzᵢ²/Σzᵢ², for the eigenvalues λ of A on the space of the residuals.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ridgelab.numerics.dd import Array

MAX_EXACT = 500
"""With more observations than this, the p of the Durbin–Watson test is approximated and not exact."""


@dataclass(frozen=True)
class DurbinWatson:
    statistic: float = np.nan
    autocorrelation: float = np.nan
    """1 − d/2, an estimate of the correlation of each residual with the one before."""
    p_value: float = np.nan
    """Two-sided."""
    p_positive: float = np.nan
    """Against positive autocorrelation."""
    method: str | None = None
    """"exact", or "beta" for the beta distribution with d's exact mean and variance."""

    @staticmethod
    def of(
        statistic: float, below: float = np.nan, above: float = np.nan, method: str | None = None
    ) -> "DurbinWatson":
        p_value = float(np.minimum(2 * np.minimum(below, above), 1))
        return DurbinWatson(statistic, 1 - statistic / 2, p_value, below, method)


@dataclass(frozen=True, eq=False)
class Steps:
    """Sums over the steps between consecutive rows. Those of adjoining blocks add, in order."""

    squares: float
    """e′Ae."""
    products: Array
    """U′AU, for the orthonormal basis U."""
    turns: float
    """The sum of the inner products of each step of U with the next."""
    head: Array
    tail: Array
    """The first and last two rows, which are all that the sums across a join need."""

    @staticmethod
    def of(basis: Array, residuals: Array, counts: Array) -> "Steps":
        steps = np.diff(basis, axis=0)
        # Between the steps into and out of a repeated row lies a step of zero.
        turns = np.einsum("ij,ij->i", steps[1:], steps[:-1]) @ (counts[1:-1] <= 1)
        head, tail = (
            np.column_stack([basis[end], residuals[end], counts[end]]) for end in (np.s_[:2], np.s_[-2:])
        )
        return Steps(float(np.square(np.diff(residuals)).sum()), steps.T @ steps, float(turns), head, tail)

    def __add__(self, other: "Steps") -> "Steps":
        seam, before, after = (
            Steps.of(rows[:, :-2], rows[:, -2], rows[:, -1])
            for rows in (np.vstack([self.tail, other.head]), self.tail, other.head)
        )
        return Steps(
            self.squares + other.squares + (seam.squares - before.squares - after.squares),
            self.products + other.products + (seam.products - before.products - after.products),
            self.turns + other.turns + (seam.turns - before.turns - after.turns),
            np.vstack([self.head, other.head])[:2],
            np.vstack([self.tail, other.tail])[-2:],
        )


def approximate_test(statistic: float, steps: Steps, n: float, df: float) -> DurbinWatson:
    """Takes d/4 to have a beta distribution. Its moments follow from tr MA and tr (MA)², with M = I − UU′."""
    trace = np.trace(steps.products)
    first = 2 * (n - 1) - trace
    second = 2 * (3 * n - 4) - 4 * (trace - steps.turns) + np.square(steps.products).sum()
    mean = first / df
    variance = 2 * (second - first * mean) / (df * (df + 2))
    if not 0 < variance < mean * (4 - mean):  # Possible only with fractional counts.
        return DurbinWatson.of(statistic)
    total = mean * (4 - mean) / variance - 1
    a, b, share = total * mean / 4, total * (1 - mean / 4), min(statistic / 4, 1)
    below, above = special.betainc(a, b, share), special.betainc(b, a, 1 - share)
    return DurbinWatson.of(statistic, float(below), float(above), "beta")


def exact_test(statistic: float, basis: Array) -> DurbinWatson:
    """`basis` has a row for every observation."""
    complement = np.linalg.qr(basis, mode="complete")[0][:, basis.shape[1] :]
    steps = np.diff(complement, axis=0)
    values = np.linalg.eigvalsh(steps.T @ steps)
    if values[-1] - values[0] < 1e-9:  # The design leaves d no freedom.
        return DurbinWatson.of(statistic)
    if statistic < values.mean():
        below = _chance_negative(values - statistic)
        return DurbinWatson.of(statistic, below, 1 - below, "exact")
    above = _chance_negative(statistic - values)
    return DurbinWatson.of(statistic, 1 - above, above, "exact")


def _chance_negative(weights: Array) -> float:
    """P(Σwᵢzᵢ² < 0) for independent standard normal z, to full relative accuracy however small.

    It is (1/π)∫₀^∞ Re M(s)/s dt along s = c + it, where M(s) = Π(1 + 2wᵢs)^−½. With c at the saddle point
    nothing cancels, and with t stretched by sinh the trapezoid rule converges geometrically.
    """
    if weights.min() > -1e-14:
        return 0.0
    low, high = 0.0, -0.5 / weights.min()
    for _ in range(30):
        saddle = (low + high) / 2
        ratios = weights / (1 + 2 * weights * saddle)
        low, high = (saddle, high) if ratios.sum() + 1 / saddle > 0 else (low, saddle)
    width = (2 * ratios @ ratios + saddle**-2) ** -0.5
    step = 0.1
    nodes = np.arange(step / 2, 40, step)
    points = saddle + 1j * width * np.sinh(nodes)
    integrand = np.exp(-np.log(1 + 2 * np.outer(points, weights)).sum(axis=1) / 2) / points
    return float(integrand.real @ np.cosh(nodes) * width * step / np.pi)
