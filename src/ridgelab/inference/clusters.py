"""The cluster test: CR2 errors with Satterthwaite's degrees of freedom, and their joint form, HTZ.

With U the orthonormal design and H the hat matrix, a group's score is aᵀe, where a = (I − H_gg)^(−1/2)·U_g
(Bell and McCaffrey 2002; Pustejovsky and Tipton 2018). H is that of the fit with a dummy for every absorbed
level. Weights are inverse variances: each row is multiplied by the root of its own.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from ridgelab.inference.basis import (
    NEGLIGIBLE,
    Outcome,
    are_orthogonal,
    orthogonal_part,
    orthonormal,
    whitening,
)
from ridgelab.inference.held import room_for
from ridgelab.inference.leverage import (
    SHORT_GROUP,
    EffectsHat,
    eigensystem,
    hat_of,
    inverse_root_by_series,
)
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distinct import distinct
from ridgelab.numerics.distributions import TMixture, f_upper
from ridgelab.numerics.rows import Codes
from ridgelab.numerics.summary import reciprocal
from ridgelab.numerics.threads import map_reduce

T = TypeVar("T")

# Among more groups than this, most have so little leverage that a series gives their adjustment.
_MANY_GROUPS = 100

# The degrees of freedom are exact up to a matrix of this order, and this many multiplications.
_EXACT_ORDER, _EXACT_WORK = 2000, 4e9

# The values in a batch of groups, and in the links of the hypotheses that are tested together.
_BATCH_CELLS, _LINK_CELLS, _HYPOTHESES_AT_ONCE = 2**18, 2**23, 16

# Fewer batches than this are not worth starting threads for.
_BATCHES_AT_ONCE = 32

# An eigenvalue of I − H_gg below this is 0: the fit passes through the group in that direction.
_ALONE = 1e-9


@dataclass(frozen=True, eq=False)
class _Batch:
    """Groups of one size. Each array is groups by rows, and then by coordinates."""

    rows: Codes
    groups: Codes
    design: Array
    adjusted: Array
    scores: Array
    changes: Array
    """How far leaving out each group moves the estimate. Like `leverages`, it is found only among few."""
    leverages: Array
    """Each group's largest eigenvalue of H_gg, other than 1."""
    hidden: Array
    """U along the null vectors of I − H_gg, where the inverse is taken to be 0."""

    @staticmethod
    def of(
        rows: Codes, groups: Codes, room: Array, residuals: Array, effects: EffectsHat | None, *, many: bool
    ) -> "_Batch":
        """`room` holds U, and then has room for a."""
        (design, adjusted), slow = room, np.ones(len(rows), bool)
        changes, leverages, hidden = np.zeros(design[:, 0].shape), np.zeros(len(rows)), design[:0, 0]
        if many:
            adjusted[:], converged = inverse_root_by_series(design, hat_of(design, rows, effects))
            slow = ~converged
        if slow.any():
            values, vectors = eigensystem(design[slow], rows[slow], effects)
            along, inverses = vectors.swapaxes(1, 2) @ design[slow], reciprocal(values, values > _ALONE)
            adjusted[slow] = vectors @ (along * np.sqrt(inverses)[:, :, None])
            errors = np.einsum("gi,gik->gk", residuals[slow], vectors) * inverses
            changes[slow], hidden = np.einsum("gk,gkj->gj", errors, along), along[values <= _ALONE]
            leverages[slow] = 1 - 1 / inverses.max(axis=1, initial=1.0)
        scores = np.einsum("gi,gij->gj", residuals, adjusted)
        return _Batch(rows, groups, design, adjusted, scores, changes, leverages, hidden)


class Moments(NamedTuple):
    """What the degrees of freedom need of some groups. Each array is groups by hypotheses by q, and so on."""

    groups: Codes
    own: Array
    """P_gg, where P_gh = a_gᵀ(I − H)_gh·a_h."""
    links: Array
    """L, such that P_gh = −L_g·L_hᵀ between two groups. Where that would cost too much, it is aᵀa."""


@dataclass(frozen=True, eq=False)
class ClusterTest:
    batches: tuple[_Batch, ...]
    effects: EffectsHat | None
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
        design: Array,
        residuals: Array,
        weights: Array,
        groups: Codes,
        periods: Array | None,
        absorbed: Sequence[Codes] = (),
    ) -> "ClusterTest":
        """The rows in the basis, unweighted, and within the factors that are `absorbed`.

        With `periods`, it tests a fit that has an effect for each of them besides. `design` is overwritten.
        """
        total, residuals, factors = weights @ residuals**2, residuals.copy(), list(absorbed)
        groups, df = distinct(groups)[1], len(groups)
        if absorbed:
            design[:, 0] = 0  # The constant is one of the effects.
        elif periods is not None:
            factors = [take_out_means([*design.T, residuals], periods, weights)]
            df -= int(factors[0].max()) + 1
        design *= (roots := np.sqrt(weights))[:, None]
        residuals *= roots
        whitener, null_space = whitening(design.T @ design, 1.0)
        shift = whitener @ (residuals @ design @ whitener)
        residuals -= design @ shift
        effects, size = EffectsHat.of(factors, groups, weights), whitener.shape[1]
        blocks = list(_by_size(groups, size, len(effects.root) if effects and effects.root.ndim > 1 else 0))
        rooms = np.split(room_for((2, len(groups), size)), np.cumsum([rows.size for rows in blocks]), axis=1)
        many = groups.max() >= max(_MANY_GROUPS, size + 1)

        def batch(index: int) -> _Batch:
            rows, room = blocks[index], rooms[index]
            np.matmul(design.T.take(rows.ravel(), axis=1).T, whitener, out=room[0])
            room = room.reshape(2, *rows.shape, size)
            return _Batch.of(rows, groups[rows[:, 0]], room, residuals[rows], effects, many=many)

        batches = list(_in_turn(batch, len(blocks)))
        values, vectors = np.linalg.eigh(sum(each.hidden.T @ each.hidden for each in batches))
        return ClusterTest(
            batches=tuple(batches),
            effects=effects,
            whitener=whitener,
            absorbed=null_space,
            shift=shift,
            scores=_in_order(batches, [each.scores for each in batches]),
            alone=vectors[:, values > _ALONE],
            df_residual=df - size,
            exact=bool(residuals @ residuals <= NEGLIGIBLE * total),
        )

    @property
    def overfitted(self) -> bool:
        """Whether the terms are enough to fit every group's own level, and do fit the groups closely.

        The residuals then hide the groups' errors, and CR2 rejects 9% to 39% of true zeros.
        """
        free = self.whitener.shape[1] - self.alone.shape[1] + (self.absorbed.size > 0)
        leverage = sum(float(batch.leverages.sum()) for batch in self.batches)
        return self.groups <= free and leverage > self.groups / 2

    def jackknifed(self) -> "ClusterTest":
        """With the errors that leaving out each group in turn gives, CR3, and the same degrees of freedom."""
        changes = _in_order(self.batches, [batch.changes for batch in self.batches])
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
        scale = float(np.vdot(self.scores, self.scores))
        for indices in _alike(own, self._at_once):
            if 0 < own[indices[0]].shape[1] < self.groups:
                wishart = self._wishart_df(np.array([own[index] for index in indices]))
                for index, df in zip(indices, wishart.tolist(), strict=True):
                    outcomes[index] = hotelling(estimates @ own[index], self.scores @ own[index], df, scale)
        return outcomes

    def distributions(self, contrasts: Array) -> TMixture:
        own = self.whitener.T @ contrasts
        lengths = np.linalg.norm(own, axis=0)
        own *= reciprocal(lengths)
        variances, df = np.square(self.scores @ own).sum(axis=0), np.full(len(lengths), np.nan)
        shown = variances > NEGLIGIBLE * np.vdot(self.scores, self.scores)
        known = np.flatnonzero(shown & are_orthogonal(own, self.alone))
        for start in range(0, len(known), self._at_once):
            some = known[start : start + self._at_once]
            df[some] = self._wishart_df(own.T[some, :, None])
        spreads = np.where(df > 0, lengths * np.sqrt(variances), np.nan)
        return TMixture.single(self.shift @ contrasts, spreads, df)

    @property
    def link_width(self) -> int:
        return len(self.whitener.T) + (len(self.effects.root.T) if self.effects else 0)

    @property
    def _at_once(self) -> int:
        cells = min(self.groups, self.link_width) * self.link_width
        return min(max(_LINK_CELLS // max(cells, 1), 1), _HYPOTHESES_AT_ONCE)

    def _wishart_df(self, contrasts: Array) -> Array:
        exact = has_exact_df(self.groups, self.link_width, contrasts.shape[2])
        return wishart_df(self.moments(contrasts, exact=exact), self.groups, exact=exact)

    def moments(self, contrasts: Array, *, exact: bool) -> Iterator[Moments]:
        """`contrasts` is hypotheses by coordinates by q."""
        count, width, size = contrasts.shape
        flat = contrasts.swapaxes(0, 1).reshape(width, -1)

        def by_hypothesis(lines: Array) -> Array:
            return lines.reshape(len(lines), count, size, -1)

        def of(index: int) -> Moments:
            batch = self.batches[index]
            design, adjusted = (
                (each.reshape(-1, width) @ flat).reshape(*batch.rows.shape, -1)
                for each in (batch.design, batch.adjusted)
            )
            if exact:
                parts = [adjusted.swapaxes(1, 2) @ batch.design]
                parts += [self.effects.links(batch.rows, adjusted)] if self.effects else []
                links = by_hypothesis(np.concatenate(parts, axis=2))
            else:
                links = _squared(by_hypothesis(adjusted.swapaxes(1, 2)))
            own = _squared(by_hypothesis(design.swapaxes(1, 2)))
            return Moments(batch.groups, own, links)

        return _in_turn(of, len(self.batches))


def _in_order(batches: Sequence[_Batch], values: Sequence[Array]) -> Array:
    """Each batch's values, in the order of the groups."""
    return np.concatenate(values)[np.argsort(np.concatenate([batch.groups for batch in batches]))]


def _in_turn(work: Callable[[int], T], count: int) -> Iterator[T]:
    """`work` on each batch. Many are shared among the cores, a run of them at a time."""
    if count < _BATCHES_AT_ONCE:
        yield from map(work, range(count))
        return
    for start in range(0, count, _BATCHES_AT_ONCE):
        run = range(count)[start : start + _BATCHES_AT_ONCE]
        yield from map_reduce(lambda index: [work(index)], list.__add__, run) or ()


def hotelling(estimates: Array, scores: Array, wishart_df: float, scale: float) -> Outcome:
    """Hotelling's T², as an F test. A variance is rounding if it is negligible beside `scale`."""
    whitener, size = whitening(scores.T @ scores, scale)[0], len(estimates)
    df = wishart_df - size + 1
    if df <= 0 or whitener.shape[1] < size:
        return Outcome()
    f = float(np.mean((estimates @ whitener) ** 2)) * df / wishart_df
    return Outcome(float(f_upper(f, size, df)), df, f, size)


def has_exact_df(groups: int, link_width: int, size: int) -> bool:
    order = min(groups, link_width) * size
    return order <= _EXACT_ORDER and order**2 * max(groups, link_width) <= _EXACT_WORK


def wishart_df(moments: Iterable[Moments], groups: int, *, exact: bool) -> Array:
    """q(q + 1) over the total variance of the covariance's entries, were the errors independent.

    The variance is Σ tr(P²) + (tr P)² over all pairs of groups. Unless it is `exact`, each group's pairs are
    given the sum that they would have if all the others were like it.

    Among many groups the pairs' sum comes from the links' cross-products. Each group's pair with itself must
    then be subtracted, which would lose the digits of one with long links. So those are held apart.
    """
    variances, products, apart = np.zeros(1), np.zeros(1), []
    for _, own, links in moments:
        variances, size = variances + _variance(own, own if exact else links), own.shape[2]
        if exact:
            squares = _squared(links)
            long = (np.einsum("ghii->gh", squares) > 1).any(axis=1) | (groups <= links.shape[3])
            apart.append(links[long])
            if not long.all():
                variances -= _variance(squares[~long], squares[~long])
                products = products + _products(links[~long] if long.any() else links)
    if exact:
        few = np.concatenate(apart)
        for index, links in enumerate(few.swapaxes(0, 1)):
            pairs = np.tensordot(links, links, (2, 2)).swapaxes(1, 2)
            pairs[np.diag_indices(len(few))] = 0
            variances[index] += _variance(pairs, pairs).sum()
        if len(few) < groups:
            both = products + 2 * _products(few)
            variances += np.einsum("hikjl,hikjl->h", both, products + products.swapaxes(2, 4))
    df: Array = size * (size + 1) / variances
    return df


def _products(links: Array) -> Array:
    """For each hypothesis, the sum over the groups of the product of any two entries of L."""
    groups, count, size, width = links.shape
    flat = links.reshape(groups, count, size * width).swapaxes(0, 1)
    return (flat.swapaxes(1, 2) @ flat).reshape(count, size, width, size, width)


def _variance(first: Array, second: Array) -> Array:
    """Σ tr(AB) + tr A·tr B over the first axis."""
    total: Array = np.einsum("ghij,ghji->h", first, second) + np.einsum("ghii,ghjj->h", first, second)
    return total


def _squared(matrices: Array) -> Array:
    """M·Mᵀ of each."""
    if matrices.shape[2] == 1:
        squares: Array = np.einsum("ghik,ghik->ghi", matrices, matrices)  # Far quicker than BLAS on each.
        return squares[..., None]
    return matrices @ np.array(matrices.swapaxes(2, 3))  # BLAS is slow to square a small matrix in place.


def take_out_means(columns: Iterable[Array], labels: Array, weights: Array) -> Codes:
    """Subtract from each column, in place, its weighted mean at each label. Gives the labels as codes."""
    codes = distinct(labels)[1]
    shares = weights / np.bincount(codes, weights)[codes]
    for column in columns:
        column -= np.bincount(codes, column * shares)[codes]
    return codes


def _by_size(groups: Codes, width: int, levels: int) -> Iterator[Codes]:
    """Matrices of the rows' positions, with a group on each line."""
    rows, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    starts = np.cumsum(sizes) - sizes
    for size in np.unique(sizes).tolist():
        firsts = starts[sizes == size]
        step = max(_BATCH_CELLS // (max(size, levels) * max(width, min(size, SHORT_GROUP))), 1)
        for start in range(0, len(firsts), step):
            yield rows[firsts[start : start + step, None] + np.arange(size)]


def _alike(hypotheses: Sequence[Array], at_once: int) -> Iterator[list[int]]:
    """The positions of hypotheses of one size, a few at a time."""
    by_size = defaultdict(list)
    for index, contrasts in enumerate(hypotheses):
        by_size[contrasts.shape[1]].append(index)
    for size, indices in by_size.items():
        step = max(at_once // max(size, 1), 1)
        yield from (indices[start : start + step] for start in range(0, len(indices), step))
