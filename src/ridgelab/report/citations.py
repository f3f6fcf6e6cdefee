"""Citing a table or a figure from prose, before its number is known.

A citation is ordinary text with a token in place of the number, so it passes through any template. The token
holds a secret that is drawn afresh in each process and never written out, so a user's text cannot be one.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ridgelab.common.i18n import _
from ridgelab.report.document import Block, Figure, Table

_SECRET = os.urandom(16).hex()
_OPEN = re.compile(rf"{_SECRET}\[(\d+):(\w*)\]")
_LINKED = re.compile(rf"{_SECRET}\[(table|figure):(\d+):(\d*)\]")


@dataclass(frozen=True)
class Citation:
    """A table or figure of the document, by its number."""

    kind: str
    """"table" or "figure"."""
    number: int
    report: str = ""
    """Digits that tell its document from any other that is pasted beside it."""

    @property
    def label(self) -> str:
        return label(self.kind, self.number)


def label(kind: str, number: object) -> str:
    return _("Table {number}", number=number) if kind == "table" else _("Figure {number}", number=number)


def cite(block: Table | Figure) -> str:
    """The words "Table 3", for a paragraph, a bullet, a caption or a note.

    A block that is left out of the document goes by its caption.
    """
    return label(_kind(block), f"{_SECRET}[{block.key}:{block.caption.encode(errors='replace').hex()}]")


def _kind(block: Table | Figure) -> str:
    return "table" if isinstance(block, Table) else "figure"


class Citations:
    """The numbers that a document's tables and figures have."""

    def __init__(self, numbered: Iterable[tuple[int, Block]], report: str = "") -> None:
        self._targets = {
            block.key: Citation(_kind(block), number, report)
            for number, block in numbered
            if isinstance(block, Table | Figure)
        }

    def resolved(self, text: str, *, links: bool = False) -> str:
        """`text` with the numbers in place. With `links`, it is for `pieces` to take apart."""

        def filled(token: re.Match[str]) -> str:
            if target := self._targets.get(int(token[1])):
                link = f"{_SECRET}[{target.kind}:{target.number}:{target.report}]"
                return link if links else str(target.number)
            return f"“{self.resolved(bytes.fromhex(token[2]).decode())}”"

        return _OPEN.sub(filled, text)


def pieces(text: str) -> Iterator[str | Citation]:
    """The plain stretches and the citations of a text that was resolved with links."""
    start = 0
    for token in _LINKED.finditer(text):
        before, _number, after = label(token[1], token[0]).partition(token[0])
        yield text[start : token.start()].removesuffix(before)
        yield Citation(token[1], int(token[2]), token[3])
        start = token.end() + len(after)
    yield text[start:]
