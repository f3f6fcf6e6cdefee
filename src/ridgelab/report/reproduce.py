"""The command, or the Python, that gives a result again from the same rows."""

import math
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from ridgelab.data.source import Origin
from ridgelab.fit import Provenance
from ridgelab.i18n import _, current_language
from ridgelab.model import Model
from ridgelab.report.document import Block, Code, Paragraph
from ridgelab.result import plain
from ridgelab.version import __version__

Options = Mapping[str, object]
"""Keyword arguments as Python takes them. None, False and empty collections count as not given."""

_BARE = re.compile(r"[\w.+=:/-]+")
_ACTIVE_IN_DOUBLE_QUOTES = re.compile(r'[$`"!]|\\\\|\\$')


def reproducing(data: Model | Provenance, function: str, options: Options) -> list[Block]:
    """How to repeat `ridgelab.<function>(model, **options)`. Dropped terms still decide the rows."""
    model = Provenance.of(data)
    weighting = {
        "weights": model.weighting.weights,
        "frequencies": model.weighting.frequencies,
        **model.keywords,
    }
    origin, formula = model.origin, model.formula
    if _is_file(origin):
        return reproducing_on_data(origin, function, formula, {**weighting, "drop": model.dropped, **options})
    if origin.format == "arrays":
        made = _call("rl.Model.from_arrays", ["X", "y", *(f"{key}={key}" for key in _given(weighting))], {})
    else:
        made = _call("rl.Model", ["data", repr(formula)], {**dict(origin.options), **weighting})
    if model.dropped:
        made += _call(".drop", [repr(term) for term in model.dropped], {})
    return _python(f"model = {made}", _call(f"rl.{function}", ["model"], options))


def reproducing_on_data(origin: Origin, function: str, formula: str | None, options: Options) -> list[Block]:
    """How to repeat `ridgelab.<function>(data, formula, **options)`."""
    options = {**dict(origin.options), **options}
    texts = [] if formula is None else [formula]
    if not _is_file(origin):
        return _python(_call(f"rl.{function}", ["data", *map(repr, texts)], options))
    path = f"./{origin.name}" if origin.name.startswith("-") and origin.paths else origin.name
    return reproducing_command(function, [path, *texts], options)


def reproducing_command(function: str, arguments: Sequence[str], options: Options) -> list[Block]:
    """How to repeat any command."""
    options = {**options, "lang": None if current_language() == "en" else current_language()}
    words = ["ridgelab", function.replace("_", "-"), *map(_quoted, arguments)]
    words += [_option("--" + name.replace("_", "-"), value) for name, value in _given(options).items()]
    lead = _("This command reproduces these results (ridgelab {version}):", version=__version__)
    return [Paragraph(lead), Code(" ".join(words))]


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
        text = ",".join(f"{_item(name)}={_range(each)}" for name, each in value.items())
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
    """An item of a list, in backticks if a comma or a lone bracket would blur where it ends."""
    text = _text(value)
    unpaired = re.sub(r"\([^()\[\]]*\)|\[[^()\[\]]*\]", "", text)
    return "`" + text.replace("`", "``") + "`" if re.search(r"[,，、`()\[\]]", unpaired) else text


def _quoted(text: str) -> str:
    """Double quotes wherever they will do, because the Windows command prompt knows no others."""
    if _BARE.fullmatch(text):
        return text
    return shlex.quote(text) if _ACTIVE_IN_DOUBLE_QUOTES.search(text) else f'"{text}"'
