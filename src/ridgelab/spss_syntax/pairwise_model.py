"""REGRESSION /MISSING PAIRWISE: least squares from correlations that each have their own cases."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.fitting.diagnostics.pairwise import PairwiseCorrelations, pairwise_correlations
from ridgelab.model import Model
from ridgelab.numerics.dd import Array, Mask
from ridgelab.spss_syntax.dataset import Cases

_NOISE = 1e-13
"""How far rounding can move an eigenvalue of a correlation matrix from 0, for each variable."""


class PairwiseModel(Model):
    """A model with the means, deviations and correlations of pairwise deletion. As in SPSS, n is the least
    number of cases that any pair has.

    It is read from a few rows that are made to have just those moments. They are no observations, so
    whatever would look at rows is refused.
    """

    has_rows = False
    correlations: PairwiseCorrelations

    @classmethod
    def of(cls, cases: Cases, formula: str, frequencies: str | None) -> "PairwiseModel":
        """`cases` has the variables of `formula` first, and in its order."""
        correlations = pairwise_correlations(cases, formula, one_tailed=True, frequencies=frequencies)
        names = [each.variable for each in correlations.descriptives]
        n = min(pair.n for pair in correlations.pairs)
        if n < len(names) + 1:
            template = N_(
                "Some pair of variables has only {n} cases, too few for {count} variables. Name fewer."
            )
            raise FitError("too_few_rows", template, n=n, count=len(names))
        means, deviations = np.array([(each.mean, each.std_dev) for each in correlations.descriptives]).T
        root = _square_root(_matrix(correlations, names, deviations > 0))
        spread = _contrasts(len(names)) @ root * deviations * np.sqrt(n - 1)
        # The other cases lie at the means, where they add nothing to the sums of squares.
        rows = means + np.vstack([spread, np.zeros(len(names))])
        counts = np.append(np.ones(len(spread)), n - len(spread))
        used = counts > 0
        counter = "$N"  # No variable of SPSS's may start with this sign.
        values = dict(zip(cases.values, rows[used].T, strict=False))
        model = cls(
            cases.holding({**values, counter: counts[used]}), formula, frequencies=counter, time="none"
        )
        model.correlations = correlations
        return model

    def to_dict(self) -> dict[str, Any]:
        frequencies = self.correlations.weighting.frequencies
        counted = {"frequencies": frequencies, "rows_used": None, "rows_left_out": None}
        return {**super().to_dict(), **counted, "pairwise": True}

    def reduce_parts(self, *_: object) -> NoReturn:
        template = N_("A fit with pairwise deletion has no rows of its own. Use /MISSING LISTWISE for this.")
        raise FitError("pairwise_has_no_rows", template)

    def vary(self, **_: str | None) -> NoReturn:
        self.reduce_parts()


def _matrix(correlations: PairwiseCorrelations, names: Sequence[str], varies: Mask) -> Array:
    matrix, place = np.eye(len(names)), {name: index for index, name in enumerate(names)}
    for pair in correlations.pairs:
        a, b = place[pair.a], place[pair.b]
        matrix[a, b] = matrix[b, a] = pair.r if varies[a] and varies[b] else 0.0
    return matrix


def _square_root(matrix: Array) -> Array:
    """A matrix S with S'S equal to the correlations, which need have none if their cases differ."""
    noise = _NOISE * len(matrix)
    if not np.isnan(matrix).any():
        values, vectors = np.linalg.eigh(matrix)
        if values[0] > -noise:
            root: Array = np.sqrt(np.where(values > noise, values, 0.0))[:, None] * vectors.T
            return root
    raise FitError(
        "inconsistent_correlations",
        N_(
            "The pairwise correlations contradict each other, or one is undefined, so no regression has "
            "them. Use /MISSING LISTWISE, or leave out a variable with many missing values."
        ),
    )


def _contrasts(size: int) -> Array:
    """`size` orthonormal columns that each sum to 0, in one row more."""
    return np.linalg.qr(np.ones((size + 1, 1)), mode="complete")[0][:, 1:]
