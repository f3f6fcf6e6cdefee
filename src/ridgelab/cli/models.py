"""The command that sets models side by side."""

from typing import Annotated

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import File, Reading
from ridgelab.cli.outputs import Output


def models(
    file: File,
    formulas: Annotated[list[str], Parameter(help="The models, each in its own quotes.")],
    /,
    *,
    errors: Annotated[
        str | None, Parameter(help="Robust standard errors: hc3, cluster or newey-west.")
    ] = None,
    weights: Annotated[str | None, Parameter(help="The column of inverse variances.")] = None,
    frequencies: Annotated[str | None, Parameter(help="The column of counts.")] = None,
    time: Annotated[
        str | None, Parameter(help="The column of years or dates; rows for their order; or none.")
    ] = None,
    group: Annotated[str | None, Parameter(help="The column of a panel's units, or of clusters.")] = None,
    where: Annotated[
        str | None, Parameter(help='Keep the rows that meet a condition, as in "year > 1990".')
    ] = None,
    level: Annotated[float, Parameter(help="The confidence level of the intervals.")] = 0.95,
    data: Reading = Reading(),
    out: Output = Output(),
) -> None:
    """Several formulas on the same rows, a column each, with ΔR² and ΔF where they nest.

    ```
    ridgelab models data.csv "y ~ a" "y ~ a + b" "y ~ a*b" -o table.docx
    ```
    """
    out.run(
        lambda: rl.models(
            file,
            formulas,
            errors=errors,
            level=level,
            weights=weights,
            frequencies=frequencies,
            time=time,
            group=group,
            where=where,
            **data.read_options,
        ),
        file,
        *(name for name in formulas if name.lower().endswith(".json")),
    )
