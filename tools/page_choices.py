"""Write the page's choices.js, with the types and defaults of the records in web/choices.py."""

import json
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import get_args, get_origin

from ridgelab.web import choices

TARGET = Path(choices.__file__).parent / "static" / "choices.js"

_DEFAULTS = {
    "NO_FILE": choices.File(),
    "UNNAMED": choices.Named(),
    "NO_VARIABLES": choices.Variables(),
    "NOTHING": choices.Choices(),
}
_SIMPLE = {str: "string", bool: "boolean", NoneType: "null"}


def script() -> str:
    lines = ["// Written by tools/page_choices.py from web/choices.py, which says what each field means."]
    for constant, record in _DEFAULTS.items():
        name = type(record).__name__
        lines += [
            "",
            "/**",
            f" * @typedef {{object}} {name}",
            *(f" * @property {{{_type(each.type)}}} {each.name}" for each in fields(record)),
            " */",
            "",
            f"/** @type {{{name}}} */",
            f"export const {constant} = {{",
            *(f"  {key}: {json.dumps(value)}," for key, value in asdict(record).items()),
            "};",
        ]
    return "\n".join(lines) + "\n"


def _type(annotation: object) -> str:
    """As TypeScript writes it."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, type):
        return annotation.__name__ if is_dataclass(annotation) else _SIMPLE[annotation]
    if origin is UnionType:
        return " | ".join(map(_type, arguments))
    if origin is tuple and arguments[-1] is ...:
        return f"{_type(arguments[0])}[]"
    return {tuple: "[{}]", dict: "Record<{}>"}[origin].format(", ".join(map(_type, arguments)))


if __name__ == "__main__":
    TARGET.write_text(script(), encoding="utf-8", newline="\n")
