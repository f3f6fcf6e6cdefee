"""Partial least squares for one response, on the spectrum, for every number of components at once.

In the basis of the spectrum the predictors are the diagonal matrix √λ. So NIPALS costs nothing in the rows
or the terms, serves wide data too, and never squares the condition number as the kernel algorithm does.
"""

from dataclasses import dataclass

import numpy as np

from ridgelab.numerics.dd import Array
from ridgelab.numerics.spectrum import Spectrum

# Once this share of the least-squares fit is all that is left, a further component would be rounding.
_ROUNDING = 1e-14


@dataclass(frozen=True, eq=False)
class Components:
    """Each array has a row for each component, in the basis of the spectrum."""

    spectrum: Spectrum
    directions: Array
    """The weights w, orthonormal."""
    scores: Array
    """The scores t, orthonormal."""
    score_lengths: Array
    """The length of each score before it was scaled to 1."""
    correlations: Array
    """Of each score with the response."""
    steps: Array
    """What each component adds to the coordinates."""

    @staticmethod
    def of(spectrum: Spectrum, most: int) -> "Components":
        """Up to `most` components. There are fewer if fewer already give least squares."""
        most, roots = min(most, spectrum.rank), np.sqrt(spectrum.values)
        directions, scores, rotations = np.zeros((3, most, spectrum.rank))
        lengths, correlations = np.zeros((2, most))
        residual = roots * spectrum.coordinates
        floor = _ROUNDING * np.sqrt(residual @ residual + spectrum.residual_share)
        count = 0
        while count < most and np.linalg.norm(residual) > floor:
            direction = _orthogonal(roots * residual, directions[:count])[0]
            directions[count] = direction = direction / np.linalg.norm(direction)
            score, along = _orthogonal(roots * direction, scores[:count])
            lengths[count] = np.linalg.norm(score)
            scores[count] = score / lengths[count]
            rotations[count] = (direction - along @ rotations[:count]) / lengths[count]
            correlations[count] = scores[count] @ residual
            count += 1
            residual = _orthogonal(residual, scores[:count])[0]
        steps = rotations * correlations[:, None]
        return Components(spectrum, directions, scores, lengths, correlations, steps).first(count)

    def __len__(self) -> int:
        return len(self.steps)

    def first(self, count: int) -> "Components":
        parts = self.directions, self.scores, self.score_lengths, self.correlations, self.steps
        return Components(self.spectrum, *(part[:count] for part in parts))

    def coordinates(self, most: int) -> Array:
        """γ, where the standardized coefficients are Vγ: a column for each of 0 to `most` components."""
        sums = np.vstack([np.zeros(self.spectrum.rank), np.cumsum(self.steps, axis=0)])
        if len(self) == self.spectrum.rank or 0 < len(self) < most:
            sums[-1] = self.spectrum.coordinates
        return sums[np.minimum(np.arange(most + 1), len(self))].T

    @property
    def effective_df(self) -> Array:
        """For 1, 2, … components, the trace of ∂ŷ/∂y (Krämer and Sugiyama 2011), held within its bounds.

        With P the projection on the scores, and q the share of each coordinate left, it is Σ 1 − q + 2Pq.
        """
        exact = self.spectrum.coordinates
        left = np.ones_like(self.steps)
        np.divide(exact - np.cumsum(self.steps, axis=0), exact, out=left, where=exact != 0)
        traces = (1 - left + 2 * np.cumsum(self.scores**2, axis=0) * left).sum(axis=1)
        df: Array = np.clip(traces, np.arange(1, len(self) + 1), self.spectrum.rank)
        return df

    @property
    def response_shares(self) -> Array:
        """The share of the response's variance that each component explains."""
        return self.correlations**2

    @property
    def predictor_shares(self) -> Array:
        """The share of the standardized predictors' variance that each component explains."""
        shares: Array = self.scores**2 @ self.spectrum.values / self.spectrum.values.sum()
        return shares

    @property
    def weights(self) -> Array:
        """Terms by components. Each component rises with the response."""
        return self.spectrum.expand(self.directions.T)

    @property
    def loadings(self) -> Array:
        """Terms by components: the slope of each standardized term on the score."""
        roots = np.sqrt(self.spectrum.values)
        return self.spectrum.expand((self.scores * roots / self.score_lengths[:, None]).T)

    @property
    def vip(self) -> Array:
        """Wold's variable importance in projection. Its squares average 1 over the terms that vary."""
        shares, terms = self.response_shares, np.count_nonzero(self.spectrum.scaling.inverse_lengths)
        return np.sqrt(terms * (self.weights**2 @ shares) / (shares.sum() or 1.0))


def _orthogonal(vector: Array, basis: Array) -> tuple[Array, Array]:
    """`vector` less its projection on orthonormal rows, and that projection's coefficients."""
    along = basis @ vector
    rest = vector - along @ basis
    again = basis @ rest  # A second pass takes out what rounding left.
    return rest - again @ basis, along + again
