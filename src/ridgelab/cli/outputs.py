"""The options that say what to write, and the one way in which every command runs."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from ridgelab.cli import console
from ridgelab.cli.inputs import Whole
from ridgelab.common import lists
from ridgelab.common.errors import Option, OptionError, check_language
from ridgelab.common.i18n import N_, _

if TYPE_CHECKING:
    from ridgelab.common.result import Result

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
    stars: Annotated[
        str | None,
        Parameter(help=N_("The levels that earn a star, as in 0.1,0.05,0.01. [0.05,0.01]"), group=_OUTPUT),
    ] = None

    def run(self, compute: Callable[[], "Result"], *inputs: str) -> None:
        """Check the targets against the files in `inputs`, then compute, write and print."""
        from ridgelab.report.output import looking_like

        self._check(["/dev/stdin" if name == "-" else name for name in inputs])
        with looking_like(**self._look()), console.progress_bar():
            result = compute()
            said = self._write(result)
            shown = self._record(result) if self.json else str(result)
            hint = self._other_figures(result)
        if isinstance(shown, str):
            console.print_text(shown)
        else:
            console.print_json(shown)
        for message in filter(None, [*said, hint]):
            console.tell(message)

    def _look(self) -> dict[str, object]:
        return {"stars": lists.shares(Option("stars"), self.stars)}

    def _record(self, result: "Result") -> object:
        return result.to_dict()

    def _check(self, inputs: Sequence[str]) -> None:
        from ridgelab.report.output import PICTURES, check_target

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
        from ridgelab.report.output import PICTURES, figure_names

        if self.figure is not None or not (self.output or "").lower().endswith(PICTURES):
            return None
        first, *others = figure_names(result)
        alone = _("It holds only the figure '{name}'. For the whole report, use .docx or .html.", name=first)
        more = _("{option} chooses another: {names}.", option=Option("figure"), names=", ".join(others))
        return f"{alone}\n{more}" if others else alone

    def _write(self, result: "Result") -> list[str]:
        return _written(result, self.output, self.figure)


def _written(result: "Result", path: str | None, figure: str | None, with_rows: bool = False) -> list[str]:
    """Write the file, if one was asked for, and give what there is to say of it."""
    from ridgelab.report import output

    if path is None:
        return []
    target = output.save(result, path, figure=figure, with_rows=with_rows)
    return [_("Wrote {path}", path=str(target)), output.disclosure(result, target.suffix, with_rows)]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class TableOutput(Output):
    """The options of a command that sets models side by side."""

    digits: Annotated[
        int | None, Parameter(help=N_("Significant digits, from 2 to 10. [4]"), group=_OUTPUT), Whole
    ] = None
    standardized: Annotated[
        bool, Parameter(help=N_("Give standardized coefficients in a table of models."), group=_OUTPUT)
    ] = False

    def _look(self) -> dict[str, object]:
        return {**super()._look(), "digits": self.digits, "standardized": self.standardized}


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class FitOutput(Output):
    """The options of a command whose result is a fit, or holds one as `fit`."""

    save: Annotated[
        str | None, Parameter(help=N_("Save the fit as FIT.json, for ridgelab predict."), group=_OUTPUT)
    ] = None
    with_rows: Annotated[
        bool,
        Parameter(
            help=N_("Save each unit's name and last rows too, to predict its later periods."), group=_OUTPUT
        ),
    ] = False

    @property
    def _reports_json(self) -> bool:
        return (self.output or "").lower().endswith(".json")

    def _check(self, inputs: Sequence[str]) -> None:
        from ridgelab.report.output import check_target, rows_need_json

        super()._check(inputs)
        if self.with_rows and not (self.save or self.json or self._reports_json):
            raise rows_need_json()
        if self.save is None:
            return
        check_target(self.save, inputs, extensions=(".json",))
        if self.output is not None and os.path.realpath(self.output) == os.path.realpath(self.save):
            raise OptionError("same_target", N_("-o and --save name the same file. Give each its own."))

    def _write(self, result: "Result") -> list[str]:
        report = _written(result, self.output, self.figure, self.with_rows and self._reports_json)
        return [*report, *_written(getattr(result, "fit", result), self.save, None, self.with_rows)]

    def _record(self, result: "Result") -> object:
        from ridgelab.fitting.saved.files import report_of

        return report_of(result, self.with_rows)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ChapterOutput(TableOutput, FitOutput):
    """The options of a command whose result is written up as a chapter."""

    symbols: Annotated[
        str | None,
        Parameter(
            help=N_("Short symbols for the equations and tables, as in population=P,income=A."), group=_OUTPUT
        ),
    ] = None
    detail: Annotated[
        str | None,
        Parameter(help=N_("chapter, or full to add the rest of the evidence as an appendix."), group=_OUTPUT),
    ] = None

    def _look(self) -> dict[str, object]:
        symbols = lists.pairs(Option("symbols"), self.symbols, "population=P,income=A")
        return {**super()._look(), "symbols": symbols, "detail": self.detail}
