"""The command for residual diagnostics."""

from typing import Annotated, Any

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import File, Formula, Modelling
from ridgelab.cli.outputs import Output
from ridgelab.cli.records import with_options
from ridgelab.common.i18n import N_
from ridgelab.common.options import declared
from ridgelab.fitting.selection.method import Method


@with_options(declared(Method), tuning=True)
def residuals(
    file: File,
    formula: Formula,
    /,
    *,
    all_rows: Annotated[bool, Parameter(help=N_("Keep every row, even above 5,000 of them."))] = False,
    data: Modelling = Modelling(),
    out: Output = Output(),
    **options: Any,
) -> None:
    """Influential rows, tests of the errors, and standard errors that allow for unequal variance.

    They are those of least squares, unless --k or --method names another fit.

    ```
    ridgelab residuals data.csv "y ~ . - year" -o residuals.xlsx
    ridgelab residuals data.csv "y ~ . - year" -o qq.png --figure qq
    ```
    """
    out.run(lambda: rl.residuals(data.model(file, formula), all_rows=all_rows, **options), file)
