"""Each row's residual, leverage and influence, for any linear fit, without refitting.

With u the row in a basis that makes the weighted design orthonormal, and f the estimator's filters, the
leverage is h = Σ f·u². Leaving the row out moves the coordinates by f·u·e/(1 − h), which gives all the rest.
An estimate that is no filter on least squares, such as the lasso, has residuals and no leverages.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ridgelab.fitting.fit import Fit
from ridgelab.inference.basis import Basis
from ridgelab.model import Model
from ridgelab.model.problem.assignment import row_numbers
from ridgelab.model.problem.sums import Piece, RowSum
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import reciprocal, rounding_noise

# Where the other rows have less than this share of the sum, subtraction leaves under six digits of it.
_GROSS = 1e-4

_ROUNDING = 2.0**-52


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

    def __getitem__(self, index: Mask | NDArray[np.intp]) -> "RowMeasures":
        return RowMeasures(*(column[index] for column in vars(self).values()))

    @staticmethod
    def joined(parts: Sequence["RowMeasures"]) -> "RowMeasures":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return RowMeasures(*map(np.concatenate, columns))


@dataclass(frozen=True, eq=False)
class Hat:
    """What a block of rows needs to know of a fit. The hat matrix H takes the response to the fit."""

    estimate: Estimate
    shrunken: bool
    basis: Basis

    @staticmethod
    def of(model: Model, fit: Fit | None = None) -> "Hat":
        """Of least squares, unless a fit of the model is given."""
        if fit is None or not fit.shrunken:
            return Hat(Estimate.ridge(model.independent, 0.0), False, Basis.of(model))
        filters = np.array([row.shrinkage for row in fit.canonical or ()])
        if len(filters) and not np.isnan(filters).any():
            estimate = Estimate.filtered(model.spectrum, filters)
        else:
            estimate = Estimate.of(model.spectrum, np.nan_to_num(fit.standardized))
        return Hat(estimate, True, Basis.about(model, estimate))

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
        matrix = self.basis.whitener
        if self.basis.intercept:
            constant = self.basis.to_coefficients[0] / self.estimate.spectrum.scaling.response_length
            matrix = np.vstack([constant, matrix])
        lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
        return matrix * np.where(lengths > 0, reciprocal(lengths), np.nan)


class Influence:
    """A block of rows in the orthonormal basis of a fit."""

    @np.errstate(divide="ignore", invalid="ignore")
    def __init__(self, hat: Hat, piece: Piece) -> None:
        self.hat, self.rows, placed = hat, piece.rows, piece.shared(hat.basis.place)
        weights, size = self.rows.weights, len(self.rows)
        self.counts = np.ones(size) if self.rows.counts is None else self.rows.counts
        self.unweighted, self.residuals = placed.design, placed.errors
        self.basis = placed.design if weights is None else placed.design * np.sqrt(weights)[:, None]
        self.weighted_residuals = placed.residuals if weights is None else placed.residuals * np.sqrt(weights)
        """√w·e, over the length of the response so that its powers cannot overflow."""
        length = hat.basis.spectrum.scaling.response_length
        self.standardized = self.weighted_residuals * (length / hat.sigma)
        if hat.estimate.filters is None:
            leverage = reach = np.full(size, np.nan)
        elif hat.shrunken:  # The diagonals of H and of H².
            filters = np.append(np.ones(int(hat.basis.intercept)), hat.estimate.filters)
            leverage, reach = np.array([filters, filters**2]) @ np.square(self.basis).T
        else:
            leverage = reach = placed.leverages if weights is None else placed.leverages * weights
        if self.rows.absorbed:  # Nothing shrinks the effects.
            of_effects = self.rows.absorbed_leverages * (1 if weights is None else weights)
            leverage, reach = leverage + of_effects, reach + of_effects
        alone = 1 - leverage <= hat.basis.least_remainder
        self.leverage, self.one_minus_h = (
            np.where(alone, 1.0, leverage),
            np.where(alone, np.nan, 1 - leverage),
        )
        """1 and NaN where the fit passes through the row whatever its response."""
        size = hat.basis.size + hat.basis.spectrum.scaling.absorbed
        self.cooks_distance = (self.standardized / self.one_minus_h) ** 2 * reach / size

    def pulls(self, index: NDArray[np.intp] | slice = slice(None)) -> Array:
        """How far a unit of each row's weighted response moves each coefficient, in its standard errors."""
        return (self.hat.directions @ self.basis[index].T).T

    @np.errstate(divide="ignore", invalid="ignore")
    def measures(
        self, index: NDArray[np.intp] | slice = slice(None), others: Array | None = None
    ) -> RowMeasures:
        """`others` is the share of the residual sum of squares that is left without each row, if known."""
        hat, one_minus_h, leverage = self.hat, self.one_minus_h[index], self.leverage[index]
        observed, residuals = (self.rows.y + self.rows.effects)[index], self.residuals[index]
        standardized = self.standardized[index]
        internal = np.full(len(one_minus_h), np.nan) if hat.shrunken else standardized / np.sqrt(one_minus_h)
        others = 1 - internal**2 / hat.df if others is None else others
        # t = r·√((ν − 1)/(ν − r²)), where ν − r² is ν times `others`.
        df_without = hat.df - 1 if hat.df > 1 else np.nan
        external = internal * np.sqrt(df_without / (hat.df * np.maximum(others, 0)))
        return RowMeasures(
            row=row_numbers(self.rows)[index],
            count=self.counts[index],
            observed=observed,
            fitted=observed - residuals,
            residual=residuals,
            standardized=standardized,
            deleted=residuals / one_minus_h,
            leverage=leverage,
            studentized_internal=internal,
            studentized_external=external,
            cooks_distance=self.cooks_distance[index],
            dffits=external * np.sqrt(leverage / one_minus_h),
            dfbetas=(
                np.empty((len(one_minus_h), 0))
                if hat.shrunken
                else self.pulls(index) * (external / np.sqrt(one_minus_h))[:, None]
            ),
        )


def refined(model: Model, hat: Hat, rows: RowMeasures) -> RowMeasures:
    """`rows`, with new measures for any row that makes nearly all of the residual sum of squares.

    The usual formula finds the other rows' share by subtraction, which then loses every digit. So it is added
    up, which takes two passes.
    """
    gross = np.flatnonzero(rows.studentized_internal**2 > (1 - _GROSS) * hat.df)
    if hat.df <= 1 or not len(gross) or model.effects:
        return rows
    numbers = rows.row[gross]

    def picked(piece: Piece) -> list[Rows]:
        return [piece.rows[np.isin(row_numbers(piece.rows), numbers)]]

    outliers = Influence(hat, Piece(RowSum(model, None, picked, finish=Rows.joined).value()))
    again = outliers.measures(others=_shares_of_others(model, outliers))
    columns = {name: column.copy() for name, column in vars(rows).items()}
    for name, column in columns.items():
        column[gross] = getattr(again, name)
    return RowMeasures(**columns)


def _shares_of_others(model: Model, outliers: Influence) -> Array:
    """The residual sum of squares without each row, over that with it: 0 where the others fit exactly."""
    hat, numbers = outliers.hat, row_numbers(outliers.rows)
    shifts = outliers.basis.T * (outliers.weighted_residuals / outliers.one_minus_h)

    def of(piece: Piece) -> Array:
        rows = Influence(hat, piece)
        residuals = rows.weighted_residuals[:, None] + rows.basis @ shifts
        counted = residuals * (rows.counts[:, None] - (row_numbers(piece.rows)[:, None] == numbers))
        return np.vstack([np.einsum("ij,ij->j", counted, residuals), rows.basis.T @ counted])

    sums, summary = RowSum[Array](model, None, of).value(), model.summary
    # Whatever lies along the basis is the rounding of the coefficients.
    squares = sums[0] - np.square(sums[1:]).sum(axis=0)
    noise = rounding_noise(
        summary.lengths, summary.mean.hi, float(summary.total_weight.hi), np.array(_ROUNDING)
    )
    least = np.append(np.abs(hat.estimate.slopes), 1) @ noise / hat.estimate.spectrum.scaling.response_length
    return np.where(squares > least**2, squares, 0.0) / hat.estimate.residual_share
