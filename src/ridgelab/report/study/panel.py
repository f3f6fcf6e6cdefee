"""What absorbed effects add to the chapter: their symbols, the two R², and fixed against random effects."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count as counting

from ridgelab.common.i18n import _
from ridgelab.findings.absorbed import EffectsLeftOut
from ridgelab.findings.inference import NoPeriodEffects
from ridgelab.findings.phrases import MAX_LISTED
from ridgelab.fitting.fit import Fit
from ridgelab.model import Model
from ridgelab.report.document import (
    Block,
    Brackets,
    Call,
    Equation,
    Fraction,
    Math,
    Name,
    Operator,
    Paragraph,
    Power,
    Root,
    Row,
)
from ridgelab.report.fit import particulars
from ridgelab.report.numbers import count, p_clause, percent, table_figure
from ridgelab.report.phrases import listed
from ridgelab.report.study.notation import Notation
from ridgelab.report.study.tables import rounded, with_tuning
from ridgelab.report.wording import first, of_kind, worded
from ridgelab.study.study import Study


def absorbed_names(study: Study, notation: Notation) -> list[str]:
    return [" × ".join(map(notation.title, each.columns)) for each in study.model.levels]


def effect_symbols(model: Model) -> list[Name]:
    """μ for the units, λ for the periods, and δ for any other absorbed factor."""
    structure, others = model.structure, counting(1)
    known: dict[frozenset[str | None], Name] = {
        frozenset([structure.group]): Name("μ", index="i"),
        frozenset(structure.wanted): Name("λ", index="t"),
    }
    known = known if structure.kind == "panel" else {}
    return [known.get(frozenset(each.columns)) or Name("δ", index=str(next(others))) for each in model.levels]


def _added(model: Model) -> list[Math]:
    return [item for each in effect_symbols(model) for item in (Operator("+"), each)]


def with_effects(model: Model, fitted: Equation) -> Equation:
    assert isinstance(fitted.right, Row)
    return replace(fitted, right=Row([*fitted.right.items, *_added(model)]))


def model_with_effects(study: Study, notation: Notation, terms: list[Math]) -> list[Block]:
    """`terms` are the coefficients and what they multiply, with the signs between."""
    left, error = notation.math(study.model.response), Name("ε")
    lead = _("With {response} as the response and ε as the error, the model is:", response=notation.response)
    if study.model.structure.kind == "panel":
        lead = _(
            "For unit i in period t, with {response} as the response and ε as the error, the model is:",
            response=notation.response,
        )
        terms = [_observed(item) if at % 3 == 0 < at else item for at, item in enumerate(terms)]
        left, error = _observed(left), Name("ε", index="it")
    symbols = [each.text + each.index * (each.text == "δ") for each in effect_symbols(study.model)]
    meaning = _(
        "Here {symbols} are the fixed effects of {effects}.",
        symbols=listed(symbols),
        effects=listed(absorbed_names(study, notation)),
    )
    right = Row([*terms, *_added(study.model), Operator("+"), error])
    return [Paragraph(lead), Equation(left, right), Paragraph(meaning)]


def _observed(term: Math) -> Math:
    """With the subscripts of the unit and the period on each variable."""
    match term:
        case Name(index=index):
            return replace(term, index=f"{index},it".lstrip(","))
        case Row(items):
            return Row([*map(_observed, items)])
        case Brackets(inside) | Root(inside):
            return type(term)(_observed(inside))
        case Fraction(top, bottom):
            return Fraction(_observed(top), _observed(bottom))
        case Power(base, exponent):
            return Power(_observed(base), exponent)
        case Call(function, argument, bare):
            return Call(function, _observed(argument), bare)
    return term


def caveats(study: Study, notation: Notation, apart_from: Collection[str] = ()) -> Iterator[str]:
    """Which effects the model lacks, and the terms that its effects absorb, `apart_from` some variables'."""
    yield from worded(of_kind(study.findings, EffectsLeftOut), notation.variables)
    if first(study.findings, NoPeriodEffects):
        yield _("The periods have no fixed effects, so a trend that the units share can pass for an effect.")
    held, absorbed = study.model.design.variables, study.model.absorbed_terms
    if terms := dict.fromkeys(term for at, term in absorbed.items() if set(held[at]) - set(apart_from)):
        yield _(
            "The fixed effects absorb {terms}, for which there is no estimate.",
            terms=notation.terms.listed(list(terms)),
        )
    if names := [row.variable for row in study.effects if row.status == "absorbed" and row.verdict]:
        yield _(
            "A verdict on {variables} is only about the terms that are left, such as a product.",
            variables=notation.variables.listed(names),
        )


def explained(fit: Fit, notation: Notation) -> str:
    return _(
        "The predictors account for {within} of the variance of {response} that the fixed effects leave (the "
        "within R²). The overall R², which counts those effects, is {overall}.",
        within=percent(fit.summary.explained),
        response=notation.modelled,
        overall=percent(fit.summary.r_squared),
    )


def which_effects(study: Study, notation: Notation) -> str | None:
    names = absorbed_names(study, notation)
    return _("The model has fixed effects for {effects}.", effects=listed(names)) if names else None


def fit_in_summary(study: Study, notation: Notation) -> Iterator[str | None]:
    fit, n = study.fit, count(study.model.n)
    yield which_effects(study, notation)
    if fit.shrunken:
        yield _(
            "{method} was fitted to {n} observations.", method=with_tuning(particulars(fit).title, fit), n=n
        )
    else:
        yield _("It was fitted to {n} observations by least squares.", n=n)
    yield explained(fit, notation)
    yield from products_alone(study, notation)


def products_alone(study: Study, notation: Notation) -> Iterator[str]:
    """Of variables that have no size of their own, as in a difference in differences."""
    design, steps = study.model.design, study.several.steps
    unsized = {row.variable for row in study.effects if row.status == "absorbed"}
    products = {
        term for term, names in zip(design.names, design.variables, strict=True) if set(names) <= unsized
    }
    tested = [row for row in steps.table.stars[-1].terms if row.term in products] if steps else []
    for row in [row for row in tested if not math.isnan(row.p_value)][:MAX_LISTED]:
        yield _(
            "The coefficient of {term} is {estimate} ({p}).",
            term=notation.terms(row.term),
            estimate=rounded(row.estimate),
            p=p_clause(row.p_value),
        )


def fixed_or_random(study: Study) -> Iterator[str]:
    if (test := study.unit_effects.mundlak) is None:
        yield _("These data allow no test of fixed against random effects.")
        return
    yield _(
        "Random effects are biased if the units' effects are correlated with the predictors. Hausman's test "
        "of that, in Mundlak's regression form with clustered errors, gives F({df}, {df_residual}) = {f}, "
        "{p}.",
        df=test.df,
        df_residual=f"{test.df_residual:.1f}",
        f=table_figure(test.f),
        p=p_clause(test.p_value),
    )
    if test.significant:
        yield _("So random effects are rejected in favour of fixed effects.")
    else:
        yield _("So random effects are not rejected. Fixed effects are kept, since they hold in either case.")


def about_random(study: Study, notation: Notation) -> str | None:
    pairs = zip(study.model.absorbed, absorbed_names(study, notation), strict=True)
    others = [title for name, title in pairs if name != study.model.structure.group]
    if not (others and study.unit_effects.random):
        return None
    return _(
        "The random effects are those of the units, and that model keeps the fixed effects of {effects}. The "
        "pooled model has no effects.",
        effects=listed(others),
    )
