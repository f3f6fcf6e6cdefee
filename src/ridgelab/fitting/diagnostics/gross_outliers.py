"""The externally studentized residual of a row that makes nearly all of the residual sum of squares.

The usual formula finds the other rows' share by subtraction, which then loses every digit. So it is added up.
"""

from dataclasses import fields

import numpy as np

from ridgelab.fitting.diagnostics.influence import Hat, Influence, RowMeasures
from ridgelab.model import Model
from ridgelab.model.problem.assignment import row_numbers
from ridgelab.model.problem.sums import Piece, RowSum
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import rounding_noise

# Where the other rows have less than this share of the sum, subtraction leaves under six digits of it.
_GROSS = 1e-4

_ROUNDING = 2.0**-52


def refined(model: Model, hat: Hat, rows: RowMeasures) -> RowMeasures:
    """`rows`, with the measures of any such row worked out again. That takes two passes."""
    gross = np.flatnonzero(rows.studentized_internal**2 > (1 - _GROSS) * hat.df)
    if hat.df <= 1 or not len(gross):
        return rows
    numbers = rows.row[gross]

    def picked(piece: Piece) -> list[Rows]:
        return [piece.rows[np.isin(row_numbers(piece.rows), numbers)]]

    outliers = Influence(hat, Piece(RowSum(model, None, picked, finish=Rows.joined).value()))
    again = outliers.measures(others=_shares_of_others(model, outliers))
    columns = {field.name: getattr(rows, field.name).copy() for field in fields(rows)}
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
