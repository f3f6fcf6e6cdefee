"""The whole study, and the checks of its residuals. Both take any estimator as --method."""

from typing import Annotated, Any

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import File, Formula, Modelling
from ridgelab.cli.outputs import ChapterOutput, Output
from ridgelab.cli.records import with_options
from ridgelab.common.i18n import N_
from ridgelab.common.options import declared
from ridgelab.fitting.selection.method import Method
from ridgelab.study.options import StudyOptions


# Every command that takes a model has --drop, and a study reads it from the model.
@with_options([each for each in declared(StudyOptions) if each.name != "drop"], tuning=True)
def analyze(
    file: File,
    formula: Formula,
    /,
    *,
    data: Modelling = Modelling(),
    out: ChapterOutput = ChapterOutput(),
    **options: Any,
) -> None:
    """The whole study, from correlations to one fit and its verdicts, written up as a chapter.

    ```
    ridgelab analyze data.csv "y ~ . - year" --k 0.08
    ridgelab analyze data.csv "y ~ . - year" --select --signs x2=+ -o report.docx --lang zh
    ridgelab analyze data.csv "y ~ . - year" --method lasso --save fit.json
    ridgelab analyze data.csv "y ~ . - year" --scenarios scenarios.xlsx --symbols y=C,x1=P -o chapter.docx
    ```
    """
    inputs = filter(None, [file, options.get("scenarios")])
    seed = options.get("seed") or 0
    out.run(lambda: rl.analyze(data.model(file, formula, seed, gather_groups=True), **options), *inputs)


@with_options(declared(Method), tuning=True)
def residuals(
    file: File,
    formula: Formula,
    /,
    *,
    all_rows: Annotated[bool, Parameter(help=N_("Keep every row, even above 5,000 of them."))] = False,
    data: Modelling = Modelling(),
    out: Output = Output(),
    **options: Any,
) -> None:
    """Influential rows, tests of the errors, and standard errors that allow for unequal variance.

    They are those of least squares, unless --k or --method names another fit.

    ```
    ridgelab residuals data.csv "y ~ . - year" -o residuals.xlsx
    ridgelab residuals data.csv "y ~ . - year" -o qq.png --figure qq
    ```
    """
    out.run(lambda: rl.residuals(data.model(file, formula), all_rows=all_rows, **options), file)
