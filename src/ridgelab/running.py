"""Running a study file, in any format that it has had."""

import logging
from typing import Any

from ridgelab.common.files import PathLike, expanded
from ridgelab.common.i18n import language
from ridgelab.report.look import looking
from ridgelab.study.study import Study
from ridgelab.study_file.keys import keys_of, located
from ridgelab.study_file.plan import StudyPlan
from ridgelab.study_file.text import table_in, text_of


def plan_in(path: PathLike, **overriding: Any) -> StudyPlan:
    """The file is TOML, or else the JSON of the page's choices, which is format 1."""
    file = expanded(path)
    text = text_of(file)
    if text.lstrip().startswith("{"):
        from ridgelab.web.format_1 import keys_of_choices

        keys = keys_of_choices(text, file)
    else:
        keys = located(keys_of(table_in(text, str(file)), str(file)), file.parent)
    return StudyPlan.of(**keys | overriding)


def run(path: PathLike) -> Study:
    """Do what a study file says, as `ridgelab analyze` would, and write the files that it names.

    The file is TOML. Its keys are `data`, `formula` and the command's options, and its paths are relative to
    it. A study that the page has saved is such a file.
    """
    plan = plan_in(path)
    with language(plan.targets.lang), looking(plan.look):
        plan.targets.check([path, *plan.inputs])
        study = plan.study()
        for target, remark in plan.targets.write(study).items():
            if remark:
                logging.getLogger("ridgelab").warning("%s: %s", target, remark)
    return study
