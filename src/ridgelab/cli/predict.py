"""The command that predicts new rows."""

from typing import Annotated

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import File, Filtered
from ridgelab.cli.outputs import Output
from ridgelab.common.i18n import N_


def predict(
    fit: Annotated[str, Parameter(help=N_("A fit that --save wrote."))],
    file: File,
    /,
    *,
    level: Annotated[float, Parameter(help=N_("The confidence level of the intervals."))] = 0.95,
    weights: Annotated[
        str | None, Parameter(help=N_("The column of the new rows' weights, if not named as in the fit."))
    ] = None,
    data: Filtered = Filtered(),
    out: Output = Output(),
) -> None:
    """Predictions for new rows from a saved fit, with intervals. Columns are matched by name.

    ```
    ridgelab ridge data.csv "y ~ . - year" --save fit.json
    ridgelab predict fit.json new.csv -o predictions.xlsx
    ```
    """
    out.run(
        lambda: rl.predict(fit, file, level=level, weights=weights, where=data.where, **data.read_options),
        fit,
        file,
    )
