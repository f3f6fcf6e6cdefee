"""The page's own sentences for findings that speak of a formula or a command, and for drops not yet made."""

from collections.abc import Iterable
from dataclasses import replace

from ridgelab.findings import Finding
from ridgelab.findings.selection import TermDropped
from ridgelab.report.document import AuthorNotes, Block, Bullets
from ridgelab.report.phrases import Names
from ridgelab.report.wording import sentence


def suggested(drop: TermDropped, names: Names) -> str:
    return sentence(drop, names, drop.suggestion())


def reworded(blocks: Iterable[Block], findings: Iterable[Finding], names: Names) -> list[Block]:
    """`blocks`, with the page's own sentence wherever they list one of `findings` that has one."""
    differing = [each for each in findings if type(each).sentences_on_page is not Finding.sentences_on_page]
    own = {sentence(each, names): sentence(each, names, each.sentences_on_page()) for each in differing}
    return [
        replace(block, items=[own.get(item, item) for item in block.items])
        if isinstance(block, Bullets | AuthorNotes)
        else block
        for block in blocks
    ]
