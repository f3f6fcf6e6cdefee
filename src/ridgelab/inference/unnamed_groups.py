"""Columns that nobody named as groups, but whose groups share the residuals, as schools do their pupils'.

The test is the one-way analysis of variance of least squares' residuals by the column's labels.
"""

from dataclasses import dataclass

import numpy as np

from ridgelab.inference.basis import Basis
from ridgelab.model import Grouping, Model
from ridgelab.model.linearized import Linearized
from ridgelab.model.problem.sums import Piece, RowSum
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.distributions import f_upper
from ridgelab.numerics.significance import SIGNIFICANCE

FEWEST_CLUSTERS = 10
"""With fewer labels the cluster test has little power, and the column serves better as a control."""

MOST_COLUMNS = 3
"""Each takes a cluster test. Three hold classes in schools in districts."""


@dataclass(frozen=True, eq=False)
class Sharing:
    """The columns that share the residuals, each kind with the largest F first."""

    clusters: tuple[Grouping, ...] = ()
    controls: tuple[Grouping, ...] = ()


def sharing(model: Model) -> Sharing:
    return sharing_sum(model).value() if model.groupings else Sharing()


def sharing_sum(model: Model) -> RowSum[Sharing]:
    basis = Basis.of(model)

    def of(piece: Piece) -> list[Array]:
        return [np.array([piece.shared(basis.place).residuals, piece.rows.case_weights_or_ones])]

    def finish(parts: list[Array]) -> Sharing:
        residuals, weights = np.concatenate(parts, axis=1)
        many = [each for each in model.groupings if len(each.labels) >= FEWEST_CLUSTERS]
        few = [each for each in model.groupings if len(each.labels) < FEWEST_CLUSTERS]
        if isinstance(model, Linearized):  # The sign of its residual is the outcome.
            few = [each for each in few if not _restates(each, residuals > 0)]
        df = basis.spectrum.df_residual
        return Sharing(_that_share(many, residuals, weights, df), _that_share(few, residuals, weights, df))

    return RowSum(model, Sharing, of, finish=finish)


def _restates(column: Grouping, events: Mask) -> bool:
    """Whether no label has both outcomes, as where the column is the response in other words."""
    return not np.intersect1d(column.codes[events], column.codes[~events]).size


def _that_share(columns: list[Grouping], residuals: Array, weights: Array, df: float) -> tuple[Grouping, ...]:
    """At the 5% level for all the columns together, by Bonferroni's bound."""
    weighted = weights * residuals
    total, ratios = weighted @ residuals, {}
    for column in columns:
        between = np.sum(np.bincount(column.codes, weighted) ** 2 / np.bincount(column.codes, weights))
        df_between = len(column.labels) - 1
        if (df_within := df - df_between) > 0:
            f = between / df_between / ((total - between) / df_within) if between < total else np.inf
            if f_upper(f, df_between, df_within) < SIGNIFICANCE / len(columns):
                ratios[column] = f
    return tuple(sorted(ratios, key=lambda column: -ratios[column])[:MOST_COLUMNS])
