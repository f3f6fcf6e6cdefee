"""Stepwise selection: its rules, its steps, and the terms that it left out."""

from ridgelab.common.i18n import N_, _
from ridgelab.fitting.selection.stepwise import METHODS, Excluded, StepwiseFit
from ridgelab.fitting.selection.thresholds import DEFAULTS
from ridgelab.report.document import Table
from ridgelab.report.estimators import Particulars
from ridgelab.report.estimators.ols import fit_sentence
from ridgelab.report.layout import Field, largest_first, table
from ridgelab.report.numbers import brief, count, estimate, number, p_value, r_squared
from ridgelab.report.phrases import Names, joined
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
    "f": N_("A term enters if its F is above {f_enter}."),
}
_REMOVAL = {
    "p": N_("A term is removed if the p of its F test is above {p_remove}."),
    "f": N_("A term is removed if its F is below {f_remove}."),
    "vif": N_("The term with the largest VIF is removed while that is above {max_vif}."),
}


def particulars(result: StepwiseFit) -> Particulars:
    names, plan = Names(result.data.labels), result.tables.selection
    one_block = [block.method for block in plan.blocks] == ["enter"]
    return Particulars(
        _("Stepwise regression"),
        joined(*_rule_sentences(result), _outcome_sentence(result, names), fit_sentence(result)),
        _options(result),
        blocks=[_excluded_table(result, names)] if result.tables.excluded else [],
        opening=[] if one_block else steps_tables(result, plan.criterion),
        selects=True,
    )


def _options(result: StepwiseFit) -> Options:
    plan = result.tables.selection
    defaults = DEFAULTS[plan.criterion]
    return {
        "method": plan.blocks[-1].method,
        "criterion": None if plan.criterion == "p" else plan.criterion,
        **{name: value for name, value in _limits(result).items() if value != defaults[name]},
        "keep": [term for block in plan.blocks[:-1] for term in block.terms],
        "level": unless_usual(result.level),
    }


def _limits(result: StepwiseFit) -> dict[str, float]:
    """Those that the criterion uses, by the names of their options."""
    plan = result.tables.selection
    return {name: getattr(plan, name) for name in DEFAULTS[plan.criterion]}


def _rule_sentences(result: StepwiseFit) -> list[str]:
    plan = result.tables.selection
    criterion, used = plan.criterion, {block.method for block in plan.blocks}
    methods = [method for method in METHODS if method in used]
    sentences = [_(_METHODS[method]) for method in methods]
    if criterion in ("aic", "bic"):
        return [*sentences, _("Each step lowers {criterion} the most.", criterion=criterion.upper())]
    limits = {name: brief(value, 6) for name, value in _limits(result).items()}
    if {"forward", "both"} & used:
        sentences.append(_(_ENTRY[criterion], **limits))
    if {"backward", "both"} & used:
        sentences.append(_(_REMOVAL[criterion], **limits))
    return sentences


def _outcome_sentence(result: StepwiseFit, names: Names) -> str | None:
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
    note = _("Each row shows what adding that term alone to the final model would give.")
    return table(
        _("Excluded terms"), largest_first(result.tables.excluded, lambda row: row.f), fields, [note]
    )
