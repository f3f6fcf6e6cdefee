"""The reliability of scales, as a report of its own and for the chapter."""

import math
from collections.abc import Iterator

from ridgelab.common.i18n import _
from ridgelab.findings import ForReader
from ridgelab.findings.scales import ItemsAgainstScale
from ridgelab.model.cases import Weighting
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Document, Table
from ridgelab.report.layout import Field, table
from ridgelab.report.numbers import count, fixed, p_clause, percent
from ridgelab.report.page import page, source_sentence, weighting_sentence
from ridgelab.report.phrases import Names, bracketed, paragraph
from ridgelab.report.reproduce import reproducing_on_data, weighting_options
from ridgelab.report.wording import bullets, of_kind, worded
from ridgelab.study.reliability import Reliability, ScaleItem, ScaleReliability

_MAX_ITEMS = 200
"""A page lists this many items. Excel, CSV and JSON hold them all."""


def document(result: Reliability) -> Document:
    source, spec = result.source, result.spec
    names = Names({column.name: column.label for column in source.columns if column.label})
    weighting = Weighting.of(source, spec.weights, spec.frequencies)
    options = {"define": spec.define, **weighting_options(weighting, source)}
    blocks = [
        *paragraph(
            source_sentence(source.origin),
            weighting_sentence(weighting.weights, weighting.frequencies, result.n),
        ),
        *bullets([each for each in result.findings if not isinstance(each, ForReader)], names),
        *body(result, names, alone=True),
        *reproducing_on_data(source.origin, "reliability", None, options),
    ]
    return page(_("Reliability analysis"), blocks)


def body(result: Reliability, names: Names, *, lead: str = "", alone: bool = False) -> list[Block]:
    """`lead` opens it. Standing `alone`, it describes the items too, and leaves their faults to the notes."""
    items = _items_table(result, names, spread=alone)
    opening = _(
        "{table} gives the reliability of the scales, on the {n} observations that have every item.",
        table=cite(items),
        n=count(result.n),
    )
    against = [
        _(found.statement, scale=names(found.scale), items=names.listed(found.items))
        for found in of_kind(result.findings, ItemsAgainstScale)
        if not alone
    ]
    caveats = worded(of_kind(result.findings, ForReader), names)
    return [
        *paragraph(lead, opening, *_alphas(result, names), *against, *caveats),
        items,
        *paragraph(*_shared_variance(result)),
    ]


def _alphas(result: Reliability, names: Names) -> Iterator[str]:
    known = sorted(
        (each for each in result.scales if not math.isnan(each.alpha)), key=lambda each: each.alpha
    )
    if len(known) == 1:
        yield _(
            "Cronbach's α of {scale} is {alpha}.", scale=names(known[0].scale), alpha=fixed(known[0].alpha, 3)
        )
    elif known:
        low, high = (bracketed(fixed(each.alpha, 3), names(each.scale)) for each in (known[0], known[-1]))
        yield _("Cronbach's α runs from {low} to {high}.", low=low, high=high)


def _shared_variance(result: Reliability) -> Iterator[str]:
    test = result.bartlett
    if math.isnan(result.kmo) or math.isnan(test.statistic):
        yield _("The items' correlation matrix is singular, so there is no KMO measure or Bartlett's test.")
    else:
        yield _(
            "For all the items together, the KMO measure is {kmo}, and Bartlett's test of sphericity gives "
            "χ²({df}) = {statistic} ({p}).",
            kmo=fixed(result.kmo, 3),
            df=test.df,
            statistic=fixed(test.statistic, 1),
            p=p_clause(test.p_value),
        )
    if not math.isnan(result.first_share):
        yield _(
            "The first unrotated principal component accounts for {share} of the items' variance.",
            share=percent(result.first_share),
        )


def _items_table(result: Reliability, names: Names, spread: bool) -> Table:
    rows = [(scale, item) for scale in result.scales for item in scale.items]

    def heads(row: tuple[ScaleReliability, ScaleItem]) -> bool:
        return row[1] is row[0].items[0]

    def called(item: ScaleItem) -> str:
        return bracketed(names.cell(item.item), "R") if item.reversed else names.cell(item.item)

    fields: list[Field[tuple[ScaleReliability, ScaleItem]]] = [
        Field(_("Scale"), lambda row: names(row[0].scale) if heads(row) else ""),
        Field(_("Item"), lambda row: called(row[1])),
        Field(_("Mean"), lambda row: fixed(row[1].mean, 2) if spread else None),
        Field(_("SD"), lambda row: fixed(row[1].std_dev, 2) if spread else None),
        Field("CITC", lambda row: fixed(row[1].item_total, 3)),
        Field(_("α if deleted"), lambda row: fixed(row[1].alpha_if_deleted, 3)),
        Field(_("Cronbach's α"), lambda row: fixed(row[0].alpha, 3) if heads(row) else None),
    ]
    notes = [
        _("CITC is the corrected item–total correlation: that of an item with the sum of the others."),
        _("R marks an item that is reverse-scored.") if any(item.reversed for _scale, item in rows) else None,
    ]
    return table(_("Reliability of the scales"), rows, fields, notes, stubs=2, preview=_MAX_ITEMS)
