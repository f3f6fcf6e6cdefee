"""The spectrum with more columns than rows, from the n × n matrix ZZ′. Nothing here is p × p."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ridgelab.numerics.dd import Array, Reals
from ridgelab.numerics.elimination import RESOLUTION
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.spectrum import Scaling, Spectrum, signs
from ridgelab.numerics.summary import reciprocal, rounding_noise
from ridgelab.numerics.threads import map_reduce, quiet_blas

_SLAB_CELLS = 2**18

# Below this λmin/λmax, ZZ′ has lost digits that the singular values of Z still have.
_RATIO = 1e-5


@dataclass(frozen=True, eq=False)
class WideSpectrum(Spectrum):
    rows: Rows
    left: Array
    """U of √w·Z = UΣV′."""
    right: Array | None
    """V, where it came with U."""

    @cached_property
    def vectors(self) -> Array:
        return self.expand(np.eye(self.rank)) if self.right is None else self.right

    @cached_property
    def mean_coordinates(self) -> Array:
        return self.scaling.means * self.scaling.inverse_lengths @ self.vectors

    def expand(self, coordinates: Array) -> Array:
        if self.right is not None:
            return self.right @ coordinates
        dual = (self._dual @ coordinates).T
        parts = [dual @ centred for _, centred in self._centred_slabs()]
        return (np.concatenate(parts, axis=-1) * self.scaling.inverse_lengths).T

    def loadings(self) -> Array:
        """VΣ, as Z′U: the columns keep their products with each other even where Σ has lost digits."""
        rows, scaling = self.rows, self.scaling
        left = self.left * _root_weights(rows)
        left -= _root_weights(rows) ** 2 * (left.sum(axis=0) / scaling.total_weight)
        products = np.concatenate([centred.T @ left for _, centred in self._centred_slabs()])
        products *= scaling.inverse_lengths[:, None]
        return products

    def scores(self, rows: Rows) -> Array:
        if rows is self.rows:
            return self.left * np.sqrt(self.values) / _root_weights(rows)
        if self.right is not None or len(rows) >= self.rank:
            return super().scores(rows)
        # For a few rows, their products with the sample's rows cost less than forming V.
        weighted = self.scaling.standardize(rows.x) * self.scaling.inverse_lengths
        return sum(weighted[:, slab] @ centred.T for slab, centred in self._centred_slabs()) @ self._dual

    @cached_property
    def _dual(self) -> Array:
        """The combinations of the centred rows that give V, but for the columns' lengths."""
        return self.left * _root_weights(self.rows) / np.sqrt(self.values)

    def _centred_slabs(self) -> Iterator[tuple[slice, Array]]:
        return ((slab, self.rows.x[:, slab] - self.scaling.means[slab]) for slab in _slabs(self.rows))


def is_wide(rows: int, count: float, terms: int) -> bool:
    """Whether there are too few observations for the terms to be independent."""
    return max(rows, count) <= terms


def wide_spectrum(rows: Rows, rounding: Array, absorbed: int = 0) -> WideSpectrum:
    """Raises FloatingPointError if a value is not finite or too large to square."""
    terms = rows.x.shape[1]
    means, inverse = np.empty(terms), np.empty(terms)

    def slab_products(slab: slice) -> Array:
        scaled, means[slab], inverse[slab] = _standardized(rows.x[:, slab], rows, rounding[:-1][slab])
        return scaled @ scaled.T

    products = map_reduce(slab_products, operator.add, _slabs(rows))
    assert products is not None
    scaling, response = _with_response(rows, rounding, means, inverse)
    scaling = replace(scaling, absorbed=absorbed)

    with quiet_blas(len(products)):
        values, left = np.linalg.eigh(products)
    values, left, right = values[:0:-1], left[:, :0:-1], None  # Centring makes the least one zero.
    if not len(values) or values[-1] <= _RATIO * values[0]:
        left, values, right = _by_singular_values(rows, scaling, rounding)
    flips = signs(left)
    left, right = left * flips, None if right is None else right * flips
    explained = response @ left
    residual_share = (
        0.0 if len(values) == len(rows) - 1 - absorbed else float(((response - left @ explained) ** 2).sum())
    )
    return WideSpectrum(
        scaling, values, explained / np.sqrt(values), residual_share, None, (), rows, left, right
    )


def standardized_rows(rows: Rows, rounding: Array) -> tuple[Scaling, Array, Array]:
    """√w·Z and the response likewise, with the scaling that gave them."""
    x, means, inverse = _standardized(rows.x, rows, rounding[:-1])
    scaling, y = _with_response(rows, rounding, means, inverse)
    return scaling, x, y


def _with_response(rows: Rows, rounding: Array, means: Array, inverse: Array) -> tuple[Scaling, Array]:
    """The scaling of the terms and the response, and the standardized response."""
    response, (response_mean,), (response_inverse,) = _standardized(rows.y[:, None], rows, rounding[-1:])
    total_weight = len(rows) if rows.case_weights is None else float(rows.case_weights.sum())
    response_length = 1 / response_inverse if response_inverse else 0.0
    scaling = Scaling(
        rows.count, total_weight, True, means, inverse, response_mean, response_length, rows.log_weights
    )
    return scaling, response[:, 0]


def _by_singular_values(rows: Rows, scaling: Scaling, rounding: Array) -> tuple[Array, Array, Array]:
    scaled = _standardized(rows.x, rows, rounding[:-1])[0]
    right, roots, left_t = np.linalg.svd(scaled.T, full_matrices=False)
    offsets = scaling.means * scaling.inverse_lengths
    noise = rounding_noise(np.ones(len(offsets)), offsets, scaling.total_weight, rounding[:-1])
    floor = max(RESOLUTION * roots[0], float(np.linalg.norm(noise)) / np.sqrt(len(rows)))
    rank = min(int((roots > floor).sum()), len(rows) - 1 - scaling.absorbed)
    return left_t[:rank].T, roots[:rank] ** 2, right[:, :rank]


def _root_weights(rows: Rows) -> Array:
    return np.sqrt(rows.case_weights_or_ones)[:, None]


def _slabs(rows: Rows) -> list[slice]:
    width = max(_SLAB_CELLS // len(rows), 2 * len(rows))
    return [slice(start, start + width) for start in range(0, rows.x.shape[1], width)]


@np.errstate(invalid="ignore", over="ignore")
def _standardized(columns: Reals, rows: Rows, rounding: Array) -> tuple[Array, Array, Array]:
    """The columns centred, weighted and of length 1; their means; and their inverse lengths."""
    case_weights = rows.case_weights_or_ones
    # Differences from one row are small, so their mean is accurate however far off the origin is.
    centred = np.subtract(columns, columns[0], dtype=np.float64)
    offsets = case_weights @ centred / case_weights.sum()
    centred -= offsets
    if rows.case_weights is not None:
        centred *= _root_weights(rows)
    means = columns[0] + offsets
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    if not np.isfinite(lengths).all():
        raise FloatingPointError
    noise = rounding_noise(lengths, means, float(case_weights.sum()), rounding)
    inverse = reciprocal(lengths, lengths > noise)
    centred *= inverse
    return centred, means, inverse
