"""What least squares would lose without a whole term, which for a factor is several columns."""

import numpy as np

from ridgelab.model.problem import Problem
from ridgelab.numerics.distributions import f_upper
from ridgelab.numerics.summary import reciprocal


def own_r_squared(problem: Problem, term: str) -> tuple[float, int]:
    """What R² would lose without a term, and its degrees of freedom."""
    spectrum = problem.independent
    used = [index for index in problem.design.groups[term] if spectrum.scaling.inverse_lengths[index]]
    rows = spectrum.vectors[used] / np.sqrt(spectrum.values)
    directions = rows.T / np.linalg.norm(rows) if len(used) == 1 else np.linalg.qr(rows.T)[0]
    return float(((spectrum.coordinates * np.sqrt(spectrum.values) @ directions) ** 2).sum()), len(used)


def term_p_value(problem: Problem, term: str) -> float:
    """The least-squares F test that all of a term's coefficients are zero."""
    return term_p_values(problem)[term]


def term_p_values(problem: Problem) -> dict[str, float]:
    return problem.remembered(term_p_values, lambda: _p_values(problem))


def _p_values(problem: Problem) -> dict[str, float]:
    spectrum, groups = problem.independent, problem.design.groups
    used, inflation = spectrum.scaling.inverse_lengths > 0, spectrum.squared_vectors @ (1 / spectrum.values)
    alone = (spectrum.vectors @ spectrum.coordinates) ** 2 * reciprocal(inflation, used)
    single = list(zip(alone.tolist(), used.tolist(), strict=True))
    lost, df = np.transpose(
        [single[own[0]] if len(own) == 1 else own_r_squared(problem, term) for term, own in groups.items()]
    )
    p_values = (lost < 1e-24).astype(
        np.float64
    )  # A redundant term, or one in an exact fit, is needed or is not.
    if spectrum.residual_share:
        tested = df > 0
        p_values[tested] = f_upper(
            lost[tested] / df[tested] / spectrum.variance, df[tested], spectrum.df_residual
        )
    return dict(zip(groups, p_values.tolist(), strict=True))
