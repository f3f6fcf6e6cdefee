"""The cluster test: CR2 errors with Satterthwaite's degrees of freedom, and their joint form, HTZ.

With U the orthonormal design and H the hat matrix, a group's score is aᵀe, where a = (I − H_gg)^(−1/2)·U_g
(Bell and McCaffrey 2002; Pustejovsky and Tipton 2018). H is that of the fit with a dummy for every absorbed
level. Weights are inverse variances: each row is multiplied by the root of its own.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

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

# Among more groups than this, most have so little leverage that a series gives their adjustment.
_MANY_GROUPS = 100

# The degrees of freedom are exact up to a matrix of this order, and this many multiplications.
_EXACT_ORDER, _EXACT_WORK = 2000, 4e9

# The values in a batch of groups, and in the links of the hypotheses that are tested together.
_BATCH_CELLS, _LINK_CELLS, _HYPOTHESES_AT_ONCE = 2**18, 2**23, 16

# An eigenvalue of I − H_gg below this is 0: the fit passes through the group in that direction.
_ALONE = 1e-9


@dataclass(frozen=True, eq=False)
class _Batch:
    """Groups of one size. Each array is groups by rows, and then by coordinates."""

    rows: Codes
    design: Array
    adjusted: Array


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
    codes: Codes
    """Each row's group."""
    effects: EffectsHat | None
    whitener: Array
    """From the basis to the test's own orthonormal coordinates."""
    absorbed: Array
    shift: Array
    """Its estimate of θ, less that of least squares."""
    scores: Array
    """Groups by the test's coordinates. Their cross-product is the covariance."""
    changes: Array
    """Of few groups, how far leaving out each moves the estimate."""
    leverage: float
    """Of few groups, the mean of their largest eigenvalues of H_gg, other than 1."""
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
        effects, count, size = EffectsHat.of(factors, groups, weights), groups.max() + 1, whitener.shape[1]
        batches, store, filled = [], room_for((2, len(groups), size)), 0
        scores, changes, leverages = np.zeros((count, size)), np.zeros((count, size)), np.zeros(count)
        lost = np.zeros((size, size))

        def keep(rows: Codes, own: Array, adjusted: Array) -> None:
            nonlocal filled
            place = store[:, filled : (filled := filled + rows.size)].reshape(2, *own.shape)
            place[0], place[1] = own, adjusted
            batches.append(_Batch(rows, *place))
            scores[groups[rows[:, 0]]] = np.einsum("gi,gij->gj", residuals[rows], adjusted)

        for rows in _by_size(groups, size, len(effects.root) if effects and effects.root.ndim > 1 else 0):
            own = (design[rows.ravel()] @ whitener).reshape(*rows.shape, size)
            if count > max(_MANY_GROUPS, size + 1):
                adjusted, converged = inverse_root_by_series(own, hat_of(own, rows, effects))
                if converged.any():
                    keep(rows[converged], own[converged], adjusted[converged])
                rows, own = rows[~converged], own[~converged]
            if len(rows):
                values, vectors = eigensystem(own, rows, effects)
                along, inverses = vectors.swapaxes(1, 2) @ own, reciprocal(values, values > _ALONE)
                keep(rows, own, vectors @ (along * np.sqrt(inverses)[:, :, None]))
                errors = np.einsum("gi,gik->gk", residuals[rows], vectors) * inverses
                changes[groups[rows[:, 0]]] = np.einsum("gk,gkj->gj", errors, along)
                leverages[groups[rows[:, 0]]] = 1 - 1 / inverses.max(axis=1, initial=1.0)
                lost += along[values <= _ALONE].T @ along[values <= _ALONE]
        values, vectors = np.linalg.eigh(lost)
        return ClusterTest(
            batches=tuple(batches),
            codes=groups,
            effects=effects,
            whitener=whitener,
            absorbed=null_space,
            shift=shift,
            scores=scores,
            changes=changes,
            leverage=float(leverages.mean()),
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
        return self.groups <= free and self.leverage > 1 / 2

    def jackknifed(self) -> "ClusterTest":
        """With the errors that leaving out each group in turn gives, CR3, and the same degrees of freedom."""
        return replace(self, scores=self.changes * np.sqrt(1 - 1 / self.groups))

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
        return self.whitener.shape[1] + (self.effects.root.shape[-1] if self.effects else 0)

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

        for batch in self.batches:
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
            yield Moments(self.codes[batch.rows[:, 0]], _squared(by_hypothesis(design)), links)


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
        return np.einsum("ghik,ghik->ghi", matrices, matrices)[..., None]  # Far quicker than BLAS on each.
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
