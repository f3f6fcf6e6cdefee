"""From some rows' sums by level to their absorbed effects, and to the basis of the problem within those."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ridgelab.common.errors import LimitError, Option
from ridgelab.common.i18n import N_
from ridgelab.numerics.dd import Array
from ridgelab.numerics.effects import AbsorbedEffects
from ridgelab.numerics.rows import Codes
from ridgelab.numerics.summary import Summary, rounding_noise
from ridgelab.numerics.wide import WideSpectrum, wide_spectrum

if TYPE_CHECKING:
    from ridgelab.numerics.level_sums import LevelSums


Basis = TypeVar("Basis", Summary, WideSpectrum, Summary | WideSpectrum)


def effects_of(sums: "LevelSums", whole: AbsorbedEffects | None = None) -> AbsorbedEffects:
    """Rows that were restored from the effects of a `whole` have the rounding of its columns."""
    try:
        effects = sums.effects()
    except np.linalg.LinAlgError:
        raise LimitError(
            "effects_not_found",
            N_(
                "The effects cannot be told apart, because too few rows link the levels of their columns. "
                "Name fewer columns with {option}."
            ),
            option=Option("absorb"),
        ) from None
    return replace(effects, lengths=np.maximum(effects.lengths, whole.lengths)) if whole else effects


def lengths_of(basis: Summary | WideSpectrum) -> Array:
    """Of the centred columns [X, y]."""
    if isinstance(basis, Summary):
        return basis.lengths
    return np.append(basis.scaling.lengths, basis.scaling.response_length)


def settled(basis: Basis, effects: AbsorbedEffects, stored: Array) -> tuple[Basis, AbsorbedEffects]:
    """The `basis` of rows within, once it counts the effects and a column of mere rounding is constant."""
    lengths, noise = lengths_of(basis), effects.noise(stored)
    effects = replace(effects, flat=effects.flat | (lengths <= noise))
    # The values were rounded before their effects were taken out, so the rounding is coarser than `stored`.
    unit = rounding_noise(lengths, effects.means, float(effects.weights[0].sum()), np.ones(len(stored)))
    rounding = np.divide(noise, unit, out=stored.copy(), where=~effects.flat)
    absorbed, squares = effects.rank - 1, max(float(effects.lengths[-1] ** 2 - lengths[-1] ** 2), 0.0)
    if isinstance(basis, Summary):
        summary = basis.without(effects.flat)
        return replace(summary, rounding=rounding, absorbed=absorbed, absorbed_squares=squares), effects
    rows = replace(basis.rows, x=np.where(effects.flat[:-1], effects.means[:-1], basis.rows.x))
    spectrum = wide_spectrum(rows, rounding, absorbed)
    return replace(spectrum, scaling=replace(spectrum.scaling, absorbed_squares=squares)), effects


def carried(effects: AbsorbedEffects, earlier: Sequence[Codes]) -> AbsorbedEffects:
    """A level with no rows takes the effect of the latest one before it in time, as a prediction does."""
    values = list(effects.values)
    for factor, (weights, before) in enumerate(zip(effects.weights, earlier, strict=False)):
        sources = np.arange(len(weights))
        while (absent := (weights[sources] == 0) & (before[sources] >= 0)).any():
            sources[absent] = before[sources[absent]]
        values[factor] = values[factor].take(sources, axis=1)
    return replace(effects, values=tuple(values))
