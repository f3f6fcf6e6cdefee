"""The default rule: GCV, kept from collapsing where the rows are scarce.

GCV divides by the squared residual degrees of freedom. Where least squares leaves few or none, both
parts of that ratio vanish with k, and it rests on the last one or two components. By chance it then
often has its minimum near 0, at a fit that passes through the noise.
"""

from ridgelab.fitting.tuning.margins import first_k
from ridgelab.fitting.tuning.minimizers import gcv_k, lowest_plausible_k
from ridgelab.fitting.tuning.press import least_press_k
from ridgelab.model.problem import Problem
from ridgelab.numerics.criteria import effective_residual_df
from ridgelab.numerics.spectrum import Spectrum

SCARCE = 0.25
"""Rows are scarce if least squares leaves the error less than this share of the n − 1 degrees of freedom."""


def rows_are_scarce(spectrum: Spectrum) -> bool:
    return spectrum.df_residual < SCARCE * (spectrum.scaling.count - 1)


def guarded_gcv_k(problem: Problem) -> float:
    """GCV's k. With scarce rows it is raised, if need be, to each of three floors.

    They are the least k that leaves the error one degree of freedom; the least that REML finds
    plausible, since it weighs all components alike and no single one misleads it; and leave-one-out's,
    which knows each row's leverage where GCV takes the mean.
    """
    spectrum = problem.spectrum
    k = gcv_k(spectrum)
    if not rows_are_scarce(spectrum):
        return k
    not_interpolating = first_k(spectrum, [lambda k: effective_residual_df(spectrum, k) - 1])
    return max(k, not_interpolating, lowest_plausible_k(spectrum), least_press_k(problem))
