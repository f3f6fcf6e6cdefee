"""The options that say what to write, and the one way in which every command runs."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from ridgelab import lists
from ridgelab.cli import console
from ridgelab.cli.inputs import Whole
from ridgelab.cli.progress_bar import progress_bar
from ridgelab.errors import Option, OptionError, check_language
from ridgelab.i18n import N_, _

if TYPE_CHECKING:
    from ridgelab.result import Result

_OUTPUT = Group(N_("Output"), sort_key=2)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Output:
    """The options of a command that gives a result."""

    output: Annotated[
        str | None,
        Parameter(
            alias="-o",
            help=N_(
                "Write a report (.docx .html .xlsx .csv .tex .md .txt .json) or a figure (.png .svg .pdf)."
            ),
            group=_OUTPUT,
        ),
    ] = None
    figure: Annotated[
        str | None, Parameter(help=N_("Which figure a .png, .svg or .pdf shows, by name."), group=_OUTPUT)
    ] = None
    json: Annotated[
        bool,
        Parameter(help=N_("Print JSON at full precision, and nothing else."), group=_OUTPUT),
    ] = False
    lang: Annotated[
        str | None, Parameter(help=N_("en, zh or ja. By default, the locale's."), group=_OUTPUT)
    ] = None

    def run(self, compute: Callable[[], "Result"], *inputs: str) -> None:
        """Check the targets against the files in `inputs`, then compute, write and print."""
        self._check(["/dev/stdin" if name == "-" else name for name in inputs])
        with progress_bar():
            result = compute()
            written = self._write(result)
            shown = result.to_dict() if self.json else str(result)
            hint = self._other_figures(result)
        if isinstance(shown, str):
            console.print_text(shown)
        else:
            console.print_json(shown)
        for path in written:
            console.tell(_("Wrote {path}", path=path))
        if hint:
            console.tell(hint)

    def _check(self, inputs: Sequence[str]) -> None:
        from ridgelab.output import PICTURES, check_target

        check_language(self.lang)
        picture = self.output is not None and check_target(self.output, inputs).suffix.lower() in PICTURES
        if self.figure is not None and not picture:
            raise OptionError(
                "figure_needs_picture",
                N_("{option} names the figure to save as a picture. Add, for example, -o figure.png."),
                option=Option("figure"),
            )

    def _other_figures(self, result: "Result") -> str | None:
        """Someone who asks for report.pdf has to learn that it is not the report."""
        from ridgelab.output import PICTURES, figure_names

        if self.figure is not None or not (self.output or "").lower().endswith(PICTURES):
            return None
        first, *others = figure_names(result)
        alone = _("It holds only the figure '{name}'. For the whole report, use .docx or .html.", name=first)
        more = _("{option} chooses another: {names}.", option=Option("figure"), names=", ".join(others))
        return f"{alone}\n{more}" if others else alone

    def _write(self, result: "Result") -> list[str]:
        return [] if self.output is None else [str(result.save(self.output, figure=self.figure))]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class FitOutput(Output):
    """The options of a command whose result is a fit, or holds one as `fit`."""

    save: Annotated[
        str | None, Parameter(help=N_("Save the fit as FIT.json, for ridgelab predict."), group=_OUTPUT)
    ] = None

    def _check(self, inputs: Sequence[str]) -> None:
        from ridgelab.output import check_target

        super()._check(inputs)
        if self.save is None:
            return
        check_target(self.save, inputs, extensions=(".json",))
        if self.output is not None and os.path.realpath(self.output) == os.path.realpath(self.save):
            raise OptionError("same_target", N_("-o and --save name the same file. Give each its own."))

    def _write(self, result: "Result") -> list[str]:
        written = super()._write(result)
        if self.save is None:
            return written
        fit: Result = getattr(result, "fit", result)
        return [*written, str(fit.save(self.save))]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ChapterOutput(FitOutput):
    """The options of a command whose result is written up as a chapter."""

    symbols: Annotated[
        str | None,
        Parameter(
            help=N_("Short symbols for the equations and tables, as in population=P,income=A."), group=_OUTPUT
        ),
    ] = None
    digits: Annotated[
        int | None, Parameter(help=N_("Significant digits, from 2 to 10. [4]"), group=_OUTPUT), Whole
    ] = None
    detail: Annotated[
        str | None,
        Parameter(help=N_("chapter, or full to add the rest of the evidence as an appendix."), group=_OUTPUT),
    ] = None

    def run(self, compute: Callable[[], "Result"], *inputs: str) -> None:
        from ridgelab.output import look
        from ridgelab.report.look import looking

        symbols = lists.pairs(Option("symbols"), self.symbols, "population=P,income=A")
        with looking(look(symbols, self.digits, self.detail)):
            super().run(compute, *inputs)
