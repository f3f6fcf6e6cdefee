"""What a fit of a yes or a no has beyond any other: its goodness, Firth's tests, and its findings."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ridgelab.findings import Finding
from ridgelab.findings.logistic import FewEvents, SeparatedRows, WaldAfterFirth, WeightsAsCounts
from ridgelab.fitting.fit.fit import Fit, S, T
from ridgelab.inference.estimates import tests_among_all
from ridgelab.inference.likelihood import estimated, profile, profiled
from ridgelab.inference.verdicts import verdict_findings
from ridgelab.model import Model
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.problem.assignment import counts_of
from ridgelab.model.problem.family import BINOMIAL, LogisticSummary, Plane
from ridgelab.model.problem.firth import Firth
from ridgelab.model.problem.likelihood import Reader
from ridgelab.model.problem.separation import separation
from ridgelab.model.problem.working import is_firths
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.scores import Scores
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.numerics.summary import whole_if_exact

# With fewer of the rarer outcome for each term, maximum likelihood is biased (Peduzzi and others 1996).
_EVENTS_PER_TERM = 10


def logistic_summary(model: Model, estimate: Estimate, plane: Plane) -> LogisticSummary:
    """In one pass. Cox and Snell's R² is 1 − (L₀/L)^(2/n), and Nagelkerke's is that over its maximum."""
    assert model.design.event is not None
    (deviance, events), scores = Reader.of(model).map_rows(
        partial(_tallies, plane), lambda a, b: (a[0] + b[0], a[1] + b[1])
    )
    null_losses = BINOMIAL.loss(np.array([1.0, 0.0]), np.full(2, model.null_plane.height))
    null_deviance = null_losses @ [scores.events.sum(), scores.others.sum()]
    summary = LogisticSummary.of(estimate, deviance, null_deviance)
    weight = model.spectrum.scaling.total_weight
    if is_firths(model) and not np.isnan(summary.chi_squared):
        chi_squared, _df, p_value = Firth.of(model).test(np.eye(len(model.names) + 1)[1:])
        summary = replace(summary, chi_squared=chi_squared, p_value=p_value)
    cox_snell = float(-np.expm1((deviance - null_deviance) / weight))
    chi_squared, df, p_value = scores.hosmer_lemeshow()
    return replace(
        summary,
        event=model.design.event.level,
        events=whole_if_exact(events),
        cox_snell=cox_snell,
        nagelkerke=float(cox_snell / -np.expm1(-null_deviance / weight)),
        auc=scores.auc,
        hosmer_lemeshow=chi_squared,
        hosmer_lemeshow_df=df,
        hosmer_lemeshow_p=p_value,
        firth=is_firths(model),
    )


def _tallies(plane: Plane, rows: Rows) -> tuple[Array, Scores]:
    eta, cases = plane.at(rows.x), rows.case_weights_or_ones
    sums = cases @ BINOMIAL.loss(rows.y, eta), counts_of(rows) @ rows.y
    return np.array(sums), Scores.of(eta, rows.y, cases)


def binomial_fit(fit: Fit[S, T, LogisticSummary]) -> Fit[S, T, LogisticSummary]:
    """With its findings, and with Firth's tests in place of Wald's where the unshrunken fit is his."""
    model, columns = fit.model, fit.columns
    fit = replace(fit, notes=(*fit.notes, *_findings(model, fit.summary.events, shrunken=fit.shrunken)))
    if not fit.biased:
        fit = replace(
            fit, estimator="logistic" if fit.estimator == "ols" else fit.estimator, method="logistic"
        )
    kind, sample = model.structure.kind, model.as_sample
    if kind != "independent" or model.spec.cluster or sample.weighting.weights or sample.weighting.sampling:
        tests, why_none = tests_among_all(model), verdict_findings(model.whole) if kind == "series" else ()
        summary = replace(fit.summary, test=tests.test)
        fit = replace(fit, tests=tests, summary=summary, notes=(*fit.notes, *why_none))
    if not is_firths(model):
        return fit
    if fit.shrunken:
        tested = fit.unshrunken()
        p, *ends = _profiles(model, 1 - SIGNIFICANCE, np.array([columns.p_value, tested.low, tested.high]))
        return replace(fit, columns=replace(columns, p_value=p), profile=np.array(ends))
    p, low, high = _profiles(
        model, fit.level, np.array([columns.p_value, columns.conf_low, columns.conf_high])
    )
    return replace(fit, columns=replace(columns, p_value=p, conf_low=low, conf_high=high))


def _profiles(model: Model, level: float, walds: Array) -> Array:
    """`walds`, the rows of p and the interval's ends, with Firth's penalized ones in their place."""
    found = walds.copy()
    for index in profiled(model):
        if not np.isnan(walds[0, index]):
            found[:, index] = profile(model, index, level)
    return found


def _findings(model: Model, events: float, *, shrunken: bool) -> Iterator[Finding]:
    if model.weighting.weights:
        total = model.spectrum.scaling.total_weight
        yield WeightsAsCounts(column=model.weighting.weights, rows=model.rows_used, total=total)
    if not model.has_least_squares:
        return
    if found := separation(model):
        alone = [model.names[term] for term in found.alone]
        yield SeparatedRows(
            complete=found.complete, alone=alone, together=_named(model, found.together), shrunken=shrunken
        )
    if is_firths(model) and (others := sorted({*estimated(model)} - {*profiled(model)})):
        yield WaldAfterFirth(terms=[(INTERCEPT, *model.names)[index] for index in others])
    rarer, terms = min(events, model.n - events), model.spectrum.rank
    if rarer < _EVENTS_PER_TERM * terms and not shrunken:
        yield FewEvents(count=rarer, terms=terms, per_term=rarer / terms, firth=is_firths(model))


def _named(model: Model, columns: tuple[int, ...]) -> list[str]:
    """A factor whose columns are all there is named once."""
    factors = {term: own for term, own in model.design.groups.items() if len(own) > 1}
    whole = {index: term for term, own in factors.items() if {*own} <= {*columns} for index in own}
    return list(dict.fromkeys(whole.get(index, model.names[index]) for index in columns))
