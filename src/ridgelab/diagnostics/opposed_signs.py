"""The classic symptom of collinearity: a slope whose sign is not that of the term's own correlation."""

from ridgelab.diagnostics.correlations import Correlations
from ridgelab.findings import Finding
from ridgelab.findings.fit import SignAgainstCorrelation
from ridgelab.fit import Fit
from ridgelab.numerics.significance import SIGNIFICANCE


def opposed_signs(fit: Fit, correlations: Correlations) -> tuple[Finding, ...]:
    """A finding for each term that is significantly correlated with the response, but the other way."""
    slopes, response = fit.coefficients, fit.design.response
    return tuple(
        SignAgainstCorrelation(term=pair.b, r=pair.r, estimate=slopes[pair.b])
        for pair in correlations.pairs
        if pair.a == response and pair.p_value < SIGNIFICANCE and pair.r * slopes.get(pair.b, 0.0) < 0
    )
