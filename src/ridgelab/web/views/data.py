"""How the file was read, what its columns offer, and what is wrong with least squares on those chosen."""

import math
from collections.abc import Iterator

import numpy as np

from ridgelab.common.errors import DataError, RidgelabError
from ridgelab.common.i18n import N_, _
from ridgelab.data import Column
from ridgelab.data.cells import level_key
from ridgelab.data.dates import spell_day
from ridgelab.data.description import ColumnDescription, Description
from ridgelab.data.examination import line_in
from ridgelab.data.moments import periods_in
from ridgelab.data.rows import Row
from ridgelab.findings import Finding
from ridgelab.findings.collinearity import NearDependence
from ridgelab.findings.files import UnusedMissingCodes
from ridgelab.findings.phrases import MAX_LISTED
from ridgelab.fitting.diagnostics.collinearity import Collinearity
from ridgelab.model.formula.tree import number_text
from ridgelab.model.model_data import MIN_ROWS
from ridgelab.report import collinearity, correlations, describe
from ridgelab.report.document import Block, Paragraph, Table
from ridgelab.report.estimators.ols import fit_sentence
from ridgelab.report.fit import anova_table, coefficient_table, raw_equation, summary_table, test_tables
from ridgelab.report.page import own_findings, rows_sentence, weighting_sentence
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.study.notation import Notation
from ridgelab.report.study.panel import explained
from ridgelab.report.study.yes_no.fit import without_dummies
from ridgelab.report.wording import bullets, page_wording
from ridgelab.web.choices import Variables
from ridgelab.web.markup import markup
from ridgelab.web.words import READING
from ridgelab.web.work import Work

_NAMES_OF_ROWS = {"year", "id", "no", "no.", "年", "年份", "年度", "西暦", "序号", "编号", "番号"}
_DOUBTFUL_COLUMNS = 8


def readable(work: Work) -> object:
    """Refuses a file, unless it opens or its error names an option that may open it."""
    try:
        work.source  # noqa: B018
    except RidgelabError as error:
        if not error.options:
            raise
    return None


def sheets(work: Work) -> object:
    """Apart from `columns`, because a workbook may not be readable until a sheet is chosen."""
    return work.data.sheets()


@page_wording()
def columns(work: Work) -> object:
    try:
        description, source = work.description, work.source
    except DataError as error:
        raise _with_rows_in_doubt(error, work) if error.code == "doubtful_totals" else error from None
    names = Names({column.name: column.label for column in source.columns if column.label})
    pairs = list(zip(source.columns, description.columns, strict=True))
    usable = [
        column.name
        for at, (column, seen) in enumerate(pairs)
        if _is_ready_to_use(seen) and not column.row_labels and not (at == 0 and _counts_rows(seen))
        if column.name not in (source.frequencies, source.time)
    ]
    response = next((name for name in usable if name.lower() == "y"), "")
    if usable == [response]:  # Then a count or a year is the predictor.
        usable = [
            seen.name for seen in description.columns if _varies(seen) and seen.name != source.frequencies
        ]
    blocks = describe.body(description)
    return {
        "html": markup(sorted(blocks, key=lambda block: isinstance(block, Table))),
        "columns": [_column(column, seen, names) for column, seen in pairs],
        "first": Variables(response, tuple(name for name in usable if name != response)),
        "frequencies": source.frequencies,
        "warning": _warning(description, "transpose" in work.choices.options),
    }


def _warning(description: Description, is_turned: bool) -> str:
    names = [column.name for column in description.columns]
    if not is_turned and len(periods_in(Row(1, names))) > max(len(names) / 2, 2):
        return _(
            "The columns are periods. To take each row as a variable, tick “{option}”.",
            option=_(READING["transpose"]),
        )
    few = N_("Too few rows: a fit needs at least {needed} complete ones, and the table has {n}.")
    return _(few, n=description.rows, needed=MIN_ROWS) if description.rows < MIN_ROWS else ""


def _column(column: Column, seen: ColumnDescription, names: Names) -> object:
    values = [f"{code} = {label}" for code, label in column.value_labels]
    return {
        "name": column.name,
        "label": names.cell(column.name),
        "kind": column.kind,
        "categorical": column.categorical,
        "two_words": len(set(map(level_key, seen.examples))) == 2 and seen.distinct == len(seen.examples),
        "positive": isinstance(seen.minimum, float) and seen.minimum > 0,
        "values": "; ".join([*values[:MAX_LISTED], *"…" * (len(values) > MAX_LISTED)]),
    }


def _varies(column: ColumnDescription) -> bool:
    return column.kind == "number" and column.minimum != column.maximum


def _is_ready_to_use(column: ColumnDescription) -> bool:
    return _varies(column) and column.name.lower() not in _NAMES_OF_ROWS


def _counts_rows(column: ColumnDescription) -> bool:
    """Whether it has the range and the mean of a count that goes up by one in each row."""
    low, high = column.minimum, column.maximum
    if not (isinstance(low, float) and isinstance(high, float) and column.mean is not None):
        return False
    return high - low == column.n - 1 and math.isclose(column.mean, (low + high) / 2)


def _with_rows_in_doubt(error: DataError, work: Work) -> DataError:
    """The rows themselves, each after the row above it, so that the user can judge them."""
    source = work.source.rescreened(totals="keep", leave_out=()).lenient()
    shown = source.columns[:_DOUBTFUL_COLUMNS]
    doubtful = {row["row"]: row for row in error.details["rows"]}
    wanted = sorted({*doubtful, *(row - 1 for row in doubtful)})

    def rows() -> Iterator[object]:
        for block in source.blocks({column.name: column.kind for column in shown}):
            for at in np.flatnonzero(np.isin(block.numbers, wanted)):
                row = int(block.numbers[at])
                cells = [cell_text(block.values[column.name][at], column) for column in shown]
                if found := doubtful.get(row):
                    cells[0] = cells[0] or found["label"]
                yield {"line": found and line_in(found), "cells": cells}

    table = {
        "names": [column.name for column in shown],
        "rows": list(rows()),
        "keep": error.details["keep"].value,
    }
    template = N_("These rows may hold totals or means of the others. Untick any that is an observation.")
    return DataError(error.code, template, table=table)


def cell_text(value: float | str | None, column: Column) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if math.isnan(value):
        return ""
    return spell_day(value) if column.kind == "date" else number_text(value)


def diagnosis(work: Work) -> object:
    """What to read first, and the `more` that stays folded away."""
    study = work.of_all_terms
    if study.is_yes_no:
        return _of_a_yes_or_no(work)
    fit, diagnosed = study.ols, study.collinearity
    if fit is None or diagnosed is None:
        return {"html": markup(_rows_used(work)), "more": ""}
    table, tests = coefficient_table(fit, _("Least-squares coefficients")), test_tables(fit)
    # A panel's classical p-values are far too small, and its chapter has none.
    shown, folded = (tests, [table]) if study.model.absorbed and tests else ([table, *tests], [])
    first = [
        *_rows_used(work),
        *paragraph(
            explained(fit, Notation(study, assign=False)) if study.model.absorbed else fit_sentence(fit)
        ),
        *bullets([*_of_collinearity(diagnosed), *own_findings(fit), *study.opposed_signs], work.names),
        *shown,
    ]
    more = [
        *folded,
        summary_table(fit, _("Model summary for least squares")),
        anova_table(fit, _("Analysis of variance for least squares")),
        *raw_equation(fit),
        *(block for block in collinearity.diagnosis(diagnosed) if not isinstance(block, Paragraph)),
        *correlations.body(study.correlations),
    ]
    return {"html": markup(first), "more": markup(more)}


def _of_collinearity(result: Collinearity) -> list[Finding]:
    """As in the chapter, a near dependence is named only to explain the collinearity that was found."""
    return [each for each in own_findings(result) if result.collinear or not isinstance(each, NearDependence)]


@page_wording()
def _of_a_yes_or_no(work: Work) -> object:
    """Its tests stand with the odds ratios."""
    study = work.of_all_terms
    first, more = _rows_used(work), list[Block]()
    if diagnosed := study.collinearity:
        first += bullets(list(without_dummies(study, _of_collinearity(diagnosed))), work.names)
        more += [block for block in collinearity.diagnosis(diagnosed) if not isinstance(block, Paragraph)]
    return {"html": markup(first), "more": markup(more)}


@page_wording()
def _rows_used(work: Work) -> list[Block]:
    """How the file was read stands in the step above, but missing codes are typed in this one."""
    model, said = work.model, work.description.findings
    weighting = weighting_sentence(model.weighting.weights, model.weighting.frequencies, model.n)
    rows = rows_sentence(model.rows_used, model.rows_left_out)
    found = [
        finding for finding in (*model.findings, *work.of_all_terms.about_effects) if finding not in said
    ]
    found += [finding for finding in said if isinstance(finding, UnusedMissingCodes)]
    return [*paragraph(rows, weighting), *bullets(found, work.names)]
