"""The command, or the Python, that gives a result again from the same rows."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ridgelab.common import lists
from ridgelab.common.i18n import _, current_language
from ridgelab.common.result import plain
from ridgelab.common.version import __version__
from ridgelab.data.source import Origin
from ridgelab.fitting.fit import Provenance
from ridgelab.model import Model
from ridgelab.model.formula.parser import quoted_spans
from ridgelab.report import shells
from ridgelab.report.document import Block, Code, Paragraph
from ridgelab.report.look import Look

Options = Mapping[str, object]
"""Keyword arguments as Python takes them. None, False and empty collections count as not given."""

_Word = tuple[str, str | None]
"""A flag with the sign after it, or nothing, and then any text that a shell must pass on as it is."""


def reproducing(data: Model | Provenance, function: str, options: Options) -> list[Block]:
    """How to repeat `ridgelab.<function>(model, **options)`. Dropped terms still decide the rows."""
    model = Provenance.of(data)
    if _is_file(model.origin):
        return reproducing_on_data(model.origin, function, model.formula, {**_flags(model), **options})
    return _python(f"model = {_made(model, 'data')}", _call(f"rl.{function}", ["model"], options))


def unless_usual(level: float) -> float | None:
    """The level of the intervals as an option, which need not be given at its default."""
    return None if level == 0.95 else level


def code_to_write(data: Model, function: str, options: Options, target: str, look: Look) -> dict[str, str]:
    """The `_commands` and the Python that each write the report `target`, for a model of a file."""
    model = Provenance.of(data)
    origin, appearance = model.origin, {**vars(look), "detail": look.detail != Look.detail and look.detail}
    flags = {**dict(origin.options), **_flags(model), **options, **appearance, "output": _path(target)}
    python = [
        "import ridgelab as rl\n",
        f"model = {_made(model, repr(origin.name))}",
        f"study = {_call(f'rl.{function}', ['model'], options)}",
        _call("study.save", [repr(target)], {"lang": current_language(), **appearance}),
    ]
    commands = _commands(function, [_path(origin.name), model.formula], {**flags, "lang": current_language()})
    return {**commands, "python": "\n".join(python)}


def _rows(model: Provenance) -> Options:
    return {"weights": model.weighting.weights, "frequencies": model.weighting.frequencies, **model.keywords}


def _flags(model: Provenance) -> Options:
    return {**_rows(model), "drop": model.dropped}


def _made(model: Provenance, data: str) -> str:
    """The Python that makes the model."""
    if model.origin.format == "arrays":
        made = _call(
            "rl.Model.from_arrays", ["X", "y", *(f"{key}={key}" for key in _given(_rows(model)))], {}
        )
    else:
        made = _call("rl.Model", [data, repr(model.formula)], {**dict(model.origin.options), **_rows(model)})
    return made + _call(".drop", [repr(term) for term in model.dropped], {}) * bool(model.dropped)


def reproducing_on_data(origin: Origin, function: str, formula: str | None, options: Options) -> list[Block]:
    """How to repeat `ridgelab.<function>(data, formula, **options)`."""
    options = {**dict(origin.options), **options}
    texts = [] if formula is None else [formula]
    if not _is_file(origin):
        return _python(_call(f"rl.{function}", ["data", *map(repr, texts)], options))
    return reproducing_command(
        function, [_path(origin.name) if origin.paths else origin.name, *texts], options
    )


def reproducing_command(function: str, arguments: Sequence[str], options: Options) -> list[Block]:
    """How to repeat any command."""
    options = {**options, "lang": None if current_language() == "en" else current_language()}
    lead = _("This command reproduces these results (ridgelab {version}):", version=__version__)
    commands = _commands(function, arguments, options)
    blocks: list[Block] = [Paragraph(lead), Code(commands["command"])]
    if "powershell" in commands:
        blocks += [
            Paragraph(_("That is for the command prompt. In PowerShell:")),
            Code(commands["powershell"]),
        ]
    return blocks


def _commands(function: str, arguments: Sequence[str], options: Options) -> dict[str, str]:
    """A "command" for every shell or else for this system's. Windows then gets one for "powershell" too."""
    words: list[_Word] = [("", text) for text in ("ridgelab", function.replace("_", "-"), *arguments)]
    for name, value in _given(options).items():
        words += _option(
            "--" + name.replace("_", "-"), _single_quoted(str(value)) if name == "where" else value
        )

    def line(quote: Callable[[str], str]) -> str:
        return " ".join(flag + quote(text) if text is not None else flag for flag, text in words)

    texts = [text for _flag, text in words if text is not None]
    if os.name != "nt" or all(map(shells.for_any, texts)):
        return {"command": line(shells.for_posix)}
    powershell = line(shells.for_powershell)
    if any(map(shells.needs_legacy, texts)):
        powershell = shells.in_legacy_mode(powershell)
    return {"command": line(shells.for_command_prompt), "powershell": powershell}


def _single_quoted(condition: str) -> str:
    """With 'text' for "text", since no two shells agree on a double quote inside others."""
    for start, end in quoted_spans(condition):
        if condition[start] == '"' and not {"'", '"'} & set(inside := condition[start + 1 : end - 1]):
            condition = f"{condition[:start]}'{inside}'{condition[end:]}"
    return condition


def _path(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def _is_file(origin: Origin) -> bool:
    return bool(origin.paths) or origin.name == "-"


def _given(options: Options) -> Options:
    return {
        name: value
        for name, value in _builtin(options).items()
        if value is not None and value is not False and value not in ([], {})
    }


def _builtin(value: Any) -> Any:
    """`value` in Python's own types, where the caller gave numpy's or a frame's."""
    if isinstance(value, Mapping):
        return {_builtin(name): _builtin(each) for name, each in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_builtin(each) for each in value] if isinstance(value, list | tuple | set | range) else value


def _python(*lines: str) -> list[Block]:
    lead = _("This code reproduces these results (ridgelab {version}):", version=__version__)
    return [Paragraph(lead), Code("\n".join(["import ridgelab as rl", *lines]))]


def _call(function: str, arguments: Sequence[str], options: Options) -> str:
    keywords = [f"{name}={_literal(value)}" for name, value in _given(options).items()]
    return f"{function}({', '.join([*arguments, *keywords])})"


def _literal(value: object) -> str:
    """As `repr`, but readable without importing anything."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{name!r}: {_literal(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if isinstance(value, float) and math.isinf(value):
        return f"float('{value}')"
    return repr(plain(value))


def _option(flag: str, value: object) -> list[_Word]:
    if value is True:
        return [(flag, None)]
    if isinstance(value, list | tuple) and isinstance(value[0], list | tuple):
        return [word for each in value for word in _option(flag, each)]
    if isinstance(value, Mapping):
        text = ",".join(_item(f"{name}={_range(each)}") for name, each in value.items())
    elif isinstance(value, list | tuple):
        text = ",".join(map(_item, value))
    else:
        text = _text(value)
    return [(flag + ("=" if text[:1] in ("-", "") else " "), text)]


def _range(value: object) -> str:
    return ":".join(map(_text, value)) if isinstance(value, list | tuple) else _text(value)


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value)


def _item(value: object) -> str:
    """An item of a list, in backticks unless it would be read back without them."""
    text = _text(value)
    return text if lists.items(f"{text},{text}") == [text, text] else "`" + text.replace("`", "``") + "`"
