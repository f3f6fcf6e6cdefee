"""Bring the catalogues in src/ridgelab/locale into line with the `_` and `N_` literals in the source.

Entries are sorted and carry no locations or dates, so a catalogue changes only when its messages do.
"""

import ast
import io
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

from ridgelab.common.i18n import LANGUAGES

PACKAGE = Path(__file__).resolve().parent.parent / "src" / "ridgelab"

_HEADER = """msgid ""
msgstr ""
"Language: {lang}\\n"
"Content-Type: text/plain; charset=UTF-8\\n"

"""


def messages(package: Path = PACKAGE) -> list[str]:
    """Every message of the source, in order, with the prose of the docstrings that --help shows.

    Babel's own extractor reads tokens, and would take the key in `_(TABLE[found["key"]])` for a message.
    """
    found = set()
    for path in package.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(ast.Name("_" | "N_"), [ast.Constant(str(message)), *_]):
                    found.add(message)
                case ast.FunctionDef() if path.parent.name == "cli":
                    prose, fence, _examples = (ast.get_docstring(node) or "").partition("```")
                    found.update(prose.strip().split("\n\n") if fence else ())
    return sorted(found)


def update(path: Path, wanted: list[str]) -> int:
    """Rewrite the catalogue at `path` to hold just the `wanted` messages. Counts the untranslated."""
    with path.open("rb") as file:
        old = read_po(file)
    new = Catalog()
    for message in wanted:
        entry = old.get(message)
        new.add(message, entry.string if entry else "", user_comments=entry.user_comments if entry else ())
        # Babel guesses at these flags, and takes the "% o" of "5% of" for a placeholder.
        new[message].flags.clear()
    write_po(written := io.BytesIO(), new, omit_header=True, width=0)
    entries = written.getvalue().decode()
    path.write_text(_HEADER.format(lang=path.stem) + entries.rstrip() + "\n", encoding="utf-8", newline="\n")
    return sum(not new[message].string for message in wanted)


if __name__ == "__main__":
    source = messages()
    for lang in LANGUAGES[1:]:
        missing = update(PACKAGE / "locale" / f"{lang}.po", source)
        print(f"{lang}: {len(source)} messages, {missing} not translated")
