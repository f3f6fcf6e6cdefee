"""The journals' table of several models: a column each, with standard errors in brackets."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from ridgelab.common.i18n import N_, _
from ridgelab.fitting.estimators.steps import Step
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.formula.coding import identity
from ridgelab.numerics.significance import mark
from ridgelab.report.document import Cell, Column, Number, Table, WithError
from ridgelab.report.fit_tables import marks_note
from ridgelab.report.layout import MAX_TABLE_TERMS
from ridgelab.report.look import current_look
from ridgelab.report.numbers import USUAL_DIGITS, count, marked, number, p_value, r_squared
from ridgelab.report.phrases import Names, joined
from ridgelab.study.side_by_side.nesting import Change
from ridgelab.study.side_by_side.stars import Starred, Stars, named_errors

_ERRORS = {
    None: N_("Standard errors are in brackets."),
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
class ModelColumn:
    fit: Fit
    """The fit itself, or the one that this is a step towards."""
    terms: Sequence[Coefficient]
    stars: Stars
    r_squared: float
    adj_r_squared: float
    change: Change | Step | None = None
    against: int = 0
    """The number of the model that `change` is from."""
    method: str | None = None

    @property
    def is_classical(self) -> bool:
        return self.stars.test == "errors" and named_errors(self.fit) is None

    def cells(self) -> dict[Hashable, tuple[str, Cell, Cell]]:
        """By each term's identity: its name, its coefficient, and any other estimate that was tested."""
        keys: dict[str, Hashable] = {INTERCEPT: INTERCEPT}
        for feature in self.fit.design.features:  # One model may hold both spellings.
            keys[feature.name] = feature.name if identity(feature) in keys.values() else identity(feature)
        starred, found = {row.term: row for row in self.stars.terms}, {}
        for row in self.terms:
            tested = starred.get(row.term)
            apart = _with_error(tested, mark(tested.p_value)) if tested and tested.own_row else None
            own = _with_error(row, mark(tested.p_value) if tested and not apart else "")
            found[keys.get(row.term, row.term)] = row.term, own, apart
        return found


def models_table(caption: str, models: Sequence[ModelColumn]) -> Table:
    names = Names({term: label for model in models for term, label in model.fit.data.labels.items()})
    by_term = [model.cells() for model in models]
    keys = sorted(dict.fromkeys(key for each in by_term for key in each), key=lambda key: key == INTERCEPT)
    rows: list[list[Cell]] = []
    for key in keys:
        terms, own, apart = zip(*(each.get(key, (None, None, None)) for each in by_term), strict=True)
        name = names.cell(next(filter(None, terms)))
        rows.append([name, *own])
        if any(apart):
            rows.append([_("{term}, as tested", term=name), *apart])
    columns = [
        Column(f"({at})", names.drawn(model.fit.design.response)) for at, model in enumerate(models, 1)
    ]
    as_tested = _(
        "Where the test has an estimate of its own, that stands in the row “as tested”, with the stars."
    )
    notes = [
        _for_each([_(_ERRORS[named_errors(model.fit)]) for model in models]),
        _for_each([_(_STARS[model.stars.test]) for model in models]),
        as_tested if len(rows) > len(keys) else None,
        marks_note() if any(model.stars.test for model in models) else None,
        _change_note(models),
    ]
    foot = [row for row in _foot(models) if any(row[1:])]
    preview = MAX_TABLE_TERMS * (2 if len(rows) > len(keys) else 1) + 1
    return Table(caption, [Column(_("Term")), *columns], rows, [*filter(None, notes)], 1, preview, foot)


def _figure(value: float) -> Number | None:
    return number(value, digits=current_look().digits or USUAL_DIGITS)


def _with_error(row: Coefficient | Starred, stars: str) -> Cell:
    if math.isnan(row.estimate):
        return _("omitted")
    return WithError(marked(_figure(row.estimate), stars), _figure(row.std_error))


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


def _for_each(notes: Sequence[str]) -> str:
    """Each model's note once, after the numbers of the models that it is for unless it is for all."""
    numbers: dict[str, str] = {}
    for at, note in enumerate(notes, 1):
        numbers[note] = f"{numbers.get(note, '')}({at})"
    return joined(*(joined(which if len(numbers) > 1 else None, note) for note, which in numbers.items()))


def _change_note(models: Sequence[ModelColumn]) -> str | None:
    if any(model.change and not model.is_classical for model in models):
        return _(
            "ΔF is the classical test, which takes the rows as independent with equal variance, so it has "
            "no star."
        )
    return None
