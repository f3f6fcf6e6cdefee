"""What the formats share in setting an equation: its spacing, and where a long one breaks."""

from collections.abc import Sequence

from ridgelab.report import inline
from ridgelab.report.document import MINUS, Equation, Math, Number, Operator, Power, Row
from ridgelab.report.render.text import printable, width


def scientific(number: Number) -> Math | None:
    """8.08E−5 as 8.08 × 10 to the power −5, or None for a number with no exponent."""
    mantissa, letter, exponent = number.text.partition("E")
    if not letter:
        return None
    power = Number(int(exponent.replace(MINUS, "-")), exponent.lstrip("+"))
    digits = Number(float(mantissa.replace(MINUS, "-")), mantissa)
    return Row([digits, Operator("×"), Power(Number(10, "10"), power)])


def spaced(items: Sequence[Math]) -> list[tuple[bool, Math]]:
    """Each item, after whether it multiplies the one before with no operator, and so needs a thin space."""
    operands = [not isinstance(item, Operator) for item in items]
    return [(index > 0 and operands[index - 1] and operands[index], item) for index, item in enumerate(items)]


def plain(node: Math) -> str:
    """`node` on one line of plain text."""
    return printable(inline.plain(node))


def summands(node: Math) -> list[Row]:
    """`node` cut before each + and − that is outside all brackets."""
    pieces: list[list[Math]] = [[]]
    for item in _flat(node):
        follows_operand = pieces[-1] and not isinstance(pieces[-1][-1], Operator)
        if follows_operand and item in (Operator("+"), Operator(MINUS)):
            pieces.append([])
        pieces[-1].append(item)
    return [Row(piece) for piece in pieces]


def _flat(node: Math) -> list[Math]:
    return [leaf for item in node.items for leaf in _flat(item)] if isinstance(node, Row) else [node]


def lines(equation: Equation, columns: int) -> list[Row]:
    """The right side in lines that, with the left side, are about `columns` characters long."""
    room = columns - width(plain(equation.left)) - len(" = ")
    found: list[list[Math]] = [[]]
    taken = 0
    for piece in summands(equation.right):
        # 8.08E−5 is longer once it is set as a power of ten.
        powers = sum(isinstance(item, Number) and "E" in item.text for item in piece.items)
        size = width(plain(piece)) + 1 + 3 * powers
        if found[-1] and taken + size > room:
            found.append([])
            taken = 0
        found[-1].extend(piece.items)
        taken += size
    return [Row(line) for line in found]
