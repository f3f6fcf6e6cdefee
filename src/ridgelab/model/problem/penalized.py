"""Ridge and the elastic net for any family, along their penalties, by Newton's method.

With v the working weight of the model with no terms, and β the change in η for an SD of each term, a fit
minimizes deviance/(2nv) + penalty·(l1_ratio·‖β‖₁ + ½(1 − l1_ratio)·‖β‖²). Each step does that exactly for a
quadratic expansion of the deviance (Friedman, Hastie and Tibshirani 2010), starting from the nearest fit.

The work is in the terms' principal components, scaled to variance 1. There are no more of those than rows,
and collinear terms cost no digits.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np
import scipy  # It imports `linalg` on first use, which spares least squares' ridge the wait.

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.model.problem.family import GAUSSIAN, Family, Plane
from ridgelab.model.problem.likelihood import Reader
from ridgelab.model.problem.problem import Problem
from ridgelab.model.problem.samples import SummarySample
from ridgelab.model.problem.separation import is_separated
from ridgelab.model.problem.working import unpenalized
from ridgelab.numerics.active_set import NORMAL_EQUATIONS
from ridgelab.numerics.dd import Array
from ridgelab.numerics.descent import Root, split
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.spectrum import Scaling, Spectrum, TallSpectrum
from ridgelab.numerics.threads import map_reduce

ROUGH, CLOSE, EXACT = 1e-3, 1e-4, 1e-7
"""A fit ends with a step that moves η by less than this, in root mean square. Its error is the square."""

_MAX_STEPS = 200

# The expansions of so many fits are kept: enough for the best penalty and its neighbours.
_KEPT = 3

# A smaller change in a deviance may be rounding.
_ROUNDING = 1e-9

# So many blocks go to a thread at a time.
_TASK = 8

# Added to the Hessian, whose diagonal is near 1, since separated rows can leave it singular.
_JITTER = 1e-14

# A row with 1 − h below this decides its own fit.
_ALONE = 1e-10


class _Block(NamedTuple):
    """Some rows, with a 1 and their components for the terms."""

    rows: Rows
    weights: Array


@dataclass(frozen=True, eq=False)
class _Expansion:
    """The deviance over 2nv about some coefficients, to the second order in the components."""

    coefficients: Array
    value: float
    descent: Array
    """Minus the gradient."""
    hessian: Array


class PenaltyPath:
    """The fits of one problem at one `l1_ratio`. Coefficients are η at the means, and then β."""

    def __init__(self, problem: Problem, l1_ratio: float = 0.0) -> None:
        self.problem, self.l1_ratio, self.family = problem, l1_ratio, problem.family
        self.spectrum, null = problem.spectrum, problem.null_plane
        scaling = self.spectrum.scaling
        self.v = self.family.working(np.array([scaling.response_mean]), np.array([null.height]))[1].item()
        self.nv = self.v * scaling.total_weight
        self.loadings = self.spectrum.vectors * np.sqrt(self.spectrum.values)
        self._basis = np.pad(self.loadings, (1, 0))
        self._basis[0, 0] = 1.0
        self._per_sd = scaling.inverse_lengths * np.sqrt(scaling.total_weight)
        whitener = self.spectrum.vectors / np.sqrt(self.spectrum.values) * self._per_sd[:, None]
        self._blocks = partial(_blocks, scaling, whitener)
        reader = Reader.of(problem)
        self._held = reader.map_rows(partial(_listed, self._blocks)) if reader.held else None
        self._known = {np.inf: np.append(null.height, null.slopes)}
        self._latest: dict[float, _Expansion] = {}

    def start_from(self, plane: Plane, penalty: float = 0.0) -> None:
        """Take `plane` as a good start for penalties near this one."""
        scaling = self.spectrum.scaling
        height = float(plane.at(scaling.means))
        self._known[penalty] = np.append(height, plane.slopes * scaling.lengths / scaling.total_weight**0.5)

    def at(self, penalty: float, tolerance: float = CLOSE) -> "PathFit":
        return self._descended(penalty, lambda step, about: np.linalg.norm(step) < tolerance)

    def least_deviance(self) -> float:
        """With no penalty. Under separation it has this limit, though the coefficients have none."""
        enough = _ROUNDING / self.nv
        return self._descended(0.0, lambda step, about: float(step @ about.descent) < enough).deviance

    def _descended(
        self, penalty: float, is_last: Callable[[Array, _Expansion], bool | np.bool_]
    ) -> "PathFit":
        """A step that does not lower the objective is halved."""
        nearest = _nearest(list(self._known), penalty)
        about = self._latest.get(nearest) or self._expanded(self._known[nearest])
        for _ in range(_MAX_STEPS):
            found = self._least(about, penalty)
            step = found - about.coefficients
            if is_last(self.components(step), about):
                self._known[penalty] = found
                self._latest = dict([*self._latest.items(), (penalty, about)][-_KEPT:])
                return PathFit(self, penalty, found, about)
            limit = self._objective(about, penalty) * (1 + _ROUNDING)
            moves = (self._expanded(about.coefficients + step / 2**half) for half in range(_MAX_STEPS))
            about = next((moved for moved in moves if self._objective(moved, penalty) <= limit), about)
        raise FitError("not_converged", N_("The fit did not converge. Give a larger penalty."))

    def about_null(self) -> "PathFit":
        """The fit with no terms."""
        null = self._known[np.inf]
        return PathFit(self, np.inf, null, self._expanded(null))

    def components(self, coefficients: Array) -> Array:
        return self._basis.T @ coefficients

    def plane(self, coefficients: Array) -> Plane:
        return Plane(self.spectrum.scaling.means, float(coefficients[0]), coefficients[1:] * self._per_sd)

    def summed(self, work: Callable[[_Block], Array]) -> Array:
        if self._held is None:
            blocks = self._blocks  # A cluster is sent this, and not the model.
            return self.problem.map_rows(lambda rows: _total(work, blocks(rows)))
        tasks = (self._held[at : at + _TASK] for at in range(0, len(self._held), _TASK))
        total: Array | None = map_reduce(partial(_total, work), operator.add, tasks)
        assert total is not None
        return total

    def root(self, about: _Expansion) -> tuple[Array, Array]:
        """L and t, such that the expansion is ½‖t − L′c‖² in the components c, with the best intercept."""
        hessian, means = about.hessian, about.hessian[0, 1:] / about.hessian[0, 0]
        lower = np.linalg.cholesky(hessian[1:, 1:] - np.outer(means, hessian[0, 1:]))
        rest = scipy.linalg.solve_triangular(
            lower, about.descent[1:] - means * about.descent[0], lower=True, check_finite=False
        )
        return lower, self.components(about.coefficients)[1:] @ lower + rest

    def _expanded(self, coefficients: Array) -> _Expansion:
        sums = self.summed(partial(_derivatives, self.family, self.components(coefficients))) / self.nv
        hessian = sums[:-2] + _JITTER * np.eye(sums.shape[1])
        return _Expansion(coefficients, float(sums[-1, 0]) / 2, sums[-2], hessian)

    def _objective(self, about: _Expansion, penalty: float) -> float:
        beta, ratio = about.coefficients[1:], self.l1_ratio
        return about.value + penalty * float(ratio * np.abs(beta).sum() + (1 - ratio) / 2 * beta @ beta)

    def _least(self, about: _Expansion, penalty: float) -> Array:
        """The minimum of the expansion with the penalty."""
        now, spectrum = self.components(about.coefficients), self.spectrum
        if not (self.l1_ratio and penalty):
            ridge = np.append(0.0, penalty / spectrum.values)
            new = now + np.linalg.solve(about.hessian + np.diag(ridge), about.descent - ridge * now)
            return np.append(new[0], self.loadings @ (new[1:] / spectrum.values))
        if (found := self._with_same_signs(about, penalty)) is not None:
            return found
        lower, target = self.root(about)
        root = Root(spectrum.scaling, self.loadings @ lower, target, spectrum.rank < len(self.loadings))
        active = root.empty_set(np.array([penalty]), self.l1_ratio)
        active.start_from(about.coefficients[1:])
        beta = root.follow(active, np.array([penalty]), self.l1_ratio)[0]
        rise = about.descent[0] - about.hessian[0, 1:] @ (beta @ self.loadings - now[1:])
        return np.append(now[0] + rise / about.hessian[0, 0], beta)

    def _with_same_signs(self, about: _Expansion, penalty: float) -> Array | None:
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
        bent = basis @ about.hessian
        step = np.linalg.solve(bent @ basis.T + np.diag(ridge[kept]), basis @ about.descent - pull)
        found[kept] += step
        steepest = np.abs(self._basis[~kept] @ (about.descent - step @ bent)).max(initial=0.0)
        return found if steepest <= l1 and (np.sign(found) == signs)[1:].all() else None


@dataclass(frozen=True, eq=False)
class PathFit:
    """The fit at one penalty."""

    path: PenaltyPath
    penalty: float
    coefficients: Array
    about: _Expansion
    """The last step's, whose weights are the fit's."""

    @property
    def plane(self) -> Plane:
        return self.path.plane(self.coefficients)

    @property
    def deviance(self) -> float:
        about = self.about
        step = self.path.components(self.coefficients - about.coefficients)
        return 2 * self.path.nv * (about.value - float(step @ (about.descent - about.hessian @ step / 2)))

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
        lower = np.linalg.cholesky(basis @ self.about.hessian @ basis.T + np.diag(ridge))
        factor: Array = scipy.linalg.solve_triangular(lower, basis, lower=True, check_finite=False).T
        return factor

    @property
    def effective_df(self) -> float:
        """The trace of the hat matrix, without the intercept."""
        return float((self.about.hessian @ self._factor * self._factor).sum()) - 1

    def left_out_losses(self) -> Array:
        """The weighted sums of the leave-one-out deviances, and of their squares.

        One Newton step from the fit takes a row's η to η − (z − η)·h/(1 − h) (Rad and Maleki 2020).
        """
        path = self.path
        factor = self._factor / np.sqrt(path.nv)
        return path.summed(partial(_left_out, path.family, path.components(self.coefficients), factor))

    @cached_property
    def spectrum(self) -> Spectrum:
        """Of the working response at this fit's weights. Its estimate at this penalty is the fit itself."""
        path, about, plain = self.path, self.about, self.path.spectrum
        (lower, target), weight = path.root(about), about.hessian[0, 0]
        turn, singular, rotation = np.linalg.svd(np.sqrt(plain.values)[:, None] * lower)
        inverse_lengths = plain.scaling.inverse_lengths / np.sqrt(path.v)
        shift = path.loadings @ about.hessian[0, 1:] / weight * plain.scaling.lengths
        scaling = replace(
            plain.scaling,
            total_weight=weight * path.nv,
            means=plain.scaling.means + shift / np.sqrt(plain.scaling.total_weight),
            inverse_lengths=inverse_lengths,
            response_mean=(about.hessian[0] @ path.components(about.coefficients) + about.descent[0])
            / weight,
            response_length=np.sqrt(path.nv),
        )
        vectors = plain.vectors @ turn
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


def _blocks(scaling: Scaling, whitener: Array, rows: Rows) -> Iterator[_Block]:
    for piece in rows.pieces():
        components = np.empty((len(piece), whitener.shape[1] + 1), order="F")
        components[:, 0] = scaling.intercept
        np.matmul(
            whitener.T, np.subtract(piece.x, scaling.means, dtype=np.float64).T, out=components[:, 1:].T
        )
        yield _Block(replace(piece, x=components, x_low=None), piece.case_weights_or_ones)


def _listed(blocks: Callable[[Rows], Iterator[_Block]], rows: Rows) -> list[_Block]:
    return list(blocks(rows))


def _total(work: Callable[[_Block], Array], blocks: Iterable[_Block]) -> Array:
    return reduce(np.add, map(work, blocks))


@np.errstate(all="ignore")  # A step that goes too far has no finite deviance, and is halved.
def _derivatives(family: Family, components: Array, block: _Block) -> Array:
    """The rows of X′WX, then X′W(z − η), then the deviance."""
    x, y = block.rows.x, block.rows.y
    z, w = family.working(y, eta := x @ components)
    w = w * block.weights
    sums, weighted = np.empty((len(components) + 2, len(components))), x * np.sqrt(w)[:, None]
    sums[:-2], sums[-2], sums[-1] = (
        weighted.T @ weighted,
        w * (z - eta) @ x,
        block.weights @ family.loss(y, eta),
    )
    return sums


def _left_out(family: Family, components: Array, factor: Array, block: _Block) -> Array:
    """Of a row with a frequency, one observation is left out."""
    rows, spread = block.rows, factor.T @ block.rows.x.T
    z, w = family.working(rows.y, eta := rows.x @ components)
    own = block.weights if rows.counts is None else block.weights / np.maximum(rows.counts, 1)
    h = w * own * np.einsum("ij,ij->j", spread, spread)
    losses = family.loss(rows.y, eta - (z - eta) * h / np.maximum(1 - h, _ALONE))
    return np.array([block.weights @ losses, block.weights @ losses**2])
