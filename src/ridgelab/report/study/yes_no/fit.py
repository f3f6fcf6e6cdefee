"""The logistic model, its events, and the one fit."""

import math
from collections.abc import Iterable, Iterator

from ridgelab.common.i18n import N_, _
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.collinearity import HighVif, NoCollinearity, RemovedByCentring
from ridgelab.findings.inference import NoVerdict
from ridgelab.findings.logistic import FewEvents, ResponseEvent, SeparatedRows, WeightsAsCounts
from ridgelab.findings.model import ConstantTerm, ExactDependence
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.model.formula import INTERCEPT
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Cell, Equation, Figure, Table
from ridgelab.report.estimators import logistic
from ridgelab.report.estimators.ridge import k_sentence
from ridgelab.report.fit import particulars
from ridgelab.report.layout import Field, largest_first, number_field, order_note, table
from ridgelab.report.numbers import count, k_value, percent, table_figure
from ridgelab.report.phrases import paragraph
from ridgelab.report.study import estimates
from ridgelab.report.study.choice import is_ridge
from ridgelab.report.study.notation import MAX_ROWS, Notation
from ridgelab.report.study.tables import bounded, goodness, with_tuning
from ridgelab.report.trace import coefficient_figure
from ridgelab.report.wording import first, of_kind, worded
from ridgelab.study.study import Study

_MAX_ALIKE = 2


def title(study: Study) -> str:
    return particulars(study.fit).title


def events(study: Study, notation: Notation) -> Iterator[str]:
    """Which value is the event, and how often it occurs."""
    summary = study.logistic.summary
    names = notation.variables if notation.response_column == study.model.response else notation.terms
    yield from worded(of_kind(study.model.findings, ResponseEvent), names)
    weighting, share = study.model.weighting, percent(study.model.spectrum.scaling.response_mean)
    template = (
        N_("It occurs in {events} of the {n} observations ({share} by weight).")
        if weighting.weights or weighting.sampling
        else N_("It occurs in {events} of the {n} observations ({share}).")
    )
    yield _(template, events=count(summary.events), n=count(summary.n), share=share)


def fit_in_summary(study: Study, notation: Notation) -> Iterator[str]:
    yield from events(study, notation)
    if study.collinearity and study.collinearity.collinear:
        yield _("There is severe collinearity among the predictors.")
    if found := first(without_dummies(study, study.fit.notes), SeparatedRows):
        yield _(
            "Some outcomes can be told for certain from {terms} (separation), so the size of an effect may "
            "be poorly known.",
            terms=notation.terms.listed([*found.alone, *found.together] or study.model.names),
        )
    elif first(study.fit.notes, FewEvents):
        yield _("The rarer outcome occurs fewer than 10 times for each term, which calls for caution.")
    yield _(
        "{method} gives a Nagelkerke R² of {r_squared}.",
        method=with_tuning(title(study), study.fit),
        r_squared=goodness(study.logistic.summary.nagelkerke),
    )
    if study.model.structure.kind == "series":
        yield _("The rows are one series in time, where a shared trend can pass for an effect.")


def fit(study: Study, notation: Notation) -> list[Block]:
    shown, summary = coefficient_table(study, notation), study.logistic.summary
    caveats = [
        each
        for each in study.fit.notes
        if isinstance(each, ForReader) and not isinstance(each, NoVerdict | WeightsAsCounts)
    ]
    dropped = [term for term in study.dropped if term not in study.period_terms]
    is_tested = not math.isnan(summary.p_value) and study.effects[0].test in ("wald", "firth")
    equation = fitted_equation(study, notation)
    return [
        *paragraph(*_collinearity(study, notation)),
        *_tuning(study, notation),
        *paragraph(
            _("{table} gives the estimates.", table=cite(shown)),
            _("The final equation leaves out {terms}.", terms=notation.terms.listed(dropped))
            if dropped
            else None,
            logistic.model_test(summary) if is_tested and not study.dropped else None,
            *worded(without_dummies(study, caveats), notation.terms, _MAX_ALIKE),
        ),
        shown,
        *paragraph(_("The fitted equation is:") if equation else None),
        *equation,
    ]


def fitted_equation(study: Study, notation: Notation) -> list[Equation]:
    """With period dummies, each period has its own."""
    return [] if study.period_terms else estimates.fitted_equation(study.fit, notation)


def without_dummies(study: Study, findings: Iterable[Finding]) -> Iterator[Finding]:
    """In a list of terms, the column of the time stands for all its dummies."""
    time = dict.fromkeys(study.period_terms, study.model.structure.time)
    for found in findings:
        lists = {name: value for name, value in vars(found).items() if isinstance(value, list)}
        named = {
            name: [*dict.fromkeys(time.get(each, each) for each in value)]
            for name, value in lists.items()
            if time.keys() & set(value)
        }
        if vars(found).get("term") not in time:
            yield type(found)(**(vars(found) | named))


def _collinearity(study: Study, notation: Notation) -> Iterator[str]:
    if (result := study.collinearity) is None:
        yield _(
            "There are {n} observations for {terms} terms, which is too few for maximum likelihood and its "
            "tests. A shrunken fit can still predict, but its single coefficients should not be relied on.",
            n=count(study.model.n),
            terms=len(study.model.names),
        )
    elif len(study.model.design.groups) > 1:
        yield _(
            "Collinearity is judged at the weights of the logistic fit, where a variance inflation factor "
            "(VIF) of 10 or more counts as severe."
        )
        found = of_kind(result.findings, ConstantTerm, ExactDependence, HighVif, NoCollinearity)
        yield from worded(without_dummies(study, found), notation.terms, _MAX_ALIKE)
        for apparent in of_kind(result.findings, RemovedByCentring):
            yield _(
                "The high VIFs of {terms} only reflect powers or products of uncentred variables.",
                terms=notation.terms.listed(apparent.terms),
            )
        if result.collinear and study.fit.shrunken:
            yield _("A biased estimator is therefore used, which accepts some bias for a smaller variance.")


def _tuning(study: Study, notation: Notation) -> list[Block]:
    if not study.fit.biased and not study.fit.selected:
        return []
    if not is_ridge(study):
        own = particulars(study.fit)
        figures = [block for block in own.blocks if isinstance(block, Figure)][:1]
        told = own.introduction if study.fit.biased else None
    else:
        caption, told = _("The ridge trace"), k_sentence(study.ridge)
        if study.ridge.settings.rule in ("loo", "kfold"):
            told = _(
                "The ridge parameter k = {k} was chosen for the least deviance of held-out rows.",
                k=k_value(study.fit.ridge_k),
            )
        figures = [coefficient_figure(study.fit_trace, "trace", caption, study.fit.ridge_k, notation.terms)]
    cited = (_("{figure} shows how the fit depends on its tuning.", figure=cite(each)) for each in figures)
    return [*paragraph(told, *cited), *figures]


def coefficient_table(study: Study, notation: Notation) -> Table:
    """The odds ratios and their tests have a table of their own."""
    fitted, summary = study.logistic, study.logistic.summary
    terms = [row for row in fitted.terms if row.term not in study.period_terms]
    rows = largest_first(
        terms, lambda row: math.inf if row.term == INTERCEPT else row.standardized, MAX_ROWS + 1
    )
    test = study.effects[0].test
    as_tested = all(size.source == "both" for row in study.effects for size in row.sizes)
    classical = test == "wald" and not fitted.shrunken

    def error(row: Coefficient) -> float | None:
        """The likelihood's own holds only for independent rows, and the test's only for what it tested."""
        if test in ("wald", "firth"):
            return None if fitted.shrunken else row.std_error
        return row.test_std_error if as_tested else None

    fields: list[Field[Coefficient]] = [
        Field(_("Term"), lambda row: notation.term_cell(row.term)),
        number_field(_("Coefficient B"), terms, lambda row: row.estimate),
        number_field(_("Standard error"), terms, error),
        Field(_("Wald χ²"), lambda row: bounded(row.statistic**2, 2) if classical else None),
        Field(
            "VIF", lambda row: bounded(row.vif, 2) if len(terms) > 2 and fitted.has_least_squares else None
        ),
    ]
    dummies: list[list[Cell]] = [[_("Period dummies"), _("Yes")]] if study.period_terms else []
    foot: list[list[Cell]] = [
        *dummies,
        [_("−2 log-likelihood"), table_figure(summary.deviance)],
        [_("Nagelkerke R²"), goodness(summary.nagelkerke)],
        ["n", count(summary.n)],
    ]
    notes = [_("B is in log odds. Any test of it is given with the odds ratios."), order_note(rows, terms)]
    caption = with_tuning(_("{method}: the estimates", method=title(study)), study.fit)
    return table(caption, rows, fields, notes, preview=MAX_ROWS + 1, foot=foot)
