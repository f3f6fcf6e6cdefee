"""Each group's block H_gg of the hat matrix of a fit with absorbed effects, whose dummies are never formed.

With U the orthonormal design within the effects, H = UUᵀ + N + M·D·(DᵀMD)⁺·Dᵀ·M. N projects on a factor that
is nested in the groups, M = I − N, and D holds the dummies of the other factors. U is orthogonal to N within
every group, so N plays no part in CR2 (Pustejovsky and Tipton 2018, theorem 2). All rows are weighted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ridgelab.inference.basis import whitening
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.distinct import distinct, label_of_each
from ridgelab.numerics.rows import Codes
from ridgelab.numerics.summary import reciprocal

if TYPE_CHECKING:
    from scipy.sparse import csc_array

Hat = Callable[[Array], Array]
"""Multiplies a matrix of each group by that group's H_gg."""

MAX_EXACT_LEVELS = 2000
"""CR2 is exact up to this many absorbed levels besides those of one factor that is nested in the clusters.
Past it, only the largest factor that crosses the clusters counts towards their leverage."""

# So it is past this many groups times the square of those levels, where each group's leverage is slight.
_EXACT_WORK = 2e9

SHORT_GROUP = 64
"""Up to this many rows, a group has its whole I − H_gg decomposed."""

# A series or a subspace is complete when it lacks less than this share of U.
_TOLERANCE = 1e-10

# That many terms of the series are enough for a leverage up to 0.17, and that many steps of Lanczos for any.
_TERMS, _STEPS = 12, 24

# The series ends when it has converged for this share of the groups. The rest are quicker to decompose.
_MOST_GROUPS = 0.98


@dataclass(frozen=True, eq=False)
class EffectsHat:
    """The last term of H. `rows` is always a matrix of rows' positions, with a group on each line."""

    roots: Array
    """Of the rows' weights."""
    nested: Codes | None
    levels: Codes
    """Rows by the factors of D, whose levels are numbered through."""
    root: Array
    """R, where RRᵀ = (DᵀMD)⁺. Of a single factor it is the diagonal."""

    @staticmethod
    def of(factors: list[Codes], groups: Codes, weights: Array) -> "EffectsHat | None":
        """None if no factor crosses the groups. Every level and every group must have a row."""
        factors, roots = sorted(factors, key=lambda codes: -codes.max()), np.sqrt(weights)
        within = [label_of_each(codes, groups, codes.max() + 1) is not None for codes in factors]
        if all(within):
            return None
        crossing = factors[within.index(False)]
        nested = factors.pop(within.index(True)) if any(within) else None
        starts = np.cumsum([0, *(codes.max() + 1 for codes in factors)])
        count, alone = int(starts[-1]), nested is None and len(factors) == 1
        if alone or count > MAX_EXACT_LEVELS or (groups.max() + 1.0) * count**2 > _EXACT_WORK:
            totals = np.asarray(np.bincount(crossing, weights), np.float64)
            return EffectsHat(roots, nested, crossing[:, None], reciprocal(np.sqrt(totals)))
        levels = np.column_stack(factors) + starts[:-1]
        pairs = ((down * count + across) for down in levels.T for across in levels.T)
        products = np.asarray(sum(np.bincount(each, weights, count**2) for each in pairs), float)
        products = products.reshape(count, count)
        largest = products.max()
        if nested is not None:
            shared = _unit_vectors(nested, roots).tocsr() @ incidence(levels, roots, count).T
            products -= (shared.T @ shared).toarray()
        return EffectsHat(roots, nested, levels, whitening(products, count * largest)[0])

    def within(self, rows: Codes) -> Hat:
        """M."""
        if self.nested is None:
            return lambda v: v
        units = _unit_vectors(distinct(self.nested[rows].ravel())[1], self.roots[rows].ravel())
        return lambda v: v - (units.T @ (units @ v.reshape(rows.size, -1))).reshape(v.shape)

    def at(self, rows: Codes) -> Hat:
        """For matrices that M leaves as they are."""
        within = self.within(rows)
        if self.root.ndim == 1:
            cells = distinct(self._cells(rows).ravel())[1]
            scaled = incidence(cells, (self.roots[rows] * self.root[self.levels[rows, 0]]).ravel())
            return lambda v: within((scaled.T @ (scaled @ v.reshape(rows.size, -1))).reshape(v.shape))
        dummies, inverse = self._dummies(rows), self._inverse

        def times(v: Array) -> Array:
            effects = inverse @ (dummies @ v.reshape(rows.size, -1)).reshape(len(rows), len(inverse), -1)
            return within((dummies.T @ effects.reshape(-1, v.shape[2])).reshape(v.shape))

        return times

    def links(self, rows: Codes, v: Array) -> Array:
        """vᵀDR for each group."""
        sums = (self._dummies(rows) @ v.reshape(rows.size, -1)).reshape(len(rows), len(self.root), -1)
        sums = sums.swapaxes(1, 2)
        links: Array = sums * self.root if self.root.ndim == 1 else sums @ self.root
        return links

    @cached_property
    def _inverse(self) -> Array:
        return self.root @ self.root.T

    def _cells(self, rows: Codes) -> Codes:
        """Each group has the levels to itself."""
        cells: Codes = self.levels[rows] + len(self.root) * np.arange(len(rows))[:, None, None]
        return cells.reshape(rows.size, -1)

    def _dummies(self, rows: Codes) -> "csc_array":
        return incidence(self._cells(rows), self.roots[rows].ravel(), len(rows) * len(self.root))


def incidence(codes: Codes, values: Array, count: int | None = None) -> "csc_array":
    """Levels by rows, with each row's value at its code, or at each of several."""
    from scipy.sparse import csc_array

    each = codes.size // len(codes)
    entries = np.repeat(values, each), codes.ravel(), np.arange(0, codes.size + 1, each)
    return csc_array(entries, shape=(count or codes.max() + 1, len(codes)))


def _unit_vectors(codes: Codes, roots: Array) -> "csc_array":
    return incidence(codes, roots / np.sqrt(np.bincount(codes, roots**2))[codes])


def hat_of(design: Array, rows: Codes, effects: EffectsHat | None) -> Hat:
    """H_gg without N. `design` is groups by rows by coordinates."""
    of_effects, across = effects and effects.at(rows), design.swapaxes(1, 2)
    is_wide = design.shape[1] < design.shape[2]

    def times(v: Array) -> Array:
        product: Array = (design @ across) @ v if is_wide else design @ (across @ v)
        if of_effects:
            product += of_effects(v)
        return product

    return times


def inverse_root_by_series(design: Array, hat: Hat) -> tuple[Array, Mask]:
    """(I − H_gg)^(−1/2)·U = U + ½·H_gg·U + ⅜·H_gg²·U + …, and for which groups that has converged."""
    total, term, coefficient = design.copy(), design, 1.0
    first = size = _lengths(design)
    for power in range(1, _TERMS + 1):
        term, coefficient = hat(term), coefficient * (1 - 0.5 / power)
        total += coefficient * term
        before, size = size, _lengths(term)
        converged = size * size <= _TOLERANCE * first * before  # The next term would shrink as this one did.
        if converged.mean() >= _MOST_GROUPS:
            break
    return total, converged


def eigensystem(design: Array, rows: Codes, effects: EffectsHat | None) -> tuple[Array, Array]:
    """Of each group's I − H_gg, within a subspace that holds U and that H_gg maps into itself."""
    hat, (groups, count, width) = hat_of(design, rows, effects), design.shape
    if effects is None and count > width:
        span = np.linalg.qr(design)[0]
    elif effects is None or count <= max(SHORT_GROUP, width):
        span = np.tile(np.eye(count), (groups, 1, 1))
    else:
        span = _krylov_space(design, hat)
    mapped = hat(effects.within(rows)(span) if effects else span)
    values, vectors = np.linalg.eigh(span.swapaxes(1, 2) @ mapped)
    return 1 - values, span @ vectors


def _krylov_space(design: Array, hat: Hat) -> Array:
    """Orthonormal columns that span U, H_gg·U, H_gg²·U, …, by block Lanczos. Some may be 0."""
    span, rest = design[:, :, :0], design * reciprocal(_lengths(design))[:, None, None]
    for _ in range(_STEPS):
        vectors, sizes, _ = np.linalg.svd(rest, full_matrices=False)
        if not (new := sizes > _TOLERANCE / 100).any():
            break
        width = int(new.sum(axis=1).max())
        vectors, sizes = (vectors * new[:, None])[:, :, :width], sizes[:, None, :width]
        span = np.concatenate([span, vectors := _apart(vectors, span)], axis=2)
        rest = _apart(hat(vectors), span) * sizes
    return span


def _apart(vectors: Array, span: Array) -> Array:
    return vectors - span @ (span.swapaxes(1, 2) @ vectors)


def _lengths(matrices: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("gij,gij->g", matrices, matrices))
    return lengths
