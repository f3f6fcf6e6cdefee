"""The command that forecasts under scenarios."""

from typing import Annotated

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import Reading
from ridgelab.cli.outputs import Output
from ridgelab.common.i18n import N_


def forecast(
    fit: Annotated[str, Parameter(help=N_("A fit that --save wrote."))],
    scenarios: Annotated[str, Parameter(help=N_("A table of growth rates, or of future values."))],
    /,
    *,
    level: Annotated[float, Parameter(help=N_("The confidence level of the intervals."))] = 0.95,
    holds: Annotated[
        str | None, Parameter(help=N_("What the table's bare numbers are: fractions, percents or values."))
    ] = None,
    anchor: Annotated[
        str,
        Parameter(
            help=N_(
                "With last, forecasts add the last residual. With none, they are the equation's own values."
            )
        ),
    ] = "last",
    data: Reading = Reading(),
    out: Output = Output(),
) -> None:
    """Paths under scenarios from a saved fit, in original units, with intervals and peaks.

    The table has the columns scenario, from and to, and one for each variable with its yearly growth.

    ```
    ridgelab ridge data.csv "y ~ . - year" --save fit.json
    ridgelab forecast fit.json scenarios.xlsx -o forecasts.docx
    ```
    """
    out.run(
        lambda: rl.forecast(fit, scenarios, level=level, holds=holds, anchor=anchor, **data.read_options),
        fit,
        scenarios,
    )
