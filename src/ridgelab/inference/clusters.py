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
    Codes,
    EffectsHat,
    eigensystem,
    hat_of,
    inverse_root_by_series,
)
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import TMixture, f_upper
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
    def of(rows: Codes, room: Array, residuals: Array, effects: EffectsHat | None, *, many: bool) -> "_Batch":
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
        return _Batch(rows, design, adjusted, scores, changes, leverages, hidden)


class Moments(NamedTuple):
    """What the degrees of freedom need of some groups. Each array is groups by hypotheses by q, and so on."""

    groups: slice
    """Their rows of the test's `scores`."""
    own: Array
    """P_gg, where P_gh = a_gᵀ(I − H)_gh·a_h."""
    links: Array
    """L, such that P_gh = −L_g·L_hᵀ between two groups. Where that would cost too much, it is aᵀa."""


@dataclass(frozen=True, eq=False)
class ClusterTest:
    batches: tuple[_Batch, ...]
    codes: Codes
    """The group of each row of `scores`."""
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
        groups, df = (np.cumsum(np.bincount(groups) > 0) - 1)[groups], len(groups)
        if absorbed:
            design[:, 0] = 0  # The constant is one of the effects.
        elif periods is not None:
            factors = [take_out_means([*design.T, residuals], periods, weights)]
            df -= int(factors[0].max()) + 1
        design *= np.sqrt(weights)[:, None]
        residuals *= np.sqrt(weights)
        whitener, null_space = whitening(design.T @ design, 1.0)
        shift = whitener @ (residuals @ design @ whitener)
        residuals -= design @ shift
        effects, size = EffectsHat.of(factors, groups, weights), whitener.shape[1]
        blocks = list(_by_size(groups, size, len(effects.root) if effects and effects.root.ndim > 1 else 0))
        rooms = np.split(room_for((2, len(groups), size)), np.cumsum([rows.size for rows in blocks]), axis=1)
        many = groups.max() >= max(_MANY_GROUPS, size + 1)

        def batch(index: int) -> _Batch:
            rows, room = blocks[index], rooms[index]
            room[0] = design[rows.ravel()] @ whitener
            return _Batch.of(rows, room.reshape(2, *rows.shape, size), residuals[rows], effects, many=many)

        batches = list(_in_turn(batch, len(blocks)))
        values, vectors = np.linalg.eigh(sum(each.hidden.T @ each.hidden for each in batches))
        return ClusterTest(
            batches=tuple(batches),
            codes=np.concatenate([groups[each.rows[:, 0]] for each in batches]),
            effects=effects,
            whitener=whitener,
            absorbed=null_space,
            shift=shift,
            scores=np.concatenate([each.scores for each in batches]),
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
        return min(max(_LINK_CELLS // max(self.groups * self.link_width, 1), 1), _HYPOTHESES_AT_ONCE)

    def _wishart_df(self, contrasts: Array) -> Array:
        exact = has_exact_df(self.groups, self.link_width, contrasts.shape[2])
        return wishart_df(self.moments(contrasts, exact=exact), exact=exact)

    def moments(self, contrasts: Array, *, exact: bool) -> Iterator[Moments]:
        """`contrasts` is hypotheses by coordinates by q."""
        count, width, size = contrasts.shape
        flat = contrasts.swapaxes(0, 1).reshape(width, -1)

        def by_hypothesis(columns: Array) -> Array:
            return columns.swapaxes(1, 2).reshape(len(columns), count, size, -1)

        ends = np.cumsum([len(batch.rows) for batch in self.batches])

        def of(index: int) -> Moments:
            batch = self.batches[index]
            design, adjusted = (
                (each.reshape(-1, width) @ flat).reshape(*batch.rows.shape, -1)
                for each in (batch.design, batch.adjusted)
            )
            if exact:
                parts = [batch.design.swapaxes(1, 2) @ adjusted]
                parts += [self.effects.links(batch.rows, adjusted)] if self.effects else []
                links = by_hypothesis(np.concatenate(parts, axis=1))
            else:
                links = _squared(by_hypothesis(adjusted))
            groups = slice(ends[index] - len(links), ends[index])
            return Moments(groups, _squared(by_hypothesis(design)), links)

        return _in_turn(of, len(self.batches))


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


def wishart_df(moments: Iterable[Moments], *, exact: bool) -> Array:
    """q(q + 1) over the total variance of the covariance's entries, were the errors independent.

    The variance is Σ tr(P²) + (tr P)² over all pairs of groups. Unless it is `exact`, each group's pairs are
    given the sum that they would have if all the others were like it.
    """
    variances, links = 0.0, []
    for _, own, linked in moments:
        other, size = own if exact else linked, own.shape[2]
        variances += np.einsum("ghij,ghij->h", own, other) + np.einsum("ghii,ghjj->h", own, other)
        links += [linked] * exact
    if exact:
        variances += np.array([_between_groups(np.concatenate(each)) for each in _by_hypothesis(links)])
    df: Array = size * (size + 1) / np.asarray(variances)
    return df


def _by_hypothesis(batches: list[Array]) -> Iterator[tuple[Array, ...]]:
    return zip(*(each.swapaxes(0, 1) for each in batches), strict=True)


def _between_groups(links: Array) -> float:
    """The sum over pairs of different groups. Among many, it comes from the links' cross-products.

    Each group's pair with itself must then be subtracted, which would lose the digits of one with long links.
    """
    groups, size, width = links.shape
    long = (np.einsum("gik,gik->g", links, links) > 1) | (groups <= width)
    few, many = links[long], links[~long] if long.any() else links
    pairs = np.tensordot(few, np.concatenate([few, many]) if len(few) else few, (2, 2)).swapaxes(1, 2)
    pairs[np.arange(len(few)), np.arange(len(few))] = 0
    total = _variance(pairs) + _variance(pairs[:, len(few) :])
    if len(many):
        flat = many.reshape(len(many), -1)
        products = (flat.T @ flat).reshape(size, width, size, width)
        total += np.vdot(products, products + products.swapaxes(1, 3)) - _variance(_squared(many[:, None]))
    return float(total)


def _variance(pairs: Array) -> float:
    return float(np.einsum("ghij,ghji->", pairs, pairs) + np.square(np.einsum("ghii->gh", pairs)).sum())


def _squared(matrices: Array) -> Array:
    """M·Mᵀ of each."""
    if matrices.shape[2] == 1:
        squares: Array = np.einsum("ghik,ghik->ghi", matrices, matrices)  # Far quicker than BLAS on each.
        return squares[..., None]
    return matrices @ matrices.swapaxes(2, 3)


def take_out_means(columns: Iterable[Array], labels: Array, weights: Array) -> Codes:
    """Subtract from each column, in place, its weighted mean at each label. Gives the labels as codes."""
    codes = np.unique(labels, return_inverse=True)[1]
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
