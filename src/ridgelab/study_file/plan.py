"""All that makes a study and its report. The command, a study file and the page each give one such record."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from ridgelab.common.options import declared, record_from
from ridgelab.data import ReadOptions
from ridgelab.fitting.selection.method import tuning_options
from ridgelab.model import Model
from ridgelab.model.spec import KEYWORDS
from ridgelab.report.look import Look
from ridgelab.report.targets import Targets
from ridgelab.study.options import StudyOptions
from ridgelab.study.study import Study, analyze

_OF_THE_MODEL = (*KEYWORDS, *(name for name in ReadOptions.__annotations__ if name != "empty_rows"))
_OF_THE_STUDY = (*(each.name for each in declared(StudyOptions)), *tuning_options())
_OF_THE_REPORT = tuple(each.name for each in (*fields(Look), *fields(Targets)))

KEYS = ("data", "formula", *_OF_THE_MODEL, *_OF_THE_STUDY, *_OF_THE_REPORT)
"""The options of `ridgelab analyze`, which are the keys of a study file."""


@dataclass(frozen=True)
class StudyPlan:
    data: str
    formula: str
    modelling: Mapping[str, Any]
    """The keywords of `Model`."""
    options: StudyOptions
    look: Look
    targets: Targets

    @staticmethod
    def of(data: str, formula: str, **keys: Any) -> "StudyPlan":
        """From the other `KEYS`, with their values as Python takes them."""
        given = {name: value for name, value in keys.items() if value is not None}
        modelling = {name: given[name] for name in _OF_THE_MODEL if name in given}
        options = StudyOptions.of(**{name: given.get(name) for name in _OF_THE_STUDY})
        return StudyPlan(
            data, formula, modelling, options, record_from(Look, given), record_from(Targets, given)
        )

    @property
    def inputs(self) -> list[str]:
        return [name for name in (self.data, self.options.scenarios) if isinstance(name, str)]

    def study(self) -> Study:
        """The one pass that makes the model also deals the study's folds, and holds what may be groups."""
        options = self.options
        model = Model(
            self.data,
            self.formula,
            fold_seed=options.seed,
            gather_groups=True,
            absorb_factors=True,
            **self.modelling,
        )
        return analyze(model, **options.keywords)
