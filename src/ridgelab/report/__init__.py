"""Results as neutral documents, in a language. A report words and arranges; it computes no statistic."""

from importlib import import_module
from typing import TYPE_CHECKING

from ridgelab.common.i18n import language
from ridgelab.report.look import Look, looking

if TYPE_CHECKING:  # They load NumPy, which the command does not need for its help or its errors.
    from ridgelab.common.result import Result
    from ridgelab.report.document import Document


def build(
    result: "Result", lang: str | None = None, look: Look | None = None, *, terminal: bool = False
) -> "Document":
    """The `document` of `result`, from the module of this package that its `kind` names.

    For the `terminal`, it is that module's shorter `terminal_document`, if it has one.
    """
    module = import_module(f"{__name__}.{result.kind.replace('-', '_')}")
    word = getattr(module, "terminal_document", module.document) if terminal else module.document
    with language(lang), looking(look):
        document: Document = word(result)
    return document
