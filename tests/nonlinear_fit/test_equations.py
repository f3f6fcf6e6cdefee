import numpy as np
import pytest
from support import SMALL

import ridgelab as rl
from ridgelab.model.formula.parser import parse_expression
from ridgelab.report.expressions import digits_needed


def fitted_equation(result):
    return next(line for line in result.text().splitlines() if "ŷ" in line or "y\u0302" in line).split(
        "=", 1
    )[1]


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ p*exp(-q*a) + c",
        "y ~ c - p/(a - q)",
        "y ~ -(p - q*a)^2 - c*-b",
        "y ~ p*(c - I(a + q*b)) + 2^-a",
        "y ~ p*q^a",
    ],
)
def test_the_printed_equation_gives_the_fitted_values(formula):
    fit = rl.nonlinear(SMALL, formula)
    typed = fitted_equation(fit).replace("·", "*").replace("²", "^2")
    again = rl.nonlinear(SMALL, f"y ~ zero + ({typed})", bounds={"zero": (0, 1e-300)})
    np.testing.assert_allclose(again.fitted, fit.fitted, atol=3e-3 * np.ptp(fit.fitted))


def test_a_base_near_one_gets_more_digits():
    power, t = parse_expression("b^t"), {"t": np.linspace(0, 20000, 5)}
    assert digits_needed(power, {"b": 1.000123456789}, t) == 8
