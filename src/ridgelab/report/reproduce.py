"""The command, the study file or the Python that gives a result again from the same rows."""

import math
import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ridgelab.common import lists
from ridgelab.common.i18n import _, current_language
from ridgelab.common.options import EXPRESSIONS, FORMS
from ridgelab.common.result import plain
from ridgelab.common.version import __version__
from ridgelab.data.source import Origin, Source
from ridgelab.fitting.fit import Provenance
from ridgelab.model import Model
from ridgelab.model.cases import Weighting
from ridgelab.model.formula.definitions import typed_definitions
from ridgelab.model.formula.parser import quoted_spans
from ridgelab.report.document import Block, Code, Paragraph
from ridgelab.report.look import Look, current_look

Options = Mapping[str, object]
"""Keyword arguments as Python takes them. None, False and empty collections count as not given."""

_Word = tuple[str, str | None]
"""A flag with the sign after it, or nothing, and then any text that a shell must pass on as it is."""

_LONGEST_COMMAND = 200
"""The characters in a command's arguments, past which it fills more than two lines of a page."""

_BARE = re.compile(r"[\w.+=:/-]+")
_UNSAFE = re.compile(r'["`“”„\n]|\$(?![\s)/]|\Z)|![^\s=]|!\Z|\\[\\$]|\\\Z|%\w+%')
"""What a POSIX shell, PowerShell or the Windows command prompt acts on between double quotes."""


def reproducing(data: Model | Provenance, function: str, options: Options) -> list[Block]:
    """How to repeat `ridgelab.<function>(model, **options)`. Dropped terms still decide the rows."""
    model = Provenance.of(data)
    if is_file(model.origin):
        return reproducing_on_data(model.origin, function, model.formula, {**_flags(model), **options})
    return _python(f"model = {_made(model, 'data')}", _call(f"rl.{function}", ["model"], options))


def reproducing_study(data: Model, options: Options) -> list[Block]:
    """How to repeat `analyze`: by a command if it is short and suits every shell, or else by a study file."""
    model = Provenance.of(data)
    if not is_file(model.origin):
        return reproducing(model, "analyze", options)
    keys = study_keys(model, {**options, "lang": None if current_language() == "en" else current_language()})
    texts = [text or "" for _flag, text in _words("analyze", [], keys)]
    short = len(" ".join(texts)) <= _LONGEST_COMMAND and not isinstance(keys.get("scenarios"), list)
    if short and all(_for_any(text) for text in texts):
        return reproducing(model, "analyze", options)
    lead = _(
        "Saved as study.toml, this file reproduces these results by {command} (ridgelab {version}):",
        command="ridgelab run study.toml",
        version=__version__,
    )
    return [Paragraph(lead), Code(study_text(keys).rstrip())]


def study_keys(data: Model | Provenance, options: Options) -> dict[str, Any]:
    """The keys of the study file for `analyze` with these options, for a model of a file."""
    model = Provenance.of(data)
    read = {"data": model.origin.name, "formula": model.formula, **dict(model.origin.options)}
    return dict(_given({**read, **_flags(model), **options}))


def study_text(keys: Options) -> str:
    """As TOML, with a line for each row of any scenarios."""
    import tomlkit

    document = tomlkit.item(dict(keys))
    if isinstance(keys.get("scenarios"), list):
        document["scenarios"].multiline(True)
    return tomlkit.dumps(document)


def unless_usual(level: float) -> float | None:
    """The level of the intervals as an option, which need not be given at its default."""
    return None if level == 0.95 else level


def weighting_options(weighting: Weighting, source: Source) -> Options:
    """A file's own frequencies need no option, unless they were turned off."""
    frequencies = None if weighting.by_file else weighting.frequencies or (source.frequencies and "none")
    return {"weights": weighting.weights, "frequencies": frequencies}


def look_options(look: Look) -> Options:
    return {**vars(look), "detail": None if look.detail == Look.detail else look.detail}


def code_to_write(
    data: Model | Provenance, function: str, options: Options, target: str, look: Look
) -> dict[str, str]:
    """The `_commands` and the Python that each write the report `target`, for a model of a file."""
    model = Provenance.of(data)
    origin, appearance = model.origin, look_options(look)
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
        passed = [f"{key}={key}" for key in _given(_rows(model)) if key in ("weights", "frequencies")]
        made = _call(
            "rl.Model.from_arrays",
            ["X", "y", *passed],
            {key: model.keywords.get(key) for key in ("family", "event")},
        )
    else:
        made = _call("rl.Model", [data, repr(model.formula)], {**dict(model.origin.options), **_rows(model)})
    return made + _call(".drop", [repr(term) for term in model.dropped], {}) if model.dropped else made


def reproducing_on_data(origin: Origin, function: str, formula: str | None, options: Options) -> list[Block]:
    """How to repeat `ridgelab.<function>(data, formula, **options)`."""
    options = {**dict(origin.options), **options}
    texts = [] if formula is None else [formula]
    if not is_file(origin):
        return _python(_call(f"rl.{function}", ["data", *map(repr, texts)], options))
    file = _path(origin.name) if origin.paths else origin.name
    return reproducing_command(function, [file, *texts], options)


def reproducing_command(function: str, arguments: Sequence[str], options: Options) -> list[Block]:
    """How to repeat any command."""
    look = current_look()
    options = {**options, "stars": look.stars, "standardized": look.standardized}
    options = {**options, "lang": None if current_language() == "en" else current_language()}
    lead = _("This command reproduces these results (ridgelab {version}):", version=__version__)
    commands = _commands(function, arguments, options)
    blocks: list[Block] = [Paragraph(lead), Code(commands["command"])]
    if "powershell" in commands:
        other = _("That is for the command prompt. In PowerShell:")
        blocks += [Paragraph(other), Code(commands["powershell"])]
    return blocks


def _commands(function: str, arguments: Sequence[str], options: Options) -> dict[str, str]:
    """A "command" for every shell or else for this system's. Windows then gets one for "powershell" too."""
    words = _words(function, arguments, options)

    def line(quote: Callable[[str], str]) -> str:
        return " ".join(flag + quote(text) if text is not None else flag for flag, text in words)

    texts = [text for _flag, text in words if text is not None]
    if os.name != "nt" or all(map(_for_any, texts)):
        return {"command": line(_for_posix)}
    powershell = line(_for_powershell)
    if any(map(_needs_legacy, texts)):
        powershell = f"& {{ $PSNativeCommandArgumentPassing = 'Legacy'; {powershell} }}"
    return {"command": line(_for_command_prompt), "powershell": powershell}


def _words(function: str, arguments: Sequence[str], options: Options) -> list[_Word]:
    words: list[_Word] = [("", text) for text in ("ridgelab", function.replace("_", "-"), *arguments)]
    for name, value in _given(options).items():
        flag, form = "--" + name.replace("_", "-"), FORMS.get(name)
        value = typed_definitions(value) if form == "definitions" and isinstance(value, Mapping) else value
        for each in value if form in EXPRESSIONS and isinstance(value, list) else [value]:
            words += _option(flag, _single_quoted(str(each)) if form in EXPRESSIONS else each)
    return words


def _single_quoted(condition: str) -> str:
    """With 'text' for "text", since no two shells agree on a double quote inside others."""
    for start, end in quoted_spans(condition):
        if condition[start] == '"' and not {"'", '"'} & set(inside := condition[start + 1 : end - 1]):
            condition = f"{condition[:start]}'{inside}'{condition[end:]}"
    return condition


def _path(name: str) -> str:
    """A file's name in a form that a command will not take for an option."""
    return f"./{name}" if name.startswith("-") else name


def is_file(origin: Origin) -> bool:
    return bool(origin.paths) or origin.name == "-"


def _given(options: Options) -> Options:
    values = {name: _builtin(value) for name, value in options.items()}
    return {
        name: value for name, value in values.items() if value is not False and value not in (None, [], {})
    }


def _builtin(value: object) -> object:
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
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if isinstance(value, float) and math.isinf(value):
        return f"float('{value}')"
    return repr(plain(value))


def _option(flag: str, value: object) -> list[_Word]:
    if value is True:
        return [(flag, None)]
    if isinstance(value, list) and all(isinstance(each, list) for each in value):
        return [word for each in value for word in _option(flag, each)]
    if isinstance(value, Mapping):
        text = ",".join(_item(f"{name}={_range(each)}") for name, each in value.items())
    elif isinstance(value, list):
        text = ",".join(map(_item, value))
    else:
        text = _text(value)
    return [(flag + ("=" if text[:1] in ("-", "") else " "), text)]


def _range(value: object) -> str:
    return ":".join(map(_text, value)) if isinstance(value, list) else _text(value)


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value)


def _item(value: object) -> str:
    """An item of a list, in backticks unless it would be read back without them."""
    text = _text(value)
    return text if lists.items(f"{text},{text}") == [text, text] else "`" + text.replace("`", "``") + "`"


# One word of a command, quoted for a shell.


def _for_any(text: str) -> str | None:
    """As all three shells read it, if they agree."""
    if _BARE.fullmatch(text):
        return text
    return None if _UNSAFE.search(text) else f'"{text}"'


def _for_posix(text: str) -> str:
    return _for_any(text) or shlex.quote(text)


def _for_command_prompt(text: str) -> str:
    """It expands %name% even between quotes, but not %"n"ame%. A line break would end the command."""
    return _for_any(text) or re.sub(r"%(\w)(?=\w*%)", r'%"\1"', _for_a_program(text.replace("\n", " ")))


def _for_powershell(text: str) -> str:
    """It takes curly quotes for straight ones. See `_needs_legacy` for the inner quotes."""
    passed = _for_a_program(text) if _needs_legacy(text) else text
    return _for_any(text) or "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", passed) + "'"


def _needs_legacy(text: str) -> bool:
    """Whether PowerShell before 7.3 would garble `text` as it passes it on, unless it is quoted again.

    The later versions must then be told to pass it on in the old way.
    """
    return '"' in text or (" " in text and text.endswith("\\"))


def _for_a_program(text: str) -> str:
    """As a Windows program splits its line. Unlike \\", a doubled quote exposes nothing to a shell."""
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'
