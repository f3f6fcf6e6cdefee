"""The report of correlations with pairwise deletion."""

from ridgelab.common.i18n import _
from ridgelab.fitting.diagnostics.pairwise import PairwiseCorrelations
from ridgelab.model.formula.tree import to_text
from ridgelab.report.correlations import correlations_table, descriptives_table
from ridgelab.report.document import Block, Document
from ridgelab.report.page import page, source_sentence
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.reproduce import is_file, reproducing_on_data, weighting_options
from ridgelab.report.wording import bullets


def document(result: PairwiseCorrelations) -> Document:
    origin, formula = result.source.origin, result.design.formula
    options = {**weighting_options(result.weighting, result.source), "one_tailed": result.one_tailed}
    options["define"] = {name: to_text(each.left) for name, each in result.design.definitions.items()}
    if is_file(origin):
        again = reproducing_on_data(origin, "correlations", formula, {**options, "pairwise": True})
    else:
        again = reproducing_on_data(origin, "pairwise_correlations", formula, options)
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
