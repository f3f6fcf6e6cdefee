"""Parts of a report as HTML. The page inserts nothing else as markup."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from ridgelab.common.i18n import _
from ridgelab.report.document import Block, Document, Table
from ridgelab.report.page import page
from ridgelab.report.render import html


def markup(blocks: Iterable[Block], *, figures: bool = False) -> str:
    """With no blocks, it is empty."""
    shown = list(blocks)
    return document_markup(page("", shown), figures=figures) if shown else ""


def document_markup(document: Document, *, figures: bool = True) -> str:
    return html.fragment(replace(document, blocks=list(map(_shortened, document.blocks))), figures=figures)


def _shortened(block: Block) -> Block:
    """The renderer's own note would advise a file that the page may not offer."""
    if not isinstance(block, Table) or len(block.rows) <= block.preview:
        return block
    note = _("The first {shown} of {total} rows.", shown=block.preview, total=len(block.rows))
    return replace(block, rows=list(islice(block.rows, block.preview)), notes=[*block.notes, note])
