"""The command that predicts new rows."""

from typing import Annotated

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import File, Reading
from ridgelab.cli.outputs import Output


def predict(
    fit: Annotated[str, Parameter(help="A fit that --save wrote.")],
    file: File,
    /,
    *,
    level: Annotated[float, Parameter(help="The confidence level of the intervals.")] = 0.95,
    weights: Annotated[
        str | None, Parameter(help="The column of the new rows' weights, if not named as in the fit.")
    ] = None,
    where: Annotated[
        str | None, Parameter(help='Predict only the rows that meet a condition, as in "year > 2020".')
    ] = None,
    data: Reading = Reading(),
    out: Output = Output(),
) -> None:
    """Predictions for new rows from a saved fit, with intervals. Columns are matched by name.

    ```
    ridgelab ridge data.csv "y ~ . - year" --save fit.json
    ridgelab predict fit.json new.csv -o predictions.xlsx
    ```
    """
    out.run(
        lambda: rl.predict(fit, file, level=level, weights=weights, where=where, **data.read_options),
        fit,
        file,
    )
