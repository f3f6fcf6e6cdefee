"""The command for the whole study."""

from typing import Any

import ridgelab as rl
from ridgelab.cli.inputs import File, Formula, Modelling
from ridgelab.cli.outputs import ChapterOutput
from ridgelab.cli.records import with_options
from ridgelab.common.options import declared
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
    out.run(lambda: rl.analyze(data.model(file, formula, options.get("seed") or 0), **options), *inputs)
