"""From the user's choices to the library's objects. Each is made when first asked for, and then shared."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from ridgelab.common.errors import OptionError
from ridgelab.common.i18n import N_
from ridgelab.data import Source
from ridgelab.data.description import Description
from ridgelab.data.options import missing_codes
from ridgelab.data.pieces import PieceSource
from ridgelab.fitting.fit import Provenance
from ridgelab.model import Model
from ridgelab.model.spec import KEYWORDS
from ridgelab.report.look import Look
from ridgelab.report.phrases import Names
from ridgelab.report.reproduce import look_options, study_keys
from ridgelab.study.options import StudyOptions
from ridgelab.study.study import Study, in_its_family
from ridgelab.web import methods, scenarios
from ridgelab.web.choices import TICKED, Choices, TermKey, TextByColumn, Variables, typed_value
from ridgelab.web.datasets import DataSet
from ridgelab.web.formulas import definition_of, finished, formula_of, terms_by_name

_ANY_K = 1.0
"""For a study that is asked only about its terms."""


class Work:
    def __init__(self, choices: Choices, data: DataSet, new_rows: DataSet | None = None) -> None:
        self.choices = choices
        self.data = data
        self.new_rows = new_rows
        self.variables = choices.variables or Variables()

    @property
    def reading(self) -> Mapping[str, object]:
        return self.reading_of(self.data, self.choices.options)

    def reading_of(self, data: DataSet, texts: Mapping[str, str]) -> Mapping[str, object]:
        """The reading options, with the missing codes of those columns that `data` has."""
        options: dict[str, Any] = {**texts, "missing": None}
        if "transpose" in options:
            options["transpose"] = True
        bare = dict(options)

        def codes_in(text: str) -> list[str]:
            """Only a comma between digits needs the table's decimal mark."""
            mark: str | None = "."
            if re.search(r"\d,\d", text) and isinstance(source := data.source(bare), PieceSource):
                mark = min({style.decimal for style in source.styles.values() if style.decimal}, default=None)
            return missing_codes(text.replace("−", "-"), mark)

        options["missing"] = tuple(codes_in(texts.get("missing", ""))) or None
        if self.choices.missing:
            present = {column.name for column in data.source(options).columns}
            own = [(name, text) for name, text in self.choices.missing if name in present]
            codes = [f"{name}={code}" for name, text in own for code in codes_in(text)]
            options["missing"] = (*(options["missing"] or ()), *codes) or None
        return options

    @property
    def source(self) -> Source:
        return self.data.source(self.reading)

    @property
    def description(self) -> Description:
        return self.data.description(self.reading)

    @property
    def definitions(self) -> dict[str, str]:
        return {each.name: definition_of(each, self.description.columns) for each in finished(self.variables)}

    @property
    def typed(self) -> Model:
        """The model as it was chosen, in the family that `analyze` would give it."""
        source, variables = self.source, self.variables

        def read() -> Model:
            formula = formula_of(variables, source)
            given: dict[str, Any] = {name: getattr(variables, name, None) or None for name in KEYWORDS}
            given["define"] = self.definitions
            if variables.absorb == TICKED:
                given["absorb"] = variables.absorbed
            return in_its_family(Model(source, formula, gather_groups=True, absorb_factors=True, **given))

        return self.data.models.get((source, variables.of_the_model), read)

    @property
    def model(self) -> Model:
        """The model that is studied, which has a panel's effects."""
        study = self.of_all_terms
        return study.model if study.is_yes_no else study.counted

    @property
    def names(self) -> Names:
        return Names(self.model.labels)

    @property
    def terms(self) -> dict[str, TermKey]:
        model = self.model
        return model.remembered(terms_by_name, lambda: terms_by_name(model.design))

    @property
    def study(self) -> Study:
        """The one study that the screen, the reports, the saved fit and the code all come from."""
        return self._study(**self._fitting)

    @property
    def with_questions(self) -> Study:
        """The same with its further tables, which must not stop the fit while they are being chosen."""
        return self._study(**self._fitting, **self._questions)

    @property
    def with_forecast(self) -> Study:
        """The same with any scenarios too. A yes or a no has none."""
        grid = self.choices.scenarios
        if not scenarios.is_filled(grid) or self.of_all_terms.is_yes_no:
            return self.with_questions
        holds = self.choices.forecast.get("holds")
        return self._study(**self._fitting, **self._questions, scenarios=grid, holds=holds)

    @property
    def keys(self) -> dict[str, Any]:
        """Those of the study file."""
        return study_keys(self.as_chosen, {**self.with_forecast.keywords, **look_options(self.look)})

    @property
    def as_chosen(self) -> Provenance:
        """For code that makes the model again. What was absorbed by default is not to be asked for."""
        model, made = self.typed, Provenance.of(self.typed)
        return (
            replace(made, keywords={**made.keywords, "absorb": None})
            if model.spec.absorbs_by_default
            else made
        )

    @property
    def _questions(self) -> dict[str, Any]:
        variables = self.variables
        asked = {name: getattr(variables, name) for name in ("mediators", "by", "also", "errors")}
        asked["blocks"] = tuple(filter(None, map(self._named, variables.blocks)))
        return {name: value for name, value in asked.items() if value}

    @property
    def _fitting(self) -> dict[str, Any]:
        choices = self.choices
        method = choices.method or "ridge"
        tuning = methods.tuning(method, choices.tuning.get(method, {}))
        if choices.signs and "signs" in methods.options_of(method):
            tuning["signs"] = self.signs or None
        anchor = choices.forecast.get("anchor")
        return {"method": choices.method or None, "select": choices.select, "anchor": anchor, **tuning}

    @property
    def signs(self) -> dict[str, str]:
        """By the name of each variable's own term."""
        expected = {(column,): sign for column, sign in self.choices.signs}
        return {name: expected[term] for name, term in self.terms.items() if term in expected}

    @property
    def of_all_terms(self) -> Study:
        """For the evidence, which no term that is switched off changes."""
        return self._in_focus(k=_ANY_K)

    def at_any_k(self, *, select: bool) -> Study:
        """For what does not depend on the estimator, and so must not fail or wait with it."""
        return self._study(k=_ANY_K, select=select)

    @property
    def traced(self) -> Model:
        """The model of the terms that are switched on."""
        return self.at_any_k(select=self.choices.select).fit.model

    @property
    def look(self) -> Look:
        look, digits = self.choices.look, self.choices.look.get("digits")
        return Look(
            self._of_variables(self.choices.symbols),
            typed_value("digits", "whole", digits) if digits else None,
            look.get("detail") or "chapter",
            typed_value("stars", "shares", look.get("stars", "")) or None,
            bool(look.get("standardized")),
        )

    def file_name(self, ending: str) -> str:
        return f"{PurePath(self.data.name).stem}-{ending}"

    def _study(self, **options: Any) -> Study:
        off = self._named(self.choices.off)
        if off and len(off) == len(self.terms):
            raise OptionError("all_switched_off", N_("Leave at least one term switched on."))
        selecting = options["select"] or options.get("method") == "stepwise"
        keep = selecting and self._named(self.choices.keep)
        return self._in_focus(**options, drop=off or None, keep=keep or None)

    def _in_focus(self, **options: Any) -> Study:
        """Every study has the focus, since that decides which effects of a panel are absorbed."""
        model, variables = self.typed, self.variables
        options["focus"] = tuple(name for name in variables.focus if name in variables.predictors) or None
        return self.data.studies.get(
            (model, repr(options)), lambda: Study.of(model, StudyOptions.of(**options))
        )

    def _named(self, terms: Iterable[TermKey]) -> tuple[str, ...]:
        wanted = {tuple(sorted(term)) for term in terms}
        return tuple(name for name, term in self.terms.items() if term in wanted) if wanted else ()

    def _of_variables(self, texts: TextByColumn) -> dict[str, str]:
        used = {self.variables.response, *self.variables.predictors, *self.variables.mediators}
        return {name: text for name, text in texts if name in used}
