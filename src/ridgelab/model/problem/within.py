"""From some rows' sums by level to their absorbed effects, and to the basis of the problem within those."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ridgelab.common.errors import LimitError, Option
from ridgelab.common.i18n import N_
from ridgelab.numerics.dd import Array
from ridgelab.numerics.effects import Effects
from ridgelab.numerics.summary import Summary, rounding_noise
from ridgelab.numerics.wide import WideSpectrum, wide_spectrum

if TYPE_CHECKING:
    from ridgelab.numerics.level_sums import LevelSums


def effects_of(sums: "LevelSums") -> Effects:
    try:
        return sums.effects()
    except np.linalg.LinAlgError:
        raise LimitError(
            "effects_not_found",
            N_(
                "The effects cannot be told apart, because too few rows link the levels of their columns. "
                "Name fewer columns with {option}."
            ),
            option=Option("absorb"),
        ) from None


def settled(
    basis: Summary | WideSpectrum, effects: Effects, stored: Array
) -> tuple[Summary | WideSpectrum, Effects]:
    """The `basis` of rows within, once it counts the effects and a column of mere rounding is constant."""
    if isinstance(basis, Summary):
        lengths = basis.lengths
    else:
        lengths = np.append(basis.scaling.lengths, basis.scaling.response_length)
    noise = effects.noise(stored)
    effects = replace(effects, flat=lengths <= noise)
    # The values were rounded before their effects were taken out, so the rounding is coarser than `stored`.
    unit = rounding_noise(lengths, effects.means, float(effects.weights[0].sum()), np.ones(len(stored)))
    rounding = np.divide(noise, unit, out=stored.copy(), where=~effects.flat)
    if isinstance(basis, Summary):
        varies = np.where(effects.flat, 0.0, 1.0)
        scatter, error = basis.scatter * np.outer(varies, varies), basis.error * varies
        return replace(
            basis, scatter=scatter, error=error, rounding=rounding, absorbed=effects.rank - 1
        ), effects
    rows = replace(basis.rows, x=np.where(effects.flat[:-1], effects.means[:-1], basis.rows.x))
    return wide_spectrum(rows, rounding, effects.rank - 1), effects
