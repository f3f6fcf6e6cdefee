"""The command, or the Python, that gives a result again from the same rows."""

import math
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from ridgelab import lists
from ridgelab.data.source import Origin
from ridgelab.fit import Provenance
from ridgelab.i18n import _, current_language
from ridgelab.model import Model
from ridgelab.report.document import Block, Code, Paragraph
from ridgelab.report.look import Look
from ridgelab.result import plain
from ridgelab.version import __version__

Options = Mapping[str, object]
"""Keyword arguments as Python takes them. None, False and empty collections count as not given."""

_BARE = re.compile(r"[\w.+=:/-]+")
_POSIX = re.compile(r"`|\$(?![\s)/]|\Z)|![^\s=]|!\Z|\\[\\$\n]")
"""What a POSIX shell acts on between double quotes."""
_SPECIAL_TO_WINDOWS = re.compile("[&|<>^]")


def reproducing(data: Model | Provenance, function: str, options: Options) -> list[Block]:
    """How to repeat `ridgelab.<function>(model, **options)`. Dropped terms still decide the rows."""
    model = Provenance.of(data)
    if _is_file(model.origin):
        return reproducing_on_data(model.origin, function, model.formula, {**_flags(model), **options})
    return _python(f"model = {_made(model, 'data')}", _call(f"rl.{function}", ["model"], options))


def writing(data: Model, function: str, options: Options, target: str, look: Look) -> tuple[str, str]:
    """The command and the Python that each write the report `target`, for a model of a file."""
    model = Provenance.of(data)
    origin, appearance = model.origin, {**vars(look), "detail": look.detail != Look.detail and look.detail}
    flags = {**dict(origin.options), **_flags(model), **options, **appearance, "output": _path(target)}
    python = [
        "import ridgelab as rl\n",
        f"model = {_made(model, repr(origin.name))}",
        f"study = {_call(f'rl.{function}', ['model'], options)}",
        _call("study.save", [repr(target)], {"lang": current_language(), **appearance}),
    ]
    command = _command(function, [_path(origin.name), model.formula], {**flags, "lang": current_language()})
    return command, "\n".join(python)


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
    return [Paragraph(lead), Code(_command(function, arguments, options))]


def _command(function: str, arguments: Sequence[str], options: Options) -> str:
    words = ["ridgelab", function.replace("_", "-"), *map(_quoted, arguments)]
    words += [_option("--" + name.replace("_", "-"), value) for name, value in _given(options).items()]
    return " ".join(words)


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


def _option(flag: str, value: object) -> str:
    if value is True:
        return flag
    if isinstance(value, list | tuple) and isinstance(value[0], list | tuple):
        return " ".join(_option(flag, each) for each in value)
    if isinstance(value, Mapping):
        text = ",".join(_item(f"{name}={_range(each)}") for name, each in value.items())
    elif isinstance(value, list | tuple):
        text = ",".join(map(_item, value))
    else:
        text = _text(value)
    return f"{flag}{'=' if text.startswith('-') else ' '}{_quoted(text)}"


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


def _quoted(text: str) -> str:
    """For both a POSIX shell and the Windows command prompt or, failing that, for the one that is here."""
    if _BARE.fullmatch(text):
        return text
    if os.name == "nt":
        return _for_windows(text)
    both = _for_windows(text)
    return (
        both
        if both == '"' + text.replace('"', '\\"') + '"' and not _POSIX.search(text)
        else shlex.quote(text)
    )


def _for_windows(text: str) -> str:
    """The command prompt takes \\" for the end of the quotes, and "" does not expose what follows to it."""
    exposed = any(_SPECIAL_TO_WINDOWS.search(part) for part in text.split('"')[1::2]) or text.count('"') % 2
    quote = '""' if exposed else '\\"'
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', quote) + '"'
