"""Stepwise selection: its rules, its steps, and the terms that it left out."""

from collections.abc import Iterator, Sequence
from typing import cast

from ridgelab.common.i18n import N_, _
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.fitting.selection.likelihood import LikelihoodStep
from ridgelab.fitting.selection.stepwise import (
    METHODS,
    EitherFit,
    Excluded,
    LogisticStepTables,
    NotEntered,
    StepwiseFit,
)
from ridgelab.fitting.selection.thresholds import DEFAULTS
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.report.document import Table
from ridgelab.report.estimators import Particulars
from ridgelab.report.estimators.ols import fit_sentence
from ridgelab.report.layout import Field, largest_first, table
from ridgelab.report.numbers import brief, count, estimate, fixed, number, p_value, r_squared
from ridgelab.report.phrases import Names, joined, listed
from ridgelab.report.reproduce import Options, unless_usual
from ridgelab.report.steps import steps_tables

NAME = N_("Stepwise regression")

_METHODS = {
    "forward": N_("Terms were entered one at a time (forward selection)."),
    "backward": N_("Terms were entered together, then removed one at a time (backward elimination)."),
    "both": N_("Terms were entered one at a time, and reviewed for removal after each step (stepwise)."),
}
_ENTRY = {
    "p": N_("A term enters if the p of its F test is below {p_enter}."),
    "ratio": N_("A term enters if the p of its likelihood-ratio test is below {p_enter}."),
    "f": N_("A term enters if its F is above {f_enter}."),
}
_REMOVAL = {
    "p": N_("A term is removed if the p of its F test is above {p_remove}."),
    "ratio": N_("A term is removed if the p of its likelihood-ratio test is above {p_remove}."),
    "f": N_("A term is removed if its F is below {f_remove}."),
    "vif": N_("The term with the largest VIF is removed while that is above {max_vif}."),
}
_ADDED_ALONE = N_("Each row shows what adding that term alone to the final model would give.")


def particulars(fit: EitherFit) -> Particulars:
    names, plan = Names(fit.data.labels), fit.tables.selection
    if isinstance(tables := fit.tables, LogisticStepTables):
        return Particulars(
            _("Stepwise logistic regression") if plan.selects else _("Logistic regression"),
            joined(*_rule_sentences(fit), _outcome_sentence(fit, names)),
            _options(fit),
            blocks=[_not_entered_table(tables.excluded, names)] if tables.excluded else [],
            opening=list(_likelihood_tables(tables, names)),
            selects=True,
        )
    result = cast(StepwiseFit, fit)
    one_block = [block.method for block in plan.blocks] == ["enter"]
    return Particulars(
        _("Stepwise regression"),
        joined(*_rule_sentences(result), _outcome_sentence(result, names), fit_sentence(result)),
        _options(result),
        blocks=[_excluded_table(result, names)] if result.tables.excluded else [],
        opening=[] if one_block else steps_tables(result, plan.criterion),
        selects=True,
    )


def _options(result: EitherFit) -> Options:
    plan = result.tables.selection
    defaults = DEFAULTS[plan.criterion]
    return {
        "method": plan.blocks[-1].method,
        "criterion": None if plan.criterion == "p" else plan.criterion,
        **{name: value for name, value in _limits(result).items() if value != defaults[name]},
        "keep": [term for block in plan.blocks[:-1] for term in block.terms],
        "level": unless_usual(result.level),
    }


def _limits(result: EitherFit) -> dict[str, float]:
    """Those that the criterion uses, by the names of their options."""
    plan = result.tables.selection
    return {name: getattr(plan, name) for name in DEFAULTS[plan.criterion]}


def _rule_sentences(result: EitherFit) -> list[str]:
    plan = result.tables.selection
    criterion, used = plan.criterion, {block.method for block in plan.blocks}
    methods = [method for method in METHODS if method in used]
    sentences = [_(_METHODS[method]) for method in methods]
    if criterion in ("aic", "bic"):
        return [*sentences, _("Each step lowers {criterion} the most.", criterion=criterion.upper())]
    limits = {name: brief(value, 6) for name, value in _limits(result).items()}
    if criterion == "p" and result.family != GAUSSIAN:
        criterion = "ratio"
    if {"forward", "both"} & used:
        sentences.append(_(_ENTRY[criterion], **limits))
    if {"backward", "both"} & used:
        sentences.append(_(_REMOVAL[criterion], **limits))
    return sentences


def _outcome_sentence(result: EitherFit, names: Names) -> str | None:
    terms = list(result.design.groups)
    return _("The final model has {terms}.", terms=names.listed(terms)) if terms else None


def _excluded_table(result: StepwiseFit, names: Names) -> Table:
    factors = any(row.df > 1 for row in result.tables.excluded)
    fields: list[Field[Excluded]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field(_("Beta in"), lambda row: estimate(row.beta_in)),
        Field("t", lambda row: estimate(row.statistic)),
        Field("F", lambda row: estimate(row.f) if factors else None),
        Field(_("df"), lambda row: count(row.df) if factors else None),
        Field("p", lambda row: p_value(row.p_value)),
        Field(_("Partial correlation"), lambda row: r_squared(row.partial, 3)),
        Field(_("Tolerance"), lambda row: number(row.tolerance, digits=3)),
        Field("VIF", lambda row: estimate(row.vif)),
        Field(_("Least tolerance"), lambda row: number(row.least_tolerance, digits=3)),
    ]
    return table(
        _("Excluded terms"),
        largest_first(result.tables.excluded, lambda row: row.f),
        fields,
        [_(_ADDED_ALONE)],
    )


def _not_entered_table(rows: Sequence[NotEntered], names: Names) -> Table:
    fields: list[Field[NotEntered]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field("χ²", lambda row: estimate(row.chi_squared)),
        Field(_("df"), lambda row: count(row.df)),
        Field("p", lambda row: p_value(row.p_value)),
    ]
    return table(
        _("Excluded terms"), largest_first(rows, lambda row: row.chi_squared), fields, [_(_ADDED_ALONE)]
    )


def _likelihood_tables(tables: LogisticStepTables, names: Names) -> Iterator[Table]:
    """What each step changed, and the coefficients after it."""
    criterion, change = tables.selection.criterion, _("Likelihood-ratio test")
    steps: list[Field[LikelihoodStep]] = [
        Field(_("Step"), lambda row: count(row.step)),
        Field(_("Entered"), lambda row: listed(row.entered) or None),
        Field(_("Removed"), lambda row: listed(row.removed) or None),
        Field("VIF", lambda row: estimate(row.vif)),
        Field(_("Deviance"), lambda row: fixed(row.deviance, 3)),
        Field("AIC", lambda row: estimate(row.aic) if criterion == "aic" else None),
        Field("BIC", lambda row: estimate(row.bic) if criterion == "bic" else None),
        Field("χ²", lambda row: estimate(row.chi_squared), change),
        Field(_("df"), lambda row: count(row.df_change), change),
        Field("p", lambda row: p_value(row.p_change), change),
    ]
    if tables.steps:
        yield table(_("Steps, and the change in the deviance"), tables.steps, steps)
    numbered = enumerate(tables.step_terms, 1)
    rows = [(None if at else step, term) for step, terms in numbered for at, term in enumerate(terms)]
    fields: list[Field[tuple[int | None, Coefficient]]] = [
        Field(_("Step"), lambda row: count(row[0])),
        Field(_("Term"), lambda row: names.cell(row[1].term)),
        Field("B", lambda row: estimate(row[1].estimate)),
        Field("SE(B)", lambda row: estimate(row[1].std_error)),
        Field("p", lambda row: p_value(row[1].p_value)),
        Field(_("Odds ratio"), lambda row: estimate(row[1].odds_ratio)),
    ]
    if len(tables.step_terms) > 1:
        yield table(_("Coefficients after each step"), rows, fields, stubs=2)
