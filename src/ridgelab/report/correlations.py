"""The report of descriptives and correlations."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ridgelab.common.i18n import _
from ridgelab.fitting.diagnostics.correlations import Correlations
from ridgelab.fitting.diagnostics.pairwise import Descriptive, Pair
from ridgelab.report.charts import Axis, DotPlot, Dots, HeatMap
from ridgelab.report.document import Block, Cell, Column, Document, Figure, Table
from ridgelab.report.layout import MAX_ACROSS, Field, largest, table
from ridgelab.report.numbers import count, estimate, p_clause, p_value, r_squared, starred, stars_note
from ridgelab.report.page import model_page, own_findings
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.wording import worded

PAIRS_SHOWN = 15
"""How many pairs of predictors a page lists where there are too many for a matrix."""

MAX_MATRIX = 16
"""With more variables than this, the correlations are listed one pair to a row, and not as a matrix."""


def document(result: Correlations) -> Document:
    options = {"one_tailed": result.one_tailed}
    return model_page(_("Correlations"), result.model, body(result), "correlations", options)


def without_absorbed(result: Correlations) -> Correlations:
    """Terms that the absorbed effects explain wholly have nothing left to correlate."""
    gone = {result.model.names[at] for at in result.model.absorbed_terms}
    descriptives = tuple(row for row in result.descriptives if row.variable not in gone)
    pairs = tuple(pair for pair in result.pairs if gone.isdisjoint((pair.a, pair.b)))
    return replace(result, descriptives=descriptives, pairs=pairs)


def body(result: Correlations) -> list[Block]:
    found, result, names = own_findings(result), without_absorbed(result), Names(result.model.labels)
    blocks: list[Block] = [descriptives_table(result.descriptives, names, within=bool(result.model.absorbed))]
    if not result.pairs:
        return blocks
    with_response, among = strongest_first(result)
    if result.complete and len(result.descriptives) <= MAX_MATRIX:
        shown = _matrix_table(result.pairs, names, result.one_tailed)
    else:
        order = _("The pairs with the response come first. Within each part, the strongest come first.")
        listing = _pairs_table([*with_response, *among], names, result.one_tailed, order)
        shown = replace(listing, preview=min(listing.preview, len(with_response) + PAIRS_SHOWN))
    strongest = _response_sentence(with_response, names), predictors_sentence(among, names)
    return [*blocks, *paragraph(*strongest, *worded(found, names)), shown, figure(result)]


def strongest_first(result: Correlations) -> tuple[list[Pair], list[Pair]]:
    """The pairs with the response, and the pairs of terms. A constant has no correlations."""
    pairs = sorted((pair for pair in result.pairs if not math.isnan(pair.r)), key=lambda pair: -abs(pair.r))
    response = result.model.response
    return [pair for pair in pairs if pair.a == response], [pair for pair in pairs if pair.a != response]


def _response_sentence(pairs: Sequence[Pair], names: Names) -> str | None:
    if not pairs:
        return None
    best = pairs[0]
    values = {
        "response": names(best.a),
        "term": names(best.b),
        "r": _r_cell(best),
        "p": p_clause(best.p_value),
    }
    if len(pairs) == 1:
        return _("The correlation of {response} with {term} is {r} ({p}).", **values)
    return _("The predictor most strongly correlated with {response} is {term} (r = {r}, {p}).", **values)


def predictors_sentence(pairs: Sequence[Pair], names: Names) -> str | None:
    if not pairs:
        return None
    return _(
        "Among the predictors, the strongest correlation is between {a} and {b} (r = {r}).",
        a=names(pairs[0].a),
        b=names(pairs[0].b),
        r=_r_cell(pairs[0]),
    )


def figure(result: Correlations) -> Figure:
    names = Names(result.model.labels)
    if not result.complete:
        chart = partial(_dot_plot, strongest_first(result)[0][:MAX_ACROSS], names)
        return Figure("correlations", _("The strongest correlations with the response"), chart)
    if len(result.descriptives) > MAX_ACROSS + 1:
        caption = _("Correlations among the response and the terms most correlated with it")
    else:
        caption = _("Correlations among the response and the predictors")
    return Figure("correlations", caption, partial(_heat_map, result, names))


def _heat_map(result: Correlations, names: Names) -> HeatMap:
    variables = [row.variable for row in result.descriptives]
    r = {(row.variable, row.variable): 1.0 if row.std_dev else math.nan for row in result.descriptives}
    for pair in result.pairs:
        r[pair.a, pair.b] = r[pair.b, pair.a] = pair.r
    with_response = [r[variables[0], other] for other in variables]
    shown = [variables[index] for index in largest(with_response, MAX_ACROSS + 1)]
    labels = [names.drawn(variable) for variable in shown]
    return HeatMap(labels, labels, [[r[a, b] for b in shown] for a in shown], diverging=True)


def _dot_plot(pairs: Sequence[Pair], names: Names) -> DotPlot:
    terms = [names.drawn(pair.b) for pair in pairs]
    return DotPlot(terms, Axis("r"), [Dots("", [pair.r for pair in pairs])], reference=0)


def _r_cell(pair: Pair) -> Cell:
    return starred(r_squared(pair.r, 3), pair.p_value)


def descriptives_table(rows: Sequence[Descriptive], names: Names, *, within: bool = False) -> Table:
    fields: list[Field[Descriptive]] = [
        Field(_("Variable"), lambda row: names.cell(row.variable)),
        Field(_("Mean"), lambda row: estimate(row.mean)),
        Field(
            _("Within standard deviation") if within else _("Standard deviation"),
            lambda row: estimate(row.std_dev),
        ),
        Field("n", lambda row: count(row.n)),
    ]
    return table(_("Descriptive statistics"), rows, fields)


def correlations_table(pairs: Sequence[Pair], names: Names, one_tailed: bool) -> Table:
    """A matrix if it is small enough, and otherwise a list."""
    if len({pair.a for pair in pairs}) < MAX_MATRIX:
        return _matrix_table(pairs, names, one_tailed)
    return _pairs_table(pairs, names, one_tailed)


def _matrix_table(pairs: Sequence[Pair], names: Names, one_tailed: bool) -> Table:
    """The first of each pair across and the second down, with p below r, and n too where it varies."""
    found = {(pair.a, pair.b): pair for pair in pairs}
    firsts, same_n = list(dict.fromkeys(pair.a for pair in pairs)), len({pair.n for pair in pairs}) == 1
    rows: list[list[Cell]] = []
    for variable in dict.fromkeys(pair.b for pair in pairs):
        across = [found.get((other, variable)) for other in firsts]
        rows.append([names.cell(variable), "r", *(_r_cell(pair) if pair else None for pair in across)])
        rows.append([None, "p", *(p_value(pair.p_value) if pair else None for pair in across)])
        if not same_n:
            rows.append([None, "n", *(count(pair.n) if pair else None for pair in across)])
    columns = [Column(_("Variable")), Column(""), *map(Column, firsts)]
    notes = [_("n = {n} for every pair.", n=count(pairs[0].n))] if same_n else []
    return Table(_("Pearson correlations"), columns, rows, [*notes, stars_note(one_tailed)], stubs=2)


def _pairs_table(pairs: Sequence[Pair], names: Names, one_tailed: bool, note: str | None = None) -> Table:
    fields: list[Field[Pair]] = [
        Field(_("Variable"), lambda pair: names.cell(pair.a)),
        Field(_("Other variable"), lambda pair: names.cell(pair.b)),
        Field("r", _r_cell),
        Field("p", lambda pair: p_value(pair.p_value)),
        Field("n", lambda pair: count(pair.n)),
    ]
    return table(_("Pearson correlations"), pairs, fields, [note, stars_note(one_tailed)], stubs=2)
