"""The cluster test: CR2 errors with Satterthwaite's degrees of freedom, and their joint form, HTZ.

With U the orthonormal design and H the hat matrix, a group's score is aᵀe, where a = (I − H_gg)^(−1/2)·U_g
(Bell and McCaffrey 2002; Pustejovsky and Tipton 2018). The periods' dummies are never formed. They are
taken out of U, and leave I − H_gg = D − U_g·U_gᵀ, where D is diagonal: 1 less each row's share of its period.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ridgelab.inference.basis import (
    NEGLIGIBLE,
    Outcome,
    are_orthogonal,
    orthogonal_part,
    orthonormal,
    whitening,
)
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import TMixture, f_upper
from ridgelab.numerics.summary import reciprocal

Codes = NDArray[np.intp]

# Up to this many rows, a group of an unbalanced panel has its whole I − H_gg decomposed.
_SHORT_GROUP = 64

# The degrees of freedom are exact up to this many groups times constraints, and this many multiplications.
_EXACT_ORDER, _EXACT_WORK = 2000, 1e9

_CELLS, _HYPOTHESES_AT_ONCE = 2**22, 16

# An eigenvalue of I − H_gg below this is 0: the fit passes through the group in that direction.
_ALONE = 1e-9


@dataclass(frozen=True, eq=False)
class _Batch:
    """Groups of one size. Each array is groups by rows, and then by coordinates."""

    design: Array
    adjusted: Array
    periods: Codes
    shares: Array
    """Each row's share of the weight of its period, or 0 where periods are not taken out."""
    scores: Array
    changes: Array
    """How far leaving out each group moves the estimate."""
    leverages: Array
    """Each group's largest eigenvalue of H_gg, other than 1."""

    @staticmethod
    def of(design: Array, residuals: Array, periods: Codes, shares: Array) -> tuple["_Batch", Array]:
        """Also U along the null vectors of I − H_gg, where the inverse is taken to be 0."""
        values, vectors = _eigensystem(design, 1 - shares)
        along, inverses = vectors.swapaxes(1, 2) @ design, reciprocal(values, values > _ALONE)
        adjusted = vectors @ (along * np.sqrt(inverses)[:, :, None])
        scores = np.einsum("gi,gij->gj", residuals, adjusted)
        changes = np.einsum("gk,gkj->gj", np.einsum("gi,gik->gk", residuals, vectors) * inverses, along)
        leverages = 1 - 1 / inverses.max(axis=1, initial=1.0)
        return _Batch(design, adjusted, periods, shares, scores, changes, leverages), along[values <= _ALONE]


@dataclass(frozen=True, eq=False)
class ClusterTest:
    batches: tuple[_Batch, ...]
    periods: int
    whitener: Array
    """From the basis to the test's own orthonormal coordinates."""
    absorbed: Array
    shift: Array
    """Its estimate of θ, less that of least squares."""
    scores: Array
    """Groups by the test's coordinates. Their cross-product is the covariance."""
    alone: Array
    """The directions that rest on one group, as its dummy does. No residual shows their error."""
    df_residual: int
    exact: bool

    @staticmethod
    def of(
        design: Array, residuals: Array, weights: Array, groups: Codes, periods: Array | None
    ) -> "ClusterTest":
        """The rows in the basis, unweighted. `design` is overwritten. A group has a period only once."""
        total, residuals = weights @ residuals**2, residuals.copy()
        if periods is None:
            codes, shares = np.zeros(len(weights), np.intp), np.zeros(len(weights))
        else:
            codes, shares = take_out_means([*design.T, residuals], periods, weights)
        design *= np.sqrt(weights)[:, None]
        residuals *= np.sqrt(weights)
        whitener, absorbed = whitening(design.T @ design, 1.0)
        shift = whitener @ (residuals @ design @ whitener)
        residuals -= design @ shift
        size, count = whitener.shape[1], 0 if periods is None else int(codes.max()) + 1
        batches, lost = [], np.zeros((size, size))
        for rows in _by_size(groups, np.flatnonzero(shares < 1), size):
            batch, hidden = _Batch.of(design[rows] @ whitener, residuals[rows], codes[rows], shares[rows])
            batches.append(batch)
            lost += hidden.T @ hidden
        values, vectors = np.linalg.eigh(lost)
        return ClusterTest(
            batches=tuple(batches),
            periods=count,
            whitener=whitener,
            absorbed=absorbed,
            shift=shift,
            scores=np.concatenate([np.zeros((0, size)), *(batch.scores for batch in batches)]),
            alone=vectors[:, values > _ALONE],
            df_residual=len(groups) - count - size,
            exact=bool(residuals @ residuals <= NEGLIGIBLE * total),
        )

    @property
    def overfitted(self) -> bool:
        """Whether the terms are enough to fit every group's own level, and do fit the groups closely.

        The residuals then hide the groups' errors, and CR2 rejects 9% to 39% of true zeros.
        """
        free = self.whitener.shape[1] - self.alone.shape[1] + (self.periods > 0)
        leverage = sum(float(batch.leverages.sum()) for batch in self.batches)
        return self.groups <= free and leverage > self.groups / 2

    def jackknifed(self) -> "ClusterTest":
        """With the errors that leaving out each group in turn gives, CR3, and the same degrees of freedom."""
        changes = np.concatenate([batch.changes for batch in self.batches])
        return replace(self, scores=changes * np.sqrt(1 - 1 / self.groups))

    @property
    def groups(self) -> int:
        return len(self.scores)

    def testable(self, contrasts: Array) -> Array:
        """The part of a hypothesis that rests on no one group, in the test's coordinates."""
        return orthogonal_part(orthonormal(self.whitener.T @ contrasts), self.alone)

    def outcomes(self, hypotheses: Sequence[Array], coordinates: Array) -> list[Outcome]:
        estimates = (coordinates + self.shift) @ self.whitener / np.square(self.whitener).sum(axis=0)
        own, outcomes = [self.testable(contrasts) for contrasts in hypotheses], [Outcome()] * len(hypotheses)
        for indices in _alike(own):
            if 0 < own[indices[0]].shape[1] < self.groups:
                wishart = self._wishart_df(np.array([own[index] for index in indices]))
                for index, df in zip(indices, wishart.tolist(), strict=True):
                    outcomes[index] = self._hotelling(own[index], estimates, df)
        return outcomes

    def distributions(self, contrasts: Array) -> TMixture:
        own = self.whitener.T @ contrasts
        lengths = np.linalg.norm(own, axis=0)
        own *= reciprocal(lengths)
        variances, df = np.square(self.scores @ own).sum(axis=0), np.full(len(lengths), np.nan)
        shown = variances > NEGLIGIBLE * np.vdot(self.scores, self.scores)
        known = np.flatnonzero(shown & are_orthogonal(own, self.alone))
        for start in range(0, len(known), _HYPOTHESES_AT_ONCE):
            some = known[start : start + _HYPOTHESES_AT_ONCE]
            df[some] = self._wishart_df(own.T[some, :, None])
        spreads = np.where(df > 0, lengths * np.sqrt(variances), np.nan)
        return TMixture.single(self.shift @ contrasts, spreads, df)

    def _hotelling(self, contrasts: Array, estimates: Array, wishart_df: float) -> Outcome:
        scores, size = self.scores @ contrasts, contrasts.shape[1]
        whitener, _ = whitening(scores.T @ scores, float(np.vdot(self.scores, self.scores)))
        df = wishart_df - size + 1
        if df <= 0 or whitener.shape[1] < size:
            return Outcome()
        f = float(np.mean((estimates @ contrasts @ whitener) ** 2)) * df / wishart_df
        return Outcome(float(f_upper(f, size, df)), df, f, size)

    def _wishart_df(self, contrasts: Array) -> Array:
        """q(q + 1) over the total variance of the covariance's entries, were the errors independent.

        `contrasts` is hypotheses by coordinates by q. The variance is Σ tr(P²) + (tr P)² over all pairs of
        groups, where P = a_gᵀ(I − H)_gh·a_h. Where the pairs are too many, each group's pairs are
        given the sum that they would have if all the others were like it.
        """
        count, width, size = contrasts.shape
        order = self.groups * size
        every_pair = order <= _EXACT_ORDER and order**2 * (width + self.periods) <= _EXACT_WORK
        variances, links = np.zeros(count), []
        for batch in self.batches:
            design, adjusted = _projected(batch.design, contrasts), _projected(batch.adjusted, contrasts)
            own = design @ design.swapaxes(2, 3)
            other = own if every_pair else adjusted @ adjusted.swapaxes(2, 3)
            variances += np.einsum("ghij,ghij->h", own, other) + np.einsum("ghii,ghjj->h", own, other)
            if every_pair:
                links.append(self._links(batch, adjusted))
        if every_pair:
            variances += [_between_groups(each) for each in np.concatenate(links).swapaxes(0, 1)]
        df: Array = size * (size + 1) / variances
        return df

    def _links(self, batch: _Batch, adjusted: Array) -> Array:
        """L, such that P = −L_g·L_hᵀ between two groups."""
        groups, count, size, rows = adjusted.shape
        flat = adjusted.reshape(groups, count * size, rows)
        by_period = np.zeros((groups, count * size, self.periods))
        if self.periods:
            np.put_along_axis(
                by_period, batch.periods[:, None], flat * np.sqrt(batch.shares)[:, None], axis=2
            )
        return np.concatenate([flat @ batch.design, by_period], axis=2).reshape(groups, count, size, -1)


def take_out_means(columns: Iterable[Array], labels: Array | Codes, weights: Array) -> tuple[Codes, Array]:
    """Subtract from each column, in place, its weighted mean over the rows with the same label.

    Least squares on what is left has the slopes of a fit with a dummy for each label (Frisch and Waugh 1933).
    Gives each row's label as a code, and the row's share of that label's weight.
    """
    codes = np.unique(labels, return_inverse=True)[1]
    shares = weights / np.bincount(codes, weights)[codes]
    for column in columns:
        column -= np.bincount(codes, column * shares)[codes]
    return codes, shares


def _by_size(groups: Codes, rows: Codes, width: int) -> Iterator[Codes]:
    """Matrices of `rows`, with a group on each line."""
    rows = rows[np.argsort(groups[rows], kind="stable")]
    _, starts, sizes = np.unique(groups[rows], return_index=True, return_counts=True)
    for size in np.unique(sizes).tolist():
        firsts = starts[sizes == size]
        step = max(_CELLS // (max(size, width) * max(width, min(size, _SHORT_GROUP))), 1)
        for start in range(0, len(firsts), step):
            yield rows[firsts[start : start + step, None] + np.arange(size)]


def _eigensystem(design: Array, diagonal: Array) -> tuple[Array, Array]:
    """Of each group's D − UUᵀ, within a subspace that holds U.

    For a long group the subspace is small. That loses nothing where D is constant. Elsewhere it holds the
    null vectors and the leading term of the inverse root, and the errors stay unbiased.
    """
    _, rows, width = design.shape
    diagonal = diagonal[:, :, None]
    if rows > width and np.ptp(diagonal, axis=1).max() < NEGLIGIBLE:
        span = np.linalg.qr(design)[0]
    elif rows > max(3 * width, _SHORT_GROUP):
        spanning = np.concatenate([design, design / np.sqrt(diagonal), design / diagonal], axis=2)
        span = np.linalg.qr(spanning)[0]
    else:
        span = np.eye(rows)[None]
    within = span.swapaxes(1, 2) @ design
    values, vectors = np.linalg.eigh(span.swapaxes(1, 2) @ (diagonal * span) - within @ within.swapaxes(1, 2))
    return values, span @ vectors


def _alike(hypotheses: Sequence[Array]) -> Iterator[list[int]]:
    """The positions of hypotheses of one size, a few at a time."""
    by_size = defaultdict(list)
    for index, contrasts in enumerate(hypotheses):
        by_size[contrasts.shape[1]].append(index)
    for size, indices in by_size.items():
        step = max(_HYPOTHESES_AT_ONCE // max(size, 1), 1)
        yield from (indices[start : start + step] for start in range(0, len(indices), step))


def _projected(rows: Array, contrasts: Array) -> Array:
    """Groups by hypotheses by contrasts by rows."""
    count, width, size = contrasts.shape
    flat = rows.reshape(-1, width) @ contrasts.swapaxes(0, 1).reshape(width, -1)
    return np.ascontiguousarray(np.moveaxis(flat.reshape(*rows.shape[:2], count, size), 1, 3))


def _between_groups(links: Array) -> float:
    groups, size, _ = links.shape
    flat = links.reshape(groups * size, -1)
    pairs = (flat @ flat.T).reshape(groups, size, groups, size)
    pairs[np.arange(groups), :, np.arange(groups)] = 0
    return float(np.einsum("gihj,gjhi->", pairs, pairs) + np.square(np.einsum("gihi->gh", pairs)).sum())
