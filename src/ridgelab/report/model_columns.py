"""The journals' table of several models: a column each, with standard errors in brackets."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ridgelab.estimators.steps import Step
from ridgelab.fit import Fit
from ridgelab.fit.tables import Term
from ridgelab.formula import INTERCEPT
from ridgelab.i18n import N_, _
from ridgelab.numerics.significance import mark
from ridgelab.report.document import Cell, Column, Number, Table, WithError
from ridgelab.report.fit_tables import marks_note, test_heading
from ridgelab.report.layout import MAX_TABLE_TERMS
from ridgelab.report.look import current_look
from ridgelab.report.numbers import USUAL_DIGITS, count, marked, number, p_value, r_squared
from ridgelab.report.phrases import Names, joined
from ridgelab.side_by_side.nesting import Change

_ERRORS = {
    None: N_("Standard errors are in brackets."),
    "hc3": N_("HC3 standard errors are in brackets."),
    "cluster": N_("Clustered (CR2) standard errors are in brackets."),
    "newey-west": N_("Newey–West standard errors are in brackets."),
}
_TESTS = {
    "series": N_("p (series) allows for the rows' trends and their order in time."),
    "cluster": N_("p (cluster) allows for the rows' groups."),
    "robust": N_("p (robust) is the larger of the classical p and that by HC3 standard errors."),
    None: N_("Under a shrunken coefficient, p is the least-squares test that the true one is zero."),
}


@dataclass(frozen=True)
class ModelColumn:
    fit: Fit[Any, Any]
    """The fit itself, or the one that this is a step towards."""
    terms: Sequence[Term]
    r_squared: float
    adj_r_squared: float
    change: Change | Step | None = None
    against: int = 0
    """The number of the model that `change` is from."""
    method: str | None = None

    @property
    def errors(self) -> str | None:
        robust = vars(self.fit.tables).get("errors")
        return robust.kind if robust else None

    @property
    def shows_p(self) -> bool:
        """Whether stars are earned by another test than that of the coefficient over its standard error."""
        return self.fit.shrunken or self.fit.summary.test is not None

    @property
    def is_classical(self) -> bool:
        return not self.shows_p and self.errors is None


def models_table(caption: str, models: Sequence[ModelColumn]) -> Table:
    names = Names({term: label for model in models for term, label in model.fit.data.labels.items()})
    by_term = [{row.term: row for row in model.terms} for model in models]
    terms = sorted(
        dict.fromkeys(term for rows in by_term for term in rows), key=lambda term: term == INTERCEPT
    )
    tests = dict.fromkeys(model.fit.summary.test for model in models if model.shows_p)
    heading = (test_heading(*tests) if len(tests) == 1 else "") or "p"
    rows: list[list[Cell]] = []
    for term in terms:
        found = [(model, each.get(term)) for model, each in zip(models, by_term, strict=True)]
        rows.append([names.cell(term), *(_coefficient(model, row) if row else None for model, row in found)])
        if any(cells := [_earning_p(model, row) if row else None for model, row in found]):
            rows.append([heading, *cells])
    columns = [
        Column(f"({at})", names.drawn(model.fit.design.response)) for at, model in enumerate(models, 1)
    ]
    notes = [_errors_note(models), *(_(_TESTS[test]) for test in tests), marks_note(), _change_note(models)]
    foot = [row for row in _foot(models) if any(row[1:])]
    return Table(
        caption, [Column(_("Term")), *columns], rows, [*filter(None, notes)], 1, MAX_TABLE_TERMS + 1, foot
    )


def _figure(value: float) -> Number | None:
    return number(value, digits=current_look().digits or USUAL_DIGITS)


def _coefficient(model: ModelColumn, row: Term) -> Cell:
    if math.isnan(row.estimate):
        return _("omitted")
    return WithError(marked(_figure(row.estimate), "" if model.shows_p else row.mark), _figure(row.std_error))


def _earning_p(model: ModelColumn, row: Term) -> Cell:
    p = row.p_test if model.fit.summary.test else row.p_value
    stars = "" if row.term in model.fit.signs_from_shrinkage else mark(p)
    return marked(p_value(p), stars) if model.shows_p else None


def _foot(models: Sequence[ModelColumn]) -> Iterator[list[Cell]]:
    def changes(title: str, cell: Callable[[Change | Step, ModelColumn], Cell]) -> list[Cell]:
        return [title, *(cell(model.change, model) if model.change else None for model in models)]

    yield [_("Method"), *(model.method for model in models)]
    yield ["n", *(count(model.fit.summary.n) for model in models)]
    for centred, title in ((True, "R²"), (False, _("Uncentred R²"))):
        yield [title, *(r_squared(m.r_squared) if m.fit.summary.centred == centred else None for m in models)]
    yield [_("Adjusted R²"), *(r_squared(model.adj_r_squared) for model in models)]
    if any(model.change and model.against != before for before, model in enumerate(models)):
        yield changes(_("Compared with"), lambda change, model: f"({model.against})")
    yield changes("ΔR²", lambda change, model: r_squared(change.r_squared_change))
    yield changes("ΔF", lambda change, model: _figure(change.f_change))
    yield changes(_("df of ΔF"), lambda change, model: f"{change.df_change}, {count(change.df_residual)}")
    yield changes(
        _("p of ΔF"),
        lambda change, model: marked(
            p_value(change.p_change), mark(change.p_change) if model.is_classical else ""
        ),
    )


def _errors_note(models: Sequence[ModelColumn]) -> str:
    kinds: dict[str | None, list[str]] = {}
    for at, model in enumerate(models, 1):
        kinds.setdefault(model.errors, []).append(f"({at})")
    return joined(
        *(
            joined("".join(which) if len(kinds) > 1 else None, _(_ERRORS[kind]))
            for kind, which in kinds.items()
        )
    )


def _change_note(models: Sequence[ModelColumn]) -> str | None:
    if any(model.change and not model.is_classical for model in models):
        return _(
            "ΔF is the classical test, which takes the rows as independent with equal variance, so it has "
            "no star."
        )
    return None
