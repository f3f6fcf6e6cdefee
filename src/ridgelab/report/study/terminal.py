"""The answer on one screen."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from unicodedata import east_asian_width

from ridgelab.common.errors import Option
from ridgelab.common.i18n import _
from ridgelab.report.document import Block, Bullets, Equation, Paragraph, Table
from ridgelab.report.inline import plain
from ridgelab.report.study import estimates, several
from ridgelab.report.study.effects import effects_table
from ridgelab.report.study.notation import Notation
from ridgelab.report.study.notes import notes
from ridgelab.report.study.summary import summary
from ridgelab.report.study.yes_no import fit as logistic
from ridgelab.study.study import Study

MAX_LINES = 60
"""A study's answer on the terminal keeps to about this many lines, and leaves the rest to the chapter."""

_COLUMNS, _WRAPPED = 80, 74
"""The width of a usual terminal, and what its lines hold of wrapped text."""

_FEWEST_EFFECTS, _MOST_EFFECTS = 3, 10
_FIRST_NOTES = 9
"""The lines that the notes have, however long the rest is."""

_AROUND = 7
"""The lines of the title, and of what the command says at the end."""


def answer(study: Study) -> list[Block]:
    """The summary and the first notes; then the effects, the equation and the rest, as room allows."""
    notation, opening, remarks = Notation(study, assign=False), summary(study), notes(study)
    closing = Paragraph(
        _(
            "For the whole chapter, add -o chapter.docx, or print it with {option}.",
            option=Option("detail", "full"),
        )
    )
    reserved = _lines(_notes(remarks, _FIRST_NOTES))
    room = MAX_LINES - _AROUND - _lines([*opening, closing]) - reserved
    limits = range(_MOST_EFFECTS, _FEWEST_EFFECTS - 1, -1)
    tables = (effects_table(study, notation, limit, brief=True) for limit in limits)
    effects = next(([table] for table in tables if _lines([table]) <= room), [])
    room -= _lines(effects)
    if study.is_yes_no:
        equation, table = (
            logistic.fitted_equation(study, notation),
            logistic.coefficient_table(study, notation),
        )
    else:
        equation, table = (
            estimates.fitted_equation(study.fit, notation),
            estimates.coefficient_table(study, notation),
        )
    fitted = _if_room(equation, room)
    room += reserved - _lines(fitted)
    noted = _notes(remarks, max(room, _FIRST_NOTES))
    # The table's first note says that its tests are not the verdicts'.
    coefficients = _if_room([replace(table, notes=table.notes[:1], foot=())], room - _lines(noted))
    if study.options.errors:  # They were asked for, so their table is shown whatever the room.
        coefficients = [block for block in several.steps(study, notation) if isinstance(block, Table)]
    return [*opening, *fitted, *coefficients, *effects, *noted, closing]


def _if_room(blocks: Sequence[Block], room: int) -> Sequence[Block]:
    return blocks if _lines(blocks) <= room else []


def _notes(remarks: Sequence[str], room: int) -> list[Bullets]:
    """As many as fit, and at least one. The others are counted."""
    for shown in range(len(remarks), 0, -1):
        further = _("Further notes, on the last page of the chapter: {count}.", count=len(remarks) - shown)
        block = Bullets([*remarks[:shown], *[further] * (shown < len(remarks))])
        if shown == 1 or _lines([block]) <= room:
            return [block]
    return []


def _lines(blocks: Iterable[Block]) -> int:
    """With a blank line after each."""
    return sum(1 + _height(block) for block in blocks)


def _height(block: Block) -> int:
    match block:
        case Table():
            rows = [[column.title for column in block.columns], *block.rows[: block.preview]]
            stub, *others = (
                max(_width(str(cell or "")) for cell in cells) + 2 for cells in zip(*rows, strict=True)
            )
            parts = math.ceil(sum(others) / max(_COLUMNS - stub, *others))
            headers = 4 + 2 * any(column.group for column in block.columns)
            return parts * (len(rows) + headers) + len(block.notes) + (len(block.rows) > block.preview)
        case Equation(left, right):
            return 2 * _width(plain(right)) // max(_WRAPPED - _width(plain(left)), 20) + 1
        case Bullets(items):
            return sum(math.ceil(_width(item) / _WRAPPED) for item in items)
    return math.ceil(_width(getattr(block, "text", "")) / _WRAPPED)


def _width(text: str) -> int:
    return sum(1 + (east_asian_width(letter) in "WF") for letter in text)
