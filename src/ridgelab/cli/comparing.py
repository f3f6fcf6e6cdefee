"""The commands that set models or estimators side by side, or repeat a fit."""

from typing import Annotated, Any

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import File, Formula, Level, Modelling, Whole
from ridgelab.cli.outputs import Output, TableOutput
from ridgelab.cli.records import with_options
from ridgelab.common import lists
from ridgelab.common.errors import Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_level, declared
from ridgelab.estimators.ridge import Ridge
from ridgelab.fitting.resampling.resamples import checked_replications
from ridgelab.fitting.selection.method import Method

_K = Parameter(help=N_("Ridge's k: a number, or a rule that ridgelab k-rules lists."))
_Methods = Annotated[str | None, Parameter(help=N_("Only these beside least squares, as in ridge,lasso."))]
_Select = Annotated[bool, Parameter(help=N_("Add selection by the trace, and stepwise."))]
_Replications = Annotated[int, Whole, Parameter(help=N_("How many times to draw and fit again."))]
_Seed = Annotated[int, Whole, Parameter(help=N_("The same seed gives the same draws."))]


def compare(
    file: File,
    formula: Formula,
    /,
    *,
    k: Annotated[str | None, _K] = None,
    methods: _Methods = None,
    select: _Select = False,
    seed: Annotated[int, Whole, Parameter(help=N_("Deals the rows into folds."))] = 0,
    anchor: Annotated[
        str,
        Parameter(help=N_("With last, the errors of a series are those of forecast, and not of predict.")),
    ] = "none",
    data: Modelling = Modelling(),
    out: Output = Output(),
) -> None:
    """Least squares and every biased estimator side by side, each tuned again in every fold.

    ```
    ridgelab compare data.csv "y ~ . - year"
    ridgelab compare data.csv "y ~ . - year" --k 0.08 -o comparison.docx
    ```
    """
    out.run(
        lambda: rl.compare(
            data.model(file, formula, seed),
            anchor=anchor,
            k=None if k is None else lists.number_or_name(k),
            methods=lists.items(methods),
            select=select,
            seed=seed,
        ),
        file,
    )


def simulate(
    file: Annotated[str | None, Parameter(help=N_("The data, whose predictors are used."))] = None,
    formula: Annotated[str | None, Parameter(help=N_('The model, in quotes: "y ~ x1 + x2".'))] = None,
    /,
    *,
    coefficients: Annotated[
        str | None, Parameter(help=N_("True slopes, as in x1=2,x2=3. The rest are those of least squares."))
    ] = None,
    sigma: Annotated[
        float | None, Parameter(help=N_("The errors' standard deviation. By default, that of least squares."))
    ] = None,
    k: Annotated[str, _K] = "gcv",
    methods: _Methods = None,
    select: _Select = False,
    replications: _Replications = 1000,
    seed: _Seed = 0,
    data: Modelling = Modelling(),
    out: Output = Output(),
) -> None:
    """Each estimator's bias, variance and wrong signs, on responses drawn from known coefficients.

    With no file, it runs a teaching example of ten rows.

    ```
    ridgelab simulate
    ridgelab simulate data.csv "y ~ . - year" --coefficients x2=0.05 --sigma 100 --seed 1
    ```
    """
    if formula is None and (file is not None or data != Modelling()):
        raise OptionError(
            "needs_file_and_formula",
            N_(
                'Give both a file and a formula, as in: ridgelab simulate data.csv "y ~ x1 + x2". '
                "For the teaching example give neither, and no option about the data."
            ),
        )
    checked_replications(replications)
    out.run(
        lambda: rl.simulate(
            None if file is None or formula is None else data.model(file, formula),
            coefficients=lists.values("--coefficients", coefficients),
            sigma=sigma,
            k=lists.number_or_name(k),
            methods=lists.items(methods),
            select=select,
            replications=replications,
            seed=seed,
        ),
        *filter(None, [file]),
    )


@with_options(declared(Method), tuning=True)
def bootstrap(
    file: File,
    formula: Formula,
    /,
    *,
    replications: _Replications = 1000,
    level: Annotated[float, Parameter(help=N_("The central share of the resamples to enclose."))] = 0.95,
    data: Modelling = Modelling(),
    out: Output = Output(),
    **options: Any,
) -> None:
    """How much the coefficients vary when the rows are resampled and every choice is made again.

    ```
    ridgelab bootstrap data.csv "y ~ x2 + x3 + x4 + x5" --k trace --seed 1
    ridgelab bootstrap data.csv "y ~ . - year" --method pcr --components 2
    ```
    """
    checked_replications(replications)
    checked_level(level)
    out.run(
        lambda: rl.bootstrap(data.model(file, formula), replications=replications, level=level, **options),
        file,
    )


@with_options(each for each in declared(Ridge) if each.name != "k")
def k_rules(
    file: File, formula: Formula, /, *, data: Modelling = Modelling(), out: Output = Output(), **options: Any
) -> None:
    """The k that each rule chooses, with the R², largest VIF and leave-one-out error that it gives.

    ```
    ridgelab k-rules data.csv "y ~ . - year"
    ridgelab k-rules data.csv "y ~ x2 + x3 + x4 + x5" --signs x2=+,x3=-
    ```
    """
    out.run(lambda: rl.k_rules(data.model(file, formula), **options), file)


def models(
    file: File,
    formulas: Annotated[list[str], Parameter(help=N_("The models, each in its own quotes."))],
    /,
    *,
    errors: Annotated[
        str | None, Parameter(help=N_("Robust standard errors: hc3, hc1, cluster, cr1 or newey-west."))
    ] = None,
    level: Level = 0.95,
    data: Modelling = Modelling(),
    out: TableOutput = TableOutput(),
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
    out.run(
        lambda: rl.models(file, formulas, errors=errors, level=level, **data.keywords()),
        file,
        *(name for name in formulas if name.lower().endswith(".json")),
    )
