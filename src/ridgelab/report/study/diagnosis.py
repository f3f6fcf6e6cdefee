"""Correlations, least squares and collinearity: why least squares will or will not do."""

import math
from collections.abc import Iterator, Sequence

from ridgelab.common.i18n import _
from ridgelab.findings.collinearity import (
    CollinearityRemains,
    HighVif,
    NearDependence,
    NoCollinearity,
    RemovedByCentring,
    VifOfFit,
)
from ridgelab.findings.model import ConstantTerm, ExactDependence
from ridgelab.fitting.diagnostics.collinearity import Collinearity
from ridgelab.report.citations import cite
from ridgelab.report.collinearity import dimension_fields
from ridgelab.report.correlations import predictors_sentence, strongest_first
from ridgelab.report.document import Block, Cell, Column, Table
from ridgelab.report.layout import table
from ridgelab.report.numbers import (
    brief,
    count,
    note_of_stars,
    p_clause,
    percent,
    r_squared,
    starred,
    table_figure,
)
from ridgelab.report.phrases import joined, paragraph
from ridgelab.report.study.notation import Notation
from ridgelab.report.study.paths import about_mediators, names_in
from ridgelab.report.study.shape import is_plain_least_squares, is_the_baseline
from ridgelab.report.study.tables import bounded, coefficients, rounded
from ridgelab.report.wording import first, of_kind, worded
from ridgelab.study.study import Study

_MAX_ACROSS = 8
"""How many terms go across a table."""

_WEAKEST, _MAX_SAID = 4, 2
"""How many dimensions the table has where the terms are many, and how many findings of a kind are worded."""


def diagnosis(study: Study, notation: Notation) -> list[Block]:
    if len(study.model.names) < 2 or (len(study.model.design.groups) < 2 and is_plain_least_squares(study)):
        return []
    if study.collinearity is None:
        wide = _(
            "There are {n} observations for {terms} terms, which is too few for least squares and its "
            "tests. A shrunken fit can still predict, but its single coefficients should not be relied on.",
            n=count(study.model.n),
            terms=len(study.model.names),
        )
        return [*paragraph(wide)]
    within = _("The correlations and the VIFs are those within: the fixed effects are taken out first.")
    return [
        *paragraph(within if study.model.absorbed else None),
        *_correlations(study, notation),
        *_least_squares(study, notation),
        *_collinearity(study, study.collinearity, notation),
    ]


def _correlations(study: Study, notation: Notation) -> list[Block]:
    with_response, among = strongest_first(study.correlations)
    if not with_response:
        return []
    best = with_response[0]
    names = (notation if study.model.structure.kind == "series" else Notation(study, assign=False)).terms
    sentences = [
        _(
            "The term most strongly correlated with {response} is {term} (r = {r}).",
            response=names(best.a),
            term=names(best.b),
            r=r_squared(best.r, 3),
        ),
        predictors_sentence(among, names),
    ]
    collinear = study.collinearity and study.collinearity.collinear
    terms = [each.name for each in study.model.design.features if collinear or len(each.parts) == 1]
    if study.model.absorbed:  # What the effects absorb has no correlations.
        terms = [term for term in terms if any(term in (pair.a, pair.b) for pair in with_response)]
    if not 0 < len(terms) <= _MAX_ACROSS:
        return [*paragraph(*sentences)]
    matrix = _matrix(study, notation, terms)
    return [*paragraph(_("{table} gives the correlations.", table=cite(matrix)), *sentences), matrix]


def _matrix(study: Study, notation: Notation, terms: Sequence[str]) -> Table:
    """With any mediators. The usual test of r needs independent rows, so others have no stars."""
    model, mediations = study.model, study.mediations[:1]
    found = [*(pair for each in mediations for pair in each.correlations.pairs), *study.correlations.pairs]
    pairs = {key: pair for pair in found for key in [(pair.a, pair.b), (pair.b, pair.a)]}
    mediators = {
        name: names_in(study, each)(name)
        for each in mediations
        for name in each.model.names
        if name not in model.names
    }
    names = [model.response, *terms, *mediators]
    tested = model.structure.kind == "independent"

    def cell(a: str, b: str) -> Cell:
        if names.index(a) > names.index(b) or (pair := pairs.get((a, b))) is None:
            return None
        return starred(r_squared(pair.r, 3), pair.p_value) if tested else r_squared(pair.r, 3)

    rows = [
        [mediators.get(b) or notation.term_cell(b, centring=False), *(cell(a, b) for a in names[:-1])]
        for b in names[1:]
    ]
    columns = [
        Column(_("Term")),
        *(Column(mediators.get(name) or notation.term(name, centring=False)) for name in names[:-1]),
    ]
    if study.collinearity and (is_the_baseline(study) or _ends_the_steps(study)):  # Only it has VIFs.
        vif = {row.term: row.vif for row in study.collinearity.terms}
        rows = [
            [*row, bounded(vif.get(name, math.nan), 2)] for row, name in zip(rows, names[1:], strict=True)
        ]
        columns.append(Column("VIF"))
    note = note_of_stars(pair.p_value for pair in pairs.values()) if tested else None
    return Table(_("Pearson correlations"), columns, rows, [*filter(None, [note, about_mediators(study)])])


def _ends_the_steps(study: Study) -> bool:
    """Whether a table of steps shows least squares, and the table of correlations has room for its VIFs."""
    is_rival = study.ols is not None and not is_plain_least_squares(study)
    return is_rival and bool(study.several.steps) and len(study.model.names) <= _MAX_ACROSS


def _least_squares(study: Study, notation: Notation) -> list[Block]:
    if study.ols is None or is_plain_least_squares(study):
        return []
    if _ends_the_steps(study):
        return [*paragraph(*worded(study.opposed_signs, notation.terms))]
    shown = coefficients(study.ols, notation, _("Least-squares estimates with all the terms"))
    lead = _(
        "{table} gives the least-squares estimates, which account for {share} of the variance of {response}.",
        table=cite(shown),
        share=percent(study.ols.summary.r_squared),
        response=notation.modelled,
    )
    if study.model.absorbed:
        lead = _("{table} gives the least-squares estimates.", table=cite(shown))
    return [*paragraph(lead, *worded(study.opposed_signs, notation.terms)), shown]


def _collinearity(study: Study, result: Collinearity, notation: Notation) -> list[Block]:
    inflation = of_kind(result.findings, ConstantTerm, ExactDependence, HighVif, NoCollinearity)
    found = worded(inflation, notation.terms, _MAX_SAID)
    for apparent in of_kind(result.findings, RemovedByCentring):
        beside = _(
            "The high VIFs of {terms} only reflect powers or products of uncentred variables.",
            terms=notation.terms.listed(apparent.terms),
        )
        found += [beside] if result.collinear else worded([apparent], notation.terms)
    rule = _("A variance inflation factor (VIF) of 10 or more counts as severe multicollinearity.")
    if {row.term for row in result.groups} & {row.term for row in result.severe}:
        whole = _(
            "For a term with several columns, such as a factor, that is the generalized VIF, adjusted for "
            "their number."
        )
        rule = joined(rule, whole)
    if not result.collinear:
        return [*paragraph(rule, *found)]
    indices = _indices_table(result, notation)
    largest = _(
        "The largest condition index is {index} ({table}).",
        index=rounded(result.condition_indices[-1]),
        table=cite(indices),
    )
    biased = _("A biased estimator is therefore used, which accepts some bias for a smaller variance.")
    consequences = [_consequence(result), biased if _is_steadied(study) else None]
    return [*paragraph(rule, *found, largest, *_dependences(result, notation), *consequences), indices]


def _is_steadied(study: Study) -> bool:
    """Whether shrinkage was measured to have cured the collinearity."""
    measured = first(study.conclusions, VifOfFit)
    cured = measured and not math.isnan(measured.vif) and not first(study.conclusions, CollinearityRemains)
    return study.fit.shrunken and bool(cured)


def _dependences(result: Collinearity, notation: Notation) -> Iterator[str]:
    for found in of_kind(result.findings, NearDependence)[:_MAX_SAID]:
        yield _(
            "At the index of {index}, the variance proportions show a near dependence among {terms}.",
            index=rounded(found.condition_index),
            terms=notation.terms.listed(found.terms),
        )


def _consequence(result: Collinearity) -> str:
    if not result.inflated:
        return _("Least squares cannot tell apart the effects of terms that are exactly dependent.")
    return _(
        "Collinearity makes the least-squares standard errors up to {times} times as large as they would be "
        "with uncorrelated terms.",
        times=brief(result.error_inflation),
    )


def _indices_table(result: Collinearity, notation: Notation) -> Table:
    dimensions, few = range(len(result.eigenvalues)), len(result.columns) <= _MAX_ACROSS
    titles = dict(enumerate(map(notation.term, result.columns))) if few else {}
    fields = dimension_fields(result, titles, table_figure, lambda index: bounded(index, 1))
    notes = [
        _("The columns are scaled to length 1 and not centred, as in SPSS."),
        None if few else _("Only the weakest dimensions are shown."),
    ]
    return table(_("Collinearity diagnostics"), dimensions if few else dimensions[-_WEAKEST:], fields, notes)


def f_test(study: Study) -> str | None:
    """The classical test of least squares as a whole."""
    summary = study.fit.summary
    if math.isnan(summary.p_value) or study.model.absorbed or not is_plain_least_squares(study):
        return None
    return _(
        "The classical test of the whole model gives F({df_model}, {df_residual}) = {f}, {p}.",
        df_model=count(summary.df_model),
        df_residual=count(summary.df_residual),
        f=table_figure(summary.f),
        p=p_clause(summary.p_value),
    )
