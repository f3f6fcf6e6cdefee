"""An expression as text: to be parsed again, or to be read in a table."""

from ridgelab.model.formula.functions import CONSTANTS
from ridgelab.model.formula.spelling import is_plain
from ridgelab.model.formula.tree import Call, Expression, Name, Number, Sum, Text

_SUM, _SIGN, _ATOM = 5, 8, 10
_BINDING = {"=": 0, "|": 1, "&": 2, "!": 3, "*": 6, "/": 6, ":": 7, "^": 9}
_BINDING |= dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), 4)


def quoted(name: str) -> str:
    """`name` as a formula must spell it."""
    return name if is_plain(name) else "`" + name.replace("`", "``") + "`"


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`."""
    return repr(float(value) + 0.0).removesuffix(".0")


def to_text(node: Expression, *, backticks: bool = True) -> str:
    """With `backticks`, parsing the text gives `node` again."""
    return _printed(node, 0, backticks)


def operand_text(node: Expression, *, backticks: bool = True) -> str:
    """As `to_text`, in brackets unless it can stand beside any operator but a power."""
    return _printed(node, _SIGN + 1, backticks)


def _printed(node: Expression, needed: int, backticks: bool) -> str:
    text, binding = _bare(node, backticks)
    return text if binding >= needed else f"({text})"


def _bare(node: Expression, backticks: bool) -> tuple[str, int]:
    """The text, and how tightly it holds together."""
    match node:
        case Name(name):
            return quoted(name) if backticks else name, _ATOM
        case Number(value):
            return "pi" if value == CONSTANTS["pi"] and not backticks else number_text(value), (
                _SIGN if value < 0 else _ATOM
            )
        case Text(text):
            return '"' + text.replace('"', '""') + '"', _ATOM
        case Sum((argument,), (sign,)):
            return ("-" if sign < 0 else "+") + _printed(argument, _SIGN, backticks), _SIGN
        case Sum(arguments, signs):
            parts = [
                (" - " if sign < 0 else " + ") + _printed(argument, _SUM + 1, backticks)
                for argument, sign in zip(arguments, signs, strict=True)
            ]
            return ("-" if signs[0] < 0 else "") + "".join(parts)[3:], _SUM
        case Call(function, arguments) if function in _BINDING:
            return _operation(function, arguments, backticks), _BINDING[function]
        case Call(function, arguments):
            return f"{function}({', '.join([_printed(x, 0, backticks) for x in arguments])})", _ATOM
    return ".", _ATOM


def _operation(symbol: str, operands: tuple[Expression, ...], backticks: bool) -> str:
    binding = _BINDING[symbol]
    match symbol, operands:
        case "!", (operand,):
            return "!" + _printed(operand, binding, backticks)
        case "=", (Text(keyword), value):
            return f"{keyword}={_printed(value, 0, backticks)}"
        case "^", (base, exponent):
            return f"{_printed(base, _ATOM, backticks)}^{_printed(exponent, _SIGN, backticks)}"
    left = _printed(operands[0], binding + (binding == _BINDING["<"]), backticks)
    right = _printed(operands[1], binding + 1, backticks)
    return f"{left} {symbol} {right}" if binding < _SUM else f"{left}{symbol}{right}"
