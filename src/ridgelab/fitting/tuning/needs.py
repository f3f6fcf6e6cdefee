"""What a rule for k needs of the data. Each check refuses with the reason."""

from collections.abc import Callable

import numpy as np

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.fitting.tuning.formulas import cule_components
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.ties import ties
from ridgelab.numerics.wide import WideSpectrum

Need = Callable[[Spectrum, str], None]

# A component that carries less of the response's length than this is rounding.
_NOTHING = 1e-13


def has_least_squares(spectrum: Spectrum) -> bool:
    """Whether there are more observations than terms, and some degrees of freedom for the error."""
    return spectrum.df_residual > 0 and not isinstance(spectrum, WideSpectrum)


def error_variance(spectrum: Spectrum, rule: str) -> None:
    if not has_least_squares(spectrum):
        raise FitError(
            "rule_needs_least_squares",
            N_("The rule '{rule}' needs least squares, for which there are too few rows. Try gcv or loo."),
            rule=rule,
        )


def some_error(spectrum: Spectrum, rule: str) -> None:
    if spectrum.df_residual and not spectrum.residual_share:
        raise FitError(
            "rule_needs_error",
            N_("The rule '{rule}' needs some error, but least squares fits exactly. Try gcv or a number."),
            rule=rule,
        )


def three_terms(spectrum: Spectrum, rule: str) -> None:
    if spectrum.rank < 3:
        raise FitError(
            "rule_needs_three_terms",
            N_("The rule '{rule}' needs at least 3 independent terms, and the model has {terms}. Try hkb."),
            rule=rule,
            terms=spectrum.rank,
        )


def some_signal(spectrum: Spectrum, rule: str) -> None:
    if _empty_components(spectrum) == spectrum.rank:
        raise _zero_coefficient(rule)


def signal_in_each(spectrum: Spectrum, rule: str) -> None:
    if _empty_components(spectrum):
        raise _zero_coefficient(rule)


def distinct_components(spectrum: Spectrum, rule: str) -> None:
    _check_ties(spectrum, spectrum.rank, rule)


def distinct_leading_components(spectrum: Spectrum, rule: str) -> None:
    _check_ties(spectrum, cule_components(spectrum) + 1, rule)


def _check_ties(spectrum: Spectrum, leading: int, rule: str) -> None:
    if ties(spectrum.values[:leading]):
        raise FitError(
            "rule_needs_distinct_eigenvalues",
            N_(
                "The rule '{rule}' would depend on the order of the columns, because two eigenvalues "
                "are equal. Try hkb or gcv."
            ),
            rule=rule,
        )


def _empty_components(spectrum: Spectrum) -> int:
    return int((np.sqrt(spectrum.values) * np.abs(spectrum.coordinates) <= _NOTHING).sum())


def _zero_coefficient(rule: str) -> FitError:
    return FitError(
        "rule_needs_nonzero_coefficients",
        N_("The rule '{rule}' divides by a principal component's coefficient, which is zero here. Try gcv."),
        rule=rule,
    )
