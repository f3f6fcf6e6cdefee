"""The whole study, and the checks of its residuals. Both take any estimator as --method."""

from typing import Annotated, Any

from cyclopts import Parameter

import ridgelab as rl
from ridgelab.cli.inputs import File, Formula, Modelling
from ridgelab.cli.outputs import ChapterOutput, Output, deliver
from ridgelab.cli.records import with_options
from ridgelab.common import lists
from ridgelab.common.errors import Option, RidgelabError, spelling_options
from ridgelab.common.i18n import N_, language
from ridgelab.common.options import declared
from ridgelab.fitting.selection.method import Method
from ridgelab.study.options import StudyOptions
from ridgelab.study_file.plan import StudyPlan


# Every command that takes a model has --drop already.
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
    ridgelab analyze data.csv "y ~ . - year" --select -o report.docx --lang zh
    ridgelab analyze data.csv "y ~ . - year" --method lasso --save fit.json
    ridgelab analyze data.csv "y ~ . - year" --scenarios scenarios.xlsx --symbols y=C,x1=P -o chapter.docx
    ```
    """
    keys = {**data.keywords(), **out.keywords(), **options, "drop": lists.items(data.drop) or None}
    plan = StudyPlan.of(file, formula, **keys)
    deliver(plan.study, plan.inputs, plan.targets, plan.look)


def run(
    file: Annotated[str, Parameter(help=N_("A study file in TOML, or a study that the page has saved."))],
    /,
    *,
    out: ChapterOutput = ChapterOutput(),
) -> None:
    """The study that a file describes, as analyze would do it.

    Its keys are data, formula and the options of analyze. Paths in it are relative to it.

    An option that is given here takes the place of the file's.

    ```
    ridgelab run study.toml
    ridgelab run study.toml -o chapter.docx --lang zh
    ```
    """
    from ridgelab.running import plan_in

    plan = plan_in(file, **out.keywords())
    with language(plan.targets.lang):
        try:
            deliver(plan.study, [file, *plan.inputs], plan.targets, plan.look)
        except RidgelabError as error:
            with spelling_options(_as_key):  # It is worded here, in the file's own language and terms.
                raise RidgelabError(error.code, "{message}", message=error.message()) from error


def _as_key(option: Option) -> str:
    return option.name if option.value is None else f'{option.name} = "{option.value}"'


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
