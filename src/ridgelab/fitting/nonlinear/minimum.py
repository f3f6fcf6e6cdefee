"""What the derivatives say about a point: whether it is a minimum, and how well it is determined."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ridgelab.fitting.nonlinear.problem import CurveProblem, column_sizes
from ridgelab.numerics.dd import Array, Mask

RELATIVE_OFFSET = 1e-6
"""At a minimum, no more than this share of the residuals' length lies in the tangent plane."""
RANK_TOLERANCE = 1e-12
"""A singular value of the scaled Jacobian below this share of the largest is taken for zero."""
_COARSEST_OFFSET = 1e-3
"""The same, where a double cannot hold a parameter more finely, as for a narrow peak at 10⁹."""
_ROUNDING = 8 * np.finfo(float).eps
_MOST_NOISE = 1e-10
"""As a share of the length of y. Beyond it, huge terms that cancel could pass any residuals for rounding."""
_INVOLVED = 1e-6


@dataclass(frozen=True, eq=False)
class Minimum:
    """A point, with the SVD of its Jacobian scaled to columns of unit length."""

    point: Array
    rss: float
    noise: float
    """The length of the residuals that rounding alone could cause."""
    grain: float
    """How far the fitted values move when the parameters are rounded."""
    free: Mask
    """The parameters that no bound is holding. The decomposition is of these alone."""
    sizes: Array
    singular_values: Array
    directions: Array
    """The right singular vectors, as columns."""
    pull: Array
    """The residuals along each left singular vector."""
    cornered: bool = False
    """Whether it is a minimum on a corner of the model, where the derivatives are those of one side."""

    @staticmethod
    def at(problem: CurveProblem, point: Array) -> "Minimum | None":
        """None if the model or a derivative is not finite at `point`."""
        residuals, jacobian = problem.linearized(point)
        rss = float(residuals @ residuals)
        free = ~np.where(residuals @ jacobian > 0, point >= problem.upper, point <= problem.lower)
        if not (np.isfinite(rss) and np.isfinite(jacobian := jacobian[:, free]).all()):
            return None
        sizes = column_sizes(jacobian)
        length = np.linalg.norm(problem.y * problem.root_weights)
        grain = float(_ROUNDING * sizes @ np.abs(point[free] * jacobian.any(axis=0)))
        noise = float(min(_ROUNDING * length + grain, _MOST_NOISE * length))
        left, values, right = np.linalg.svd(jacobian / sizes, full_matrices=False)
        return Minimum(point, rss, noise, grain, free, sizes, values, right.T, residuals @ left)

    @cached_property
    def determined(self) -> Mask:
        """The directions in which the fit changes."""
        kept: Mask = self.singular_values > RANK_TOLERANCE * self.singular_values.max(initial=0.0)
        return kept

    @property
    def offset(self) -> float:
        """How far a Gauss–Newton step would move the fitted values."""
        return float(np.linalg.norm(self.pull[self.determined]))

    @property
    def exact(self) -> bool:
        return bool(np.sqrt(self.rss) <= self.noise)

    @property
    def converged(self) -> bool:
        length = np.sqrt(self.rss)
        allowed = np.clip(self.grain, RELATIVE_OFFSET * length, _COARSEST_OFFSET * length)
        return self.cornered or bool(self.offset <= allowed + self.noise)

    @property
    def regular(self) -> bool:
        """Whether standard errors mean anything here."""
        return self.converged and bool(self.determined.all())

    @property
    def inseparable(self) -> Mask:
        """The parameters that can change together with no change in the fit."""
        involved = np.zeros(len(self.point), dtype=bool)
        involved[self.free] = np.linalg.norm(self.directions[:, ~self.determined], axis=1) > _INVOLVED
        return involved

    @cached_property
    def root(self) -> Array:
        """L with LL′ = (J′J)⁻¹. The row of a parameter at its bound is zero."""
        root = np.zeros((len(self.point), int(self.determined.sum())))
        root[self.free] = (
            self.directions[:, self.determined] / self.singular_values[self.determined] / self.sizes[:, None]
        )
        return root

    @property
    def step(self) -> Array:
        """The Gauss–Newton step."""
        return self.root @ self.pull[self.determined]

    @property
    def shortest(self) -> Array:
        """The point without its part along the directions in which the fit does not change."""
        idle, point = self.directions[:, ~self.determined], self.point.copy()
        point[self.free] -= idle @ (idle.T @ (point[self.free] * self.sizes)) / self.sizes
        return point

    def lower_than(self, other: "Minimum", margin: float) -> bool:
        """Whether the residuals are shorter than `other`'s by this share, and by more than rounding."""
        return bool(np.sqrt(self.rss) < np.sqrt(other.rss) * (1 - margin) - min(self.noise, other.noise))
