"""The classic symptom of collinearity: a slope whose sign is not that of the term's own correlation."""

from collections import Counter

from ridgelab.findings import Finding
from ridgelab.findings.fit import SignAgainstCorrelation
from ridgelab.fitting.diagnostics.correlations import Correlations
from ridgelab.fitting.fit import Fit
from ridgelab.inference.inflation import SEVERE_VIF
from ridgelab.numerics.significance import SIGNIFICANCE


def opposed_signs(fit: Fit, correlations: Correlations) -> tuple[Finding, ...]:
    """A finding for each term that is significantly correlated with the response, but the other way.

    The two signs answer one question only where a variable has a single column. One of several levels is
    correlated against all the others but estimated against the baseline, and beside a power or a product a
    coefficient is the slope at zero. A slope near zero has either sign by chance, so it must be significant
    or have a severe VIF.
    """
    design = fit.design
    uses = Counter(name for names in design.variables for name in names)
    alone = {
        term
        for term, names in zip(design.names, design.variables, strict=True)
        if all(uses[name] == 1 for name in names)
    }
    slopes = {
        row.term: row.estimate
        for row in fit.terms
        if row.term in alone and (row.p_value < SIGNIFICANCE or row.vif >= SEVERE_VIF)
    }
    return tuple(
        SignAgainstCorrelation(term=pair.b, r=pair.r, estimate=slopes[pair.b])
        for pair in correlations.pairs
        if pair.a == design.response and pair.p_value < SIGNIFICANCE and pair.r * slopes.get(pair.b, 0.0) < 0
    )
