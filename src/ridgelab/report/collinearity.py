"""The report of the collinearity diagnostics."""

from collections.abc import Mapping
from functools import partial

from ridgelab.common.i18n import _
from ridgelab.fitting.diagnostics.collinearity import (
    LARGE_PROPORTION,
    MAX_TESTED_TERMS,
    SEVERE_INDEX,
    STRONG_INDEX,
    Collinearity,
    FarrarGlauber,
    PartialCorrelation,
    TermInflation,
    TermTest,
)
from ridgelab.inference.inflation import SEVERE_VIF, GroupInflation
from ridgelab.model.problem.family import BINOMIAL
from ridgelab.report.charts import HeatMap
from ridgelab.report.correlations import PAIRS_SHOWN
from ridgelab.report.document import Block, Document, Figure, Table
from ridgelab.report.layout import MAX_ACROSS, Field, largest, largest_first, order_note, table, unabsorbed
from ridgelab.report.numbers import (
    Format,
    brief,
    count,
    estimate,
    fixed,
    number,
    p_clause,
    p_value,
    r_squared,
)
from ridgelab.report.page import model_page, own_findings
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.wording import worded

_MAX_COLUMNS = MAX_ACROSS + 1  # The constant is one too.


def document(result: Collinearity) -> Document:
    options = {"centred": result.centred}
    return model_page(_("Collinearity diagnostics"), result.model, body(result), "collinearity", options)


def body(result: Collinearity) -> list[Block]:
    tests = result.farrar_glauber if len(result.terms) <= MAX_TESTED_TERMS else None
    return [*diagnosis(result), *(_farrar_glauber(tests, Names(result.model.labels)) if tests else [])]


def diagnosis(result: Collinearity, *, with_vif: bool = True) -> list[Block]:
    """The findings in words, the VIFs unless another table has them, and Belsley's table and figure."""
    names = Names(result.model.labels)
    weighted = _("Collinearity is measured with each row at its weight in the logistic fit.")
    return [
        *paragraph(
            weighted if result.model.family == BINOMIAL else None,
            None if with_vif else _vif_note(),
            *worded(own_findings(result), names),
        ),
        *([_inflation_table(result, names)] if with_vif else []),
        *([_group_table(result, names)] if result.groups else []),
        _dimension_table(result, names),
        Figure("proportions", _("Variance proportions"), partial(_heat_map, result, names)),
    ]


def _inflation_table(result: Collinearity, names: Names) -> Table:
    fields: list[Field[TermInflation]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field(_("Tolerance"), lambda row: number(row.tolerance, digits=3)),
        Field("VIF", lambda row: estimate(row.vif)),
    ]
    if result.centring_matters:
        fields.append(Field(_("VIF after centring"), lambda row: estimate(row.centred_vif)))
    terms = unabsorbed(result.terms, result.model.design, result.model.findings)
    rows = largest_first(terms, lambda row: row.vif)
    return table(_("Variance inflation factors"), rows, fields, [_vif_note(), order_note(rows, terms)])


def _vif_note() -> str:
    return _(
        "The variance inflation factor (VIF) is how many times larger a coefficient's variance is than it "
        "would be with uncorrelated predictors. A VIF of {limit} or more counts as severe.",
        limit=brief(SEVERE_VIF),
    )


def _group_table(result: Collinearity, names: Names) -> Table:
    fields: list[Field[GroupInflation]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field(_("df"), lambda row: count(row.df)),
        Field("GVIF", lambda row: estimate(row.gvif)),
        Field("GVIF^(1/(2·df))", lambda row: estimate(row.adjusted_gvif)),
    ]
    note = _(
        "A factor is judged whole, by the square of the last column, which compares with a VIF and does not "
        "depend on the baseline."
    )
    return table(_("Generalized variance inflation factors"), result.groups, fields, [note])


def _shown(result: Collinearity) -> tuple[range, list[int]]:
    """The weakest dimensions, and the columns that have most of their variance there."""
    dimensions = range(len(result.eigenvalues))[-_MAX_COLUMNS:]
    return dimensions, largest(result.proportions[dimensions.start :].max(axis=0), _MAX_COLUMNS)


def dimension_fields(
    result: Collinearity, titles: Mapping[int, str], eigenvalue: Format, index: Format
) -> list[Field[int]]:
    """Belsley's table, with the variance proportions of the columns that have `titles`."""

    def share(column: int) -> Field[int]:
        group = _("Variance proportions")
        return Field(titles[column], lambda row: fixed(result.proportions[row, column], 2), group)

    return [
        Field(_("Dimension"), lambda row: count(row + 1)),
        Field(_("Eigenvalue"), lambda row: eigenvalue(result.eigenvalues[row])),
        Field(_("Condition index"), lambda row: index(result.condition_indices[row])),
        *map(share, titles),
    ]


def _dimension_table(result: Collinearity, names: Names) -> Table:
    dimensions, columns = _shown(result)
    titles = {at: names.short(result.columns[at]) for at in columns}
    fields = dimension_fields(result, titles, number, estimate)
    caption = _("Condition indices and variance proportions")
    return table(caption, dimensions, fields, _dimension_notes(result))


def _dimension_notes(result: Collinearity) -> list[str]:
    notes = [
        _("The columns are centred and scaled to length 1.")
        if result.centred
        else _("The columns are scaled to length 1 and not centred, as in SPSS."),
        _(
            "A condition index from {strong} to {severe} is strong, and above that severe. At such an index, "
            "two or more proportions above {large} name a near dependence.",
            strong=brief(STRONG_INDEX),
            severe=brief(SEVERE_INDEX),
            large=brief(LARGE_PROPORTION),
        ),
    ]
    if len(result.columns) > _MAX_COLUMNS:
        notes.append(
            _(
                "Only the {shown} weakest of {total} dimensions are shown, with the terms most involved in "
                "them. The JSON output has them all.",
                shown=_MAX_COLUMNS,
                total=len(result.columns),
            )
        )
    return notes


def _heat_map(result: Collinearity, names: Names) -> HeatMap:
    dimensions, columns = _shown(result)
    return HeatMap(
        [str(brief(index)) for index in result.condition_indices[dimensions.start :]],
        [names.drawn(result.columns[column]) for column in columns],
        result.proportions[dimensions.start :, columns],
        row_label=_("Condition index"),
    )


def _farrar_glauber(tests: FarrarGlauber, names: Names) -> list[Block]:
    overall = _(
        "Farrar and Glauber's test that the predictors are uncorrelated gives χ²({df}) = {statistic}, {p}. "
        "The determinant of their correlation matrix is {determinant}.",
        df=tests.df,
        statistic=brief(tests.chi_square, 4),
        p=p_clause(tests.p_value),
        determinant=brief(tests.determinant),
    )
    by_term: list[Field[TermTest]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field(f"F({tests.df_terms}, {count(tests.df_residual)})", lambda row: estimate(row.f)),
        Field("p", lambda row: p_value(row.p_value)),
    ]
    by_pair: list[Field[PartialCorrelation]] = [
        Field(_("Variable"), lambda row: names.cell(row.a)),
        Field(_("Other variable"), lambda row: names.cell(row.b)),
        Field("r", lambda row: r_squared(row.r, 3)),
        Field("t", lambda row: estimate(row.statistic)),
        Field("p", lambda row: p_value(row.p_value)),
    ]
    pairs = sorted(tests.partial_correlations, key=lambda row: -abs(row.r))
    caption = _("Partial correlations among the predictors, strongest first")
    return [
        *paragraph(overall),
        table(_("Each predictor regressed on the others"), tests.terms, by_term),
        table(caption, pairs, by_pair, stubs=2, preview=PAIRS_SHOWN),
    ]
