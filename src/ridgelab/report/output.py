"""From a result to text, a notebook cell, a drawing or a file."""

import json
import shutil
import sys
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ridgelab import report
from ridgelab.common import files
from ridgelab.common.errors import Option, OptionError, OutputError, check_choice, check_language
from ridgelab.common.i18n import N_, language
from ridgelab.common.result import Result
from ridgelab.report.document import Document, Figure
from ridgelab.report.look import Look, current_look, looking
from ridgelab.report.phrases import Names, joined
from ridgelab.report.render import terminal
from ridgelab.report.wording import worded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The module of `render` for each extension. They are imported on use, as most need a large library.
_ONE_FILE = {".docx": "word", ".html": "html", ".xlsx": "excel", ".csv": "csv"}
_WITH_FIGURE_FILES = {".tex": "latex", ".md": "markdown"}
_WITH_FIGURES = (".docx", ".html", *_WITH_FIGURE_FILES)

PICTURES = (".png", ".svg", ".pdf")
EXTENSIONS = (*_ONE_FILE, *_WITH_FIGURE_FILES, ".txt", ".json", *PICTURES)


def looking_like(**given: Any) -> AbstractContextManager[object]:
    """The current look, with those of its fields that are given and not None in place of its own."""
    return looking(
        replace(current_look(), **{name: each for name, each in given.items() if each is not None})
    )


def text(result: Result, *, lang: str | None = None, encoding: str | None = None) -> str:
    """The tables and sentences, fitted to the terminal if there is one, and to any `encoding`."""
    on_terminal = sys.stdout is not None and sys.stdout.isatty()
    columns = shutil.get_terminal_size().columns if on_terminal else terminal.PAGE_COLUMNS
    return terminal.render(_document(result, lang, terminal=True), columns, encoding)


def notebook_html(result: Result) -> str:
    """The tables and sentences as HTML whose style reaches nothing around it."""
    from ridgelab.report.render import html

    return html.fragment(_document(result, None), figures=False)


def plot(result: Result, name: str | None, *, ax: "Axes | None", lang: str | None) -> "Axes":
    """Draw the figure called `name`, or else the first, on `ax` or on new Axes."""
    from ridgelab.report.render import figures

    document = _document(result, lang)
    return figures.plot(_figure(result, document, name), document.lang, ax)


def figure_names(result: Result) -> list[str]:
    """What `plot` and `save` take as the name of a figure. The first is their default."""
    return list(_document(result, None).named_figures)


def check_target(
    path: files.PathLike, inputs: Iterable[files.PathLike] = (), extensions: tuple[str, ...] = EXTENSIONS
) -> Path:
    """Refuse, before any work is done, a `path` that `save` would refuse."""
    if Path(path).suffix.lower() not in extensions:
        raise OutputError(
            "unknown_format",
            N_("The format of '{path}' is not known. End the name with one of: {extensions}."),
            path=str(path),
            extensions=extensions,
        )
    return files.check_writable(path, inputs)


def save(
    result: Result,
    path: files.PathLike,
    *,
    lang: str | None = None,
    figure: str | None = None,
    with_rows: bool = False,
) -> Path:
    """Write `result` in the format that the extension of `path` names."""
    target = check_target(path, result.inputs)
    parts, beside = encode_parts(result, target.suffix.lower(), lang, figure, with_rows)
    for name, picture in beside.items():
        files.write_if_absent(target.parent / name, picture)
    files.write_atomically(target, parts)
    return target


def disclosure(result: Result, extension: str, with_rows: bool, lang: str | None = None) -> str:
    """What to tell someone who has written `result` to such a file about the rows in it, if anything."""
    if extension.lower() != ".json":
        return ""
    from ridgelab.fitting.saved.files import disclosures_of

    with language(lang):
        return joined(*worded(disclosures_of(result, with_rows), Names({})))


def rows_need_json() -> OptionError:
    return OptionError(
        "with_rows_needs_json",
        N_("{option} adds rows to a saved fit. Save the fit to a file whose name ends in .json."),
        option=Option("with_rows"),
    )


def encode(
    result: Result,
    extension: str,
    *,
    lang: str | None = None,
    figure: str | None = None,
    look: Look | None = None,
    with_rows: bool = False,
) -> tuple[bytes, Mapping[str, bytes]]:
    """As `encode_parts`, with the content in one piece."""
    with looking(look):
        parts, beside = encode_parts(result, extension, lang, figure, with_rows)
        return b"".join(parts), beside


def encode_parts(
    result: Result, extension: str, lang: str | None, figure: str | None, with_rows: bool
) -> tuple[Iterable[bytes], Mapping[str, bytes]]:
    """The content of a file in parts, and that of the figure files it refers to, by their relative paths."""
    check_choice("format", extension, EXTENSIONS)
    check_language(lang)
    if figure is not None and extension not in PICTURES:
        raise OptionError(
            "figure_needs_picture",
            N_("A single figure is saved as a picture. End the name with one of: {extensions}."),
            extensions=PICTURES,
        )
    if extension == ".json":
        from ridgelab.fitting.saved.files import record_of

        record = record_of(result, with_rows)
        return [(json.dumps(record, ensure_ascii=False, allow_nan=False, indent=2) + "\n").encode()], {}
    if with_rows:
        raise rows_need_json()
    document = _document(result, lang)
    if extension == ".txt":
        return [(terminal.render(document) + "\n").encode()], {}
    if extension in PICTURES:
        from ridgelab.report.render import figures

        return [figures.picture(_figure(result, document, figure), document.lang, extension)], {}
    if extension in _WITH_FIGURES:
        result.prepare([each.name for each in document.figures])
    if extension in _WITH_FIGURE_FILES:
        source, beside = import_module(f"ridgelab.report.render.{_WITH_FIGURE_FILES[extension]}").render(
            document
        )
        return [source.encode()], beside
    content = import_module(f"ridgelab.report.render.{_ONE_FILE[extension]}").render(document)
    return [content] if isinstance(content, bytes) else content, {}


def _document(result: Result, lang: str | None, *, terminal: bool = False) -> Document:
    check_language(lang)
    result.prepare()
    return report.build(result, lang, terminal=terminal)


def _figure(result: Result, document: Document, name: str | None) -> Figure:
    offered = document.named_figures
    if not offered:
        raise OutputError("no_figure", N_("This result has no figure. Save it as .docx, .html or .xlsx."))
    if name is not None:
        check_choice("figure", name, tuple(offered))
    figure = offered[name or next(iter(offered))]
    result.prepare([figure.name])
    return figure
