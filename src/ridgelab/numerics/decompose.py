"""From a summary to its spectrum: in doubles where they keep ten digits, in double-doubles elsewhere."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.dd import DD, Array
from ridgelab.numerics.elimination import RESOLUTION, Relation, dependences, graded_factor
from ridgelab.numerics.layers import layered
from ridgelab.numerics.spectrum import ExactSolution, Scaling, Spectrum, TallSpectrum, signs
from ridgelab.numerics.summary import Summary, reciprocal
from ridgelab.numerics.threads import quiet_blas

# The largest λmax/λmin at which an eigendecomposition in doubles serves. Its error is about 10⁻¹⁶
# times that ratio. With few terms the precise route is cheap, and is taken sooner.
_FEW_TERMS, _FEW_TERMS_RATIO, _RATIO, _QUICK_RATIO = 30, 1e2, 1e5, 1e8

# Past this many terms, a factorization in double-doubles takes too long, and the work goes by layers.
# A refit, of which there are many, goes by layers as soon as it has more than `_FEW_TERMS`.
_MANY_TERMS = 200

# However coarse the stored values, a residual sum of squares above this share of the total is real.
LARGEST_NOISE = 1e-20

# What double-double arithmetic leaves of a standardized coefficient that is exactly 0.
_ARITHMETIC_NOISE = 1e-26


def decompose(
    summary: Summary, *, intercept: bool = True, without: Sequence[int] = (), quick: bool = False
) -> Spectrum:
    """The spectrum of `summary`. Constant columns, and those listed in `without`, take no part.

    `quick` settles for eight digits, which is plenty for the many refits of a resampling.
    """
    if not intercept:
        summary = summary.about_zero()
    varying, lengths = summary.varying, summary.lengths
    varying[list(without)] = False
    scaling = Scaling(
        count=summary.count,
        total_weight=float(summary.total_weight.hi),
        intercept=intercept,
        means=summary.mean.hi[:-1],
        inverse_lengths=reciprocal(lengths, varying)[:-1],
        response_mean=float(summary.mean.hi[-1]),
        response_length=float(lengths[-1]) if varying[-1] else 0.0,
        log_weights=summary.log_weights,
        absorbed=summary.absorbed,
        absorbed_squares=summary.absorbed_squares,
    )
    active = np.flatnonzero(varying[:-1])
    part = summary if varying[:-1].all() else summary.with_terms(active.tolist())
    with quiet_blas(len(active)):
        if len(active) > _MANY_TERMS:
            spectrum = _in_layers(part, scaling, quick)
        else:
            precisely = (
                partial(_in_layers, quick=True) if quick and len(active) > _FEW_TERMS else _in_double_doubles
            )
            spectrum = _in_doubles(part, scaling, quick) or precisely(part, scaling)
    return _widened(spectrum, active)


def _in_doubles(summary: Summary, scaling: Scaling, quick: bool) -> TallSpectrum | None:
    joint, inverse = summary.correlations(), summary.inverse_lengths
    values, vectors = np.linalg.eigh(joint[:-1, :-1])
    values, vectors = values[::-1], vectors[:, ::-1]
    if len(values):
        ratio = _QUICK_RATIO if quick else _FEW_TERMS_RATIO if len(values) <= _FEW_TERMS else _RATIO
        if values[-1] <= max(values[0] / ratio, (summary.noise * inverse)[:-1].max() ** 2):
            return None
    vectors = vectors * signs(vectors)
    coordinates = joint[-1, :-1] @ vectors / values
    residual_share = float(joint[-1, -1] - values @ coordinates**2)
    projected = (summary.mean.hi * inverse)[:-1] @ vectors
    spectrum = TallSpectrum(scaling, values, coordinates, residual_share, None, (), vectors, projected)
    return _refined(spectrum, summary, quick)


def _in_layers(summary: Summary, scaling: Scaling, quick: bool) -> TallSpectrum:
    spectrum = layered(summary, scaling, _QUICK_RATIO if quick else _RATIO)
    relations = tuple(_in_original_units(relation, summary) for relation in spectrum.relations)
    residual_share = float(summary.varying[-1] - spectrum.values @ spectrum.coordinates**2)
    return _refined(replace(spectrum, relations=relations, residual_share=residual_share), summary, quick)


def _refined(spectrum: TallSpectrum, summary: Summary, quick: bool) -> TallSpectrum:
    """With least squares and its RSS from a step of iterative refinement in double-doubles, if needed."""
    if quick and spectrum.residual_share >= 1e-7 * (1 + spectrum.coordinates @ spectrum.coordinates):
        return spectrum
    inverse, standardized = summary.inverse_lengths, spectrum.expand(spectrum.coordinates)
    trial = np.append(standardized * inverse[:-1] * spectrum.scaling.response_length, -1.0)
    products = summary.times(trial[:, None])[:, 0]
    gradient = products.hi[:-1]
    step = inverse[:-1] * spectrum.expand(gradient * inverse[:-1] @ spectrum.vectors / spectrum.values)
    rss = (products * trial).sum().hi - step @ gradient
    share = _beyond_noise(rss * inverse[-1] ** 2, summary, standardized)
    solution = (
        None if spectrum.relations else _least_squares(summary, DD.of(trial[:-1]) - step, exact=not share)
    )
    return replace(spectrum, residual_share=share, solution=solution)


def _least_squares(summary: Summary, slopes: DD, *, exact: bool) -> ExactSolution:
    """The slopes and the intercept, with 0 for any whose part in the fitted values is only noise."""
    parts = slopes.hi * summary.lengths[:-1]
    share = np.sqrt(_noise_floor(summary, parts * summary.inverse_lengths[-1])) if exact else 0.0
    noise = max(share, _ARITHMETIC_NOISE) * summary.lengths[-1]
    slopes = slopes * np.where(np.abs(parts) > noise, 1.0, 0.0)
    intercept = float((summary.mean[-1] - (summary.mean[:-1] * slopes).sum()).hi)
    return ExactSolution(
        slopes.hi, intercept if abs(intercept) * np.sqrt(summary.total_weight.hi) > noise else 0.0
    )


def _noise_floor(summary: Summary, standardized: Array) -> float:
    """The share of the total sum of squares that rounding could leave in the residuals of an exact fit."""
    noise = np.maximum(summary.noise * summary.inverse_lengths, RESOLUTION / 10)
    return min(float(np.append(standardized, 1.0) ** 2 @ noise**2), LARGEST_NOISE)


def _beyond_noise(residual_share: float | Array, summary: Summary, standardized: Array) -> float:
    """`residual_share`, or 0 where the fit is exact but for rounding."""
    return float(residual_share) if residual_share > _noise_floor(summary, standardized) else 0.0


def _in_double_doubles(summary: Summary, scaling: Scaling) -> TallSpectrum:
    """With R = LL′ and L = VΣU′, any V′x is also ΣU′L⁻¹x, which is the more accurate for a small σ."""
    inverse = summary.inverse_lengths
    size = len(inverse) - 1
    joint = summary.scatter * inverse[:, None] * inverse[None, :]
    means = (summary.mean * inverse)[:-1]
    relations = dependences(joint[:-1, :-1], (summary.noise * inverse)[:-1])
    kept = sorted(set(range(size)) - {relation.term for relation in relations})
    factor = graded_factor(joint[:-1, :-1], DD.hstack([joint[:-1, -1:], means[:, None]]), kept)
    explained, whitened_means, whitener = factor[:, size], factor.hi[:, size + 1], factor[:, size + 2 :]
    standardized = (whitener * explained[:, None]).sum()
    residual_share = _beyond_noise(
        (joint[-1, -1] - (explained * explained).sum()).hi, summary, standardized.hi
    )

    vectors, roots, rotation = graded_svd(factor.hi[:, :size].T, ratio=1e-3)
    flips = signs(vectors)
    vectors, rotation = vectors * flips, rotation * flips
    coordinates = _better(standardized.hi[:, None], vectors, explained.hi[:, None], rotation, 1 / roots)[0]
    if relations:
        named = tuple(_in_original_units(relation, summary) for relation in relations)
        return TallSpectrum(
            scaling, roots**2, coordinates, residual_share, None, named, vectors, means.hi @ vectors
        )
    projected = _better(means.hi[:, None], vectors, whitened_means[:, None], rotation, roots)[0]
    basis = _better(np.eye(size), vectors, whitener.hi, rotation, roots)
    slopes = standardized * inverse[:-1] / inverse[-1] if inverse[-1] else standardized
    solution = _least_squares(summary, slopes, exact=not residual_share)
    return TallSpectrum(scaling, roots**2, coordinates, residual_share, solution, (), basis, projected)


def _better(direct: Array, vectors: Array, whitened: Array, rotation: Array, factors: Array) -> Array:
    """direct′V, which equals whitened′U·factors: each entry from the side whose rounding is less."""
    whitened_error = np.linalg.norm(whitened, axis=0)[:, None] * factors
    use_whitened = whitened_error < np.linalg.norm(direct, axis=0)[:, None]
    return np.where(use_whitened, whitened.T @ rotation * factors, direct.T @ vectors)


def _in_original_units(relation: Relation, summary: Summary) -> Relation:
    lengths, means = summary.lengths[:-1], summary.mean.hi[:-1]
    coefficients = relation.coefficients * lengths[relation.term] / lengths
    constant = means[relation.term] - coefficients @ means
    sizes = np.abs(means) + summary.deviations[:-1]
    rounding = 1e3 * summary.rounding.max() * (np.abs(coefficients) @ sizes)
    return Relation(relation.term, coefficients, float(constant) if abs(constant) > rounding else 0.0)


def _widened(spectrum: TallSpectrum, active: NDArray[np.intp]) -> TallSpectrum:
    """The spectrum of the active columns, with zeros put in for the others."""
    size = len(spectrum.scaling.means)
    if len(active) == size:
        return spectrum

    def spread(values: Array) -> Array:
        full = np.zeros((size, *values.shape[1:]))
        full[active] = values
        return full

    solution = spectrum.solution
    return replace(
        spectrum,
        basis=spread(spectrum.basis),
        solution=solution and replace(solution, slopes=spread(solution.slopes)),
        relations=tuple(
            Relation(int(active[relation.term]), spread(relation.coefficients), relation.constant)
            for relation in spectrum.relations
        ),
    )


def graded_svd(matrix: Array, *, ratio: float) -> tuple[Array, Array, Array]:
    """U, σ and V of a square or tall matrix UΣV′.

    The usual method errs by 10⁻¹⁶·σmax in every σ. So where σmin/σmax is below `ratio`, Jacobi's slower
    method takes over, which keeps the relative accuracy of each.
    """
    left, singular, right_t = np.linalg.svd(matrix, full_matrices=False)
    if singular[-1] >= ratio * singular[0]:
        return left, singular, right_t.T
    from scipy.linalg.lapack import dgejsv

    # The options say that rows and columns may be graded, and that no σ is to be cut or perturbed.
    scaled, left, right, work, _, failed = dgejsv(matrix, joba=2, jobr=0, jobp=0)
    if failed:
        raise np.linalg.LinAlgError("the singular value decomposition did not converge")
    return left, scaled * work[0] / work[1], right
