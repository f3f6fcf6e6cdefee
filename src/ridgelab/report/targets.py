"""The files that one run writes. All are checked before any work is done."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ridgelab.common.errors import Option, OptionError, check_language
from ridgelab.common.files import PathLike
from ridgelab.common.i18n import N_, _
from ridgelab.common.result import Result
from ridgelab.report import output


@dataclass(frozen=True, kw_only=True)
class Targets:
    """Each field is the command's option of that name."""

    output: str | None = None
    figure: str | None = None
    save: str | None = None
    with_rows: bool = False
    json: bool = False
    lang: str | None = None

    def check(self, inputs: Sequence[PathLike]) -> None:
        check_language(self.lang)
        if self.output is not None:
            output.check_target(self.output, inputs)
        if self.figure is not None and not self._output_is(*output.PICTURES):
            raise OptionError(
                "figure_needs_picture",
                N_("{option} names the figure to save as a picture. Add, for example, -o figure.png."),
                option=Option("figure"),
            )
        if self.with_rows and not (self.save or self.json or self._output_is(".json")):
            raise output.rows_need_json()
        if self.save is not None:
            output.check_target(self.save, inputs, extensions=(".json",))
            if self.output is not None and os.path.realpath(self.output) == os.path.realpath(self.save):
                raise OptionError("same_target", N_("-o and --save name the same file. Give each its own."))

    def write(self, result: Result) -> dict[Path, str]:
        """Write the report and the fit, where they were asked for. Gives each file with any warning."""
        remarks = {}
        if self.output is not None:
            with_rows = self.with_rows and self._output_is(".json")
            path = output.save(result, self.output, figure=self.figure, with_rows=with_rows)
            remarks[path] = self._other_figures(result) or output.disclosure(result, path.suffix, with_rows)
        if self.save:
            fit = getattr(result, "fit", result)
            path = output.save(fit, self.save, with_rows=self.with_rows)
            remarks[path] = output.disclosure(fit, path.suffix, self.with_rows)
        return remarks

    def _output_is(self, *extensions: str) -> bool:
        return (self.output or "").lower().endswith(extensions)

    def _other_figures(self, result: Result) -> str | None:
        """Someone who asks for report.pdf has to learn that it is not the report."""
        if self.figure is not None or not self._output_is(*output.PICTURES):
            return None
        first, *others = output.figure_names(result)
        alone = _("It holds only the figure '{name}'. For the whole report, use .docx or .html.", name=first)
        more = _("{option} chooses another: {names}.", option=Option("figure"), names=", ".join(others))
        return f"{alone}\n{more}" if others else alone
