"""The commands that divide an effect into a direct part and indirect ones."""

from typing import Annotated

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import File, Formula, Level, Modelling, Whole
from ridgelab.cli.outputs import Output
from ridgelab.common import lists
from ridgelab.common.i18n import N_


def mediation(
    file: File,
    formula: Formula,
    /,
    *,
    mediators: Annotated[
        str, Parameter(help=N_("The variables through which the focus may act, as in m1,m2."))
    ],
    focus: Annotated[
        str | None, Parameter(help=N_("The variable whose effect is divided. The rest are covariates."))
    ] = None,
    replications: Annotated[int, Whole, Parameter(help=N_("How many times to draw and fit again."))] = 5000,
    seed: Annotated[int, Whole, Parameter(help=N_("The same seed gives the same draws."))] = 0,
    level: Level = 0.95,
    data: Modelling = Modelling(),
    out: Output = Output(),
) -> None:
    """A variable's direct effect, and its indirect effects through mediators with bootstrap intervals.

    ```
    ridgelab mediation data.csv "y ~ x + age" --focus x --mediators m
    ridgelab mediation data.csv "y ~ x + age" --focus x --mediators m1,m2 -o mediation.docx --lang zh
    ```
    """
    out.run(
        lambda: rl.mediation(
            data.model(file, formula, gather_groups=True),
            lists.items(focus),
            lists.items(mediators),
            replications=replications,
            seed=seed,
            level=level,
        ),
        file,
    )


def path_analysis(
    file: File,
    formula: Formula,
    /,
    *,
    k: Annotated[
        str | None, Parameter(help=N_("Ridge's k, as a number or a rule. By default, least squares."))
    ] = None,
    data: Modelling = Modelling(),
    out: Output = Output(),
) -> None:
    """Each term's correlation with the response, as a direct effect and indirect ones through the others.

    ```
    ridgelab path-analysis traits.csv "yield ~ height + ears + kernels"
    ridgelab path-analysis traits.csv "yield ~ ." --k 0.05 -o paths.docx --lang zh
    ```
    """
    wanted = None if k is None else lists.number_or_name(k)
    out.run(lambda: rl.path_analysis(data.model(file, formula), wanted), file)
