"""Ridge and the elastic net for any family, along their penalties, by Newton's method.

With v the working weight of the model with no terms, and β the change in η for an SD of each term, a fit
minimizes deviance/(2nv) + penalty·(l1_ratio·‖β‖₁ + ½(1 − l1_ratio)·‖β‖²). Each step does that exactly for a
quadratic expansion of the deviance (Friedman, Hastie and Tibshirani 2010), starting from the nearest fit.

The work is in the terms' principal components, scaled to variance 1. There are no more of those than rows,
and collinear terms cost no digits.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import scipy  # It imports `linalg` on first use, which spares least squares' ridge the wait.

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.model.problem.family import GAUSSIAN, Family, Plane
from ridgelab.model.problem.likelihood import ROUNDING, Coordinates, Ending, Likelihood, Quadratic, Reader
from ridgelab.model.problem.maximum import ascent
from ridgelab.model.problem.problem import Problem
from ridgelab.model.problem.samples import SummarySample
from ridgelab.model.problem.separation import is_separated
from ridgelab.model.problem.working import unpenalized
from ridgelab.numerics.active_set import NORMAL_EQUATIONS
from ridgelab.numerics.dd import Array
from ridgelab.numerics.descent import Root, split
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.spectrum import Spectrum, TallSpectrum
from ridgelab.numerics.threads import quiet_blas

ROUGH, CLOSE, EXACT = 1e-3, 1e-4, 1e-7
"""A fit ends with a step that moves η by less than this, in root mean square. Its error is the square."""

# The expansions of so many fits are kept: enough for the best penalty and its neighbours.
_KEPT = 3

# Added to the Hessian, whose diagonal is near 1, since separated rows can leave it singular.
_JITTER = 1e-14

# A row with 1 − h below this decides its own fit.
_ALONE = 1e-10


class PenaltyPath(Likelihood):
    """The fits of one problem at one `l1_ratio`. Coefficients are η at the means, and then β."""

    jitter = _JITTER

    def __init__(self, problem: Problem, l1_ratio: float = 0.0) -> None:
        super().__init__(*Reader.of(problem).whitened(Coordinates.on(problem.spectrum)))
        self.l1_ratio, self.spectrum, null = l1_ratio, problem.spectrum, problem.null_plane
        scaling, self.separable = self.spectrum.scaling, False
        self.loadings = self.spectrum.vectors * np.sqrt(self.spectrum.values)
        self._basis = np.pad(self.loadings, (1, 0))
        self._basis[0, 0] = 1.0
        self._per_sd = scaling.inverse_lengths * np.sqrt(scaling.total_weight)
        self._known = {np.inf: np.append(null.height, null.slopes)}
        self._latest: dict[float, Quadratic] = {}

    def start_from_maximum(self) -> None:
        """Weak penalties start from maximum likelihood, whose θ may be turned from that of the path."""
        found, scaling = ascent(self.problem), self.spectrum.scaling
        units = np.append(1.0, scaling.lengths / np.sqrt(scaling.total_weight))
        to_coefficients = units[:, None] * Coordinates.of(self.problem).basis
        self._known[0.0] = coefficients = to_coefficients @ found.theta
        if self.mends:
            turn, last = self.theta(to_coefficients), found.last
            information = turn @ last.information @ turn.T
            self._latest[0.0] = Quadratic(coefficients, last.value, np.zeros(len(turn)), information)

    def at(self, penalty: float, tolerance: float = CLOSE) -> "PathFit":
        """It ends with a step from the exact information, which gives the fit its weights."""
        return self._fit(penalty, tolerance, lambda about, step, left: self._is_last(about, step, tolerance))

    def afresh(self, penalty: float) -> "PathFit":
        """Rough, but never with a neighbour's weights, which would tilt a criterion between near fits."""
        self._latest = {known: about._replace(exact=False) for known, about in self._latest.items()}
        return self.at(penalty, ROUGH)

    def coefficients_at(self, penalty: float, tolerance: float = CLOSE) -> Array:
        """Those of `at`, which can be had as closely without the weights."""

        def is_last(about: Quadratic, step: Array, left: float) -> bool:
            return left < tolerance**2 or self._is_last(about, step, tolerance)

        return self._fit(penalty, 0.0, is_last).coefficients

    def least_deviance(self) -> float:
        """With no penalty. Under separation it has this limit, though the coefficients have none."""
        enough = ROUNDING / self.nv

        def is_last(about: Quadratic, step: Array, left: float) -> bool:
            return about.exact and float(self.theta(step) @ about.score) < enough

        return self._fit(0.0, enough**0.5, is_last).deviance

    def _is_last(self, about: Quadratic, step: Array, tolerance: float) -> bool:
        return about.exact and self.length(step) < tolerance

    def _fit(self, penalty: float, tolerance: float, is_last: Ending) -> "PathFit":
        nearest = _nearest(list(self._known), penalty)
        about, step = self.descended(
            self._latest.get(nearest) or self.expanded(self._known[nearest]),
            lambda about: self._least(about, penalty) - about.coefficients,
            is_last,
            tolerance,
            partial(self._cost, penalty),
        )
        if step is None:
            raise FitError("not_converged", N_("The fit did not converge. Give a larger penalty."))
        self._known[penalty] = found = about.coefficients + step
        self._latest = dict([*self._latest.items(), (penalty, about)][-_KEPT:])
        return PathFit(self, penalty, found, about)

    def about_null(self) -> "PathFit":
        """The fit with no terms. It becomes the start for penalties near the least that leaves no term."""
        about = self.expanded(null := self._known[np.inf])
        if self.l1_ratio:
            self._known[float(np.abs(self.loadings @ about.score[1:]).max()) / self.l1_ratio] = null
        return PathFit(self, np.inf, null, about)

    def theta(self, coefficients: Array) -> Array:
        return self._basis.T @ coefficients

    def plane(self, coefficients: Array) -> Plane:
        return Plane(self.spectrum.scaling.means, float(coefficients[0]), coefficients[1:] * self._per_sd)

    def root(self, about: Quadratic) -> tuple[Array, Array]:
        """L and t, such that the expansion is ½‖t − L′c‖² in the components c, with the best intercept."""
        hessian, means = about.information, about.information[0, 1:] / about.information[0, 0]
        lower = np.linalg.cholesky(hessian[1:, 1:] - np.outer(means, hessian[0, 1:]))
        rest = scipy.linalg.solve_triangular(
            lower, about.score[1:] - means * about.score[0], lower=True, check_finite=False
        )
        return lower, self.theta(about.coefficients)[1:] @ lower + rest

    def _cost(self, penalty: float, coefficients: Array) -> float:
        beta, ratio = coefficients[1:], self.l1_ratio
        return penalty * float(ratio * np.abs(beta).sum() + (1 - ratio) / 2 * beta @ beta)

    def _least(self, about: Quadratic, penalty: float) -> Array:
        """The minimum of the expansion with the penalty."""
        now, spectrum = self.theta(about.coefficients), self.spectrum
        if not (self.l1_ratio and penalty):
            ridge = np.append(0.0, penalty / spectrum.values)
            new = now + np.linalg.solve(about.information + np.diag(ridge), about.score - ridge * now)
            return np.append(new[0], self.loadings @ (new[1:] / spectrum.values))
        if (found := self._with_same_signs(about, penalty)) is not None:
            return found
        lower, target = self.root(about)
        root = Root(spectrum.scaling, self.loadings @ lower, target, spectrum.rank < len(self.loadings))
        active = root.empty_set(np.array([penalty]), self.l1_ratio)
        active.start_from(about.coefficients[1:])
        beta = root.follow(active, np.array([penalty]), self.l1_ratio)[0]
        rise = about.score[0] - about.information[0, 1:] @ (beta @ self.loadings - now[1:])
        return np.append(now[0] + rise / about.information[0, 0], beta)

    def _with_same_signs(self, about: Quadratic, penalty: float) -> Array | None:
        """`_least` by one solve, if it has the same zeros and signs as the point of the expansion."""
        found, values, (l1, l2) = (
            about.coefficients.copy(),
            self.spectrum.values,
            split(np.array(penalty), self.l1_ratio),
        )
        signs, ridge, kept = np.sign(found), np.full(len(found), l2), found != 0
        signs[0], ridge[0], kept[0] = 0.0, 0.0, True
        if kept.sum() > len(values) + 1 or values[0] > NORMAL_EQUATIONS * values[-1]:
            return None
        basis, pull = self._basis[kept], (l1 * signs + ridge * found)[kept]
        bent = basis @ about.information
        step = np.linalg.solve(bent @ basis.T + np.diag(ridge[kept]), basis @ about.score - pull)
        found[kept] += step
        steepest = np.abs(self._basis[~kept] @ (about.score - step @ bent)).max(initial=0.0)
        return found if steepest <= l1 and (np.sign(found) == signs)[1:].all() else None


@dataclass(frozen=True, eq=False)
class PathFit:
    """The fit at one penalty."""

    path: PenaltyPath
    penalty: float
    coefficients: Array
    about: Quadratic
    """The last step's, whose weights are the fit's."""

    @property
    def plane(self) -> Plane:
        return self.path.plane(self.coefficients)

    @property
    def deviance(self) -> float:
        about = self.about
        step = self.path.theta(self.coefficients - about.coefficients)
        return 2 * self.path.nv * (about.value - float(step @ (about.score - about.information @ step / 2)))

    @cached_property
    def _factor(self) -> Array:
        """F, such that FF′ is the inverse of the penalized Hessian, in the directions of the terms kept."""
        path, kept = self.path, np.flatnonzero(self.coefficients[1:])
        spanned = path.loadings[kept] if path.l1_ratio else np.diag(np.sqrt(path.spectrum.values))
        if len(spanned) > path.spectrum.rank:
            spanned = np.asarray(np.linalg.qr(spanned, "r"))
        basis = np.zeros((len(spanned) + 1, path.spectrum.rank + 1))
        basis[0, 0], basis[1:, 1:] = 1.0, spanned
        ridge = np.append(0.0, np.full(len(spanned), self.penalty * (1 - path.l1_ratio) + _JITTER))
        lower = np.linalg.cholesky(basis @ self.about.information @ basis.T + np.diag(ridge))
        factor: Array = scipy.linalg.solve_triangular(lower, basis, lower=True, check_finite=False).T
        return factor

    @property
    def effective_df(self) -> float:
        """The trace of the hat matrix, without the intercept."""
        return float((self.about.information @ self._factor * self._factor).sum()) - 1

    def left_out_losses(self) -> Array:
        """The weighted sums of the leave-one-out deviances, and of their squares.

        One Newton step from the fit takes a row's η to η − (z − η)·h/(1 − h) (Rad and Maleki 2020).
        """
        path = self.path
        with quiet_blas(path.spectrum.rank):
            factor, theta = self._factor / np.sqrt(path.nv), path.theta(self.coefficients)
        return path.reader.map_rows(partial(_left_out, path.family, path.frame, theta, factor))

    @cached_property
    def spectrum(self) -> Spectrum:
        """Of the working response at this fit's weights. Its estimate at this penalty is the fit itself."""
        path, about, plain = self.path, self.about, self.path.spectrum
        with quiet_blas(plain.rank):
            (lower, target), weight = path.root(about), about.information[0, 0]
            turn, singular, rotation = np.linalg.svd(np.sqrt(plain.values)[:, None] * lower)
            vectors = plain.vectors @ turn
        inverse_lengths = plain.scaling.inverse_lengths / np.sqrt(path.v)
        shift = path.loadings @ about.information[0, 1:] / weight * plain.scaling.lengths
        scaling = replace(
            plain.scaling,
            total_weight=weight * path.nv,
            means=plain.scaling.means + shift / np.sqrt(plain.scaling.total_weight),
            inverse_lengths=inverse_lengths,
            response_mean=(about.information[0] @ path.theta(about.coefficients) + about.score[0]) / weight,
            response_length=np.sqrt(path.nv),
        )
        return TallSpectrum(
            scaling,
            singular**2,
            rotation @ target / singular,
            plain.df_residual / path.nv,  # What gives the family's dispersion, which is 1.
            None,
            plain.relations,
            vectors,
            scaling.means * inverse_lengths @ vectors,
        )


def has_maximum(problem: Problem) -> bool:
    """Whether the likelihood has a maximum with no penalty."""
    return problem.has_least_squares and not is_separated(problem)


def at_weights(problem: Problem) -> Problem:
    """The terms under the weights of the fit with no penalty, by which their collinearity is judged."""
    if problem.family == GAUSSIAN or not problem.has_least_squares:
        return problem
    return problem.remembered(at_weights, lambda: SummarySample(problem.design, unpenalized(problem).summary))


def _nearest(known: list[float], penalty: float) -> float:
    """By ratio, where the fit with no terms is the farthest, and one with no penalty the next."""
    return known[int(np.abs(np.log(np.maximum(known, 1e-100)) - np.log(max(penalty, 1e-100))).argmin())]


def _left_out(family: Family, frame: Coordinates, theta: Array, factor: Array, rows: Rows) -> Array:
    """Of a row with a frequency, one observation is left out."""
    cases, spread = rows.case_weights_or_ones, factor.T @ (columns := frame.columns(rows)).T
    z, w = family.working(rows.y, eta := columns @ theta)
    own = cases if rows.counts is None else cases / np.maximum(rows.counts, 1)
    h = w * own * np.einsum("ij,ij->j", spread, spread)
    losses = family.loss(rows.y, eta - (z - eta) * h / np.maximum(1 - h, _ALONE))
    return np.array([cases @ losses, cases @ losses**2])
