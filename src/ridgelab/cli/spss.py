"""The command that runs SPSS syntax."""

from typing import Annotated

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import Filtered
from ridgelab.cli.outputs import Output
from ridgelab.common.i18n import N_


def spss(
    script: Annotated[str, Parameter(help=N_("The file of SPSS syntax."))],
    /,
    *,
    data: Annotated[str | None, Parameter(help=N_("The data, in place of the script's GET FILE."))] = None,
    script_encoding: Annotated[
        str | None, Parameter(help=N_("The script's encoding, such as cp932."))
    ] = None,
    reading: Filtered = Filtered(),
    out: Output = Output(),
) -> None:
    """Run SPSS syntax: RIDGEREG, REGRESSION, CORRELATIONS, CURVEFIT, NLR and the data commands around them.

    ```
    ridgelab spss study.sps
    ridgelab spss study.sps --data data.xlsx -o report.docx
    ```
    """
    out.run(
        lambda: rl.spss(
            script, data, script_encoding=script_encoding, where=reading.where, **reading.read_options
        ),
        script,
        *([] if data is None else [data]),
    )
