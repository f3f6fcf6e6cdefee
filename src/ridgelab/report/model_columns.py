"""The journals' table of several models: a column each, with standard errors in brackets."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

from ridgelab.common.i18n import N_, _
from ridgelab.estimators.steps import Step
from ridgelab.findings.inference import FractionalCounts
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.formula.design import identity
from ridgelab.model.problem.family import FitSummary
from ridgelab.report.document import Cell, Column, Table, WithError
from ridgelab.report.layout import MAX_TABLE_TERMS
from ridgelab.report.numbers import (
    count,
    p_value,
    r_squared,
    starred,
    starred_p,
    stars_note,
    table_figure,
)
from ridgelab.report.phrases import Names, joined
from ridgelab.study.side_by_side.nesting import Change
from ridgelab.study.side_by_side.stars import Stars, named_errors

Key = TypeVar("Key", bound=Hashable)

_AS_TESTED = object()
"""With a term's key, the key of the row for the estimate that its test was about."""

_ERRORS = {
    None: N_("Standard errors are in brackets."),
    "test": N_("Standard errors are in brackets. An estimate that was tested has that of its test."),
    "hc3": N_("HC3 standard errors are in brackets."),
    "cluster": N_("Clustered (CR2) standard errors are in brackets."),
    "newey-west": N_("Newey–West standard errors are in brackets."),
}
_STARS = {
    "series": N_(
        "The stars are those of the series test, which allows for the rows' trends and their order."
    ),
    "cluster": N_("The stars are those of the cluster-robust test, which allows for the rows' groups."),
    "robust": N_("The stars are those of the robust test: the larger of the classical p and that by HC3."),
    "errors": N_("The stars follow from the standard errors that are shown."),
    None: N_("There are no stars, since the model has no test that suits its rows, or was saved without it."),
}


@dataclass(frozen=True)
class ModelColumn(Generic[Key]):
    """One model in a table of several."""

    header: Column
    cells: Mapping[Key, Cell]
    """By the key of the row. A term that the model lacks has none."""
    foot: Mapping[str, Cell] = field(default_factory=dict)
    """The figures of the whole model, by their titles."""


def models_table(
    caption: str,
    stubs: Mapping[Key, str],
    models: Sequence[ModelColumn[Key]],
    notes: Iterable[str | None],
    preview: int = Table.preview,
) -> Table:
    """A column for each model, and a row for each of the `stubs`. The foot has what any of them has."""
    rows = [[stub, *(model.cells.get(key) for model in models)] for key, stub in stubs.items()]
    titles = dict.fromkeys(title for model in models for title in model.foot)
    foot = [[title, *cells] for title in titles if any(cells := [model.foot.get(title) for model in models])]
    columns = [Column(_("Term")), *(model.header for model in models)]
    return Table(caption, columns, rows, [*filter(None, notes)], preview=preview, foot=foot)


@dataclass(frozen=True)
class Regression:
    """A model as the journals show it: each coefficient with its stars, over its standard error."""

    fit: Fit
    """The fit itself, or the one that this is a step towards."""
    terms: Sequence[Coefficient]
    stars: Stars
    goodness: FitSummary | Step
    change: Change | Step | None = None
    against: int = 0
    """The number of the model that `change` is from."""
    method: str | None = None

    @property
    def is_classical(self) -> bool:
        return self.stars.test == "errors" and named_errors(self.fit) is None

    @cached_property
    def errors(self) -> str | None:
        """Whose errors are shown. The classical ones fail for dependent rows, and for sampling weights."""
        weighted = any(isinstance(finding, FractionalCounts) for finding in self.fit.findings)
        unsupported = self.stars.test in ("series", "cluster") or (self.stars.test == "robust" and weighted)
        return "test" if unsupported else named_errors(self.fit)

    @cached_property
    def keys(self) -> dict[str, Hashable]:
        """What each term shares with the same term of another model, however that spells it."""
        keys: dict[str, Hashable] = {INTERCEPT: INTERCEPT}
        for feature in self.fit.design.features:  # One model may hold both spellings.
            keys[feature.name] = feature.name if identity(feature) in keys.values() else identity(feature)
        return {row.term: keys.get(row.term, row.term) for row in self.terms}

    def cells(self) -> dict[Hashable, Cell]:
        """The stars stand with the estimate that was tested, which has a row of its own if it differs."""
        tests = {row.term: row for row in self.stars.terms}
        cells: dict[Hashable, Cell] = {}
        for row in self.terms:
            key, tested = self.keys[row.term], tests.get(row.term)
            if tested is None or tested.own_row:
                cells[key] = _with_error(row.estimate, row.std_error)
            else:
                error = tested.std_error if self.errors == "test" else row.std_error
                cells[key] = _with_error(row.estimate, error, tested.p_value)
            if tested and tested.own_row:
                cells[_AS_TESTED, key] = _with_error(tested.estimate, tested.std_error, tested.p_value)
        return cells

    def foot(self, names_the_other: bool) -> dict[str, Cell]:
        share, centred = r_squared(self.goodness.r_squared), self.fit.summary.centred
        foot: dict[str, Cell] = {
            _("Method"): self.method,
            "n": count(self.fit.summary.n),
            "R²": share if centred else None,
            _("Uncentred R²"): None if centred else share,
            _("Adjusted R²"): r_squared(self.goodness.adj_r_squared),
        }
        if change := self.change:
            foot |= {
                _("Compared with"): f"({self.against})" if names_the_other else None,
                "ΔR²": r_squared(change.r_squared_change),
                "ΔF": table_figure(change.f_change),
                _("df of ΔF"): f"{change.df_change}, {count(change.df_residual)}",
                _("p of ΔF"): starred_p(change.p_change) if self.is_classical else p_value(change.p_change),
            }
        return foot


def regressions_table(caption: str, models: Sequence[Regression]) -> Table:
    """The journals' table. The constant comes last."""
    names = Names({term: label for model in models for term, label in model.fit.data.labels.items()})
    skips = any(model.change and model.against != before for before, model in enumerate(models))
    columns = [
        ModelColumn(
            Column(f"({at})", names.drawn(model.fit.design.response)), model.cells(), model.foot(skips)
        )
        for at, model in enumerate(models, 1)
    ]
    terms: dict[Hashable, str] = {}
    for model in models:
        for term, key in model.keys.items():
            terms.setdefault(key, names.cell(term))
    stubs: dict[Hashable, str] = {}
    for key in sorted(terms, key=lambda key: key == INTERCEPT):
        stubs[key] = terms[key]
        if any((_AS_TESTED, key) in column.cells for column in columns):
            stubs[_AS_TESTED, key] = _("{term}, as tested", term=terms[key])
    doubled = len(stubs) > len(terms)
    as_tested = _(
        "Where the test has an estimate of its own, that stands in the row “as tested”, with the stars."
    )
    unstarred = _(
        "ΔF is the classical test, which takes the rows as independent with equal variance, so it has "
        "no star."
    )
    notes = [
        _for_each([_(_ERRORS[model.errors]) for model in models]),
        _for_each([_(_STARS[model.stars.test]) for model in models]),
        as_tested if doubled else None,
        stars_note() if any(model.stars.test for model in models) else None,
        unstarred if any(model.change and not model.is_classical for model in models) else None,
    ]
    return models_table(caption, stubs, columns, notes, MAX_TABLE_TERMS * (2 if doubled else 1) + 1)


def _with_error(estimate: float, error: float, p: float = math.nan) -> Cell:
    if math.isnan(estimate):
        return _("omitted")
    return WithError(starred(table_figure(estimate), p), table_figure(error))


def _for_each(notes: Sequence[str]) -> str:
    """Each model's note once, after the numbers of the models that it is for unless it is for all."""
    numbers: dict[str, str] = {}
    for at, note in enumerate(notes, 1):
        numbers[note] = f"{numbers.get(note, '')}({at})"
    return joined(*(joined(which if len(numbers) > 1 else None, note) for note, which in numbers.items()))
