"""The report of correlations with pairwise deletion."""

from ridgelab.common.i18n import _
from ridgelab.fitting.diagnostics.pairwise import PairwiseCorrelations
from ridgelab.report.document import Block, Document
from ridgelab.report.page import page, source_sentence
from ridgelab.report.pairs import correlations_table, descriptives_table
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.reproduce import reproducing_on_data
from ridgelab.report.wording import bullets


def document(result: PairwiseCorrelations) -> Document:
    origin, weighting = result.source.origin, result.weighting
    frequencies = (
        None if weighting.by_file else weighting.frequencies or (result.source.frequencies and "none")
    )
    options = {"weights": weighting.weights, "frequencies": frequencies, "one_tailed": result.one_tailed}
    if origin.paths or origin.name == "-":
        again = reproducing_on_data(
            origin, "correlations", result.design.formula, {**options, "pairwise": True}
        )
    else:
        again = reproducing_on_data(origin, "pairwise_correlations", result.design.formula, options)
    return page(_("Correlations"), [*paragraph(source_sentence(origin)), *body(result), *again])


def body(result: PairwiseCorrelations) -> list[Block]:
    names = Names(result.design.labels(result.source))
    weights, frequencies = result.weighting.weights, result.weighting.frequencies
    return [
        *paragraph(
            _("Each pair uses every row on which both of its variables are present."),
            weights and _("Rows are weighted by {column}, taken as inverse variances.", column=weights),
            frequencies and _("Each row is counted {column} times.", column=frequencies),
        ),
        *bullets(result.findings, names),
        descriptives_table(result.descriptives, names),
        *([correlations_table(result.pairs, names, result.one_tailed)] if result.pairs else []),
    ]
