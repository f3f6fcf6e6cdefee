"""What stands around every report: its title, what was read, and how to reproduce it."""

from collections.abc import Iterable
from pathlib import Path

from ridgelab.common.i18n import _, current_language
from ridgelab.data.source import Origin
from ridgelab.findings import Finding
from ridgelab.fitting.fit import Fit, Provenance
from ridgelab.model import Model, ModelResult
from ridgelab.report.document import Block, Bullets, Document
from ridgelab.report.numbers import count
from ridgelab.report.phrases import Names, joined, paragraph
from ridgelab.report.reproduce import Options, reproducing
from ridgelab.report.wording import bullets


def page(title: str, blocks: Iterable[Block]) -> Document:
    return Document(title, current_language(), list(blocks))


def model_page(
    title: str, model: Model | Provenance, body: Iterable[Block], function: str, options: Options
) -> Document:
    """What was read, then `body`, then how to repeat `ridgelab.<function>(model, **options)`."""
    return page(title, [*what_was_read(model), *body, *reproducing(model, function, options)])


def own_findings(result: ModelResult | Fit) -> list[Finding]:
    """The findings of `result` that `what_was_read` does not already word."""
    if isinstance(result, Fit):
        return list(result.notes)
    said = {finding.code for finding in result.model.findings}
    return [finding for finding in result.findings if finding.code not in said]


def own_bullets(result: ModelResult) -> list[Bullets]:
    """The `own_findings` as a list, or no block at all if there are none."""
    return bullets(own_findings(result), Names(result.model.labels))


def what_was_read(model: Model | Provenance) -> list[Block]:
    """The source, the rows used, and every finding of the model."""
    names, weighting = Names(model.labels), model.weighting
    opening = paragraph(
        source_sentence(model.origin),
        _("The response is {response}.", response=names(model.response)),
        rows_sentence(model.rows_used, model.rows_left_out),
        weighting_sentence(weighting.weights, weighting.frequencies, model.n),
    )
    return [*opening, *bullets(model.findings, names)]


def source_sentence(origin: Origin) -> str | None:
    """The file, without its folder, and its sheet or encoding. Data that were in memory get no sentence."""
    if not origin.paths and origin.encoding is None:
        return None
    name = _("standard input") if origin.name == "-" else Path(origin.name).name or origin.name
    if origin.sheet is not None:
        return _("The data were read from the sheet '{sheet}' of {file}.", file=name, sheet=origin.sheet)
    if origin.encoding is None:
        return _("The data were read from {file}.", file=name)
    encoding = origin.encoding.upper()
    if origin.encoding_guessed:
        return _(
            "The data were read from {file}, whose encoding was guessed to be {encoding}.",
            file=name,
            encoding=encoding,
        )
    return _("The data were read from {file} as {encoding}.", file=name, encoding=encoding)


def rows_sentence(used: int, left_out: int) -> str:
    if not left_out:
        return _("All {used} rows were used.", used=used)
    return _(
        "Of {total} rows, {used} were used and {left} left out.",
        total=used + left_out,
        used=used,
        left=left_out,
    )


def weighting_sentence(weights: str | None, frequencies: str | None, n: float) -> str:
    return joined(
        weights and _("Rows are weighted by {column}, taken as inverse variances.", column=weights),
        frequencies and _("Each row is counted {column} times, so n = {n}.", column=frequencies, n=count(n)),
    )
