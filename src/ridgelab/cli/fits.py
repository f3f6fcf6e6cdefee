"""The commands that make one fit: one for each estimator in the registry, and those for curves."""

from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import File, Formula, Level, Modelling, Weighted, Whole
from ridgelab.cli.outputs import FitOutput
from ridgelab.cli.records import Command, with_options
from ridgelab.common import lists
from ridgelab.common.i18n import N_
from ridgelab.common.options import declared
from ridgelab.common.result import Result
from ridgelab.estimators.registry import ESTIMATORS, estimator_class

if TYPE_CHECKING:
    from ridgelab.fitting.fit.fit import Fit

_Rows = Annotated[bool, Parameter(help=N_("Add each row's prediction and residual."))]


def __getattr__(attribute: str) -> Command:
    """The command of an estimator, made when it is asked for, so that no other estimator is imported."""
    if (name := attribute.replace("_", "-")) not in ESTIMATORS:
        raise AttributeError(attribute)
    record = estimator_class(name)

    def command(
        file: File,
        formula: Formula,
        /,
        *,
        rows: _Rows = False,
        data: Modelling = Modelling(),
        out: FitOutput = FitOutput(),
        **options: Any,
    ) -> None:
        def compute() -> Result:
            estimator = record(**options)
            # A saved fit holds verdicts, which need the groups.
            model = data.model(file, formula, estimator.fold_seed, gather_groups=out.save is not None)
            fit: Fit = estimator.fit(model)
            if not rows:
                return fit
            from ridgelab.fitting.diagnostics.residuals import with_rows

            return with_rows(fit)

        out.run(compute, file)

    command.__doc__ = (
        f'{ESTIMATORS[name].summary}\n\n```\nridgelab {name} data.csv "y ~ . - year" -o fit.docx\n```'
    )
    return with_options(declared(record))(command)


def nonlinear(
    file: File,
    formula: Annotated[str, Parameter(help=N_('The model, in quotes: "y ~ a*exp(-b*x) + c".'))],
    /,
    *,
    start: Annotated[str | None, Parameter(help=N_("Starting values, as in a=1,b=0.5. Optional."))] = None,
    bounds: Annotated[
        str | None, Parameter(help=N_("Limits, as in a=0:100,b=0:. An empty end is open."))
    ] = None,
    fixed: Annotated[str | None, Parameter(help=N_("Parameters held at known values, as in c=0."))] = None,
    seed: Annotated[int, Whole, Parameter(help=N_("Seeds the search for starting values."))] = 0,
    level: Level = 0.95,
    data: Weighted = Weighted(),
    out: FitOutput = FitOutput(),
) -> None:
    """Least squares for any expression. Names that are not columns are its parameters.

    ```
    ridgelab nonlinear data.csv "y ~ a*exp(-b*x) + c"
    ridgelab nonlinear data.csv "y ~ K/(1 + exp(-r*(year - m)))" --bounds K=0: -o growth.docx
    ridgelab nonlinear data.csv "log(y) ~ a + b*x^c" --start a=1,b=1,c=0.5 --save fit.json
    ```
    """
    out.run(
        lambda: rl.nonlinear(
            file,
            formula,
            start=lists.values("--start", start),
            bounds=lists.bounds(bounds),
            fixed=lists.values("--fixed", fixed),
            seed=seed,
            level=level,
            **data.keywords(),
        ),
        file,
    )


def curve(
    file: File,
    formula: Annotated[str, Parameter(help=N_('The response and one predictor, in quotes: "y ~ x".'))],
    /,
    *,
    families: Annotated[
        str | None,
        Parameter(
            help=N_(
                "Any of linear, logarithmic, inverse, quadratic, cubic, compound, power, s, growth, "
                "exponential and logistic, joined by commas. By default, all."
            )
        ),
    ] = None,
    upper_bound: Annotated[
        float | None, Parameter(help=N_("The logistic's ceiling. By default, none."))
    ] = None,
    refit: Annotated[bool, Parameter(help=N_("Fit by least squares on y, not on its logarithm."))] = False,
    intercept: Annotated[
        bool, Parameter(help=N_("Whether the equations have b0."), negative="--no-intercept")
    ] = True,
    level: Level = 0.95,
    data: Weighted = Weighted(),
    out: FitOutput = FitOutput(),
) -> None:
    """SPSS's curve families for one predictor, ranked on the scale of the response. --save keeps the best.

    ```
    ridgelab curve data.csv "y ~ x" -o curves.png
    ridgelab curve data.csv "y ~ x" --families linear,power,logistic --upper-bound 100 --refit
    ```
    """
    out.run(
        lambda: rl.curve(
            file,
            formula,
            families=lists.items(families),
            upper_bound=upper_bound,
            refit=refit,
            intercept=intercept,
            level=level,
            **data.keywords(),
        ),
        file,
    )
