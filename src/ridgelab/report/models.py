"""The report of several models side by side."""

from ridgelab.common.i18n import _
from ridgelab.report.document import Block, Bullets, Document
from ridgelab.report.model_columns import regressions_of, regressions_table
from ridgelab.report.page import page, rows_sentence, source_sentence, weighting_sentence
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.reproduce import reproducing_command, reproducing_on_data
from ridgelab.report.wording import bullets, worded
from ridgelab.study.side_by_side.models import Models


def document(result: Models) -> Document:
    read = [fit.data for fit in result.models]
    sentences = [source_sentence(data.origin) for data in read]
    if result.options is not None:
        sentences.append(rows_sentence(read[0].rows_used, read[0].rows_left_out))
        sentences.append(_("Every model is fitted to the same rows.") if read[0].rows_left_out else None)
    if len({data.weighting for data in read}) == 1:
        weighting = read[0].weighting
        sentences.append(weighting_sentence(weighting.weights, weighting.frequencies, read[0].n))
    blocks = [
        *paragraph(*dict.fromkeys(sentences)),
        *bullets((each for each in result.findings if each not in result.differing), Names(read[0].labels)),
        *body(result),
    ]
    return page(_("Models side by side"), [*blocks, *_reproducing(result)])


def body(result: Models) -> list[Block]:
    notes = [
        f"({at}) {text}"
        for at, fit in enumerate(result.models, 1)
        for text in worded(
            [*fit.notes, *(each for each in result.differing if each.model == at)], Names(fit.data.labels)
        )
    ]
    return [
        regressions_table(_("Regression results"), regressions_of(result)),
        *([Bullets(notes)] if notes else []),
    ]


def _reproducing(result: Models) -> list[Block]:
    origin, formulas = result.models[0].data.origin, [fit.data.formula for fit in result.models]
    if result.options is None:
        return []
    if not origin.paths:
        return reproducing_on_data(origin, "models", None, {"formulas": formulas, **result.options})
    return reproducing_command("models", [origin.name, *formulas], {**dict(origin.options), **result.options})
