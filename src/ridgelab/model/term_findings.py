"""What a model has to say of its terms: which are constant, absorbed or exactly dependent on others."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ridgelab.common import lists
from ridgelab.findings import Finding
from ridgelab.findings.absorbed import AbsorbedTerms, EffectsAbsorbed
from ridgelab.findings.model import ConstantTerm, ExactDependence, NoIntercept, NoLeastSquares
from ridgelab.model.cases import MAX_NAMED
from ridgelab.model.problem import Problem


def term_findings(problem: Problem, absorbed: Sequence[str], gone: Mapping[int, str]) -> Iterator[Finding]:
    """`absorbed` names the factors whose effects are taken out, and `gone` the terms that they explain."""
    names, scaling, effects = problem.names, problem.spectrum.scaling, problem.effects
    if effects:
        yield EffectsAbsorbed(factors=list(absorbed), levels=list(effects.sizes))
    for at in [at for at in np.flatnonzero(scaling.inverse_lengths == 0) if at not in gone][:MAX_NAMED]:
        yield ConstantTerm(term=names[at], value=float(scaling.means[at]))
    explaining = effects.explaining() if effects else {}
    for factors in dict.fromkeys(map(tuple, explaining.values())):
        terms = dict.fromkeys(gone[at] for at in explaining if tuple(explaining[at]) == factors)
        by = [absorbed[at] for at in factors]
        rest = lists.joined(name for name in absorbed if name not in by)
        yield AbsorbedTerms(terms=[*terms][:MAX_NAMED], by=by, absorb=rest or "none")
    for relation in problem.spectrum.relations:
        others = {names[at]: float(relation.coefficients[at]) for at in np.flatnonzero(relation.coefficients)}
        yield ExactDependence(term=names[relation.term], coefficients=others, constant=relation.constant)
    if not problem.has_least_squares:
        yield NoLeastSquares(n=problem.n, terms=len(names))
    if not problem.intercept:
        yield NoIntercept()
