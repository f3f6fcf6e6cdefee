import nist
import pytest
from support import needs_reference

import ridgelab as rl

pytestmark = needs_reference


@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("name", nist.NONLINEAR)
def test_certified_values_from_an_official_start(name, start):
    problem = nist.load(name)
    fit = rl.nonlinear(problem.data, problem.formula, start=problem.starts[start])
    assert not fit.solution.searched
    for row in fit.terms:
        assert nist.digits(row.estimate, problem.estimates[row.term]) >= 9
        # Lanczos1's residuals are as small as the rounding of its data to doubles.
        assert nist.digits(row.std_error, problem.std_errors[row.term]) >= (2 if name == "Lanczos1" else 6)


@pytest.mark.parametrize("name", nist.NONLINEAR)
def test_certified_rss_with_no_start(name):
    problem = nist.load(name)
    fit = rl.nonlinear(problem.data, problem.formula)
    assert fit.estimated
    assert nist.reaches_certified_rss(fit.summary.rss, problem)
