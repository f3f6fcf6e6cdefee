"""What least squares would lose without a whole term, which for a factor is several columns."""

import numpy as np

from ridgelab.numerics.distributions import f_upper
from ridgelab.problem import Problem


def own_r_squared(problem: Problem, term: str) -> tuple[float, int]:
    """What R² would lose without a term, and its degrees of freedom."""
    spectrum = problem.independent
    used = [index for index in problem.design.groups[term] if spectrum.scaling.inverse_lengths[index]]
    rows = spectrum.vectors[used] / np.sqrt(spectrum.values)
    directions = rows.T / np.linalg.norm(rows) if len(used) == 1 else np.linalg.qr(rows.T)[0]
    return float(((spectrum.coordinates * np.sqrt(spectrum.values) @ directions) ** 2).sum()), len(used)


def term_p_value(problem: Problem, term: str) -> float:
    """The least-squares F test that all of a term's coefficients are zero."""
    spectrum, (lost, df) = (
        problem.independent,
        problem.remembered((own_r_squared, term), lambda: own_r_squared(problem, term)),
    )
    if not (df and spectrum.residual_share):  # A redundant term, or one in an exact fit, is needed or is not.
        return float(lost < 1e-24)
    return float(f_upper(lost / df / spectrum.variance, df, spectrum.df_residual))
