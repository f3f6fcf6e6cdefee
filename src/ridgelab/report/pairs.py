"""The tables of descriptives and of correlations, whichever way missing values were treated."""

from collections.abc import Sequence

from ridgelab.common.i18n import _
from ridgelab.fitting.diagnostics.pairs import Descriptive, Pair
from ridgelab.report.document import Cell, Column, Table
from ridgelab.report.layout import Field, table
from ridgelab.report.numbers import count, estimate, marked, p_value, r_squared, stars_note
from ridgelab.report.phrases import Names

MAX_MATRIX = 16
"""With more variables than this, the pairs are listed one to a row."""


def r_cell(pair: Pair) -> Cell:
    return marked(r_squared(pair.r, 3), pair.mark)


def descriptives_table(rows: Sequence[Descriptive], names: Names) -> Table:
    fields: list[Field[Descriptive]] = [
        Field(_("Variable"), lambda row: names.cell(row.variable)),
        Field(_("Mean"), lambda row: estimate(row.mean)),
        Field(_("Standard deviation"), lambda row: estimate(row.std_dev)),
        Field("n", lambda row: count(row.n)),
    ]
    return table(_("Descriptive statistics"), rows, fields)


def correlations_table(pairs: Sequence[Pair], names: Names, one_tailed: bool) -> Table:
    """A matrix if it is small enough, and otherwise a list."""
    if len({pair.a for pair in pairs}) < MAX_MATRIX:
        return matrix_table(pairs, names, one_tailed)
    return pairs_table(pairs, names, one_tailed)


def matrix_table(pairs: Sequence[Pair], names: Names, one_tailed: bool) -> Table:
    """The first of each pair across and the second down, with p below r, and n too where it varies."""
    found = {(pair.a, pair.b): pair for pair in pairs}
    firsts, same_n = list(dict.fromkeys(pair.a for pair in pairs)), len({pair.n for pair in pairs}) == 1
    rows: list[list[Cell]] = []
    for variable in dict.fromkeys(pair.b for pair in pairs):
        across = [found.get((other, variable)) for other in firsts]
        rows.append([names.cell(variable), "r", *(r_cell(pair) if pair else None for pair in across)])
        rows.append([None, "p", *(p_value(pair.p_value) if pair else None for pair in across)])
        if not same_n:
            rows.append([None, "n", *(count(pair.n) if pair else None for pair in across)])
    columns = [Column(_("Variable")), Column(""), *map(Column, firsts)]
    notes = [_("n = {n} for every pair.", n=count(pairs[0].n))] if same_n else []
    return Table(_("Pearson correlations"), columns, rows, [*notes, stars_note(one_tailed)], stubs=2)


def pairs_table(pairs: Sequence[Pair], names: Names, one_tailed: bool, note: str | None = None) -> Table:
    fields: list[Field[Pair]] = [
        Field(_("Variable"), lambda pair: names.cell(pair.a)),
        Field(_("Other variable"), lambda pair: names.cell(pair.b)),
        Field("r", r_cell),
        Field("p", lambda pair: p_value(pair.p_value)),
        Field("n", lambda pair: count(pair.n)),
    ]
    return table(_("Pearson correlations"), pairs, fields, [note, stars_note(one_tailed)], stubs=2)
