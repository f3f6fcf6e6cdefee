"""The model in symbols, and the data."""

from collections.abc import Sequence

from ridgelab.common.i18n import N_, _
from ridgelab.findings.model import RowsInTime
from ridgelab.findings.phrases import MAX_LISTED
from ridgelab.model.formula.factors import Factor
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Call, Equation, Math, Name, Operator, Paragraph, Row, Table
from ridgelab.report.layout import Field, number_field, table
from ridgelab.report.numbers import count, percent
from ridgelab.report.page import weighting_sentence
from ridgelab.report.phrases import bracketed, listed, paragraph
from ridgelab.report.study import panel
from ridgelab.report.study.notation import MAX_IN_EQUATION, MAX_ROWS, Notation, is_year
from ridgelab.report.study.paths import about_mediators
from ridgelab.report.study.yes_no.fit import events
from ridgelab.report.wording import first
from ridgelab.study.row_sums import Spread
from ridgelab.study.study import Study

_MAX_FACTORS = 6
"""The prose gives the categories of this many factors."""

_Row = tuple[str, Spread | None]


def data(study: Study, notation: Notation) -> list[Block]:
    model = study.model
    variables, weighting = _variables_table(study, notation), model.weighting
    left_out = _(
        N_("One further row was incomplete or could not be used, and was left out.")
        if model.rows_left_out == 1
        else N_("A further {count} rows were incomplete or could not be used, and were left out."),
        count=count(model.rows_left_out),
    )
    condition, time = model.spec.where, model.structure.time if study.period_terms else None
    factors = [factor for factor in model.design.factors if factor.name != time]
    return [
        *(_logistic_model if study.is_yes_no else _model_in_symbols)(study, notation),
        *paragraph(*panel.caveats(study, notation)),
        *paragraph(
            _sample_sentence(study, notation),
            condition and _("They are those that meet the condition {condition}.", condition=condition),
            left_out if model.rows_left_out else None,
            weighting_sentence(
                None if study.is_yes_no else weighting.weights, weighting.frequencies, model.n
            ),
            *(events(study, notation) if study.is_yes_no else ()),
            _("{table} describes the variables.", table=cite(variables)),
            *(_factor_sentence(study, notation, factor) for factor in factors[:_MAX_FACTORS]),
        ),
        variables,
    ]


def _sample_sentence(study: Study, notation: Notation) -> str:
    n, structure = count(study.model.n), study.model.structure
    found = first(study.model.findings, RowsInTime)
    span = {"first": found.first, "last": found.last} if found and found.time else {}
    yearly = bool(span) and all(map(is_year, span.values()))
    if structure.kind == "series" and yearly:
        return _("The data are a time series of {n} years, from {first} to {last}.", n=n, **span)
    if found and yearly:
        return _(
            "The data are a panel of {groups} units in the years {first} to {last}, with {n} observations.",
            n=n,
            groups=found.groups,
            **span,
        )
    if structure.kind == "series" and span:
        return _("The data are a time series of {n} observations, from {first} to {last}.", n=n, **span)
    if structure.kind == "series":
        return _("The data are a time series of {n} observations.", n=n)
    if found and span:
        return _(
            "The data are a panel of {groups} units from {first} to {last}, with {n} observations.",
            n=n,
            groups=found.groups,
            **span,
        )
    if structure.group:
        return _(
            "The data are {n} observations, grouped by {group}.", n=n, group=notation.title(structure.group)
        )
    return _("The data are {n} observations.", n=n)


def _model_in_symbols(study: Study, notation: Notation) -> list[Block]:
    design, absorbed = study.model.design, study.model.absorbed_terms
    terms = [name for at, name in enumerate(design.names) if at not in absorbed]
    if len(terms) > MAX_IN_EQUATION:
        in_words = _(
            "The model is a linear regression of {response} on {count} terms and a constant.",
            response=notation.modelled,
            count=len(terms),
        )
        return [*paragraph(in_words, panel.which_effects(study, notation))]
    if study.model.absorbed:
        return panel.model_with_effects(study, notation, _linear(study, notation, terms))
    lead = _("With {response} as the response and ε as the error, the model is:", response=notation.response)
    right = Row([*_linear(study, notation, terms), Operator("+"), Name("ε")])
    return [Paragraph(lead), Equation(notation.math(design.response), right)]


def _logistic_model(study: Study, notation: Notation) -> list[Block]:
    terms = [name for name in study.model.names if name not in study.period_terms]
    periods = _("Each period has a constant of its own.") if study.period_terms else None
    if len(terms) > MAX_IN_EQUATION:
        in_words = _(
            "The model is a logistic regression of {response} on {count} terms and a constant.",
            response=notation.modelled,
            count=len(terms),
        )
        return [*paragraph(in_words, periods)]
    lead = _(
        "With P as the probability of the event, and logit(P) = ln(P/(1 − P)) as its log odds, the model is:"
    )
    equation = Equation(Call("logit", Name("P")), Row(_linear(study, notation, terms)))
    return [Paragraph(lead), equation, *paragraph(periods)]


def _linear(study: Study, notation: Notation, terms: Sequence[str]) -> list[Math]:
    taken = {*study.model.design.inputs, *notation.symbols.values()}
    letter = "b" if "b" not in taken else "γ"  # β is standardized.
    items: list[Math] = [Name(letter, index="0")]
    for index, name in enumerate(terms, 1):
        items += [Operator("+"), Name(letter, index=str(index)), notation.math(name)]
    return items


def _variables_table(study: Study, notation: Notation) -> Table:
    described, design = study.described, study.model.design
    response = notation.response_column or notation.response
    rows: list[_Row] = [(response, described.response)]
    rows += [
        (name, described.spread(name) if design.kind_of(name) == "number" else None)
        for name in described.variables
        if name != response and name != (study.period_terms and study.model.structure.time)
    ]
    for mediated in (each.described for each in study.mediations[:1]):
        rows += [(name, mediated.spread(name)) for name in mediated.variables if name not in dict(rows)]
    # A sentence describes a factor, so it needs a row only for its symbol or its label.
    rows = [
        (name, spread)
        for name, spread in rows
        if spread or notation.symbol(name) or notation.definition(name) != notation.title(name)
    ]
    fields: list[Field[_Row]] = [
        Field(_("Variable"), lambda row: notation.definition(row[0])),
        Field(_("Symbol"), lambda row: notation.symbol(row[0])),
        Field(_("Unit"), lambda row: notation.unit(row[0]) or None),
        number_field(_("Mean"), rows, lambda row: row[1] and row[1].mean),
        number_field(_("Standard deviation"), rows, lambda row: row[1] and row[1].sd),
        number_field(_("Minimum"), rows, lambda row: row[1] and row[1].minimum),
        number_field(_("Maximum"), rows, lambda row: row[1] and row[1].maximum),
    ]
    wholes = [
        _("{symbol} stands for {term}.", symbol=notation.symbol(name), term=name)
        for name in notation.defined
        if name not in dict(rows) and name not in described.variables
    ]
    weighted = _("The means and standard deviations are weighted.") if study.model.weighting.weights else None
    caption = _("The variables and their descriptive statistics")
    return table(caption, rows, fields, [*wholes, weighted, about_mediators(study)], preview=MAX_ROWS + 1)


def _factor_sentence(study: Study, notation: Notation, factor: Factor) -> str:
    values = {"variable": notation.title(factor.name), "baseline": factor.levels[0]}
    if len(factor.levels) > MAX_LISTED:
        return _(
            "The variable {variable} has {count} categories, and the baseline is “{baseline}”.",
            count=len(factor.levels),
            **values,
        )
    shares = study.described.level_shares(factor).items()
    levels = listed([bracketed(level, percent(share)) for level, share in shares])
    return _(
        "The categories of {variable} are {levels}, and the baseline is “{baseline}”.",
        levels=levels,
        **values,
    )
