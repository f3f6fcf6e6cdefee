"""The errors of a fit on observations that it has not seen, which are given as rows or as their summary."""

from dataclasses import dataclass

import numpy as np

from ridgelab.numerics.criteria import Numbers
from ridgelab.numerics.dd import DD, Array, cross, power_of_two
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import Summary, reciprocal

_WELL_CONDITIONED = 1e-7
"""Above this least eigenvalue and residual share, doubles leave eight digits in a held-out error."""


def is_well_conditioned(spectrum: Spectrum) -> bool:
    return bool(min(spectrum.residual_share, *spectrum.values[-1:], 1.0) > _WELL_CONDITIONED)


def squared_errors(held_out: Rows | Summary, centre: Array, slopes: Array) -> Array:
    """The weighted sum for each column of `slopes`, in a fit that passes through the point `centre`."""
    if isinstance(held_out, Rows):
        fitted = np.subtract(held_out.x, centre[:-1], dtype=np.float64) @ slopes
        squares = ((held_out.y - centre[-1])[:, None] - fitted) ** 2
        case_weights = held_out.case_weights
        sums: Array = squares.sum(axis=0) if case_weights is None else case_weights @ squares
        return sums
    scatter, weights = _scatter_about(held_out, centre), np.vstack([-slopes, np.ones(slopes.shape[1])])
    errors: Array = np.einsum("ij,ij->j", weights, scatter.hi @ weights)
    if (errors < _WELL_CONDITIONED * (np.sqrt(scatter.hi.diagonal()) @ np.abs(weights)) ** 2).any():
        return np.maximum(_precise_products(scatter, weights).diagonal(), 0)
    return errors


def _scatter_about(part: Summary, centre: Array) -> DD:
    gap = part.mean - centre
    return part.scatter + (gap * part.total_weight)[:, None] * gap[None, :]


@dataclass(frozen=True, eq=False)
class ComponentErrors:
    """Held-out rows in the terms of a training spectrum and the response's units."""

    scores: Array
    residuals: Array
    """Of the training rows' least squares. Like `scores`, they carry the root of each row's weight."""
    values: Array
    coordinates: Array

    def errors(self, removed: Numbers) -> Numbers:
        """The weighted sum of squared errors for each column of α − γ, components by estimates."""
        sums: Numbers = ((self.residuals[:, None] + self.scores @ removed) ** 2).sum(axis=0)
        return sums

    def ridge_errors(self, k: Numbers) -> Numbers:
        """The weighted sum of squared errors of ridge at each k, real or complex."""
        return self.errors(self.coordinates[:, None] * k / (self.values[:, None] + k))


def component_errors(spectrum: Spectrum, held_out: Rows | Summary) -> ComponentErrors:
    if isinstance(held_out, Summary):
        return _of_summary(spectrum, held_out)
    scaling, roots = spectrum.scaling, np.sqrt(held_out.case_weights_or_ones)
    scores = spectrum.scores(held_out) * (scaling.response_length * roots[:, None])
    residuals = (held_out.y - scaling.response_mean) * roots - scores @ spectrum.coordinates
    return ComponentErrors(scores, residuals, spectrum.values, spectrum.coordinates)


def _of_summary(spectrum: Spectrum, part: Summary) -> ComponentErrors:
    """A few made-up rows with the same cross-products of scores and residuals as the real ones."""
    scaling = spectrum.scaling
    to_scores = spectrum.vectors * scaling.slope_units[:, None]
    transform = np.zeros((len(to_scores) + 1, spectrum.rank + 1))
    transform[:-1, :-1] = to_scores
    transform[:, -1] = np.append(-to_scores @ spectrum.coordinates, 1.0)
    scatter = _scatter_about(part, np.append(scaling.means, scaling.response_mean))
    if is_well_conditioned(spectrum):
        products = transform.T @ scatter.hi @ transform
    else:
        products = _precise_products(scatter, transform)
    lengths = np.sqrt(np.maximum(products.diagonal(), 0))
    inverse = reciprocal(lengths)
    values, vectors = np.linalg.eigh(products * inverse[:, None] * inverse)
    root = np.sqrt(np.maximum(values, 0))[:, None] * vectors.T * lengths
    return ComponentErrors(root[:, :-1], root[:, -1], spectrum.values, spectrum.coordinates)


def _precise_products(scatter: DD, transform: Array) -> Array:
    # Powers of two even out the units, without rounding, for products whose error is normwise.
    units = power_of_two(np.sqrt(scatter.hi.diagonal()))
    factors = 1 / units[:, None] / units
    scaled = DD(scatter.hi * factors, scatter.lo * factors)
    columns = DD.of(transform * units[:, None])
    return cross(columns, cross(scaled, columns)).hi
