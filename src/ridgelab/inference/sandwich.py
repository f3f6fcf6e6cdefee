"""Independent rows of unequal variance: the HC3 covariance, from sums that add across blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ridgelab.inference.basis import NEGLIGIBLE, Basis, Outcome, whitening
from ridgelab.model.problem.sums import Piece
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.distributions import TMixture, f_upper
from ridgelab.numerics.summary import reciprocal

# A column follows the row order if its autocorrelation passes this, and twice its standard error.
_AUTOCORRELATION = 0.5

# Errors with less autocorrelation than this leave a test near its level.
_HARMLESS = 0.2

# The residuals' autocorrelation is clearly harmless if it is so by this many standard errors.
_STANDARD_ERRORS = 2.5


def inflated_squares(squares: Array, one_minus_h: Array, power: int) -> Array:
    """e²/(1 − h)^power: HC0, HC2 and HC3 at 0, 1 and 2. A row whose 1 − h is 0 or NaN is skipped."""
    return squares * reciprocal(one_minus_h**power, one_minus_h > 0)


@dataclass(frozen=True, eq=False)
class RobustSums:
    """What the verdicts on independent rows need of a run of rows. Add them in the order of the rows."""

    hc3: Array
    """The covariance of θ."""
    skipped: Array
    """The weighted rows of leverage 1. They are orthonormal, so no more than the coordinates in number."""
    step_squares: Array
    """The squared changes from row to row in each column of the standardized [X, y, residual]."""
    changes: Array
    """How many of those are not 0."""
    ends: Array
    """The first row and the last."""

    @staticmethod
    def of(basis: Basis, piece: Piece) -> "RobustSums":
        rows, (centred, design, _errors, residuals, leverages) = piece.rows, piece.shared(basis.place)
        weights, scaling = 1.0 if rows.weights is None else rows.weights, basis.spectrum.scaling
        leverages = leverages + rows.absorbed_leverages
        one_minus_h = 1 - weights * leverages
        alone = np.flatnonzero(one_minus_h <= basis.least_remainder)
        skipped, one_minus_h[alone] = design[alone] / np.sqrt(leverages[alone, None]), 0
        squares = (weights * residuals) ** 2 * (1.0 if rows.counts is None else rows.counts)
        scores = design * np.sqrt(inflated_squares(squares, one_minus_h, 2))[:, None]
        response = (rows.y - scaling.response_mean) / scaling.response_length
        rest = np.array([response, residuals / np.sqrt(basis.spectrum.residual_share or 1.0)]).T
        hc3, steps = scores.T @ scores, [np.diff(part, axis=0) for part in (centred, rest)]
        units = np.append(scaling.inverse_lengths, [1.0, 1.0])
        return RobustSums(
            hc3,
            skipped,
            np.concatenate([np.einsum("ij,ij->j", part, part) for part in steps]) * units**2,
            np.array([np.count_nonzero(column) for part in steps for column in (part != 0).T]) * (units > 0),
            np.column_stack([centred[[0, -1]], rest[[0, -1]]]) * units,
        )

    def __add__(self, later: "RobustSums") -> "RobustSums":
        step = later.ends[0] - self.ends[1]
        return RobustSums(
            self.hc3 + later.hc3,
            np.concatenate([self.skipped, later.skipped]),
            self.step_squares + later.step_squares + step**2,
            self.changes + later.changes + (step != 0),
            np.array([self.ends[0], later.ends[1]]),
        )

    def follows_row_order(self, basis: Basis) -> bool:
        """Whether the response and most predictors trend, or wander, from row to row as a series does.

        A column that changes in few rows, as the levels of a sorted table do, is no series. Nor is a
        table so long that its residuals are clearly not autocorrelated.
        """
        scaling = basis.spectrum.scaling
        count, moving = scaling.count, self.changes > scaling.count / 2
        autocorrelations = 1 - self.step_squares * scaling.total_weight / (2 * count)
        follows: Mask = moving & (autocorrelations > max(_AUTOCORRELATION, 2 / np.sqrt(count)))
        most = 2 * (follows[:-2] & basis.in_fit).sum() > (moving[:-2] & basis.in_fit).sum()
        cleared = autocorrelations[-1] + _STANDARD_ERRORS / np.sqrt(basis.spectrum.df_residual) < _HARMLESS
        return bool(follows[-2] and most and not cleared)


@dataclass(frozen=True, eq=False)
class WaldTest:
    """Least squares, with this covariance of θ and a fixed number of degrees of freedom."""

    covariance: Array
    df: float

    @property
    def absorbed(self) -> Array:
        return np.zeros((len(self.covariance), 0))

    def outcomes(self, hypotheses: Sequence[Array], coordinates: Array) -> list[Outcome]:
        return [self._outcome(contrasts, coordinates) for contrasts in hypotheses]

    def distributions(self, contrasts: Array) -> TMixture:
        variances = np.einsum("ij,ij->j", contrasts, self.covariance @ contrasts)
        variances[variances <= NEGLIGIBLE * self.covariance.trace()] = np.nan
        return TMixture.single(np.zeros(len(variances)), np.sqrt(variances), self.df)

    def _outcome(self, contrasts: Array, coordinates: Array) -> Outcome:
        """A contrast that rests only on skipped rows has no variance, and is left out."""
        whitener, _ = whitening(contrasts.T @ self.covariance @ contrasts, self.covariance.trace())
        if not whitener.size:
            return Outcome()
        f = float(np.mean((coordinates @ contrasts @ whitener) ** 2))
        return Outcome(float(f_upper(f, whitener.shape[1], self.df)), self.df, f, whitener.shape[1])
