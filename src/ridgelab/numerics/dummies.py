"""Least squares on the dummies of some factors, which are never formed.

With D₁ the dummies of the factor with most levels and D₂ those of the others, the normal equations are

    w·α₁ + B·α₂ = s₁  and  B′·α₁ + C·α₂ = s₂,

where w is diagonal. So (C − B′w⁻¹B)·α₂ = s₂ − B′w⁻¹s₁, and α₁ = w⁻¹(s₁ − B·α₂). That matrix is the Schur
complement. It is singular, the more so where the panel falls into parts that share no
level (Abowd, Creecy and Kramarz 2002). Any solution gives the same fitted values.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from ridgelab.numerics.dd import Array, Reals
from ridgelab.numerics.distinct import distinct
from ridgelab.numerics.rows import Codes
from ridgelab.numerics.summary import reciprocal
from ridgelab.numerics.threads import quiet_blas

Tables = Mapping[tuple[int, int], sparse.csr_array]
"""For each pair of factors, the earlier first, the weight of the rows at each pair of their levels."""

MAX_DIRECT_LEVELS = 1000
"""Up to this many absorbed levels outside the largest factor are solved for directly; more iterate."""

MAX_ITERATIONS = 10_000
"""Absorbed factors that are linked too weakly to be solved for in this many iterations are refused."""

MAX_REDUNDANT = 512
"""In iterating, at most this many absorbed levels may be redundant other than through the largest factor."""

# The scaled Schur complement has eigenvalues up to about 1. Those of a chain of 1,000 levels go down to 10⁻⁶.
_SINGULAR = 1e-11

# The iteration ends at this residual, as a share of the column's length.
_TOLERANCE = 1e-14

# What is left of a random vector of length 1, in a direction that is not null, after the iteration.
_PROBE_NOISE = 1e-7

_STRIP_CELLS = 2**18


class Dummies:
    """The normal equations. A level with no weight has no rows, and gets an effect of 0.

    Raises LinAlgError past the limits above.
    """

    def __init__(self, weights: Sequence[Array], tables: Tables) -> None:
        self.weights, self.tables = weights, tables
        present = [np.count_nonzero(each) for each in weights]
        kept: list[int] = []
        for factor in sorted(range(len(weights)), key=lambda factor: -present[factor]):
            # Years add nothing to industry-years, nor industries to firms.
            if not any(self.table(finer, factor).nnz == present[finer] for finer in kept):
                kept.append(factor)
        self._first, *self._rest = kept
        self._inverse = reciprocal(weights[self._first])
        self._scale = reciprocal(np.sqrt(np.concatenate([[], *(weights[each] for each in self._rest)])))
        self.rank = int(present[self._first] + (self._rank_of_rest() if self._rest else 0))

    def solve(self, sums: Sequence[Array], lengths: Array) -> list[Array]:
        """Each factor's effects from its sums, both levels by columns. `lengths` are those of the columns."""
        effects, first = [np.zeros(each.shape) for each in sums], sums[self._first]
        if self._rest:
            right = np.concatenate([sums[each] for each in self._rest])
            right -= self._b.T @ (first * self._inverse[:, None])
            rest = self._solved(right * self._scale[:, None], lengths) * self._scale[:, None]
            ends = np.cumsum([len(sums[each]) for each in self._rest])
            for factor, part in zip(self._rest, np.split(rest, ends[:-1]), strict=True):
                effects[factor] = part
            first = first - self._b @ rest
        effects[self._first] = first * self._inverse[:, None]
        return effects

    def leverages(self, levels: Codes) -> Array | None:
        """d′(D′WD)⁺d for the dummies d of each row of `levels`. None where the equations are iterated.

        That is 1/w + (d₂ − m)′S⁺(d₂ − m), with S the Schur complement and m the row's part of w⁻¹B.
        """
        found: Array = self._inverse[levels[:, self._first]]
        if not (self._rest and self.is_direct):
            return None if self._rest else found
        inverse, step = self._schur_inverse, _STRIP_CELLS // len(self._scale)
        offsets = np.cumsum([0, *(len(self.weights[each]) for each in self._rest[:-1])])
        units, places = distinct(levels[:, self._first])
        order = np.argsort(places, kind="stable")  # Each unit is worked on once, wherever its rows stand.
        in_order = places[order]
        for start in range(0, len(units), step):
            rows = order[slice(*in_order.searchsorted([start, start + step]))]
            some, at = units[start : start + step].astype(np.intp), places[rows] - start
            b, scale, rest = self._b[some], self._inverse[some], levels[rows].T[self._rest] + offsets[:, None]
            along = b @ inverse * scale[:, None]
            own = (np.einsum("ij,ij->i", b.toarray(), along) * scale)[at]
            for codes in rest:
                own += inverse[codes, rest].sum(axis=0) - 2 * along[at, codes]
            found[rows] += own
        return found

    @cached_property
    def _schur_inverse(self) -> Array:
        root = self._inverse_root * self._scale[:, None]
        return root @ root.T

    @cached_property
    def null(self) -> list[Array]:
        """Effects that sum to 0 in every row: what the equations cannot recover of random ones."""
        random, factors = np.random.default_rng(0), range(len(self.weights))
        drawn = [random.normal(size=(len(each), 1)) for each in self.weights]
        sums = [np.sum([self.table(f, g) @ drawn[g] for g in factors], axis=0) for f in factors]
        solved = self.solve(sums, np.sqrt(self.weights[0].sum(keepdims=True)))
        return [(own - found)[:, 0] for own, found in zip(drawn, solved, strict=True)]

    def table(self, down: int, across: int) -> sparse.csr_array:
        """The weight of the rows at each pair of these factors' levels."""
        if down == across:
            return sparse.csr_array(sparse.diags(self.weights[down]))
        return self.tables[down, across] if down < across else self.tables[across, down].T.tocsr()

    @cached_property
    def _b(self) -> sparse.csr_array:
        parts = [self.table(self._first, each) for each in self._rest]
        return parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")

    @cached_property
    def _c(self) -> sparse.csr_array:
        return sparse.bmat([[self.table(f, g) for g in self._rest] for f in self._rest], format="csr")

    @property
    def is_direct(self) -> bool:
        return len(self._scale) <= MAX_DIRECT_LEVELS

    def _rank_of_rest(self) -> int:
        if self.is_direct:
            return int(self._inverse_root.shape[1])
        return int(np.count_nonzero(self._scale) - self._parts.shape[1] - self._other_null.shape[1])

    def _solved(self, right: Array, lengths: Array) -> Array:
        if self.is_direct:
            return self._inverse_root @ (self._inverse_root.T @ right)
        return self._iterated(right, lengths, self._other_null)

    @cached_property
    def _inverse_root(self) -> Array:
        """F, such that FF′ is the pseudo-inverse of the Schur complement, scaled by the levels' weights."""
        b, schur, roots = self._b, self._c.toarray(), np.sqrt(self._inverse)[:, None]
        step = _STRIP_CELLS // b.shape[1]
        with quiet_blas(len(schur)):
            for start in range(0, b.shape[0], step):
                strip = b[start : start + step].toarray() * roots[start : start + step]
                schur -= strip.T @ strip
            values, vectors = np.linalg.eigh(schur * self._scale * self._scale[:, None])
        root: Array = vectors[:, values > _SINGULAR] / np.sqrt(values[values > _SINGULAR])
        return root

    def _times(self, columns: Array) -> Array:
        """The scaled Schur complement times these columns."""
        scaled = columns * self._scale[:, None]
        product: Array = self._c @ scaled - self._b.T @ (self._b @ scaled * self._inverse[:, None])
        return product * self._scale[:, None]

    def _iterated(self, right: Array, lengths: Array, null: Array) -> Array:
        """Conjugate gradients (Hestenes and Stiefel 1952) for all columns at once, outside the null space."""
        solution, residual = np.zeros(right.shape), self._outside(right, null)
        direction, squares = residual.copy(), np.square(residual).sum(axis=0)
        for _ in range(MAX_ITERATIONS):
            if not (unsolved := squares > (_TOLERANCE * lengths) ** 2).any():
                return solution
            product = self._outside(self._times(direction), null)
            step = squares * reciprocal((direction * product).sum(axis=0)) * unsolved
            solution += step * direction
            residual -= step * product
            before, squares = squares, np.square(residual).sum(axis=0)
            direction = residual + direction * (squares * reciprocal(before, unsolved))
        raise np.linalg.LinAlgError("the absorbed effects did not converge")

    @cached_property
    def _parts(self) -> sparse.csr_array:
        """Orthonormal null vectors: one for each connected part of each factor with the largest."""
        from scipy.sparse.csgraph import connected_components

        labels, count = [], 0
        for factor in self._rest:
            table = self.table(self._first, factor)
            found, part = connected_components(sparse.bmat([[None, table], [table.T, None]]), directed=False)
            labels.append(count + part[table.shape[0] :])
            count += found
        levels = np.flatnonzero(self._scale)
        parts = np.unique(np.concatenate(labels)[levels], return_inverse=True)[1]
        weights = self._scale[levels] ** -2
        values = np.sqrt(weights / np.bincount(parts, weights)[parts])
        return sparse.csr_array((values, (levels, parts)), shape=(len(self._scale), parts.max() + 1))

    @cached_property
    def _other_null(self) -> Array:
        """The rest of the null space, as the years that industry-years and city-years share make one.

        What the equations cannot recover of a random vector is null. More are tried until some add nothing.
        """
        null, random = np.zeros((len(self._scale), 0)), np.random.default_rng(0)
        while len(self._rest) > 1:
            count = max(null.shape[1], 2)
            probes = random.normal(size=(len(null), count)) * (self._scale[:, None] > 0) / np.sqrt(len(null))
            probes -= self._iterated(self._times(probes), np.ones(count), null)
            vectors, sizes, _ = np.linalg.svd(self._outside(probes, null), full_matrices=False)
            null = np.hstack([null, vectors[:, sizes > _PROBE_NOISE]])
            if sizes[-1] <= _PROBE_NOISE:
                break
            if null.shape[1] > MAX_REDUNDANT:
                raise np.linalg.LinAlgError("too many absorbed levels are redundant")
        return null

    def _outside(self, columns: Array, null: Array) -> Array:
        """Without their parts along `_parts` and `null`."""
        rest: Array = columns - self._parts @ (self._parts.T @ columns) - null @ (null.T @ columns)
        return rest


def table_of(down: Reals, across: Reals, weights: Array, shape: tuple[int, int]) -> sparse.csr_array:
    """One of the `Tables`, for rows at these levels of two factors."""
    codes = np.asarray(down, np.int32), np.asarray(across, np.int32)
    return sparse.csr_array((weights, codes), shape=shape)
