"""The commands that look at the data before any fit."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import Definitions, File, Filtered, Formula, Modelling, Weighted
from ridgelab.cli.outputs import Output
from ridgelab.common import lists
from ridgelab.common.i18n import N_

if TYPE_CHECKING:
    from ridgelab.common.result import Result


def describe(file: File, /, *, data: Filtered = Filtered(), out: Output = Output()) -> None:
    """The columns of a file as they are read: their types, missing values and ranges.

    ```
    ridgelab describe yearbook.xlsx --sheet 2
    ridgelab describe data.csv --encoding gb18030
    ```
    """
    out.run(lambda: rl.describe(file, **data.keywords()), file)


def reliability(
    file: File, /, *, define: Definitions = None, data: Weighted = Weighted(), out: Output = Output()
) -> None:
    """Cronbach's α of each scale, its items' statistics, the KMO measure and Bartlett's test.

    ```
    ridgelab reliability data.csv --define "A = mean(reverse(A1, 1, 5), A2 to A5)" --define "B = sum(B1, B2)"
    ```
    """
    out.run(lambda: rl.reliability(file, define, **data.keywords()), file)


def correlations(
    file: File,
    formula: Formula,
    /,
    *,
    pairwise: Annotated[bool, Parameter(help=N_("Give each pair every row that has both."))] = False,
    one_tailed: Annotated[bool, Parameter(help=N_("Test each r in its own direction."))] = False,
    data: Modelling = Modelling(),
    out: Output = Output(),
) -> None:
    """Means, standard deviations, and Pearson's correlations with their two-sided p.

    ```
    ridgelab correlations data.csv "y ~ . - year"
    ridgelab correlations data.csv "y ~ . - year" -o heat-map.png
    ```
    """

    def compute() -> "Result":
        if pairwise and not data.drop:  # Unlike a model, this works where no row is complete.
            return rl.pairwise_correlations(
                file, formula, one_tailed=one_tailed, **data.keywords("drop", "time", "group")
            )
        return rl.correlations(data.model(file, formula), pairwise=pairwise, one_tailed=one_tailed)

    out.run(compute, file)


def collinearity(
    file: File,
    formula: Formula,
    /,
    *,
    centred: Annotated[
        bool, Parameter(alias="--centered", help=N_("Centre the columns, which SPSS does not."))
    ] = False,
    data: Modelling = Modelling(),
    out: Output = Output(),
) -> None:
    """VIF, condition indices and variance proportions, with each near dependence named.

    ```
    ridgelab collinearity data.csv "y ~ . - year"
    ```
    """
    out.run(lambda: rl.collinearity(data.model(file, formula), centred=centred), file)


def trace(
    file: File,
    formula: Formula,
    /,
    *,
    start: Annotated[float | None, Parameter(help=N_("The first k of an even grid: 0 if not given."))] = None,
    stop: Annotated[
        float | None, Parameter(help=N_("Its last k, which is included: 1 if not given."))
    ] = None,
    step: Annotated[float | None, Parameter(help=N_("Its step: 0.05 if not given."))] = None,
    k: Annotated[str | None, Parameter(help=N_("The values of k themselves, as in 0,0.01,0.1."))] = None,
    data: Modelling = Modelling(),
    out: Output = Output(),
) -> None:
    """The ridge coefficients, R² and VIF along k. With no grid given, k covers the range where they move.

    The figures are trace, r_squared, vif, error and mse.

    ```
    ridgelab trace data.csv "y ~ . - year" -o trace.png
    ridgelab trace data.csv "y ~ x2 + x3 + x4 + x5" --stop 0.2 --step 0.02
    ```
    """
    from ridgelab.estimators.trace import checked_grid

    grid = lists.numbers("--k", k)
    checked_grid(grid, start, stop, step)
    out.run(lambda: rl.trace(data.model(file, formula), grid, start=start, stop=stop, step=step), file)
