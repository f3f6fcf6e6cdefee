"""The command that sets models side by side."""

from typing import Annotated

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import File, Modelling
from ridgelab.cli.outputs import Output
from ridgelab.common.errors import Option, OptionError
from ridgelab.common.i18n import N_


def models(
    file: File,
    formulas: Annotated[list[str], Parameter(help=N_("The models, each in its own quotes."))],
    /,
    *,
    errors: Annotated[
        str | None, Parameter(help=N_("Robust standard errors: hc3, cluster or newey-west."))
    ] = None,
    level: Annotated[float, Parameter(help=N_("The confidence level of the intervals."))] = 0.95,
    data: Modelling = Modelling(),
    out: Output = Output(),
) -> None:
    """Several formulas on the same rows, a column each, with ΔR² and ΔF where they nest.

    ```
    ridgelab models data.csv "y ~ a" "y ~ a + b" "y ~ a*b" -o table.docx
    ```
    """
    if data.drop is not None:
        raise OptionError(
            "option_unused",
            N_("Leave the terms out of each formula, in place of {option}."),
            option=Option("drop"),
        )
    rows = {name: getattr(data, name) for name in ("weights", "frequencies", "time", "group", "where")}
    out.run(
        lambda: rl.models(file, formulas, errors=errors, level=level, **rows, **data.read_options),
        file,
        *(name for name in formulas if name.lower().endswith(".json")),
    )
