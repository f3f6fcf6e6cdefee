"""Cross-validation that centres and scales afresh in each fold.

A `Sample` is the data that a tuning may look at. Each of its folds has a training `Sample`, which
can be split again, so a choice of k can be repeated inside the folds that judge it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from operator import add

import numpy as np

from ridgelab import progress
from ridgelab.i18n import N_
from ridgelab.model import Model
from ridgelab.numerics.criteria import Numbers
from ridgelab.numerics.dd import DD, Array, cross
from ridgelab.numerics.decompose import decompose
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.leave_one_out import Scored
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.search import best_k
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import Summary, reciprocal
from ridgelab.numerics.wide import spectrum_of
from ridgelab.options import checked_integer
from ridgelab.problem.assignment import FOLDS, counts_of, fold_shares, observations_before, portion
from ridgelab.problem.fold_summaries import fold_summaries, without_each
from ridgelab.tuning.minimizers import gcv_k
from ridgelab.tuning.press import least_press_k

MAX_LEAVE_ONE_OUT = 100
"""Up to this many observations, each is a fold of its own."""

# With very many terms, even a hundred refits take too long: the most multiplications to spend on them.
_MAX_REFIT_WORK = 2e9

# Above this least eigenvalue and residual share, doubles leave eight digits in a held-out error.
_WELL_CONDITIONED = 1e-7

# Past this leverage a row all but decides its own fit, and only a refit tells its held-out error.
_MAX_LEVERAGE = 0.999

# In an exact fit, held-out errors shorter than this share of the response are the refits' rounding.
_EXACT = 1e-9


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The rows that a fold holds out, in the terms of its training spectrum and the response's units."""

    scores: Array
    residuals: Array
    """Of the training rows' least squares. Like `scores`, they carry the root of each row's weight."""
    values: Array
    coordinates: Array

    def errors(self, removed: Numbers) -> Numbers:
        """The weighted sum of squared errors for each column of α − γ, components by estimates."""
        return ((self.residuals[:, None] + self.scores @ removed) ** 2).sum(axis=0)

    def error(self, estimate: Estimate) -> float:
        """The weighted sum of squared errors of an estimate on the training spectrum."""
        return float(self.errors(estimate.removed[:, None])[0])

    def ridge_errors(self, k: Numbers) -> Numbers:
        """The weighted sum of squared errors of ridge at each k, real or complex."""
        return self.errors(self.coordinates[:, None] * k / (self.values[:, None] + k))


@dataclass(frozen=True, eq=False)
class Fold:
    training: "Sample"
    held_out: HeldOut


class Sample(ABC):
    """Observations that can be fitted, and split into folds."""

    @property
    @abstractmethod
    def spectrum(self) -> Spectrum: ...

    @property
    @abstractmethod
    def fold_count(self) -> int: ...

    @property
    def leaves_one_out(self) -> bool:
        return False

    @abstractmethod
    def folds(self) -> Iterator[Fold]:
        """Each fold, computed as it is asked for. A training spectrum may have a rank of 0."""

    @abstractmethod
    def least_press_k(self) -> float:
        """The k with the least leave-one-out error at this sample's own scaling."""

    def rmse(self, errors: Numbers) -> Numbers:
        """From squared errors summed over the folds to their root mean, in the response's units."""
        scaling = self.spectrum.scaling
        noise = 0.0 if self.spectrum.residual_share else _EXACT * scaling.response_length
        return np.where(np.sqrt(errors) <= noise, 0.0, np.sqrt(errors / scaling.total_weight))

    def cross_validate(self, estimators: Sequence[Callable[["Sample"], Estimate]]) -> Array:
        """The RMSE of each estimator, refitted on each fold's training sample."""
        errors = np.zeros(len(estimators))
        for done, fold in enumerate(self.folds(), start=1):
            spectrum = fold.training.spectrum
            if spectrum.rank and spectrum.scaling.response_length:
                errors += [fold.held_out.error(estimator(fold.training)) for estimator in estimators]
            else:  # There is nothing to learn from, and every estimator predicts the mean.
                errors += fold.held_out.error(Estimate.ridge(spectrum, 0.0))
            progress.advance(N_("Cross-validating"), done, self.fold_count)
        return self.rmse(errors)

    def least_squares_rmse(self) -> float:
        """The cross-validated RMSE of least squares."""
        return float(self.cross_validate([lambda training: Estimate.ridge(training.spectrum, 0.0)])[0])


@dataclass(frozen=True, eq=False)
class RowSample(Sample):
    """Rows held in memory."""

    rows: Rows
    rounding: Array
    seed: int

    @cached_property
    def spectrum(self) -> Spectrum:
        return spectrum_of(self.rows, self.rounding, quick=True)

    @property
    def leaves_one_out(self) -> bool:
        count, terms = self.rows.count, self.rows.x.shape[1]
        work = count**2 * terms * min(count, terms)
        return count <= FOLDS or (count <= MAX_LEAVE_ONE_OUT and work <= _MAX_REFIT_WORK)

    @property
    def fold_count(self) -> int:
        return len(self.rows) if self.leaves_one_out else FOLDS

    def folds(self) -> Iterator[Fold]:
        counts = counts_of(self.rows)
        if self.leaves_one_out:
            # A row's observations are alike, so leaving out one of them stands for each in turn.
            judged, removed = np.diag(counts), np.diag(np.minimum(counts, 1))
        else:
            judged = removed = fold_shares(self.rows, observations_before(self.rows), self.seed)
        for held, gone in zip(judged, removed, strict=True):
            training = RowSample(portion(self.rows, counts - gone), self.rounding, self.seed)
            yield Fold(training, _held_out_rows(training.spectrum, portion(self.rows, held)))

    def least_press_k(self) -> float:
        return best_k(Scored.of(self.spectrum, self.rows).press, self.spectrum.values)

    def least_squares_rmse(self) -> float:
        """Scaling is nothing to least squares, so the leverages give its errors without any refit."""
        spectrum, rows, counts = self.spectrum, self.rows, counts_of(self.rows)
        if (
            self.leaves_one_out
            and min(spectrum.residual_share, *spectrum.values[-1:], 1.0) > _WELL_CONDITIONED
        ):
            weights = (counts if rows.case_weights is None else rows.case_weights) / np.maximum(counts, 1)
            leverages = weights * (
                1 / spectrum.scaling.total_weight + spectrum.scores(rows) ** 2 @ (1 / spectrum.values)
            )
            if leverages.max() < _MAX_LEVERAGE:
                errors = _held_out_rows(spectrum, rows).residuals / (1 - leverages)
                return float(self.rmse(errors @ errors))
        return super().least_squares_rmse()


@dataclass(frozen=True, eq=False)
class SummarySample(Sample):
    """The summaries of some folds. Nothing here depends on the number of rows."""

    parts: tuple[Summary, ...]
    total: Summary | None = None
    """Their sum, where it is at hand."""

    @cached_property
    def spectrum(self) -> Spectrum:
        summary = self.total or reduce(add, self.parts)
        # A column that varies only in the other folds is left with arithmetic error for a length.
        constant = np.flatnonzero(summary.lengths**2 <= 1e3 * summary.error)
        return decompose(summary, without=constant.tolist(), quick=True)

    @property
    def fold_count(self) -> int:
        return len(self.parts)

    def folds(self) -> Iterator[Fold]:
        for index, (part, rest) in enumerate(zip(self.parts, without_each(self.parts), strict=True)):
            training = SummarySample(self.parts[:index] + self.parts[index + 1 :], rest)
            yield Fold(training, _held_out_summary(training.spectrum, part))

    def least_press_k(self) -> float:
        """Summaries hold no leverages. Taking them as equal gives GCV."""
        return gcv_k(self.spectrum)


class ModelSample(Sample):
    """A model's own rows. They are read when the folds are first asked for, and only then."""

    def __init__(self, model: Model, seed: int = 0) -> None:
        self.model = model
        self.seed = checked_integer("seed", seed, 0)
        self._whole: tuple[ModelSample, Sequence[int]] | None = None

    def keep(self, indices: Sequence[int]) -> "ModelSample":
        """The sample of the terms at these positions, with the same folds and no further reading."""
        sample = ModelSample(self.model.keep(indices), self.seed)
        sample._whole = self, indices
        return sample

    @cached_property
    def _data(self) -> RowSample | SummarySample:
        model = self.model
        if self._whole is not None:
            whole, indices = self._whole[0]._data, self._whole[1]
            if isinstance(whole, RowSample):
                return RowSample(whole.rows.with_terms(indices), model.rounding, self.seed)
            return SummarySample(tuple(part.with_terms(indices) for part in whole.parts))
        # Rows this few take less room than ten summaries, and a fold of them may be wide.
        if model.n <= MAX_LEAVE_ONE_OUT or model.rows_used <= 2 * len(model.names):
            return RowSample(model.all_rows(), model.rounding, self.seed)
        return SummarySample(fold_summaries(model, self.seed, counted=bool(model.weighting.frequencies)))

    @property
    def spectrum(self) -> Spectrum:
        return self.model.spectrum

    @property
    def leaves_one_out(self) -> bool:
        return self._data.leaves_one_out

    @property
    def fold_count(self) -> int:
        return self._data.fold_count

    def folds(self) -> Iterator[Fold]:
        return self._data.folds()

    def least_press_k(self) -> float:
        return least_press_k(self.model)

    def least_squares_rmse(self) -> float:
        return self._data.least_squares_rmse()


def least_cross_validated_k(sample: Sample) -> float:
    """The k with the least error over the folds."""
    held_out = [fold.held_out for fold in sample.folds()]
    return best_k(lambda k: reduce(add, (part.ridge_errors(k) for part in held_out)), sample.spectrum.values)


def _held_out_rows(spectrum: Spectrum, rows: Rows) -> HeldOut:
    scaling = spectrum.scaling
    roots = np.ones(len(rows)) if rows.case_weights is None else np.sqrt(rows.case_weights)
    scores = spectrum.scores(rows) * (scaling.response_length * roots[:, None])
    residuals = (rows.y - scaling.response_mean) * roots - scores @ spectrum.coordinates
    return HeldOut(scores, residuals, spectrum.values, spectrum.coordinates)


def _held_out_summary(spectrum: Spectrum, part: Summary) -> HeldOut:
    """A few made-up rows with the same cross-products of scores and residuals as the real ones."""
    scaling = spectrum.scaling
    to_scores = spectrum.vectors * (scaling.inverse_lengths * scaling.response_length)[:, None]
    transform = np.zeros((len(to_scores) + 1, spectrum.rank + 1))
    transform[:-1, :-1] = to_scores
    transform[:, -1] = np.append(-to_scores @ spectrum.coordinates, 1.0)
    gap = part.mean - np.append(scaling.means, scaling.response_mean)
    scatter = part.scatter + (gap * part.total_weight)[:, None] * gap[None, :]
    if min(spectrum.residual_share, *spectrum.values[-1:], 1.0) > _WELL_CONDITIONED:
        products = transform.T @ scatter.hi @ transform
    else:
        products = _precise_products(scatter, transform)
    lengths = np.sqrt(np.maximum(products.diagonal(), 0))
    inverse = reciprocal(lengths, lengths > 0)
    values, vectors = np.linalg.eigh(products * inverse[:, None] * inverse)
    root = np.sqrt(np.maximum(values, 0))[:, None] * vectors.T * lengths
    return HeldOut(root[:, :-1], root[:, -1], spectrum.values, spectrum.coordinates)


def _precise_products(scatter: DD, transform: Array) -> Array:
    # Powers of two even out the units, without rounding, for products whose error is normwise.
    units = np.ldexp(1.0, np.frexp(np.sqrt(scatter.hi.diagonal()))[1])
    scaled = DD(*map(partial(np.multiply, 1 / units[:, None] / units), (scatter.hi, scatter.lo)))
    columns = DD.of(transform * units[:, None])
    return cross(columns, cross(scaled, columns)).hi
