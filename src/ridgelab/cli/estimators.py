"""A command for each estimator in the registry."""

from typing import Annotated, Any

from cyclopts import Parameter

from ridgelab.cli.inputs import File, Formula, Modelling
from ridgelab.cli.outputs import FitOutput
from ridgelab.cli.records import Command, with_options
from ridgelab.common.i18n import N_
from ridgelab.common.options import declared
from ridgelab.common.result import Result
from ridgelab.fitting.estimators.registry import ESTIMATORS, estimator_class

_Rows = Annotated[bool, Parameter(help=N_("Add each row's prediction and residual."))]


def __getattr__(attribute: str) -> Command:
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
            fit = estimator.fit(data.model(file, formula, estimator.fold_seed))
            if not rows:
                return fit
            from ridgelab.fitting.diagnostics.fit_with_rows import with_rows

            return with_rows(fit)

        out.run(compute, file)

    command.__doc__ = (
        f'{ESTIMATORS[name].summary}\n\n```\nridgelab {name} data.csv "y ~ . - year" -o fit.docx\n```'
    )
    return with_options(declared(record))(command)
