"""The series test: a regression of differences with AR(1) errors, averaged over their correlation ρ.

ρ = sin θ, with θ uniform, is Jeffreys's prior. Each ρ is weighted by its restricted likelihood.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ridgelab.inference.basis import MIN_DF, NEGLIGIBLE, Outcome, whitening
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import TMixture, f_upper

CORRELATIONS = np.sin(np.pi * ((np.arange(50) + 0.5) / 50 - 0.5))

_LEAST_LOG_WEIGHT = -80.0
"""A ρ whose log likelihood is this far below the best one's has no weight."""

_CELLS = 2**22


class Run(NamedTuple):
    """Rows in the order of time, or in the reverse order."""

    periods: Array
    levels: Array
    weights: Array

    def part(self, rows: slice) -> "Run":
        return Run(self.periods[rows], self.levels[rows], self.weights[rows])

    def then(self, later: "Run") -> "Run":
        return Run(*map(np.concatenate, zip(self, later, strict=True)))

    def steps(self) -> tuple[Array, Array]:
        """The weighted differences, with zeros across a gap, and 1 for each that is not across one.

        A difference has the mean of its two rows' variances.
        """
        present = (np.abs(np.diff(self.periods)) == 1).astype(np.float64)
        weights = 2 * present / (1 / self.weights[1:] + 1 / self.weights[:-1])
        return np.diff(self.levels, axis=0) * np.sqrt(weights)[:, None], present


@dataclass(frozen=True, eq=False)
class Differences:
    """The cross-products of a series' differences and their first lags, which add across blocks."""

    products: Array
    """A, B and C, where A − ρB + ρ²C holds the cross-products after Prais and Winsten's transformation."""
    counts: Array
    """Of the differences, and of the unbroken stretches that they form."""
    head: Run
    tail: Run
    """The first two rows and the last two, since each sum's terms span at most three."""

    @staticmethod
    def of(run: Run) -> "Differences":
        steps, present = run.steps()
        # A step inside a stretch counts once in C, one at its end not at all, and a lone one minus once.
        neighbours = np.pad(present, 1)
        in_c = present * (neighbours[2:] + neighbours[:-2] - 1)
        squares, lagged, others = steps.T @ steps, steps[1:].T @ steps[:-1], steps[in_c != 1]
        products = [squares, lagged + lagged.T, squares + (others.T * (in_c[in_c != 1] - 1)) @ others]
        counts = [present.sum(), present.sum() - present[1:] @ present[:-1]]
        head, tail = (Run(*map(np.copy, run.part(rows))) for rows in (slice(2), slice(-2, None)))
        return Differences(np.array(products), np.array(counts), head, tail)

    def __add__(self, later: "Differences") -> "Differences":
        seam, before, after = map(Differences.of, (self.tail.then(later.head), self.tail, later.head))
        return Differences(
            self.products + later.products + (seam.products - before.products - after.products),
            self.counts + later.counts + (seam.counts - before.counts - after.counts),
            self.head.then(later.head).part(slice(2)),
            self.tail.then(later.tail).part(slice(-2, None)),
        )

    @property
    def latest(self) -> Run:
        """The last two rows in time, in that order."""
        ascending = self.head.periods[0] <= self.tail.periods[-1]
        return self.tail if ascending else self.head.part(slice(None, None, -1))


def calendar_columns(periods: Array, seasons: int) -> Array:
    """The period, whose difference is the constant of the drift, and a dummy for each season but one."""
    return np.column_stack([periods, (periods % seasons)[:, None] == np.arange(1, seasons)])


@dataclass(frozen=True, eq=False)
class Mixture:
    """Prais–Winsten least squares at each ρ that has any weight."""

    correlations: Array
    weights: Array
    estimates: Array
    variances: Array
    """s², of the innovations."""
    inverses: Array
    """(X*′X*)⁻¹."""

    @staticmethod
    def of(products: Array, df: float, stretches: float) -> "Mixture":
        """`products` are those of `Differences`, for independent columns and then the response."""
        parts = np.array_split(CORRELATIONS, min(1 + len(CORRELATIONS) * products[0].size // _CELLS, 50))
        pivots = np.concatenate([_pivots(_transformed(products, part)) for part in parts])
        logs = np.log(pivots)
        likelihoods = (
            stretches / 2 * np.log1p(-(CORRELATIONS**2)) - df * logs[:, -1] - logs[:, :-1].sum(axis=1)
        )
        likelihoods -= likelihoods.max()
        kept = likelihoods > _LEAST_LOG_WEIGHT
        weights, transformed = np.exp(likelihoods[kept]), _transformed(products, CORRELATIONS[kept])
        inverses = np.linalg.inv(transformed[:, :-1, :-1]).astype(np.float64, copy=False)
        estimates = (inverses @ transformed[:, :-1, -1:])[..., 0]
        return Mixture(
            CORRELATIONS[kept], weights / weights.sum(), estimates, pivots[kept, -1] ** 2 / df, inverses
        )


def _transformed(products: Array, correlations: Array) -> Array:
    transformed: Array = np.einsum("rk,kij->rij", np.vander(-correlations, 3, increasing=True), products)
    return transformed


def _pivots(matrices: Array) -> Array:
    return np.array(np.linalg.cholesky(matrices).diagonal(axis1=1, axis2=2), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class SeriesTest:
    """The differences' columns are the calendar's, then the basis, then least squares' residual."""

    differences: Differences
    calendar: int
    """How many of the calendar's columns there are."""
    seasonal: bool
    whitener: Array
    """From the columns, without the residual, to independent ones."""
    null_space: Array
    first_fit: Array
    """The coefficients at ρ = 0. The mixture refits what they leave, so that nothing cancels."""

    @staticmethod
    def of(differences: Differences, seasons: int) -> "SeriesTest":
        """With the seasons' dummies, if they leave enough degrees of freedom."""
        test = SeriesTest._with(differences, seasons, seasonal=seasons > 1)
        return test if test.df >= MIN_DF else SeriesTest._with(differences, seasons, seasonal=False)

    @staticmethod
    def _with(differences: Differences, seasons: int, *, seasonal: bool) -> "SeriesTest":
        squares = differences.products[0]
        sizes = squares.diagonal()[:-1]
        largest = sizes[seasons:].max(initial=0) or 1.0
        scales = np.ones(len(sizes))
        scales[:seasons] = np.sqrt(largest / (sizes[0] or 1.0))
        used = np.ones(len(sizes), dtype=bool)
        used[1:seasons] = seasonal
        embedding = np.diag(scales)[:, used]
        whitener, null_space = whitening(embedding.T @ squares[:-1, :-1] @ embedding, largest)
        whitener, null_space = embedding @ whitener, embedding @ null_space
        return SeriesTest(differences, seasons, seasonal, whitener, null_space, squares[-1, :-1] @ whitener)

    @property
    def df(self) -> float:
        return float(self.differences.counts[0] - self.whitener.shape[1])

    @cached_property
    def reduction(self) -> Array:
        """From all the columns to the independent ones and what the first fit leaves of the residual."""
        left = np.append(-self.whitener @ self.first_fit, 1.0)
        return np.column_stack([np.pad(self.whitener, ((0, 1), (0, 0))), left])

    @cached_property
    def products(self) -> Array:
        return self.reduction.T @ self.differences.products @ self.reduction

    @cached_property
    def exact(self) -> bool:
        """Whether the differences leave no error to speak of, at some ρ."""
        try:
            left = self.mixture.variances.min() * self.df
        except np.linalg.LinAlgError:
            return True
        return bool(left <= NEGLIGIBLE * self.differences.products[0, -1, -1])

    @property
    def has_errors(self) -> bool:
        return self.df >= MIN_DF and not self.exact

    @cached_property
    def mixture(self) -> Mixture:
        return Mixture.of(self.products, self.df, self.differences.counts[1])

    @cached_property
    def _shifts(self) -> Array:
        return (self.first_fit + self.mixture.estimates) @ self.whitener[self.calendar :].T

    @property
    def absorbed(self) -> Array:
        return self.null_space[self.calendar :]

    def outcomes(self, hypotheses: Sequence[Array], coordinates: Array) -> list[Outcome]:
        return [Outcome(self._p_value(each, coordinates), self.df, size=each.shape[1]) for each in hypotheses]

    def distributions(self, contrasts: Array) -> TMixture:
        mixture, whitened = self.mixture, self.whitener[self.calendar :].T @ contrasts
        squares = np.array([np.einsum("ij,ij->j", whitened, each @ whitened) for each in mixture.inverses])
        spreads = np.sqrt(squares * mixture.variances[:, None])
        return TMixture(self._shifts @ contrasts, spreads, mixture.weights, self.df)

    def _p_value(self, contrasts: Array, coordinates: Array) -> float:
        mixture, size = self.mixture, contrasts.shape[1]
        if size == 1:
            return self.distributions(contrasts).p_value(-coordinates @ contrasts).item()
        estimates = (coordinates + self._shifts) @ contrasts
        whitened = self.whitener[self.calendar :].T @ contrasts
        covariances = whitened.T @ mixture.inverses @ whitened * mixture.variances[:, None, None]
        wald = np.einsum("ri,ri->r", estimates, np.linalg.solve(covariances, estimates[..., None])[..., 0])
        return min(1.0, float(f_upper(np.maximum(wald, 0) / size, size, self.df) @ mixture.weights))
