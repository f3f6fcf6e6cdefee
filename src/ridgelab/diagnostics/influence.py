"""Each row's residual, leverage and influence, for any linear fit, without refitting.

With u the row in a basis that makes the weighted design orthonormal, and f the estimator's filters, the
leverage is h = Σ f·u². Leaving the row out moves the coordinates by f·u·e/(1 − h), which gives all the rest.
An estimate that is no filter on least squares, such as the lasso, has residuals and no leverages.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgelab.fit import Fit
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.leave_one_out import ALONE
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import reciprocal


@dataclass(frozen=True, eq=False)
class RowMeasures:
    """A column for each measure. A row with a count stands for one of its copies. NaN is undefined."""

    row: NDArray[np.int64]
    count: Array
    observed: Array
    fitted: Array
    residual: Array
    standardized: Array
    """√w·e over the fit's own σ."""
    deleted: Array
    """The residual from the fit without this row."""
    leverage: Array
    studentized_internal: Array
    studentized_external: Array
    """Infinite where the other rows fit exactly."""
    cooks_distance: Array
    dffits: Array
    dfbetas: Array
    """Rows by coefficients, the intercept first. It has no columns for a shrunken fit."""

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, index: NDArray[Any]) -> "RowMeasures":
        return RowMeasures(*(getattr(self, field.name)[index] for field in fields(self)))

    @staticmethod
    def joined(parts: Sequence["RowMeasures"]) -> "RowMeasures":
        names = (field.name for field in fields(RowMeasures))
        return RowMeasures(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


@dataclass(frozen=True, eq=False)
class Hat:
    """What a block of rows needs to know of a fit. It holds no model, so it can be sent to a cluster."""

    estimate: Estimate
    shrunken: bool
    mean_remainders: Array
    """What rounding the means of [X, y] lost, which shows where the origin is far off."""

    @staticmethod
    def of(fit: Fit[Any, Any]) -> "Hat":
        model = fit.model
        centred = model.intercept and not model.wide
        remainders = model.summary.mean.lo if centred else np.zeros(len(model.names) + 1)
        filters = np.array([row.shrinkage for row in fit.canonical or ()])
        if not fit.shrunken:
            estimate = Estimate.ridge(model.independent, 0.0)
        elif len(filters) and not np.isnan(filters).any():
            estimate = Estimate.filtered(model.spectrum, filters)
        else:
            estimate = Estimate.of(model.spectrum, np.nan_to_num(fit.standardized))
        return Hat(estimate, fit.shrunken, remainders)

    @property
    def size(self) -> int:
        """The number of independent coefficients."""
        return self.estimate.spectrum.rank + self.estimate.spectrum.scaling.intercept

    @property
    def df(self) -> float:
        return self.estimate.spectrum.df_residual

    @property
    def sigma(self) -> float:
        """The fit's own residual standard deviation, or NaN where it is 0 or has no degrees of freedom."""
        return np.sqrt(self.estimate.rss / self.df) if self.df and self.estimate.rss else np.nan

    @cached_property
    def directions(self) -> Array:
        """How each coefficient depends on the orthonormal coordinates, scaled to length 1."""
        spectrum = self.estimate.spectrum
        matrix = spectrum.vectors / np.sqrt(spectrum.values)
        if spectrum.scaling.intercept:
            constant = np.append(
                spectrum.scaling.total_weight**-0.5, -spectrum.mean_coordinates / np.sqrt(spectrum.values)
            )
            matrix = np.vstack([constant, np.pad(matrix, ((0, 0), (1, 0)))])
        lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
        return matrix * np.where(lengths > 0, reciprocal(lengths, lengths > 0), np.nan)

    def place(self, rows: Rows) -> "Placed":
        estimate, spectrum, scaling = self.estimate, self.estimate.spectrum, self.estimate.spectrum.scaling
        centred = np.subtract(rows.x, scaling.means, dtype=np.float64)
        centred -= self.mean_remainders[:-1] if rows.x_low is None else self.mean_remainders[:-1] - rows.x_low
        residuals = rows.y - scaling.response_mean - self.mean_remainders[-1] - centred @ estimate.slopes
        centred *= scaling.inverse_lengths
        basis = np.full((len(rows), self.size), scaling.total_weight**-0.5)
        basis[:, scaling.intercept :] = centred @ (spectrum.vectors / np.sqrt(spectrum.values))
        return Placed(self, rows, basis, residuals if estimate.residual_share else np.zeros(len(rows)))


@dataclass(frozen=True, eq=False)
class Placed:
    """A block of rows in the orthonormal basis of a fit."""

    hat: Hat
    rows: Rows
    unweighted: Array
    residuals: Array

    @cached_property
    def counts(self) -> Array:
        return np.ones(len(self.rows)) if self.rows.counts is None else self.rows.counts

    @cached_property
    def basis(self) -> Array:
        weights = self.rows.weights
        return self.unweighted if weights is None else self.unweighted * np.sqrt(weights)[:, None]

    @cached_property
    def weighted_residuals(self) -> Array:
        """√w·e, over the length of the response so that its powers cannot overflow."""
        relative = self.residuals / self.hat.estimate.spectrum.scaling.response_length
        return relative if self.rows.weights is None else relative * np.sqrt(self.rows.weights)

    @cached_property
    def standardized(self) -> Array:
        return self.weighted_residuals * (self.hat.estimate.spectrum.scaling.response_length / self.hat.sigma)

    @cached_property
    def pulls(self) -> Array:
        """How far a unit of each row's weighted response moves each coefficient, in its standard errors."""
        return self.basis @ self.hat.directions.T

    @cached_property
    def _hat_sums(self) -> Array:
        """The diagonals of H and of H²."""
        if self.hat.estimate.filters is None:
            return np.full((2, len(self.rows)), np.nan)
        filters = np.append(
            np.ones(self.hat.size - self.hat.estimate.spectrum.rank), self.hat.estimate.filters
        )
        return (np.square(self.basis) @ np.column_stack([filters, filters**2])).T

    @cached_property
    def one_minus_h(self) -> Array:
        """1 − h, or NaN where the fit passes through the row whatever its response."""
        values = self.hat.estimate.spectrum.values
        condition = np.sqrt(values[0] / values[-1]) if len(values) else 1.0
        one_minus_h = 1 - self._hat_sums[0]
        return np.where(one_minus_h > max(ALONE, 1e-15 * condition), one_minus_h, np.nan)

    @np.errstate(divide="ignore", invalid="ignore")
    def measures(self) -> RowMeasures:
        hat, one_minus_h, (leverage, reach) = self.hat, self.one_minus_h, self._hat_sums
        internal = (
            np.full(len(one_minus_h), np.nan) if hat.shrunken else self.standardized / np.sqrt(one_minus_h)
        )
        external = _external(internal, hat.df)
        return RowMeasures(
            row=np.asarray(self.rows.numbers),
            count=self.counts,
            observed=self.rows.y,
            fitted=self.rows.y - self.residuals,
            residual=self.residuals,
            standardized=self.standardized,
            deleted=self.residuals / one_minus_h,
            leverage=np.where(np.isnan(one_minus_h) & ~np.isnan(leverage), 1.0, leverage),
            studentized_internal=internal,
            studentized_external=external,
            cooks_distance=(self.standardized / one_minus_h) ** 2 * reach / hat.size,
            dffits=external * np.sqrt(leverage / one_minus_h),
            dfbetas=(
                np.empty((len(one_minus_h), 0))
                if hat.shrunken
                else self.pulls * (external / np.sqrt(one_minus_h))[:, None]
            ),
        )


def _external(internal: Array, df: float) -> Array:
    """t = r·√((ν − 1)/(ν − r²)). What is left of ν − r² below its rounding is 0."""
    if df <= 1:
        return np.full(len(internal), np.nan)
    left = df - internal**2
    return internal * np.sqrt((df - 1) / np.where(left > 1e-12 * df, left, 0.0))
