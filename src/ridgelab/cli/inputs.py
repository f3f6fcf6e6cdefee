"""The arguments and options that say what to read, declared once for every command."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import CoercionError, Group, Parameter, Token

from ridgelab.common import lists
from ridgelab.common.i18n import N_

if TYPE_CHECKING:
    from ridgelab.model import Model

_MODEL = Group(N_("The model"), sort_key=1)
_READING = Group(N_("Reading the file"), sort_key=3)

File = Annotated[
    str,
    Parameter(help=N_("A CSV, text, Excel, ODS, SPSS, Stata, SAS or Parquet file, or - for standard input.")),
]
Formula = Annotated[str, Parameter(help=N_('The model, in quotes: "y ~ x1 + x2", or "y ~ . - year".'))]
Level = Annotated[float, Parameter(help=N_("The confidence level of the intervals."))]


def _whole(_type: object, tokens: Sequence[Token]) -> int:
    """The parser's own conversion would round 1.5 to 2."""
    try:
        if float(tokens[0].value).is_integer():
            return int(Decimal(tokens[0].value))
    except ValueError:
        pass
    raise CoercionError(token=tokens[0], target_type=int)


Whole = Parameter(converter=_whole)


def _model(description: str) -> Parameter:
    return Parameter(help=description, group=_MODEL)


Definitions = Annotated[
    list[str] | None,
    _model(N_('A new variable, as in "A = mean(A1 to A5)". Give it once for each.')),
    Parameter(negative=(), json_list=False),
]


def _reading(description: str) -> Parameter:
    return Parameter(help=description, group=_READING)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Reading:
    """The options of a command that reads a file."""

    sheet: Annotated[str | None, _reading(N_("A workbook's sheet, by name or by position from 1."))] = None
    encoding: Annotated[str | None, _reading(N_("A text file's encoding, such as gb18030 or cp932."))] = None
    separator: Annotated[str | None, _reading(N_("Between cells: a comma, ; or |, tab or blank."))] = None
    decimal: Annotated[str | None, _reading(N_("The decimal mark: . or ,"))] = None
    date_order: Annotated[str | None, _reading(N_("How to read 01/02/2024: dmy or mdy."))] = None
    header_row: Annotated[
        int | None, Whole, _reading(N_("The line that holds the names, or 0 if none does."))
    ] = None
    data_row: Annotated[
        int | None, Whole, _reading(N_("The line where the data start, below a row of units."))
    ] = None
    names: Annotated[str | None, _reading(N_("Names in place of the file's own, as in y,x1,x2."))] = None
    missing: Annotated[
        str | None,
        _reading(N_("Codes for missing, as in -999,age=99; or none.")),
        Parameter(allow_leading_hyphen=True),
    ] = None
    totals: Annotated[
        str | None, _reading(N_("drop or keep possible totals; certain drops only sure ones."))
    ] = None
    leave_out: Annotated[
        str | None, _reading(N_("Rows to leave out, by line or label, as in 5,12-14,World."))
    ] = None
    hidden: Annotated[str | None, _reading(N_("keep or drop the rows and columns that a sheet hides."))] = (
        None
    )
    transpose: Annotated[bool | None, _reading(N_("The variables are in rows.")), Parameter(negative=())] = (
        None
    )
    scheduler: Annotated[str | None, _reading(N_("The Dask scheduler whose workers read a folder."))] = None

    def keywords(self, *left_out: str) -> dict[str, Any]:
        """The options that were given, as the library's functions take them."""
        return {
            name: value for name, value in asdict(self).items() if value is not None and name not in left_out
        }


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Filtered(Reading):
    """The options of a command that reads rows of data."""

    where: Annotated[str | None, _reading(N_('The rows to use, as in "year >= 2000".'))] = None


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Weighted(Filtered):
    """The options of a command that fits rows of its own."""

    weights: Annotated[str | None, _model(N_("The column of inverse variances."))] = None
    frequencies: Annotated[str | None, _model(N_("The column of counts."))] = None


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Modelling(Weighted):
    """The options of a command that takes a `Model`."""

    drop: Annotated[
        str | None,
        _model(N_("Terms to take out while keeping the formula's rows, as in x1,x2.")),
    ] = None
    time: Annotated[
        str | None,
        _model(N_("The column of years or dates; rows for their order; or none.")),
    ] = None
    define: Definitions = None
    group: Annotated[str | None, _model(N_("The column of regions, firms or other groups."))] = None
    family: Annotated[str | None, _model(N_("binomial for a yes or a no, or gaussian."))] = None
    event: Annotated[
        str | None,
        _model(N_("The value of a yes or a no whose probability is modelled.")),
        Parameter(allow_leading_hyphen=True),
    ] = None
    absorb: Annotated[
        str | None,
        _model(N_("Columns whose fixed effects are absorbed, as in firm,industry:year; or none.")),
    ] = None
    cluster: Annotated[str | None, _model(N_("The column by which errors and verdicts are clustered."))] = (
        None
    )

    def model(
        self, file: str, formula: str, fold_seed: int | None = None, *, gather_groups: bool = False
    ) -> "Model":
        from ridgelab.model import Model

        model = Model(
            file, formula, fold_seed=fold_seed, gather_groups=gather_groups, **self.keywords("drop")
        )
        return model.drop(*dropped) if (dropped := lists.items(self.drop)) else model
