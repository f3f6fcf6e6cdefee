"""The answer on one screen."""

import math
from collections.abc import Iterable
from dataclasses import replace
from unicodedata import east_asian_width

from ridgelab.errors import Option
from ridgelab.i18n import _
from ridgelab.report.document import Block, Bullets, Equation, Paragraph, Table
from ridgelab.report.inline import plain
from ridgelab.report.study.effects import effects_table
from ridgelab.report.study.estimates import coefficient_table, equation
from ridgelab.report.study.notation import Notation
from ridgelab.report.study.notes import notes
from ridgelab.report.study.summary import summary
from ridgelab.study.study import Study

MAX_LINES = 60

_WIDTH = 72
"""What a line holds in a terminal of 80 columns, after indenting and wrapping."""

_MAX_EFFECTS = 10
_AROUND = 8
"""The lines of the title, and of what the command says at the end."""


def answer(study: Study) -> list[Block]:
    """The summary, the equation and the effects; then the notes and the coefficients, as room allows."""
    notation = Notation(study, assign=False)
    opening = [*summary(study), *equation(study.fit, notation)]
    effects = effects_table(study, notation, _MAX_EFFECTS, notes=False)
    closing = Paragraph(
        _(
            "For the whole chapter, add -o chapter.docx, or print it with {option}.",
            option=Option("detail", "full"),
        )
    )
    room = MAX_LINES - _AROUND - sum(map(_lines, [*opening, effects, closing]))
    shown = list(every := notes(study))
    while len(shown) > 1 and _lines(Bullets(shown)) + (len(shown) < len(every)) > room:
        shown.pop()
    if len(shown) < len(every):
        shown.append(
            _("Further notes, on the last page of the chapter: {count}.", count=len(every) - len(shown))
        )
    remarks = [Bullets(shown)] if shown else []
    estimates = replace(coefficient_table(study, notation), notes=(), foot=())
    fits = _lines(estimates) + sum(map(_lines, remarks)) <= room
    return [*opening, *[estimates] * fits, effects, *remarks, closing]


def _lines(block: Block) -> int:
    match block:
        case Table():
            return min(len(block.rows), block.preview + 2) + 7
        case Equation(left, right):
            return _wrapped([f"{plain(left)} = {plain(right)}"])
        case Bullets(items):
            return _wrapped(items)
    return _wrapped([getattr(block, "text", "")])


def _wrapped(texts: Iterable[str]) -> int:
    """With the blank line after them."""
    widths = (sum(1 + (east_asian_width(letter) in "WF") for letter in text) for text in texts)
    return 1 + sum(math.ceil(width / _WIDTH) for width in widths)
