"""What least squares would lose without a whole term, which for a factor is several columns."""

import numpy as np

from ridgelab.model import Model
from ridgelab.numerics.distributions import f_upper


def own_r_squared(model: Model, term: str) -> tuple[float, int]:
    """What R² would lose without a term, and its degrees of freedom."""
    spectrum = model.independent
    used = [index for index in model.design.groups[term] if spectrum.scaling.inverse_lengths[index]]
    directions = np.linalg.qr((spectrum.vectors[used] / np.sqrt(spectrum.values)).T)[0]
    return float(((spectrum.coordinates * np.sqrt(spectrum.values) @ directions) ** 2).sum()), len(used)


def term_p_value(model: Model, term: str) -> float:
    """The least-squares F test that all of a term's coefficients are zero."""
    spectrum, (lost, df) = model.independent, own_r_squared(model, term)
    if not (df and spectrum.residual_share):  # A redundant term, or one in an exact fit, is needed or is not.
        return float(lost < 1e-24)
    return float(f_upper(lost / df / spectrum.variance, df, spectrum.df_residual))
