"""The eigenvectors of a large correlation matrix, to ten digits however small their eigenvalues.

A decomposition in doubles resolves only the eigenvalues within some ratio of the largest. Those make a
layer. The vectors that are left are multiplied by the matrix in double-doubles and decomposed again, which
gives the next layer. So a few dependences among thousands of terms cost little more than none.
"""

import numpy as np

from ridgelab.numerics.dd import Array
from ridgelab.numerics.elimination import RESOLUTION, Relation
from ridgelab.numerics.spectrum import Scaling, TallSpectrum, signs
from ridgelab.numerics.summary import Summary

# How many factors common to the terms are looked for, and how far each must stand above the other
# eigenvalues for this many multiplications to find it.
_FACTORS, _GAP, _ITERATIONS = 16, 30.0, 12


def layered(summary: Summary, scaling: Scaling, ratio: float) -> TallSpectrum:
    """The spectrum, with no residual share yet, and with standardized coefficients in its relations.

    Every predictor must vary. A layer's eigenvalues are within `ratio` of each other.
    """
    inverse = summary.inverse_lengths
    joint = summary.correlations()
    sides = np.array([joint[-1, :-1], (summary.mean.hi * inverse)[:-1]])
    values, vectors, scale = _first_layer(joint[:-1, :-1])
    del joint
    projections = sides @ vectors
    done = int((values > scale / ratio).sum())
    while done < len(values):
        known, rest = vectors[:, :done], vectors[:, done:]
        raw = np.vstack([rest * inverse[:-1, None], np.zeros(rest.shape[1])])
        products = summary.times(raw).hi * inverse[:, None]
        projected = np.array([products[-1], summary.mean_times(raw)])
        # Rounding has left these vectors slightly correlated with those of the layers above.
        overlap = known.T @ products[:-1]
        slopes = overlap / values[:done, None]
        inner, rotation = np.linalg.eigh(rest.T @ products[:-1] - overlap.T @ slopes)
        values[done:], rotation = inner[::-1], np.ascontiguousarray(rotation[:, ::-1])
        rest[:] = (rest - known @ slopes) @ rotation
        projections[:, done:] = (projected - projections[:, :done] @ slopes) @ rotation
        if inner[-1] <= RESOLUTION**2:
            break
        done += int((inner > inner[-1] / ratio).sum())

    variances = np.maximum((summary.noise * inverse)[:-1], RESOLUTION) ** 2
    real = values > np.einsum("i,ij,ij->j", variances, vectors, vectors)
    order = np.flatnonzero(real)[np.argsort(-values[real], kind="stable")]
    null, values, vectors = vectors.T[~real], values[order], vectors[:, order]
    inflation = np.einsum("ij,ij,j->i", vectors, vectors, 1 / values)
    relations, flips = tuple(_relations(null, variances, inflation)), signs(vectors)
    vectors *= flips
    correlations, means = projections[:, order] * flips
    return TallSpectrum(scaling, values, correlations / values, np.nan, None, relations, vectors, means)


def _first_layer(correlations: Array) -> tuple[Array, Array, float]:
    """The eigenvalues, largest first, their vectors, and the size that their rounding is relative to.

    Common factors are taken out of `correlations` first, so that their size does not blur the others.
    """
    large, factors, next_value = _common_factors(correlations)
    if not len(large):
        values, vectors = np.linalg.eigh(correlations)
        return values[::-1].copy(), np.ascontiguousarray(vectors[:, ::-1]), float(values[-1])
    # That leaves each factor a negative eigenvalue, which sets it apart.
    floor = max(next_value, 1.0)
    correlations -= (factors * (large + floor)) @ factors.T
    values, vectors = np.linalg.eigh(correlations)
    values, vectors = values[len(large) :], vectors[:, len(large) :]
    vectors -= factors @ (factors.T @ vectors)
    scale = max(float(values[-1]), np.sqrt(len(correlations)) / 2)
    return np.append(large, values[::-1]), np.hstack([factors, vectors[:, ::-1]]), scale


def _common_factors(correlations: Array) -> tuple[Array, Array, float]:
    """By subspace iteration: eigenvalues far above the rest, their vectors, and about the next eigenvalue."""
    size = len(correlations)
    products = np.random.default_rng(0).standard_normal((size, min(_FACTORS, size)))
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(products)[0]
        products = correlations @ basis
    values, rotation = np.linalg.eigh(basis.T @ products)
    values, rotation = values[::-1], rotation[:, ::-1]
    count = int((values > _GAP * max(values[-1], 1.0)).sum())
    return values[:count], basis @ rotation[:, :count], float(values[count])


def _relations(null: Array, variances: Array, inflation: Array) -> list[Relation]:
    """From the rows of `null`, a relation for each column that earlier columns explain, in their order.

    A column takes part in a relation if leaving it out would lengthen the residual beyond rounding.
    """
    terms: list[int] = []
    floors = null**2 @ variances
    for term in reversed(range(null.shape[1])):
        if (done := len(terms)) == len(null):
            break
        shares = null[done:, term] ** 2 / floors[done:]
        if shares.max() <= inflation[term]:
            continue
        best = done + int(shares.argmax())
        null[[done, best]] = null[[best, done]]
        pivot = null[done] / null[done, term]
        null -= null[:, term, None] * pivot
        null[done] = pivot
        floors = np.einsum("ij,ij,j->i", null, null, variances)
        terms.append(term)
    relations = []
    for term, row, floor in zip(terms, null, floors, strict=False):
        earlier = (np.arange(len(row)) < term) & (row != 0)
        takes_part = earlier & (row**2 > floor * inflation)
        relations.append(Relation(term, np.where(takes_part if takes_part.any() else earlier, -row, 0.0)))
    return relations[::-1]
