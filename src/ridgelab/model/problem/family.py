"""How the response depends on the linear predictor η = b₀ + x′b. Least squares is the Gaussian family.

The terms are those of McCullagh and Nelder (1989), Generalized Linear Models, chapter 2.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ridgelab.common.errors import check_choice
from ridgelab.numerics.dd import Array


@dataclass(frozen=True)
class Family(ABC):
    name: ClassVar[str]

    @abstractmethod
    def mean(self, eta: Array) -> Array:
        """μ, the expected response."""

    @abstractmethod
    def loss(self, y: Array, eta: Array) -> Array:
        """The deviance of each observation."""

    @abstractmethod
    def working(self, y: Array, eta: Array) -> tuple[Array, Array]:
        """The working response z = η + (y − μ)/μ′ and its weight w = μ′²/Var(y), where μ′ = dμ/dη."""


class Gaussian(Family):
    name = "gaussian"

    def mean(self, eta: Array) -> Array:
        return eta

    def loss(self, y: Array, eta: Array) -> Array:
        return (y - eta) ** 2

    def working(self, y: Array, eta: Array) -> tuple[Array, Array]:
        return y, np.ones(len(y))


GAUSSIAN = Gaussian()

FAMILIES: dict[str, Family] = {GAUSSIAN.name: GAUSSIAN}


def family_named(name: str) -> Family:
    check_choice("family", name, tuple(FAMILIES))
    return FAMILIES[name]
