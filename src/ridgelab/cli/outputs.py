"""The options that say what to write, and the one way in which every command runs."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from ridgelab.cli import console
from ridgelab.cli.inputs import Whole
from ridgelab.common import lists
from ridgelab.common.i18n import N_, _
from ridgelab.common.options import FORMS, record_from

if TYPE_CHECKING:
    from ridgelab.common.result import Result
    from ridgelab.report.look import Look
    from ridgelab.report.targets import Targets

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

    def keywords(self) -> dict[str, Any]:
        """The options that were given, as Python takes them."""
        return {
            name: lists.parsed(name, FORMS.get(name, "text"), value) if isinstance(value, str) else value
            for name, value in asdict(self).items()
            if value is not None and value is not False
        }

    def run(self, compute: Callable[[], "Result"], *inputs: str) -> None:
        from ridgelab.report.look import Look
        from ridgelab.report.targets import Targets

        given = self.keywords()
        deliver(compute, inputs, record_from(Targets, given), record_from(Look, given))


def deliver(compute: Callable[[], "Result"], inputs: Iterable[str], targets: "Targets", look: "Look") -> None:
    """Check the targets against the files in `inputs`, then compute, write and print."""
    from ridgelab.report.look import looking

    targets.check(["/dev/stdin" if name == "-" else name for name in inputs])
    with looking(look), console.progress_bar():
        result = compute()
        remarks = targets.write(result)
        shown = _record(result, targets.with_rows) if targets.json else str(result)
    if isinstance(shown, str):
        console.print_text(shown)
    else:
        console.print_json(shown)
    for path, remark in remarks.items():
        console.tell(f"{_('Wrote {path}', path=str(path))}\n{remark}".rstrip())


def _record(result: "Result", with_rows: bool) -> object:
    if not with_rows:
        return result.to_dict()
    from ridgelab.fitting.saved.files import report_of

    return report_of(result, with_rows)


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
